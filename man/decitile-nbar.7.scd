decitile-nbar(7)

# NAME

nbar - surface reflectance as Landsat 8 would see it from above, on flat ground

# SYNOPSIS

*tilerun nbar* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# OUTPUTS

*nbar_blue*, *nbar_green*, *nbar_red*, *nbar_nir*, *nbar_swir1*, *nbar_swir2*
	Those that the scene has, stored as in *decitile-sr*(7). *ADJUSTED* names the steps
	that were taken.

*nbar_shadow*
	0 in sunlight, 1 where the slope faces away from the sun, 2 in the shadow of other
	ground, and 4 where there is no DEM. Shaded pixels keep a value, but a noisy one.

# PARAMETERS

*terrain*, *brdf*, *bandpass* = *yes* | *no*
	Whether to take each step below.

*mask*, and the others of *decitile-sr*(7).

# METHOD

*terrain*
	The physical C correction of Frantz et al. (2016): each pixel is divided by the
	sunlight and skylight that its slope gets, as a share of flat ground's. No pixel is
	brightened more than four times. The heights are the archive's *dem*, which
	*tilecut --id dem* makes; without it the step is left out. Slopes and shadows are found on the
	DEM's own grid and then interpolated, so a coarse DEM leaves no pattern. Sentinel-2's
	level 2A is corrected already.

*brdf*
	The c-factor of Roy et al. (2016), with the weights of NASA's HLS 2.0. It adjusts to a
	vertical view, and to the sun's height on that day midway between the overpass times of
	Landsat and Sentinel-2. HLS products are adjusted already.

*bandpass*
	Landsat 8's bands as weighted sums of the sensor's. The weights are fitted for each
	sensor, through its *response*(5), to 2,048 simulated canopies and soils and to water,
	snow and pavements.

# ACCURACY

Each figure is an unwanted effect, before and after the adjustment, so nearer zero is better.
*make bench BENCHES=accuracy* measures them.

[[ *Check*
:] *sr*
:] *nbar*
|  Pennsylvania in November, Landsat 7: correlation with illumination, red
:  0.58
:  0.08
|  The same, nir
:  0.45
:  -0.06
|  The same, swir1
:  0.76
:  0.06
|  The Negev: NDVI of Sentinel-2 minus that of Landsat 8
:  -0.024
:  -0.003
|  Simulated canopies: range of mean NDVI over four views, across the track
:  0.023
:  0.008
|  The same, towards and away from the sun
:  0.036
:  0.020

The four views are Landsat 8's, Sentinel-2's, and GF-1 WFV's at 24 degrees to either side.

# LIMITS

- The c-factor has one set of weights for all land, validated for views within 11 degrees.
  At WFV's wider angles it takes out only part of the effect.
- Shadows are cast from up to about 200 of the DEM's pixels away, by the sun as it stands
  over the middle of the cell.
- Do not give these bands to a canopy model that uses the true angles; *lai* reads *sr*.

# EXAMPLE

```
tilecut --id dem srtm.vrt
tilefind --bbox 113,34,114,35 --satellite GF1 | tilerun nbar
```

# SEE ALSO

*tilerun*(1), *decitile-sr*(7), *decitile-indices*(7), *response*(5)
