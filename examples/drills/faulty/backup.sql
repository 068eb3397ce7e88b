-- The same dump, with an invoice lost.
BEGIN;
CREATE TABLE thirdparty (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO thirdparty VALUES (1, 'Hôtel des Lucioles'), (2, 'Librairie du Quai');
CREATE TABLE invoice (id INTEGER PRIMARY KEY, ref TEXT, socid INTEGER REFERENCES thirdparty, day TEXT, total TEXT);
INSERT INTO invoice VALUES (1, 'FA2601-0001', 1, '2026-01-12', '3000.00');
INSERT INTO invoice VALUES (3, 'FA2602-0003', 1, '2026-02-09', '1260.00');
COMMIT;
