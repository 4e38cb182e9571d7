# shellcheck disable=SC2034
version=$(<"$TILE_ARCHIVE/.catalog/data/PG_VERSION")
