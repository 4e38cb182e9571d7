import glob
import os
import shutil
from pathlib import Path

import numpy as np
from gdal_tiles import tile
from retrievals import read
from stack_tiles import NODATA, run, scene, start_archive, tiles


def add(date, red=1000, nir=3000, name="L8_OLI_a"):
    scene(name, date, dict(red=red, nir=nir))


def lines(*words):
    return run(*words).stdout.split()


def make(algorithm, *parameters, given=None):
    return lines("tilerun", algorithm, *[f"-p{each}" for each in ("mask=none", *parameters)], *(given or tiles()))


def periods(paths):
    return sorted({"_".join(os.path.basename(path).split("_")[2:4]) for path in paths})


def corner(paths, ending):
    return [round(float(read([path])[0, 0]), 4) for path in sorted(paths) if path.endswith(f"{ending}.tif")]


def periods_are_named():
    start_archive()
    for date, nir in ("2019-09-30", 100), ("2019-10-01", 200), ("2020-02-29", 400), ("2020-06-30", 900), ("2021-01-01", 2000):
        add(date, nir=nir)
    for parameters, names, means in (
        (["period=year", "start=10-01"], ["20181001_P1Y", "20191001_P1Y", "20201001_P1Y"], [100, 500, 2000]),
        (["period=2019-10-01/2020-06-29"], ["20191001_P273D"], [300]),
        (["period=2019/2020"], ["20190101_P2Y"], [400]),
        (["period=5y"], ["20150101_P5Y", "20200101_P5Y"], [150, 1100]),
        (["period=3m", "start=12-01"], ["20190901_P3M", "20191201_P3M", "20200601_P3M", "20201201_P3M"], [150, 400, 900, 2000]),
    ):
        made = make("composite", "of=sr:nir", "method=mean", *parameters)
        assert periods(made) == names, (parameters, periods(made))
        assert corner(made, "nir") == [mean / 1e4 for mean in means], (parameters, corner(made, "nir"))


def wrong_periods():
    start_archive()
    add("2020-05-01")
    for parameter in "period=0d", "period=2020/2019", "period=2020-02-30/2020-03-01", "start=02-30", "start=13-01", "step=week":
        done = run("tilerun", "smooth", "-p", parameter, tiles()[0], status=2)
        assert parameter.split("=")[0] in done.stderr and done.stderr.count("\n") == 1, done.stderr


def years_of_growth(years=range(2016, 2020)):
    start_archive()
    for year in years:
        for day, nir in ("06-05", 3000), ("06-25", 5000):
            add(f"{year}-{day}", nir=nir + 500 * (year - 2016))


YEARLY = "of=composite:nir", "composite.of=sr", "composite.period=year", "composite.method=mean"


def stacks_are_inputs():
    years_of_growth()
    expected = [round((nir - 1) / (nir + 1), 4) for nir in (4, 4.5, 5, 5.5)]
    own = "composite.method=mean", "composite.of=sr"
    made = make("ndvi", "from=composite", *own)
    assert periods(made) == [f"{year}0601_P1M" for year in range(2016, 2020)] and corner(made, "ndvi") == expected, made
    made = lines("tilerun", "calc", "-pexpr=composite:nir - composite:red", "-pcomposite.mask=none", *[f"-p{each}" for each in own], *tiles())
    assert corner(made, "calc") == [0.3, 0.35, 0.4, 0.45], made
    assert corner(make("trend", *YEARLY), "slope") == [0.05]


def add_fine(date, cell="7_1244_2932", seed=1):
    """This cell of 0.1 degree lies half in that of the coarse scenes, at their north-west corner."""
    planes = np.random.default_rng(seed).integers(1000, 5000, (2, 1000, 1000)).astype("int16")
    for role, plane in zip(("red", "nir"), planes):
        tile(cell, plane, f"S2A_MSI_{date.replace('-', '')}_b", role, nodata=NODATA, scale=(1e-4, 0), ROLE=role, QUANTITY="sr", ACQUISITION_TIME=date)
    return planes


def levels_meet():
    start_archive()
    add("2020-05-01")
    west, east = add_fine("2020-05-03"), add_fine("2020-05-03", "7_1244_2933", 2)
    made = make("composite", "of=sr", "method=mean", given=tiles("*_8_*") + tiles("*_2933-*"))
    assert {path.split("/")[-4] for path in made} == {"8"} and len({os.path.dirname(path) for path in made}) == 1, made
    fine = np.hstack([west[1][:, 500:], east[1]]).repeat(2, 0).repeat(2, 1).reshape(400, 5, 600, 5).mean((1, 3))
    fine[:21, :21] = (fine[:21, :21] + 3000) / 2
    [found] = [read([path]) for path in made if path.endswith("nir.tif")]
    np.testing.assert_allclose(found[:400, :600], fine / 1e4, rtol=0, atol=1e-4)
    assert np.isnan(found[400:]).all() and np.isnan(found[:, 600:]).all()
    assert {path.split("/")[-4] for path in make("composite", "of=sr", given=tiles("*_2933-*"))} == {"7"}


def satellites_are_chosen():
    start_archive()
    for day, (name, nir) in enumerate((("L8_OLI_a", 1000), ("L9_OLI_a", 2000), ("GF1_WFV1_a", 6000)), 1):
        add(f"2020-05-0{day}", nir=nir, name=name)
    for choice, mean in ("satellite=l8,L9", 0.15), ("sensor=OLI,WFV1", 0.3), ("satellite=GF1", 0.6):
        assert corner(make("composite", "of=sr", "method=mean", choice), "nir") == [mean], choice


def late_scene():
    years_of_growth()
    make("trend", *YEARLY)
    make("smooth", "of=sr:nir", "step=month")
    run("tileindex", "archive")
    assert lines("tilefind", "--stale") == []
    add("2018-02-10", nir=9000)
    run("tileindex", "archive")
    stale = {(path.split("/")[-5].split("-")[0], periods([path])[0]) for path in lines("tilefind", "--stale")}
    assert {period for name, period in stale if name == "composite"} == {"20180101_P1Y"}, stale
    assert {period[:4] for name, period in stale if name == "smooth"} == {"2017", "2018"}, stale
    assert {name for name, _ in stale} == {"composite", "smooth", "trend"}, stale
    before = {path: os.stat(path).st_mtime_ns for path in glob.glob("archive/composite*/*/*/*/*")}
    make("trend", *YEARLY)
    make("smooth", "of=sr:nir", "step=month")
    assert periods(path for path, time in before.items() if os.stat(path).st_mtime_ns != time) == ["20180101_P1Y"]
    run("tileindex", "archive")
    assert lines("tilefind", "--stale") == []


def products(archive):
    return {path.relative_to(archive): path.read_bytes() for path in Path(archive).glob("*-[0-9]*/*/*/*/*.tif")}


def orders_equal_pipes():
    years_of_growth(range(2016, 2019))
    add_fine("2017-06-15", "7_1244_2933")
    shutil.copytree("archive", "piped", symlinks=True)
    options = [f"-p{each}" for each in ("mask=none", "of=smooth:nir", "smooth.of=sr", "smooth.step=month")]
    run("tilerun", "trend", *options, *glob.glob("piped/tiles/*/*/*/*.tif"))
    run("tileindex", "archive")
    run("tilecatalog", "set", "busy", "100")
    [order] = lines("tileorder", "submit", "trend", *options)
    run("tileorder", "wait", "--work", order)
    assert len(lines("tileorder", "results", order)) == 2
    assert products("archive").keys() == products("piped").keys(), products("archive").keys() ^ products("piped").keys()
    assert products("archive") == products("piped")


def withdrawal_follows_chains():
    years_of_growth()
    add_fine("2017-06-15", "7_1244_2933")
    make("trend", *YEARLY)
    run("tileremove", "--withdraw", tiles("S2A*")[0])
    assert not glob.glob("archive/trend*/*/*/*/*")
    assert periods(glob.glob("archive/composite*/*/*/*/*")) == ["20160101_P1Y", "20180101_P1Y", "20190101_P1Y"]


def withdrawal_follows_lost_stacks():
    start_archive()
    for date in "2016-06-05", "2016-12-20", "2017-01-20", "2017-06-05", "2019-06-05":
        add(date)

    def mean_of(source, period, *more):
        name = source.split(":")[0]
        parameters = "mask=none", "method=mean", f"of={source}", f"period={period}", f"{name}.of=sr:nir", *more
        return lines("tilerun", "--lean", "composite", *[f"-p{each}" for each in parameters], *tiles())

    smooth = mean_of("smooth:nir", "year", "smooth.step=month")
    anomaly = mean_of("anomaly:anomaly", "month", "anomaly.baseline=2016/2017")

    def doomed(day, made):
        return periods(set(made) & set(lines("tileremove", "-n", "--withdraw", tiles(f"*{day}*")[0])))

    assert doomed(20161220, smooth) == ["20160101_P1Y", "20170101_P1Y"], doomed(20161220, smooth)
    assert doomed(20160605, anomaly) == [f"{year}0601_P1M" for year in (2016, 2017, 2019)], doomed(20160605, anomaly)

    # Neither a satellite that the stack left out, nor a scene in the next cell, is among its sources.
    chosen = mean_of("smooth:nir", "year", "smooth.step=month", "smooth.satellite=L8")
    add("2017-03-01", name="L9_OLI_b")
    scene("L8_OLI_c", "2017-03-02", dict(red=1000, nir=3000), cell="8_497_1174")
    assert doomed(20170120, chosen) and not doomed(20170301, chosen), doomed(20170301, chosen)
    assert not doomed(20170302, smooth), doomed(20170302, smooth)
