"""Orders that cut STAC items, in the catalogue of $TILE_ARCHIVE."""

import json
from pathlib import Path

from stac_items import bytes_of, run, sentinel2_item
from stac_provider import Provider

CUT = "-b", "red", "--bbox", "-106.1,40.5,-106,40.6"


def carry_out(url, status=0):
    order = run("tileorder", "cut", url, *CUT, "--retries", "0").stdout.strip()
    run("tileorder", "wait", "--work", order, status=status)
    return order


def only_from_allowed_hosts():
    provider, other = Provider(), Provider("other", "127.0.0.2")
    url = provider.add(sentinel2_item(provider, layers=["B04"]))
    assert "get hosts" in run("tileorder", "cut", url, status=1).stderr
    run("tilecatalog", "set", "hosts", provider.host)
    assert other.host in run("tileorder", "cut", f"{other.url}/item.json", status=1).stderr
    assert "SECRET" not in run("tileorder", "cut", f"{url}?sig=SECRET", status=1).stderr

    Path("orders").mkdir()
    Path("orders/item.json").write_text(json.dumps({"cut": [url]}))
    assert run("tileorder", "submit", "-n", "-f", "orders/item.json").lines == [f"cut {url}"]

    astray = provider.add({**sentinel2_item(other, layers=["B04"]), "id": "astray"})
    assert other.host in run("tileorder", "log", carry_out(astray, status=1)).stdout
    assert other.requests == []

    made = run("tileorder", "results", carry_out(url)).lines
    assert made and bytes_of(made) == bytes_of(run("tilecut", "-a", "peer", *CUT, url).lines)
    run("tilecatalog", "set", "hosts", "")
