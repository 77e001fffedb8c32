#!/usr/bin/env bash
# Opens the preview page in a real Chromium, installing what is missing.
#
#   scripts/page/run.sh check     tests the page
#   scripts/page/run.sh picture   remakes docs/preview.png from the demo
set -euo pipefail
cd "$(dirname "$0")/../.."

packages=(python3-venv)
command -v chromium > /dev/null || packages+=(chromium)
case ${1:-} in
  check) ;;
  picture) packages+=(fonts-inter pngquant) ;;
  *)
    echo "usage: $0 check|picture" >&2
    exit 2
    ;;
esac
scripts/apt-install.sh "${packages[@]}"

tools=target/page-tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check playwright==1.66.1
cargo build --quiet --locked
DATAYIELD_TEST_BINARY=$(realpath "${CARGO_TARGET_DIR:-target}/debug/datayield") \
  "$tools/bin/python" -B "scripts/page/$1.py" "${@:2}"
