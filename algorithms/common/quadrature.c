#include "common/quadrature.h"

#include <math.h>

enum { NEWTON_STEPS = 6 };

// The Legendre polynomial of a degree at x, and its slope.
static double legendre(int degree, double x, double *slope)
{
    double value = 1;
    double before = 0;
    for (int l = 1; l <= degree; l++) {
        double next = ((2 * l - 1) * x * value - (l - 1) * before) / l;
        before = value;
        value = next;
    }
    *slope = degree * (x * value - before) / (x * x - 1);
    return value;
}

Quadrature quadrature_of(int count)
{
    Quadrature rule = {.count = count};
    for (int i = 0; i < count; i++) {
        double root = cos(M_PI * (i + 0.75) / (count + 0.5));
        double slope = 0;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            double value = legendre(count, root, &slope);
            root -= value / slope;
        }
        rule.points[i] = (1 - root) / 2;
        rule.weights[i] = 1 / ((1 - root * root) * slope * slope);
    }
    return rule;
}
