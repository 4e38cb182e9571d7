-- The parameters are a layer's collection, bands, ID, first day, last day and satellite. Each query gives a
-- tile's key, and then its role and layer.

-- name: COVER
-- The newest $10 tiles in each cell of these rows and columns of a level, but for those that a newer
-- processing stands in for. The last column counts the newer processings of the tile's scene.
SELECT level, grid_row, grid_column, day, satellite, sensor, id, band, role, layer,
       (SELECT count(*) FROM supersession AS s
        WHERE (s.id, s.day, s.satellite, s.sensor) = (tile.id, tile.day, tile.satellite, tile.sensor))
FROM unnest($8::integer[]) AS wanted_row, unnest($9::integer[]) AS wanted_column, LATERAL (
    SELECT * FROM tile
    WHERE collection = $1 AND level = $7 AND grid_row = wanted_row AND grid_column = wanted_column
      AND day + 0 BETWEEN $4 AND $5 AND $3 IN ('', id) AND lower($6) IN ('', lower(satellite))
      AND ARRAY[lower(band), lower(role COLLATE "C"), lower(layer COLLATE "C")] && $2::text[]
      AND (level, grid_row, grid_column, day) <= ($7, wanted_row, wanted_column, $5)
    ORDER BY day DESC, satellite DESC, sensor DESC, id DESC, band DESC LIMIT $10) AS tile
WHERE $3 <> '' OR NOT EXISTS (
    SELECT FROM newer_processings($1, level, grid_row, grid_column, day, satellite, sensor, id, band,
                                  valid_fraction))

-- name: SOME
-- $7 tiles: the newest if $8 is true, and else some that are drawn as by chance, but the same each time.
SELECT level, grid_row, grid_column, day, satellite, sensor, id, band, role, layer, 0
FROM tile
WHERE collection = $1 AND day BETWEEN $4 AND $5 AND $3 IN ('', id) AND lower($6) IN ('', lower(satellite))
  AND ARRAY[lower(band), lower(role COLLATE "C"), lower(layer COLLATE "C")] && $2::text[]
ORDER BY CASE WHEN $8 THEN day END DESC,
         CASE WHEN NOT $8 THEN hashtext(id) # hashint4(day + 7919 * (grid_row % 997) + grid_column) END,
         level, grid_row, grid_column, day, satellite, sensor, id
LIMIT $7
