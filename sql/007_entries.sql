-- Adding tiles to the index, as one call, so that a worker can do it as it completes their job.

-- `collections` holds each one's parameters by its name, and `entries` is an array of rows of
-- `tile`. Gives the number of rows that changed.
CREATE FUNCTION index_entries(collections json, entries json) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    changes bigint;
BEGIN
    -- Tiles of one collection may have had different dependencies, so their parameters are merged.
    -- In both tables, equal rows are sifted out first, since ON CONFLICT would lock each.
    INSERT INTO collection AS old
    SELECT name, parts[1], parts[2]::numeric, parameters,
           CASE WHEN parts[3] IS NULL THEN '{}' ELSE changed END
    FROM json_each(collections) AS given (name, facts),
         json_to_record(facts) AS fact (parameters jsonb, changed jsonb),
         regexp_match(name, '^([A-Za-z0-9_]+)-([0-9]+)(-.+)?$') AS parts
    WHERE NOT EXISTS (
        SELECT FROM collection AS known
        WHERE known.name = given.name AND known.parameters @> fact.parameters
          AND (known.changed_parameters IS NOT NULL OR (parts[3] IS NOT NULL AND changed IS NULL)))
    ORDER BY name
    ON CONFLICT (name) DO UPDATE
    SET parameters = old.parameters || excluded.parameters,
        changed_parameters = coalesce(excluded.changed_parameters, old.changed_parameters);

    -- In the order of their keys, so that tools running at once cannot deadlock. LIMIT holds the
    -- planner to one index probe for each.
    INSERT INTO tile AS old
    SELECT DISTINCT ON (collection, level, grid_row, grid_column, day, satellite, sensor, id, band)
           fresh.*
    FROM json_populate_recordset(NULL::tile, entries) AS fresh
    LEFT JOIN LATERAL (
        SELECT tile AS stored FROM tile
        WHERE (collection, level, grid_row, grid_column, day, satellite, sensor, id, band)
            = (fresh.collection, fresh.level, fresh.grid_row, fresh.grid_column, fresh.day,
               fresh.satellite, fresh.sensor, fresh.id, fresh.band)
        LIMIT 1) AS present ON true
    WHERE stored IS DISTINCT FROM fresh
    ORDER BY collection, level, grid_row, grid_column, day, satellite, sensor, id, band
    ON CONFLICT (collection, level, grid_row, grid_column, day, satellite, sensor, id, band)
    DO UPDATE SET (role, layer, quantity, units, acquired, cloud_percent, valid_fraction,
                   provisional, data_type, nodata, value_scale, value_offset, bytes, checksum,
                   fingerprint, calibration_fingerprint)
        = (excluded.role, excluded.layer, excluded.quantity, excluded.units, excluded.acquired,
           excluded.cloud_percent, excluded.valid_fraction, excluded.provisional,
           excluded.data_type, excluded.nodata, excluded.value_scale, excluded.value_offset,
           excluded.bytes, excluded.checksum, excluded.fingerprint,
           excluded.calibration_fingerprint)
    WHERE old IS DISTINCT FROM excluded;
    GET DIAGNOSTICS changes = ROW_COUNT;
    RETURN changes;
END
$$;
