decitile(7)

# NAME

decitile - cut satellite scenes into tiles, index them, and run retrievals

# SYNOPSIS

```
export TILE_ARCHIVE=/data/archive
tilecut --dem srtm.vrt GF1_WFV1_*.tar.gz | tileindex
tilefind --bbox 113,34,114,35 --from 2014-03 | tilerun lai | tileindex
tilefind --product lai --region henan.geojson | tilemosaic -o lai.tif
id=$(tileorder submit evi --region henan.geojson --from 2014-03)
tileorder wait --work "$id"
```

# DESCRIPTION

Decitile keeps imagery as tiles of 1000 x 1000 pixels on a decimal longitude and
latitude grid. Each square of the grid is a *cell*, and each of the grid's
pixel sizes is a *level*. A tile is one band of one scene in one cell: a GeoTIFF that
carries its own calibration and origin. The folder of all tiles is the *archive*,
and the database that indexes them is the *catalogue*.

An algorithm's results are tiles too, called *products*. Each algorithm and set of
parameters has its own folder of them, a *collection*. A product is *stale* if its
inputs or its algorithm have changed since it was made. One folder of a collection
holds a cell's whole time series.

*The files hold everything.* The index can be rebuilt from them, and
*tilecut*, *tilerun*, *tilemosaic* and *tilesample* need no database.

*Pipes carry paths*, absolute, one a line. A printed path is a whole file, safely
on disk. Messages and progress go to standard error.

*Running twice is safe.* A second run does only what is missing or stale, and
prints the same paths. Any process may be killed at any time.

*There are no seams.* A pixel's value does not depend on its tile, on the other
tiles asked for, or on the number of threads.

*There is no central daemon.* Orders wait in the catalogue, and workers on any
number of machines pull their jobs from it. An order makes the same files as a
pipe.

# COMMANDS

## On one machine

*tilecut*(1)
	Cut scenes into tiles, from packages or from the public catalogues of *decitile-stac*(7).

*tileindex*(1), *tilefind*(1), *tilecatalog*(1)
	Index tiles, search the index, and look after its PostgreSQL server.

*tilerun*(1)
	Make an algorithm's products, and whatever they need.

*tilemosaic*(1), *tilesample*(1)
	Join tiles into a GeoTIFF, a VRT or a picture; read time series and statistics.

*tileserve*(1)
	Show the archive as a map, and serve it to QGIS and STAC clients.

*tileinfo*(1)
	Tell what a tile was made from, or what the archive holds, and what is stale.

*tileremove*(1)
	Remove tiles, or withdraw a bad scene with all that was made from it.

*tilegrid*(1)
	Levels, cells and their bounds.

## On many

*tileorder*(1), *tilework*(1)
	Order products and follow the orders; run their jobs on this machine.

*tilenode*(1), *tilestat*(1)
	List, drain and test the nodes; watch it all in a terminal, a browser or
	Prometheus.

*tilescale*(1)
	Start and end workers as the queue needs, on Slurm, here, or by your command.

*tilesim*(1)
	Try the scheduler on a simulated cluster.

*tilesite*(1)
	Link to other institutes, to search and order across their archives.

# ALGORITHMS

Each has a page such as *decitile-lai*(7), with its method, accuracy and limits.

*toa*, *bt*
	Top-of-atmosphere reflectance; brightness temperature.

*cloud*, *aod*, *sr*
	Cloud, shadow, water and snow; aerosol optical depth; surface reflectance.

*nbar*, *pansharpen*
	Reflectance adjusted for slopes, view angles and the sensor; colour at the pan band's level.

*ndvi*, *evi*, *savi*, *ndwi*, *mndwi*, *nbr*, *calc*
	Indices, and any expression of the bands.

*lai*, *fvc*, *fapar*, *albedo*, *lst*
	Leaf area, cover, absorbed light, albedo and surface temperature.

*composite*
	A cloud-free value for each period. For this and those below, *decitile-stacks*(7) explains periods.

*smooth*, *phenology*
	An even series without gaps; the start, peak and end of its seasons.

*anomaly*, *trend*, *change*
	The difference from other years, the slope over years, and lasting breaks.

A new algorithm is a folder with a manifest, in any language: see
*algorithm.ini*(5), for Python *decitile-python*(7), and for C *libtile*(3).

# CONVENTIONS

Every command takes *--help* and *--version*. Those that work on tiles take their
paths as arguments or on standard input. The exit status is 0 if all was done, 1
if something failed (the other inputs are still done), and 2 for wrong usage.

Boxes are _W_,_S_,_E_,_N_ in degrees, with _W_ above _E_ across the antimeridian.
Points are _LON_,_LAT_. Dates are in UTC: YYYY, YYYY-MM, YYYY-MM-DD or YYYYMMDD,
with both ends of a range included. *--region* takes any vector file that GDAL
reads, in any CRS.

The archive is the first of these: *-a* _DIR_, the one that the given tiles lie in,
*$TILE_ARCHIVE*, and *./archive*.

# ENVIRONMENT

*TILE_ARCHIVE*
	The archive.

*TILE_CATALOG*
	The URL of a shared catalogue, in place of the archive's own.

*TILE_LEVEL*
	The level or levels that *tilecut* makes, in place of each sensor's default.

*TILE_SENSOR_PATH*
	Folders, with colons between, of sensor files that extend or override the
	built-in ones. See *sensor.ini*(5) and *response*(5).

*TILE_ALGORITHM_PATH*
	Folders, with colons between, of plug-ins.

*TILE_PROVIDER_PATH*
	Folders, with colons between, of files that describe providers. See *provider.ini*(5).

*TILE_POSTGRES_BIN*
	The folder of the PostgreSQL programs that run the archive's own catalogue.

*TILE_VECTOR*
	If *none*, the portable code runs in place of the code written for AVX2. The
	results are the same.

# SEE ALSO

*tile*(5), *decitile-scenes*(7), *decitile-rasters*(7), *decitile-stacks*(7), *decitile-python*(7)

The tutorial, and guides to clusters, backups and upgrades, are in
_PREFIX_/share/doc/decitile/.
