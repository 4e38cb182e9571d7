tilegrid(1)

# NAME

tilegrid - the levels and cells of the grid

# SYNOPSIS

*tilegrid levels*

*tilegrid cell -l* _LEVEL_ [_LON_,_LAT_...]

*tilegrid bounds* [_CELL_|_TILE_...]

*tilegrid cover -l* _LEVEL_ *--bbox* _W_,_S_,_E_,_N_ | *--region* _FILE_

# DESCRIPTION

*levels*
	Lists the levels, with their sizes and their numbers of rows and columns.

*cell*
	Prints the cell that holds each point.

*bounds*
	Prints _W_,_S_,_E_,_N_ of each cell or tile, as exact decimals. Only a
	tile's name is read.

*cover*
	Prints the cells whose interior a box or region meets, by row and then
	column.

Without arguments, *cell* and *bounds* read one from each line of standard input.

# OPTIONS

*-l*, *--level* _LEVEL_
	A level's code, *10* to *15* for A to F, or a size such as *0.25deg*. The
	default is *$TILE_LEVEL*.

*--bbox* _W_,_S_,_E_,_N_
	A box in degrees. It crosses the antimeridian if _W_ is greater than _E_.

*--region* _FILE_
	A vector file; see REGIONS.

*--count*
	With *cover*, print only the number of cells.

*--format* *text*|*geojson*
	With *geojson*, draw the cells as a FeatureCollection with the properties
	*cell*, *level*, *row* and *col*.

# THE GRID

Tiles are 1000 x 1000 pixels in longitude and latitude (EPSG:4326). With _Z_ the
size of a tile in degrees:

; not shell
```
row = floor((lat + 90) / Z)        col = floor((lon + 180) / Z)
```

A cell holds its south and west edges. Latitude 90 is in the top row, and
longitude 180 in column 0. Edges are exact: 110.2 is an edge of level 7, although
this formula misses it in floating point. A cell is written
_LEVEL_ROW_COL_; 8_497_1173 spans 113.25 to 113.5 E and 34.25 to 34.5 N.

; not shell
```
level  degrees  pixel      level  degrees  pixel      level  degrees  pixel
c      0.0001   1.1 cm     b      0.00025  2.8 cm     a      0.0005   5.6 cm
1      0.001    11 cm      2      0.0025   28 cm      3      0.005    56 cm
4      0.01     1.1 m      5      0.025    2.8 m      6      0.05     5.6 m
7      0.1      11 m       8      0.25     28 m       9      0.5      56 m
A      1        111 m      B      2.5      278 m      C      5        556 m
D      10       1.1 km     E      25       2.8 km     F      50       5.6 km
```

Pixel sizes are from north to south; from east to west they shrink with the
cosine of the latitude. Letter case matters: *a* and *A* are different levels.
Levels 1 to F are the five-layer fifteen-level scheme, and a to c extend it.

The last row and column of E and F overhang the world, and are nodata there.
*bounds* gives the whole cell; GeoJSON shows the part within the world.

# REGIONS

Every command with *--region* reads it in this way.

A region is all the features of all the layers in a vector file that GDAL reads,
such as a shapefile, GeoPackage, GeoJSON or KML. It may be in any CRS, but must
state it. Edges are straight in that CRS, and are followed to 1 cm.

A polygon selects the cells whose interior it meets, so a neighbour that it only
touches is left out. Holes count. A ring that crosses itself covers all that it
winds around, and one that circles a pole covers the pole. A point selects the
cell that holds it. A line selects the cells that it passes through, and along an
edge those to its north or east. A vertex within a micrometre of an edge counts
as on it.

Longitudes may run from 0 to 360, or on past 180. An edge that spans more than
270 degrees of longitude but less than 360, as from 179 to -179, is led across
the antimeridian, with a warning.

A region may have 20 million vertices. Its edges may cross the boundaries between rows of
cells 20 million times, where each crossing of a polygon counts twice. For scale, a convex
outline that is 5 degrees tall counts 200,000 at the finest level.

# EXIT STATUS

0 if done; 1 if a region or a line of input was bad; 2 for wrong usage, which
includes a bad argument.

# EXAMPLES

```
$ tilegrid cell -l 8 113.3,34.3
8_497_1173
$ tilegrid bounds 8_497_1173
113.25,34.25,113.5,34.5
$ tilegrid cover -l A --bbox 179.5,-17,-179.5,-16
A_73_0
A_73_359
```

Draw a province's cells for QGIS:

```
tilegrid cover -l 8 --region henan.shp --format geojson >cells.geojson
```

# SEE ALSO

*decitile*(7), *tile*(5), *tilecut*(1), *tilefind*(1)
