# What several steps build or install. Source it from the root of the checkout.

# The last release. What it stored must open for good, and programs that follow its docs must keep working.
RELEASE=c9133d53576b266a428e00b5313851e4b055af06
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/scorestone

cargo_deny() {
    local folder=$CACHE/cargo-deny-0.19
    [ -x "$folder/bin/cargo-deny" ] || micromamba create -y -q -p "$folder" -c conda-forge cargo-deny=0.19 || return
    "$folder/bin/cargo-deny" "$@"
}

# Fills the new target folder $1 with the dependencies that `cargo test` compiled, for building another tree.
# Cargo knows a workspace's own crates by relative path and file time, so it would take one tree's for another's.
# They are therefore left out, and no other tree is ever built in the checkout's own target folder.
borrow_dependencies() {
    mkdir -p "$1/debug"
    [ -d target/debug/deps ] || return 0
    # Files without an extension in deps/ are test programs. The POSIX format keeps times to the nanosecond.
    (cd target/debug && find .fingerprint build deps -mindepth 1 -maxdepth 1 \
        ! -name '*scorestone*' \( -type d -o -name '*.*' \) | tar --create --format=posix --files-from -) |
        tar --extract --directory "$1/debug"
}

# Puts the release's source in the folder $tree, which lasts as long as the calling subshell.
unpack_release() {
    tree=$(mktemp -d)
    trap 'rm -rf "$tree"' EXIT
    git archive "$RELEASE" | tar --extract --directory "$tree"
}

# Builds the released command unless that was done before, and prints its path.
released_command() (
    set -euo pipefail
    binary=$CACHE/released/$RELEASE/scorestone
    if [ ! -x "$binary" ]; then
        unpack_release
        borrow_dependencies "$tree/target"
        cd "$tree"
        # With an example among the targets, dependencies get the same features as under `cargo test`.
        cargo build --locked --target-dir target --bin scorestone --example leaderboard >&2
        install -D target/debug/scorestone "$binary.new"
        mv "$binary.new" "$binary"
    fi
    echo "$binary"
)

# The same for an optimised build, in a virtual environment that has its command and its Python package.
released_environment() (
    set -euo pipefail
    folder=$CACHE/released/$RELEASE/optimised
    if [ ! -e "$folder/installed" ]; then
        unpack_release
        python3 -m venv "$folder"
        cd "$tree"
        "$folder/bin/pip" install --quiet . >&2
        cargo build --locked --release -p scorestone-cli -p scorestone-python --bin scorestone >&2
        install target/release/scorestone "$folder/bin/scorestone"
        touch "$folder/installed"
    fi
    echo "$folder"
)

# Installs the three agents that `init` knows unless that was done before, and prints the folder of their commands.
agent_commands() (
    set -euo pipefail
    claude=2.1.358 codex=0.177.4 gemini=0.72.0
    folder=$CACHE/agents-$claude-$codex-$gemini
    if [ ! -e "$folder/installed" ]; then
        npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund \
            "@anthropic-ai/claude-code@$claude" "@openai/codex@$codex" "@google/gemini-cli@$gemini" >&2
        # The one install script that is needed: it puts this platform's binary in place.
        node "$folder/node_modules/@anthropic-ai/claude-code/install.cjs" >&2
        touch "$folder/installed"
    fi
    echo "$folder/node_modules/.bin"
)
