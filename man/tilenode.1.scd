tilenode(1)

# NAME

tilenode - list the cluster's nodes, and drain, test and readmit them

# SYNOPSIS

*tilenode* *list* [*--format* text|json]

*tilenode* *show* [*--format* text|json] _NODE_...

*tilenode* *drain*|*alive*|*test* _NODE_...

# DESCRIPTION

A node is a name under which *tilework*(1) has run: its host's, or *--name*. The
catalogue keeps its health and speeds from one worker to the next, and forgets a
node once it has had no worker for *keep* seconds (30 days by default, and a week at least).
A bad or drained node is never forgotten.

*list*
	A line for each node: its state, the jobs that it holds, its cores, load, free
	memory and CPU speed, and the errors among its last results.

*show*
	All that is known of a node, with the jobs that it holds and the last ten that
	failed there.

*drain*
	The node finishes its running jobs and gets no more, until *alive*. Its workers
	stay; one that is started there later gets no job either.

*alive*
	Ends a drain. A bad or unreachable node is taken to be repaired: it is
	readmitted, its faults are forgotten, and its speeds are measured anew.

*test*
	Has the node's worker run a test job now, and waits for the result. A node that
	fails becomes bad, and a bad one that passes is readmitted.

Any reader may list and show. The other three are for the administrator.

# STATES

*alive*
	A worker there takes jobs.

*draining*
	Its workers take no more jobs: the node was drained, or they are leaving.

*bad*
	It gets no work until it passes a test job, or you run *tilenode alive*.

*unreachable*
	A worker has sent no heartbeat for one *lease*. Its
	jobs have gone to others. The node is alive again as soon as a worker answers.

*stopped*
	Its workers have left.

# HEALTH

A failed job counts as a node's error once it has succeeded on a node where it
never failed. So a job that fails everywhere blames no node, and neither does any
failure in a cluster of one. A node becomes bad when the errors fill
*health_errors* of its last *health_results* results: by default, five of ten.
The last healthy node is never marked bad for its errors.

A test job takes one core for about a twentieth of a second. It computes an index
whose result is known to the last bit, fills and checks 16 MB of memory, and
writes 1 MB to the archive and reads it back. It fails if any of that is wrong,
or if for half a second the CPU runs at less than *health_speed* times the speed that was
recorded for this node. CPU time is what counts, so a busy node does not seem slow. A full disk
fails the test but does not make the node bad, since the disk may be everyone's.

Every node is tested when it first joins, and then every *retest* seconds. For a
bad node that wait doubles, up to sixteen times, each time that it fails the test
or relapses. The test also measures the node's speeds, relative to a fixed reference,
and the scheduler uses them to predict run times.

These are settings of *tilecatalog*(1):

[[ *Setting*
:[ *Default*
:< *Meaning*
|  *missed*
:  4
:  Heartbeats in a *lease*.
|  *health_results*
:  10
:  The results that are looked at, up to 100.
|  *health_errors*
:  0.5
:  The share of them that makes a node bad.
|  *health_speed*
:  0.4
:  The least share of its recorded CPU speed.
|  *retest*
:  600
:  Seconds between test jobs.
|  *notify*
:  none
:  The administrator's command.

## The notify command

One of the workers runs it for each event, with three more arguments: the event,
its subject and a message. The events are *bad*, *unreachable* and *alive* for a
node, and *paused* for an order that has filled the disk. The setting is split
into words, with quotes as in *algorithm.ini*(5), and no shell sees it. A command
that runs for five minutes is ended. If no worker is left, the event waits for
the next. If a worker dies just as it starts the command, another runs it again, so an
event may rarely come twice. The command gets TILE_CATALOG without its password, and no PGPASSWORD; one
that uses the catalogue needs ~/.pgpass.

# OPTIONS

*--format* text|json
	JSON is one object a line, with *name*, *state*, *reason* (why it is bad),
	*drained*, *backing_off*, *host*, *workers*, *cores*, *jobs*, *tags*,
	*megahertz*, *memory_bytes*, *free_memory_bytes*, *load* and *other_load* (0 to
	1), *cost*, *cpu_speed*, *memory_speed*, *disk_speed*, *correction*,
	*availability*, *faults*, *results*, *errors*, *tested*, *test_verdict* (null
	for a pass) and *seen*. *show* adds *algorithms*, *held* and *failures*. What
	only a live worker can tell is null without one. Times are in UTC.

*-a*, *--archive* _DIR_
	The archive. With a shared catalogue, none is needed.

*-c*, *--catalog* _URL_
	A shared catalogue. The default is $TILE_CATALOG, else the archive's own.

# EXIT STATUS

0 if all is well; 1 for an unknown node, a failed test, or a test of a node with
no worker; 2 for wrong usage.

# EXAMPLES

Name the nodes that need a look:

```
tilenode list --format json | jq -r 'select(.state == "bad") | .name'
```

Take a node out for repair, and put it back:

```
tilenode drain node7
tilenode test node7 && tilenode alive node7
```

Have events written to the system's log:

```
tilecatalog set notify 'logger -t decitile --'
```

# SEE ALSO

*decitile*(7), *tilework*(1), *tileorder*(1), *tilestat*(1), *tilecatalog*(1)
