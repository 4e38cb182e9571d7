tilecatalog(1)

# NAME

tilecatalog - look after the catalogue and its server

# SYNOPSIS

*tilecatalog* *init* [*--take-over*]++
*tilecatalog* *start* [*--listen* _HOST_:_PORT_] [*--data* _DIR_]++
*tilecatalog* *stop* | *status* | *url* | *migrate*++
*tilecatalog* *dump* [_FILE_] | *restore* [_FILE_]++
*tilecatalog* *get* [_KEY_] | *set* _KEY_ _VALUE_

# DESCRIPTION

The catalogue is a PostgreSQL database with PostGIS. It is the one that *-c*
names, else $TILE_CATALOG, else the archive's own. A catalogue belongs to one
archive, by the UUID in its marker, and refuses any other.

The archive's own needs no set-up. It is a private server in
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
	password that *url* prints and that stays the same from start to start. A
	server that is running otherwise is restarted. It offers TLS, with
	data/server.crt and data/server.key, which it makes if there are none.

	*--data* keeps the server in _DIR_ from now on, for an archive on network
	storage. _DIR_ must be new or empty. The settings move, and the index is
	rebuilt from the archive.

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
	a later version has migrated.

*dump* [_FILE_]
	Write the index and the settings, as they are at one moment, to _FILE_ or
	standard output. Other tools can go on working.

*restore* [_FILE_]
	Replace them by a dump from _FILE_ or standard input, wholly or not at all. The
	dump may come from any version of PostgreSQL, and from this or an earlier version
	of Decitile. One that is cut short or is another archive's is refused.

*get* [_KEY_]
	Print a setting's value, or every key and value.

*set* _KEY_ _VALUE_
	Change a setting.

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

These are checked and kept for work on many nodes and between sites. No command
of this version acts on them.

*lease* _SECONDS_
	How long a silent worker keeps its jobs. The default is 60.

*site* _NAME_, *share* _COLLECTION_,..., *relay* *yes*|*no*, *ping* _SECONDS_
	This site's name, the collections that it shares (none), whether neighbours may
	pass them on (no), and the time between pings (30).

# UPGRADES AND RECOVERY

The server goes on with the PostgreSQL that made its data, as long as that is
installed with PostGIS. Once it is not, the next tool makes new data with the
newest one, restores *backup.sql*, and indexes the archive again. The old data
are kept beside the new.

The same repairs damaged data, or an archive that was copied while its server
was writing:

```
tilecatalog stop
mv "$TILE_ARCHIVE/.catalog/data" "$TILE_ARCHIVE/.catalog/data.damaged"
tilecatalog init
```

# ENVIRONMENT

*TILE_ARCHIVE*, *TILE_CATALOG*
	The defaults of *-a* and *-c*.

*TILE_POSTGRES_BIN*
	The folder of the *postgres* and *initdb* to use. By default they are looked for
	where the data's own were, in /usr/lib/postgresql, /usr/pgsql-\*, /usr/local/pgsql and on PATH.

# FILES

These lie in _ARCHIVE_/.catalog/, or in the folder of *--data*, to which
_ARCHIVE_/.catalog/elsewhere is then a link.

*data/*
	PostgreSQL's data, configuration and socket.

*backup.sql*
	A dump of all but the index. It is written at each start and stop, within a
	second or so of each *set*, and every ten minutes.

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

Ask in SQL:

```
psql "$(tilecatalog url)" -c 'SELECT scene, date FROM scene_footprints'
```

# SEE ALSO

*decitile*(7), *tileindex*(1), *tilefind*(1), *psql*(1)
