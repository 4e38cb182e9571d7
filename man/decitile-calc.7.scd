decitile-calc(7)

# NAME

calc - an expression of bands, products and ancillary data

# SYNOPSIS

```
tilerun calc -p expr='(nir - red) / (nir + red)'
tilerun calc -p expr='2.5 * (sr:nir - sr:red) / (sr:nir + 2.4 * sr:red + 1)'
tilerun calc -p expr='where(@landcover == 12, lai, nodata)'
tilerun calc -p expr='ndwi > 0 && !bit(cloud, 0)' -p type=uint8
```

# NAMES

A name is an input as in *algorithm.ini*(5), which *tilerun* makes if need be:

[[ red
:< a band, by role
|  b4, b8A
:  a band, by the provider's number
|  lai, sr:red, sr@1:red
:  a product
|  @landcover
:  ancillary data

Each stands for physical values, with scale and offset applied. *pi* and *nodata*
are constants.

# OPERATORS

From the tightest binding to the loosest:

; not shell
```
^  **                      power, from right to left
-  !                       negation, not
*  /  %
+  -
<  <=  >  >=  ==  !=       1 or 0; they cannot be chained
&&
||
```

# FUNCTIONS

*abs*, *sqrt*, *exp*, *log* (natural), *log10*, *floor*, *ceil* and *round*; *sin*,
*cos*, *tan*, *asin*, *acos*, *atan* and *atan2*(_y_, _x_), in radians;
*min*(_a_, _b_), *max*(_a_, _b_), *pow*(_a_, _b_), *clamp*(_x_, _least_, _most_);
*bit*(_x_, _n_), counted from 0; *where*(_test_, _then_, _else_).

# PARAMETERS

*expr*
	The expression. Each spelling of it has a collection of its own.

*from* = *best* | *stored*
	*best* turns counts that have a calibration into reflectance at the top of the
	atmosphere, or for a thermal band into kelvin. *stored* leaves them as counts.
	*INPUT_QUANTITY* lists the quantities that were used.

*mask* = *none* | *cloud*
	*cloud* makes cloud, shadow and saturated pixels nodata.

*type* = *float32* | *int32* | *int16* | *uint16* | *uint8*, *scale* = _STEP_
	How the result is stored. Nodata is NaN, the least value of a signed type, or
	the greatest of an unsigned one.

# NODATA

A pixel is nodata if any input that the expression names is, even in a branch of
*where* that is not taken. So is one whose value depends on a step with no finite
result, such as 1/0 or log(-1), or does not fit the type. The type's nodata value,
such as 255 in uint8, does not fit.

# CLASSES

The results of *ndwi > 0* and *where(ndvi > 0.4, 2, 1)* are maps of classes. They get the
*QUANTITY* *classes*, and no tool blends them. This holds for any test, and for any choice
among, or sum of, whole numbers, tests, and inputs that are classes or flags.

If you want such a result averaged, as for the share of water in a coarser pixel, divide it
and keep float32: *(ndwi > 0) / 1*.

# LIMITS

Inputs, comparisons and the result have single precision, about seven digits, so
whole numbers are exact up to 16777216. The arithmetic between has double
precision. An expression has at most 4096 bytes, 64 inputs and 64 levels of
nesting.

# SEE ALSO

*tilerun*(1), *algorithm.ini*(5), *decitile-indices*(7)
