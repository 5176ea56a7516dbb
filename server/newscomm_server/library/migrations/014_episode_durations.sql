-- The length that a feed gives, by which a download that was cut off is known.
ALTER TABLE episodes ADD COLUMN duration_s REAL;
UPDATE feeds SET etag = NULL, modified = NULL;
