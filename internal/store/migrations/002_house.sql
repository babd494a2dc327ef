CREATE TABLE house_venues (
    id          TEXT PRIMARY KEY,
    description TEXT NOT NULL -- JSON: the venue file as it was read
) STRICT;

-- The words by which a search finds a venue without reading them all.
CREATE TABLE house_venue_words (
    word     TEXT NOT NULL,
    venue_id TEXT NOT NULL REFERENCES house_venues (id),
    PRIMARY KEY (word, venue_id)
) STRICT;
CREATE INDEX house_venue_words_by_venue ON house_venue_words (venue_id);

-- A booking carries its own copy of whatever a later venue file must not change.
-- It has no foreign key, since the sample venues are not stored.
CREATE TABLE house_bookings (
    id            TEXT PRIMARY KEY,
    code          TEXT    NOT NULL,
    version       INTEGER NOT NULL,
    status        TEXT    NOT NULL,
    owner         TEXT    NOT NULL,
    venue_id      TEXT    NOT NULL,
    venue_name    TEXT    NOT NULL,
    time_zone     TEXT    NOT NULL,
    table_name    TEXT    NOT NULL, -- without case, accents or spaces
    area          TEXT    NOT NULL,
    area_chosen   INTEGER NOT NULL,
    starts_at     INTEGER NOT NULL,
    ends_at       INTEGER NOT NULL,
    date          TEXT    NOT NULL, -- the venue's, at the start
    service_date  TEXT    NOT NULL, -- the day before, for a seating after midnight
    listed_until  INTEGER NOT NULL, -- when it stops counting as today's
    party_size    INTEGER NOT NULL,
    guest_name    TEXT    NOT NULL,
    guest_phone   TEXT    NOT NULL,
    guest_email   TEXT    NOT NULL,
    notes         TEXT    NOT NULL,
    search_text   TEXT    NOT NULL,
    currency      TEXT    NOT NULL,
    fee_per_guest INTEGER NOT NULL, -- minor units
    notice        INTEGER NOT NULL, -- milliseconds before the start at which cancelling stops being free
    free_until    INTEGER NOT NULL,
    fee_guests    INTEGER NOT NULL, -- how many guests the fee counts
    fee_due       INTEGER NOT NULL  -- what cancelling it did cost
) STRICT;
CREATE UNIQUE INDEX house_bookings_by_code ON house_bookings (venue_id, code);
CREATE INDEX house_bookings_by_venue ON house_bookings (venue_id, starts_at, id);
CREATE INDEX house_bookings_by_owner ON house_bookings (owner, starts_at, id);
CREATE INDEX house_bookings_by_start ON house_bookings (starts_at, id);

CREATE TABLE house_holds (
    operation_id TEXT PRIMARY KEY,
    -- Holds of one family are not in each other's way: a hold and those that
    -- replace it, or all that would change one booking.
    family       TEXT    NOT NULL,
    venue_id     TEXT    NOT NULL,
    table_name   TEXT    NOT NULL,
    area         TEXT    NOT NULL,
    party_size   INTEGER NOT NULL,
    starts_at    INTEGER NOT NULL,
    ends_at      INTEGER NOT NULL,
    expires_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX house_holds_by_venue ON house_holds (venue_id, starts_at);
CREATE INDEX house_holds_by_expiry ON house_holds (expires_at);

CREATE TABLE house_writes (
    write_key TEXT PRIMARY KEY,
    receipt   TEXT NOT NULL -- JSON; '' if the key was closed unapplied
) STRICT;
