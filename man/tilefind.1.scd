tilefind(1)

# NAME

tilefind - print the indexed tiles that match

# SYNOPSIS

*tilefind* [_OPTION_]...

# DESCRIPTION

Searches the catalogue and prints the path of each tile that passes every
filter. It finds what *tileindex*(1) or a worker has indexed.

It prints one collection: the cut tiles, unless a product is named. The order is
by level code, row, column, date, satellite, sensor, ID and band, whatever the
order of indexing. If nothing matches it prints nothing, in every format, and the
status is 0.

## Superseded processings

When a provider has processed one acquisition twice, only the newer is listed; see
*OBSERVATIONS* in *tile*(5). *--id* and *--all-processings* list both.

This is decided tile by tile. An older tile is hidden only if the newer scene has a tile of
the same collection, level, cell and band, which covers as much of the cell, to within 5%
of its area. So the older one is still listed where the newer was not cut, or has no such
product yet. Level 2 never hides level 1, and one site's tiles never hide another's.

Filters do not bring the older tile back: if the newer has too much cloud, neither is
listed.

## Searches that cannot be answered

Where an empty or short list would mislead, *tilefind* prints what it has found and then
fails. That happens in three cases:

- A name is probably misspelt: no indexed tile, sensor file or installed algorithm has that
  product, collection, parameter, band, satellite or sensor. With *--id*, the satellite and
  sensor are not checked.
- A matching product is in the archive but not in the index. For example, *tilerun lai* also
  makes *sr*, but does not print it for *tileindex*. Run *tileindex* _ARCHIVE_ to add it.
  This check covers up to 500 cells, and gives running tools 15 seconds to index their tiles.
- The archive has cut tiles, and none is in the index.

With *--federated* these are only warnings, and appear only if nothing was found.

# OPTIONS

## Place

Give at most one of the first four.

*--bbox* _W_,_S_,_E_,_N_
	Cells whose interior the box meets; touching an edge is not enough. W greater
	than E crosses the antimeridian.

*--region* _FILE_
	The same for a vector file that GDAL reads, in any CRS. Points and lines
	select the cells that hold them.

*--point* _LON_,_LAT_
	The cell of each level that holds the point. A cell holds its south and west
	edges.

*--cell* _CELL_
	One cell, such as 8_497_1173.

*-l*, *--level* _LEVEL_
	One level; see *tilegrid*(1). The default is all.

## Time and source

*--from* _DATE_, *--to* _DATE_
	YYYY, YYYY-MM, YYYY-MM-DD or YYYYMMDD; both ends are included. They test the
	UTC date in the tile's name, which for a composite is its period's first day.
	Undated tiles match neither.

*--satellite* _S_, *--sensor* _S_, *--id* _ID_
	Fields of the name, such as GF1, WFV3 and L1A0004819525. Each takes a list with
	commas, and may be repeated. Punctuation is ignored, and so is letter case except
	in IDs: gf-1 is GF1. The aliases in *sensor.ini*(5) work as for *tilecut*(1), so
	Landsat8 and LC08 are L8.

*--all-processings*
	Also the scenes that a newer processing supersedes.

*-b*, *--bands* _BAND_,...
	Band names (3, B03, 8A, sr_red), roles (red) or a product's layers, in any letter
	case.

## Quality

*--max-cloud* _PCT_
	At most this much cloud. The figure is that of the scene's *cloud* product in the same
	cell, if it is indexed, or the tile's own *CLOUD_FRACTION*. With neither, it is the
	provider's figure for the whole scene. A tile whose cloud cover is unknown
	is left out, unless _PCT_ is 100.

*--min-valid* _PCT_
	At least this share of valid pixels. A tile from another system, which does
	not record its share, is left out unless _PCT_ is 0.

*--provisional*
	Only tiles whose gains or place are in doubt, or that were made from such tiles; see
	*PROVISIONAL* in *tile*(5).

*--stale*
	Only products that *tilerun*(1) would remake with the algorithms and sensor files
	of this host, as after new gains, a new revision or a late scene. With no product
	or collection named, it looks in all of them. The first such search is slow, since it plans
	each product's job. The answers are then cached in the archive until a product, its inputs
	or its algorithm change. It reads only headers, and so does not notice damaged pixels.
	A warning counts the tiles that cannot be remade here.

## Collection

*--product* _NAME_[@_VERSION_]
	What *tilerun*(1) made with this algorithm and its default parameters. With no
	version, the newest that has such tiles in the index. The algorithm need not be
	installed.

*-p*, *--parameter* _KEY_=_VALUE_
	The product that was made with these parameters, and the defaults for all others. As
	for *tilerun*, a key may belong to an algorithm that the product depends on. Numbers compare as numbers. A
	single word may be in any letter case, and an exact match is preferred. Other
	values compare letter for letter. A key that no tile of the product has is an
	error.

*--collection* _NAME_
	A collection by its folder's name. *tilecatalog status* lists them, with their
	parameters.

## Other sites

These need *tilesite run*; see *tilesite*(1).

*--federated*
	After this site's tiles, list those that each reachable site shares, in the order
	of the sites' names, as _SITE_:_COLLECTION_/_NAME_. A tile that two sites hold is
	listed for both. *--product* gives the newest version that any site has. Each site
	that does not answer is named on standard error. One whose *relay* is *no*, the
	default, shares with its own neighbours only.

*--fetch*
	Bring the other sites' tiles into the archive and its index, as *tilesite fetch*
	does, and then list the matching tiles here. Implies *--federated*. Files come only
	from an address that *tilesite accept* has given for their site: a folder, a web
	server, or the links.

*--timeout* _SECONDS_
	How long to wait for each answer of a site. The default is 20. A site that is known
	to be unreachable is not waited for.

*--strict*
	Exit with status 1 if a site did not answer.

## Public catalogues

*--stac* _URL_
	Search the collection that *--collection* names in this STAC API, and print its items'
	addresses, for *tilecut*(1). See *decitile-stac*(7).

## Output

*--limit* _N_
	Only the first _N_ tiles.

*--count*
	Print the number of tiles instead.

*--format* *paths*|*csv*|*json*|*geojson*|*stac*
	See *FORMATS*. The default is *paths*.

*-a*, *--archive* _DIR_
	The archive. The default is $TILE_ARCHIVE, else ./archive. Paths are printed
	under it, so each host sees its own mount point.

*-c*, *--catalog* _URL_
	A shared catalogue. The default is $TILE_CATALOG, else the archive's own; see
	*tilecatalog*(1).

# FORMATS

*json* is one object a line, *csv* a heading and one row a tile, and *geojson* a
FeatureCollection of the cells' outlines. All three have these fields; an unknown
value is null, or empty in CSV. Later versions may add fields at the end.

; not shell
```
path collection scene satellite sensor date time id
cell level row col west south east north
band role layer quantity units cloud_percent valid_fraction
provisional data_type nodata scale offset bytes checksum
```

In CSV, text that a spreadsheet would run as a formula gains an apostrophe.

*stac* is a FeatureCollection of STAC 1.0 Items with the projection, eo and raster
extensions. An Item is one scene in one cell of one level, and its *collection* is the
archive's. A composite has its period as start and end, and an undated raster spans
all time.

An asset's key is its layer or role, so *red* is red for every sensor. A band with
neither is keyed by its name. If that name is a number, the satellite and sensor are put
before it. The band's own name is in *decitile:band*. Pixels are as stored: apply each
asset's *scale* and *offset*, which odc-stac leaves to you. Cut tiles may hold counts,
so to compare sensors list a product such as *toa*.

GDAL's STACIT driver opens the file as a mosaic, with a subdataset for each band
if there are several. It reads 1000 Items unless given *-oo MAX_ITEMS=*_N_.

# EXIT STATUS

0 if the search was answered, even with nothing; 1 if it could not be, or a fetch
failed; 2 for wrong usage.

# EXAMPLES

NDVI of everything since March 2014 in a box:

```
tilefind --bbox 113,34,114,35 --from 2014-03 | tilerun ndvi | tileindex
```

One variant of a product:

```
tilefind --product lai -p aod=0.2 --point 113.3,34.3
```

The red band of a month as one raster:

```
tilefind --from 2020-05 --to 2020-05 -b red --format stac > red.json
gdalinfo red.json
```

Bring tiles up to date once their year's gains are published:

```
tilefind --provisional --all-processings | tilecut --recalibrate | tileindex
```

# SEE ALSO

*decitile*(7), *tileindex*(1), *tilecatalog*(1), *tilerun*(1), *tilesite*(1), *tile*(5)
