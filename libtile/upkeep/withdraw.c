// Withdraws a scene: finds all that was made from it, and removes that before the scene itself.
//
// The scene's records go last. While one is left, a later run knows that there is more to do, and
// where.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "api/input.h"
#include "archive/ancillary.h"
#include "archive/listing.h"
#include "archive/record.h"
#include "archive/scene_lock.h"
#include "archive/stage_files.h"
#include "archive/withdrawn.h"
#include "base/array.h"
#include "base/file.h"
#include "base/json_support.h"
#include "base/text.h"
#include "plan/band_file.h"
#include "plan/freshness.h"
#include "plan/provenance.h"
#include "plan/sources.h"
#include "upkeep/lost_input.h"
#include "upkeep/remover.h"

typedef struct {
    Remover *remover;
    SceneName scene;
    char prefix[SCENE_TEXT_SIZE + 1]; // with which the names of its tiles begin
    SceneRecord records[LEVEL_COUNT];
    CellSet own_cells;
    bool may_be_ancillary; // it is a plain raster, so any product nearby may have used it
    bool has_stack;        // among its products, so that others may have used those
    StoredFile *products;  // each comes after those that it was made from
    size_t product_count;
    KeyMap product_keys;
    StringList collections;
    FreshnessCheck recipes; // for the products whose inputs were not kept
} Withdrawal;

// Only a record lists all the scene's cells, so without it the withdrawal would be incomplete.
static bool read_records(Withdrawal *withdrawal, TileError *error)
{
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        SceneRecord *record = &withdrawal->records[level];
        if (!scene_record_read(&withdrawal->remover->archive, &withdrawal->scene, level, record,
                               error))
            return fail_with_more(error, "; to withdraw the scene, cut it again first, or delete "
                                         "this file and name all its tiles");
        if (!record->description)
            continue;
        withdrawal->may_be_ancillary |=
            !tags_get(json_object_get(record->description, "tags"), TAG_ACQUISITION);
        for (size_t i = 0; i < record->band_count; i++) {
            cell_set_add_all(&withdrawal->own_cells, &record->bands[i].cells);
            cell_set_add_all(&withdrawal->own_cells, &record->bands[i].empty);
        }
    }
    cell_set_sort(&withdrawal->own_cells);
    return true;
}

static bool names_it_as_input(const Withdrawal *withdrawal, const StringList *labels)
{
    for (size_t i = 0; i < labels->count; i++)
        if (text_starts_with(path_base(labels->items[i]), withdrawal->prefix) ||
            key_map_find(&withdrawal->product_keys, labels->items[i]))
            return true;
    return false;
}

static bool is_lost_product(const Archive *archive, const char *label, StoredFile *input)
{
    return stored_parse_key(label, input, &(TileError){0}) && input->kind == STORED_TILE &&
           !stored_is_cut_tile(input) && !stored_exists(archive, input);
}

// Without the recipe, nothing tells how far beyond its own period a lost stack reached.
static bool has_lost_input_from_it(Withdrawal *withdrawal, const StoredFile *product,
                                   const Tags *tags, const StringList *labels, bool *has,
                                   TileError *error)
{
    const Archive *archive = &withdrawal->remover->archive;
    const WithdrawnScene scene = {archive, &withdrawal->scene, &withdrawal->own_cells};
    const Recipe *recipe = NULL;
    for (size_t i = 0; !*has && tags_get(tags, TAG_ALGORITHM) && i < labels->count; i++) {
        StoredFile input;
        if (!is_lost_product(archive, labels->items[i], &input))
            continue;
        if (!recipe)
            recipe = freshness_recipe_of(&withdrawal->recipes, tags, product->collection);
        if (!recipe && plan_is_stack_name(&input.name.scene))
            return fail(error,
                        "was made from a stack that is not kept; to withdraw the scene, delete "
                        "this file or install its algorithm (%s)",
                        withdrawal->recipes.reason.message);
        LostInputUse use = LOST_INPUT_UNRELATED;
        if (recipe && !lost_input_use_of(&scene, recipe, &input, &use, error))
            return false;
        *has = use == LOST_INPUT_MAY_USE ||
               (use == LOST_INPUT_MAY_USE_IF_STALE &&
                freshness_of(&withdrawal->recipes, archive, product->collection, &product->name) !=
                    FRESHNESS_FRESH);
    }
    return true;
}

// Headers are read only where the name leaves it open. One that cannot be read may name the scene.
static bool comes_from_it(Withdrawal *withdrawal, const StoredFile *product, bool uses_stack,
                          bool *comes, TileError *error)
{
    char name[TILE_TEXT_SIZE];
    char path[PATH_MAX];
    *comes = text_starts_with(tile_name_format(&product->name, name), withdrawal->prefix);
    if (*comes || !(uses_stack || withdrawal->may_be_ancillary))
        return true;
    if (!stored_path(&withdrawal->remover->archive, product, path, error))
        return false;
    Tags *tags = raster_read_tags(path, NULL, error);
    if (!tags)
        return error->code == TILE_ERROR_NOT_FOUND || !may_hold_products(product->collection) ||
               fail_with_more(error, "; to withdraw the scene, restore or delete this file first");
    json_t *inputs = provenance_read_tag(tags, TAG_INPUTS);
    StringList labels = object_keys(inputs);
    *comes = names_it_as_input(withdrawal, &labels);
    bool ok = has_lost_input_from_it(withdrawal, product, tags, &labels, comes, error);
    if (!ok)
        error_prefix(error, "%s", path);
    list_free(&labels);
    json_decref(inputs);
    json_decref(tags);
    return ok;
}

typedef struct {
    Withdrawal *withdrawal;
    const char *collection;
    KeyMap seen_cells;
    bool is_known, uses_stack;
    TileError *error;
} ProductSearch;

// One tile answers for its collection, since the parameters of all that it needs name that.
static bool is_made_of_stacks(const Archive *archive, const StoredFile *product)
{
    char path[PATH_MAX];
    if (plan_is_stack_name(&product->name.scene))
        return true;
    Tags *tags = stored_path(archive, product, path, &(TileError){0})
                     ? raster_read_tags(path, NULL, &(TileError){0})
                     : NULL;
    const char *parameters = tags_get(tags, TAG_PARAMETERS);
    bool may_be = !parameters || strstr(parameters, "." PARAMETER_PERIOD "\"");
    json_decref(tags);
    return may_be;
}

// Call it just after a listing has failed.
static bool is_private_folder(const ProductSearch *search)
{
    return errno == EACCES && !may_hold_products(search->collection);
}

static bool search_cell(void *context, Cell cell)
{
    ProductSearch *search = context;
    Withdrawal *withdrawal = search->withdrawal;
    char key[STORED_KEY_SIZE];
    TileNames names = {0};
    bool ok = !key_map_add(&search->seen_cells, cell_format(cell, key)) ||
              list_cell(&withdrawal->remover->archive, NULL, search->collection, cell, "", &names,
                        search->error) ||
              is_private_folder(search);
    for (size_t i = 0; ok && i < names.count; i++) {
        StoredFile product = stored_tile(search->collection, &names.items[i]);
        if (!search->is_known)
            search->uses_stack = is_made_of_stacks(&withdrawal->remover->archive, &product);
        search->is_known = true;
        bool comes = false;
        ok = key_map_find(&withdrawal->product_keys, stored_key(&product, key)) ||
             comes_from_it(withdrawal, &product, search->uses_stack, &comes, search->error);
        if (comes) {
            withdrawal->has_stack |= search->uses_stack;
            key_map_add(&withdrawal->product_keys, key);
            *ARRAY_APPEND(withdrawal->products, withdrawal->product_count) = product;
        }
    }
    free(names.items);
    return ok;
}

// A margin reaches into the cells around, stacks take in finer levels, and ancillary data serves
// any.
static bool search_around(ProductSearch *search, Cell cell)
{
    bool ok = true;
    for (int place = 0; ok && place < BLOCK_PLACES; place++) {
        Cell beside;
        if (!plan_neighbour(cell, place, &beside))
            continue;
        ok = search_cell(search, beside);
        for (Level level = search->withdrawal->may_be_ancillary ? 0 : cell.level + 1;
             level <= cell.level + STACK_FINER_LEVELS && level < LEVEL_COUNT; level++) {
            CellRange ranges[2];
            for (int i = box_cells(cell_bounds(beside), level, ranges); ok && i-- > 0;)
                ok = visit_stored_cells(&search->withdrawal->remover->archive, search->collection,
                                        level, ranges[i], search_cell, search, search->error) ||
                     is_private_folder(search);
        }
    }
    return ok;
}

// A stack, or what was made from ancillary data, may have been used in turn, so that search is
// repeated.
static bool find_products(Withdrawal *withdrawal, TileError *error)
{
    bool ok = list_collections(&withdrawal->remover->archive, &withdrawal->collections, error);
    size_t before = 0;
    do {
        before = withdrawal->product_count;
        for (size_t i = 0; ok && i < withdrawal->collections.count; i++) {
            ProductSearch search = {withdrawal, withdrawal->collections.items[i], .error = error};
            for (size_t at = 0; ok && at < withdrawal->own_cells.count; at++)
                ok = strcmp(search.collection, CUT_COLLECTION) == 0 ||
                     search_around(&search, withdrawal->own_cells.cells[at]);
            key_map_free(&search.seen_cells);
        }
    } while (ok && (withdrawal->may_be_ancillary || withdrawal->has_stack) &&
             withdrawal->product_count > before);
    return ok;
}

static bool remove_from_cell(Withdrawal *withdrawal, Cell cell, TileError *error)
{
    Remover *remover = withdrawal->remover;
    char empty[SCENE_TEXT_SIZE + 1];
    char scene[SCENE_TEXT_SIZE];
    text_format(empty, sizeof empty, "%s-", scene_name_format(&withdrawal->scene, scene));
    TileNames names;
    bool ok =
        list_cut_and_expired(&remover->archive, NULL, cell, withdrawal->prefix, &names, error);
    for (size_t i = 0; ok && !remover->is_dry_run && i < withdrawal->collections.count; i++)
        ok = empty_layers_remove(&remover->archive, withdrawal->collections.items[i], cell, empty,
                                 remover->work.folder, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        StoredFile tile = stored_tile(CUT_COLLECTION, &names.items[i]);
        ok = remover_remove(remover, &tile, error);
    }
    free(names.items);
    return ok;
}

static bool remove_records(Withdrawal *withdrawal, TileError *error)
{
    bool ok = true;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        for (size_t i = 0; ok && i < withdrawal->records[level].band_count; i++) {
            StoredFile overview = stored_overview(&withdrawal->scene, level,
                                                  withdrawal->records[level].bands[i].name);
            ok = remover_remove(withdrawal->remover, &overview, error);
        }
        StoredFile record = stored_record(&withdrawal->scene, level);
        ok = ok && remover_remove(withdrawal->remover, &record, error);
    }
    return ok;
}

static bool remove_all(Withdrawal *withdrawal, TileError *error)
{
    bool ok = find_products(withdrawal, error);
    for (size_t i = withdrawal->product_count; ok && i-- > 0;)
        ok = remover_remove(withdrawal->remover, &withdrawal->products[i], error);
    for (size_t i = 0; ok && i < withdrawal->own_cells.count; i++)
        ok = remove_from_cell(withdrawal, withdrawal->own_cells.cells[i], error);
    if (ok && !withdrawal->remover->is_dry_run)
        stage_files_remove_scene(&withdrawal->remover->archive, &withdrawal->scene);
    return ok && remove_records(withdrawal, error);
}

// `cell` may be NULL. A cutter that has the scene's lock ends first, and later ones see the mark.
static bool withdraw_scene(Remover *remover, const SceneName *scene, const Cell *cell,
                           TileError *error)
{
    char name[SCENE_TEXT_SIZE];
    Withdrawal withdrawal = {.remover = remover, .scene = *scene};
    text_format(withdrawal.prefix, sizeof withdrawal.prefix, "%s_", scene_name_format(scene, name));
    key_map_add(&remover->withdrawn, name);
    if (cell)
        cell_set_add(&withdrawal.own_cells, *cell);
    SceneLock lock = {0};
    bool ok = (remover->is_dry_run || scene_lock(&remover->archive, scene, NULL, &lock, error)) &&
              read_records(&withdrawal, error) &&
              (remover->is_dry_run ||
               withdrawn_mark(&remover->archive, scene, remover->work.folder, error)) &&
              remove_all(&withdrawal, error);
    scene_unlock(&lock);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        scene_record_free(&withdrawal.records[level]);
    free(withdrawal.own_cells.cells);
    free(withdrawal.products);
    key_map_free(&withdrawal.product_keys);
    list_free(&withdrawal.collections);
    freshness_close(&withdrawal.recipes);
    return ok;
}

static bool has_record(const Archive *archive, const SceneName *scene)
{
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        StoredFile record = stored_record(scene, level);
        if (stored_exists(archive, &record))
            return true;
    }
    return false;
}

bool remover_knows_scene(const Remover *remover, const StoredFile *tile)
{
    const Archive *archive = &remover->archive;
    return stored_exists(archive, tile) || has_record(archive, &tile->name.scene) ||
           scene_is_withdrawn(archive, &tile->name.scene);
}

// Tiles from other systems have no record that lists their cells, so each that is left counts.
bool remover_withdraw(Remover *remover, const TileName *tile, TileError *error)
{
    char name[SCENE_TEXT_SIZE];
    const Archive *archive = &remover->archive;
    StoredFile cut = stored_tile(CUT_COLLECTION, tile);
    bool is_left =
        stored_exists(archive, &cut) && !(remover->is_dry_run && has_record(archive, &tile->scene));
    if (key_map_find(&remover->withdrawn, scene_name_format(&tile->scene, name)) && !is_left)
        return true;
    return withdraw_scene(remover, &tile->scene, &tile->cell, error);
}

bool remover_finish_withdrawals(Remover *remover, TileError *error)
{
    StringList names = {0};
    bool ok = withdrawn_scenes(&remover->archive, &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        SceneName scene;
        if (scene_name_parse(names.items[i], &scene, error) &&
            has_record(&remover->archive, &scene))
            ok = withdraw_scene(remover, &scene, NULL, error);
    }
    list_free(&names);
    return ok;
}
