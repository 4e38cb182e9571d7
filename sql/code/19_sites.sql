-- This site's neighbours, and what it has heard of the rest. See docs/federation.md.

CREATE OR REPLACE FUNCTION own_site() RETURNS text LANGUAGE sql STABLE
RETURN (SELECT value FROM setting WHERE key = 'site');

CREATE OR REPLACE FUNCTION setting_list(wanted text) RETURNS text[] LANGUAGE sql STABLE
RETURN (SELECT string_to_array(value, ',') FROM setting WHERE key = wanted);

CREATE OR REPLACE FUNCTION site_agent_runs() RETURNS boolean LANGUAGE sql
SECURITY DEFINER SET search_path = decitile, pg_temp AS $$
    SELECT EXISTS (SELECT FROM site_agent, pg_stat_get_activity(backend)
                   WHERE coalesce(backend_start, started) = started)
$$;

-- False if another connection is the agent's.
CREATE OR REPLACE FUNCTION become_site_agent() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    LOCK site_agent IN EXCLUSIVE MODE;
    IF site_agent_runs() THEN
        RETURN false;
    END IF;
    DELETE FROM site_agent;
    INSERT INTO site_agent SELECT pid, backend_start FROM pg_stat_get_activity(pg_backend_pid());
    RETURN true;
END
$$;

CREATE OR REPLACE FUNCTION announce_sites() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NOTIFY decitile_setting;
    RETURN NULL;
END
$$;

-- The supervisor of an archive's own server writes its backup on that, and the agent reads them anew.
CREATE OR REPLACE TRIGGER announce AFTER INSERT OR DELETE OR UPDATE OF role, login, is_backup ON site_link
FOR EACH ROW EXECUTE FUNCTION announce_sites();

CREATE OR REPLACE TRIGGER announce AFTER INSERT OR DELETE OR UPDATE ON site_address
FOR EACH ROW EXECUTE FUNCTION announce_sites();

CREATE OR REPLACE TRIGGER announce AFTER INSERT OR DELETE OR UPDATE ON site_complaint
FOR EACH ROW EXECUTE FUNCTION announce_sites();

-- A neighbour is listed from the moment that either half of its link is made.
CREATE OR REPLACE VIEW site_status AS
SELECT name, is_self,
       CASE WHEN hops IS NULL THEN 'unreachable' WHEN complaint IS NULL THEN 'alive' ELSE 'bad' END
           AS state,
       CASE WHEN l.site IS NOT NULL AND (l.is_backup OR e.is_backup) THEN 'backup'
            WHEN l.site IS NOT NULL THEN 'primary' END AS link,
       hops, parent, via,
       nullif(concat_ws('; ', complaint, CASE
           WHEN l.site IS NULL THEN CASE WHEN hops IS NULL
               THEN 'the links to it are down, or more than `hops`' END
           WHEN role IS NULL THEN format('it lacks an invitation; send it `tilesite invite %s`', name)
           WHEN login IS NULL THEN 'its invitation is missing; give that to `tilesite link`'
           WHEN NOT l.is_up THEN coalesce(fault, 'it answers no ping; is `tilesite run` running there?')
           WHEN hops IS NULL THEN 'its link is up, but `degree` or `hops` leaves no room for it'
           END), '') AS reason,
       CASE WHEN hops IS NULL THEN seen ELSE coalesce(heard, now()) END AS heard,
       coalesce((advert -> 'relay')::boolean, false) AS relays
FROM (SELECT name, name = me AS is_self, me
      FROM (SELECT name FROM site UNION SELECT site FROM site_link) AS known,
           (SELECT value AS me FROM setting WHERE key = 'site') AS own) AS listed
LEFT JOIN site USING (name)
LEFT JOIN site_link AS l ON l.site = name
LEFT JOIN site_edge AS e ON (a, b) IN ((name, me), (me, name))
LEFT JOIN LATERAL (
    SELECT min(format('%s says: %s', accuser, reason)) AS complaint FROM site_complaint
    WHERE site = name AND NOT is_pardoned) AS complaints ON true;

-- Stores what the agent has worked out: {sites: [{name, advert, hops, via, parent}], edges: [...]}.
CREATE OR REPLACE FUNCTION record_topology(atlas jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    me CONSTANT text := own_site();
    before jsonb := (SELECT jsonb_object_agg(name, state) FROM site_status WHERE heard IS NOT NULL);
BEGIN
    DELETE FROM site WHERE name NOT IN (SELECT jsonb_array_elements(atlas -> 'sites') ->> 'name');
    INSERT INTO site AS old (name, advert, hops, via, parent)
    SELECT name, advert, hops, via, parent FROM jsonb_populate_recordset(NULL::site, atlas -> 'sites')
    ON CONFLICT (name) DO UPDATE
    SET advert = excluded.advert, hops = excluded.hops, via = excluded.via, parent = excluded.parent,
        seen = CASE WHEN old.hops IS NULL THEN old.seen ELSE now() END
    WHERE (old.advert, old.hops, old.via, old.parent)
          IS DISTINCT FROM (excluded.advert, excluded.hops, excluded.via, excluded.parent);
    DELETE FROM site_edge;
    INSERT INTO site_edge SELECT * FROM jsonb_populate_recordset(NULL::site_edge, atlas -> 'edges');

    -- A site heeds what any other says of its own neighbours, and of itself.
    WITH heard AS (
        SELECT key AS site, name AS accuser, (value -> 'since')::bigint AS since,
               value ->> 'reason' AS reason
        FROM site, jsonb_each(advert -> 'bad')
        WHERE name <> me AND (key = me OR key IN (SELECT site FROM site_link))
    ), withdrawn AS (
        DELETE FROM site_complaint
        WHERE accuser <> me AND (site, accuser) NOT IN (SELECT site, accuser FROM heard))
    INSERT INTO site_complaint AS old SELECT * FROM heard
    ON CONFLICT (site, accuser) DO UPDATE
    SET since = excluded.since, reason = excluded.reason, is_pardoned = false
    WHERE old.since <> excluded.since;

    PERFORM raise_notice(state, name, format('site %s is %s%s', name, state, ': ' || reason))
    FROM site_status WHERE state <> before ->> name;
    NOTIFY decitile_answer;
END
$$;

CREATE OR REPLACE FUNCTION mark_site_bad(accused text, cause text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO site_complaint
    VALUES (accused, own_site(), date_part('epoch', clock_timestamp()) * 1000, cause)
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        UPDATE site SET tested = now() WHERE name = accused;
        PERFORM raise_notice('bad', accused, format('site %s is bad: %s', accused, cause));
    END IF;
END
$$;

-- Withdraws this site's complaint, and overrules those of others for this site alone.
CREATE OR REPLACE FUNCTION readmit_site(accused text, cause text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM site_complaint WHERE site = accused AND NOT is_pardoned) THEN
        PERFORM raise_notice('alive', accused, format('site %s is readmitted: %s', accused, cause));
    END IF;
    DELETE FROM site_complaint WHERE site = accused AND accuser = own_site();
    UPDATE site_complaint SET is_pardoned = true WHERE site = accused;
    UPDATE site SET done = 0, failed = 0, new_done = 0, new_failed = 0, reference = NULL WHERE name = accused;
END
$$;

INSERT INTO privilege VALUES
    ('reader', 'SELECT ON site_status'), ('reader', 'SELECT ON site_edge'),
    ('reader', 'SELECT ON site_address'), ('reader', 'EXECUTE ON FUNCTION site_agent_runs'),
    ('worker', 'INSERT ON withheld_tile'), ('worker', 'SELECT, UPDATE (bytes_per_second) ON site');
