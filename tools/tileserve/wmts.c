#include "tileserve/wmts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text_buffer.h"
#include "net/url.h"
#include "tileserve/summary.h"
#include "tileserve/web_tile.h"

#define MATRIX_SET "WebMercatorQuad"

// The standard takes a pixel to be 0.28 mm wide.
static const double HALF_WORLD_METRES = 20037508.3427892, PIXEL_METRES = 0.00028,
                    MAX_LATITUDE = 85.0511;

// A layer's identifier is COLLECTION[:BANDS[:ID[:SATELLITE]]], with dots between the bands, since
// some clients split at commas. All of these are letters, digits and plain signs, and so is the
// base, so nothing here needs escaping for XML.
static char *identifier_of(const char *collection, const LayerChoice *layer, bool is_default)
{
    if (is_default)
        return text_copy(collection);
    char *name = text_new("%s:%s:%s:%s", collection, layer->bands, layer->id, layer->satellite);
    for (size_t length = strlen(name); name[length - 1] == ':';)
        name[--length] = '\0';
    for (char *at = name; (at = strchr(at, ','));)
        *at = '.';
    return name;
}

// The dates, range and satellite that come with the request go into each tile's address.
static char *passed_on(const ServeCall *call)
{
    static const char *const NAMES[] = {"from", "to", "range", "satellite"};
    TextBuffer query = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *value = call_parameter(call, NAMES[i]);
        char *escaped = value ? url_escape(value) : NULL;
        if (escaped)
            buffer_add(&query, "%s=%s&amp;", NAMES[i], escaped);
        free(escaped);
    }
    return buffer_take(&query);
}

static bool is_plain(const char *text)
{
    return !text || !text[strspn(text, WORD_CHARACTERS ",")];
}

static void add_layer(TextBuffer *xml, const ServeCall *call, const CollectionSummary *summary,
                      const LayerChoice *layer, bool is_default, const char *query)
{
    const char *collection = summary->name;
    const char *id = layer->id[0] ? layer->id : NULL;
    if (!is_plain(layer->bands) || !is_plain(id))
        return;
    char *identifier = identifier_of(collection, layer, is_default);
    // A satellite that the request names is in `query` already.
    const char *satellite = call_parameter(call, "satellite") ? "" : layer->satellite;
    Box box = summary->box;
    buffer_add(
        xml,
        "<Layer><ows:Title>%s: %s</ows:Title>\n<ows:WGS84BoundingBox>"
        "<ows:LowerCorner>%.9g %.9g</ows:LowerCorner><ows:UpperCorner>%.9g %.9g</ows:UpperCorner>"
        "</ows:WGS84BoundingBox>\n<ows:Identifier>%s</ows:Identifier>\n"
        "<Style isDefault=\"true\"><ows:Identifier>default</ows:Identifier></Style>\n"
        "<Format>image/png</Format>\n"
        "<TileMatrixSetLink><TileMatrixSet>" MATRIX_SET "</TileMatrixSet></TileMatrixSetLink>\n",
        collection, layer->title, box.west, fmax(box.south, -MAX_LATITUDE), box.east,
        fmin(box.north, MAX_LATITUDE), identifier);
    buffer_add(xml,
               "<ResourceURL format=\"image/png\" resourceType=\"tile\" template=\"%s/tiles/%s/"
               "{TileMatrix}/{TileCol}/{TileRow}.png?%sbands=%s%s%s%s%s\"/>\n</Layer>\n",
               call->http->base, collection, query, layer->bands, id ? "&amp;id=" : "",
               id ? id : "", *satellite ? "&amp;satellite=" : "", satellite);
    free(identifier);
}

// Clients open a layer at its last zoom, so that is the first which shows every pixel.
static void add_matrices(TextBuffer *xml, Level finest)
{
    int last = (int)fmin(ceil(log2(360 / level_pixel_degrees(finest) / WEB_TILE_SIDE)), MAX_ZOOM);
    buffer_add(xml, "<TileMatrixSet><ows:Identifier>" MATRIX_SET "</ows:Identifier>\n"
                    "<ows:SupportedCRS>urn:ogc:def:crs:EPSG::3857</ows:SupportedCRS>\n");
    for (int zoom = 0; zoom <= last; zoom++)
        buffer_add(xml,
                   "<TileMatrix><ows:Identifier>%d</ows:Identifier><ScaleDenominator>%.15g</"
                   "ScaleDenominator>"
                   "<TopLeftCorner>%.15g "
                   "%.15g</TopLeftCorner><TileWidth>%d</TileWidth><TileHeight>%d</TileHeight>"
                   "<MatrixWidth>%ld</MatrixWidth><MatrixHeight>%ld</MatrixHeight></TileMatrix>\n",
                   zoom, ldexp(2 * HALF_WORLD_METRES / WEB_TILE_SIDE / PIXEL_METRES, -zoom),
                   -HALF_WORLD_METRES, HALF_WORLD_METRES, WEB_TILE_SIDE, WEB_TILE_SIDE, 1L << zoom,
                   1L << zoom);
    buffer_add(xml, "</TileMatrixSet>\n");
}

static void add_start(TextBuffer *xml, const ServeCall *call, const char *query)
{
    static const char *const OPERATIONS[] = {"GetCapabilities", "GetTile"};
    buffer_add(
        xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
             "<Capabilities xmlns=\"http://www.opengis.net/wmts/1.0\" "
             "xmlns:ows=\"http://www.opengis.net/ows/1.1\" "
             "xmlns:xlink=\"http://www.w3.org/1999/xlink\" version=\"1.0.0\">\n"
             "<ows:ServiceIdentification><ows:Title>Decitile</ows:Title>"
             "<ows:ServiceType>OGC WMTS</ows:ServiceType>"
             "<ows:ServiceTypeVersion>1.0.0</ows:ServiceTypeVersion></ows:ServiceIdentification>\n"
             "<ows:OperationsMetadata>\n");
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++)
        buffer_add(
            xml,
            "<ows:Operation name=\"%s\"><ows:DCP><ows:HTTP><ows:Get xlink:href=\"%s/wmts?%s\">"
            "<ows:Constraint name=\"GetEncoding\"><ows:AllowedValues><ows:Value>KVP</ows:Value>"
            "</ows:AllowedValues></ows:Constraint></ows:Get></ows:HTTP></ows:DCP></"
            "ows:Operation>\n",
            OPERATIONS[i], call->http->base, query);
    buffer_add(xml, "</ows:OperationsMetadata>\n<Contents>\n");
}

static HttpResponse *describe_service(const ServeCall *call)
{
    TileError error;
    SummaryList summaries = {0};
    if (!summaries_read(call, NULL, &summaries, &error)) {
        summaries_free(&summaries);
        return call_failure(call, &error);
    }
    TextBuffer xml = {0};
    char *query = passed_on(call);
    Level finest = LEVEL_COUNT - 1;
    add_start(&xml, call, query);
    for (size_t i = 0; i < summaries.count; i++) {
        const CollectionSummary *summary = summaries.items[i];
        for (size_t j = 0; j < summary->layer_count; j++)
            add_layer(&xml, call, summary, &summary->layers[j], j == 0, query);
        finest = MIN(finest, summary->finest_level);
    }
    add_matrices(&xml, finest);
    buffer_add(&xml, "</Contents>\n</Capabilities>\n");
    summaries_free(&summaries);
    free(query);
    return response_of_text("application/xml", buffer_take(&xml));
}

static HttpResponse *draw_tile(const ServeCall *call)
{
    const char *identifier = call_parameter(call, "layer");
    const char *place[] = {call_parameter(call, "tilematrix"), call_parameter(call, "tilecol"),
                           call_parameter(call, "tilerow")};
    char *copy = text_copy(identifier ? identifier : "");
    char *rest = copy;
    const char *collection = strsep(&rest, ":");
    char *bands = strsep(&rest, ":");
    const char *id = strsep(&rest, ":");
    LayerName name = {collection, bands, id && *id ? id : NULL, rest};
    for (char *at = bands; at && (at = strchr(at, '.'));)
        *at = ',';
    MapLayer layer = {0};
    TileError error;
    HttpResponse *response = layer_parse(call, name, &layer, &error)
                                 ? web_tile_draw(call, &layer, place)
                                 : call_failure(call, &error);
    layer_free(&layer);
    free(copy);
    return response;
}

HttpResponse *serve_wmts(const ServeCall *call)
{
    const char *request = call_parameter(call, "request");
    if (!request || strcasecmp(request, "GetCapabilities") == 0)
        return describe_service(call);
    if (strcasecmp(request, "GetTile") == 0)
        return draw_tile(call);
    return response_of_error(RESPONSE_BAD_REQUEST, "REQUEST is GetCapabilities or GetTile");
}
