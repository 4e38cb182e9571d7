sensor.ini(5)

# NAME

sensor.ini - the bands and calibration of a camera

# SYNOPSIS

; not shell
```
PREFIX/share/decitile/sensors/SATELLITE_SENSOR.ini
$TILE_SENSOR_PATH
```

# DESCRIPTION

*tilecut*(1) takes a camera's band names, roles, default level and gains from
these files. A new year of gains, or a new camera of a family that
*decitile-scenes*(7) lists, is a file and needs no rebuild.

*TILE_SENSOR_PATH* is a list of folders with colons between. Files of the same
name are laid over one another, key by key: an earlier folder wins over a later
one, and all win over the installed file. So your file holds only what differs.
A folder that does not exist is an error.

The file's name gives the _SATELLITE_ and _SENSOR_ of the tiles' names, in
capitals. Names are matched by their letters and digits alone, in any case:
*gf-1* is *GF1*.

A file is UTF-8, of 1 MB at most, with at most 512 bands. It holds _key_ = _value_
lines under _[section]_ lines. A comment is a whole line that starts with # or ;.
Sections and keys may be in any case and any order. An unknown or repeated key is
an error. Numbers have a decimal point, never a comma.

# [sensor]

*level*
	The default level. Without it, the pixel size chooses.

*bands*
	The bands of the camera's multi-band image, in its order, with spaces between.
	By default, all that are declared. A band with the role *pan* that comes in a
	file of its own is left out.

*saturation*
	The count at which the camera saturates.

*parts*
	The number of images side by side that make a scene, from 1 to 3.

*satellite_aliases*, *sensor_aliases*
	Other names that products or people use, with spaces between.

# [band NAME]

_NAME_ is the band in the tiles' names: letters and digits. Elsewhere band 4 may
be written 4, B4 or B04, or by its role.

*role*
	What the band serves as; see *tile*(5). No two bands share one.

*level*, *saturation*
	In place of the sensor's.

*esun*
	Solar irradiance in W/(m2 um), at one astronomical unit.

*k1*, *k2*
	A thermal band's constants.

*radiance_gain*, *radiance_offset*, *reflectance_gain*, *reflectance_offset*
	A calibration that does not change with the year. Yearly gains replace it.

# [gains YEAR]

_BAND_ = _GAIN_ [_OFFSET_]
	Radiance in W/(m2 sr um) is _GAIN_ x count + _OFFSET_. Write a gain that was
	published as a divisor as 1/_DIVISOR_.

_BAND_@_MILLISECONDS_ = _GAIN_ [_OFFSET_]
	The same, for one integration time, as Gaofen-4 needs. A scene taken with a
	time that is not listed has no gain.

*source*
	Who gave these gains. It becomes the tiles' *CALIBRATION_SOURCE*.

A scene takes the gains of the UTC year in which it was acquired. If a band has
none for that year it takes the nearest year's, the earlier of two that are
equally near, and its tiles are marked provisional, with a warning. If a gain
jumps by over 35% from one year to the next, as GF-1B's do from 2019 to 2020, the tiles of both
years are provisional too, since the day of the change is not published.

Gains that come with a product, as Landsat's do, are never replaced.

# THE INSTALLED GAINS

[[ *Camera*
:< *Years*
|  GF1 WFV1 to WFV4
:  2013 to 2022
|  GF1 PMS1, PMS2
:  2013 to 2019, 2022
|  GF1B, GF1C, GF1D PMS
:  2018 to 2020
|  GF2 PMS1, PMS2
:  2014 to 2024
|  GF4 PMS
:  2016 to 2022
|  GF6 PMS, WFV
:  2018 to 2022
|  HJ1A, HJ1B CCD1, CCD2
:  2013, 2017
|  ZY3, ZY302, ZY303 MUX
:  2013, 2017 and 2020 respectively

They are those of the China Centre for Resources Satellite Data and Application
(CRESDA), taken from reprints of its tables and not checked against its own site.
Each file notes where reprints disagree. The irradiances of HJ-1 are those
commonly quoted, and have not been checked against a source.

# EXAMPLE

Add the gains of a year, here with made-up values, and update the tiles that were
cut without them:

```
mkdir -p ~/sensors
cat > ~/sensors/GF1_WFV3.ini <<END
[gains 2024]
source = CRESDA
1 = 0.19
2 = 0.16
3 = 0.13
4 = 0.14
END
export TILE_SENSOR_PATH=~/sensors
tilefind --provisional | tilecut --recalibrate | tileindex
```

Only the tiles' metadata changes. *tilerun*(1) then finds that products made from
them are stale. Keep the variable set, in cron jobs too: a later *tilecut* of the
same scene would otherwise put the installed gains back.

# SEE ALSO

*tilecut*(1), *decitile-scenes*(7), *tile*(5)
