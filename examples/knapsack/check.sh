# The verifier: the reward is the packed share of the best value, which candidates cannot read.
task=$SCORESTONE_ENVIRONMENT
LC_ALL=C awk -v best="$(cat "$task/best.txt")" '
    function json(truth) { return truth ? "true" : "false" }
    FILENAME == "packed.txt" { packed[$1]; next }
    FNR == 1 { room = $4; next }
    $1 in packed { weight += $2; value += $4 }
    END {
        fits = weight <= room
        printf "{\"passed\": %s, \"reward\": %f, \"checks\": {\"fits\": %s, \"best value\": %s}}\n",
            json(fits && value == best), fits * value / best, json(fits), json(value == best)
    }' packed.txt "$task/instruction.md" > "$SCORESTONE_VERDICT"
