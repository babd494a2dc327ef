-- A person's consent, until the client redeems it. A redeemed code stays for a
-- while, so that a second use can revoke the grant that the first one made.
CREATE TABLE oauth_codes (
    hash         TEXT PRIMARY KEY,
    user_id      TEXT    NOT NULL REFERENCES users (id),
    user_epoch   INTEGER NOT NULL,
    client       TEXT    NOT NULL,
    label        TEXT    NOT NULL,
    redirect_uri TEXT    NOT NULL,
    challenge    TEXT    NOT NULL,
    resource     TEXT    NOT NULL,
    tier         TEXT    NOT NULL,
    profile      INTEGER NOT NULL,
    expires_at   INTEGER NOT NULL,
    grant_id     TEXT    NOT NULL -- empty until it is redeemed
) STRICT;
CREATE INDEX oauth_codes_by_user ON oauth_codes (user_id, expires_at);
CREATE INDEX oauth_codes_by_expiry ON oauth_codes (expires_at);

-- A grant's newest refresh token, and the few before it that may still be in their grace.
CREATE TABLE oauth_refresh_tokens (
    grant_id   TEXT    NOT NULL REFERENCES grants (id),
    generation INTEGER NOT NULL,
    hash       TEXT    NOT NULL,
    issued_at  INTEGER NOT NULL,
    PRIMARY KEY (grant_id, generation)
) STRICT;
CREATE INDEX oauth_refresh_tokens_by_age ON oauth_refresh_tokens (issued_at);
