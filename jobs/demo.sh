#!/bin/bash
# Builds Strata, fine-tunes all five tasks under mpirun on generated images, scores them, and runs
# the shipped model. A build without the neural model trains and runs the light ones.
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

# train TASK DATA MODEL [OPTION]...
train() {
    show mpirun --oversubscribe --bind-to none -np 2 strata-train "$1" "$2-train.tar" "${@:4}" --restart -o "$3"
}

# score TASK DATA MODEL
score() {
    show strata eval "$1" "$2-test.tar" -m "$3" --report "$1.html"
    strata "$1" "$2-test.tar" -m "$3" -o trained
}

show strata-data synth scenes -n 64 --seed 1 --size 240x180 --force -o scenes-train.tar
show strata-data synth scenes -n 16 --seed 2 --size 240x180 --force -o scenes-test.tar

if [[ -f $build/share/neural.strata ]]; then
    train all scenes all.strata --steps 60
    for task in order edges depth scale stage; do
        score "$task" scenes all.strata
    done
else
    printf '\nThis build has no neural model, so each task is trained on its own, without one.\n'
    train edges scenes edges.strata --method cascade
    train order scenes order.strata --method global --edges edges.strata
    train depth scenes depth.strata --method gaussian
    train scale scenes scale.strata --method fisher
    train stage scenes stage.strata --method fisher
    for task in order edges depth scale stage; do
        score "$task" scenes "$task.strata"
    done
fi

printf '\nThe shipped model, with no training:\n'
show strata all "$root/docs/astronaut.jpg" -o shipped
show strata depth "$root/docs/astronaut.jpg" -o shipped --write glb

cat <<END

Done in $SECONDS s. In $PWD:
  trained/*.preview.png   pictures from what was trained here
  shipped/*.preview.png   pictures from the shipped model, with a mesh as *.glb
  *.html                  a report for each task
END
