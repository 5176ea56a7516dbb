ALTER TABLE episodes ADD COLUMN transcript_address TEXT NOT NULL DEFAULT '';  -- secret

-- JSON, from chapters_address. Kept apart from the feed's own, which every poll writes again.
ALTER TABLE episodes ADD COLUMN fetched_chapters TEXT NOT NULL DEFAULT '[]';
UPDATE episodes SET fetched_chapters = chapters WHERE chapters_address != '';

-- The next poll reads each feed whole, though it is unchanged, for its show notes and transcripts.
UPDATE feeds SET etag = NULL, modified = NULL;

CREATE TABLE published_transcripts (
    recording_id TEXT PRIMARY KEY REFERENCES recordings (id),
    audio TEXT NOT NULL,     -- the media file that it was found to fit
    sentences TEXT NOT NULL  -- JSON: [start_s, end_s, speaker, text] for each
);

CREATE TRIGGER published_audio_removed AFTER DELETE ON media WHEN old.role = 'audio' BEGIN
    DELETE FROM published_transcripts WHERE recording_id = old.recording_id;
END;
CREATE TRIGGER published_audio_revised AFTER INSERT ON media WHEN new.role = 'audio' BEGIN
    DELETE FROM published_transcripts WHERE recording_id = new.recording_id AND audio != new.name;
END;
