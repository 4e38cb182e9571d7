tilecut(1)

# NAME

tilecut - cut scenes into tiles

# SYNOPSIS

*tilecut* [_OPTION_]... [_SCENE_]...++
*tilecut* *--recalibrate* [_TILE_]...

# DESCRIPTION

*tilecut* resamples each _SCENE_ onto the grid of *tilegrid*(1), writes a tile
for each band of each cell, and prints the tiles' absolute paths. A cell's bands
are printed together, once all are safely on disk. A cell with no valid pixel
gets no file.

A _SCENE_ is a package as delivered (*.tar.gz*, *.tar*, *.zip*), its folder, its
metadata file, a folder of many, or any raster that GDAL opens, */vsi* paths
included. With none, or *-*, they are read from standard input, one a line.
*decitile-scenes*(7) lists the families, and how their names and calibration are
found; *decitile-rasters*(7) says how any other raster is read. It may also be a STAC item
or a list of items, as a file or a web address; see *decitile-stac*(7).

Values keep the source's units and data type. Calibration and angles are
recorded in each tile, not applied; see *tile*(5). To get reflectance, run *toa* or
*sr* with *tilerun*(1).

# OPTIONS

## What to cut

*-a*, *--archive* _DIR_
	The archive, which is made if need be. The default is *$TILE_ARCHIVE*, else
	*./archive*.

*-l*, *--level* _LEVEL_[,_LEVEL_]...
	A code (*8*, *A*), *10* to *15* for A to F, or a size (*0.25deg*). Each of
	several levels is made from the source, with the resampling that suits it.
	The default is *$TILE_LEVEL*, else the sensor's, else the level whose
	north-south pixel size is nearest the source's on a log scale. A sensor's
	level can be coarser than its pixels: GF-1 WFV has 16 m, and its level 8 has
	27.8 m. *-l 7* (11.1 m) keeps all the detail, in six times the space.

*-b*, *--bands* _BAND_[,_BAND_]...
	Only these bands, by name (*4*, *8A*, *B04*) or role (*nir*).

*--bbox* _W_,_S_,_E_,_N_, *--region* _FILE_
	Only the cells that the box or the vector file meets. Each is cut whole. _W_ above _E_
	crosses the antimeridian.

*--settle* _SECONDS_
	Skip packages that have changed in the last _SECONDS_, since they may still be
	uploading.

*--max-files* _N_
	Refuse a scene that needs more than _N_ files. The default is 100000.

*-n*, *--dry-run*
	Write nothing. Print for each level the files and bytes that a cut would
	write, the source's and the tiles' pixel sizes, and the resampling. The pixels
	are not read, so cells that prove to hold only nodata are counted too, and
	the bytes are those before compression.

*--list*
	Cut nothing, and print each package and raster that is found.

*--confine* _DIR_
	Use this for packages that you do not trust, since a package can name any file in a
	VRT, a link or its metadata. The kernel then lets the process read only _DIR_, the
	archive's cut tiles and installed software. It has no network unless a _SCENE_ is a
	STAC item. A DEM or a region must lie in _DIR_ too; the option may be repeated. It
	needs Landlock, as in Linux 5.19 and later.

*--allow-host* _HOST_[,_HOST_]...
	Fetch items and their assets from these hosts alone, such as *example.org*,
	*\*.example.org*, *localhost:8080* or *s3://bucket*.

*--force*
	Cut the tiles again with this version's defaults, replacing any that exist. Unless
	*--bbox* or *--region* is given, the scene's tiles in cells that it no longer covers
	are removed.

## How to cut it

*-r*, *--resampling* *nearest*|*bilinear*|*cubic*|*average*|*mode*
	See *RESAMPLING*.

*--nodata* _VALUE_
	The value that is fill in the source, in place of what it declares.

*--dem* _FILE_
	The terrain under scenes that have an RPC: any raster, or a VRT of many, in
	any CRS. The default is the archive's *dem*; see *PLACEMENT*.

*--dem-datum* *geoid*|*ellipsoid*
	What the DEM's heights are above. The default is what its CRS says, else
	*geoid*, which suits SRTM, ASTER and Copernicus.

*--geoid* _FILE_
	A grid of the geoid's heights, in place of EGM96, which is installed with Decitile.
	EGM2008 is read from PROJ's data.

*--height* _METRES_
	The ground's height above the ellipsoid; with *--dem*, only in its gaps.

*--reference* _FILE_
	A correctly placed image of the same ground, to which each scene is aligned. For
	scenes with an RPC the default is the archive's *reference*. See *REGISTRATION*.

*--compress* *deflate*|*zstd*|*none*
	The default, *deflate*, opens everywhere. *zstd* needs GDAL 2.3 or later.

*-j*, *--jobs* _N_
	The number of threads, and of packages to unpack at once; see *LIMITS*. The default is
	the CPUs that the process may use. The tiles' bytes do not depend on it.

## Describing a plain raster

A plain raster is named NA_NA_00000000_ID, where _ID_ is its file's stem and
eight hex digits of its content's hash. If it holds the bands of a known sensor,
say so with these options. Every algorithm can then use it.

*--satellite* _NAME_, *--sensor* _NAME_, *--id* _ID_
	ASCII letters and digits. A known sensor brings its roles, default level and
	calibration.

*--date* _DATE_
	In UTC: *2020-05-23*, *20200523*, or with the time, from which the sun is
	computed, *2020-05-23T05:03:08Z*.

*--band-names* _ROLE_[,_ROLE_]...
	The bands' roles, in order, such as *blue,green,red,nir*.

*--quantity* *counts*|*toa*|*sr*|*classes*|*values*
	What the values are. *classes* are codes of any kind, and *values* any other
	measurement.

*--sun* _ZENITH_,_AZIMUTH_, *--view* _ZENITH_,_AZIMUTH_
	In degrees. Azimuths run clockwise from north, from the ground towards the sun
	or the satellite.

## Updating gains

*--recalibrate*
	Gaofen's gains are published a year late, and until then tiles carry the
	nearest year's and are marked provisional. Once the sensor's file has the new
	gains (see *sensor.ini*(5)), this updates each _TILE_ without its package, and
	prints its path. *tilerun*(1) then finds their products stale.

# RESAMPLING

The default is *bilinear*; it is *average* if, at the middle of the image, a tile
pixel spans more than two source pixels along either axis.

Classes, flags, dates and counts are never blended, whatever *-r* says: they take
*nearest*, or *mode* where other bands are averaged. Azimuths are blended the short
way round.

A tile pixel counts as cloudy if any source pixel that went into it was. That is, a
provider's quality band takes the *worst* code among the source pixels that the
scene's other bands blend, unless *-r* is *nearest* or *mode*. Likewise a pixel is
saturated if one of its source pixels is.

A tile pixel is valid when its nearest source pixel is. Nodata, NaN, infinities, and
pixels hidden by a mask or an alpha band have no weight. As in GDAL, a float counts as nodata
if it differs from the nodata value only in its last digits. If a valid result happens
to equal nodata, it is changed to the nearest value that GDAL reads as valid.

*bilinear* and *cubic* (Catmull-Rom; bilinear beside nodata) look at 2 x 2 and
4 x 4 source pixels at every scale, as *gdalwarp -wo XSCALE=1 -wo YSCALE=1* does.
*average* and *mode* take the box in the source that the tile pixel's diagonal spans,
and weigh each source pixel by its share of that box. In a tie, *mode* takes the value
that reached that weight first.

A pixel's value does not depend on which other tiles, bands or levels are cut.

# PLACEMENT

A raster is placed by the first of these that it has: coordinate variables, a CRS and
geotransform, an RPC, ground control points, or geolocation arrays. Rasters with
none of these, and those of other planets, are refused. Positions are interpolated on a mesh that is
refined until its probes are within 0.0003 source pixel of the exact transform,
or 0.002 on a DEM. Control points get GDAL's polynomial, with a warning if it
misses one by more than a pixel.

An image with an RPC, such as Gaofen's level 1, can be placed only if the ground's height
is known. Seen 10 degrees off nadir, each 100 m of error moves the image by 18 m. Other
images ignore *--dem* and *--height*. The heights come from the first of these:

. *--dem* or *--height*.
. The archive's DEM: the rasters that were cut with *--id dem*, in metres above the geoid.
  One that declares heights above the ellipsoid is refused under that ID.
. A coarse world grid of 5 minutes of arc (NOAA's ETOPO5). Tiles that may then be over a
  pixel off are marked provisional, with a warning. Once the archive has a DEM there,
  cutting the scene again replaces them.

An image may have both an RPC and a rough geotransform. Given *--dem* or *--height*,
the RPC places it. If the RPC does not fit its pixels, the image is taken as
orthorectified already, with a warning.

A DEM's heights are in the unit that it declares, else in metres.

Where the DEM has a void or ends, a warning gives the number of pixels. They are
nodata, unless *--height* says what to use there: over the sea, give the geoid's
height at that place. A DEM with no height under a scene is an error. Heights
below -1000 m or above 9500 m count as voids, as do pixels that an alpha band hides.

# REGISTRATION

With *--reference*, each scene is moved to line up with that image. The reference may be of
another date, sensor or pixel size, and in any CRS. Rasters that were cut with *--id reference*
serve as one. The scene may be up to 44 pixels off.

Up to 576 windows of 32 pixels are matched by correlation, in the pair of bands that
matches best. A shift is fitted to them, ignoring outliers. An affine correction, and for an
RPC the lens's distortion across the swath, are added only if they better predict windows
that were left out of the fit. The pixels are still resampled only once, and *REGISTRATION* in
each tile records the correction.

At least 12 windows must agree. Otherwise a warning says why, and the scene is cut without
a correction and marked provisional. A later cut with a reference that matches replaces it.

A PMS package's pan image is matched to its colour bands, with or without a reference.

Two real Sentinel-2 dates that lie 1.9 pixels apart end within 0.11 pixel of each other. A
simulated WFV scene, made from a real image with 3 pixels of bias in its RPC, 2 of distortion
and 30% cloud, ends within 0.18 pixel. *make bench BENCHES=accuracy* measures both.

# RUNNING AGAIN

A second run prints the same paths. It makes only the tiles that are missing, have a
damaged header, or have an outdated calibration. After *kill -9* every file with a final name
is whole, and the next run clears the rest away. Two runs on one scene take turns.

A package that is already cut is not read again while its files, and the DEM's, keep
their sizes and times. If they change, or the package turns up in another place, it is
cut once more and compared with all that the archive holds of it:

- If the pixels agree, nothing is written.
- If the package has changed at the same path, as when an upload is completed or an RPC
  corrected, the tiles that differ are replaced and printed. That includes bands, levels
  and cells that this run did not ask for. Tiles and products in cells that the scene no
  longer covers are removed, and its other products become stale.
- If a package at another path has different pixels for the same scene, that is an error.
  The message names the difference, and nothing of that scene is written.

It is also an error to cut a scene again with another resampling, nodata value, height, DEM
or reference, unless you give *--force*. But if the archive's own *dem* or *reference* has
changed, the next cut updates the tiles.

Upgrading Decitile does not change scenes that are already cut. If you cut more cells of
such a scene, they get the same resampling as its others. If the new version would read the
package differently, *tilecut* only prints the existing tiles, and warns the first time.
*--force* cuts such a scene anew.

# LIMITS

Memory does not grow with the scene: about 30 MB a thread, and up to 336 MB for
the decoded blocks of a compressed source. A file that is compressed as one
single block is decoded whole. Bands are cut at most 16 at a time, so a file that
interleaves hundreds is read many times over; *gdal_translate -co INTERLEAVE=BAND*
it first.

A *.tar.gz* is unpacked in the archive's *.work* folder, and compressed strips too
wide for the cache are kept there too, so it needs room for one unpacked scene. Given several
*.tar.gz*, *.tar.bz2* or *.zip* files, *tilecut* unpacks the next ones while it cuts: as many
as *-j* says, up to 8, and using at most half of the free space. The files of the last one
that was cut may stay too, for the next to overwrite. The packages are still cut and printed
in order. The free space does not show a disk quota, so under one give *-j 1*, which keeps only
one unpacked.

# ENVIRONMENT

*TILE_ARCHIVE*, *TILE_LEVEL*, *TILE_SENSOR_PATH*, *TILE_VECTOR*; see
*decitile*(7). *tilework*(1) sets *TILE_ATTEMPT_FOLDER*, the folder in which files
are written before they are published.

# EXIT STATUS

0 if every scene was cut; 1 if one failed, in which case the others are still
cut; 2 for wrong usage.

# EXAMPLES

Give the archive its terrain, then cut a year's downloads and index them:

```
tilecut --id dem srtm.vrt | tileindex
tilecut downloads/ | tileindex
```

Cut what has arrived in an inbox, from cron, skipping unfinished uploads:

```
tilecut --settle 300 /data/inbox | tileindex
```

Add coarse levels for browsing:

```
tilecut -l 8,A,D -b red,green,blue scene.tar.gz
```

Cut reflectance that other software made:

```
tilecut --satellite GF1 --sensor WFV1 --date 2014-03-29T03:20:00Z \\
	--quantity sr --view 20,100 reflectance.tif
```

Update tiles that were cut with provisional gains:

```
tilefind --provisional --all-processings | tilecut --recalibrate | tileindex
```

# SEE ALSO

*decitile*(7), *decitile-scenes*(7), *decitile-rasters*(7), *decitile-stac*(7), *tile*(5),
*tileindex*(1), *tilerun*(1)
