# The heights and the reference that a scene with an RPC is placed by, when no option gives them.
# shellcheck disable=SC2154
load ../lib/cut

VENTOUX=$DATA/rpc/ventoux

setup() {
    need_shared
    enter_test_folder
}

# metres_apart LIST LIST: of two images of Ventoux.
metres_apart() {
    for list in "$@"; do gdalbuildvrt -q -overwrite -te 5.19 44.2 5.2 44.212 -input_file_list "$list" "$list.vrt"; done
    gdal_python -m image_shift "$1.vrt" "$2.vrt"
}

cut_dem() {
    tilecut --id dem --bbox 5.1,44.1,5.3,44.3 "$VENTOUX/N44E005.hgt" >/dev/null
}

@test "in mountains a cut with no DEM is provisional, until the archive has one" {
    tilecut -a exact --dem "$VENTOUX/N44E005.hgt" "$VENTOUX/left_image.tif" >truth
    fails_with 0 'warning: .*provisional.*--id dem' tilecut "$VENTOUX/left_image.tif"
    assert_equal "$(facts PROVISIONAL,PLACEMENT_DOUBT "${lines[@]}")" 'yes height'
    cut_dem
    tilecut "$VENTOUX/left_image.tif" >tiles 2>messages
    prints_nothing cat messages
    assert_equal "$(facts PROVISIONAL "$(head -1 tiles)")" -
    assert [ "$(metres_apart truth tiles)" -le 1 ]
    assert_equal "$(find "$PWD/archive/tiles" -name '*left*' | sort)" "$(sort tiles)"
    before=$(xargs stat -c %i <tiles)
    assert_equal "$(tilecut "$VENTOUX/left_image.tif" | xargs stat -c %i)" "$before"
}

@test "a cell that the archive's DEM lacks is a gap, also if the DEM has no nodata value" {
    dem=('size=50,50' type=Int16 crs=EPSG:4326 'affine=5.1,0.004,0,44.3,0,-0.004')
    make_raster bare.tif '500 + 0 * x' "${dem[@]}"
    make_raster marked.tif '500 + 0 * x' "${dem[@]}" nodata=-32768
    for kind in bare marked; do
        for box in 5.195,44.205,5.2,44.21 5.19,44.2,5.195,44.205; do
            tilecut -a $kind --id dem -l 3 --bbox $box $kind.tif
        done
        fails_with 0 'warning: .*provisional' tilecut -a $kind "$VENTOUX/left_image.tif"
        facts CHECKSUM,PLACEMENT,PROVISIONAL "${lines[@]}" >$kind.facts
    done
    diff bare.facts marked.facts
}

@test "the transparent part of a DEM is a gap" {
    make_raster east.tif '500 + 0 * x' size=50,50 type=Int16 crs=EPSG:4326 affine=5.195,0.001,0,44.23,0,-0.001
    widen=(gdalwarp -q -te 5.17 44.18 5.245 44.23 -tr 0.001 0.001 east.tif)
    "${widen[@]}" -dstalpha alpha.tif
    "${widen[@]}" -dstnodata -32768 marked.tif
    for kind in alpha marked; do
        fails_with 0 'warning: .*voids or gaps' tilecut -a $kind --dem $kind.tif "$VENTOUX/left_image.tif"
        facts CHECKSUM,PLACEMENT "${lines[@]}" >$kind.facts
    done
    diff alpha.facts marked.facts
}

@test "a height that was given is not replaced by the archive's DEM" {
    tilecut --height 500 "$VENTOUX/left_image.tif" | xargs cksum >before
    cut_dem
    tilecut --height 500 "$VENTOUX/left_image.tif" | xargs cksum | diff before -
}

@test "the archive's reference registers a scene whose heights are wrong" {
    tilecut -a other --dem "$VENTOUX/N44E005.hgt" "$VENTOUX/left_image.tif" >right
    wrong=(--dem "$VENTOUX/N44E005.hgt" --dem-datum ellipsoid)
    tilecut -a unmatched.archive "${wrong[@]}" "$VENTOUX/left_image.tif" >unmatched
    assert [ "$(metres_apart right unmatched)" -ge 5 ]
    tilecut --id reference right.vrt >/dev/null
    tilecut "${wrong[@]}" "$VENTOUX/left_image.tif" >matched
    assert [ "$(metres_apart right matched)" -le 1 ]
    tag "$(head -1 matched)" REGISTRATION | jq -e '.points >= 12 and .residual < 1 and .model != "none"'
}

@test "a failed match says why, moves nothing, and gives way to one that succeeds" {
    cut=(tilecut --dem "$VENTOUX/N44E005.hgt" "$VENTOUX/left_image.tif")
    "${cut[@]}" -a plain >plain.list
    make_raster noise.tif 'random.integers(1, 999, x.shape)' size=2000,2000 crs=EPSG:4326 affine=5.19,5e-6,0,44.212,0,-5e-6
    make_raster far.tif 'x' crs=EPSG:4326 affine=10,5e-6,0,44,0,-5e-6
    for reference in far noise; do
        fails_with 0 'warning: .*(window|overlap|common)' "${cut[@]}" --reference $reference.tif
        assert_equal "$(facts PROVISIONAL,PLACEMENT_DOUBT "${lines[@]}")" 'yes registration'
        assert_equal "$(tag "${lines[0]}" CHECKSUM)" "$(tag "$(head -1 plain.list)" CHECKSUM)"
    done
    gdalbuildvrt -q -input_file_list plain.list itself.vrt
    tile=$("${cut[@]}" --reference itself.vrt | sed -n 1p)
    assert_equal "$(facts PROVISIONAL "$tile")" -
    fails_with 1 'missing.tif' "${cut[@]}" --reference missing.tif
}

@test "a PMS package's pan band ends up on its colour bands" {
    py pan_meets_colour
}
