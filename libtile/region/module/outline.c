#include "region/module/outline.h"

#include <math.h>

#include "base/array.h"

enum { MAX_VERTICES = 20000000, MAX_HALVINGS = 24 };

// An edge of a geographic file that spans more, short of a full turn, crosses the antimeridian.
static const double MAX_EDGE_DEGREES = 270;
// A pixel of the finest level.
static const double MAX_BEND_DEGREES = 1e-7;
// A longer piece could bend both ways and still have its middle in line.
static const double MAX_PIECE_DEGREES = 1;

typedef struct {
    double x, y;
    Point point;
} Vertex;

typedef struct {
    Projector *projector;
    Outline *outline;
    TileError *error;
} Tracing;

static bool project(Tracing *tracing, Vertex *vertex)
{
    Point *point = &vertex->point;
    *point = (Point){vertex->x, vertex->y};
    if (OCTTransform(tracing->projector->transform, 1, &point->longitude, &point->latitude, NULL) &&
        fabs(point->longitude) <= 2 * FULL_TURN &&
        fabs(point->latitude) <= POLE_LATITUDE + MAX_BEND_DEGREES) {
        point->latitude = fmax(-POLE_LATITUDE, fmin(point->latitude, POLE_LATITUDE));
        return true;
    }
    return fail(tracing->error,
                "%.10g,%.10g is not on the Earth in the file's CRS; check the order of the "
                "coordinates, or set the right CRS with ogr2ogr -a_srs",
                vertex->x, vertex->y);
}

static double longitude_near(double longitude, double other)
{
    return longitude + FULL_TURN * rint((other - longitude) / FULL_TURN);
}

static bool append(Tracing *tracing, Point point)
{
    Outline *outline = tracing->outline;
    if (++tracing->projector->vertices > MAX_VERTICES)
        return fail(tracing->error, "has more than %d vertices; simplify it with ogr2ogr -simplify",
                    MAX_VERTICES);
    if (outline->count > 0)
        point.longitude =
            longitude_near(point.longitude, outline->points[outline->count - 1].longitude);
    *ARRAY_APPEND(outline->points, outline->count) = point;
    return true;
}

static bool is_straight(Point from, Point middle, Point to)
{
    double east = longitude_near(to.longitude, from.longitude) - from.longitude;
    double north = to.latitude - from.latitude;
    double bend_east = longitude_near(middle.longitude, from.longitude) - from.longitude - east / 2;
    double bend_north = middle.latitude - from.latitude - north / 2;
    double shrink = cos(middle.latitude * M_PI / HALF_TURN);
    return fabs(east) + fabs(bend_east) + fabs(north) <= MAX_PIECE_DEGREES &&
           fabs(bend_east) * shrink + fabs(bend_north) <= MAX_BEND_DEGREES;
}

// Appends what follows `from`, up to and including `to`.
static bool append_edge(Tracing *tracing, Vertex from, Vertex to, int halvings)
{
    Vertex middle = {.x = (from.x + to.x) / 2, .y = (from.y + to.y) / 2};
    if (!project(tracing, &middle))
        return false;
    if (halvings == MAX_HALVINGS || is_straight(from.point, middle.point, to.point))
        return append(tracing, to.point);
    return append_edge(tracing, from, middle, halvings + 1) &&
           append_edge(tracing, middle, to, halvings + 1);
}

static bool append_source_edge(Tracing *tracing, Vertex from, Vertex to)
{
    double span = fabs(to.x - from.x);
    if (tracing->projector->is_geographic && span > MAX_EDGE_DEGREES &&
        span < FULL_TURN - MAX_BEND_DEGREES) {
        to.x = longitude_near(to.x, from.x);
        tracing->projector->took_shortcut = true;
    }
    return append_edge(tracing, from, to, 0);
}

// A projection gives the pole an arbitrary longitude, which would draw the outline aside.
static void align_poles(Outline *outline, bool is_ring)
{
    Point *points = outline->points;
    size_t last = outline->count - 1;
    if (last == 0)
        return;
    if (fabs(points[0].latitude) == POLE_LATITUDE && fabs(points[1].latitude) < POLE_LATITUDE) {
        points[0].longitude = points[1].longitude;
        points[last].longitude =
            is_ring ? longitude_near(points[0].longitude, points[last - 1].longitude)
                    : points[last].longitude;
    }
    for (size_t i = 1; i < last; i++)
        if (fabs(points[i].latitude) == POLE_LATITUDE &&
            fabs(points[i - 1].latitude) < POLE_LATITUDE &&
            fabs(points[i + 1].latitude) < POLE_LATITUDE)
            points[i].longitude = points[i - 1].longitude;
}

static void measure(Outline *outline, bool is_ring)
{
    const Point *points = outline->points;
    Box *extent = &outline->extent;
    *extent = (Box){INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < outline->count; i++)
        *extent =
            (Box){fmin(extent->west, points[i].longitude), fmin(extent->south, points[i].latitude),
                  fmax(extent->east, points[i].longitude), fmax(extent->north, points[i].latitude)};
    if (!is_ring || fabs(points[outline->count - 1].longitude - points[0].longitude) < HALF_TURN)
        return;
    outline->pole = extent->south + extent->north >= 0 ? POLE_LATITUDE : -POLE_LATITUDE;
    *(outline->pole > 0 ? &extent->north : &extent->south) = outline->pole;
}

bool outline_project(Projector *projector, OGRGeometryH line, bool is_ring, Outline *outline,
                     TileError *error)
{
    Tracing tracing = {projector, outline, error};
    int count = OGR_G_GetPointCount(line);
    Vertex previous = {0};
    // The extra step closes a ring that the file leaves open.
    for (int i = 0; i < count + is_ring; i++) {
        Vertex vertex = {.x = OGR_G_GetX(line, i % count), .y = OGR_G_GetY(line, i % count)};
        if (i > 0 && vertex.x == previous.x && vertex.y == previous.y)
            continue;
        if (!project(&tracing, &vertex) ||
            !(i == 0 ? append(&tracing, vertex.point)
                     : append_source_edge(&tracing, previous, vertex)))
            return false;
        previous = vertex;
    }
    if (!projector->is_geographic)
        align_poles(outline, is_ring);
    measure(outline, is_ring);
    return true;
}
