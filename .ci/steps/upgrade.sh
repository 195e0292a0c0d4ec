# Ledgers that the released command wrote, in the hands of this one.
set -euo pipefail
. .ci/servers.sh

command -v strace > /dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq strace > /dev/null
"$PYTHON" -m pip install --quiet pytest "psycopg[binary]"
install_servers
scratch=$(mktemp -d)
trap 'stop_servers; rm -rf "$scratch"' EXIT
start_postgres
# The released command is not optimised, and SCRAM would take most of its time. Only clients are killed here.
sed -i 's/scram-sha-256/trust/' "$SCORESTONE_TEST_SERVERS/postgres/data/pg_hba.conf"
echo "fsync = off" >> "$SCORESTONE_TEST_SERVERS/postgres/data/postgresql.conf"
control_postgres restart
"$PYTHON" -m pytest --quiet --basetemp "$scratch/tests" tests/upgrade "$@"
