-- An order's targets are the jobs that it was placed for. One that is made already, or that an
-- earlier order is about to make, gets no job. So a line in cron can be repeated safely.
--
-- A target is in one of three places: `job` if the order does it itself, `existing_target` if it
-- was up to date, and `delegated_target` if it was left to an earlier order.
--
--   1. queue_targets asks queued_ahead which targets an earlier order has queued. It notes those in
--      delegated_target, and notes in order_wait that this order awaits that one.
--   2. When the earlier order ends, in any way, release_waiting_orders calls take_targets_back.
--   3. That moves what was made to existing_target, and gives the rest to queue_targets again.
--      `tileorder wait --work` takes the targets back without waiting.
--
-- These always hold. An order awaits only orders with lower numbers, so there is no cycle. It does
-- not end while it awaits any. The awaited order's row is locked while a wait is noted, so it
-- cannot end unseen.

CREATE OR REPLACE FUNCTION note_existing_targets(of_order bigint, in_collection text, found text[]) RETURNS void
LANGUAGE sql AS $$
    WITH sets AS (
        SELECT left(encode(sha256(convert_to(subjects::text, 'UTF8')), 'hex'), 32)::uuid AS digest, *
        FROM (SELECT array_agg(subject ORDER BY subject COLLATE "C") AS subjects
              FROM unnest(found) AS subject GROUP BY left(split_part(subject, '_', 3), 7)) AS days
    ), stored AS (
        INSERT INTO subject_set (digest, subjects)
        SELECT * FROM sets
        WHERE NOT EXISTS (SELECT FROM subject_set
                          WHERE digest = sets.digest AND used > now() - interval '1 day')
        ORDER BY digest ON CONFLICT (digest) DO UPDATE SET used = now())
    INSERT INTO existing_target SELECT of_order, in_collection, cardinality(found), array_agg(digest) FROM sets
$$;

-- Also forgets old orders: after a year, or sooner if they had nothing to do, since cron places many.
CREATE OR REPLACE FUNCTION trim_existing_targets() RETURNS void LANGUAGE sql AS $$
    DELETE FROM existing_target WHERE ctid = ANY (ARRAY(
        SELECT f.ctid FROM existing_target AS f JOIN orders ON id = order_id
        WHERE ended < now() - setting_interval('keep') FOR UPDATE OF f SKIP LOCKED));
    DELETE FROM subject_set WHERE digest = ANY (ARRAY(
        SELECT digest FROM subject_set
        WHERE used < (SELECT least(min(submitted), now()) - interval '2 days'
                      FROM orders WHERE id IN (SELECT order_id FROM existing_target))
        FOR UPDATE SKIP LOCKED));
    DELETE FROM orders WHERE id = ANY (ARRAY(
        SELECT id FROM orders
        WHERE ended < now() - greatest(setting_interval('keep'), '7 days')
          AND (ended < now() - interval '1 year' OR NOT EXISTS (SELECT FROM lane WHERE order_id = orders.id))
        FOR UPDATE SKIP LOCKED));
$$;

CREATE OR REPLACE FUNCTION is_period(id text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN id ~ '^P[0-9]{1,5}[DMY]$' AND id !~ '^P[0-9]{4,5}Y';

-- The last day on which a tile of the job can begin. Only a series has any after the first.
CREATE OR REPLACE FUNCTION last_day_of(day text, id text) RETURNS integer LANGUAGE sql STABLE
RETURN CASE WHEN decitile.is_period(id) AND day <> '00000000'
            THEN to_char(to_date(day, 'YYYYMMDD') + id::interval - interval '1 day', 'YYYYMMDD')
            ELSE day END::integer;

CREATE OR REPLACE FUNCTION tiles_of(of_collection text, subject text) RETURNS SETOF tile LANGUAGE sql STABLE
AS $$
    SELECT * FROM decitile.tile
    WHERE collection = of_collection AND level = split_part(subject, '_', 5)
      AND grid_row = split_part(subject, '_', 6)::integer
      AND grid_column = split_part(subject, '_', 7)::integer
      AND day BETWEEN split_part(subject, '_', 3)::integer
                  AND decitile.last_day_of(split_part(subject, '_', 3), split_part(subject, '_', 4))
      AND satellite = split_part(subject, '_', 1) AND sensor = split_part(subject, '_', 2)
      AND CASE WHEN id = split_part(subject, '_', 4) THEN true
               ELSE decitile.is_period(id) AND decitile.is_period(split_part(subject, '_', 4)) END
    OFFSET 0
$$;

-- Tells a job's tiles apart: by their band, and in a series by their step too.
CREATE OR REPLACE FUNCTION result_key(t tile, subject text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN t.id = split_part(subject, '_', 4) AND t.day = split_part(subject, '_', 3)::integer
            THEN t.band ELSE t.day::text || '_' || t.id || '-' || t.band END;

-- The lanes that would make the same files, no later and in no other way than the order asks. Only
-- the oldest and the newest open orders are asked, so that the cost has a bound. A job that is
-- queued twice is still made once.
CREATE OR REPLACE FUNCTION lanes_ahead(mine orders, wanted lane)
RETURNS TABLE (lane bigint, awaited bigint, waiting bigint) LANGUAGE sql STABLE AS $$
    SELECT l.id, o.id, ready + blocked
    FROM decitile.orders AS o,
         LATERAL (SELECT * FROM decitile.lane_progress WHERE order_id = o.id OFFSET 0) AS l
    WHERE o.id = ANY (ARRAY((SELECT id FROM decitile.orders WHERE ended IS NULL ORDER BY id LIMIT 50)
                            UNION
                            (SELECT id FROM decitile.orders WHERE ended IS NULL ORDER BY id DESC LIMIT 50)))
      AND (o.id < mine.id OR mine.id IS NULL) AND ready + blocked > 0
      AND (o.owner, o.account, o.least_cost) = (mine.owner, mine.account, mine.least_cost)
      AND o.priority >= mine.priority AND o.tags @> mine.tags AND o.tags <@ mine.tags
      AND (mine.deadline IS NULL OR o.deadline <= mine.deadline)
      AND (l.kind, l.collection) = (wanted.kind, wanted.collection)
      AND l.requires @> coalesce(wanted.requires, '{}')
      AND CASE l.kind WHEN 'cut' THEN l.settings = wanted.settings ELSE l.depth = 0 END
$$;

-- The places, from 1, of the subjects that can be left to those. A running job may have read
-- inputs that have changed since. And waiting for an order pays only if most of it is wanted.
CREATE OR REPLACE FUNCTION queued_ahead(mine orders, wanted lane, subjects text[])
RETURNS TABLE (place bigint, awaited bigint) LANGUAGE plpgsql STABLE
SET enable_nestloop = off SET enable_seqscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    lanes CONSTANT bigint[] := ARRAY(SELECT lane FROM decitile.lanes_ahead(mine, wanted)
                                     WHERE waiting <= 2 * cardinality(subjects));
BEGIN
    IF lanes = '{}' THEN
        RETURN;
    END IF;
    RETURN QUERY
    WITH common AS (
        SELECT lane, ordinality, count(*) OVER (PARTITION BY lane) AS wanted_jobs
        FROM decitile.job JOIN unnest(subjects) WITH ORDINALITY AS given ON given = subject
        WHERE lane = ANY (lanes) AND state <> 'running')
    SELECT ordinality, min(awaited)
    FROM common JOIN decitile.lanes_ahead(mine, wanted) USING (lane)
    WHERE waiting <= 2 * wanted_jobs GROUP BY ordinality;
END
$$;

-- The lane must have no job for these yet.
CREATE OR REPLACE FUNCTION queue_targets(mine orders, to_lane lane, subjects text[], sizes real[], may_leave boolean)
RETURNS void LANGUAGE plpgsql SET enable_nestloop = off AS $$
BEGIN
    -- So that none of them ends without seeing that it is awaited.
    PERFORM FROM orders
    WHERE may_leave AND id = ANY (ARRAY(SELECT awaited FROM lanes_ahead(mine, to_lane)))
    ORDER BY id FOR SHARE;
    IF NOT FOUND THEN
        INSERT INTO job (lane, subject, size) SELECT to_lane.id, * FROM unnest(subjects, sizes);
        RETURN;
    END IF;
    WITH target AS (
        SELECT * FROM unnest(subjects, sizes) WITH ORDINALITY AS given (subject, size, place)
        LEFT JOIN queued_ahead(mine, to_lane, subjects) USING (place)
    ), own AS (
        INSERT INTO job (lane, subject, size)
        SELECT to_lane.id, subject, size FROM target WHERE awaited IS NULL ORDER BY place
    ), others AS (
        INSERT INTO delegated_target
        SELECT to_lane.id, awaited, array_agg(subject), array_agg(size) FROM target
        WHERE awaited IS NOT NULL GROUP BY awaited RETURNING awaited)
    INSERT INTO order_wait SELECT mine.id, awaited FROM others ON CONFLICT DO NOTHING;
END
$$;

-- Stops waiting for one order, or with null for all. What they have not made is queued here.
-- The caller holds the order's row.
CREATE OR REPLACE FUNCTION take_targets_back(mine orders, from_order bigint, may_leave boolean) RETURNS void
LANGUAGE plpgsql SET enable_nestloop = off AS $$
DECLARE
    parts delegated_target[];
    part delegated_target;
    own lane;
    theirs bigint;
    sorted record;
BEGIN
    WITH gone AS (
        DELETE FROM delegated_target
        WHERE lane = ANY (ARRAY(SELECT id FROM lane WHERE order_id = mine.id))
          AND awaited = coalesce(from_order, awaited) RETURNING delegated_target)
    SELECT coalesce(array_agg(delegated_target), '{}') INTO parts FROM gone;
    DELETE FROM order_wait WHERE order_id = mine.id AND awaited = coalesce(from_order, awaited);
    FOREACH part IN ARRAY parts LOOP
        SELECT * INTO own FROM lane WHERE id = part.lane;
        SELECT id INTO theirs FROM lane
        WHERE (order_id, kind, collection) = (part.awaited, own.kind, own.collection);
        SELECT array_agg(subject) FILTER (WHERE unmade IS NULL) AS made,
               array_agg(subject) FILTER (WHERE unmade) AS subjects,
               array_agg(size) FILTER (WHERE unmade) AS sizes
        INTO sorted FROM unnest(part.subjects, part.sizes) AS given (subject, size)
        LEFT JOIN (SELECT subject, true AS unmade FROM job WHERE lane = theirs
                   UNION ALL SELECT subject, true FROM ended_job
                             WHERE lane = theirs AND state <> 'done') AS rest USING (subject)
        -- The order may have a job for it by now, since another of its jobs needs it.
        LEFT JOIN (SELECT subject, true AS is_own FROM job WHERE lane = own.id
                   UNION ALL SELECT subject, true FROM ended_job WHERE lane = own.id) AS own_job USING (subject)
        WHERE is_own IS NULL;
        IF sorted.made IS NOT NULL AND own.kind = 'cell' THEN
            PERFORM note_existing_targets(mine.id, own.collection, sorted.made);
        END IF;
        IF sorted.subjects IS NOT NULL THEN
            PERFORM queue_targets(mine, own, sorted.subjects, sorted.sizes, may_leave);
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION release_waiting_orders() RETURNS trigger LANGUAGE plpgsql
SET search_path = decitile, pg_temp AS $$
DECLARE
    waiting orders;
BEGIN
    FOR waiting IN SELECT * FROM orders
                   WHERE id IN (SELECT order_id FROM order_wait WHERE awaited = new.id)
                   ORDER BY id FOR NO KEY UPDATE LOOP
        PERFORM take_targets_back(waiting, new.id, true);
        PERFORM settle_order(waiting.id);
    END LOOP;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER release AFTER UPDATE OF ended ON orders FOR EACH ROW
WHEN (old.ended IS NULL AND new.ended IS NOT NULL) EXECUTE FUNCTION release_waiting_orders();

-- A region may be megabytes long, and an order that is done will never be planned again.
CREATE OR REPLACE FUNCTION drop_selection() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    new.request := new.request - '{region,tiles}'::text[];
    RETURN new;
END
$$;

CREATE OR REPLACE TRIGGER drop_selection BEFORE UPDATE OF ended ON orders FOR EACH ROW
WHEN (new.state = 'done' AND new.request ?| '{region,tiles}') EXECUTE FUNCTION drop_selection();

INSERT INTO privilege VALUES ('reader', 'SELECT ON subject_set, existing_target, delegated_target');
