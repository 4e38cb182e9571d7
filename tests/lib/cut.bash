# For the tests of tilecut.
load ../lib/common

# Makes $PACKAGE, a small Gaofen .tar.gz, and $SCENE, its folder, once for a file of tests.
make_gaofen() {
    PACKAGE=$(python3 "$ROOT/scripts/make-demo-scene" "$BATS_FILE_TMPDIR" --size "${1:-1300x1100}")
    SCENE=${PACKAGE%.tar.gz}
    TIFF=$SCENE/${SCENE##*/}.tiff
    mkdir "$SCENE"
    tar -C "$SCENE" -xzf "$PACKAGE"
    export PACKAGE SCENE TIFF
}

# make_raster FILE PYTHON-EXPRESSION [KEY=VALUE]...: see tests/lib/make_raster.py.
make_raster() {
    gdal_python -m make_raster "$@"
}

warp_check() {
    gdal_python -m warp_check "$@"
}

# values_agree SOURCE [WARP_CHECK-OPTION]... <LIST-OF-TILES
values_agree() {
    local tiles
    mapfile -t tiles
    warp_check values "$@" "${tiles[@]}"
}

# Every file of an archive that a cut must reproduce, with its checksum.
contents() {
    (cd "$1" && find . -type f ! -name archive.ini ! -path './.cache/*' -exec cksum {} + | sort -k 3)
}

# The cells of the tiles on stdin, each once.
cells_of() {
    sed -E 's/.*_([0-9A-Fa-c]_[0-9]+_[0-9]+)-[^/]*$/\1/' | sort -u
}

# check PYTHON-EXPRESSION TILE...: asserts it, with `a` the first tile's pixels (NaN if invalid),
# `all` the list of every tile's, `valid` all their valid pixels, and `band` the first's band.
check() {
    py bands.check "$@"
}
