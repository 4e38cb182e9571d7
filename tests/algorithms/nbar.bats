load ../lib/common
load ../lib/retrievals

@test "view angles are corrected by the published c-factors" {
    py c_factors_are_the_published_ones
}

@test "the sun is moved to where it stands at the usual passes of that day" {
    py sun_is_that_of_the_day
}

@test "Landsat 8's own bands need no adjustment, and each step can be left out" {
    py steps_can_be_left_out
}

@test "a cliff casts its shadow across a tile's edge" {
    py cliff_casts_its_shadow
}

@test "a coarse DEM leaves no waffle and no seam" {
    py coarse_dem_leaves_no_pattern
}

@test "a sensor with no response is told what to do" {
    cut_uniform 0.03,0.06,0.04,0.4 'sensor="HJ1A_CCD1"' 'quantity="sr"' >tiles
    fails_with 1 'no .response file.*bandpass=no' tilerun nbar <tiles
    tilerun nbar -p bandpass=no <tiles
}
