#!/usr/bin/env bash
# Checks the binary's statistics against figures from SciPy and from publications.
set -euo pipefail

if [[ -z "$SHARED" ]]; then
    echo "skipped: the test vectors are absent"
    exit 0
fi
"$PYTHON" .ci/check_statistics.py "$SCORESTONE" "$SHARED"
