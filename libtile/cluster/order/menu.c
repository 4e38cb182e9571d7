#include "cluster/order/menu.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "run/choice.h"

static size_t count_combinations(json_t *sweep)
{
    size_t count = 1;
    const char *key = NULL;
    const json_t *values = NULL;
    json_object_foreach (sweep, key, values)
        count *= json_array_size(values);
    return count;
}

// KEY=VALUE for each parameter of one combination.
static json_t *assignments_of(const Request *request, size_t combination)
{
    json_t *assignments = json_array();
    const char *key = NULL;
    const json_t *value = NULL;
    bool ok = true;
    json_object_foreach (json_object_get(request, "parameters"), key, value)
        ok &= json_array_append_new(assignments,
                                    json_sprintf("%s=%s", key, json_string_value(value))) == 0;
    json_object_foreach (json_object_get(request, "sweep"), key, value) {
        const char *swept = words_at(value, combination % json_array_size(value));
        combination /= json_array_size(value);
        ok &= json_array_append_new(assignments, json_sprintf("%s=%s", key, swept)) == 0;
    }
    if (ok)
        return assignments;
    json_decref(assignments);
    return NULL;
}

static bool choose(Variant *variant, const Algorithm *algorithm, const json_t *assignments,
                   TileError *error)
{
    size_t count = json_array_size(assignments);
    const char **words = assignments ? calloc(count + 1, sizeof *words) : NULL;
    if (!words)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        words[i] = words_at(assignments, i);
    variant->recipe = choose_recipe(&variant->cookbook, algorithm, words, count, error);
    free(words);
    return variant->recipe && choice_is_whole(variant->recipe, error);
}

// Such as those of 0.2 and 0.20.
static void drop_last_if_repeated(Menu *menu)
{
    Variant *last = &menu->variants[menu->count - 1];
    for (const Variant *other = menu->variants; other < last; other++) {
        if (strcmp(other->recipe->collection, last->recipe->collection) == 0) {
            cookbook_free(&last->cookbook);
            menu->count--;
            return;
        }
    }
}

static bool add_variant(Menu *menu, const Algorithm *algorithm, json_t *assignments,
                        TileError *error)
{
    Variant *variant = ARRAY_APPEND(menu->variants, menu->count);
    if (variant)
        *variant = (Variant){.cookbook.library = &menu->library};
    bool ok = variant ? choose(variant, algorithm, assignments, error) : fail_memory(error);
    json_decref(assignments);
    if (ok)
        drop_last_if_repeated(menu);
    return ok;
}

bool menu_open(const Request *request, Menu *menu, TileError *error)
{
    const char *name = request_text(request, "algorithm");
    if (!name)
        return true;
    const Algorithm *algorithm =
        library_load(&menu->library, error) ? choose_algorithm(&menu->library, name, error) : NULL;
    if (!algorithm)
        return false;
    text_format(menu->algorithm, sizeof menu->algorithm, "%s@%ld", algorithm->manifest.name,
                algorithm->manifest.version);
    for (size_t i = 0; i < count_combinations(json_object_get(request, "sweep")); i++)
        if (!add_variant(menu, algorithm, assignments_of(request, i), error))
            return false;
    return true;
}

void menu_close(Menu *menu)
{
    for (size_t i = 0; i < menu->count; i++)
        cookbook_free(&menu->variants[i].cookbook);
    free(menu->variants);
    library_free(&menu->library);
}
