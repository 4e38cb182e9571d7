-- What tilescale keeps from one round to the next, so that it can be restarted or run from cron.

-- With the defaults of libtile/policy/scaling_settings.c.
INSERT INTO setting
SELECT key, value, pattern, expected
FROM (VALUES
    ('scale_queue', '10', 'trigger'),
    ('scale_queue_growth', '10', 'trigger'),
    ('scale_wait', '60', 'trigger'),
    ('scale_wait_growth', '30', 'trigger'),
    ('scale_horizon', '60', 'positive'),
    ('scale_step', '16', 'positive'),
    ('scale_cooldown', '10', 'whole'),
    ('scale_idle', '30', 'positive'),
    ('scale_shrink', 'least-busy-first', 'order')
) AS initial (key, value, kind)
JOIN (VALUES
    ('trigger', '0|[1-9][0-9]{0,6}|off', 'a whole number from 0 to 9999999, or off'),
    ('whole', '0|[1-9][0-9]{0,6}', 'a whole number from 0 to 9999999'),
    ('positive', '[1-9][0-9]{0,6}', 'a whole number from 1 to 9999999'),
    ('order', 'least-busy-first|largest-first', 'least-busy-first or largest-first')
) AS rule (kind, pattern, expected) USING (kind);

-- The pilots that one tilescale looks after.
CREATE TABLE pool (
    name text PRIMARY KEY,
    setup text NOT NULL, -- a fingerprint of how its pilots are started...
    changed timestamptz NOT NULL DEFAULT now(), -- ...since then
    memory jsonb NOT NULL DEFAULT '{}'
);

-- The row comes before the pilot, so that none is ever started unrecorded.
CREATE TABLE pilot (
    name text PRIMARY KEY, -- as in worker.pilot
    pool text NOT NULL REFERENCES pool ON DELETE CASCADE,
    backend text NOT NULL CHECK (backend IN ('slurm', 'local', 'command')),
    handle text, -- its Slurm job, or its process
    note text, -- what its back end last said of it
    is_standing boolean NOT NULL, -- it makes up the minimum, and does not leave by itself
    is_dismissed boolean NOT NULL DEFAULT false,
    is_proven boolean NOT NULL DEFAULT false,
    submitted timestamptz NOT NULL DEFAULT now(),
    launched timestamptz, -- when it was first seen out of its back end's queue
    ended timestamptz
);
CREATE INDEX pilot_by_pool ON pilot (pool, submitted);
CREATE INDEX pilot_by_end ON pilot (pool, ended);
CREATE INDEX worker_by_pilot ON worker (pilot, id) WHERE pilot IS NOT NULL;

INSERT INTO dumped_table (name, is_rebuildable) VALUES ('pool', false), ('pilot', false);

-- Whether this connection now looks after the pool, as it then does until it ends.
CREATE FUNCTION lock_pool(pool_name text) RETURNS boolean LANGUAGE sql
RETURN pg_try_advisory_lock(1886351212 /* "pool" in ASCII */, hashtext(pool_name));

CREATE FUNCTION dismiss_pilot(pilot_name text) RETURNS void LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    UPDATE pilot SET is_dismissed = true WHERE name = pilot_name AND NOT is_dismissed;
    WITH told AS (
        UPDATE worker SET is_dismissed = true
        WHERE pilot = pilot_name AND state = 'live' AND NOT is_dismissed RETURNING id)
    SELECT pg_notify('decitile_worker', '') FROM told;
$$;

-- A pilot may be sent away before its worker has registered.
CREATE FUNCTION inherit_dismissal() RETURNS trigger LANGUAGE plpgsql
SET search_path = decitile, pg_temp AS $$
BEGIN
    new.is_dismissed := new.is_dismissed
        OR coalesce((SELECT is_dismissed FROM pilot WHERE name = new.pilot FOR SHARE), false);
    RETURN new;
END
$$;

CREATE TRIGGER inherit_dismissal BEFORE INSERT ON worker
FOR EACH ROW WHEN (new.pilot IS NOT NULL) EXECUTE FUNCTION inherit_dismissal();

CREATE FUNCTION raise_pool_notice(pool_name text, message text) RETURNS void LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    SELECT raise_notice('pilots', pool_name, message)
$$;

INSERT INTO privilege VALUES
    ('reader', 'SELECT ON pool'),
    ('reader', 'SELECT ON pilot'),
    ('worker', 'INSERT, UPDATE ON pool'),
    ('worker', 'INSERT, UPDATE, DELETE ON pilot'),
    ('worker', 'EXECUTE ON FUNCTION lock_pool'),
    ('worker', 'EXECUTE ON FUNCTION dismiss_pilot'),
    ('worker', 'EXECUTE ON FUNCTION raise_pool_notice');
