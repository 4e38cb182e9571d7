decitile-nbr(7)

# NAME

nbr - normalised burn ratio

# SYNOPSIS

*tilerun nbr* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# DESCRIPTION

; not shell
```
(nir - swir2) / (nir + swir2)
```

The index of Key and Benson (2006). Burnt ground is low. The four-band Gaofen cameras
have no shortwave infrared, and cannot give it.

*decitile-indices*(7) gives the parameters, units, range and accuracy.

# SEE ALSO

*tilerun*(1), *decitile-indices*(7)
