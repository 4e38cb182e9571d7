decitile-trend(7)

# NAME

trend - Sen's slope, and the test of Mann and Kendall

# SYNOPSIS

```
tilefind | tilerun trend -p of=composite -p composite.period=year -p period=2014/2020
```

# DESCRIPTION

Finds the steady change of one layer over the *period*, by default all years. A pixel needs three values.

# PARAMETERS

Those of *decitile-stacks*(7), and:

*season* = *auto* | *month* | *none*
	*month* takes the mean of each month, and compares only like months, so
	that a season is not taken for a trend. *none* compares all dates, up to 250. *auto* chooses
	for each pixel. It is *month* if the pixel has values in several months of one year, and also in the same
	month of several years. Otherwise, as for yearly composites, it is *none*, but a pixel
	with over 250 values gets the mean of each month first.

# OUTPUT

*slope*
	The median of the slopes between all pairs (Sen, 1968), in the input's units a year.

*p*
	The two-sided p-value of the Mann-Kendall test, by the normal approximation, with the
	corrections for ties and continuity.

# ACCURACY

The slope agrees with SciPy's *theilslopes* to 0.000001. The test takes the values as independent. Neighbouring
months are not, least of all after *smooth*, so *p* is then too small; a yearly composite is safer.

# SEE ALSO

*decitile-stacks*(7), *decitile-change*(7)
