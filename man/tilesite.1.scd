tilesite(1)

# NAME

tilesite - join this site to others, and run its agent

# SYNOPSIS

*tilesite* *invite* [*--address* _HOST_:_PORT_] _SITE_++
*tilesite* *link* [*--backup*] _FILE_|*-*++
*tilesite* *unlink* _SITE_++
*tilesite* *accept* _SITE_ _DIR_|_URL_|*links*|*none*++
*tilesite* *alive* _SITE_++
*tilesite* *list* [*--format* *text*|*json*]++
*tilesite* *run*++
*tilesite* *fetch* [*--timeout* _SECONDS_] [_SITE_:_COLLECTION_/_NAME_]...

# DESCRIPTION

A site is an archive with its catalogue and workers. Sites that are linked, directly
or through others, serve *tilefind --federated* and *tileorder submit --federated*.
None of them is a centre: when one is lost, the rest go on.

To join, a site needs a name (*tilecatalog set site*), a catalogue that its
neighbours can reach (*tilecatalog start --listen*), and *tilesite run*. For each
link, both ends *invite* the other and *link* with the other's invitation. A site
shares nothing and runs nothing for others until *SETTINGS* say so.
federation.md in _PREFIX_/share/doc/decitile tells how it works, and what a neighbour
is trusted with.

*list* needs a reader's access, *fetch* a worker's, and the others the catalogue's
owner; see *tilecatalog*(1).

# COMMANDS

*invite* [*--address* _HOST_:_PORT_] _SITE_
	Make a PostgreSQL role for that neighbour, and print its invitation. That holds
	a password, so send it privately. The role can hand messages to the agent, and
	cannot read tiles, orders or settings. Inviting again ends the earlier password and
	its sessions, so the link is down until the neighbour has the new invitation.

	The invitation names the address at which the catalogue listens. Give
	*--address* if the neighbour reaches it by another.

*link* [*--backup*] _FILE_|*-*
	Log in with a neighbour's invitation, and keep it in the catalogue. A link to
	any host but localhost, 127.0.0.1 or ::1 needs TLS with channel binding, which
	the archive's own server offers with no set-up.

	A *--backup* link is pinged, but joins the tree only when primary links cannot
	connect its ends. A link is a backup if either end says so. Linking again changes
	that. A site may have *degree* primary links.

*unlink* _SITE_
	Forget the neighbour's invitation and its accepted address, and take its login
	and its sessions away. It fails if a session lasts.

*accept* _SITE_ _DIR_|_URL_|*links*|*none*
	Say where that site's files may be fetched from. It need not be a neighbour.

	_DIR_ is its archive, mounted here. _URL_ is an http or https address that
	serves its archive; a login belongs in ~/.netrc, and no redirection is followed.
	*links* has the agents carry the files, which needs no server and is slower.
	*none* withdraws the address.

	If a site has no accepted address, *fetch* refuses it, and the results of federated orders
	come over the links. If it has one, those results come from that address too, so the address
	must also serve collections that are made later.

*alive* _SITE_
	Readmit a site that is *bad*. If this site had marked it bad, the mark is lifted for all
	sites. If another had, it is lifted for this site only.

*list* [*--format* *text*|*json*]
	Print the known sites, nearest first. *json* is one object a line, with *name*,
	*state* (*alive*, *bad* or *unreachable*), *link* (*self*, *primary*, *backup* or
	null), *hops*, *via* (the neighbour that leads there), *relays*, *address* and
	*reason*. It warns if *share* names a collection that does not exist.

*run*
	Run the site's agent, until it is stopped. It pings the neighbours, forwards their
	messages, answers under the settings, and sees this site's federated orders
	through. It needs the archive, and the algorithms that it allows. It follows
	changes of links and settings at once, outlasts a restart of the catalogue, and
	may be killed at any time. A catalogue has one agent.

*fetch* [*--timeout* _SECONDS_] [_SITE_:_COLLECTION_/_NAME_]...
	Bring tiles into the archive and its index, as *tilefind --federated* names them,
	from arguments or standard input. Their paths are printed once all are in place.
	A tile that is listed for several sites comes from the first that can give it.

	Each file must have the SHA-256 that its site gives over the links, and a tile
	its own checksum too. A transfer that breaks off is resumed by the next. Cut tiles
	bring their scene's record and overviews. If the archive already has a different tile of the same
	name, that is an error, and the tile is kept.

# OPTIONS

*-a*, *--archive* _DIR_
	The archive. The default is $TILE_ARCHIVE, else ./archive.

*-c*, *--catalog* _URL_
	A shared catalogue. The default is $TILE_CATALOG, else the archive's own.

# SETTINGS

Change them with *tilecatalog set*.

*site* _NAME_
	This site's name, which no other site may have. Links go by it, so after a change
	they must be made again.

*share* _COLLECTION_,...
	What other sites may find and fetch, such as tiles,ndvi-1. The default is nothing.

*relay* *yes*|*no*
	Whether neighbours may pass this site's data on. With *no*, the default, it serves
	only its own neighbours, and they do not share their copies of its tiles. It
	forwards other sites' messages either way. Going back to *no* recalls no copies.

*allow* _ALGORITHM_,...
	The algorithms that other sites may run here. They run on the cut tiles, so *share* must
	include *tiles*. The default is nothing. Allowing an algorithm also allows those that it needs
	by default, so *lai* covers *sr*. One that only a parameter brings in, as *of=lai* does, must be
	listed too. A site may fetch what its own order made, shared or not.

*guest_cores* _PERCENT_
	The share of the cores that all other sites' jobs may use together. The default
	is 50; any share above 0 is one core at least. They have no deadline here, and
	no priority above 0.

*ping* _SECONDS_, *missed* _N_
	A link is down once _N_ pings in a row have had no answer. The defaults are 30
	and 4. *missed* also sets the workers' heartbeat.

*degree* _N_
	The most links that this site has in the tree. The default is 8. Leave room for a
	backup to take over.

*hops* _N_
	How many links a message may cross. The default is 32.

*site_errors* _N_
	A site is *bad* once it has failed _N_ of its last 2 x _N_ jobs for this one,
	counting only failures that then succeeded elsewhere. The default is 5. It gets
	no more parts, and still answers searches. Its other neighbours are told. Every
	*retest* seconds it gets one of those jobs again, and is readmitted if its tiles
	are right.

*notify* _COMMAND_
	Run when a site becomes *bad*, *unreachable* or *alive* again, with that word, the
	site and a message.

# FILES

_ARCHIVE_/.fetch/
	Transfers that broke off. A later fetch removes them after a week.

# EXIT STATUS

0 if done, 1 if something failed, 2 for wrong usage.

# EXAMPLES

Two sites on one machine; the second is a new, empty archive:

```
tilecatalog start --listen 127.0.0.1:5433
tilecatalog set site zhengzhou
tilecatalog set share tiles
tilecatalog start -a kaifeng --listen 127.0.0.1:5434
tilecatalog set -a kaifeng site kaifeng
tilesite invite kaifeng | tilesite link -a kaifeng -
tilesite invite -a kaifeng zhengzhou | tilesite link -
```

Start each one's agent:

; runs until stopped
```
tilesite run
```

; runs until stopped
```
tilesite run -a kaifeng
```

Once *list* shows both as alive, fetch the red band:

```
until tilesite list -a kaifeng | grep 'zhengzhou *alive'; do sleep 1; done
tilesite accept -a kaifeng zhengzhou "$TILE_ARCHIVE"
tilefind -a kaifeng --federated -b red | tilesite fetch -a kaifeng
```

# SEE ALSO

*decitile*(7), *tilefind*(1), *tileorder*(1), *tilecatalog*(1), *tilestat*(1)
