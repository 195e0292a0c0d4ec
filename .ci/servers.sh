# PostgreSQL and an S3 server (SeaweedFS) on loopback, for tests and benchmarks. Their keys are made up.
#
#   . .ci/servers.sh; install_servers; trap stop_servers EXIT; start_postgres; start_s3
#
# start_postgres exports SCORESTONE_TEST_POSTGRES, the URL of a superuser; start_s3 exports SCORESTONE_TEST_S3,
# the URL of a bucket, and the AWS variables. Data, logs and certificates are in $SCORESTONE_TEST_SERVERS.

: "${SEAWEEDFS:=${XDG_CACHE_HOME:-$HOME/.cache}/scorestone/seaweedfs}"

install_servers() {
    compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && command -v openssl >/dev/null ||
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql openssl >/dev/null || return
    [ -x "$SEAWEEDFS/bin/weed" ] || micromamba create -y -q -p "$SEAWEEDFS" -c conda-forge seaweedfs >/dev/null
}

free_ports() {
    python3 -c 'import socket, sys
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(one.getsockname()[1] for one in held))' "$1"
}

make_servers_folder() {
    [ -d "${SCORESTONE_TEST_SERVERS:-}" ] || SCORESTONE_TEST_SERVERS=$(mktemp -d) || return
    export SCORESTONE_TEST_SERVERS
    chmod 755 "$SCORESTONE_TEST_SERVERS"
}

# Runs one of PostgreSQL's programs, which refuse to run as root.
postgres_program() (
    program=$(printf '%s\n' /usr/lib/postgresql/*/bin/"$1" | sort -V | tail -1)
    shift
    cd "$SCORESTONE_TEST_SERVERS/postgres" || exit
    if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "$program" "$@"; else "$program" "$@"; fi
)

# Takes start, stop or restart, and pg_ctl's options.
control_postgres() {
    postgres_program pg_ctl --silent --wait -D data -l log "$@"
}

# Makes NAME.crt and NAME.key for a common name; the rest of the arguments are openssl's.
make_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
        -out "$1.crt" -keyout "$1.key" -subj "/CN=$2" "${@:3}" 2>/dev/null
}

start_postgres() {
    make_servers_folder || return
    local folder=$SCORESTONE_TEST_SERVERS/postgres password=made-up-password port
    local signed=(-CA "$folder/ca.crt" -CAkey "$folder/ca.key" -addext basicConstraints=CA:FALSE)
    port=$(free_ports 1) && mkdir "$folder" && echo "$password" >"$folder/password" &&
        make_certificate "$folder/ca" authority &&
        make_certificate "$folder/self" localhost -addext subjectAltName=DNS:localhost &&
        make_certificate "$folder/server" localhost "${signed[@]}" -addext subjectAltName=DNS:localhost &&
        make_certificate "$folder/client" by_certificate "${signed[@]}" || return
    [ "$(id -u)" != 0 ] || chown -R postgres "$folder" || return
    postgres_program initdb -D data -U admin --pwfile password -E UTF8 --no-locale --no-sync -A scram-sha-256 \
        >/dev/null || return
    cat >>"$folder/data/postgresql.conf" <<EOF
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = '$folder'
ssl = on
ssl_ca_file = '../ca.crt'
ssl_cert_file = '../server.crt'
ssl_key_file = '../server.key'
EOF
    cat >"$folder/data/pg_hba.conf" <<EOF
hostssl   all by_certificate 127.0.0.1/32 cert
hostnossl all only_encrypted 127.0.0.1/32 reject
hostssl   all only_plain     127.0.0.1/32 reject
host      all by_password    127.0.0.1/32 password
local     all by_password                 password
host      all by_md5         127.0.0.1/32 md5
host      all all            127.0.0.1/32 scram-sha-256
local     all all                         scram-sha-256
EOF
    control_postgres start && export SCORESTONE_TEST_POSTGRES=postgres://admin:$password@127.0.0.1:$port/postgres
}

start_s3() {
    make_servers_folder || return
    local folder=$SCORESTONE_TEST_SERVERS/s3 port
    read -ra port < <(free_ports 8) && mkdir "$folder" || return
    unset AWS_SESSION_TOKEN AWS_ENDPOINT_URL_S3
    export AWS_ACCESS_KEY_ID=made-up-key AWS_SECRET_ACCESS_KEY=made-up-secret AWS_REGION=us-east-1
    export AWS_ENDPOINT_URL=http://127.0.0.1:${port[0]} SCORESTONE_TEST_S3=s3://evidence
    "$SEAWEEDFS/bin/weed" server -dir="$folder" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
        -s3 -s3.port="${port[0]}" -s3.port.grpc="${port[1]}" -s3.port.iceberg=0 -s3.localSocket="$folder/s3.sock" \
        -master.port="${port[2]}" -master.port.grpc="${port[3]}" -master.volumeSizeLimitMB=1024 \
        -volume.port="${port[4]}" -volume.port.grpc="${port[5]}" -volume.max=32 -volume.preStopSeconds=0 \
        -filer.port="${port[6]}" -filer.port.grpc="${port[7]}" -filer.localSocket="$folder/filer.sock" \
        >"$folder/log" 2>&1 &
    echo $! >"$folder/pid"
    local put=(curl -fsS -o /dev/null -m 20 --noproxy '*' -X PUT --aws-sigv4 "aws:amz:$AWS_REGION:s3"
        -u "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD'
        --retry 90 --retry-delay 1 --retry-all-errors)
    # It makes a bucket before it can store anything in one.
    { "${put[@]}" "$AWS_ENDPOINT_URL/evidence" && "${put[@]}" -d ready "$AWS_ENDPOINT_URL/evidence/ready"; } \
        2>>"$folder/log" || { tail "$folder/log" >&2 && false; }
}

stop_servers() {
    local folder=${SCORESTONE_TEST_SERVERS:-}
    [ -d "$folder" ] || return 0
    [ ! -f "$folder/postgres/data/postmaster.pid" ] || control_postgres stop -m immediate
    [ ! -f "$folder/s3/pid" ] || kill -KILL "$(cat "$folder/s3/pid")" || true
    rm -rf "$folder"
}
