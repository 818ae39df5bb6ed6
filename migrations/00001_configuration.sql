-- Policies and keys, which every replica keeps in memory.

-- +goose Up
CREATE TABLE deployment (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- The random key of all keyed hashes, sealed. A new secret need only seal it again.
    index_key      bytea NOT NULL,
    -- Goes up with each change to a policy or a key. Replicas poll it.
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
