#!/usr/bin/env bats
# The order of libtile's layers, and that its check can fail.
load common

setup() {
    enter_test_folder
    mkdir -p libtile/{base,grid,policy,cluster/order} build/{bin,lib,obj/libtile/policy}
    ln -s "$BUILD"/bin/* build/bin
    ln -s "$BUILD/lib/libtile.so" build/lib
    ln -s "$BUILD/obj/libtile-internal.a" build/obj
}

check_layers() {
    BUILD=build "$ROOT/scripts/check-layers"
}

# policy C-STATEMENT
policy() {
    printf '%s\n' '#include <'{math,stdio,time}'.h>' '#include "base/file.h"' \
        "double decide(double x) { $1; }" >libtile/policy/rule.c
    cc -I "$ROOT/libtile" -I "$ROOT/libtile/include" -c libtile/policy/rule.c -o build/obj/libtile/policy/rule.o
}

@test "the tree keeps to its layers" {
    cd "$ROOT"
    scripts/check-layers
}

@test "an include against the order is named, however it is written" {
    echo '#include "cluster/queue.h"' >libtile/cluster/order/fine.c
    check_layers
    echo '#include "grid/cell.h"' >libtile/base/up.h
    printf '\n# include <run/job.h>\n' >libtile/grid/angled.c
    echo '#include "../run/job.h"' >libtile/grid/relative.c
    echo '#include "cluster/order/fine.h"' >libtile/cluster/top.c
    echo '#include "cluster/work/loop.h"' >libtile/cluster/order/later.c
    run -1 check_layers
    assert_equal "$(sort <<<"$output")" "libtile/base/up.h:1: base may not use grid
libtile/cluster/order/later.c:1: cluster/order may not use cluster/work
libtile/cluster/top.c:1: cluster may not use cluster/order
libtile/grid/angled.c:2: grid may not use run
libtile/grid/relative.c:1: grid may not use ../run"
}

@test "a new folder must be given its place" {
    mkdir libtile/misc && echo >libtile/misc/new.c
    run -1 check_layers
    assert_output --partial "misc is not among the layers"
}

@test "a policy may compute, but not read a clock or a file, even through a lower layer" {
    policy 'return sqrt(x)'
    check_layers
    policy 'return time(NULL)'
    run -1 check_layers
    assert_output --partial "libtile/policy: reaches time,"
    policy 'return file_exists("x")'
    run -1 check_layers
    assert_line --partial "libtile/policy: reaches open,"
}

@test "a tool or an algorithm that loads GDAL is named" {
    mkdir -p build/lib/decitile/algorithms/slow
    ln -sf "$BUILD/bin/tilecut" build/bin/tilerun
    ln -s "$BUILD/bin/tilecut" build/lib/decitile/algorithms/slow/slow
    run -1 check_layers
    assert_output "build/bin/tilerun: loads GDAL
build/lib/decitile/algorithms/slow/slow: loads GDAL"
}
