#include "warp/footprint.h"

#include <stdlib.h>

#include "warp/rect.h"

enum { STEPS = 48, SIDE = STEPS + 1, LIMB_BISECTIONS = 24, MAX_POINTS = 16 };

// Only a piece at a pole spans this many degrees of longitude.
static const double POLAR_SPAN = 60;
static const double SPARE_SHARE = 0.25;
static const double ROUND_TRIP_SHARE = 0.05;

typedef struct {
    const Geometry *geometry;
    double height;
    Point nodes[SIDE][SIDE];
} FootprintLattice;

static bool is_known(Point point)
{
    return !isnan(point.longitude);
}

// Off the Earth, some projections give a wrong place instead of none; the way back shows it.
static Point ground_at(const FootprintLattice *lattice, double column, double row)
{
    const Geometry *geometry = lattice->geometry;
    // Just inside the border, which in a whole-world raster is also the far border.
    double x = fmin(fmax(column / STEPS, 1e-9), 1 - 1e-9) * geometry->width;
    double y = fmin(fmax(row / STEPS, 1e-9), 1 - 1e-9) * geometry->height;
    Point ground = {x, y};
    geometry_to_ground(geometry, 1, &ground.longitude, &ground.latitude, lattice->height);
    if (!is_known(ground) || fabs(ground.latitude) > 90)
        return (Point){NAN, NAN};
    Point back = ground;
    geometry_to_pixels(geometry, 1, &back.longitude, &back.latitude, &lattice->height);
    double tolerance = 1 + ROUND_TRIP_SHARE * fmax(geometry->width, geometry->height);
    return hypot(back.longitude - x, back.latitude - y) < tolerance ? ground : (Point){NAN, NAN};
}

// The last point on the Earth, going from a node that is on it to one that is not.
static Point limb_between(const FootprintLattice *lattice, int column, int row, int across,
                          int down)
{
    Point last = lattice->nodes[row][column];
    double reached = 0;
    for (int i = 1; i <= LIMB_BISECTIONS; i++) {
        double next = reached + ldexp(1, -i);
        Point point = ground_at(lattice, column + next * across, row + next * down);
        if (is_known(point)) {
            last = point;
            reached = next;
        }
    }
    return last;
}

// Adds the corners of one piece in order round it, and where its sides leave the Earth.
static int add_corners(const FootprintLattice *lattice, int column, int row, Point *points,
                       int count)
{
    static const int ROUND[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    for (int i = 0; i < 4; i++) {
        int x = column + ROUND[i][0];
        int y = row + ROUND[i][1];
        int across = ROUND[i + 1][0] - ROUND[i][0];
        int down = ROUND[i + 1][1] - ROUND[i][1];
        bool here = is_known(lattice->nodes[y][x]);
        bool next = is_known(lattice->nodes[y + down][x + across]);
        if (here)
            points[count++] = lattice->nodes[y][x];
        if (here && !next)
            points[count++] = limb_between(lattice, x, y, across, down);
        else if (next && !here)
            points[count++] = limb_between(lattice, x + across, y + down, -across, -down);
    }
    return count;
}

// The first `ring` points go round the piece; the others are the same at another height.
static FootprintPiece piece_of(Point *points, int ring, int count)
{
    FootprintPiece piece = {.box = {INFINITY, INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < count; i++) {
        Point *at = &points[i];
        at->longitude += turns_between(at->longitude, points[0].longitude);
        piece.box =
            box_hull(piece.box, (Box){at->longitude, at->latitude, at->longitude, at->latitude});
    }
    for (int i = 1; i + 1 < ring; i++)
        piece.area += ((points[i].longitude - points[0].longitude) *
                           (points[i + 1].latitude - points[0].latitude) -
                       (points[i + 1].longitude - points[0].longitude) *
                           (points[i].latitude - points[0].latitude)) /
                      2;
    piece.area = fabs(piece.area);
    Box *box = &piece.box;
    if (box->east - box->west > POLAR_SPAN && fabs(box->north + box->south) / 2 > POLAR_SPAN)
        *box =
            (Box){-180, box->north > 0 ? box->south : -90, 180, box->north > 0 ? 90 : box->north};
    double across = SPARE_SHARE * (box->east - box->west);
    double up = SPARE_SHARE * (box->north - box->south);
    piece.reach = (Box){box->west - across, fmax(box->south - up, -90), box->east + across,
                        fmin(box->north + up, 90)};
    return piece;
}

static void fill_lattice(FootprintLattice *lattice, Footprint *footprint)
{
    double nearest = INFINITY;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            Point point = lattice->nodes[row][column] = ground_at(lattice, column, row);
            double distance = hypot(column - STEPS / 2.0, row - STEPS / 2.0);
            footprint->is_simple &= is_known(point);
            if (is_known(point) && distance < nearest) {
                nearest = distance;
                footprint->centre = point;
            }
        }
    }
    footprint->centre.longitude += turns_between(footprint->centre.longitude, 0);
}

// Each pixel counts for itself, since a piece may span a gap.
static Box box_of_axes(const Geometry *geometry, Rect pixels)
{
    Box box = {NAN, NAN, NAN, NAN};
    for (int i = 0; i < max_of(pixels.width, pixels.height); i++) {
        for (int corner = 0; corner < 4; corner++) {
            Point at = {pixels.left + min_of(i, pixels.width - 1) + (corner & 1 ? 0.999 : 0.001),
                        pixels.top + min_of(i, pixels.height - 1) + (corner & 2 ? 0.999 : 0.001)};
            geometry_to_ground(geometry, 1, &at.longitude, &at.latitude, 0);
            if (is_known(at))
                box = box_union(box, (Box){at.longitude, at.latitude, at.longitude, at.latitude});
        }
    }
    return box;
}

// Where there are gaps, pixels can lie between the lattice's nodes, or outside their hull. This is
// the box of them all, or NaN.
static Box box_by_coordinates(const Geometry *geometry, int column, int row)
{
    double left = (double)column * geometry->width / STEPS;
    double top = (double)row * geometry->height / STEPS;
    double right = (column + 1.0) * geometry->width / STEPS;
    double bottom = (row + 1.0) * geometry->height / STEPS;
    if (geometry->coordinates->swath)
        return swath_box(geometry->coordinates->swath, left, top, right, bottom);
    return box_of_axes(geometry, (Rect){(int)left, (int)top, (int)ceil(right) - (int)left,
                                        (int)ceil(bottom) - (int)top});
}

static void add_piece(Footprint *footprint, FootprintPiece piece)
{
    piece.box = box_moved_near(piece.box, footprint->centre.longitude);
    piece.reach = box_moved_near(piece.reach, footprint->centre.longitude);
    footprint->box = footprint->count ? box_hull(footprint->box, piece.box) : piece.box;
    footprint->reach = footprint->count ? box_hull(footprint->reach, piece.reach) : piece.reach;
    footprint->is_simple &= piece.box.east - piece.box.west < 360;
    footprint->pieces[footprint->count++] = piece;
}

bool footprint_trace(const Geometry *geometry, double lowest, double highest, const char *label,
                     Footprint *footprint, TileError *error)
{
    *footprint = (Footprint){.is_simple = !geometry->has_gaps};
    footprint->pieces = calloc((size_t)STEPS * STEPS, sizeof *footprint->pieces);
    FootprintLattice *lattices = calloc(2, sizeof *lattices);
    if (!footprint->pieces || !lattices) {
        free(lattices);
        return fail_memory(error);
    }
    int heights = highest > lowest ? 2 : 1;
    for (int i = heights - 1; i >= 0; i--) {
        lattices[i].geometry = geometry;
        lattices[i].height = i ? highest : lowest;
        fill_lattice(&lattices[i], footprint);
    }
    for (int at = 0; at < STEPS * STEPS; at++) {
        Point points[MAX_POINTS];
        int ring = add_corners(&lattices[0], at % STEPS, at / STEPS, points, 0);
        int count =
            heights > 1 ? add_corners(&lattices[1], at % STEPS, at / STEPS, points, ring) : ring;
        Box all = {NAN, NAN, NAN, NAN};
        if (geometry->coordinates && (geometry->has_gaps || !footprint->is_simple))
            all = box_by_coordinates(geometry, at % STEPS, at / STEPS);
        FootprintPiece piece =
            count > 0 ? piece_of(points, ring, count) : (FootprintPiece){all, all, 0};
        piece.reach = box_union(piece.reach, all);
        piece.reach.south = fmax(piece.reach.south, -90);
        piece.reach.north = fmin(piece.reach.north, 90);
        if (!isnan(piece.box.west))
            add_piece(footprint, piece);
    }
    free(lattices);
    return footprint->count > 0 ||
           fail(error, "%s: its georeferencing puts no pixel on the Earth; check its CRS or RPC",
                label);
}

void footprint_free(Footprint *footprint)
{
    free(footprint->pieces);
    *footprint = (Footprint){0};
}
