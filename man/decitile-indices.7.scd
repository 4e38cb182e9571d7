decitile-indices(7)

# NAME

indices - what ndvi, evi, savi, ndwi, mndwi and nbr have in common

# SYNOPSIS

```
tilefind --bbox 113,34,114,35 | tilerun ndvi
tilefind --bbox 113,34,114,35 | tilerun ndvi -p from=toa -p mask=none
```

# PARAMETERS

*from* = *best* | *adjusted* | *toa* | *sr* | *nbar* | *composite*
	What the index is computed from:

	- *best*, the default, is surface reflectance: that of a level 2 product, or of
	  *decitile-sr*(7). If the cut bands do not allow that, it is reflectance at the top of
	  the atmosphere, and if they have no calibration, their values as they are.
	- *adjusted* is *decitile-nbar*(7) where that can be made, and otherwise *best*. Composites
	  and series use it.
	- *toa*, *sr* and *nbar* use that reflectance, and fail if it cannot be made.
	- *composite* gives the index of each period's composite of *nbar*; see *decitile-stacks*(7).

*mask* = *auto* | *cloud* | *none*
	*cloud* makes nodata of cloud, shadow, their buffer and saturated pixels; see
	*decitile-cloud*(7). *auto*, the default, does so wherever the cut bands allow.

*-p from=toa -p mask=none* reads only the cut tiles, and is much faster.

# OUTPUT

One layer with no unit, from -1 to 1, as int16 in steps of 0.0001 with
nodata -32768. A pixel is nodata where an input is, where the divisor is not
positive, or where the value would be beyond the range. So *ndvi*, *ndwi*, *mndwi*
and *nbr* have no value where either reflectance is negative, as level 2 products
can be over water. *evi* and *savi* keep a value that stays in range.

*INPUT_QUANTITY* records what was used: *toa*, *sr*, or with no calibration
*counts* or *values*. An index of counts cannot be compared with one of
reflectance, and *composite* refuses to mix them. *ADJUSTED* is that of *nbar*.

*evi* and *savi* add a constant to reflectance, so they fail on a tile that has
no calibration and whose values are mostly above 10.

# ACCURACY

Each index is within one stored step of its formula in double precision, on
synthetic GF-1 counts or, for *mndwi* and *nbr*, on a Landsat 8 scene.

From the reflectances of NASA's MYD13A1 (tile h30v10, day 153 of 2020), *ndvi* is
within one step of the product's own layer at every pixel that both have, and
*evi* at more than 99.9% of them.

The error against the ground is that of the reflectance, and is not measured
here. Sensors' bands differ; *decitile-nbar*(7) says by how much, and adjusts for it.

# SEE ALSO

*tilerun*(1), *decitile-ndvi*(7), *decitile-evi*(7), *decitile-savi*(7),
*decitile-ndwi*(7), *decitile-mndwi*(7), *decitile-nbr*(7), *decitile-sr*(7),
*decitile-calc*(7)
