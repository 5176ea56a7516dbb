ALTER TABLE library ADD COLUMN backup BLOB;  -- the folder of its latest backup

ALTER TABLE recordings ADD COLUMN fragment_s REAL;  -- its length before a stalled copy was completed
ALTER TABLE recordings ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0;  -- a book's part that was written over
ALTER TABLE recordings ADD COLUMN returned INTEGER NOT NULL DEFAULT 0;  -- it has been prepared a second time

-- The card that last synced: empty if the box names none, and null if a restore has left it in doubt.
ALTER TABLE boxes ADD COLUMN card TEXT DEFAULT '';
ALTER TABLE boxes ADD COLUMN contested INTEGER NOT NULL DEFAULT 0;

-- Names a source to the boxes. Its id would not do, since a restore gives ids out again.
ALTER TABLE sources ADD COLUMN token TEXT NOT NULL DEFAULT '';
UPDATE sources SET token = lower(hex(randomblob(6)));

ALTER TABLE speech ADD COLUMN version INTEGER NOT NULL DEFAULT 1;

-- Stored files that may have no further use. Only these are ever swept, so a lost record deletes nothing.
CREATE TABLE loose (name TEXT PRIMARY KEY, since REAL NOT NULL) WITHOUT ROWID;
CREATE TRIGGER media_replaced BEFORE INSERT ON media BEGIN
    REPLACE INTO loose SELECT name, strftime('%s') FROM media
    WHERE recording_id = new.recording_id AND role = new.role;
END;
CREATE TRIGGER media_removed AFTER DELETE ON media BEGIN
    REPLACE INTO loose VALUES (old.name, strftime('%s'));
END;
CREATE TRIGGER speech_replaced AFTER UPDATE OF name ON speech WHEN old.name NOT NULL BEGIN
    REPLACE INTO loose VALUES (old.name, strftime('%s'));
END;
CREATE TRIGGER speech_removed AFTER DELETE ON speech WHEN old.name NOT NULL BEGIN
    REPLACE INTO loose VALUES (old.name, strftime('%s'));
END;

-- A finished job records the version of the stage that made a result.
INSERT INTO jobs (stage, subject, version, priority, rank, due, state)
SELECT 'analyze', id, 1, 25, 0, 0, 'done' FROM recordings WHERE removed IS NULL;
INSERT OR IGNORE INTO jobs (stage, subject, version, priority, rank, due, state)
SELECT DISTINCT 'mark', recording_id || ' ' || boxes.name, 1, 3, 0, 0, 'done' FROM media, boxes
WHERE role LIKE 'marks-%' AND (bleep_english OR bleep_words != '[]' OR interests != '[]');

-- Any audio written over a book's part used to become that recording. Its files are read afresh.
CREATE TEMP TABLE stale AS SELECT alias, recording_id FROM aliases
WHERE rowid NOT IN (SELECT max(rowid) FROM aliases GROUP BY recording_id) AND recording_id IN (
    SELECT r.id FROM recordings r JOIN sources s ON s.id = source_id
    WHERE kind = 'book' AND origin NOT LIKE 'feed/%');
DELETE FROM aliases WHERE alias IN (SELECT alias FROM stale);
UPDATE files SET stamp = '', recording_id = NULL, opening = NULL
WHERE present AND recording_id IN (SELECT recording_id FROM stale);
