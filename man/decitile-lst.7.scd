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

*method* = *auto* | *single*
	*auto* uses both thermal bands of Landsat 8 and 9, if both were cut. *LST_METHOD*
	records the method.

*water_vapour* = *auto*
	The column _above the ground_, from 0 to 6 g/cm2, or *@*_ID_ for ancillary data.
	*auto* takes it from latitude, season and height.

*emissivity* = *auto*
	From 0.7 to 1, or *@*_ID_. *auto* takes it from red and nir.

*mask* = *cloud* | *none*
	See *decitile-cloud*(7).

# METHOD

With two bands it is the split-window method of Jimenez-Munoz et al. (2014), which
corrects for the atmosphere by the difference between the two.

With one band it is the same authors' single-channel method (2009, 2014), from the radiance L
of the band with the role *thermal*, and the emissivity e:

; not shell
```
emitted = (psi1 * L + psi2) / e + psi3
lst     = K2 / ln(K1 / emitted + 1)
```

Each psi is a quadratic in the water vapour. Those of Landsat 5, 7 and 8 are
shipped, and Landsat 9 borrows Landsat 8's; *response*(5) shows how to add a
sensor's.

The emissivity is 0.971 up to an NDVI of 0.2, and rises quadratically from there to
0.987 at an NDVI of 0.5. Water, by the test of *decitile-cloud*(7), has 0.991. The
NDVI is that at the top of the atmosphere. The values are for Landsat 8's band 10,
and serve every sensor. Band 11 has 0.977, 0.989 and 0.986 (Skokovic et al. 2014).

# ACCURACY

From one band, with no options, against USGS's surface temperature of three Landsat 8
scenes; *make bench BENCHES=accuracy* measures it. That product is no ground truth.

[[ *Path and row*
:[ *Air*
:] *Ours minus theirs*
|  098, 084
:  temperate
:  -3.4 K
|  001, 070
:  tropical
:  -9.6 K
|  008, 059
:  tropical
:  -12.0 K

The error is largest in humid air, so a tile from one band is marked provisional where the water vapour is above 3 g/cm2.

Those products hold no second band, so the split window has not been compared with them.
On a humid summer scene (path 16, row 37) it is 5.2 K warmer than the single channel.

For ground at 300 K, an error of 0.01 in emissivity moves the result by about 0.5 K.

# LIMITS

- Sand, rock and roofs can have emissivities well below 0.971, and come out too
  cold.
- By night there is no NDVI: give *emissivity*.

# EXAMPLE

```
tilecut LC08_L1TP_*.tar | tilerun lst
```

# SEE ALSO

*tilerun*(1), *decitile-cloud*(7), *response*(5)
