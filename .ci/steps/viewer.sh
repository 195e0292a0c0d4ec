#!/usr/bin/env bash
# Goes through the viewer in Chromium, on SQLite and on PostgreSQL.
set -euo pipefail
. .ci/servers.sh

command -v chromium >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
"$PYTHON" -m pip install --quiet playwright
install_servers
trap stop_servers EXIT
start_postgres
"$PYTHON" -B .ci/check_viewer.py "$SCORESTONE"
