algorithm.ini(5)

# NAME

algorithm.ini - the manifest of a Decitile algorithm

# SYNOPSIS

; not shell
```
[algorithm]
name    = greenness
version = 2
inputs  = green red
outputs = greenness
command = ./greenness.py --gain {gain} {green} {red} {greenness}

[parameters]
gain = 1.5
```

# DESCRIPTION

An algorithm is a folder that holds this file and a program in any language.
*tilerun*(1) runs the program once for each *job*: one scene in one cell. The
program writes each output as a one-band GeoTIFF on its input's grid, to the
path that it is given, and exits with status 0. *tilerun* checks the files, adds
their provenance, and publishes them.

Algorithms are looked for in each folder of *TILE_ALGORITHM_PATH*, down to two
levels below it, and then among the built-in ones. Folder names are free.
Versions live side by side; of two with one name and version, the first found is
used. Changing any file in a plug-in's folder makes its products stale. The exceptions are
hidden files, backups that end in *~*, *\_\_pycache\_\_*, and subfolders that hold another
algorithm or an archive. Symbolic links are followed, even to another algorithm, and a file
that the command names by a relative path always counts. If the program reads anything
else, list it under *files*.

The file is UTF-8. A comment is a whole line that starts with *#* or *;*. Names
of algorithms, inputs, outputs and parameters are up to 39 ASCII letters, digits
and underscores.

# [algorithm]

*name*, *version*
	The version is a whole number. Raise it when the layers, units or parameters change.
	Each version has its own collection.

*revision*
	A whole number, by default 1. Raise it when the results change although no file in
	the folder does, as after upgrading a library that the program uses. Products then
	stay in their collection but are stale, and the next run remakes them in place. Products
	record it as *ALGORITHM_REVISION*.

*summary*
	One line for *tilerun --list*.

*inputs*, *outputs*
	Lists, separated by spaces or commas. Each key may be repeated, and a line
	may end in a condition. See below.

*command*
	See *THE COMMAND*.

*margin* = _PIXELS_ [_INPUT_...]
	The named inputs, or all, come with up to 1000 pixels of the scene's
	neighbouring tiles on each side. Where there is no neighbour the margin is
	nodata, and cutting that neighbour later makes the product stale. Outputs may
	have the margin or not; it is cut off.

*other_level* = _PIXELS_ _INPUT_...
	Hand these bands or ancillary data over at their own pixel size, not on the job's grid, as
	*pansharpen* needs for its colour bands. They cover the cell and _PIXELS_ of their own pixels
	around it. A band comes from the nearest coarser level that has it, else from the job's
	own level or one of the two next finer ones.

*scope* = *tile* | *stack* | *series*, *time_margin* = _DAYS_*d*
	See *STACKS*.

*main_layer*
	The layer that others get when they name this algorithm as an input without a layer.
	It is needed only if no output has the algorithm's own name.

*overlap* = *once* | *keep*
	See *STACKS*.

*no_use* = _MESSAGE_ *if* _CONDITION_
	Scenes for which the condition holds are skipped, as are those that lack a
	band. The message says why.

*refuse* = _MESSAGE_ *if* _CONDITION_
	Scenes for which the condition holds fail with that message. If another algorithm takes
	this one as an optional input, it runs without that input.

*files*
	Files or folders that the program reads outside its own folder, such as shared
	code or a model. Changing them makes the products stale. A relative path starts
	at the algorithm's folder, and quotes keep a path together.

*tables*
	Like *files*, for Decitile's tables of constants, such as *leaf* for
	*share/decitile/tables/leaf.table*.

*sensor_files*
	Like *files*, for the files about the scene's sensor, by extension: *response* or
	*thermal*, as in *response*(5). Only the first of that name on
	*TILE_SENSOR_PATH* counts, or else the installed one. A line may end in a
	condition.

*time*
	The longest that a job may run, such as *90s*, *10m* or *2h*. The default is
	*1h*.

*memory*
	The most resident memory that a job's processes may hold together, such as
	*500M* or *2G*. The default is *4G*.

# INPUTS

[[ *Written*
:[ *Name*
:< *Meaning*
|  red
:  red
:  the scene's band with this role or name
|  4
:  4
:  its band 4
|  sr@1:red
:  red
:  a layer of another algorithm, which is made first
|  cloud@1
:  cloud
:  the layer that is named like its algorithm
|  @landcover
:  landcover
:  ancillary data
|  @climate:2
:  climate
:  one band, by name or role, of ancillary data
|  \*
:  role, or band
:  all the scene's bands
|  \*reflective
:  role, or band
:  those whose reflectance is known
|  \*thermal
:  role, or band
:  those whose brightness temperature is known
|  sr@1:\*
:  layer
:  all the layers that the algorithm gives

Without *@*_VERSION_ the newest is used. A bare word such as *ndvi* is an
algorithm if there is one of that name and it is no role of *tile*(5).

_NAME_*=* before an input renames it: *surface=sr@1:red*. *?* after it makes it
optional: *qa?*. A scene that lacks any other band or layer is skipped. A job
fails if it lacks ancillary data, or if a band is damaged or has vanished.

Ancillary data is a raster that was cut into the archive with that *--id*, at
the job's level or a coarser one, or failing that at one of the two next finer ones. The
nearest level is used, and there the date nearest the scene's; data with no date comes last.
It is resampled to the job's grid by nearest neighbour.

*{*_KEY_*}* stands for the value of a parameter, as in *{from}:red*. If *{*_KEY_*}* is a whole
input by itself, what it gives depends on the parameter's value:

- ancillary data is an input named _KEY_, interpolated bilinearly;
- an expression gives every input that it names, under the name as written;
- a number or a file gives no input.

## Conditions

; not shell
```
inputs = cloud@1 if mask=cloud
inputs = aod@1 if aod=auto and QUANTITY!=sr
inputs = red nir if from=best|toa
inputs = blue green red nir if ROLE!=qa
```

The line counts only if every test holds. A name in small letters tests a parameter. A name in
capitals tests an item of metadata from *tile*(5): *=* holds if any of the scene's bands in the
cell has one of the values, and *!=* if none has. The value *\** stands for any value. If a band
that would decide the test is damaged or has vanished, the job fails.

Two more items can be tested. *REFLECTIVE_ROLE* is the role of a band whose reflectance is
known, and *HAS_RESPONSE* is *yes* if the sensor has a *response*(5).

# OUTPUTS

Each is a layer's name. *red?* is made only if the job has an input named *red*.
*\** is one layer for each input that a *\** gave. A layer's file is named
_ALGORITHM_LAYER_, or _ALGORITHM_ if the two are the same. A layer with no
valid pixel is not published.

The output's type, nodata, scale, offset and palette are kept, and so is the
metadata that the program set, such as *QUANTITY* (by default the algorithm's
name), *UNITS* and *ROLE*. Metadata that was merely copied from an input is
dropped. Time, satellite, sensor and angles are carried over from the inputs.

# [parameters], [types], [help]

; not shell
```
[parameters]
aod          = auto
water_vapour = 2
mask         = cloud

[types]
aod          = auto | number 0 1.5
water_vapour = number 0 8 | ancillary
mask         = cloud | none

[help]
water_vapour = column of water vapour, g/cm2
```

*[parameters]* gives the defaults, and *[help]* a line for *tilerun --describe*.
*[types]* lists what a value may be:

*number* [_LEAST_ _MOST_], *integer* [_LEAST_ _MOST_]
	Passed on in the shortest form, so 0.20 and 0.2 give the same product.

*ancillary*
	*@*_ID_ or *@*_ID_*:*_BAND_.

*algorithm*
	_NAME_ or _NAME_*@*_VERSION_, and perhaps *:*_LAYER_; or a band or role.

*expression*
	As in *decitile-calc*(7).

*period*
	As in *decitile-stacks*(7).

*MM-DD*, *YYYY/YYYY*, *p0..p100*
	A day of the year; a range of years, or *all*; a percentile.

*file*
	The path of a file or folder, which the program gets as an absolute path.
	When its content changes, the products are remade in place. That includes sidecars
	such as a shapefile's *.dbf* and an ENVI *.hdr*, but not files that it refers to, as a
	VRT does. A file at another path gives another collection, like any other change of
	value. A user's relative path starts at the current folder, and a
	default's at the algorithm's. In an order, every worker must find the file at
	the same path. Among alternatives such as *file | none*, it is tried last.

*text*
	Anything, up to 4096 bytes.

Any other word stands for itself. A parameter with a type and an empty default
must be given. One with no type takes any text.

# [dependencies]

; not shell
```
[dependencies]
sr.mask     = {mask}
aod.aerosol = {aerosol}
*.mask      = none if mask=none
```

Sets the parameters of the algorithms that this one needs; *\** in place of a name means
every algorithm among its inputs that has the parameter. A line for an algorithm that is
not needed does nothing. The user's *-p sr.mask=*... overrides it. A file's
path must be absolute here, as *{folder}/table.csv* is.

# [scene]

; not shell
```
[scene]
inputs  = blue green red nir {altitude}
outputs = field
command = ./aod scene
```

A stage that runs once for each scene and level, before the jobs of its cells.
It takes the keys *inputs*, *outputs*, *command*, *sensor_files*, *time* and
*memory*. Its bands are the overviews of the whole scene, and its ancillary data comes on their
grid.

Its outputs are files of any kind and size. Every job of the scene gets them as
inputs under the same names. Other algorithms, and their scene stages, can ask
for them like layers (*aod@1:field*), which runs the scene stage alone. If
conditions leave the stage no outputs, it does not run. Results are kept under
the archive's *.cache/*, each with a checksum, and made again if they are damaged.

# STACKS

With *scope = stack* there is one job for each cell and period. Its members are
the archive's scenes that have cut tiles there, oldest first, with those of finer levels; see
*decitile-stacks*(7). Each member has its own inputs, with the *margin* if there is one. *time_margin* adds
the scenes of so many days before and after the period. A stack has no scene stage.

If its inputs are a stack's layers, its members are that stack's periods. An algorithm with *scope = tile*
that takes such layers has a job for each period, and cannot take a scene's layers beside them.

With *scope = series* the job is a stack's, and gives each output once for each step of its period. The
parameter *step*, of the type *period*, sets their length.

A scene that lacks the first input is left out, with a warning, and the product's
*LEFT_OUT* names it. One that has the first input and lacks another is an error.

Two scenes may show the same observation, as where neighbouring rows of one pass overlap; see
*OBSERVATIONS* in *tile*(5). By default the program sees each pixel of it only once. Such scenes
are consecutive members with the same number *observation*, the preferred one first. A later one
is set to nodata wherever an earlier one has any valid input. It is left out if no pixel
remains, or if it is a lower processing level of the same acquisition. With *overlap = keep* the
inputs come whole, and the program must join them itself.

A stack must have a parameter *period*, of the type *period*. If it has the parameters *start*, *satellite* and
*sensor*, they work as in *decitile-stacks*(7). A parameter *baseline* adds the same period of those years to
the members.

# THE COMMAND

The command is split into words at spaces; quotes, single or double, keep a word
together. The words are then filled in, once. No shell sees them.

[[ *Written*
:< *Becomes*
|  {red}
:  the path of that input or output, or that parameter's value
|  {in:red} {out:red} {param:red}
:  the same, where a bare name is ambiguous
|  {sr@1:red} {@landcover}
:  the same as {in:red} and {in:landcover}
|  {in:\*} {out:\*}
:  one word _NAME_=_PATH_ for each input or output
|  {folder}
:  the algorithm's folder
|  {{ }}
:  a brace

An absent input or output is empty. A parameter that names ancillary data
becomes the path of that input. In a stack, a word with an input is repeated for
each member, and in a series one with an output for each step.

A relative program is looked for in the algorithm's folder, and then, if it has
no slash, on *PATH*. A later word that has a dot and names a file in the folder,
as in *python3 greenness.py*, becomes that file's path.

The program starts in an empty folder of its own, which is removed afterwards,
so give a parameter that names a file the type *file*. It has no standard input.
What it prints is shown only if it fails. When it ends, so does every process that
it started. Its inputs have been checked against their checksums.

It gets the caller's environment, without *TILE_CATALOG*, any variable that holds
the catalogue's login, libpq's variables, whose names start with *PG*, and the keys to
providers that *decitile-stac*(7) lists or a *provider.ini*(5) names.
*OMP_NUM_THREADS* is its share of the CPUs, and *PYTHONPATH* leads to *decitile-python*(7).

# THE JOB FILE

*TILE_JOB* names a JSON file that describes the job. Programs that use
*libtile*(3) or *decitile-python*(7) need nothing else, so their command is only the program's name.

*format*, *scene*
	1, and the name of the scene or stack.

*grid*
	The outputs' *width*, *height*, *west*, *north*, *pixel_width* and
	*pixel_height*.

*parameters*, *inputs*, *outputs*
	Objects of texts; the last two give paths. These inputs have no margin.

*margin*, *neighbours*
	The margin, and for each input that has one the paths of its 3 x 3 tiles, row
	by row from the north-west, with null for those that do not exist.

*members*
	A stack's scenes, each with its *scene*, *time*, *observation* and *inputs*, and
	its *neighbours* if there is a margin.

*period*
	The first and last dates of a stack, and of each member or step that is a period.

*steps*
	Those of a series, each with its *scene*, *time*, *period* and *outputs*.

*ancillary*
	The ID of each input that is ancillary data. It is absent if none is.

# LIMITS

A manifest has at most 1 MB and 256 parameters; a key has at most 256 lines, a
list 256 words and a condition 8 tests. A plug-in's folder, and any that it names,
holds at most 20000 files, all of which *tilerun* reads when it starts.

# SEE ALSO

*tilerun*(1), *libtile*(3), *tile*(5)
