# Installs the Python package from this checkout, then tests it and checks its stubs against it.
set -euo pipefail

"$PYTHON" -m pip install --quiet ".[test]" mypy
"$PYTHON" -m pytest --quiet
"$PYTHON" -m mypy
"$PYTHON" -m mypy.stubtest scorestone
