#include "render/legend.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/utc.h"

// The panel is laid out on this width, and then scaled to the picture's.
enum { PANEL_WIDTH = 640, MARGIN = 20, INNER_WIDTH = PANEL_WIDTH - 2 * MARGIN };
enum { TITLE_SIZE = 14, TEXT_SIZE = 11, TITLE_BASELINE = 22, KEY_TOP = 32, KEY_HEIGHT = 14 };
enum { ROW_HEIGHT = 20, CLASSES_PER_ROW = 6, GAP = 4, MAX_TICKS = 5, CAPTION_SIZE = 160 };
enum { DATE_LENGTH = sizeof "YYYY-MM-DD" - 1 };

static const Colour PAPER = 0xffffff;
static const Colour INK = 0x202020;
static const Colour FAINT_INK = 0x606060;
static const double LINE_WIDTH = 0.6;
static const double TICK_TOLERANCE = 1e-6;

static void set_colour(cairo_t *pen, Colour colour)
{
    cairo_set_source_rgb(pen, (uint8_t)(colour >> 16) / (double)UINT8_MAX,
                         (uint8_t)(colour >> 8) / (double)UINT8_MAX,
                         (uint8_t)colour / (double)UINT8_MAX);
}

static void set_font(cairo_t *pen, double size, cairo_font_weight_t weight, Colour colour)
{
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, weight);
    cairo_set_font_size(pen, size);
    set_colour(pen, colour);
}

// `anchor` is the share of the text that lies left of x. It never leaves the panel.
static void draw_text(cairo_t *pen, const char *text, double x, double baseline, double anchor)
{
    cairo_text_extents_t extents;
    cairo_text_extents(pen, text, &extents);
    double left = fmin(x - anchor * extents.x_advance, PANEL_WIDTH - GAP - extents.x_advance);
    cairo_move_to(pen, fmax(left, GAP), baseline);
    cairo_show_text(pen, text);
    cairo_new_path(pen);
}

static void format_period(int64_t first, int64_t last, char out[CAPTION_SIZE])
{
    char from[UTC_TEXT_SIZE];
    char to[UTC_TEXT_SIZE];
    bool is_one_day = utc_day_of(first) == utc_day_of(last);
    text_format(out, CAPTION_SIZE, "%.*s%s%.*s", DATE_LENGTH, utc_format(first, from),
                is_one_day ? "" : " to ", is_one_day ? 0 : DATE_LENGTH, utc_format(last, to));
}

static void draw_titles(cairo_t *pen, const LegendTitles *titles)
{
    const MosaicBand *band = titles->band;
    const char *units = tags_get(band->header.tags, TAG_UNITS);
    if (tags_equal(band->header.tags, TAG_QUANTITY, "counts"))
        units = "counts";
    bool has_units = units && strcmp(units, "1") != 0;
    char text[CAPTION_SIZE];
    text_format(text, sizeof text, "%s%s%s%s%s",
                strchr(ASCII_DIGITS, band->label[0]) ? "band " : "", band->label,
                has_units ? " (" : "", has_units ? units : "", has_units ? ")" : "");
    set_font(pen, TITLE_SIZE, CAIRO_FONT_WEIGHT_BOLD, INK);
    draw_text(pen, text, MARGIN, TITLE_BASELINE, 0);

    char period[CAPTION_SIZE] = "";
    if (titles->has_period)
        format_period(titles->first, titles->last, period);
    bool is_provisional = tags_equal(band->header.tags, TAG_PROVISIONAL, "yes");
    text_format(text, sizeof text, "%s%s%s", period, *period && is_provisional ? ", " : "",
                is_provisional ? "provisional" : "");
    set_font(pen, TEXT_SIZE, CAIRO_FONT_WEIGHT_NORMAL, FAINT_INK);
    draw_text(pen, text, PANEL_WIDTH - MARGIN, TITLE_BASELINE, 1);
}

static void draw_ticks(cairo_t *pen, double low, double high)
{
    double step = round_step((high - low) / MAX_TICKS);
    double first = ceil(low / step - TICK_TOLERANCE);
    int count = (int)(floor(high / step + TICK_TOLERANCE) - first) + 1;
    for (int i = 0; i < count; i++) {
        double value = (first + i) * step;
        double x = MARGIN + INNER_WIDTH * (value - low) / (high - low);
        char text[NUMBER_TEXT_SIZE];
        text_format(text, sizeof text, "%.7g", value);
        cairo_move_to(pen, x, KEY_TOP + KEY_HEIGHT);
        cairo_rel_line_to(pen, 0, GAP);
        cairo_stroke(pen);
        draw_text(pen, text, x, KEY_TOP + KEY_HEIGHT + GAP + TEXT_SIZE + 1, 0.5);
    }
}

static void draw_ramp(cairo_t *pen, const Colouring *colouring)
{
    double span = colouring->high - colouring->low;
    // Each slice reaches to the right end, so that no paper shows between them.
    for (int x = 0; x < INNER_WIDTH; x++) {
        set_colour(pen,
                   colouring_apply(colouring, colouring->low + span * (x + 0.5) / INNER_WIDTH));
        cairo_rectangle(pen, MARGIN + x, KEY_TOP, INNER_WIDTH - x, KEY_HEIGHT);
        cairo_fill(pen);
    }
    set_colour(pen, INK);
    cairo_rectangle(pen, MARGIN, KEY_TOP, INNER_WIDTH, KEY_HEIGHT);
    cairo_stroke(pen);
    draw_ticks(pen, colouring->low, colouring->high);
}

static void draw_classes(cairo_t *pen, const Colouring *colouring)
{
    for (int i = 0; i < (int)colouring->class_count; i++) {
        int x = MARGIN + i % CLASSES_PER_ROW * (INNER_WIDTH / CLASSES_PER_ROW);
        int y = KEY_TOP + i / CLASSES_PER_ROW * ROW_HEIGHT;
        cairo_rectangle(pen, x, y, KEY_HEIGHT, KEY_HEIGHT);
        set_colour(pen, colouring->classes[i].colour);
        cairo_fill_preserve(pen);
        set_colour(pen, INK);
        cairo_stroke(pen);
        draw_text(pen, colouring->classes[i].label, x + KEY_HEIGHT + GAP, y + TEXT_SIZE, 0);
    }
}

int legend_height(const Colouring *colouring, int width)
{
    int class_rows = ((int)colouring->class_count + CLASSES_PER_ROW - 1) / CLASSES_PER_ROW;
    return (KEY_TOP + (colouring->ramp ? 2 : class_rows) * ROW_HEIGHT + GAP) * width / PANEL_WIDTH;
}

void legend_draw(cairo_surface_t *surface, int top, const LegendTitles *titles,
                 const Colouring *colouring)
{
    int width = cairo_image_surface_get_width(surface);
    cairo_t *pen = cairo_create(surface);
    cairo_translate(pen, 0, top);
    set_colour(pen, PAPER);
    cairo_rectangle(pen, 0, 0, width, legend_height(colouring, width));
    cairo_fill(pen);
    cairo_scale(pen, (double)width / PANEL_WIDTH, (double)width / PANEL_WIDTH);
    // A host may be set up to fringe text with colour for its own screen.
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(pen, options);
    cairo_font_options_destroy(options);
    cairo_set_line_width(pen, LINE_WIDTH);
    draw_titles(pen, titles);
    set_font(pen, TEXT_SIZE, CAIRO_FONT_WEIGHT_NORMAL, INK);
    (colouring->ramp ? draw_ramp : draw_classes)(pen, colouring);
    cairo_destroy(pen);
}
