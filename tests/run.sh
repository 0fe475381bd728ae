#!/bin/bash
# Installs what is missing, builds, and runs the tests. Arguments go to pytest.
# shellcheck disable=SC2119
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

need_packages libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy python3-scipy \
    python3-pil python3-sklearn python3-skimage python3-opencv python3-h5py python3-xgboost \
    python3-tifffile libvlfeat-dev assimp-utils graphviz strace locales zip zstd libheif-examples libavif-bin \
    ffmpeg g++ libopencv-videoio-dev time
build_programs
if ! grep -q '^CMOCKA_LIBS = .*-l' "$build/Makefile"; then # the demo configures without it
    (cd "$build" && ./config.status --quiet --recheck && ./config.status --quiet)
fi
flags=$(printf '%q ' -n auto --dist loadfile "$@")
make -C "$build" -s -j"$(nproc)" V=0 check PYTEST_FLAGS="$flags"
