decitile-python(7)

# NAME

decitile-python - archives as xarray cubes, and plug-ins as functions

# SYNOPSIS

; not shell
```
import decitile

cube = decitile.load(product="lai", bbox=(113, 34, 114, 35), start="2020-03", end="2020-09")
cube.lai.mean("time").plot()
```

# INSTALLING

*make install* and the Debian package put it where *python3* looks. For another environment, run
*pip install ./python* in the checkout. It needs numpy and rasterio; *load* also needs xarray and dask,
and a search needs *tilefind* on *PATH*. Plug-ins can always import it.

# CUBES

*decitile.find*(_FILTER_=_VALUE_, ...)
	Returns the paths of tiles. The filters are the long options of *tilefind*(1), as in *max_cloud=20*,
	*bands=["red", "nir"]* or *stale=True*. *start* and *end* stand for *--from* and *--to*, and
	*parameters* is a dict for *-p*.

*decitile.load*(_FILTER_=_VALUE_, ...), *decitile.load*(_PATHS_)
	Returns a lazy *xarray.Dataset* on *time*, *lat* and *lon*, with a variable for each layer or role. It
	holds physical values, with NaN for nodata; cut counts stay counts. *bbox* crops the cube, and may also
	be given with _PATHS_. Other filters give whole cells.

Each chunk is one cell at one time, and is read, and checked against its checksums, when it is needed. So
a cube may be far larger than memory. rioxarray knows its CRS. Across the antimeridian, longitudes run on
past 180.

Scenes from one pass of a satellite share one *time*. For a composite or a smoothed step, *time* is the period's
first day. The coordinate *middle* gives its middle, against which a smoothed value should be plotted, and
*scene* gives its name. A single undated raster has no *time*.

Tiles of several levels are averaged onto the coarsest, and codes and azimuths come from each pixel's centre. *load* raises
*decitile.Error* if a search finds nothing, or if the tiles of one variable differ in collection, quantity or
units, or in what an index was made from. It warns if a search finds stale products.

# PLUG-INS

; not shell
```
@decitile.algorithm
def greenness(green, red, gain):
    return gain * (green - red)
```

The manifest says *command = python3 greenness.py*; see *algorithm.ini*(5). If the file is imported, as by a
test, nothing runs, and you can call the function yourself.

## Arguments

Each argument's name says what it receives:

an input
	An array of physical values, with NaN for nodata and with the manifest's margin. In a stack it has a first axis
	for the members. Give an optional input a default. An argument such as \*\*others takes all other inputs.

a parameter
	A number if it looks like one, else text. An annotation *str*, *int* or *float* decides it.

*times*, *steps*
	The times of a stack's members, and the middles of a series' steps, as numpy's datetime64.

*grid*
	The job file's *grid*, as a dict.

## Results

The function returns an array, with the margin or without, or a dict of them by the outputs' names. In a series,
each has a first axis for the steps. They are stored as float32. NaN, infinities and masked values are nodata.

A pixel is also nodata if all the inputs from scenes are nodata there. If the function returns integers or
booleans, which cannot carry NaN, a pixel is nodata if any of those inputs is.

*decitile.Layer*(_VALUES_, *units*=, *quantity*=, *classes*=)
	An output with its meaning. *classes* is a dict from each code, 0 to 254, to a name or to a name and a
	colour, as in *{1: "wheat", 2: ("maize", "#ffcc00")}*. The names reach legends and *tilesample*'s headings.

The decorator takes the same three keywords, for all outputs, and two more:

*rows*=_N_
	Call the function for so many rows at a time, so that a long stack fits in memory. A whole plane takes 4 MB.

*fills*=*True*
	Keep the results where the inputs have no value, as a filler of gaps must.

## Failures

*tilerun* prints the whole traceback of the first job that fails. With *--keep* _DIR_ it also leaves a script
that runs the job again, and stops in *pdb* at the exception.

# SEE ALSO

*tilefind*(1), *tilerun*(1), *algorithm.ini*(5), *decitile-stacks*(7)
