-- The log itself. `hash` chains `json` to the stream's previous event.
CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    seq INTEGER NOT NULL,
    json TEXT NOT NULL,
    hash BLOB NOT NULL,
    UNIQUE (stream, seq)
) STRICT;

-- Each event's type and lookup keys. It can be rebuilt from `events`.
CREATE TABLE keys (
    stream TEXT NOT NULL,
    key TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (stream, key, seq)
) STRICT, WITHOUT ROWID;

-- Small artifacts, by SHA-256.
CREATE TABLE blobs (digest BLOB PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

-- The answer given to each idempotency key.
CREATE TABLE batches (key TEXT PRIMARY KEY, seqs TEXT NOT NULL) STRICT, WITHOUT ROWID;
