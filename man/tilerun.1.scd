tilerun(1)

# NAME

tilerun - make an algorithm's products, and whatever they need

# SYNOPSIS

*tilerun* _ALGORITHM_[*@*_VERSION_] [*-p* _KEY_=_VALUE_]... [_OPTION_]... [_TILE_...]

*tilerun --list*

*tilerun --describe* _ALGORITHM_ [*-p* _KEY_=_VALUE_]...

# DESCRIPTION

Runs _ALGORITHM_ on the scene and cell of each _TILE_. One scene in one cell is a *job*,
and any one of its tiles is enough to name it: given the red band, *ndvi* finds the near
infrared in the archive. Products that the algorithm needs, such as the cloud mask, are
made first, each once. With no _TILE_, or for *-*, paths are read from standard input,
and work starts as they arrive. No catalogue is needed.

The absolute path of each output is printed once it is whole and on disk, whether
it was made now or before. Paths come in the order asked for, unless a job would
hold others back for more than a few seconds. Intermediate products are kept but
not printed; *tileindex* _ARCHIVE_ indexes them. A layer with no valid pixel has no
file.

A product is remade when its inputs, its parameters or its algorithm have
changed, and only then. Inputs count by their content: a cut tile's pixels,
calibration and angles, a sensor's response, a file that a parameter names. So
cutting a scene again makes stale just what the changed tiles went into. The times
of files never count, and deleting an intermediate product makes nothing stale.
Layers that a job no longer gives are removed, as is a product whose band has
become empty.

Each run verifies the checksums of the products and cached scene stages that it finds,
and remakes those that are damaged.

Scenes that the algorithm has no use for are skipped, with one warning for
all of them. For *ndvi* those are a DEM, or any other scene that has no red or no near
infrared. Tiles at the pan band's level are skipped silently. If nothing was of use, the run fails.

Products go to the collection _NAME_-_VERSION_, with a hash added if any parameter,
a dependency's included, is not the default.

# OPTIONS

*-p*, *--parameter* _KEY_=_VALUE_
	Set a parameter. *sr.aod=0.2* sets the parameter *aod* of the dependency *sr*. Plain
	*aod=0.2* does the same, if the algorithm has no *aod* itself and only one dependency does.

*-a*, *--archive* _DIR_
	Look for the jobs in this archive. The default is the one that each tile lies
	in, else *TILE_ARCHIVE*, else *./archive*.

*-j*, *--jobs* _N_
	Run _N_ jobs at once. The default is the CPUs that the process may use. With
	fewer jobs than that, each gets more threads. If _N_ is 8 or less, built-in
	algorithms share the tiles that they decode, in up to 100 MB of memory for each job.

*-n*, *--dry-run*
	Make nothing. Print a line for each job that would run, dependencies first,
	and for each that was asked for and is up to date. A product that would be removed gets
	a line that starts with *remove*.

; not shell
```
make cloud-1/GF1_WFV1_20140329_L1A0000192449_8_497_1173: it is missing
keep sr-1/GF1_WFV1_20140329_L1A0000192449_8_497_1174: it is up to date
```

*--force*
	Run _ALGORITHM_ even where its products are up to date. Its dependencies are
	remade only if they are stale.

*--lean*
	Keep no new intermediate product: each is removed as soon as the jobs that
	wait for it are done. Those that already exist are used and left alone.
	What an interrupted run leaves under *.work/*, the next one removes.

*--time* _LIMIT_, *--memory* _LIMIT_
	Each job's limits, such as *90s*, *2h*, *500M* or *8G*, in place of its
	manifest's, which are by default *1h* and *4G*.

*--keep* _DIR_
	Leave each job that fails in a folder of _DIR_, with a script *run* that runs it again by hand. Its
	arguments go before the program, as in *run gdb --args*. It sets *DECITILE_DEBUG*, with which a plug-in
	of *decitile-python*(7) stops in the debugger.

*-v*, *--verbose*
	Pass on to standard error all that the programs print.

*--list*
	List the algorithms and their versions.

*--describe*
	Show an algorithm's inputs, outputs and parameters, its dependencies'
	parameters, and its collection.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# WAITING

A job that needs the whole scene or neighbouring tiles waits while *tilecut* is
still at work on that scene. A stack waits for the end of the input, which may
bring it more members. Input is still read meanwhile, and other jobs go on.

Several runs may work in one archive at once. Where they need the same product,
one makes it and the others wait. If an input is replaced while a job waits or
runs, its result is dropped and it is planned again, up to three times.

# FAILURES

A program that crashes, passes a limit, writes nothing or writes the wrong grid
fails its own job and those that need it. One line gives the job, the cause and
the last lines that the program printed. An earlier product stays in place, and the
other jobs go on.

A job also fails if a cut tile that it needs is damaged or has vanished, if its
ancillary data is missing, or if its code or a file that a parameter names changes
during the run.

*tilerun* may be killed at any time. Its programs and their children end with it,
a final name never holds a partial file, and the next run does what is left.

# EXIT STATUS

0 if all was done; 1 if a job failed, a path was bad or no tile was of use; 2 if
the options, the algorithm, its manifest or its parameters are wrong, and nothing
was run.

# ENVIRONMENT

*TILE_ALGORITHM_PATH*
	Folders with plug-ins, separated by colons. See *algorithm.ini*(5).

*TILE_SENSOR_PATH*
	Folders with sensors' responses. See *response*(5).

*TILE_ARCHIVE*
	See *-a*.

# EXAMPLES

From packages to leaf area index, keeping nothing in between:

```
tilecut GF1_WFV*.tar.gz | tileindex --tee | tilerun --lean lai | tileindex
```

See what would have to be made for a known aerosol depth:

```
tilefind --point 113.4,34.4 | tilerun -n ndvi -p from=sr -p aod=0.2
```

Monthly composites:

```
tilefind --bbox 113,34,114,35 --from 2014 | tilerun composite -p of=lai
```

# LIMITS

A job is planned from its cut tiles, so they must stay in the archive. Tiles from
other systems have no checksums, and are read whole on each run; they have no
scene record either, which scene stages need. Memory is checked twenty times a
second, so a program can pass its limit briefly before it is ended. Plug-ins get
no address or password of the catalogue, but run with the user's own rights, and
so can read files such as *~/.pgpass*.

# SEE ALSO

*algorithm.ini*(5), *libtile*(3), *tile*(5), *tilecut*(1), *tilefind*(1),
*tileindex*(1), and for each algorithm a page such as *decitile-ndvi*(7)
