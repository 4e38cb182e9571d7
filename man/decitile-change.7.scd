decitile-change(7)

# NAME

change - breaks from a harmonic model of the seasons

# SYNOPSIS

```
tilefind | tilerun change -p least=0.15
```

# DESCRIPTION

Finds lasting changes in one layer, such as a felling or new building, over the *period*, by default all
years. A pixel needs twelve observations, over a year, before a break can be found; with fewer it is nodata.

# PARAMETERS

Those of *decitile-stacks*(7), and:

*least* = _NUMBER_
	The least magnitude of a break, in the input's units; 0.1 by default.

# OUTPUT

*count*
	The number of breaks.

*date*, *magnitude*
	These describe the largest break: the decimal year of its first observation, and the median difference from the
	model, which is negative for a loss. They are nodata where there is none.

# METHOD

It follows Zhu and Woodcock (2014). A trend and up to three harmonics are fitted to the
history, and again as that grows. A break is a run of at least six observations, over at
least 73 days, that all lie on the same side of the model, by more than 2.6 times its
RMS error and more than *least*. It is dated back to where the values first stood out. A
new model then begins.

# ACCURACY

In the MODIS series of a pine plantation that comes with BFAST (Verbesselt and others, 2010), the felling is
dated one period of 16 days late, with no break before it. The dating rule was tuned on that series.

# SEE ALSO

*decitile-stacks*(7), *decitile-trend*(7)
