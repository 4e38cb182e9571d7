# For the tests of what is installed.

# Makes $OPEN, a folder that an ordinary user can reach, as those of bats are not.
make_open_folder() {
    OPEN=$(mktemp -d /tmp/decitile-test.XXXXXX)
    chmod 755 "$OPEN"
    export OPEN
}

# Runs make with none of the settings of the make that runs the tests.
plain_make() {
    env -u MAKEFLAGS -u BUILD make -s -j "$(nproc)" "$@"
}

# install_build MAKE-ARGUMENT...: installs what is built, and never builds.
install_build() {
    plain_make -C "$ROOT" -o all install BUILD="$BUILD" "$@"
}

# clone_tree FOLDER: clones the tree as it is now, committed or not, from a local git URL.
clone_tree() {
    local git=(git -c user.name=test -c user.email=test@localhost -C "$ROOT" --git-dir "$1.git" --work-tree .)
    git init -q --bare "$1.git"
    "${git[@]}" add -A
    "${git[@]}" commit -qm 'The tree under test'
    git clone -q "file://$1.git" "$1"
    rm -rf "$1.git"
}

# main_job PREFIX: an ordinary user goes from a package to a picture of leaf area.
main_job() {
    local home=$BATS_TEST_NUMBER-home
    "$ROOT/scripts/make-demo-scene" "$OPEN/$home" --size 300x300
    cat >"$OPEN/$home/job" <<'JOB'
((EUID != 0))
export TILE_ARCHIVE=$PWD/archive
tilecut --height 0 GF1_WFV3_*.tar.gz | tileindex
tilegrid cover -l 8 --bbox 88.8,23.8,88.9,23.9 --format geojson >area.geojson
tilefind --region area.geojson --from 2020-05 | tilerun lai | tileindex
tilefind --product lai -b lai | tilemosaic -o lai.png
tilefind --product lai -b lai | tilesample --point 88.98,23.9 >lai.csv
tilecatalog stop
JOB
    "$ROOT/tests/support/isolated" "$OPEN/$home" env PATH="$1/bin:/usr/bin" bash -eo pipefail job
    assert_equal "$(head -c 4 "$OPEN/$home/lai.png" | tail -c 3)" PNG
    python3 -c 'import csv, sys; [row] = csv.DictReader(sys.stdin); assert 0 < float(row["value"]) < 8, row' \
        <"$OPEN/$home/lai.csv"
}
