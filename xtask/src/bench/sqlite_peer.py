"""Prints how many one-row transactions SQLite commits a second, as durably as gate's store: FILE SECONDS."""

import sqlite3
import sys
import time

db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS bare (body TEXT)")
started, commits = time.monotonic(), 0
while time.monotonic() - started < float(sys.argv[2]):
    db.execute("INSERT INTO bare VALUES ('one row')")
    commits += 1
print(commits / (time.monotonic() - started))
