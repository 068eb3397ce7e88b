-- Text is kept as its UTF-8 bytes, so that neither the database's encoding nor its collation has a say.

-- One row. A writer locks this table until it commits, which makes positions follow commit order.
CREATE TABLE gate_log (gate_format integer NOT NULL);
INSERT INTO gate_log VALUES (0);

-- The log itself. `hash` chains `json` to the stream's previous event.
CREATE TABLE gate_events (
    position bigint PRIMARY KEY,
    seq bigint NOT NULL,
    stream bytea NOT NULL,
    json bytea NOT NULL,
    hash bytea NOT NULL,
    UNIQUE (stream, seq)
) WITH (toast_tuple_target = 8160);

-- Each event's type and lookup keys. It can be rebuilt from `gate_events`.
CREATE TABLE gate_keys (stream bytea, key bytea, seq bigint, PRIMARY KEY (stream, key, seq));

-- Small artifacts, by SHA-256.
CREATE TABLE gate_blobs (digest bytea PRIMARY KEY, bytes bytea NOT NULL);

-- The answer given to each idempotency key.
CREATE TABLE gate_batches (key bytea PRIMARY KEY, seqs bigint[] NOT NULL);
