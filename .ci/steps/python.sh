# Installs the Python package from this checkout, then tests it and checks its stubs against it.
set -euo pipefail

"$PYTHON" -m pip install --quiet ".[test]" mypy
"$PYTHON" -m mypy.stubtest scorestone

. .ci/servers.sh
install_servers
trap stop_servers EXIT
start_postgres
"$PYTHON" -m pytest --quiet
