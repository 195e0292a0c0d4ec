#!/usr/bin/env bash
# The readers against Clojure's own answers, and against the payloads that cost them most memory.
set -euo pipefail

if [ -n "$SHARED" ]; then
    SCORESTONE_EDN_VECTORS="$SHARED/vectors/edn.jsonl" cargo test --locked --test edn -- --ignored
fi
"$(dirname "$SCORESTONE")/scorestone-bench" worst > /dev/null
cargo run --locked --quiet --example leaderboard
