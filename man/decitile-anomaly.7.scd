decitile-anomaly(7)

# NAME

anomaly - the difference from the same period of other years

# SYNOPSIS

```
tilefind --from 2020 | tilerun anomaly -p period=month -p baseline=2014/2019
```

# DESCRIPTION

Takes the mean of one layer's clear observations in the *period*, by default a month, and in the same
period of each year of the baseline. Each year counts once, however many observations it has.

Where the season changes quickly and dates are few, give *-p of=smooth*, so that like days are compared.

# PARAMETERS

Those of *decitile-stacks*(7), and:

*baseline* = _YYYY_*/*_YYYY_ | *all*
	The years to compare with. The default is all, the period's own included.

# OUTPUT

*anomaly*
	The period's mean minus that of the baseline, in the input's units. It needs one other year.

*z*
	The anomaly divided by the standard deviation of the baseline's years. It needs three of those.

# SEE ALSO

*decitile-stacks*(7), *decitile-trend*(7)
