decitile-rasters(7)

# NAME

decitile-rasters - how tilecut reads plain rasters

# DESCRIPTION

A plain raster is anything that GDAL opens, */vsi* paths and subdatasets included,
and that is no product of *decitile-scenes*(7). So is a single band's file of a Landsat,
Sentinel-2 or MODIS product, if you give only that file. Your options override what the
file declares. Only where neither says anything does *tilecut* judge from the pixels.

A plain raster has no satellite, sensor or date, so its scene is named NA_NA_00000000_ID.
The ID is the ASCII letters and digits of the file's stem, and eight hex digits of a hash of
its content. So a file that changes becomes a new scene, unless you fix the ID with *--id*.

For a VRT the hash covers its text and its sources. If the name selects part of a file, as
*NETCDF:sea.nc:sst* or *vrt://a.tif?bands=2* do, that selection is hashed too. The folder never
is. If only a sidecar changes and moves the raster, it keeps its ID and is cut again.

Bands are numbered from 1. In a container such as netCDF, each variable that is a
map is a band of that name, or several (*sst1*, *sst2*) if it has more dimensions.

A raw raster, such as ENVI or EHdr, or a classic netCDF file, is refused if it is
shorter than its header says, also as the source of a VRT.

# COORDINATE VARIABLES

A variable of netCDF, HDF5 or Zarr is placed by its coordinates, following the CF
conventions, in whatever order its dimensions are stored.

- Axes may be uneven, descending or packed, and longitudes may jump at 180 or 360.
  An axis that is even but for the rounding of its type is taken as even.
- Degrees east and north with no CRS are WGS 84. Other axes need a *grid_mapping*.
- A swath has a longitude and a latitude for each pixel. Positions between pixels are
  interpolated bilinearly. A pixel with no position is ignored.
- A variable that is no map, such as a zonal mean, is skipped, or refused if it
  is named.

A grid of any format that goes round the world is resampled across its edge.

# VALUES

*Scale and offset*
	GDAL's; CF's *scale_factor* and *add_offset*; HDF4's, which subtracts its offset
	first; ENVI's gains, offsets and reflectance scale factor. *\_Unsigned* is obeyed.

*Invalid values*
	Nodata, masks, alpha bands, *\_FillValue*, each *missing_value*, netCDF's default
	fill, and all outside *valid_range*, *valid_min* or *valid_max*, whether those are
	in stored or in physical units. So are NaN and infinities, and the *flag_values*
	of a measurement. Bands that ENVI lists as bad are not cut.

*Roles*
	A band whose description or variable says *red*, *NIR* or the like gets that
	role. With a known sensor, so does one that is called *B4* or *SR_B4*.

*Half-precision floats*
	Are stored as float32.

# CODES AND AZIMUTHS

Classes, flags, dates and counts of observations are codes, and are never blended.
A band holds codes if:

- it has a palette, category names, a table of classes, ENVI's classification, or
  CF's *flag_values*, *flag_masks* or *flag_meanings*;
- its units say so, as *bit field* and *days since 2000-01-01* do;
- it holds unscaled whole numbers and is named like a quality band, a date or a
  count: *QA_PIXEL*, *SCL*, *Fmask*, *doy*, *nobs*; or
- it declares nothing, and a sample of its pixels looks like a map of classes: patches of
  whole numbers, where any value may border on any other. If it has a name such as *landcover*,
  less evidence is needed. With one such as *dem* it is never taken for classes.

The last test is a guess, and in doubt it chooses classes. To see the outcome, look at the
resampling that *tilecut -n* prints. To overrule it, give *--quantity classes* or *values*, or
an *-r* that blends.

A band in degrees that is named like an azimuth, an aspect or a wind direction is
blended the short way round.

# OPTIONS

*--satellite*, *--sensor*, *--date*, *--id*
	Replace the fields of the name. If there is a sensor file for the satellite and
	sensor, the raster takes its band names, roles and level. Other spellings, such as
	GF-1, LC08 or Landsat8, are understood. An unknown sensor only changes the name.

	The bands are identified by *--band-names*, else by their own names, else by the
	sensor's order. If they have no names and their number differs from the sensor's, they get
	no roles and no calibration, with a warning. With *--quantity* that is an error.

*--band-names*
	Gives each band a role. With a known sensor it says which of its bands they
	are, by role or name; *qa* is allowed too.

*--quantity counts*
	With a known sensor, zero is fill and the gains are those of *--date*, unless an
	ENVI header has its own. This is the default for a known sensor if the raster holds
	whole numbers and declares no scale.

*--quantity toa*, *--quantity sr*
	The raster's own scale and offset are used. If it has none, fractions are
	reflectance, a band of Landsat Collection 2 such as *SR_B4* gets that collection's
	scale, and other numbers are taken as ten-thousandths, with a warning. A guess
	that gives impossible reflectance is refused, as are bytes. Declare the scale
	with *gdal_translate -a_scale -a_offset*.

*--quantity classes*, *--quantity values*
	*classes* says that the values are codes. *values* says that they are measurements,
	which may be blended.

*--id*, *--nodata*, *--sun* and *--view* apply to providers' products too. The other
options are ignored for them, with a warning.

# LIMITS

A file may have 100,000 variables, of up to 8 dimensions. An axis has at most 10
million points, and a swath 200 million, whose places are held in memory.

# SEE ALSO

*tilecut*(1), *decitile-scenes*(7), *sensor.ini*(5), *tile*(5)
