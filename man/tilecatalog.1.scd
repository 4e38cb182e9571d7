tilecatalog(1)

# NAME

tilecatalog - look after the catalogue and its server

# SYNOPSIS

*tilecatalog* *init* [*--take-over*]++
*tilecatalog* *start* [*--listen* _HOST_:_PORT_] [*--data* _DIR_]++
*tilecatalog* *stop* | *status* | *url* | *migrate*++
*tilecatalog* *dump* [_FILE_] | *restore* [_FILE_]++
*tilecatalog* *get* [_KEY_] | *set* _KEY_ _VALUE_++
*tilecatalog* *grant* [*--renew*] _ACCESS_ _ROLE_ | *revoke* [_ACCESS_] _ROLE_ | *roles*

# DESCRIPTION

The catalogue is a PostgreSQL database with PostGIS. The tools use the shared one
that *-c* or $TILE_CATALOG names, or else the archive's own. A catalogue belongs to one
archive, by the UUID in *archive.ini*, and refuses any other. A tool that finds a
shared server in the middle of a restart waits up to a minute for it.

A new catalogue first indexes the tiles that its archive holds. The first tool to open
it does that, and others wait; if that tool is killed, the next starts again. Until that is done, roles
that cannot write to the index get an error.

The archive's own catalogue needs no set-up. It is a private server in
_ARCHIVE_/.catalog/, on a Unix socket that only its owner can reach. The first
tool to need it creates and starts it, and it stops a minute after its last
client. It needs PostgreSQL 14 or later and PostGIS to be installed. A process
shown as *tilecatalog keep* looks after it; that is not for use by hand.

It recovers by itself from a crash, and goes with the archive when that is moved
or copied. Stop it before copying. Only the host that created it may run it;
other hosts need *start --listen* there, and TILE_CATALOG.

PostgreSQL refuses to run as root. For root it runs in a user namespace; where
those are forbidden, and always with *--listen*, it runs as the user *postgres*,
who is given the data folder. On another user's catalogue, root runs it as that
user.

# COMMANDS

*init* [*--take-over*]
	Make the archive and its own catalogue now. For a shared catalogue, make its
	tables and bind it to the archive, if there is one; otherwise the first
	*tileindex* binds it. Harmless if repeated.

	*--take-over* claims the archive's own catalogue for this host. Use it when the
	host was renamed or the disk moved, never while the other host runs the server.

*start* [*--listen* _HOST_:_PORT_] [*--data* _DIR_]
	Start the archive's own server, and keep it running until *stop*. After a
	crash or a reboot, the next tool on this host starts it in the same way.

	*--listen* also serves that address, such as 0.0.0.0:5433 or [::1]:5433, with a
	password that *url* prints and that stays the same from start to start. If the
	server is already running with other options, it is restarted. It offers TLS, with
	data/server.crt and data/server.key, which it makes if there are none.

	*--data* keeps the server in _DIR_ from now on, for an archive on network
	storage. _DIR_ must be new or empty. The settings, orders and roles move, and the
	index is rebuilt from the archive.

*stop*
	Disconnect its clients and stop it. Tools then start it on demand again,
	without listening.

*status*
	Print lines of _name_: _value_. The first is *server:* with *running*,
	*stopped* or *not answering*; the status is 0 for each. A running server adds
	its versions and its collections. Asking neither starts the server nor keeps it
	running.

*url*
	Print the address for *psql*, QGIS or TILE_CATALOG, starting the server if need
	be. If it listens, the address holds the password. If the socket's path is long
	or odd, the address goes through a link in /tmp/decitile-_UID_/.

*migrate*
	Bring a shared catalogue's tables up to this version of Decitile, wholly or not
	at all. An archive's own is migrated by any tool. Tools refuse a catalogue that
	a later version has migrated. It also gives every role its rights anew.

*dump* [_FILE_]
	Write the index, the settings, the orders and the roles, as they are at one
	moment, to _FILE_ or standard output. Other tools can go on working. It holds
	hashes of the roles' passwords, and the passwords for other sites, so only its
	owner may read _FILE_.

*restore* [_FILE_]
	Replace the catalogue's contents with a dump from _FILE_ or standard input, wholly or not at all. The
	dump may come from any version of PostgreSQL, and from this or an earlier version
	of Decitile. One that is cut short or is another archive's is refused.

*get* [_KEY_]
	Print a setting's value, or every key and value.

*set* _KEY_ _VALUE_
	Change a setting.

*grant* [*--renew*] *reader*|*submitter*|*worker* _ROLE_
	Give a PostgreSQL role that access; see *ACCESS*. A role that does not exist is
	made, with a random password, and its address for TILE_CATALOG is printed, this
	once. *--renew* gives such a role a new password and prints the address again.

*revoke* [_ACCESS_] _ROLE_
	Take that access away, or all. It holds at once, for open connections too. A
	role that *grant* made can no longer log in once it has none. Its orders go on.

*roles*
	Print each role and its kinds of access.

# OPTIONS

*-a*, *--archive* _DIR_
	The archive. The default is $TILE_ARCHIVE, else ./archive. A shared catalogue
	can be looked after with none.

*-c*, *--catalog* _URL_
	A shared catalogue, as postgresql://_USER_@_HOST_:_PORT_/_DATABASE_ or any other
	form that libpq reads. Keep the password in ~/.pgpass or TILE_CATALOG: on a
	command line, others can see it for an instant. *start* and *stop* always act on
	the archive's own.

# SETTINGS

*idle* _SECONDS_
	How long the archive's own server waits for another client. The default is 60.

*lease* _SECONDS_
	How long a silent worker keeps its jobs. The default is 60.

*keep* _SECONDS_
	How long ended jobs and their logs are kept, and so an order's results. The
	default is 2592000, which is 30 days.

*inbox* _DIR_,...
	The full paths of the folders that *tileorder cut* may read, the same on every
	node. There are none by default.

*hosts* _HOST_,...
	The hosts from which *tileorder cut* may fetch STAC items and their assets, as for
	*--allow-host* of *tilecut*(1). There are none by default.

*confine* *yes*|*no*
	Whether workers cut with *tilecut --confine*, so that a package cannot make them
	read outside the inboxes. The default is yes. Say no only on kernels without
	Landlock, and only if all who can write to an inbox are trusted.

The other settings are described on these pages:

[[ *tilework*(1)
:< *busy*, *batch*
|  *tilenode*(1)
:  *notify*, *missed*, *retest*, *health\_*...
|  *tilescale*(1)
:  *scale\_*...
|  *tilesite*(1)
:  *site*, *share*, *relay*, *allow*, *ping* and more
|  scheduling.md in _PREFIX_/share/doc/decitile
:  *policy* and its weights

Every reader can see the settings, so keep secrets out of *notify*.

# ACCESS

The catalogue's owner, whose address *url* prints, is its administrator and may do
everything. Others reach the archive's own server only if it listens.

*reader*
	Searches the index, and sees all orders, logs, nodes and settings.

*submitter*
	Also places orders, and may pause, cancel, retry or change its own. It can have workers run only their
	installed algorithms, on the archive's tiles, and cut only from the inboxes and *hosts*.

*worker*
	Also runs *tilework* and adds tiles to the index. Workers are trusted: they can
	end any job, and write to the archive.

On the archive's own server, only workers may take locks or store data of their
own. A reader or a submitter has at most 30 connections, and is cut off after an
hour in an idle transaction.

A role may have several kinds. *tilesite invite* grants a fourth, *neighbour*.
These rights are the catalogue's alone; who may read the tiles' files is up to the
file system.

Roles, their passwords and their rights come back with *restore* and after an
upgrade of PostgreSQL. On a shared server, *grant* makes roles only if the owner
has CREATEROLE; otherwise name one that exists. Rights given by hand to a role that
*grant* manages are lost at the next *grant*, *revoke* or *migrate*. Other roles are
left alone.

# UPGRADES AND RECOVERY

If *data/* is gone, or the PostgreSQL that made it is no longer installed with
PostGIS, the next tool makes new data with the newest one, restores *backup.sql*,
and indexes the archive again. So moving *data/* aside, with the server stopped,
repairs damage, or a copy that was taken while the server was writing.
_PREFIX_/share/doc/decitile/operations.md has the steps.

# ENVIRONMENT

*TILE_ARCHIVE*, *TILE_CATALOG*
	The defaults of *-a* and *-c*.

*TILE_POSTGRES_BIN*
	The folder of the *postgres* and *initdb* to use. By default they are looked for
	where the data's own were, in Decitile's own _PREFIX_/bin, in /usr/lib/postgresql, /usr/pgsql-\*,
	/usr/local/pgsql and on PATH.

# FILES

These lie in _ARCHIVE_/.catalog/, or in the folder of *--data*, to which
_ARCHIVE_/.catalog/elsewhere is then a link.

*data/*
	PostgreSQL's data, configuration and socket.

*backup.sql*
	A dump of all but the index. It is written at each start and stop, within a
	second or so of each *set*, *grant* and *revoke*, and every ten minutes.

*programs*
	A link to the PostgreSQL that made the data.

*log*
	The server's messages.

*server.ini*, *server.lock*, *password*
	The owning host and what *start* asked for; the lock, which ends with the
	server and never needs removing; and the password for *--listen*.

# EXIT STATUS

0 if done, 1 if it failed, 2 for wrong usage.

# EXAMPLES

Serve a cluster from its head node:

```
tilecatalog start --listen 0.0.0.0:5433 --data /var/lib/decitile
(umask 077; echo "export TILE_CATALOG=$(tilecatalog url)" > ~/catalog.sh)
```

Let a colleague place orders, and keep the address for her:

```
(umask 077; tilecatalog grant submitter ann > ann.url)
tilecatalog roles
```

Ask in SQL:

```
psql "$(tilecatalog url)" -c 'SELECT scene, date FROM scene_footprints'
```

# SEE ALSO

*decitile*(7), *tileindex*(1), *tilefind*(1), *tileorder*(1), *psql*(1)
