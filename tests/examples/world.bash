# Makes what the manual speaks of: home/ with a scene and its companions, and archive/ with its tiles.
set -euo pipefail
export PATH=/usr/local/bin:/usr/bin TILE_ARCHIVE=$PWD/archive
cd home

scripts/make-demo-scene . --size 300x300 --name GF1_WFV1_E113.3_N34.3_20140329_L1A0000192449
tilecut GF1_WFV1_*.tar.gz | tileindex
# Workers would give way to the other suites.
tilecatalog set busy 100
tilecatalog stop

cat >henan.geojson <<'END'
{"type": "Feature", "properties": {"name": "Henan"}, "geometry": {"type": "Polygon",
 "coordinates": [[[113.26, 34.26], [113.34, 34.26], [113.3, 34.34], [113.26, 34.26]]]}}
END
printf '%s\n' plot,lon,lat,date A,113.285,34.29,2014-03-30 B,113.315,34.31,2014-03-27 >plots.csv
gdal_create -q -outsize 50 50 -ot Int16 -burn 120 -a_srs EPSG:4326 -a_ullr 113.26 34.35 113.35 34.26 srtm.tif
gdalbuildvrt -q srtm.vrt srtm.tif
