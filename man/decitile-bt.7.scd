decitile-bt(7)

# NAME

bt - brightness temperature

# SYNOPSIS

*tilerun bt* [*-p mask=none*|*cloud*] [_TILE_...]

# METHOD

; not shell
```
K2 / ln(K1 / L + 1)        L = gain DN + offset
```

The four constants are the provider's, as recorded in the tiles; see *tile*(5).
*mask=cloud* makes cloud, shadow and saturated pixels nodata.

# OUTPUT

A layer for each calibrated thermal band, named by its role, such as
*bt_thermal*. It is in kelvin, as uint16 in steps of 0.01 with nodata 0. Ordinary
values lie from 150 to 400. A pixel is nodata if the band is, or if its radiance
is not positive.

# ACCURACY

Within one stored step of the formula in double precision, on band 10 of a
Landsat 8 scene. The absolute error is that of the provider's calibration, and is
not measured here.

# LIMITS

This is the temperature of a black body that would look as bright from orbit, not
that of the ground. A level 2 scene has no radiance, and is refused; *lst* takes
both.

# SEE ALSO

*tilerun*(1), *decitile-lst*(7)
