# Runs the projects that `init` writes with Claude Code, Codex and Gemini CLI from npm, against a mock provider.
# They get no network but loopback, and none of this machine's variables, settings or keys.
set -euo pipefail
. .ci/tools.sh

commands=$(agent_commands)
command -v ip > /dev/null || apt-get install -y -qq iproute2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/home"
ln -s "$(command -v node)" "$(command -v ip)" "$scratch/bin"

# With process ids of their own, nothing that they start outlives the step.
namespaces=(--net --pid --fork --kill-child --mount-proc)
[ "$(id -u)" = 0 ] || namespaces+=(--map-root-user)
env -i PATH="$scratch/bin:/usr/bin:/bin" HOME="$scratch/home" unshare "${namespaces[@]}" \
    sh -c 'ip link set lo up && "$@"; exit' sh "$PYTHON" -B .ci/check_agents.py "$SCORESTONE" "$commands"
