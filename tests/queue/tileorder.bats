#!/usr/bin/env bats
# Placing, following and steering orders. See also tileorder_cut.bats and access.bats.
# shellcheck disable=SC2016,SC2154
load ../lib/common
load ../lib/tilerun
load ../lib/catalog
load ../lib/cluster
load ../lib/order

setup_file() {
    start_order_archive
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

# like_tilerun ID ARGUMENT...: the order's results are the files that tilerun makes of scene A.
like_tilerun() {
    cp -r "$BATS_FILE_TMPDIR/pristine" peer
    tilerun "${@:2}" peer/tiles/8/*/*/*_A_*-1.tif | sed "s|^$PWD/peer/||" | sort >expected
    assert [ -s expected ]
    assert_equal "$(tileorder results "$1" | sed "s|^$TILE_ARCHIVE/||" | sort)" "$(<expected)"
    while read -r path; do
        cmp "peer/$path" "$TILE_ARCHIVE/$path"
    done <expected
}

subjects_of() {
    sed -E 's|.*/||; s/(-[0-9]+.tif|: .*)$//' | sort -u
}

# A plug-in that fails in the eastern cell while the file `broken` exists.
fragile_plug_in() {
    touch broken
    plug_in fragile "[[ -e $PWD/broken && \$1 == *_1174-* ]] && { echo 'no luck here' >&2; exit 3; }; $COPY"
}

@test "an order makes tilerun's files, with their scene stages and dependencies" {
    id=$(tileorder submit lai --id A -p aod=0.2)
    prints 'queued 0 lai@1 aod=0.2' fields "$id" state "done" summary
    run -0 tileorder log "$id"
    assert_line "cloud-1/${SCENE}_8: queued"
    assert_line --regexp "^lai-1-[0-9a-f]+/${SCENE}_$WEST: blocked"
    total=${#lines[@]}
    tileorder wait --work "$id"
    prints "done $total $total $total 0 0 0" fields "$id" state total "done" ran queued running failed
    like_tilerun "$id" lai -p aod=0.2
    assert_equal "$(tileorder results "$id")" "$(tilefind --product lai -p aod=0.2)"
    tileindex --check
}

@test "an order that selects nothing says so on a terminal only" {
    run -0 tileorder submit ndvi --from 2090
    assert_output --regexp '^[0-9]+$'
    run -0 script -qec 'tileorder submit ndvi --from 2090' /dev/null
    assert_output --partial 'selects nothing'
    run -0 script -qec 'tileorder submit ndvi' /dev/null
    refute_output --partial 'selects nothing'
}

@test "filters select what tilefind's do, from the command line, a file and SQL" {
    echo '{"type":"Polygon","coordinates":[[[113.3,34.3],[113.4,34.3],[113.4,34.4],[113.3,34.3]]]}' >west.geojson
    ogr2ogr -t_srs EPSG:32649 西.gpkg west.geojson
    for filter in '' '--bbox 113.5,34,114,35' '--region 西.gpkg' '--point 113.3,34.3 --to 2020-05' \
        "--cell $EAST --from 20200527" '--id A,C --satellite gf-1 --sensor wfv3 -l 0.25deg' \
        '--limit 5' '-b nir --min-valid 0.1' '--max-cloud 5' '--bbox 170,0,-170,10'; do
        read -ra words <<<"$filter"
        assert_equal "$(tileorder submit ndvi -n "${words[@]}" | subjects_of)" "$(tilefind "${words[@]}" | subjects_of)"
    done
    prints 0 sql 'SELECT count(*) FROM orders'

    mkdir 订单
    printf '\xef\xbb\xbf{\r\n"Algorithm": "ndvi", "region": "../西.gpkg", "From": 2020, "Min-Valid": 0.1,\r\n "id": ["A", "B"], "tags": null}\r\n\r\n' >订单/a.JSON
    expected=$(tilefind --region west.geojson --id A,B | subjects_of)
    assert_equal "$(tileorder submit -n 订单/a.JSON | subjects_of)" "$expected"
    prints "${SCENE}_$WEST" subjects_of < <(tileorder submit -n -f 订单/a.JSON --id A)
    id=$(sql "SELECT submit_order(jsonb_build_object('algorithm', 'ndvi', 'id', 'A,B',
              'region', ST_Transform(ST_MakeEnvelope(113.3, 34.3, 113.4, 34.4, 4326), 3857)))")
    tileorder wait --work "$id"
    assert_equal "$(tileorder results "$id" | sed 's/-ndvi/-1/' | subjects_of)" "$expected"
    prints 'ndvi@1' fields "$id" summary
    prints "$(tileorder results "$id" | sed "s|$TILE_ARCHIVE/||")" sql "SELECT order_results($id)"
}

@test "a region selects the same cells once it is stored, wherever it lies" {
    sql "INSERT INTO tile SELECT (json_populate_record(t, json_build_object('level', 'D', 'id', 'world',
             'grid_row', n / 36, 'grid_column', n % 36))).*
         FROM (SELECT tile FROM tile LIMIT 1) AS model (t), generate_series(0, 647) AS n"
    while read -r crs shape; do
        printf 'id,WKT\n1,"%s"\n' "$shape" >shape.csv
        ogr2ogr -a_srs "EPSG:$crs" "$crs.gpkg" shape.csv
        id=$(tileorder submit ndvi --region "$crs.gpkg" -l D 2>/dev/null)
        expected=$(tilefind --region "$crs.gpkg" -l D | subjects_of)
        assert [ -n "$expected" ]
        assert_equal "$(tileorder log "$id" | subjects_of)" "$expected"
        tileorder cancel "$id"
    done <<'EOF'
4326 POLYGON ((0 0,50 0,50 50,0 50,0 0),(10 10,40 10,40 40,10 40,10 10))
3832 POLYGON ((2000000 0,5000000 0,5000000 2000000,2000000 2000000,2000000 0))
3413 POLYGON ((-1500000 -1500000,1500000 -1500000,1500000 1500000,-1500000 1500000,-1500000 -1500000))
3031 POLYGON ((-900000 -900000,1500000 -900000,1500000 900000,-900000 900000,-900000 -900000))
3857 GEOMETRYCOLLECTION (POINT (100 100),LINESTRING (-9000000 10,-5000000 4000000),MULTIPOINT (5e6 5e6,7e6 -7e6))
EOF
    prints t sql 'SELECT bool_and(check_request(request) = request) FROM orders'
}

@test "tiles come as operands or on standard input, and a bad one costs only itself" {
    plug_in copy "$COPY"
    plug_in second "$COPY"
    plug_in third "$COPY"
    prints 2 fields "$(tilefind --id A | sed 's/$/\r/' | tileorder submit copy -)" total
    prints 'done 0' fields "$(tileorder submit copy -)" state total
    run -1 --separate-stderr tileorder submit second /no/such.tif "${TILES[0]}" "$RUNS"
    assert_equal "${#stderr_lines[@]}" 2
    prints 1 fields "$output" total
    fails_with 1 'such.tif: No such file' tileorder submit copy /no/such.tif
    prints 'read on' bash <<<$'tileorder submit copy -n &>/dev/null || exit\necho read on'
    fails_with 2 'id: a filter cannot go with tiles' tileorder submit copy --id A "${TILES[0]}"
    run -1 --separate-stderr tileorder submit savi "${TILES[0]}" "$BATS_FILE_TMPDIR"/pristine/tiles/8/*/1174/*_A_*-1.tif
    assert_regex "$stderr" 'lies in another archive'
    prints 1 fields "$(TILE_ARCHIVE=elsewhere tileorder submit third "${TILES[1]}")" total
}

@test "the same line again makes only what is new, stale or gone" {
    plug_in copy "$COPY"
    carry_out submit copy --to 2020-05
    prints 'copy copy copy copy' runs
    first=$(tileorder results "$ID")
    again=$(tileorder submit copy --to 2020-05)
    prints 'done 0 4' fields "$again" state total already_made
    prints "$first" tileorder results "$again"
    prints_nothing tileorder results --new "$again"
    sets=$(sql 'SELECT count(*) FROM subject_set')
    tileorder submit copy --to 2020-05
    prints "$sets" sql 'SELECT count(*) FROM subject_set'

    cut_counts --id D --bbox 113.3,34.3,113.4,34.4 | tileindex
    cut_counts --id B --date 2020-05-27T03:00:00 -r nearest --force --bbox 113.6,34.3,113.7,34.4 | tileindex
    rm "$TILE_ARCHIVE"/copy-1/8/497/1173/*_A_*
    sql "DELETE FROM tile WHERE collection = 'copy-1' AND id = 'A' AND grid_column = 1174"
    run -0 --separate-stderr tileorder submit copy --to 2020-05 -n
    assert_line "make copy-1/${SCENE}_$WEST: it is missing"
    assert_line "make copy-1/${SCENE}_$EAST: it is made, but not in the index"
    assert_equal "$stderr" '4 to do, 1 made already, 0 queued already'
    carry_out submit copy --to 2020-05
    prints 'copy copy copy' runs
    assert_equal "$(tileorder results --new "$ID" | wc -l) $(tileorder results "$ID" | wc -l)" '3 5'
}

@test "a stack is one job for each cell and period, and a late scene refreshes it" {
    carry_out submit composite -p ndvi.from=toa -p mask=none --id A
    prints 2 sql "SELECT count(*) FROM job_status WHERE subject LIKE 'MULTI_MULTI_20200501_P1M_%'"
    like_tilerun "$ID" composite -p ndvi.from=toa -p mask=none
    prints 0 fields "$(tileorder submit composite -p ndvi.from=toa -p mask=none --to 2020-05)" total
    cut_counts --id D --bbox 113.3,34.3,113.4,34.4 | tileindex
    carry_out submit composite -p ndvi.from=toa -p mask=none --to 2020-05
    prints '2 1' fields "$ID" ran already_made
    prints 2 grep -c ^keep < <(tilerun -n composite -p ndvi.from=toa -p mask=none "${TILES[@]}")
}

@test "a sweep makes a collection for each combination" {
    plug_in swept 'echo "$3,$4" >>"$RUNS"; '"$COPY" 'command = ./run {red} {swept} {a} {b}' \
        '[parameters]' 'a = 1' 'b = 1' '[types]' 'a = number'
    carry_out submit swept --sweep 'a=1, 2,2.0' --sweep b=5,6 "${TILES[0]}"
    prints '1,5 1,6 2,5 2,6 swept swept swept swept' runs
    assert_equal "$(tileorder results "$ID" | grep -cF "$(tilefind --product swept -p a=2 -p b=6)")" 1
    assert_equal "$(tileorder submit calc -n --sweep 'expr=min(red,nir),red' "${TILES[0]}" | wc -l)" 2
    fails_with 2 'both set and swept' tileorder submit swept --sweep a=1,2 -p a=3
    fails_with 2 'more than 100 combinations' tileorder submit swept --sweep "a=$(seq -s, 11)" --sweep "b=$(seq -s, 10)"
    fails_with 2 'swept: .*a.*number' tileorder submit swept --sweep a=1,x
}

@test "an order keeps the version that was newest when it was placed" {
    plug_in pinned "$COPY"
    id=$(tileorder submit pinned --id A)
    plug_in pinned-2 "$COPY" 'version = 2'
    tileorder wait --work "$id"
    prints 'pinned@1 ["pinned-1"]' fields "$id" summary collections
}

@test "a wrong order is refused in one line, and nothing is placed" {
    fails_with 2 'nosuch' tileorder submit nosuch
    fails_with 2 'has no parameter x' tileorder submit ndvi -p x=1
    fails_with 2 'needs -p expr' tileorder submit calc
    fails_with 2 'not KEY=VALUE' tileorder submit ndvi -p x
    fails_with 2 'from 2020-13: no such date' tileorder submit ndvi --from 2020-13
    fails_with 2 'longitude before latitude' tileorder submit ndvi --bbox 34,113,35,114
    fails_with 2 'only one of' tileorder submit ndvi --point 1,1 --cell "$WEST"
    fails_with 2 'priority 101: expected' tileorder submit ndvi --priority 101
    fails_with 2 'deadline soon: expected' tileorder submit ndvi --deadline soon
    fails_with 2 'not UTF-8' tileorder submit ndvi --name $'\xff'
    fails_with 1 'none.shp' tileorder submit ndvi --region none.shp
    fails_with 2 '--dem does not go with submit' tileorder submit ndvi --dem x
    fails_with 2 "expected an order's id" tileorder status one
    fails_with 2 'expected queued, running' tileorder list --state done,gone
    for command in status wait results log pause resume cancel retry; do
        fails_with 1 'there is no order 99' tileorder "$command" 99
    done
    while IFS='|' read -r text cause; do
        printf '%b' "$text" >order.json
        fails_with 2 "^tileorder: order.json.*$cause" tileorder submit order.json
    done <<'EOF'
{"algorithm": "ndvi", "command": "rm"}|command: no such key
{"algorithm": "ndvi",\n}|:2: .*trailing commas
{"algorithm": “ndvi”}|straight double quotes
{"algorithm": "ndvi", "From": 2020, "from": 2021}|from is given twice
{"algorithm": "ndvi", "bbox": {"west": 1}}|expected a text or a number
{"algorithm": "ndvi", "tiles": [1]}|expected an array of the paths
{"algorithm": "ndvi", "region": {"type": "Point", "coordinates": [500000, 3800000]}}|outside the world
{"from": 2020}|no algorithm
[]|one JSON object
\xff\xfe{\0}\0|not UTF-8
EOF
    prints 0 sql 'SELECT count(*) FROM orders'
}

@test "the service level is kept as given, and can be changed" {
    id=$(tileorder submit ndvi --name $'河南 "a"; --' --priority -7 --deadline '2031-05-23T18:00+08:00' \
        --tags gpu,ssd --tags big --retries 0 --least COST --account 李)
    prints '河南 "a"; -- -7 2031-05-23T10:00:00Z ["gpu","ssd","big"] 0 cost 李' \
        fields "$id" name priority deadline tags retries least account
    fails_with 1 'for nodes with the tag ssd' tileorder wait --work --tags gpu "$id"
    tileorder change "$id" --priority 9 --tags '' --deadline 2031-01-02
    prints '9 2031-01-02T23:59:59Z [] 0 cost' fields "$id" priority deadline tags retries least
    tileorder change "$id" --deadline 90m
    prints t sql "SELECT deadline - now() BETWEEN '80 min' AND '90 min' FROM orders"
    fails_with 2 'retries many: expected' tileorder change "$id" --retries many
    run -1 sql "SELECT change_order($id, '{\"algorithm\": \"evi\"}')"
    assert_output --partial 'algorithm: cannot be changed'
}

@test "a failed job shows its cause, spares the others, and is all that a retry runs" {
    fragile_plug_in
    id=$(tileorder submit fragile --id A --retries 1)
    fails_with 1 "order $id: 1 of 2 jobs failed.*no luck here" tileorder wait --work "$id"
    prints 'fragile fragile fragile' runs
    prints 'failed 1 1' fields "$id" state "done" failed
    run -0 tileorder log "$id" --state failed
    assert_line --index 0 --regexp "^fragile-1/${SCENE}_$EAST: failed on .*, 2 attempts$"
    assert_line --index 1 --regexp '^    .*status 3.*no luck here'
    prints "done" jq -r .state < <(tileorder log "$id" "$WEST" --format json)
    assert_equal "$(tileorder results "$id" | wc -l)" 1
    fails_with 1 'has ended \(failed\)' tileorder pause "$id"
    rm broken
    tileorder retry "$id"
    tileorder wait --work "$id"
    prints fragile runs
    prints 'done 2 2 0' fields "$id" state total "done" failed
    tileorder retry "$id"
    fails_with 1 'has ended \(done\)' tileorder cancel "$id"
}

@test "what a job prints cannot steer a terminal" {
    plug_in loud "printf '\e[2J\xc2\x9b31m高分\n'; $COPY"
    carry_out submit loud "${TILES[0]}"
    run -0 tileorder log "$ID"
    assert_line --partial ' [2J 31m高分'
}

@test "jobs that cannot succeed are announced at once" {
    run -0 --separate-stderr tileorder submit nbr --id A
    assert_regex "$stderr" '^tileorder: warning: 2 of its jobs will fail, such as .*swir2'
}

@test "pause holds an order, cancel ends it, and retry takes it up again" {
    plug_in copy "$COPY"
    held=$(tileorder submit copy --id A)
    tileorder pause "$held"
    tileorder pause "$held"
    dropped=$(tileorder submit copy --id B)
    tileorder cancel "$dropped"
    tileorder cancel "$dropped"
    start_worker
    tileorder wait "$(tileorder submit copy --id C)"
    prints 'copy copy' runs
    prints 'paused 2' fields "$held" state queued
    fails_with 1 'has not ended: it is paused' tileorder wait --timeout 0 "$held"
    fails_with 1 'was cancelled' tileorder wait "$dropped"
    prints '1 2' xargs < <(tileorder list --state paused,Cancelled --format json | jq .id)
    run -0 tileorder list
    assert_line --index 3 --regexp '^ +3  done +2 +2 +0  decitile .* copy@1$'
    tileorder resume "$held"
    tileorder retry "$dropped"
    tileorder wait "$held"
    tileorder wait "$dropped"
    prints 'copy copy copy copy' runs
}

@test "whoever waits for a paused order is told so, once" {
    local id option waiters=()
    id=$(tileorder submit ndvi)
    tileorder pause "$id"
    for option in --work --timeout=120; do
        tileorder wait "$option" "$id" 2>"told$option" 3>&- &
        waiters+=($!)
    done
    eventually test -s told--work -a -s told--timeout=120
    tileorder resume "$id"
    wait "${waiters[0]}"
    wait "${waiters[1]}"
    prints "      2 tileorder: warning: order $id waits: it is paused until \`tileorder resume $id\`" uniq -c <(cat told*)
}

@test "status says why an order waits, and then when it will end" {
    plug_in slow "sleep 0.2; while [[ -e $PWD/hold ]]; do sleep 0.1; done; $COPY"
    plug_in vast "$COPY" 'memory = 900000G'
    tagged=$(tileorder submit slow --id A --tags gpu)
    assert_regex "$(fields "$tagged" waiting)" '^no worker is running'
    start_worker -j 1
    eventually prints 'no worker has the tags gpu' fields "$tagged" waiting
    prints 'no worker has absent@2' fields "$(tileorder submit --defer absent@2)" waiting
    assert_regex "$(fields "$(tileorder submit vast)" waiting)" '^no worker has the .* of memory'
    tileorder change "$tagged" --tags ''
    tileorder wait "$tagged"
    prints 'null null' fields "$tagged" waiting finish
    touch hold
    id=$(tileorder submit slow --deadline 2020-01-01)
    eventually prints running fields "$id" state
    run -0 tileorder status "$id"
    assert_line --regexp '^finish: about 2[0-9T:-]+Z, in .*, after its deadline$'
    assert [ "$(fields "$id" seconds_left)" -ge 1 ]
    rm hold
}

@test "the end of an order is announced, and wait outlasts a restart of the catalogue" {
    id=$(tileorder submit ndvi --id A)
    tileorder wait "$id" 3>&- &
    waiter=$!
    eventually prints 1 sql "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tileorder' AND state = 'idle' AND query LIKE '%order_status%'"
    tilecatalog stop
    tilecatalog start
    run -0 psql -X -d "$URL" -c 'LISTEN decitile_order' -c "\\! tileorder wait --work $id" -c SELECT
    assert_line --partial "\"decitile_order\" with payload \"{\"id\" : $id, \"state\" : \"done\"}\""
    wait "$waiter"
}

@test "what is queued is left to that order, and comes back if it is cancelled or fails" {
    fragile_plug_in
    for id in 1 2 3; do
        prints "$id" tileorder submit fragile --id A --retries 0
    done
    prints 'queued 0 2 it has left jobs to order 1' fields 3 state total left_to_others waiting
    tileorder cancel 1
    prints '2 0' fields 2 total left_to_others
    prints '0 it has left jobs to order 2' fields 3 total waiting
    tileorder pause 3
    run -1 tileorder wait --work 2
    prints 'paused 1 1' fields 3 state total already_made
    rm broken
    tileorder resume 3
    tileorder wait --work 3
    prints 'fragile fragile fragile' runs
    assert_equal "$(tileorder results 3 | wc -l)" 2
}

@test "an order that has left its jobs ends with the other, or does them itself" {
    plug_in copy "$COPY"
    for id in 1 2 3 4; do
        prints "$id" tileorder submit copy --id A
    done
    tileorder cancel 4
    prints 'cancelled 2' fields 4 state cancelled
    tileorder wait --work 3
    prints 'queued 2' fields 1 state queued
    tileorder wait --work 1
    prints 'done 0 2' fields 2 state total already_made
    prints "$(tileorder results 3)" tileorder results 2
    prints 'copy copy' runs
}

@test "a target that an order has left, and has since come to need, is not queued twice" {
    plug_in copy "$COPY"
    prints 1 tileorder submit copy --id A
    prints 2 tileorder submit copy --id A
    sql 'INSERT INTO decitile.job (lane, subject) SELECT lane, subjects[1] FROM decitile.delegated_target'
    tileorder cancel 1
    prints '2 0' fields 2 total left_to_others
}

@test "no order waits for one that is larger, less urgent, or for other nodes" {
    plug_in copy "$COPY"
    tileorder submit copy --deadline 2031-01-01
    prints 1 fields "$(tileorder submit copy "${TILES[0]}")" total
    for service in '--priority 1' '--deadline 2030-01-01' '--tags gpu' '--least cost' '--account other'; do
        # shellcheck disable=SC2086
        prints 6 fields "$(tileorder submit copy $service)" total
    done
    id=$(tileorder submit copy --priority -1 --deadline 2032-01-01)
    prints 0 fields "$id" total
    tileorder change "$id" --priority 2
    prints 6 fields "$id" total
}

@test "whatever is cancelled, paused and retried, each other order gets all its tiles" {
    plug_in copy "$COPY"
    RANDOM=5
    choices=(A B 'A,B' 'B,C' 'A,B,C') commands=(cancel pause resume retry) wanted=('')
    for ((step = 0; step < 45; step++)); do
        if ((step < 3 || RANDOM % 3 == 0)); then
            wanted+=("${choices[RANDOM % 5]}")
            tileorder submit copy --id "${wanted[-1]}" --priority "$((step % 7 == 6))" >/dev/null
        else
            tileorder "${commands[RANDOM % 4]}" "$((RANDOM % (${#wanted[@]} - 1) + 1))" 2>/dev/null || true
        fi
    done
    assert [ "$(sql 'SELECT count(*) FROM order_wait')" -gt 0 ]
    sql "SELECT resume_order(id) FROM orders WHERE state = 'paused'"
    tilework --until-empty
    for id in $(sql "SELECT id FROM orders WHERE state <> 'cancelled'"); do
        tileorder wait --timeout 0 "$id"
        prints "$(tilefind --id "${wanted[id]}" -b 1 | sed 's|/tiles/|/copy-1/|; s/-1.tif/-copy.tif/')" tileorder results "$id"
    done
    assert_equal "$(wc -l <"$RUNS")" "$(tilefind --product copy --count)"
}

@test "old orders keep their counts, and say that their jobs are gone" {
    plug_in copy "$COPY"
    plug_in second "$COPY"
    carry_out submit copy --id A
    empty=$(tileorder submit copy --id A)
    tileorder cancel "$(tileorder submit second)"
    sql "UPDATE orders SET ended = ended - interval '40 days', submitted = submitted - interval '40 days';
         UPDATE ended_job SET ended = ended - interval '40 days';
         UPDATE subject_set SET used = used - interval '40 days'; SELECT trim_history()"
    fails_with 1 'no longer kept' tileorder results "$ID"
    fails_with 1 'no longer kept; submit it again' tileorder retry 3
    latest=$(tileorder submit copy --cell "$WEST" --id A)
    fails_with 1 'no order' tileorder status "$empty"
    prints 1 sql 'SELECT count(*) FROM subject_set'
    assert_equal "$(tileorder results "$latest" | wc -l)" 1
    prints 'done 2' fields "$ID" state "done"
}

@test "orders go on after a restore, and after an upgrade of PostgreSQL" {
    plug_in copy "$COPY"
    plug_in second "$COPY"
    carry_out submit copy --id A
    tileorder submit copy --to 2020-05 --priority 3
    tileorder submit copy --to 2020-05
    tileorder submit --defer second --id C
    tileorder submit cloud --id A
    tileorder pause 5
    before=$(tileorder list --format json)
    tilecatalog dump dump.sql
    tileorder cancel 2
    tilecatalog restore dump.sql
    prints "$before" tileorder list --format json
    tilecatalog stop
    echo 13 >"$TILE_ARCHIVE/.catalog/data/PG_VERSION"
    tilecatalog start
    prints "$before" tileorder list --format json
    tileorder resume 5
    prints 6 tileorder submit copy --id C
    tilework --until-empty
    prints 'done done done done done done' xargs < <(tileorder list --format json | jq -r .state)
    assert_equal "$(tileorder results 3 | wc -l)" 4
}

@test "an order that is done keeps no region, and is forgotten after a year" {
    echo '{"type": "Polygon", "coordinates": [[[113, 34], [114, 34], [114, 35], [113, 34]]]}' >r.geojson
    ID=$(tileorder submit ndvi --region r.geojson)
    prints t sql "SELECT request ? 'region' FROM orders WHERE id = $ID"
    tileorder wait --work "$ID"
    prints f sql "SELECT request ? 'region' FROM orders WHERE id = $ID"
    sql "UPDATE orders SET ended = now() - interval '13 months'"
    next=$(tileorder submit evi)
    prints "$next" sql 'SELECT id FROM orders'
}
