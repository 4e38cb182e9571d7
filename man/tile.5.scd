tile(5)

# NAME

tile - the files of a Decitile archive

# SYNOPSIS

; not shell
```
ARCHIVE/archive.ini
ARCHIVE/COLLECTION/LEVEL/ROW/COL/SCENE_LEVEL_ROW_COL-BAND.tif
ARCHIVE/scenes/YYYYMM/SCENE_LEVEL.json
ARCHIVE/scenes/YYYYMM/SCENE_LEVEL-BAND.tiff
```

# THE ARCHIVE

An archive is a folder on one file system. It holds no absolute path, so it can
be moved, or mounted at another place on each node.

*archive.ini* marks it, with its *format* (1) and a *uuid* that its catalogue
must match. Tools that write lock bytes of this file, so they need write access
to it and a file system with working locks. A lock is released when its process ends.

Files are written under *.work/*, flushed to disk, and then renamed, so a final
name never holds a partial file. The next tool to write removes what a killed
one left there. *.cache/* remembers which packages are already cut, the results
of scene stages, and which products are empty, fresh or stale; it can be deleted
whenever no tool is running. Its entries expire after 30 days, except those for empty products.

Nodes may share an archive over a network file system that caches names, as NFS
does. If its locks hold on one node only, a tool that finds another node at work
refuses to start.

*scenes/.expired/* keeps the headers of expired tiles, and *scenes/.withdrawn/* the
names of withdrawn scenes; see *tileremove*(1).

*.origins/* remembers where each scene's package lay, as hashes in symbolic links.
If it is lost, a package that was corrected at the same path is taken for a different
package, and needs *tilecut --force*.

# NAMES

_SCENE_ is _SATELLITE_SENSOR_YYYYMMDD_ID_, such as GF1_WFV3_20200523_L1A0004819525.
Fields hold ASCII letters and digits: at most 24 for the satellite and the sensor, and
80 for the ID and the band. The date is the UTC date of acquisition, or 00000000 if it
is unknown. _LEVEL_ROW_COL_ is a cell of the grid; see *tilegrid*(1).

_COLLECTION_ is *tiles* for cut scenes. For a product it is _NAME_-_VERSION_,
with a hash of any parameters that are not the defaults. A product's _BAND_ is
_ALGORITHM_LAYER_, as in *sr_red*, or just *ndvi* where the two names are the same.

# TILES

A tile is a one-band GeoTIFF of 1000 x 1000 pixels in EPSG:4326, north up,
pixel-is-area, in the source's data type, in strips of 50 rows with a predictor.
GDAL and QGIS open it with no sidecar.

A pixel is invalid if it equals the nodata value, is NaN, or is masked. A tile
has an internal mask only if it is partly covered and every value of its type
may be real. The physical value is _scale_ x _stored_ + _offset_, with the scale
and offset that *gdalinfo* shows. For counts these are 1 and 0: their
calibration is recorded, not applied.

The items below are GDAL metadata. One that is not known is absent.

## Every tile

*TILE_FORMAT*
	1.

*CHECKSUM*
	XXH3 (64 bits) of the decoded pixels. With a mask, each of its rows, as
	bytes of 0 and 1, is then hashed with the result so far as the seed.

*STRIP_CHECKSUMS*
	For each 50 rows, eight hex digits: the CRC-32, as in zlib, of their decoded
	pixels, followed by their mask as bytes of 0 and 1 if there is one.

*HEADER_CHECKSUM*
	A hash of the other items, the size, type, grid, nodata, scale, offset and
	palette.

	Tools check the header, and each strip that they read. A tile that lacks these two
	items is read whole and checked by *CHECKSUM*, and its calibration by its
	fingerprint. Changing a tile's compression keeps all of these valid. Editing its pixels
	or metadata counts as damage.

*VALID_FRACTION*
	The share of the pixels that are valid, from 0 to 1.

*SCENE*, *SATELLITE*, *SENSOR*, *BAND*
	As in the name.

*ACQUISITION_TIME*
	Such as 2020-05-23T05:03:08Z, or the date alone.

*ACQUISITION*, *PROCESSING_TIME*
	*ACQUISITION* identifies the observation, and is the same in every reprocessing of
	it. *PROCESSING_TIME* is when the provider made this one. See *OBSERVATIONS*.

*CLOUD_PERCENT*
	The provider's estimate for the whole scene.

*ROLE*
	What the band serves as: *coastal*, *blue*, *green*, *red*, *rededge1*,
	*rededge2*, *rededge3*, *nir*, *nir08*, *nir09*, *cirrus*, *swir1*, *swir2*,
	*thermal*, *thermal2*, *pan*, *qa*, and so on. No two bands of a scene share
	one.

*QUANTITY*
	What the physical values are: *counts*; *toa* or *sr*, reflectance at the
	top of the atmosphere or at the surface; *bt* or *lst*, brightness or surface temperature; *azimuth*;
	*values*, for anything else; or a product's own. *classes*, *flags*, *date* and
	*count* (of observations) are codes, which no tool blends. Neither is a tile
	blended that has a palette or was cut with *mode*.

*UNITS*
	The units of the physical values.

*CLASSES*
	The names of a map's classes, as a JSON object whose keys are the codes.

*FLAG_SCHEME*
	How to read a quality band: *landsat-c1* (BQA), *landsat-c2* (QA_PIXEL),
	*sentinel2-scl*, *hls-fmask*, *modis-state* or *modis-reliability*.

*PROVISIONAL*
	*yes* if the gains are another year's or in doubt, if the pixels may be misplaced, if
	an algorithm is outside its range, or if any input was provisional.

*SUN_ZENITH*, *SUN_AZIMUTH*, *VIEW_ZENITH*, *VIEW_AZIMUTH*
	In degrees, at the tile's centre. Azimuths run clockwise from north, from the
	ground towards the sun or the satellite.

*SUN_ZENITH_GRID*, *SUN_AZIMUTH_GRID*, *VIEW_ZENITH_GRID*, *VIEW_AZIMUTH_GRID*
	The same at N x N nodes, row by row from the north-west corner to the
	south-east one. N is at most 11. Neighbours share the nodes on their common
	edge. Interpolate the directions as vectors.

## Cut tiles

*RADIANCE_GAIN*, *RADIANCE_OFFSET*
	Radiance L = gain x stored + offset, in W/(m2 sr um).

*ESUN*, *SUN_DISTANCE*
	The band's solar irradiance in W/(m2 um), and the distance d in astronomical
	units. Reflectance is pi L d^2 / (ESUN cos _sun zenith_).

*REFLECTANCE_GAIN*, *REFLECTANCE_OFFSET*
	Reflectance = (gain x stored + offset) / cos _sun zenith_. Where a provider
	gives these, they are used in place of the radiance.

*THERMAL_K1*, *THERMAL_K2*
	Brightness temperature = K2 / ln(K1 / L + 1).

*SATURATION*
	The stored value at and above which the sensor was saturated.

*CALIBRATION_YEAR*, *CALIBRATION_SOURCE*, *INTEGRATION_MS*
	The year of the gains really used, who gave them, and the integration time
	that chose them.

*PLACEMENT*
	How the pixels were placed: *crs*, *coordinate axes*, *geolocation arrays*, *gcps*,
	*rpc at height* _M_ *m*, or *rpc on dem* with the DEM's fingerprint and datum; or
	*rpc on the archive's dem*, or *rpc at estimated height*. If it was registered or
	matched to another image, that is added.

*PLACEMENT_DOUBT*
	*height* or *registration*, if the tile is provisional for that.

*REGISTRATION*
	A JSON object: the *model* (*shift*, *affine*, *distortion* or *none*), its *points* and
	their *residual* in pixels, or the *failure*. *across* and *down* are the correction in
	pixels, as factors of 1, u, v and the powers of u from 2 to 5, where u and v run from -1
	to 1 across and down the image.

*RESAMPLING*
	The method used; see *RESAMPLING* in *tilecut*(1).

*CUT_REVISION*
	Which defaults of *tilecut*(1) it was cut by. The present ones are 2; absent
	means 1.

*ITEMS_FINGERPRINT*
	In a map that came as many STAC items, a hash of those that this tile was made from.

*SOURCE_FINGERPRINT*, *GEOMETRY_FINGERPRINT*, *PIXEL_FINGERPRINT*, *CALIBRATION_FINGERPRINT*
	Four hashes. The first covers the scene's identity, and the second its image's size,
	grid and RPC. The third covers both of those and the options of the warp. The fourth
	covers all that gives the values their meaning: scale, role, calibration and angles.
	None depends on a path, a file's time, a host, packaging, compression or the
	software's build.

## Products

*ALGORITHM*, *ALGORITHM_VERSION*, *ALGORITHM_REVISION*, *LAYER*
	What made it, and which of its outputs this is.

*PARAMETERS*
	The effective parameters, its dependencies' included, as a JSON object of
	strings. A dependency's key is written like *sr.aod*.

*CHANGED_PARAMETERS*
	In the same form, those that differ from the defaults. They give the
	collection its hash.

*CLOUD_FRACTION*
	The share of this tile that is cloud, from 0 to 1, where the product knows it.

*AOD*, *WATER_VAPOUR*, *OZONE*, *ALTITUDE*
	The atmosphere that the scene was corrected for, as one value for the scene, in the units of *decitile-sr*(7).

*AOD_SOURCE*, *WATER_VAPOUR_SOURCE*, *ALTITUDE_SOURCE*
	Where each came from. Any can be *given*. Otherwise the aerosol is *retrieved*, *floor* or
	*fallback*, as in *decitile-aod*(7); the water vapour is from the *scene* or the *climate*;
	and the altitude is from the *dem* or the *world* grid.

*ADJUSTED*
	Which steps of *decitile-nbar*(7) were taken, or *none*.

*VIEW_ASSUMED*
	*nadir* if a retrieval took an unknown view direction as vertical.

*RESPONSE_FINGERPRINT*
	A hash of the band responses really used. See *response*(5).

*INPUTS*
	The names and fingerprints of its inputs, as JSON.

*LEFT_OUT*
	The scenes of a stack's cell and period that could not be its members.

*INPUT_QUANTITY*
	What an index was computed from: *toa*, *sr*, *counts* or *values*. Tiles
	that differ in it do not belong in one composite or mosaic.

*FINGERPRINT*
	A hash of the inputs' content, the parameters, the algorithm's version, revision
	and code, and the files that it reads. A product is remade when this would change.

# OBSERVATIONS

An archive may hold one look at the ground several times: reprocessed, at levels 1
and 2, or where the rows, granules or cameras of one pass overlap. Stacks and
*tilesample*(1) count it once.

Scenes are one observation if they have the same *ACQUISITION*, or if one instrument
of a satellite in low orbit took them within 30 minutes. A scene with no time of day
and no *ACQUISITION* is an observation by itself.

Each pixel comes from the preferred scene that has it. Level 2 is preferred to level 1. Among
equals, the later processing wins, then the later time, and then the later name.

# SCENE RECORDS

A record describes one scene at one level. It is written after the tiles, and
partial cuts merge into it under a lock. It is a JSON object:

*format*
	1.

*scene*, *satellite*, *sensor*, *id*, *level*
	As in the names.

*tags*
	The items that all its tiles share, such as *ACQUISITION_TIME*.

*footprint*
	The outline of the whole image as a GeoJSON MultiPolygon, split at the
	antimeridian.

*bands*
	For each band's name, an object with its *role*, if any; its
	*fingerprint*, which is its tiles' *PIXEL_FINGERPRINT*; the *cells* that have
	a tile; and the cells that were cut and found *empty*. Cells are written as in
	names.

*metadata*
	The source's own metadata, by file name.

*checksum*
	The last member: XXH3 (64 bits) of the bytes before its comma. A record that has
	one is checked whenever it is read, and cutting the scene again replaces a
	damaged one.

Beside it lies each band's overview: a GeoTIFF like a tile, with the same
metadata, that covers the whole scene even when only part was cut. It is at most
1024 pixels a side, all bands share its grid, and east of the antimeridian its
longitudes pass 180. Its pixels are a sample of the source's, not means of them,
unless the source brought overviews of its own. That of a STAC item may have *OVERVIEW_DETAIL*,
*coarse* or *none*; see *decitile-stac*(7).

# SEE ALSO

*decitile*(7), *tilecut*(1), *tilegrid*(1), *libtile*(3)
