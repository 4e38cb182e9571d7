-- What an order's owner, or the administrator, can do with it. Each is safe to repeat.

CREATE FUNCTION find_order(order_id bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM decitile.orders WHERE id = order_id) THEN
        RAISE no_data_found
        USING MESSAGE = format('there is no order %s; `tileorder list` shows them', order_id);
    END IF;
    RETURN order_id;
END
$$;

-- Locks the order and its row.
CREATE FUNCTION hold_own_order(order_id bigint) RETURNS orders LANGUAGE plpgsql AS $$
DECLARE
    mine orders := (SELECT orders FROM orders WHERE id = order_id);
BEGIN
    PERFORM find_order(order_id);
    IF mine.owner <> session_user AND NOT is_administrator() THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'order %s belongs to %s; only they or the administrator may change it', mine.id, mine.owner);
    END IF;
    PERFORM lock_order(order_id);
    SELECT * INTO mine FROM orders WHERE id = order_id FOR NO KEY UPDATE;
    RETURN mine;
END
$$;

CREATE FUNCTION still_open(mine orders) RETURNS orders LANGUAGE plpgsql AS $$
BEGIN
    IF mine.ended IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('order %s has ended (%s)%s',
            mine.id, mine.state,
            CASE WHEN mine.state <> 'done' THEN format('; `tileorder retry %s` takes it up', mine.id) END);
    END IF;
    RETURN mine;
END
$$;

CREATE FUNCTION pause_order(order_id bigint) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
BEGIN
    PERFORM still_open(hold_own_order(order_id));
    UPDATE orders SET state = 'paused', reason = NULL WHERE id = order_id AND state = 'active';
END
$$;

CREATE FUNCTION resume_order(order_id bigint) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
DECLARE
    mine orders := hold_own_order(order_id);
BEGIN
    IF mine.state <> 'done' THEN
        PERFORM still_open(mine);
    END IF;
    UPDATE orders SET state = 'active', reason = NULL WHERE id = order_id AND state = 'paused';
END
$$;

-- What it had left to others is cancelled with the rest, so that a retry finds it.
CREATE FUNCTION cancel_order(order_id bigint) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    mine orders := hold_own_order(order_id);
BEGIN
    IF mine.state <> 'cancelled' THEN
        PERFORM take_goals_back(still_open(mine), NULL, false), cancel_jobs(order_id);
        UPDATE orders SET state = 'cancelled', reason = NULL, ended = now() WHERE id = order_id;
    END IF;
END
$$;

-- Gives the number of jobs that are queued again.
CREATE FUNCTION retry_order(order_id bigint) RETURNS bigint LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    mine orders := hold_own_order(order_id);
    revived bigint := requeue_jobs(order_id);
BEGIN
    IF (SELECT failed + cancelled FROM order_progress WHERE id = order_id) > 0 THEN
        RAISE object_not_in_prerequisite_state
        USING MESSAGE = format('the jobs of order %s are no longer kept; submit it again', order_id);
    END IF;
    IF mine.state IN ('failed', 'cancelled') THEN
        UPDATE orders SET state = 'active', reason = NULL, ended = NULL WHERE id = order_id;
        PERFORM settle_order(order_id);
    END IF;
    RETURN revived;
END
$$;

-- `changes` holds keys of a request that set its service level.
CREATE FUNCTION change_order(order_id bigint, changes jsonb) RETURNS void LANGUAGE plpgsql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
DECLARE
    changeable CONSTANT text[] := '{name,priority,deadline,tags,retries,least}';
    mine orders := still_open(hold_own_order(order_id));
    checked jsonb := check_request_keys('request', changes);
    merged jsonb := mine.request - ARRAY(SELECT jsonb_object_keys(changes)) || checked;
    asked orders := order_of(merged);
BEGIN
    PERFORM refuse('%s: cannot be changed; submit another order', key)
    FROM jsonb_object_keys(changes - changeable) AS key;
    UPDATE orders
    SET request = merged,
        (name, priority, tags, retries, least_cost)
            = (asked.name, asked.priority, asked.tags, asked.retries, asked.least_cost),
        deadline = CASE WHEN changes ? 'deadline' THEN asked.deadline ELSE deadline END
    WHERE id = order_id RETURNING * INTO mine;
    PERFORM take_goals_back(mine, NULL, true), settle_order(order_id);
END
$$;

-- For a worker that takes only this order's jobs.
CREATE FUNCTION free_order(order_id bigint) RETURNS void LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp SET jit = off AS $$
    SELECT take_goals_back(hold_own_order(order_id), NULL, false), settle_order(order_id)
$$;

INSERT INTO privilege
SELECT 'submitter', 'EXECUTE ON FUNCTION ' || unnest(ARRAY['pause_order', 'resume_order',
    'cancel_order', 'retry_order', 'change_order', 'free_order']);
