CREATE TABLE credentials (
    user_id  TEXT NOT NULL,
    provider TEXT NOT NULL,
    sealed   BLOB NOT NULL, -- encrypted with the vault's key, for this user and provider alone
    PRIMARY KEY (user_id, provider)
) STRICT;

-- A booking keeps its id when a change gives it a new one at its provider.
CREATE TABLE booking_aliases (
    provider   TEXT NOT NULL,
    account    TEXT NOT NULL,
    booking_id TEXT NOT NULL,
    ref        TEXT NOT NULL, -- the provider's id for it now
    PRIMARY KEY (provider, account, booking_id)
) STRICT;
