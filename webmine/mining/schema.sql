-- `page`, `source` and `target` are ids in the corpus. Readers join with it, so a page that left it does not show.

-- From the latest `webmine usage`.
CREATE TABLE IF NOT EXISTS traffic (page INTEGER PRIMARY KEY, views INTEGER NOT NULL, visitors INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS clicks (
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    clicks INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;

-- From the latest `webmine cluster`. Place 0 is the page nearest to its topic's centre.
CREATE TABLE IF NOT EXISTS topics (id INTEGER PRIMARY KEY, words TEXT NOT NULL);  -- separated by spaces
CREATE TABLE IF NOT EXISTS members (
    topic INTEGER NOT NULL,
    place INTEGER NOT NULL,
    page  INTEGER NOT NULL,
    PRIMARY KEY (topic, place)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS alerts (id INTEGER PRIMARY KEY, query TEXT NOT NULL UNIQUE);

-- Each version of a page that an alert has reported. No crawled text is kept here.
CREATE TABLE IF NOT EXISTS mentions (
    alert     INTEGER NOT NULL,
    page      INTEGER NOT NULL,
    at        REAL NOT NULL,     -- when the crawl first saw this version
    content   INTEGER NOT NULL,  -- its exact fingerprint
    sentiment REAL,
    PRIMARY KEY (alert, page, at)
) WITHOUT ROWID;
