# Lints the fuzz targets, and runs them side by side for half a minute, with coverage but no sanitizer.
set -euo pipefail

host=$(rustc --print host-tuple)
coverage=(-Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares})
optimised=(--config=profile.dev.package.scorestone{,-edn,-import}.opt-level=1)
# The workspace's versions, and libFuzzer besides.
cp Cargo.lock fuzz/
# Clippy compiles the targets as it lints them. With --target, build scripts are left without the flags.
RUSTC_WORKSPACE_WRAPPER=clippy-driver RUSTFLAGS="-Dwarnings --cfg fuzzing -Cpasses=sancov-module ${coverage[*]}" \
    cargo build --quiet --manifest-path fuzz/Cargo.toml --target "$host" --target-dir target/fuzz \
    --config profile.dev.debug=false "${optimised[@]}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R crates/scorestone/tests/payloads "$scratch/payload"
mkdir "$scratch/json"
printf '%s' '{"samples": [{"id": -1.5e3, "text": "\"]}\\ é\ud83d\ude00"}, [], null], "done": true}' > "$scratch/json/1"
printf '%s' '[{"score": NaN, "most": -Infinity}, "\ud83d", {"a": {"a": [0]}}]' > "$scratch/json/2"
if [ -n "$SHARED" ]; then
    find "$SHARED/corpus" -name '*.json' ! -name expected.json -size -1025c -print0 |
        xargs -0 cp --backup=numbered --no-preserve=mode --target-directory "$scratch/json"
fi

# Takes a target and its longest input. One that fails is left in fuzz/artifacts, and shown in Base64 if it is short.
fuzz() {
    mkdir -p "fuzz/artifacts/$1"
    if "target/fuzz/$host/debug/$1" -max_total_time=30 -timeout=20 -max_len="$2" -artifact_prefix="fuzz/artifacts/$1/" \
        "$scratch/$1" 2> "$scratch/$1.log"; then
        echo "$1: $(tail -1 "$scratch/$1.log")"
    else
        tail -40 "$scratch/$1.log"
        return 1
    fi
}

fuzz payload 2048 &
status=0
fuzz json 1024 || status=1
wait $! || status=1
exit $status
