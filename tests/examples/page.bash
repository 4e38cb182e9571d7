# What the examples of one page run in: a shell that ends at the first failure, in a copy of the
# world that world.bash made. The page's own file beside this one comes next, then its examples.
set -eo pipefail
shopt -s inherit_errexit

export PATH=/usr/local/bin:/usr/bin:/usr/sbin TILE_ARCHIVE=/data/archive
mkdir /data /backup
cp -R "$WORLD/archive" /data
cp -R "$WORLD/home/." .
services=()

# A search that finds nothing would let the rest of a pipeline pass unused.
tilefind() {
    command tilefind "$@" | grep ''
}

example() {
    echo "-- $1"
    eval "$2"$'\n''(exit $?)'
}

service() {
    example "$@" &
    services+=("$! $1")
}

loose_transcript() {
    example "$1" "$(sed -n '/^\$ /{ s///; :more; /[\\|]$/{ N; b more }; p }' <<<"$2")"
}

transcript() {
    loose_transcript "$@" >.transcript
    diff -b <(echo "-- $1" && printf %s "$2" | sed '/^\$ /{ :more; /[\\|]$/{ N; b more }; d }') .transcript
}

# One that is refused ends at once; the others end with the page.
check_services() {
    local entry
    ((${#services[@]} == 0)) || sleep 1
    for entry in "${services[@]}"; do
        echo "-- ${entry#* }"
        kill -0 "${entry%% *}" 2>/dev/null || wait "${entry%% *}"
    done
}

# The rest is for the pages' own files.

need_shared() {
    [[ -d $SHARED/data ]] || exit 77
}

empty_archive() {
    rm -rf "$TILE_ARCHIVE"
}

# product TILERUN-ARGUMENT...
product() {
    tilefind --collection tiles | tilerun "$@" | tileindex
}

# scene NAME: makes that package here.
scene() {
    scripts/make-demo-scene . --size 300x300 --name "$1"
}

# piped TOOL: it is given the archive's tiles, as a synopsis leaves to the reader.
piped() {
    eval "$1() { tilefind | command $1 \"\$@\"; }"
}
