#!/bin/sh
# Installs a release of atwz on Linux or macOS, after checking its checksum.
#
#   ATWZ_INSTALL_DIR   where the program goes (default: ~/.local/bin)
#   ATWZ_RELEASE_URL   where the release's files are; a released copy of this script knows its own
set -eu

fail() {
  printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
  exit 1
}

fetch() {
  curl --fail --silent --show-error --location --output "$scratch/$1" "$release/$1" ||
    fail "cannot download $release/$1" "check the address and your connection, and try again"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Nothing runs until the last line, so a download that was cut short does nothing.
main() {
  release=${ATWZ_RELEASE_URL:-}
  folder=${ATWZ_INSTALL_DIR:-$HOME/.local/bin}
  [ -n "$release" ] || fail "this copy of the script belongs to no release" "set ATWZ_RELEASE_URL"

  case $(uname -s) in
    Linux) system=unknown-linux-gnu ;;
    Darwin) system=apple-darwin ;;
    *) fail "this script does not know $(uname -s)" "install the release's wheel with uv or pipx" ;;
  esac
  target=$(uname -m | sed 's/^arm64$/aarch64/')-$system

  mkdir -p "$folder"
  # Beside the program, so that it is replaced in one step, even while hooks run it.
  scratch=$(mktemp -d "$folder/.atwz-XXXXXX")
  trap 'rm -rf "$scratch"' EXIT

  fetch SHA256SUMS
  listed=$(grep -E "^[0-9a-f]{64}  atwz-[^/]*-$target\.tar\.gz\$" "$scratch/SHA256SUMS") ||
    fail "the release has no program for $target" "build it with cargo install"
  archive=${listed#*  }
  fetch "$archive"
  [ "$(sha256 <"$scratch/$archive")" = "${listed%% *}" ] ||
    fail "$archive does not match its checksum, so nothing was installed" "try again"

  tar -xzf "$scratch/$archive" -C "$scratch" atwz
  version=$("$scratch/atwz" --version) || fail "the program does not run here" "build it with cargo install"
  mv -f "$scratch/atwz" "$folder/atwz"
  echo "Installed $version in $folder. Run 'atwz install' in a project."
  case :$PATH: in
    *:"$folder":*) ;;
    *) echo "Add $folder to your PATH first: the hooks look for atwz there." ;;
  esac
}

main
