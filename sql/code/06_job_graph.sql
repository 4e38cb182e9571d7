-- How an order's graph of jobs grows, shrinks and ends. These functions check no rights: others,
-- which do, call them. All but lock_order expect the order to be locked.

-- Whoever changes an order's graph locks it first, and several orders in the order of their ids.
CREATE OR REPLACE FUNCTION lock_order(order_id bigint, is_shared boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    space CONSTANT integer := 1869767794; -- "ordr" in ASCII
    key CONSTANT integer := order_id % 2147483647;
BEGIN
    IF is_shared THEN
        PERFORM pg_advisory_xact_lock_shared(space, key);
    ELSE
        PERFORM pg_advisory_xact_lock(space, key);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION raise_notice(event text, subject text, message text) RETURNS void LANGUAGE sql AS $$
    INSERT INTO notice (event, subject, message) VALUES (event, subject, message);
    NOTIFY decitile_worker;
$$;

CREATE OR REPLACE FUNCTION announce_order() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('decitile_order', json_build_object('id', new.id, 'state', new.state)::text);
    NOTIFY decitile_work;
    IF new.state IN ('paused', 'cancelled') THEN
        NOTIFY decitile_worker;
    END IF;
    RETURN NULL;
END
$$;

-- So that many small orders in turn get no more than one large one.
CREATE OR REPLACE FUNCTION charge_account() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO account AS a (name, recent_seconds)
    SELECT new.account, coalesce(sum(recent_seconds), 0) FROM lane_progress WHERE order_id = new.id
    ON CONFLICT (name) DO UPDATE
    SET recent_seconds = decayed(a.recent_seconds, a.touched, setting_number('half_life'))
                         + excluded.recent_seconds,
        touched = now();
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER charge AFTER UPDATE OF ended ON orders
FOR EACH ROW WHEN (old.ended IS NULL AND new.ended IS NOT NULL) EXECUTE FUNCTION charge_account();

CREATE OR REPLACE TRIGGER announce AFTER UPDATE OF state, priority, deadline, tags ON orders
FOR EACH ROW EXECUTE FUNCTION announce_order();

-- `spec` has the columns of `lane`, from kind to depth. An order has one lane for each kind and
-- collection. Past run times come from the latest lane like it.
CREATE OR REPLACE FUNCTION open_lane(for_order bigint, spec jsonb) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    given lane := jsonb_populate_record(NULL::lane, spec);
    past record;
BEGIN
    given.algorithm := coalesce(given.algorithm, '');
    SELECT id INTO given.id FROM lane
    WHERE order_id = for_order AND kind = given.kind AND collection = given.collection;
    IF FOUND THEN
        UPDATE lane SET depth = given.depth WHERE id = given.id AND depth BETWEEN 1 AND given.depth - 1;
        RETURN given.id;
    END IF;
    SELECT rate, measured_peak_bytes INTO past
    FROM (SELECT * FROM lane_progress WHERE algorithm = given.algorithm AND kind = given.kind
          ORDER BY id DESC LIMIT 50) AS latest
    WHERE ran > 0 ORDER BY collection = given.collection DESC, id DESC LIMIT 1;
    INSERT INTO lane (order_id, kind, collection, algorithm, version, settings, requires,
                      memory_bytes, depth, past_rate, past_peak_bytes)
    VALUES (for_order, given.kind, given.collection, given.algorithm, coalesce(given.version, 0),
            coalesce(given.settings, '{}'), coalesce(given.requires, '{}'), given.memory_bytes,
            coalesce(given.depth, 0), past.rate, past.measured_peak_bytes)
    RETURNING id INTO given.id;
    RETURN given.id;
END
$$;

-- Takes attempts from their workers, who may not notice for a long time.
CREATE OR REPLACE FUNCTION revoke_attempts(ids bigint[]) RETURNS void LANGUAGE sql AS $$
    WITH revoked AS (DELETE FROM attempt WHERE id = ANY (ids) RETURNING *)
    INSERT INTO fence (product, folder)
    SELECT product, token || '/' || revoked.id FROM revoked JOIN worker ON worker.id = worker
    ON CONFLICT DO NOTHING;
$$;

-- Ends jobs that no worker holds, and all that needs them.
CREATE OR REPLACE FUNCTION fail_jobs(ids bigint[], last_node integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    doomed bigint[];
    cause text;
BEGIN
    WITH RECURSIVE chain (id) AS (
        SELECT unnest(ids) UNION SELECT job FROM job_need JOIN chain ON needed = chain.id)
    SELECT array_agg(id) INTO doomed FROM chain;
    SELECT format('it needs %s/%s, which failed', collection, subject) INTO cause
    FROM job JOIN lane ON lane.id = lane WHERE job.id = ids[1];
    DELETE FROM job_need WHERE job = ANY (doomed);
    WITH gone AS (DELETE FROM job WHERE id = ANY (doomed) RETURNING *)
    INSERT INTO ended_job (lane, subject, size, state, node, attempts, log)
    SELECT lane, subject, size, 'failed', CASE WHEN id = ANY (ids) THEN last_node END,
           failures + losses, CASE WHEN id = ANY (ids) THEN log ELSE concat_ws(E'\n', log, cause) END
    FROM gone;
END
$$;

-- Makes ended jobs wait again, and takes them off the counts of ended jobs.
CREATE OR REPLACE FUNCTION revive_jobs(revived ended_job[]) RETURNS void LANGUAGE sql AS $$
    DELETE FROM ended_job WHERE (lane, subject) IN (SELECT lane, subject FROM unnest(revived));
    INSERT INTO job (lane, subject, size, log) SELECT lane, subject, size, log FROM unnest(revived);
    INSERT INTO job_count AS t (lane, backend, done, failed, cancelled)
    SELECT lane, pg_backend_pid(), -count(*) FILTER (WHERE state = 'done'),
           -count(*) FILTER (WHERE state = 'failed'), -count(*) FILTER (WHERE state = 'cancelled')
    FROM unnest(revived) GROUP BY lane
    ON CONFLICT (lane, backend) DO UPDATE
    SET done = t.done + excluded.done, failed = t.failed + excluded.failed,
        cancelled = t.cancelled + excluded.cancelled;
$$;

-- `lanes` is an array of open_lane's specs. `jobs` is one of {lane, subject, size, again}, whose
-- lane is a place in `lanes`; `needs` is one of [job, needed], by their places in `jobs`. Places
-- count from 0. A job that the order has is not added twice. One that it has done is done anew,
-- unless that was after `planned`. `again` says that the job's inputs have just changed, so that a
-- run under way is not enough. Adding to a job that has failed fails whatever needs it.
CREATE OR REPLACE FUNCTION add_jobs(for_order bigint, lanes jsonb, jobs jsonb, needs jsonb DEFAULT '[]',
                         planned timestamptz DEFAULT now())
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    lane_ids bigint[] := ARRAY(SELECT open_lane(for_order, value) FROM jsonb_array_elements(lanes));
    given new_job[] := ARRAY(
        SELECT (lane_ids[lane + 1], subject, coalesce(size, 1), coalesce(again, false))::new_job
        FROM jsonb_to_recordset(jobs) AS (lane integer, subject text, size real, again boolean));
    known jsonb;
    broken record;
BEGIN
    PERFORM revive_jobs(ARRAY(
        SELECT DISTINCT e FROM unnest(given) AS g JOIN ended_job AS e USING (lane, subject)
        WHERE state = 'done' AND (again OR ended <= planned)));
    UPDATE job SET is_outdated = true FROM unnest(given) AS g
    WHERE again AND (job.lane, job.subject) = (g.lane, g.subject) AND state = 'running';
    INSERT INTO job (lane, subject, size)
    SELECT lane, subject, size FROM unnest(given) AS g
    WHERE NOT EXISTS (SELECT FROM ended_job AS e WHERE (e.lane, e.subject) = (g.lane, g.subject))
    ON CONFLICT DO NOTHING;
    IF jsonb_array_length(needs) = 0 THEN
        RETURN;
    END IF;

    -- For each place: the id of a job that has not ended, or else how it ended.
    SELECT jsonb_agg(coalesce(
               (SELECT to_jsonb(id) FROM job WHERE (lane, subject) = (g.lane, g.subject)),
               (SELECT to_jsonb(state) FROM ended_job WHERE (lane, subject) = (g.lane, g.subject)))
           ORDER BY ordinality)
    INTO known FROM unnest(given) WITH ORDINALITY AS g;
    WITH edge AS (
        SELECT (known -> (value ->> 0)::int)::bigint AS job,
               (known -> (value ->> 1)::int)::bigint AS needed
        FROM jsonb_array_elements(needs)
        WHERE jsonb_typeof(known -> (value ->> 0)::int) = 'number'
          AND jsonb_typeof(known -> (value ->> 1)::int) = 'number'
    ), waiting AS (
        UPDATE job SET state = 'blocked'
        WHERE id = ANY (ARRAY(SELECT job FROM edge)) AND state <> 'running' RETURNING id)
    INSERT INTO job_need SELECT job, needed FROM edge WHERE job IN (SELECT id FROM waiting)
    ON CONFLICT DO NOTHING;

    FOR broken IN
        SELECT (known -> (value ->> 0)::int)::bigint AS job, given[(value ->> 1)::int + 1] AS need
        FROM jsonb_array_elements(needs)
        WHERE jsonb_typeof(known -> (value ->> 0)::int) = 'number'
          AND known ->> (value ->> 1)::int IN ('failed', 'cancelled')
    LOOP
        UPDATE job SET log = concat_ws(E'\n', log, format('it needs %s/%s, which failed',
            (SELECT collection FROM lane WHERE id = (broken.need).lane), (broken.need).subject))
        WHERE id = broken.job AND state <> 'running';
        IF FOUND THEN
            PERFORM fail_jobs(ARRAY[broken.job], NULL);
        END IF;
    END LOOP;
END
$$;

-- Ends all of an order's jobs, running or not. The caller sets the order's state.
CREATE OR REPLACE FUNCTION cancel_jobs(of_order bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    lanes bigint[] := ARRAY(SELECT id FROM lane WHERE order_id = of_order);
BEGIN
    DELETE FROM job_need USING job WHERE job.id = job_need.job AND lane = ANY (lanes);
    WITH gone AS (DELETE FROM job WHERE lane = ANY (lanes) RETURNING *)
    INSERT INTO ended_job (lane, subject, size, state, attempts, log)
    SELECT lane, subject, size, 'cancelled', failures + losses, log FROM gone;
    PERFORM revoke_attempts(ARRAY(SELECT id FROM attempt WHERE lane = ANY (lanes)));
END
$$;

-- Queues an order's failed and cancelled jobs again, and gives their number. They find their
-- needs anew. The caller sets the order's state.
CREATE OR REPLACE FUNCTION requeue_jobs(of_order bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    revived ended_job[] := ARRAY(SELECT e FROM ended_job AS e JOIN lane ON lane.id = e.lane
                                 WHERE order_id = of_order AND state <> 'done');
BEGIN
    PERFORM revive_jobs(revived);
    RETURN cardinality(revived);
END
$$;

-- Ends the order if nothing is left of it. This one needs no lock: of those who end its last
-- jobs at once, the last to get the order's row sees the others' work.
CREATE OR REPLACE FUNCTION settle_order(order_id bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    progress record;
    fault text;
BEGIN
    IF (SELECT sum(ready) FROM lane JOIN job_count ON lane = id
        WHERE lane.order_id = settle_order.order_id) > 0 THEN
        RETURN;
    END IF;
    PERFORM FROM orders WHERE id = order_id AND ended IS NULL AND NOT is_held FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    SELECT queued + running AS live, failed + cancelled AS lost, total INTO progress
    FROM order_progress WHERE id = order_id;
    IF progress.live = 0
       AND NOT EXISTS (SELECT FROM order_wait AS w WHERE w.order_id = settle_order.order_id) THEN
        SELECT CASE WHEN progress.lost > 0 THEN format('%s of %s jobs failed', progress.lost, progress.total)
                    WHEN unusable IS NULL OR has_trimmed_results(o.id) THEN NULL
                    WHEN NOT EXISTS (SELECT FROM order_results(o.id))
                    THEN 'its algorithm has no use for any of the tiles, such as ' || unusable END
        INTO fault FROM orders AS o WHERE id = order_id;
        UPDATE orders
        SET state = CASE WHEN fault IS NULL THEN 'done' ELSE 'failed' END, ended = now(), reason = fault
        WHERE id = order_id;
    END IF;
END
$$;
