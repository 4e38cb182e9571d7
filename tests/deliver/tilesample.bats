load ../lib/common
load ../lib/deliver

# Four cells of NDVI around 113.5 E, 34.5 N, and two later scenes in the south-western one.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    py make_inputs
}

setup() {
    enter_test_folder
    ln -s "$BATS_FILE_TMPDIR/whole.tif" .
    cp -r "$BATS_FILE_TMPDIR/archive" .
}

# Samples the first scene.
sample() {
    tilesample "$@" archive/*/*/*/*/*_A_*
}

# columns NAME...: those columns of the CSV on stdin, with spaces between rows.
columns() {
    py columns "$@"
}

@test "a point gives a time series in physical units, with gaps left empty" {
    stored=$(gdallocationinfo -valonly -wgs84 whole.tif 113.3001 34.3001)
    run tilesample --point 113.3001,34.3001 < <(tiles | tac && tiles)
    assert_output - <<EOF
lon,lat,date,time,scene,collection,level,band,role,quantity,units,provisional,value
113.3001,34.3001,2020-05-23,2020-05-23T03:00:00Z,GF1_WFV1_20200523_A,ndvi-1,8,ndvi,,ndvi,,no,$(awk "BEGIN { print $stored / 10000 }")
113.3001,34.3001,2020-06-01,,GF1_WFV1_20200601_B,ndvi-1,8,ndvi,,ndvi,,no,
113.3001,34.3001,2020-06-04,,GF1_WFV1_20200604_C,ndvi-1,8,ndvi,,ndvi,,no,0.7
EOF
    fails_with 0 'warning: point -70,-33: none of the tiles' sample --point -70,-33
}

@test "random points and windows agree with numpy, on pixel edges and across borders" {
    py random_points_and_windows_agree_with_numpy
}

@test "a window finds its neighbours in the archive, and they add no rows" {
    printf 'id,lon,lat\nborder,113.4999,34.4999\nbeyond,113.6,34.4\n' >plots.csv
    sample --points plots.csv --window 3 | head -n 2 >expected
    tilesample --points plots.csv --window 3 archive/*/*/497/1173/*_A_* >found
    assert_equal "$(head -n 2 found)" "$(<expected)"
    assert_equal "$(columns id count <found)" "border,9 beyond,"
}

@test "windows and polygons cross the antimeridian, and windows end at the pole" {
    py write_across_antimeridian
    geojson r.geojson Polygon '[[[179.99999,-89.9995],[180.00002,-89.9995],[180.00002,-89.99949],[179.99999,-89.99949]]]'
    assert_equal "$(tiles archive/edge | tilesample --point 180,70 --window 3 | columns mean count)" 30,9
    assert_equal "$(tiles archive/edge | tilesample --point -170,90 --window 3 | columns count pixels)" 6,6
    assert_equal "$(tiles archive/fine | tilesample --region r.geojson | columns mean count pixels)" 30,30000,30000
}

@test "each polygon gets the statistics of the pixels that gdal_rasterize burns" {
    cat >fields.geojson <<'EOF'
{"type":"FeatureCollection","features":[
{"type":"Feature","properties":{"name":"东田","mean":1},"geometry":{"type":"Polygon","coordinates":[
 [[113.40003,34.40007],[113.61,34.43],[113.55,34.6],[113.40003,34.40007]],
 [[113.49001,34.45001],[113.54001,34.45],[113.53,34.48001],[113.49001,34.45001]]]}},
{"type":"Feature","properties":{"name":"half out"},"geometry":{"type":"Polygon","coordinates":[
 [[113.24,34.3],[113.26,34.3],[113.26,34.31],[113.24,34.31],[113.24,34.3]]]}},
{"type":"Feature","properties":{"name":"far"},"geometry":{"type":"Point","coordinates":[0,0]}}]}
EOF
    sample --region fields.geojson >out.csv 2>warning
    assert_regex "$(<warning)" '1 of 3 places match no pixel'
    gdal_rasterize -q -burn 1 -ot Byte -where 'mean = 1' -te 113.25 34.25 113.75 34.75 -ts 2000 2000 fields.geojson inside.tif
    py polygon_statistics_agree
}

@test "dates match within --days, and --nearest passes over gaps" {
    printf 'plot,lon,lat,Date\na,113.3,34.3,2020/6/1\nb,113.3,34.3,2020年5月20日\nc,113.3,34.3,20190101\n' >plots.csv
    assert_equal "$(tiles | tilesample --points plots.csv --days 3 | columns plot Date tile_date days)" \
        "a,2020/6/1,2020-06-01,0 a,2020/6/1,2020-06-04,3 b,2020年5月20日,2020-05-23,3 c,20190101,,"
    assert_equal "$(tiles | tilesample --points plots.csv --days 30 --nearest | columns plot days)" "a,3 b,3 c,"
}

@test "a date that could be read two ways needs --date-format" {
    printf 'lon,lat,date\n113.3,34.3,04/06/2020\n' >plots.csv
    fails_with 1 'plots.csv: row 2: "04/06/2020" is no date.*--date-format' sample --points plots.csv --days 9
    assert_equal "$(tiles | tilesample --points plots.csv --days 0 --date-format %d/%m/%Y | columns value)" 0.7
}

@test "a table as a spreadsheet saves it gives the clean result" {
    printf 'plot,lon,lat,lai\n"North, upper",113.3,34.3,-0.5\n' >clean.csv
    expected=$(sample --points clean.csv | tail -n 1)
    assert_regex "$expected" '^"North, upper",113.3,34.3,-0.5,2020-05-23'
    for text in \
        '\xef\xbb\xbfplot,lon,lat,lai\r\n"North, upper",113.3,34.3,-0.5\r\n,,,\r\n' \
        'sep=;\nPlot;Longitude (°E);LATITUDE;LAI;;\nNorth, upper;113,3;34,3;-0,5;;' \
        'Survey of 2020\r\r样地\t经度\t纬度（度）\tlai\rNorth, upper\t 113.3\t34.3 \t-0.5\r' \
        '"plot","X","Y","lai"\n"North, upper","113,3","34,3","-0.5"\n'; do
        printf '%b' "$text" >saved.csv
        assert_equal "$(sample --points saved.csv | tail -n +2)" "$expected"
    done
    assert_equal "$(sample --points - <clean.csv | tail -n 1)" "$expected"
}

@test "degrees may have minutes, seconds and hemispheres" {
    printf 'lon,lat\n113.3,34.2625\n113°18′E,N34°15'\''45"\n113度18分,34 15 45\n' >plots.csv
    read -r first second third < <(sample --points plots.csv | columns value)
    assert_equal "$second $third" "${first:?} $first"
}

@test "another encoding must be named, and the output is UTF-8" {
    printf '样地,经度,纬度\n郑州一号,113.3,34.3\n' | iconv -f UTF-8 -t GBK >plots.csv
    fails_with 1 'plots.csv: is not UTF-8 text.*--encoding GBK' sample --points plots.csv
    assert_equal "$(sample --points plots.csv --encoding gbk | columns 样地 date)" 郑州一号,2020-05-23
    assert_equal "$(sample --points plots.csv --encoding gbk --bom | head -c 9)" $'\xef\xbb\xbf样地'
}

@test "a bad row is named and the others are done; a formula stays text" {
    printf 'id,lon,lat\r\n\r\nswapped,34.3,113.3\r\n=1+1,113.3,34.3\r\nsplit,113,3,34,3\r\n' >plots.csv
    run -1 --separate-stderr sample --points plots.csv
    assert_equal "$(columns id <<<"$output")" "'=1+1"
    # shellcheck disable=SC2154
    assert_regex "$stderr" 'row 3: "113.3" is no latitude.*row 5: has more fields'
}

@test "a table that cannot be understood is refused with the remedy" {
    refused() {
        printf '%b' "$1" >plots.csv
        fails_with 1 "$2" sample --points plots.csv "${@:3}"
    }
    refused '113.3,34.3\n' 'no headings for longitude and latitude'
    refused '' 'no headings'
    refused 'lon,lat\n' 'no rows below'
    refused 'Longitude (W),lat\n113.3,34.3\n' 'no headings'
    refused 'lon,lng,lat\n1,2,3\n' 'more than one column for the longitude; name it with --lon-column'
    refused 'id,lon,lat\n"a,113.3,34.3\nb,113.3,34.3\n' 'row 2: a quote is never closed'
    refused 'lon,lat\n1,2\n' 'no column for the date' --days 1
    refused 'lon,lat\n1,2\n' 'no encoding KOI9' --encoding KOI9
    truncate -s 40M plots.csv
    fails_with 1 'larger than the limit' sample --points plots.csv
    fails_with 1 'save its sheet as CSV' sample --points plots.xlsx
    printf 'a,b\n34.3,113.3\n' >plots.csv
    assert_equal "$(sample --points plots.csv --lon-column b --lat-column A | columns date)" 2020-05-23
}

@test "points may come from a vector file in any CRS" {
    printf 'id,x,y,surveyed_date\np1,113.3001,34.3001,2020-05-22\np2,113.6001,34.6001,2020-05-25\n' >plots.csv
    ogr2ogr -s_srs EPSG:4326 -t_srs EPSG:32649 -oo X_POSSIBLE_NAMES=x -oo Y_POSSIBLE_NAMES=y -oo AUTODETECT_TYPE=YES plots.gpkg plots.csv
    assert_equal "$(sample --points plots.gpkg --days 2 | columns id days value)" \
        "$(sample --points plots.csv --days 2 | columns id days value)"
    geojson line.geojson LineString '[[113.3,34.3],[113.6,34.6]]'
    fails_with 1 'give it to --region' sample --points line.geojson
}

@test "counts are labelled as such, and calibrated on request" {
    rm -r archive
    py write_counts
    assert_equal "$(sample --point 113.3,34.3 | columns quantity units provisional value)" \
        "counts,DN,yes,500 counts,DN,no,50 flags,,no,8"
    assert_equal "$(sample --point 113.3,34.3 --calibrate radiance --window 3 | columns quantity mean max)" \
        "radiance,99,99 radiance,9,9 flags,,8"
    sample --point 113.3,34.3 --calibrate toa >out.csv
    py counts_are_labelled_as_such
    fails_with 1 'lacks the gains or sun angles to give toa' sample --point 113.6,34.3 --calibrate toa
}

@test "only the rows needed are read, and a damaged tile fails alone" {
    damaged=$(tiles | head -n 1)
    dd if=/dev/zero of="$damaged" bs=1k seek=600 count=400 conv=notrunc status=none
    printf 'lon,lat\n113.3,34.499\n113.3,34.251\n' >ends.csv
    run -0 sample --points ends.csv
    fails_with 1 "${damaged##*/}" tilesample --point 113.3,34.375 archive/*/*/*/*/*
    assert_equal "$(columns date <<<"$output")" "2020-06-01 2020-06-04"
    fails_with 1 "${damaged##*/}" sample --point 113.5,34.375 --window 5
    assert_equal "${#lines[@]}" 1
}

@test "wrong usage" {
    fails_with 2 'one of --point' tilesample a.tif
    fails_with 2 'odd number' tilesample --point 1,2 --window 4 a.tif
    fails_with 2 'not for --region' tilesample --region r.geojson --window 3 a.tif
    fails_with 2 'LON,LAT' tilesample --point 34,113 a.tif
    fails_with 2 'need --days' tilesample --points p.csv --nearest a.tif
}
