# For rattler-build; `make conda-package` runs it. environment.yml lists the same libraries.
package:
  name: decitile
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    # Conda's own flags stop at -O2.
    - make -s -j "$CPU_COUNT" install BUILD=build/package CFLAGS="$CFLAGS -O3"
    - rm "$PREFIX/lib/decitile/installed.txt"

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - make
    - pkg-config
  host:
    - cairo
    - expat
    - isa-l
    - jansson
    - libarchive
    - libcurl
    - libdeflate
    - libgdal-core
    - libgomp
    - libiconv
    - libmicrohttpd
    - libpq
    - libtiff
    - libuuid
    - openssl
    - python
    - xxhash
    - zstd
    # The pkg-config files of those libraries name these.
    - freetype
    - glib
    - liblzma-devel
    - xorg-xorgproto
    - zlib
    # These make the build choose a GDAL and a Python that they can be installed with.
    - gdal
    - libgdal-grib
    - libgdal-hdf4
    - libgdal-jp2openjpeg
    - libgdal-netcdf
    - postgis
    - rasterio
    - sqlite >=3.46
  run:
    - dask-core
    - gdal
    - libgdal-grib
    - libgdal-hdf4
    - libgdal-jp2openjpeg
    - libgdal-netcdf
    - numpy
    - postgis
    - postgresql
    - python
    - rasterio
    # PROJ accepts any version, and an old one overwrites the library that GDAL needs.
    - sqlite >=3.46
    - xarray

tests:
  - python:
      imports:
        - decitile
      pip_check: false
  - script:
      - export TILE_ARCHIVE="$PWD/archive"
      - '"$PREFIX/share/decitile/tutorial/scripts/make-demo-scene" inbox --size 100x100'
      - tilecut --height 0 inbox | tilerun ndvi | grep ndvi

about:
  summary: Cut satellite scenes into tiles, index them, and run retrievals
  description: |
    Unix tools that cut scenes into 1000-pixel tiles on a decimal longitude and
    latitude grid, index them in PostGIS, and make products such as reflectance
    and leaf area index, on one machine or on a cluster.
  license: MIT
  license_file: LICENSE
