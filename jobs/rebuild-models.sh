#!/bin/bash
# Rebuilds the shipped models in share/.
# Usage: jobs/rebuild-models.sh DATA [light|neural]   (default: both)
# DATA is a folder with the -train.tar of nyu, everyday, scenes and outdoor.
# STRATA_LAUNCHER="mpirun -np 8" spreads the work. After a stop, the same command goes on.
# shellcheck disable=SC2119
set -euo pipefail
data=$(cd "${1:?usage: jobs/rebuild-models.sh DATA [light|neural]}" && pwd)
read -ra families <<<"${2:-light neural}"
[[ ${families[*]} =~ ^(light|neural|light\ neural)$ ]] || { echo "$2: is not light or neural" >&2 && exit 2; }
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"

need_packages
build_programs
read -ra launcher <<<"${STRATA_LAUNCHER:-}"
nyu=$data/nyu-train.tar scenes=$data/scenes-train.tar outdoor=$data/outdoor-train.tar
everyday=$data/everyday-train.tar

# synth NAME KIND COUNT SEED [OPTION]...
synth() {
    [[ -e $1.tar ]] || "$build/strata-data" synth "$2" -n "$3" --seed "$4" "${@:5}" -o "$1.tar"
}

# train NAME TASK ARGUMENT...
train() {
    [[ -e $1.strata ]] || "${launcher[@]}" "$build/strata-train" "${@:2}" -o "$1.strata"
}

light() {
    synth scale-scenes scenes 288 4
    train scale scale --method fisher "$nyu" "$scenes" scale-scenes.tar
    train stage stage --method fisher "$nyu" "$scenes" scale-scenes.tar

    synth edges-scenes scenes 120 31
    synth edges-shapes shapes 50 32 --size 320x240
    train edges edges --method cascade "$nyu" "$outdoor" edges-scenes.tar edges-shapes.tar --steps 12000

    synth order-scenes scenes 360 5
    synth order-shapes shapes 250 5
    train order order --method boosted "$nyu" "$outdoor" order-scenes.tar order-shapes.tar \
        --occlusion --edges edges.strata

    synth wide scenes 600 61
    synth tall scenes 120 62 --size 240x320
    train depth depth --method joint "$nyu" "$scenes" "$outdoor" wide.tar tall.tar --edges edges.strata

    cp {order,edges,depth,scale,stage}.strata "$root/share/"
}

# One run from the pretrained encoder, since git keeps only the adapters that lead on from that.
neural() {
    local encoder
    encoder=$(sed -n 's/^ENCODER = //p' "$build/Makefile")
    [[ -d $encoder ]] || encoder=$("$root/share/get-encoder" "$root/share/encoder.pin" "$build/share/hub")

    synth wide scenes 480 61 --size 480x360
    synth tall scenes 96 62 --size 360x480
    synth strips streets 180 63 --size 800x250
    synth roads streets 60 65 --size 480x320
    synth clutter clutter 540 64 --size 480x360
    synth blocks blocks 140 66 --size 400x300
    # NYU has the only measured depth of real things, so it counts twice.
    train network all "$nyu" "$nyu" "$everyday" "$scenes" "$outdoor" \
        {wide,tall,strips,roads,clutter,blocks}.tar \
        --tasks depth,edges --init "$encoder" --steps 5000 --batch 8 --keep-adapters

    # What follows the network is fitted again, with flat shapes to show order by outline alone.
    synth rooms scenes 240 5
    synth things clutter 120 6
    synth shapes shapes 250 5
    train all all "$nyu" "$everyday" "$scenes" "$outdoor" {rooms,things,shapes}.tar --occlusion \
        --init network.strata --frozen

    "$build/strata-adapters" split all.strata "$encoder" "$root/share/neural.adapters"
    build_programs
    "$build/strata" info "$build/share/neural.strata" >/dev/null
}

for family in "${families[@]}"; do
    mkdir -p "$build/shipped-$family"
    cd "$build/shipped-$family"
    "$family"
done
cd "$root"
for family in "${families[@]}"; do
    rm -r "$build/shipped-$family"
done
