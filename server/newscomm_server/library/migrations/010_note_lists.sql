CREATE TABLE note_lists (
    id TEXT PRIMARY KEY,
    name TEXT UNIQUE  -- NULL once removed: a box may still send notes for it
);

-- Empty for no list, and NULL if the box has not said. After a restore it may name a list that is not here.
ALTER TABLE notes ADD COLUMN list_id TEXT;
-- Its box deleted it, and may undo that by sending it again.
ALTER TABLE notes ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;

-- The deletions that each box last reported, which its TOC acknowledges.
CREATE TABLE note_withdrawals (
    box TEXT PRIMARY KEY REFERENCES boxes (name) ON DELETE CASCADE,
    ids TEXT NOT NULL  -- JSON
);
