load ../lib/common
load ../lib/retrievals

@test "lai, fvc, fapar and albedo recover simulated canopies" {
    accuracy inversion
}

@test "what is no vegetated land is flagged, and has no value" {
    py what_is_no_vegetated_land_is_flagged
}

@test "a tile that is all cloud is no failure" {
    local tile
    tile=$(cut_uniform 0.6,0.6,0.6,0.6 | head -1)
    for algorithm in lai albedo; do
        run -0 tilerun "$algorithm" "$tile"
        refute_output --partial .tif
    done
}

@test "fvc and fapar use the tables that lai has made for the scene" {
    local tile
    tile=$(cut_uniform 0.09,0.09,0.05,0.4 | head -1)
    run -0 tilerun -n fvc "$tile"
    assert_line --regexp '^make lai-1/'
    tilerun lai "$tile"
    for algorithm in fvc fapar; do
        run -0 tilerun -n "$algorithm" "$tile"
        assert_output --regexp "^make $algorithm-1/[^:]*: it is missing$"
    done
}

@test "the atmosphere's parameters reach sr from lai" {
    py atmosphere_parameters_reach_sr_from_lai
}

@test "albedo is Liang's sum where there is shortwave infrared" {
    py albedo_is_liangs_sum
}

@test "a Gaofen scene shows no seam, whatever is cut or run, on any CPU" {
    need_shared
    PACKAGE=$(python3 "$SHARED/make-scene" --size 1800x1500 .) py gaofen_scene_shows_no_seam
}

@test "a Sentinel-2 product with no view angles is taken as seen from above, and says so" {
    need_shared
    SCENE=$(echo "$DATA"/sentinel2/S2A_29RKH*) py missing_view_is_taken_as_nadir
}
