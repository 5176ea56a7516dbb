-- Of a job in progress: the priority whose worker has it, which stays if it is hurried, and its last report.
ALTER TABLE jobs ADD COLUMN lane INTEGER;
ALTER TABLE jobs ADD COLUMN reported REAL NOT NULL DEFAULT 0;
