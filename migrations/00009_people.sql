-- People's keys, stops, messages in Slack, and what lets an export follow the log.

-- `sealed` is an interlock.v1.Key, if that has a person, an expiry or data. It then counts in place of the other columns.
ALTER TABLE keys ADD expires_at timestamptz, ADD sealed bytea;

-- A change of kind 8 makes or deletes a stop. Stops have no other rows.
CREATE INDEX changes_to_stops ON changes (id) WHERE kind = 8;

-- Once something is in force that an earlier release would pass over, the version moves to `fenced_version`. Such a
-- release cannot read a NULL there, and so answers no request.
ALTER TABLE deployment ALTER config_version DROP NOT NULL, ADD fenced_version bigint;

CREATE TABLE slack_messages (
    approval uuid PRIMARY KEY REFERENCES approvals ON DELETE CASCADE,
    -- Each message's timestamp by its channel.
    posted   jsonb NOT NULL DEFAULT '{}',
    -- The SHA-256 of the approval's body as they show it.
    shown    bytea,
    -- Until then a replica is at work on them, or has failed.
    due_at   timestamptz NOT NULL
);

-- The lowest and the highest ID of its records. They are NULL in a batch from before this migration.
ALTER TABLE batches ADD first_id uuid, ADD last_id uuid;

-- commit_batch also stores those IDs, and a session's task.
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
    INSERT INTO batches
    SELECT b_writer, b_sequence, b_hash, b_signature, ids[1], ids[cardinality(ids)] FROM (SELECT ARRAY(SELECT unnest(r_id) ORDER BY 1) AS ids OFFSET 0) AS sorted
    ON CONFLICT DO NOTHING;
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
