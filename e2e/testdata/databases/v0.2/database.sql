-- A database for tests. Its secret is "the secret of the fixtures, for tests only", and its admin key "admin-key-for-tests".

-- Policies and keys, which every replica keeps in memory, and the log of changes.

-- +goose Up
CREATE TABLE deployment (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- An interlock.storage.v1.Keyring, sealed with the current secret.
    keyring        bytea NOT NULL,
    -- Goes up with each change. Replicas poll it.
    config_version bigint NOT NULL DEFAULT 0
);

CREATE TABLE revisions (
    agent      text COLLATE "C" NOT NULL,
    revision   integer NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    key_id     text NOT NULL,
    summary    text NOT NULL,
    -- An interlock.v1.Policy, or NULL if this revision deleted it.
    policy     bytea,
    -- The document that it came from, if any.
    source     bytea,
    PRIMARY KEY (agent, revision)
);

CREATE TABLE policies (
    agent     text COLLATE "C" PRIMARY KEY,
    revision  integer NOT NULL,
    -- The policy that `serve --policy` last read for this agent.
    from_file bytea,
    FOREIGN KEY (agent, revision) REFERENCES revisions
);

CREATE TABLE keys (
    id         uuid PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    scopes     text[] NOT NULL,
    agents     text[] NOT NULL,
    creator_id text NOT NULL,
    revoked_at timestamptz
);

-- One chain, with a link for each row. A row is added in the transaction of what it records.
CREATE TABLE changes (
    sequence  bigint PRIMARY KEY,
    id        uuid NOT NULL UNIQUE,
    -- 6 a change, 7 an anchor.
    kind      smallint NOT NULL,
    -- Empty unless it changed a policy.
    agent     text COLLATE "C" NOT NULL,
    -- An interlock.storage.v1.ChangeRecord, sealed.
    body      bytea NOT NULL,
    hash      bytea NOT NULL,
    signature bytea NOT NULL
);

-- The audit log and the state of sessions. Each `body` is a sealed protobuf message. IDs are
-- version 7 UUIDs, which sort by time. `session`, `log`, `principal` and `counter` are keyed hashes.

-- +goose Up
CREATE TABLE batches (
    writer    uuid NOT NULL,
    sequence  bigint NOT NULL,
    hash      bytea NOT NULL,
    signature bytea NOT NULL,
    PRIMARY KEY (writer, sequence)
);

CREATE TABLE records (
    id          uuid PRIMARY KEY,
    subject     uuid,
    writer      uuid NOT NULL,
    sequence    bigint NOT NULL,
    place       integer NOT NULL,
    -- 1 a decision, 2 an offer of tools, 3 late judgements, 4 a report or an approver's answer, 5 a checked output.
    kind        smallint NOT NULL,
    -- 1 allow, 2 deny, 3 ask.
    verdict     smallint NOT NULL,
    test        boolean NOT NULL,
    agent       text COLLATE "C" NOT NULL,
    session     bytea,
    tool        text COLLATE "C" NOT NULL,
    -- What is rare about it, such as `constraint:cap`. An ordinary decision has none.
    tags        text[] COLLATE "C",
    body        bytea NOT NULL,
    -- The sequence number of the change that erased it. `body` is then a tombstone.
    erasure     bigint
);
CREATE INDEX records_by_agent ON records (agent, id);
CREATE INDEX records_by_session ON records (session, id) WHERE session IS NOT NULL;
CREATE INDEX records_by_subject ON records (subject) WHERE subject IS NOT NULL;
CREATE INDEX records_by_verdict ON records (verdict, id) WHERE verdict > 1;
CREATE INDEX records_by_tool ON records (tool, id) WHERE kind IN (1, 5);
CREATE INDEX records_by_kind ON records (kind, id) WHERE kind IN (2, 5);
CREATE INDEX records_by_tag ON records USING gin (tags) WHERE tags IS NOT NULL;

-- A session is its entries in order. Of two writers of one version, only the first commits.
CREATE TABLE session_log (
    log           bytea NOT NULL,
    version       integer NOT NULL,
    -- The entry adds the messages numbered from first_message on.
    first_message integer NOT NULL,
    message_count integer NOT NULL,
    -- False if it changes no state.
    live          boolean NOT NULL,
    body          bytea NOT NULL,
    messages      bytea,
    -- When it was written, or later relied on. Retention goes by a log's latest.
    used_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (log, version)
);

-- Ciphertext does not compress.
ALTER TABLE records ALTER body SET STORAGE EXTERNAL;
ALTER TABLE session_log ALTER body SET STORAGE EXTERNAL, ALTER messages SET STORAGE EXTERNAL;

-- `sessions` and `approvals` are for searching. Decisions read only session_log.
CREATE TABLE sessions (
    log        bytea PRIMARY KEY,
    started_at timestamptz NOT NULL,
    agent      text COLLATE "C" NOT NULL,
    principal  bytea NOT NULL,
    route      text COLLATE "C" NOT NULL,
    end_state  smallint NOT NULL,
    body       bytea NOT NULL,
    -- It cannot have been silent for longer than since this time, or else since its start.
    quiet_since timestamptz
);
CREATE INDEX sessions_open ON sessions (coalesce(quiet_since, started_at)) WHERE end_state = 0;
CREATE INDEX sessions_by_time ON sessions (started_at, log);
CREATE INDEX sessions_by_agent ON sessions (agent, started_at, log);
CREATE INDEX sessions_by_principal ON sessions (principal, started_at, log);

CREATE TABLE approvals (
    id            uuid PRIMARY KEY,
    agent         text COLLATE "C" NOT NULL,
    session       bytea NOT NULL,
    -- 1 pending, 2 approved, 3 rejected, 4 expired, 5 used. The first two lapse at expires_at.
    status        smallint NOT NULL,
    expires_at    timestamptz NOT NULL,
    -- When to try the webhook next. NULL once it has been delivered.
    announce_at   timestamptz DEFAULT '-infinity',
    announcements integer NOT NULL DEFAULT 0,
    body          bytea NOT NULL
);
CREATE INDEX approvals_pending ON approvals (expires_at) WHERE status = 1;
CREATE INDEX approvals_by_agent ON approvals (agent, id);
CREATE INDEX approvals_by_session ON approvals (session, id);

-- The sessions that went over a budget of late, by agent and principal.
CREATE TABLE budget_hits (
    principal bytea NOT NULL,
    log       bytea NOT NULL,
    at        timestamptz NOT NULL,
    PRIMARY KEY (principal, log)
);
CREATE INDEX budget_hits_by_time ON budget_hits (at);

-- The counters of limits with a window. `total` is the sum of the spends after `horizon`.
CREATE TABLE counters (
    counter bytea PRIMARY KEY,
    total   numeric NOT NULL,
    horizon timestamptz NOT NULL
);

CREATE TABLE spends (
    counter  bytea NOT NULL,
    at       timestamptz NOT NULL,
    audit_id uuid NOT NULL,
    amount   numeric NOT NULL,
    PRIMARY KEY (counter, at, audit_id)
);

-- The functions behind a decision's one round trip. They forbid table scans, since a plan made
-- while a table was small is kept as it grows.

-- +goose Up

-- spent_after reads only the spends between the counter's horizon and the cutoff.
-- +goose StatementBegin
CREATE FUNCTION spent_after(c counters, cutoff timestamptz) RETURNS numeric
LANGUAGE plpgsql STABLE STRICT SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN (
        SELECT c.total + coalesce(sum(s.amount), 0) * CASE WHEN cutoff > c.horizon THEN -1 ELSE 1 END
        FROM spends s
        WHERE s.counter = c.counter AND s.at > least(c.horizon, cutoff) AND s.at <= greatest(c.horizon, cutoff));
END $$;
-- +goose StatementEnd

-- apply_spends returns the items whose spend would pass its ceiling. One with no cutoff is a
-- refund. Counters are locked in order, so writers cannot deadlock.
-- +goose StatementBegin
CREATE FUNCTION apply_spends(list jsonb) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    s       record;
    c       counters;
    spent   numeric;
    refused integer[];
BEGIN
    FOR s IN
        SELECT * FROM jsonb_to_recordset(list)
            AS (item integer, counter bytea, at timestamptz, audit_id uuid, amount numeric, cutoff timestamptz, ceiling numeric)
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
        IF spent > s.ceiling THEN
            refused := refused || s.item;
        ELSE
            INSERT INTO spends VALUES (s.counter, s.at, s.audit_id, s.amount);
            UPDATE counters SET total = spent, horizon = s.cutoff WHERE counter = s.counter;
        END IF;
    END LOOP;
    RETURN refused;
END $$;
-- +goose StatementEnd

-- commit_batch stores all of a batch, or nothing and returns the items that were decided on stale
-- state. `stored` is the hash that stands at this writer's sequence, so a retry learns that an
-- earlier attempt did commit.
-- +goose StatementBegin
CREATE FUNCTION commit_batch(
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
        SET principal = excluded.principal, route = excluded.route, end_state = excluded.end_state, body = excluded.body;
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
-- +goose StatementEnd

-- Counts for the overview, since the log is encrypted and too long to read for a chart.

-- +goose Up

-- Each batch adds one row, in its own transaction. With no index and nothing to lock, that is cheap.
CREATE TABLE fresh_tallies (
    list json NOT NULL
);

CREATE TABLE tallies (
    -- 60, 3600 or 86400 seconds. Each count is kept at all three widths.
    width  integer NOT NULL,
    -- In Unix seconds.
    start  bigint NOT NULL,
    agent  text COLLATE "C" NOT NULL,
    metric text COLLATE "C" NOT NULL,
    -- A constraint, a tool or the like, if the metric has one.
    name   text COLLATE "C" NOT NULL,
    n      numeric NOT NULL,
    PRIMARY KEY (width, start, agent, metric, name)
);

-- fold_tallies moves the fresh tallies into their steps. Replicas take turns.
-- +goose StatementBegin
CREATE FUNCTION fold_tallies(oldest_minute bigint) RETURNS boolean LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock('tallies'::regclass::oid::bigint);
    WITH taken AS (DELETE FROM fresh_tallies RETURNING list),
    minutes AS (
        SELECT t.start, t.agent, t.metric, t.name, sum(t.n) AS n
        FROM taken, json_to_recordset(list) AS t (start bigint, agent text COLLATE "C", metric text COLLATE "C", name text COLLATE "C", n bigint)
        GROUP BY 1, 2, 3, 4)
    INSERT INTO tallies
    SELECT width, start - start % width, agent, metric, name, sum(n)
    FROM minutes, unnest('{60, 3600, 86400}'::integer[]) AS width
    WHERE width > 60 OR start >= oldest_minute
    GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (width, start, agent, metric, name) DO UPDATE SET n = tallies.n + excluded.n;
    DELETE FROM tallies WHERE width = 60 AND start < oldest_minute;
    RETURN true;
END $$;
-- +goose StatementEnd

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

-- Interlock sends UTF-8 and must read the same bytes back. Postgres converts them from and to the
-- connection's client_encoding, so every connection needs the one that the data was written under.

ALTER TABLE deployment ADD COLUMN client_encoding text NOT NULL DEFAULT 'UTF8';

-- What is stored already was written under the connection's default, which is in force here.
UPDATE deployment SET client_encoding = pg_client_encoding();

-- What each agent has used of the judge in the current period of its cap.

CREATE TABLE judge_tokens (
    agent   text COLLATE "C" NOT NULL,
    -- The length of the period.
    seconds bigint NOT NULL,
    start   timestamptz NOT NULL,
    -- With the most that requests in progress may use.
    tokens  bigint NOT NULL,
    PRIMARY KEY (agent, seconds)
);

-- Tasks. Each has a log of its own in session_log, which gains an entry with each live one of its members.

ALTER TABLE keys ADD task_agents text[] NOT NULL DEFAULT '{}';

-- The log of the session's task, by which erasure and retention find its members.
ALTER TABLE sessions ADD task bytea;
CREATE INDEX sessions_by_task ON sessions (task) WHERE task IS NOT NULL;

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

-- Named JSON values that rules read.

CREATE TABLE data_versions (
    name       text NOT NULL,
    version    bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    key_id     text NOT NULL,
    bytes      bigint NOT NULL,
    entries    bigint NOT NULL,
    tokens     bigint NOT NULL,
    -- The SHA-256 of the body. It is NULL in a version that deletes the data.
    body_hash  bytea,
    -- The JSON text, compressed and sealed. Pruning takes it from versions that have been replaced.
    body       bytea,
    PRIMARY KEY (name, version)
);
ALTER TABLE data_versions ALTER body SET STORAGE EXTERNAL;

-- The version in force of each name.
CREATE TABLE data (
    name    text PRIMARY KEY,
    version bigint NOT NULL
);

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

CREATE TABLE interlock_migrations (
    id integer PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY, version_id bigint NOT NULL, is_applied boolean NOT NULL, tstamp timestamp NOT NULL DEFAULT now());

INSERT INTO interlock_migrations SELECT r.* FROM unnest(ARRAY[
$row${"id":1,"version_id":0,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":2,"version_id":1,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":3,"version_id":2,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":4,"version_id":3,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":5,"version_id":4,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":6,"version_id":5,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":7,"version_id":6,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":8,"version_id":7,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":9,"version_id":8,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":10,"version_id":9,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":11,"version_id":10,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$,
$row${"id":12,"version_id":11,"is_applied":true,"tstamp":"2027-01-01T02:32:53.122647"}$row$
]::json[]) AS j, json_populate_record(NULL::interlock_migrations, j) AS r;

INSERT INTO deployment SELECT r.* FROM unnest(ARRAY[
$row${"only_row":true,"keyring":"\\x011bae21a137fa354fb4cdd63fb34888aa1c5ca4099b9d05d29d0f8d5e446f80ce56ef7e87ce55c964b6b0385e9da8e01b22daa4330edaa00ae2159994c8619a22c525bf286ef84af0d80420314be09eba91381883302aafde45d1826cbf2747660fac94d7bc20da15784f217c172a1c0dfed9a935e495e59f86978ecb74b7dc44f60a2d63d6bcd4af4d9f1cf7039ab37c522f0ce514b0a2aeb8c93d6ebf6f87468ecd462e84ff1b895801cb5bd6df54d89cf895983c65bd2155a2cf1455e12d53e463a479c21d00f8e6bfa06d81f1e1b7f410c8a4ad9f55eda5e0ce6705fd437a237f79181c3fbfe6e73a742fab22a601c393af7a610414b4cba4c867fd22b0f4203522a47db9f38cbe992c2eac6643455f3d3430b620a317dc7f6c3b5d945cfd10e6a3c0b2c97df77f5e9728f42324917682c6b3f329596bec779f885d6207ecc0ac747b8c19e06151de049865cc155d80846a58ca3f3b4be9cfd57fdd78eeae3226deeafe900a3dfa7e735a6b88c9f1377c2fccee9601cb08cdb4121d8f29f8bd6491f21f6dfd355b2988b47165fc8e2725885f0096f9453555e4b9369d105c0202","config_version":null,"client_encoding":"UTF8","fenced_version":21}$row$
]::json[]) AS j, json_populate_record(NULL::deployment, j) AS r;

INSERT INTO revisions SELECT r.* FROM unnest(ARRAY[
$row${"agent":"shop","revision":1,"created_at":"2027-01-01T02:32:53.191246+00:00","key_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","summary":"apply","policy":"\\x0a0473686f7032080a046c6f6f6b2801326f0a037061793a687b2274797065223a226f626a656374222c2270726f70657274696573223a7b22746f223a7b2274797065223a22737472696e67227d2c22616d6f756e74223a7b2274797065223a226e756d626572227d7d2c227265717569726564223a5b22616d6f756e74225d7d","source":"\\x0a6167656e743a2073686f700a746f6f6c733a0a20202d207b6e616d653a206c6f6f6b2c206566666563743a20726561647d0a20202d206e616d653a207061790a20202020706172616d65746572733a207b747970653a206f626a6563742c2070726f706572746965733a207b746f3a207b747970653a20737472696e677d2c20616d6f756e743a207b747970653a206e756d6265727d7d2c2072657175697265643a205b616d6f756e745d7d0a","counters":"\\x"}$row$,
$row${"agent":"shop","revision":2,"created_at":"2027-01-01T02:32:53.235399+00:00","key_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","summary":"apply","policy":"\\x0a0473686f7032080a046c6f6f6b2801326f0a037061793a687b2274797065223a226f626a656374222c2270726f70657274696573223a7b22746f223a7b2274797065223a22737472696e67227d2c22616d6f756e74223a7b2274797065223a226e756d626572227d7d2c227265717569726564223a5b22616d6f756e74225d7d4a0210045206088086b096016a360a057075727365120370617932280a0b617267732e616d6f756e7412033130301a0c7072696e636970616c2e69642206088086b096016a200a056c6172676512037061792a10617267732e616d6f756e74203c20353050026a2e0a05747269616c12037061792211617267732e616d6f756e74203d3d2033303a0b52656675736520616c6c2e5802","source":"\\x0a6167656e743a2073686f700a746f6f6c733a0a20202d207b6e616d653a206c6f6f6b2c206566666563743a20726561647d0a20202d206e616d653a207061790a20202020706172616d65746572733a207b747970653a206f626a6563742c2070726f706572746965733a207b746f3a207b747970653a20737472696e677d2c20616d6f756e743a207b747970653a206e756d6265727d7d2c2072657175697265643a205b616d6f756e745d7d0a0a617070726f76616c5f6578706972793a203837363030680a627564676574733a205b7b746f6f6c5f63616c6c733a20347d5d0a636f6e73747261696e74733a0a20202d207b69643a2070757273652c20746f6f6c733a205b7061795d2c206c696d69743a207b73756d3a20617267732e616d6f756e742c206d61783a203130302c207065723a207072696e636970616c2e69642c2077696e646f773a203837363030687d7d0a20202d207b69643a206c617267652c20746f6f6c733a205b7061795d2c20726571756972653a20617267732e616d6f756e74203c2035302c206f74686572776973653a2061736b7d0a20202d207b69643a20747269616c2c20746f6f6c733a205b7061795d2c207768656e3a20617267732e616d6f756e74203d3d2033302c206a756467653a2052656675736520616c6c2e2c206d6f64653a20746573747d0a","counters":"\\x0a3f0a05707572736512360a057075727365120370617932280a0b617267732e616d6f756e7412033130301a0c7072696e636970616c2e69642206088086b09601"}$row$,
$row${"agent":"retired","revision":1,"created_at":"2027-01-01T02:32:53.238926+00:00","key_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","summary":"apply","policy":"\\x0a0772657469726564","source":"\\x6167656e743a2072657469726564","counters":"\\x"}$row$,
$row${"agent":"retired","revision":2,"created_at":"2027-01-01T02:32:53.242228+00:00","key_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","summary":"delete","policy":null,"source":"\\x","counters":"\\x"}$row$
]::json[]) AS j, json_populate_record(NULL::revisions, j) AS r;

INSERT INTO policies SELECT r.* FROM unnest(ARRAY[
$row${"agent":"shop","revision":2,"from_file":null,"file_revision":null}$row$,
$row${"agent":"retired","revision":2,"from_file":null,"file_revision":null}$row$
]::json[]) AS j, json_populate_record(NULL::policies, j) AS r;

INSERT INTO keys SELECT r.* FROM unnest(ARRAY[
$row${"id":"01a2cf17-ccfc-71b4-8907-07e63e2fa03f","hash":"\\x192949edfb9d5de0216b8b81b7dc054f","name":"desk","scopes":["approve"],"agents":["shop"],"creator_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","revoked_at":"2027-01-01T02:32:53.246139+00:00","retired_at":null,"started":false,"self_made":false,"task_agents":[],"expires_at":null,"sealed":null}$row$,
$row${"id":"01a2cf17-cd0b-7249-957e-3580c99624d9","hash":"\\xc9ba214e371d2064c91645fa3e5abac4","name":"ann","scopes":["approve"],"agents":[],"creator_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","revoked_at":null,"retired_at":null,"started":false,"self_made":false,"task_agents":[],"expires_at":null,"sealed":"\\x0167193ca7a5f1b08407bba2d8620c3e044435218adaabbc81a2664c60ab56f8b136e70ce3804692dae62e42d9ccbaa2eeace95095f166b6279916fb832d4a89079f327ac8595dd184bbe0f9a66d09bef2b6b2f819b6f3b418e37d157c08f098c0623fe12dbe80a69f08b94c2ff1d8f7bae6c5ed148475386e21aaae21897cb8f7440521665081ab77e6ef102b31e146c4062d4708"}$row$,
$row${"id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","hash":"\\x0cfcd253f5e44220bcf7b336f2af3f9d","name":"admin","scopes":["admin"],"agents":[],"creator_id":"","revoked_at":null,"retired_at":null,"started":true,"self_made":false,"task_agents":[],"expires_at":null,"sealed":null}$row$,
$row${"id":"01a2cf17-cd73-7132-9553-f0a7d9fb4d91","hash":"\\x0843dc825c00175fc45268e87910bd92","name":"admin","scopes":["admin"],"agents":[],"creator_id":"","revoked_at":null,"retired_at":"2027-01-01T02:32:53.39683+00:00","started":true,"self_made":false,"task_agents":[],"expires_at":null,"sealed":null}$row$
]::json[]) AS j, json_populate_record(NULL::keys, j) AS r;

INSERT INTO changes SELECT r.* FROM unnest(ARRAY[
$row${"sequence":1,"id":"01a2cf17-ccb8-7039-9c97-4b25ffb5f6b0","kind":6,"agent":"","body":"\\x0167193ca74c60822d24831935764fee166f2a70e9c08999894ce470af5293cb4424f83c461fb7bc20e3c108875006f9c4b0aaa84f74714fc99aa27fd7ed3eb5e79c05fa45a9f232f50537bd4e73ed94ba399c44e1accc513c37b6dbd19a52a00f099efaa4bef8f2adbd7dbf4db81ce8c2fc6eb8ffb65999ad41837021fbda85426a2e437fbf1b12b9fe6fad4ac72863753d574f95a8fed30b0e2d303d13e18db89b1eb2a0b86905e993196797584f9db20e780653d72050283d588b","hash":"\\xf5f4b5272d165ccad0b188ff0c54b7eb1dd2eeb1e7c467cfe350a8be485d9020","signature":"\\x0167193ca71d123788803814f5651e3b52ab86777dfb6c39d658f9a373aeaa547f551cabbd05462c94dd77f7a92709599ae267c806d9ffd9fcbb9728529610e08472071c00"}$row$,
$row${"sequence":2,"id":"01a2cf17-ccc8-70b4-94f8-f72cb88b9222","kind":6,"agent":"shop","body":"\\x0167193ca727181ca8acc54aa639e2be4a4b25c1c261daf855217dfe944b00e8a4d97ceb07f1e4d99fa2f812b8e12b6b99e8b263abfcb688720b77a85df1e9908c7f4c5639ae871d6b599f72ae4c42ee169f3a8c525fcbe8005d43042656e3539e57086fddbb47ee4f037c4c2e37699f614337da730558a5cbaa72577b579e6f1a209bdae94df94180e0474eba24bb29293de39ca739c5685b3e20902ce4f0fe54e14ba1d49a5e4e182aa73a1488eddfc09cc6bc73c9c0f4cfbcf0f2dbfaba27b01c6ee606eb25a09fd571ceeadef7f768453b8f35521adeacf2b8dcc1e1dc1085d14108","hash":"\\x81d92de1e5e51ebc4c5f7fed7bcd7de59ebc9d146a5d1416447458f6504042f7","signature":"\\x0167193ca753c8e2928266f3e8a995343d75f156df227bda0a8ac8d64c0b13d9debdd42ba427d06a8ff9e9ceb8c814aa8016f5893010d9b601549a12f8da4886ba52c7710c"}$row$,
$row${"sequence":3,"id":"01a2cf17-cce6-7241-8ac8-8846bff0a63d","kind":6,"agent":"","body":"\\x0167193ca7ade305ded5b1804b8dc99c959495659229410ed44d245e243126011b7f0565ab357f65c27ccaa9ceae5cf70f2ec2ca19a103870ee71146a13a566f6d71c792746edf73c9c4503ec20c177558872fb2de120453ddc49a9ca1d09bc1f18dec207020f3502335c7e8d16780e28efad240e13f7df73328f0932f74bf2c742224b86e1234c757b9403aa90e2113f4ac8656dbaec750674fb4c54dd8c3db5fb8ad9456f14cefacdba0f7a547f255a3e435c6ee3869c0551f3abb8083f708474c218eada0e5cfbc250390c429f365ea2e8ce5213feb27a5a76dbbb62520d9ac7fef33e206e4205efce4270f9d21d5e0da67478a9d7a34ab00c5b8bc60c62f7ec444fdf9b996546103b29ba09197a5dfe14466a9f1a5650a7a0b0dcd0cbd0c8dcdbcc899e38dd344f25d235682b280f3d4ecf36408580c778dcbc6db0223ca9296e8648b5350ecdd4d54548c3ab180079c3646732b5d346fd149e6a66f4aa9de0c4187d3527bdf0f000f57a7615e4f","hash":"\\x1a6f06b611cfeb6b95f7f6b912b33e1c966436eb167c74de00b9fc692aa7e480","signature":"\\x0167193ca74f483a45b99602a31e27b33981edddfeb509e87c5301a0f7c73228a9e5395bd0965ed3d2db9b7c97e01d60d10b00a7c798a58a081b594426e23dac45837d0106"}$row$,
$row${"sequence":4,"id":"01a2cf17-ccf3-738b-8b1b-ba44aacc6dec","kind":6,"agent":"shop","body":"\\x0167193ca7a73935fca3afae33779196b18a63332b04a2e394b3e3d238a0d777ec675259de85dd4fd4d7f796792da363feb2a82cf81262650435b97c6003778e2ffe7501c9f423479aab06f9a42c8608e8e5b8cc46ec0a1cba9a9fa801ec0e1ef6853ea3919ab431a88abedd5f79794d9f28632c85345a967b19e88a1a45abde9cf9da98c6dea9125dba39ab40db2a0461feac3a13425819b028dfad68ec49ed159b70f7e19996a905d965757676899e315b70711a4047b3b8fb9288d43c6c52a62ed63763388546a0532aeb3b7d1cbfb6710479fef19b4027b0552e50e603578f023dd0","hash":"\\x7e15552b2642c61a556850e1015ed747efa8f6b251b122efaae1479fa0e454fb","signature":"\\x0167193ca72d8b42314f56ac4c1b0e9d09b0d72eddc7732b3cd40b0b9432240cc9d45f77864cb0d635b9c3d79aecc5386dc70e99942a220124c737ac717102e336c2806202"}$row$,
$row${"sequence":5,"id":"01a2cf17-ccf7-70de-88e3-d82f8e787905","kind":6,"agent":"retired","body":"\\x0167193ca7629545b544c9febbed0acd8c4ffd9ed1a471e50e46548b1354bf7e8538d1caac2929dc19081468352e2754969a7ef62f33548edc8327ee8eaff5be494a527e71302d787fe2e07e416eff767ce076b8ce75328253af60a8645a4e5d2a53d3a71606e9d697ec8863d41dc4bc15ce3a221a4ede9c84232417fdd9791d73c6e4a0cc4fb3b2f2b2c4bc744e2bc07944f58fdf9e59bb606d22371fb59c38290abd2a64b113e93582b6f6366961c65a3cdb6ec281b9421028128d4e630aeb93dbcf9a47a9c665cf5323d0e4bb476d81a95542bc4c072d884d1c30a37d99a5a6b2918ab46a50","hash":"\\xf35ceb6f0b3a5b2a1025e197324ea05dafaec19bc613c1c88fa55a0175f77079","signature":"\\x0167193ca77ec889657dd794ff99b5766d908c4f2884befaaee23f6dab3de17e659afcfa01bbad67b97b825150374c580969d60b3e6e3137d805504ae552e464f07c73c509"}$row$,
$row${"sequence":6,"id":"01a2cf17-ccfa-727e-a3bd-3209a1d881cd","kind":6,"agent":"retired","body":"\\x0167193ca73ab4222017a19f709a83bf6c77b051413e4c18c4a833435f197418e4158aefdfb4a522d473bc1f2579edccd4478e3ff4525c652058dce9a23ef3792fb9a6d258ac26f6289edd09cdb5c54e891587607e187a1829a5f3f6eb1676fd800324da3489b2e02d486998c4e9fb08086145b94e2610077b644a3c94147efea7d4234d60fdabf3f2bc408bf95f7f2c63fa4b4d72d9bf22f20b5abbcccb59542c8ec7c179a91635d44020302650664d7da34c1591cedcb5e78431142cc81a9312324006176e7d485152fdadd79ef4e3aa9e23b075fe813ca96156f961d4495164e6285f3f50cc808442","hash":"\\x18aadd12ab55d683fe8c471acbf55e2de82533bd901120481bea511c666e257f","signature":"\\x0167193ca73ccae9721f865fbf1010a728a783f6579e8a89dff9416ee9cead5a4068d1194b1e615638bdb7572fe323687c6eeb165c2b9a94ff7de5cdc272a9b00e02972200"}$row$,
$row${"sequence":7,"id":"01a2cf17-ccfc-72e5-a94c-84b54cc9fa0a","kind":6,"agent":"","body":"\\x0167193ca7110408d31a54eed8435177bc0e1b81c3c997a2fbb01aac9e9dca4b4919a3c86f2fff8975a55bb4c88295de69c4cad1569db57e572f8a66268e97f708dacf6a1f9ea07808cfc4938d91efd37a31dbc7de7d2a26016eea6884ba6953fe86db2e16a111dae457a31ff079fef64775eaaaca2ca09c0abf29279d0e08cf986bd2fe9c746118a8d60072a36484376004717f77322f3d3334416824a71ccdb6ced76bb3a9c80ee529a393f1bdcce250f5e0e4f718e5b5b560a1f93a78d4c79453282a2f3fa149c43f0b7c2a25e9370fbadf5ae61173a4157592d5ed0ded52b38f1fee2269e586760355a24cfa2ecb2ad9f2ede60a7713935db785f2ac38c01321c7ed70c0c3f87f0061853ab51fa4","hash":"\\xc8e1bd20741f6b1ebba18d22a6dd24f46ae407422e5244b50eec441a1a08754c","signature":"\\x0167193ca78940f850947d86ecd48facba800840536677ad301871f7530771d938738b0ea3897c46cd4fa9aa48eb319fcd94f3fdaa84453b95dff24c4eaa80b4660d067809"}$row$,
$row${"sequence":8,"id":"01a2cf17-ccfe-72ac-be24-52ff0309d91a","kind":6,"agent":"","body":"\\x0167193ca7b1040c41e11b3936c5715b3e8b1e9c70efdd871e46250cbfa1a826de54ee8ef36e27e51b51e0263c55b58aa322b9d07416d0cb8b403af5877ccf26957a0df2428917cbbaf39d4ddce31e9028333584343d287fdaeca3dba345ff39ee24b745fbeebee742dd839f62e54051c366ef069823fb8a70c0da12a32a3eadcbd1ecc4816ebf59f69d066a9f254ec2c741fc702bcd332157259f35ccd075f2a2726f5eda9a58607c33ad3abef27063d414be4e903ac9ea54c788c458ea0e70ff452a0791f351d77ac91ea30fa5d9a73a3188b9082892e8bb80393bc3d972a88ced3c44be4ea9dd3499392a34ac82c37e7028ba02a22f063c1ac4618842cc5360161124dc2ab74d62157da43ee9dd7c2f149e921acdfb438887ec6c9d","hash":"\\x532645b157bd91418454327ec3e8066d69769a7bad249109c3c21f2217967e12","signature":"\\x0167193ca73f19ceb64daf5e7fc280de775917b03e101c517028ea496383be1165b86beb592d8290e22c920387dce67c5421955d2c57d50fb77063a460d9c811863c6c680b"}$row$,
$row${"sequence":9,"id":"01a2cf17-cd01-729d-b22d-edb09f123493","kind":8,"agent":"","body":"\\x0167193ca7d0b78ec3281271e6b11965fbbc4aec2cb6dea670263077adf2b3f5912843f9a3c0630093d967f6ad989257eedf647aa5ab8102bebc7eea877cb3457569ef7e8ab88124ef99d05505a07edbf36b1a5eb0894a1a0a0f40383ac8e00079e6a7158f299edb4f5de6e323679b00c6c056e99e8db2a3d110540870f15920ca6afa1f4fab469fd5fa87d32ede032832641a4b26259ead95b152b22c35ae8954e070131cfb4d37814d61c7f87bebbd57568b5703f0ee3823d741b909d8bdeac1de83eeef270999f7ea442b570ab6872cf7b0b6dc66c921ebd9e0bd4e367ae96f08cfd6a3c70d7becc1ea5b60","hash":"\\x165d49868e3cd0413e2ff13caa9682caf0b9880957f2927703ddf353497c275b","signature":"\\x0167193ca74b26de96de3f683ec70664383108cbe5e94f738e16e07a9c1f0cd422ff2676aff4bf515ebeecc41f1d788f75066069cf0f3ccffe24700110d19cc452d036de0b"}$row$,
$row${"sequence":10,"id":"01a2cf17-cd03-73c1-87a7-aa0cd77431b6","kind":8,"agent":"","body":"\\x0167193ca7e71dbb38d00492a2695fc026f20cb9a362ee03d290e58ff5b106e51b6b57b19d19fdb551f75bd3c7a2de696da5465540e9542d24b969f248e013ecf466a7f6de79ea9a4c6d99ec021fc0fea80b179011802104e56f9b5eef780655ab5edc02828e8a81d14d06a451a4797168f02cf788c30361bb80e9e53cb18211be08d95db3cee0532ea2988fc150ed8329951db4dbe1947e6eb669fc3405c3b0f64581ff15c20119058c5065ec8a3557d88ad3c403c7980b260547619b23fe044c2336d0d543c7ad48818ce62a79f880021db587dc6945dcdd712a7261f92fdde1955640ed60bb167562451f2106","hash":"\\xaa760ced31d4a549c3c4f3ce662c4fbdd492c694ec74d3eb8e1cc0a5891bb0e8","signature":"\\x0167193ca7b7664626b8b2371d2ea559a073e2d4b4c0ee2a60c205d7bd4e4422e541a8f5c1b93bed1ecde3a98b937738c7c18466e46fc7dc964af6918071971aeb8c9d790e"}$row$,
$row${"sequence":11,"id":"01a2cf17-cd05-73cf-b6b7-e5434a5e5143","kind":8,"agent":"","body":"\\x0167193ca7f3c50e3bd83b72ffa32a600cfe25c726344deed7ca6f4ebaddb65c104b548165d9556d9498430b586733a55cd6d6a5c7c420ab9c19cf7a9c038ba5e9b875fd54f43e652bbaf3291bb6e8249d168447b83fcbf2eaf5b0c3a5d2c8661d78323c02f4249eaca5cedbe1985b7fa9a6842c5ad3a27ff721c4bd86fd98e3ac7b8169cc03317b8455aed691b71685e991fc95b4df23eef490ba8ce224045d646c8981c36a17273089bd784d517058ccb2367407d2a3e0e5c7efe15584b1215236046260eaac5bf783d4f9714c0d5a0e4890e0f04330fc34134ef0277625718c2db32114575e7f1264232342eacff4d4fe64d81ba394196a9bbf1261c54b381eb231bda4e9a8","hash":"\\x538036c28524058b3539c3711fb0787971d84c5d518d74bf8b7c62e854c4b686","signature":"\\x0167193ca76e54b47652fe25fa5e954b6fb6be09baa82a9ab63d87548ab27297be36a2d813f3acc7b58cc207bb73bbac8be2f1b882063a1c4e98f6eb2cc960f66c649deb0f"}$row$,
$row${"sequence":12,"id":"01a2cf17-cd08-72ae-8458-60b3f55820e9","kind":6,"agent":"","body":"\\x0167193ca72e63ca106d5f4b7fac956971df03f19aef0b3ec6709a35d80daebd66689470cd46345d59e48f5b1949649b5b8f55a24783234f9181f742619c2577435ba8398b780f5f79eb26be522265b48cb760da695dcd7fe4f9e4363ec4bc80571f9bbb22ce0138e8156ca279aac8b691231bbc603c0192ecb412111a9c15c7780f90a7e4069524a8d6a468f094d83d253fa4f243a2bd4cf587a35e847340ff4b91573a67e974740b69a5c776617378823bb4cd7481c44c74286db522e1794f30540629ec9212c87351734e134e9d8c50ea05b7e65ff473e8d4a36464d7bc14925965baeee5eac973db434d5413b448f8074a37","hash":"\\x26c23ce707d3d259dbe928a5d6adac67117b687bf66c2d7b581333916369558a","signature":"\\x0167193ca72d53c9779a118ec73060dba7d0dc1926d09fc14e6fb928eecab7d33f7c0a8fb7440cc461530262b6b4b07fba26b17cae6139bb0c3d6212374f0e3fb50939ed0a"}$row$,
$row${"sequence":13,"id":"01a2cf17-cd0b-7327-8837-cb6e037dc62e","kind":6,"agent":"","body":"\\x0167193ca7d46e93eeb7c42ce6cbe7c32c1d771e8aa1cac1a5c75f397bf852ff431fa7770ed9b02a3289afa1a227ae93abcf3706fad33979413b8e9cffe83d6c567e14cd3c7daa6590d4245bfbcfdc7ffc16a16c6ec3dfce8178a051fa5462ec1266248b58d6929b1cb72dbb1a2e94ee908c43445db3a3b19513efa401237b8e0f8e9cd7037ef34f0502a1b37ef9cdd4c91c556bf783599ead370f8bf9eef29c9dfda7791bc1ef3e24773ef8a0ed7c887ce8e2e54182a968d1f6810d336be6c24512a3d02dcb6fba96258d6996f0a3172ba73f5b11f7a634052f5b973de07da36e47782931a1228063de328ff9659a9eb75182f7729c37616e50d4bd2888adc6223030c91a1e2cbcecfc5dfb6b9ffafdf18aa284832c7f","hash":"\\x90bbd93baf52c4b8004e552d5b3ba9ee9666dd2168f1d75aeea65ad213478b52","signature":"\\x0167193ca74a33241f508e3febb5b6b74c81092bb3577f67603a504dcae74d218d2f3f627bea797fb763e9142d1e9251a95b5f02ff6c2f18a333980f1e17f22d78ed419e0e"}$row$,
$row${"sequence":14,"id":"01a2cf17-cd52-73a9-a7db-9ba0aa26590c","kind":6,"agent":"","body":"\\x011bae21a11c0c65a1a3dbec39d15a5afabff9cfa9d72ffb2aee354854e2419d5fcb719f489481182d4062e76e36de8251845a19796a0572b9f7f8e1cb78d1ca41e82c10e8e8d6a8482fa44a2797a607c3f78682955d8fb53f7b791407f815af748be4f66df74bbf403a40b7948db7974667ffe3d6c18a2ee89b1cfc750678836874c8cb52dc1cf59da814f3aa7dd0e540d169094549984fd2a28c3b2be63c5330cc5b60abdd9402f323b6e70422c47af755eaf7441060e80b9f9f27671d6a6a8b0de95fdbfd5a2324f935403dc6089cf2d62755fd8736affac4bd70fdfe732ccbccd32e72b4a0625232c6f2e896027d3caa652ba472d3d4b51bb4cdac7a9fdc672393ab08442a0846bd415eca755db081cfcdfbe6d0e9bfa635aac2a9945c356ac8735a881f0738bd46ec119b3e5c9c85047037c83a6183692caa76655c2b73ab6f2833849affd1fe179fcc76ef7e5285d19eecc13e6a9244d27998e68ee17c0027525d691822f64466b243a790994ec29585fe472dcdc9fc6be30570488ac0bd5c9b1d3fb77c5310200b0b93d793ba421e7a5986e3954ae243321d","hash":"\\x1ba850f7f4bb7418fb02e0ed55b6d0e9e1653e65d57003534d360ef2a497e456","signature":"\\x011bae21a1911a8aa63ad291269c07f4d55476ea33fedaf0f81138b69f38c69b45661876ec215878cfc02046d7193aedecffa9fb2e65b1d7a45b273b4cd4a7a6d7d93a4a01"}$row$,
$row${"sequence":15,"id":"01a2cf17-cd56-7134-9c0b-efe879f5fcd6","kind":7,"agent":"","body":"\\x011bae21a112664e4940dde49b3db012b1a89210687a6407c81001833c5a6c5929add593a9f5b4148ca82554030904843f97fb8870422ed8b59634379dc4877943dbc65a85808e58369ac542718b296877e1d09e4509bb4af90d942b20c4ac503850de7cc8f5b744420778b0ce0b4b0206cbe9652688e470f7a952d37640a4d28b67d1f64dc7cc9da2c42281731cebee8981e8ff3d8003794d2dec4b23acbd76d2573cd062308b27c18f19b54f9e67980d58ce33cda6a84824c15e9f1e68873d8348ed60705e375a17ab6215211e16ce7c31068bd566e3b0d3e94a16bc0342162196b9a614c61166937aeb7b265ae19907b68f7dff6e074bbf845e766b9b8c2159588bedc6ba7bfbe6aa753ec0bc63d693f947601293684105b93d03ee6e9c61c90162cb936ec1d1154981badf49d6a478ffd4efe48087b84981f9974eb035c4d0bda66b99c244686608957407cfb6fa86b2681968a401372b6e3d3dd90a851b","hash":"\\x277cb0d25859e061651e8d498bc5d6bf90391ebb3e13fde432ebcd2fe329ad83","signature":"\\x011bae21a1029d91a2dff41681e7b79f2d0e1802856908dad3a3c333ba935123e856b41cc9c8522df970f0de967bd609887a955bd73dcd6558e2f3d64304d17ead0d706005"}$row$,
$row${"sequence":16,"id":"01a2cf17-cd74-70a2-8418-c0819c628ff6","kind":6,"agent":"","body":"\\x011bae21a194747e77afae0a4335714accdd85596c00b175a7b6040775f54a433268851af98b0f03cacee9894fdc46f7808d56bf925b071804c53bbb6b403531f8735b151e0b661b43606a86a021d2701863eedcb4bbe65cd8f860874bbd3342832ec8acb3465e5fb48b1da373c57d7bd6317e99fd05a0d8ab2bbf25a479d3c6749896419aba19506c248c450ab8fff8e4e55535365f69c9bc7bddf618415dc5d4b1ac47771810b43a48921b3f223ecb9db192f72ab7e70b46318872cb","hash":"\\xde6b05d05b5b4d029a7c605799d84c3247a482d8064f045777bcd56e7dec6094","signature":"\\x011bae21a1340e19282f7be04ca0e99c9c46091209fed34faa240a1bd6cb5178605ea5c4a0ede3c90ee7e4d0f4d7cdfbd9bfd4f81d3d8882b5f46aad0f0cb53f956c09880e"}$row$,
$row${"sequence":17,"id":"01a2cf17-cd77-7024-89b0-7f38f3a9445c","kind":6,"agent":"","body":"\\x011bae21a10643072641a33df863952d09d0bae8a5431c143ba34bbfaa32cdd67b89983bc87a6bbf58a239d825ea872272376dfffc7108e93e43ce039054a6fbf8ed05154777a3067ca3f2c02e1ac3aa1ee7ff2cb307539e96865cde28998d764f4d714707bdb57ed01c72bef0578195f003d2688e411b09f7511c3d1c8692b76e114e31b97d66769ca28fc64b946a66a1d4860054b1742031f26079905c63cffd0f987ea236d40f4ce04014d872a0fe93f3314df118c50ecbab546837","hash":"\\xb5a7a6b2bc90ad5c83608a69a4566131cfc22d03564c2c2a351c18fa86de53cc","signature":"\\x011bae21a1ec9233b6caff0efc3b2ce422a7452391ead8a9687a0e1a9dca166468a56abca1617c456e3caf7be5665bfacafcee0cf80c7cde6de0ac31415865520ad72d880c"}$row$,
$row${"sequence":18,"id":"01a2cf17-cd98-7076-b2c4-810346ab7741","kind":6,"agent":"","body":"\\x011bae21a15de2f2a543baa8148c090404e6fbb1782bd90a62cfcfc3f7984e45fce954d86a575d0235a6262faac9b985ceb582130b1146eff46eba4f01dd9a09d8da32fde98d00cd5f3b9ae1f7c694830dcc8372896962aae10d4d87c7ee8899616a7d17eb6669c8e2f9eeec5ce64e89c4f4e5dc5c2bc9876d0c606332d1336d623b031297b3616fbbe05c1350d454ae2ebb43110055c32ddda0778470c8a233f8d8dd2eb960e89c7b7d61af964049d65d10f3a937181b2abd2178c1e1","hash":"\\xba9c990267ad501c92e37fbfc2a477e7ba7dad95d9251499b9e626043267bc9b","signature":"\\x011bae21a1b63abb6f4857c05bbbd00f6492ea44ae62c2e00c7d8909755cd47b7b2058ee9cbc6faa7bd49c724e0d9e69ae03fed981c0150af86688c87dde6fb18720c10104"}$row$,
$row${"sequence":19,"id":"01a2cf17-cd99-7179-b4de-e7ef23393ffb","kind":6,"agent":"","body":"\\x011bae21a190ba39a0ef67c1164e409a6f0c18211603d1c691049a8899f2f6c2865d9584e5ebfea116ad2895c80121128eaadb17a789635658b792f97efe01c2f2bd766a4c7eef42f0cd6f62e65846bfc9e1f0927353ee0d22b8791197f300365f8b3ebf38ebc97a9ec454548ae1ce3534c8cdbcedab24c6a23aac64405b54e698d0c7f1931a90b34e126866a36384332e6c696f7749cd2bcadca75e2d99c30824371d33fb14c6ebea88749b5e4fa56338d5c0dbe7acfc6e333ee823a1","hash":"\\x0555dc415da9e83136bbcab37f60158a3721473c25912b32148f654cc38fa5c0","signature":"\\x011bae21a1113cf0bbffe001c48279f7518419482fc68fbab45de68b3bdec11a89acb61abe0cc5d36d6593327cf1b14c9562415cea13fb78edcc2bd9e8093d35d3c36ccd05"}$row$,
$row${"sequence":20,"id":"01a2cf17-cd9e-70e4-8d5f-99dc74e290c1","kind":6,"agent":"","body":"\\x011bae21a119d9cc0c9c7a7b795f885563ab09c48ac3fb778eab4b76802d66629bec6148d94e4ddd479d755399424fc003d892d964c4e057f6ec59d39952728fdd94aef5840f4532465c6896f91649513e79277dab4dbf2e3e6d88d72344da35ae8429a68a244515f10c55221c2ae0f1bbed14e212f61003a27d5a302ccd50746dda2ba10831676d5d6fecc4c01cc106d285838f9227dc083d2374b9c07cb0c31af7134c1e30b2ff25ba65793b2e318451d713aae978ba9d72feca","hash":"\\xee4cbe891da429a3f1773ba7004c7a51c049363994479d5b2ac50bfcdb49a619","signature":"\\x011bae21a1e9494a7d0922a1c393b882e91c92878292771fd77e1db62db822c99730ead53c5b3517fffe15eea472f9f7241498d8303d27408fe3124d17557f423e289bff0b"}$row$,
$row${"sequence":21,"id":"01a2cf17-cdb2-70f3-b1a3-66a45fc90d59","kind":6,"agent":"","body":"\\x011bae21a10afab665f27621184bb84422f503e60b2700937a042f94fa6fe0aa77281f387c500d3a1730813918c30fe3689c6822fa565199911bf9140455cbb79683d47ae607802bb51c317645ca7c070a801bbc0ad4748864f8981d950ff8eb3751dc14a80eb20fe7cde73d2f30d69b7486a91238671449a7a610fb4b9e414c4ee047278f6d2c427df8f2b5142766fd9142353998524791ddc8fe21909c024cb4af89bb2f2bc5bd8dffc98d3e4f713f37d9452733552580febce35e899b2867e0878f","hash":"\\xb11e714ce63026848fd4c96d9010eeb4e640fab9405cf554734d7cfaeed196e4","signature":"\\x011bae21a1dc49c4bb4848b4ccb97e9dd15d77a5192f361ff9c78a3435eed3100ac7d40d3a7f4f503c5e68cfa4dd4d8301cbc1b26a248f9b6a54b87d1070025314cdc3ea0e"}$row$,
$row${"sequence":22,"id":"01a2cf17-cdce-7160-a4c3-a417b7451867","kind":6,"agent":"","body":"\\x011bae21a1ca877ea83d0ee6633617812c0d49bfebaeb6e4570ee562a38c839aa7fdf354cef7099b7cbd85abba6176f2cc944fc0469029a6ee5dcde712a4d83a63f8bfbf66a0b89766d217d72e38c01b9859fd5f5a0c03f5dbe24c6693df7b02d06c46b81bb4db27bb1f0162371a30a008e65e5a6fd77e3ce2e4657d006d6c95e01d369282ab360dbc4251fbbb","hash":"\\xd1ad5337dc9cc0066c281c017a999df0b59b085bc0875779f4fcba4df28b70c1","signature":"\\x011bae21a11a1737cc257e730e849e442df2864c517b016ede1a44f531c29b8a3da6341eef20832b08408a1a8127d624ab1b5030a50e76e5d8295e6c3ad396ad35f4d9540c"}$row$,
$row${"sequence":23,"id":"01a2cf17-cddd-7191-a37c-5678a5a67a4c","kind":7,"agent":"","body":"\\x011bae21a1898fe387f4bfbbc99b38234b8fa880259e308ee9eb683b6d41ed480f5cdcbe2a5c19b7e4a072d098b2f2fe2c192f37d7024328ea8923f4eeab483f31ec0b6e18a9e726b689e948fe49936bfcf2fce4d63e06af36a4b44c727c239821cba095b7bb1987a69f9babd6b037909c093bb56d0bd2d183c305eaaf3c576d2216c78339210b9a03bd56e76d9a3cd0ce1ef42bff773126333a5a7aa150f3874b7bb80a9bccce3b0fe53daa2ef2472acc0f25e2e53cf51e3f57307381b9148f297b5e8376684ae0d7d0f9da3d69df79c6f43a673e5738204ea377dec73036b58bb2c9a04730d6d91d04e31a2acf73b1d8e196ba76a8940261e69ed7c6833b58d4eaab9605260a880bb789d6f44eedb518207edcfc3185bdc921be8d67cf555e1ee0e3857120862dc26f0ea63d8df2f1d157f9be102bc205a12380b66562e97e7417ad348b07d0cf986c59a901e8f230337139d79537e3667b261d5ded74ff0a","hash":"\\x92a68846dee7ab1f4ee81c26b1151198b46331d517da6cee0c43a9d0682f06ef","signature":"\\x011bae21a10126232ca20474f72627de5f08845ea07977c073e7b830dab5ab8e5a8b6eb400bb65165f9c47aa23c52e452891b952b40d03822cdf46d96a7efba2f71a31e609"}$row$
]::json[]) AS j, json_populate_record(NULL::changes, j) AS r;

INSERT INTO batches SELECT r.* FROM unnest(ARRAY[
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":2,"hash":"\\x1bcff9e145c7b33fb700ae144e887bc2d34b8f4da0f3b3cb4da0e323e839ff1a","signature":"\\x0167193ca72c75ce8caef2b5a163e2c8da54a3e458dfc1c4434e16b5109a3e97f41d6a3e2ccf04e3b01871f13c4960ff817187427b0c2ef330de28cb037b769b332d0a860c","first_id":"01a2cf17-cd0c-72eb-8e15-42906a853ddf","last_id":"01a2cf17-cd0c-72eb-8e15-42906a853ddf"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":3,"hash":"\\x9fd8427aa0cf63c26a36111a1e787abe770c6312b8c8f080e2e37fdb16613d1f","signature":"\\x0167193ca791a80a2e6670f78a1090b1fbcdbf89644cd1214fb37a5bf58f02a07728bd75ad6873574dc761632902c1c9bb7db3033cbb14c077f2089f879de1b0bfc737d305","first_id":"01a2cf17-cd11-7126-a08a-ef6acc76d869","last_id":"01a2cf17-cd11-7126-a08a-ef6acc76d869"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":4,"hash":"\\xa3812b6c356c4f448ecfccfd601a28bfff29e5718c4802419d8a46159b7b3fd0","signature":"\\x0167193ca75538123c3dfc4b8c5c298b38ca10c45de8979190539f63b04ce407e705b6a18b03b5d8617f1b14b75563d3cffaa4478c11f9e0e2ca8633a74f8d5f78239a9504","first_id":"01a2cf17-cd14-736f-894a-399d52ed7d4a","last_id":"01a2cf17-cd14-736f-894a-399d52ed7d4a"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":5,"hash":"\\x6f1384569738a9ed39c242229f07119017cf719476a8a129dacd22c2b4c262e8","signature":"\\x0167193ca75f9a5d627962f37f15263f56a82f298b84c8bf09cce42a8b9adbc09b1952a6431790939155c4e032317f9a6f262a7e4ccadaff59d39636390d8bf457b619cf02","first_id":"01a2cf17-cd1a-70d1-b795-a360c7780e2a","last_id":"01a2cf17-cd1a-70d1-b795-a360c7780e2a"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":6,"hash":"\\xfa8f3ace9ff3447e346818e5cd1b360dc590b6f77797234790b67e72671d574d","signature":"\\x0167193ca700212e223d5197a3112bc77f1a579295a9b8a4dfb6cb432c72f8032057264bdc586232aea8f95a59e90cc7af2e107a3c4741100d10b39fb0f8f4132045ce130e","first_id":"01a2cf17-cd1b-73bd-b969-79d3cf549b6a","last_id":"01a2cf17-cd1b-73bd-b969-79d3cf549b6a"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":7,"hash":"\\xf8ae88116d048a4a5ea6de646fa90ed41d3bae632990f81325b29a601aec7889","signature":"\\x0167193ca730ff08e6cea95d689e61c2d6e313c9365f56fc184ef0fe424a1e71c66ae155afd5e7f81a5cff8d68b3a92ef6fb5864500ea3a1eccdabcdb451780cf9a122110b","first_id":"01a2cf17-cd20-72ed-82b3-851bd52c7ff0","last_id":"01a2cf17-cd20-72ed-82b3-851bd52c7ff0"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":8,"hash":"\\x55d7e1fbf334eb0edb044669eda44539dfeeade2ebc79be21c7abbb2dc2d732b","signature":"\\x0167193ca79a622a4247c28bee4855af0aa0c0c72215013481c4048926bb3b32980afc87e0e6a83ef276f837cf0a92b7fc430284d96d4932aff53730bb0d4fe1c29101ff03","first_id":"01a2cf17-cd24-70e3-8241-f2298550d890","last_id":"01a2cf17-cd24-70e3-8241-f2298550d890"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":9,"hash":"\\x842d0057811d2845b93b5170d2b14f1ca0c103e75cb1dc84e44831430978359e","signature":"\\x0167193ca7695d87aecae419dfbc4bce44e4d72fbe6bc6738d10351f702f7448c7481bd3dbd1f608e75127f81e54689a738e4561c56ebc52d0f354528c5c5a6c0704246904","first_id":"01a2cf17-cd26-7141-a70b-f989493640e5","last_id":"01a2cf17-cd26-7141-a70b-f989493640e5"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":10,"hash":"\\x6ca973fa1f3198ab9fa38f6bef65bc00638420af44b3256b5fbb8c1d96dd28e3","signature":"\\x0167193ca7355f9f45263ffb25838932b2637b41f9bfb738d72387882d330b32b259cc06670991fdcc39f887e2b29bbdff6e7d5cbf38dead0ff987426a44d81ea1fa74bc06","first_id":"01a2cf17-cd28-701b-9251-7bcdd34d2aaa","last_id":"01a2cf17-cd28-701b-9251-7bcdd34d2aaa"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":11,"hash":"\\x8e0d90d1d5f5c0659968188562181fed59ebb77ceaa772fd229b0e7974102ce9","signature":"\\x0167193ca7339839e9c5ea56cc295b7bfab42ca48ff8ddb508c4a63c22de8135b9d7a9c5ac3a11d0c27ead704f27d566e3debf4f96ab7525da536503690c47f116e7a9d903","first_id":"01a2cf17-cd29-710e-bf04-8b879d753b30","last_id":"01a2cf17-cd29-710e-bf04-8b879d753b30"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":12,"hash":"\\x29e5a80575c2bbb6ba5a27ffa35d4307073f1db803d182c47d8ed75f54636b30","signature":"\\x0167193ca77fa286d4c52bbeae690623bd552a7b06e8b375ea646474b567f0f343a316fce95a6a7b71726eeca15f598cc13f27f15b1a5a29229019497d83d31d3676d49402","first_id":"01a2cf17-cd2b-72b2-af0a-817bc3f58f58","last_id":"01a2cf17-cd2b-72b2-af0a-817bc3f58f58"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":13,"hash":"\\x2a79c6f3225dd24315c47a8c5aad4a8da66d347af9e3d4ec8c130a37a0064a06","signature":"\\x0167193ca7a1adc3010e69f9207176c85363f3f63efba8febb6e697384dd49c4d2690bb0408d2d5dd56e136eb7d811557a0717087f0092eb0afa355d7a44ca19c8b45a430c","first_id":"01a2cf17-cd2c-72c0-9e22-67caa4204d2c","last_id":"01a2cf17-cd2c-72c0-9e22-67caa4204d2c"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":14,"hash":"\\x865628da61781650831529db3dc5b3216cec76c6a97135235d8dd4a18202e65e","signature":"\\x0167193ca75fc9c94c84f04a9e9c0892eee6f8f2fbd7381cb86b80eff07d9acf31d4a6ee626d7be942cbf2aa078922bb1cd5a357d3c89f21478938a276e97517454140d80c","first_id":"01a2cf17-cd2d-7285-b64f-2de73577b035","last_id":"01a2cf17-cd2d-7285-b64f-2de73577b035"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":15,"hash":"\\x13b82b30618539f37006630f4bebcd9ac193b0aa14ba3fb83c810e886dfbaf4e","signature":"\\x0167193ca74e07d3b737847c0f7e672f98a472018ae554cf8815f845b5f2a429a81ab80ac3c8f9ec2a21f188e17fad16e0cf38eddf6dff4a0e3054ca90c681b5afaa8be400","first_id":"01a2cf17-cd2e-70fb-8aba-1414f78349d0","last_id":"01a2cf17-cd2e-70fb-8aba-1414f78349d0"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":16,"hash":"\\xfb66fe9f1462cf719f6aa81ff1280987d97fed2593cd542aebbde3a2e93facdd","signature":"\\x0167193ca76287aa634d01a9a89b67c83bb237b138d9195fe156f8994ad04239b86868ca7a4c0f5d7a6b8b0af6b8236c0427a0e9b74901c8c6332e2fcc605054b009b44e07","first_id":"01a2cf17-cd2f-7174-acb3-6bfa0f3e3f6c","last_id":"01a2cf17-cd2f-7174-acb3-6bfa0f3e3f6c"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":17,"hash":"\\x87b5fb130b7eba1fe0db4c5610aa38c4fd942b4b6c1d9e0821f908fb97567a37","signature":"\\x0167193ca789525a285e090d5defee3083625e6dae0a7986b56a2049764d3333698f57b0eff7cc8eec5b0fefac166e01638223e8de0384d7686dd7f9ea0b470acbd7a0e008","first_id":"01a2cf17-cd30-7187-a2fa-a55d6fe39801","last_id":"01a2cf17-cd30-7187-a2fa-a55d6fe39801"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":18,"hash":"\\x204012b10f9361ec60cf77d763a41a5a343372e22878ddccddcd8d00ebd0a575","signature":"\\x0167193ca7a2bc713d94d0ea3006c63ae451bd1e4fc33b46083621b2d40f5e336412bf9ac1ad3ef4c9bdce899a056f3ff798a0a1edb167b1a2897d484bae844d827e0c4f05","first_id":"01a2cf17-cd31-72ad-a270-85746c442afa","last_id":"01a2cf17-cd31-72ad-a270-85746c442afa"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":19,"hash":"\\xe42f7339fd03c2876567a0e07ace2be8ac999cf6f196d35e153dfe2d92044a1f","signature":"\\x0167193ca7e1b41d19610cf229d5fc02e94e323e742d38bd35758939454535aac732e87e569dfef259e763d0259918bca4ea31949568d4db23672803672fc58be03a32460d","first_id":"01a2cf17-cd33-738d-a347-12040586d050","last_id":"01a2cf17-cd33-738d-a347-12040586d050"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":20,"hash":"\\x92e57bda949feaae782a497f7de59ecfa6514a4f964315e2ebb43f21c0dbce34","signature":"\\x0167193ca770679321f0b1f11933ca9815a01c090892b7c5f902498be7c5f318135e162d53d704ec60c3444ddebb5d5eab64919eed66fc87f7818475259d3d6a3bf76f1a01","first_id":"01a2cf17-cd34-72dd-afaf-ff19b8b08fb7","last_id":"01a2cf17-cd34-72dd-afaf-ff19b8b08fb7"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":21,"hash":"\\xe9f7b95dbde40b90abd0c4132f8c2fb68f3eddefa9b6aac90f8fb07a299e2eff","signature":"\\x0167193ca76c4d1afee8ad8f31f3526aa4131c61c26fa333a8e4c43908da3d68fb6de5b2889dd572f3a9ec4106640a38aab6d6a8947a34d8dd70bf380fc680627dba7cc10b","first_id":"01a2cf17-cd36-7220-b63d-da395837f4a9","last_id":"01a2cf17-cd36-7220-b63d-da395837f4a9"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":22,"hash":"\\x3d891563e70b96f3899dccd36c1dcd0e089973fa39f129a9d2cbe093c62971e2","signature":"\\x0167193ca76280020cd1f5ed7950fb19c65d504306d6b5cb6cdc2fb1b32601d2ccd13b6a4b822a858caa42192d0bd69e6092e1e33cc381e67846befe59d4a055553cb0a804","first_id":"01a2cf17-cd39-738d-916a-0324457c07c3","last_id":"01a2cf17-cd39-738d-916a-0324457c07c3"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":23,"hash":"\\x998fd9df8ef46894333cf75e3a00330f2d9220f31b3c59ca296c93c134845966","signature":"\\x0167193ca7092a2ee635e211f02deccbcbe6f85276fdf15bb957140c753f8ec26f4b7dd5481cafbca322b8e3fad710434df08264df53a7c794851aeaa6597b105d8dbb7b0c","first_id":"01a2cf17-cd3c-7146-9aa4-9f932b42caad","last_id":"01a2cf17-cd3c-7146-9aa4-9f932b42caad"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":24,"hash":"\\x66fee94b54c51177cdc4fb76993702134ddf90c70dce58022f14ed67034ca6ea","signature":"\\x0167193ca7eaf6eff3f684aeac9298f155357d7f21210d0cbce91e2c21d60bd37315d0c5b3be0b58e09d24fcc9fcd06e5e7b56762ea37912623fc655b55acbf7c790b0ba08","first_id":"01a2cf17-cd3d-73da-9ebf-ba4db83c2275","last_id":"01a2cf17-cd3d-73da-9ebf-ba4db83c2275"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":25,"hash":"\\xdf97f73ee1208fa81d84ee448a103047668848e4b61d2d08ea0e8b5704f40d07","signature":"\\x0167193ca70be40ce865654ba2336c4c8e0a4c37a14406a8c8d62b6faa8ea0a6f0d80b1a52fc4cd30cccebda83f1192537c2e6306728bac81d7fadc1b10ed1db810dbc650b","first_id":"01a2cf17-cd3f-7166-8c91-3f6b081c2c47","last_id":"01a2cf17-cd3f-7166-8c91-3f6b081c2c47"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":26,"hash":"\\x38488dec3a918f5f960cadac1c1779f79e645f2b7785941ca457bdabb3fd69a3","signature":"\\x0167193ca775ea2508bc6b82e993eedd1f9f0afe002d8d7de6992d0211dfb9c5436a2e31af8ab52bb6fcf9dc3e7ca6bc54ce80870c9f05ed1a1d883fcb5a7d4858fca23808","first_id":"01a2cf17-cd40-7352-bf37-0ea3e90bf3ec","last_id":"01a2cf17-cd40-7352-bf37-0ea3e90bf3ec"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":27,"hash":"\\x126f60c933347b0864cf891e19e721153e43eafa98f13b1797d4d32a346631a8","signature":"\\x0167193ca7f255006a04b72ecd236fea61340b60dc64a196a6e02609a5e18f4a215ad6ccf4f6a64993dd952069f19cb88cbe7f72ede5c701554f14ee2377f8f2d595c8f907","first_id":"01a2cf17-cd41-7277-b3a2-1e6330e16cd7","last_id":"01a2cf17-cd41-7277-b3a2-1e6330e16cd7"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":28,"hash":"\\xfc9a519a1ead38f36914b2d4bb2c16ec307ae1c389c002fed6ba6ef2929a1e43","signature":"\\x0167193ca74f9ab6745d55310b33d18c3200ac33b180e48ba70b6b0dae6739879bc7a316963190296a4b3b8fa7c98791cd5e8d7773d62542b7a31c843d4853b75ca0516008","first_id":"01a2cf17-cd42-7141-a8f9-cfa28369016c","last_id":"01a2cf17-cd42-7141-a8f9-cfa28369016c"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":29,"hash":"\\xfe946963315e2acab265dcce8a11b71ac1a88ec12d66d07bf35808b811592d5f","signature":"\\x0167193ca78bac090bd2778be7dfc149fa5dd5a415f278d373f8e87ece05d23cd0aa58be963aadf5619f22813721d13d07c7add0cb21b60db18323389aa531a2f73f73cd00","first_id":"01a2cf17-cd42-732e-90c8-8cd81ccfbc64","last_id":"01a2cf17-cd42-732e-90c8-8cd81ccfbc64"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":30,"hash":"\\x83eb1307fabd831f57ebaa334f9046c845fe71b82d792abaeb28f2ecc7b327f6","signature":"\\x0167193ca7d04e82a5a252719790bc1dc69c551e618e956c680c9a656a76f9b0d0cb0edfbd242843c121fee35afbd91df7aa60957832ac5d0b713410c86881d6c49c93ec09","first_id":"01a2cf17-cd43-71e5-aa3d-acd791f6b993","last_id":"01a2cf17-cd43-71e5-aa3d-acd791f6b993"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":31,"hash":"\\xe4c7d2dfa7352bf61be78883caf9c001162b347d6a7a0b6f23963ff059eeb069","signature":"\\x0167193ca750cdac2633daeb082c520e673b18700d468bbab19066690a38d1bac1422e2d2705960fb40601a70e7f56b49841e0b0d32ccde12d2d510a1135fbac452f4a750b","first_id":"01a2cf17-cd44-721f-a95f-5e8a08be9a49","last_id":"01a2cf17-cd44-721f-a95f-5e8a08be9a49"}$row$,
$row${"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":32,"hash":"\\x69e6465a25621c50c44a00af127518ee84d5049fcdbc316506ee8e45df7694a0","signature":"\\x0167193ca7a7713778e87630833dd22475690b9e6473d3da35650ef8ee7ee119af3050b14480870875613eeaa9ed1c494ff2afd106182d7766c33ea6519fde7f4728435b05","first_id":"01a2cf17-cd47-70ce-b358-170d2e289ef5","last_id":"01a2cf17-cd47-70ce-b358-170d2e289ef5"}$row$,
$row${"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":1,"hash":"\\x8812b380b0a4d7fa7545a08012cf3dc10c19f9a96f1c57dd14cc37cdb216c057","signature":"\\x011bae21a153abc29235cd1d1ae600046a1e18b55d3ba9a4c90ab085494751009ba33ff8841763368ee354c9ff3e840129a0aa383398fd15918119ef9569c2261312642405","first_id":"01a2cf17-cdb3-71c3-81e8-4c0c3c7f9d15","last_id":"01a2cf17-cdb3-71c3-81e8-4c0c3c7f9d15"}$row$,
$row${"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":2,"hash":"\\x10aed5df0c77db6f8082143a4b0cc6b5464419e8e8c5573f490678194b43a2f2","signature":"\\x011bae21a164d29c1832c73dc17e6ce2f043338e84b1f5c5ed1c71fab41bc70e97a16ca2b043965f1ed7c1fc356221a6af78e7f3ed15331de3a6bb20f6a50a7054c798bc01","first_id":"01a2cf17-cdbf-72a8-8eab-9618a9d817b6","last_id":"01a2cf17-cdbf-72a8-8eab-9618a9d817b6"}$row$,
$row${"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":3,"hash":"\\xcf098c6fa9a31779073d8559dab332beefa60269a9c228428b6abb92d78d1ba5","signature":"\\x011bae21a1e8db3aad70b2d2b3c72ccaaca66838b47eb9ac45d208884610068e9cd0914addbb83d652de9cb0018d3a8dc8e361ed46b3e88c4c8f77cfd761ac85e62182300e","first_id":"01a2cf17-cdc1-7003-9569-65f3f60243bd","last_id":"01a2cf17-cdc1-7003-9569-65f3f60243bd"}$row$,
$row${"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":4,"hash":"\\xf99476d5162968c4243a4de6f93228ff349728dc6011dc79ffd22379db668dbd","signature":"\\x011bae21a15cfb7d49daf24c7735047203e98e3a6e2d94597cfd6ce3b6034ae42f67fe055d0e13c2acf79797198b49909f1d1e742e8940efceb57d1c96e763304d0ad74005","first_id":"01a2cf17-cdc2-705f-ad80-ba1897f5166f","last_id":"01a2cf17-cdc2-705f-ad80-ba1897f5166f"}$row$,
$row${"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":5,"hash":"\\x4b94fe4188ddffaa0fc85f5ad15eb4da637eb347421b5df9a44ed53e896852a2","signature":"\\x011bae21a125504c7ba6bd104b8ace11e0e78428f182dbded02a37ec8218e43fe14e30662518d5209740f31c86d67e7589d613985582575a7e9cc7fc83bce62c3a401afc0c","first_id":"01a2cf17-cdc2-73a7-a8b6-0225c67e2a40","last_id":"01a2cf17-cdc2-73a7-a8b6-0225c67e2a40"}$row$,
$row${"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":6,"hash":"\\x82be81e2154e4f35e298b60974f7dd986508d28b224a0a9a14e7adabd416ad6b","signature":"\\x011bae21a178f1182e04c0af0fb2b1909a3abc78b0086e86154ceeb211440ffeadf0cb2ea78b9db31afed8841b8c28244cdc86ff7781d1a6e7e7ece21eea19c6c369c95b05","first_id":"01a2cf17-cdc4-70b3-89f9-69763b50f9c6","last_id":"01a2cf17-cdc4-70b3-89f9-69763b50f9c6"}$row$
]::json[]) AS j, json_populate_record(NULL::batches, j) AS r;

INSERT INTO records SELECT r.* FROM unnest(ARRAY[
$row${"id":"01a2cf17-cd1a-70d1-b795-a360c7780e2a","subject":"01a2cf17-cd11-7126-a08a-ef6acc76d869","writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":5,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"","tags":null,"body":"\\x011bae21a145c69d0793e65c840b96b9b02231ef020bfb2fd059cd3e60cab38e685b0f83babfcb9c260d3d33272ffbc0edf1940101096cf394cdb2a19e0909bbfb43d28fb389a67cc4a69d902dee8e2b95482a3f8a2ee33abf7e9a8c5c8e12594be90b4d709b509a23a38fa4d01ecba1ee4371a6759b647a73815eb7f26425795ae96cdf8c30ef032d056814415000179bc2d87c3f650097c1cb491a9e014b521a39dd18fe","erasure":20}$row$,
$row${"id":"01a2cf17-cd1b-73bd-b969-79d3cf549b6a","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":6,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"","tags":null,"body":"\\x011bae21a1f470b15e57a70b1bc39939d940de65dda42cd985a3227f68f6f1fe265b3310237c7ac072c8e3361b37f98fd018edf2c998eb799d9eaddc070e5bab6fe6aa3383bee786591b5f4ed31050bdfa46bd7f4dc4f77f762d4468d19f454f457563984058ec7b8c8358500fb24703514d9fa299c9b5cb7bc84b032e846f","erasure":20}$row$,
$row${"id":"01a2cf17-cd24-70e3-8241-f2298550d890","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":8,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"","tags":["later:answer"],"body":"\\x011bae21a140c63a3e9445bd03cde3c36fb077e33dbca33bbbba0d2554d4e930d09ad559a1dbe1ea07ca539099732e9c82f4cca3fca00fafecff005486b11a0e6a400185a1c4f8410592f8376da4659ad350a896841a74f8ca25cc0c5c382e8bd5765872df897b6f558c3321582971bab73cfc18cd5b59201bfaeaa826401ea7eeb880b284e1140ed49d2e086b67eddb2fe62e9efbdcf3d4c6febd609546ab1775","erasure":20}$row$,
$row${"id":"01a2cf17-cd14-736f-894a-399d52ed7d4a","subject":"01a2cf17-cd11-7126-a08a-ef6acc76d869","writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":4,"place":1,"kind":3,"verdict":0,"test":false,"agent":"shop","session":null,"tool":"","tags":["later:code:60","later:constraint:trial","later:test-blocked"],"body":"\\x011bae21a153f1edbfd078d62fec2edc2f4f6a90c0ce770bb4b2585aa53df34649d045bd9d76e8cfd7a404cea4903c42998e8617ba8086306ddaa6de8d2795d50092c14301bb3ac6db1cc8ced7e09bf5d7e11f9489a3bec2b5055855","erasure":20}$row$,
$row${"id":"01a2cf17-cd0c-72eb-8e15-42906a853ddf","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":2,"place":1,"kind":2,"verdict":0,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"","tags":null,"body":"\\x011bae21a1b209b5e5fe884d95a481de9c026171878441a47f8c12dbf44ad09681ca8de3107010ffb1ded291de1698b7b1e6105bc344d740f32482416978d68b3147b12442858be866e879e1d1c75284846996da555111117a96a8b75dffb32f2aa49d3f61750050586e9d9a49a57068e7cdf058ef6a37e9cfa6e103702062dfc9ce9c0a3f11538700b5dd7b8915011908d007ab3d7fe67d134095c5d63627d8ab8740f3aa5b7200a9df42adbe69c2e085ac068f2dae4577782350e867f461fd954591fc8098ae7d4405895224578a7a897c8a14af4e10881b59d15feb0c3c10bc8943b5a97f43bbfea3463981e64ce9f72c89045b65938d4d9578e6a57b48a5307b2ce5959de2cc23b73e403a827d77baee61586c1acb4c9d5b98c127d79640d3bc","erasure":20}$row$,
$row${"id":"01a2cf17-cd11-7126-a08a-ef6acc76d869","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":3,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"pay","tags":null,"body":"\\x011bae21a172e437ec716efdb12143662d4ecd92630c844bc9b19cd41299b16502c13d0fbd30f98edc949b9626c2f6ad65ba8b7a4a9f2a534371ec1dd742435ea2b3b9b79a3b0021026815b5ee01d97193dd6a05144f6bb42628c845937b3839c904703408543db2e1705431419190400c458b53ad01bc8cd4ab356182a3faf46e8e71b759edfc2ceb6b41ab7d4aac92f2b77203e55ad78b2f6fb6e0b4577cd08bb723652d6e6fd734a6cc9da7e4efb8cf44dd7534d9d0393c0a33e462c5ef2240e412f7bdd3974e59e682d8c1e0a4bea50e59691c24bb96ee2cda10e3ce1ffb45c4663bf38eb3bb702dd2bafc0ce2543d412c9477bbfc97a4aa0bc91dc009ca98cf9419b08a442009a2b3b4acc1eba4e4b8e628b3080008b9edcc305cf71f39807ba0a587724f","erasure":20}$row$,
$row${"id":"01a2cf17-cd2b-72b2-af0a-817bc3f58f58","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":12,"place":1,"kind":1,"verdict":1,"test":true,"agent":"shop","session":"\\xca08a6432150e106d3b8fed383c2f937","tool":"pay","tags":null,"body":"\\x011bae21a1e7fd77a6cf0a8287f2b100aaa61bb2830cef404ea3fa90baf4d6dd8c3ad578f700105e063e16d62704bfdd2f68aa5c2747618ed66c23764ab4c6e81dd737bb1f20eb643d4c5acc0de7cefc0a98348b2b2620e516ea0e11163bd76b1947004aed8ba74876d30b4b6b3151ef0b4ed0a82e1e2bc16ce54b289671a093db4bd1577acaa1b093474fda56ee412eec135ff3c90c0f62c9e83d2dcf0cd6b5a9a1db92b592e2f6ca7fe67ccc989e6bdf69287d9c9e6d55cb951d03807b88a6492f6902525cd3dddf98aad330ccfad2a40b68a8b6dbbd8435144530c054a05238544f5c0682958ad6530ccfb2e392781a67b6b22513ca82bb5bd084a90a6addd369ab02d67a2cd098ce8dfc65e893bfd50c54c5020e9768b614ac203b42ade8e9d07ef5dfda94a0903b4f","erasure":20}$row$,
$row${"id":"01a2cf17-cd2c-72c0-9e22-67caa4204d2c","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":13,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":null,"tool":"look","tags":["code:20"],"body":"\\x011bae21a1b99e18c8fd5ed2080a1f747d40589d92721087278448667b4e4b91501ddacffcdebe87a1259cc01aa1f0a1cdbdea837fef6ad1db1acb26563b5e72a5115623088067c663ef0e7a3ef110ecdc945cdc81d469c35cf78d0f9141f879529c699606ea575e733d85c46e776b1500adbd6e8145272d9b8803687253fabd7496a0c1900cf6f98bc3978a315440e68ca5ce8ea0442eb79a4a8e760157000d92859cb469cdc5c622c286a9e65104fab5d9672ef67d2bef75e495eb8eb4e8196f30ad0ff1c574a240d1a31ca890e71260f8710645758e555bb8448b5a1ed82559ed1fdab89be3e48ee92ff54e1081ef720430073ad29a8b37a6e382d9ccfc1aaa516d5caed7686e309587bcd9fa024861ba540781349a8c4f93823d66d77b252aef9a597c8669ce03aff5273e1c0b","erasure":20}$row$,
$row${"id":"01a2cf17-cd2d-7285-b64f-2de73577b035","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":14,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":null,"tool":"look","tags":["code:20"],"body":"\\x011bae21a129e754494cf8b2a1e24d61a3c8be5630512d94a960d540c65e0f6d815d400cf8d81094e4d35141981c49ad019c60b8c6b32205b2dc5ee27570e011b3edd9f762581a24169f3f0a07e2c06b6f6378464cdc4d9f9fa15b3ccb449d98cd5f8613f9c0a0857b4e30dd7495af7c73a91e651032547fb62f5b92f8d9b32d4bea80b0fcd8f5b0b4f986cd96dc5f22abd51e0aabfcc1f2eb666ad7b83895166137cf68cad541ab127ec4df2510e95298d3bfd3664cba8ff48ed94c1473487af08689976f56d3e5b3e1e7bba98d291c3a8b54dd8c9bdfdacc62c78dac5d0666e06eb5913a6b51e9fd0188806dbb98286bb3e58d277de5b89e6d42b792408f80f7879782c921b68914bfe2fe9c925474cb311ec5f7e898882ad7527de276dd7c8b8ba966f2ceb4bdf0ec080313a76b","erasure":20}$row$,
$row${"id":"01a2cf17-cd2f-7174-acb3-6bfa0f3e3f6c","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":16,"place":1,"kind":2,"verdict":0,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"","tags":null,"body":"\\x0167193ca7f1a861ca15de23c9eda4a5feb8d5ae90203920e61d4eada3faef610f2bc61306b9768180bee2d7411fb0fd4cd13c5f442365f5ed467b0337dbc2b9867440f4fef194e077e810c81b9a9f405725f240cf619b287fe39b73cadaa6ab1df1f08e3765cd4edd8f5bc48619107312d842e1da5525b3ed938c800894e576625affcd3b66114f1c47c110818031d7f34bbcac0b4779b54e8ccc35c83a171dfaa99563c41d7d5f486b912e83e7b34047a385bdcdd17c9d43b80eefb28a53ee29cd0c34bf78101994eb231c1c079eede197005b0c7bddb496bff717d7275d4d3f9444ac6f0dce9181cb6d1d5b76","erasure":null}$row$,
$row${"id":"01a2cf17-cd30-7187-a2fa-a55d6fe39801","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":17,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"pay","tags":null,"body":"\\x0167193ca72a4a48e244a486c2d20c54e313430a0ca2b3916aa02e688e910e17eb6f0f276e5af0e3453d239c7f0744da4e32e235fb2c7e3e15d0fbe977a228bc4304ea60cbfa5f1b559fe851a3ab6efc0f0aa40c096ae76a853157cbed4feff4f7b5ebb35192e1097b69e6b78ea6a975b478908de082189b9293d0c376ee503a1483dd7aa20df3d522ce54462435385cd42f9e8be03f317d7c610e698a5aafbf6503bdb0e51a56fb220fc61151b31dcc4198fa719154c41c7ae47eb04345ebfd6cac9fb87a1367aa38d0de9a15897521abbcda11e5f6e8ad32834f0784756bb4b8be1c028f8aa19de90c5c1488fec208b6c2be127e3780bfc10dc07f4ccb9aebc64a4229e19c63e5671ae0a731278965853fd95a620863841e5892d97f9fd56f1ca0526dc6df5b1fcf540c0e77c04cc0d972ab81fabc1fe3651dd99d92e692d6b1983e372893ef15cc11c5b2cc79e518caa3eff080f8c0e0b28a84736bad938dcfa462afcee0b3fe0844d6733c13037de069b1e1ec2218d9593a64e071d6d4f81873f4947d69","erasure":null}$row$,
$row${"id":"01a2cf17-cd31-72ad-a270-85746c442afa","subject":"01a2cf17-cd30-7187-a2fa-a55d6fe39801","writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":18,"place":1,"kind":3,"verdict":0,"test":false,"agent":"shop","session":null,"tool":"","tags":["later:code:60","later:constraint:trial","later:test-blocked"],"body":"\\x0167193ca73f1c838f9dfce9935f5363b48c728f8b90b3256f7e689e7b20b91f0a32ce4d5509fca917fcf624c127681f4a6b92a05ef00710e5d54cd844ae88057a8a4c2e369b4e80d6fcba574299565fca88bc48f50da30d8a1cf3c9f8d96fda76753fb61acdce658247ff6beaa19fe5c68825292d819dacb61bf738e9e70412","erasure":null}$row$,
$row${"id":"01a2cf17-cd33-738d-a347-12040586d050","subject":"01a2cf17-cd30-7187-a2fa-a55d6fe39801","writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":19,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"","tags":null,"body":"\\x0167193ca7c764a6ef5e7ba9218ff4128fbe4737a299d047c1fa79c56f2e9bcd860497b104114867e875ff13797679fd354a7e2282ddb8b60135ee16c442d66e341a83c4de63528c8eed942ad70a63634416df67ea1217d0dbaf6d4ef275b5770aed66564eaadbb4cdccfe75b65aed6af91207de726f8f14323c811233d671d4690367d2e78c66d09ce61c0a9f844d574ddf2fecdaa9928718cac420f34245","erasure":null}$row$,
$row${"id":"01a2cf17-cd34-72dd-afaf-ff19b8b08fb7","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":20,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"","tags":null,"body":"\\x0167193ca77c5582238a110e108ab2ff9563a9dc81e6e9f66c8a40e13de2ee17fdaed1db00661ef1582a584f2da093bcc0ddccd5d4eb07211c7a5964ce1a80d713a88df1c4f40eb3834307c73dfffd1c705230966143f483b2ce9be400990876719c753c61ad278ad6d6ad8f55c140c702cdb509","erasure":null}$row$,
$row${"id":"01a2cf17-cd36-7220-b63d-da395837f4a9","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":21,"place":1,"kind":1,"verdict":3,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"pay","tags":["code:50","constraint:large"],"body":"\\x0167193ca7f80e9d284b577733e5b45ebf4471085c0384900c8dbc267e680762ba9644df52420ee2a6b9c2107fdec8394eec09438027ed5f3560cbf3cc1ec8618a4cd453ae001d10b80f399aac347fbaba81adc4050a3ee827cdd2d430a306ea7ea7820f4ec1a7d0c2a4e0ec9fbf904c9b3cf9cace0d2e6c4804e6144da8cf4aa43733d6f4a8868403a7d34ed24e21fac751f30157be87cec9b6f546926c53894e5023095b8c81382e8cc6ac6e189e3fb57d519192e9129ce68312c49ff68d08e503173065fd8f71e52bc9a27dca84285e3b0f3b303ee5b4886633b4cd7e890b73b7538d1c4d8d867b797bfa6bca42796b5cae7ad7f1d97f3407811cd82d10f2334e2392959ba91b213504f79ef0846cd8ab2dffb01ab30df296987f8e1df81136b236b1097c3ef1d7075dc86813eadc78082bb650f6d922c34a578dca5bce88f4471d87503495a1857773998717e6d11b1267207f3a3e3345a33ff991a88cc9be2a598c0f8eaf4eca6158e3dba469b804edf566cbe977ed0bb6a02a545e925d90014721f4faa70d835199a613635c86414f812df6000147b5ba466aa04e08f10455287128ed712ed64eee04236026ab3654c6f68c535cc4e1adbe46bde0cfcdab91b9a405a9732db5619ee31c296395b0b8d62f05df9e9ef1d8fe6f06af98322630f4f4cf09129e7869b31df291258f4ce1325225a5829f6657182543c5da6d15574687993951b33823040d49519d25c8244afb78ae837a1fe70b944ee680b2f777c931c4516a6070032a7a5792bc28761a4ec2aba6e55d5748b62e426386b542eac22d030ebdac0ba7043b5d4b9f362522c912565491e70d54f6f62aaa516741f73f7c210f6eba6c0cad22e6e79269d6659d60718033079dd2b41dd3a209a933a11f1ea65ae346a6fdbcd7554cfb80a4a7fd5d578098825254fef5a1995f6b8c95489b995fcd86b9d25adc635aa35579f07fabcaf42724bc598fe0aa09e7cdc203062a7f2ab855f9cea4ae6919f4a89fdbeb131ccdd2","erasure":null}$row$,
$row${"id":"01a2cf17-cd39-738d-916a-0324457c07c3","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":22,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"","tags":["later:answer"],"body":"\\x0167193ca73b0d5037f2dece5283e63e69def5cdcf97ec3099d2b30095cbec0e55db165dfaed76e40fe912f2b4f28152389d0c2f76bf50b586663df1cb9e54f40326e62f6a6e22eb59d5786aaefa416194c65ed2985d93e50d4527bf33d718cdd639ecea87eeddd735762ae8513ac3971dfc82c70b407862e7c97fd21b4bab14b627624d890753318b431a700651","erasure":null}$row$,
$row${"id":"01a2cf17-cd3c-7146-9aa4-9f932b42caad","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":23,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"pay","tags":["code:50","code:70","constraint:large"],"body":"\\x0167193ca71099d7d82ec739dae208adca641d8b371c34e2e4e9c91b1f0ff4989f5da463b68da314b860700859d0a4125c9df0f1d3b0a2b59a324cfa3a2ea90bd7dda9b60153075cac7d4550b21cea04b6024471f0f2562a42a42f538f5ef797d74052449fdd52df611fb9e99570507b22acd5195eb26c9a242a5f782162c28af27a993e89c0927d1a97cb51082dc33af9bb24564c7c1b70a3656f506be20ccb80ecfd573fe4f79bea55280c1bd0f6ef5ba31b7559a6deeb0a7ab0334825367a688d6e9350adabb4a36bf4674e48b89236e38d7671a89911b600c6b0f3ae72a9424b49fc9da999843432f7aaff1faa5cb4f2ba07e974071a89e4abded4f5815232be5f23cac1f8624d527d8c04c0f5212a997c8d9613ac16588039402672774c28b8a283ddb3b13098b0cc912c8a07b6c6d9583837e21df1c24d290c36b166c999643113aecca871c6cf9f8154bc09cee8708a6a136134267ec460ffbd60559b53e0ac420e9e8bdd196d1bb7bbb1fd64459853321df57314f892b91fd71e5b74a2f3bc396abc1ee73837910ff9deb3639ed4c4ba7a6a006000a52b43fe9f9c1f8d84d86cd69dce8664db4f2d8a8baf9bf8996acfafb76488ded0df80152ee0d99d81176781d0650b75536774bbae7a00909f57e89846cccc24bdc173d3cdc143a9fca4b71fa41b24d01e3696164ac4911ba10bf98adf7d212668ad6cb21d1f583567ed156f893394337daf00068f31d44a24208a838c196250a0798dcfac6e009d1185da4e5bb20bcbf9d50edd4c8611572f52b7e99392825d7f998af62cc6e81a7cfc0da0acd4cd4428d44585801cc327aad3fbfcdc21beaae195a3085620923fab5e3c0ada5c0770759814879ae001f3b92e058ab4e54390a6593b2fa4a0562d28915074d8f8a6c83cd00c6486def166fe93e67bbe7a1f3c9df520d948a11cdf5fc0150fda8dcb3d48acb0794fc7af09e2f616b422f789b0bdcbc72ddb10660722367eb25b02e29ba0505cffb0a8d2ed1f60f14aa805179a18dce1b08260d4c8a90cbb59a5c7481d1d03992121772add105169ce21d3107ed9eaab669be50d528db49ed2c379","erasure":null}$row$,
$row${"id":"01a2cf17-cd3d-73da-9ebf-ba4db83c2275","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":24,"place":1,"kind":1,"verdict":3,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"pay","tags":["code:50","constraint:large"],"body":"\\x0167193ca7098436a959240ac808d546a4f048e505bef9fb83b21b98108940ff82862d39de40d0e51e60d756c68272c4f39153f8ca8851fcc720334ad24df4597f24ad9b41fa0c13ccf8d7b1b381c6ac5bafe7a53ddfacc4e089d57412b13549349d3cf54641cfe124a6824cc5f664beb62fe0ac037a4f280c620269beadcac70a1f557d835c89e26be734a35a4feae8d486623b865c3e55ca80de9cff4c6fe5887d93cfb72636e9ed0b191d82e93854ecd9dfb22b26cbd1b9bfd246c1386f143f88eef06b36ec48c4ec0601b187dc3f11ebb641fa9de99c6f18c8692d7a8e77a269545f10f21df5b8d7ffd65825b9d64724dbffd9ee11b343ae5d5ae08ab352155cd0576aacc73b0e37dc83698ee12ae609ce87ba5057f53dc8fc7e142ac79790ef5e185bee6c83b0a3c4c755f93b157cd144aa041e34ec6daa89f7b54069e2c0a4eebcafaf9bec08de888ac15db966891934a1e7b5ecc2cea13418fec0d29ec2673a50353b9b58a0f638aae7d4e1fb3ed32952c3d6b1849196dd0a31a2cec39156058da7fc6924ac7bfc59a1938b944438e6280407d01ed7092ebbe4e4949c6b7d99c54b97a14b1460b518a7ff0e16bd2506a246ea3eabeb6a6cf59d111daa27ae7f2e42bd97486a6b895222cee5793c6d41915c86e4057d2313598ab23abc07b1f91a498e1e92c8df197b367523b8df84b93f29f3b3ad31e1a3d6e25479033b4964773dcfc72967a2afbe96930d0698986afd46f730cd915505894642ecd8d0bb7b09e1908890434e2d99bc380912698313f3c5f29e87c5809d3fab6d75d27e5ab2fa8db047d0dca2d9714da59bf0837700820ea86ac5588c193994a87f50c302416979a16d683580628e57d96ce445d127bc83c139332e332754d8f8a0e5b80fa481585ca62bb7f50a8664fb4481ff2b0b7f6ae40aa8ea1696febfdde19d4a961e4f5909adbc31c70f3a7aab8db9e983c739fe1d0b0368d8647c63282f98521c5d97dda85e8fb8f557c5ab93e9ca133b449fa416df","erasure":null}$row$,
$row${"id":"01a2cf17-cd3f-7166-8c91-3f6b081c2c47","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":25,"place":1,"kind":5,"verdict":1,"test":false,"agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","tool":"","tags":null,"body":"\\x0167193ca767bc5212cbffd0bcd1bb55a92116da29f5eb1b75b80cbb28f904012be34fd1d108208af33116ef5a36e629396b664e6d7310125da6290fb1f6e0462219c170b6f641a8e291a305ee4b90bc3e32382dd30d53acd9c33d6f57efe50ca8b9be433102940941a7f8a1da5a18080c22794ae7cde5d0cade6166d9efbb952bba7ee4cac0e161a6f48d535e89e0a34275645e848852aaba5bebab221eca4082b193b1c1bac72d4b0d82ba51dcb53260e7df51e6752193fe9adb69537544dae3986a358337dc2834fe97348963392639497b9f08720feb631120e6c1334946e5c9aeb50e12befba442aaeac289f959eb5e357765c60460f3ddc4ffff5ffec85b7038195f1bb5362ffdd1a5dad21dc511b7e45742751dd73b5e68a32caff494f4fd120cba92e6b1a212e7d2bb9dd7972a45cf109b003b7fe0f0ac4e669fcd33212062e28b64d0213125beba","erasure":null}$row$,
$row${"id":"01a2cf17-cd40-7352-bf37-0ea3e90bf3ec","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":26,"place":1,"kind":1,"verdict":1,"test":true,"agent":"shop","session":"\\x4c8f42786ea842c7fe4e9b10be84b35b","tool":"pay","tags":null,"body":"\\x0167193ca79ab7fbfbafc49ea4c6fc3a16b44b6e25e3aef2fb6affe02e46e61dc8e49c901bfbb1a64587113a926d365f00ffc8f96f7f393bd39a6aceb886868a3e025a33eeba2b2ba66e46d9b9e0879e47a9a6753b978e9b489e3fcbc0397d02c3380801014659ff0a1e3d2655c9af6601c818dbe962427cf4149c4c3a616d9b9e8a1bb13e29fd878e81b6868676c274907933995fde3c41433f1dcf2839f22315a4427c4b2326f4c69fabcf9392b4d3702d652571418cef5e7a4053d82b5ea32c202e4509c433a8657035ab8e0459ff1ef05cfe5335e31b8f7a96390a69b0b3fd6e7443b0cf0639f0201118d8d34c3d5c672e68fb88774100b6b1d62f9271733dcfb9c15fce4e99af584bb4fd5fdf62a2dbf24544c37a5ca8f4315588d53ac993c3020b3dda5fa62625506822b196b4cc1221ffa7d2aa6fe442716ca99ef339a4557dddc009d86b0e02d71402805ec609ae7355c3b16474616be6311fb9025cf3b96dbb2d","erasure":null}$row$,
$row${"id":"01a2cf17-cd41-7277-b3a2-1e6330e16cd7","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":27,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":null,"tool":"look","tags":["code:20"],"body":"\\x0167193ca711984342dde9385d9d83e1e1320af8d114b39d1bf2223f86656c4094ae5931167ed39fce0a9afde7a93c1a6f59b6a4af4df5dc1b20171287ec8925c4d0ea278e8e8b51fc3154f107098783197577704f357dc2f3fb0cec16d8233e332170b3ca724c2dc04af815e0ae4ab0d9b79e54e7c9907c97af2563c33127619a3dc0512e71a8cbe6a24bce84885cac8fd9458769357e734b96eefb6c8e07e540b806c9483e9491efbc0ae61247b5ea5065233919d9f3ff39a806329d334dab8558226164e2bb52036e3b3ae7058afbb0752d6345c1e87305c199f5ac180428e6553a2272672f94b22d274784560216a7c20e828d0bda70533e8209e0a6ca65c5c2e175525b3b062cd37e6fda7e6a3234af019c3d7f55e80a1af2cc82133ae0c85aee141e3e165d7bd777c2b6e063cd1af2a0bbf28959873e0f6d7459f6503f61945b6dced2be89fdc3e857e3fc6a1eb545bd1e91bb133306dd617b5057327be61dd416bd4eaa31abf09d6ffde744f3918c8cc2280c50cfd848ded2e56af3a2ab3748fa9def330c2fe877047f27975779d3c6cf24cb86e0b4d812dfbc04db8325a808f9b4246734e52a45546a256aa3ef64919f4f54c341a67a49ee0d64467a498c4e96713cbcfc4a62e36557d55584924458fc89bd0ca7def2fec88ab750f09f6bf9dd1ffe8785c86ce8b01be9c2a48cf7dbbb9b98fc3e2f1932532c0ff2c144f580412d731c2a298cabeb5320b4a840cd00eb8505de874c969759ec9f57b9dd38c1fa22b5d47bd554e81831aa3774d9d586d27c3db877d29896d6e8","erasure":null}$row$,
$row${"id":"01a2cf17-cd42-7141-a8f9-cfa28369016c","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":28,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":null,"tool":"look","tags":["code:20"],"body":"\\x0167193ca7db2f844f0cac5e31265b8fd0629601f153a9d1a1c8c9c29e478c600f323f42b8e9e5412a8de3bc05b4591a29c793f6b63bda9994bdb64afcee7b5ffdfdc156897f872df22f6747f9caac1dbbe5f1bb94f794dada940c6f7dfb9b554a89b05dbc1af09ddebe3c96d84b3b360123b78c8604b5a2e10c7cec1ab3436ad18e43f0ccb3d5bcaa637baf7762864be527abce70fbf8e04523b6a8818959ee6a80e6aa99f9bffdbfefb0e848de52691ac8d988fb0c43cdc9d07ab4b9315c5203f82da2c751b6ac6e17d52ae618711ace2151188c7631392239c161bb9221678533f0c50dfcdb1012eb6f08235a2cbf9618a419418984da346099bd626cf62f2cb9878acc40d3f6df1284e07a6f6a4efab0b912eec01122b52f54e5423fa8f9b57398adda8afd816c1cabd59573ec12cb2b08fedac1a602deadf97ccd3bc3a0be65388a6b119aa5bc59fbbda4b7f3de9c981113affcbf35adbc5f1d2a267f6db42cd40086d7ca3f7f3276dc9ef57f68f5cfbce04fa2904eb6e3f63dace512870b431ec4ab629150d420ce8565b9794ce6e51238e037ab37f8e7f937f376a2fe0ee5ddb2726f79fdc94c2fd3956d715c50e7168b9fa9ea80473e6354a2ddad7be6079c12e570a541b12afdbe71f330fe2c6605483454f36eca1097a8d9e4075c87b4c29604006ebdfcee07c9c37902f0551d8c815dd10ca729f44dee371d4923b86a4264a72f3292ef6c30d6dff3e225664141394391dbf150e35361481e2de31e663ce2ea896a1607679517c3a96c02535e25468e631ea9ec1414c909e3db95ee344096e1ea6bbd6c8d8ef4a3b4868ddc99343b2fd5dd3a11533eec52978f78d9cce14369f32ae6258d553f0ec1e1","erasure":null}$row$,
$row${"id":"01a2cf17-cd42-732e-90c8-8cd81ccfbc64","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":29,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":null,"tool":"look","tags":["code:20"],"body":"\\x0167193ca739377287cac902e564ce3d8fe07beb82ee67bd2ce93826c97d74a9c4a329c0363fee2befe1f3f684eba87c1d3e5b6be5a242ace0518371723d0b6ccc8d1976646a322535b68305931f65810abc418a39844fbb941f76939251c2a1327e988801e39aed2e06a7fc8a0d1961fa6ba7f8e257726e6a1fc29734bbbf9ab53c2094aab1ab6b2da3163f2c64519048b9fcaa1dc3ffc8176049ab00cc80aa41876a79af435a84593f7c0b1191257b40b02e2e46bd6ee727910de2d310595ca75f1ea005fbda4a4604b7bb8e7f9f58cea11ffaa9db2e1a31db4cd74b9845d68541a9c0cd5322fd1e5467e7524f51312b3cf7bce145a2f8297713cd68c129c3b9930a4e839efa81a7888727f19f27d73579f96a36b5ad623ac9ec8606eec46bd063e3f95b832b6b589fa78a16ef4456f4e1a45127f1440de98d95f658373c4b9504af6690b0808810da8e22598362b04cb980cb1b84c8c103a06e2986ffeadd8a2fd6e194fd29d8e88ae68c1bcbd390ffed7374cb35ff33ca044ad88adb301909985c1e92d911509ba1207d76d81b87408ce353e2a49449fb16b3ec2783f0788722a6f261310b44d83b32575e997f41db5ff024de44cdedca0d827f819d8f22d990b96c7e073b663c89c70e59d1f242f342b3b539c96ed76fdc1f3fab4e60550f67920144029fb152e93a24c994129194d896cabb12ce578689e41d10fe8187f244357592567365a1881248edf7c8291f21ea82008365695c362633644bd5d3a6b0de30dab0ee829226f35a21e8a09149c41172b506c549123d1915b5271154ea96ce1986307da1d6879e96544a805a66075f2756b23e85e4f27fd604fca452b5acbbeb17b8937d3f84c839efba55","erasure":null}$row$,
$row${"id":"01a2cf17-cd43-71e5-aa3d-acd791f6b993","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":30,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\x0cb371de7ca9495d50536a7efcfaa3e1","tool":"look","tags":null,"body":"\\x0167193ca78cff427a97eabfce7feba4c998c1302f5a9f5b0430843917132797f75c5e85872ab11e20119d048222066f2b1e12413452e9c5789c9adca7095bd7c2b291556a8d97dc36feb13e80e1b535e520f512d2260cb3bd82f7e3587bcd0d7f04c29fa9e2c2a74269eafce64702278f3d3777185486ce514d2c9cceea08d220d4460f29113e154a0dd176a16592e84dbe50bf12c0b0c96cbc5b2be4d9dea4dae33a63e04573c450b20bedd4798df99d72d35b36298dc3d454d04923d7f92792c9234f1aef2c5d8e63305a55518ebd4173115a66b26340d48dda969dd948394b5a92ad645f2afc842609a079482ee5a7b893e6fd98fec6746ee1872b939c65308245c16660f6f93d7252edd9f5d40b73e8cac4bdd0ac7ff271645157b22a742179aedd7c2bcdf2742ea49a9cdabeefddc2b75528ae9ef5608512613965c822f5","erasure":null}$row$,
$row${"id":"01a2cf17-cd44-721f-a95f-5e8a08be9a49","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":31,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\x62f3da024ab30fef48ee2ff6ed1b475f","tool":"look","tags":null,"body":"\\x0167193ca7aded12f7968df95705d202273ac01799ec1115302f4c2c4257e6ce9d9ace018fdd52f4be9c5d1ed599949f33a5d36081914f441449e1d1cc41f4b083465c4c93fd5bbfad4f29dc6092a01c83a89698c5ac6ce698003389a453d95ed873e3d2eaeaf483b07c8f3f1e7c0e0a57730c7ba4d35d216ad7ad24b7d721b4deb13a22dba40f4b8cc027d6072b9398f494ea34ddbd2134a59e2a7b0c3d675fb1aa9d88520aa041e4b455349cbd6009fbae8770ee5e258153a737f3025e45844c4ee75bacd03e4bb7109214db1a7390dba662f4939139e525372937134944d84f044a207fc343a8176e1acca5167cfaf9d0337d4bc2451f7d9215e82dbb87715f1c6c217f098bd4ee1f450113942cd4436bd2f8c366a99163000a6608abd64efec730a62ba0bb4477ef767885d69a5cb95a223574b83b8576801e9724484f024f5a0e3be6edc9f43f2c6583cbda7b4de04b779f","erasure":null}$row$,
$row${"id":"01a2cf17-cd47-70ce-b358-170d2e289ef5","subject":"01a2cf17-cd30-7187-a2fa-a55d6fe39801","writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":32,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":null,"tool":"","tags":["later:mark"],"body":"\\x0167193ca7c8792cd0f7accb541cd6a5192bbadf71af41f7fce086315362b5c75a011bd30233c18e745384b68974873fb9fde56574fd1957193a8e061a02b8d9a2105d25903926f2dcdbf609cb8d88860dea51a45309edd680ed0194f2058b4a9052694981a84821444b05a450871780f846aa18c5a423ae951739ff99f7d282ce2b6c1df110303407433a32c00f0e5745a5ad74","erasure":null}$row$,
$row${"id":"01a2cf17-cd20-72ed-82b3-851bd52c7ff0","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":7,"place":1,"kind":1,"verdict":3,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"pay","tags":["code:50","constraint:large"],"body":"\\x011bae21a16216093487069307c7e17c2ea22eef5610a6c9e99cc788eadeb34b7ef473e50ed6f9c8081acc7eaf0accb9c6ea18ea3e71eb17426767bd26c71fd772c35320e26fa1beb3397501635bef203979865c8cf5ab8c8f71288445879cc92d25099a540ac460bfd420598f2d69399bfb75eb0111b83ae3657e11c8e3f3c40de8e77d770738aefe0a654bbaf652c08e403314452c210ebee8407201064cdfea0d2ed95d08b558089a2f601739af5dbb2c5f9de76dbf99d78cdfe49ea5061072a1bc226a732bc19ec3c29263b91ff2e11da16c23f62a100a46a5253b83b721250d0e03f0743c1c8e723bc791d420be28ecbb727d1ce83f3910a6d7effa3187c76594b393b5801380b24abc3968c893f5ce6e0a2665bce0c3b6e7b89a80a02676388f4fd91840e5dc14f31d6221e95e81dbefec71ff1fdd7f69743d1cc63c3f2d0eba895fb4e7487f34155bec945ec7302b0ddb84e99f1d3460600c62131d083768503430e4c7d7cf5395b809f2c737aa8e8063ec9b8301e4580a24a8ccd2c91a","erasure":20}$row$,
$row${"id":"01a2cf17-cd26-7141-a70b-f989493640e5","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":9,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"pay","tags":["code:50","code:70","constraint:large"],"body":"\\x011bae21a14e626b322baea4a07d1a972e687cd80c859d00e3e9f72b8d7051c06c129a995d766a4b2a634dcd2d7b4dc7d4d9bb5e6bda989671e860dddfde175496c1e89ec75b6a6abda7ff1b1d8a05af940aa6822be4ea3893394dc05a14932a66c6d8b60cc5e5559d8fbb6a4640988ac26937b657d354b5a7fa2840a926bdde4aff26fbf6d952e453e6ec7275842e86e994cbb1344f2ed2fd183f88a93d331f9e8a11421381699448c3e6f8e3a53bed925b8fbf2b06e175b2d8ff4135405c3336338bbb6487666675f8d0c9fc93470dfe09282053d2a18d0f9f0bb2f50ace40579b93cfb56d8de106a3bb49f0ed218f2296c9904646b434da4cd79b6c51aa3340e2a2576ac83fd02862f616a13fb523a70ae9cae575509f5d7c60472633bf4983f2d2246b75a839566ece919f67f6be4a0f4d8dadaa76e550347bfd456c06db4a9e49fcc7adf1852f06bf072c6b3711cadf5c119bdd3845d8d652d57f90","erasure":20}$row$,
$row${"id":"01a2cf17-cd28-701b-9251-7bcdd34d2aaa","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":10,"place":1,"kind":1,"verdict":3,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"pay","tags":["code:50","constraint:large"],"body":"\\x011bae21a111ddd9ff72759b499c26528cb83a4d4861ac9dc37ac63548b3103a4c96080899f4648fa27ea3f701c2c0de47f99519ffa6fa78b2e6bc0e8cc141f61169312334f0442e55686307c4706bea539a407ebde5f5f12bcdc0304ea18a04717bf1ca6793fd3bc4e8c4ea11c6e43111d7b06c034add4c42d96c3f0c025280d2ea5b81d5cd2fd2f22f87db7b25e1960da103ff39a6680608a3a293134ff8d613d9bcdfab698bdf290cd91f9d059eb6b158a02bfdc7c820cca27d6ce6861bf00ef05ae1fcbba3385aa3fa465ef288280f3090fd3b32e187dad28e738c1d6e9e7f9b8c605ec4807e2113fe58f63257d835df5eea3304329ca8c5cab27e1bbcd7a72b40c011390efdb2d702d95a9c3a0de7d424da33faa48dbe422ea2dd7c4f67928092b21b3ca263132864b63fb94533caa7a5a8e4aeff88355784f42787092dca36a7f29c4a89a641125ab5988eefd106b0ad1b09f54e2da5d85933e9b5904f417ed31e61e2c4cf0d23ce52f5d4a4c707ab184ab20d55c10ea18b65a942adc6e4","erasure":20}$row$,
$row${"id":"01a2cf17-cd29-710e-bf04-8b879d753b30","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":11,"place":1,"kind":5,"verdict":1,"test":false,"agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","tool":"","tags":null,"body":"\\x011bae21a126652de7ab36e3a3336b36247b827071ae33d703b109448711f476e93c0b12b6ecab9ff153b84f44d439db04bbfb1c471b895044f4d9ddabc5b23274caaf6863b4467cdf9c4baf2f434e9daf987807f3a17fb3a2c5e6aee322b4c4035da2623254e2035257cc1848063642ee63fe10de7a81532df3207b723bd1e7c47233a530d3ef5926be422b3665802d5ac981ff9b27dcd844890a315b4015a88ccf146574533b5936bab41ecf0a40c7ccd1fe11174924991d3b571f3bf870438c9c4c43a9e8e0690bc345c3148df3e05f8d9033a947c5c0406950ea4deda294efd481465ded5865e51795742154a610009b40348f5607233c0ad38da334fd08db939b7786ae29bd32a0875eb19aacc84bc8c0a49d5d579b4ffb0ad28fb0","erasure":20}$row$,
$row${"id":"01a2cf17-cd2e-70fb-8aba-1414f78349d0","subject":null,"writer":"01a2cf17-ccb0-713c-9759-dd362d77c8a0","sequence":15,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":null,"tool":"look","tags":["code:20"],"body":"\\x011bae21a1234b0c7490af2300a7796301f46d6f27588b4a1d6def57a05b85903f3fbd29e13a07cff2612b6c4ce867185d3e64104d0497214d3dab2f38046fd5ad08a71f38d4d61180696991af9c48f31b9521deb5531f10762f4771b61071e8a58f3313dce2d709c32f3895cb5b3c80a008d9a8c71b66e4580e2e7c21c1edc13b515e0cb405f5f2a729edb44c17cedefc1aaa0b0658e184eb1cfcbab1afc9da77504c994b080c5dfaf7cc046f24f52e34096ce659c4b9c21a93fe8ed811c9a1f6fc2e578b699849feb8fc0e08e3d60a87dac523d177f84aa07bdd329ce03a3c106d95d6cb8f43979e0ed8f658142eda57e861acfeb7c17f195ae72ffca29962d89495569de5a8c7dc9716efedf7e857a70e057ccb99d81f8dac4c349505d00a75920da3d607142af1565db1643df7","erasure":20}$row$,
$row${"id":"01a2cf17-cdb3-71c3-81e8-4c0c3c7f9d15","subject":null,"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":1,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\x6a6872c3d41a0d31a4df741e9261b128","tool":"look","tags":null,"body":"\\x011bae21a19779bf8d9ee29aa5e7aafc47da8342595f87d3bfa61bb42796b05c0c81ec028a704421d2cad0092c84a4ee6811aebebdd8942e2c6fb687d49a4bfd082d96d9bf062486c8fd61ac19fa99eb958b28025d5f1fe3f4c02dda6f25ed32758007d66346402eeef8e18aef29d18b18e2e4f4f40bfa3f4d9b26a6e272faeabc824c413d663b658df827525632ebd05e16644d319b39f7c0b3e2e068f19d1e682be390872322f6368d29bc1d0d51dc848bc8947280d0b2debadf3eaf3f273dc43f116baf06f1a0240acb1aeb70ca76cbc1b7d9a5373398b93669121d3aec07119183484c54a1083c45cdd19f6816886593ff7153aa56ce55babf6bfa17bfb674c061394504b59ca94a197bdb4ee87649e17928c2c61044b0e0d7b31379859b84e7364117cccd3b7cfc9db7d72f42cda2b0fbade3688632c1bcea5a905815a1ab11","erasure":null}$row$,
$row${"id":"01a2cf17-cdbf-72a8-8eab-9618a9d817b6","subject":null,"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":2,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\x6a6872c3d41a0d31a4df741e9261b128","tool":"look","tags":null,"body":"\\x011bae21a1180dbc658de6f9850d26e00e35d86950d82ca165bbfb97b5fa23bce406a96b41458d858a2e3c058fbd9716953f4caae10a6d43056fa45ea9a45cdf1784f929da3c625425a6a6dbc39ea7fba0e28267566f3488de002ff1554fff547a2c9541b2e02a51520cc106d82f21cda70c1d403fc36d1707fc8bc9836dbf856311d4f6ee6a94cd6f9821f98c53c32216dbbfb2473b22004d98030a99a435834e774653330384b6aca499017f5323a184a0deadf255e5d27b38d7b7b5fa98dbcc49ad66ab40ca0dfcb985ea79663dca6436d4b7c4c7e83abaa3fea6104598beeb719f7fb720ffb6c4bffb2a56f9aca02610ab1ee7c3857f8dfddc9b8d842e610b791375035b5596c2636f95bf2ca28b85bc736cfc0741e1001292b9f7181285c2a3d7f07104612e947928afc787d2d30829ca74ea79214955b141ee689ca331fc2e","erasure":null}$row$,
$row${"id":"01a2cf17-cdc1-7003-9569-65f3f60243bd","subject":null,"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":3,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\x6a6872c3d41a0d31a4df741e9261b128","tool":"look","tags":null,"body":"\\x011bae21a12ba8a51a63443a0643b790ed48331ea1c616dce53befe3d5a659b45af2e2185638127da7e4f9ec6acb31c76d70b10fa18fd486da92a659094e9101b00d6923f4baaf6de1ea289facc978a37f668d1564355c28803d290bd2535ff9c195c480c2a5f1225a47c6df4851be7bc5190ec3055e2fc6aab5a767bf46f8417e49a9cfe87112b4035f9b9e0ec0a3b029878926651196004a1505126300c9a263fdef4d36287134c0a7fc41a723718c6408fbc77178e9718908a81cdfdd72c26c961d4ba63f1b2f7ccc482d91e05c8bf165f17add9e7315cdadcce51066f054bccff88bd7cdd695cbda46226b5e89c27922854f91500b01b69bee9fcbce34b61bb02495439a4eb2c3513c10fb550c6d8414c2f2eea2ace0c8f8da5eec07fdb9a09a5d6426f72483024bcd2a5b4c888d431712aac31dc7397e51d2d352ba52f8aa8a","erasure":null}$row$,
$row${"id":"01a2cf17-cdc2-705f-ad80-ba1897f5166f","subject":null,"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":4,"place":1,"kind":1,"verdict":1,"test":false,"agent":"shop","session":"\\x6a6872c3d41a0d31a4df741e9261b128","tool":"look","tags":null,"body":"\\x011bae21a1e03f7e5a59d969709ef9223104f4673bfbadda9ee5ad5eb432079dd705054639c642aafd630f7a0818c1b5290ff9b4682d9bc297885395d63a8dce351a2111a6d69c38330be2514d5333e47637d6630f748b11dd8b4ef81ab45574e7adb36870a3742b02b95b2d5fa8594bbe4e6ce8ba298ab4c97d2adf1fdd63b185ea49b25b13d5e6f315e69a82f68b07494c47b82bf4ed918ce864a482f08ca391eebfeb0fc8bab75e4f229227917d09991ee436fd63900065e5f0caf806b1e66728e0ed38c8c0a547f4eda55f5fbac9fcaef8ac1b269cfb19d017cea3b5f5c17ed1fecd0bca456d752c3e11d783643c73dee2e13d8d00250b519b17a7c4132590a09228695bfddc0e6f628c8f654e1bf675f328ed8eefca7b06a907c12929efd9e84fd0c410e4bc4765325d519fd982c0ea0576827fa13dc5fadb2e9f82a572d639","erasure":null}$row$,
$row${"id":"01a2cf17-cdc2-73a7-a8b6-0225c67e2a40","subject":null,"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":5,"place":1,"kind":1,"verdict":2,"test":false,"agent":"shop","session":"\\x6a6872c3d41a0d31a4df741e9261b128","tool":"look","tags":["code:30"],"body":"\\x011bae21a1c9351bd5d0c0f5e82581ea747dba64cf58a5657527db1a3c840244186ff49f16fb82d678cea4eb12f1b011185e1b66fd4f120c551a374f05eed32ca50ad380263a3bbca56c67a25fe19924c103c9c7c335617037c69641b2273ad662b92160ab0bb8245fd52977a47deee2c2308800611969e9160419277cb25eb705a82ebcf793980da7247f45b92ac54e1b6cdb897d37303f20572e8cd1d7408e6c42ec093050be23ee4409febacef9d8b760cd3dcea6b816cfa0af5735ac2a320b89476930dc4cf6253cf534860c5f773092918426c891094c3abef6e9823b8d8237c6557877642527576e75bb66df1c3c3ea1794952e2f9938578db195286b653116f52ac9cb041a55afe92aa69df2a4763b4b531a18a4f4c3db05f6c3fa9bcd3e9bfbf61a84b765a9c34d0d29436d71fcf5edc36f4c11ebeeb170f1be19ed938ac37f1a2c10722067e79617d1cb211b5ba562682b7a76f02a40df09e2c127dfb499767958b7ca586b60f145c26f669f8c0f372f8accb1c38f72989ce3aa275032235c6e18fd916fa075748743021f36f3e9e375c199dc31555ae034a3ac04a89432f9164ac434eabe45eab390464b59cc67f536771d34d831605a9dbc38da788c55d3011313a7ac339f388119a1e186b0d9a64c9e4d50780eae7e9264ac07d986ad4d7b5afd22187a56a16073a07bce6d100106596fa4e46f308ab33a1c7a6444e39b315e1ccb458c1d550adf7efc9d7086e274efd78d906c6fce3d75f6098d535ba2406041e748f27217c8051e489cb5107152aa2ad91df24226df04bcfefe5786e312d8b8124fe1b8ca86beb9702b0ed99e13cc774442af19f64a4529bb0070495fd2bde472a9906c62d783b672b52fc730e57d38896ff3c0b90eb5d51ce7da31c1c4640cf8b670ba4697a28bb778b6d827ac4ea674d9782d61a9ab5570931d71b288ce17e2651b8e510f2498f846bdfb02ae91acbaa02a55f33ff6383f270df8fc27d144ff67cd1694283e6cedaca8240e42f554598","erasure":null}$row$,
$row${"id":"01a2cf17-cdc4-70b3-89f9-69763b50f9c6","subject":null,"writer":"01a2cf17-cd8c-7170-9f8a-2d31930a24a9","sequence":6,"place":1,"kind":4,"verdict":0,"test":false,"agent":"shop","session":"\\x6a6872c3d41a0d31a4df741e9261b128","tool":"","tags":null,"body":"\\x011bae21a1e7b8638f8e5505fdf7d80dff35bc0280905073f8870696a14a0401198f6125b749ebeeb4945e30f24914c3f0e7ea7aed34d5dbac5c3ce0f3fa74203e06312cfc0a56d42016870a36004cabc419b92e73e6e489aa1c20523ad567ad1bb5730d65c7","erasure":null}$row$
]::json[]) AS j, json_populate_record(NULL::records, j) AS r;

INSERT INTO session_log SELECT r.* FROM unnest(ARRAY[
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":1,"first_message":0,"message_count":0,"live":true,"body":"\\x0167193ca7496b924a8d6ebdeefa2fa7eb5bdfe05643dabf04680269bddf770268caef1f72c3d0cdd2c42a2c8d1c669f18090c8d36fca28e59e9f0827796a522563c7ebbca76c9c7bcab7be98dea75a9d18957b461e148d13b0a6389e882479d3622cdc03691a289658b399222ef26ba79559bac93487d96a95e8981935c","messages":null,"used_at":"2027-01-01T02:32:53.295573+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":2,"first_message":0,"message_count":1,"live":true,"body":"\\x0167193ca7aa0aa7e7c9f32ea3a5bd416004471c4ff77c7293ee28c977124188e27ac7f189643d6b135d5cc357b781b9734360a2fb14334fb787f5f3d57b0b15532d2b57eb412963c11b94d755960426d95ab14aa16e9271ea835abff6f8edbec56572fd44259acb4890d6e12498c98a7eda26962c81bc71410ce23506124d9292e7dd32a3533512e754afe1d6dd9dc93dc20e33481f3dd919062e6e6be15560c651ec7c1e5abc744f97d713fd2d39416abebcc068f4f0db5a2519c7693c0bcdb450bcee77971e5d18a852d9c561351175c4dfb6f1507a224986d9f22baf9b3cb696f0ee78dd4f664492ce45e4ddad6de17b03f578ca7ecf64a2b9e2163fbb89a859579008cc08ff55ee0e853611e4e3a98e6068d13241848df929f9c140f7fe1496426fa07c3a5de89d15c0640466c1fcaffaeee6f615b82c7b2f","messages":"\\x0167193ca78995e3ab65dd5351686bb8e113c160f1459a36bfee952d2f4c3bc4952052872f39dc2a95ce0208350737959862221d77330e388bf021","used_at":"2027-01-01T02:32:53.29672+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":3,"first_message":1,"message_count":0,"live":true,"body":"\\x0167193ca7eee9e144029e75ff8b740f97c38d99f065dbb64c904f4d20ee074cbeec2fa6cfd329c2175714f164d5f115f53beb556bdc9a0276a080eacdc10b25fbc059a3815544b8fe29d8e0fabf8d87333d21cb2fc9b1bce4ba04890f5fec645adba1a0ea5ffab1de237e88771f04976cd09a372b1643d3b6f4b9dbd441aafbd6b48afc5a67091bcc7c25407128bb96f446240de4239eb49581e167839ecb8a83c4fa0f62d9dadb1d4ab7c7fabcdf42f60546ebf6648dad7a0f","messages":null,"used_at":"2027-01-01T02:32:53.3001+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":4,"first_message":1,"message_count":0,"live":true,"body":"\\x0167193ca74cd8dbcfcc2b481cc25458b6743ba597a1db5438e5dcac907af2c24e3aa490e976ea71eb4bb31c51f3c71cd30d7d4e011ccad74da218043a637bdb6c82b813fbb83746d5d206da5abd19027a16497c77999a5eb8adb381eed003e4ec515636ce6acf","messages":null,"used_at":"2027-01-01T02:32:53.300942+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":5,"first_message":1,"message_count":1,"live":true,"body":"\\x0167193ca725c27bc1c6bfdef3c380471339e25f433d3286493f76c15f882c76b11c7e15c95022e163b711ee6b82357ed7dfa482f369a3c4fc7caba6e2a7c30fdd548ca8a28bb005f9e4bc93a331c744f7a1665a6dfc0e6d284e839eb294a56b719792d6f7d2f6a7d5dd4020a4507a6f216bf60595bbda4b11979d7c3a53201f764abe10ff5f393b9b52c39228ce8c2045a6524fa1843536c12a91b79c7032bee8930a047a612c10ed812991c30440fcaa5d2f00309a8951a1b6b635fbaf3b8384f71a21d979d0e115abf3853041939dabf2dcb2f1762d8eeefcfa2199c1ad21e07259a9149e4a543409db765dbf7a5bcc1077c51977f6a85404835a43612b39f03e699bf5bd07ab97e53bce53bc55695a8c6b98fc3643f5269ac3566c2327bbee41bf8c61ac7a144411f0e3b335fac84134ae3f55842d8cf95da7fb1c14bd272e85140bfb1c6f62c9dd88fdec298fb3a805b7d05bf502af8fbe5532d61d9cbb239978637e8e91c43bd339cd832946ad7aee89d0","messages":"\\x0167193ca75d4e59dde465f6f66bd0a749831bfaf27e706a4f718503f473ec396aefeec65c9b7ca70a97699a43edbc33241430377194d73fd12b","used_at":"2027-01-01T02:32:53.302922+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":6,"first_message":2,"message_count":0,"live":true,"body":"\\x0167193ca79286f57b7dc18c8e74883adaf1163cb5cae402f70bd28aed286f0b497f6c439db69500098691f1904b79c0298f9a1f10810c9a9aa31bb181b21b8c713b11d3a51c9f3cf5dd71305d45578bee27195eeaa0e2eb305a872f9ca74b8fe20b941f6c962c81a1e7c5a91668fe5b13a70a1bd8cca2a34bf0ddd61449eafc31409fa3944a9525a8685dca05c0290abef42bd9c79f799c23bbfc4a797d6cbc6be8a5aa05fb98816e8ece19c6a5b72b50fbb33d1647dc3302c076628c3ba90078f71f766d081022296a017d00ee89b501069d963a792ee8c7991d6f2f2d77726af263cf96d167689c7ccf134501f2b4ab3ca61979c00bd39b69624a552db447fa0074770f165244467786af8847ac0b2cf1ebbac9b63cf9ea19987188123d53b53b3c86ca32b0a9be6949f2956316a59f2cf564ca5dcaf2943a1ea5f90c5bbdd92b25aa8c2d1126f0a716f51ff36d86c8a4","messages":null,"used_at":"2027-01-01T02:32:53.306529+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":7,"first_message":2,"message_count":0,"live":true,"body":"\\x0167193ca7ecc0b55412fdbfb13ca8aebc9b7e6fac2d6d4bfef82c6dc24efcb773b0caf62deb20e281c9cf7e5fef4186e6991eef12c74ea1f59d0a29df2eacf3989d1d341633a62da1b57d006c51ee1bd7321b70766fce7c69cf88e8f2f5d1aa404ab38149dc866048e55e0a36a856c6ebfb374a5acd","messages":null,"used_at":"2027-01-01T02:32:53.308869+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":8,"first_message":2,"message_count":0,"live":true,"body":"\\x0167193ca7752fd29a3279e07ddc52cc804adb254364f5c03378ef1f8c529998669eba6afb7bb4f32b05052684aeb33e58b4041fdabe12166105d433b3d96524ffad289b51cfe92d4f3fd4dbc30bd602690f959524788e04da8998a7b7283021fc62b7e082fea11410ce2afa669250ff926c023d5febcc9fc48c17fc6d4f1984f07d7997e7ed52b39e677005a80cde31ea00420c687dfad59e77a0131004c767b803ae5b6aab38f2d776c9b45689a2830e4a0c99d007e3b786ed4b7b4e40877b02a2b5f078258351094e7cf3c941273ac92cea6036ebb5d1f5a56849c99d09cd963640cdab86eff86d5708598f806c71b19d4b1b322ec6c9c7511c050b09adc6fc6d949244d8c06aaa5550352763078540d21f9c8ee2e626a00c0b7268fcebbf508d7def165a424175a60b0a6c79446b508c5490a457b100af","messages":null,"used_at":"2027-01-01T02:32:53.310279+00:00"}$row$,
$row${"log":"\\xede54126f496977f23c126296e7d9369","version":9,"first_message":2,"message_count":1,"live":true,"body":"\\x0167193ca7b7bf526cebde383b07d4c74d79174dae25d60c562907842df5e2232ba07d6689141699320a6f9e19bdb97c1278607879651d269dae453f8205a52d0847b25b86258ec370597bdebfb6bcb4ba4b3447f1b788f3a118a04a9dbc627419ee4653e2536553ee1a34822a20e9289f666de484b0c663ad100755ff14619e240c2320","messages":"\\x0167193ca7fe815804620dede01cc08c6d3076e6df4e060d2c46c5fae020352d22e01ebaf610447f68a989d75184b833cbc9b095ecdd6712c7b8630cccce10c50f02","used_at":"2027-01-01T02:32:53.311602+00:00"}$row$,
$row${"log":"\\x8f3e98c9eecd383da1160d4e3be80f0e","version":1,"first_message":0,"message_count":1,"live":false,"body":"\\x0167193ca7409a3399c9e848f4bd0b2d31be797abe5475a602075e9ee7e96dae0774f1f4e562b11d79c04b8513b628b5840c3d6405afc4ef5aa751646eb8846bd67077b06a4e6d0b3b480d96e49137","messages":"\\x0167193ca730280da0eab3b5191500b913b1af5cebad7a5d5fe789bd1b9b0a664cf2c46fdfb70f5509bdf998a2e5816bc959dea81c6ddfbaaeda67","used_at":"2027-01-01T02:32:53.313116+00:00"}$row$,
$row${"log":"\\xbbabc0e6308b1f4cd264945f867af972","version":1,"first_message":0,"message_count":2,"live":false,"body":"\\x0167193ca72ad55755f45e4a01aea0f5556e3de3cd777a8998120ebe0a8d355c60e91f6df073b4b4394cdfadd227ac41c23744ea3c219a68487146f79a3fe153a8c7b21ffe6a19ee43e4699ef9570857d548fe69a06b712b4313e3f1d35dcde93030d344c235cefe89d36bca681d44","messages":"\\x0167193ca7b26148d8cfa91e7c46477f885256ddc6bf4d3b28458b48bc19e0f9f32a46b6842fd073654c42a5663a41e098b9ea448bfed7f1c53059b2f983f1f51576a74eb5418713","used_at":"2027-01-01T02:32:53.314494+00:00"}$row$,
$row${"log":"\\xb22b5cf4e5a8134135a48731a07c659e","version":1,"first_message":0,"message_count":1,"live":true,"body":"\\x0167193ca7ffe9cd378d4f833fc5df9fa7100c1878dd77f3a082948a1cd488523ab5d8deffca3e97034ab9b83820dc3f21be235ef48151158974d52474d149aa242359eb036ab648316f09795edfe8f0d0edfcef34be713464fd709cdf728d69c510b65fe3afe9c1dd23e25be29267d790965ea80e30f18e9084c56c42c4ba052e4391d8fcf45f65d0874ad0e71daf26e6ef974b104e1481e52106c0764a2844717fa3f7f6f76eaa19d6fbffb5b8011fc9fd343879b37a1b2f069af0be971904a140e6a5578820cdab9bbf07e96a97b936445aadb4366c4f9bdce3c062738690cc0f29e2bb431b724d1cb5768ab00745ee11","messages":"\\x0167193ca75e97995b284ba39d3b4d4ecb3125256c447daa40101acf8f765c329e19af325375ac893b999e6bd8be32098ec5b277d3ed9d028bd2b32905249e97f1c379d822","used_at":"2027-01-01T02:32:53.3157+00:00"}$row$,
$row${"log":"\\x9945e9145c4826f5bb00bbceeffa7319","version":1,"first_message":0,"message_count":1,"live":true,"body":"\\x0167193ca7c5f5f25dcff51e13869f2d26ab1f9a304a49f550a823d1156c33075bca0451c2f786cc21623805b9c18dd03b7c21e02e286bc6cdaec37cb8de8dde514595e852552dc815b00b157e2a20c3dc5407ccefcca4fc68461505335391809bd0aa4850a22ca53bfab5844650942889136d132df1ad63ea722cec580ae247c5a90652c0ba796d325076db0beb33611eb101f8cc256f65f612f3cf75f078f00e06341c6bef968dbd0cc9f1283221475e313cd2e3f7f1641f69db7eec8ef996de046e460b2fdbda6edb16e4a0813034627a223e95043dfa22dc406290ef95c424ef0ad96c3b5cfeeeb14b5da56f1e060108e07c6744a23175d38ff152acbb54f5116ae606a61df5a352d79419b4e69db19e","messages":"\\x0167193ca792875456bbcbe28d1345622ccb3d34e7396e8f9c696c9697fb0eb6f5a99337bb7c6d3a666195fd654d616e74a4bd67a651ff993fc95f527177","used_at":"2027-01-01T02:32:53.316969+00:00"}$row$,
$row${"log":"\\xb22b5cf4e5a8134135a48731a07c659e","version":2,"first_message":1,"message_count":0,"live":true,"body":"\\x0167193ca7ebb20811b664c594e6a03b87bda875981d20bbd0cd01e293a68c4bd79be8ab18a70024769da22b70c646dbb952f41d350c44329efcd48b326a6f0712a497dc6b0dba90bba6d7fb0b7bfb38a58bb12d5fdf1c423b2198132e25e373edb690286873fad3f574b4571f5f7969c7a31454045b","messages":null,"used_at":"2027-01-01T02:32:53.316969+00:00"}$row$,
$row${"log":"\\xcdb66d0d5ef41c84f969088ee050a0a4","version":1,"first_message":0,"message_count":0,"live":true,"body":"\\x0167193ca7b54244da2d1a66cfa9c09a5b00b2ab20bb84712ded3617dd4c13ce13aabfc13462b537fd0c96a99b9d523c46b427de1069c396103c238c895436d2188d35f590f86fa6a1fab9c0326f68ff422cd9a7d7f6a2c0aaa541b9fba93783eaa0d2b6cf","messages":null,"used_at":"2027-01-01T02:32:53.316969+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":1,"first_message":0,"message_count":0,"live":false,"body":"\\x011bae21a1e7b7310598e56ddd7015024e29144d685bc464c5ad2e7f2410250380b766092931c9a5f772177049","messages":null,"used_at":"2027-01-01T02:32:53.261605+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":2,"first_message":0,"message_count":1,"live":false,"body":"\\x011bae21a101d73398dcd56e843923a6fdae748996484e3d48e3e8638055ea668cee48216abfb7ee6cac30d382f8c4198cf5fadb725816ab396b8ecf08f6d34760a40618ae403200ef18dd7e20ad50","messages":"\\x011bae21a150320a280e6642e538088ff0cd6abf04ef0b69c5c1c09d280a3b20ae7cc7f31166e6281adf30b43ba7d4","used_at":"2027-01-01T02:32:53.266004+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":3,"first_message":1,"message_count":0,"live":false,"body":"\\x011bae21a135a14aca57abb749d856be8e8d3bc3916c3213bf9628211f2a23da0001d95551055d19da0dc47c69","messages":null,"used_at":"2027-01-01T02:32:53.27459+00:00"}$row$,
$row${"log":"\\xcf44aa7824045e826bd214271c2cd726","version":1,"first_message":0,"message_count":1,"live":false,"body":"\\x011bae21a16a5a0d4747ea36f4e995423511ed8c0d3df0960e01147abda38a47323657d3f5c3deda2349ef32b262d52db53afe185d0c840d199a788dc19f46903ed00318af266f44897a9bae2e8623","messages":"\\x011bae21a1a905abb7889b0c2c027c9f4f2432c5ff88c0ec3065d08c9570153928c1ba96dade6a943d8c792aa64bca","used_at":"2027-01-01T02:32:53.42022+00:00"}$row$,
$row${"log":"\\x0fe41ff4387b014b75ebf280338f8b74","version":1,"first_message":0,"message_count":2,"live":false,"body":"\\x011bae21a1745cc7bed4010c2c48307fafe5f3857370cf89a8400ecc8b47c270ca45fde94eced3e40f8be82c6ec407c8f21493f44dd693d550cb3359b90f0defb08e17ad9fc9b8be4c937e8ddc3b8159ccf108806b18f764b2296a805e6529071ebec0004b3a7fa2a84ec72fc57319","messages":"\\x011bae21a16384c23b10bee7c7f49de82fd4353011a50b4089c272526ee76b5b859983ecdc4cd2d57bcb489850be4b","used_at":"2027-01-01T02:32:53.293871+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":10,"first_message":3,"message_count":0,"live":true,"body":"\\x011bae21a19ac7164459412e8d5fc7fc866a7de0759388e9fbae6522a7554236ac32b3f8ec630de9b9ee80ed3a27a8c7cfe50e864c31598c71f17f6a982efa9431d358fb4304e04dff7c3692999b6eaf6749c23d4952642ce0","messages":null,"used_at":"2027-01-01T02:32:53.410079+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":4,"first_message":1,"message_count":0,"live":false,"body":"\\x011bae21a1768bdc4d2f9bc241a734699096149fc85b7aecad4f5cf69f2c6bfceb25c0757ceb48e66d82219702","messages":null,"used_at":"2027-01-01T02:32:53.276175+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":5,"first_message":1,"message_count":1,"live":false,"body":"\\x011bae21a1c38aa29e89c628174721df82aa14310a7737904e184c2892e140a77453dba4051e1d7cb4f089b960769e065ff2248595232e38d9043d691a8898a1ef6a25a9b609747802a1082f4716dd","messages":"\\x011bae21a1e5546237e5a19949c618093ae7582790d38b3f9f4ee2fcf9d2b187fcbc2bacf36fdf5e99f4c4f4ef93a5","used_at":"2027-01-01T02:32:53.281539+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":6,"first_message":2,"message_count":0,"live":false,"body":"\\x011bae21a17d2ce3cd20c64eb8a675c64cbabb238091be0180c159a63c476450cbed4e9c6fcabf116c757d21e4","messages":null,"used_at":"2027-01-01T02:32:53.284438+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":7,"first_message":2,"message_count":0,"live":false,"body":"\\x011bae21a15947c88ee44c77385089be6d27878d0dada532e7fbfc57f8b7a776f608c645f9b74c7ceb1847f253","messages":null,"used_at":"2027-01-01T02:32:53.286621+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":8,"first_message":2,"message_count":0,"live":false,"body":"\\x011bae21a1019a6b5637be3ed7577f5c422b985e316bd89c28332a4099eae9d858483df0e35da7908e8556a593","messages":null,"used_at":"2027-01-01T02:32:53.288355+00:00"}$row$,
$row${"log":"\\xdfa399dc3618377d2dcb5731aaf69cea","version":9,"first_message":2,"message_count":1,"live":false,"body":"\\x011bae21a14ee244fa225f18294d73fed42e398756d844344ce0b958249f530c9414f58cfbfcfc3d15d95277ef81b1c172b304afcd6e58cf7d39e395ecd0159de33bf26ea48c3904a610f4823f089e","messages":"\\x011bae21a16005923333687978b97d15a3590b77adf1e66ff6e8686a7c7bbf48dbd501488723764b35cf48cf39c8fc","used_at":"2027-01-01T02:32:53.410079+00:00"}$row$,
$row${"log":"\\xcf44aa7824045e826bd214271c2cd726","version":2,"first_message":1,"message_count":0,"live":true,"body":"\\x011bae21a1f2fc47c9d8f0b849c5ff222f732cf312614ffb9e923a9e357f7a507f34d0b8e7763ec9492900146de06158e7ca75576d612b9a233e8e5cf34443e376320ee460d333668ba725a44170954816219c696c5523a88a","messages":null,"used_at":"2027-01-01T02:32:53.42022+00:00"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","version":1,"first_message":0,"message_count":1,"live":true,"body":"\\x011bae21a1f98ea656946ca1dae66a5945fd8c862b892b996ab2a54439c6797fbfe15365bd9a4782e1af69505bb80e8c6393f6fc3c942e85812feb6003b966a8ec33b06a7c6d8d151230ed40ee65f0d7b1cf50f44bc96810ae24e022708e3ba53c1dda8b008ef785c386563f79754d8bb700c6c64b8cb5ee1dd94ef47661b9f4ef6c9bb178d2246c562691f728479b4561bc8cc72ac8e47f8873426de369fa8f1af0621b0061645991a5c1ecac4652ba9aa1b4ce734786790825c1dcdd0fa6b77350c14d76608f912f4ae90aaff1e47ff9f40dc5cfbcdf2d0fa08a0660aa1c264a4ba024e1a8f3790e4cf690fc448bb2a96d25","messages":"\\x011bae21a19b1b8e761ea9dd7fe887bec537e0854aedcb8f65eaafcf829e35689f942a26da5154200cc3878ae77b6227f5f9bf4d5a700b07","used_at":"2027-01-01T02:32:53.433053+00:00"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","version":2,"first_message":1,"message_count":0,"live":true,"body":"\\x011bae21a11a2c68dbc0b34d91e007b5e9c77745c1f2f8b2a65d3ed686217049c844fa73c061bf4ab60f43111c452154865a46ebb787ea779e8006cd980316c4e6c2e8919585ded5ddf2e6e743acff4ae0be7c43637c90f4a89453159af5129b97e22a9e9901a44b3f0b0330807e2b6f82be2feaa9497baf87da2c3523617f540356f2","messages":null,"used_at":"2027-01-01T02:32:53.440005+00:00"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","version":3,"first_message":1,"message_count":0,"live":true,"body":"\\x011bae21a1966ab46cb30d94e242a237e989203b0e7e157427a5cf64ff770000dd33bb246ef0d52d2d0256d77807272d983204580555cc359ddc58253bf1b23c7614c89c80a11232e5f198aad06df52e26d35b8e1ccfa753fe9fd84274dda6cf43c8fd0e665eacf19c3fffa54433e0db859560b9c936f478186819c748ca842e906a15","messages":null,"used_at":"2027-01-01T02:32:53.441293+00:00"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","version":4,"first_message":1,"message_count":0,"live":true,"body":"\\x011bae21a19e8194b78f035482e4fb3d9e39ac3454ec43b291f3555f42159d56994018d1a6004a7c324bd27875d25c773277e68cf8e31a3d02e55353cd2557f92f5665ea99671dbee0aa8daa719bf2163e8d451ac6cc3faa59bab29533f162457d73df8be41c05682b442eeb8850db176d8e5cc6b07b3248bc12e2c5e5aa4c67a785d8","messages":null,"used_at":"2027-01-01T02:32:53.442329+00:00"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","version":5,"first_message":1,"message_count":0,"live":true,"body":"\\x011bae21a1e9dbfa7de16ffc99e55bda0bfa431911273eb227078efc3b2288d1d33afdb703df9941123545e0c5c733199b800ada60d6989041895b02afa6204352047342233e36e1e42c15abd6b9a5081f3e06a01179568430cbb49d03eb9654811f834137f6ae9ef290a2df638963e31aa4ba4d8030ccf6705fafaf77","messages":null,"used_at":"2027-01-01T02:32:53.443171+00:00"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","version":6,"first_message":1,"message_count":0,"live":true,"body":"\\x011bae21a19143bb1d2b9ade8af6b68d75c6d69fa7d5c53c3ed25da9104140ac43db27773929bab49763b574d89428bc4fe88b8676b3280193289bb597561962777b162efac8321a4d85ca20c063a1","messages":null,"used_at":"2027-01-01T02:32:53.444504+00:00"}$row$
]::json[]) AS j, json_populate_record(NULL::session_log, j) AS r;

INSERT INTO sessions SELECT r.* FROM unnest(ARRAY[
$row${"log":"\\xede54126f496977f23c126296e7d9369","started_at":"2027-01-01T02:32:53.295372+00:00","agent":"shop","principal":"\\x2f94691de3b6c02873aa2b5abbba17cf","route":"","end_state":0,"body":"\\x0167193ca7ba03af3c0aff76f107db906c4870b126e20968c8770e2dab638b2f559146e75a0bb8d4803a74ed8da6798950fd723f072232edf161a7073c51f3a2361d6d1c15bb4f7bb11e2f26d79b6553387367eff93e8b3db8325ca5fb9c","quiet_since":null,"task":null}$row$,
$row${"log":"\\x9945e9145c4826f5bb00bbceeffa7319","started_at":"2027-01-01T02:32:53.316543+00:00","agent":"shop","principal":"\\x17ec53a572102c61cbd552c3adff6c71","route":"","end_state":0,"body":"\\x0167193ca7bbdc5c3717ffd50237825b7b260c7ade25459331bea70722b3d7760888c882ca3a531f431e4f499eac4393c7b3a541b06e3cf75c37d4d1390f5457aa4fb34add7a9a2e7032e4b7b0f72c2759445d975d5b1a693d6ab9ad1d787fa04a7a37d0459f098bb3ed27b0f84ae804b5eb181c","quiet_since":null,"task":"\\xcdb66d0d5ef41c84f969088ee050a0a4"}$row$,
$row${"log":"\\xb22b5cf4e5a8134135a48731a07c659e","started_at":"2027-01-01T02:32:53.315485+00:00","agent":"shop","principal":"\\x17ec53a572102c61cbd552c3adff6c71","route":"","end_state":0,"body":"\\x0167193ca742090ca98a1fd31388aaeb53e6674a8e480b44d0ab51a8d0e7355963ce818c3f6a12bc95e8fb54f391e4b3493e458ef1321a1c411006f56f3ef888a44453c74459650d930cad8ff57e63330d303f824164d9bbf5184ea9fdbc2ba0d037","quiet_since":null,"task":"\\xcdb66d0d5ef41c84f969088ee050a0a4"}$row$,
$row${"log":"\\xce6106d82c6be41757feae7e801ddfb5","started_at":"2027-01-01T02:32:53.427451+00:00","agent":"shop","principal":"\\x54d162942a0a0000ed3efee28f4179e7","route":"","end_state":3,"body":"\\x011bae21a1cf50d5ab65827022023f4f1976805c3c46dc72cbbd62a7d140e11d780a57edfaa85a337a3d58e08899289be4a1febfdf1a580d4c9f3f45641655c9fae642504ab9043c0ba0bc8c683590774448125192","quiet_since":null,"task":null}$row$
]::json[]) AS j, json_populate_record(NULL::sessions, j) AS r;

INSERT INTO approvals SELECT r.* FROM unnest(ARRAY[
$row${"id":"01a2cf17-cd36-7220-828e-bf97948e8134","agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","status":3,"expires_at":"2036-12-29T02:32:53.302544+00:00","announce_at":"-infinity","announcements":0,"body":"\\x0167193ca777faf3009d218cf67dc0bb92ee9b520d5af75c413feb7ceb75ae0eee1814fb7d967286ab962d0d31c200042238be30b957163117e959f960e76bcc2f305608b2697f1e9d66cdb80a23d5690d26005de873b264f6d371556a90865fc857a148752c3cfdf71902d4351aea6a333c15601570f5e2d5322a77e99c90eeca0c310b7a113ccf8d5dc927c6cb7a9eb5cd65c034abe8cd2d38eb6963a9bf845137041da915f6ac64dad8cd4cf1fc7e2e924854a832390902f2bce47fefc1220dc8b96b6e2501c3a761cc7422b0e929cf5cb2c99b20d0c94d21e153dcb7fa55d0c31b4985e570421860bda79a3f0ceadde1f1c066af71abb3b0efc104885e5cc7a92b31726298ed6ba1e2c3db33b06861f06b4b19b43f42b825d19b95d3c4288bdd36abdeb7e7b05b7a860a1bd3c4ca61790a621c284a"}$row$,
$row${"id":"01a2cf17-cd3d-73da-8269-a4d49cd45d18","agent":"shop","session":"\\xacba457bdc4090206269f30e15011468","status":1,"expires_at":"2036-12-29T02:32:53.309986+00:00","announce_at":"-infinity","announcements":0,"body":"\\x0167193ca7a47e6448da372202da104da9f401c3fb51a39b4004acd1e7b57dfb09d9552d3d7ba4b1f2925f9363cc0714f464217b5a7ab8539e874909cfc7a766a2c567aa57c4c9e3d2006344397bd2f8f863cd0f7fa250e7457662782a36dce008390b7a203a0374f7183ad39c87d370f5a08e85ab50899f262b7d8d936a084455ab8926cb13a2280753adeeaee2f01a4fd3f45909bafd19d1873f107224937c60c6df2e89493376e5ccfb4a19eb2063cbba0c28c7e9f46137ec4d111eb33de009291a3af99eb760685e5616244409bc50c1620111609627c6efa7ecbd64c5399b204ecae42970a8024771dec8ef8e"}$row$,
$row${"id":"01a2cf17-cd20-72ed-b285-6df79743491c","agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","status":3,"expires_at":"2036-12-29T02:32:53.280749+00:00","announce_at":"-infinity","announcements":0,"body":"\\x011bae21a10bcf6598b577500abf01cf3e2329c7d040a7d3f36c4eef770ff124e85b535487f8730ba1a1f1e9005670489b25c90e1eb410d3c7f81b8888b429da75159e32e8fcde317add95863fd43518ca2738a0ebee3aa13f278c3a504496ac2000096f08a1da87b9f39e183b35f1e866708be004f00abf5fb86bd46f93b2c2c4ac7733dec97d7082692243645c0e340913b462f4c4230b8be095f7926e22f33cc3f139d88c6c343c97bb39f47cbbec4f09d8fbbfd45a94497d82a42350f71e37665d9130f9f5f07581b10ef1e0db54eefdb9561775bb32e0"}$row$,
$row${"id":"01a2cf17-cd28-701b-8627-602358ca51f1","agent":"shop","session":"\\xd2554fc14f6c291b1e7408874706597d","status":4,"expires_at":"2027-01-01T02:32:53.411048+00:00","announce_at":"-infinity","announcements":0,"body":"\\x011bae21a12c3e4c7a18c2b2858bd722f125536b0aea853e6b49d81e4c4eed75cadb390d11f1cf3aebfd7c5fc2c555b2c1aff75858f4ff014815d086fd594ba040334ee81cf994e37532a1e71fc41c20ba769c686b900faf482fafacbb2bacaf2ae979b06b2581bd33ef3cc205095123d4148c6814bbc720d94f96d0658c0636819de23e0cf680b186ac5c2b126d03baec5a9486d6b59d7e510502f0f158a1"}$row$
]::json[]) AS j, json_populate_record(NULL::approvals, j) AS r;

INSERT INTO budget_hits SELECT r.* FROM unnest(ARRAY[
$row${"principal":"\\x31c79b2eb48eb01e16d42cef4faa7bec","log":"\\xce6106d82c6be41757feae7e801ddfb5","at":"2027-01-01T02:32:53.443827+00:00"}$row$
]::json[]) AS j, json_populate_record(NULL::budget_hits, j) AS r;

INSERT INTO counters SELECT r.* FROM unnest(ARRAY[
$row${"counter":"\\x7a84cf171c1b0a76ae8fa0aff9f581bc","total":30,"horizon":"2017-01-03T02:32:53.265294+00:00"}$row$,
$row${"counter":"\\x9cd73053addaa85af8fa724ec42bb596","total":30,"horizon":"2017-01-03T02:32:53.296391+00:00"}$row$
]::json[]) AS j, json_populate_record(NULL::counters, j) AS r;

INSERT INTO spends SELECT r.* FROM unnest(ARRAY[
$row${"counter":"\\x7a84cf171c1b0a76ae8fa0aff9f581bc","at":"2027-01-01T02:32:53.265294+00:00","audit_id":"01a2cf17-cd11-7126-a08a-ef6acc76d869","amount":30}$row$,
$row${"counter":"\\x9cd73053addaa85af8fa724ec42bb596","at":"2027-01-01T02:32:53.296391+00:00","audit_id":"01a2cf17-cd30-7187-a2fa-a55d6fe39801","amount":30}$row$
]::json[]) AS j, json_populate_record(NULL::spends, j) AS r;

INSERT INTO fresh_tallies SELECT r.* FROM unnest(ARRAY[
$row${"list":[{"start":1798770720,"agent":"shop","metric":"allowed","name":"","n":1}]}$row$,
$row${"list":[{"start":1798770720,"agent":"shop","metric":"allowed","name":"","n":1}]}$row$,
$row${"list":[{"start":1798770720,"agent":"shop","metric":"allowed","name":"","n":1}]}$row$,
$row${"list":[{"start":1798770720,"agent":"shop","metric":"allowed","name":"","n":1}]}$row$,
$row${"list":[{"start":1798770720,"agent":"shop","metric":"denied","name":"","n":1},{"start":1798770720,"agent":"shop","metric":"fired","name":"code:30","n":1}]}$row$
]::json[]) AS j, json_populate_record(NULL::fresh_tallies, j) AS r;

INSERT INTO tallies SELECT r.* FROM unnest(ARRAY[
$row${"width":60,"start":1798770720,"agent":"shop","metric":"allowed","name":"","n":7}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"asked","name":"","n":4}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"denied","name":"","n":8}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"fired","name":"code:20","n":6}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"fired","name":"code:70","n":2}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"fired","name":"constraint:large","n":6}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"fired_in_test","name":"constraint:trial","n":2}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"test_blocked","name":"","n":2}$row$,
$row${"width":60,"start":1798770720,"agent":"shop","metric":"tool_ok","name":"pay","n":2}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"allowed","name":"","n":7}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"asked","name":"","n":4}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"denied","name":"","n":8}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"fired","name":"code:20","n":6}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"fired","name":"code:70","n":2}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"fired","name":"constraint:large","n":6}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"fired_in_test","name":"constraint:trial","n":2}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"test_blocked","name":"","n":2}$row$,
$row${"width":3600,"start":1798768800,"agent":"shop","metric":"tool_ok","name":"pay","n":2}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"allowed","name":"","n":7}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"asked","name":"","n":4}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"denied","name":"","n":8}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"fired","name":"code:20","n":6}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"fired","name":"code:70","n":2}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"fired","name":"constraint:large","n":6}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"fired_in_test","name":"constraint:trial","n":2}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"test_blocked","name":"","n":2}$row$,
$row${"width":86400,"start":1798761600,"agent":"shop","metric":"tool_ok","name":"pay","n":2}$row$
]::json[]) AS j, json_populate_record(NULL::tallies, j) AS r;

INSERT INTO judge_tokens SELECT r.* FROM unnest(ARRAY[
$row${"agent":"shop","seconds":3600,"start":"2027-01-01T02:32:53.320672+00:00","tokens":1}$row$
]::json[]) AS j, json_populate_record(NULL::judge_tokens, j) AS r;

INSERT INTO slack_messages SELECT r.* FROM unnest(ARRAY[
$row${"approval":"01a2cf17-cd28-701b-8627-602358ca51f1","posted":{},"shown":null,"due_at":"2027-01-01T02:33:53.321668+00:00"}$row$,
$row${"approval":"01a2cf17-cd3d-73da-8269-a4d49cd45d18","posted":{},"shown":null,"due_at":"2027-01-01T02:33:53.321668+00:00"}$row$
]::json[]) AS j, json_populate_record(NULL::slack_messages, j) AS r;

INSERT INTO data_versions SELECT r.* FROM unnest(ARRAY[
$row${"name":"blocked","version":1,"created_at":"2027-01-01T02:32:53.25569+00:00","key_id":"01a2cf17-ccb6-71de-8b5d-2a37147a4df3","bytes":7,"entries":1,"tokens":3,"body_hash":"\\x6385decab200d6c782713cace62df3399da1ee10c1c79816c2314bb60baa2c9d","body":"\\x0167193ca7c7f4aa0c1098b431a8be041eda1fc4a68da93eca61a4a26ef9be76806b71b9e89dc52d8c2617d32f03511e069656f35f389d81af6f682014d7aaef67"}$row$
]::json[]) AS j, json_populate_record(NULL::data_versions, j) AS r;

INSERT INTO data SELECT r.* FROM unnest(ARRAY[
$row${"name":"blocked","version":1}$row$
]::json[]) AS j, json_populate_record(NULL::data, j) AS r;

SELECT setval(pg_get_serial_sequence('interlock_migrations', 'id'), max(id)) FROM interlock_migrations;
