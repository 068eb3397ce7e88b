-- The checkpoint of all the events, moved by each commit. The migration fills it. A writer now locks this one row.
ALTER TABLE gate_log ADD COLUMN events bigint NOT NULL DEFAULT 0, ADD COLUMN digest bytea NOT NULL DEFAULT '';

-- The planner's statistics hold sampled values, which would outlive an erasure. Setting a type drops those it has.
ALTER TABLE gate_events ALTER COLUMN json TYPE bytea, ALTER COLUMN json SET STATISTICS 0;
ALTER TABLE gate_blobs ALTER COLUMN bytes TYPE bytea, ALTER COLUMN bytes SET STATISTICS 0;

-- The parts of a large artifact are compressed already.
ALTER TABLE gate_blobs ALTER COLUMN bytes SET STORAGE EXTERNAL
