#!/usr/bin/env bats
# Expiring tiles, withdrawing scenes, and keeping the archive's hidden folders small.
load ../lib/common
load ../lib/tilerun
load ../lib/catalog

setup_file() {
    make_base_archive
    cut_counts -a archive --id B --date 2020-05-27T03:00:00 >/dev/null
}

setup() {
    enter_with_archive
    COMPOSITE=(tilerun composite -p mask=none -p ndvi.from=toa)
}

teardown() {
    [[ ! -d archive/.catalog ]] || stop_and_check_log archive
}

# files_of ID: the scene's cut tiles.
files_of() {
    find "$PWD/archive/tiles" -name "*_$1_*.tif" | sort
}

late_scene() {
    cut_counts --id C --date 2020-05-30T03:00:00 "$@"
}

sums() {
    (cd "$1" && find "${@:2}" -type f ! -path '*/.*' -exec cksum {} + | sort -k 3)
}

@test "a product is freed with its entry, and what was made from it stays valid" {
    tileindex archive
    "${COMPOSITE[@]}" "$TILE" >/dev/null
    tileindex archive
    tilefind --product ndvi -p from=toa -p mask=none >products
    run -0 tileremove -n <products
    assert_output "$(<products)"
    xargs ls <products
    prints_nothing tileremove <products
    prints 0 sql "SELECT count(*) FROM tile WHERE collection LIKE 'ndvi-1%'"
    prints_nothing find archive/ndvi-1* -type f
    run -0 "${COMPOSITE[@]}" -n "$TILE"
    assert_output --regexp '^keep composite'
    prints_nothing tileremove <products
}

@test "cut tiles need --force, and a path that is no tile is named" {
    fails_with 1 'is a cut tile.*--force' tileremove "$TILE"
    fails_with 1 'archive.ini: is not the path of a tile' tileremove --force archive/archive.ini
    fails_with 1 'no such tile or scene' tileremove --withdraw "${TILE/_A_/_Z_}"
    fails_with 1 'is not withdrawn' tileremove --readmit "$SCENE"
    [[ -f $TILE && ! -e archive/.catalog ]]
}

@test "a collection on another disk can be freed, and removing a link spares its tile" {
    product=$(tilerun ndvi -p from=toa -p mask=none "$TILE")
    link=$PWD/archive/copy-1/${product#"$PWD"/archive/*/}
    for spelling in "$link" "${link#*/archive/}" "${link/\/8\//\/\/8\/.\/}"; do
        mkdir -p "${link%/*}"
        ln -s "$product" "$link"
        (cd archive && tileremove "$spelling")
        [[ -e $product && ! -L $link ]]
    done
    mv archive/ndvi-1* disk
    ln -s "$PWD/disk" "${product%/*/*/*/*}"
    tileremove "$product"
    prints_nothing find disk -name '*.tif'
}

@test "a stack takes the products of expired scenes, and equals one made from their tiles" {
    "${COMPOSITE[@]}" "${TILES[@]}" >before
    cp -r archive whole
    tileindex archive
    { files_of A && files_of B; } | tileremove --force
    prints 0 tilefind --count
    tileindex --check
    run -0 "${COMPOSITE[@]}" -n <before
    refute_output --partial make
    late_scene | "${COMPOSITE[@]}" >after
    late_scene -a whole | "${COMPOSITE[@]}" >/dev/null
    diff <(sums archive . -name '*-composite*') <(sums whole . -name '*-composite*')
    assert_regex "$(tag "$(head -n 1 after)" INPUTS)" '_A_.*_B_.*_C_'
}

@test "a stack is never remade from fewer scenes" {
    "${COMPOSITE[@]}" "$TILE" >made
    xargs cksum <made >before
    cp -r archive by_hand
    files_of A | tileremove --force
    tileremove archive/ndvi-1*/8/*/*/*_A_*
    late_scene | grep "$WEST" >late
    fails_with 1 '_A_.* has expired; cut the scene again' "${COMPOSITE[@]}" <late
    xargs cksum <made | diff before -
    cut_counts >/dev/null
    prints_nothing find archive/scenes -name '*.header'
    "${COMPOSITE[@]}" <late

    rm by_hand/tiles/8/*/*/*_A_*
    late_scene -a by_hand | grep "$WEST" >late
    fails_with 1 '_A_.*has vanished.*--withdraw' "${COMPOSITE[@]}" <late
}

@test "a product of expired tiles stays valid when its algorithm changes" {
    plug_in copy "$COPY"
    product=$(tilerun copy "$TILE")
    tileremove --force "${TILE/-1.tif/-3.tif}"
    plug_in copy "$COPY; true"
    runs
    prints "$product" tilerun copy "$TILE"
    prints_nothing runs
    fails_with 1 'has expired' tilerun --force copy "$TILE"
    printf x | dd of="$(find archive/scenes -name '*.header')" bs=1 seek=90 conv=notrunc status=none
    fails_with 1 'header: is damaged' tilerun copy "$TILE"
}

@test "a withdrawn scene goes with all that came from it, until it is readmitted" {
    "${COMPOSITE[@]}" "${TILES[@]}" >/dev/null
    tilerun cloud "$TILE"
    tileindex archive
    tileremove -n --withdraw "$TILE" | sort >doomed
    find "$PWD/archive" -type f ! -path '*/.*' \( -name '*_A_*' -o -name 'MULTI*' \) | sort | diff - doomed
    cp "$TILE" .
    tileremove --withdraw "$TILE"
    fails_with 1 'has been withdrawn' tileindex --import "${TILE##*/}"
    prints_nothing find archive -name .origins -prune -o -name .withdrawn -prune -o -name '*_A_*' -print -o -name 'MULTI*' -print
    prints 0 sql "SELECT count(*) FROM tile WHERE id <> 'B'"
    prints "$SCENE" tileremove --list

    tilecatalog stop
    rm -r archive/.catalog archive/.cache
    run -0 --separate-stderr cut_counts
    assert_output ''
    prints_nothing cut_counts --force
    files_of B | "${COMPOSITE[@]}" >made
    refute_regex "$(tag "$(head -n 1 made)" INPUTS)" _A_

    tileremove --readmit "$SCENE"
    cut_counts | "${COMPOSITE[@]}" >made
    assert_regex "$(tag "$(head -n 1 made)" INPUTS)" '_A_.*_B_'
}

@test "a withdrawal that cannot see all of its scene fails, and names what is in the way" {
    product=$(tilerun ndvi -p from=toa -p mask=none "$TILE")
    record=$(find archive/scenes -name "${SCENE}_*.json")
    cp "$record" whole.json
    truncate -s 100 "$record"
    fails_with 1 "${SCENE}_.*json: .*to withdraw the scene" tileremove --withdraw "$TILE"
    prints_nothing tileremove --list
    cp whole.json "$record"

    ((EUID != 0)) || as=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    chmod 0 "${product%/*}"
    run "${as[@]}" tileremove --withdraw "$TILE"
    chmod 755 "${product%/*}"
    assert_failure
    assert_output --regexp 'ndvi-1.*Permission denied'
    # Stacks take in finer levels, so coarser ones are searched too.
    mkdir -p archive/composite-1/9/248
    for folder in archive/composite-1/9{,/248} archive/scenes/.withdrawn; do
        chmod 0 "$folder"
        run "${as[@]}" tileremove --withdraw "$TILE"
        chmod 755 "$folder"
        assert_failure
        assert_output --partial "$folder: Permission denied"
    done
    mkdir -m 0 archive/private
    "${as[@]}" tileremove --withdraw "$TILE"
    rmdir archive/private
    [[ ! -e $product && ! -e $TILE ]]
}

@test "a withdrawal does not pass over a stack whose header cannot be read" {
    stack=$("${COMPOSITE[@]}" "$TILE" | tail -n 1)
    cp "$stack" whole.tif
    truncate -s 100 "$stack"
    fails_with 1 "${stack##*/}: .*to withdraw the scene" tileremove --withdraw "$TILE"
    cp whole.tif "$stack"
    tileremove --withdraw "$TILE"
    [[ ! -e $stack && ! -e $TILE ]]
}

@test "a stack fails on a finer level that cannot be read" {
    ((EUID != 0)) || as=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    mkdir -m 0 archive/tiles/7
    run "${as[@]}" "${COMPOSITE[@]}" "$TILE"
    rmdir archive/tiles/7
    assert_failure
    assert_output --regexp 'tiles/7.*Permission denied'
}

@test "withdrawing ancillary data removes what used it, at any remove" {
    gdal_create -q -outsize 40 40 -burn 0.2 -ot Float32 -a_srs EPSG:4326 -a_ullr 113 35 114 34 haze.tif
    tilecut -l A --id haze haze.tif >haze.list
    tilerun --lean savi -p sr.aod=@haze -p sr.ozone=0.31 -p mask=none "$TILE"
    tilerun ndvi -p sr.aod=@haze -p mask=none "$TILE"
    kept=$(tilerun ndvi -p from=toa -p mask=none "$TILE")
    tileremove --withdraw <haze.list
    prints "$kept" find "$PWD/archive" -path '*/tiles' -prune -o -name '*.tif' -print
}

@test "after --lean, a product goes with the ancillary data that it used, though a nearer date has come" {
    gdal_create -q -outsize 40 40 -burn 0.2 -ot Float32 -a_srs EPSG:4326 -a_ullr 113 35 114 34 haze.tif
    savi=(tilerun --lean savi -p sr.aod=@haze -p mask=none)
    tilecut -l A --id haze --date 2020-05-20 haze.tif >early.list
    used=$("${savi[@]}" "$TILE")
    tilecut -l A --id haze --date 2020-05-24 haze.tif >/dev/null
    kept=$("${savi[@]}" "$(files_of B | head -n 1)")
    tileremove --withdraw <early.list
    [[ ! -e $used && -e $kept ]]
}

@test "where the marks of withdrawals cannot be read, no scene is taken for admitted" {
    tileremove --withdraw "$TILE"
    ((EUID != 0)) || as=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    closed() {
        chmod 0 archive/scenes/.withdrawn
        run "${as[@]}" "$@"
        chmod 755 archive/scenes/.withdrawn
        assert_failure 1
        assert_output --regexp 'withdrawn.*Permission denied'
    }
    closed tilecut --satellite GF1 --sensor WFV3 --date 2020-05-23T03:00:00 --id A --quantity counts \
        --sun 30,120 -l 8 "$BATS_FILE_TMPDIR/counts.tif"
    closed "${COMPOSITE[@]}" "$(files_of B | head -n 1)"
    closed tileremove --readmit "$SCENE"
    prints_nothing files_of A
}

@test "a scene that leaves a cell does not pass over products there that it cannot list" {
    place() {
        gdal_create -q -outsize 40 40 -burn 7 -a_srs EPSG:4326 -a_ullr "$1" 34.4 "$1"1 34.39 moved.tif
    }
    cut=(tilecut -l 8 --band-names red --id moved moved.tif)
    plug_in copy "$COPY"
    place 113.30
    product=$("${cut[@]}" | tilerun copy)
    place 113.60
    ((EUID != 0)) || as=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    chmod 0 "${product%/*}"
    run "${as[@]}" "${cut[@]}" --force
    chmod 755 "${product%/*}"
    assert_failure
    assert_output --regexp 'copy-1.*Permission denied'
    "${cut[@]}" --force
    [[ ! -e $product ]]
}

@test "a job that is running when its scene is withdrawn leaves nothing" {
    plug_in slow "$COPY; touch '$PWD/started'; until [ -e '$PWD/go' ]; do sleep 0.02; done"
    tilerun slow "$TILE" >printed &
    eventually test -e started
    tileremove --withdraw "$TILE"
    touch go
    ends_with 0 $!
    prints_nothing cat printed
    prints_nothing find archive -name '*_A_*.tif'
}

@test "a withdrawal that is killed at any point is finished by the next run" {
    "${COMPOSITE[@]}" "${TILES[@]}" >/dev/null
    mv archive before
    cp -r before expected
    tileremove --withdraw expected/tiles/8/497/1173/*_A_*-1.tif
    for delay in 0.00{2..9} 0.01{0,2,5}; do
        cp -r before archive
        timeout -s KILL "$delay" tileremove --withdraw "$TILE" || true
        tileremove --withdraw "$TILE"
        diff <(sums archive .) <(sums expected .)
        prints_nothing ls -A archive/.work
        rm -r archive
    done
}

@test "products can be freed on a disk that is full" {
    product=$(tilerun ndvi "$TILE")
    mkdir small
    unshare --mount --map-root-user bash -ec "mount -t tmpfs -o size=20m none small; cp -r archive small
        cat /dev/zero >small/filler 2>/dev/null || true
        tileremove '${product/\/archive\///small/archive/}'; find small/archive/ndvi-1 -type f" >left
    prints_nothing cat left
}

@test "stages and notes of packages leave the cache after a month" {
    tilerun cloud "$TILE"
    touch -d '32 days ago' archive/.cache/{trimmed,stages/*/*}
    tilerun cloud "$(files_of B | head -n 1)"
    prints "${SCENE/23_A/27_B}_8" ls archive/.cache/stages/cloud-1
}

@test "a read-only folder that a plug-in leaves is removed" {
    plug_in closed "mkdir -p d/e; touch d/e/f; chmod 0 d/e; chmod a-w d; $COPY"
    ((EUID != 0)) || as=(setpriv "--bounding-set=-dac_override,-dac_read_search")
    "${as[@]}" tilerun closed "$TILE"
    prints_nothing ls -A archive/.work
}

@test "where locks hold on one node only, a second node is refused and deletes nothing" {
    cc -shared -fPIC -D_GNU_SOURCE "$BATS_TEST_DIRNAME/own_locks.c" -o own_locks.so
    on_node() { ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 LD_PRELOAD=$PWD/own_locks.so NODE=$1 "${@:2}"; }
    plug_in slow "touch '$PWD/started'; until [ -e '$PWD/go' ]; do sleep 0.02; done; $COPY"
    on_node 1 tilerun slow "$TILE" >printed &
    eventually test -e started
    fails_with 1 'another node is at work.*locks.*nolock' on_node 2 tilecut "$BATS_FILE_TMPDIR/counts.tif"
    touch go
    ends_with 0 $!
    [[ -f $(<printed) ]]
    on_node 2 tilerun ndvi "$TILE"
}
