decitile-stacks(7)

# NAME

decitile-stacks - periods, and the algorithms that work on many dates

# SYNOPSIS

```
tilefind --from 2014 | tilerun composite -p period=3m -p start=12-01
tilefind --from 2014 | tilerun ndvi -p from=composite -p composite.period=year
```

# DESCRIPTION

A *stack* is all that the archive holds of one cell and period. *composite*, *smooth*,
*phenology*, *anomaly*, *trend* and *change* work on stacks, and so can a plug-in.

Suppose that you give *composite* one tile from May 2020. It makes the composite of May 2020 in that
cell from *all* the archive's scenes there, not only from the one that you gave. The tiles that you give
only choose the cells and periods, and the scenes that are used are the stack's *members*.

When another scene of that May is cut later, the composite becomes stale, and so does all that was made
from it. Other months do not. One observation counts once, however many scenes hold it; see
*OBSERVATIONS* in *tile*(5).

Scenes that cannot give the input, such as a map of land cover, are left out with a warning;
*LEFT_OUT* names them, and *INPUTS* lists what was used. It is an error if the members hold different quantities, such as
NDVI from counts and NDVI from reflectance, or are stored differently.

Files are named by the period's first day and its length, and *tilefind --from* and *--to* test that day:

; not shell
```
MULTI_MULTI_20191001_P1Y_8_497_1173-phenology_start.tif
```

# PARAMETERS

*of* = _ALGORITHM_[*@*_VERSION_][*:*_LAYER_] | _BAND_
	The input; *ndvi* by default. Its own parameters can be given too, as in *-p of=lai -p aod=0.2*.
	An index such as NDVI is computed with *from=adjusted*, so that different sensors and view angles
	agree. A role or a band's name, such as *red*, uses the cut tiles as they are.

*period*
	See *PERIODS*.

*start* = _MM_*-*_DD_
	The first day of the year; *01-01* by default. If the input is itself a stack, it applies to that too.

*mask* = *cloud* | *auto* | *none*
	*cloud* leaves out cloud, shadow and saturated pixels, and a scene that lacks the bands for the
	mask is an error. *auto* masks where the bands allow. *none* keeps the clouds, in the input too.
	*composite* defaults to *cloud* and has no *auto*; the others default to *auto*.

*satellite*, *sensor*
	Only these scenes, such as *L8,L9*. The default, *any*, is written *MULTI* in the name.

# PERIODS

Dates are UTC.

[[ *Written*
:< *Means*
|  dekad
:  from the 1st, 11th or 21st of a month
|  8d, 3m, month
:  so many days or months. They start again each year, so its last may be shorter.
|  year, 5y
:  so many years, starting with a year that is a multiple of that number: 5y gives 2015 to 2019
|  2015/2024
:  those years, both included, as one period
|  2019-10-01/2020-06-30
:  those days, both included
|  all
:  1970/2069, which stands for the whole record

*smooth* and *phenology* also read some months before and after their period, so there is no
seam at its ends.

# SENSORS AND LEVELS

If you give tiles of Landsat or Gaofen WFV (level 8) and of Sentinel-2 (level 7), you get one result at
level 8, made from all of them. The rule is that a stack is made at the coarsest level among the tiles given,
and includes the scenes of up to three finer levels. For a result in Sentinel-2's own pixels, give only
its tiles, with *tilefind -l 7*. *tileorder cut --then* handles one package at a time, and so makes a stack at each
package's level.

Finer pixels are averaged by area. A coarse pixel is valid if half of its area is, and cloudy if any part of
it is. Classes are taken from its centre.

# STACKS AS INPUTS

The result of a stack can be the input of another algorithm. To set one of its parameters, put its name
before the key:

```
tilefind | tilerun calc -p expr='composite:nir - composite:red' -p composite.of=nbar
tilefind | tilerun trend -p of=phenology:start -p phenology.threshold=0.5
```

In a series of composites, each counts as observed at the middle of its period.

# SEE ALSO

*decitile-composite*(7), *decitile-smooth*(7), *decitile-phenology*(7), *decitile-anomaly*(7),
*decitile-trend*(7), *decitile-change*(7), *algorithm.ini*(5)
