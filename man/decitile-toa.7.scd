decitile-toa(7)

# NAME

toa - reflectance at the top of the atmosphere

# SYNOPSIS

*tilerun toa* [*-p mask=none*|*cloud*] [_TILE_...]

# METHOD

The calibration is that recorded in the tiles; see *tile*(5). The sun's zenith
angle _z_ is interpolated for each pixel.

[[ *Tiles with*
:< *Reflectance*
|  radiance gains (Gaofen)
:  pi (gain DN + offset) d^2 / (ESUN cos _z_)
|  reflectance gains (Landsat)
:  (gain DN + offset) / cos _z_
|  reflectance (Sentinel-2)
:  their physical value

*mask=cloud* makes cloud, shadow and saturated pixels nodata.

# OUTPUT

A layer for each band whose reflectance is known, named by its role, such as
*toa_red*. It has no unit, and is int16 in steps of 0.0001 with nodata -32768.
Ordinary values lie from -0.05 to 1.6; none is clamped. A pixel is nodata if the
band is, if the sun is below the horizon, or beyond 3.2767.

# ACCURACY

Within one stored step of the formula in double precision, on synthetic GF-1
counts. The absolute error is that of the provider's calibration, and is not
measured here. With another year's gains the product is marked *PROVISIONAL*,
and *tilecut --recalibrate* makes it stale.

# LIMITS

A level 2 scene is refused, since the atmosphere has been taken out of it. A
plain raster needs *tilecut --satellite*, *--sensor* and *--sun*, or
*--quantity toa*. Saturated pixels are kept unless masked.

# SEE ALSO

*tilerun*(1), *decitile-sr*(7), *decitile-bt*(7)
