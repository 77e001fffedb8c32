#!/usr/bin/env bash
# Fuzzes the targets in tests/.fuzz with cargo-fuzz: `fuzz.sh [SECONDS [TARGET…]]`.
# That folder is hidden because `cargo install --git` would otherwise find two crates and stop.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v cargo-fuzz > /dev/null || cargo install --locked cargo-fuzz
targets=("${@:2}")
((${#targets[@]})) || targets=(markup canvas names document options)
for target in "${targets[@]}"; do
  # The crate has no unsafe code, so it needs no sanitiser, and stable Rust will do.
  cargo fuzz run --fuzz-dir tests/.fuzz --sanitizer none "$target" -- \
    -max_total_time="${1:-120}" -max_len=300 -timeout=5 -dict=tests/.fuzz/words.dict
done
