#include "composite/geomedian.h"

#include <math.h>
#include <string.h>

#include "composite/choose.h"

enum { MAX_ROUNDS = 200 };

// One round of Weiszfeld's method, as Vardi and Zhang (2000) mend it for a centre that lies on some
// of the points. Returns how far it moved.
static double improve(const double *points, size_t count, size_t dimensions, double *centre,
                      size_t *nearest)
{
    double *pull = memset(centre + dimensions, 0, dimensions * sizeof *centre);
    double weights = 0, coinciding = 0, min = INFINITY;
    for (size_t i = 0; i < count; i++, points += dimensions) {
        double distance = distance_between(points, centre, dimensions);
        double weight = distance > 0 ? 1 / distance : 0;
        *nearest = distance < min ? i : *nearest;
        min = fmin(min, distance);
        coinciding += distance == 0;
        weights += weight;
        for (size_t d = 0; d < dimensions; d++)
            pull[d] += weight * (points[d] - centre[d]);
    }
    double squares = 0;
    for (size_t d = 0; d < dimensions; d++)
        squares += pull[d] * pull[d];
    double force = sqrt(squares);
    if (force <= coinciding)
        return 0;
    for (size_t d = 0; d < dimensions; d++)
        centre[d] += (1 - coinciding / force) * pull[d] / weights;
    return (force - coinciding) / weights;
}

size_t find_geomedian(const double *points, size_t count, size_t dimensions, double tolerance,
                      double *centre)
{
    for (size_t d = 0; d < dimensions; d++) {
        centre[d] = 0;
        for (size_t i = 0; i < count; i++)
            centre[d] += points[i * dimensions + d];
        centre[d] /= (double)count;
    }
    size_t nearest = 0;
    for (int round = 0;
         round < MAX_ROUNDS && improve(points, count, dimensions, centre, &nearest) > tolerance;)
        round++;
    return nearest;
}
