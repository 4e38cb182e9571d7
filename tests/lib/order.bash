# Loaded by the suites of tileorder, after `tilerun`, `catalog` and `cluster`. The tests of a file
# share one archive and its server: two scenes in May and one in June, in the same two cells.
# shellcheck disable=SC2034

export TILE_ARCHIVE=$BATS_FILE_TMPDIR/archive

start_order_archive() {
    make_base_archive
    cut_counts --id B --date 2020-05-27T03:00:00 >/dev/null
    cut_counts --id C --date 2020-06-02T03:00:00 >/dev/null
    cp -r archive pristine
    tilecatalog start "$@"
    # Workers would give way to other users, as on a login node.
    tilecatalog set busy 100
    tileindex archive
    URL=$(tilecatalog url)
    export URL
}

enter_order_test() {
    enter_test_folder
    rm -rf "${TILE_ARCHIVE:?}"/{*-[0-9]*,tiles,scenes,.cache}
    cp -r "$BATS_FILE_TMPDIR"/pristine/{tiles,scenes} "$TILE_ARCHIVE"
    sql "TRUNCATE orders, job, job_need, ended_job, attempt, fence RESTART IDENTITY CASCADE;
         DELETE FROM tile WHERE collection <> 'tiles' OR id NOT IN ('A', 'B', 'C');
         UPDATE worker SET state = 'left'"
    TILES=("$TILE_ARCHIVE"/tiles/8/*/*/*_A_*-1.tif)
    export TILE_ALGORITHM_PATH=$PWD/plug-ins RUNS=$PWD/runs
    touch "$RUNS"
    exec </dev/null
}

# fields ID KEY...: their values, on one line.
fields() {
    tileorder status "$1" --format json | jq -r '[.[$ARGS.positional[]] | tostring] | join(" ")' --args "${@:2}"
}

# carry_out ARGUMENT...: places an order, sets $ID, and does its jobs.
carry_out() {
    ID=$(tileorder "$@") && tileorder wait --work "$ID"
}
