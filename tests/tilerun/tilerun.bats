# Planning: what is made, when, and under which name.
# shellcheck disable=SC2016,SC2153,SC2154
load ../lib/common
load ../lib/tilerun

setup_file() { make_base_archive; }
setup() { enter_with_archive; }

# A diamond: top needs left and right, which both need base.
diamond() {
    plug_in base "$COPY" '[parameters]' 'level = 0.2' 'shared = 1'
    plug_in left "$COPY" 'inputs = red=base@1:base' '[parameters]' 'shared = 1'
    plug_in right "$COPY" 'inputs = red=base'
    plug_in top "$COPY" 'inputs = red=left@1 right@1'
}

@test "any one tile names its job, which is made once and printed as an absolute path" {
    plug_in copy "$COPY"
    run -0 --separate-stderr tilerun copy < <(find archive/tiles -type f | sort)
    assert_output "$PWD/archive/copy-1/8/497/1173/${SCENE}_$WEST-copy.tif
$PWD/archive/copy-1/8/497/1174/${SCENE}_$EAST-copy.tif"
    assert_equal "$stderr|$(runs)" "|copy copy"
    has_no_litter
}

@test "a second run prints the same paths and runs nothing, also after the archive has moved" {
    diamond
    first=$(tilerun top "${TILES[@]}")
    assert_equal "$(runs)" "base base left left right right top top"
    assert_equal "$(tilerun top "${TILES[@]}")" "$first"
    mv archive 档案\ 2
    assert_equal "$(tilerun top 档案\ 2/top-1/8/*/*/*)" "${first//archive/档案 2}"
    prints_nothing runs
}

@test "deleting an intermediate makes nothing stale, and it comes back only when needed" {
    diamond
    product=$(tilerun top "$TILE")
    cp "$product" before.tif
    rm -r archive/base-1 archive/left-1
    runs
    tilerun top "$TILE"
    prints_nothing runs
    rm "$product"
    tilerun top "$TILE"
    assert_equal "$(runs)" "base left top"
    cmp before.tif "$product"
}

@test "a changed plug-in or input remakes what follows from it, and -n says why" {
    diamond
    tilerun top "$TILE"
    runs
    run -0 tilerun -n top "$TILE"
    assert_output "keep top-1/${SCENE}_$WEST: it is up to date"

    mkdir plug-ins/left/__pycache__
    touch plug-ins/left/{run,run~,.run.swp,__pycache__/x.pyc}
    cut_counts --force --compress zstd
    tilerun top "$TILE"
    prints_nothing runs

    echo '# edited' >>plug-ins/left/run
    run -0 tilerun -n top "$TILE"
    assert_output "make left-1/${SCENE}_$WEST: the algorithm changed
make top-1/${SCENE}_$WEST: input left-1/${SCENE}_$WEST-left.tif changed"
    tilerun top "$TILE"
    assert_equal "$(runs)" "left top"

    cut_counts --force -r nearest
    run -0 tilerun -n top "$TILE"
    assert_line -n 0 "make base-1/${SCENE}_$WEST: input tiles/${SCENE}_$WEST-3.tif changed"
    tilerun top "$TILE"
    assert_equal "$(runs)" "base left right top"
}

@test "-n writes nothing, --force remakes only the algorithm named, and damage is mended" {
    diamond
    find archive | sort >before
    run -0 tilerun -n top "$TILE"
    assert_equal "${#lines[@]}: ${lines[3]}" "4: make top-1/${SCENE}_$WEST: it is missing"
    find archive | sort | diff - before
    product=$(tilerun top "$TILE")
    runs
    tilerun --force top "$TILE"
    truncate -s 1000 "$product"
    tilerun top "$TILE"
    assert_equal "$(runs)" "top top"
}

@test "parameters name the collection, however they are spelled" {
    diamond
    collection() { tilerun --describe "$@" | awk '$1 == "collection" { print $2 }'; }
    assert_equal "$(collection top -p level=0.20)" top-1
    changed=$(collection top -p level=0.5)
    assert_regex "$changed" '^top-1-[0-9a-f]{8}$'
    assert_equal "$(collection top -p 'base.level = 5e-1')" "$changed"
    assert_equal "$(collection left -p shared=2 -p level=1)" "$(collection left -p level=1 -p shared=2)"

    product=$(tilerun top -p level=0.50 "$TILE")
    assert_equal "$(tag "$product" CHANGED_PARAMETERS)" '{"base.level":"0.5"}'
    assert_equal "$(tag "$product" PARAMETERS)" '{"base.level":"0.5","base.shared":"1","left.shared":"1"}'
    runs
    tilerun base -p level=.5 "$TILE"
    prints_nothing runs
}

@test "stored names and fingerprints never change" {
    tiles=$(gdal_python -m tiny_tiles "$PWD/archive" <<EOF
tiles X_Y_20200101_Z_$WEST-1 ROLE=red PIXEL_FINGERPRINT=1 CALIBRATION_FINGERPRINT=2
EOF
    )
    product=$(tilerun calc -p expr=red -p type=int16 "$tiles")
    assert_equal "$(cut -d/ -f1 <<<"${product#"$PWD"/archive/}")" calc-1-d584531b
    plug_in copy "$COPY"
    assert_equal "$(tag "$(tilerun copy "$tiles")" FINGERPRINT)" 7f4c08a8973af0e5
}

@test "wrong parameters are wrong usage, and say what is right" {
    diamond
    fails_with 2 'shared is ambiguous; write left.shared or base.shared' tilerun top -p shared=2 "$TILE"
    fails_with 2 'top has no parameter levle; it has .*base.level' tilerun top -p levle=2 "$TILE"
    fails_with 2 'does not need top' tilerun base -p top.x=2 "$TILE"
    fails_with 2 'given twice' tilerun base -p level=1 -p level=2 "$TILE"
    fails_with 2 'is not KEY=VALUE' tilerun base -p level "$TILE"
    fails_with 2 'from=boa: must be best, or adjusted, or toa' tilerun ndvi -p from=boa "$TILE"
    fails_with 2 'calc needs -p expr=' tilerun composite -p of=calc "$TILE"
    fails_with 2 'no algorithm nvdi' tilerun nvdi "$TILE"
    fails_with 2 'no algorithm given' tilerun
    prints_nothing runs
}

@test "an algorithm sets its dependencies' parameters, and the user overrides it" {
    plug_in base "$COPY" '[parameters]' 'mode = a'
    plug_in top "$COPY" 'inputs = red=base@1' '[parameters]' 'mode = a' '[dependencies]' 'base.mode = {mode}'
    product=$(tilerun top -p mode=b "$TILE")
    assert_equal "$(tag "$product" CHANGED_PARAMETERS)" '{"mode":"b"}'
    tilerun base -p mode=b "$TILE"
    assert_equal "$(runs)" "base top"
    product=$(tilerun top -p mode=b -p base.mode=a "$TILE")
    assert_equal "$(tag "$product" CHANGED_PARAMETERS)" '{"base.mode":"a","mode":"b"}'
    assert [ -d archive/base-1 ]
}

@test "versions live side by side, and the newest is the default" {
    plug_in copy-9 "$COPY" 'version = 9'
    plug_in copy-10 "$COPY" 'version = 10' 'inputs = red=copy@9' 'summary = the later one'
    assert_regex "$(tilerun copy "$TILE")" /copy-10/
    assert_regex "$(tilerun copy@9 "$TILE")" /copy-9/
    assert_equal "$(runs)" "copy copy"
    fails_with 2 'copy has no version 3' tilerun copy@3 "$TILE"
    run -0 tilerun --list
    assert_line --regexp '^copy@10 +the later one$'
    assert_line --regexp '^ndvi@1 '
}

@test "a faulty manifest stops its own algorithm only, and never falls back to an older version" {
    plug_in copy-1 "$COPY"
    plug_in copy-2 "$COPY" 'version = 2' 'input = red'
    fails_with 2 "copy-2/algorithm.ini:7: .*no key 'input'" tilerun copy "$TILE"
    tilerun copy@1 "$TILE"
    plug_in typo "$COPY" 'command = ./run {rde} {typo}'
    fails_with 2 '\{rde\} is no input' tilerun typo "$TILE"
    plug_in hen "$COPY" 'inputs = red=egg@1'
    plug_in egg "$COPY" 'inputs = red=hen@1'
    fails_with 2 'hen needs itself' tilerun hen "$TILE"
}

@test "optional inputs, all bands, band numbers and conditions" {
    plug_in some 'echo "$@" >"$RUNS.words"; cp "$1" "$2"' 'inputs = first=3 swir1? qa?' \
        'inputs = nir if QUANTITY=counts and ROLE!=qa' 'inputs = thermal if mode=hot' \
        'outputs = first? swir1?' 'command = ./run {in:first} {out:first} [{in:swir1}] {nir}' \
        '[parameters]' 'mode = cold'
    run -0 tilerun some "$TILE"
    assert_output --regexp '^[^ ]*-some_first.tif$'
    assert_regex "$(<runs.words)" '^[^ ]*-3.tif [^ ]* \[\] [^ ]*-4.tif$'
    fails_with 1 "${SCENE}_$WEST: some: there is no thermal band here, only blue, green, red, nir" \
        tilerun some -p mode=hot "$TILE"

    plug_in all 'for i in 1 2 3 4; do o=$((i + 4)); cp "${!i#*=}" "${!o#*=}"; done' 'inputs = *' \
        'outputs = *' 'command = ./run {in:*} {out:*}'
    assert_equal "$(tilerun all "$TILE" | sed 's/.*-//' | xargs)" \
        "all_blue.tif all_green.tif all_red.tif all_nir.tif"
}

@test "a parameter stays one word, is filled in once, and meets no shell" {
    plug_in words 'printf "%s\n" "${@:3}" >"$RUNS.words"; cp "$1" "$2"' \
        "command = bash run.sh {red} {words} {text} 'a b' {{text}} '{print \$1}' ; {gain}" \
        '[parameters]' 'text = x' 'gain = 1.50'
    mv plug-ins/words/run{,.sh}
    tilerun words -p 'text={red} $(touch made); "叶"' "$TILE"
    assert_equal "$(<runs.words)" '{red} $(touch made); "叶"
a b
{text}
{print $1}
;
1.5'
}

@test "a product has its provenance, and none of the calibration that the program copied" {
    plug_in copy 'gdal_translate -q -scale 0 1000 0 100 -mo NOTE=mine -mo UNITS=m "$1" "$2"'
    tilerun copy "$TILE"
    py product_has_its_provenance
    tilerun calc -p expr=copy "$TILE"
}

@test "a product does not keep the tags of an input that could not be read again" {
    plug_in copy 'cp -p "$1" "$2" && printf XX | dd of="$1" conv=notrunc && touch -r "$2" "$1"'
    run -1 tilerun copy "$TILE"
    assert_output --partial "cannot be compared with its input"
    assert [ ! -e archive/copy-1 ]
}

@test "an output that is a link to an input leaves the input whole" {
    cksum archive/tiles/8/*/*/* >before
    plug_in soft 'ln -s "$1" "$2"'
    plug_in hard 'ln "$1" "$2"'
    assert [ ! -L "$(tilerun soft "$TILE")" ]
    assert_equal "$(tag "$(tilerun hard "$TILE")" ALGORITHM)" hard
    cksum archive/tiles/8/*/*/* | diff - before
}

@test "what is made from a provisional tile is provisional" {
    tile=$(cut_counts --date 2031-05-23 2>/dev/null | sed -n 1p)
    assert_equal "$(tag "$(tilerun ndvi -p from=toa "$tile")" PROVISIONAL)" yes
    assert_equal "$(tag "$(tilerun ndvi -p from=toa "$TILE")" PROVISIONAL)" absent
}

@test "a layer with no valid pixel gets no file, is not made again, and can still be an input" {
    plug_in void "$COPY"
    product=$(tilerun void "$TILE")
    plug_in void 'gdal_translate -q -scale 0 1 0 0 "$1" "$2"'
    plug_in top 'cp "$1" "$2"; test -s "$3"' 'inputs = red void@1' 'command = ./run {red} {top} {void}'
    runs
    run -0 tilerun void "$TILE"
    assert_output ""
    assert [ ! -e "$product" ]
    assert_regex "$(tilerun top "$TILE")" top.tif
    assert_equal "$(runs)" "top void"
}

@test "a band that is empty in one cell leaves out that cell, with no error" {
    py write_empty_band
    run -0 tilerun ndvi < <(tilecut -l 8 --band-names red,nir rim.tif)
    assert_output --regexp "^[^ ]*$WEST-ndvi.tif$"
}

@test "--lean keeps no intermediate, gives the same bytes, and removes nothing that was there" {
    diamond
    product=$(tilerun top "$TILE")
    mv "$product" full.tif
    rm -r archive/base-1 archive/left-1
    runs
    tilerun --lean top "${TILES[@]}"
    cmp full.tif "$product"
    assert_equal "$(runs)" "base base left left right top top"
    assert_equal "$(find archive/*-1 -type f | cut -d/ -f2 | xargs)" "right-1 top-1 top-1"
    has_no_litter
}

@test "tiles from other systems get their sensor's roles, and are known by their content" {
    write() { printf "tiles GF1_WFV1_20140329_B_$WEST-%s\n" 3 4 | gdal_python -m tiny_tiles "$PWD/archive"; }
    mapfile -t foreign < <(write)
    plug_in copy "$COPY"
    tilerun copy "${foreign[1]}"
    write
    tilerun copy "${foreign[1]}"
    assert_equal "$(runs)" copy
    gdal_translate -q -scale 0 100 0 50 "${foreign[1]}" "${foreign[0]}"
    tilerun copy "${foreign[1]}"
    assert_equal "$(runs)" copy
}

@test "a bad path, a vanished band and a damaged one each fail only their own job" {
    ndvi=(ndvi -p from=toa -p mask=none)
    fails_with 1 'nowhere.tif: No such file' tilerun "${ndvi[@]}" nowhere.tif "$TILE"
    assert_output --partial "$WEST-ndvi.tif"
    fails_with 1 "runs: not a tile's name" tilerun "${ndvi[@]}" runs
    rm "${TILE%1.tif}4.tif"
    fails_with 1 "$WEST-4.tif: has vanished" tilerun "${ndvi[@]}" "${TILES[@]}"
    assert_output --regexp "^[^ ]*$EAST-ndvi.tif$"
    fails_with 1 "$WEST-4.tif: has vanished" tilerun toa "$TILE"
    echo rubbish >"${TILES[1]%1.tif}2.tif"
    tilerun --force "${ndvi[@]}" "${TILES[1]}"
    fails_with 1 "$EAST-2.tif: damaged" tilerun ndwi "${TILES[1]}"
}

@test "the archive is -a, else the one that the tile lies in, else TILE_ARCHIVE" {
    cp -r archive other
    cp "$TILE" .
    assert_regex "$(TILE_ARCHIVE=other tilerun ndvi "$TILE")" /archive/ndvi-1/
    assert_regex "$(tilerun -a other ndvi "$TILE")" /other/ndvi-1/
    assert_regex "$(TILE_ARCHIVE=other tilerun ndvi "${TILE##*/}")" /other/ndvi-1/
    fails_with 1 'no archive here' tilerun -a missing ndvi "$TILE"
}

@test "tilerun and the built-in algorithms start without GDAL, and libtile shows only tile_*" {
    run -0 ldd "$BUILD/bin/tilerun" "$BUILD"/lib/decitile/algorithms/{ndvi/ndvi,calc/calc} "$BUILD/lib/libtile.so"
    refute_output --partial gdal
    run -0 nm -D --defined-only --format=just-symbols "$BUILD/lib/libtile.so"
    assert_line tile_read
    run -1 grep -v '^tile_' <<<"$output"
}
