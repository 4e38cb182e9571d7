decitile-aod(7)

# NAME

aod - aerosol optical depth from dark vegetation

# SYNOPSIS

*tilerun aod* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# OUTPUTS

*aod*
	The optical depth at 550 nm above the ground, from 0 to 1.5, as int16 in steps
	of 0.001.

*aod_quality*
	0 where it was retrieved; 1 where it was filled in from the rest of the scene; 2
	where the scene has too little dark vegetation and the fallback is used; 3 where
	the air is clearer than the method can measure, and gets the floor of 0.03.

*AOD_SOURCE* is *retrieved*, *floor* or *fallback*, whichever holds for most of the
scene, here and in the products made from it.

# PARAMETERS

*aerosol*, *water_vapour*, *ozone*, *altitude*, *altitude_unit*, *mask*
	As in *decitile-sr*(7), which passes its own on.

*blue_slope* = 0.3, *blue_offset* = 0.013
	Dark vegetation's blue reflectance is the slope times its red, plus the
	offset.

*fallback* = 0.1
	The depth of a scene with too little dark vegetation.

# METHOD

The retrieval runs once for the scene, on its overview, in blocks of about 5 km.
It needs blue, red and nir at the top of the atmosphere. Landsat's MSS has no blue
band, and always gets the fallback.

. Molecules and gases are corrected for. Pixels with NDVI above 0.45 and nir
  above 0.15 are vegetation, unless swir2 is above 0.15 too.
. A block counts only if a tenth of it is vegetation, since a few green pixels in a
  desert are mixed with soil. Of its vegetation, those between the 20th and 50th
  percentiles of red are averaged. Darker ones may be shadow, and brighter ones soil
  or cloud.
. The depth is the one at which their corrected blue and red obey the relation
  above. A block that is still too blue at 1.5 gives no value.
. The blocks are smoothed by a Gaussian with a deviation of two blocks. Far from
  any value, the field tends to the scene's median. If under a tenth of the blocks count,
  it tends more and more to the fallback instead.

Tiles interpolate that one field, so they show no seam.

# ACCURACY

It has not been compared with sun photometers. These figures are *simulated*:
1,500 PROSAIL canopies under five depths from 0.05 to 1, seen through this
program's own atmosphere with the aerosol model known. *make bench
BENCHES=accuracy* measures them.

[[ *Sensor*
:] *RMSE*
:] *Bias*
|  GF-1 WFV1
:  0.006
:  +0.005
|  Landsat 8
:  0.022
:  +0.022
|  Sentinel-2A
:  0.081
:  +0.080

The default relation was chosen on those canopies and on two USGS surface
reflectance products, so the figures are a best case. On real ground the relation
is the main error: 0.01 in blue moves the depth by about 0.1.

# LIMITS

- Deserts, snow, water and leafless winter scenes get the fallback. Give *sr* a
  depth from elsewhere if you have one.
- Plumes narrower than about 20 km are smoothed away.
- Thin cloud and errors of calibration in blue count as aerosol.

# EXAMPLE

```
tilefind --bbox 113,34,114,35 | tilerun aod
```

# SEE ALSO

*tilerun*(1), *decitile-sr*(7), *response*(5)
