#include "region/overlap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json_support.h"
#include "base/memory.h"
#include "base/text.h"

static const Box NO_BOX = {INFINITY, INFINITY, -INFINITY, -INFINITY};

static void widen(Box *box, Point point)
{
    *box = (Box){fmin(box->west, point.longitude), fmin(box->south, point.latitude),
                 fmax(box->east, point.longitude), fmax(box->north, point.latitude)};
}

// Each shape is moved by whole turns to start in the turn that follows `first_longitude`.
static Box box_from(const Region *region, double first_longitude)
{
    Box box = NO_BOX;
    for (const Feature *feature = region->features; feature < region->features + region->count;
         feature++) {
        for (size_t i = 0; i < feature->count; i++) {
            const Outline *outer = feature->shapes[i].outlines;
            Box own = outer->extent;
            double shift = FULL_TURN * floor((own.west - first_longitude) / FULL_TURN);
            widen(&box, (Point){own.west - shift, outer->pole < 0 ? outer->pole : own.south});
            widen(&box, (Point){own.east - shift, outer->pole > 0 ? outer->pole : own.north});
        }
    }
    return box;
}

Box region_box(const Region *region)
{
    Box box = box_from(region, -HALF_TURN);
    Box other = box_from(region, 0);
    if (other.east - other.west < box.east - box.west - 1)
        box = other;
    if (box.east - box.west >= FULL_TURN)
        return (Box){-HALF_TURN, box.south, HALF_TURN, box.north};
    return (Box){box.west >= HALF_TURN ? box.west - FULL_TURN : box.west, box.south,
                 box.east > HALF_TURN ? box.east - FULL_TURN : box.east, box.north};
}

Region *region_of_box(Box box)
{
    box.east += box.west > box.east ? FULL_TURN : 0;
    const Point corners[] = {{box.west, box.south},
                             {box.east, box.south},
                             {box.east, box.north},
                             {box.west, box.north},
                             {box.west, box.south}};
    Region *region = NEW(Region);
    Feature *feature = ARRAY_APPEND(region->features, region->count);
    Shape *shape = ARRAY_APPEND(feature->shapes, feature->count);
    Outline *ring = ARRAY_APPEND(shape->outlines, shape->count);
    shape->is_area = true;
    *ring = (Outline){memory_new(1, sizeof corners), COUNT_OF(corners), box, 0};
    memcpy(ring->points, corners, sizeof corners);
    return region;
}

static double side_of(Point from, Point to, Point point)
{
    return (to.longitude - from.longitude) * (point.latitude - from.latitude) -
           (to.latitude - from.latitude) * (point.longitude - from.longitude);
}

static bool boxes_meet(Box a, Box b)
{
    return a.west <= b.east && b.west <= a.east && a.south <= b.north && b.south <= a.north;
}

static Box box_of_edge(const Point ends[2])
{
    Box box = NO_BOX;
    widen(&box, ends[0]);
    widen(&box, ends[1]);
    return box;
}

static bool edges_meet(const Point a[2], const Point b[2])
{
    return boxes_meet(box_of_edge(a), box_of_edge(b)) &&
           side_of(a[0], a[1], b[0]) * side_of(a[0], a[1], b[1]) <= 0 &&
           side_of(b[0], b[1], a[0]) * side_of(b[0], b[1], a[1]) <= 0;
}

static bool outlines_meet(const Outline *a, const Outline *b)
{
    for (size_t i = 1; i < a->count; i++) {
        if (!boxes_meet(box_of_edge(&a->points[i - 1]), b->extent))
            continue;
        for (size_t j = 1; j < b->count; j++)
            if (edges_meet(&a->points[i - 1], &b->points[j - 1]))
                return true;
    }
    return false;
}

// The ray goes north, so that it also serves a ring that circles a pole.
static bool shape_holds(const Shape *shape, Point point)
{
    bool is_inside = false;
    for (const Outline *ring = shape->outlines; ring < shape->outlines + shape->count; ring++) {
        bool is_under = point.longitude >= ring->extent.west && point.longitude < ring->extent.east;
        is_inside ^= ring->pole > 0 && is_under;
        for (size_t i = 1; is_under && i < ring->count; i++) {
            Point from = ring->points[i - 1];
            Point to = ring->points[i];
            bool spans = (from.longitude <= point.longitude) != (to.longitude <= point.longitude);
            is_inside ^= spans && (side_of(from, to, point) < 0) == (to.longitude > from.longitude);
        }
    }
    return shape->is_area && is_inside;
}

static bool shapes_meet(const Shape *own, const Shape *other)
{
    if (!own->outlines[0].pole && !boxes_meet(own->outlines[0].extent, other->outlines[0].extent))
        return false;
    if (shape_holds(other, own->outlines[0].points[0]) ||
        shape_holds(own, other->outlines[0].points[0]))
        return true;
    for (size_t i = 0; i < own->count; i++)
        for (size_t j = 0; j < other->count; j++)
            if (outlines_meet(&own->outlines[i], &other->outlines[j]))
                return true;
    return false;
}

// Some catalogues leave a footprint across the antimeridian whole, with a jump in its longitudes.
static Outline read_ring(const json_t *positions, double shift)
{
    Outline ring = {.extent = NO_BOX};
    size_t i = 0;
    const json_t *position = NULL;
    double last = NAN;
    json_array_foreach (positions, i, position) {
        double longitude = json_number_value(json_array_get(position, 0));
        if (fabs(longitude - last) > HALF_TURN && fabs(longitude - last) < FULL_TURN)
            shift -= copysign(FULL_TURN, longitude - last);
        last = longitude;
        Point point = {longitude + shift, json_number_value(json_array_get(position, 1))};
        *ARRAY_APPEND(ring.points, ring.count) = point;
        widen(&ring.extent, point);
    }
    return ring;
}

// Frees the shape's outlines.
static bool meets_shape(const Region *region, Shape shape)
{
    bool meets = false;
    for (size_t i = 0; shape.count > 0 && !meets && i < region->count; i++)
        for (size_t j = 0; !meets && j < region->features[i].count; j++)
            meets = shapes_meet(&region->features[i].shapes[j], &shape);
    for (size_t i = 0; i < shape.count; i++)
        free(shape.outlines[i].points);
    free(shape.outlines);
    return meets;
}

// A point becomes a line of no length, so that it also meets an edge that it lies on.
static Shape read_shape(const char *type, const json_t *coordinates, double shift)
{
    Shape shape = {.is_area = strcmp(type, "Polygon") == 0};
    json_t *lines = shape.is_area                ? json_incref((json_t *)coordinates)
                    : strcmp(type, "Point") == 0 ? json_pack("[[OO]]", coordinates, coordinates)
                                                 : json_pack("[O]", coordinates);
    for (size_t i = 0; json_array_size(json_array_get(lines, i)) > 0; i++)
        *ARRAY_APPEND(shape.outlines, shape.count) = read_ring(json_array_get(lines, i), shift);
    json_decref(lines);
    return shape;
}

static bool meets_part(const Region *region, const char *type, const json_t *coordinates)
{
    for (int turn = -1; turn <= 1; turn++)
        if (meets_shape(region, read_shape(type, coordinates, turn * FULL_TURN)))
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON, which its parser limits
bool region_meets_geometry(const Region *region, const json_t *geometry)
{
    const json_t *members = json_object_get(geometry, "geometries");
    for (size_t i = 0; i < json_array_size(members); i++)
        if (region_meets_geometry(region, json_array_get(members, i)))
            return true;
    const char *type = member_text(geometry, "type");
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    if (!type || !text_starts_with(type, "Multi"))
        return type && meets_part(region, type, coordinates);
    for (size_t i = 0; i < json_array_size(coordinates); i++)
        if (meets_part(region, type + strlen("Multi"), json_array_get(coordinates, i)))
            return true;
    return false;
}
