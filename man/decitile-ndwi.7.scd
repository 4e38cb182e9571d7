decitile-ndwi(7)

# NAME

ndwi - normalised difference water index

# SYNOPSIS

*tilerun ndwi* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# DESCRIPTION

; not shell
```
(green - nir) / (green + nir)
```

The index of McFeeters (1996). Open water is positive, but so are some built-up
surfaces. This is not the index of leaf water that has the same name.

*decitile-indices*(7) gives the parameters, units, range and accuracy.

# SEE ALSO

*tilerun*(1), *decitile-indices*(7)
