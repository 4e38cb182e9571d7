tileorder(1)

# NAME

tileorder - order products from the workers, and follow the orders

# SYNOPSIS

*tileorder* *submit* _ALGORITHM_[@_VERSION_] [*-p* _KEY_=_VALUE_]... [_OPTION_]... [*-*|_TILE_...]++
*tileorder* *submit* *-f* _FILE_ [_OPTION_]...++
*tileorder* *cut* [_OPTION_]... _SCENE_... [*--then* _ALGORITHM_]++
*tileorder* *status* | *wait* | *results* | *log* _ID_++
*tileorder* *pause* | *resume* | *cancel* | *retry* | *change* _ID_++
*tileorder* *list*

# DESCRIPTION

An order asks for an algorithm's products. It becomes jobs in the catalogue, with
those for dependencies, scene stages and stacks, and *tilework*(1) runs them on any
number of nodes. The files are those that *tilerun*(1) would make, and they are
indexed as they appear.

You can place the same order again and again, as from cron: it makes only what is new or
stale. If an earlier order of yours is about to make a product, the new order waits for it,
and takes the job over if that order fails or is cancelled. orders.md in
_PREFIX_/share/doc/decitile has the exact rule.

If you edit a plug-in while its order is open, the order stops, and *status* and *wait* say
why. Run *retry* to make the order anew with the edited code. The reason is that all products
of an order must come from the same code, so a worker takes its jobs only if the plug-in has
the same files as when the order was placed. If no worker has for an hour, the jobs fail. An
order from SQL or with *--defer* uses the code of the worker that plans it. Built-in
algorithms are less strict: after an upgrade, the new revision may finish the order.

# COMMANDS

*submit* _ALGORITHM_[@_VERSION_]
	Place an order, and print its id. With no _VERSION_, the one that is newest now is used
	throughout. The order covers the tiles that the filters select, or all tiles if there is no
	filter. You can instead give tiles as operands, or *-* to read them from standard input.
	As for *tilerun*, one tile stands for its scene in its cell. Tiles that the algorithm has
	no use for are skipped; if that leaves none, the order fails.

*cut* _SCENE_...
	Place an order to cut packages, or the packages in folders, one job each. They
	must lie in an inbox, or be the addresses of STAC items on allowed *hosts*; see
	*tilecatalog*(1). With no _SCENE_, paths come from
	standard input. A package that an order has cut already gets no job. One that
	has changed, or has new gains, is brought up to date with its *--then* products.

*status* _ID_
	Print its state and its counts of jobs, why it waits if it does, and an
	estimated finish once there is a worker and each algorithm has run before.

	It also sums up the warnings of the jobs that are done: the lines with "warning:" in their
	logs. Warnings that differ only in the scene, the cell or their numbers are grouped. The 20
	largest groups are shown, each with an example and its number of jobs.

*wait* _ID_
	Wait until it ends. The status is 0 only if it is done. It keeps waiting if the
	catalogue is away for up to ten minutes. On a terminal or with *--work*, it says why
	the order is making no progress. In a script it says so only if the order is paused, or
	if no worker has the order's code. At the end it prints the jobs' warnings, grouped as
	in *status*.

*results* _ID_
	Print the paths of the tiles that it asked for and that exist so far, those that
	were made already included. For *cut* without *--then*, they are the cut tiles.

*log* _ID_ [_JOB_]
	Print a line for each job, with the end of what it printed or why it failed.
	Failed jobs come last. _JOB_ is any part of a job's _COLLECTION_/_NAME_.

*pause* _ID_, *resume* _ID_
	*pause* starts no more of its jobs, and lets running ones finish. *resume* goes on. A full disk
	pauses an order too.

*cancel* _ID_
	End its jobs, running or not. What was made stays.

*retry* _ID_
	Queue its failed and cancelled jobs again. If the algorithm on this host has changed, as
	after you fixed a plug-in, the order switches to the new code and makes all its products anew.
	This also works on an order that has not failed but is waiting.

*change* _ID_ _OPTION_...
	Change the priority, deadline or other options under *Service level*, for an order that
	has not ended. An empty value restores the default.

*list*
	Print a line for each order, oldest first.

Only an order's owner and the administrator may pause, cancel, retry or change it.

# OPTIONS

*-a*, *--archive* _DIR_, *-c*, *--catalog* _URL_
	As for *tilecatalog*(1). With a shared catalogue, only *submit*, *cut*, *results* and
	*wait --work* need the archive.

## Placing

*-p*, *--parameter* _KEY_=_VALUE_
	As for *tilerun*. Every worker must find a parameter's file at the same path.

*--sweep* _KEY_=_VALUE_,_VALUE_,...
	Make the product with each value, in a collection of its own. Several sweeps give
	every combination, 100 at most. A comma within brackets belongs to its value.

*-f*, *--file* _FILE_
	Read the order from a JSON file, or with *-* from standard input; see *REQUESTS*.
	Options override its keys. A name that ends in .json needs no *-f*.

*-n*, *--dry-run*
	Place nothing. Print a line for each product that would be made, and why, and the
	counts on standard error.

*--defer*
	Leave the planning to a worker, as the order's first job. This host then needs
	neither the algorithm nor the archive, and wrong parameters show only in *log*.

*--federated*
	For *submit*: select among the tiles of all reachable sites, and run each part
	at the site that would finish it first, usually the one that has its data; see *tilesite*(1). The results
	come to this archive, and the order is followed and controlled like any other. Tiles
	may be given as *tilefind --federated* prints them.

	A site runs only what its setting *allow* lists. Otherwise the inputs are fetched,
	and this site's workers run the part. If a site dies, its part moves to another
	that has the data, or waits, and *status* says why. A site that does not answer
	*submit* is named on standard error, and the tiles that only it holds are left out.

	With *-n*, it prints each site's jobs and quote: the transfer, wait, run and
	expected restart times, and the cost. It needs *tilesite run*, and does not go
	with *--defer*.

*--bbox*, *--region*, *--point*, *--cell*, *--from*, *--to*, *--satellite*, *--sensor*, *--id*, *-l*, *--level*, *-b*, *--bands*, *--provisional*, *--all-processings*, *--max-cloud*, *--min-valid*, *--limit*, *--product*, *--collection*
	The filters of *tilefind*(1), which select the same tiles here. *--limit* counts
	tiles, not jobs, and *--product* means default parameters. A stack is made whole
	for every cell and period that a selected tile falls in.

## Service level

*--name* _TEXT_
	A label.

*--priority* _N_
	From -100 to 100; the default is 0. It ranks your own orders. Accounts share the
	cluster evenly, whatever their priorities.

*--deadline* _WHEN_
	A time such as 2031-05-23T18:00, in UTC unless it has an offset; the end of a
	day; or a span such as 90m, 6h or 2d. An order that would be late is favoured,
	and goes on past its deadline.

*--tags* _TAG_,...
	Use only workers that have all these tags.

*--retries* _N_
	How often a failed job is tried again, from 0 to 100. The default is 3.

*--least* *time*|*cost*
	Finish soonest, which is the default, or prefer cheap nodes.

*--account* _NAME_
	For the administrator: whose fair share the order uses. It is the catalogue role's
	by default, and cannot be changed.

## Cutting

*--then* _ALGORITHM_
	Also make this of each package, as soon as it is cut. *-p* and *--sweep* apply to it.
	Packages that the algorithm has no use for are only cut. If that is true of all, the order fails.

*-l*, *-b*, *--bbox*, *--region*, *-r*, *--resampling*, *--dem*, *--dem-datum*, *--geoid*, *--height*, *--reference*, *--nodata*, *--compress*, *--settle*, *--max-files*, *--force*, *--satellite*, *--sensor*, *--date*, *--id*, *--band-names*, *--quantity*, *--sun*, *--view*
	As for *tilecut*(1). A DEM, geoid or region must lie in an inbox too, with all the
	files that it names. Only the administrator may give *--force* or *--id*.

## Following

*--work*
	For *wait*: run the order's jobs here meanwhile, beside any workers. *-j*, *--jobs* _N_
	limits the cores, and *--tags* gives this machine's. It needs a worker's access, and
	fails if neither this machine nor any worker has the order's code.

*--timeout* _SECONDS_
	For *wait* without *--work*: give up after so long. The order goes on.

*--new*
	For *results*: only the products whose programs this order ran.

*--state* _STATE_,...
	For *list* and *log*: only those in these states. An order is *queued*, *running*,
	*paused*, *done*, *failed* or *cancelled*. A job is not paused, but may be *blocked*
	while it waits for another.

*--format* *text*|*json*
	For *status*, *list* and *log*. JSON is one object a line.

# REQUESTS

An order in a file, or from SQL, is one JSON object. Its keys are the long options of
the filters and the service level, such as "max_cloud", and these:

*algorithm*
	_NAME_ or _NAME_@_VERSION_.

*parameters*, *sweep*
	Objects by parameter, of values and of arrays of values.

*region*
	GeoJSON. In a file it may also be a path, which counts from the file's folder.

*tiles*
	An array of tiles' paths or names, in place of filters.

*cut*, *cut_options*
	An array of packages and folders, and an object of the options for cutting. The
	algorithm, if any, is that of *--then*.

A list such as "bbox" or "tags" is an array, or a text with commas. An unknown key is
an error.

# STATUS AS JSON

*id*, *state*, *name*, *owner*, *account*, *summary*, *collections*
	What it is, and where its products go.

*total*, *queued*, *running*, *done*, *failed*, *cancelled*
	Its jobs, with those of dependencies. A large order's total grows as workers find
	what its jobs need.

*ran*, *already_made*, *left_to_others*
	The done jobs whose program had to run; the products that were up to date already; and
	those that an earlier order had queued.

*waiting*, *reason*
	Why it is held up, and why it failed; else null.

*finish*, *seconds_left*
	The estimate, or null. *list* leaves these out.

*priority*, *deadline*, *tags*, *retries*, *least*
	Its service level.

*submitted*, *started*, *ended*, *core_seconds*, *cost*
	Times in UTC, and what its jobs have used.

# EXIT STATUS

0 if done, 1 if something failed, 2 for wrong usage or a wrong order. If some of the
tiles or packages given are bad, the others are ordered and the status is 1.

# LIMITS

An order has at most 5,000,000 products, or 200,000 if it is federated, and its file
128 MB. Logs, results and *retry* last as long as the setting *keep*.

# EXAMPLES

Order a product, make it here, and deliver it:

```
id=$(tileorder submit ndvi --region henan.geojson --from 2014-03)
tileorder wait --work "$id"
tileorder status "$id"
tileorder results "$id" | tilemosaic -o ndvi.tif
```

See what a sweep would take:

```
tilefind --point 113.3,34.3 | tileorder submit sr --sweep aod=0.1,0.2,0.4 -n -
```

Ingest from an inbox, as a line for cron:

```
mkdir -p inbox && tilecatalog set inbox "$PWD/inbox"
tileorder cut --settle 300 inbox --then lai
```

# SEE ALSO

*decitile*(7), *tilework*(1), *tilerun*(1), *tilefind*(1), *tilecatalog*(1), *tilestat*(1),
*tilesite*(1)
