load ../lib/common
load ../lib/deliver

# Four cells, 113.25 to 113.75 E and 34.25 to 34.75 N, of noise with holes.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    py make_inputs
}

use_four_cells() {
    ln -s "$BATS_FILE_TMPDIR/whole.tif" .
    cp -r "$BATS_FILE_TMPDIR/archive" .
}

mosaic() {
    tiles | tilemosaic -o "$@" >/dev/null
}

info() {
    # From version 1.7, jq prints 3.0 as it was written, unless it has been calculated with.
    gdalinfo -json "$1" | jq -c "(.. | numbers) += 0 | $2"
}

@test "a GeoTIFF is cloud-optimised, and keeps the pixels, place and meaning" {
    use_four_cells
    run tilemosaic -o out.tif archive/*/*/*/*/*.tif
    assert_output "$(realpath out.tif)"
    assert_equal "$(info out.tif '[.metadata.IMAGE_STRUCTURE.LAYOUT, .geoTransform, .stac."proj:epsg"]')" \
        '["COG",[113.25,0.00025,0,34.75,0,-0.00025],4326]'
    assert_equal "$(info out.tif '.bands[] | [.type, .description, .noDataValue, .scale, .offset, (.overviews | length)]')" \
        '["UInt16","red",0,0.0001,-0.1,2]'
    py geotiff_is_cloud_optimised
    assert_equal "$(ls -A)" $'archive\nout.tif\nwhole.tif'
}

@test "overviews of odd sizes are GDAL's, with any type, mask and compression" {
    py overviews_are_those_of_gdal
}

@test "a GeoTIFF that could pass 4 GB is a BigTIFF" {
    py large_mosaic_is_a_bigtiff
}

@test "a raster that lies on the grid is the same after cutting and joining" {
    py write_raster_on_grid
    for name in nodata floats masked bands; do
        tilecut "$name.tif" | tilemosaic -o "$name-again.tif" --bbox 113.45,34.425,113.775,34.6
    done
    assert_equal "$(info nodata-again.tif '.bands[] | [.type, .scale, .offset]')" '["Int16",0.5,3]'
    py grid_raster_comes_back
}

@test "a VRT shows the same, from any folder" {
    use_four_cells
    mosaic out.vrt
    mkdir elsewhere
    mv out.vrt elsewhere
    assert_equal "$(info elsewhere/out.vrt '.bands[] | [.description, .noDataValue, .scale]')" '["red",0,0.0001]'
    py vrt_equals_geotiff
}

@test "the newest valid pixel wins, whatever the order and the threads" {
    py write_overlapping_dates
    tiles | tilemosaic -j 1 -o a.tif
    (tiles | tac && tiles) | tilemosaic -j 3 -o b.tif
    cmp a.tif b.tif
    tiles | tac | tilemosaic -o c.vrt
    py newest_valid_pixel_wins
}

@test "bands are stacked in order, joined by role across sensors, and chosen with -b" {
    py write_bands
    mosaic all.tif
    assert_equal "$(info all.tif '[.bands[].description]')" '["blue","red","thermal"]'
    assert_equal "$(gdallocationinfo -valonly all.tif 5 5 | xargs)" "2 4 10"
    assert_equal "$(gdallocationinfo -valonly all.tif 1005 5 | xargs)" "7 0 0"
    mosaic some.vrt -b 10,Blue
    assert_equal "$(gdallocationinfo -valonly some.vrt 5 5 | xargs)" "10 2"
    fails_with 1 'band nir: no tile has it; choose among' mosaic no.tif -b nir
}

@test "a product's layers follow the spectrum, and a fourth byte band is no alpha" {
    py write_product_layers
    mosaic out.tif
    assert_equal "$(info out.tif '[.bands[] | .description, .colorInterpretation]')" \
        '["sr_blue","Blue","sr_green","Green","sr_red","Red","sr_nir","Undefined"]'
}

@test "every type keeps its extreme values" {
    py every_type_keeps_its_extreme_values
}

@test "tiles without nodata give a mask, also after resampling, and none if all is valid" {
    py write_tiles_without_nodata
    mosaic out.tif
    mosaic out.vrt
    mosaic coarse.tif --resolution 0.0025
    mosaic full.tif --bbox 113.25,34.4,113.5,34.5
    assert_equal "$(info full.tif '.bands[] | [.mask, .noDataValue]')" '[null,null]'
    py tiles_without_nodata_give_a_mask
}

@test "a warped VRT of several masked bands is valid only where every band is" {
    py warped_vrt_has_the_mask_of_all_bands
}

@test "a VRT of 64-bit integers is nodata where no tile has a value" {
    py vrt_of_wide_integers_has_nodata
}

@test "tiles that differ in offset or nodata are joined as floats, and no value is lost" {
    py write_unlike_tiles
    mosaic out.tif
    mosaic out.vrt
    py unlike_tiles_agree
}

@test "quantities, levels and collections are not mixed" {
    py write_mixed_tiles
    cut=archive/tiles/8/497
    fails_with 1 'counts.*toa.*one quantity' tilemosaic -o out.tif $cut/117[34]/*
    fails_with 1 'sr.*toa.*one quantity' tilemosaic -o out.tif $cut/117[35]/*
    fails_with 1 'one level' tilemosaic -o out.tif $cut/1173/* archive/tiles/7/*/*/*
    fails_with 1 'INPUT_QUANTITY' tilemosaic -o out.tif archive/ndvi-1/*/*/*/*
    fails_with 1 'ndvi-2.*ndvi-1.*one collection' tilemosaic -o out.tif archive/ndvi-?/*/*/117[35]/*
    cp archive/ndvi-?/*/*/117[35]/* .
    fails_with 1 'one collection' tilemosaic -o out.tif ./*-ndvi.tif
    assert [ ! -e out.tif ]
}

@test "counts of different calibrations bring a warning, and lose their gains" {
    py write_two_calibrations
    run tilemosaic -o same.vrt archive/*/*/*/117[34]/*
    assert_output "$(realpath same.vrt)"
    assert_equal "$(info same.vrt '.bands[].metadata[""].RADIANCE_GAIN')" '"0.2"'
    fails_with 0 'warning: band 1 joins counts of different calibrations.*tilerun toa' mosaic mixed.vrt
    assert_equal "$(info mixed.vrt '.bands[].metadata[""] | [.RADIANCE_GAIN, .RADIANCE_OFFSET]')" '[null,null]'
}

@test "a box gives exactly its pixels, also where there are no tiles" {
    use_four_cells
    mosaic out.tif --bbox 113.2,34.4,113.6001,34.55
    assert_equal "$(info out.tif '[.size, .geoTransform[0, 3]]')" '[[1601,600],113.2,34.55]'
    py box_gives_exactly_its_pixels
    fails_with 1 'none of the tiles' mosaic out.tif --bbox 113,34,113.25,35
}

@test "a region keeps the pixels that gdal_rasterize burns" {
    use_four_cells
    geojson r.geojson Polygon '[[[113.40003,34.40007],[113.61,34.43],[113.55,34.6],[113.40003,34.40007]],
        [[113.49001,34.45001],[113.54001,34.45],[113.53,34.52001],[113.49001,34.45001]]]'
    mosaic out.tif --region r.geojson
    mosaic out.vrt --region r.geojson
    gdal_rasterize -q -burn 1 -ot Byte -te 113.4 34.4 113.61 34.6 -tr 0.00025 0.00025 r.geojson inside.tif
    py region_agrees_with_gdal
    geojson line.geojson LineString '[[113.3,34.3],[113.6,34.6]]'
    fails_with 1 'only polygons can clip' mosaic out.tif --region line.geojson
}

@test "tiles on both sides of the antimeridian lie side by side" {
    py write_across_antimeridian
    geojson r.geojson MultiPolygon '[[[[179.9,10],[180,10],[180,10.1],[179.9,10.1]]],
        [[[-180,10],[-179.95,10],[-179.95,10.1],[-180,10.1]]]]'
    mosaic out.tif
    mosaic box.tif --bbox 179.9,10,-179.95,10.1
    mosaic region.tif --region r.geojson
    mosaic region.vrt --region r.geojson
    mosaic utm.tif --crs EPSG:32660 --resolution 300
    mosaic world.tif --crs EPSG:3857 --resolution 2000
    mosaic cgcs.tif --crs EPSG:4490 -r nearest
    assert_equal "$(info out.tif '.geoTransform[0]') $(info box.tif '.geoTransform[0]')" "179.75 179.9"
    py antimeridian_is_joined
}

@test "the coarsest cells end with the world, and a pole can be reprojected" {
    py write_coarsest_cells
    mosaic out.vrt
    assert_equal "$(info out.vrt '.cornerCoordinates | [.upperLeft, .lowerRight]')" '[[-180,90],[180,60]]'
    mosaic polar.tif --crs EPSG:3413 --resolution 50000 -r nearest
    for place in "-179 89 1" "175 61 8" "0 75 4"; do
        read -r longitude latitude value <<<"$place"
        assert_equal "$(gdallocationinfo -valonly -wgs84 polar.tif "$longitude" "$latitude")" "$value"
    done
}

@test "reprojection agrees with an exact gdalwarp of the whole" {
    use_four_cells
    mosaic out.tif --crs EPSG:32649 --bbox 113.45,34.45,113.55,34.55
    mosaic out.vrt --crs EPSG:32649 --bbox 113.45,34.45,113.55,34.55
    assert_equal "$(info out.tif '[.stac."proj:epsg", .geoTransform[1], .bands[0].scale]')" '[32649,27.8,0.0001]'
    py reprojection_agrees_with_an_exact_gdalwarp
}

@test "a CRS that the format would lose or change is refused" {
    use_four_cells
    box=--bbox=113.45,34.45,113.46,34.46
    mosaic out.nc $box --crs EPSG:32649
    mosaic out.vrt $box --crs +proj=healpix
    fails_with 1 'no.tif: its format cannot record --crs' mosaic no.tif $box --crs +proj=healpix
    assert [ ! -e no.tif ]
    fails_with 1 'no.nc: its format cannot record --crs' mosaic no.nc $box --crs EPSG:8857
    # What else a format can record depends on GDAL's version.
    for name in odd.tif odd.nc; do
        for crs in EPSG:8857 '+proj=utm +zone=49 +datum=WGS84 +axis=wsu'; do
            if mosaic $name $box --crs "$crs" 2>error.txt; then
                assert [ "$(gdallocationinfo -valonly -wgs84 $name 113.455 34.455)" -gt 0 ]
            else
                grep -q 'cannot record' error.txt
            fi
        done
    done
}

@test "coarse pixels are means of the valid ones, and metres can be asked for" {
    use_four_cells
    mosaic out.tif --resolution 0.002deg
    py coarse_pixels_are_means
    mosaic metres.vrt --resolution 111.132m
    assert_equal "$(info metres.vrt .size)" '[500,500]'
    fails_with 1 'for metres, write 30m' mosaic out.tif --resolution 30
}

@test "classes keep their palette and are never blended" {
    py write_classes
    mosaic out.tif --resolution 0.001
    mosaic out.png
    assert_equal "$(info out.tif '.bands[].colorTable.entries[10, 20]' | xargs)" '[255,0,0,255] [0,0,255,255]'
    py classes_keep_their_palette
    fails_with 1 'would blend flags or classes' mosaic out.tif --resolution 0.001 -r cubic
}

@test "a quick-look of bands is in true colour, and clear where there is nothing" {
    py write_colour_bands
    mosaic out.png
    mosaic false.png -b nir,red,green --range 100,1700
    assert_equal "$(printf '%s 5\n' 100 300 500 900 | gdallocationinfo -valonly out.png | xargs)" \
        "0 0 255 255 0 255 0 255 255 0 0 255 0 0 0 0"
    assert_equal "$(gdallocationinfo -valonly false.png 700 5 | xargs)" "128 0 0 255"
    fails_with 1 'one band or three' mosaic out.png -b 1,2
}

@test "a product's quick-look has the colours of its legend, and is shrunk if large" {
    py write_ndvi
    mosaic out.png
    py quick_look_has_its_colours
}

@test "a small scene's quick-look is cropped and enlarged" {
    py write_small_scene
    mosaic out.png
    py small_scene_quick_look_is_cropped
}

@test "a quick-look with no date still says that it is provisional" {
    py undated_quick_look_says_provisional
}

@test "a bad tile or a full disk leaves the old output, and no litter" {
    use_four_cells
    echo old >out.tif
    first=$(tiles | head -n 1)
    fails_with 1 'gone.tif: No such file' tilemosaic -o out.tif "$first" "${first/-1.tif/-gone.tif}"
    fails_with 1 'whole.tif: not a tile' tilemosaic -o out.tif "$first" whole.tif
    fails_with 1 'no tiles were given' tilemosaic -o out.tif </dev/null
    fails_with 1 'cannot find its folder' tilemosaic -o absent/out.tif "$first"
    fails_with 1 "is a tile's path" tilemosaic -o "$first" "$first"
    for name in out.tif out.png out.vrt; do
        # Conda's GDAL has a libtiff of its own, whose line no handler of ours can catch.
        fails_with 1 "$name: cannot be written" bash -o pipefail -c \
            "(ulimit -f 1; tilemosaic -o $name archive/*/*/*/*/*) 2>&1 | sed /^_tiffWriteProc/d >&2"
    done
    dd if=/dev/zero of="$first" bs=1k seek=20 count=300 conv=notrunc status=none
    fails_with 1 "${first##*/}" mosaic out.tif
    mv "$first" "$(tiles | tail -n 1)"
    fails_with 1 'does not lie on the cell' mosaic out.tif
    assert_equal "$(cat out.tif && ls -A -I "separate-*")" $'old\narchive\nout.tif\nwhole.tif'
}

@test "a stopped run cleans up, and the next run does so for a killed one" {
    use_four_cells
    for signal in TERM KILL; do
        tilemosaic -o out.tif --resolution 0.00002 archive/*/*/*/*/* 3>&- &
        until compgen -G '.partial-*/canvas*' >/dev/null; do
            kill -0 $!
            sleep 0.01
        done
        kill -s $signal $!
        ends_with $((128 + $(kill -l $signal))) $!
        assert [ ! -e out.tif ]
        [[ $signal == KILL ]] || assert_equal "$(ls -A)" $'archive\nwhole.tif'
    done
    touch out.tif.aux.xml
    mosaic out.tif --resolution 0.01 &
    mosaic out.tif --resolution 0.01
    wait $!
    assert_equal "$(ls -A)" $'archive\nout.tif\nwhole.tif'
}

@test "absurd sizes are refused" {
    py write_distant_tiles
    fails_with 1 '674000 x 398000 pixels, too large for 2 tiles' mosaic out.tif
    fails_with 1 'coarser --resolution' mosaic out.tif --bbox 113,34,114,35 --resolution 1e-9
    fails_with 1 'too large for a quick-look' mosaic out.png --resolution 0.001
    mosaic out.vrt
    mosaic out.png
}

@test "many more tiles than open files are joined" {
    py write_many_tiles
    (ulimit -n 32 && mosaic out.png -j 2 -r nearest && mosaic out.vrt)
    assert_equal "$(grep -c '<ComplexSource' out.vrt)" 48
}

@test "wrong usage" {
    fails_with 2 'no output named' tilemosaic a.tif
    fails_with 2 'ends in .tif, .vrt, .nc or .png' tilemosaic -o out.jpg a.tif
    fails_with 2 'not both' tilemosaic -o out.tif --bbox 1,2,3,4 --region r.geojson a.tif
    fails_with 2 'expected a CRS' tilemosaic -o out.tif --crs EPSG:999999 a.tif
    fails_with 2 'above zero' tilemosaic -o out.tif --resolution 0m a.tif
    fails_with 2 'LOW,HIGH' tilemosaic -o out.png --range 1,1 a.tif
}
