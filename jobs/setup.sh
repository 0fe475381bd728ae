# shellcheck shell=bash
# Sourced by the demo and the tests: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${STRATA_BUILD:-$root/build}

build_packages=(gcc libc6-dev make autoconf automake libtool pkgconf libarchive-dev libdeflate-dev libjpeg-dev
    libpng-dev libexif-dev libjansson-dev libfftw3-dev openmpi-bin libopenmpi-dev
    libopenblas-openmp-dev liblapacke-dev libmatio-dev libcsv-dev libwebp-dev libheif-dev libtiff-dev
    libopenexr-dev)
# Only for the download of the encoder, without which the build goes on.
((EUID != 0)) || build_packages+=(curl ca-certificates)

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Without root it lists what is missing and stops. Outside Debian, configure does the looking.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=()
    for package in "${build_packages[@]}" "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        echo "Missing packages. As root: apt-get install --no-install-recommends ${missing[*]}" >&2
        echo "To use libraries from elsewhere, see docs/installing.md." >&2
        exit 1
    fi
    echo "Installing ${missing[*]}" >&2
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds in $build. Arguments go to configure.
build_programs() {
    echo "Building in $build" >&2
    [[ -x $root/configure ]] || autoreconf --install "$root" 2>&1 | { grep -Ev 'installing|libtoolize' || true; }
    mkdir -p "$build"
    [[ -f $build/Makefile ]] || (cd "$build" && "$root/configure" --quiet "$@")
    make -C "$build" -s -j"$(nproc)" V=0 >/dev/null
}
