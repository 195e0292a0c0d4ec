# Imports inputs that are easy to misread, and a real leaderboard, and compares each with its right answer.
set -euo pipefail

if [[ -z "${SHARED:-}" ]]; then
    echo "board: skipped, since there is no folder of real results"
    exit 0
fi
"$PYTHON" "$SHARED/check_cases.py" "$SCORESTONE"
"$PYTHON" .ci/check_board.py "$SCORESTONE" "$SHARED/boards"
"$PYTHON" .ci/check_gate.py "$SCORESTONE" "$SHARED/boards"
"$PYTHON" .ci/check_rules.py "$SCORESTONE" "$SHARED/boards"
"$PYTHON" .ci/check_signed_board.py "$SCORESTONE" "$SHARED/boards"
