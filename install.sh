#!/bin/sh
# Installs datayield for one user, on Linux or macOS. `sh install.sh --help` says how.
#
# The braces make a shell read to the last line before it runs the first, so a copy that was cut
# off on its way into a pipe does nothing.
{
set -eu

usage() {
  cat << 'END'
Usage: install.sh [SOURCE] [--prefix DIR] [--sha256 HEX]
       install.sh --uninstall [--prefix DIR]

SOURCE is one of:
  a release archive, as a path or an https:// address
  the folder or base address that holds datayield-SYSTEM-CPU.tar.gz
  an unpacked archive
  a checkout, which is built with cargo
It defaults to the folder that this script is in.

  --prefix DIR     Install under DIR/bin and DIR/share [default: ~/.local]
  --sha256 HEX     The archive's checksum [default: read from ARCHIVE.sha256]
  --uninstall      Remove the program and its schedules, and keep its data
  --archive-name   Print the name of the archive for this machine
END
}

say() { printf '%s\n' "$@"; }
has() { command -v "$1" > /dev/null 2>&1; }

# Arguments: what happened, and what to do next.
fail() {
  printf 'error: %s\n  %s\n' "$1" "$2" >&2
  exit "${3:-1}"
}

misused() { fail "$1" "See \`sh install.sh --help\`." 2; }

# Prints its argument as one word of a shell command.
quoted() { printf "'%s'" "$(say "$1" | sed "s/'/'\\\\''/g")"; }

archive_name() {
  say "datayield-$(uname -s)-$(uname -m).tar.gz" |
    tr '[:upper:]' '[:lower:]' | sed 's/darwin/macos/; s/arm64/aarch64/; s/amd64/x86_64/'
}

parse_arguments() {
  source='' prefix=${HOME:+$HOME/.local} checksum='' action=install
  while [ $# -gt 0 ]; do
    case $1 in
      --prefix=* | --sha256=*)
        option=${1%%=*} value=${1#*=}
        shift
        set -- "$option" "$value" "$@"
        continue
        ;;
      --prefix | --sha256)
        [ -n "${2:-}" ] || misused "$1 needs a value"
        if [ "$1" = --prefix ]; then prefix=$2; else checksum=$2; fi
        shift
        ;;
      --uninstall) action=uninstall ;;
      --archive-name) archive_name && exit ;;
      -h | --help) usage && exit ;;
      -*) misused "there is no option $1" ;;
      *)
        [ -z "$source" ] || misused "there is more than one source"
        source=$1
        ;;
    esac
    shift
  done
  # A shell leaves the ~ in --prefix=~/x as it is.
  case $prefix in
    '') misused "HOME is not set, so --prefix is needed" ;;
    \~ | \~/*) prefix=$HOME${prefix#?} ;;
    /*) ;;
    *) prefix=$PWD/$prefix ;;
  esac
  prefix=${prefix%/}
  program=$prefix/bin/datayield
}

# Copies a path or downloads an address, $1, to the file $2.
fetch() {
  case $1 in
    http://* | https://*)
      if has curl; then
        curl --fail --silent --show-error --location --proto-redir =https --connect-timeout 30 \
          --speed-limit 1 --speed-time 60 --output "$2" "$1"
      elif has wget; then
        wget --quiet --tries 1 --timeout 60 --output-document "$2" "$1"
      else
        fail "there is no curl or wget to download with" "Install one, or give a path."
      fi
      ;;
    *) [ -f "$1" ] && cat < "$1" > "$2" ;;
  esac
}

sha256_of() {
  if has sha256sum; then
    sha256sum < "$1"
  elif has shasum; then
    shasum -a 256 < "$1"
  else
    fail "there is no sha256sum or shasum to check the archive with" "Install one."
  fi
}

# Each get_ function sets $binary, and $package to the folder that has the licences.
get_archive() {
  archive=$1
  if [ -z "$checksum" ] && [ "$archive" != "${archive#http://}" ] &&
    ! say "$archive" | grep -Eq '^http://(localhost|127\.0\.0\.1)(:[0-9]+)?/'; then
    fail "a checksum that comes over plain http:// proves nothing" "Use https://, or give --sha256." 2
  fi
  fetch "$archive" "$work/archive" ||
    fail "cannot get the whole of $archive" "Nothing was installed. Check the source, and try again."
  if [ -z "$checksum" ]; then
    fetch "$archive.sha256" "$work/checksum" ||
      fail "cannot get $archive.sha256" "Nothing was installed. Put it beside the archive, or give --sha256."
    checksum=$(grep -Eo '[0-9A-Fa-f]{64}' "$work/checksum" | head -n 1)
  fi
  actual=$(sha256_of "$work/archive")
  [ "${actual%% *}" = "$(say "$checksum" | tr A-F a-f)" ] ||
    fail "the archive's SHA-256 is ${actual%% *}, which does not match its checksum" \
      "Nothing was installed. One of the two is damaged or has been changed: get both again."
  mkdir "$work/unpacked"
  tar -xzf "$work/archive" -C "$work/unpacked" ||
    fail "cannot unpack $archive" "Nothing was installed. Give a release archive of datayield."
  get_unpacked "$work/unpacked/datayield"
}

get_unpacked() {
  package=$1 binary=$1/datayield
  [ -f "$binary" ] || fail "the archive has no datayield in it" "Give a release archive of datayield."
}

get_checkout() {
  has cargo || fail "a checkout is built with cargo, which is not installed" \
    "Install Rust and a C compiler, or give a release archive."
  package=$1 binary=$work/built/bin/datayield
  # Otherwise cargo would advise adding its temporary folder to PATH.
  PATH=$PATH:$work/built/bin cargo install --locked --path "$1" --root "$work/built" ||
    fail "the build failed" "Nothing was installed. It needs the Rust version in Cargo.toml and a C compiler."
}

get() {
  if [ -z "$source" ]; then
    # In a pipe, $0 is the shell.
    case $0 in
      *install.sh) source=$(dirname -- "$0") ;;
      *) misused "there is no source to install from" ;;
    esac
  fi
  source=${source#file://}
  case $source in
    http://*.tar.gz | https://*.tar.gz) get_archive "$source" ;;
    http://* | https://*) get_archive "${source%/}/$(archive_name)" ;;
    *)
      if [ ! -d "$source" ]; then
        get_archive "$source"
      elif [ -n "$checksum" ] || [ -f "$source/$(archive_name)" ]; then
        get_archive "$source/$(archive_name)"
      elif [ -f "$source/Cargo.toml" ]; then
        get_checkout "$source"
      elif [ -f "$source/datayield" ]; then
        get_unpacked "$source"
      else
        fail "$source is no checkout, and has no $(archive_name)" "See \`sh install.sh --help\`." 2
      fi
      ;;
  esac
}

# Lays out under $work/stage all that goes under the prefix.
stage() {
  version=$("$binary" --version) || fail "the program does not run on this machine" \
    "Nothing was installed. Use the archive for this system, or a checkout; TMPDIR must allow programs."
  share=$work/stage/share
  mkdir -p "$work/stage/bin" "$share/doc/datayield" "$share/bash-completion/completions" \
    "$share/zsh/site-functions" "$share/fish/vendor_completions.d"
  cp "$binary" "$work/stage/bin/datayield"
  "$binary" completions bash > "$share/bash-completion/completions/datayield"
  "$binary" completions zsh > "$share/zsh/site-functions/_datayield"
  "$binary" completions fish > "$share/fish/vendor_completions.d/datayield.fish"
  "$binary" man "$share/man/man1"
  for file in "$package"/README.md "$package"/docs "$package"/LICENSE-* "$package"/NOTICE \
    "$package"/src/lexicon/data/NOTICE; do
    [ ! -e "$file" ] || cp -R "$file" "$share/doc/datayield/"
  done
  (cd "$work/stage" && find . -type f | sort) > "$work/files"
}

# Copies every file beside its place before it renames any. So a full disk leaves the old version
# whole, and a sync that is running keeps the program that it began with.
put_in_place() {
  while read -r file; do
    { mkdir -p "$(dirname "$prefix/$file")" && cp "$work/stage/$file" "$prefix/$file.new-$$"; } ||
      fail "cannot write under $prefix" "Nothing was installed. Free some space, or choose another --prefix."
  done < "$work/files"
  trap '' HUP INT TERM
  installed_files | while read -r file; do
    grep -Fqx "$file" "$work/files" || [ "$file" != "${file%.new-"$$"}" ] || rm -f "$prefix/$file"
  done
  while read -r file; do
    mv -f "$prefix/$file.new-$$" "$prefix/$file"
  done < "$work/files"
}

# Prints what any version put under the prefix. share/datayield is the owner's data, and is not ours.
installed_files() (
  cd "$prefix" 2> /dev/null || exit 0
  find ./bin/datayield ./share/doc/datayield ./share/man/man1/datayield.1 ./share/man/man1/datayield-*.1 \
    ./share/bash-completion/completions/datayield ./share/zsh/site-functions/_datayield \
    ./share/fish/vendor_completions.d/datayield.fish ! -type d 2> /dev/null || true
)

clean_up() {
  if [ -f "$work/files" ]; then
    while read -r file; do rm -f "$prefix/$file.new-$$" 2> /dev/null || true; done < "$work/files"
  fi
  rm -rf "$work"
}

advise() {
  folder=$(quoted "$prefix/bin")
  line="export PATH=$folder:\"\$PATH\""
  case ${SHELL:-}:$(uname -s) in
    */fish:*) line="fish_add_path $folder" profile=.config/fish/config.fish ;;
    */zsh:*) profile=.zshrc ;;
    */bash:Linux) profile=.bashrc ;;
    */bash:*) profile=.bash_profile ;;
    *) profile=.profile ;;
  esac
  case :$PATH: in
    *:"$prefix/bin":* | *:"$prefix/bin/":*)
      found=$(command -v datayield || true)
      cmp -s "$found" "$program" ||
        say "" "Another datayield comes first on your PATH: $found. Remove it to use this one."
      ;;
    *) say "" "$prefix/bin is not on your PATH. Run this line, and add it to ~/$profile:" "  $line" ;;
  esac
  if [ "$profile" = .zshrc ]; then
    say "" "For completions, add this line to ~/.zshrc, before any compinit:" \
      "  fpath+=($(quoted "$prefix/share/zsh/site-functions"))"
  fi
  say "" "Try it with: datayield demo"
}

install() {
  umask 022
  work=$(mktemp -d "${TMPDIR:-/tmp}/datayield.XXXXXX")
  trap clean_up EXIT
  trap 'exit 130' HUP INT TERM
  get
  stage
  earlier=$("$program" --version 2> /dev/null || true)
  put_in_place
  say "Installed $version as $program${earlier:+, in place of $earlier}."
  advise
}

# A timer would go on starting a program that is gone.
remove_schedules() {
  in_json=$(cd "$prefix/bin" && pwd -P | sed 's/["\\]/\\&/g')
  "$program" status --json 2> /dev/null | grep -F "\"program\":\"$in_json/datayield\"" |
    cut -d '"' -f 4 | while read -r name; do "$program" schedule "$name" --off || exit; done
}

uninstall() {
  files=$(installed_files)
  if [ -z "$files" ]; then
    say "datayield is not installed under $prefix."
    return
  fi
  [ ! -x "$program" ] || remove_schedules
  say "$files" | while read -r file; do rm -f "$prefix/$file"; done
  rm -rf "$prefix/share/doc/datayield"
  say "Removed datayield from $prefix." \
    "Its connections, with their keys and secrets, are kept: \`datayield disconnect\` removes those."
}

parse_arguments "$@"
"$action"
}
