#!/usr/bin/env bash
# Tests install.sh, the release archive and the crate's package, in empty home folders.
#
# Usage: scripts/test-install.sh [BINARY]
# It packs BINARY, or else the debug build, so nothing is compiled again.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(cd "$(mktemp -d)" && pwd -P)
server=''
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO, in ${check:-the set-up}"; cat "$scratch/said"' ERR
set -o errtrace

# Runs a command as a new user would, with none of our environment. What it prints is kept.
as_user() {
  env -i -C "$home" HOME="$home" PATH="$scratch/tools:/usr/bin:/bin" SHELL=/bin/bash \
    XDG_RUNTIME_DIR="$home" TMPDIR="$scratch/tmp" "$@" > "$scratch/said" 2>&1
}
install() { as_user sh "$root/install.sh" "$@"; }
said() { grep -qF -- "$1" "$scratch/said"; }
files() { (cd "$home" && find . -type f -exec cksum {} + | sort); }
runs_demo() { as_user "$home/.local/bin/datayield" demo --to "$home/out" && said '[PERSON'; }

# Arguments: the words of the refusal, and then those of install.sh.
refuses() {
  local before
  before=$(files)
  if install "${@:2}"; then return 1; fi
  said "$1"
  [[ $(files) == "$before" ]]
}

# A web server on loopback. Under /cut/ it hangs up halfway through the archive.
start_server() {
  coproc SERVER {
    exec python3 -c '
import http.server, pathlib, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = pathlib.Path(sys.argv[1], self.path.rsplit("/", 1)[1]).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.path.startswith("/cut/") else body)
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()' "$scratch/dist" 2> /dev/null
  }
  server=$SERVER_PID
  read -r port <&"${SERVER[0]}"
}

an_archive_installs_the_program_its_manual_and_its_licences() {
  install "$archive"
  said 'is not on your PATH'
  runs_demo
  local share=$home/.local/share
  cmp src/lexicon/data/NOTICE "$share/doc/datayield/NOTICE"
  cmp LICENSE-MIT "$share/doc/datayield/LICENSE-MIT"
  grep -q '^==== aho-corasick' "$share/doc/datayield/LICENSE-CRATES"
  grep -q 'every' "$share/man/man1/datayield-schedule.1"
  grep -q '^#compdef datayield' "$share/zsh/site-functions/_datayield"
  grep -q 'complete -c datayield' "$share/fish/vendor_completions.d/datayield.fish"
  # shellcheck disable=SC2016 # The inner shell expands these.
  as_user bash -c '. "$0"; COMP_WORDS=(datayield sched) COMP_CWORD=1
    _datayield datayield sched datayield; echo "${COMPREPLY[@]}"' "$share/bash-completion/completions/datayield"
  said schedule
}

the_advice_on_path_works_for_any_prefix() {
  local prefix="$home/it's 100% \$HOME & \"more\"" line
  install "$scratch/dist" --prefix="$prefix"
  line=$(grep 'export PATH' "$scratch/said")
  as_user sh -c "$line; command -v datayield"
  said "$prefix/bin/datayield"
  install --uninstall --prefix "$prefix"
  [[ -z $(files) ]]
}

a_piped_script_installs_from_a_base_address() {
  as_user sh -s -- "http://127.0.0.1:$port/whole/" < install.sh
  runs_demo
}

an_unpacked_archive_installs_itself() {
  tar -xzf "$archive" -C "$home"
  as_user sh datayield/install.sh
  runs_demo
}

a_wrong_or_missing_checksum_installs_nothing() {
  refuses 'does not match' "$archive" --sha256 "$(printf '%064d' 0)"
  cp "$archive" "$home/copy.tar.gz"
  refuses 'give --sha256' copy.tar.gz
  : > "$home/copy.tar.gz.sha256"
  refuses 'does not match' copy.tar.gz
  cp "$archive.sha256" "$home/copy.tar.gz.sha256"
  truncate --size -1 "$home/copy.tar.gz"
  refuses 'does not match' copy.tar.gz
  [[ ! -e $home/.local ]]
}

an_upgrade_is_whole_or_not_at_all() {
  local stale=$home/.local/share/man/man1/datayield-gone.1
  mkdir -p "$home/.local/bin" "${stale%/*}"
  printf '#!/bin/sh\necho datayield 0.0.1\n' > "$home/.local/bin/datayield"
  chmod +x "$home/.local/bin/datayield"
  touch "$stale" "$home/.local/share/zsh"
  refuses 'cannot get the whole' "http://127.0.0.1:$port/cut"
  refuses 'cannot write' "$archive"
  rm "$home/.local/share/zsh"
  install "$archive"
  said 'in place of datayield 0.0.1'
  [[ ! -e $stale ]]
  runs_demo
}

a_script_that_was_cut_off_does_nothing() {
  local size length
  size=$(wc -c < install.sh)
  for length in $(seq 1 97 "$size") $(seq $((size - 50)) $((size - 2))); do
    as_user sh -s -- "$archive" < <(head -c "$length" install.sh) || true
  done
  [[ -z $(ls -A "$home") ]]
}

uninstalling_removes_the_schedules_and_keeps_the_data() {
  local program=$home/.local/bin/datayield
  install "$archive"
  as_user "$program" connect slack-export -o "path=$root/src/demo/workspace"
  as_user "$program" schedule --every 1h --scheduler cron
  grep -q datayield "$home/crontab"
  install --uninstall
  [[ ! -s $home/crontab && -f $home/.local/share/datayield/slack-export/store.sqlite ]]
  [[ -z $(find "$home/.local" -type f ! -path '*/share/datayield/*') ]]
}

the_crate_is_within_the_limit_of_crates_io() {
  cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$scratch/target"
  (($(cat "$scratch"/target/package/*.crate | wc -c) < 10 * 1000 * 1000))
}

scripts/apt-install.sh curl python3 binutils
mkdir "$scratch/tmp" "$scratch/tools"
touch "$scratch/said"
cp testdata/schedulers/crontab "$scratch/tools"
(($#)) || cargo build --quiet --locked
strip -o "$scratch/datayield" "${1:-${CARGO_TARGET_DIR:-target}/debug/datayield}"
archive=$(scripts/release-archive.sh "$scratch/dist" "$scratch/datayield")
start_server

for check in \
  an_archive_installs_the_program_its_manual_and_its_licences \
  the_advice_on_path_works_for_any_prefix \
  a_piped_script_installs_from_a_base_address \
  an_unpacked_archive_installs_itself \
  a_wrong_or_missing_checksum_installs_nothing \
  an_upgrade_is_whole_or_not_at_all \
  a_script_that_was_cut_off_does_nothing \
  uninstalling_removes_the_schedules_and_keeps_the_data \
  the_crate_is_within_the_limit_of_crates_io; do
  home=$(mktemp -d "$scratch/home.XXXXXX")
  "$check"
  [[ -z $(ls -A "$scratch/tmp") ]]
  rm -rf "$home"
  echo "ok: $check"
done
