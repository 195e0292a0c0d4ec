#!/usr/bin/env bash
# Opens reports in Chromium.
set -euo pipefail

command -v chromium >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
"$PYTHON" -m pip install --quiet playwright
"$PYTHON" .ci/check_report.py "$SCORESTONE"
