tilestat(1)

# NAME

tilestat - show the orders, the queue, the nodes and the sites

# SYNOPSIS

*tilestat* [*--format* text|json|prometheus] [*--list-jobs* _N_]
\[*--watch* [*--interval* _SECONDS_]]

*tilestat* *--serve* [_HOST_:]_PORT_ [*--public*]

# DESCRIPTION

Prints the queue's depth and mean wait, the open orders and the last five that
ended, the tree of sites, and a tree of the nodes and their jobs. *--serve* shows
the same in a browser, with each node's history. *tileserve*(1) shows the archive.

A role that may only read is enough; see *grant* in *tilecatalog*(1). With a role
that may submit or work, *tilestat* first puts the jobs of dead workers back in the queue,
as any worker would. With *--serve* it changes nothing, whatever the role, and shows such
jobs as ready. After *tilecatalog stop*, *--serve* and *--watch* wait until something
else starts the catalogue.

A job is *ready* if it waits for a core, *blocked* if it waits for other jobs, and
*paused* if its order is. The mean wait is how long the ready jobs have waited so
far.

In an order's bar, *#* is done and *x* has failed. The first 20 open orders with no
job running say what they wait for.

A node's line gives its state (see *tilenode*(1)) and its jobs and cores. Its free
memory is what its jobs and other programs leave, out of what its workers may use. The
figures for CPU, disk and network are the whole machine's. Amounts are bytes, in powers of 1000.

# OPTIONS

*--format* text|json|prometheus
	The default is text. See *JSON* and *METRICS*.

*--list-jobs* _N_
	List up to _N_ jobs of each node, the oldest first. The default is 4.

*--watch*
	Show the status again and again, until interrupted. On a terminal the text is
	redrawn in place; if it does not fit, jobs, stopped nodes and ended orders are
	left out first. JSON comes as one object a line. If the catalogue goes away,
	*tilestat* says so and keeps trying.

*--interval* _SECONDS_
	How often to watch. The default is 2.

*--serve* [_HOST_:]_PORT_
	Print the page's address, and serve it until SIGINT or SIGTERM. The default
	host is 127.0.0.1. Write an IPv6 address in brackets. Port 0 takes any that is
	free.

*--public*
	On loopback, let the machine's other users see the page too.

*-a*, *--archive* _DIR_
	The archive. A shared catalogue needs none.

*-c*, *--catalog* _URL_
	A shared catalogue. The default is $TILE_CATALOG, else the archive's own; see
	*tilecatalog*(1).

# THE PAGE

It updates itself every two seconds, follows the browser's light or dark scheme,
and loads nothing from elsewhere. What you choose on it is kept in its address,
which can be bookmarked, and Back undoes a choice. While the catalogue is away, or an
answer takes over four seconds, it dims and says why.

*Cluster*
	The catalogue is at the centre, and the nodes are on rings around it. A live
	node's colour tells its CPU load; each other state has a colour and a shape of
	its own. Nodes whose names differ only in their last number, such as gpu01 and
	gpu02, share a wedge, and a branch of the *Tree*. Search by name, host or tag,
	or click a state, to pick some out. Click a node for its jobs, its failures and
	up to two hours of history.

*Orders*
	Click one for its stages, its warnings, and its latest 100 failures with their
	logs. Jobs that have failed and are to be tried again are listed apart.

*Map*
	A link to port 8080 of the same host, where *tileserve*(1) may be running.

*Sites*
	The tree of sites from this one outwards, with the links that are in reserve
	or down. It appears once there is a link; see *tilesite*(1).

*Events*
	The latest 20 events that were raised for the *notify* command, and the listed
	orders that have failed.

## Who can see it

The page shows the orders and the failed jobs' logs. It asks for
no password, and has no TLS. On loopback it answers only the user who started it,
unless *--public* is given; */metrics* is open to all. On any other address, anyone
who can connect sees it.

From another machine, use *ssh -L 8081:localhost:8081*, or a proxy that asks for a
password. A proxy that runs as another user needs *--public*. It may serve the page
under any path that ends in a slash.

On loopback, the server refuses a request whose Host header names anything but
localhost or a loopback address, so that other web sites cannot read the page through
your browser.

# ROUTES

Only GET and HEAD are answered. An error has a status of 400 or more, and the body
{"error": _MESSAGE_}; 503 means that the catalogue is not answering.
The server holds 400 connections at once, drops one that is silent for 10 seconds,
and takes requests of up to 32 kB. It reuses an answer for a second,
or for four times as long as it took, so more
browsers add no load on the catalogue.

*/*
	The page.

*/metrics*
	See *METRICS*.

*/api/status*
	See *JSON*.

*/api/node?name=*_NODE_
	A node as in the status, with its speeds, *running* (up to 500 jobs),
	*failures* and *history*.

*/api/order?id=*_ID_
	An order as in the status, with *stages*, *warnings* and *failures*. *retrying*
	counts the jobs that have failed and get another try, and *retries* lists them.

# JSON

One object. Times are in UTC, rates in bytes a second, and loads from 0 to 1. What
is unknown is null.

*time*, *site*
	The catalogue's clock, and this site's name.

*queue*
	The jobs that are *ready*, *blocked*, *paused* and *running*;
	*mean_wait_seconds*; *done_per_second*, over the last minute.

*open_orders*
	How many are *queued*, *running* and *paused*.

*orders*
	Up to 200 open orders, and the last 20 that ended: *id*, *name*, *owner*,
	*product*, *state*, *reason*, *waiting*, *priority*, *tags*; the jobs' *total*,
	*queued*, *running*, *done*, *failed* and *cancelled*; *mean_wait_seconds*,
	*run_seconds*; *submitted*, *started*, *ended*, *deadline*.

*nodes*
	*name*, *state*, *reason*, *host*, *tags*, *workers*, *cores*, *jobs*,
	*cpu_load*, *other_cpu_load*, *memory_bytes*, *free_memory_bytes*,
	*disk_read_rate*, *disk_write_rate*, *network_in_rate*, *network_out_rate*,
	*seen*, and *running*: jobs with *order*, *collection*, *subject*, *seconds*,
	*predicted_seconds*, *is_copy*, and *has_moved* if another node lost or failed it.

*sites*, *links*, *site_agent_runs*
	Sites have *name*, *state*, *reason*, *is_self*, *link*, *hops*, *parent* and
	*heard*. Links have the sites *a* and *b*, *is_backup*, *is_up* and *in_tree*.
	Both are out of date unless *tilesite run* is running.

*notices*
	The latest events: *time*, *event*, *subject*, *message*.

# METRICS

All are gauges, and their names start with *decitile\_*. A value that is unknown is
left out. The *order* and *node* metrics cover the orders and nodes of the JSON.

*queue_jobs*{state}
	The jobs that are ready, blocked, paused and running.

*queue_mean_wait_seconds*, *queue_done_jobs_per_second*
	As in the JSON.

*orders*{state}, *nodes*{state}, *sites*{state}
	How many are in each state, even if none is. Only open orders count.

*order_info*{order,name,product,state}, *node_info*{node,state}, *site_info*{site,state}
	Always 1.

*order_jobs*{order,state}, *order_mean_wait_seconds*{order}
	An order's jobs, and the wait of those that are ready.

*node_cores*{node}, *node_jobs*{node}
	What its workers offer, and hold.

*node_cpu_ratio*{node}, *node_other_cpu_ratio*{node}
	The share of its CPUs in use, and in use by others than its workers.

*node_memory_bytes*{node}, *node_free_memory_bytes*{node}
	What its workers may use, and how much of it further jobs may take.

*node_disk_read_bytes_per_second*{node}, *node_disk_write_bytes_per_second*{node}
	The traffic of its disks.

*node_network_in_bytes_per_second*{node}, *node_network_out_bytes_per_second*{node}
	The traffic of its network.

*site_agent_up*
	1 while *tilesite run* is running, else 0.

# EXIT STATUS

0 if the status was shown, whatever it is; 1 if the catalogue could not be read at
the start, or the port was not free; 2 for wrong usage.

# EXAMPLES

Name the nodes that need attention:

```
tilestat --format json |
	jq -r '.nodes[] | select(.state == "bad" or .state == "unreachable") | .name'
```

Write the metrics for node_exporter's textfile collector, from cron:

```
tilestat --format prometheus >decitile.tmp && mv decitile.tmp decitile.prom
```

Serve the page at http://127.0.0.1:8081/, and the metrics at /metrics:

; runs until stopped
```
tilestat --serve 8081
```

# SEE ALSO

*decitile*(7), *tileorder*(1), *tilenode*(1), *tilework*(1), *tilesite*(1),
*tilecatalog*(1), *tileserve*(1)
