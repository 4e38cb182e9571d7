# For the tests that install with conda. They need micromamba, and conda-forge within reach.
load ../lib/common
load ../lib/release

# Makes $OPEN with a clone in source/, and the program on_old_kernel.
make_clone() {
    make_open_folder
    clone_tree "$OPEN/source"
    cc "$ROOT/tests/portability/on_old_kernel.c" -o "$OPEN/on_old_kernel"
    ((EUID != 0)) || chown -R nobody: "$OPEN"
}

teardown_file() {
    rm -rf "$OPEN"
}

# as_builder COMMAND...: an ordinary user with the network runs it in the clone.
as_builder() {
    local user=() dropped=() name
    ((EUID != 0)) || user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    for name in "${!BATS_@}" BUILD MAKEFLAGS PYTHONPATH WARM_PYTHON; do
        dropped+=(-u "$name")
    done
    "${user[@]}" env -C "$OPEN/source" "${dropped[@]}" HOME="$OPEN" MAMBA_ROOT_PREFIX="$OPEN/mamba" \
        PATH=/usr/bin:"$(dirname "$(command -v micromamba)")" "$@"
}

# own_binaries PREFIX: prints the paths of our programs and libraries.
own_binaries() {
    grep -rlm 1 -aP '^\x7fELF' "$1"/bin/tile* "$1"/lib/{libtile.so.0,decitile}
}

# needs_only_old_glibc PREFIX
needs_only_old_glibc() {
    local newest
    newest=$(own_binaries "$1" | xargs objdump -T | grep -o 'GLIBC_[0-9.]*' | sort -uV | tail -n 1)
    assert_regex "$newest" '^GLIBC_2\.([0-9]|1[0-9]|2[0-8])(\.|$)'
}

# loads_only_glibc_from_outside PREFIX
loads_only_glibc_from_outside() {
    own_binaries "$1" | xargs ldd | awk '$2 == "=>" { print $3 }' | sort -u >loaded
    assert grep -q libgdal loaded
    run -1 grep -vE "^$1/|/(lib(c|m|dl|pthread|resolv|rt|util)|ld-linux.*)\.so" loaded
}

# old_kernel_tutorial PREFIX: in the activated environment, and with its PostgreSQL, which is newer
# than the machine's.
old_kernel_tutorial() {
    # shellcheck disable=SC2016
    tutorial "$1" "$OPEN/on_old_kernel" env CONDA_PREFIX="$1" \
        bash -c 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done; exec "$@"' -
    assert_equal "$(readlink "$OPEN/home/henan/archive/.catalog/programs")" "$1/bin"
}
