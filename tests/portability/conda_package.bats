#!/usr/bin/env bats
# For make check-conda-package: the recipe's package, in an environment of its own.
load conda

setup_file() {
    make_clone
    as_builder micromamba create -qy -p "$OPEN/builder" -c conda-forge rattler-build
    as_builder micromamba run -p "$OPEN/builder" make -s conda-package
    as_builder micromamba create -qy -p "$OPEN/environment" \
        -c "file://$OPEN/source/build/channel" -c conda-forge decitile scikit-learn
    rm -rf "$OPEN/source"
}

@test "the package takes nothing from the system but glibc 2.28" {
    needs_only_old_glibc "$OPEN/environment"
    loads_only_glibc_from_outside "$OPEN/environment"
}

@test "the package runs the tutorial with the source gone" {
    old_kernel_tutorial "$OPEN/environment"
}
