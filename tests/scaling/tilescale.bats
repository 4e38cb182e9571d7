#!/usr/bin/env bats
# tilescale with the back ends local and command.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/tilerun
load ../lib/catalog
load ../lib/cluster
load ../lib/scale

setup_file() {
    make_scaling_archive
}

teardown_file() {
    stop_and_check_log "$TILE_ARCHIVE"
}

setup() {
    enter_with_empty_pool
}

teardown() {
    stop_scaling && stop_workers
}

@test "wrong usage is one line and status 2" {
    fails_with 2 'say where pilots run' tilescale
    fails_with 2 'slurm' tilescale --backend pbs
    fails_with 2 'min 3 is above --max 2' tilescale --backend local --min 3 --max 2
    fails_with 2 'whole number' tilescale --backend local --max 1.5
    fails_with 2 'add the unit' tilescale --backend slurm --time 60
    fails_with 2 'both --start and --stop' tilescale --backend command --start x
    fails_with 2 'need --backend slurm' tilescale --backend local --partition main
    fails_with 1 'script nowhere: No such file' tilescale --backend slurm --script nowhere
}

@test "with no other flag, one run from cron makes a small order, and says nothing" {
    run -0 tilescale --backend local --once
    assert_equal "$output $(pilots_ever)" " 0"
    id=$(tileorder submit ndvi)
    run -0 tilescale --backend local --once
    assert_output ''
    order_matches_tilerun "$id" ndvi
    tilescale --backend local --once
    assert_equal "$(pilots_ever)" 1
    run -0 tilescale --list
    assert_line --index 1 --regexp '^decitile-[0-9a-f]+ +local@.* local +[0-9]+ +working'
    once_until has_pilots 0 -- --backend local --max 0
    prints_nothing cat scaler.log
    prints_nothing ls "$TILE_ARCHIVE/.pilots"
}

@test "a second copy stands by, takes the pilots over, replaces a dead one, and keeps the minimum" {
    hurry
    id=$(gated_order)
    start_scaler --backend local --min 1 --max 2 --cores 1
    first=$SCALER
    patiently has_pilots 2 'jobs > 0'
    start_scaler --backend local --min 1 --max 2 --cores 1
    patiently said 'another copy looks after'
    tilescale --backend local --max 5 --once
    kill -TERM "$first"
    wait "$first"
    patiently said 'took over'
    assert_equal "$(pilots_ever)" 2
    kill -KILL "$(tilescale --list | awk 'NR == 3 { print $4 }')"
    # Jobs must still wait, or the other pilot may end them and leave no need for a third.
    patiently prints 3 pilots_ever
    touch "$GATE"
    order_matches_tilerun "$id" "gated$BATS_TEST_NUMBER"
    patiently has_pilots 1
}

@test "it rides out a restart of the database" {
    start_scaler --backend local --min 1
    patiently has_pilots 1 "presence = 'working'"
    tilecatalog stop
    tilescale_has_lock() {
        prints 1 sql "SELECT count(*) FROM pg_locks WHERE classid = 1886351212"
    }
    patiently tilescale_has_lock
    assert_equal "$(pilots_ever)" 1
}

@test "no pilot comes for a paused order, for tags that it lacks, or where a worker suffices" {
    tileorder pause "$(gated_order)"
    id=$(tileorder submit evi --tags gpu)
    run -0 tilescale --backend local --once
    assert_output --regexp "^tilescale: warning: order $id waits: .* lack its tags, gpu"
    start_worker -j 8 --name desk
    patiently prints alive node_state desk
    tileorder submit savi
    run -0 tilescale --backend local --once
    assert_equal "$output $(pilots_ever)" " 0"
    tilescale --backend local --once --tags gpu
    order_matches_tilerun "$id" evi
}

@test "a step is sized by the speed of the pilots that have come" {
    configure scale_cooldown=0 scale_queue=0
    gated_order
    patiently prints "$CELLS" sql 'SELECT count(*) FROM decitile.job'
    sql 'UPDATE decitile.lane SET past_rate = 5 / (SELECT avg(size) FROM decitile.job)'
    options=(--backend local --max 8 --cores 1)
    once_until has_pilots 1 'jobs > 0' -- "${options[@]}" --max 1
    # 8 jobs * 5 s * (0.8 / 0.5 + 0.1 / 0.25 + 0.1 / 0.1) * 1.75, in 60 s, need 3.5 cores.
    sql 'UPDATE decitile.node SET (cpu_speed, memory_speed, disk_speed, correction) = (0.5, 0.25, 0.1, 1.75)'
    tilescale --once "${options[@]}"
    assert_equal "$(pilots_ever)" 4
}

@test "machines are started, and each is stopped once its worker has left, however often that fails" {
    make_cloud
    hurry
    id=$(gated_order)
    start_scaler --backend command "${CLOUD[@]}" --max 3
    patiently has_pilots 3 'jobs > 0'
    touch jammed "$GATE"
    order_matches_tilerun "$id" "gated$BATS_TEST_NUMBER"
    patiently said 'cannot be stopped: ./stop: ended with status 4; it said: try later'
    assert_equal "$(machines)" 3
    rm jammed
    patiently has_pilots 0
    assert_equal "$(machines) $(pilots_ever) $(grep -c 'cannot be stopped' scaler.log)" "0 3 1"
}

@test "a start program that refuses is reported without the password, and asked again" {
    make_cloud
    url="$(tilecatalog url)&password=s3cr%2Ft"
    gated_order
    touch broken
    once_until said 'status 3.*no quota for \*+$' -- --backend command "${CLOUD[@]}" -c "$url"
    run -1 grep s3cr scaler.log
    assert_equal "$(pilots_ever)" 1
    rm broken
    once_until has_pilots 1 'jobs > 0' -- --backend command "${CLOUD[@]}" --max 1 -c "$url"
}

@test "pilots that die at once are tried one at a time, ever more seldom, and the administrator is told" {
    make_cloud
    hurry
    printf '#!/bin/sh\necho "$@" >>%s/notices\n' "$PWD" >notify && chmod +x notify
    configure "notify=$PWD/notify"
    gated_order
    options=(--backend command --start true --stop ./stop --boot-time 0.1)
    tilescale --once "${options[@]}"
    assert_equal "$(pilots_ever)" "$CELLS"
    once_until has_pilots 0 -- "${options[@]}"
    said 'had no worker within --boot-time'
    sql "UPDATE decitile.pool SET memory = jsonb_set(memory, '{probations,2,faults}', '6')"
    run -0 tilescale --once -v "${options[@]}"
    assert_output --regexp 'pilots have been failing, so the next is tried in [0-9]+ s'
    before=$(pilots_ever)
    sql "UPDATE decitile.pool SET memory = jsonb_set(memory, '{probations,2,since}',
                                                     to_jsonb(date_part('epoch', now()) - 200))"
    tilescale --once "${options[@]}"
    assert_equal "$(pilots_ever)" $((before + 1))
    patiently grep -q '^pilots command pilot decitile-.* had no worker' notices
    assert_equal "$(wc -l <notices)" 1
}

@test "pilots that lack the algorithm are named as the cause, and only one comes now and then" {
    make_cloud
    hurry
    gated_order
    options=(--backend command --start 'env -u TILE_ALGORITHM_PATH ./start' --stop ./stop)
    once_until said "lack gated$BATS_TEST_NUMBER" -- "${options[@]}" --max 1
    once_until has_pilots 0 -- "${options[@]}"
    tilescale --once "${options[@]}"
    assert_equal "$(pilots_ever) $(grep -c waits scaler.log)" "1 1"
    sql "UPDATE decitile.worker SET heartbeat = now() - interval '11 min';
         UPDATE decitile.lane SET opened = now() - interval '1 hour'"
    tilescale --once "${options[@]}"
    tilescale --once "${options[@]}"
    assert_equal "$(pilots_ever)" 2
}

@test "a machine whose worker hangs is stopped and replaced" {
    make_cloud
    id=$(gated_order)
    start_scaler --backend command "${CLOUD[@]}" --max 1
    patiently has_pilots 1 'jobs > 0'
    frozen=$(cat machines/*)
    kill -STOP "$frozen"
    configure lease=2
    patiently has_ended "$frozen"
    configure lease=60
    touch "$GATE"
    order_matches_tilerun "$id" "gated$BATS_TEST_NUMBER"
}

@test "pilots get a worker's role of their own, the same in each run" {
    make_cloud
    # shellcheck disable=SC2016
    sed -i '2i echo "$TILE_CATALOG $PGPASSWORD" >>given' start
    tilecatalog start --listen "127.0.0.1:$(free_port)"
    secret=$(<"$TILE_ARCHIVE/.catalog/password")
    url=$(tilecatalog url)
    id=$(tileorder submit ndwi)
    tilescale --backend command --start ./start --stop ./stop --max 1 --once
    order_matches_tilerun "$id" ndwi
    PGPASSWORD=$secret tilescale -c "${url/:$secret/}" --pool second --backend command \
        --start ./start --stop ./stop --min 1 --max 1 --once
    eventually prints 2 grep -c . given
    assert_equal "$(sort -u given | wc -l)" 1
    refute grep "$secret" given
    run -0 tilecatalog roles
    assert_output --regexp '^pilots_[0-9a-f]{8} worker$'
    prints 600 stat -c %a "$(find "$TILE_ARCHIVE" -name '.login-*')"
}
