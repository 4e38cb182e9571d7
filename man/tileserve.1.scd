tileserve(1)

# NAME

tileserve - serve an archive as a map, as web tiles and as a STAC API

# SYNOPSIS

*tileserve* [_HOST_:]_PORT_ [*--public*] [*-a* _DIR_] [*-c* _URL_]

# DESCRIPTION

Prints its address, and serves the indexed tiles until SIGINT or SIGTERM. It changes
nothing in the archive, and a role that may only read is enough. The default host is
127.0.0.1. Write an IPv6 address in brackets. Port 0 takes any that is free.

# OPTIONS

*--public*
	On 127.0.0.1, the server answers only the user who started it. This option lets the
	machine's other users in too. On any other address it answers anyone, with no password
	and no TLS; see *Who can see it* in *tilestat*(1).

*-a*, *--archive* _DIR_
	The archive. The default is $TILE_ARCHIVE, else ./archive.

*-c*, *--catalog* _URL_
	A shared catalogue. The default is $TILE_CATALOG, else the archive's own.

# THE MAP

It opens on the data, and shows the newest value of each pixel. Choose a product and a
layer at the top. At the bottom, choose a date, play through those in view, or compare
two. Click a place for its value and its curve through time, or type a longitude and a
latitude. With the keyboard, the arrows move the map, *+* and *-* zoom, Enter shows the
values at its middle, and Escape closes them.

The page's address holds the whole view, and Back undoes a choice. Add *&range=*_LOW_,_HIGH_
to it for other colours, or change its *bands*.

The page loads nothing from elsewhere. It needs Leaflet, which is Debian's libjs-leaflet, or
a copy in _PREFIX_/share/javascript/leaflet. The coasts are Natural Earth's. They are a few
kilometres off, and so are drawn over the imagery only when the map is zoomed out.

# OTHER PROGRAMS

QGIS
	Press *Copy for QGIS*, and paste the address into a new XYZ Tiles connection. For all
	layers at once, make a WMS/WMTS connection to */wmts*. Both give colours, not values.

GDAL
	Open *WMTS:http://localhost:8080/wmts,layer=tiles*.

pystac-client, odc-stac
	Open */stac*. The items are those of *tilefind --format stac*: one for each scene in each
	cell, with assets named by role, so that sensors can be loaded together. odc-stac gives
	stored values; see *FORMATS* in *tilefind*(1).

# ROUTES

An error has a status of 400 or more, and the body {"error": _MESSAGE_}. An indexed tile that is
damaged or missing is an error, and never a gap in a map or a series. Restore it, or run
*tileindex --prune*.

*/tiles/*_COLLECTION_*/*_Z_*/*_X_*/*_Y_*.png*
	A web tile of 256 pixels in Web Mercator, transparent where there is no data. The newest scene
	lies on top, whatever its level. At most the newest 48 scenes of each cell are drawn, and fewer if the web tile
	covers over 160 cells. It takes these parameters:

	*bands*: one band, role or layer, or three for red, green and blue. The default is true colour, or else
	the first layer.++
*from*, *to*, *id*, *satellite*: as in *tilefind*(1).++
*range*: the physical values _LOW_,_HIGH_ at the ends of the colours.

	Without *range*, the colours are those of *tilemosaic*(1)'s pictures, fitted to a sample from all dates, so that
	dates can be compared. Where sensors' counts are mixed, they are drawn as reflectance.

*/wmts*
	The capabilities of WMTS 1.0, and its tiles. A layer is named _COLLECTION_, or _COLLECTION_:_BANDS_ with
	dots between the bands. A plain raster's name goes on with :_ID_, or with ::NA if it is one of a series.
	*from*, *to*, *satellite* and *range* in this address hold for all its tiles.

*/sample?collection=*_C_*&point=*_LON_,_LAT_
	The physical *values* at a point, oldest first, each with its *date*, *scene*, *band*
	and *value*. Counts also have *toa*, their reflectance at the top of the atmosphere,
	which the map shows. It takes *bands*, *from*, *to*, *id* and *satellite*, and reads up
	to 10,000 tiles.

*/stac*
	A STAC API 1.0, with */stac/collections*, their */items*, and */stac/search* by GET or POST. A search takes
	*collections*, *ids*, *bbox*, *intersects*, *datetime*, *limit* (100 by default, 500 at most), and *query*
	with *eq*, *neq*, *lt*, *lte*, *gt* and *gte*. It ignores *fields*, and refuses CQL and sorting.

*/files/*_COLLECTION_*/*_NAME_
	A tile as it is stored, whole or one range of bytes.

# OVERVIEWS

Wide views are drawn from copies of each tile that are 5 and 25 times coarser. Measurements are averaged,
and classes are not. When a tile is replaced, the map shows the new one at once.
The lists of collections and bands, and a collection's extent, are updated after a second, or a minute in a very
large archive.

While it is idle, the server makes the coarser overviews of the newest 4,000 tiles of
each collection's default layer. Others are made when they are first viewed. They are
kept in $XDG_CACHE_HOME/decitile, else in ~/.cache/decitile, in two sparse files of 2.5
GB at most together. Those may be deleted at any time.

# LIMITS

The server holds 400 connections, and works on as many requests at once as there are
CPUs plus two, up to 12. A request may have 32 kB, and a search's body 128 kB. One that
has waited 30 seconds, or has been worked on for 10, gets the status 503. Decoded pixels
take 140 MB of memory at most.

# EXIT STATUS

0 after a signal, 1 if it could not start, and 2 for wrong usage.

# FILES

_PREFIX_/share/decitile/systemd/tileserve.service
	A unit for systemd.

# SEE ALSO

*decitile*(7), *tilefind*(1), *tilemosaic*(1), *tilesample*(1), *tilestat*(1)
