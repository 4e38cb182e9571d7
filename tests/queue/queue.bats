#!/usr/bin/env bats
# The queue's rules, through the SQL functions that workers call, and under many workers at once.
load ../lib/common
load ../lib/catalog
load ../lib/cluster

setup_file() {
    export TILE_ARCHIVE=$BATS_FILE_TMPDIR/archive
    tilecatalog start 3>&-
    URL=$(tilecatalog url)
    export URL
}

teardown_file() {
    stop_and_check_log "$BATS_FILE_TMPDIR/archive"
}

setup() {
    enter_test_folder
    export TILE_ARCHIVE=$BATS_FILE_TMPDIR/archive
    empty_queue
    q "UPDATE setting SET value = '600' WHERE key = 'lease';
       UPDATE setting SET value = '2592000' WHERE key = 'keep'"
}

q() {
    PGOPTIONS=--search_path=decitile psql -XqAt -v ON_ERROR_STOP=1 -d "$URL" -c "$1"
}

# order SUBJECTS [NEEDS] [RETRIES]: sets $ORDER and $LANE. Jobs are named by letters: "a b c".
order() {
    ORDER=$(q "INSERT INTO orders (retries) VALUES (${3:-3}) RETURNING id")
    LANE=$(q "SELECT FROM add_jobs($ORDER, '[{\"kind\": \"cell\", \"collection\": \"x-1\"}]',
                (SELECT jsonb_agg(jsonb_build_object('lane', 0, 'subject', subject))
                 FROM string_to_table('$1', ' ') AS subject), '${2:-[]}');
              SELECT id FROM lane WHERE order_id = $ORDER")
}

key() {
    echo "md5('$1')::uuid"
}

# join NODE...: a worker on each.
join() {
    local node
    for node; do
        q "SELECT FROM register_worker($(key "$node"), '{\"node\": \"$node\", \"host\": \"h\",
           \"tags\": [], \"algorithms\": [], \"cores\": 1, \"memory_bytes\": 1e9, \"cost\": 0}')"
    done
}

# claim NODE [MOST]: sets $CLAIMED to the subjects, and $ATTEMPT to the first attempt.
claim() {
    ANSWER=$(q "SELECT claim_jobs($(key "$1"), $LANE, 'oldest', 'infinity', ${2:-1}, 1)")
    CLAIMED=$(jq -r '[.jobs[].subject] | join(" ")' <<<"$ANSWER")
    ATTEMPT=$(jq '.jobs[0].attempt' <<<"$ANSWER")
}

# report NODE OUTCOME [ATTEMPT] [MORE-JSON]
report() {
    q "SELECT report_jobs($(key "$1"), '{\"collections\": {}, \"results\":
       [{\"attempt\": ${3:-$ATTEMPT}, \"outcome\": \"$2\" ${4:+, $4}}]}')" >suspects
}

progress() {
    q "SELECT format('%s: %s queued, %s running, %s done, %s failed', state, queued, running, done,
                     failed) FROM order_progress WHERE id = $ORDER"
}

skip_pauses() {
    q "UPDATE job SET ready_at = now() WHERE ready_at > now()"
}

# The others' heartbeats go on, and at the end the lease is long again.
fall_silent() {
    q "UPDATE setting SET value = '1' WHERE key = 'lease';
       UPDATE node SET seen = now() - interval '1 h' WHERE name = '$1'"
    eventually prints lost q "
        UPDATE worker SET heartbeat = now() - CASE WHEN token = token_of($(key "$1")) THEN interval '1 h' ELSE '0' END;
        SELECT FROM housekeep(); SELECT state FROM worker WHERE token = token_of($(key "$1"))"
    q "UPDATE setting SET value = '600' WHERE key = 'lease'"
}

@test "a job goes to one worker, and its order ends with the last" {
    order "a b c"
    join one two
    claim one 2
    assert_equal "$CLAIMED" "a b"
    local first=$ATTEMPT
    claim two 5
    assert_equal "$CLAIMED" c
    report two made
    report two made "$first"
    assert_equal "$(progress)" "running: 0 queued, 2 running, 1 done, 0 failed"
    report one made "$first"
    report one made "$first"
    report one fresh $((first + 1))
    assert_equal "$(progress)" "done: 0 queued, 0 running, 3 done, 0 failed"
}

@test "a job waits for what it needs, and fails with it" {
    order "a b c d" "[[2, 0], [2, 1], [3, 2]]" 0
    join one
    claim one 9
    assert_equal "$CLAIMED" "a b"
    local first=$ATTEMPT
    report one made
    claim one
    assert_equal "$CLAIMED" ""
    report one failed $((first + 1)) '"log": "no luck"'
    assert_equal "$(progress)" "failed: 0 queued, 0 running, 1 done, 3 failed"
    assert_equal "$(q "SELECT log FROM ended_job WHERE subject = 'd'")" "it needs x-1/b, which failed"
}

@test "a silent worker's job moves on, with a fence, and its late result counts for nothing" {
    order a
    join one two
    claim one
    local late=$ATTEMPT
    fall_silent one
    assert_equal "$(node_state one)" unreachable
    claim two
    assert_equal "$(jq -r '.jobs[0].fences[]' <<<"$ANSWER")" "$(q "SELECT token_of($(key one))")/$late"
    report one made "$late"
    assert_equal "$(progress)" "running: 0 queued, 1 running, 0 done, 0 failed"
    report two made
    assert_equal "$(q "SELECT name, attempts FROM ended_job JOIN node ON id = node")" "two|2"
    assert_equal "$(q "SELECT event, subject FROM notice")" "unreachable|one"
}

@test "a crash of the database renews the leases" {
    order a
    join one
    claim one
    q "UPDATE worker SET heartbeat = now() - interval '1 h'"
    kill -KILL "$(pgrep -f checkpointer -P "$(head -n 1 "$TILE_ARCHIVE/.catalog/data/postmaster.pid")")"
    eventually prints 0 q "SELECT count(*) FROM recovery"
    q "SELECT FROM housekeep()"
    assert_equal "$(q "SELECT noticed > pg_postmaster_start_time() FROM recovery")" t
    report one made
    assert_equal "$(progress)" "done: 0 queued, 0 running, 1 done, 0 failed"
}

@test "the first worker to return after a crash does not pause the order with its own full disk" {
    order a
    join one two
    claim one
    eventually prints t q "SELECT now() > pg_postmaster_start_time() + interval '1 second'"
    q "UPDATE setting SET value = '1' WHERE key = 'lease'; DELETE FROM recovery;
       UPDATE worker SET heartbeat = now() - interval '1 h'"
    report one full
    prints active q "SELECT state FROM orders"
    q "INSERT INTO recovery VALUES ('-infinity')"
}

@test "shortening the lease costs no worker its jobs" {
    join one
    eventually prints t q "SELECT now() > pg_postmaster_start_time() + interval '1 second'"
    prints live q "UPDATE recovery SET noticed = '-infinity';
                   UPDATE worker SET heartbeat = now() - interval '1 minute';
                   UPDATE setting SET value = '1' WHERE key = 'lease';
                   SELECT FROM housekeep(); SELECT state FROM worker"
}

@test "a failed job shuns its node while another can run it, and then blames it" {
    order a
    join one two
    claim one
    report one failed
    claim one
    assert_equal "$CLAIMED" ""
    claim two
    report two made
    assert_equal "$(jq -c . suspects)" '[{"name":"one","results":"1"}]'
}

@test "a job that fails everywhere blames no node" {
    order a "[]" 3
    join one two
    for node in one two one two; do
        skip_pauses
        claim $node
        assert_equal "$CLAIMED" a
        report $node failed
    done
    assert_equal "$(progress)" "failed: 0 queued, 0 running, 0 done, 1 failed"
    prints_nothing q "SELECT string_agg(results, '') FROM node"
}

@test "a job that has failed on the node where it succeeds blames no other" {
    order a
    join one two
    for node in one two; do
        claim $node
        report $node failed
    done
    skip_pauses
    claim one
    report one made
    assert_equal "$(progress) $(<suspects)" "done: 0 queued, 0 running, 1 done, 0 failed []"
}

@test "jobs that fail at first on every node blame none" {
    order "a b"
    join one two
    claim one
    local first=$ATTEMPT
    claim two
    report two failed
    report one failed "$first"
    for node in one two; do
        claim $node
        report $node made
        prints '[]' cat suspects
    done
    assert_equal "$(progress)" "done: 0 queued, 0 running, 2 done, 0 failed"
}

@test "after the clock has stepped back an hour, jobs are claimed and silent workers are lost" {
    order a
    join one two
    q "UPDATE job SET ready_at = ready_at + '1h'; UPDATE job_count SET last_ready = last_ready + '1h';
       UPDATE worker SET heartbeat = heartbeat + '1h'; UPDATE housekeeping SET last = now() + '1h'"
    claim one
    assert_equal "$CLAIMED" ""
    q "SELECT FROM housekeep()"
    claim one
    assert_equal "$CLAIMED" a
    prints 0 q "SELECT count(*) FROM worker WHERE heartbeat > now()"
}

@test "of two nodes that blame each other, one stays" {
    join one two
    q "SELECT FROM blame_node($(key one), 'two'); SELECT FROM blame_node($(key two), 'one')"
    assert_equal "$(node_state one) $(node_state two)" "alive bad"
}

@test "a job is not left to a node that has gone" {
    order a
    join one two
    claim one
    report one failed
    q "SELECT FROM leave_queue($(key two)); UPDATE housekeeping SET last = '-infinity'; SELECT FROM housekeep()"
    claim one
    assert_equal "$CLAIMED" a
}

@test "a disk that is full for all pauses the order, and uses no retry" {
    order a "[]" 0
    join one two
    claim one
    report one full
    assert_equal "$(progress)" "running: 1 queued, 0 running, 0 done, 0 failed"
    claim two
    report two full
    assert_equal "$(progress)" "paused: 1 queued, 0 running, 0 done, 0 failed"
    claim one
    assert_equal "$CLAIMED" ""
    q "UPDATE orders SET state = 'active'"
    claim one
    report one made
    assert_equal "$(progress)" "done: 0 queued, 0 running, 1 done, 0 failed"
    assert_equal "$(q "SELECT string_agg(results, '') FROM node")" 0
}

@test "two orders never make one product at once" {
    order a
    join one two
    claim one
    local first=$ATTEMPT
    order a
    claim two
    assert_equal "$CLAIMED" ""
    report one made "$first"
    skip_pauses
    claim two
    assert_equal "$CLAIMED" a
}

@test "of a straggler and its copy, only the first to finish counts" {
    order "a b"
    join one two
    claim one 2
    local first=$ATTEMPT copy
    copy=$(q "SELECT copy_attempt($(key two), $first, 1) #>> '{jobs,0,attempt}'")
    report one made "$first"
    prints_nothing q "SELECT win_job($(key two), $copy)"

    copy=$(q "SELECT copy_attempt($(key two), $((first + 1)), 1) #>> '{jobs,0,attempt}'")
    assert_equal "$(q "SELECT win_job($(key two), $copy) ->> 0")" \
        "$(q "SELECT token_of($(key one))")/$((first + 1))"
    report one made $((first + 1))
    assert_equal "$(progress)" "running: 0 queued, 1 running, 1 done, 0 failed"
    report two made "$copy"
    assert_equal "$(progress)" "done: 0 queued, 0 running, 2 done, 0 failed"
}

@test "a result that cannot be stored fails only its own job" {
    order "a b" "[]" 0
    join one
    claim one 2
    q "SELECT FROM report_jobs($(key one), '{\"collections\": {}, \"results\": [
       {\"attempt\": $ATTEMPT, \"outcome\": \"made\", \"entries\": [{\"day\": \"never\"}]},
       {\"attempt\": $((ATTEMPT + 1)), \"outcome\": \"made\"}]}')"
    assert_equal "$(progress)" "failed: 0 queued, 0 running, 1 done, 1 failed"
    assert_regex "$(q "SELECT log FROM ended_job WHERE subject = 'a'")" "cannot store.*never"
}

@test "a job that kills every worker is given up" {
    order a
    for ((i = 0; i <= 10; i++)); do
        join "n$i"
        claim "n$i"
        q "SELECT FROM abandon_workers($(key other), jsonb_build_array(token_of($(key "n$i"))))"
    done
    assert_equal "$(progress)" "failed: 0 queued, 0 running, 0 done, 1 failed"
}

@test "finished jobs are trimmed, and their order keeps its counts" {
    order "a b"
    join one
    claim one 2
    report one made
    report one made $((ATTEMPT + 1))
    tilecatalog set keep 3600
    q "UPDATE ended_job SET ended = now() - interval '2 h' WHERE subject = 'a';
       UPDATE job_count SET touched = now() - interval '2 h', last_claim = NULL, last_ready = NULL;
       UPDATE housekeeping SET last = '-infinity'; SELECT FROM housekeep()"
    assert_equal "$(q "SELECT subject FROM ended_job")" b
    fails_with 1 'no longer kept' tileorder results "$ORDER"
    assert_equal "$(q "SELECT count(*) FROM job_count")" 1
    assert_equal "$(progress)" "done: 0 queued, 0 running, 2 done, 0 failed"
}

@test "an order with a package of no use ends, though its first jobs have been trimmed" {
    order "a b"
    join one
    claim one 2
    report one made
    q "UPDATE orders SET unusable = 'a map'; DELETE FROM ended_job"
    report one made $((ATTEMPT + 1))
    assert_equal "$(progress)" "done: 0 queued, 0 running, 2 done, 0 failed"
}

ROWS_READ="(SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
            WHERE relnamespace = 'decitile'::regnamespace)"

# reads_fewer_than ROWS STATEMENTS
reads_fewer_than() {
    q "CREATE TEMP TABLE before AS SELECT $ROWS_READ AS rows; $2; SELECT $ROWS_READ - rows FROM before" >rows-read
    assert [ "$(tail -n 1 rows-read)" -lt "$1" ]
}

@test "a large order after an empty queue does not make each step read it all" {
    order "a b" '[[0, 1]]'
    q "DELETE FROM job; DELETE FROM job_need; ANALYZE job, job_need"
    q "SELECT FROM add_jobs($ORDER, '[{\"kind\": \"cell\", \"collection\": \"x-1\"}]',
        (SELECT jsonb_agg(jsonb_build_object('lane', 0, 'subject', i)) FROM generate_series(1, 8000) AS i),
        (SELECT jsonb_agg(ARRAY[i, i + 4000]) FROM generate_series(0, 3999) AS i))"
    join one
    claim one 10
    reads_fewer_than 1000 "SELECT FROM leave_queue($(key one))"
    reads_fewer_than 1000 "SELECT FROM fail_jobs(ARRAY[(SELECT max(id) FROM job)], NULL)"
    reads_fewer_than 1000 "SELECT FROM add_jobs($ORDER, '[{\"kind\": \"cell\", \"collection\": \"x-1\"}]',
        '[{\"lane\": 0, \"subject\": \"1\"}, {\"lane\": 0, \"subject\": \"new\"}]', '[[0, 1]]')"
    reads_fewer_than 80000 "SELECT FROM cancel_jobs($ORDER)"
}

@test "placing an order reads no more rows for all the open ones" {
    local place="SELECT FROM place_order('{\"algorithm\": \"ndvi\"}', json_build_object('goals', ARRAY[
        json_build_object('lane', '{\"kind\": \"cell\", \"algorithm\": \"ndvi\", \"collection\": \"ndvi-1\",
                                    \"depth\": 0, \"requires\": []}'::json,
                          'subjects', ARRAY[gen_random_uuid()], 'sizes', ARRAY[1 + 0 * i])]))"
    q "SELECT FROM generate_series(1, 2000) AS i, LATERAL ($place) AS placed; ANALYZE orders, lane, job, job_count" >/dev/null
    prints 2000 q 'SELECT count(*) FROM job'
    reads_fewer_than 2000 "SELECT FROM generate_series(1, 1) AS i, LATERAL ($place) AS placed"
}

@test "a claim reads few rows, whatever the planner believes of the queue" {
    local round sequence past
    round="SELECT FROM view_lanes(); SELECT FROM view_workers($(key one));"
    for sequence in oldest longest shortest random; do
        round+="SELECT FROM report_jobs($(key one), json_build_object('results', ARRAY(
            SELECT json_build_object('attempt', job -> 'attempt', 'outcome', 'made')
            FROM json_array_elements(claim_jobs($(key one), (SELECT max(id) FROM lane),
                                     '$sequence', 'infinity', 2, 1) -> 'jobs') AS job)));"
    done
    for past in "" "ANALYZE job, attempt, ended_job;"; do
        empty_queue
        order "$(echo {a..z})"
        join one
        run -0 q "$past $round
            INSERT INTO job (lane, subject, size) SELECT $LANE, i, i FROM generate_series(1, 20000) AS i;
            CREATE TEMP TABLE before AS SELECT $ROWS_READ AS rows; $round DISCARD PLANS; $round
            SELECT $ROWS_READ - rows FROM before"
        assert [ "${lines[-1]}" -lt 5000 ]
        assert [ "$(q "SELECT count(*) FROM ended_job")" -ge 14 ]
    done
}

@test "random graphs end rightly under workers that fail and die" {
    tilecatalog set health_errors 1
    q "SELECT FROM setseed(0.25);
       CREATE TEMP TABLE plan AS
       SELECT o, i, CASE WHEN i % 97 = 96 THEN 'broken' ELSE 'j' END || o || '_' || i AS subject,
              CASE WHEN i >= 100 AND o > 1 THEN floor(random() * i)::int END AS need
       FROM generate_series(1, 4) AS o, generate_series(0, 399) AS i;
       INSERT INTO orders (id, retries) SELECT -generate_series(1, 4), 4;
       SELECT FROM generate_series(1, 4) AS n, add_jobs(-n,
           '[{\"kind\": \"cell\", \"collection\": \"x-1\"},
             {\"kind\": \"cell\", \"collection\": \"y-1\", \"depth\": 1}]',
           (SELECT jsonb_agg(jsonb_build_object('lane', i % 2, 'subject', subject) ORDER BY i)
            FROM plan WHERE o = n),
           (SELECT coalesce(jsonb_agg(ARRAY[i, need]), '[]') FROM plan WHERE o = n AND need >= 0));
       CREATE TABLE public.planned AS TABLE plan"
    "$BUILD/tests/queue/empty_workers" --workers 8 --seed 1

    assert_equal "$(q "SELECT string_agg(DISTINCT state, ' '), sum(done + failed), sum(queued + running)
                       FROM order_progress")" "failed|1600|0"
    assert_equal "$(q "SELECT (SELECT count(*) FROM job), (SELECT count(*) FROM attempt)")" "0|0"
    assert_equal "$(q "SELECT subject FROM ended_job WHERE state = 'failed' ORDER BY 1")" "$(
        q "WITH RECURSIVE doomed AS (
               SELECT * FROM public.planned WHERE subject LIKE 'broken%' UNION
               SELECT p.* FROM public.planned AS p JOIN doomed AS d ON (p.o, p.need) = (d.o, d.i))
           SELECT subject FROM doomed ORDER BY subject COLLATE \"C\""
    )"
    assert_equal "$(q "SELECT count(*) FROM public.planned AS p
        JOIN public.planned AS n ON (n.o, n.i) = (p.o, p.need)
        JOIN ended_job AS late ON late.subject = p.subject AND late.state = 'done'
        JOIN ended_job AS early ON early.subject = n.subject
        WHERE late.ended < early.ended")" 0
}

@test "a worker cannot act as another with what it can read" {
    order a
    join one two
    claim one
    token=$(q "SELECT token_of($(key one))")
    rival=$(tilecatalog grant worker rival)
    psql -Xq -v ON_ERROR_STOP=1 -o /dev/null "$rival" -c "SET search_path = decitile;
        SELECT FROM leave_queue('$token'); SELECT FROM abandon_workers($(key two), '[\"$token\"]')"
    prints live q "SELECT state FROM worker WHERE token = '$token'"
    psql -Xq -o /dev/null "$rival" -c "SELECT FROM decitile.leave_queue($(key one))"
    prints left q "SELECT state FROM worker WHERE token = '$token'"
}
