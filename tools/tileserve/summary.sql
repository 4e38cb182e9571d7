-- name: NAMES
-- It skips from one collection to the next in the index.
WITH RECURSIVE found (name) AS (
    SELECT min(collection) FROM tile
    UNION ALL
    SELECT (SELECT min(collection) FROM tile WHERE collection > name) FROM found WHERE name IS NOT NULL)
SELECT array_to_json(ARRAY(SELECT name FROM found WHERE name IS NOT NULL ORDER BY name <> 'tiles', name))

-- name: SUMMARY
-- The bands of plain rasters have only numbers, so they are kept apart from those of satellites. Maps
-- that are no series of measurements are also kept apart from each other, by their IDs.
WITH part AS (
    SELECT level, satellite, sensor, quantity, coalesce(layer, role, band) AS band,
           satellite = 'NA' AS is_plain,
           CASE WHEN satellite = 'NA' AND (day = 0 OR quantity = 'classes') THEN id END AS id,
           count(*) AS files,
           min(grid_row) AS first_row, max(grid_row) AS last_row,
           min(grid_column) AS first_column, max(grid_column) AS last_column,
           min(nullif(day, 0)) AS first_day, max(day) AS last_day, bool_or(day = 0) AS has_undated,
           bool_or(id LIKE 'P%' AND $1 <> 'tiles') AS has_periods
    FROM tile WHERE collection = $1 GROUP BY 1, 2, 3, 4, 5, 6, 7)
SELECT json_build_object(
    'files', sum(files), 'first_day', min(first_day), 'last_day', max(last_day),
    'has_undated', bool_or(has_undated), 'has_periods', bool_or(has_periods),
    'algorithm', (SELECT algorithm FROM collection WHERE name = $1),
    'parameters', (SELECT changed_parameters FROM collection WHERE name = $1),
    'levels', ARRAY(
        SELECT json_build_object('code', level, 'first_row', min(first_row), 'last_row', max(last_row),
                                 'first_column', min(first_column), 'last_column', max(last_column))
        FROM part GROUP BY level),
    'bands', ARRAY(
        SELECT json_build_object(
            'band', band, 'id', id, 'is_plain', is_plain,
            'mixes_counts', bool_or(quantity = 'counts') AND count(DISTINCT (satellite, sensor, quantity)) > 1)
        FROM part GROUP BY is_plain, id, band ORDER BY is_plain, id NULLS FIRST, band LIMIT 500))
FROM part HAVING count(*) > 0
