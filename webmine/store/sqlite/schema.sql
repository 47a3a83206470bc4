-- `entry` is the Entry as MessagePack. The other columns can change without it, and override it.
CREATE TABLE IF NOT EXISTS urls (
    key        TEXT NOT NULL UNIQUE,
    host       INTEGER NOT NULL,
    state      TEXT NOT NULL,
    rank       REAL,
    due        REAL,
    priority   REAL NOT NULL,
    depth      INTEGER NOT NULL,
    entry      BLOB NOT NULL,
    importance REAL NOT NULL DEFAULT 1
);
CREATE INDEX IF NOT EXISTS queue ON urls (host, rank) WHERE rank IS NOT NULL;
CREATE INDEX IF NOT EXISTS schedule ON urls (due) WHERE due IS NOT NULL;

CREATE TABLE IF NOT EXISTS hosts (
    id       INTEGER PRIMARY KEY,
    host     TEXT NOT NULL UNIQUE,
    part     INTEGER NOT NULL,
    pending  INTEGER NOT NULL DEFAULT 0,
    wakes_at REAL NOT NULL DEFAULT 0,
    record   BLOB
);
CREATE INDEX IF NOT EXISTS waiting ON hosts (wakes_at) WHERE pending > 0;

CREATE TABLE IF NOT EXISTS robots (host TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS hashes (hash INTEGER PRIMARY KEY, key TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS journal (id INTEGER PRIMARY KEY AUTOINCREMENT, entry BLOB NOT NULL);

-- One process holds every partition. `held` stays set if it dies.
CREATE TABLE IF NOT EXISTS lease (epoch INTEGER NOT NULL, held INTEGER NOT NULL, inherited_at REAL NOT NULL);
INSERT INTO lease SELECT 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM lease);

CREATE TRIGGER IF NOT EXISTS url_added AFTER INSERT ON urls BEGIN
    INSERT INTO counts VALUES (new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    UPDATE hosts SET pending = pending + 1 WHERE id = new.host AND new.rank IS NOT NULL;
END;
CREATE TRIGGER IF NOT EXISTS state_changed AFTER UPDATE OF state ON urls WHEN new.state != old.state BEGIN
    INSERT INTO counts VALUES (new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    UPDATE counts SET count = count - 1 WHERE state = old.state;
END;
CREATE TRIGGER IF NOT EXISTS queue_changed AFTER UPDATE OF rank ON urls
WHEN (new.rank IS NULL) != (old.rank IS NULL) BEGIN
    UPDATE hosts SET pending = pending + iif(new.rank IS NULL, -1, 1) WHERE id = new.host;
END
