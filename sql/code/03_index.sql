-- Adding to the index and removing from it, each in one call, so that a worker can do it as it
-- completes a job.

-- `collections` holds each one's parameters by its name, and `entries` is an array of rows of
-- `tile`. Gives the number of rows that changed.
CREATE OR REPLACE FUNCTION index_entries(collections json, entries json) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    changes bigint;
BEGIN
    -- Tiles of one collection may have had different dependencies, so their parameters are merged.
    -- In both tables, equal rows are sifted out first, since ON CONFLICT would lock each.
    INSERT INTO collection AS old
    SELECT name, parts[1], parts[2]::numeric, parameters,
           CASE WHEN parts[3] IS NULL THEN '{}' ELSE changed END, coalesce(former, '{}')
    FROM json_each(collections) AS given (name, facts),
         json_to_record(facts) AS fact (parameters jsonb, changed jsonb, former jsonb),
         regexp_match(name, '^([A-Za-z0-9_]+)-([0-9]+)(-.+)?$') AS parts
    WHERE NOT EXISTS (
        SELECT FROM collection AS known
        WHERE known.name = given.name AND known.parameters @> fact.parameters
          AND former IS NULL
          AND (known.changed_parameters IS NOT NULL OR (parts[3] IS NOT NULL AND changed IS NULL)))
    ORDER BY name
    ON CONFLICT (name) DO UPDATE
    SET parameters = old.parameters || excluded.parameters,
        former_parameters = (
            SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM (
                SELECT * FROM jsonb_each(old.former_parameters) UNION ALL
                SELECT * FROM jsonb_each(excluded.former_parameters) UNION ALL
                SELECT * FROM jsonb_each(old.parameters)) AS seen
            WHERE value <> (old.parameters || excluded.parameters) -> key),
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

-- `scenes` is an array of rows of `processing`. See OBSERVATIONS in tile(5) for which is preferred.
CREATE OR REPLACE FUNCTION index_processings(scenes json) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off SET enable_seqscan = off AS $$
DECLARE
    lock_key CONSTANT bigint := 8102661169452118899; -- any number that no other lock has
    changed processing[] := ARRAY(
        SELECT DISTINCT ON (id, day, satellite, sensor) given
        FROM json_populate_recordset(NULL::processing, scenes) AS given
        LEFT JOIN processing AS known USING (id, day, satellite, sensor)
        WHERE known IS DISTINCT FROM given);
    acquisitions text[];
BEGIN
    IF cardinality(changed) = 0 THEN
        RETURN;
    END IF;
    -- Two tools that each add one processing of an acquisition must not miss the other's.
    PERFORM pg_advisory_xact_lock(lock_key);
    WITH gone AS (
        DELETE FROM processing AS p USING unnest(changed) AS c
        WHERE (p.id, p.day, p.satellite, p.sensor) = (c.id, c.day, c.satellite, c.sensor)
        RETURNING p.acquisition)
    SELECT ARRAY(SELECT acquisition FROM gone UNION SELECT acquisition FROM unnest(changed))
    INTO acquisitions;
    INSERT INTO processing SELECT * FROM unnest(changed);
    DELETE FROM supersession AS s USING unnest(acquisitions) AS touched, processing AS p
    WHERE p.acquisition = touched
      AND (s.id, s.day, s.satellite, s.sensor) = (p.id, p.day, p.satellite, p.sensor);
    -- An ID that starts with L1 or L2 tells the level of processing.
    INSERT INTO supersession
    SELECT older.id, day, satellite, sensor, newer.id
    FROM unnest(acquisitions) AS touched
    JOIN processing AS older ON older.acquisition = touched
    JOIN processing AS newer USING (acquisition, day, satellite, sensor)
    WHERE substring(newer.id FROM '^L[0-9]') IS NOT DISTINCT FROM substring(older.id FROM '^L[0-9]')
      AND (coalesce(newer.processed, ''), coalesce(newer.acquired, '-infinity'), newer.id)
        > (coalesce(older.processed, ''), coalesce(older.acquired, '-infinity'), older.id);
END
$$;

-- Scenes that were indexed under schema 27 have these tags only in their records.
SELECT index_processings(json_agg(known)) FROM (
    SELECT id, day, satellite, sensor, tags ->> 'ACQUISITION' AS acquisition, acquired,
           tags ->> 'PROCESSING_TIME' AS processed
    FROM scene WHERE tags ->> 'ACQUISITION' IS NOT NULL AND NOT EXISTS (SELECT FROM processing)) AS known;

-- The IDs of the newer processings that stand in for a tile, which is given by its key and its valid
-- fraction. Each has a tile of the same band in the same cell, and covers as much of that cell, but
-- for 5%, since processing a scene again moves its edge. Clouds do not count, so a product goes by
-- its cut tiles. An ID is compared as an expression, which keeps the planner from the index by ID:
-- that would read the whole scene for each tile. `tile` has no schema here, since a session that answers
-- other sites has a view of that name with only the shared tiles.
CREATE OR REPLACE FUNCTION newer_processings(of_collection text, of_level text, of_row integer,
    of_column integer, of_day integer, of_satellite text, of_sensor text, of_id text, of_band text,
    own_fraction double precision)
RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT s.newer_id FROM decitile.supersession AS s, LATERAL (
        SELECT t.valid_fraction FROM tile AS t
        WHERE (t.collection, t.level, t.grid_row, t.grid_column, t.day, t.satellite, t.sensor, t.band)
            = (of_collection, of_level, of_row, of_column, of_day, of_satellite, of_sensor, of_band)
          AND t.id || '' = s.newer_id OFFSET 0) AS newer
    WHERE (s.id, s.day, s.satellite, s.sensor) = (of_id, of_day, of_satellite, of_sensor)
      AND CASE WHEN of_collection = 'tiles' THEN newer.valid_fraction < own_fraction - 0.05 ELSE (
          SELECT max(t.valid_fraction) FILTER (WHERE t.id = s.newer_id)
               < max(t.valid_fraction) FILTER (WHERE t.id = of_id) - 0.05
          FROM tile AS t
          WHERE (t.collection, t.level, t.grid_row, t.grid_column, t.day, t.satellite, t.sensor)
              = ('tiles', of_level, of_row, of_column, of_day, of_satellite, of_sensor)) END IS NOT TRUE
    OFFSET 0
$$;

-- `keys` is an array of rows of `tile`, of which only the key counts. LIMIT holds the planner to
-- one index probe for each.
CREATE OR REPLACE FUNCTION remove_entries(keys json) RETURNS void LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
    DELETE FROM tile WHERE ctid = ANY (ARRAY(
        SELECT place FROM json_populate_recordset(NULL::tile, keys) AS gone, LATERAL (
            SELECT ctid FROM tile
            WHERE (collection, level, grid_row, grid_column, day, satellite, sensor, id, band)
                = (gone.collection, gone.level, gone.grid_row, gone.grid_column, gone.day,
                   gone.satellite, gone.sensor, gone.id, gone.band)
            LIMIT 1 FOR UPDATE) AS present (place)))
$$;

-- The path ends in SCENE_LEVEL.json.
CREATE OR REPLACE FUNCTION remove_record(scene_name text, scene_level text) RETURNS void LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    DELETE FROM scene WHERE name = scene_name AND level = scene_level
$$;

INSERT INTO privilege VALUES
    ('reader', 'SELECT ON complete_index, processing, supersession'),
    ('worker', 'INSERT ON complete_index');

INSERT INTO privilege
SELECT 'worker', 'EXECUTE ON FUNCTION ' || unnest(ARRAY['index_processings', 'remove_entries',
                                                        'remove_record']);
