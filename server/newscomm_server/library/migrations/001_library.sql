-- One row. `revision` rises with each change that could alter a box's TOC.
CREATE TABLE library (id TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO library VALUES (lower(hex(randomblob(8))), 0);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL UNIQUE,  -- where its recordings come from, such as radio/World Service
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('news', 'podcast', 'book')),
    speed REAL NOT NULL DEFAULT 1,
    shorten_pauses INTEGER NOT NULL DEFAULT 0,
    summaries TEXT NOT NULL DEFAULT 'if-full' CHECK (summaries IN ('if-full', 'always', 'never'))
);

-- A row exists once the recording is playable.
CREATE TABLE recordings (
    id TEXT NOT NULL UNIQUE,
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources,
    title TEXT NOT NULL,
    duration_s REAL NOT NULL,
    summary_s REAL,           -- the length of its summary, once it has one
    published REAL NOT NULL,  -- Unix time
    added REAL NOT NULL,
    removed TEXT,             -- why its media are gone; the row stays, so that it is not taken again
    name_key TEXT NOT NULL,   -- its file name, in natural order
    track_key INTEGER,        -- disc and track, if tagged
    place INTEGER NOT NULL DEFAULT 0  -- in its series
);
CREATE INDEX recordings_by_place ON recordings (source_id, place);
CREATE INDEX recordings_by_date ON recordings (source_id, published);

-- Audio hashes by which a recording is known again.
CREATE TABLE aliases (alias TEXT PRIMARY KEY, recording_id TEXT NOT NULL REFERENCES recordings (id));

CREATE TABLE media (
    recording_id TEXT NOT NULL REFERENCES recordings (id),
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (recording_id, role)
) WITHOUT ROWID;
CREATE INDEX media_by_name ON media (name);

-- Spoken titles and prompts. A row with no name is waiting to be spoken.
CREATE TABLE speech (voice TEXT, text TEXT, name TEXT, size INTEGER, PRIMARY KEY (voice, text)) WITHOUT ROWID;

-- Originals. A path is bytes, because a file name need not be UTF-8.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    source_id INTEGER NOT NULL REFERENCES sources,
    stamp TEXT NOT NULL,
    present INTEGER NOT NULL DEFAULT 1,
    recording_id TEXT REFERENCES recordings (id),
    opening TEXT  -- recognises a longer version of the same audio
);
CREATE INDEX files_by_recording ON files (recording_id);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stage TEXT NOT NULL,
    subject TEXT NOT NULL,
    version INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    rank REAL NOT NULL,
    due REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'working', 'done', 'failed')),
    attempts INTEGER NOT NULL DEFAULT 0,
    progress REAL NOT NULL DEFAULT 0,
    reason TEXT,
    UNIQUE (stage, subject)
);
CREATE INDEX jobs_by_turn ON jobs (state, priority, due);

CREATE TABLE boxes (
    name TEXT PRIMARY KEY,
    generation INTEGER NOT NULL DEFAULT 0,
    budget_mb INTEGER NOT NULL DEFAULT 4000,
    hours_ahead REAL NOT NULL DEFAULT 20,
    shared INTEGER NOT NULL DEFAULT 0,
    bleep_words TEXT NOT NULL DEFAULT '[]',
    bleep_english INTEGER NOT NULL DEFAULT 0,
    interests TEXT NOT NULL DEFAULT '[]',
    -- Of its outbox as last laid out.
    reasons TEXT NOT NULL DEFAULT '{}',
    planned TEXT NOT NULL DEFAULT '[]',
    planned_bytes INTEGER NOT NULL DEFAULT 0,
    planned_s REAL NOT NULL DEFAULT 0,
    -- From its last usage.
    synced REAL,
    free_bytes INTEGER,
    holding TEXT NOT NULL DEFAULT '[]',
    problem TEXT
);

CREATE TABLE favourites (
    box TEXT NOT NULL REFERENCES boxes ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    PRIMARY KEY (box, source_id)
) WITHOUT ROWID;

-- Recordings that the admin has sent to a box. Each stays there until it is heard or dropped.
CREATE TABLE sends (
    box TEXT NOT NULL REFERENCES boxes ON DELETE CASCADE,
    recording_id TEXT NOT NULL REFERENCES recordings (id),
    PRIMARY KEY (box, recording_id)
) WITHOUT ROWID;

CREATE TABLE listenings (
    box TEXT NOT NULL REFERENCES boxes ON DELETE CASCADE,
    recording_id TEXT NOT NULL,  -- may be unknown here: a box can restore a rebuilt library's history
    listening TEXT NOT NULL,
    changed REAL NOT NULL,       -- when the server learnt of it
    counter INTEGER AS (json_extract(listening, '$.counter')) STORED,
    position_s REAL AS (json_extract(listening, '$.position_s')) STORED,
    verdict TEXT AS (json_extract(listening, '$.verdict')) STORED,
    kept INTEGER AS (json_extract(listening, '$.kept')) STORED,
    PRIMARY KEY (box, recording_id)
) WITHOUT ROWID;
