// Scalar radiative transfer through molecules and aerosol over black ground, by doubling and
// adding (Hansen and Travis 1974) with delta-M truncation (Wiscombe 1977). Gases are left out.
#ifndef ATMOSPHERE_SCATTER_H
#define ATMOSPHERE_SCATTER_H

enum { ZENITH_NODES = 9, HARMONICS = 5, PHASE_MOMENTS = 16 };

// The zenith angles, of both sun and view, that one solution serves.
extern const double ZENITHS[ZENITH_NODES];

// The air above the ground, at one wavelength.
typedef struct {
    double molecular_depth, aerosol_depth, aerosol_albedo;
    double aerosol_moments[PHASE_MOMENTS + 1]; // Legendre; the first is 1
} Air;

// The path reflectance at relative azimuth a is the sum of harmonics[m] cos(m a), plus
// `once` times the aerosol's phase function, whose peaks no short series could follow. All are
// multiplied by the cosines of both zenith angles, which makes them smooth.
typedef struct {
    float harmonics[HARMONICS];
    float once;
} PathTerms;

typedef struct {
    PathTerms path[ZENITH_NODES][ZENITH_NODES]; // by sun, then view
    float transmittance[ZENITH_NODES];          // direct and diffuse, either way
    float spherical_albedo;                     // for light from below
} Scattering;

void scatter_solve(const Air *air, Scattering *result);

#endif
