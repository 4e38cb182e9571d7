decitile-lst(7)

# NAME

lst - land surface temperature

# SYNOPSIS

*tilerun lst* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# OUTPUT

One layer, *lst*, from 150 to 400 K, as uint16 in steps of 0.01 K with nodata 0.
Saturated pixels and those out of range are nodata. The surface temperature of a
level 2 product passes through, with only the range and the mask applied.

# PARAMETERS

*water_vapour* = 2
	The column _above the ground_, from 0 to 6 g/cm2, or *@*_ID_ for ancillary data.

*emissivity* = *auto*
	From 0.7 to 1, or *@*_ID_. *auto* takes it from red and nir.

*mask* = *cloud* | *none*
	See *decitile-cloud*(7).

# METHOD

The single-channel method of Jimenez-Munoz et al. (2009, 2014), from the radiance
L of the band with the role *thermal*, and the emissivity e:

; not shell
```
emitted = (psi1 * L + psi2) / e + psi3
lst     = K2 / ln(K1 / emitted + 1)
```

Each psi is a quadratic in the water vapour. Those of Landsat 5, 7 and 8 are
shipped, and Landsat 9 borrows Landsat 8's; *response*(5) shows how to add a
sensor's.

The emissivity is 0.971 up to an NDVI of 0.2, and rises with the square of the
excess to 0.987 at 0.5. Water, by the test of *decitile-cloud*(7), has 0.991. The
NDVI is that at the top of the atmosphere. The values are for Landsat 8's band 10,
and serve every sensor.

# ACCURACY

*Unmeasured.* The result is tested only against the equations above.

For ground at 300 K, an error of 0.01 in emissivity moves the result by about
0.5 K. The atmosphere's share grows quickly with the water vapour, so give the
day's value: the default is only a middling one.

# LIMITS

- Sand, rock and roofs can have emissivities well below 0.971, and come out too
  cold.
- By night there is no NDVI: give *emissivity*.

# EXAMPLE

```
tilecut LC08_L1TP_*.tar | tilerun lst -p water_vapour=1.4
```

# SEE ALSO

*tilerun*(1), *decitile-cloud*(7), *response*(5)
