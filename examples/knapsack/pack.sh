# The candidates: each reads a task on stdin, and writes the items that it packs to packed.txt.
# A task's first line gives the bag's size, and each other line is: NAME WEIGHT kg VALUE
read -r _ _ _ room _

# Takes each item that still fits, in the order given.
fill() {
    awk -v room="$room" '$2 <= room { room -= $2; print $1 }'
}

# Dynamic programming over the loads.
exact() {
    awk -v room="$room" '{
        for (load = room; load >= $2; load--)
            if (worth[load - $2] + $4 > worth[load]) {
                worth[load] = worth[load - $2] + $4
                items[load] = items[load - $2] $1 "\n"
            }
    } END { printf "%s", items[room] }'
}

case $1 in
exact) exact ;;
ratio) awk '{ print $0, int(1000 * $4 / $2) }' | sort -k5,5nr | fill ;;
value) sort -k4,4nr | fill ;;
weight) sort -k2,2n | fill ;;
esac > packed.txt
echo Packed: $(cat packed.txt)
