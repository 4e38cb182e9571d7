#!/usr/bin/env bats
load ../lib/common
load ../lib/catalog
load ../lib/serving

export TILE_ARCHIVE=$BATS_FILE_TMPDIR/archive
RED=GF1_WFV1_20200523_A_8_497_1173-3.tif

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    py served_archive.make
    tilecatalog start >/dev/null
    tileindex archive
}

teardown_file() {
    stop_and_check_log "$TILE_ARCHIVE"
}

setup() {
    enter_test_folder
    export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    start_serving tileserve 0
}

@test "web tiles lie within half a pixel of gdalwarp's, at every zoom" {
    py lie_with_gdalwarp
    stop_serving
}

@test "the newest scene lies on top, whatever its level, and dates and IDs choose others" {
    py newest_on_top
    stop_serving
}

@test "colours and legends are those of the quick-looks, and classes are never blended" {
    py colours
    stop_serving
}

@test "a view from afar follows a tile that is replaced, added or removed, also across a restart" {
    py follows_changes
    stop_serving
    py replace_while_stopped
    start_serving tileserve 0
    py shows_replacement
}

@test "a newer processing leaves no hole, and a collection of maps shows only its first" {
    py reprocessed_and_plain
    stop_serving
}

@test "overviews are made unasked, and a cache that cannot be written costs only time" {
    stop_serving
    XDG_CACHE_HOME=$PWD/fresh start_serving tileserve 0
    eventually test -s fresh/decitile/overviews-25
    stop_serving
    XDG_CACHE_HOME=/dev/null start_serving tileserve 0
    py newest_on_top
    stop_serving
    assert_regex "$(<err)" 'set XDG_CACHE_HOME'
}

@test "GDAL's WMTS driver reads the same pixels" {
    py wmts
    stop_serving
}

@test "in WMTS, a plain raster's band is kept apart from a satellite's of the same name" {
    py wmts_of_plain_raster
    stop_serving
}

@test "a search pages through the items that tilefind gives, by GET and by POST" {
    py searches
    stop_serving
}

@test "our own client finds the items, and GDAL reads their files" {
    run -0 tilefind --stac "${PAGE}stac" --collection tiles --point 113.35,34.35 --to 2020-05-23
    assert_output "${PAGE}stac/collections/tiles/items/${RED%-*}"
    address=$(curl -sf --noproxy '*' "$output" | jq -r .assets.red.href)
    assert_equal "$(no_proxy='*' gdallocationinfo -valonly -wgs84 "/vsicurl/$address" 113.3 34.3)" 1200
}

@test "files come whole or by ranges, and only those of the archive" {
    file=$TILE_ARCHIVE/tiles/8/497/1173/$RED
    get "files/tiles/$RED" | cmp - "$file"
    get "files/tiles/$RED" -r 10-29 | cmp - <(tail -c +11 "$file" | head -c 20)
    get "files/tiles/$RED" -r -7 | cmp - <(tail -c 7 "$file")
    prints 206 status_of "files/tiles/$RED" -r 0-99999999
    prints 416 status_of "files/tiles/$RED" -r 99999999-
    cp "$file" outside.tif
    ln -s "$PWD/outside.tif" "${file/%3.tif/7.tif}"
    for path in "tiles/${RED/-3/-7}" "tiles/${RED/-3/-9}" .catalog/password "../tiles/$RED" "tiles/../tiles/$RED"; do
        assert_regex "$(status_of "files/$path" --path-as-is)" '^40[04]$'
    done
    rm "${file/%3.tif/7.tif}"
    stop_serving
}

@test "a point has the values that tilesample gives" {
    py point_values
    stop_serving
}

@test "counts come with their reflectance, and a curve never mixes quantities" {
    py mixed_quantities
    stop_serving
}

@test "what is wrong gets its status and its cause, and nothing can be written" {
    refuses 404 nothing tiles/nothing/0/0/0.png
    refuses 400 'one band, or three' 'tiles/tiles/0/0/0.png?bands=1,2'
    refuses 400 LOW,HIGH 'tiles/tiles/0/0/0.png?range=1'
    refuses 400 2020-13 'tiles/tiles/0/0/0.png?from=2020-13'
    refuses 400 'no parameter colour' 'tiles/tiles/0/0/0.png?colour=red'
    refuses 404 violet 'tiles/tiles/0/0/0.png?bands=violet'
    for place in 1/2/0 1/0/-1 40/0/0 a/0/0 1/0; do
        assert_regex "$(status_of "tiles/tiles/$place.png")" '^40[04]$'
    done
    refuses 400 'needs the parameter point' 'sample?collection=tiles'
    refuses 400 'expected bbox' 'stac/search?bbox=1,2,3'
    refuses 400 'no key filter' stac/search -d '{"filter": {}}'
    refuses 400 'no JSON object' stac/search -d '{'
    printf '%0200000d' 0 >large
    prints 413 status_of stac/search -d @large
    prints 405 status_of "files/tiles/$RED" -X DELETE
    prints 405 status_of stac/collections -d '{}'
    refuses 403 'only to localhost' stac -H 'Host: example.org'
    fails_with 2 'one \[HOST:\]PORT' tileserve
    fails_with 1 nowhere tileserve 0 -a nowhere
    stop_serving
}

@test "a damaged tile is an error that names it, never a blank" {
    file=$TILE_ARCHIVE/tiles/8/497/1173/$RED
    cp -p "$file" whole
    truncate -s 500 "$file"
    run status_of 'tiles/tiles/13/6674/3262.png?bands=red&to=2020-05-23'
    cp -p whole "$file"
    assert_output 500
    assert_regex "$(<body)" "$RED"
}

@test "an indexed tile that has vanished is an error that names it, in the map and in a series" {
    file=$TILE_ARCHIVE/tiles/8/497/1173/$RED
    for route in 'tiles/tiles/13/6674/3262.png?bands=red&to=2020-05-23' 'sample?collection=tiles&point=113.3,34.3'; do
        mv "$file" away
        run status_of "$route"
        mv away "$file"
        assert_output 500
        assert_regex "$(<body)" "$RED: is in the index"
    done
}

@test "on loopback it is its owner's alone, unless --public, and a reader's role is enough" {
    ((EUID == 0)) || skip 'only root can act as another user'
    prints 403 as_other stac
    prints 403 as_other "files/tiles/$RED"
    stop_serving
    start_serving tileserve 0 --public -c "$(tilecatalog grant reader onlooker)"
    for route in '' wmts stac/search api/layers 'api/dates?collection=tiles' tiles/tiles/3/6/3.png; do
        prints 200 as_other "$route"
    done
}

@test "the page opens on the data, and plays, compares and tells values; its address holds the view" {
    py page_shows_archive
    stop_serving
}

@test "the page works by keyboard and on a phone, and tells of trouble" {
    SERVER=$BACKGROUND py page_suits_all
}
