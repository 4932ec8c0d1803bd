-- Made once the tables are full: sorting costs less than a million scattered inserts.
CREATE UNIQUE INDEX commits_by_id ON commits (id);
CREATE INDEX commits_in_order ON commits (position);
CREATE INDEX commits_by_actor ON commits (actor);
CREATE INDEX junctions ON commits (seq, parents) WHERE parents IS NOT NULL;
-- Among lifetimes with equally many digits, those that cover a time all began shortly before it.
CREATE INDEX lifetimes ON commits (length(until - time), time) WHERE until > time;
CREATE INDEX misdated ON commits (time) WHERE until < time;
CREATE INDEX files_by_owner ON files (owner) WHERE owner IS NOT NULL;
CREATE INDEX files_by_document ON files (document) WHERE document IS NOT NULL;
CREATE INDEX moves_by_source ON moves (source);
CREATE INDEX moves_by_target ON moves (target);
CREATE INDEX decisions_by_time ON decisions (time);
CREATE INDEX replacements ON decisions (supersedes) WHERE supersedes IS NOT NULL;
CREATE INDEX facts_by_kind ON facts (kind, time);
CREATE INDEX blockers ON facts (agent, time) WHERE kind = 'blockers';
CREATE INDEX commits_by_session ON commits (session) WHERE session IS NOT NULL;
CREATE INDEX entries_by_time ON entries (time, place);
CREATE INDEX entries_by_session ON entries (session, time);
CREATE INDEX entries_by_agent ON entries (agent, time) WHERE agent IS NOT NULL;
CREATE INDEX shared_entries ON entries (page) WHERE seq IS NOT NULL;
CREATE INDEX openings_by_time ON openings (time, place);
CREATE INDEX steps_by_kind ON steps (kind, time);
CREATE INDEX conversations ON steps (session, place);
CREATE INDEX edits ON steps (text, time) WHERE kind = 'edit';
