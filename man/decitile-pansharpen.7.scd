decitile-pansharpen(7)

# NAME

pansharpen - colour bands with the detail of the pan band, at its level

# SYNOPSIS

*tilerun pansharpen* [*-p mtf=*_SHARE_] [_TILE_...]

# OUTPUTS

*pansharpen_red*, and those of *blue*, *green* and *nir* that were cut. They are
reflectance at the top of the atmosphere, as int16 in steps of 0.0001. Bands with no
calibration keep their own units and type.

# PARAMETERS

*mtf* = 0.3
	The modulation transfer of the colour bands at the Nyquist frequency: the share of
	contrast that is left in stripes two pixels apart. A
	lower value sharpens more.

# METHOD

The colour bands must be cut at a level 2 to 10 times as coarse as the pan band's, as
they are by default for Gaofen's PMS and for Landsat.

The pan band is blurred to look like the colour bands. The detail is the difference
between the sharp and the blurred pan band. It is added to each colour band, multiplied
by that band's regression slope on the blurred pan band over the 7 x 7 colour pixels
around. So a band gets only the detail that it shares with the pan band.

# ACCURACY

On four real GF-2 chips, degraded four times and sharpened again (Wald et al. 1997), the
error as ERGAS is 1.65. That of *gdal_pansharpen.py* is 7.86, and of no sharpening 4.09.
*make bench BENCHES=accuracy* measures it.

# LIMITS

Clouds are not masked, and the air is not corrected for.

# EXAMPLE

; not run: needs a package with a pan band
```
tilecut GF2_PMS1_*.tar.gz | tilerun pansharpen | tilemosaic -b red,green,blue -o sharp.tif
```

# SEE ALSO

*tilerun*(1), *tilecut*(1)
