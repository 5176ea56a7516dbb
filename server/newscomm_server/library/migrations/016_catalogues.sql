ALTER TABLE episodes ADD COLUMN duration_s REAL;                   -- as the feed has it
ALTER TABLE episodes ADD COLUMN words TEXT NOT NULL DEFAULT '';    -- of its title, folded for searching
ALTER TABLE episodes ADD COLUMN wanted_for TEXT NOT NULL DEFAULT 'feed' CHECK (wanted_for IN ('feed', 'order', 'admin'));

-- Apart from the episodes, which every poll reads.
CREATE TABLE show_notes (
    episode_id INTEGER PRIMARY KEY REFERENCES episodes ON DELETE CASCADE,
    words TEXT NOT NULL,  -- each once, folded for searching
    notes TEXT NOT NULL   -- plain text
);

-- The next poll reads each feed whole, though it is unchanged, for those.
UPDATE feeds SET etag = NULL, modified = NULL;

ALTER TABLE feeds ADD COLUMN own_serial INTEGER;  -- whether it is a serial, whatever its kind; null until polled
ALTER TABLE feeds ADD COLUMN former_kind TEXT;    -- before the admin last changed it
ALTER TABLE feeds ADD COLUMN redirected REAL NOT NULL DEFAULT 0;  -- when its kind or its start last changed

-- Each becomes a row of `sends` once it is fetched.
CREATE TABLE episode_sends (
    box TEXT NOT NULL REFERENCES boxes ON DELETE CASCADE,
    episode_id INTEGER NOT NULL REFERENCES episodes ON DELETE CASCADE,
    PRIMARY KEY (episode_id, box)
) WITHOUT ROWID;

-- Where the admin has told a series to go on from: a feed's episode, or else a recording.
CREATE TABLE starts (
    source_id INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    episode_id INTEGER REFERENCES episodes ON DELETE CASCADE,
    recording_id TEXT REFERENCES recordings (id) ON DELETE CASCADE,
    first_before TEXT NOT NULL
);

-- The listening that a start made new again, so that it can be undone.
CREATE TABLE rewound (
    source_id INTEGER NOT NULL REFERENCES starts ON DELETE CASCADE,
    box TEXT NOT NULL REFERENCES boxes ON DELETE CASCADE,
    entry_id TEXT NOT NULL,
    listening TEXT NOT NULL,
    PRIMARY KEY (source_id, box, entry_id)
) WITHOUT ROWID;

-- Recordings that go to no box unless they are begun, kept or sent.
CREATE TABLE set_aside (
    recording_id TEXT PRIMARY KEY REFERENCES recordings (id) ON DELETE CASCADE,
    cause TEXT NOT NULL CHECK (cause IN ('unsubscribed', 'order'))
) WITHOUT ROWID;
