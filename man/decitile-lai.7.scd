decitile-lai(7)

# NAME

lai - leaf area index, by inversion of PROSAIL

# SYNOPSIS

*tilerun lai* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# OUTPUTS

*lai*
	One-sided leaf area per ground area, from 0 to 7, as int16 in steps of 0.001. It is
	LAI as field crews report it from photographs and light sensors: for crops the
	_effective_ LAI, and for forests between that and the true LAI, which allows for
	clumping.

*lai_uncertainty*
	Its posterior standard deviation, stored likewise.

*lai_quality*
	How well some canopy explains the pixel. The misfit is the distance to the
	nearest simulated one, as a root mean square over the bands, in standard
	deviations of the noise.

[[ *Quality*
:[ *Meaning*
:[ *Value*
|  0
:  misfit up to 2.5
:  kept
|  1
:  misfit up to 6: unusual soil, buildings, haze
:  kept
|  2
:  no canopy fits
:  nodata
|  3
:  water or snow
:  nodata

All three are nodata where any band's surface reflectance is, and where the sun
or the satellite is over 75 degrees from the zenith.

# PARAMETERS

*fit* = *field* | *none* | _FILE_
	*none* gives the model's own LAI, of leaves spread at random. A file holds other
	weights, in the form of *share/decitile/tables/field-fit.table*.

*mask* = *cloud* | *none*
	With *none*, cloud, shadow, water and snow are not looked for.

Those of *decitile-sr*(7), such as *aod*, can be given as well.

# METHOD

The input is the surface reflectance of blue, green, red and nir, and of those of
rededge1 to rededge3, nir08, swir1 and swir2 that the scene has. Landsat's MSS
does without blue. Cut the same bands in every cell, since a cell that lacks one of the
scene's bands gets no values.

For each scene, 32,768 canopies are simulated in its sensor's bands and at its
angles, with PROSPECT-D (Feret et al. 2017) and 4SAIL (Verhoef et al. 2007) in
direct sunlight. They spread evenly over these independent priors:

[[ *Quantity*
:< *Prior*
|  LAI
:  7 u^2, with u from 0 to 1
|  mean leaf angle
:  35 to 70 degrees
|  hot spot
:  0.05 to 0.5
|  leaf structure
:  1.2 to 1.8
|  chlorophyll
:  20 to 80 ug/cm2, with a quarter as much carotenoid
|  brown pigment
:  0 to 0.2
|  water
:  0.005 to 0.03 cm
|  dry matter
:  0.003 to 0.011 g/cm2
|  soil
:  any mix of a dry and a wet one, times 0.5 to 1.5, reddened by iron oxides
|  dead leaves
:  on up to 70% of the soil
|  shade of crowns
:  none in half of the canopies; up to 45% of a closed one's light
|  haze that *sr* left
:  -0.0125 to 0.025 in blue

The model's own LAI differs from what field crews measure. So each simulated canopy is given
a "field" LAI: a weighted sum of the light that it intercepts, whether it has leaves at all,
its shade and its water. The weights, four for LAI, two for FVC and three for FAPAR, are
fitted by least squares to the plots below, by *tests/lib/fit_vegetation.py* in the source.
They describe canopies and not bands, so the same weights serve every sensor.

The result is the mean over the canopies, each weighted by its likelihood. A band's
noise is taken as 3% of its reflectance and 0.005, added in quadrature.

That mean is tabulated along the four principal axes of the simulated spectra, at
the angles of the scene's centre. A linear shift, fitted to the model across the
scene, brings each pixel to those angles. Every tile reads the one table, so none
shows a seam. The same scene stage makes the tables of *fvc* and *fapar*, so the three share one
simulation if their parameters are the same.

# ACCURACY

The table gives the RMSE on field plots, beside that of ESA SNAP's networks. In each pair, the
first figure is from all bands, and the second from four, as Gaofen has: blue, green, red and nir.

"Eff." is effective. _Ours_ is in-sample, since the weights were fitted to these plots. For _Other sites_, each plot is
scored with weights that were fitted without its site. GROUNDED EO names no sites, so there the
plots of one image count as a site. *make bench BENCHES=accuracy* measures _Ours_, and the fitting
script prints _Other sites_.

[[ *Plots*
:[ *Of*
:] *Ours*
:] *Other sites*
:] *SNAP*
|  GROUNDED EO, 400
:  LAI
:  0.97, 1.01
:  0.98, 1.02
:  1.15, 1.07
|  The same
:  FAPAR
:  0.151, 0.164
:  0.152, 0.166
:  0.143, 0.170
|  NEON and CCRS, 154
:  true LAI
:  1.50, 1.55
:  1.54, 1.60
:  1.98, 1.86
|  The same
:  eff. LAI
:  0.95, 0.97
:  0.98, 1.00
:  1.01, 1.00
|  The same
:  FVC
:  0.206, 0.208
:  0.209, 0.212
:  0.239, 0.253
|  SENSAGRI crops, 222
:  eff. LAI
:  1.25, 1.20
:  1.41, 1.27
:  1.26, 1.38
|  Australia, 2,012
:  FVC
:  0.110, 0.112
:  0.111, 0.113
:  0.147

SENSAGRI has only two sites. The priors and the terms of the sum were tuned on all
these plots, so even the figures at other sites are a best case. No plot was seen
by Gaofen. The plots are those of Brown et al. (GROUNDED EO); of NEON's and CCRS's crews,
matched by Djamai and Fernandes; of CESBIO and its partners; and of Australia's JRSRP
and state agencies.

The canopy model matches 300 runs of another implementation of PROSAIL within 0.0009 in
band reflectance. With *fit=none*, on 1,500 noisy canopies of that implementation, the
RMSE is:

[[ *Sensor*
:] *Bands*
:] *LAI*
:] *FVC*
:] *FAPAR*
|  GF-1 WFV1
:  4
:  0.97
:  0.070
:  0.060
|  Landsat 8
:  6
:  0.82
:  0.055
:  0.049
|  Sentinel-2A
:  10
:  0.85
:  0.058
:  0.051

The uncertainty layer understates the error on simulated canopies by up to 15%. It leaves
out errors of the model, of the fit, of calibration and of the aerosol.

# LIMITS

- In forests the true LAI is higher than this product, by 0.6 on the NEON plots.
- Reflectance saturates, and the result seldom passes 5. Bare plots read about 0.4.
- Only green leaves count.

# EXAMPLE

```
tilecut GF1_WFV1_*.tar.gz | tilerun lai | grep -e -lai.tif |
	tilemosaic -o lai.tif
```

# SEE ALSO

*tilerun*(1), *decitile-fvc*(7), *decitile-fapar*(7), *decitile-sr*(7),
*response*(5)
