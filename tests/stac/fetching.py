import base64
import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
from osgeo import gdal
from stac_items import bytes_needed, bucket_settings, bytes_of, run, sentinel2_item, tags_of, texture, write
from stac_provider import Provider

CELL = "--bbox=-106.05,40.55,-106.05,40.55"


def cut(url, archive="archive", *options, **more):
    return run("tilecut", "-a", archive, CELL, *options, url, **more)


def settings(text):
    Path("providers").mkdir(exist_ok=True)
    Path("providers/own.ini").write_text(text)
    return {"TILE_PROVIDER_PATH": "providers"}


def signing_settings(provider):
    return settings(f"[storage own]\nhosts = {provider.host}\ntoken_service = {provider.url}/token\n")


def holds_no_secret(*texts):
    files = [path.read_bytes() for path in Path("archive").rglob("*") if path.is_file()]
    assert not any(b"SECRET" in data for data in [*files, *(text.encode() for text in texts)])


def refuses(pattern, *words, **more):
    done = run("tilecut", CELL, *words, status=1, **more)
    assert pattern in done.stderr and done.stderr.count("\n") == 1 and not done.stdout, done.stderr
    assert not list(Path("archive").rglob("*.tif"))
    return done.stderr


def faulty_server():
    chance = random.Random(1)
    faults = []

    def meddle(handler, request):
        fault = chance.choice(["break", "drop", 429, 503, None, None, None, None, None])
        if faults[-2:].count(None) == 0 and len(faults) > 1:
            fault = None
        faults.append(fault)
        handler.breaks_off = fault == "break"
        if fault == "drop":
            handler.close_connection = True
        elif fault in (429, 503):
            handler.reply(fault, Retry_After=0)
        return fault not in (None, "break")

    sound = Provider()
    expected = bytes_of(cut(sound.add(sentinel2_item(sound, folder="signed/box")), "sound", **signing_settings(sound)).lines)
    faulty = Provider(meddle=meddle)
    faulty.token_uses = 15
    done = cut(faulty.add(sentinel2_item(faulty, folder="signed/box")), **signing_settings(faulty))
    assert len(expected) == 6 and bytes_of(done.lines) == expected and not done.stderr
    assert {"break", "drop", 429, 503} <= set(faults) and len(faulty.tokens) > 1
    assert any(request.path == "/token/127/signed" for request in faulty.requests)
    holds_no_secret(done.stdout)

    item = sentinel2_item(faulty, folder="signed/box")
    (faulty.folder / "bucket").symlink_to("signed")
    for asset in item["assets"].values():
        asset["href"] = asset["href"].replace(f"{faulty.url}/signed", "s3://bucket")
    Path("item.json").write_text(json.dumps(item))
    assert bytes_of(cut("item.json", "of-bucket", **bucket_settings(faulty)).lines) == expected


def server_without_ranges():
    provider = Provider()
    url = provider.add(sentinel2_item(provider))
    expected = bytes_of(cut(url, "ranges", "-b", "red").lines)
    provider.knows_ranges = False
    provider.requests.clear()
    assert bytes_of(cut(url, "archive", "-b", "red").lines) == expected
    assert len(provider.asset_requests()) == 1


def only_what_is_needed(ending):
    provider = Provider()
    url = provider.add(sentinel2_item(provider, 36000, ("B04", "B11"), ending=ending, block=512))
    (tile,) = cut(url, "archive", "-b", "red").lines
    fetched = provider.asset_requests()
    assert {Path(request.path).stem for request in fetched} == {"B04"}
    needed = bytes_needed(provider.folder / f"files/B04.{ending}", tile)
    assert needed <= 1.02 * sum(request.bytes for request in fetched) < 1.5 * needed, (needed, fetched)

    local = run("tilecut", "-a", "local", "-l", "7", CELL, provider.folder / f"files/B04.{ending}", "--nodata", "0").lines
    assert tags_of(local[0])["CHECKSUM"] == tags_of(tile)["CHECKSUM"]
    provider.requests.clear()
    assert cut(url, "archive", "-b", "red").lines == [tile] and not provider.asset_requests()
    assert cut(url, "archive", "-b", "B04", "--max-files", "9").lines == [tile]
    assert sum(request.bytes for request in provider.asset_requests()) <= 32768


def masks_need_an_overview():
    provider = Provider()
    layers = "B02", "B03", "B04", "B08"
    for ending, status in ("tif", 0), ("jp2", 1):
        provider.items.clear()
        tiles = cut(provider.add(sentinel2_item(provider, 12000, layers, ending=ending)), ending).stdout
        done = run("tilerun", "cloud", given=tiles, status=status)
    assert "cut its quality band too" in done.stderr


def failed_reads():
    lost = "B08.tif"

    def meddle(handler, request):
        if request.path.endswith(lost) and not request.headers["Range"].startswith("bytes=0-"):
            handler.reply(403)
            return True
        return False

    provider = Provider(meddle=meddle)
    url = provider.add(sentinel2_item(provider))
    refuses(f"{provider.url}/files/B08.tif: the server answered with status 403", url)
    lost = "nothing"
    path = provider.folder / "files/B08.tif"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    refuses("B08.tif: cannot be read", url)
    path.unlink()
    refuses("B08.tif: the server answered with status 404", url)
    path.write_bytes(whole)
    provider.meddle = lambda _, request: request.path.endswith("B08.tif") and os.utime(path, ns=(0, request.number))
    refuses("B08.tif: changed while it was being read", url)
    provider.meddle = lambda handler, request: "B08" in request.path and not handler.reply(200, b"<html>", Content_Type="text/html")
    refuses("B08.tif: the server sent a web page", url)
    provider.meddle = None
    assert len(cut(url).lines) == 6


def no_local_files():
    provider = Provider()
    item = sentinel2_item(provider, 12000, ("B04",))
    local = provider.folder / "files/B04.tif"
    for href in (local, f"file://{local}", "served/files/B04.tif", f"/vsizip/{local}", f"GTIFF_DIR:1:{local}",
                 f"/vsicurl/{provider.url}/files/B04.tif", "s3://bucket/../other/B04.tif"):
        item["assets"]["B04"]["href"] = str(href)
        Path("item.json").write_text(json.dumps(item))
        refuses("an item cannot name local files", "item.json")
    assert not provider.requests

    item["assets"]["B04"]["href"] = f"{provider.url}/other/B04.tif"
    url = provider.add(item)
    served = provider.folder / "other/B04.tif"
    served.parent.mkdir()
    gdal.Translate(str(served), str(local), format="VRT")
    refuses("cannot be opened as GeoTIFF or JPEG 2000", url)
    raster = gdal.Translate(str(served), str(local), format="GTiff")
    raster.SetMetadataItem("OVERVIEW_FILE", str(local), "OVERVIEWS")
    raster = None
    refuses("its metadata can name other files", url)
    provider.meddle = lambda handler, request: "B04" in request.path and not handler.reply(302, Location=f"file://{local}")
    refuses("redirects to what is no web address", url)


def login_by_cookie():
    """Goes the way of NASA's Earthdata: to another host for the login, and back for a cookie."""

    def guard(handler, request):
        if request.path == "/back":
            return not handler.reply(302, Set_Cookie="pass=1; Path=/", Location=request.query["to"])
        return request.path.startswith("/files/") and request.headers["Cookie"] != "pass=1" \
            and not handler.reply(302, Location=f"{login.url}/login?to={request.path}")

    store = Provider(meddle=guard)
    login = Provider(address="127.0.0.2", meddle=lambda handler, request: not handler.reply(
        302 if request.headers["Authorization"] else 401, Location=f"{store.url}/back?to={request.query['to']}"))
    url = store.add(sentinel2_item(store, 12000, ("B04",)))
    assert "put a login for 127.0.0.2" in cut(url, "archive", status=1, NETRC="none").stderr
    Path("netrc").write_text("machine 127.0.0.2 login me password word\n")
    assert cut(url, "archive", NETRC="netrc").lines
    assert not any("Authorization" in request.headers for request in store.requests)


def credentials_stay_with_their_host():
    store = Provider(address="127.0.0.2")
    door = Provider(meddle=lambda handler, request: request.path.startswith("/files/")
                    and not handler.reply(307, Location=f"{store.url}{request.path}?sig=SECRETLINK"))
    item = sentinel2_item(door, 12000, ("B04",))
    item["assets"]["B04"]["href"] += "?key=SECRETKEY"
    url = door.add(item)
    Path("netrc").write_text("machine 127.0.0.1 login me password SECRETWORD\ndefault login any password SECRETALL\n")
    bearer = settings(f"[storage door]\nhosts = {door.host}\nbearer_variable = DOOR_TOKEN\n")
    for variables, header in (({"NETRC": "netrc"}, "Basic " + base64.b64encode(b"me:SECRETWORD").decode()),
                              ({**bearer, "DOOR_TOKEN": "SECRETTOKEN"}, "Bearer SECRETTOKEN")):
        door.requests.clear()
        done = cut(url, "archive", "--force", **variables)
        assert {request.headers["Authorization"] for request in door.requests} == {header}
        assert len(door.asset_requests()) == 1
        holds_no_secret(done.stdout, done.stderr)
    assert len(store.requests) > 2 and not any("Authorization" in request.headers for request in store.requests)
    store.meddle = lambda handler, _: not handler.reply(404)
    holds_no_secret(run("tilecut", "-a", "other", url + "?key=SECRET", status=1).stderr)


def allowed_hosts():
    store = Provider(address="127.0.0.2")
    door = Provider(meddle=lambda handler, request: request.path.startswith("/files/")
                    and not handler.reply(302, Location=store.url + request.path))
    url = door.add(sentinel2_item(door, 12000, ("B04",)))
    Path("inbox").mkdir()
    refuses(f"{door.host} is not among the hosts", "--confine=inbox", url)
    refuses(f"{store.host} is not among the hosts", "--allow-host", door.host, url)
    assert not store.requests
    assert cut(url, "archive", "--confine=inbox", "--allow-host=example.org,127.0.0.*").lines


def buckets():
    provider = Provider()
    item = sentinel2_item(provider, 12000, ("B04",), folder="usgs-landsat")

    def cut_from(bucket, variables, status=0):
        if bucket != "usgs-landsat":
            (provider.folder / bucket).symlink_to("usgs-landsat")
        item["assets"]["B04"]["href"] = f"s3://{bucket}/B04.tif"
        Path("item.json").write_text(json.dumps(item))
        provider.requests.clear()
        done = cut("item.json", "archive", "--force", status=status, **variables)
        holds_no_secret(done.stdout, done.stderr.replace("_SECRET_", ""))
        return done.stderr, {(request.headers.get("Authorization", "").partition("Credential=")[2].split("/")[0],
                              request.headers["x-amz-request-payer"]) for request in provider.requests}

    usual = bucket_settings(provider)
    free = {**usual, "AWS_REQUEST_PAYER": ""}
    message, seen = cut_from("usgs-landsat", free, status=1)
    assert "set AWS_REQUEST_PAYER=requester" in message and not seen
    assert cut_from("usgs-landsat", usual) == ("", {("KEYID", "requester")})
    assert cut_from("own", free) == ("", {("KEYID", None)})
    assert cut_from("sentinel-cogs", free) == ("", {("", None)})

    del free["AWS_ENDPOINT_URL"]
    own_endpoint = {**free, **settings(f"[storage own]\nhosts = s3://eodata s3://two\nendpoint = {provider.url}\n"
                                       "key_variable = CDSE_ACCESS_KEY_ID\nsecret_variable = CDSE_SECRET_ACCESS_KEY\n")}
    message, seen = cut_from("two", own_endpoint, status=1)
    assert "$CDSE_ACCESS_KEY_ID" in message and not seen
    keys = {"CDSE_ACCESS_KEY_ID": "OTHERID", "CDSE_SECRET_ACCESS_KEY": "SECRETTOO"}
    assert cut_from("eodata", {**own_endpoint, **keys}) == ("", {("OTHERID", None)})


def connections():
    provider = Provider(delay=0.03)
    Path("item.json").write_text(json.dumps(sentinel2_item(provider)))
    cut("item.json", "free")
    assert provider.most_busy > 3
    provider.most_busy = 0
    provider.requests.clear()
    cut("item.json", **settings(f"[storage own]\nhosts = {provider.host}\nconnections = 2\n"))
    assert provider.most_busy <= 2 and len({request.port for request in provider.requests}) == 2


def dem_items(provider):
    """Four items that meet at 10 E, 47 N, half a pixel off whole degrees as Copernicus's do."""
    step, side = 1 / 3600, 200
    heights = texture(2 * side, 0).astype(np.float32)
    urls = []
    for row in 0, 1:
        for column in 0, 1:
            west, north = 10 + (column - 1) * side * step - step / 2, 47 - (row - 1) * side * step + step / 2
            name = f"dem{row}{column}"
            write(provider.folder / f"{name}.tif", heights[row * side :, column * side :][:side, :side], 4326, west, north, step)
            urls.append(provider.add({
                "id": name, "collection": "heights", "bbox": [west, north - side * step, west + side * step, north],
                "properties": {"datetime": "2021-04-22T00:00:00Z"},
                "assets": {"data": {"href": f"{provider.url}/{name}.tif?sig=SECRET"}}}))
    gdal.BuildVRT("whole.vrt", [str(path) for path in provider.folder.glob("dem*.tif")], VRTNodata="nan").FlushCache()
    return urls


def pixels_of(paths):
    return {Path(path).name: gdal.Open(str(path)).ReadAsArray() for path in paths}


def mosaic():
    provider = Provider()
    urls = dem_items(provider)
    tiles = run("tilecut", "--id", "dem", given="\n".join(urls)).lines
    whole = pixels_of(run("tilecut", "-a", "whole", "--id", "dem", "whole.vrt").lines)
    assert len(tiles) == 4 and all(name.startswith("NA_NA_00000000_dem_8_") for name in whole)
    holds_no_secret()

    for url in urls[3], urls[0], urls[2], urls[1], urls[0]:
        run("tilecut", "-a", "grown", "--id", "dem", url)
    rivals = [subprocess.Popen(["tilecut", "-a", "raced", "--id", "dem", url], stdout=subprocess.DEVNULL) for url in urls]
    assert [rival.wait() for rival in rivals] == [0] * 4
    for archive in "archive", "grown", "raced":
        made = pixels_of(Path(archive, "tiles").rglob("*.tif"))
        assert made.keys() == whole.keys()
        for name in whole:
            np.testing.assert_allclose(made[name], whole[name], atol=0.5)

    provider.requests.clear()
    assert run("tilecut", "--id", "dem", given="\n".join(reversed(urls))).lines == tiles
    assert all(request.headers["Range"] == "bytes=0-16383" for request in provider.asset_requests())
    run("tilecut", "--id", "dem", "--force", urls[0])
    assert all(Path(tile).exists() for tile in tiles)


def mosaic_across_zones():
    provider = Provider()
    urls = []
    for epsg, west, code in (32632, 729000, 2), (32633, 270500, 5):
        write(provider.folder / f"{epsg}.tif", np.full((100, 100), code, np.uint8), epsg, west - 1000 * (code == 2), 5212000, 10)
        urls.append(provider.add({"id": str(epsg), "collection": "cover", "bbox": [11.9, 47, 12.1, 47.1],
                                  "properties": {"datetime": "2022-01-01T00:00:00Z"},
                                  "assets": {"data": {"href": f"{provider.url}/{epsg}.tif"}}}))
    assert "give --quantity" in run("tilecut", *urls, status=1).stderr
    codes = set()
    for tile in run("tilecut", "--quantity", "classes", *urls).lines:
        raster = gdal.Open(tile)
        codes |= set(raster.ReadAsArray()[raster.GetRasterBand(1).GetMaskBand().ReadAsArray() > 0])
    assert codes == {2, 5}


def mosaic_of_unlike_pieces():
    provider = Provider()

    def piece(name, place, nodata, **stated):
        pixels = np.full((40, 40), 7, np.int16)
        pixels[:10] = nodata
        write(provider.folder / f"{name}.tif", pixels, 4326, 10 + place * 0.01, 47.1, 0.00025, nodata)
        return provider.add({"id": name, "collection": "heights", "bbox": [10, 47, 10.1, 47.1],
                             "properties": {"datetime": "2022-01-01T00:00:00Z"},
                             "assets": {"data": {"href": f"{provider.url}/{name}.tif", "raster:bands": [stated]}}})

    first = piece("first", 0, -9999)
    (tile,) = run("tilecut", first, piece("second", 1, -32768)).lines
    assert set(gdal.Open(tile).ReadAsArray().flat) == {7, -9999}

    stated, declared = piece("stated", 1, -9999, scale=0.1), piece("declared", 1, -9999)
    raster = gdal.Open(str(provider.folder / "declared.tif"), gdal.GA_Update)
    raster.GetRasterBand(1).SetScale(0.1)
    del raster
    for url in stated, declared:
        assert "another scale" in run("tilecut", "-a", "other", first, url, status=1).stderr


def lists_as_saved():
    provider = Provider()
    item = sentinel2_item(provider, 12000, ("B04",))
    url = provider.add(item)
    expected = cut(url).lines
    item["assets"]["B04"]["href"] = "../../../../files/B04.tif"
    text = json.dumps(item, indent=1)
    forms = {"条目 1.JSON": "\ufeff" + text.replace("\n", "\r\n"), "list.geojson": f'{{"features": [{text}]}}',
             "array.json": f"[{text}, {text}]", "lines.ndjson": f"{json.dumps(item)}\n\n{json.dumps(item)}\n"}
    for name, form in forms.items():
        Path(name).write_text(form)
        assert set(cut(name).lines) == set(expected), name
    assert cut(f"{provider.url}/api/search").lines == expected
    for form, message in (text[:-9], "is not whole JSON"), ('{"type": "FeatureCollection", "features": [{}]}', "is no STAC item"):
        Path("bad.json").write_text(form)
        assert message in cut("bad.json", status=1).stderr
