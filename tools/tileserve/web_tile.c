#include "tileserve/web_tile.h"

#include <stdlib.h>
#include <string.h>

#include "render/png.h"
#include "tileserve/canvas.h"
#include "tileserve/style.h"

enum { RGBA = 4, PATH_PARTS = 4 };

static bool parse_place(const char *const place[3], long numbers[3], TileError *error)
{
    bool ok = place[0] && text_to_long(place[0], 0, MAX_ZOOM, &numbers[0]);
    for (int i = 1; ok && i < 3; i++)
        ok = place[i] && text_to_long(place[i], 0, (1L << numbers[0]) - 1, &numbers[i]);
    if (!ok)
        error_set_unknown(error, "web tile",
                          "expected a zoom up to 26, and a column and row of it");
    return ok;
}

static HttpResponse *encode(const MapLayer *layer, const LayerStyle *style, MapCanvas *canvas)
{
    uint8_t *rgba = malloc((size_t)WEB_TILE_PIXELS * RGBA);
    float *values[CHANNELS] = {canvas->values[0], canvas->values[1], canvas->values[2]};
    Body png = {0};
    if (rgba) {
        style_paint(style, layer->band_count, values, WEB_TILE_PIXELS, rgba);
        png.bytes = png_encode(rgba, WEB_TILE_SIDE, WEB_TILE_SIDE, &png.size);
    }
    free(rgba);
    return response_of_bytes("image/png", png);
}

HttpResponse *web_tile_draw(const ServeCall *call, const MapLayer *layer,
                            const char *const place[3])
{
    long numbers[3];
    TileError error;
    MapCanvas *canvas = malloc(sizeof *canvas);
    LayerStyle *style = NULL;
    bool ok = (canvas || fail_memory(&error)) && parse_place(place, numbers, &error);
    if (ok)
        style = style_of(call, layer, &error);
    ok =
        style && canvas_paint(call, layer, (int)numbers[0], numbers[1], numbers[2], canvas, &error);
    HttpResponse *response = ok ? encode(layer, style, canvas) : call_failure(call, &error);
    style_release(style);
    free(canvas);
    return response;
}

HttpResponse *serve_web_tile(const ServeCall *call)
{
    StringList parts = {0};
    list_add_words(&parts, call->rest, "/");
    MapLayer layer = {0};
    TileError error;
    bool ok = parts.count == PATH_PARTS && text_ends_with_any_case(call->rest, ".png");
    if (ok)
        parts.items[PATH_PARTS - 1][strlen(parts.items[PATH_PARTS - 1]) - strlen(".png")] = '\0';
    else
        error_set_unknown(&error, "route", "expected /tiles/COLLECTION/Z/X/Y.png");
    ok = ok && call_check_parameters(call, LAYER_PARAMETERS, &error) &&
         layer_parse(call, (LayerName){.collection = parts.items[0]}, &layer, &error);
    HttpResponse *response = ok ? web_tile_draw(call, &layer, (const char *const *)parts.items + 1)
                                : call_failure(call, &error);
    layer_free(&layer);
    list_free(&parts);
    return response;
}
