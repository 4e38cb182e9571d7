product ndvi
product lai
ogr2ogr counties.shp henan.geojson
