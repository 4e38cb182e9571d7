#include "render/class_names.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

// The first that fits counts, so "flooded grassland" is a wetland.
static const struct {
    Colour colour;
    const char *words[8];
} COVERS[] = {
    {0x1f9e9a, {"wetland", "flooded", "marsh", "swamp", "mangrove", "湿地", "沼泽"}},
    {0xd23f3a, {"urban", "built", "impervious", "artificial", "建设", "不透水", "人造", "城"}},
    {0xf0c93c, {"crop", "farm", "agricultur", "cultivated", "耕地", "农田", "水田", "旱地"}},
    {0x1d6b35, {"forest", "tree", "wood", "森林", "林地"}},
    {0xa3953c, {"shrub", "scrub", "灌"}},
    {0x9ad065, {"grass", "pasture", "rangeland", "草地", "草原"}},
    {0xd4f1f7, {"snow", "ice", "glacier", "冰", "雪"}},
    {0x2f6fc0, {"water", "lake", "river", "ocean", "水体", "水域"}},
    {0xc2ad94, {"bare", "barren", "desert", "裸地", "荒漠"}},
};

Tags *class_names_read(const Tags *tags)
{
    const char *text = tags_get(tags, TAG_CLASSES);
    return text ? json_loads(text, 0, NULL) : NULL;
}

const char *class_name(const Tags *names, double code)
{
    char text[NUMBER_TEXT_SIZE];
    text_format(text, sizeof text, "%.15g", code);
    return tags_get(names, text);
}

// It must start a word, so that "rice" is not ice.
static bool has_word(const char *name, const char *word)
{
    const char *found = strcasestr(name, word);
    return found && (found == name || !isalpha((unsigned char)found[-1]));
}

bool class_usual_colour(const char *name, Colour *colour)
{
    // "Non-forest" must not look like forest.
    if (has_word(name, "non") || has_word(name, "no ") || has_word(name, "not ") ||
        has_word(name, "非"))
        return false;
    for (size_t i = 0; i < COUNT_OF(COVERS); i++) {
        for (size_t j = 0; j < COUNT_OF(COVERS[i].words) && COVERS[i].words[j]; j++) {
            if (has_word(name, COVERS[i].words[j])) {
                *colour = COVERS[i].colour;
                return true;
            }
        }
    }
    return false;
}
