# smooth, phenology, trend, anomaly, change and the statistics of composite, against SciPy and numpy.
load ../lib/common

@test "smooth solves Whittaker's equations as SciPy does, to one stored step" {
    py smooth_is_whittakers
}

@test "smooth passes over missed cloud, and bridges no long gap" {
    py smooth_is_robust
}

@test "smooth has no seam at New Year" {
    py smooth_has_no_seam
}

@test "phenology dates a season across New Year, and finds none in water or a flat series" {
    py phenology_of_known_curves
}

@test "phenology says nothing of a flank or a year that was not seen" {
    py phenology_of_short_series
}

@test "trend gives SciPy's slope and Kendall's test, with ties and gaps" {
    py trend_is_sens
}

@test "trend does not take a season for a trend" {
    py trend_compares_like_months
}

@test "a pixel's trend does not depend on how many dates its cell has" {
    py trend_counts_each_pixels_own_dates
}

@test "anomaly compares with the same period of the baseline's years" {
    py anomaly_is_against_the_baseline
}

@test "change dates a step in a seasonal series, and passes over lone clouds" {
    py change_finds_a_step
}

@test "composite gives numpy's mean, least, greatest and percentiles" {
    py composite_statistics
}

@test "the geomedian is SciPy's point of least distance" {
    py geomedian_minimises
}

@test "by default a composite is greenest over land, and takes no cloud over water" {
    py best_keeps_water
}
