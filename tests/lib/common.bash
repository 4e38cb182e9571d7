# Loaded by every bats file. Each test starts in an empty folder, with the built tools on PATH.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD=${BUILD:-$ROOT/build}
SHARED=${SHARED:-$(realpath -m "$ROOT/../shared")}
# The Python that has GDAL and numpy comes before any other. It is Debian's, unless TEST_BIN is set.
export PATH=$BUILD/bin:${TEST_BIN:-/usr/bin}:$PATH PYTHONPATH=$ROOT/tests/lib PYTHONDONTWRITEBYTECODE=1
export ROOT BUILD SHARED DATA=$SHARED/data GDAL_PAM_ENABLED=NO
unset "${!TILE_@}"

# A file that needs more defines its own setup, and calls this first.
enter_test_folder() {
    cd "$BATS_TEST_TMPDIR" || return
}

setup() {
    enter_test_folder
}

# As python3 -c, -m or -, but under tests/run with numpy and GDAL loaded already.
gdal_python() {
    [[ -z ${WARM_PYTHON:-} ]] || set -- -SI "$ROOT/tests/lib/warm_python.py" "$WARM_PYTHON" "$@"
    python3 "$@"
}

# py [MODULE.]FUNCTION [ARGUMENT]...: calls a function of the Python file that is named like the
# suite, or of a module in this folder.
py() {
    gdal_python -m call "${BATS_TEST_FILENAME%.bats}.py" "$@"
}

# edit_band FILE NUMBER PYTHON-STATEMENT: changes that band, `band`, of the file, `raster`.
edit_band() {
    py bands.edit "$@"
}

facts() {
    gdal_python -m tile_facts "$@"
}

# tag TILE NAME: prints its value. If there is none, it prints "absent" and fails.
tag() {
    gdalinfo -json "$1" | jq -er --arg name "$2" '.metadata[""][$name]' | sed 's/^null$/absent/'
    return "${PIPESTATUS[1]}"
}

# eventually COMMAND...: it succeeds within half a minute.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never came true: $*" || return
        sleep 0.05
    done
}

# prints TEXT COMMAND...: the command succeeds, and prints just that. It is quiet, for `eventually`.
prints() {
    local printed
    printed=$("${@:2}") && [[ $printed == "$1" ]]
}

# prints_nothing COMMAND...: an empty output counts only if the command also succeeds.
prints_nothing() {
    local printed
    printed=$("$@") || fail "ended with status $?: $*" || return
    assert_equal "$printed" ''
}

# ends_with STATUS PROCESS: waits for a process that was started in the background.
ends_with() {
    local status=0
    wait "$2" || status=$?
    assert_equal "$status" "$1"
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

need_shared() {
    [[ -d $DATA ]] || skip "needs the shared data"
}

# fails_with STATUS PATTERN COMMAND...: the command ends so, with one matching line on stderr.
# shellcheck disable=SC2154
fails_with() {
    run --separate-stderr "${@:3}"
    assert_equal "$status: ${#stderr_lines[@]} line: $stderr" "$1: 1 line: $stderr"
    assert_regex "$stderr" "$2"
}
