decitile-sr(7)

# NAME

sr - surface reflectance

# SYNOPSIS

*tilerun sr* [*-p* _KEY_*=*_VALUE_]... [_TILE_...]

# OUTPUTS

One layer for each reflective band, named by its role: *sr_blue*, *sr_red* and so
on. Reflectance runs from -0.05 to 1.6, as int16 in steps of 0.0001.

A pixel is nodata if it is outside that range or saturated, if the sun or the
satellite is over 75 degrees from the zenith, or if the air passes under 2% of
the light, as in a cirrus band. Tiles that hold surface reflectance already, such
as level 2 products, pass through with only the range and the mask applied.

# PARAMETERS

[[ *Key*
:[ *Default*
:< *Values*
|  aod
:  auto
:  optical depth at 550 nm, 0 to 2; *auto* is *decitile-aod*(7)
|  aerosol
:  mixed
:  continental, maritime, urban, or mixed: half of each of the first two
|  water_vapour
:  auto
:  0 to 9 g/cm2
|  ozone
:  auto
:  0 to 0.8 cm-atm; 0.3 is 300 Dobson units
|  altitude
:  auto
:  of the ground, -0.5 to 9 km
|  altitude_unit
:  km
:  of ancillary heights: km or m
|  mask
:  cloud
:  cloud or none; see *decitile-cloud*(7)

With *auto*, the air is worked out once for the scene:

*altitude*
	From the archive's *dem*, the ancillary data of that ID, and where there is none
	from a world grid of 5 minutes of arc (NOAA's ETOPO5, 1988).

*water_vapour*
	From the ratio of *nir09* to *nir08* over clear land, if both were cut, as for
	Sentinel-2. Otherwise from latitude and season, between the standard atmospheres of
	McClatchey et al. (1972).

*ozone*
	From place and season, by Van Heuklon (1979).

The tiles record what was used, and its source; see *tile*(5).

Water vapour and ozone are columns from sea level, as in 6S; the part below the
ground is taken off. The aerosol lies wholly above the ground.

Each of the four numbers may instead be *@*_ID_, ancillary data, and is then
applied pixel by pixel. Where that has no value the result is nodata. A value out
of range is an error, since its unit must be wrong.

# METHOD

The ground is flat and Lambertian. With the path reflectance A, the two-way
transmittance B and the spherical albedo S:

; not shell
```
toa = A + B * sr / (1 - S * sr)
```

When Decitile is built, it solves the radiative transfer into a spectral table that serves
every sensor. The method is doubling and adding in 12 layers and 16 streams, with exact single
scattering and a correction for the molecules' polarisation. The optical
constants in *share/decitile/tables* are those of 6SV1.1, but 6S is not run. Each
job adds the gases, every 2.5 nm, and weighs the spectrum by the band's
*response*(5).

Sun and view directions vary across the tile; all bands take those of the first.
If a Landsat or Sentinel-2 product has no view direction it is taken as vertical,
and *VIEW_ASSUMED* says so. Other sensors need one: *tilecut --view*.

# ACCURACY

*make bench BENCHES=accuracy* measures these, through the commands.

*Simulated*, against 360 runs of 6SV1.1 with the atmosphere known: RMSE 0.0008,
and at worst 0.009, under thick urban aerosol and a low sun. They cover GF-1 WFV1,
Landsat 8 and Sentinel-2A, sun zeniths to 70 degrees, views to 40, depths to 1.2,
water vapour to 5 and ground to 3 km. Beyond those the error is unmeasured.

*Real*, with no options, as the RMSE against USGS's surface reflectance of Landsat 8:

[[ *Scene*
:] *blue*
:] *green*
:] *red*
:] *nir*
:] *swir1*
:] *swir2*
|  The Negev, at 480 m
:  0.005
:  0.003
:  0.005
:  0.002
:  none
:  none
|  5 km near Mendoza
:  0.019
:  0.013
:  0.008
:  0.003
:  0.002
:  0.003

The defaults for the aerosol were tuned on both scenes, so these figures are a best case.

Given the ground and air that RadCalNet measured at Baotou on one day, this model's reflectance
at the top of the atmosphere is above RadCalNet's by 1.9% in blue and green, 1.5% in red and
2.8% in the near infrared. Nothing has been compared with a real Gaofen product. The water
vapour from *nir09* has been checked only against this model's own simulations.

# LIMITS

- Light from neighbouring pixels is ignored. *decitile-nbar*(7) corrects for slopes
  and view angles.
- The season's water vapour is too much for deserts. That matters most in broad
  near-infrared bands.
- Saturation in a level 2 product is known only if its quality band says so.

# EXAMPLES

```
tilefind --bbox 113,34,114,35 | tilerun sr -p aod=0.3 -p water_vapour=3.5

tilecut --id dem srtm.vrt
tilefind --bbox 113,34,114,35 --satellite GF1 | tilerun sr
```

# SEE ALSO

*tilerun*(1), *decitile-aod*(7), *decitile-cloud*(7), *decitile-nbar*(7),
*response*(5)
