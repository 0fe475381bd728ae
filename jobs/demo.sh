#!/bin/bash
# Builds Strata, trains all five tasks under mpirun on generated images, and scores them.
# Usage: jobs/demo.sh [FOLDER]
# shellcheck disable=SC2119
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages
build_programs
out=${1:-$build/demo}
mkdir -p "$out"
cd "$out"
PATH=$build:$PATH
SECONDS=0

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# train_and_score TASK DATA [OPTION]...
train_and_score() {
    local task=$1 data=$2
    shift 2
    show mpirun --oversubscribe --bind-to none -np 2 \
        strata-train "$task" "$data-train.tar" "$@" --restart -o "$task.strata"
    show strata eval "$task" "$data-test.tar" -m "$task.strata" --report "$task.html"
    strata "$task" "$data-test.tar" -m "$task.strata" -o trained
}

show strata-data synth shapes -n 100 --seed 1 --force -o shapes-train.tar
show strata-data synth shapes -n 20 --seed 2 --force -o shapes-test.tar
show strata-data synth scenes -n 96 --seed 1 --size 160x120 --force -o scenes-train.tar
show strata-data synth scenes -n 24 --seed 2 --size 160x120 --force -o scenes-test.tar

train_and_score order shapes --method global --edges none
train_and_score edges scenes
train_and_score scale scenes
train_and_score stage scenes
train_and_score depth scenes --method gaussian

printf '\nThe shipped models, with no training:\n'
show strata-data synth scenes -n 4 --seed 3 --size 640x480 --force -o photographs.tar
show strata depth photographs.tar -o shipped --write npy,json,preview,glb
show strata order photographs.tar --auto -o shipped
for task in edges scale stage; do
    show strata "$task" photographs.tar -o shipped
done

cat <<END

Done in $SECONDS s. In $PWD:
  trained/*.preview.png   pictures from the models trained here
  shipped/*.preview.png   pictures from the shipped models, with meshes as *.glb
  *.html                  a report for each task
END
