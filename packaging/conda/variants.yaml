# The package runs on glibc 2.28, as in RHEL 8, and later.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
