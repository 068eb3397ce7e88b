-- One row: the checkpoint of all the events, moved by each commit. The migration fills it.
CREATE TABLE checkpoint (events INTEGER NOT NULL, digest BLOB NOT NULL) STRICT;
INSERT INTO checkpoint VALUES (0, zeroblob(32));

-- A gate of format 1 that is still running would append without moving the checkpoint. It writes two values here with
-- each commit, which a third column refuses.
ALTER TABLE batches ADD COLUMN format INTEGER;
