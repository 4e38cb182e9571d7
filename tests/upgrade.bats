#!/usr/bin/env bats
# An archive and a catalogue as the first release stored them; see stored/store.
load common
load catalog

STORED=$ROOT/tests/stored
export TILE_ARCHIVE=$BATS_FILE_TMPDIR/archive

setup_file() {
    tar -C "$BATS_FILE_TMPDIR" --no-same-owner -xzf "$STORED/schema-3.tar.gz"
}

teardown_file() {
    stop_and_check_log "$TILE_ARCHIVE"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# load_old_database URL
load_old_database() {
    psql -Xq -v ON_ERROR_STOP=1 -d "$1" -c 'DROP SCHEMA IF EXISTS decitile CASCADE' -f database.sql
}

opens_whole() {
    "$STORED/answers" | diff answers.txt -
    prints "$(find "$ROOT/sql" -name '*.sql' | wc -l)" sql 'SELECT count(*) FROM migration'
    tileindex --check
}

# A catalogue records a migration by its place, so one put into a gap would displace the rest.
@test "migrations are numbered without gaps" {
    numbers=$(find "$ROOT/sql" -name '*.sql' -printf '%f\n' | sort | cut -d _ -f 1)
    assert_equal "$numbers" "$(seq -f %03g "$(wc -l <<<"$numbers")")"
}

@test "its backup rebuilds the catalogue" {
    opens_whole
}

@test "an archive's own catalogue migrates by itself" {
    load_old_database "$(tilecatalog url)"
    opens_whole
}

@test "a shared catalogue waits to be migrated, which several may ask for at once" {
    own=$(tilecatalog url)
    export TILE_CATALOG=${own/@\/decitile/@/shared}
    psql -Xq -d "${own/decitile@/postgres@}" -c "CREATE DATABASE shared OWNER decitile"
    psql -Xq -d "${TILE_CATALOG/decitile@/postgres@}" -c "CREATE EXTENSION postgis"
    load_old_database "$TILE_CATALOG"
    fails_with 1 'schema, 3, is earlier.*tilecatalog migrate' tilefind
    tilecatalog dump | diff dump.sql -
    seq 4 | xargs -P 4 -I{} tilecatalog migrate
    opens_whole
}

@test "its dump is restored over the present schema" {
    sql 'DELETE FROM tile'
    tilecatalog set lease 7
    tilecatalog restore dump.sql
    opens_whole
}

@test "none of its tiles or records has gone stale" {
    files() { find archive/[a-z]*/ -type f -printf '%i %C@ %p\n' | sort; }
    before=$(files)
    "$STORED/produce" | sed "s|$TILE_ARCHIVE/||" | sort | diff produced.txt -
    assert_equal "$(files)" "$before"
}
