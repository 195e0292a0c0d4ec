# The conformance suite, and the tests of sharing and of outages, on a real PostgreSQL and a real S3 server.
set -euo pipefail
. .ci/servers.sh

install_servers
trap stop_servers EXIT
start_postgres
start_s3
cargo test --locked --test remote -- --ignored
