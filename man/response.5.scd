response(5)

# NAME

response - a sensor's spectral responses, for Decitile's retrievals

# SYNOPSIS

; not shell
```
# MYSAT_CAM.response
wavelength blue green red  nir
440        0    0     0    0
450        0.9  0     0    0
515        1    0     0    0
525        0    1     0    0
585        0    0.9   0    0
595        0    0     0    0
625        0    0     0    0
635        0    0     1    0
685        0    0     1    0
695        0    0     0    0
765        0    0     0    0
775        0    0     0    1
885        0    0     0    0.8
895        0    0     0    0
```

# DESCRIPTION

The models of atmosphere and canopy are spectral. This file tells them what a
sensor's bands see, so a new sensor needs no table and no rebuild. A band's
value is the mean of the spectrum, weighted by its response and by sunlight.

The file is named _SATELLITE_SENSOR_*.response*, with the fields of the tiles'
names. It is looked for in each folder of *TILE_SENSOR_PATH*, which colons
separate, and then in the installed *share/decitile/sensors*.

# FORMAT

UTF-8 text, of at most 8 MB and 128 columns. Spaces, tabs, commas or semicolons
separate the columns, and *#* starts a comment.

The first line names the columns, in any order and letter case: *wavelength*, and
the bands by their roles in *tile*(5). Every row gives a wavelength in nm, rising,
and a response for each band, on any scale. Responses are linear between rows
and zero outside them. Only 400 to 2500 nm counts. Keep a band's faint tails:
bright near infrared leaks into a dark red band through them.

Values below zero count as zero; below -5% of the peak they are an error.

# SENSORS

[[ *Satellite*
:[ *Sensors*
:[ *Curves from*
|  GF1
:  WFV1 to WFV4, PMS1, PMS2
:  CRESDA
|  GF1B, GF1C, GF1D, GF4
:  PMS
:  CRESDA
|  GF2
:  PMS1, PMS2
:  CRESDA
|  GF6
:  PMS, WFV
:  CRESDA
|  ZY3, ZY302, ZY303
:  MUX
:  CRESDA
|  L5, L7, L8, L9
:  TM, ETM, OLI
:  NASA and USGS
|  L1 to L5
:  MSS
:  NASA
|  S2A, S2B, S2C
:  MSI
:  ESA
|  TERRA, AQUA, TERRAAQUA
:  MODIS
:  NASA

The curves come through public reprints, not from the agencies directly. Two are
stand-ins: GF1B has those of GF1 PMS1, and ZY302 the blue band of ZY3. The
reprint of MODIS's land bands has one set of curves for Terra and Aqua.

For any other sensor, such as HJ-1 or the TM of Landsat 4, a retrieval that needs
responses fails and names the missing file. To let a similar sensor stand in, link
to its file:

```
mkdir ~/sensors
ln -s /usr/local/share/decitile/sensors/L5_TM.response \\
	~/sensors/L4_TM.response
export TILE_SENSOR_PATH=~/sensors
```

A product's *RESPONSE_FINGERPRINT* is a hash of the numbers that were used.
Editing the file makes the products that used it stale, and the next run remakes them.

# THERMAL BANDS

_SATELLITE_SENSOR_*.thermal*, found and written in the same way, serves
*decitile-lst*(7). Its three rows are the atmospheric functions, as quadratics
in the water vapour in g/cm2:

; not shell
```
squared   linear  constant
 0.04019  0.02916  1.01523
-0.38333 -1.50294  0.20324
 0.00918  1.36072 -0.27514
```

# SEE ALSO

*decitile-sr*(7), *decitile-lai*(7), *decitile-scenes*(7), *tile*(5)
