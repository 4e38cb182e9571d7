-- What becomes of a job when its attempt ends. Only report_jobs is for calling.

CREATE OR REPLACE FUNCTION unblock_jobs(ended bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    waiting bigint[];
BEGIN
    WITH met AS (DELETE FROM job_need WHERE needed = ANY (ended) RETURNING job)
    SELECT array_agg(job) INTO waiting FROM met;
    IF waiting IS NOT NULL THEN
        UPDATE job SET state = 'ready', ready_at = now()
        WHERE id = ANY (waiting) AND state = 'blocked'
          AND NOT EXISTS (SELECT FROM job_need WHERE job_need.job = job.id);
    END IF;
END
$$;

-- Whether a job of the lane's order has failed on the node lately, and has not failed for good.
CREATE OR REPLACE FUNCTION is_flaky_on(of_lane bigint, on_node integer) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM failure AS f JOIN lane AS l ON l.order_id = f.order_id AND l.id = of_lane
    WHERE f.node = on_node
      AND NOT EXISTS (SELECT FROM ended_job AS e
                      WHERE e.lane = l.id AND e.state = 'failed' AND product_of(l, e.subject) = f.product));

-- Warnings are of one kind if they differ only in their subject, which ends at the first colon, and
-- in words that hold digits. Once an order has very many kinds, further ones share the empty kind.
CREATE OR REPLACE FUNCTION count_warnings(reports report[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    most_kinds CONSTANT integer := 100;
BEGIN
    WITH warning AS (
        SELECT order_id, job, left(line[1], 1000) AS message,
               left(regexp_replace(regexp_replace(line[1], '^.*?: ', ''), '\S*[0-9]\S*', '#', 'g'), 200) AS kind
        FROM unnest(reports), regexp_matches(log, '\mwarning: *(\S.*)', 'gin') AS line
    ), known AS (
        SELECT order_id, array_agg(DISTINCT kind) AS kinds FROM order_warning
        WHERE order_id = ANY (ARRAY(SELECT order_id FROM warning)) GROUP BY 1)
    INSERT INTO order_warning AS w
    SELECT order_id, CASE WHEN cardinality(kinds) >= most_kinds AND kind <> ALL (kinds) THEN '' ELSE kind END,
           pg_backend_pid(), count(DISTINCT job), min(message)
    FROM warning LEFT JOIN known USING (order_id) GROUP BY 1, 2
    ON CONFLICT (order_id, kind, backend) DO UPDATE SET jobs = w.jobs + excluded.jobs;
END
$$;

-- Gives a node for each earlier failure that was not the job's fault, since it has now succeeded.
-- One that had failed here too shows nothing about the others. Nor does any job of an order whose
-- jobs fail here now and then, since its program is the likelier cause.
CREATE OR REPLACE FUNCTION complete_jobs(me worker, reports report[]) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT job FROM unnest(reports));
    completed job[];
BEGIN
    WITH gone AS (DELETE FROM job WHERE id = ANY (ids) AND NOT is_outdated RETURNING job)
    SELECT coalesce(array_agg(job), '{}') INTO completed FROM gone;
    IF cardinality(completed) < cardinality(ids) THEN
        UPDATE job SET state = 'ready', ready_at = now(), is_outdated = false WHERE id = ANY (ids);
    END IF;
    INSERT INTO ended_job (lane, subject, size, state, node, attempts, wait_seconds, seconds,
                           reference_seconds, peak_bytes, cost, log)
    SELECT lane, subject, size, 'done', me.node, failures + losses + 1,
           seconds_between(ready_at, claimed), seconds, reference_seconds, peak_bytes,
           seconds * me.cost / 3600,
           CASE WHEN r.log IS NULL THEN j.log ELSE log_with(j.log, log_line(me.node, r.log)) END
    FROM unnest(completed) AS j JOIN unnest(reports) AS r ON r.job = j.id;
    DELETE FROM fence WHERE product = ANY (ARRAY(SELECT product FROM unnest(reports)
                                                 WHERE outcome = 'made'));
    IF EXISTS (SELECT FROM unnest(reports) WHERE log IS NOT NULL) THEN
        PERFORM count_warnings(ARRAY(SELECT r FROM unnest(reports) AS r
                                     WHERE job IN (SELECT id FROM unnest(completed))));
    END IF;
    PERFORM unblock_jobs(ARRAY(SELECT id FROM unnest(completed)));
    RETURN ARRAY(SELECT blamed FROM unnest(completed), unnest(failed_on) AS blamed
                 WHERE me.node <> ALL (failed_on) AND NOT is_flaky_on(lane, me.node));
END
$$;

-- For a lease after a crash of the server, the workers that have yet to come back count too.
CREATE OR REPLACE FUNCTION others_can_run(of_lane bigint, nodes integer[]) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM able_worker WHERE lane = of_lane AND node <> ALL (nodes))
    OR (NOT EXISTS (SELECT FROM recovery WHERE noticed < now() - setting_interval('lease'))
        AND EXISTS (SELECT FROM worker WHERE state = 'live' AND node <> ALL (nodes)
                                         AND heartbeat < now() - setting_interval('lease')));

CREATE OR REPLACE FUNCTION with_member(nodes integer[], node integer) RETURNS integer[] LANGUAGE sql IMMUTABLE
RETURN array_remove(nodes, node) || node;

-- The job goes to a node where it has not failed, or else waits a little longer each time.
CREATE OR REPLACE FUNCTION retry_job(me worker, told report) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    first_pause CONSTANT interval := '0.25 seconds';
    most_doublings CONSTANT integer := 8;
    most_full_nodes CONSTANT integer := 3; -- with so many, it is the shared disk that is full
    is_full CONSTANT boolean := told.outcome = 'full';
    j job := (SELECT job FROM job WHERE id = told.job);
BEGIN
    INSERT INTO failure (node, order_id, product, log)
    VALUES (me.node, told.order_id, told.product, right(told.log, 2000));
    j.failed_on := with_member(j.failed_on, me.node);
    j.failures := j.failures + (NOT is_full)::int;
    j.excluded_nodes := CASE WHEN others_can_run(j.lane, j.failed_on) THEN j.failed_on END;
    IF is_full THEN
        j.full_on := with_member(j.full_on, me.node);
        IF cardinality(j.full_on) >= most_full_nodes OR NOT others_can_run(j.lane, j.full_on) THEN
            PERFORM pause_for_space(told.order_id, told.log);
            j.failed_on := ARRAY(SELECT unnest(j.failed_on) EXCEPT SELECT unnest(j.full_on));
            j.full_on := NULL;
        END IF;
        j.excluded_nodes := coalesce(CASE WHEN j.full_on IS NOT NULL THEN j.excluded_nodes END, j.full_on);
    END IF;
    UPDATE job
    SET state = 'ready', (failed_on, full_on, failures, excluded_nodes)
                       = (j.failed_on, j.full_on, j.failures, j.excluded_nodes),
        ready_at = now() + first_pause * CASE WHEN j.excluded_nodes IS NOT NULL OR is_full THEN 0
                                              ELSE 2 ^ least(j.failures - 1, most_doublings) END,
        log = log_with(log, log_line(me.node, coalesce(told.log, 'it failed')))
    WHERE id = j.id;
    IF j.failures > (SELECT retries FROM orders WHERE id = told.order_id) THEN
        PERFORM fail_jobs(ARRAY[j.id], me.node);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION pause_for_space(order_id bigint, cause text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE orders
    SET state = 'paused',
        reason = format('the archive''s disk is full; make room, then `tileorder resume %s`', id)
    WHERE id = order_id AND state = 'active';
    IF FOUND THEN
        PERFORM raise_notice('paused', order_id::text, coalesce(cause, 'the disk is full'));
    END IF;
END
$$;

-- For a job that found something missing, or that was handed back.
CREATE OR REPLACE FUNCTION defer_job(me worker, told report) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    most_deferrals CONSTANT integer := 20;
    count integer;
BEGIN
    UPDATE job
    SET state = 'ready', deferrals = deferrals + (told.outcome = 'needs')::int,
        ready_at = CASE told.outcome WHEN 'later' THEN now() + interval '1 second' ELSE ready_at END
    WHERE id = told.job RETURNING deferrals INTO count;
    IF count > most_deferrals THEN
        UPDATE job SET log = log_with(log, log_line(me.node, 'what it needs is stale each time that'
            ' it has been made; check that all nodes have the same plug-ins and archive'))
        WHERE id = told.job;
        PERFORM fail_jobs(ARRAY[told.job], me.node);
    END IF;
END
$$;

-- Gives the nodes that have new errors, for the caller to judge.
CREATE OR REPLACE FUNCTION record_results(me worker, successes bigint, blamed integer[], new_correction float8)
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    kept CONSTANT integer := 100; -- HEALTH_MAX_RESULTS
    suspects json;
BEGIN
    IF cardinality(blamed) > 0 THEN
        PERFORM FROM node WHERE id = ANY (blamed || me.node) ORDER BY id FOR NO KEY UPDATE;
        WITH marked AS (
            UPDATE node
            SET results = right(results || repeat('1', cardinality(array_positions(blamed, id))), kept)
            WHERE id = ANY (blamed) AND NOT is_bad RETURNING name, results)
        SELECT json_agg(marked) INTO suspects FROM marked;
    END IF;
    IF successes > 0 THEN
        UPDATE node SET results = right(results || repeat('0', least(successes, kept)::int), kept),
                        correction = coalesce(new_correction, correction)
        WHERE id = me.node;
    END IF;
    RETURN coalesce(suspects, '[]');
END
$$;

-- Ends the attempts that the worker still holds, and gives their results. A second copy that has
-- not won has no say.
CREATE OR REPLACE FUNCTION end_attempts(me worker, results result[]) RETURNS report[] LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[] := ARRAY(SELECT attempt FROM unnest(results));
    is_plain boolean := NOT EXISTS (SELECT FROM unnest(results)
                                    WHERE outcome NOT IN ('made', 'fresh') OR graph IS NOT NULL);
    reports report[];
BEGIN
    -- Workers need not take turns at an order whose jobs are independent.
    PERFORM lock_order(order_id, is_plain AND NOT EXISTS (
        SELECT FROM lane WHERE lane.order_id = touched.order_id AND depth > 0))
    FROM (SELECT DISTINCT (SELECT order_id FROM lane WHERE id = attempt.lane) AS order_id
          FROM attempt WHERE id = ANY (ids) ORDER BY 1) AS touched;
    WITH gone AS (DELETE FROM attempt WHERE id = ANY (ids) AND worker = me.id RETURNING *)
    SELECT array_agg((job, (SELECT order_id FROM lane WHERE id = gone.lane), product, claimed,
                      outcome, seconds, reference_seconds, peak_bytes, log, entries, graph)::report)
    INTO reports FROM gone JOIN unnest(results) AS r ON r.attempt = gone.id WHERE NOT is_copy;
    DELETE FROM attempt WHERE product = ANY (ARRAY(SELECT product FROM unnest(reports))) AND is_copy;
    IF FOUND THEN
        NOTIFY decitile_worker;
    END IF;
    RETURN reports;
END
$$;

CREATE OR REPLACE FUNCTION apply_results(me worker, results result[], batch json) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
    reports report[] := end_attempts(me, results);
    done report[] := ARRAY(SELECT r FROM unnest(reports) AS r WHERE outcome IN ('made', 'fresh'));
    tiles json := (SELECT json_agg(entry) FROM unnest(done), json_array_elements(entries) AS entry);
    blamed integer[];
    told report;
BEGIN
    PERFORM drop_unreported_layers(done);
    IF tiles IS NOT NULL THEN
        PERFORM index_entries(batch -> 'collections', tiles);
    END IF;
    IF cardinality(done) > 0 THEN
        blamed := complete_jobs(me, done);
    END IF;
    FOR told IN SELECT * FROM unnest(reports)
                WHERE outcome NOT IN ('made', 'fresh') OR graph IS NOT NULL LOOP
        IF told.outcome IN ('failed', 'full') THEN
            PERFORM retry_job(me, told);
        ELSIF told.outcome NOT IN ('made', 'fresh') THEN
            PERFORM defer_job(me, told);
        END IF;
        IF told.graph IS NOT NULL THEN
            PERFORM add_jobs(told.order_id, told.graph -> 'lanes', told.graph -> 'jobs',
                             coalesce(told.graph -> 'needs', '[]'), told.claimed);
        END IF;
    END LOOP;
    PERFORM settle_order(order_id)
    FROM (SELECT DISTINCT order_id FROM unnest(reports) ORDER BY 1) AS touched;
    RETURN record_results(me, (SELECT count(*) FROM unnest(done) WHERE outcome = 'made'), blamed,
                          (batch ->> 'correction')::float8);
END
$$;

-- A result that cannot be stored fails its own job, and does not hold up the others for ever.
CREATE OR REPLACE FUNCTION apply_or_fail(me worker, one result, batch json) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
    RETURN apply_results(me, ARRAY[one], batch);
EXCEPTION WHEN data_exception OR integrity_constraint_violation OR program_limit_exceeded
               OR cardinality_violation OR raise_exception THEN
    RETURN apply_results(me, ARRAY[(one.attempt, 'failed', NULL, NULL, NULL,
        'the catalogue cannot store its result: ' || SQLERRM, NULL, NULL)::result], batch);
END
$$;

-- `batch` holds `results`, the `collections` of their entries, and the node's `correction`.
-- Results of attempts that have moved on, or that were reported before, are dropped.
CREATE OR REPLACE FUNCTION report_jobs(of_token uuid, batch json) RETURNS json LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    me worker := hold_worker(of_token);
    results result[] := ARRAY(
        SELECT r FROM json_populate_recordset(NULL::result, batch -> 'results') AS r);
BEGIN
    RETURN apply_results(me, results, batch);
EXCEPTION WHEN data_exception OR integrity_constraint_violation OR program_limit_exceeded
               OR cardinality_violation OR raise_exception THEN
    RETURN (SELECT coalesce(json_agg(suspect), '[]')
            FROM unnest(results) AS one, json_array_elements(apply_or_fail(me, one, batch)) AS suspect);
END
$$;

-- A cell's job reports every layer that has a file, so any other entry of its product is stale.
CREATE OR REPLACE FUNCTION drop_unreported_layers(done report[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH of_cell AS MATERIALIZED (
        SELECT split_part(product, '/', 1) AS collection, split_part(product, '/', 2) AS subject,
               entries
        FROM unnest(done)
        WHERE entries IS NOT NULL AND product ~ '^[^/]+/[^/]+_[0-9]{8}_[^/_]+_._[0-9]+_[0-9]+$'
    ), stale AS MATERIALIZED (
        SELECT t.* FROM of_cell, tiles_of(of_cell.collection, subject) AS t
        WHERE band NOT IN (SELECT entry ->> 'band' FROM json_array_elements(entries) AS entry))
    DELETE FROM tile AS t USING stale AS s
    WHERE (t.collection, t.level, t.grid_row, t.grid_column, t.day, t.satellite, t.sensor, t.id, t.band)
        = (s.collection, s.level, s.grid_row, s.grid_column, s.day, s.satellite, s.sensor, s.id, s.band);
END
$$;

INSERT INTO privilege VALUES ('worker', 'EXECUTE ON FUNCTION report_jobs');
