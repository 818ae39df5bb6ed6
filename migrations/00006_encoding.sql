-- Interlock sends UTF-8 and must read the same bytes back. Postgres converts them from and to the
-- connection's client_encoding, so every connection needs the one that the data was written under.

ALTER TABLE deployment ADD COLUMN client_encoding text NOT NULL DEFAULT 'UTF8';

-- What is stored already was written under the connection's default, which is in force here.
UPDATE deployment SET client_encoding = pg_client_encoding();
