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
