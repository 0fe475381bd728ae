#!/bin/bash
# Trains a model for each line of options in SETTINGS, as a Slurm array, and copies the one with the
# best held-out score to DIR/best.strata:
#
#     jobs/sweep.slurm SETTINGS DIR TASK DATA...
#
# Run like this, it submits line 1 ahead of the others, which then find its features in DIR/cache.
# `sbatch --array=1-N jobs/sweep.slurm ...` starts all N lines at once.
#
#SBATCH --job-name=strata-sweep
#SBATCH --ntasks=2
#SBATCH --cpus-per-task=4
#SBATCH --time=2:00:00
#SBATCH --signal=USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if (($# < 4)); then
    echo "usage: sweep.slurm SETTINGS DIR TASK DATA..." >&2
    exit 2
fi
mapfile -t settings < <(grep -v '^[[:space:]]*\(#\|$\)' "$1")
folder=$2
count=${#settings[@]}
: "${settings[0]:?$1 holds no line of options}"

if [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    mkdir -p "$folder"
    for ((i = 1; i <= count; i++)); do rm -f "$folder/$i.score"; done
    first=$(sbatch --parsable --array=1 "$0" "$@")
    echo "Submitted batch job $first"
    ((count == 1)) || sbatch --array="2-$count" --dependency="afterok:${first%;*}" \
        --kill-on-invalid-dep=yes "$0" "$@"
    exit
fi

line=$SLURM_ARRAY_TASK_ID
read -ra options <<<"${settings[line - 1]}"
mkdir -p "$folder"
rm -f "$folder/$line.score"
status=0
# Where Slurm kills a step at its first failed task, the ranks that it kills would hide the exit of 75.
srun --mpi=pmix --kill-on-bad-exit=0 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    strata-train "${@:3}" "${options[@]}" --cache "$folder/cache" -o "$folder/$line.strata" || status=$?
((status != 75)) || scontrol requeue "${SLURM_ARRAY_JOB_ID}_$line"
((status == 0)) || exit "$status"

# A score file reads: a key that sorts the best first, the line, the figure and its value.
strata info "$folder/$line.strata" --json | python3 -c '
import json, sys
score = json.load(sys.stdin)["training"].get("held_out") or sys.exit("the model has no held-out score")
print(score["value"] * (1 if score["lower_is_better"] else -1), sys.argv[1], score["figure"], score["value"])
' "$line" >"$folder/$line.part"
mv "$folder/$line.part" "$folder/$line.score"

# Whichever task ends last finds every score.
scores=$(for ((i = 1; i <= count; i++)); do cat "$folder/$i.score" 2>/dev/null || exit; done) || exit 0
if (($(cut -d ' ' -f 3 <<<"$scores" | sort -u | wc -l) > 1)); then
    echo "the models are scored by different figures: compare them with strata eval" >&2
    exit 1
fi
read -r _ best score <<<"$(LC_ALL=C sort -k1,1g -k2,2n <<<"$scores")"
cp "$folder/$best.strata" "$folder/$line.part"
mv "$folder/$line.part" "$folder/best.strata"
echo "$folder/best.strata is line $best (${settings[best - 1]}): $score"
