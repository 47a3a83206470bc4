-- Every URL that was visited or linked to. Times are seconds since 1970.
CREATE TABLE IF NOT EXISTS pages (
    id            INTEGER PRIMARY KEY,  -- small and never reused, so it can index an array
    key           TEXT NOT NULL UNIQUE,
    url           TEXT NOT NULL,
    site          TEXT NOT NULL,        -- name, and port unless it is the default
    -- indexed, duplicate, redirected, excluded, failed or gone; unknown for a mere link target
    state         TEXT NOT NULL DEFAULT 'unknown',
    -- Of the latest visit. An indexed page has a cause only while its visits fail.
    cause         TEXT NOT NULL DEFAULT '',
    reason        TEXT NOT NULL DEFAULT '',
    status        INTEGER NOT NULL DEFAULT 0,
    depth         INTEGER,
    found_by      TEXT,
    title         TEXT NOT NULL DEFAULT '',
    filetype      TEXT NOT NULL DEFAULT '',
    language      TEXT NOT NULL DEFAULT '',
    opt_out       TEXT NOT NULL DEFAULT '',  -- separated by commas
    noarchive     INTEGER NOT NULL DEFAULT 0,
    fetched_at    REAL,                 -- the latest visit that saw or confirmed the content
    changed_at    REAL,                 -- when this content was first seen
    modified_at   REAL,                 -- the server's Last-Modified
    next_fetch_at REAL,
    canonical     INTEGER,              -- the page that this one declares as its canonical
    redirect_to   INTEGER,
    duplicate_of  INTEGER,              -- always a page whose state is indexed
    exact_copy    INTEGER NOT NULL DEFAULT 0,
    -- The next page on the way to the one that gets this URL's in-links.
    lends_to      INTEGER AS (CASE WHEN exact_copy THEN duplicate_of ELSE redirect_to END),
    -- Near copies are searchable, and fold only in the results.
    searchable    INTEGER AS (state = 'indexed' OR state = 'duplicate' AND NOT exact_copy)
);
CREATE INDEX IF NOT EXISTS pages_by_state ON pages (state, site);
CREATE INDEX IF NOT EXISTS pages_by_original ON pages (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX IF NOT EXISTS pages_by_borrower ON pages (lends_to) WHERE lends_to IS NOT NULL;

-- Packed as in packing.py. A page that a filter shuts out keeps its row, in case the filter is lifted.
CREATE TABLE IF NOT EXISTS contents (
    id          INTEGER PRIMARY KEY,
    fingerprint BLOB NOT NULL,
    headings    TEXT NOT NULL,  -- one a line
    text        BLOB NOT NULL,
    anchors     BLOB NOT NULL,  -- every Anchor of the page, in order
    headers     BLOB NOT NULL,
    body        BLOB NOT NULL
);

-- The link graph: one row for all of a page's links to one other URL, described by the strongest of them
-- (followed before nofollow, body before template). `text` holds their different texts, one a line.
CREATE TABLE IF NOT EXISTS links (
    source   INTEGER NOT NULL,
    target   INTEGER NOT NULL,
    context  TEXT NOT NULL,
    nofollow INTEGER NOT NULL,
    text     TEXT NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_target ON links (target);

-- The latest visits to each URL.
CREATE TABLE IF NOT EXISTS visits (
    page   INTEGER NOT NULL,
    at     REAL NOT NULL,
    result TEXT NOT NULL,
    status INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (page, at)
) WITHOUT ROWID;

-- The latest times that each page was new, changed or gone. `id` only grows, so it serves as a cursor.
CREATE TABLE IF NOT EXISTS changes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    page     INTEGER NOT NULL,
    at       REAL NOT NULL,
    kind     TEXT NOT NULL,
    old_text BLOB  -- compressed; only for a change
);
CREATE INDEX IF NOT EXISTS changes_by_page ON changes (page);

-- Visits over time: by the second for the last hour, by the hour before that.
CREATE TABLE IF NOT EXISTS activity (
    at     INTEGER NOT NULL,
    result TEXT NOT NULL,
    count  INTEGER NOT NULL,
    PRIMARY KEY (at, result)
) WITHOUT ROWID;

-- What the index has yet to take in: a page's own content or state (1), or only links to it (0).
CREATE TABLE IF NOT EXISTS marks (page INTEGER PRIMARY KEY, content INTEGER NOT NULL);

-- Derived from the link graph; the mean PageRank is 1.
CREATE TABLE IF NOT EXISTS ranks (page INTEGER PRIMARY KEY, pagerank REAL NOT NULL);

-- Single values, such as the journal's cursor.
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- What folding knows of each live page that has text.
CREATE TABLE IF NOT EXISTS signatures (
    page        INTEGER PRIMARY KEY,
    exact       INTEGER NOT NULL,
    shingles    INTEGER NOT NULL,
    minhash     BLOB NOT NULL,
    identity    INTEGER NOT NULL,  -- a hash of its text and title: the bucket of its exact copies
    bands       BLOB,              -- its LSH buckets, as int64; NULL until there is something to compare
    claim       INTEGER NOT NULL,  -- to be the original, by canonical links: 0 is the strongest
    vouches_for INTEGER            -- its declared canonical, if the content bears that out
);
CREATE INDEX IF NOT EXISTS signatures_unbanded ON signatures (page) WHERE bands IS NULL;
CREATE INDEX IF NOT EXISTS signatures_by_canonical ON signatures (vouches_for) WHERE vouches_for IS NOT NULL;
CREATE INDEX IF NOT EXISTS pages_by_canonical ON pages (canonical) WHERE canonical IS NOT NULL;

-- Pages that share an exact hash or an LSH band. One leads each bucket: the best candidate for an original.
CREATE TABLE IF NOT EXISTS buckets (
    bucket  INTEGER NOT NULL,
    follows INTEGER NOT NULL,  -- 0 for the leader
    page    INTEGER NOT NULL,
    PRIMARY KEY (bucket, follows, page)
) WITHOUT ROWID;

-- Sites that serve another site's pages at the same paths. Of a mirror's `pages`, `shared` are such copies.
CREATE TABLE IF NOT EXISTS mirrors (
    site     TEXT PRIMARY KEY,
    original TEXT NOT NULL,
    shared   INTEGER NOT NULL,
    pages    INTEGER NOT NULL
) WITHOUT ROWID;

-- URLs on a mirror whose in-links go to the page at the same path on the original.
CREATE TABLE IF NOT EXISTS twins (page INTEGER PRIMARY KEY, original INTEGER NOT NULL);
