decitile-scenes(7)

# NAME

decitile-scenes - the packages and products that tilecut reads

# PACKAGES

A scene can be named by its package, its folder or its metadata file. Each way
gives the same tiles.

*.tar.gz*, *.tgz*, *.zip*, *.tar.xz*, *.tar.bz2*
	Unpacked once, under the archive's *.work/*, which needs the room; see *LIMITS* in
	*tilecut*(1).

*.tar*
	Read where it lies if it holds CRESDA, Landsat or Sentinel-2 products, and
	otherwise unpacked.

A folder
	Searched, with its subfolders, for products, packages and rasters, in the order
	of their names. Hidden files, archives of tiles, and files that belong to a
	product but are not its bands are skipped. Rasters are known by their
	endings: .tif, .tiff, .jp2, .vrt, .img, .nc, .nc4, .hdf, .h4, .h5, .he5, .hdf5,
	.hgt, .bil, .bsq, .bip, .asc, .grb, .grib, .grb2, .grib2, .ntf, .pix, .rst, .dt0
	to .dt2 and .zarr; and .png, .jpg, .dat and .raw if a world file or a .hdr lies
	beside them. Name any other yourself. A folder with nothing to cut is an error,
	unless *--settle* is given.

With *--settle* _SECONDS_, a package is skipped if it, or any file of the product, was
modified within that time.

## Checksums

Nothing is cut from a product that fails a check. The checksums of gzip and zip
are always verified. So are the images that a Landsat MD5 file or a SAFE manifest
lists. The exception is images that were cropped or shrunk after delivery. If their size in
pixels differs from the metadata's, and none of them matches the list, they are cut with a
warning.

## Limits

A package is refused if a member is a link or a device, occurs twice, or has an
absolute name or one with "..". It is also refused beyond these limits:

- 2 GiB unpacked, plus 100 times the package's own size;
- 10000 members;
- 32 levels of folders.

A package within a package is not opened. A metadata file has at most 8 MiB, a
raster at most 4096 bands, and VRT files nest at most 8 deep.

## GDAL's settings

A file gives the same tiles in any environment. So settings of GDAL that hide
sidecars or change values or placement are ignored, also in its configuration file:
*GDAL_PAM_ENABLED*, *GDAL_GEOREF_SOURCES*, *GRIB_NORMALIZE_UNITS*, *PROJ_NETWORK*, those that start
with *GTIFF\_*, *GDAL_NETCDF\_*, *OSR\_* or *OGR_CT\_*, and the like.
*GDAL_DISABLE_READDIR_ON_OPEN* applies only to paths on the network, such as
*/vsicurl/* and */vsis3/*. If a file needs such a setting, convert it with
*gdal_translate* first.

# CRESDA

These are the Chinese satellites, as the China Centre for Resources Satellite Data and
Application delivers them.

[[ *Satellite*
:[ *Sensor*
:[ *Bands*
:[ *Level*
|  GF1
:  WFV1 to WFV4
:  1 to 4
:  8
|  GF1
:  PMS1, PMS2
:  1 to 4; pan
:  7; 5
|  GF1B, GF1C, GF1D, GF6
:  PMS
:  1 to 4; pan
:  7; 5
|  GF2
:  PMS1, PMS2
:  1 to 4; pan
:  6; 4
|  GF4
:  PMS
:  pan, 1 to 4
:  9
|  GF4
:  IRS
:  1 (mwir)
:  C
|  GF6
:  WFV
:  1 to 8
:  8
|  HJ1A, HJ1B
:  CCD1, CCD2
:  1 to 4
:  8
|  ZY3, ZY302, ZY303
:  MUX
:  1 to 4
:  6
|  ZY3, ZY302, ZY303
:  NAD, FWD, BWD
:  pan
:  5

Bands 1 to 4 are blue, green, red and nir. Bands 5 to 8 of GF6 are rededge1,
rededge2, coastal and yellow. All are counts, with zero as fill, calibrated as
*sensor.ini*(5) says. HJ-1 takes the gains in its XML file where it has them.
GF4 IRS and the panchromatic cameras of ZY-3 have no gains.

The ID is the level and the XML's *ProductID*, padded to ten digits:
*GF1_WFV3_20200523_L1A0004819525*. Giving any one TIFF or XML file of a product cuts all of
it, so a PMS product gives both its colour and its pan image. If one of them cannot be used, that is
an error and the other is still cut. A GF6 WFV scene needs all three of its parts.
It is an error if a product has an extra part, or an extra image with its own RPC and XML
file.

GF1B, C and D may have two cameras side by side, as MUX1 and MUX2 and as PAN1 and
PAN2. Each pair is one image, which is cut only if both halves can be used. A
product with no file at all of one camera is cut with a warning.

A level 1 image is placed by its RPC and by nothing else. One that is smaller than
its XML says is taken as a crop from the upper left, with a warning; a larger one
is refused. The XML's corners and angles are not used: the sun is computed, and
the view comes from the RPC. HJ-1 level 2 has no RPC, and so no view angles unless
*--view* gives them.

Times in the XML have no zone. They are taken as Beijing's, or for HJ-1 as UTC,
unless the sun that the XML states fits only the other.

The readers of GF-1, GF-2 and GF-4 have been tested on real XML and RPC files, but on no
real image. *Those of GF-1B, C and D, GF-6, HJ-1 and ZY-3 have been tested on no real
package at all*, and follow public descriptions. ZY-3 as the surveying administration
(SASMAC) delivers it has other metadata, and is read only as a plain raster.

# LANDSAT

Landsat 1 to 9, from before the collections and of Collections 1 and 2, at levels
1 and 2, with the MTL file as text, XML or JSON. MTL files in the layout used until
2012 are refused. The default level is 8, and 7 for the pan band.

[[ *Satellite, sensor*
:< *Bands and roles*
|  L8, L9 OLI
:  1 coastal, 2 blue, 3 green, 4 red, 5 nir, 6 swir1, 7 swir2, 8 pan, 9 cirrus,
   10 thermal, 11 thermal2
|  L7 ETM
:  as TM, but 6VCID1 thermal, 6VCID2 thermal2, 8 pan
|  L4, L5 TM
:  1 blue, 2 green, 3 red, 4 nir, 5 swir1, 6 thermal, 7 swir2
|  L4, L5 MSS
:  1 green, 2 red, 3 rededge2, 4 nir
|  L1 to L3 MSS
:  the same, numbered 4 to 7

The ID is the level, path, row and processing date:
*L8_OLI_20191201_L2SP00805920200825*. Bands that the MTL lists and the folder
lacks are named in a warning.

Level 1 holds counts with the MTL's calibration; where that has no reflectance
gains or thermal constants, the sensor file supplies irradiances and constants.
Level 2 holds surface reflectance, and surface temperature as band 10 or 6. Zero
is fill in both. Surface reflectance from before Collection 2, in *sr_band* files
beside a level 1 MTL, is a scene of its own, of level L2SR.

*qa* is QA_PIXEL or BQA. A BQA from before the collections has other bits, and
gets no role; nor does *pixelqa*, of Collection 1 level 2. The other quality bands
are *radsat*, *aerosolqa*, *cloudqa* and *stqa*. In *radsat* and *cloudqa*, zero
(no flag) is stored as nodata, so a cell with nothing flagged has no tile. The
inputs of the temperature retrieval, such as ST_TRAD, are not cut.

View angles come from the angle bands, or else from a model of the orbit and the
swath, which ignores the stagger of the detectors. On one OLI scene, the model's zenith
was within 0.35 degree of the angle band's. A scene that was taken off nadir and has no
angle bands gets no view angles, with a warning.

# SENTINEL-2

Levels 1C and 2A of S2A, S2B and S2C, as a SAFE folder or its zip, or as the folder
of GeoTIFFs and the STAC item (*S2A_29RKH_20200219_0_L2A.json*) that Earth Search
serves. A SAFE with several granules, as was usual until 2016, is not read. The
sensor is MSI and the default level 7.

The ID is the level, square and product discriminator:
*S2A_MSI_20220125_L1CT18LTM20220125T190036*. The time is the granule's.

The bands are 1 coastal, 2 blue, 3 green, 4 red, 5 rededge1, 6 rededge2,
7 rededge3, 8 nir, 8A nir08, 9 nir09, 10 cirrus, 11 swir1 and 12 swir2, each from
its finest file. Level 2A adds *scl*, with the role qa, *aot* and *wvp*. Missing
bands are named in a warning.

Values are reflectance, with zero as fill. Each band's scale and offset are read
from the product; one of baseline 04.00 or later that lacks the offset is refused.
Sen2Cor's own baseline, 99.99, has an offset only if its metadata lists one.

Earth Search has removed the offset from the pixels of many products, and its flag
*earthsearch:boa_offset_applied* is often wrong. So *tilecut* judges from the pixels, once
for all the bands in the folder:

- If applying the offset would put much of a band well below zero, it has been removed
  already.
- If the scene has vegetation or water, and yet without the offset nothing would be darker
  than about 0.1, it has still to be applied.
- A scene with no dark ground, such as a desert, cannot be judged so, and the flag is
  usually believed. Its tiles are provisional, with a warning, if the flag is false or the
  pixels make it unlikely. More bands may settle the matter; red, nir and swir2 help most.

Sun and view angles come from the granule's grids, the view for each band, with
detectors averaged where they overlap. With a STAC item, the grids are read from
*granule_metadata.xml* in its folder. Without that file the sun is computed, and the view is the item's
mean, if it has one.

# HLS

NASA's Harmonized Landsat and Sentinel-2, from version 1.5, as a folder of its GeoTIFFs. Giving any one of them
cuts the whole granule. The satellite is HLS, the sensor L30 or S30, and the ID holds the tile, the time and the
version, as in T19LBJT144556v20. In S30, band 8A is *nir*. Fmask is the quality band, and the angles come
from their four layers. L30's thermal bands are brightness temperatures in kelvin, which *bt* and *lst* do not use.

# MODIS

Gridded land products, as an HDF4 file or as a GeoTIFF for each layer, under the
names that they came with. The satellite is TERRA, AQUA or TERRAAQUA, and the
sensor MODIS. The date is the one in the name, which for most composites is their
first day; there is no time. The ID is the product, tile, collection
and time of production: *MOD09A1h18v040062017202035302*.

All layers of a product share one level, in every granule: B for 250 m, C for
500 m, D for 1 km and F for the climate grid. So the 1 km state of MOD09GA lies at
level C, with its bands.

Reflectances are bands 1 red, 2 nir, 3 blue, 4 green, 5 nir12, 6 swir1 and 7 swir2.
Other layers keep their names in small letters, without the resolution and period:
*ndvi*, *lai*, *lctype1*. The state and the pixel reliability have the role qa.
Land cover has the quantity *classes*, days of the year *date*, numbers of
observations *count*, and azimuths *azimuth*. Any other layer of whole numbers with
no scale or offset is taken as flags, unless it is a percentage.

Reflectances take their sun and view from the product's layers of angles, if those
were fetched, averaged over some 30 km. In a composite that is a mean of several
passes, which single pixels can be far from. MCD43 gets a vertical view and the
sun of local solar noon.

Values outside a layer's valid range are fill. A scale above 1 on a reflectance,
an index or an angle is a divisor, and is recorded as its reciprocal.

# PLAIN RASTERS

Anything else that GDAL opens is read as *decitile-rasters*(7) describes.

# SEE ALSO

*tilecut*(1), *decitile-rasters*(7), *decitile-stac*(7), *sensor.ini*(5), *tile*(5)
