decitile-albedo(7)

# NAME

albedo - broadband shortwave albedo

# SYNOPSIS

*tilerun albedo* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# OUTPUT

One layer, *albedo*, from 0 to 1, as int16 in steps of 0.0001. A result up to 0.02
outside that range is brought into it; one further out is nodata.

# PARAMETERS

*mask* = *cloud* | *none*, and those of *decitile-sr*(7).

# METHOD

A weighted sum of surface reflectances. With blue, swir1 and swir2 it is that of
Liang (2001) for Landsat TM:

; not shell
```
0.356 blue + 0.130 red + 0.373 nir + 0.085 swir1 + 0.072 swir2 - 0.0018
```

Without them it is a fit to simulated soils and canopies:

; not shell
```
0.58 red + 0.42 nir
```

# ACCURACY

*Simulated*, against the black-sky albedo from 400 to 2500 nm of the 1,500
canopies of *decitile-lai*(7): RMSE 0.026 for GF-1 WFV1, and 0.024 for Landsat 8
and Sentinel-2A. The second formula was fitted to those very canopies. Nothing has
been compared with towers. *make bench BENCHES=accuracy* measures it.

# LIMITS

The surface is taken as Lambertian: one view stands for all directions. The
second formula holds for soil and vegetation, not for snow or water.

# EXAMPLE

```
tilefind --bbox 113,34,114,35 --from 2014-03 | tilerun albedo
```

# SEE ALSO

*tilerun*(1), *decitile-sr*(7)
