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
