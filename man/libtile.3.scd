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

*tile.h* gives the prototypes. The built-in algorithms use nothing else. The
library does not load GDAL, and prints nothing. Threads may share a tile or a job
in calls that take it as const.

A call that can fail returns NULL or false, and puts one line in the *message* of
its *TileError*. The *code* tells apart the failures that a program may want to
act on: *TILE_ERROR_NOT_FOUND*, *\_DISK_FULL*, *\_NO_MEMORY*, *\_DAMAGED*,
*\_USAGE* and *\_OUTDATED*. All others are *TILE_ERROR_OTHER*. If there is no memory
for pixels, the call fails in this way. If a small allocation fails, the process aborts.

# JOBS

*tile_job_open*, *tile_job_close*
	Read the job that *tilerun*(1) has prepared, and free it. Texts that come
	from a job live as long as it does. Opening one also tells *malloc*(3) to keep up to
	64 MB of freed memory for reuse.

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
	Write an output with its provenance. *tilerun* can publish such a file as it is, which
	is faster: a file that was written in any other way has to be decoded and encoded again.

*tile_job_member*
	A stack's scenes, oldest first, by index from 0, and NULL past the last. Each
	is a job with its own inputs, and is not closed.

*tile_job_time*, *tile_job_observation*
	When a member was acquired, in seconds since 1970; and a number that the
	members of one observation share. A member or step that is a period has the time of its middle.

*tile_job_step*
	The steps of a series, in the same way. Each is a job with its own outputs, for *tile_job_write*.

*tile_job_period*
	The start and end of a stack, a step, or a member that is a period, in seconds since 1970. The end
	is the start of the next.

# READING

*tile_read*, *tile_free*
	Read any one-band GeoTIFF of up to 8192 pixels a side, checking its checksum
	if it has one; and free a tile.

*tile_read_rows*(_path_, _first_row_, _row_count_, _error_)
	Decode only a window of rows, or with a count of 0 only the header. The tile
	keeps its whole grid, and the other rows are invalid. A long stack fits in
	memory when it is read in windows of 50 rows, which is how tiles are stored.

*tile_read_more*(_earlier_, _path_, _first_row_, _row_count_, _error_)
	The same, but quicker, since it takes the header from an earlier window of that file.

*tile_grid*
	Its size and place, margin included.

*tile_tag*, *tile_number*
	An item of *tile*(5) as text, or NULL; and as a number, or NaN.

*tile_get_rows*(_tile_, _measure_, _first_row_, _row_count_, _values_)
	Fill _row_count_ x _width_ floats, from the north-west, with NaN for invalid
	pixels. Working a row at a time is the fastest.

*tile_get_stored*, *tile_scaling*
	The stored values, as doubles; and the gain and offset that turn them into a
	measure, or NaN if that is not linear.

*tile_kind*
	Whether the values may be blended: *TILE_CONTINUOUS*, *TILE_CODES*,
	*TILE_PRESUMED_CODES* or *TILE_AZIMUTH*. *tile_mean_azimuth* averages the last.

*tile_difference*
	Tells whether the stored values of two tiles can be mixed. It returns NULL if so, and
	otherwise what differs: the name of a tag, or "encoding".

*tile_has*
	Whether the tile has what a measure needs. If not, all its values are NaN.

*tile_angles*(_tile_, _column_, _row_)
	The directions of the sun and the satellite for this band, in degrees, or
	NaN. The first pixel's centre is 0.5, 0.5. It is far slower than the cosines
	below.

[[ *Measure*
:< *Gives*
|  TILE_PHYSICAL
:  scale x stored + offset
|  TILE_REFLECTANCE
:  calibrated counts at the top of the atmosphere, or the stored toa or sr
|  TILE_UNCORRECTED_REFLECTANCE
:  calibrated counts, not yet divided by TILE_COS_SUN; needs no angles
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

*tile_new_like*(_model_, _grid_, _error_)
	The same, stored as _model_ is, and with its quantity, role and units.

*tile_put_rows*(_tile_, _first_row_, _row_count_, _values_)
	Store physical values in a new tile, rounded to the nearest step.
	NaN, and what the type cannot hold, become nodata. A value that would land on
	nodata moves one step. Threads may put different rows at once.

*tile_put_stored*, *tile_round_stored*
	Store values as they are, except NaN; and find the nearest value that the
	tile can store, which is NaN if it does not fit or is nodata.

*tile_set_tag*
	Set an item of metadata, such as *QUANTITY* or *UNITS*.

*tile_write*
	Write a GeoTIFF to any path, with no provenance and no margin.

# SUPPORT

*tile_fail*(_error_, _format_, ...), *tile_set_error*
	Describe a failure of your own, as *printf*(3) would. *tile_fail* evaluates to false, so that you can return it.

*tile_expression_parse*, *\_input*, *\_evaluate*, *\_gives_codes*, *\_free*
	The expressions of *decitile-calc*(7), for a parameter of that type.

*tile_sensor_file*, *tile_installed_file*
	Find a file such as _GF1_WFV1.response_, as *response*(5) describes; and
	anything else under the prefix where Decitile is installed.

*tile_hash*
	The 64-bit hash that checksums and fingerprints use.

*TILE_VECTOR_CLONES*, *tile_has_avx2*
	Put the first before a static function, to have it compiled for AVX2 as well, and with
	GCC 12 or later for AVX-512. Compile with *-ffp-contract=off*, which *pkg-config* gives, so that
	all CPUs make the same pixels. Ask the second before calling vector code of your own.

# EXAMPLE

_PREFIX_/share/doc/decitile/examples/brightness is a whole plug-in.

# SEE ALSO

*algorithm.ini*(5), *tilerun*(1), *tile*(5)
