-- What carries over from one revision of a policy to the next, and from one start to the next.

-- An interlock.storage.v1.Counters. If it is NULL, each counter is named by its limit's ID.
ALTER TABLE revisions ADD counters bytea;

-- The latest revision that is known to have been as a file had it.
ALTER TABLE policies ADD file_revision integer;
UPDATE policies p SET file_revision = (
    SELECT max(revision) FROM revisions
    WHERE agent = p.agent AND CASE WHEN p.from_file IS NULL THEN summary = 'apply' ELSE policy = p.from_file END);

-- `started` marks an admin key that a server was started with, as does an empty creator_id. `self_made` marks one that a server made for itself.
ALTER TABLE keys ADD retired_at timestamptz, ADD started boolean NOT NULL DEFAULT false, ADD self_made boolean NOT NULL DEFAULT false;

-- carry_spends adds spends that were made before their limit had a window, unless they are there
-- already. It locks counters in the order in which apply_spends does.
CREATE FUNCTION carry_spends(list jsonb) RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    s record;
    c counters;
BEGIN
    FOR s IN
        SELECT * FROM jsonb_to_recordset(list) AS (counter bytea, at timestamptz, audit_id uuid, amount numeric) ORDER BY counter
    LOOP
        LOOP -- Retention may delete a counter that is not locked.
            SELECT * INTO c FROM counters WHERE counter = s.counter FOR UPDATE;
            EXIT WHEN FOUND;
            INSERT INTO counters VALUES (s.counter, 0, s.at) ON CONFLICT DO NOTHING;
        END LOOP;
        INSERT INTO spends VALUES (s.counter, s.at, s.audit_id, s.amount) ON CONFLICT DO NOTHING;
        IF FOUND AND s.at > c.horizon THEN
            UPDATE counters SET total = total + s.amount WHERE counter = s.counter;
        END IF;
    END LOOP;
    RETURN true;
END $$;
