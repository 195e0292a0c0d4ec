# Two machines and one ledger on NFS. strace changes what `statfs` answers, and `unshare` the host's name.
set -euo pipefail

command -v strace > /dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq strace > /dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp examples/results.csv "$scratch"
cd "$scratch"

# Takes a host's name and the command's arguments.
on() {
    unshare --map-root-user --uts sh -c 'hostname "$0" && exec "$@"' "$1" \
        strace -f -o /dev/null -e trace=statfs -e inject=statfs:poke_exit=@arg2=69690000 "$SCORESTONE" "${@:2}"
}

on first import results.csv --name one > /dev/null
on first import results.csv --name two > /dev/null
on second verify --complete two
if on second import results.csv --name three 2> refusal; then
    echo "a second machine wrote the ledger"
    exit 1
fi
grep "names another machine" refusal
test "$(ls scorestone.db* | xargs)" = "scorestone.db scorestone.db-writer-host"

rm scorestone.db-writer-host
on second summary two > /dev/null
test ! -e scorestone.db-writer-host
on second import results.csv --name three > /dev/null
on second copy three --to mailed.db
on first import results.csv --name four --ledger mailed.db > /dev/null
on first verify
