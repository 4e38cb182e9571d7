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
:[ *Values*
|  aod
:  auto
:  optical depth at 550 nm, 0 to 2; *auto* is *decitile-aod*(7)
|  aerosol
:  continental
:  continental, maritime or urban
|  water_vapour
:  2
:  0 to 9 g/cm2
|  ozone
:  0.3
:  0 to 0.8 cm-atm; 0.3 is 300 Dobson units
|  altitude
:  0
:  of the ground, -0.5 to 9 km
|  altitude_unit
:  km
:  of ancillary heights: km or m
|  mask
:  cloud
:  cloud or none; see *decitile-cloud*(7)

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

The build solves the radiative transfer for a spectral table that serves every
sensor: doubling and adding in 12 layers and 16 streams, with exact single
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

*Real*, with the default parameters, against the USGS surface reflectance of one
Landsat 8 crop of 5 km near Mendoza:

[[ *Band*
:] blue
:] green
:] red
:] nir
:] swir1
:] swir2
|  *RMSE*
:  0.020
:  0.014
:  0.010
:  0.004
:  0.004
:  0.002

That crop also helped to choose the aerosol retrieval's defaults. Nothing has
been compared with measurements on the ground, or with a real Gaofen product.

# LIMITS

- Light from neighbouring pixels, slopes and the surface's anisotropy are ignored.
- Water vapour is not retrieved. The default suits no place in particular, and
  matters most in broad near-infrared bands and in *nir09*.
- Saturation in a level 2 product is known only if its quality band says so.

# EXAMPLES

```
tilefind --bbox 113,34,114,35 | tilerun sr -p aod=0.3 -p water_vapour=3.5

tilecut --id dem srtm.vrt
tilefind --bbox 113,34,114,35 --satellite GF1 |
	tilerun sr -p altitude=@dem -p altitude_unit=m
```

# SEE ALSO

*tilerun*(1), *decitile-aod*(7), *decitile-cloud*(7), *response*(5)
