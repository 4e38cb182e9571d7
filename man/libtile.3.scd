libtile(3)

# NAME

libtile - read and write tiles in an algorithm's program

# SYNOPSIS

; not shell
```
#include <tile.h>

cc program.c $(pkg-config --cflags --libs libtile)
```

# DESCRIPTION

*tile.h* gives the prototypes. The library does not load GDAL, never exits, and
prints nothing. A call that can fail returns NULL or false, and puts one line in
the *message* of its *TileError*. Threads may share a tile or a job in calls that
take it as const.

# JOBS

*tile_job_open*, *tile_job_close*
	Read the job that *tilerun*(1) has prepared, and free it. Texts that come
	from a job live as long as it does.

*tile_job_grid*
	The grid of the outputs: the cell, or in a scene stage that of the overviews.

*tile_job_parameter*, *tile_job_number*
	A parameter as text, or NULL; and as a number, or NaN. One that names
	ancillary data is also an input of the same name.

*tile_job_input_name*, *tile_job_output_name*
	The names that this job has, by index from 0, and NULL past the last.

*tile_job_input*, *tile_job_output*
	A path, or NULL for an optional one that is absent. A scene stage may write
	any kind of file to its outputs' paths.

*tile_job_read*(_job_, _name_, _margin_, _error_)
	Read an input with _margin_ pixels of its neighbours on each side: 0, or up
	to the manifest's margin. Each neighbour keeps its own calibration and angles.

*tile_job_write*(_job_, _name_, _tile_, _error_)
	Write an output with its provenance. *tilerun* then publishes the file as it
	is, where it would have to decode and encode any other.

*tile_job_member*
	A stack's scenes, oldest first, by index from 0, and NULL past the last. Each
	is a job with its own inputs, and is not closed.

# READING

*tile_read*, *tile_free*
	Read any one-band GeoTIFF of up to 8192 pixels a side, checking its checksum
	if it has one; and free a tile.

*tile_grid*
	Its size and place, margin included.

*tile_tag*, *tile_number*
	An item of *tile*(5) as text, or NULL; and as a number, or NaN.

*tile_get_rows*(_tile_, _measure_, _first_row_, _row_count_, _values_)
	Fill _row_count_ x _width_ floats, from the north-west, with NaN for invalid
	pixels. Working a row at a time is the fastest.

*tile_has*
	Whether the tile has what a measure needs. If not, all its values are NaN.

*tile_angles*(_tile_, _column_, _row_)
	The directions of the sun and the satellite, in degrees, or NaN. The first
	pixel's centre is 0.5, 0.5. It is far slower than the cosines below.

[[ *Measure*
:[ *Gives*
|  TILE_PHYSICAL
:  scale x stored + offset
|  TILE_REFLECTANCE
:  calibrated counts at the top of the atmosphere, or the stored toa or sr
|  TILE_RADIANCE
:  W/(m2 sr um)
|  TILE_TEMPERATURE
:  brightness temperature, K
|  TILE_SATURATED
:  1 or 0; always 0 if the limit is unknown
|  TILE_COS_SUN, TILE_COS_VIEW
:  cosines of the zenith angles, at invalid pixels too
|  TILE_COS_SCATTERING
:  likewise; -1 with the sun right behind the satellite

# WRITING

*tile_new*(_grid_, _encoding_, _error_)
	A tile that is all nodata. The encoding gives its type, scale, offset and
	stored nodata value.

*tile_put_rows*(_tile_, _first_row_, _row_count_, _values_)
	Store physical values in a tile from *tile_new*, rounded to the nearest step.
	NaN, and what the type cannot hold, become nodata. A value that would land on
	nodata moves one step. Threads may put different rows at once.

*tile_set_tag*
	Set an item of metadata, such as *QUANTITY* or *UNITS*.

*tile_write*
	Write a GeoTIFF to any path, with no provenance and no margin.

# EXAMPLE

_PREFIX_/share/doc/decitile/examples/brightness is a whole plug-in.

# SEE ALSO

*algorithm.ini*(5), *tilerun*(1), *tile*(5)
