decitile-phenology(7)

# NAME

phenology - the start, peak and end of up to two growing seasons

# SYNOPSIS

```
tilefind --from 2014 | tilerun phenology -p start=10-01 -p threshold=0.5
```

# DESCRIPTION

Smooths one layer as *decitile-smooth*(7) does, and finds the cycles whose peaks lie in the
*period*, by default a year. It reads half a year more on each side. For winter crops and the southern
hemisphere, set *start* to a day between the seasons.

# PARAMETERS

Those of *decitile-stacks*(7); *lambda*, *robust* and *gap* as for *smooth* by dekads; and:

*threshold* = _SHARE_
	A season starts when the curve has climbed this share of the way from trough to peak. It ends when
	only this share of the fall to the next trough is left. The default is 0.2.

*least* = _NUMBER_
	The least rise and fall of a season, in the input's units; 0.1 by default.

# OUTPUT

*cycles*
	The number of seasons. If there are more than two, the other layers describe the two largest. Where none is found and
	less than half of the period was seen, it is nodata.

*start*, *peak*, *end*
	In days, of which the period's first is day 1. A start may be below 1, and an end beyond the period.
	A start or end that falls in a long gap is nodata, and so is one whose rise or fall runs past the data.

*maximum*, *amplitude*, *integral*
	The value at the peak; that value minus the mean of the two troughs; and the area under the curve from start
	to end.

*start2* to *integral2*
	The same for the later of two cycles.

# METHOD

It follows MODIS's land surface phenology (Bolton and others, 2020). The rise and the fall must each be
at least 35% of the curve's range, within 185 days of the peak. A peak of NDVI, EVI or SAVI below 0.1, as over
water, is no season.

# ACCURACY

[[ *Series*
:[ *Against*
:] *Median error*
|  Productivity at flux towers, 363 seasons: start
:  TIMESAT, threshold 0.4
:  6.4 days
|  The same: end
:  TIMESAT, threshold 0.4
:  6.3 days
|  A simulated double crop: each of six dates
:  its true curve
:  1 to 5 days

The towers' series are those with which TIMESAT's authors calibrated HR-VPP. In the simulation, 35% of the dates are
missing and a tenth of the rest hazy; 99.8% of the pixels get two cycles. The default smoothing was tuned on
both sets.

# SEE ALSO

*decitile-stacks*(7), *decitile-smooth*(7)
