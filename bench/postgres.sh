#!/usr/bin/env bash
# Times a `scorestone` binary on SQLite, PostgreSQL and S3, with servers of its own on loopback.
#
#   bench/postgres.sh target/release/scorestone
set -euo pipefail
binary=$(realpath "${1:?give the binary to time}")
cd "$(dirname "$0")/.."
. .ci/servers.sh

install_servers
trap stop_servers EXIT
start_postgres
start_s3
python3 bench/postgres.py "$binary" "${@:2}"
