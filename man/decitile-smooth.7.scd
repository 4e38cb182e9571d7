decitile-smooth(7)

# NAME

smooth - a smooth series, with a tile for each step

# SYNOPSIS

```
tilefind --from 2014 | tilerun smooth -p of=lai -p step=8d
```

# DESCRIPTION

Turns uneven, cloudy dates into even steps. Each layer of the input keeps its name, units and storage.
A tile is named by its step's first day and length, and holds the value at the step's middle.

One job makes the steps of a *period*, by default a year, and reads 120 days more on each side.

# PARAMETERS

Those of *decitile-stacks*(7), and:

*step* = *dekad* | *month* | _N_*d*
	At most 400 steps to a period.

*lambda* = *auto* | _NUMBER_
	The weight of the second differences between steps; more is smoother. *auto* is 0.25 for dekads,
	which keeps the trough between two crops. For other steps it is scaled to smooth over the same number of
	days. With *auto*, observations that come more often than every five days share their weight, so that a
	daily series is no rougher than a weekly one.

*robust* = *auto* | *low* | *both* | *no*
	Which outliers lose their weight: those below the curve, those on both sides, or none. Cloud lowers
	an index of vegetation, so for that *auto* is *low*; for
	reflectance, albedo and the water indices it is *both*.

*gap* = _DAYS_
	Longer gaps than this are not filled; the default is 75. Steps in such a gap are nodata, unless they
	lie within half a step of an observation.

# METHOD

This is Whittaker's smoother (Eilers, 2003). An observation is compared with the line between the two
nearest steps, so it counts at its own time. A step of over 17 days is subdivided, so that the curve can
bend within it.

The robust fit is repeated three times with Tukey's biweight, which is zero at six mean residuals. Its
curve may overshoot the lowest or highest observation by a tenth of their range at most. Codes and azimuths
are not blended: a step takes those of the nearest observation.

# ACCURACY

With *robust=no* it agrees with SciPy's solution of the same equations within one stored step.

# LIMITS

It smooths over single cloudy dates, but does not replace a cloud mask. A run of
unmasked cloudy dates looks like a harvest, and the curve follows it. A stiffer curve
would lose real harvests.

A pixel needs two observations. A job holds its output in memory, 2 MB for each step of int16.

# SEE ALSO

*decitile-stacks*(7), *decitile-phenology*(7)
