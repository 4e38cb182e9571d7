# Sourced by every benchmark, which starts in an empty folder in memory.
set -euo pipefail

RUNS=${RUNS:-3}
GF1_NAME=GF1_WFV3_E89.0_N23.9_20200523_L1A0004819525

# py FUNCTION [ARGUMENT]...: calls a function of the Python file that is named like the benchmark.
py() {
    python3 -m call "${0%.bench}.py" "$@"
}

# Prints the folder of the full-size Gaofen package, which the benchmarks share.
full_scene() {
    [[ -d $WORK/$GF1_NAME ]] || "$SHARED/make-scene" "$WORK" >/dev/null
    echo "$WORK/$GF1_NAME"
}

# seconds PREPARE COMMAND: the best time of a shell command, with PREPARE run before each.
seconds() {
    hyperfine --shell bash --style none --runs "$RUNS" --prepare "$1" \
        --export-json "$WORK/timing.json" "$2" >/dev/null 2>"$WORK/timing.log" ||
        { cat "$WORK/timing.log" >&2 && return 1; }
    jq '.results[0].min' "$WORK/timing.json"
}

# peak_megabytes COMMAND: the peak resident memory of the largest process in a shell command.
peak_megabytes() {
    /usr/bin/time -f %M -o "$WORK/memory" bash -c "$1" >/dev/null 2>&1
    echo $(($(<"$WORK/memory") / 1024))
}

# race JOB OUR-SECONDS PEER PEER-SECONDS
race() {
    # A command that fails inside an argument does not stop the benchmark, and leaves no time.
    [[ -n $2 && -n $4 ]] || { echo "$1: one side failed" >&2 && return 1; }
    awk -v job="$1" -v ours="$2" -v peer="$3" -v theirs="$4" 'BEGIN {
        printf "  %-38s %7.2f s   %-24s %7.2f s   %5.1fx\n", job, ours, peer, theirs, theirs / ours
    }'
}

# figure NAME VALUE
figure() {
    printf '  %-38s %s\n' "$1" "$2"
}

# Serves $TILE_ARCHIVE at $PAGE until the benchmark ends.
serve_archive() {
    tilecatalog start >/dev/null
    coproc exec tileserve 0
    SERVER=$COPROC_PID
    trap 'kill "$SERVER"; tilecatalog stop' EXIT
    read -r PAGE <&"${COPROC[0]}"
    export PAGE SERVER
}

# Prints the peer for cutting, less its input and output: gdalwarp at the fastest settings found.
# peer_warp W S E N
peer_warp() {
    echo "gdalwarp -q -r bilinear -t_srs EPSG:4326 -te $* -tr 0.00025 0.00025" \
        "-multi -wo NUM_THREADS=$(nproc) -wm 256 -wo XSCALE=1 -wo YSCALE=1 -wo OPTIMIZE_SIZE=YES" \
        "-co TILED=YES -co COMPRESS=DEFLATE -co ZLEVEL=1 -co PREDICTOR=2 -co NUM_THREADS=$(nproc)"
}

# The cells of level 8 that the full scene needs lie in this box.
# shellcheck disable=SC2034
GF1_BOX=(87.75 22.5 90.25 25.25)
