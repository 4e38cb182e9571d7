#!/usr/bin/env bats
# Federated orders from home, to two sites that hold the same scene: home - near - far.
# shellcheck disable=SC2154,SC2016

load ../lib/common
load ../lib/tilerun
load ../lib/catalog
load ../lib/sites

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_counts
    make_sites home near far
    export RUNS=$PWD/runs
    local site
    for site in near far; do
        cut_at "$site" A
        at "$site" tilecatalog set share tiles
        at "$site" tilecatalog set relay yes
    done
    # Each site's copy of an algorithm does what the file of that site's name says.
    for site in home near far; do
        at "$site" plug_in copy '. "$RUNS.$SITE"; cp "$1" "$2"' '[parameters]' 'n = 0'
        at "$site" plug_in wide 'cp "$1" "$2"' 'margin = 2'
        at "$site" plug_in own "cp \"\$1\" \"\$2\" # $site"
    done
    join_sites home near
    join_sites near far
    start_agents home near far
    eventually sees home alive 'far home near'
}

teardown_file() {
    stop_sites
}

setup() {
    enter_test_folder
    export TILE_ARCHIVE=$SITES/home TILE_ALGORITHM_PATH=$SITES/home.plug-ins
    rm -rf "$SITES"/home/{tiles,scenes}
    sql 'TRUNCATE decitile.tile'
    for site in home near far; do
        echo "echo $site >>\"\$RUNS.where\"" >"$RUNS.$site"
        at "$site" tilecatalog set allow copy,ndvi,wide,own
    done
    : >"$RUNS"
    : >"$RUNS.where"
}

teardown() {
    [[ $BATS_TEST_COMPLETED ]] || { tileorder list && tail -n 20 "$SITES"/*.log; }
    for site in home near far; do
        [[ ! -f $SITES/$site.worker.pid ]] || stop_worker_at "$site"
    done
}

# work_at SITE [OPTION]...
work_at() {
    SITE=$1 start_worker_at "$@"
}

# Each test gets a collection of its own.
submit() {
    tileorder submit copy -p "n=$BATS_TEST_NUMBER" --federated --id A --retries 0 "$@"
}

# Which of the two has the better quote depends on how long earlier jobs took.
only_near_allows() {
    at far tilecatalog set allow ''
}

ran_at() {
    sort "$RUNS.where" | xargs
}

heard_by() {
    sort "$1.notify.heard" | xargs
}

guest_state() {
    sleep 0.1
    at "$1" sql 'SELECT state FROM decitile.order_progress ORDER BY id DESC LIMIT 1'
}

running_by_owner() {
    sleep 0.1
    at "$1" sql "SELECT owner, count(*) FROM decitile.job JOIN decitile.lane ON lane.id = lane
                 JOIN decitile.orders ON orders.id = order_id WHERE job.state = 'running' GROUP BY 1 ORDER BY 1" | xargs
}

# A last question may still be on its way.
forsake_parts() {
    at "$1" sql "UPDATE decitile.guest_part SET asked = now() - interval '8 days'"
    prints cancelled guest_state "$1"
}

@test "a part goes where the data is, or to the cheapest site, as the quotes say" {
    work_at home --cost 9
    work_at near --cost 5
    run --separate-stderr submit -n
    assert_line --index 0 --regexp '^SITE +JOBS +TRANSFER +WAIT +RUN +RESTART +COST$'
    assert_line --index 1 --regexp '^near +2 +0.0s +0.0s +2.0s +0.0s +0.002778$'
    assert_equal "$(sql 'SELECT count(*) FROM decitile.orders')" 0

    work_at far --cost 1
    id=$(submit --least cost --priority 50 --deadline 1h)
    tileorder wait --timeout 60 "$id"
    assert_equal "$(ran_at)" 'far far'
    assert_equal "$(tileorder results "$id")" "$(tilefind --product copy -p n=1)"
    assert_equal "$(tileorder results "$id" | wc -l) $(tilefind --count)" '2 0'
    assert_regex "$(tileorder log "$id" --format json)" 'site far: done'
    assert_equal "$(at far sql 'SELECT owner, priority, deadline, most_share FROM decitile.orders
                                JOIN decitile.account ON account.name = account')" 'site home|0||0.5'
    # Its results are for the site that ordered them.
    key=$(tileorder results "$id" | sed -n '1s|.*/\(copy-[^/]*\)/.*/|\1/|p')
    at near tilesite accept far links
    fails_with 1 'is not shared' at near tilesite fetch "far:$key"
}

@test "a site runs only what it allows; the rest is fetched and made here" {
    work_at near
    at near tilecatalog set allow ndvi
    at far tilecatalog set guest_cores 0
    run --separate-stderr submit -n
    assert_regex "$stderr" 'near: does not allow copy@1.*far: lends none of its cores'
    run --separate-stderr tileorder submit ndvi -p from=nbar --federated --id A -n
    assert_regex "$stderr" 'near: does not allow nbar@1'
    at far tilecatalog set guest_cores 50

    # A part that comes with no quote before it is refused as well.
    at far tilecatalog set allow ''
    orders=$(at near sql 'SELECT count(*) FROM decitile.orders')
    id=$(submit)
    eventually prints 8 tilefind --count
    sql "SET search_path = decitile; SELECT ask_sites('part', 'near', gen_random_uuid(), (lane_terms(id) ||
         jsonb_build_object('token', gen_random_uuid(), 'subjects', '{\"${SCENE}_$WEST\": 1}'::jsonb))::text)
         FROM lane WHERE order_id = $id"
    eventually prints '{"error":"does not allow copy@1"}' sql 'SELECT DISTINCT body FROM decitile.site_answer WHERE body ~ $$allow$$'
    SITE=home tileorder wait --work "$id"
    assert_equal "$(ran_at) $(tileorder results "$id" | wc -l)" 'home home 2'
    assert_equal "$(at near sql 'SELECT count(*) FROM decitile.orders')" "$orders"
}

@test "another algorithm under the same name is not used" {
    run --separate-stderr tileorder submit own --federated --id A -n
    assert_regex "$stderr" 'near: has another algorithm under the name own@1'
    assert_line --index 1 --regexp '^home +2 .* no worker '
}

@test "a job with a margin gets the cells around it, whatever the filter" {
    work_at home
    id=$(tileorder submit wide --federated --cell "$WEST" -b red)
    tileorder wait --timeout 60 "$id"
    cmp "$(tileorder results "$id")" "$(at near tilefind --cell "$WEST" | at near tilerun wide)"
}

@test "a series is made where its members are, and all its steps come back" {
    only_near_allows
    at near tilecatalog set allow smooth
    for day in 03 13; do
        cut_at near "S$day" --date "2020-07-${day}T03:00:00"
    done
    work_at near
    words=(smooth -p of=red -p mask=none -p period=2020-07-01/2020-07-31)
    id=$(tileorder submit "${words[@]}" --federated --cell "$WEST" --id S03)
    tileorder wait --timeout 60 "$id"
    run -0 at near tilefind --product "${words[@]}"
    assert_equal "${#lines[@]}" 2
    assert_equal "$(tileorder results "$id" | xargs cat | cksum)" "$(cat "${lines[@]}" | cksum)"
    at near tileremove --withdraw "$SITES"/near/tiles/8/497/1173/*_S[01]3_*-1.tif
}

@test "a part that has no worker says so, and moves when one starts elsewhere" {
    only_near_allows
    id=$(tilefind --federated | tileorder submit copy -p n=5 --federated -)
    eventually waits_because home "$id" 'site near has no worker'
    at far tilecatalog set allow copy
    work_at far
    tileorder wait --timeout 60 "$id"
    assert_equal "$(ran_at)" 'far far'
    eventually prints cancelled guest_state near
}

@test "pause, resume, cancel and retry reach the site that has the part" {
    only_near_allows
    id=$(submit)
    eventually prints queued guest_state near
    tileorder pause "$id"
    eventually prints paused guest_state near
    tileorder resume "$id"
    eventually prints queued guest_state near
    tileorder cancel "$id"
    eventually prints cancelled guest_state near
    run ! tileorder wait "$id"

    stop_at home agent
    work_at home
    work_at near
    tileorder retry "$id"
    eventually waits_because home "$id" 'start `tilesite run`'
    start_agents home
    tileorder wait --timeout 60 "$id"
    assert_equal "$(ran_at)" 'near near'
}

@test "other sites' jobs keep to their share of the cores, and its own users get the rest" {
    echo 'until [[ -f $RUNS.go ]]; do sleep 0.05; done' >"$RUNS.near"
    only_near_allows
    work_at near -j 4
    id=$(tileorder submit copy --sweep n=61,62 --federated --id A)
    eventually prints 4 at near sql 'SELECT count(*) FROM decitile.job'
    own=$(at near tileorder submit copy -p n=63 --cell "$WEST")
    eventually prints 'decitile|1 site home|2' running_by_owner near
    at near tilecatalog set guest_cores 75
    eventually prints 'decitile|1 site home|3' running_by_owner near
    at near tilecatalog set guest_cores 50
    touch "$RUNS.go"
    tileorder wait --timeout 60 "$id"
    at near tileorder wait --timeout 60 "$own"
}

@test "a part that nobody has asked after for a week is cancelled" {
    only_near_allows
    id=$(submit)
    eventually prints queued guest_state near
    stop_at home agent
    eventually forsake_parts near
    tileorder cancel "$id"
    start_agents home
}

@test "a job that fails everywhere fails the order, and counts against no site" {
    for site in far near; do
        echo 'echo bad input >&2; exit 1' >"$RUNS.$site"
        work_at "$site"
    done
    id=$(submit)
    run ! tileorder wait --timeout 60 "$id"
    assert_equal "$(tileorder status "$id" --format json | jq -c '[.state, .failed]')" '["failed",2]'
    assert_regex "$(tileorder log "$id")" 'site near: .*bad input.*site far: .*bad input'
    assert_equal "$(sql 'SELECT sum(failed + new_failed) FROM decitile.site')" 0
}

@test "a site that fails jobs is marked bad, all are told, and a reference job or alive readmits it" {
    printf '#!/bin/sh\necho "$1 $2" >>"$0.heard"\n' | tee home.notify >near.notify
    chmod +x ./*.notify
    tilecatalog set notify "$PWD/home.notify"
    at near tilecatalog set notify "$PWD/near.notify"
    tilecatalog set site_errors 1
    work_at far --cost 1
    work_at near --cost 1000
    for round in 1 2; do
        echo 'exit 1' >"$RUNS.far"
        tilecatalog set retest 600
        id=$(tileorder submit copy -p "n=8$round" --federated --id A --retries 0 --least cost)
        tileorder wait --timeout 60 "$id"
        eventually sees home bad far
        eventually sees near bad far
        assert_regex "$(site_field near far reason)" '^home says: it failed [12] of its last [12] jobs'
        assert_regex "$(submit -n --least cost)" $'\nnear +2 '
        ((round == 1)) || break

        tilecatalog set retest 1
        orders=$(at far sql 'SELECT count(*) FROM decitile.orders')
        eventually prints t at far sql "SELECT count(*) > $orders + 1 FROM decitile.orders"
        sees home bad far
        : >"$RUNS.far"
        eventually sees home bad ''
        eventually sees near bad ''
    done
    at near tilesite alive far
    sees near bad ''
    sees home bad far
    tilesite alive far
    sees home bad ''
    for site in home near; do
        eventually prints 'alive far alive far bad far bad far' heard_by "$site"
    done
}

@test "a neighbour's result does not replace a product that was made here meanwhile" {
    only_near_allows
    echo 'touch "$RUNS.held"; until [ -e "$RUNS.released" ]; do sleep 0.1; done
          gdal_translate -q -scale 0 1 0 2 "$1" "$2"; exit' >"$RUNS.near"
    work_at near
    id=$(submit)
    eventually test -e "$RUNS.held"
    cut_at home A
    tilefind | SITE=home tilerun copy -p "n=$BATS_TEST_NUMBER" | xargs sha1sum >sums
    touch "$RUNS.released"
    tileorder wait --timeout 60 "$id"
    sha1sum --quiet -c sums
    assert_equal "$(tileorder results "$id" | wc -l)" 2
}

@test "a plan with a job of an unlikely size is refused" {
    place() {
        jq -n --argjson size "$1" '{lots: [], lanes: [{code: "0", spec: {kind: "cell", collection: "copy-1", algorithm: "copy", requires: [], depth: 0},
            jobs: [{subject: "GF1_WFV1_20200523_A_8_497_1173", $size, holders: ["near"], lacks: [], bytes: 1}]}]}' >plan.json
        sql "BEGIN; SELECT decitile.place_federated_order('{\"algorithm\": \"copy\"}', '$(<plan.json)'); ROLLBACK"
    }
    place 1
    for size in 0 1e9 null; do
        run ! place "$size"
        assert_output --partial 'unlikely size'
    done
}
