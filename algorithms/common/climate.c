#include "common/climate.h"

#include <math.h>
#include <time.h>

#include "common/interpolate.h"

static const double DAYS_A_YEAR = 365.25;

double day_of_year(const Tile *tile)
{
    struct tm date = {0};
    const char *acquired = tile_tag(tile, "ACQUISITION_TIME");
    return acquired && strptime(acquired, "%Y-%m-%d", &date) ? (double)date.tm_yday + 1 : NAN;
}

// Between the standard atmospheres of McClatchey et al. (1972), with the columns that 6S gives
// them. An error counts by its ratio, so their logarithms are interpolated.
double climate_water_vapour(double latitude, double day)
{
    static const double LATITUDES[] = {15, 45, 60, 90};
    static const double SUMMER[] = {4.12, 2.93, 2.10, 1.0};
    static const double WINTER[] = {4.12, 0.853, 0.419, 0.15};
    static const double COLDEST_DAY = 28;
    double winter = isnan(day) ? 0 : cos(2 * M_PI * (day - COLDEST_DAY) / DAYS_A_YEAR);
    double summer_share = (1 - (latitude < 0 ? -winter : winter)) / 2;
    Bracket place = bracket_of(LATITUDES, COUNT_OF(LATITUDES), fmax(fabs(latitude), LATITUDES[0]));
    double ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = between(log(WINTER[place.index + i]), log(SUMMER[place.index + i]), summer_share);
    return exp(between(ends[0], ends[1], place.share));
}

static double sine(double degrees)
{
    return isnan(degrees) ? 0 : sin(degrees * RADIANS_PER_DEGREE);
}

// The formula of Van Heuklon (1979), in Dobson units.
double climate_ozone(double longitude, double latitude, double day)
{
    double turn = 360 / DAYS_A_YEAR;
    double rise = latitude >= 0
                      ? 150 + 40 * sine(turn * (day - 30)) +
                            20 * sine(3 * (longitude + (longitude > 0 ? 20 : 0)))
                      : 100 + 30 * sine(turn * (day + 152.625)) + 20 * sine(2 * (longitude - 75));
    return (235 + rise * pow(sine((latitude >= 0 ? 1.28 : 1.5) * latitude), 2)) / 1000;
}
