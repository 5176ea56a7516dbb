-- How to say the names in voice commands. It is a cache: any row can be made again.
CREATE TABLE pronunciations (
    name TEXT PRIMARY KEY,
    ways TEXT NOT NULL  -- JSON: a list of CMU phones between spaces
) WITHOUT ROWID;
