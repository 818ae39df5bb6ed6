-- Tasks. Each has a log of its own in session_log, which gains an entry with each live one of its members.

ALTER TABLE keys ADD task_agents text[] NOT NULL DEFAULT '{}';

-- The log of the session's task, by which erasure and retention find its members.
ALTER TABLE sessions ADD task bytea;
CREATE INDEX sessions_by_task ON sessions (task) WHERE task IS NOT NULL;

-- commit_batch also keeps sessions.task. An item may have entries in several logs, and is stale if any of them is.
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
    INSERT INTO batches VALUES (b_writer, b_sequence, b_hash, b_signature) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        SELECT hash INTO stored FROM batches WHERE writer = b_writer AND sequence = b_sequence;
        RETURN;
    END IF;

    IF e_item IS NOT NULL THEN
        -- The entry before is missing if the database was restored under a running replica.
        WITH added AS (
            INSERT INTO session_log
            SELECT * FROM unnest(e_log, e_version, e_first, e_count, e_live, e_body, e_messages) AS e (log, version)
            WHERE e.version = 1 OR (SELECT true FROM session_log p WHERE p.log = e.log AND p.version = e.version - 1)
            ORDER BY e.log
            ON CONFLICT DO NOTHING RETURNING log)
        SELECT array_agg(e.item) INTO stale FROM unnest(e_item, e_log) AS e (item, log) WHERE e.log NOT IN (SELECT log FROM added);
    END IF;
    IF stale IS NULL AND new_spends IS NOT NULL THEN
        stale := apply_spends(new_spends);
    END IF;
    IF stale IS NOT NULL THEN
        RAISE SQLSTATE 'IL001';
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
EXCEPTION WHEN SQLSTATE 'IL001' THEN
    RETURN;
END $$;
