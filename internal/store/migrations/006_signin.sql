-- A user has at most one invitation, so a newer one voids the older.
CREATE TABLE invitations (
    user_id     TEXT PRIMARY KEY REFERENCES users (id),
    secret_hash TEXT    NOT NULL UNIQUE,
    epoch       INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX invitations_by_expiry ON invitations (expires_at);

CREATE TABLE passkeys (
    id            TEXT PRIMARY KEY,
    credential_id TEXT    NOT NULL UNIQUE, -- in base64url
    user_id       TEXT    NOT NULL REFERENCES users (id),
    host          TEXT    NOT NULL,        -- the only one on which it works
    label         TEXT    NOT NULL,
    credential    TEXT    NOT NULL,        -- JSON: the public key, the flags and the counter
    created_at    INTEGER NOT NULL,
    used_at       INTEGER NOT NULL
) STRICT;
CREATE INDEX passkeys_by_user ON passkeys (user_id, created_at);

-- Who a user is at an OpenID Connect issuer.
CREATE TABLE identities (
    issuer  TEXT    NOT NULL,
    subject TEXT    NOT NULL,
    user_id TEXT    NOT NULL REFERENCES users (id),
    epoch   INTEGER NOT NULL,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
) STRICT;

-- A browser's sign-in to the pages.
CREATE TABLE page_sessions (
    secret_hash TEXT PRIMARY KEY,
    user_id     TEXT    NOT NULL REFERENCES users (id),
    epoch       INTEGER NOT NULL,
    passkey_id  TEXT    NOT NULL, -- the one that began it, if any
    created_at  INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX page_sessions_by_user ON page_sessions (user_id);
CREATE INDEX page_sessions_by_expiry ON page_sessions (expires_at);

-- A challenge is signed rather than stored, and is noted here once it has been answered.
CREATE TABLE spent_challenges (
    hash       TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX spent_challenges_by_expiry ON spent_challenges (expires_at);
