#!/bin/sh
# Builds homeai and installs it. `homeai install` does the second part; see docs/install.md.
set -eu

usage() {
    cat <<END
Usage: $0 [--prefix DIR]

Builds homeai and puts every tool in DIR/bin, with completions and man pages.
DIR is /opt/homebrew where that exists, else ~/.local.
Without --prefix, it also fetches the models for memory search and sets the daemon up.
END
}

# Checked here too, so that a slip does not cost a build.
case $#:${1:-}:${2:-} in
    0:* | 1:--prefix=?*: | 2:--prefix:?*) ;;
    1:-h: | 1:--help:) usage && exit ;;
    *) usage >&2 && exit 2 ;;
esac

if ! command -v cargo >/dev/null; then
    echo "error: cargo is not on PATH; install Rust from https://rustup.rs, then run this again" >&2
    exit 1
fi

binary=$("$(dirname -- "$0")/scripts/build-static")
[ $# -gt 0 ] || set -- --complete
exec "$binary" install "$@"
