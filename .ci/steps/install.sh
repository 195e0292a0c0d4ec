# Installs Scorestone in each way that the README offers, and runs the main job with each, away from the checkout.
# The two installs from git take the last commit.
set -euo pipefail
. .ci/tools.sh

checkout="$PWD"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
unset SCORESTONE_LEDGER SCORESTONE_ARTIFACTS PYTHONPATH

# These builds test packaging, so they skip the optimiser.
export CARGO_TARGET_DIR="$scratch/target" MATURIN_PEP517_ARGS="--profile dev"
borrow_dependencies "$CARGO_TARGET_DIR"

# Moves to a new folder that holds the examples and nothing else.
enter() {
    echo "install: $1"
    mkdir "$scratch/$1"
    cd "$scratch/$1"
    cp -R "$checkout/examples" .
}

with_command() {
    "$1" import examples/results.csv --name demo > /dev/null
    "$1" run examples/knapsack/experiment.toml > /dev/null
    "$1" summary demo | grep large-planner
    "$1" summary knapsack | grep exact
    "$1" verify --complete knapsack
}

with_python() {
    "$PYTHON" -m venv venv
    venv/bin/pip install --quiet "$@"
    with_command venv/bin/scorestone
    venv/bin/python - << 'END'
import importlib.resources
import scorestone

room = scorestone.open("mine.db").room()
[imported] = room.import_results("examples/results.csv", name="demo").summaries
assert imported.id == scorestone.open().room().scorebook_bounded("demo").id
with room.experiment("mine") as experiment:
    id = experiment.record(candidate="a", environment="t", reward=1, messages=[{"role": "user", "content": "hi"}])
assert room.scorebook_bounded("mine").summary().candidates[0]["pass_rate"] == 1
assert [message["text"] for message in room.transcript(room.attempt_bounded(id))] == ["hi"]
assert {"py.typed", "_native.pyi"} <= {file.name for file in importlib.resources.files(scorestone).iterdir()}
END
}

"$PYTHON" -m pip wheel --quiet --no-deps --wheel-dir "$scratch/dist" .
cargo package --quiet --locked --no-verify --allow-dirty --target-dir "$scratch/packaged" \
    --workspace --exclude scorestone-python --exclude scorestone-bench

enter wheel
with_python --no-index "$scratch"/dist/scorestone-*-cp310-abi3-*.whl

enter pip-git
with_python "git+file://$checkout"

enter cargo-git
cargo install --quiet --debug --git "file://$checkout" --root . scorestone-cli
with_command bin/scorestone

enter crates
mkdir -p src/bin
cp "$checkout/.ci/consumer.rs" src/bin/
git -C "$checkout" show "$RELEASE:crates/scorestone/examples/leaderboard.rs" > src/bin/leaderboard.rs
cat > Cargo.toml << 'END'
[package]
name = "consumer"
edition = "2024"

[dependencies]
scorestone = { version = "*", features = ["conformance"] }
scorestone-import = "*"
scorestone-run = "*"
tempfile = "3"

[patch.crates-io]
END
for name in scorestone scorestone-edn scorestone-import scorestone-run; do
    mkdir "$scratch/$name"
    tar -xzf "$scratch/packaged/package/$name"-[0-9]*.crate -C "$scratch/$name" --strip-components 1
    echo "$name = { path = \"../$name\" }" >> Cargo.toml
done
# With the checkout's profiles, the borrowed dependencies fit.
sed -n '/^\[profile/,$p' "$checkout/Cargo.toml" >> Cargo.toml
cargo run --quiet --bin consumer
cargo run --quiet --bin leaderboard | grep "sound: true"
cargo test --quiet --bin consumer read_back | grep "ok\. [1-9]"
