version=$(<"$TILE_ARCHIVE/.catalog/data/PG_VERSION")
