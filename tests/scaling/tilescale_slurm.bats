#!/usr/bin/env bats
# tilescale on a real Slurm; see slurm_cluster.py.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/tilerun
load ../lib/catalog
load ../lib/cluster
load ../lib/scale

SECOND_ARCHIVE=$BATS_FILE_TMPDIR/second
CLOUD_NODE=(--backend slurm --partition cloud --max 1)

setup_file() {
    unset "${!SLURM_@}" "${!SBATCH_@}"
    export SLURM_CONF=$BATS_FILE_TMPDIR/slurm/slurm.conf
    slurm start
    make_scaling_archive
    order_from_cloud_node
}

# Slurm takes half a minute to start a job on a node that it has powered up. So that is begun here,
# from a catalogue of its own, whose pilot the other tests must leave alone.
order_from_cloud_node() {
    cut_counts -a "$SECOND_ARCHIVE" | tileindex -a "$SECOND_ARCHIVE"
    tilecatalog start -a "$SECOND_ARCHIVE"
    TILE_ARCHIVE=$SECOND_ARCHIVE configure busy=100 health_speed=0
    tileorder submit -a "$SECOND_ARCHIVE" evi >cloud-order
    TILE_ARCHIVE=$SECOND_ARCHIVE once_until has_pilots 1 "handle <> ''" -- "${CLOUD_NODE[@]}"
}

teardown_file() {
    slurm stop
    stop_and_check_log "$SECOND_ARCHIVE"
    stop_and_check_log "$TILE_ARCHIVE"
}

setup() {
    enter_with_empty_pool
}

teardown() {
    local status=0
    stop_scaling || status=1
    jobs_shown %i | xargs -r scancel
    patiently slurm_is_empty
    return $status
}

# slurm ACTION [DAEMON]
slurm() {
    python3 "$ROOT/tests/lib/slurm_cluster.py" "$1" "$BATS_FILE_TMPDIR/slurm" "${@:2}" 3>&-
}

# jobs_shown FORMAT: on one line, for the jobs outside the cloud's partition.
jobs_shown() {
    squeue -h -p main,brief -S i -o "$1" | xargs
}

slurm_is_empty() {
    prints '' jobs_shown %i
}

# job_on NODE
job_on() {
    squeue -h -t RUNNING -w "$1" -o %i
}

@test "an order grows pilots, survives scancel, a lost slurmd and a restart, and shrinks to none" {
    hurry
    id=$(gated_order)
    start_scaler --backend slurm --max 3
    patiently has_pilots 3 'jobs > 0'
    assert_equal "$(jobs_shown %N:%C | xargs -n 1 | sort | xargs)" "n1:2 n2:2 n3:2"

    kill -KILL "$SCALER"
    cancelled=$(job_on n1)
    scancel "$cancelled"
    SQUEUE_PARTITION=cloud start_scaler --backend slurm --max 3
    patiently said "job $cancelled\) .*CANCELLED"
    patiently has_pilots 3 'jobs > 0'
    assert_equal "$(pilots_ever)" 4

    # The node falls silent, and its worker freezes in the middle of two jobs.
    frozen=$(sql "SELECT pid FROM decitile.live_worker WHERE node_name = 'n2'")
    lost=$(job_on n2)
    slurm down n2
    kill -STOP "$frozen"
    scontrol update nodename=n2 state=down reason=lost
    touch "$GATE"
    configure lease=4
    patiently said "job $lost\) .*NODE_FAIL"
    order_matches_tilerun "$id" "gated$BATS_TEST_NUMBER"
    configure lease=60

    # It wakes, though Slurm has given it up.
    kill -CONT "$frozen"
    slurm up n2
    patiently has_ended "$frozen"
    patiently has_pilots 0
    patiently slurm_is_empty
    prints 0 sql 'SELECT count(*) FROM decitile.live_worker'
    order_matches_tilerun "$id" "gated$BATS_TEST_NUMBER"
    tileindex --check
}

@test "with no other flag, one run from cron makes a small order, and shows the password nowhere" {
    url="$(tilecatalog url)&password=s3cret$RANDOM"
    id=$(tileorder submit ndvi)
    run -0 tilescale --backend slurm --once -c "$url"
    assert_output ''
    order_matches_tilerun "$id" ndvi
    pid=$(sql 'SELECT min(pid) FROM decitile.live_worker')
    read -r job _ < <(jobs_shown %i)
    { ps -eww -o args && scontrol -d show job && scontrol write batch_script "$job" -; } >shown
    grep -q 'exec "\$@"' shown
    tr '\0' '\n' <"/proc/$pid/environ" >>shown
    grep -q '^SLURM_JOB_ID=' shown
    psql -X "$(tilecatalog url)" -c 'TABLE decitile.pilot' -c 'TABLE decitile.pool' >>shown
    run -1 grep -r "${url##*=}" shown "$TILE_ARCHIVE/.pilots"
    once_until has_pilots 0 -- --backend slurm --max 0
    prints_nothing cat scaler.log
    prints_nothing ls "$TILE_ARCHIVE/.pilots"
}

@test "a pilot gets the account and the time limit, keeps off a drained node, and takes no job too long" {
    sql "INSERT INTO decitile.node (name, is_drained) VALUES ('n1', true), ('no such node', true)"
    id=$(gated_order)
    patiently prints "$CELLS" order_field "$id" queued
    sql 'UPDATE decitile.lane SET past_rate = 1e6'
    options=(--backend slurm --partition brief --account crops --time 0:01:00 --cores 1 --max 1)
    once_until said "order $id waits: .* raise --time" -- "${options[@]}"
    assert_equal "$(jobs_shown '%P %a %l %C %N')" "brief crops 1:00 1 n2"
    assert_equal "$(order_field "$id" running)" 0
    end=$(SLURM_TIME_FORMAT=%s jobs_shown %e)
    prints t sql "SELECT date_part('epoch', ends) BETWEEN $end - 20 AND $end + 20 FROM decitile.worker"
}

@test "a Slurm that refuses, or would never start the job, is reported with its reason" {
    gated_order
    fails_with 1 'sbatch: .*Invalid partition name' tilescale --backend slurm --once --partition none
    options=(--backend slurm --partition brief --time 2h --max 1)
    once_until said 'can never start: PENDING, PartitionTimeLimit' -- "${options[@]}"
    slurm_is_empty
}

@test "a pilot that dies at once is reported with its last words" {
    gated_order
    printf '#!/bin/sh\necho "no module named gdal" >&2\nexit 1\n' >job.sh
    once_until said 'before its worker registered: FAILED.*it said: no module named gdal' \
        -- --backend slurm --script job.sh --max 1
}

@test "Slurm comes first, the cloud gets what it has no cores for, and others' jobs are left alone" {
    make_cloud
    hurry
    patiently prints 'idle idle idle' eval 'sinfo -hNp main -o %T | xargs'
    others=$(for node in n1 n2; do
        sbatch --parsable -J decitile-0123456789ab -w $node -c 2 -o /dev/null --wrap 'sleep 300'
    done | xargs)
    patiently prints 'RUNNING RUNNING' jobs_shown %T
    id=$(gated_order)
    start_scaler --backend slurm --max 3 "${CLOUD[@]}" --cloud-max 1 --cloud-after 1h
    patiently has_pilots 2 'jobs > 0'
    assert_equal "$(sql 'SELECT backend, node_name = '"'n3'"' FROM decitile.pilot_status' | xargs)" \
        "slurm|t slurm| command|f"
    touch "$GATE"
    order_matches_tilerun "$id" "gated$BATS_TEST_NUMBER"
    patiently has_pilots 0
    assert_equal "$(machines): $(jobs_shown %i)" "0: $others"
}

@test "the cloud takes the place of a pilot that Slurm keeps waiting" {
    make_cloud
    id=$(tileorder submit savi)
    start_scaler --backend slurm --max 1 --sbatch=--hold "${CLOUD[@]}" --cloud-after 1
    order_matches_tilerun "$id" savi
    assert_equal "$(sql 'SELECT backend FROM decitile.pilot ORDER BY submitted' | xargs)" "slurm command"
    patiently slurm_is_empty
}

@test "a pilot wakes a node of State=CLOUD, beside another catalogue's pilots" {
    id=$(<"$BATS_FILE_TMPDIR/cloud-order")
    # Slurm gives a job up if its node is slow to answer. Only a later look replaces that pilot.
    TILE_ARCHIVE=$SECOND_ARCHIVE once_until prints "done" order_field "$id" state -- "${CLOUD_NODE[@]}"
    TILE_ARCHIVE=$SECOND_ARCHIVE order_matches_tilerun "$id" evi
    TILE_ARCHIVE=$SECOND_ARCHIVE prints c1 sql 'SELECT name FROM decitile.node'
}

@test "a Slurm that does not answer is reported once and asked again, and its pilots work on" {
    once_until has_pilots 1 "presence = 'working'" -- --backend slurm --min 1 --max 1
    # Elsewhere the timeout is long, since Slurm cancels a job whose launch is answered too late.
    sed 's/^MessageTimeout=.*/MessageTimeout=4/' "$SLURM_CONF" >hasty.conf
    slurm halt slurmctld
    SLURM_CONF=$PWD/hasty.conf start_scaler --backend slurm --min 1 --max 1
    order_matches_tilerun "$(tileorder submit ndwi)" ndwi
    patiently said 'squeue: .*Unable to contact slurm controller'
    slurm up slurmctld
    patiently said 'slurm answers again'
    assert_equal "$(grep -c 'Unable to contact' scaler.log) $(pilots_ever)" "1 1"
}

@test "a pilot that Slurm forgets in a crash is dismissed, and said to be no longer listed" {
    once_until has_pilots 1 "presence = 'working'" -- --backend slurm --min 1 --max 1
    worker=$(sql 'SELECT pid FROM decitile.live_worker')
    slurm down slurmctld
    rm "$BATS_FILE_TMPDIR"/slurm/state/job_state*
    slurm up slurmctld
    once_until said 'Slurm no longer lists it' -- --backend slurm --max 1
    patiently has_ended "$worker"
    once_until has_pilots 0 -- --backend slurm --max 1
}
