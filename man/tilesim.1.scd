tilesim(1)

# NAME

tilesim - simulate a cluster under the scheduler that production uses

# SYNOPSIS

*tilesim* [_OPTION_...] _SCENARIO_

# DESCRIPTION

Runs a load of jobs on imaginary nodes, and prints how long it took, how long
jobs waited, and what was lost to faults. The nodes decide by the same functions
as *tilework*(1), pilots come and go by those of *tilescale*(1), and sites route
by those of *tilesite*(1). It needs no archive or catalogue.

_SCENARIO_ is a file (see SCENARIO FILES), or one of these, which are installed in
_share/decitile/scenarios_ to be copied:

*mixed-cluster*
	One order of 600 jobs on twelve unequal nodes.

*unreliable-grid*
	A month on 10,000 nodes, of which 312 keep failing. The cases *light* and
	*heavy* run by default; *busy* fills 70% of the grid, and *saturated* offers
	it 120%. Each has a twin, such as *busy-blind*, that places jobs without regard to
	the nodes' reliability. The policies *fifo*, *task* and *round-robin* always do so.

*bursty-day*
	A day of satellite passes, on pilots and on fixed pools.

*many-sites*
	1,000 sites in a tree, against a central catalogue.

The same seed gives the same figures, and every policy meets the same jobs and
faults. One seed can mislead, since one very long job may set an order's end; use
*--seeds* before deciding anything.

# OPTIONS

*--policy* _POLICY_,...
	Any of *combined* (the default), *task*, *node*, *fifo* and *round-robin*, or
	*all*. *round-robin* deals jobs to the nodes in turn as they arrive, and exists
	only here. scheduling.md in _PREFIX_/share/doc/decitile explains the others.

*--case* _NAME_,...
	Run these cases of the scenario, or *all*. The default is those that are not
	optional.

*--set* _KEY_=_VALUE_
	Change a key of *[scenario]*, or with _NAME_._KEY_ one of another section,
	after any case has made its changes. May be repeated.

*--seed* _N_
	The first seed. The default is 1.

*--seeds* _N_
	Run _N_ seeds, up to 1000, and give each figure's mean with its 95%
	confidence interval, by Student's t.

*--against* _RUN_
	Also give each figure as a percentage of that run's at the same seed. _RUN_ is
	a column's heading.

*--format* text|json
	A table with a column for each run, or one object; see OUTPUT.

*-j*, *--jobs* _N_
	Simulate _N_ runs at once. The default is one for each CPU.

# SCENARIO FILES

A scenario is an INI file in UTF-8. Comments are whole lines that start with *#*
or *;*. Keys and names may be in any letter case. A time is in seconds, or has one of
the units *s*, *min*, *h* and *d*. Defaults are in brackets below.

## [scenario]

*duration*
	The run lasts at least this long, and until every job has ended. [0]

*prediction_error*
	The sigma of the log-normal error in what the scheduler is told of each job's
	length. [0]

*overhead*
	Time added to every job, at any speed. [0]

*lease*
	How long a broken node keeps its jobs. [60]

*losses*
	A job fails once it has been lost to node faults more often than this. [10, as in the
	catalogue]

Any setting of the scheduler or of *tilescale*(1) may stand here too, under the
name that *tilecatalog set* uses: *policy*, *reliability*, *node_cpu*,
*node_memory*, *node_running*, *node_waiting*, *task_time*, *task_data*,
*time_cpu*, *time_memory*, *time_disk*, *learning*, *risk*, *straggler*, *batch*,
*patience*, *cost_patience*, *half_life*, and those that start with *scale\_*.
Memory, wrong results and test jobs are not simulated, so *node_memory* and the
settings that start with *health\_* have no effect.

## [nodes NAME]

*count*, *cores*
	How many nodes, and the cores of each. [none, 1]

*speed*
	A job takes its length divided by this. [1]

*measured_speed*
	What the scheduler believes at first. [*speed*]

*cost*
	The cost of a core-hour. [0]

*fault_KIND* = _BETWEEN_ / _REPAIR_
	The mean times between faults of one kind and to repair one, such as
	*10d / 4h*. Both are exponential. A fault loses all the node's jobs.

*stall_share*, *stall_factor*
	This share of the jobs here take so many times as long. [0, 10]

## [pilots]

*min*, *max*
	As for *tilescale*(1). [0, 0]

*boot*
	The time from asking for a pilot until it takes jobs. It is not counted as cost. [0]

*time_limit*
	A pilot's life. [none]

*cores*, *speed*, *measured_speed* and *cost* are as for nodes.

## [jobs NAME]

Each such section is one order.

*count*, *per_day*, *start*
	So many jobs arrive at *start*, or at random from then on at the rate
	*per_day*. With a rate and no count, they keep coming for the *duration*.

*median*, *sigma*
	The median and sigma of the jobs' log-normal lengths, at speed 1. [none, 0]

*load*
	In place of *median*: make the jobs so long that, at their rate, they fill this
	share of all nodes and pilots.

*history*
	*no* if the algorithm has never run, so that the scheduler knows only the jobs'
	relative sizes at first. [yes]

*account*, *priority*, *deadline*, *least_cost*
	The order's owner and service level. The deadline counts from *start*, and
	*least_cost* is *yes* or *no*.

*nodes*
	Only the nodes of this name, or *pilots*, may run the jobs.

## [case NAME]

A variant, which gets a column of its own. Its lines are changes, as for *--set*.
With *optional = yes*, it runs only when *--case* asks for it. A section with no
lines is skipped, so give a case that changes nothing *optional = no*.

## [sites]

A file with this section simulates messages between sites, and has no nodes or
jobs. Requests start at random sites and times within the *duration*.

*count*
	Sites, from 2 to 3000.

*degree*, *hops*
	The most links of a site, and hops of a message. [8, 32]

*balanced*
	Each newcomer links to the oldest site that has room; with *no*, to one at
	random. [yes]

*backups*
	Each also has a backup link to an older site. [yes]

*central*
	All sites link to the first, whose catalogue answers every search. [no]

*dead*
	So many sites are down: the first, and others at random. [0]

*searches*, *orders*, *scenes*
	A search goes to every site, and an order to one; each is answered. A new scene
	is announced only to a central catalogue. [100, 0, 0]

*hop_time*, *message_time*
	The time to cross a link, and for a site to handle a message. [0.02, 0.001]

# OUTPUT

JSON has *scenario*, *seed*, *seeds*, and the first run's *policy*, *case* and
figures. With several runs, *runs* lists them all. With several seeds, a run's
*intervals* has the two ends for each figure. With *--against*, a run has
*percent_of_baseline*. A figure that does not apply is left out.

*makespan_seconds*
	When the last job ended.

*lower_bound_seconds*, *over_bound_percent*
	No schedule could end all the jobs sooner than the bound, which follows from
	the longest job and the total work.

*jobs*, *restarts*, *failed*, *copies*
	A restart is a job that was lost with its node and queued again. Copies are
	second copies of stragglers.

*mean_wait_seconds*, *p95_wait_seconds*
	From a job's arrival until its first start.

*work_core_hours*, *lost_core_hours*
	The jobs done within the *duration*, at speed 1; and time spent on attempts that
	came to nothing.

*core_hours*, *busy_percent*
	Cores held, busy or not; and how busy they were within the *duration*.

*cost*, *pilots*, *late_orders*
	The cost of the time that cores ran jobs; the pilots that were started; and the
	orders that missed their deadlines.

*order_seconds*, *order_wait_seconds*
	For each of several orders: from its start to its end, and its jobs' mean wait.

For sites, *makespan_seconds* is when the last message was handled, and the bound
when the last request began. *restarts* is 0, as nothing is asked twice.

*failed*, *reached_percent*
	Searches and orders that lack an answer; and the living sites that a search
	covers.

*search_seconds*, *request_seconds*
	The time until the last answer to a search, and until the answer to an order.

*mean_hops*, *most_hops*, *most_links*
	The hops between any two connected sites; and the most links that a site has.

*mean_messages*, *median_messages*, *most_messages*
	The messages that a site handled.

# LIMITS

A file has at most 64 sections of each kind, 100,000 nodes, 2 million cores and 10
million jobs; or 10 million answers to searches. A run stops after 200 million
events. Simulated jobs do not depend on each other, and claiming takes no time.

# EXIT STATUS

0 if done, 1 for a wrong scenario, 2 for wrong usage.

# EXAMPLES

Compare the policies:

```
tilesim mixed-cluster --policy all --seeds 200 --against fifo
```

See what avoiding unreliable nodes saves on a busy grid:

; not run: takes a quarter of a minute
```
tilesim unreliable-grid --case busy,busy-blind
```

What would twenty more nodes buy?

```
cat >ours.ini <<END
[nodes old]
count = 10
cores = 8
speed = 0.6
fault_disk = 60d / 1d

[nodes new]
count = 0
cores = 16

[jobs lai]
count = 50000
median = 20
sigma = 0.7

[case today]
optional = no

[case bought]
new.count = 20
END
tilesim ours.ini --seeds 5 --against today
```

Try a setting before giving it to *tilecatalog set*:

```
tilesim bursty-day --case elastic --set scale_idle=600 --format json
```

# SEE ALSO

*decitile*(7), *tilework*(1), *tileorder*(1), *tilescale*(1), *tilesite*(1),
*tilecatalog*(1)
