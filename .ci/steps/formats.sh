# Imports real results of SWE-bench, tau-bench and verifiers, and compares each summary with its right figures.
set -euo pipefail

if [[ -z "${SHARED:-}" ]]; then
    echo "formats: skipped, since there is no folder of real results"
    exit 0
fi
"$PYTHON" "$SHARED/check_cases.py" "$SCORESTONE" "$SHARED/formats"
