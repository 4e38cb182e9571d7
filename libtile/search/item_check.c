#include "search/item_check.h"

#include <math.h>
#include <string.h>

#include "base/json_support.h"
#include "base/utc.h"
#include "region/overlap.h"

// With a level, a point or a box stands for its cells, as it does in the archive.
static Box box_of_filter(const Filter *filter)
{
    CellRange ranges[2];
    if (filter->level == NO_LEVEL)
        return filter->box;
    int count = box_cells(filter->box, filter->level, ranges);
    const CellRange *western = &ranges[count - 1];
    Box first = cell_bounds((Cell){filter->level, western->first_row, western->first_column});
    Box last = cell_bounds((Cell){filter->level, ranges[0].last_row, ranges[0].last_column});
    return (Box){first.west, first.south, fmin(last.east, HALF_TURN),
                 fmin(last.north, POLE_LATITUDE)};
}

bool item_check_open(const Filter *filter, ItemCheck *check, TileError *error)
{
    *check =
        (ItemCheck){filter, .place = filter->has_box ? region_of_box(box_of_filter(filter)) : NULL};
    return (!filter->region || region_open(filter->region, &check->place, error)) &&
           vocabulary_read(filter, false, &check->names, error);
}

void item_check_close(ItemCheck *check)
{
    region_free(check->place);
    vocabulary_free(&check->names);
}

static bool meets_place(const Region *place, const StacItem *item)
{
    const json_t *geometry = json_object_get(item->json, "geometry");
    if (member_text(geometry, "type"))
        return region_meets_geometry(place, geometry);
    Box box;
    if (!stac_box(item, &box))
        return false;
    json_t *rectangle = json_pack("{ss s[[[ff][ff][ff][ff][ff]]]}", "type", "Polygon",
                                  "coordinates", box.west, box.south, box.east, box.south, box.east,
                                  box.north, box.west, box.north, box.west, box.south);
    bool meets = region_meets_geometry(place, rectangle);
    json_decref(rectangle);
    return meets;
}

// A year's map that ends at the first moment of the next year has no part in that year.
static bool meets_days(const Filter *filter, const StacItem *item)
{
    int64_t first = 0;
    int64_t last = 0;
    if (!stac_times(item, &first, &last))
        return !filter->first_day && !filter->last_day;
    return utc_day_of(last - (last > first)) >= filter->first_day &&
           (!filter->last_day || utc_day_of(first) <= filter->last_day);
}

// The value is a name or a list of names. Those that are given are looked up by their aliases.
static bool has_name(const Vocabulary *names, TermKind kind, const json_t *value)
{
    if (json_object_size(names->given[kind]) == 0)
        return true;
    StringList own = array_texts(value);
    if (json_is_string(value))
        list_add_words(&own, json_string_value(value), ",");
    bool has = false;
    for (size_t i = 0; i < own.count; i++)
        has |= vocabulary_admits_alias(names, kind, own.items[i]);
    list_free(&own);
    return has;
}

bool item_check_passes(const ItemCheck *check, const StacItem *item)
{
    const Filter *filter = check->filter;
    const char *collection = member_text(item->json, "collection");
    double cloud = stac_number(stac_property(item, "eo:cloud_cover"));
    return (!collection || strcmp(collection, filter->collection) == 0) &&
           (isnan(filter->max_cloud) || (cloud >= 0 && cloud <= filter->max_cloud)) &&
           meets_days(filter, item) && (!check->place || meets_place(check->place, item)) &&
           has_name(&check->names, TERM_ID, json_object_get(item->json, "id")) &&
           has_name(&check->names, TERM_SATELLITE, stac_property(item, "platform")) &&
           has_name(&check->names, TERM_SENSOR, stac_property(item, "instruments"));
}
