tileinfo(1)

# NAME

tileinfo - tell what tiles are and what they were made from, or what the archive holds

# SYNOPSIS

*tileinfo* [*--format* text|json] [_TILE_...]

# DESCRIPTION

For each _TILE_, prints what it is. For a product it adds the algorithm and its
parameters, whether it is stale and why, and the tree of what it was made from. With no
_TILE_, paths come from standard input. This needs no catalogue.

With no paths at all, it lists the collections in the index, with their first and last
dates, files, size, and number of stale tiles. An empty pipe counts as no paths. So in a
script, write *tilefind ... | tileinfo -*, which prints nothing if nothing was found.

A product is stale if *tilerun*(1) would remake it; see *--stale* in *tilefind*(1).
That is unknown where its algorithm is not installed, or its cut tiles are not in this
archive.

In the tree, the layers of one job have their inputs listed once. An input may be:

*expired*
	a cut tile that *tileremove*(1) has removed;

*not kept*
	no longer in the archive, as after *tilerun --lean*;

*remade since*
	a product that is no longer the one that was used;

*damaged*
	a file whose header cannot be read.

# OPTIONS

*--format* text|json
	The default is text. JSON comes as one object a line.

*-a*, *--archive* _DIR_, *-c*, *--catalog* _URL_
	The archive and catalogue to list, as for *tileindex*(1).

# JSON

A tile has *path*, *collection*, *scene*, *time*, *cell*, *band*, *role*, *quantity*,
*units*, *provisional*, *algorithm*, *version*, *revision*, *parameters*, *stale*,
*reason* and *inputs*. An input has *name*, *fingerprint*, *state* and *inputs*. What is
unknown, or does not apply, is null.

A collection has *collection*, *algorithm*, *version*, the *parameters* that are not the
defaults, *first_date*, *last_date*, *files*, *bytes* and *stale*.

# EXIT STATUS

0 if all was shown, stale or not; 1 if something could not be read; 2 for wrong usage.

# EXAMPLES

See what the archive holds, and where one NDVI tile came from:

```
tilefind | tilerun ndvi | tileindex
tileinfo
tilefind --product ndvi --limit 1 | tileinfo
```

# SEE ALSO

*tilefind*(1), *tilerun*(1), *tileremove*(1), *tile*(5)
