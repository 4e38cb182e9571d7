# How tilecut fetches the assets of STAC items.
load ../lib/common

@test "a server that drops connections, expires tokens and answers 429 gives the same tiles" {
    py faulty_server
}

@test "a server that knows no ranges is asked once" {
    py server_without_ranges
}

@test "a cell fetches its band's blocks of a COG, and a second run fetches none" {
    py only_what_is_needed tif
}

@test "a cell fetches its band's tiles of JPEG 2000, and a second run fetches none" {
    py only_what_is_needed jp2
}

@test "our own cloud mask refuses a scene that has no overview" {
    py masks_need_an_overview
}

@test "a failed read names the asset and publishes nothing" {
    py failed_reads
}

@test "neither an item nor its assets can name local files" {
    py no_local_files
}

@test "a login on another host gives a cookie, which opens the asset" {
    py login_by_cookie
}

@test "credentials go to their own host alone, and are stored nowhere" {
    py credentials_stay_with_their_host
}

@test "only allowed hosts are asked, also after a redirection and under --confine" {
    py allowed_hosts
}

@test "buckets are paid for only when asked, and get only their own keys" {
    py buckets
}

@test "several requests run at once, but no more than the host allows" {
    py connections
}

@test "a DEM's items give one seamless map, in one run, in many, or at once" {
    py mosaic
}

@test "each piece of a map keeps its own nodata, and one of another scale is refused" {
    py mosaic_of_unlike_pieces
}

@test "land cover joins across UTM zones, and is never blended unasked" {
    py mosaic_across_zones
}

@test "items may be saved in any of the usual forms" {
    py lists_as_saved
}
