#!/usr/bin/env bats
# Links, searches and fetches, and what a neighbour cannot do, on three sites in a row: a - b - c.
# shellcheck disable=SC2154,SC2016

load ../lib/common
load ../lib/tilerun
load ../lib/catalog
load ../lib/sites

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_counts
    make_sites a b c
    # To a link, any address but 127.0.0.1 is another host.
    sed -i s/127.0.0.1/127.0.0.2/ "$SITES/c.address"
    start_server c
    cut_at b B
    cut_at c C
    at b tilefind | at b tilerun --lean ndvi | at b tileindex
    join_sites a b
    join_sites b c
    start_agents a b c
}

teardown_file() {
    stop_sites
}

setup() {
    enter_test_folder
    export TILE_ARCHIVE=$SITES/a
    rm -rf "$SITES"/a/{tiles,scenes,*-1,ndvi-*,.cache,.fetch}
    sql 'TRUNCATE decitile.tile, decitile.scene, decitile.site_address, decitile.withheld_tile'
    set_policy b tiles no
    set_policy c tiles no
    eventually sees a alive 'a b c'
}

teardown() {
    stop_at a web
    [[ $BATS_TEST_COMPLETED ]] || tail -n 20 "$SITES"/*.log
}

# set_policy SITE SHARE RELAY
set_policy() {
    at "$1" sql "UPDATE decitile.setting SET value = CASE key WHEN 'share' THEN '$2' ELSE '$3' END
                 WHERE key IN ('share', 'relay')"
    eventually prints "$([[ $3 == yes ]] && echo t || echo f)" sql \
        "SELECT relays FROM decitile.site_status WHERE name = '$1'"
}

# The URL with which the first site logs in at the second.
login_of() {
    at "$1" sql "SELECT format('postgresql://%s:%s@%s:%s/decitile', login ->> 'user', login ->> 'password',
                 login ->> 'host', login ->> 'port') FROM decitile.site_link WHERE site = '$2'"
}

has_answer() {
    sleep 0.05
    sql "SELECT body FROM decitile.site_answer WHERE ticket = '$1'" | grep .
}

# ask SITE KIND JSON: the answer to a question that no tool would put.
ask() {
    local ticket
    ticket=$(</proc/sys/kernel/random/uuid)
    sql "SELECT decitile.ask_sites('$2', '$1', '$ticket', \$j\$$3\$j\$)" >/dev/null
    eventually has_answer "$ticket"
}

start_web() {
    : >fault
    start_at a web bash -c 'exec python3 -m file_server "$0" "$1/fault" >"$1/requests"' "$SITES/b" "$PWD"
    eventually test -s requests
    tilesite accept b "http://127.0.0.1:$(head -1 requests)/"
}

has_no_tiles() {
    prints_nothing find "$SITES/a" -name .catalog -prune -o -name '*.tif*' -print && prints 0 tilefind --count
}

B_TILE=tiles/GF1_WFV3_20200523_B_8_497_1173-1.tif

@test "an invitation may be saved by any editor, and a wrong one is refused with its cause" {
    at b tilesite invite a >invitation
    { printf '\xef\xbb\xbf\r\n' && sed 's/^host/  HOST/; s/$/ \r/' invitation; } >'邀请 b.txt'
    tilesite link '邀请 b.txt'
    fails_with 1 'by b is for a, and this site is c' at c tilesite link invitation
    fails_with 1 'standard input: holds no invitation' tilesite link - </dev/null
    fails_with 1 'cut short, with no password' tilesite link - < <(grep -v ^password invitation)
    fails_with 1 'site is given twice' tilesite link - < <(cat invitation invitation)
    fails_with 1 'host: expected ASCII' tilesite link - < <(sed "s|^host.*|host = $PWD|" invitation)
    fails_with 1 'user: expected ASCII' tilesite link - < <(sed 's/^user.*/& sslmode=disable/' invitation)
    fails_with 1 'password authentication failed' tilesite link - < <(sed 's/^password.*/&x/' invitation)
    refute_regex "$stderr" "$(sed -n 's/^password = //p' invitation)"
    fails_with 1 "this site's own name" tilesite invite a
    fails_with 2 "a site's name has" tilesite invite 'b;c'
    fails_with 1 'no such neighbour' tilesite unlink c
    fails_with 1 'no such site' tilesite alive nowhere
    fails_with 1 'another `tilesite run`' tilesite run
    assert_equal "$(tilefind --federated --strict --count)" 8
}

@test "tilefind, tileorder and tilework load neither libcurl nor GDAL" {
    run ! grep -E 'curl|gdal' <(ldd "$BUILD"/bin/tile{find,order,work})
}

@test "a site needs a name, a server that listens, and an agent" {
    cp -a "$SITES/.blank" lone
    TILE_ARCHIVE=$PWD/lone
    fails_with 1 'set site NAME' tilesite invite b
    fails_with 1 'set site NAME' tilesite run
    tilecatalog set site lone
    fails_with 1 'start --listen' tilesite invite b
    prints_nothing tilesite list
    fails_with 1 'start `tilesite run`' tilefind --federated
    tilesite invite b --address example.org:5433 | grep -x 'host = example.org'
    stop_and_check_log lone
}

@test "primary links are bounded, and unlinking takes the login away" {
    tilecatalog set degree 1
    at c tilesite invite a >invitation
    fails_with 1 'as many primary links' tilesite link invitation
    tilesite link --backup invitation
    tilecatalog set degree 8
    assert_regex "$(site_field a c reason)" 'tilesite invite c'
    login=$(login_of a c)
    # An open transaction that holds the role's own row neither delays that nor outlasts it.
    psql -X "$login" -c "BEGIN; ALTER ROLE session_user PASSWORD 'x'; SELECT pg_sleep(500)" 2>ended 3>&- &
    eventually prints 1 psql -XAt "$login" -c "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    at c tilesite unlink a
    eventually grep -q 'terminating connection' ended
    run psql -X "$login" -c SELECT
    assert_failure
    tilesite unlink c
}

@test "a link to another host is never made without TLS" {
    rules=$SITES/c/.catalog/data/pg_hba.conf
    at c tilesite invite a >invitation
    url=$(at c tilecatalog url)
    cp "$rules" rules
    sed -i '/^hostssl /d; s/^host /hostnossl /' "$rules"
    kill -HUP "$(head -1 "${rules%/*}/postmaster.pid")"
    eventually prints f psql -XAt "${url%\?*}" -c 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()'
    run tilesite link invitation
    cat rules >"$rules"
    kill -HUP "$(head -1 "${rules%/*}/postmaster.pid")"
    at c tilesite unlink a
    assert_failure
    assert_output --partial 'SSL encryption'
}

@test "a neighbour's role can deliver mail, and nothing else" {
    login=$(login_of a b)
    run psql -XAt "$login" <<'EOF'
SELECT relname FROM pg_class WHERE relnamespace = 'decitile'::regnamespace AND relkind IN ('r', 'v')
    AND has_table_privilege(oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER') ORDER BY 1;
SELECT proname FROM pg_proc WHERE pronamespace = 'decitile'::regnamespace AND prosecdef
    AND has_function_privilege(oid, 'EXECUTE');
SELECT nspname FROM pg_namespace WHERE has_schema_privilege(oid, 'CREATE') AND nspname !~ '^pg_temp';
SELECT rolname FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')
    AND (rolname <> session_user OR rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication);
EOF
    # Those two hold the archive's UUID and the schema's version.
    assert_equal "${lines[*]}" 'archive migration deliver_mail'
    run psql -X "$login" -c 'SET search_path = decitile' -c 'TABLE tile' -c "SELECT submit_order('{}')" \
        -c "SELECT may_give('a', '{}')" -c "SELECT deliver_mail('read', 'a', 'b', 1, NULL, repeat('x', 17 << 20))"
    assert_equal "$(grep -c 'ERROR:  permission denied' <<<"$output")" 3
    assert_output --partial '16 MiB at most'
    for statement in 'CREATE TEMP TABLE t ()' 'CREATE TABLE public.t ()' 'SELECT lo_create(0)' \
        "SELECT lo_from_bytea(0, '')" 'SELECT pg_advisory_lock(1)' 'SELECT decitile.lock_order(1)' \
        "SELECT decitile_keeper.end_sessions('x')"; do
        run ! psql -X "$login" -c "$statement"
        assert_output --partial 'permission denied'
    done
    run ! psql -X "${login%/*}/postgres" -c SELECT
    assert_output --partial 'no pg_hba.conf entry'
    assert_equal "$(psql -XAt "$login" -c 'SELECT rolconnlimit FROM pg_roles WHERE rolname = session_user')" 10
}

@test "a neighbour cannot find or fetch what is not shared" {
    tilesite accept b "$SITES/b"
    product=$(at b tilefind --product ndvi --limit 1)
    key=ndvi-1/${product##*/}
    prints_nothing tilefind --federated --strict --product ndvi
    assert_equal "$(tilefind --federated --strict --product ndvi -p nonsense=1 --count)" 0
    assert_equal "$(tilefind --federated --strict --collection ndvi-1 --count)" 0
    fails_with 1 "b:$key: is not shared, or gone" tilesite fetch "b:$key"
    assert_regex "$(ask b read "{\"key\": \"$key\"}")" '^\{"error":.*not shared'
    for key in tiles/../.catalog/password ../a/archive.ini .catalog/password "scenes/../$key"; do
        assert_regex "$(ask b read "{\"key\": \"$key\"}")" '^\{"error":.*not COLLECTION/NAME'
    done
    assert_regex "$(ask b search "{\"filter\": {\"region\": \"$SITES/b/archive.ini\"}}")" '^\{"error":"region: expected'
    assert_regex "$(ask b search '{"filter": {"sensor": [7]}}')" '^\{"error"'

    set_policy b ndvi-1 no
    assert_equal "$(tilefind --federated --product ndvi --limit 1)" "b:ndvi-1/${product##*/}"
    prints_nothing tilefind --federated --strict
    assert_equal "$(ask b files "{\"keys\": [\"$B_TILE\", \"scenes/GF1_WFV3_20200523_B_8.json\"]}" | jq -c .files)" '{}'
    has_no_tiles
}

@test "without relay, a site's tiles get no further than its neighbours, even as copies" {
    prints_nothing tilefind --federated --strict --id C
    assert_regex "$(ask c read "{\"key\": \"${B_TILE/_B_/_C_}\"}")" 'only its own neighbours'
    at b tilesite accept c links
    assert_equal "$(at b tilefind --fetch --id C --count)" 8
    prints_nothing tilefind --federated --strict --id C
    assert_regex "$(ask b read "{\"key\": \"${B_TILE/_B_/_C_}\"}")" 'not shared'

    assert_regex "$(site_field a c reason)" 'only its own neighbours'

    # Nor does it help to tell b, in c's name, that it may.
    forged=$(sql "SELECT jsonb_build_array(advert || jsonb_build_object('relay', true, 'sequence',
                  (advert -> 'sequence')::bigint + 60000)) FROM decitile.site WHERE name = 'c'")
    psql -Xq "$(login_of a b)" -c "SELECT decitile.deliver_mail('news', 'a', 'b', 0, NULL, '$forged')"
    prints_nothing tilefind --federated --strict --id C
    eventually prints t at c sql "SELECT advert -> 'sequence' > '$forged'::jsonb -> 0 -> 'sequence'
                                  FROM decitile.site WHERE name = 'c'"

    set_policy c tiles yes
    assert_equal "$(tilefind --federated --id C | cut -d: -f1 | uniq -c | xargs)" '8 b 8 c'
    tilesite accept c links
    run --separate-stderr tilefind --fetch --id C
    assert_success
    assert_equal "$output" "$(tilefind)"
    same_files "$SITES/a" "$SITES/c" tiles
    at b tilefind --id C | xargs rm
    at b sql "DELETE FROM decitile.tile WHERE id = 'C'"
    rm "$SITES"/b/scenes/*/*_C_*
}

@test "a neighbour cannot speak for a site that does not lie behind it" {
    ticket=$(</proc/sys/kernel/random/uuid)
    sql "INSERT INTO decitile.site_question VALUES ('$ticket')"
    at b sql "INSERT INTO decitile.site_question VALUES ('$ticket')"
    for origin in c a; do
        psql -Xq "$(login_of a b)" -c "SELECT decitile.deliver_mail('answer', '$origin', 'b', 9, '$ticket', '{}')"
    done
    eventually prints a at b sql "SELECT site FROM decitile.site_answer WHERE ticket = '$ticket'"
}

@test "every filter and format gives what the site's own search gives" {
    echo '{"type": "Point", "coordinates": [113.6, 34.3]}' >east.geojson
    for filter in '--bbox 113.3,34.3,113.4,34.4' '--region east.geojson -b red,nir' '--limit 3' \
        '--from 2020-05 --sensor wfv3 --satellite GF-1' '--to 2019' '--min-valid 0.1 -l 8'; do
        # shellcheck disable=SC2086
        assert_equal "$(tilefind --federated --strict $filter)" "$(at b tilefind $filter | sed 's|.*/|b:tiles/|')"
    done
    for format in csv json geojson stac; do
        assert_equal "$(tilefind --federated --format $format)" \
            "$(at b tilefind --format $format | sed "s|$SITES/b/tiles/8/497/117./|b:tiles/|g")"
    done
}

@test "a long list comes whole and in order, a page at a time" {
    at b sql "INSERT INTO decitile.tile (collection, level, grid_row, grid_column, day, satellite, sensor, id,
                  band, provisional, data_type, value_scale, value_offset, bytes)
              SELECT 'many-1', '8', n % 7, n % 1440, 20200101, 'S', 'S', 'N' || n % 11, 'b' || n, false, 'uint8', 1, 0, 1
              FROM generate_series(1, 23000) AS n"
    set_policy b many-1 no
    for filter in '' '--bbox 100,-90,-100,90' '--limit 1500'; do
        # shellcheck disable=SC2086
        cmp <(tilefind --federated --collection many-1 $filter) \
            <(at b tilefind --collection many-1 $filter | sed 's|.*/|b:many-1/|')
    done
    assert_equal "$(tilefind --federated --collection many-1 --count)" 23000
}

@test "a fetch needs an accepted address, and gives an archive that makes the same products" {
    fails_with 1 'b: no address is accepted' tilefind --fetch
    fails_with 1 'expected a folder, an http' tilesite accept b "file://$SITES/b"
    fails_with 1 '^tilesite: http://localhost/b: .* ~/.netrc' tilesite accept b http://ann:secret@localhost/b
    has_no_tiles
    tilesite accept b "$SITES/b"
    tilefind --fetch --cell "$WEST" >west
    assert_equal "$(wc -l <west) $(jq -c '.bands["1"].cells' "$SITES"/a/scenes/*/*.json)" "4 [\"$WEST\"]"
    before=$(xargs stat -c %i <west)
    tilefind --federated | tilesite fetch >all
    assert_equal "$(xargs stat -c %i <west)" "$before"
    assert_equal "$(<all)" "$(tilefind)"
    same_files "$SITES/a" "$SITES/b" tiles
    same_files "$SITES/a" "$SITES/b" scenes
    tileindex --check
    tilerun ndvi <all >/dev/null
    same_files "$SITES/a" "$SITES/b" ndvi-1
    prints_nothing ls -A "$SITES/a/.fetch"
}

@test "a reader may list the sites and search them, and a worker may fetch" {
    tilesite accept b "$SITES/b"
    reader=$(tilecatalog grant reader ann)
    worker=$(tilecatalog grant worker bob)
    assert_equal "$(TILE_CATALOG=$reader tilesite list)" "$(tilesite list)"
    assert_equal "$(TILE_CATALOG=$reader tilefind --federated --strict --count)" 8
    TILE_CATALOG=$worker fails_with 1 "only the catalogue's owner" tilesite unlink b
    run psql -X "$reader" -c 'TABLE decitile.site_link'
    assert_output --partial 'permission denied'
    assert_equal "$(TILE_CATALOG=$worker tilefind --fetch --count)" 8
    assert_equal "$(sql 'SELECT count(*) FROM decitile.withheld_tile')" 8
    psql -X "$worker" -c "UPDATE decitile.site SET bytes_per_second = bytes_per_second WHERE name = 'b'"
}

@test "a fetch never replaces another tile, and takes one in another compression as the same" {
    tilesite accept b links
    cut_at a B --bbox 113.3,34.3,113.4,34.4 --compress zstd
    cp "$(tilefind -b 2)" "$(tilefind -b 1)"
    cp -r "$SITES/a/tiles/8/497/1173" before
    run --separate-stderr tilefind --fetch
    assert_failure 1
    assert_regex "$stderr" "^tilesite: b:$B_TILE: .* already holds another tile; remove that one first$"
    assert_equal "${#lines[@]}" 8
    diff -r before "$SITES/a/tiles/8/497/1173"
}

@test "a fetch over HTTP resumes where it broke off, or starts again if it must" {
    start_web
    size=$(stat -c %s "$SITES"/b/tiles/8/497/1173/*_B_*-1.tif)
    for mending in '' no-ranges; do
        echo cut >fault
        fails_with 1 "b:$B_TILE: http://" tilesite fetch "b:$B_TILE"
        has_no_tiles
        echo "$mending" >fault
        cmp "$(tilesite fetch "b:$B_TILE")" "$SITES"/b/tiles/8/497/1173/*_B_*-1.tif
        rm -r "$SITES"/a/{tiles,scenes}
        sql 'TRUNCATE decitile.tile'
    done
    assert_equal "$(grep 1173-1.tif requests | cut -d' ' -f2 | xargs)" "0 $((size / 2)) 0 0 0"
}

@test "a fetch keeps nothing that is damaged, too long, or from another address" {
    start_web
    for fault in 'flip:lacks the checksum' 'long:is longer than' 'redirect:status 302'; do
        echo "${fault%:*}" >fault
        fails_with 1 "${fault#*:}" tilesite fetch "b:$B_TILE"
        has_no_tiles
    done
    run ! grep elsewhere requests
    stop_at a web
    fails_with 1 '^tilesite: b: http://127' tilefind --fetch
}

@test "a site's address gets its own login from .netrc, and never the default one" {
    start_web
    export HOME=$PWD
    echo flip >fault
    echo 'default login ann password secret' >.netrc
    fails_with 1 'lacks the checksum' tilesite fetch "b:$B_TILE"
    run ! grep Basic requests
    echo 'machine 127.0.0.1 login ann password own' >.netrc
    fails_with 1 'lacks the checksum' tilesite fetch "b:$B_TILE"
    grep -q "Basic $(printf ann:own | base64)" requests
}

@test "a neighbour's names cannot make a fetch write outside the archive" {
    tilesite accept b "$SITES/b"
    for name in "../${B_TILE#*/}" "tiles/../../${B_TILE#*/}" ".catalog/${B_TILE#*/}" "/$B_TILE"; do
        fails_with 1 'expected SITE:COLLECTION/NAME' tilesite fetch "b:$name"
    done

    at b sql "UPDATE decitile.tile SET id = '../../../../../x' WHERE band = '1'"
    run --separate-stderr tilefind --fetch --strict
    at b sql "UPDATE decitile.tile SET id = 'B' WHERE band = '1'"
    assert_failure 1
    assert_regex "$stderr" 'b: its answer cannot be read'

    # This answer stands in for b's. Its sums are right, and its files are where the names lead.
    mkdir -p mount/in
    cp "$SITES/b/archive.ini" mount/in
    cp -r "$SITES/b/tiles" mount/in
    tile=$(at b tilefind --limit 1)
    cp "$tile" mount/x.tif
    sum="{\"bytes\": $(stat -c %s "$tile"), \"sha256\": \"$(sha256sum <"$tile" | cut -d' ' -f1)\"}"
    tilesite accept b mount/in
    sql 'TRUNCATE decitile.site_question CASCADE'
    kill -STOP "$(<"$SITES/b.agent.pid")"
    tilecatalog set missed 99
    tilesite fetch "b:${B_TILE/-1/-2}" 2>said 3>&- &
    eventually prints 1 sql 'SELECT count(*) FROM decitile.site_question'
    sql "SET search_path = decitile; SELECT keep_answer(ticket, 'b',
         '{\"files\": {\"../x.tif\": $sum, \"tiles/../../x.tif\": $sum, \"$B_TILE\": $sum}}') FROM site_question"
    ends_with 1 $!
    kill -CONT "$(<"$SITES/b.agent.pid")"
    assert_regex "$(<said)" 'is not shared, or gone'
    prints_nothing find "$SITES" -name x.tif
    has_no_tiles
}

@test "a site that is silent is named, and the others' tiles are listed" {
    set_policy c tiles yes
    at b tilecatalog set missed 99
    kill -STOP "$(<"$SITES/c.agent.pid")"
    run --separate-stderr tilefind --federated --timeout 3 --count
    kill -CONT "$(<"$SITES/c.agent.pid")"
    assert_success
    assert_output 8
    assert_regex "$stderr" 'c: did not answer within 3 s'
}

@test "links outlast a restart of the server, and a rebuild of its data" {
    stop_at b agent
    at b tilecatalog stop
    rm -r "$SITES/b/.catalog/data"
    revive_site b
    eventually prints 8 tilefind --federated --count --timeout 2
    run ! psql -X "$(login_of a b)" -c 'SELECT pg_advisory_lock(1)'
    assert_output --partial 'permission denied'
}

@test "a share of no collection, and a name that two sites use, get a warning" {
    set_policy b tiles,ndvi,ndvi-1 no
    run --separate-stderr at b tilesite list
    assert_regex "$stderr" '^tilesite: warning: share ndvi: no such collection'
    set_policy c tiles yes
    at c tilecatalog set site a
    eventually grep -q 'a: another site uses this name' "$SITES/a.log" "$SITES/c.log"
    at c tilecatalog set site c
}
