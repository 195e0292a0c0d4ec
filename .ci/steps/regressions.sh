# A script for each fault that was reported, which exits with 0 when the product is right. Some need the Python
# package, which an earlier step has installed, and some need root.
set -euo pipefail

if [[ -z "${SHARED:-}" ]]; then
    echo "regressions: skipped, since there is no folder of scripts"
    exit 0
fi
[ -x /usr/bin/time ] || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq time > /dev/null
"$PYTHON" -m pip install --quiet zstandard blake3

failed=0
for script in "$SHARED"/faults/{growth,ledger,run,versions}/*.sh; do
    if output=$(bash "$script" 2>&1 < /dev/null); then
        echo "ok      ${script#"$SHARED"/faults/}"
    else
        printf 'FAILED  %s\n%s\n' "${script#"$SHARED"/faults/}" "$output"
        failed=1
    fi
done
exit "$failed"
