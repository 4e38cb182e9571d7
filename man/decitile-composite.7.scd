decitile-composite(7)

# NAME

composite - one cloud-free tile for each period, from all its scenes

# SYNOPSIS

```
tilefind --from 2014-03 --to 2014-09 | tilerun composite -p of=lai -p period=month
tilefind --from 2020 | tilerun composite -p of=sr -p period=year -p method=medoid
```

# DESCRIPTION

Makes one tile of each layer for each cell and period. *decitile-stacks*(7) says which scenes it takes, and how
periods are written. A scene that lacks the bands for NDVI is an error for the methods that rank by it.

An observation is clear at a pixel if it has a value there, and the cloud layer
shows no cloud, shadow or saturation.

Sensors with different bands can be mixed without leaving holes. If a Gaofen observation is chosen for a
pixel, for example, its missing *swir1* comes from the best observation that has that band.

An observation that has a band but no value in it at this pixel is chosen only if all the others have
such a gap too. Gaps in *cirrus* and *nir09* are ignored, since the air often hides the ground there.

# PARAMETERS

Those of *decitile-stacks*(7), with a *period* of a month by default, and *method*.

# METHODS

*best*
	The default. It is *max-ndvi*, except over water, where it takes the lowest NDVI, since a missed
	cloud is greener than water. A pixel counts as water if at least half of its clear observations show
	water, and none has an NDVI of 0.3 or more.

*max-ndvi*
	All layers come from the clear observation with the highest NDVI. That is the
	product's own *ndvi* layer, else that of its *red* and *nir* layers, else the
	algorithm *ndvi*. Over water it favours any cloud that the mask missed.

*medoid*
	All layers come from the clear observation whose summed Euclidean distance to
	the others is least, in physical values, over the layers that all of them
	have, codes aside. With fewer than three it is *max-ndvi*.

*median*
	Each layer's own median. With an even count it is the mean of the middle two,
	rounded to the nearest step, or for codes the lower one. Azimuths are ranked about
	their mean direction. The layer *date* follows the first of the layers that have the most
	observations: it is the date of that layer's middle, or lower middle, value.

*mean*, *min*, *max*, *pNN*
	Each layer's own mean, least, greatest, or percentile such as *p90*, which is interpolated as numpy
	does.

*geomedian*
	The point whose summed distance to the clear observations is least, over the layers of *medoid*. Unlike
	each layer's median, it keeps the bands' relations.

Ties go to the oldest observation. The choice is made on stored values, and
agrees exactly with the same rules in numpy. It does not depend on the order of
the input or on the number of threads.

# OUTPUT

Each layer of the input keeps its units, range and storage. Two are added:

*count*
	The number of clear observations, as uint16. It is 0 where the mask shows that
	the ground was seen but never clearly, and 65535, nodata, where it was not seen.

*date*
	The day of the year of the observation chosen, as uint16 with nodata 0.

# LIMITS

Differences between sensors and view angles are corrected only if the input is *nbar* or an
index. A job needs about 0.4 MB for each layer of each member, and the
time of *medoid* grows with the square of their number.

# SEE ALSO

*decitile-stacks*(7), *tilerun*(1), *decitile-cloud*(7), *algorithm.ini*(5)
