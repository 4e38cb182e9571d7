tilemosaic(1)

# NAME

tilemosaic - join tiles into a GeoTIFF, a VRT, a netCDF cube or a quick-look

# SYNOPSIS

*tilemosaic -o* _OUT_.tif|.vrt|.nc|.png [_OPTION_...] [_TILE_...]

# DESCRIPTION

Joins the tiles given as arguments, or on standard input, and prints the output's
absolute path. It needs no catalogue. The output's ending chooses its format:

*.tif*
	A Cloud-Optimised GeoTIFF. Each pixel of an overview is the mean of the valid
	pixels under it, or one of them if the resampling is nearest or mode. From 2 GB
	of pixels before compression, it is a BigTIFF.

*.vrt*
	A GDAL virtual raster, which holds no pixels but names the tiles by their
	absolute paths.

*.nc*
	A netCDF cube by the CF conventions, with a variable for each band, and a time for each date. A period's time
	is its first day.

*.png*
	A quick-look; see QUICK-LOOKS.

Without *--crs* or *--resolution*, the pixels of a GeoTIFF or VRT are the tiles'
own. Across the antimeridian, longitudes run on past 180.

The output appears whole or not at all. If a tile is missing or damaged, nothing
is written and an older output stays as it was.

## Overlapping scenes

Each pixel of each band comes from the newest acquisition in which it is valid.
Among the scenes of one observation it comes from the preferred one; see
*OBSERVATIONS* in *tile*(5). Scenes are never
blended, and the order of the input does not matter. A cloud is a valid pixel; for
a cloud-free picture, make a composite with *tilerun*(1) first.

## Bands

Cut tiles with the same role, such as red, make one band, even if their sensors number it
differently, and bands keep the sensor's order. A product's layers are ordered by
wavelength, or else by name with counts, dates and flags last.
Each band is described by its role or its name.

The data type, nodata, scale, offset, units and palette are kept, as are the
calibration and provenance on which all the tiles agree. The exceptions:

- Tiles of different types get a type that holds them all. Signed bytes become
  int16.
- If tiles differ in nodata, the output is floating point with NaN for nodata.
- If a band's tiles differ in scale or offset, as Sentinel-2 does before and after
  2022, it holds physical values in floating point.
- Integer tiles without nodata give a mask. A GeoTIFF has one for all its bands,
  valid where every band is. A VRT that is warped or clipped to a region has an
  alpha band instead, by the same rule.

Tiles of different levels or collections are refused. So are different quantities
in one band, indices made from different quantities, and counts beside
reflectances. Counts with different gains are joined with a warning, and without
their calibration; pipe them through *tilerun toa* to compare them.

It warns if products that it has read are stale, or come from several revisions of
their algorithm; see *tileinfo*(1).

# OPTIONS

*-o*, *--output* _FILE_
	The file to write or replace. Its old *.aux.xml*, *.ovr* and *.msk* are
	removed.

*--bbox* _W_,_S_,_E_,_N_
	Show this box, in degrees, widened to whole pixels. Parts of it that have no
	tile are nodata.

*--region* _FILE_
	Keep the pixels whose centres lie in the polygons of a vector file, and crop
	to them. See REGIONS in *tilegrid*(1).

*-b*, *--bands* _BANDS_
	Only these bands, by name, role or layer, in this order.

*--by* *date*
	Give each UTC date its own bands, oldest first, named like *2020-05-23* or *2020-05-23_nir*. There may be
	8192 in all.

*--crs* _CRS_
	Reproject to a CRS such as *EPSG:32650*, a PROJ string or WKT. Pixels are as
	large as the level's are from north to south, unless *--resolution* is given.
	A CRS that a GeoTIFF cannot record is refused, and so for netCDF is a projection
	that the CF conventions lack. A VRT can record any.

*--resolution* _R_
	The pixel size in the units of the CRS, or with a unit, as *30m* or
	*0.01deg*. Metres and degrees are converted along a meridian. Pixel edges are
	multiples of _R_, so separate mosaics line up.

*-r*, *--resampling* *nearest*|*bilinear*|*cubic*|*average*|*mode*
	The default is bilinear; average if the pixels grow more than twofold; and
	nearest if any band holds codes or azimuths. Those are never blended, in overviews
	either.

*--range* _LOW_,_HIGH_
	The physical values at the two ends of a quick-look's colours.

*--compress* *deflate*|*zstd*|*none*
	For a GeoTIFF. The default is deflate.

*-j*, *--jobs* _N_
	Use _N_ threads. The default is one for each CPU.

# QUICK-LOOKS

A quick-look is transparent where there is no value, and is not georeferenced.
Unless *--resolution* is given, a large one is shrunk to between 1200 and 3000
pixels on its longer side, a small one is enlarged, and a scene that fills less
than a quarter of its cells is cropped. Degrees of longitude are as wide as those
of latitude; use *--crs* for true shapes.

Red, green and blue bands give true colour; failing that, nir, red and green give
false colour; three bands with no roles are taken as red, green and blue. They are
stretched to suit the picture, except plain bytes, which are shown as they are.
*-b* chooses any one band or three.

Otherwise the first band is drawn, above a legend with its name, units and dates.
Flags and palettes get a key to their classes. These quantities have fixed ramps,
so that dates can be compared:

; not shell
```
ndvi, evi, savi   -0.2 to 1        lai          0 to 6
ndwi, mndwi       -1 to 1          fvc, fapar   0 to 1
nbr               -0.4 to 0.8
```

Other ramps span the 2nd to the 98th percentile, rounded outwards. Those of slopes, anomalies and breaks
are white at zero.

# LIMITS

Memory and open files do not grow with the area. While it works, *tilemosaic*
keeps the pixels uncompressed in a hidden folder, *.partial-*_HASH_, beside the
output. After *kill -9*, the next run with that output removes the folder.

Besides the output itself, that folder needs room for:

- The pixels of every cell that has a tile, which for 16 bits is 2 MB for each band
  of each cell. Overlapping scenes and empty ground add nothing.
- With *--crs* or *--resolution*, the resampled pixels too.
- For a GeoTIFF's overviews, a third of its uncompressed pixels.

A VRT needs none of this.

A GeoTIFF that would be huge and nearly empty is refused: one whose bands together have over
2 billion pixels, and over 100 times as many as its tiles, before or after resampling. A quick-look
has at most 25 million pixels, and a mosaic at most 1024 bands. GDAL reads a VRT's
64-bit integers through doubles, which round them beyond 2^53.

# EXIT STATUS

0 if the output was written, 1 if not, 2 for wrong usage.

# EXAMPLES

A province's leaf area index:

```
tilefind --product lai --region henan.geojson |
    tilemosaic -o lai.tif --region henan.geojson
```

A scene in true colour, in false colour, and as a GeoTIFF in UTM:

```
tilecut GF1_WFV3_E89.0_N23.9_20200523_L1A0004819525.tar.gz >tiles.txt
tilemosaic -o true.png <tiles.txt
tilemosaic -o false.png -b nir,red,green <tiles.txt
tilemosaic -o utm.tif --crs EPSG:32645 --resolution 30 <tiles.txt
```

# SEE ALSO

*decitile*(7), *tile*(5), *tilefind*(1), *tilesample*(1)
