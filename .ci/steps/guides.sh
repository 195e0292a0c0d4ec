# The commands of the README and the guides print what those pages show.
set -euo pipefail

"$PYTHON" .ci/check_guides.py "$SCORESTONE"
