# Imports real result files of every format, and compares each summary with the figures that go with them.
set -euo pipefail

if [[ -z "${SHARED:-}" ]]; then
    echo "corpus: skipped, since there is no folder of real results"
    exit 0
fi
"$PYTHON" "$SHARED/check_corpus.py" "$SCORESTONE"
