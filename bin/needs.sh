# shellcheck shell=bash
# Sourced by the scripts beside it, to install what is missing. It says nothing when nothing is, and never writes to
# stdout, which belongs to the program that the script goes on to run.

# What it takes to build Muster and run agents.
need_basics() {
    if [[ $OSTYPE == darwin* ]]; then
        need_command_line_tools
    else
        need_packages cc:build-essential git:git bwrap:bubblewrap /etc/ssl/certs/ca-certificates.crt:ca-certificates
    fi
    need_rust
}

# On a Mac they bring the compiler and git, and the sandbox is part of the system. Without them, cc and git are stubs.
need_command_line_tools() {
    xcode-select --print-path &> /dev/null && return 0
    xcode-select --install >&2 || true
    fail "Install Xcode's command line tools in the window that has opened, and run this again."
}

# need_packages THING:PACKAGE...
# Installs the Debian package of each THING that is missing. A THING is a program, or an absolute path.
need_packages() {
    local need thing missing=() as_root=()
    for need in "$@"; do
        thing=${need%:*}
        [[ $thing == /* && -e $thing ]] || command -v "$thing" > /dev/null || missing+=("${need##*:}")
    done
    ((${#missing[@]})) || return 0

    command -v apt-get > /dev/null || fail "Install what Debian calls ${missing[*]}, and run this again."
    if ((EUID != 0)); then
        command -v sudo > /dev/null || fail "As root, run: apt-get install ${missing[*]}. Then run this again."
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}." >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

need_rust() {
    # A shell that was opened before rustup was installed lacks this.
    command -v cargo > /dev/null || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    command -v cargo > /dev/null || fail "Muster is built with Rust. Install it from https://rustup.rs, and run this again."
    cargo --version &> /dev/null || rustup default stable >&2
    [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]] ||
        rustup target add wasm32-unknown-unknown >&2
}

# need_python_packages REQUIREMENTS FOLDER
# Makes FOLDER a virtual environment of $PYTHON with those packages. It starts anew if either has changed.
need_python_packages() {
    local python=${PYTHON:-python3} wanted
    # Debian's Python comes without the part that puts pip into a virtual environment.
    "$python" -c 'import ensurepip' &> /dev/null || need_packages ensurepip:python3-venv
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Set PYTHON to a Python of version 3.11 or later, and run this again."
    wanted=$("$python" -VV && cat "$1")
    [[ -x $2/bin/python && -f $2/installed && $(< "$2/installed") == "$wanted" ]] && return 0

    echo "Installing $1." >&2
    "$python" -m venv --clear "$2" >&2
    "$2/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$1" >&2
    echo "$wanted" > "$2/installed"
}

# Chromium, and Playwright to drive it.
need_browser() {
    need_packages "${CHROMIUM:-chromium-headless-shell}:chromium-headless-shell" npm:npm
    # npm writes that file each time that it installs.
    [[ end2end/node_modules/.package-lock.json -nt end2end/package-lock.json ]] ||
        npm ci --prefix end2end --no-audit --no-fund >&2
}

# The tests that let hours pass preload it into the server. They run only on Linux.
need_libfaketime() {
    [[ $OSTYPE == darwin* ]] || need_packages "/usr/lib/$(uname -m)-linux-gnu/faketime/libfaketimeMT.so.1:libfaketime"
}

# Cargo knows where it builds, which a variable or its configuration may have changed.
target_folder() {
    cargo metadata --format-version 1 --no-deps | sed -E 's/.*"target_directory":"([^"]*)".*/\1/'
}

fail() {
    echo "$1" >&2
    exit 1
}
