-- One row: a `Coverage` as JSON, and how many sources and passages there are.
CREATE TABLE coverage (covered TEXT NOT NULL, sources INTEGER NOT NULL, passages INTEGER NOT NULL);

-- What that coverage takes in and has yet to be read, in order: each a `Pending` as JSON.
CREATE TABLE pending (number INTEGER PRIMARY KEY, what TEXT NOT NULL UNIQUE);

CREATE TABLE sources (
    number INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    session TEXT,
    -- The time of its last passage, in seconds.
    last INTEGER NOT NULL,
    length INTEGER NOT NULL,
    provenance TEXT NOT NULL
);
CREATE INDEX by_session ON sources (session);
CREATE INDEX by_time ON sources (last);

-- The id is a `PassageId`, and each term is followed by a space.
CREATE TABLE passages (id INTEGER PRIMARY KEY, terms TEXT NOT NULL, passage TEXT NOT NULL);

-- Which passages have a term. FTS5 could rank them too, but only by visiting every one.
CREATE VIRTUAL TABLE postings USING fts5 (terms, content = '', detail = none, columnsize = 0, tokenize = ascii);
INSERT INTO postings (postings, rank) VALUES ('hashsize', 16000000);

-- How many passages have a term, which FTS5 would have to count.
CREATE TABLE frequencies (term TEXT PRIMARY KEY, passages INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE decisions (id TEXT PRIMARY KEY, supersedes TEXT, is_removed INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX successors ON decisions (supersedes) WHERE supersedes IS NOT NULL;
