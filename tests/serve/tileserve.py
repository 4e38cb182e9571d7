"""The Python that tileserve.bats calls with `py`."""

import csv
import json
import os
import signal
from glob import glob
from pathlib import Path
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree

import numpy as np
from browser import ENTER, ESCAPE, Browser, wait
from gdal_tiles import tile
from osgeo import gdal
from PIL import Image
from served_archive import FINE, MARKUP
from stac_items import run
from web_tiles import colour_at, document, fetch, metres, picture, place

ARCHIVE = Path(os.environ["TILE_ARCHIVE"])
RIGHT_ARROW = "\ue014"
# In all three scenes, in the two older ones, and in the oldest alone.
NORTH, MIDDLE, SOUTH = (113.45, 34.48), (113.45, 34.42), (113.3, 34.3)


def lie_with_gdalwarp():
    for band in "xy":
        source = gdal.BuildVRT("", glob(f"{ARCHIVE}/places-1/*/*/*/*-{band}.tif"))
        for zoom in range(5, 16):
            x, y = map(int, place(113.49, 34.26, zoom))
            theirs = gdal.Warp("", source, format="MEM", dstSRS="EPSG:3857", outputBounds=metres(zoom, x, y), width=256,
                               height=256, resampleAlg="bilinear" if zoom < 13 else "near", dstNodata=np.nan,
                               errorThreshold=0).ReadAsArray()
            pixel = np.nanmean(np.abs(np.diff(theirs, axis=int(band == "x"))))
            low = np.nanmedian(theirs) - 8 * pixel
            ours = picture(f"tiles/places-1/{zoom}/{x}/{y}.png?bands={band},{band},{band}&range={low},{low + 16 * pixel}")
            # At the data's edge, a pixel that is partly covered has the mean of that part.
            compared = (ours[..., 3] > 0) & (theirs > low) & (theirs < low + 16 * pixel)
            off = np.abs(ours[..., 0] / 255 * 16 - (theirs - low) / pixel)[compared]
            print(band, zoom, off.max())
            assert off.size > 100 and off.max() < 0.5, (band, zoom, off.max())
            assert ((ours[..., 3] > 0) != ~np.isnan(theirs)).sum() <= 2 * np.sqrt((~np.isnan(theirs)).sum()), zoom


def newest_on_top():
    def reds(zoom, query=""):
        colours = [colour_at("tiles", *point, zoom, f"bands=red,red,red&range=0,0.255&{query}") for point in (NORTH, MIDDLE, SOUTH)]
        return [red if alpha else None for red, _, _, alpha in colours]

    for zoom in 7, 10, 13, 18:
        assert reds(zoom) == [240, 180, 120], (zoom, reds(zoom))
        assert reds(zoom, "to=2020-06-05") == [180, 180, 120]
        assert reds(zoom, "from=2020-06") == [240, 180, None]
        assert reds(zoom, "id=A") == [120] * 3
        assert reds(zoom, "satellite=S2A") == [180, 180, None]
        assert reds(zoom, "from=2021") == [None] * 3
    assert colour_at("tiles", *SOUTH, 12, "range=0,0.255") == [120, 110, 100, 255]
    assert colour_at("tiles", 0, 0, 12)[3] == 0


def colours():
    run("tilemosaic", "-o", "look.png", *glob(f"{ARCHIVE}/ndvi-1/*/*/*/*_B_*.tif"))
    look = np.array(Image.open("look.png").convert("RGB"))
    assert np.abs(look[len(look) // 2, look.shape[1] // 2] - np.array(colour_at("ndvi-1", *SOUTH, 11)[:3])).max() <= 1

    classes = document("api/legend?collection=cover-1")["classes"]
    assert [each["label"].split(" ", 1)[-1] if each["label"][0].isdigit() else each["label"] for each in classes] \
        == ["冬小麦", "Water", MARKUP], classes
    red, green, blue = bytes.fromhex(classes[1]["colour"][1:])
    assert blue > green > red and len({each["colour"] for each in classes}) == 3, classes
    for zoom in 6, 9, 12:
        x, y = map(int, place(*SOUTH, zoom))
        pixels = picture(f"tiles/cover-1/{zoom}/{x}/{y}.png")
        seen = {"#%02x%02x%02x" % tuple(pixel[:3]) for pixel in pixels[pixels[..., 3] > 0]}
        assert seen and seen <= {classes[0]["colour"], classes[2]["colour"]}, (zoom, seen)


def put(cell, value):
    os.chdir(ARCHIVE.parent)
    path = tile(cell, value, collection="changing-1")
    run("tileindex", path)
    return path


def beside_antimeridian():
    return [red if alpha else None for red, _, _, alpha in
            (colour_at("changing-1", longitude, 0.12, 5, "bands=1,1,1&range=0,255") for longitude in (179.9, -179.9))]


def follows_changes():
    assert beside_antimeridian() == [100, None]
    put("8_360_1439", 150)
    assert beside_antimeridian() == [150, None]
    added = put("8_360_0", 50)
    # The collection's extent is kept for a second.
    wait(beside_antimeridian, [150, 50])
    # It has no catalogue to tell, so it only leaves a note.
    run("tileremove", "--catalog", f"host={ARCHIVE}/none", added, status=1)
    assert beside_antimeridian() == [150, None]
    run("tileindex", "--prune", "--force")
    assert beside_antimeridian() == [150, None]


def replace_while_stopped():
    assert glob(os.environ["XDG_CACHE_HOME"] + "/decitile/overviews-*")
    put("8_360_1439", 200)


def shows_replacement():
    assert beside_antimeridian() == [200, None]


def reprocessed_and_plain():
    os.chdir(ARCHIVE.parent)
    northern = np.broadcast_to(np.arange(1000)[:, None] < 250, (1000, 1000))
    paths = [tile("8_497_1173", pixels, f"R_R_20200523_{name}", nodata=0, VALID_FRACTION=share,
                  ACQUISITION="R_R_20200523_pass", PROCESSING_TIME=f"{year}-01-01T00:00:00Z")
             for name, year, share, pixels in (("Z", 2021, 1, 100), ("Y", 2022, 0.25, northern * np.uint16(200)))]
    paths += [tile("8_497_1173", value, f"NA_NA_00000000_{name}", collection="maps-1") for name, value in (("dem", 10), ("soil", 20))]
    run("tileindex", *paths)
    try:
        assert len(run("tilefind", "--satellite", "R").lines) == 2
        assert [colour_at("tiles", *point, 10, "satellite=R&bands=1,1,1&range=0,255")[0] for point in (NORTH, SOUTH)] == [200, 100]
        first = colour_at("maps-1", *SOUTH, 10, "range=0,30")
        assert first == colour_at("maps-1", *SOUTH, 10, "range=0,30&id=dem") != colour_at("maps-1", *SOUTH, 10, "range=0,30&id=soil")
    finally:
        run("tileremove", "--force", *paths)


def wmts_of_plain_raster():
    os.chdir(ARCHIVE.parent)
    paths = [tile("8_497_1173", value, scene) for scene, value in (("NA_NA_20200101_rain", 50), ("R_R_20200523_Z", 200))]
    run("tileindex", *paths)
    try:
        x, y = map(int, place(*SOUTH, 12))
        wait(lambda: b"rasters: 1" in fetch("wmts"))
        layers = ElementTree.fromstring(fetch("wmts?range=0,255")).findall(".//{*}Layer")
        names = [layer.findtext("{*}Identifier") for layer in layers]
        assert len(set(names)) == len(names), names
        template = layers[names.index("tiles:1::NA")].find("{*}ResourceURL").get("template")
        rain = picture(f"tiles/tiles/12/{x}/{y}.png?range=0,255&bands=1&id=rain")
        assert (picture(template.format(TileMatrix=12, TileCol=x, TileRow=y)) == rain).all()
        assert (picture(f"wmts?request=GetTile&layer=tiles:1::NA&tilematrix=12&tilecol={x}&tilerow={y}&range=0,255") == rain).all()
    finally:
        run("tileremove", "--force", *paths)


def wmts():
    os.environ["no_proxy"] = "*"
    gdal.SetConfigOption("GDAL_ENABLE_WMS_CACHE", "NO")
    address = f"WMTS:{os.environ['PAGE']}wmts"
    assert len(gdal.Open(address).GetSubDatasets()) >= 8
    x, y = map(int, place(*MIDDLE, 11))
    west, south, east, north = metres(11, x, y)
    for layer, query in ("ndvi-1", ""), ("tiles", ""), ("tiles", "to=2020-05-30"):
        raster = gdal.Open(f"{address}?{query},layer={layer},zoom_level=11")
        theirs = gdal.Translate("", raster, format="MEM", projWin=(west, north, east, south)).ReadAsArray().transpose(1, 2, 0)
        ours = picture(f"tiles/{layer}/11/{x}/{y}.png?{query}")
        assert ours[..., 3].any() and (theirs == ours).all(), (layer, query)


def all_pages(route, body=None):
    while route:
        page = document(route, body)
        yield from page["features"]
        link = next((link for link in page["links"] if link["rel"] == "next"), {})
        route, body = link.get("href"), {**body, **link["body"]} if link.get("merge") else link.get("body")


def searches():
    ring = [[113.01, 34.01], [113.45, 34.01], [113.01, 34.45], [113.01, 34.01]]
    Path("triangle.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    line = {"type": "LineString", "coordinates": [[113.01, 34.02], [113.7, 34.6]]}
    points = {"type": "GeometryCollection", "geometries": [{"type": "MultiPoint", "coordinates": line["coordinates"]}]}
    Path("line.geojson").write_text(json.dumps(line))
    Path("points.geojson").write_text(json.dumps(points))
    for collection, asked, options in [
        ("places-1", {}, []),
        ("places-1", {"bbox": [113.3, 34.1, 113.6, 34.3]}, ["--bbox", "113.3,34.1,113.6,34.3"]),
        ("places-1", {"intersects": {"type": "Polygon", "coordinates": [ring]}}, ["--region", "triangle.geojson"]),
        ("places-1", {"intersects": line}, ["--region", "line.geojson"]),
        ("places-1", {"intersects": points}, ["--region", "points.geojson"]),
        ("tiles", {"datetime": "2020-06-01T00:00:00Z/.."}, ["--from", "2020-06-01"]),
        ("tiles", {"query": {"platform": {"eq": "GF1"}}}, ["--satellite", "GF1"]),
        ("changing-1", {"bbox": [179, -1, -179, 1]}, []),
    ]:
        expected = sorted({Path(path).name.rsplit("-", 1)[0] for path in run("tilefind", "--collection", collection, *options).lines})
        words = {key: value if isinstance(value, str) else json.dumps(value).strip("[]") for key, value in asked.items()}
        for limit in 1, 2, 100:
            for items in (all_pages("stac/search", {**asked, "collections": [collection], "limit": limit}),
                          all_pages(f"stac/collections/{collection}/items?{urlencode({**words, 'limit': limit})}")):
                assert expected and sorted(item["id"] for item in items) == expected, (collection, asked, limit)
    everything = list(all_pages("stac/search?limit=3"))
    assert len(everything) == 4 + 9 + 2 + 1 + 3 + 1
    assert {item["collection"] for item in everything} == {each["id"] for each in document("stac/collections")["collections"]}
    assert [item["id"] for item in all_pages(f"stac/search?ids={FINE}_7_1244_2934")] == [f"{FINE}_7_1244_2934"]


def point_values():
    for collection, band, point in ("tiles", "red", "113.45,34.48"), ("places-1", "x", "113.25,34.5"), ("places-1", "y", "113.3,34.1"):
        paths = run("tilefind", "--collection", collection, "-b", band, "--point", point).lines
        expected = [float(row["value"]) for row in csv.DictReader(run("tilesample", "--point", point, *paths).lines)]
        found = [row["value"] for row in document(f"sample?collection={collection}&point={point}&bands={band}")["values"]]
        assert expected and np.allclose(found, expected, atol=1e-6), (found, expected)


def mixed_quantities():
    last = document("sample?collection=mixed-1&point=113.3,34.3")["values"][-1]
    assert last["value"] == 12500 and abs(last["toa"] - (12500 * 2e-5 - 0.1) / 0.5) < 1e-6, last
    with Browser() as page:
        page.open(os.environ["PAGE"] + "#product=mixed-1&point=113.3,34.3")
        page.wait(lambda: page.each("#values circle"), ["2020-06-01: 0.2", "2020-06-10: 0.3"])


def choices(page):
    return dict(parse_qsl(page.run("return location.hash.slice(1)")))


def drawn(page):
    """The addresses of the pictures on the map, once all have come."""
    page.wait(lambda: all(loaded := page.each("#map img.leaflet-tile", "e.naturalWidth > 0")) and bool(loaded))
    return " ".join(page.each("#map img.leaflet-tile", "e.src"))


def colour_on_screen(page, right=0):
    page.screenshot("screen.png")
    box = page.each("#map", "e.getBoundingClientRect()")[0]
    return list(Image.open("screen.png").convert("RGB").getpixel((box["width"] // 2 + right, box["top"] + box["height"] // 2 + 80)))


def page_shows_archive():
    old, new = (colour_at("ndvi-1", *SOUTH, 11, query)[:3] for query in ("to=2020-05", ""))
    with Browser(1100, 700) as page:
        page.open(os.environ["PAGE"])
        assert "tiles/tiles/" in drawn(page)
        longitude, latitude, zoom = map(float, choices(page)["view"].split(","))
        assert 113.25 < longitude < 113.75 and 34.25 < latitude < 34.5 and zoom >= 10

        page.type("#product", "n")
        page.type("#place", "34.375 N 113.375 E" + ENTER)
        page.wait_for_text("#values .now", "0.8")
        assert len(page.each("#values circle")) == 2 and page.each("#legend .ramp")
        page.wait(lambda: colour_on_screen(page), new)
        page.click("#play")
        page.wait_for_text("#values .now", "0.2")
        page.wait_for_text("#values .now", "0.8")
        page.click("#play")

        page.pick("#date [value='2020-05-23']")
        page.pick("#compare [value='2020-06-10']")
        address = page.run("return location.href")
        page.open("about:blank")
        page.open(address)
        page.wait(lambda: [colour_on_screen(page, -60), colour_on_screen(page, 60)], [old, new])
        page.wait_for_text("#values .now", "0.2")
        assert page.run("return location.href") == address

        page.click("#copy")
        page.element("#notice input")
        x, y = map(int, place(*SOUTH, 13))
        assert picture(page.each("#notice input", "e.value")[0].format(z=13, x=x, y=y))[128, 128, :3].tolist() == old

        page.type("#product", "cov")
        page.wait_for_text("#legend", MARKUP)
        page.wait_for_text("#legend", "冬小麦")
        page.call("/back")
        page.wait(lambda: page.run("return location.href") != address and page.call("/back") or choices(page)["product"], "ndvi-1")
        assert all(name.startswith(os.environ["PAGE"]) for name in page.run("return performance.getEntriesByType('resource').map((e) => e.name)"))
        assert page.complaints() == []


def page_suits_all():
    with Browser() as page:
        page.resize(360, 700)
        page.open(os.environ["PAGE"] + "#product=ndvi-1&view=113.3,34.3,12")
        drawn(page)
        page.type("#map", RIGHT_ARROW)
        page.wait(lambda: float(choices(page)["view"].split(",")[0]) > 113.31)
        page.type("#map", ENTER)
        page.wait_for_text("#values .now", "0.8")
        for box in page.each("header > *, footer > *, #values", "e.getBoundingClientRect()"):
            assert 0 <= box["left"] < box["right"] <= 360 and 0 <= box["top"] < box["bottom"] <= 700, box
        page.type("#map", ESCAPE)
        page.wait_for_count("#values[hidden]", 1)
        page.type("#time", "\ue012")
        page.wait(lambda: choices(page).get("date"), "2020-06-10")
        page.type("#place", "Henan" + ENTER)
        page.wait_for_text("#notice", "Type a longitude")
        assert page.complaints() == []

        os.kill(int(os.environ["SERVER"]), signal.SIGTERM)
        page.wait(lambda: page.click("#map", right=np.random.randint(80)) or "not answering" in page.text("#notice"))
