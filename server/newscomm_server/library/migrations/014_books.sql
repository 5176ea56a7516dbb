-- An original's tags, by which the books in a folder are told apart. Null until they have been read.
ALTER TABLE files ADD COLUMN tagged_title TEXT;
ALTER TABLE files ADD COLUMN tagged_album TEXT;
CREATE INDEX files_by_source ON files (source_id);

-- An author's books were one source, and so were folders whose names are not UTF-8.
INSERT OR IGNORE INTO jobs (stage, subject, version, priority, rank, due)
SELECT DISTINCT 'regroup', source_id, 1, 10, -2, 0 FROM files;
