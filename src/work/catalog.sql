-- What the catalog describes: the ids of the folder `sessions/` in the record and on the branch,
-- and the commit up to which the branch's authors have been noted.
CREATE TABLE coverage (what TEXT PRIMARY KEY, id TEXT) WITHOUT ROWID;

-- A session that is both in the record and on the branch has one row, with the record's card.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY COLLATE NOCASE,
    card TEXT NOT NULL,
    -- Its folder in each store, and the id of the journal in that folder.
    private_dir TEXT,
    private_pages TEXT,
    shared_dir TEXT,
    shared_pages TEXT,
    -- What its card says that it joined, and that its line became.
    joins TEXT,
    becomes TEXT,
    -- What those of all cards come to, and how many joins lie between it and the start of the line.
    line TEXT NOT NULL,
    depth INTEGER NOT NULL,
    -- In milliseconds.
    started INTEGER NOT NULL,
    last INTEGER NOT NULL,
    last_order INTEGER NOT NULL,
    place TEXT,
    branch TEXT,
    -- Whether `share --always on` has something of it to copy.
    is_due INTEGER NOT NULL,
    -- A checksum of the ids of its journals.
    print INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX by_line ON sessions (line, last_order, started, print);
CREATE INDEX by_joining ON sessions (line, depth, started);
CREATE INDEX by_time ON sessions (last, last_order);
CREATE INDEX by_place ON sessions (place, last, last_order);
CREATE INDEX by_branch ON sessions (branch, last, last_order);
CREATE INDEX joiners ON sessions (joins) WHERE joins IS NOT NULL;
CREATE INDEX converts ON sessions (started) WHERE becomes IS NOT NULL;
CREATE INDEX interrupted ON sessions (last, last_order) WHERE card ->> 'mid_turn' OR card ->> 'end' = 'killed';
CREATE INDEX due ON sessions (last) WHERE is_due;

-- The git identities that the record's sessions ran under.
CREATE TABLE own_identities (identity TEXT PRIMARY KEY) WITHOUT ROWID;

-- Who brought an instruction or a session onto the branch, unless this clone's user did. See authors.rs.
CREATE TABLE authors (digest TEXT PRIMARY KEY, identity TEXT NOT NULL) WITHOUT ROWID;

-- When each person last acted as each agent, by the agent's folder.
CREATE TABLE actors (
    agent TEXT NOT NULL,
    identity TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (agent, identity)
) WITHOUT ROWID;
