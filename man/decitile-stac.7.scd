decitile-stac(7)

# NAME

decitile-stac - cutting straight from the public catalogues

# SYNOPSIS

*tilefind --stac* _URL_ *--collection* _NAME_ *--region* _FILE_ | *tilecut --region* _FILE_ | *tileindex*

# DESCRIPTION

*tilefind*(1) searches a STAC API and prints its items' addresses. *tilecut*(1) takes items as it takes packages, and
fetches only the bands and the blocks that its cells need. A second run fetches no pixels. Give the region to both:
*tilefind* uses it to choose scenes, and *tilecut* to choose cells.

*No live service has been tried.* The tests serve real items and pages of these
providers from loopback, with made-up pixels.

Earth Search: https://earth-search.aws.element84.com/v1
	Needs no login, except for Landsat, which needs the same as USGS.

Planetary Computer: https://planetarycomputer.microsoft.com/api/stac/v1
	Needs no login.

USGS: https://landsatlook.usgs.gov/stac-server
	Needs AWS keys, and *AWS_REQUEST_PAYER*.

Copernicus: https://stac.dataspace.copernicus.eu/v1
	Needs its S3 keys.

NASA, for HLS: https://cmr.earthdata.nasa.gov/stac/LPCLOUD
	Needs an Earthdata token or login.

# SEARCHING

*--collection* names the provider's collection. The filters that can be used are
*--bbox*, *--region*, *--point*, *--cell*, *--level*, *--from*, *--to*, *--satellite*,
*--sensor*, *--id*, *--max-cloud* and *--limit*. Each item is checked against them,
since servers ignore filters that they do not understand. *--format stac* prints the
items themselves, and *--count* their number.

Nothing is printed until the last page has come. A search that breaks off is an error, never a short list.

# WHAT IS CUT

A _SCENE_ may be an item of STAC 1.0 or 1.1, or a list of items, as a file or a web address.

Sentinel-2, Landsat collection 2, HLS
	Each gets the name and the values that it would get from its package; see *decitile-scenes*(7). Sentinel-2's offset is
	applied exactly once, whether or not the provider has removed it.

DEMs, land cover, and other items of one raster
	All the items of a collection and date are pieces of one scene, which has no seams and can grow over many runs. So one
	pipe into *tilecut --id dem* gives the archive its terrain. Classes keep their names. A piece with
	another type, scale or offset than the rest is refused; cut it with another *--id*.

The bands of a level 1 item are fetched in full, whatever the region, because its cloud
mask and aerosol need an overview of the whole scene. For level 2, only the region is
fetched, plus a coarse overview if the assets are COGs; JPEG 2000 gives none. If you
choose bands with *-b*, include the quality band: *cloud* refuses a scene that has
neither it nor an overview.

# FAILURES AND LIMITS

A request that is dropped, or answered with 408, 429 or 5xx, is tried 8 times, with longer pauses each time or as the
server asks. Tokens are renewed as they expire. If a read still fails, the message names the asset, and no tile is
published with a gap. Run the pipe again to do what is left.

One process sends a host 16 requests at once, or fewer if *provider.ini*(5) says so.
Several workers do not share that limit. A document from the web may have 64 MiB, a file
of items 256 MiB, and an asset 64 GiB.

# SAFETY

Items are not trusted: neither they nor their assets can name a local file. Each credential goes only to its own host,
also after a redirection. None reaches a message, a tile, the catalogue or a plug-in.

*tilecut --allow-host* limits the hosts that are asked. *tileorder cut* takes the
addresses of items only from the hosts in the setting *hosts*, which must also name
those of the assets, buckets and token services; see *tilecatalog*(1). The workers need
the credentials in their environment.

# ENVIRONMENT

*AWS_ACCESS_KEY_ID*, *AWS_SECRET_ACCESS_KEY*, *AWS_SESSION_TOKEN*, *AWS_PROFILE*, *AWS_ENDPOINT_URL*
	As usual. GDAL reads the buckets, and knows AWS's files and roles too.

*AWS_REQUEST_PAYER*
	Set it to *requester* to agree to the charges of a requester-pays bucket. Without it, such a bucket is not read.

*CDSE_ACCESS_KEY_ID*, *CDSE_SECRET_ACCESS_KEY*
	The S3 keys of the Copernicus Data Space.

*EARTHDATA_TOKEN*
	NASA's token. Without it, the login for urs.earthdata.nasa.gov is taken from *$NETRC*,
	else from ~/.netrc. The *default* entry there is never used.

*PC_SDK_SUBSCRIPTION_KEY*, *PC_SDK_SAS_URL*
	The Planetary Computer's optional key, and another address for its tokens.

*CURL_CA_BUNDLE*
	A file of the authorities to trust, in place of the system's.

# SEE ALSO

*tilefind*(1), *tilecut*(1), *tileorder*(1), *provider.ini*(5), *tileserve*(1)
