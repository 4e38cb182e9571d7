"""The Python that packages.bats calls with `py`."""

import fcntl
import os
import subprocess
import tarfile


def tar_with(path, folder, statement):
    with tarfile.open(path, "w:gz") as package:
        package.add(folder)
        member = tarfile.TarInfo("extra")
        exec(statement, {"tarfile": tarfile, "package": package, "member": member})
        package.addfile(member)


def rasters_with_zeros():
    """Two rasters without a zero, then ones with written zeros, a hole, and a hole at the end."""
    side = 2048
    for name, zeros in dict(a=(0, 0), b=(0, 0), c=(1, 1800), d=(512, 1024), e=(1024, side)).items():
        with open(f"{name}.bil", "wb") as file:
            file.write(name.encode() * side * zeros[0])
            if name == "c":
                file.write(bytes(side * (zeros[1] - zeros[0])))
            file.seek(side * zeros[1])
            file.write(name.encode() * side * (side - zeros[1]))
            file.truncate(side * side)
        with open(f"{name}.hdr", "w") as file:
            file.write(f"ENVI\nsamples = {side}\nlines = {side}\nbands = 1\ndata type = 1\ninterleave = bil\n"
                       "map info = {Geographic Lat/Lon, 1, 1, 11, 12, 0.0002, 0.0002, WGS-84}\n")


def cut_with_full_pipe(meanwhile, *arguments):
    """Runs tilecut, and reads its output only after the shell command has ended."""
    reader, writer = os.pipe()
    filler = os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with subprocess.Popen(["tilecut", *arguments], stdout=writer) as cutter, open(reader) as output:
        os.close(writer)
        subprocess.run(["bash", "-c", meanwhile], stdout=subprocess.DEVNULL, timeout=60, check=True)
        print(output.read()[filler:], end="")
    assert cutter.returncode == 0
