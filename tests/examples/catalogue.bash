# "A server that you already run", on the host db.
programs=$(realpath "$TILE_ARCHIVE/.catalog/programs")
"$programs/initdb" --no-sync --auth-host scram-sha-256 --auth-local peer server >/dev/null
"$programs/pg_ctl" start -s -D server -o '-k /dev/shm -c fsync=off'
export PGHOST=/dev/shm
(umask 077 && echo '*:*:*:decitile:secret' >~/.pgpass)

createuser() {
    printf '%s\n' secret secret | setsid --wait createuser "$@"
}
