-- Tasks. Each has a log of its own in session_log, which gains an entry with each live one of its members.

ALTER TABLE keys ADD task_agents text[] NOT NULL DEFAULT '{}';

-- The log of the session's task, by which erasure and retention find its members.
ALTER TABLE sessions ADD task bytea;
CREATE INDEX sessions_by_task ON sessions (task) WHERE task IS NOT NULL;
