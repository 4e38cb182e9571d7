#!/usr/bin/env bats
# For make check-conda: the one command of docs/installing.md, with the system calls of Linux 4.18.
load conda

setup_file() {
    make_clone
    as_builder "$OPEN/on_old_kernel" packaging/conda/install "$OPEN/environment" >"$OPEN/tested" ||
        fail "$(<"$OPEN/tested")"
    rm -rf "$OPEN/source"
}

@test "an ordinary user builds it, and its main tests pass" {
    run tail -n 1 "$OPEN/tested"
    assert_output --regexp '^[1-9][0-9]+ passed, 0 failed$'
}

@test "it takes nothing from the system but glibc 2.28" {
    needs_only_old_glibc "$OPEN/environment"
    loads_only_glibc_from_outside "$OPEN/environment"
}

@test "the environment runs the tutorial with the source gone" {
    old_kernel_tutorial "$OPEN/environment"
}
