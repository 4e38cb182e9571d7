# Rasters lie where they declare: by coordinate variables, round the world, and by an RPC.
load ../lib/cut

placed_rightly() {
    gdal_python -m cf_cases "$@"
}

@test "a grid's dimensions may come in any order, and have any names" {
    placed_rightly regular square_lon_lat time_last level_between odd_names axis_attributes names_alone groups \
        named_variable as_hdf5
}

@test "axes may be rounded, packed or uneven, and may jump" {
    placed_rightly float32_axes packed_axes jump_at_180 jump_at_360 mercator uneven_transposed
}

@test "projected axes follow their grid mapping and their units" {
    placed_rightly metres kilometres projected_uneven kilometres_with_wkt stale_geotransform polar_stereographic \
        geostationary rotated_pole
}

@test "a swath lies where the place of each pixel says" {
    placed_rightly swath swath_across_180 swath_across_360 swath_over_pole swath_packed_with_fill \
        swath_transposed_with_time swath_in_groups unknown_mapping_with_arrays
}

@test "Zarr is placed as netCDF is" {
    placed_rightly {regular,square_lon_lat,time_last,packed_axes,mercator,kilometres,swath}.zarr
}

@test "a global grid has no seam, wherever its edge is" {
    for west in -180 0 -0.5; do
        make_raster "world$west.tif" "np.sin(np.radians($west + 0.5 + x))" size=360,20 type=Float32 crs=EPSG:4326 \
            "affine=$west,1,0,10,0,-1"
        for method in bilinear cubic; do
            tilecut -a "$method$west" -l F -r $method "world$west.tif" >tiles
            for longitude in -179.975 -0.725 -0.475 -0.025 0.225 179.975; do
                tilesample --point "$longitude,0.025" <tiles | tail -n 1 |
                    awk -F , '{ exit !($NF != "" && ($NF - sin($1 * atan2(0, -1) / 180)) ^ 2 < 1e-10) }'
            done
        done
    done
}

# An image whose RPC moves it 5 pixels of 0.0005 degrees west for each 1000 m, with a mark in its
# middle. The arguments are the shift of its geotransform in degrees, and the rows of the RPC's image.
ortho_ready() {
    gdal_python -m ortho_ready image.tif "$@"
    make_raster dem.tif 2000 size=60,60 crs=EPSG:4326 affine=112.8,0.01,0,34.4,0,-0.01
}

# mark_at LONGITUDE OPTION...
mark_at() {
    tilecut --force -l 8 --quantity values "${@:2}" image.tif >tiles
    tilesample --point "$1,34.1" <tiles | grep -q ',1$'
}

@test "an RPC beats a rough geotransform once a height is given" {
    ortho_ready 0.01 201
    mark_at 113.11
    mark_at 113.095 --dem dem.tif --dem-datum ellipsoid
    mark_at 113.105 --height -2000
}

@test "an orthoimage that kept the RPC of its source is not corrected twice" {
    ortho_ready 0.01 150
    run -0 mark_at 113.11 --dem dem.tif
    assert_output --partial 'is taken as orthorectified'
}

@test "a DEM's CRS gives its datum and unit, unless the user says otherwise" {
    ortho_ready 0 201
    expected=$(tilecut -a expected --dem dem.tif --dem-datum ellipsoid image.tif)
    gdal_translate -q -a_srs EPSG:4979 dem.tif ellipsoidal.tif
    tile=$(tilecut --dem ellipsoidal.tif image.tif)
    assert_equal "$(tag "$tile" CHECKSUM)" "$(tag "$expected" CHECKSUM)"
    fails_with 1 'above the ellipsoid" and not .* above the geoid' tilecut --dem ellipsoidal.tif --dem-datum geoid image.tif
    fails_with 1 'ellipsoidal.tif: its heights are above the ellipsoid' tilecut --id dem ellipsoidal.tif

    make_raster feet.tif '2000 / 0.3048' size=60,60 type=Float32 crs=EPSG:4326+8228 affine=112.8,0.01,0,34.4,0,-0.01
    mark_at 113.095 --dem feet.tif
}
