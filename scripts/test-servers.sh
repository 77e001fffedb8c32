#!/usr/bin/env bash
# Runs the tests that need a real nginx, bucket, keychain or full disk.
#
# Installs what is missing with apt-get, and with micromamba and npm under target/. Everything else
# lives in a temporary folder, listens on loopback only, and ends with this script. (On a desktop,
# Debian starts an nginx of its own on installing it, which the tests do not use.) Arguments go to
# the test program.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin
source scripts/bucket-servers.sh

start_nginx() {
  local folder=$scratch/nginx port
  mkdir -p "$folder/root"
  (
    cd "$folder"
    request=(openssl req -x509 -days 1 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256)
    "${request[@]}" -subj "/CN=Test CA" -keyout ca.key -out ca.pem
    "${request[@]}" -subj /CN=127.0.0.1 -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
      -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
  ) 2> "$folder/openssl.log"

  # nginx cannot pick a free port itself.
  for port in {18443..18452}; do
    sed "s/@PORT@/$port/" testdata/nginx.conf > "$folder/nginx.conf"
    if nginx -p "$folder" -c nginx.conf -e error.log; then
      export TEST_NGINX_URL=https://127.0.0.1:$port TEST_NGINX_ROOT=$folder/root TEST_CA=$folder/ca.pem
      return
    fi
  done
  return 1
}

start_keychain() {
  local folder=$scratch/keychain
  mkdir -m 700 "$folder"
  env -u XDG_DATA_HOME HOME="$folder" XDG_RUNTIME_DIR="$folder" \
    gnome-keyring-daemon --foreground --components=secrets --unlock <<< "test password" \
    > "$folder/log" 2>&1 &
  echo $! > "$folder/keychain.pid"
  gdbus wait --session --timeout 30 org.freedesktop.secrets
  export TEST_KEYCHAIN_BUS=$DBUS_SESSION_BUS_ADDRESS
}

mount_small_disk() {
  export TEST_SMALL_DISK=$scratch/disk
  mkdir "$TEST_SMALL_DISK"
  mount -t tmpfs -o size=8m tmpfs "$TEST_SMALL_DISK"
}

clean_up() {
  local pid_file
  for pid_file in "$scratch"/*/*.pid; do
    kill "$(< "$pid_file")" || true
  done
  umount --quiet "$scratch/disk" || true
  rm -rf "$scratch"
}

if [[ -z ${TEST_SERVERS_ISOLATED:-} ]]; then
  scripts/apt-install.sh nginx openssl curl dbus-daemon gnome-keyring libglib2.0-bin libsecret-tools systemd
  install_bucket_tools
  cargo test --test cli --no-run
  # A mount table and a session bus of its own keep the script away from the developer's.
  export TEST_SERVERS_ISOLATED=1
  exec unshare --map-root-user --mount dbus-run-session -- scripts/test-servers.sh "$@"
fi

scratch=$(mktemp -d)
trap clean_up EXIT
start_nginx
start_buckets
start_keychain
mount_small_disk
# One at a time, because they share the keychain and the disk.
cargo test --test cli -- --ignored --test-threads 1 --skip warehouses:: "$@"
