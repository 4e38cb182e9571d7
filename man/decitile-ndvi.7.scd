decitile-ndvi(7)

# NAME

ndvi - normalised difference vegetation index

# SYNOPSIS

*tilerun ndvi* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# DESCRIPTION

; not shell
```
(nir - red) / (nir + red)
```

The index of Rouse and others (1974). It saturates over dense canopies, and haze lowers
it unless it is taken from surface reflectance.

*decitile-indices*(7) gives the parameters, units, range and accuracy.

# SEE ALSO

*tilerun*(1), *decitile-indices*(7)
