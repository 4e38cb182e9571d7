#!/usr/bin/env bats
# For make release-check: a whole build from a clone, and the package installed on this machine.
load ../lib/common
load ../lib/release

setup_file() {
    make_open_folder
    local source=$BATS_FILE_TMPDIR/source
    clone_tree "$source"
    plain_make -C "$source" install deb PREFIX="$OPEN/prefix"
    mv "$source"/build/decitile_*.deb "$OPEN"
    rm -rf "$source"
}

teardown_file() {
    rm -rf "$OPEN"
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

teardown() {
    [[ ! -e installed ]] || as_root dpkg --purge decitile
}

@test "built and installed from a clone, it runs the tutorial with the source gone" {
    tutorial "$OPEN/prefix"
}

@test "dpkg installs the package, which runs the tutorial, and removes it whole" {
    [[ ! -e /usr/bin/tilecut ]] || fail "Decitile is installed here already; remove it first"
    touch installed
    as_root dpkg --install "$OPEN"/decitile_*.deb
    dpkg --verify decitile >"$BATS_TEST_TMPDIR/changed"
    run -1 grep -v '^missing .* /usr/share/\(man\|doc\)/' "$BATS_TEST_TMPDIR/changed"
    pkg-config --exists libtile
    tutorial /usr
    main_job /usr
    cluster_job /usr
    cd "$BATS_TEST_TMPDIR"
    as_root dpkg --remove decitile
    prints_nothing find /usr/{bin,include,lib,share} -maxdepth 2 -name decitile -o -name tilecut -o -name 'libtile.*'
}
