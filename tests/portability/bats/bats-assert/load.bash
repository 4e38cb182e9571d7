# Stands in for the part of bats-assert that the tests use, since conda-forge lacks it.
# shellcheck disable=SC2154

assert() {
    "$@" || fail "is not true: $*"
}

refute() {
    ! "$@" || fail "is true: $*"
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "expected: $2"$'\n'"actual: $1"
}

assert_regex() {
    [[ $1 =~ $2 ]] || fail "does not match $2: $1"
}

refute_regex() {
    [[ ! $1 =~ $2 ]] || fail "matches $2: $1"
}

assert_success() {
    ((status == 0)) || fail "ended with status $status: $output"
}

assert_failure() {
    ((status != 0 && status == ${1:-status})) || fail "ended with status $status: $output"
}

# matches_as WANTED output|line [OPTION]... TEXT: WANTED says whether a match is to be found.
# The text - stands for standard input.
matches_as() {
    local wanted=$1 candidates=("$output") comparison=equal found=false candidate
    [[ $2 == output ]] || candidates=("${lines[@]}")
    shift 2
    while (($# > 1)); do
        case $1 in
        -p | --partial) comparison=partial ;;
        -e | --regexp) comparison=regexp ;;
        -n | --index) candidates=("${lines[$2]}") && shift ;;
        --) ;;
        *) fail "unknown option: $1" || return ;;
        esac
        shift
    done
    (($# == 1)) || fail "needs a text to look for" || return
    [[ $1 != - ]] || set -- "$(cat)"
    for candidate in "${candidates[@]}"; do
        case $comparison in
        equal) [[ $candidate != "$1" ]] || found=true ;;
        partial) [[ $candidate != *"$1"* ]] || found=true ;;
        regexp) [[ ! $candidate =~ $1 ]] || found=true ;;
        esac
    done
    [[ $found == "$wanted" ]] || fail "match ($comparison) is $found for: $1"$'\n'"output: $output"
}

assert_output() { matches_as true output "$@"; }
refute_output() { matches_as false output "$@"; }
assert_line() { matches_as true line "$@"; }
refute_line() { matches_as false line "$@"; }
