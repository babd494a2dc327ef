-- On stdio the role comes from the settings instead.
ALTER TABLE users ADD COLUMN role     TEXT    NOT NULL DEFAULT 'guest';
ALTER TABLE users ADD COLUMN ceiling  TEXT    NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN disabled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN epoch    INTEGER NOT NULL DEFAULT 0;

-- An API key or an OAuth connection. A revoked one stays, since operations and entries name it.
CREATE TABLE grants (
    id          TEXT PRIMARY KEY,
    user_id     TEXT    NOT NULL REFERENCES users (id),
    kind        TEXT    NOT NULL,
    client      TEXT    NOT NULL,
    label       TEXT    NOT NULL,
    tier        TEXT    NOT NULL,
    profile     INTEGER NOT NULL,
    secret_hash TEXT    NOT NULL, -- of an API key
    created_at  INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    used_at     INTEGER NOT NULL,
    revoked_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX grants_by_user ON grants (user_id, created_at);
CREATE UNIQUE INDEX grants_by_secret ON grants (secret_hash) WHERE secret_hash <> '';

-- How the latest `serve --http` was started.
CREATE TABLE served (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    public_url TEXT NOT NULL,
    access     TEXT NOT NULL
) STRICT;
