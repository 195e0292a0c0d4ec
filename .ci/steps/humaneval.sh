# On HumanEval the reference solutions score 164 of 164, and empty ones 0.
set -euo pipefail
if [ -z "$SHARED" ]; then
    echo "skipped: no shared folder"
    exit 0
fi
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cd "$project"
cp "$SHARED/humaneval/HumanEval.jsonl" .
PATH=$(dirname "$PYTHON"):$PATH

# The rows are hidden from candidates, so the reference gets the solutions as files of its own.
"$PYTHON" - <<'END'
import json, pathlib
for row in map(json.loads, open("HumanEval.jsonl")):
    path = pathlib.Path("solutions", row["task_id"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(row["canonical_solution"])
END
cat > check.py <<'END'
import json, os
row = json.load(open(os.environ["SCORESTONE_ENVIRONMENT"]))
exec(f"{open('solution.py').read()}\n{row['test']}\ncheck({row['entry_point']})", {})
END
cat > experiment.toml <<'END'
name = "humaneval"
environments = { path = "HumanEval.jsonl", id = "task_id" }
timeout = "1m"
capture = ["solution.py"]
verifier = "python3 $SCORESTONE_PROJECT/check.py"

[[candidates]]
name = "reference"
command = "cat - $SCORESTONE_PROJECT/solutions/$SCORESTONE_TASK > solution.py"

[[candidates]]
name = "empty"
command = "cat > solution.py"
END

"$SCORESTONE" run experiment.toml --ledger scorestone.db --json > summary.json
"$SCORESTONE" verify --ledger scorestone.db
"$PYTHON" - <<'END'
import json
(summary,) = json.load(open("summary.json"))
scores = {row["name"]: (row["passed"], row["verdicts"]) for row in summary["candidates"]}
print(scores)
assert scores == {"reference": (164, 164), "empty": (0, 164)}
END
