# Stands in for bats-support, which conda-forge lacks.

fail() {
    printf '%s\n' "$*" >&2
    return 1
}
