#!/usr/bin/env bash
# Packs the release archive for this machine's system and CPU, with its checksum beside it.
#
# Usage: scripts/release-archive.sh [FOLDER [BINARY]]
# FOLDER defaults to target/dist. Without BINARY, a release build is made. Prints the archive's path.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=${1:-$root/target/dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
package=$work/datayield

# Most of the crates in the binary ask that their notices go with it.
crate_licences() {
  local name version licence file
  cargo tree --manifest-path "$root/Cargo.toml" --locked --edges normal,no-proc-macro \
    --prefix none --format '{p} {l}' | sed '1d; s/ (\*)$//' | sort -u |
    while read -r name version licence; do
      printf '\n==== %s %s: %s\n\n' "$name" "$version" "$licence"
      for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}"/{LICEN[CS]E,licen[cs]e,COPYING,NOTICE}*; do
        [[ ! -f $file ]] || cat "$file"
      done
    done
}

binary=${2:-$work/bin/datayield}
if (($# < 2)); then
  PATH=$PATH:$work/bin cargo install --locked --path "$root" --root "$work"
fi

mkdir -p "$package" "$folder"
cp "$binary" "$package/datayield"
cp -R "$root"/{install.sh,README.md,docs,LICENSE-MIT,LICENSE-APACHE,src/lexicon/data/NOTICE} "$package"
cp "$root/src/policy/personal-domains.LICENSE" "$package/LICENSE-PERSONAL-DOMAINS"
crate_licences > "$package/LICENSE-CRATES"
chmod -R u=rwX,go=rX "$package"

name=$(sh "$root/install.sh" --archive-name)
# The options keep the builder's user name, and macOS's extra files, out of the archive.
owner=(--owner 0 --group 0)
[[ $(uname -s) == Linux ]] || owner=(--uid 0 --gid 0)
COPYFILE_DISABLE=1 tar -cf - "${owner[@]}" --numeric-owner -C "$work" datayield |
  gzip -n > "$folder/$name"
cd "$folder"
if command -v sha256sum > /dev/null; then sha256sum "$name"; else shasum -a 256 "$name"; fi > "$name.sha256"
echo "$PWD/$name"
