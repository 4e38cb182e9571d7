tilesample(1)

# NAME

tilesample - time series of tiles at points and over polygons

# SYNOPSIS

*tilesample --point* _LON_,_LAT_ | *--points* _FILE_ | *--region* _FILE_ [_OPTION_...] [_TILE_...]

# DESCRIPTION

Reads the tiles given as arguments, or on standard input, and prints CSV with a
row for each place, observation and band: places in the order given, and then by
time. It needs no catalogue, and decodes only the rows of pixels that it uses.

Scenes that hold one observation, as when it was reprocessed or two rows of a pass
overlap, give one row, which names the preferred scene. Each pixel counts once; see
*OBSERVATIONS* in *tile*(5).

Values are physical: the tile's scale and offset are applied. Cut tiles that hold
a sensor's counts give counts, with the quantity *counts* and the units *DN*,
unless *--calibrate* is given.

A point takes the pixel that holds it; like a cell, a pixel holds its south and
west edges. Windows and polygons are joined across the borders of tiles.

It warns if products that it has read are stale, or come from several revisions of
their algorithm; see *tileinfo*(1).

# OPTIONS

*--point* _LON_,_LAT_
	One point, in degrees.

*--points* _FILE_
	A table of plots (see TABLES), or a vector file of points in any CRS.

*--region* _FILE_
	Statistics for each feature of a vector file, over the tiles given; see
	REGIONS in *tilegrid*(1). See *--weights* for the pixels of a polygon.
	Lines and points take the pixels
	that they touch.

*--window* _N_
	Statistics of _N_ x _N_ pixels around each point. _N_ is odd, up to 999. A
	window that leaves its tile is completed from the same scene in the archive,
	even if those tiles were not given.

*--stats* _NAME_,...
	The columns for a window or region; see *OUTPUT*. The default is *mean,std,min,max,count,pixels*, or with
	*--wide* the mean alone.

*--weights* *centres*|*coverage*|*area*
	By default a polygon takes the pixels whose centres it holds, so one smaller than a pixel may have none.
	*coverage* weighs each pixel by the exact share of it that the polygon covers, as exactextract does.
	*area* also weighs it by its area on the ground, which matters over many degrees of latitude.

*--wide*
	Give one row for each place, with a column for each date, band and statistic, such as
	*2020-05-23_nir_mean*, or *2020-05-23_nir* for a single pixel. If a date has several observations, the
	headings name the sensors or scenes too. With *--days*, if each plot matches only one date, the headings
	leave the date out.

*--days* _N_
	Keep only scenes acquired within _N_ days of each plot's or feature's date.
	Scenes have UTC dates, and a composite has that of its period's first day.

*--nearest*
	With *--days*, keep for each band only the nearest scene that has a value. Of
	two that are equally near, the earlier is kept.

*--calibrate* *radiance*|*toa*
	Turn counts into radiance, or into reflectance at the top of the atmosphere
	(for a thermal band, brightness temperature). Other tiles are unchanged.

*--encoding* _NAME_
	The encoding of a table or vector file, such as *GBK* or *UTF-16*. The default is what a vector
	file states, else UTF-8. Text that is not in that encoding is an error.

*--lon-column*, *--lat-column*, *--date-column* _NAME_
	The headings to use.

*--date-format* _FORMAT_
	How the dates are written, as for *strptime*(3): *%d/%m/%Y*, say.

*--bom*
	Begin the output with a byte order mark, without which Excel misreads
	names that are not ASCII.

*-j*, *--jobs* _N_
	Use _N_ threads. The default is one for each CPU.

# OUTPUT

The output is UTF-8, with commas and decimal points. Text that a spreadsheet would
run as a formula gains a leading apostrophe.

The place's own columns come first: *lon* and *lat*; or all those of the table; or
*feature*, counted from 1, and the feature's attributes. If your table already has a
column with one of the names below, ours gains a prefix, as in *tile_date*.

*date*, *time*
	When the scene was acquired, in UTC.

*scene*, *collection*, *level*, *band*, *role*, *quantity*, *units*, *provisional*
	What was read; see *tile*(5).

*days*
	With *--days*: the scene's date minus the plot's.

*value*
	For one pixel. It is empty if the pixel is nodata, as under a masked cloud.

*mean*, *std*, *min*, *max*
	For a window or region, in place of *value*. *std* divides by the
	pixels' whole weight. Codes, such as classes and flags, have no *mean*
	or *std*. Azimuths have the circular ones.

*median*, *pNN*
	Percentiles, such as *p10*. With equal weights they are interpolated as in numpy. For
	codes, the lower of the two values is taken.

*area*
	The area of the valid pixels, in square metres on the ellipsoid.

*classes*
	The share of each value among the valid pixels, in columns such as *class_3*, or *class_3 maize* if the
	tiles name their classes. There may be 1024, all whole numbers.

*count*, *pixels*
	*count* is the number of valid pixels; with *--weights*, a pixel that is partly covered counts as a fraction.
	*pixels* is the number in the whole window or feature, valid or not.
	*pixels* is empty for a feature that is millions of pixels tall.

A plot or feature that matches nothing keeps one row, with these columns empty,
and a warning says how many did so.

# TABLES

A file of *--points* is a table if its name ends in *.csv*, *.tsv*, *.tab* or
*.txt*, has no ending, or is *-* for standard input. It may have 32 MB and 16,384
columns. Fields are separated by commas, semicolons or tabs. Title rows above the headings and empty
rows are skipped. With semicolons, decimal commas become points.

Headings are recognised in any letter case, with or without a unit in brackets:

; not shell
```
longitude   lon, long, lng, longitude, 经度, 东经, or else x
latitude    lat, latitude, 纬度, 北纬, or else y
date        date, 日期, one such as survey_date or 调查日期, or else time
```

Coordinates are WGS 84 degrees, as *113.25*, *113,25*, *113.25E* or *113°15'00"E*.
For projected ones, make a vector file with *ogr2ogr*(1). Dates are *2020-05-23*,
*2020/5/23*, *2020.5.23*, *20200523*, *2020年5月23日* or *23 May 2020*, and a
time of day after them is dropped. Others, such as 05/06/2020, need
*--date-format*.

# EXIT STATUS

0 if done, even if nothing matched. 1 if a tile or a row of the table was bad; it
is named, and the others are still done. 2 for wrong usage.

# EXAMPLES

NDVI through the years at one point:

```
tilefind --product ndvi --point 113.3,34.3 | tilesample --point 113.3,34.3
```

Field measurements beside the nearest clear retrieval within five days:

```
tilefind --product lai --bbox 113,34,114,35 |
    tilesample --points plots.csv --window 3 --days 5 --nearest >matched.csv
```

The mean of each county:

```
tilefind --product lai --region counties.shp | tilesample --region counties.shp
```

# SEE ALSO

*decitile*(7), *tile*(5), *tilefind*(1), *tilemosaic*(1)
