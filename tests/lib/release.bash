# For the tests of what is installed.

# Makes $OPEN, a folder that an ordinary user can reach, as those of bats are not.
make_open_folder() {
    OPEN=$(mktemp -d /tmp/decitile-test.XXXXXX)
    chmod 755 "$OPEN"
    export OPEN
}

# Runs make with none of the settings of the make that runs the tests.
plain_make() {
    env -u MAKEFLAGS -u BUILD make -s -j "$(nproc)" "$@"
}

# install_build MAKE-ARGUMENT...: installs what is built, and never builds.
install_build() {
    plain_make -C "$ROOT" -o all install BUILD="$BUILD" "$@"
}

# clone_tree FOLDER: clones the tree as it is now, committed or not, from a local git URL.
clone_tree() {
    local git=(git -c user.name=test -c user.email=test@localhost -C "$ROOT" --git-dir "$1.git" --work-tree .)
    git init -q --bare "$1.git"
    "${git[@]}" add -A
    "${git[@]}" commit -qm 'The tree under test'
    git clone -q "file://$1.git" "$1"
    rm -rf "$1.git"
}

# as_user PREFIX < SCRIPT: an ordinary user runs it in $OPEN/home, and cannot see the checkout.
as_user() {
    "$ROOT/tests/lib/isolated" "$OPEN/home" env PATH="$1/bin:/usr/bin" TILE_ARCHIVE="$OPEN/home/archive" \
        bash -eo pipefail -c "((EUID != 0)); $(cat)" </dev/null
}

# main_job PREFIX: from a package to a picture of leaf area.
main_job() {
    rm -rf "${OPEN:?}/home"
    "$ROOT/scripts/make-demo-scene" "$OPEN/home" --size 300x300
    as_user "$1" <<'JOB'
tilecut --height 0 GF1_WFV3_*.tar.gz | tileindex
tilegrid cover -l 8 --bbox 88.8,23.8,88.9,23.9 --format geojson >area.geojson
tilefind --region area.geojson --from 2020-05 | tilerun lai | tileindex
tilefind --product lai -b lai | tilemosaic -o lai.png
tilefind --product lai -b lai | tilesample --point 88.98,23.9 >lai.csv
tilecatalog stop
JOB
    assert_equal "$(head -c 4 "$OPEN/home/lai.png" | tail -c 3)" PNG
    python3 -c 'import csv, sys; [row] = csv.DictReader(sys.stdin); assert 0 < float(row["value"]) < 8, row' \
        <"$OPEN/home/lai.csv"
}

# cluster_job PREFIX: after main_job, each cluster tool does something that needs an installed file.
cluster_job() {
    as_user "$1" <<'JOB'
tilecatalog start --listen 127.0.0.1:5433
tilecatalog set busy 100
id=$(tileorder submit ndvi)
tilescale --backend local --once
timeout 120 tileorder wait "$id"
tileorder results "$id" >ordered

exec 5< <(exec tilestat --serve 8080)
read -r address <&5
curl -sSf "$address" >page.html
tilesim mixed-cluster --format json >simulated.json

tilecatalog set site here
tilesite run &
until tilefind --fetch --product ndvi >found; do ((SECONDS < 200)); sleep 0.1; done
JOB
    cd "$OPEN/home" || return
    assert_regex "$(<ordered)" '/ndvi-1/.*-ndvi.tif$'
    diff ordered found
    cmp page.html "$ROOT/share/web/index.html"
    assert_equal "$(jq .failed simulated.json)" 0
}

# tutorial PREFIX [WRAPPER]...: follows the installed tutorial in $OPEN/home, with the installed files.
tutorial() {
    rm -rf "${OPEN:?}"/{home,world}
    mkdir -p "$OPEN"/{home,world/archive}
    cp -R "$1/share/decitile/tutorial" "$OPEN/world/home"
    # Small images of Debian keep no documents.
    local page=$1/share/doc/decitile/tutorial.md
    [[ -e $page ]] || page=$ROOT/docs/tutorial.md
    {
        cat "$ROOT"/tests/examples/{page,tutorial}.bash
        echo "export PATH=${1@Q}/bin:/usr/bin PYTHONUSERBASE=${1@Q}"
        awk -f "$ROOT/tests/examples/extract.awk" "$page"
    } >"$OPEN/tutorial"
    "$ROOT/tests/lib/isolated" "$OPEN/home" "${@:2}" env -u PYTHONPATH WORLD="$OPEN/world" \
        bash "$OPEN/tutorial" </dev/null
    assert_equal "$(head -c 4 "$OPEN/home/henan/crops.png" | tail -c 3)" PNG
}
