#include "common/canopy/simulate.h"

#include <math.h>

#include "common/interpolate.h"

// Leaves and their inclinations are costly, so canopies draw on a stock of each. The sizes are
// primes, which no base of the sequence divides.
enum { LEAF_KINDS = 509, INCLINATION_KINDS = 61 };

// A uniform prior, and the prime base of the Halton sequence that samples it.
typedef struct {
    double min, max;
    int base;
} Prior;

static const Prior PLATES = {1.2, 1.8, 5};
static const Prior CHLOROPHYLL = {20, 80, 2};
static const Prior BROWN_PIGMENT = {0, 0.2, 11};
static const Prior WATER = {0.005, 0.03, 7};
static const Prior DRY_MATTER = {0.003, 0.011, 3};
static const Prior INCLINATION = {35, 70, 0};
static const Prior ROOT_OF_LAI_SHARE = {0, 1, 2};
static const Prior HOT_SPOT = {0.05, 0.5, 7};
static const Prior SOIL_BRIGHTNESS = {0.5, 1.5, 5};
static const Prior SOIL_DRYNESS = {0, 1, 3};
static const Prior ROOT_OF_REDNESS = {0, 1, 11};
static const Prior ROOT_OF_LITTER = {0, 0.84, 13};
// Half the canopies have no shade.
static const Prior SHADE = {-1, 1, 17};
// What the correction for the atmosphere leaves of the haze, in blue light.
static const Prior HAZE = {-0.0125, 0.025, 19};
static const double HAZE_NM = 490, HAZE_EXPONENT = -1.5;
// The share of a closed canopy's light that the deepest shade takes.
static const double DEEPEST_SHADE = 0.45;
// Iron oxides absorb up to this share of the light below their edge.
static const double IRON_DEPTH = 0.6, IRON_EDGE_NM = 575, IRON_EDGE_WIDTH_NM = 25;
static const Leaf DEAD_LEAF = {
    2,
    {[LEAF_CAROTENOIDS] = 2, [LEAF_BROWN] = 1.5, [LEAF_WATER] = 0.001, [LEAF_DRY_MATTER] = 0.02}};
// Dead leaves lie in each other's shadow.
static const double LITTER_BRIGHTNESS = 0.6;
static const double CAROTENOIDS_PER_CHLOROPHYLL = 0.25;

struct Population {
    const Observer *observer;
    LeafSpectrum leaves[LEAF_KINDS];
    Inclinations inclinations[INCLINATION_KINDS];
};

bool observer_init(Observer *observer, const Response *response, const char *const *roles,
                   int band_count, TileError *error)
{
    Materials materials;
    double weights[CANOPY_MAX_BANDS][CANOPY_WAVELENGTHS];
    double photosynthesis[CANOPY_WAVELENGTHS];
    if (!materials_read(&materials, error))
        return false;
    for (int band = 0; band < band_count; band++)
        if (!response_weights(response, roles[band], materials.wavelengths, CANOPY_WAVELENGTHS,
                              weights[band], error))
            return false;
    response_photosynthesis_weights(response, materials.wavelengths, CANOPY_WAVELENGTHS,
                                    photosynthesis);
    observer->band_count = band_count;
    observer->line_count = 0;
    for (int band = 0; band < band_count; band++)
        observer->haze[band] = 0;
    for (int i = 0; i < CANOPY_WAVELENGTHS; i++) {
        bool counts = photosynthesis[i] > 0;
        observer->lines[observer->line_count].material = materials.at[i];
        observer->lines[observer->line_count].photosynthesis = photosynthesis[i];
        double nm = materials.wavelengths[i];
        observer->lines[observer->line_count].iron =
            IRON_DEPTH / (1 + exp((nm - IRON_EDGE_NM) / IRON_EDGE_WIDTH_NM));
        observer->lines[observer->line_count].litter =
            LITTER_BRIGHTNESS * leaf_optics(&DEAD_LEAF, &materials.at[i]).reflectance;
        for (int band = 0; band < band_count; band++) {
            observer->haze[band] += weights[band][i] * pow(nm / HAZE_NM, HAZE_EXPONENT);
            observer->lines[observer->line_count].weights[band] = weights[band][i];
            counts |= weights[band][i] > 0;
        }
        observer->line_count += counts;
    }
    return true;
}

void observe_leaf(const Observer *observer, const Leaf *leaf, LeafSpectrum *spectrum)
{
    for (int i = 0; i < observer->line_count; i++)
        spectrum->lines[i] = leaf_optics(leaf, &observer->lines[i].material);
}

void observe_canopy(const Observer *observer, const LeafSpectrum *leaf, const Canopy *canopy,
                    const Soil soils[SOILS_PER_CANOPY], Sample samples[SOILS_PER_CANOPY])
{
    CanopyOptics optics[CANOPY_WAVELENGTHS];
    for (int i = 0; i < observer->line_count; i++)
        optics[i] = canopy_optics(canopy, leaf->lines[i]);
    float bands[CANOPY_MAX_BANDS][SOILS_PER_CANOPY] = {{0}};
    double fapar[SOILS_PER_CANOPY] = {0};
    for (int i = 0; i < observer->line_count; i++) {
        const Material *material = &observer->lines[i].material;
        float reflectances[SOILS_PER_CANOPY];
        for (int k = 0; k < SOILS_PER_CANOPY; k++) {
            double bare = between(material->wet_soil, material->dry_soil, soils[k].dryness) *
                          (1 - soils[k].redness * observer->lines[i].iron);
            double soil =
                soils[k].brightness * between(bare, observer->lines[i].litter, soils[k].litter);
            reflectances[k] = (float)canopy_reflectance(canopy, &optics[i], soil);
            fapar[k] +=
                observer->lines[i].photosynthesis * canopy_absorptance(canopy, &optics[i], soil);
        }
        for (int band = 0; band < observer->band_count; band++)
            for (int k = 0; k < SOILS_PER_CANOPY; k++)
                bands[band][k] += (float)observer->lines[i].weights[band] * reflectances[k];
    }
    float cover = (float)canopy_cover(canopy);
    for (int k = 0; k < SOILS_PER_CANOPY; k++) {
        samples[k] = (Sample){.traits = {(float)canopy->lai, cover, (float)fapar[k]}};
        for (int band = 0; band < observer->band_count; band++)
            samples[k].bands[band] = bands[band][k];
    }
}

static double draw(Prior prior, int index)
{
    double share = 0;
    double digit = 1;
    for (int rest = index + 1; rest > 0; rest /= prior.base) {
        digit /= prior.base;
        share += digit * (rest % prior.base);
    }
    return between(prior.min, prior.max, share);
}

static Leaf draw_leaf(int index)
{
    double chlorophyll = draw(CHLOROPHYLL, index);
    return (Leaf){
        .plates = draw(PLATES, index),
        .contents = {[LEAF_CHLOROPHYLL] = chlorophyll,
                     [LEAF_CAROTENOIDS] = chlorophyll * CAROTENOIDS_PER_CHLOROPHYLL,
                     [LEAF_BROWN] = draw(BROWN_PIGMENT, index),
                     [LEAF_WATER] = draw(WATER, index),
                     [LEAF_DRY_MATTER] = draw(DRY_MATTER, index)},
    };
}

Population *population_new(const Observer *observer)
{
    Population *population = zeroed(1, sizeof *population);
    population->observer = observer;
#pragma omp parallel for
    for (int i = 0; i < LEAF_KINDS; i++) {
        Leaf leaf = draw_leaf(i);
        observe_leaf(observer, &leaf, &population->leaves[i]);
    }
    for (int i = 0; i < INCLINATION_KINDS; i++)
        population->inclinations[i] = inclinations_of(
            between(INCLINATION.min, INCLINATION.max, (i + 0.5) / INCLINATION_KINDS));
    return population;
}

static Soil draw_soil(int index)
{
    return (Soil){draw(SOIL_BRIGHTNESS, index), draw(SOIL_DRYNESS, index),
                  pow(draw(ROOT_OF_REDNESS, index), 2), pow(draw(ROOT_OF_LITTER, index), 2)};
}

// SAIL has neither the shadows between crowns nor any air.
static void add_shade_and_haze(const Observer *observer, int index, Sample *sample)
{
    double haze = draw(HAZE, index);
    sample->shade = (float)fmax(draw(SHADE, index), 0);
    double light = 1 - DEEPEST_SHADE * sample->shade * sample->traits[TRAIT_FVC];
    for (int band = 0; band < observer->band_count; band++)
        sample->bands[band] = (float)(sample->bands[band] * light + haze * observer->haze[band]);
}

void population_observe(const Population *population, Viewing geometry, int first, int count,
                        Sample *samples)
{
    Lighting lighting = lighting_of(geometry);
#pragma omp parallel for
    for (int i = first / SOILS_PER_CANOPY; i < (first + count) / SOILS_PER_CANOPY; i++) {
        double root = draw(ROOT_OF_LAI_SHARE, i);
        Canopy canopy = canopy_of(&lighting, &population->inclinations[i % INCLINATION_KINDS],
                                  MAX_LAI * root * root, draw(HOT_SPOT, i));
        int sample = i * SOILS_PER_CANOPY;
        Soil soils[SOILS_PER_CANOPY];
        for (int k = 0; k < SOILS_PER_CANOPY; k++)
            soils[k] = draw_soil(sample + k);
        observe_canopy(population->observer, &population->leaves[i % LEAF_KINDS], &canopy, soils,
                       samples + (sample - first));
        for (int k = sample; k < sample + SOILS_PER_CANOPY; k++) {
            add_shade_and_haze(population->observer, k, &samples[k - first]);
            samples[k - first].leaf_water = (float)(draw(WATER, i % LEAF_KINDS) / WATER.max);
        }
    }
}
