-- The tip that the index describes, the edge of a shallow clone at that time, and the record's folder of sessions.
CREATE TABLE coverage (tip TEXT NOT NULL, shallow TEXT NOT NULL, record TEXT);

-- `seq` counts from 1, parents first. `parents` is a JSON list, or null for just `seq - 1`.
-- `time`, `until`, `position` and `covered` are explained in walk.rs. `actor` is a workstation's folder.
-- `is_entry` is true of a commit in which formats 1 and 2 recorded an entry, which is listed in its place.
CREATE TABLE commits (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    parents TEXT,
    time INTEGER NOT NULL,
    until INTEGER NOT NULL,
    position INTEGER NOT NULL,
    covered INTEGER NOT NULL,
    kind TEXT NOT NULL,
    actor TEXT,
    routine INTEGER NOT NULL,
    session TEXT,
    is_entry INTEGER NOT NULL
);

-- `owner` is a workstation's folder, and `document` a document's id.
CREATE TABLE files (file INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, owner TEXT, document TEXT);

-- Where a commit differs from its first parent. `own` is false if a merge took the file from another.
CREATE TABLE changes (
    file INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    old TEXT,
    new TEXT,
    own INTEGER NOT NULL,
    PRIMARY KEY (file, seq)
) WITHOUT ROWID;

CREATE TABLE moves (seq INTEGER NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL);

-- The lines that a commit added to a file or, with no file, its message. The text stays in git.
CREATE TABLE passages (passage INTEGER PRIMARY KEY, seq INTEGER NOT NULL, file INTEGER);
CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', tokenize = 'ascii');
-- Fewer, larger segments: otherwise much of a build is spent merging small ones.
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);

-- Each decision at its first appearance. `alternatives` is a JSON list.
CREATE TABLE decisions (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    seq INTEGER NOT NULL,
    time INTEGER NOT NULL,
    text TEXT NOT NULL,
    reason TEXT,
    alternatives TEXT NOT NULL,
    supersedes TEXT,
    code TEXT,
    person TEXT NOT NULL,
    UNIQUE (id, agent)
);

-- The rest of what facts.rs finds in a commit.
CREATE TABLE facts (
    kind TEXT NOT NULL,
    time INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    agent TEXT,
    text TEXT NOT NULL,
    detail TEXT
);

-- The recorded entries, as entries.rs explains them. `place` is the order. `seq` is null for one of the record.
-- No number is used twice, since `spoken` keeps the terms of an entry that was replaced.
CREATE TABLE entries (
    entry INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    session TEXT NOT NULL,
    agent TEXT,
    time INTEGER NOT NULL,
    place INTEGER NOT NULL,
    person TEXT NOT NULL,
    page TEXT NOT NULL,
    blob TEXT NOT NULL,
    seq INTEGER
);
CREATE VIRTUAL TABLE spoken USING fts5 (terms, content = '', tokenize = 'ascii');
INSERT INTO spoken (spoken, rank) VALUES ('hashsize', 16000000);

-- The sessions that an import has read again, each with the last order of the entries that no longer count.
CREATE TABLE replaced (session TEXT PRIMARY KEY, place INTEGER NOT NULL) WITHOUT ROWID;

-- The first entry of each session that is no agent's.
CREATE TABLE openings (session TEXT PRIMARY KEY, entry INTEGER NOT NULL, time INTEGER NOT NULL, place INTEGER NOT NULL);

-- What steps.rs finds in them.
CREATE TABLE steps (
    kind TEXT NOT NULL,
    agent TEXT,
    session TEXT NOT NULL,
    place INTEGER NOT NULL,
    time INTEGER NOT NULL,
    person TEXT,
    text TEXT NOT NULL,
    detail TEXT NOT NULL,
    began INTEGER
);
