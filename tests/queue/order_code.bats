#!/usr/bin/env bats
# One order is made by one program, and no program learns the catalogue's password.
# shellcheck disable=SC2016,SC2154
load ../lib/common
load ../lib/tilerun
load ../lib/catalog
load ../lib/cluster
load ../lib/order

setup_file() {
    start_order_archive --listen "127.0.0.1:$(free_port)"
    tilecatalog set busy 100
}

teardown_file() {
    stop_and_check_log "$TILE_ARCHIVE"
}

setup() {
    enter_order_test
}

teardown() {
    stop_workers
}

# edition FOLDER [NAME]: the plug-in `mine`, which notes its folder as it runs.
edition() {
    TILE_ALGORITHM_PATH=$PWD/$1 plug_in "${2:-mine}" "echo $1 >>$PWD/makers; $COPY"
}

# with FOLDER COMMAND...
with() {
    TILE_ALGORITHM_PATH=$PWD/$1 "${@:2}"
}

makers() {
    sort makers | uniq -c | xargs
    : >makers
}

@test "a worker with other code leaves the order alone, and says so" {
    edition new
    edition old
    id=$(with new tileorder submit mine)
    fails_with 0 "order $id is left to other workers.* mine@1" with old tilework --until-empty
    run -1 with old tileorder wait --work "$id"
    assert_line --partial 'the workers have other code for mine@1'
    prints '6 0' fields "$id" queued failed
    cp -r new copy
    with copy tileorder wait --work "$id"
    prints '6 new' makers
}

@test "a dependency's code counts, and so does a plug-in that takes a built-in algorithm's name" {
    for folder in new old; do
        edition $folder
        with $folder plug_in upper "$COPY" 'inputs = mine@1' 'command = ./run {in:mine} {out:upper}'
    done
    edition old ndvi
    with new tileorder submit upper
    with new tileorder submit ndvi
    run -0 with old tilework --until-empty
    assert_equal "${#lines[@]}" 2
    assert [ ! -e makers ]
}

@test "an order does not leave its jobs to an earlier one with other code" {
    edition new
    edition old
    with old tileorder submit mine
    prints '6 0' fields "$(with new tileorder submit mine)" total left_to_others
    prints '0 6' fields "$(with new tileorder submit mine)" total left_to_others
}

@test "an order that recorded no code keeps that of its first worker" {
    edition new
    TILE_ALGORITHM_PATH=$PWD/old plug_in mine 'exit 1'
    from_sql=$(sql "SELECT submit_order('{\"algorithm\": \"mine\", \"id\": \"A\", \"retries\": 0}')")
    from_release=$(with new tileorder submit mine --id B --retries 0)
    sql "UPDATE lane SET requires = '{mine@1}' WHERE order_id = $from_release"
    with old tilework --until-empty
    sql "SELECT retry_order($from_sql), retry_order($from_release)"
    run -0 with new tilework --until-empty
    assert_equal "${#lines[@]}" 2
    assert [ ! -e makers ]
}

@test "a retry after the plug-in was mended makes all the order's products with it" {
    plug_in mine "[[ \$1 != *_C_* ]] && $COPY"
    carry_out submit mine --id A
    id=$(tileorder submit mine --retries 0)
    run -1 tileorder wait --work "$id"
    edition plug-ins
    fails_with 0 'mine@1 has changed' tileorder retry "$id"
    tileorder wait --work "$id"
    prints '6 plug-ins' makers
    prints '6 6 0' fields "$id" total "done" already_made
}

@test "an order whose code has gone says why it waits, fails at last, and can be retried from SQL" {
    edition plug-ins
    id=$(tileorder submit mine)
    echo '# mended' >>plug-ins/mine/run
    start_worker -j 1
    eventually grep -q 'other code' workers.log
    assert_regex "$(fields "$id" waiting)" "other code for mine@1.*tileorder retry $id"
    sql "UPDATE housekeeping SET last = '-infinity'"
    prints queued fields "$id" state
    sql "UPDATE lane SET opened = opened - interval '2h'; UPDATE job_count SET last_ready = last_ready - interval '2h';
         UPDATE worker SET algorithms = '{}' WHERE state <> 'live'; UPDATE housekeeping SET last = '-infinity'"
    fails_with 1 '6 of 6 jobs failed.*other code for mine@1' tileorder wait --timeout 60 "$id"
    prints 6 sql "SELECT retry_order($id)"
    tileorder wait --timeout 60 "$id"
}

@test "the password reaches neither a plug-in, nor its log, nor the notify command" {
    address=$(tilecatalog grant worker nodes)
    password=${address#*nodes:} password=${password%@*}
    echo "$password" >secret
    plug_in nosy "{ env; tr '\\0' '\\n' </proc/\$PPID/environ; cat /proc/\$PPID/cmdline; } >>$PWD/seen
                  echo found \$(<$PWD/secret); exit 1"
    printf '#!/bin/sh\nenv >%s/told.part && mv %s/told.part %s/told\n' "$PWD" "$PWD" "$PWD" >notify
    chmod +x notify
    tilecatalog set notify "$PWD/notify"
    printf '[storage own]\nhosts = example.org\nbearer_variable = OWN_TOKEN\n' >own.ini
    keys=(AWS_SECRET_ACCESS_KEY=sesame EARTHDATA_TOKEN=sesame PC_SDK_SUBSCRIPTION_KEY=sesame OWN_TOKEN=sesame)
    for variables in "TILE_CATALOG=$address" "TILE_CATALOG=${address/:$password/} PGPASSWORD=$password"; do
        id=$(tileorder submit nosy --retries 0 "${TILES[0]}")
        sql "SELECT raise_notice('bad', 'x', 'x')"
        # shellcheck disable=SC2086
        env $variables "${keys[@]}" TILE_PROVIDER_PATH="$PWD" tilework --until-empty 2>said
        eventually test -e told
        tileorder log "$id" >logged
        grep -q 'found \*\*\*' logged
        grep -q '^TILE_CATALOG=.*nodes' told
        grep -q TILE_ARCHIVE seen
        run -1 grep -a "$password" logged said seen told
        run -1 grep -a sesame seen
        rm told
    done
    tilecatalog set notify ''
}

@test "an order passes over what its algorithm has no use for, and fails if that is all" {
    mkdir inbox
    tilecatalog set inbox "$PWD/inbox"
    cp "$BATS_FILE_TMPDIR/counts.tif" inbox
    fails_with 1 'no use for any of the tiles' carry_out cut inbox -l 8 --id map --then ndvi
    run -1 carry_out submit ndvi --id map
    assert_line --partial '2 of 2 jobs failed'
    fails_with 1 'no use for any of the tiles' carry_out submit ndvi --id map --defer
    run -0 --separate-stderr tileorder submit ndvi --id map,A
    assert_equal "$stderr" ''
    tileorder wait --work "$output"
    prints 2 tilefind --product ndvi --count
}

@test "a file that a parameter names is found by workers in any folder" {
    plug_in table "cat \$3 >>$PWD/read; $COPY" 'command = ./run {in:red} {out:table} {param:list}' \
        '[parameters]' 'list =' '[types]' 'list = file'
    mkdir elsewhere
    echo one >one.txt
    echo two >two.txt
    id=$(tileorder submit table --defer --sweep list=one.txt,./two.txt "${TILES[0]}")
    (cd elsewhere && tileorder wait --work "$id")
    prints 'one two' xargs < <(sort read)
    prints 1 tilefind --product table -p list=two.txt --count
    id=$(sql "SELECT submit_order('{\"algorithm\": \"table\", \"parameters\": {\"list\": \"one.txt\"}, \"retries\": 0}')")
    fails_with 1 'absolute path' tileorder wait --work "$id"
}
