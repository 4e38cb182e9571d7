#!/usr/bin/env bats
# Installing and packaging. These borrow the build; make release-check starts from nothing.
load ../lib/common
load ../lib/release

ODD_PREFIX="my tools/it's here"

setup_file() {
    make_open_folder
    local source=$BATS_FILE_TMPDIR/source
    clone_tree "$source"
    mkdir "$source/build"
    cp -R "$BUILD"/{obj,bin,lib} "$source/build"
    find "$source/build" -type f -exec touch -d "@$((EPOCHSECONDS + 1))" {} +
    sleep 1
    (umask 077 && plain_make -C "$source" install PREFIX="$OPEN/$ODD_PREFIX")
    DPKG_DEB_COMPRESSOR_TYPE=none plain_make -C "$source" deb dist
    mv "$source"/build/decitile* "$BATS_FILE_TMPDIR"
    rm -rf "$source"
}

teardown_file() {
    rm -rf "$OPEN"
}

@test "installed from a clone, it runs the main job and the cluster's tools with the source gone" {
    main_job "$OPEN/$ODD_PREFIX"
    cluster_job "$OPEN/$ODD_PREFIX"
}

@test "the Debian package's files run the main job with the source gone" {
    dpkg-deb --extract "$BATS_FILE_TMPDIR"/decitile_*.deb "$OPEN/root"
    main_job "$OPEN/root/usr"
}

@test "Python finds the installed package where it looks under each prefix" {
    dpkg-deb --extract "$BATS_FILE_TMPDIR"/decitile_*.deb root
    PYTHONPATH=root/usr/lib/python3/dist-packages python3 -c 'from decitile import load'
    PYTHONPATH='' PYTHONUSERBASE=$OPEN/$ODD_PREFIX python3 -c 'from decitile import load'
}

@test "the Debian package names what it needs, and its files are root's" {
    package=$(echo "$BATS_FILE_TMPDIR"/decitile_*.deb)
    assert_equal "tilecut (Decitile) $(dpkg-deb --field "$package" Version)" "$(tilecut --version)"
    run dpkg-deb --field "$package" Depends
    for needed in libgdal libpq5 'libg?omp' postgresql-postgis; do
        assert_output --regexp "$needed"
    done
    refute_output --regexp 'decitile|-dev'
    assert_equal "$(dpkg-deb --contents "$package" | awk '{ print $1, $2 }' | LC_ALL=C sort -u | xargs)" \
        "-rw-r--r-- root/root -rwxr-xr-x root/root drwxr-xr-x root/root lrwxrwxrwx root/root"
}

@test "the conda recipe and the Python package have the tools' version" {
    version=$(tilecut --version | cut -d ' ' -f 3)
    assert grep -qxF "  version: $version" "$ROOT/packaging/conda/recipe.yaml"
    assert grep -qxF "version = \"$version\"" "$ROOT/python/pyproject.toml"
}

@test "each tool has its page and completion, and all can be read whatever the umask" {
    cd "$OPEN/$ODD_PREFIX"
    for source in "$ROOT"/tools/tile*; do
        tool=$(basename "$source" .c)
        ls -L "bin/$tool" "share/man/man1/$tool.1" "share/bash-completion/completions/$tool"
    done
    ls share/doc/decitile/{LICENSE,README.md,plug-ins.md,man/tilecut.1.scd}
    ls share/decitile/tutorial/{scripts/make-demo-season,docs/examples/crops/algorithm.ini}
    diff -r -x python -x tutorial "$ROOT/share" share/decitile
    prints_nothing find . ! -type l ! -perm 644 ! -perm 755
}

@test "pkg-config builds a program against a prefix with a space in it" {
    install_build PREFIX="$PWD/a b"
    flags=$(PKG_CONFIG_PATH="$PWD/a b/lib/pkgconfig" pkg-config --cflags --libs libtile)
    eval "cc ${SANITIZE:+-fsanitize=address,undefined} ${ROOT@Q}/docs/examples/brightness/brightness.c $flags"
    fails_with 1 'run this program through tilerun' ./a.out
}

@test "installing again drops what is obsolete, and uninstalling leaves only what is not ours" {
    place=(DESTDIR="$PWD/a stage" PREFIX=/opt/x)
    install_build "${place[@]}"
    cd "a stage/opt/x"
    touch bin/{other,tileold} share/decitile/sensors/MY_OWN.ini
    echo bin/tileold | LC_ALL=C sort -o lib/decitile/installed.txt - lib/decitile/installed.txt
    install_build "${place[@]}"
    assert [ ! -e bin/tileold ]
    plain_make -C "$ROOT" uninstall "${place[@]}"
    assert_equal "$(find . ! -type d -o -path '*decitile*' | sort | xargs)" \
        "./bin/other ./share/decitile ./share/decitile/sensors ./share/decitile/sensors/MY_OWN.ini"
    run -2 plain_make -C "$ROOT" uninstall "${place[@]}"
    assert_output --partial "make install put nothing here"
}

@test "the source archive holds the tree in one folder, and no build" {
    tar -xzf "$BATS_FILE_TMPDIR"/decitile-*.tar.gz
    folder=decitile-$(tilecut --version | cut -d ' ' -f 3)
    assert_equal "$(ls)" "$folder"
    assert [ ! -e "$folder/build" ]
    diff -r "$ROOT/libtile" "$folder/libtile"
    plain_make -C "$folder" -n all >/dev/null
}
