provider.ini(5)

# NAME

provider.ini - how a provider's items and storage differ from the others'

# DESCRIPTION

The files _NAME_.ini are read from the folders of $TILE_PROVIDER_PATH, and then from
_PREFIX_/share/decitile/providers, which has five to learn from. Lists have spaces between their words.

# [storage NAME]

Several sections may match one host. Each key is taken from the first of them that has it.

*hosts*
	The hosts that the section is about, such as *example.org*, *\*.example.org*, *localhost:8080* or *s3://bucket*.

*connections*
	How many requests one process may send at once: 16 by default, and 64 at most.

*bearer_variable*
	The environment variable that holds a token for these hosts.

*token_service*, *token_service_variable*
	The address of a service that signs as the Planetary Computer's does, and a variable that may name another.

*token_key_header*, *token_key_variable*
	The header that takes a key to that service, and the variable that holds the key.

For buckets:

*public* = *yes*
	Ask without keys.

*requester_pays* = *yes*
	Refuse to read it unless AWS_REQUEST_PAYER is set.

*region*, *endpoint*
	AWS's region, or the address of a service that is not AWS's.

*key_variable*, *secret_variable*
	The variables that hold this bucket's keys. AWS's own are then never sent to it.

# [sentinel-2]

An item has no SAFE metadata, so these keys name the properties and assets that replace it. The names
from all the provider files are tried.

*product*, *datastrip*, *generated*
	The properties that hold the product's name, the datastrip's, and the time of processing.

*offset_removed*
	The property that is true if the provider has taken ESA's offset out of the pixels.

*granule*
	The asset that is the granule's metadata, with its grids of angles.

# [collections]

*undated*
	Collections whose items' dates mean nothing, such as DEMs.

# SEE ALSO

*decitile-stac*(7), *tilecut*(1)
