ogr2ogr henan.shp henan.geojson
