-- Placing an order. SQL knows no manifests, so a program works out its plan: tileorder, or else a
-- worker, as the order's first job.

CREATE OR REPLACE FUNCTION is_administrator() RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT pg_has_role(session_user, relowner, 'MEMBER') FROM pg_catalog.pg_class
        WHERE oid = 'orders'::regclass);

-- The row that a checked request would get, less its id.
CREATE OR REPLACE FUNCTION order_of(request jsonb) RETURNS orders LANGUAGE sql STABLE
RETURN jsonb_populate_record(NULL::orders, jsonb_build_object(
    'name', coalesce(request ->> 'name', ''), 'owner', session_user,
    'account', coalesce(request ->> 'account', session_user),
    'priority', coalesce(request ->> 'priority', '0'),
    'deadline', deadline_of(request ->> 'deadline'), 'tags', coalesce(request -> 'tags', '[]'),
    'retries', coalesce(request ->> 'retries', '3'),
    'least_cost', request @> '{"least": "cost"}'));

-- Checks the request, and no rights.
CREATE OR REPLACE FUNCTION open_order(given jsonb, for_owner text, for_account text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    checked CONSTANT jsonb := check_request(given);
    placed orders := order_of(checked);
BEGIN
    IF checked -> 'cut_options' ? 'force' AND NOT is_administrator() THEN
        RAISE insufficient_privilege
        USING MESSAGE = 'force replaces tiles that others use; ask the administrator';
    END IF;
    IF checked -> 'cut_options' ? 'id' AND NOT is_administrator() THEN
        RAISE insufficient_privilege
            USING MESSAGE = 'an id can stand in for ancillary data that others use; ask the administrator';
    END IF;
    INSERT INTO orders (name, owner, account, request, priority, deadline, tags, retries, least_cost)
    VALUES (placed.name, for_owner, for_account, checked, placed.priority, placed.deadline,
            placed.tags, placed.retries, placed.least_cost)
    RETURNING id INTO placed.id;
    PERFORM trim_existing_targets();
    RETURN placed.id;
END
$$;

-- The administrator may place an order on another's behalf.
CREATE OR REPLACE FUNCTION open_own_order(request jsonb) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    payer CONSTANT text := coalesce(btrim(request ->> 'account'), session_user);
BEGIN
    IF payer <> session_user AND NOT is_administrator() THEN
        RAISE insufficient_privilege USING MESSAGE = 'only the administrator may name another account';
    END IF;
    RETURN open_order(request, session_user, payer);
END
$$;

-- Leaves the planning to a worker that has the algorithm. Gives the id again.
CREATE OR REPLACE FUNCTION defer_order(order_id bigint) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO job (lane, subject)
    SELECT open_lane(id, jsonb_build_object('kind', 'expand', 'collection', 'order',
               'requires', jsonb_path_query_array(request, '$.algorithm'))), 'plan'
    FROM orders WHERE id = order_id;
    RETURN order_id;
END
$$;

CREATE OR REPLACE FUNCTION submit_order(request jsonb) RETURNS bigint LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp
RETURN defer_order(open_own_order(request));

-- All that a cut job needs to know.
CREATE OR REPLACE FUNCTION cut_settings(request jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN (SELECT jsonb_object_agg(key, value) FROM jsonb_each(request)
        WHERE key IN ('cut_options', 'algorithm', 'parameters', 'sweep'));

-- What a planner needs to know of its targets, by their places from 1: whether each can be left to an
-- earlier order, and if not, what the index has of it. `of_order` is null before it is placed.
CREATE OR REPLACE FUNCTION target_states(request jsonb, of_order bigint, spec jsonb, subjects text[])
RETURNS TABLE (place bigint, awaited bigint, tiles bigint, fingerprint text)
LANGUAGE plpgsql STABLE SET search_path = decitile, pg_temp AS $$
#variable_conflict use_column
DECLARE
    mine orders := coalesce((SELECT o FROM orders AS o WHERE id = of_order), order_of(request));
    wanted lane := jsonb_populate_record(NULL::lane, spec);
BEGIN
    wanted.settings := cut_settings(request);
    RETURN QUERY SELECT *, 0::bigint, NULL FROM queued_ahead(mine, wanted, subjects);
    IF wanted.kind = 'cell' AND EXISTS (SELECT FROM collection WHERE name = wanted.collection) THEN
        RETURN QUERY
        SELECT ordinality, NULL::bigint, indexed.*
        FROM unnest(subjects) WITH ORDINALITY AS subject, LATERAL (
            SELECT count(*), CASE WHEN min(fingerprint) = max(fingerprint) THEN min(fingerprint) END
            FROM tiles_of(wanted.collection, subject) HAVING count(*) > 0) AS indexed;
    END IF;
END
$$;

-- A submitter may have written the plan. Workers refuse a lane that is not what their own copy of
-- the algorithm gives, and a subject that is not a name.
CREATE OR REPLACE FUNCTION check_lane(request jsonb, spec jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    given lane := jsonb_populate_record(NULL::lane, spec);
BEGIN
    IF (given.depth BETWEEN 0 AND 1000 AND coalesce(given.memory_bytes, 0) BETWEEN 0 AND 1e18
        AND array_to_string(given.requires, ' ', '?') ~ '^[A-Za-z0-9_@# ]*$'
        AND octet_length(spec::text) < 1e6
        AND CASE WHEN given.kind = 'cut' THEN request ? 'cut'
                 ELSE given.kind IN ('cell', 'scene') AND given.algorithm ~ '^[A-Za-z0-9_]{1,39}$'
                      AND given.collection ~ '^[A-Za-z0-9_]{1,39}-[0-9]{1,18}(-[0-9a-f]{8})?$'
                      AND jsonb_typeof(coalesce(given.settings, '{}')) = 'object'
                      AND NOT coalesce(given.settings, '{}') @? 'strict $.* ? (@.type() != "string")' END)
       IS NOT TRUE THEN
        PERFORM refuse('%s: not a lane that this order may have', spec::text);
    END IF;
    RETURN CASE WHEN given.kind <> 'cut' THEN spec
                ELSE jsonb_build_object('kind', 'cut', 'collection', 'tiles', 'depth', given.depth,
                                        'requires', given.requires, 'settings', cut_settings(request)) END;
END
$$;

-- Sizes bear on the run times that are predicted for everybody.
CREATE OR REPLACE FUNCTION check_sizes(sizes real[]) RETURNS void LANGUAGE sql AS $$
    SELECT refuse('the plan has a job of an unlikely size')
    WHERE (0.001 <= ALL (sizes) AND 1e6 >= ALL (sizes)) IS NOT TRUE
$$;

-- A plan has `goals`, an array of {lane, subjects, sizes}, which need no other job; a `graph` for
-- add_jobs; `found`, an array of {collection, subjects}; and `settled`, the `algorithm` with its
-- version and the number of `tiles` listed, which replace those of the request.
CREATE OR REPLACE FUNCTION follow_plan(order_id bigint, plan json) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    part record;
    batch record;
    mine orders;
    to_lane lane;
BEGIN
    SELECT * INTO part FROM json_to_record(plan) AS (goals json, graph jsonb, found json, settled jsonb);
    IF part.settled ->> 'algorithm' !~ '^[A-Za-z0-9_]{1,39}@[0-9]{1,18}$' THEN
        PERFORM refuse('the plan names no algorithm');
    ELSIF part.settled IS NOT NULL THEN
        UPDATE orders SET request = request || jsonb_strip_nulls(jsonb_build_object(
            'algorithm', part.settled -> 'algorithm', 'tiles', (part.settled ->> 'tiles')::bigint))
        WHERE id = order_id;
    END IF;
    SELECT * INTO mine FROM orders WHERE id = order_id;
    FOR batch IN SELECT * FROM json_to_recordset(part.goals)
                          AS (lane jsonb, subjects text[], sizes real[]) LOOP
        to_lane.id := open_lane(mine.id, check_lane(mine.request, batch.lane));
        SELECT * INTO to_lane FROM lane WHERE id = to_lane.id;
        IF to_lane.kind = 'cut' THEN
            PERFORM check_packages(batch.subjects);
        END IF;
        PERFORM check_sizes(batch.sizes), queue_targets(mine, to_lane, batch.subjects, batch.sizes, true);
    END LOOP;
    IF part.graph IS NOT NULL THEN
        PERFORM check_lane('{}', value) FROM jsonb_array_elements(part.graph -> 'lanes');
        PERFORM refuse('the plan has a job in no lane') FROM jsonb_array_elements(part.graph -> 'jobs')
        WHERE part.graph -> 'lanes' -> (value ->> 'lane')::integer IS NULL;
        PERFORM check_sizes(ARRAY(SELECT (value ->> 'size')::real
                                  FROM jsonb_array_elements(part.graph -> 'jobs')));
        PERFORM add_jobs(mine.id, part.graph -> 'lanes', part.graph -> 'jobs', part.graph -> 'needs');
    END IF;
    -- Last, since an order that ends locks its row before any set.
    PERFORM note_existing_targets(mine.id, collection, subjects)
    FROM json_to_recordset(part.found) AS (collection text, subjects text[]);
END
$$;

CREATE OR REPLACE FUNCTION place_order(request jsonb, plan json) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    placed CONSTANT bigint := open_own_order(request);
BEGIN
    PERFORM follow_plan(placed, plan), settle_order(placed);
    RETURN placed;
END
$$;

-- For the worker that holds an order's expand job, or one of its cut jobs. Safe to repeat.
CREATE OR REPLACE FUNCTION grow_order(by_attempt bigint, plan json) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    held lane := (SELECT l FROM lane AS l JOIN attempt ON lane = l.id WHERE attempt.id = by_attempt);
BEGIN
    PERFORM lock_order(held.order_id);
    IF NOT EXISTS (SELECT FROM attempt WHERE id = by_attempt AND held.kind IN ('expand', 'cut')) THEN
        RAISE 'the job has moved on';
    END IF;
    IF held.kind = 'cut' OR NOT EXISTS (
        SELECT FROM lane WHERE order_id = held.order_id AND id <> held.id
        UNION ALL SELECT FROM existing_target WHERE order_id = held.order_id) THEN
        PERFORM follow_plan(held.order_id, plan);
    END IF;
END
$$;

-- As place_order, for a plan whose targets are all of no use. Its `unusable` says why.
CREATE OR REPLACE FUNCTION place_unusable_order(request jsonb, plan json) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    placed CONSTANT bigint := place_order(request, plan);
    why CONSTANT text := left(plan ->> 'unusable', 1000);
    ids bigint[];
BEGIN
    UPDATE orders SET unusable = why WHERE id = placed;
    WITH told AS (
        UPDATE job SET log = 'the algorithm has no use for any of the tiles, such as ' || why
        WHERE lane IN (SELECT id FROM lane WHERE order_id = placed) RETURNING id)
    SELECT array_agg(id) INTO ids FROM told;
    PERFORM fail_jobs(ids, NULL), settle_order(placed);
    RETURN placed;
END
$$;

-- For the worker that holds one of the order's cut jobs.
CREATE OR REPLACE FUNCTION note_unusable(by_attempt bigint, why text) RETURNS void LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    UPDATE orders SET unusable = left(why, 1000) FROM lane JOIN attempt ON attempt.lane = lane.id
    WHERE attempt.id = by_attempt AND orders.id = order_id AND unusable IS NULL
$$;

INSERT INTO privilege VALUES
    ('submitter', 'EXECUTE ON FUNCTION submit_order'), ('submitter', 'EXECUTE ON FUNCTION place_order'),
    ('worker', 'EXECUTE ON FUNCTION grow_order'),
    ('worker', 'INSERT, UPDATE ON collection, tile, scene');

INSERT INTO privilege VALUES
    ('submitter', 'EXECUTE ON FUNCTION place_unusable_order'), ('worker', 'EXECUTE ON FUNCTION note_unusable');
