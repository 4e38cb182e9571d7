tilework(1)

# NAME

tilework - run the jobs of orders on this machine

# SYNOPSIS

*tilework* [*--name* _NODE_] [*--tags* _T_,...] [*--until-empty*] [*--idle-exit* _SECONDS_] [_OPTION_]...

# DESCRIPTION

*tilework* claims the jobs that *tileorder*(1) has queued in the catalogue, makes
their products in the archive, and indexes them. Start one on each machine that
mounts the archive. It makes the same files, byte for byte, as *tilerun*(1).

It gets only jobs whose algorithms, versions and code it has, built in or on
$TILE_ALGORITHM_PATH, and whose order asks for no tag that it lacks. Plug-ins
that are added, changed or removed are noticed without a restart. It warns once of each
order that it leaves alone because its plug-in's files differ from the order's.

An idle worker sleeps until the catalogue announces work, and also asks every few
seconds. Short jobs are claimed and reported in batches. A job's tiles enter the
index in the transaction that completes it.

Each job that fails is a warning on standard error. The last 1000 bytes that a
job's program printed go into its log, which *tileorder log* shows.

# OPTIONS

*--name* _NODE_
	The node's name in *tilenode*(1): any text of up to 255 bytes. The default is
	the host's name. Workers with one name share one record of health and speed.

*--tags* _T_,...
	Names that orders may ask for, such as *gpu*, of ASCII letters, digits, dots,
	*-* and *\_*. Letter case counts. May be repeated.

*-j*, *--jobs* _N_
	Use _N_ cores. The default is the least that the CPU affinity, the control
	groups and a Slurm allocation allow.

*--memory* _LIMIT_
	The memory for all its jobs together, such as *8G*. The default is the least of
	90% of the machine's, the control groups' limit and a Slurm allocation.

*--cost* _PRICE_
	The cost of a core-hour here, in any one currency, for orders that want the
	least cost. The default is 0.

*--until-empty*
	End when no job is left that could come to this worker. It stays while such a
	job waits for another, or runs on a worker that might yet fail. It does not stay
	for a paused order, nor on a node that is drained or bad.

*--idle-exit* _SECONDS_
	End after so long with no job.

*--time-limit* _SECONDS_
	For a pilot in a batch system: take no job that is not expected to end in time.
	When a tenth of the limit is left, or 30 seconds if that is less, hand back what
	still runs, and leave. Both this and *--idle-exit* also take times such as *10m*
	or *2h*.

*--pilot* _ID_
	The pilot's job in the batch system, by which *tilescale*(1) knows it.

*-v*, *--verbose*
	Print a line for each job on standard output.

*-a*, *--archive* _DIR_
	Where this machine mounts the archive. The default is $TILE_ARCHIVE, else
	./archive.

*-c*, *--catalog* _URL_
	A shared catalogue; see *tilecatalog*(1). The default is $TILE_CATALOG, else the
	archive's own.

# SIGNALS

*SIGTERM*, *SIGUSR1*, *SIGHUP*
	Drain: hand back the jobs that have not started, let the others finish, and
	leave.

*SIGINT*, or a *SIGTERM* or *SIGUSR1* while it drains
	End the running jobs too, hand them back, and leave.

A job that is handed back uses no retry. Nor does one that fails after SIGTERM,
which batch systems send to the job's programs as well.

After SIGKILL the jobs' programs end at once. Their jobs go to other workers when
the lease runs out, or as soon as a worker of the same name starts on that host.

# CORES AND MEMORY

A job takes one core. A cut or a scene stage takes up to eight if they would be
idle, and keeps them until it ends.

For each job the worker sets aside the *memory* of its manifest, or the most that
such a job has been seen to use if that is more. It starts no job that would
bring the sum above *--memory*, or above what other programs have left free.

If the manifest gives no *memory* and no such job has run yet, it assumes 64 MB, or 512 MB
for a cut. Since that may be too little, the worker also measures its jobs five times a second. If they have outgrown
*--memory* together, it hands back the youngest.

A job fails if it exceeds its manifest's *time* or *memory* (see *algorithm.ini*(5)), or if
it alone needs more than the worker's *--memory*. A cut may take six hours.

The worker takes no new jobs while other users' load is above the setting *busy*.
That load is the number of their threads that run or wait to run on the worker's
CPUs, divided by the number of those CPUs. Processes of the worker's own user, other workers with
their jobs, and PostgreSQL do not count. Nor do processes that /proc hides.
*tileorder wait --work* never backs off.

Workers do not know of each other's limits. To run several on one machine, share
it out with *-j* and *--memory*.

# FAULTS

The worker handles these by itself. For what you may have to do, see Recovery in
_PREFIX_/share/doc/decitile/operations.md.

*The catalogue is out of reach.*
	Running jobs go on, and are reported when it is back. The worker says so once, and then
	every ten minutes, and tries again at least every five seconds. If the catalogue is out
	of reach when the worker starts, the worker fails. It gives up a connection after eight
	seconds of lost packets, or after two minutes or a lease, whichever is longer, with no
	answer.

*The worker was frozen or cut off for longer than the lease.*
	Its jobs have moved on. It ends their programs, and registers anew.

*The disk is full.*
	The job uses no retry, also if its program only crashed, and goes to another
	node. When no node has room, the order is paused. A quota or a limit on the size
	of files counts as a full disk.

# FENCING

Fencing keeps a worker that was given up for dead, and then wakes, from overwriting the
results of the worker that replaced it.

Each attempt at a job stages its files in _ARCHIVE_/.work/_WORKER_/_ATTEMPT_/,
and changes the archive only by renaming files out of that folder or into it.
Before a job runs again, the new attempt takes the old one's folder away and
leaves a plain file at its name. From then on the old one cannot publish, delete
or start, whenever it wakes up, and the catalogue drops its report. A cutter
holds the lock on its scene through that folder, and loses it in the same moment.

So workers must be able to remove each other's files: run them as one user, or
in one group with a umask of 002. The folders of workers that have died or lost
their lease are removed by the others.

# SECURITY

An order names an algorithm and its parameters. The worker checks these again,
and runs only programs that its own manifests name. It refuses a manifest's command
in which a free-text parameter would choose the program. Any other text reaches the
plug-in as the submitter typed it, so a plug-in that opens a path from a
parameter should list the allowed ones as that parameter's type.

Jobs run as the worker's user and with its environment, without the catalogue's
address and password. The password is also masked in their logs. They can still read
that user's files, such as ~/.pgpass, so install only plug-ins that you would trust
with the archive and with the worker's password.

# SETTINGS

These are set with *tilecatalog set*, and take effect without a restart.

*lease* _SECONDS_
	How long a silent worker keeps its jobs. The default is 60. Shortening it
	renews every lease, and so does a restart of the database.

*busy* _PERCENT_
	The load of other users above which workers back off. The default is 85; at 100
	they never do.

*batch* _SECONDS_
	How much work a core claims at once, if its jobs are short. The default is 0.5.

Workers also run the *notify* command of *tilenode*(1).

# ENVIRONMENT

*TILE_ARCHIVE*, *TILE_CATALOG*, *TILE_ALGORITHM_PATH*
	See *decitile*(7).

*SLURM_CPUS_ON_NODE*, *SLURM_CPUS_PER_TASK*, *SLURM_MEM_PER_NODE*, *SLURM_MEM_PER_CPU*
	Lower the defaults of *-j* and *--memory*.

# FILES

_PREFIX_/share/decitile/systemd/, _PREFIX_/share/decitile/cron/
	Units and a crontab to start from. _PREFIX_/share/doc/decitile/cluster.md leads
	from one machine to ten.

# EXIT STATUS

0 if it left in good order, whether or not jobs failed; 1 if it could not start,
or could not hand its jobs back; 2 for wrong usage.

# EXAMPLES

Make an order on this machine, and then end:

```
tileorder submit evi --from 2014-03
tilework --until-empty
```

Lend half of a workstation for the night:

; runs until stopped
```
tilework -j 4 --memory 8G --tags desk --time-limit 10h
```

# SEE ALSO

*decitile*(7), *tileorder*(1), *tilenode*(1), *tilescale*(1), *tilestat*(1),
*tilerun*(1), *tilecatalog*(1)
