-- What anyone who may read the catalogue can learn of an order.

-- Why no worker takes a lane's ready jobs; null if one would.
CREATE OR REPLACE FUNCTION lane_obstacle(l lane_progress, wanted_tags text[]) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT CASE
        WHEN count(*) = 0
            THEN format('no worker is running; start `tilework`, or `tileorder wait --work %s`', l.order_id)
        WHEN NOT bool_or(takes_jobs) THEN 'every node is draining or bad; see `tilenode list`'
        WHEN NOT bool_or(takes_jobs AND tags @> wanted_tags)
            THEN 'no worker has the tags ' || array_to_string(wanted_tags, ',')
        WHEN code_obstacle(l.id) IS NOT NULL THEN code_obstacle(l.id)
        WHEN NOT bool_or(is_able)
            THEN format('no worker%s has %s', CASE WHEN wanted_tags <> '{}' THEN ' with its tags' END,
                        array_to_string(without_code(l.requires), ', '))
        WHEN NOT bool_or(is_able AND memory_bytes >= greatest(l.peak_bytes, l.memory_bytes, 0))
            THEN format('no worker has the %s of memory that a job of %s needs',
                        pg_size_pretty(greatest(l.peak_bytes, l.memory_bytes)::bigint), l.collection)
        WHEN bool_and(is_backing_off) FILTER (WHERE is_able)
            THEN 'other programs keep the nodes busy; see the setting busy'
    END
    FROM (SELECT *, takes_jobs AND tags @> wanted_tags AND algorithms @> l.requires AS is_able
          FROM live_worker WHERE coalesce(only_order, l.order_id) = l.order_id) AS w);

-- What holds up a federated order.
CREATE OR REPLACE FUNCTION site_obstacle(of_order bigint) RETURNS text LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    SELECT CASE WHEN NOT site_agent_runs() THEN 'its site has no agent; start `tilesite run`'
                ELSE string_agg(DISTINCT why, '; ') END
    FROM lane JOIN site_lane AS s ON s.lane = lane.id, LATERAL (
        SELECT CASE WHEN EXISTS (SELECT FROM site_job WHERE site_job.lane = s.lane AND part IS NULL)
                    THEN s.obstacle END
        UNION ALL
        SELECT obstacle FROM site_part
        WHERE site_part.lane = s.lane AND EXISTS (SELECT FROM site_job WHERE part = token)) AS known (why)
    WHERE order_id = of_order HAVING count(*) > 0
$$;

-- Null for an order that has ended, or that nothing holds up.
CREATE OR REPLACE FUNCTION why_waiting(o order_progress) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN o.ended IS NULL THEN coalesce(
    o.reason,
    CASE o.state WHEN 'paused' THEN format('it is paused until `tileorder resume %s`', o.id) END,
    site_obstacle(o.id),
    (SELECT min(lane_obstacle(l, o.tags)) FROM lane_progress AS l WHERE order_id = o.id AND ready > 0),
    (SELECT 'the worker that ran its jobs has fallen silent; the next worker takes them over'
     FROM abandoned_job WHERE order_id = o.id LIMIT 1),
    (SELECT 'it has left jobs to ' || string_agg(
                format('order %s%s', id, CASE state WHEN 'paused' THEN ', which is paused' END),
                ' and ' ORDER BY id)
     FROM order_wait JOIN orders ON id = awaited WHERE order_id = o.id),
    (SELECT 'the workers are busy with other orders' FROM attempt WHERE o.running = 0 LIMIT 1)) END;

-- As a user would say it: "lai@1 mask=none", or "cut, then ndvi@1".
CREATE OR REPLACE FUNCTION request_summary(request jsonb) RETURNS text LANGUAGE sql STABLE
RETURN concat_ws(', then ', CASE WHEN request ? 'cut' THEN 'cut' END, nullif(concat_ws(' ',
    request ->> 'algorithm',
    (SELECT string_agg(key || '=' || value, ' ') FROM jsonb_each_text(request -> 'parameters')),
    (SELECT string_agg(key || '=' || request_text(key, value), ' ')
     FROM jsonb_each(request -> 'sweep'))), ''));

CREATE OR REPLACE VIEW order_status AS
SELECT id, state, total, queued, running, done, failed, cancelled, ran,
       (SELECT coalesce(sum(count), 0) FROM existing_target WHERE order_id = o.id)
           AS already_made,
       (SELECT coalesce(sum(cardinality(subjects)), 0) FROM delegated_target JOIN lane ON lane.id = lane
        WHERE order_id = o.id) AS left_to_others,
       why_waiting(o) AS waiting, CASE WHEN ended IS NOT NULL THEN reason END AS reason, name, owner,
       account, request_summary(request) AS summary,
       ARRAY(SELECT collection FROM lane WHERE order_id = o.id AND kind = 'cell' AND depth = 0
             UNION SELECT collection FROM existing_target WHERE order_id = o.id ORDER BY 1) AS collections,
       priority, deadline, tags, retries, CASE WHEN least_cost THEN 'cost' ELSE 'time' END AS least,
       submitted, started, ended, seconds AS core_seconds, cost,
       array_to_json(ARRAY(
           SELECT json_build_object('jobs', sum(jobs), 'example', min(example)) FROM order_warning
           WHERE order_id = o.id GROUP BY kind ORDER BY sum(jobs) DESC, kind LIMIT 20))::jsonb AS warnings
FROM order_progress AS o;

CREATE OR REPLACE VIEW job_status AS
SELECT order_id, collection, subject, CASE j.state WHEN 'ready' THEN 'queued' ELSE j.state END AS state,
       node.name AS node, attempts, seconds, peak_bytes, ended, log
FROM (SELECT lane, subject, state, node, attempts, seconds, peak_bytes, ended, log FROM ended_job
      UNION ALL
      SELECT job.lane, subject, job.state, worker.node, failures + losses + (a.id IS NOT NULL)::int,
             NULL, NULL, NULL, log
      FROM job LEFT JOIN attempt AS a ON a.job = job.id AND NOT is_copy
      LEFT JOIN worker ON worker.id = a.worker) AS j
JOIN lane ON lane.id = j.lane LEFT JOIN node ON node.id = j.node;

-- An order's first jobs are trimmed before its last, and even while it is open.
CREATE OR REPLACE FUNCTION has_trimmed_results(of_order bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM lane_progress AS l
               WHERE order_id = of_order AND kind = 'cell' AND depth = 0
                 AND done > (SELECT count(*) FROM ended_job WHERE lane = l.id AND state = 'done'));

-- The paths, below the archive's root, of the tiles that an order asked for and that are there.
CREATE OR REPLACE FUNCTION order_results(of_order bigint, only_new boolean DEFAULT false) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = decitile, pg_temp SET jit = off AS $$
BEGIN
    -- A part must not pass for the whole.
    IF (SELECT ended < now() - setting_interval('keep') FROM orders WHERE id = of_order)
       OR has_trimmed_results(of_order) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'the jobs of order %s are no longer kept; `tilefind` finds its tiles', of_order);
    END IF;
    PERFORM find_order(of_order);
    RETURN QUERY
    SELECT tile_path(t)
    FROM (SELECT collection, subject FROM lane JOIN ended_job ON lane = id
          WHERE order_id = of_order AND kind = 'cell' AND depth = 0 AND state = 'done'
            AND (seconds IS NOT NULL OR NOT only_new)
          UNION
          SELECT collection, unnest(subjects) FROM existing_target JOIN subject_set ON digest = ANY (digests)
          WHERE order_id = of_order AND (collection = 'tiles' OR NOT only_new)) AS target,
         tiles_of(target.collection, subject) AS t
    ORDER BY t.collection, level, grid_row, grid_column, day, satellite, sensor, id, band;
END
$$;

INSERT INTO privilege VALUES ('reader', 'SELECT ON order_status'), ('reader', 'SELECT ON job_status');
