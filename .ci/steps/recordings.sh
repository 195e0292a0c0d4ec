# Replays what real agents printed, and compares each outcome, spend and transcript with the right one.
set -euo pipefail

if [[ -z "${SHARED:-}" ]]; then
    echo "recordings: skipped, since there is no folder of real results"
    exit 0
fi
"$PYTHON" -B .ci/check_recordings.py "$SCORESTONE" "$SHARED/agents"
