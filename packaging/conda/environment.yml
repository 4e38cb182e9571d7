# What building, running and the main tests need. recipe.yaml lists the same libraries.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building. The sysroot is the C library of RHEL 8.
  - c-compiler
  - sysroot_linux-64 =2.28
  - binutils
  - make
  - pkg-config
  - cairo
  - expat
  - isa-l
  - jansson
  - libarchive
  - libcurl
  - libdeflate
  - libgdal-core
  - libmicrohttpd
  - libpq
  - libtiff
  - libuuid
  - openssl
  - xxhash
  - zstd
  # The pkg-config files of those libraries name these.
  - freetype
  - glib
  - liblzma-devel
  - xorg-xorgproto
  - zlib

  # Running. GDAL's drivers for GRIB, MODIS, Sentinel-2 and netCDF are packed apart.
  - libgdal-grib
  - libgdal-hdf4
  - libgdal-jp2openjpeg
  - libgdal-netcdf
  - postgis
  - postgresql
  # PROJ accepts any version, and an old one overwrites the library that GDAL needs.
  - sqlite >=3.46

  # The Python package and the tutorial.
  - dask-core
  - gdal
  - numpy
  - python
  - rasterio
  - scikit-learn
  - xarray

  # Testing. RHEL 8's own bash and coreutils are too old for it.
  - bash
  - bats-core
  - cmocka
  - coreutils
  - jq
  - libgdal-pg
  - pillow
  - scipy
  - shapely
