# Products follow the content of all that they are made from.
# shellcheck disable=SC2016,SC2153,SC2154
load ../lib/common
load ../lib/tilerun

setup_file() { make_base_archive; }
setup() { enter_with_archive; }

# Cuts the counts again, after this Python has changed the array `counts` of a copy.
recut() {
    py change_counts "$1"
    BATS_FILE_TMPDIR=. cut_counts --force >/dev/null
}

# equals_fresh ARGUMENT...: tilerun gives the files that it would give if it had made none before.
equals_fresh() {
    tilerun "$@" "${TILES[@]}" >made
    rm -rf fresh
    mkdir fresh
    cp -r archive/{archive.ini,tiles,scenes} fresh
    tilerun -a fresh "$@" "${TILES[@]}" | sed 's|/fresh/|/archive/|' | diff made -
    while read -r product; do
        cmp "$product" "${product/\/archive\//\/fresh\/}"
    done <made
}

@test "one changed pixel remakes the products of its tile, and no others" {
    plug_in copy "$COPY"
    plug_in green "$COPY" 'inputs = red=green'
    tilerun copy "${TILES[@]}"
    tilerun green "${TILES[@]}"
    runs
    recut 'counts[2, 33, 77] += 1'
    tilerun copy "${TILES[@]}"
    tilerun green "${TILES[@]}"
    assert_equal "$(runs)" copy
}

@test "a retrieval follows a scene that was cut again, through its scene stage" {
    tilerun lai "${TILES[@]}" | xargs cksum >before
    recut 'counts[3] -= 250'
    equals_fresh lai
    run -1 diff before <(xargs cksum <made)
}

@test "a product whose band has become empty is removed" {
    products=$(tilerun ndvi "${TILES[@]}")
    recut 'counts[2, :, :100] = 0'
    run -0 tilerun ndvi "${TILES[@]}"
    assert_output "$(grep "$EAST" <<<"$products")"
    assert [ ! -e "$(grep "$WEST" <<<"$products")" ]
}

@test "a new revision remakes products in place" {
    plug_in copy "$COPY"
    product=$(tilerun copy "$TILE")
    assert_equal "$(tag "$product" ALGORITHM_REVISION)" 1
    plug_in copy "$COPY" 'revision = 2'
    assert_equal "$(tilerun copy@1 "$TILE")" "$product"
    assert_equal "$(tag "$product" ALGORITHM_REVISION) $(runs)" "2 copy copy"
}

@test "a sensor's response counts by its content" {
    mkdir sensors
    export TILE_SENSOR_PATH=$PWD/sensors
    tilerun sr -p aod=0.2 "${TILES[@]}" | xargs cksum >before
    cp "$ROOT/share/sensors/GF1_WFV3.response" sensors
    run -0 tilerun -n sr -p aod=0.2 "$TILE"
    assert_output --regexp '^keep [^ ]*: it is up to date$'
    cp "$ROOT/share/sensors/GF1_WFV1.response" sensors/GF1_WFV3.response
    equals_fresh sr -p aod=0.2
    run -1 diff before <(xargs cksum <made)
}

@test "a file that a parameter names counts by its content, with its sidecars" {
    plug_in copy 'test -s "$3" && cp "$1" "$2"' 'command = ./run {in:red} {out:copy} {table}' \
        '[parameters]' 'table =' '[types]' 'table = file'
    echo 1 | tee 表.shp >表.dbf
    product=$(tilerun copy -p table=表.shp "$TILE")
    touch 表.*
    tilerun copy -p "table=$PWD/表.shp" "$TILE"
    assert_equal "$(runs)" copy
    for file in 表.shp 表.dbf; do
        echo 2 >$file
        assert_equal "$(tilerun copy -p table=表.shp "$TILE") $(runs)" "$product copy"
    done
    fails_with 2 'absent.csv' tilerun copy -p table=absent.csv "$TILE"
}

@test "files that a manifest names count, and one that changes during a job fails it" {
    echo 1 >model
    plug_in copy "$COPY" "files = $PWD/model"
    tilerun copy "$TILE"
    echo 2 >model
    tilerun copy "$TILE"
    assert_equal "$(runs)" "copy copy"
    plug_in editor "echo 3 >>$PWD/model; $COPY" "files = $PWD/model"
    fails_with 1 'changed' tilerun editor "$TILE"
    assert [ ! -e archive/editor-1/8/497/1173/"${SCENE}_$WEST-editor.tif" ]
}

@test "an input that is overwritten during its job is planned anew, from its new header" {
    red=${TILE/-1.tif/-3.tif}
    cp "$red" first.tif
    recut 'counts[2] += 1'
    plug_in copy "$COPY; [[ ! -e $PWD/first.tif ]] || { cat $PWD/first.tif >$red; rm $PWD/first.tif; }"
    tilerun copy "$TILE"
    assert_equal "$(runs)" "copy copy"
    equals_fresh copy
}

@test "a plug-in never gets a damaged input" {
    plug_in copy "$COPY"
    red=${TILE/-1.tif/-3.tif}
    offset=$(py first_strip_offset "$red")
    printf xxxx | dd of="$red" bs=1 seek=$((offset + 200)) conv=notrunc status=none
    fails_with 1 '-3.tif' tilerun copy "$TILE"
    prints_nothing runs
}

@test "tiles of no use are passed over, and a run with only those fails" {
    py write_dem
    dem=$(tilecut --id dem dem.tif)
    expected=$(tilerun ndvi "${TILES[@]}")
    run -0 --separate-stderr tilerun ndvi "$dem" "${TILES[@]}"
    assert_output "$expected"
    assert_regex "$stderr" 'warning: .*dem'
    fails_with 1 'dem' tilerun ndvi "$dem"
}

@test "a plug-in gets no address or password of the catalogue" {
    plug_in copy "env >$PWD/environment; $COPY"
    url=postgresql://me:s3cret@127.0.0.1/catalogue
    TILE_CATALOG=$url COPY_OF_IT=$url PGPASSWORD=s3cret PGHOST=127.0.0.1 KEPT=yes tilerun copy "$TILE"
    grep -q '^KEPT=yes' environment
    run -1 grep -E 's3cret|127\.0\.0\.1' environment
}
