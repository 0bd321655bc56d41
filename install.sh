#!/bin/sh
# Installs homeai: the binary beside this script in a release archive, else one that it builds.
# `homeai install` does the work; see docs/guide/install.md.
set -eu

usage() {
    cat <<END
Usage: $0 [--prefix DIR]

Puts every tool in DIR/bin, with completions and man pages. In the source folder, it builds them first.
DIR is /opt/homebrew where that exists, else ~/.local.
Without --prefix, it also fetches the models for memory search and sets the daemon up.
END
}

fail() {
    echo "error: $1" >&2
    exit 1
}

# Checked here too, so that a slip does not cost a build.
case $#:${1:-}:${2:-} in
    0:* | 1:--prefix=?*: | 2:--prefix:?*) ;;
    1:-h: | 1:--help:) usage && exit ;;
    *) usage >&2 && exit 2 ;;
esac

here=$(dirname -- "$0")
if [ -f "$here/Cargo.toml" ]; then
    command -v cargo >/dev/null || fail "cargo is not on PATH; install Rust from https://rustup.rs, or use a release archive"
    binary=$("$here/scripts/build-static")
else
    binary=$here/homeai
    [ -f "$binary" ] || fail "there is no homeai beside this script; run it where the archive was unpacked"
    "$binary" --version >/dev/null || fail "$binary does not run here; this machine needs the archive for $(uname -sm)"
fi
[ $# -gt 0 ] || set -- --complete
exec "$binary" install "$@"
