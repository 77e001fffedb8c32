# shellcheck shell=bash
# MinIO and Azurite on loopback, with fictional keys. For scripts that set $scratch and source it.
# shellcheck disable=SC2154

bucket_key_id=FICTIONALKEYID bucket_secret=FictionalBucketSecret000
bucket_region=eu-north-1 bucket_account=acme
bucket_tools=${TEST_BUCKET_TOOLS:-$PWD/target/bucket-tools}
PATH=$PATH:$bucket_tools/conda/bin:$bucket_tools/node_modules/.bin

need() {
  command -v "$1" > /dev/null && return
  echo "The tests against real buckets need $2." >&2
  return 1
}

install_bucket_tools() {
  if ! command -v minio > /dev/null || ! command -v rclone > /dev/null; then
    need micromamba "minio and rclone on the PATH, or micromamba to install them from conda-forge"
    micromamba create --yes --quiet --prefix "$bucket_tools/conda" --channel conda-forge \
      minio-server=2025.01.20 rclone
  fi
  need node "Node.js 20 or later, to run Azurite"
  if ! command -v azurite-blob > /dev/null; then
    need npm "azurite-blob on the PATH, or npm to install it"
    npm install --prefix "$bucket_tools" --no-audit --no-fund --loglevel error azurite@3.35.0
  fi
}

free_port() {
  node --eval 'const server = net.createServer().listen(0, "127.0.0.1", () => {
    process.stdout.write(String(server.address().port)); server.close() })'
}

# Runs a server in the background, with a folder of its own as its home.
start_server() {
  local folder=$scratch/$1
  shift
  mkdir "$folder"
  HOME=$folder "$@" > "$folder/log" 2>&1 &
  echo $! > "$folder/server.pid"
}

await_server() {
  local name=$1
  shift
  curl --silent --noproxy '*' --output /dev/null --retry 60 --retry-delay 1 --retry-all-errors "$@" && return
  echo "$name did not start:" >&2
  cat "$scratch/$name/log" >&2
  return 1
}

start_buckets() {
  local minio_port azurite_port
  minio_port=$(free_port)
  start_server minio env MINIO_ROOT_USER=$bucket_key_id MINIO_ROOT_PASSWORD=$bucket_secret \
    MINIO_SITE_REGION=$bucket_region MINIO_UPDATE=off MINIO_BROWSER=off \
    minio server --address "127.0.0.1:$minio_port" "$scratch/minio/data"
  azurite_port=$(free_port)
  start_server azurite env AZURITE_ACCOUNTS=$bucket_account:$bucket_secret azurite-blob --disableTelemetry \
    --blobHost 127.0.0.1 --blobPort "$azurite_port" --inMemoryPersistence --skipApiVersionCheck --silent
  export TEST_MINIO_URL=http://127.0.0.1:$minio_port TEST_AZURITE_URL=http://127.0.0.1:$azurite_port
  await_server minio --fail "$TEST_MINIO_URL/minio/health/cluster"
  await_server azurite "$TEST_AZURITE_URL"
}
