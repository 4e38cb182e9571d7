tileindex(1)

# NAME

tileindex - add tiles to the catalogue, check it, or prune it

# SYNOPSIS

*tileindex* [*--tee*] [*--import*] [_TILE_|_DIR_]...

*tileindex* *--check* [_TILE_|_DIR_]...

*tileindex* *--prune* [*--force*] [_TILE_|_DIR_]...

# DESCRIPTION

Reads the header of each tile and records it in the catalogue, where
*tilefind*(1) finds it. With no operand, or for *-*, it reads paths on standard
input, one a line. It prints nothing unless something is wrong.

It commits as it goes: whenever the input pauses, and otherwise every second or
two. If it is killed, run it again. Indexing a tile twice changes nothing, even
from several tools at once; a tile that has changed gets a new entry. If the
server is restarted meanwhile, it connects again.

The record of each tile's scene is loaded too, for its footprint. *tilecut*(1)
writes records last, so they are looked for when the input pauses for a second,
and when it ends.

A _DIR_ stands for every tile and scene record below it, so *tileindex*
_ARCHIVE_ rebuilds the index. Names that start with a dot and other kinds of file
are skipped, and so is a .tif that is not named as a tile, with a warning.
Links to folders below _DIR_ are not followed.

Each run, even one with no input, also drops the entries of tiles that *tilecut*(1) and
*tilerun*(1) have removed, such as a product that has become empty. Files that were deleted
by hand need *--prune*.

The archive is *-a*, else the one that the first path lies in. One run serves one
archive.

## Tiles from other systems

Any one-band GeoTIFF of 1000 x 1000 pixels in EPSG:4326 is taken if it is named as
*tile*(5) says and lies on the cell in its name. It needs no metadata. If such
tiles are already laid out as _COLLECTION_/_LEVEL_/_ROW_/_COL_/, the folder above
is marked as an archive, unless *-a* or $TILE_ARCHIVE names another. Otherwise use
*--import*.

# OPTIONS

*--tee*
	Print each tile's path once its entry is committed.

*--import*
	First copy each tile to its address in the collection *tiles* of the archive,
	which is *-a*, else $TILE_ARCHIVE, else ./archive, and is made if need be. The
	pixels are verified. A different tile at that address is an error.

*--check*
	Change nothing, and report each file that is damaged, fails its checksum, is
	not in the index, differs from its entry, or is missing. This reads every
	pixel, and the record of each tile's scene. With no operand it covers the whole archive; give *-* to read paths on
	standard input.

	Products that are not in the index earn a single warning, and the status stays 0, since
	*tilerun*(1) does not print the intermediate ones that it makes.

*--prune*
	Drop the entries of tiles and scene records whose file is gone. It takes
	operands as *--check* does; they need not exist. A file that cannot be looked
	at, for want of permission or through an I/O error, is reported and kept.

	It drops nothing if the loss looks like storage that is not mounted:

	- *archive.ini* is missing;
	- *tiles/* or *scenes/* is missing or empty;
	- a product's folder is empty or a dead link (one that was deleted whole is
	  pruned);
	- more than half of all indexed tiles are gone, and at least eight.

*--force*
	Prune in the last three cases too.

*-j*, *--jobs* _N_
	Read _N_ files at once. The default is the CPUs that the process may use; more
	helps on network storage.

*-a*, *--archive* _DIR_
	The archive.

*-c*, *--catalog* _URL_
	A shared catalogue. The default is $TILE_CATALOG, else the archive's own; see
	*tilecatalog*(1).

# EXIT STATUS

0 if all is well; 1 if a file was bad or *--check* found a difference, in which
case the other files were still done; 2 for wrong usage.

# EXAMPLES

Index tiles as they are cut, and make and index their NDVI:

```
tilecut GF1_WFV3_*.tar.gz | tileindex --tee | tilerun ndvi | tileindex
```

Make the index agree with the files:

```
tileindex "$TILE_ARCHIVE" && tileindex --prune
```

Verify one month:

```
tilefind --from 2020-05 --to 2020-05 --all-processings | tileindex --check -
```

# SEE ALSO

*decitile*(7), *tilefind*(1), *tilecatalog*(1), *tilecut*(1), *tile*(5)
