-- Housekeeping. No daemon does it: workers take turns, and so do the tools that show progress.

CREATE TABLE tending (
    last timestamptz NOT NULL
) WITH (fillfactor = 10);
INSERT INTO tending VALUES ('-infinity');

-- A job shuns the nodes where it failed only while some other can run it.
CREATE FUNCTION stop_shunning() RETURNS void LANGUAGE sql AS $$
    UPDATE job SET shunned = NULL
    WHERE id = ANY (ARRAY(
        SELECT id FROM job
        JOIN (SELECT DISTINCT lane, shunned FROM job WHERE shunned IS NOT NULL) AS kind
            USING (lane, shunned)
        WHERE job.shunned IS NOT NULL AND state = 'ready'
          AND NOT others_can_run(kind.lane, kind.shunned)
        FOR UPDATE OF job SKIP LOCKED))
$$;

-- Merges the counts of connections that have gone quiet into one row for each lane.
CREATE FUNCTION fold_tallies() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    quiet tally[] := ARRAY(
        SELECT tally FROM tally
        WHERE backend <> 0
          AND greatest(touched, last_claim, last_ready) < now() - interval '1 minute'
        LIMIT 10000 FOR UPDATE SKIP LOCKED);
    parts tally[];
BEGIN
    WITH gone AS (
        DELETE FROM tally
        WHERE (lane, backend) IN (SELECT lane, unnest(ARRAY[backend, 0]) FROM unnest(quiet))
        RETURNING tally)
    SELECT array_agg(tally) INTO parts FROM gone;
    INSERT INTO tally
    SELECT lane, 0, sum(ready), sum(blocked), sum(running), sum(done), sum(failed), sum(cancelled),
           sum(ready_size), sum(blocked_size), sum(running_size), sum(ready_epochs), sum(ran),
           sum(ran_size), sum(seconds), sum(reference_seconds), sum(cost), max(peak_bytes),
           sum(faded(recent_seconds, touched, (SELECT setting_number('half_life')))),
           min(first_claim), max(last_claim), max(last_ready), now()
    FROM unnest(parts) GROUP BY lane;
END
$$;

-- A little at a time, so that no heartbeat is held up. Jobs that did not succeed stay while their
-- order lasts, since it may retry them.
CREATE FUNCTION trim_history() RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    most CONSTANT integer := 50000;
    before CONSTANT timestamptz := now() - setting_interval('keep');
    -- Whatever `keep` is, a frozen worker may still wake, and its folder must be known as its own.
    long_before CONSTANT timestamptz := least(before, now() - interval '7 days');
BEGIN
    DELETE FROM ended_job WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM ended_job WHERE state = 'done' AND ended < before
        LIMIT most FOR UPDATE SKIP LOCKED));
    DELETE FROM ended_job WHERE ctid = ANY (ARRAY(
        SELECT e.ctid FROM ended_job AS e JOIN lane ON lane.id = e.lane
        JOIN orders ON orders.id = order_id
        WHERE e.state IN ('failed', 'cancelled') AND e.ended < before AND orders.ended < before
        LIMIT most FOR UPDATE OF e SKIP LOCKED));
    DELETE FROM sample WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM node, LATERAL (
            SELECT ctid FROM sample WHERE node = node.id AND taken < now() - interval '3 hours'
            LIMIT most) AS old
        LIMIT most));
    DELETE FROM failure WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM (SELECT DISTINCT node FROM failure) AS failing, LATERAL (
            SELECT ctid FROM failure WHERE node = failing.node ORDER BY id DESC OFFSET 10) AS old
        LIMIT most));
    DELETE FROM failure WHERE ended < long_before;
    DELETE FROM notice WHERE raised < long_before;
    DELETE FROM fence WHERE raised < long_before;
    DELETE FROM worker WHERE state <> 'live' AND heartbeat < long_before;
    DELETE FROM node WHERE seen < long_before AND NOT is_bad AND NOT is_drained
                       AND NOT EXISTS (SELECT FROM worker WHERE worker.node = node.id);
END
$$;

CREATE FUNCTION tend() RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    period CONSTANT interval :=
        least('10 seconds', setting_interval('lease') / 2, setting_interval('keep'));
BEGIN
    -- Chores come in a transaction of their own, so that locks are always taken in one order.
    IF lose_silent_workers() THEN
        PERFORM stop_shunning();
        RETURN;
    END IF;
    PERFORM FROM tending WHERE last NOT BETWEEN now() - period AND now() + period
    FOR UPDATE SKIP LOCKED;
    IF FOUND THEN
        UPDATE tending SET last = now();
        PERFORM settle_order(id) FROM (
            SELECT id FROM order_progress
            WHERE ended IS NULL AND NOT is_held AND total > 0 AND queued + running = 0
            ORDER BY id) AS idle;
        PERFORM stop_shunning();
        PERFORM trim_history();
        PERFORM fold_tallies();
    END IF;
END
$$;

INSERT INTO privilege
VALUES ('worker', 'EXECUTE ON FUNCTION tend'), ('submitter', 'EXECUTE ON FUNCTION tend');
