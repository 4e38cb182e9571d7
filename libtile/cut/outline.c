#include "cut/outline.h"

#include <cpl_conv.h>
#include <ogr_api.h>

enum { POINTS_PER_SIDE = 16, TERRAIN_ROUNDS = 6 };

// Of the footprint's height: an outline may cut corners by this much.
static const double SIMPLIFY_SHARE = 1e-4;

static OGRGeometryH polygon_of(const Point *points, int count)
{
    OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
    for (int i = 0; i <= count; i++)
        OGR_G_AddPoint_2D(ring, points[i % count].longitude, points[i % count].latitude);
    OGRGeometryH polygon = OGR_G_CreateGeometry(wkbPolygon);
    OGR_G_AddGeometryDirectly(polygon, ring);
    return polygon;
}

static OGRGeometryH rectangle_of(Box box)
{
    return polygon_of((Point[]){{box.west, box.south},
                                {box.east, box.south},
                                {box.east, box.north},
                                {box.west, box.north}},
                      4);
}

static void add_polygons(OGRGeometryH collection, OGRGeometryH geometry)
{
    if (!geometry || OGR_G_IsEmpty(geometry))
        return;
    if (OGR_G_GetGeometryType(geometry) == wkbPolygon)
        OGR_G_AddGeometry(collection, geometry);
    else if (OGR_G_GetDimension(geometry) == 2)
        for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++)
            add_polygons(collection, OGR_G_GetGeometryRef(geometry, i));
}

// Adds what lies in the world of the ring, and of its copies a turn to the east and the west.
static void add_wrapped(OGRGeometryH collection, const Point *points, int count)
{
    OGRGeometryH world = rectangle_of((Box){-180, -90, 180, 90});
    for (int turn = -1; turn <= 1; turn++) {
        Point moved[4 * POINTS_PER_SIDE];
        for (int i = 0; i < count; i++)
            moved[i] = (Point){points[i].longitude + 360 * turn, points[i].latitude};
        OGRGeometryH polygon = polygon_of(moved, count);
        OGRGeometryH valid = OGR_G_MakeValid(polygon);
        OGRGeometryH within = valid ? OGR_G_Intersection(valid, world) : NULL;
        add_polygons(collection, within);
        OGR_G_DestroyGeometry(within);
        OGR_G_DestroyGeometry(valid);
        OGR_G_DestroyGeometry(polygon);
    }
    OGR_G_DestroyGeometry(world);
}

static Point ground_of(const GeoreferencedImage *georeferenced, int part, double x, double y)
{
    Point ground = {0};
    double height = georeferenced->height;
    for (int i = 0; i < (georeferenced->is_on_terrain ? TERRAIN_ROUNDS : 1); i++) {
        if (i > 0)
            height = terrain_summary_height(&georeferenced->summary, ground);
        ground = (Point){x, y};
        geometry_to_ground(&georeferenced->geometries[part], 1, &ground.longitude, &ground.latitude,
                           height);
    }
    return ground;
}

static bool add_border(OGRGeometryH collection, const GeoreferencedImage *georeferenced, int part)
{
    const Geometry *geometry = &georeferenced->geometries[part];
    Point ring[4 * POINTS_PER_SIDE];
    double previous = georeferenced->footprints[part].box.west;
    for (int i = 0; i < 4 * POINTS_PER_SIDE; i++) {
        double along = (double)(i % POINTS_PER_SIDE) / POINTS_PER_SIDE;
        const double across[] = {0, along, 1, 1 - along, 0};
        int side = i / POINTS_PER_SIDE;
        ring[i] = ground_of(georeferenced, part, across[side] * geometry->width,
                            across[side + 1] * geometry->height);
        if (isnan(ring[i].longitude))
            return false;
        previous = ring[i].longitude = previous + remainder(ring[i].longitude - previous, 360);
    }
    add_wrapped(collection, ring, 4 * POINTS_PER_SIDE);
    return true;
}

// For a footprint with no border to follow: it holds a pole, or ends at the Earth's limb.
static void add_pieces(OGRGeometryH collection, const Footprint *footprint)
{
    for (size_t i = 0; i < footprint->count; i++) {
        Box box = box_wrapped(footprint->pieces[i].box);
        Box halves[] = {{box.west, box.south, box.west > box.east ? 180 : box.east, box.north},
                        {-180, box.south, box.west > box.east ? box.east : -180, box.north}};
        for (size_t j = 0; j < COUNT_OF(halves); j++)
            if (halves[j].east > halves[j].west && box.north > box.south)
                OGR_G_AddGeometryDirectly(collection, rectangle_of(halves[j]));
    }
}

// The bands of one scene often have the same outline, at several resolutions.
static bool repeats_earlier(const CutPlan *plan, size_t index, Level level)
{
    Box box = plan->images[index].box;
    double tolerance = SIMPLIFY_SHARE * (box.north - box.south);
    for (size_t i = 0; i < index; i++) {
        Box other = plan->images[i].box;
        if (georeferenced_has_level(&plan->images[i], level) &&
            fabs(other.west - box.west) + fabs(other.south - box.south) +
                    fabs(other.east - box.east) + fabs(other.north - box.north) <
                tolerance)
            return true;
    }
    return false;
}

json_t *outline_of(const CutPlan *plan, Level level)
{
    OGRGeometryH parts = OGR_G_CreateGeometry(wkbMultiPolygon);
    double tolerance = 0;
    for (size_t i = 0; i < plan->scene->image_count; i++) {
        const GeoreferencedImage *georeferenced = &plan->images[i];
        if (!georeferenced_has_level(georeferenced, level) || repeats_earlier(plan, i, level))
            continue;
        tolerance = SIMPLIFY_SHARE * (georeferenced->box.north - georeferenced->box.south);
        for (int part = 0; part < georeferenced->image->part_count; part++)
            if (!georeferenced->footprints[part].is_simple ||
                !add_border(parts, georeferenced, part))
                add_pieces(parts, &georeferenced->footprints[part]);
    }
    OGRGeometryH joined = OGR_G_IsEmpty(parts) ? NULL : OGR_G_UnionCascaded(parts);
    OGRGeometryH simple =
        joined ? OGR_G_ForceToMultiPolygon(OGR_G_SimplifyPreserveTopology(joined, tolerance))
               : NULL;
    char *text = OGR_G_ExportToJson(simple ? simple : parts);
    json_t *outline = text ? json_loads(text, 0, NULL) : NULL;
    CPLFree(text);
    OGR_G_DestroyGeometry(simple);
    OGR_G_DestroyGeometry(joined);
    OGR_G_DestroyGeometry(parts);
    return outline;
}
