-- A federated order is an ordinary one whose jobs the site's agent deals out in parts. They are
-- blocked until it does. Those of a part for another site then count as running, and end once their
-- tiles are here; those of a part for this site become ready once their inputs are.

CREATE OR REPLACE TRIGGER analyse_grown AFTER INSERT ON site_job REFERENCING NEW TABLE AS added
EXECUTE FUNCTION analyse_if_grown();

-- Also catches the jobs that `tileorder retry` brings back.
CREATE OR REPLACE FUNCTION hold_site_jobs() RETURNS trigger LANGUAGE plpgsql
SET search_path = decitile, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM site_lane) AND EXISTS (SELECT FROM site_lane JOIN new_jobs USING (lane)) THEN
        WITH held AS (
            UPDATE site_job AS s SET part = NULL, excluded_sites = '{}', failed_at = '{}' FROM new_jobs AS n
            WHERE (s.lane, s.subject) = (n.lane, n.subject) RETURNING n.id)
        UPDATE job SET state = 'blocked' WHERE id = ANY (ARRAY(SELECT id FROM held));
        NOTIFY decitile_order;
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER hold_inserted AFTER INSERT ON job REFERENCING NEW TABLE AS new_jobs
EXECUTE FUNCTION hold_site_jobs();

-- The plan has `lots`, rows of site_lot, and `lanes`, each {spec, code, jobs}. A job is a row of
-- site_job with its size. One whose inputs and product are here stays here.
CREATE OR REPLACE FUNCTION place_federated_order(request jsonb, plan json) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    placed CONSTANT bigint := open_own_order(request);
    me CONSTANT text := own_site();
    batch record;
    to_lane bigint;
BEGIN
    UPDATE orders SET request = orders.request - 'tiles' WHERE id = placed;
    INSERT INTO site_lot SELECT placed, name, sites, bands
    FROM json_populate_recordset(NULL::site_lot, plan -> 'lots');
    FOR batch IN SELECT * FROM json_to_recordset(plan -> 'lanes') AS (spec jsonb, code text, jobs json) LOOP
        to_lane := open_lane(placed, check_lane('{}', batch.spec));
        INSERT INTO site_lane VALUES (to_lane, batch.code);
        INSERT INTO site_job
        SELECT to_lane, subject,
               CASE WHEN lacks = '{}' AND EXISTS (SELECT FROM tiles_of(batch.spec ->> 'collection', subject))
                    THEN ARRAY[me] ELSE holders END,
               lacks,
               (SELECT coalesce(jsonb_agg(DISTINCT to_jsonb(sites)), '[]') FROM site_lot
                WHERE order_id = placed AND name = ANY (lacks)),
               bytes
        FROM json_populate_recordset(NULL::site_job, batch.jobs);
        PERFORM check_sizes(ARRAY(SELECT size FROM json_to_recordset(batch.jobs) AS (size real)));
        INSERT INTO job (lane, subject, size)
        SELECT to_lane, * FROM json_to_recordset(batch.jobs) AS (subject text, size real);
    END LOOP;
    PERFORM settle_order(placed);
    RETURN placed;
END
$$;

-- What another site is told of a lane, for a quote or a part.
CREATE OR REPLACE FUNCTION lane_terms(of_lane bigint) RETURNS jsonb LANGUAGE sql STABLE
RETURN (
    SELECT jsonb_build_object('collection', collection, 'code', code, 'request', jsonb_build_object(
               'algorithm', algorithm || '@' || version, 'parameters', settings, 'tags', tags,
               'priority', priority, 'retries', retries,
               'least', CASE WHEN least_cost THEN 'cost' ELSE 'time' END))
    FROM lane JOIN site_lane ON site_lane.lane = lane.id JOIN orders ON orders.id = order_id
    WHERE lane.id = of_lane);

-- The jobs that have no part, or that wait in one for a worker. `kind` is the same for all that
-- the same sites could run.
CREATE OR REPLACE VIEW movable_job AS
SELECT job.id, s.lane, s.subject, bytes, p.site AS stalled_at,
       jsonb_build_object('holders', holders, 'sources', sources, 'excluded_sites', s.excluded_sites,
                          'has_failed', failed_at <> '{}', 'stalled_at', p.site) AS kind
FROM site_job AS s JOIN job USING (lane, subject) LEFT JOIN site_part AS p ON token = part
WHERE part IS NULL OR is_stalled AND (job.state = 'ready' OR p.site <> (SELECT own_site()));

-- All that is needed to deal those jobs out, for one order or for all. The nearest sites come
-- first, and so win a tie.
CREATE OR REPLACE FUNCTION view_dealing(of_order bigint) RETURNS json LANGUAGE sql STABLE
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    SELECT json_build_object(
        'self', own_site(),
        'sites', (SELECT json_object_agg(name, json_build_object(
                             'state', state, 'speed', bytes_per_second,
                             'parts', (SELECT count(*) FROM site_part WHERE site = name AND NOT is_stalled
                                       AND EXISTS (SELECT FROM site_job WHERE part = token)))
                             ORDER BY site.hops, name)
                  FROM site_status LEFT JOIN site USING (name)),
        'lanes', json_agg(json_build_object(
            'id', lane.id, 'order', order_id, 'terms', lane_terms(lane.id), 'least_cost', least_cost,
            'seconds_left', seconds_between(now(), deadline), 'groups', job_groups,
            'offer', site_offer(to_jsonb(lane.*), to_jsonb(tags), order_id))
            ORDER BY priority DESC, lane.id))
    FROM orders JOIN lane ON order_id = orders.id JOIN site_lane ON site_lane.lane = lane.id, LATERAL (
        SELECT json_agg(job_group ORDER BY jsonb_array_length(kind -> 'holders'), kind) AS job_groups
        FROM (SELECT kind, count(*) AS jobs, avg(bytes) AS bytes FROM movable_job
              WHERE movable_job.lane = lane.id GROUP BY kind) AS job_group) AS movable
    WHERE ended IS NULL AND state = 'active' AND orders.id = coalesce(of_order, orders.id)
      AND job_groups IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION lock_lane(of_lane bigint) RETURNS void LANGUAGE sql
RETURN (SELECT lock_order(order_id) FROM lane WHERE id = of_lane);

-- `deal` is {lane, kind, site, sizes}, with the number of jobs for each new part.
CREATE OR REPLACE FUNCTION deal_parts(deal jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    of_lane CONSTANT bigint := deal ->> 'lane';
    ids bigint[];
    job_count integer;
    new_token uuid;
BEGIN
    PERFORM lock_lane(of_lane);
    ids := ARRAY(SELECT id FROM movable_job WHERE lane = of_lane AND kind = deal -> 'kind' ORDER BY subject
                 LIMIT (SELECT sum(value::integer) FROM jsonb_array_elements(deal -> 'sizes')));
    FOR job_count IN SELECT jsonb_array_elements(deal -> 'sizes')::integer LOOP
        INSERT INTO site_part (lane, site) VALUES (of_lane, deal ->> 'site') RETURNING token INTO new_token;
        -- A worker here may have claimed one meanwhile.
        WITH moved AS (
            UPDATE job SET state = CASE deal ->> 'site' WHEN own_site() THEN 'blocked' ELSE 'running' END
            WHERE id = ANY (ids[:job_count])
              AND (state <> 'running' OR deal #>> '{kind,stalled_at}' <> own_site()) RETURNING subject)
        UPDATE site_job SET part = new_token FROM moved
        WHERE lane = of_lane AND site_job.subject = moved.subject;
        ids := ids[job_count + 1:];
    END LOOP;
END
$$;

-- For jobs that have failed at a site, and that no other can run now.
CREATE OR REPLACE FUNCTION give_up_jobs(deal jsonb) RETURNS void LANGUAGE sql AS $$
    SELECT lock_lane((deal ->> 'lane')::bigint);
    SELECT fail_jobs(ARRAY(SELECT id FROM movable_job
                           WHERE lane = (deal ->> 'lane')::bigint AND kind = deal -> 'kind'), NULL);
    SELECT settle_order(order_id) FROM lane WHERE id = (deal ->> 'lane')::bigint;
$$;

-- Takes jobs out of their part, to be dealt again: the subjects for which `logs` has a line, or if
-- that is null all, with `line`. `verdict` is failed or refused if the site is not to get them
-- again.
CREATE OR REPLACE FUNCTION recall_jobs(of_token uuid, logs jsonb, line text, verdict text) RETURNS void
LANGUAGE sql AS $$
    SELECT lock_lane(lane) FROM site_part WHERE token = of_token;
    WITH recalled AS (
        UPDATE site_job AS s
        SET part = NULL, excluded_sites = CASE WHEN verdict IS NULL THEN excluded_sites ELSE excluded_sites || site END,
            failed_at = CASE WHEN verdict = 'failed' THEN failed_at || site ELSE failed_at END
        FROM site_part WHERE token = of_token AND part = token AND (logs IS NULL OR logs ? subject)
        RETURNING s.lane, subject, site)
    UPDATE job
    SET state = 'blocked', failures = failures + (verdict IS NOT DISTINCT FROM 'failed')::integer,
        log = log_with(log, format('site %s: %s', site, coalesce(logs ->> r.subject, line)))
    FROM recalled AS r WHERE (job.lane, job.subject) = (r.lane, r.subject);
$$;

-- `done` is as follow_guest_part gives it, for the subjects whose tiles are now here.
CREATE OR REPLACE FUNCTION complete_site_jobs(of_token uuid, done jsonb) RETURNS void LANGUAGE sql AS $$
    SELECT lock_lane(lane) FROM site_part WHERE token = of_token;
    WITH gone AS (
        DELETE FROM job USING site_job AS s
        WHERE part = of_token AND (job.lane, job.subject) = (s.lane, s.subject) AND done ? s.subject
        RETURNING job.*)
    INSERT INTO ended_job (lane, subject, size, state, attempts, seconds, cost, log)
    SELECT gone.lane, subject, size, 'done', failures + 1, (done -> subject ->> 'seconds')::real,
           (done -> subject ->> 'cost')::real, log_with(log, format('site %s: done', site))
    FROM gone, site_part WHERE token = of_token;
    SELECT settle_order(order_id) FROM site_part JOIN lane ON lane.id = lane WHERE token = of_token;
$$;

-- A failure counts against a site once the job has succeeded elsewhere, which also gives a job with
-- a known result to try that site with.
CREATE OR REPLACE FUNCTION close_site_jobs() RETURNS void LANGUAGE sql AS $$
    WITH done AS (
        DELETE FROM site_job AS s USING site_part, ended_job AS e
        WHERE part = token AND (e.lane, e.subject) = (s.lane, s.subject) AND e.state = 'done'
        RETURNING s.*, site
    ), news AS (
        SELECT site, true AS is_done, NULL AS reference FROM done
        UNION ALL
        SELECT unnest(failed_at), false, lane_terms(done.lane) || jsonb_build_object(
                   'token', gen_random_uuid(), 'subjects', jsonb_build_object(subject, 1),
                   'bands', (SELECT jsonb_object_agg(result_key(t, subject), checksum)
                             FROM tiles_of(collection, subject) AS t))
        FROM done JOIN lane ON lane.id = done.lane)
    UPDATE site SET new_done = new_done + dones, new_failed = new_failed + faults,
                    reference = coalesce(latest, reference)
    FROM (SELECT site, count(*) FILTER (WHERE is_done) AS dones,
                 count(*) FILTER (WHERE NOT is_done) AS faults,
                 (array_agg(reference) FILTER (WHERE NOT is_done))[1] AS latest
          FROM news GROUP BY site) AS sums
    WHERE name = sums.site AND name <> own_site();

    UPDATE site_job AS s SET part = NULL FROM site_part, ended_job AS e
    WHERE part = token AND (e.lane, e.subject) = (s.lane, s.subject) AND e.state <> 'done';
$$;

-- The first step of each round. Gives the parts that need a question or a fetch; one for another
-- site that has no subjects left is to be cancelled there.
CREATE OR REPLACE FUNCTION review_site_parts() RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    me CONSTANT text := own_site();
    long_ago CONSTANT timestamptz := now() - greatest(setting_interval('keep'), '7 days');
BEGIN
    PERFORM close_site_jobs();
    PERFORM recall_jobs(token, NULL, 'it is ' || coalesce(state, 'no longer linked'), NULL)
    FROM (SELECT token, state FROM site_part LEFT JOIN site_status ON name = site
          WHERE site <> me AND state IS DISTINCT FROM 'alive'
            AND EXISTS (SELECT FROM site_job WHERE part = token) ORDER BY lane) AS lost;
    DELETE FROM site_part WHERE (site = me OR site NOT IN (SELECT name FROM site))
                            AND NOT EXISTS (SELECT FROM site_job WHERE part = token);
    UPDATE site_part AS p SET is_stalled = NOT is_stalled
    WHERE site = me AND is_stalled = EXISTS (SELECT FROM able_worker WHERE lane = p.lane);
    WITH closed AS (
        DELETE FROM site_lane AS s USING lane, orders
        WHERE lane.id = s.lane AND orders.id = order_id AND (state = 'done' OR ended < long_ago)
          AND NOT EXISTS (SELECT FROM site_part WHERE site_part.lane = s.lane) RETURNING order_id)
    DELETE FROM site_lot WHERE order_id = ANY (ARRAY(SELECT order_id FROM closed));
    RETURN (
        SELECT json_agg(json_build_object('site', site, 'is_here', site = me, 'terms',
                   lane_terms(p.lane) || jsonb_build_object('token', token, 'subjects', subjects,
                                                            'is_paused', orders.state = 'paused'))
                   ORDER BY placed)
        FROM site_part AS p JOIN lane ON lane.id = p.lane JOIN orders ON orders.id = order_id, LATERAL (
            SELECT jsonb_object_agg(subject, size) AS subjects,
                   bool_or(job.state = 'blocked' AND NOT EXISTS (
                       SELECT FROM job_need WHERE job_need.job = job.id)) AS awaits_inputs
            FROM site_job JOIN job USING (lane, subject) WHERE part = token) AS jobs
        WHERE CASE WHEN site = me THEN awaits_inputs AND orders.state = 'active'
                   ELSE site IN (SELECT name FROM site WHERE hops IS NOT NULL) END);
END
$$;

-- For a part that runs here: the files that its jobs lack, and the sites that have each.
CREATE OR REPLACE FUNCTION part_inputs(of_token uuid) RETURNS json LANGUAGE sql STABLE
RETURN (
    SELECT json_agg(json_build_object('subject', subject, 'lots', (
        SELECT json_agg(json_build_object('sites', sites, 'keys', ARRAY(
                   SELECT format('tiles/%s-%s.tif', name, band) FROM unnest(bands) AS band)))
        FROM site_lot WHERE site_lot.order_id = lane.order_id AND name = ANY (lacks))))
    FROM site_job JOIN lane ON lane.id = site_job.lane WHERE part = of_token);

-- `outcomes` has true for each subject whose inputs are here, and a message if they cannot be had.
CREATE OR REPLACE FUNCTION start_site_jobs(of_token uuid, outcomes jsonb) RETURNS void LANGUAGE sql AS $$
    SELECT lock_lane(lane) FROM site_part WHERE token = of_token;
    WITH waiting AS (
        SELECT id, outcomes -> subject = 'true' AS can_start, outcomes ->> subject AS fault
        FROM site_job JOIN job USING (lane, subject)
        WHERE part = of_token AND outcomes ? subject AND state = 'blocked'
          AND NOT EXISTS (SELECT FROM job_need WHERE job_need.job = job.id))
    UPDATE job SET state = CASE WHEN can_start THEN 'ready' ELSE state END, ready_at = now(),
                   log = CASE WHEN can_start THEN log ELSE log_with(log, fault) END
    FROM waiting WHERE job.id = waiting.id;
    SELECT fail_jobs(ARRAY(SELECT id FROM site_job JOIN job USING (lane, subject)
                           WHERE part = of_token AND state = 'blocked'
                             AND jsonb_typeof(outcomes -> subject) = 'string'), NULL);
    SELECT settle_order(order_id) FROM site_part JOIN lane ON lane.id = lane WHERE token = of_token;
$$;

-- `answer` is the site's to its reference job. Whatever the verdict, the next is a new part.
CREATE OR REPLACE FUNCTION judge_reference(accused text, answer jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    known jsonb := (SELECT reference FROM site WHERE name = accused);
    made jsonb := answer -> 'done' -> jsonb_object_keys(known -> 'subjects');
BEGIN
    IF made -> 'bands' = known -> 'bands' THEN
        PERFORM readmit_site(accused, 'its reference job gave the right tiles');
    ELSIF made IS NOT NULL OR answer ? 'error' OR jsonb_typeof(answer -> 'failed') = 'object' THEN
        UPDATE site SET tested = now(), reference = known || jsonb_build_object('token', gen_random_uuid())
        WHERE name = accused;
    END IF;
END
$$;

INSERT INTO privilege VALUES
    ('submitter', 'EXECUTE ON FUNCTION place_federated_order'),
    ('submitter', 'EXECUTE ON FUNCTION view_dealing'), ('reader', 'EXECUTE ON FUNCTION site_obstacle');
