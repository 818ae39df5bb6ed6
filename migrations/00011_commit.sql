-- The functions behind a commit, a denial by a window, and the probe of readiness.

-- commit_batch also stores a batch's first and last ID, and a session's task. It finds stale
-- sessions before it writes anything, so such a batch costs no flush.
CREATE OR REPLACE FUNCTION commit_batch(
    b_writer uuid, b_sequence bigint, b_hash bytea, b_signature bytea,
    r_id uuid[], r_subject uuid[], r_kind smallint[], r_verdict smallint[], r_test boolean[],
    r_agent text[], r_session bytea[], r_tool text[], r_tags text[], r_body bytea[],
    e_item integer[], e_log bytea[], e_version integer[], e_first integer[], e_count integer[],
    e_live boolean[], e_body bytea[], e_messages bytea[],
    new_spends jsonb, new_sessions jsonb, new_approvals jsonb, new_tallies json,
    OUT stored bytea, OUT stale integer[]
) LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    -- If another writer takes a version between the check and the insert, the second check finds it.
    FOR attempt IN 1..2 LOOP
        IF e_item IS NOT NULL THEN
            -- A log is behind its writer if the database was restored under a running replica.
            SELECT array_agg(e.item) INTO stale FROM unnest(e_item, e_log, e_version) AS e (item, log, version)
            WHERE e.version <> 1 + coalesce((SELECT p.version FROM session_log p WHERE p.log = e.log ORDER BY p.version DESC LIMIT 1), 0);
            IF stale IS NOT NULL THEN
                SELECT hash INTO stored FROM batches WHERE writer = b_writer AND sequence = b_sequence;
                IF FOUND THEN -- The entries are those of its own earlier try.
                    stale := NULL;
                END IF;
                RETURN;
            END IF;
        END IF;

        BEGIN
            INSERT INTO batches
            SELECT b_writer, b_sequence, b_hash, b_signature, ids[1], ids[cardinality(ids)]
            FROM (SELECT ARRAY(SELECT unnest(r_id) ORDER BY 1) AS ids OFFSET 0) AS sorted
            ON CONFLICT DO NOTHING;
            IF NOT FOUND THEN
                SELECT hash INTO stored FROM batches WHERE writer = b_writer AND sequence = b_sequence;
                RETURN;
            END IF;

            IF e_item IS NOT NULL THEN -- In order, so that writers cannot deadlock.
                INSERT INTO session_log
                SELECT * FROM unnest(e_log, e_version, e_first, e_count, e_live, e_body, e_messages) AS e (log) ORDER BY e.log;
            END IF;
            IF new_spends IS NOT NULL THEN
                stale := apply_spends(new_spends);
                IF stale IS NOT NULL THEN
                    RAISE SQLSTATE 'IL001';
                END IF;
            END IF;

            INSERT INTO records
            SELECT r.id, r.subject, b_writer, b_sequence, r.place, r.kind, r.verdict, r.test, r.agent, r.session, r.tool,
                string_to_array(nullif(r.tags, ''), E'\n'), r.body
            FROM unnest(r_id, r_subject, r_kind, r_verdict, r_test, r_agent, r_session, r_tool, r_tags, r_body)
                WITH ORDINALITY AS r (id, subject, kind, verdict, test, agent, session, tool, tags, body, place);
            IF new_sessions IS NOT NULL THEN
                INSERT INTO sessions SELECT * FROM jsonb_populate_recordset(NULL::sessions, new_sessions)
                ON CONFLICT (log) DO UPDATE
                SET principal = excluded.principal, route = excluded.route, end_state = excluded.end_state, body = excluded.body,
                    task = excluded.task;
            END IF;
            IF new_approvals IS NOT NULL THEN
                INSERT INTO approvals (id, agent, session, status, expires_at, body)
                SELECT id, agent, session, status, expires_at, body FROM jsonb_populate_recordset(NULL::approvals, new_approvals)
                ON CONFLICT (id) DO UPDATE SET status = excluded.status, expires_at = excluded.expires_at, body = excluded.body;
            END IF;
            IF new_tallies IS NOT NULL THEN
                INSERT INTO fresh_tallies VALUES (new_tallies);
            END IF;
            stored := b_hash;
            RETURN;
        EXCEPTION
            WHEN SQLSTATE 'IL001' THEN
                RETURN;
            WHEN unique_violation THEN
                IF attempt = 2 THEN
                    RAISE;
                END IF;
        END;
    END LOOP;
END $$;

-- spent_earlier adds up closed counters. It takes no lock, since they take no more spends.
CREATE OR REPLACE FUNCTION spent_earlier(closed bytea[], cutoff timestamptz) RETURNS numeric
LANGUAGE plpgsql STABLE STRICT SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN (SELECT coalesce(sum(spent_after(c, cutoff)), 0) FROM counters c WHERE counter = ANY (closed));
END $$;

-- apply_spends also counts towards a ceiling the closed counters that a limit goes on from. It moves
-- their horizons, unless another writer has them, so that no lapsed spend is read again.
CREATE OR REPLACE FUNCTION apply_spends(list jsonb) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    s           record;
    c           counters;
    spent       numeric;
    refused     integer[];
    read_closed boolean := false;
BEGIN
    FOR s IN
        SELECT * FROM jsonb_to_recordset(list)
            AS (item integer, counter bytea, at timestamptz, audit_id uuid, amount numeric, cutoff timestamptz, ceiling numeric,
                earlier bytea[])
        ORDER BY counter, item
    LOOP
        LOOP -- Retention may delete a counter that is not locked.
            SELECT * INTO c FROM counters WHERE counter = s.counter FOR UPDATE;
            EXIT WHEN FOUND;
            INSERT INTO counters VALUES (s.counter, 0, s.at) ON CONFLICT DO NOTHING;
        END LOOP;
        IF s.cutoff IS NULL THEN
            DELETE FROM spends WHERE counter = s.counter AND at = s.at AND audit_id = s.audit_id;
            IF FOUND AND s.at > c.horizon THEN
                UPDATE counters SET total = total - s.amount WHERE counter = s.counter;
            END IF;
            CONTINUE;
        END IF;
        spent := spent_after(c, s.cutoff) + s.amount;
        read_closed := read_closed OR s.earlier IS NOT NULL;
        IF spent > s.ceiling OR s.earlier IS NOT NULL AND spent + spent_earlier(s.earlier, s.cutoff) > s.ceiling THEN
            refused := refused || s.item;
        ELSE
            INSERT INTO spends VALUES (s.counter, s.at, s.audit_id, s.amount);
            UPDATE counters SET total = spent, horizon = s.cutoff WHERE counter = s.counter;
        END IF;
    END LOOP;

    IF read_closed AND refused IS NULL THEN -- Last, since these locks are out of order.
        FOR s IN
            SELECT closed, max(cutoff) AS cutoff
            FROM jsonb_to_recordset(list) AS (cutoff timestamptz, earlier bytea[]), unnest(earlier) AS closed GROUP BY closed
        LOOP
            SELECT * INTO c FROM counters WHERE counter = s.closed FOR UPDATE SKIP LOCKED;
            IF FOUND THEN
                UPDATE counters SET total = spent_after(c, s.cutoff), horizon = s.cutoff WHERE counter = s.closed;
            END IF;
        END LOOP;
    END IF;
    RETURN refused;
END $$;

-- lapse_freeing returns the time of the spend whose lapse frees an amount. If that takes over 1,000
-- spends, it returns that of the latest, by when all have lapsed.
CREATE FUNCTION lapse_freeing(counted bytea[], cutoff timestamptz, wanted numeric) RETURNS timestamptz
LANGUAGE plpgsql STABLE STRICT SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    n     integer;
    frees timestamptz;
BEGIN
    FOREACH n IN ARRAY '{10, 100, 1000}'::integer[] LOOP
        SELECT at INTO frees FROM (
            SELECT s.at, sum(s.amount) OVER (ORDER BY s.at) AS lapsed
            FROM unnest(counted) AS c, LATERAL (SELECT at, amount FROM spends WHERE counter = c AND at > cutoff ORDER BY at LIMIT n) AS s
            ORDER BY s.at LIMIT n) AS oldest
        WHERE lapsed >= wanted LIMIT 1;
        IF FOUND THEN
            RETURN frees;
        END IF;
    END LOOP;
    RETURN (SELECT max((SELECT at FROM spends WHERE counter = c ORDER BY at DESC LIMIT 1)) FROM unnest(counted) AS c);
END $$;

-- probe_room fails if a commit would find a table locked, or with no room. It takes back what it writes.
CREATE FUNCTION probe_room() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    -- Rows this long stay in their table. The last body of each is long enough to be stored apart.
    filler bytea := repeat('x', 1500);
    bodies bytea[] := array_fill(filler, '{16}') || repeat('x', 20000)::bytea;
BEGIN
    LOCK approvals, counters, spends IN ROW EXCLUSIVE MODE;
    INSERT INTO batches (writer, sequence, hash, signature) SELECT gen_random_uuid(), 0, filler, '' FROM unnest(bodies);
    INSERT INTO session_log (log, version, first_message, message_count, live, body)
    SELECT uuid_send(gen_random_uuid()), 0, 0, 0, false, body FROM unnest(bodies) AS body;
    INSERT INTO records (id, writer, sequence, place, kind, verdict, test, agent, tool, body)
    SELECT gen_random_uuid(), gen_random_uuid(), 0, 0, 0, 0, true, '', '', body FROM unnest(bodies) AS body;
    INSERT INTO sessions (log, started_at, agent, principal, route, end_state, body)
    SELECT uuid_send(gen_random_uuid()), now(), '', '', '', 0, filler FROM unnest(bodies);
    INSERT INTO fresh_tallies SELECT to_json(repeat('x', 1500)) FROM unnest(bodies);
    RAISE SQLSTATE 'IL001';
EXCEPTION WHEN SQLSTATE 'IL001' THEN
    RETURN true;
END $$;
