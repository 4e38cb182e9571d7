import numpy as np
from scipy import linalg, optimize, stats
from series import SCALE, make, only, store, times_from
from stack_tiles import SIDE, composite, scene, start_archive

random = np.random.default_rng(15)


def close(found, expected, within=SCALE):
    np.testing.assert_allclose(found, expected, rtol=0, atol=within)


def with_gaps(values, share):
    return np.where(random.random(values.shape) < share, np.nan, values)


def steps_of(layers):
    [steps] = layers.values()
    return np.array([steps[name] for name in sorted(steps)])


def whittaker(values, weight):
    differences = np.diff(np.eye(len(values)), 2, axis=0)
    return linalg.solve(np.diag(1.0 * ~np.isnan(values)) + weight * differences.T @ differences, np.nan_to_num(values), assume_a="pos")


def smooth_is_whittakers():
    values = with_gaps(random.uniform(0, 1, (24, 500)), 0.3)
    values[[0, -1]] = random.uniform(0, 1, (2, 500))
    tiles, values = store(times_from("2021-01-01", 4 + 8 * np.arange(24)), values)
    for weight in 0.01, 2, 5000:
        found = make("smooth", tiles[:1], 500, of=1, step="8d", period="2021-01-01/2021-07-11", robust="no", gap=400, **{"lambda": weight})
        close(steps_of(found), np.transpose([whittaker(column, weight) for column in values.T]))


def wave(days):
    return 0.5 - 0.3 * np.cos(2 * np.pi * np.asarray(days) / 365)


def smooth_is_robust():
    days = np.arange(2.5, 365, 5)
    values = np.tile(wave(days), (3, 1)).T
    values[[30, 37, 38], 1] = 0.05
    values[(days > 100) & (days < 260), 2] = np.nan
    tiles, _ = store(times_from("2021-01-01", days), values)
    found = steps_of(make("smooth", tiles[:1], 3, of=1, step="5d"))
    close(found[:, 0], wave(days), 0.003)
    close(found[:, 1], wave(days), 0.01)
    assert np.isnan(found[(days > 105) & (days < 255), 2]).all()
    close(found[(days < 100) | (days > 260), 2], wave(days)[(days < 100) | (days > 260)], 0.005)


def smooth_has_no_seam():
    days = np.arange(-150, 150, 7)
    tiles, _ = store(times_from("2021-01-01", days), wave(days)[:, None] + random.normal(0, 0.03, (len(days), 200)))
    years = make("smooth", tiles, 200, of=1, robust="no")["1"]
    across = make("smooth", tiles, 200, of=1, robust="no", start="07-01")["1"]
    for step in "20201221_P11D", "20210101_P10D":
        close(years[step], across[step], 0.002)


def phenology_of_known_curves():
    """A triangle from day 40 over 140 to 240, in a year that starts on 1 October."""
    days = np.arange(-60.5, 420, 5)
    triangle = 0.2 + 0.6 * np.maximum(1 - abs(days - 140) / 100, 0)
    tiles, _ = store(times_from("2019-10-01", days), np.transpose([triangle, triangle - 0.9, 0 * days + 0.5, days * np.nan]), QUANTITY="ndvi")
    found = only(make("phenology", [tiles[40]], 4, of=1, start="10-01", threshold=0.5))
    np.testing.assert_array_equal(found["cycles"], [1, 0, 0, np.nan])
    close([found[name][0] for name in ("start", "peak", "end")], [91, 141, 191], 3)
    close([found[name][0] for name in ("maximum", "amplitude")], [0.8, 0.6], 0.03)
    close(found["integral"][0], 65, 3)
    assert np.isnan(found["start"][1:]).all() and "start2" not in found


def phenology_of_short_series():
    days = np.arange(2.5, 365, 5)
    bump = 0.2 + 0.6 * np.exp(-(((days - 180) / 45) ** 2))
    tiles, _ = store(times_from("2021-01-01", days), np.transpose([bump, np.where(days > 140, bump, np.nan), np.where(days < 40, bump, np.nan)]))
    found = only(make("phenology", tiles[:1], 3, of=1))
    np.testing.assert_array_equal(found["cycles"], [1, 1, np.nan])
    close(found["start"], [124, np.nan, np.nan], 2)
    close(found["end"], [238, 238, np.nan], 2)


def trend_is_sens():
    values = with_gaps(np.round(random.normal(0.5, 0.05, (14, 300)) + np.outer(np.arange(14), random.normal(0, 0.01, 300)), 2), 0.2)
    times = [times_from(f"{year}-01-01", [0])[0] for year in range(2005, 2019)]
    tiles, values = store(times, values)
    found = only(make("trend", tiles[:1], 300, of=1))
    for column, slope, chance in zip(values.T, found["slope"], found["p"]):
        years, known = np.flatnonzero(~np.isnan(column)), column[~np.isnan(column)]
        close(slope, stats.theilslopes(known, years)[0], 1e-6)
        # SciPy's test lacks the correction for continuity, which takes one from the score.
        score = sum(np.sign(known[i + 1 :] - known[i]).sum() for i in range(len(known)))
        plain = stats.norm.isf(stats.kendalltau(years, known, method="asymptotic").pvalue / 2)
        close(chance, 2 * stats.norm.sf(plain * (abs(score) - 1) / abs(score)) if score else 1, 1e-5)


def trend_compares_like_months():
    days = np.arange(10, 365 * 2.5, 30.4375)
    tiles, _ = store(times_from("2018-01-01", days), np.transpose([np.round(wave(days * 365 / 365.25), 3), wave(days) + 0.02 * days / 365]))
    found = only(make("trend", tiles[:1], 2, of=1))
    close(found["slope"], [0, 0.02], 0.002)
    assert found["p"][0] > 0.5 and found["p"][1] < 0.01, found


def trend_counts_each_pixels_own_dates():
    days = np.arange(260)
    sparse = np.where(days % 7 == 0, np.round(random.uniform(0, 1, len(days)), 3), np.nan)
    tiles, values = store(times_from("2018-01-01", days), np.transpose([sparse, days / 365]))
    found = only(make("trend", tiles[:1], 2, of=1))
    close(found["slope"], [stats.theilslopes(values[::7, 0], days[::7] / 365)[0], 1], 1e-3)


def anomaly_is_against_the_baseline():
    times = [time for year in range(2014, 2022) for time in times_from(f"{year}-05-01", [3, 20, 45])]
    tiles, values = store(times, random.uniform(0, 1, (24, 100)))
    may = values.reshape(8, 3, 100)[:, :2].mean(axis=1)
    found = only(make("anomaly", [tiles[21]], 100, of=1, baseline="2015/2020"))
    close(found["anomaly"], may[7] - may[1:7].mean(axis=0), 1e-6)
    close(found["z"], (may[7] - may[1:7].mean(axis=0)) / may[1:7].std(axis=0, ddof=1), 1e-4)


def change_finds_a_step():
    days = np.arange(0, 5 * 365, 16)
    values = (0.6 + wave(days) / 4)[:, None] + random.normal(0, 0.015, (len(days), 200))
    values[70:, :100] -= 0.3
    values[[33, 50, 90]] = 0.1
    times = times_from("2015-01-01", days)
    found = only(make("change", store(times, values)[0][:1], 200, of=1))
    np.testing.assert_array_equal(found["count"], [1] * 100 + [0] * 100)
    close(np.median(found["date"][:100]), 2015 + days[70] / 365.25, 0.01)
    close(found["magnitude"][:100], -0.3, 0.04)
    assert np.isnan(found["date"][100:]).all()


def composite_statistics():
    tiles, values = store(times_from("2021-05-01", range(9)), with_gaps(random.uniform(-1, 1, (9, 1000)), 0.2))
    expected = dict(mean=np.nanmean(values, 0), min=np.nanmin(values, 0), max=np.nanmax(values, 0),
                    **{f"p{percent}": np.nanpercentile(values, percent, 0) for percent in (0, 10, 75, 100)})
    for method, wanted in expected.items():
        found = only(make("composite", tiles[:1], of=1, mask="none", method=method))
        close(found["1"], wanted, 0.51 * SCALE)
        close(found["count"], (~np.isnan(values)).sum(0), 0)


def store_spectra(spectra):
    start_archive()
    for day, bands in enumerate(spectra, 1):
        scene("L8_OLI_a", f"2021-05-0{day}", dict(zip(("green", "red", "nir"), bands)))


def geomedian_minimises():
    spectra = random.integers(200, 5000, (7, 3, SIDE, SIDE))
    store_spectra(spectra)
    made = composite("of=sr", "mask=none", "method=geomedian")
    for column in range(SIDE):
        points = spectra[:, :, 0, column]
        best = optimize.minimize(lambda at: np.linalg.norm(points - at, axis=1).sum(), points.mean(0), method="Nelder-Mead", tol=1e-6)
        close([made[role][0, column] for role in ("green", "red", "nir")], best.x, 1)


def best_keeps_water():
    water, cloud, bare, crop = (500, 400, 200), (5000, 5000, 5200), (1100, 1500, 2100), (600, 400, 4000)
    is_land = np.indices((SIDE, SIDE))[1] > 10
    store_spectra([[np.where(is_land, *pair) for pair in zip(land, lake)] for land, lake in ((bare, water), (cloud, cloud), (crop, water))])
    close(composite("of=sr", "mask=none")["nir"], np.where(is_land, crop[2], water[2]), 0)
    close(composite("of=sr", "mask=none", "method=max-ndvi")["nir"], np.where(is_land, crop[2], cloud[2]), 0)
