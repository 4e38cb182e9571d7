tilescale(1)

# NAME

tilescale - start workers when there is work, and let them go when there is none

# SYNOPSIS

*tilescale* *--backend* *slurm*|*local*|*command* [*--min* _N_] [*--max* _N_] [*--once*] [_OPTION_]...++
*tilescale* *--list* [*--pool* _NAME_]

# DESCRIPTION

*tilescale* keeps a pool of pilots as large as the queue needs. A pilot is a
*tilework*(1) that it has started: as a Slurm job, as a process on this host, or
on a machine that your own programs start and stop.

It runs until it is stopped, and says on standard error what it does. With
*--once* it checks the queue once and ends, for cron. All that it knows is in the catalogue, so it can
be ended at any moment: its pilots go on working, and the next run finds them. It
touches no job, process or machine that this catalogue does not record as the
pool's. A second copy for the same pool stands by until the first has ended, or
with *--once* does nothing.

Pilots get its environment, with TILE_ARCHIVE and TILE_CATALOG filled in. The
catalogue's address is never put in a command line or a job script. For pilots on
other hosts the catalogue must be a shared one, or the archive's own after
*tilecatalog start --listen*.

Pilots never get the administrator's password. If *tilescale* runs as the administrator, it
makes a worker's role for them, named pilots_HEX. That role's password is kept in
_ARCHIVE_/.pilots, in a file that only this user can read.

# GROWING

If jobs are waiting and no worker can run them, a pilot is started at once. After that, the
pool grows in steps. A step is taken when one of the four triggers under SETTINGS fires, and
at most once in *scale_cooldown*.

A step adds enough pilots to finish the waiting work within *scale_horizon*, but never more
cores than there are jobs. For example, 480 jobs of 2 seconds need 16 cores to end within the
default 60 seconds. The cores of pending pilots count towards that number, and so do those of
other workers that can run all the waiting jobs. Run times are predicted for the speed of the
pool's pilots, and a kind of job that has never run is taken to last 10 seconds. If the mean
wait stays above *scale_wait* and no pilot is pending, a step adds at least one.

Jobs that a pilot could not run are not counted: those of paused orders, and of orders that
ask for a tag that *--tags* lacks.

A pilot near its time limit takes no job that it cannot finish, and another is
started for those jobs.

# SHRINKING

Cores that have been spare throughout *scale_idle* are given up, in whole pilots.
Pending pilots go first, then machines that *--start* brought up, and then the rest in the order of
*scale_shrink*. A dismissed pilot finishes the jobs that it has started. When no
work is left at all, pending pilots are cancelled at once, and by default the pool
is empty about a minute later at most.

A pilot also leaves by itself after twice *scale_idle* with no job, unless it was
started to make up *--min*. To drain the whole pool, run with *--max 0*.

# OPTIONS

Times are such as *90s*, *10m* or *2h*.

*--backend* *slurm*|*local*|*command*
	Where pilots run; see BACK ENDS.

*--min* _N_
	Keep _N_ pilots even with no work. The default is 0.

*--max* _N_
	Have at most _N_, counting those that are pending or draining. The default is 32
	for *slurm* and 8 for *command*. For *local* it is 1, or as many pilots of
	*--cores* as the host has CPUs for.

*--once*
	Check the queue once, and end. Only failures are printed, unless standard error is a
	terminal or *-v* is given.

*--interval* _SECONDS_
	How often to check the queue; the default is 5. New work wakes an empty pool within a second.

*--pool* _NAME_
	Tells apart several pools of one catalogue, such as one for each partition. The
	default is *slurm*, *command*, or *local@*_HOST_.

*--list*
	Show the pilots of every pool, or of *--pool*, with their Slurm job or process
	and what the back end said at the last check. The state is *pending*,
	*dismissed* (before it had a worker), *working*, *draining*, *unfit* (its node is
	bad or drained), *lost* or *left*.

*--cores* _N_
	The cores of each pilot. The default for *slurm* is the CPUs of the partition's smallest node,
	up to 8; for *local*, the host's CPUs divided by *--max*; for *command*, all that
	the machine has.

*--memory* _LIMIT_
	The memory of each pilot, such as *16G*. The default is Slurm's, or that of *tilework*.

*--time* _LIMIT_
	A pilot's time limit, with a unit or as _HOURS_:_MINUTES_:_SECONDS_. The default
	is the partition's, or none. Slurm rounds it up to minutes.

*--tags* _T_,..., *--cost* _PRICE_
	Passed to *tilework*.

*--boot-time* _LIMIT_
	A pilot that has no worker so long after its start is stopped. Time in Slurm's
	queue does not count. The default is 10 minutes.

*--logs* _DIR_
	Where pilots' output goes. Slurm's nodes must mount it. The default is
	_ARCHIVE_/.pilots.

*-v*, *--verbose*
	With *--once*, say what is done.

*-a*, *--archive* _DIR_, *-c*, *--catalog* _URL_
	As in *tilecatalog*(1).

## For Slurm

*--partition* _NAME_,..., *--account* _NAME_
	Passed to *sbatch*. The defaults are $SBATCH_PARTITION and $SBATCH_ACCOUNT, else
	Slurm's. Name the partition here, and not in a script: its nodes decide the size
	of a pilot, and whether there are free cores.

*--exclusive*
	Ask for whole nodes, in place of *--cores*.

*--sbatch*=_OPTION_
	One more option for *sbatch*, as in *--sbatch=--qos=low*. May be repeated.

*--script* _FILE_
	The job script, in place of _PREFIX_/share/decitile/slurm/pilot.sh. Start from a
	copy of that.

## For machines of your own

*--start* _COMMAND_, *--stop* _COMMAND_
	Each is a program and its first arguments. Quotes group words; no shell reads it.

*--cloud-max* _N_
	With *slurm*, at most _N_ of the pilots are such machines. The default is 8.

*--cloud-after* _LIMIT_
	With *slurm*, how long a pilot may wait in Slurm's queue before *--start* is used
	instead, even though Slurm has free cores. The
	default is 60 seconds.

# BACK ENDS

*slurm*
	Each pilot is a job on one node, named *decitile-* and twelve hex digits. The
	nodes must have the archive, the plug-ins and Decitile at the same paths as this
	host. The worker is named after Slurm's node, and keeps to the allocation's cores,
	memory and time. Nodes that *tilenode*(1) has drained are excluded, and so are bad
	ones until their next test is due. Nodes with *State=CLOUD* need nothing more.

	With *--start* and *--stop* as well, pilots for which Slurm has no free cores go to
	those programs. So does a pilot that has been in Slurm's queue for
	*--cloud-after*, and so does all growth while Slurm fails and jobs have waited that
	long. *--cores*, *--memory*, *--time* and *--cost* then describe only Slurm's pilots.

*local*
	Each pilot is a process on this host, in a session of its own.

*command*
	The start program gets the pilot's name, and then options that it must pass to
	*tilework* on the new machine, along with the catalogue's address. It may return
	once the machine is on its way, or stay for as long as the worker runs. A status
	other than 0 means that the pilot has failed. Several may run at once.

	The stop program gets the name. It is run when the worker has left, has been silent
	for two leases, or is no longer expected, and also after a failed start. It is run
	again until it ends with status 0 within two minutes, so it must succeed for a
	machine that is not there. Only *tilescale* stops machines, so keep
	it running, or in cron.

# FAULTS

*tilescale* handles these by itself. For what you may have to do, see Recovery in
_PREFIX_/share/doc/decitile/operations.md.

*Slurm or a start program refuses, or does not answer.*
	This is reported once, and then every ten minutes. It is tried again after a
	second, and then at longer intervals, up to a minute. Pilots that exist go on.

*Pilots fail.*
	A pilot has failed if it ends before it has done a job, leaves waiting jobs untouched, lands
	on a bad node, or can never start, as with a time limit above the partition's. Each is
	reported with the end of its log. The first failure also goes to the *notify* command of
	*tilenode*(1), as the event *pilots* with the pool's name.

	Pilots are then started one at a time: after 5 seconds, and then twice as long each time, up
	to ten minutes. Normal growth resumes once a pilot has done a job, or has run for 30 seconds
	while it held a job or none was waiting.

*Pilots cannot run an order's jobs.*
	They lack its algorithm, or the memory or the time for a job. A warning names the
	order and the cause. It then gets only one pilot every ten minutes.

After those two faults, the delays are reset if you restart *tilescale*, or if the options that
describe a pilot, the job script, the start program or this host's plug-ins change.

*A pilot is cancelled, or its node is lost.*
	Its jobs go to others, at the latest when the lease runs out, and it is replaced if
	the work that is left needs it. A worker that outlives its Slurm job is dismissed,
	as is one whose job Slurm has forgotten in a crash. A pilot whose worker has been
	silent for two leases is ended.

*The catalogue is out of reach.*
	Nothing is started or stopped until it is back. If it is out of reach when *tilescale*
	starts, *tilescale* fails.

# SETTINGS

These are set with *tilecatalog set*, hold for all pools, and take effect at the next
check. The first four are the triggers; each can be *off*.

[[ *key*
:[ *default*
:< *meaning*
|  scale_queue
:  10
:  More jobs than this are waiting.
|  scale_queue_growth
:  10
:  The queue grows by more than this many jobs a minute.
|  scale_wait
:  60
:  The waiting jobs' mean wait is over this many seconds.
|  scale_wait_growth
:  30
:  That wait grows by more than this many seconds a minute.
|  scale_horizon
:  60
:  A step adds enough cores to end the work in this many seconds.
|  scale_step
:  16
:  The most pilots that one step starts.
|  scale_cooldown
:  10
:  Seconds between steps. Growth is measured over the same time.
|  scale_idle
:  30
:  Seconds for which cores are spare before they go.
|  scale_shrink
:  least-busy-first
:  Or largest-first.

# FILES

_ARCHIVE_/.pilots/_PILOT_.log
	What a pilot printed, for its owner alone. It is removed when the pilot ends if it
	is empty, and otherwise a week later.

_PREFIX_/share/decitile/slurm/, systemd/, cron/, cloud/
	The job script, a unit, a crontab, and start and stop programs that use *ssh*.

# EXIT STATUS

With *--once*, 0 if all went well, and 1 if a failure was reported. A service ends with
0 on SIGTERM, and with 1 if it cannot start. 2 is for wrong usage.

# EXAMPLES

Make an order with a worker that comes and goes:

```
id=$(tileorder submit ndvi --from 2014-03)
tilescale --backend local --once
tileorder wait "$id"
tilescale --list
tilescale --backend local --once --max 0
```

On Slurm:

; not run: needs Slurm
```
tilescale --backend slurm --partition short --account crops --time 2h --max 50
```

# SEE ALSO

*decitile*(7), *tilework*(1), *tileorder*(1), *tilenode*(1), *tilesim*(1), *sbatch*(1)
