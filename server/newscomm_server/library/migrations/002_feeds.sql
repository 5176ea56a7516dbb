-- A row outlives its subscription, without the address, so that subscribing again carries on.
CREATE TABLE feeds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER REFERENCES sources,
    address TEXT,                      -- secret; null once unsubscribed
    fingerprint TEXT NOT NULL UNIQUE,  -- of the address as it was given
    own_host TEXT,                     -- the one host that may have a private address
    kind_chosen INTEGER NOT NULL DEFAULT 0,
    serial INTEGER NOT NULL DEFAULT 0,
    etag TEXT,
    modified TEXT,
    polled REAL                        -- when it last answered well
);

CREATE TABLE episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    feed_id INTEGER NOT NULL REFERENCES feeds,
    guid TEXT NOT NULL,
    address TEXT NOT NULL,  -- secret
    title TEXT NOT NULL,
    published REAL,         -- as the feed has it
    seen REAL NOT NULL,
    name_key TEXT NOT NULL,
    chapters TEXT NOT NULL,          -- JSON
    chapters_address TEXT NOT NULL,  -- secret
    listed INTEGER NOT NULL DEFAULT 1,
    wanted INTEGER NOT NULL DEFAULT 0,
    validator TEXT,         -- of the part downloaded so far
    recording_id TEXT REFERENCES recordings (id)
);
CREATE INDEX episodes_in_order ON episodes (feed_id, name_key);
CREATE INDEX episodes_by_recording ON episodes (recording_id);

-- A publisher's Retry-After, which holds across a restart.
ALTER TABLE jobs ADD COLUMN not_before REAL NOT NULL DEFAULT 0;
