decitile-cloud(7)

# NAME

cloud - flags for cloud, shadow, water, snow and saturation

# SYNOPSIS

*tilerun cloud* [*-p method=auto*|*spectral*] [_TILE_...]

# OUTPUT

One layer, *cloud*: bytes, with nodata 255. Clear land is 0; otherwise the value
is a sum of these bits.

[[ *Bit*
:< *Meaning*
|  1
:  cloud
|  2
:  cloud shadow
|  4
:  water
|  8
:  snow
|  16
:  saturated in blue, green, red or near infrared
|  32
:  within 150 m of cloud or shadow

In other algorithms *mask=cloud* removes the pixels with any of the bits 1, 2, 16 and 32.

*CLOUD_FRACTION* is the share of the tile's valid pixels that are cloud. Once this
layer is indexed, *tilefind --max-cloud* goes by it for the scene's tiles in that cell.

# METHOD

With *method=auto*, the default, the provider's quality band is used if it was
cut. Otherwise, or with *method=spectral*, the flags come from blue, green, red
and nir, and from those of swir1, cirrus and thermal that the scene has. Landsat's MSS
has no blue band, so it needs its quality band, or *mask=none*.

## From the provider

[[ *Band*
:< *Counts as cloud*
|  Landsat collection 1
:  cloud; cirrus of high confidence
|  Landsat collection 2
:  cloud; dilated cloud; cirrus
|  Sentinel-2 scene classes
:  8, 9 and 10
|  HLS
:  cloud; cirrus
|  MODIS state
:  cloudy; mixed; the internal cloud flag
|  MODIS reliability
:  3

Shadow, water and snow are the provider's too. Where it has no water flag, the
test below is used. With either method, Landsat's band *radsat* also marks
saturation, which level 2 reflectance does not show.

## From the spectrum

B, G, R, N and S are the blue, green, red, near infrared and swir1 reflectances at the
top of the atmosphere. If the scene holds surface reflectance, that of clear air is
added first. _Haze_ is B - R/2. The tests are adapted from Li et al. (2017) and Zhu and
Woodcock (2012).

Water
	NDVI < 0.1 and N < 0.05; or NDVI < 0.01 and N < 0.11; or NDVI < -0.05 and
	N < 0.2. Excluded are ice (B > 0.22), shaded rock (S > 0.03 and S > 0.85 N), and
	ground that slopes by over 10 degrees in the archive's *dem*.

Snow
	(G - S) / (G + S) > 0.4, or 0.6 if the pixel could be a cloud core; and N > 0.11 and G > 0.1. With
	S > 0.1 it is ice cloud if cirrus is above 0.08 or it is colder than 240 K. Without
	swir1, a core with N < 0.85 R is snow.

Cloud core
	Haze > 0.13, R > 0.07, and the darkest visible band above 0.7 of the brightest; or
	blue saturated; or cirrus above a limit that rises with the ground's height. Water,
	snow, rock (N < 0.75 S) and anything above 305 K are excluded. A core must be at least 60 m
	wide, which rules out most roofs.

Thin cloud
	Haze 0.045 above that of the clear land around, no darker than that land in N and no
	warmer, over a patch 150 m wide.

Cloud fringe
	Haze 0.018 above that of the clear land around, within 300 m of such a patch, or
	within a cloud that the overview shows.

Shadow
	N below 0.65 of that of the clear land around, where a cloud's shadow falls. For a
	cloud that shows on the overview, heights of 0.2 to 12 km are tried. The best is kept if over 30%
	of the land in its shadow is that dark. Smaller clouds are assumed to lie at 0.4 to 2.5 km.

The clear land around, and the outlines and heights of large clouds, are found once for
the scene, on its overview. The rest looks up to 72 pixels into the neighbouring tiles,
so cutting a neighbour later makes the layer stale.

# ACCURACY

*make bench BENCHES=accuracy* measures the spectral method on scenes that people labelled:

[[ *Scenes*
:] *Bands*
:[ *Figure*
|  19 chips of USGS's Landsat 8 Biome set (Foga et al. 2017)
:  7
:  balanced accuracy 0.97
|  The same
:  4
:  0.92
|  Tropical Sentinel-2 chips of Radiant Earth and DrivenData
:  4
:  0.86
|  Shadows in Alberta (Layton et al., University of Calgary)
:  4
:  F1 0.76

The thresholds were tuned on these scenes, so the figures are a best case. On
a whole Landsat 8 scene (path 16, row 37, at 900 m) it finds 91% of the cloud that USGS
flags and 40% of the shadow, and flags 6% of the rest as cloud. Of a glacier and its
rocks, 12% is taken for water, or 2% with a DEM. The thermal tests have not been checked against labels.

# LIMITS

- Wide white roofs and salt are taken for cloud; without swir1, so is some snow.
- Small clouds over dark ground can be missed.
- There is no shadow from clouds outside the scene, or without the sun's direction.
  Connected clouds share one height.
- At levels finer than 7 the distances above shrink, to stay within the 72 pixels.

# EXAMPLE

```
tilefind --bbox 113,34,114,35 | tilerun cloud | tileindex
tilefind --product cloud --max-cloud 10
```

# SEE ALSO

*tilerun*(1), *decitile-sr*(7), *tile*(5)
