-- Of a job in progress: the threads that it runs on, and when it last showed life.
ALTER TABLE jobs ADD COLUMN threads INTEGER NOT NULL DEFAULT 1;
ALTER TABLE jobs ADD COLUMN reported REAL NOT NULL DEFAULT 0;
