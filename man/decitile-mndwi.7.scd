decitile-mndwi(7)

# NAME

mndwi - modified normalised difference water index

# SYNOPSIS

*tilerun mndwi* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# DESCRIPTION

; not shell
```
(green - swir1) / (green + swir1)
```

The index of Xu (2006). Open water is positive, and so is snow. The four-band Gaofen
cameras have no shortwave infrared, and cannot give it.

*decitile-indices*(7) gives the parameters, units, range and accuracy.

# SEE ALSO

*tilerun*(1), *decitile-indices*(7)
