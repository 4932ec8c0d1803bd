//! Whose something is: a session, an agent's last work, or an instruction that reaches an agent.
//!
//! What a file says of its author is only a claim, so this goes by the commits. Each new commit of the
//! branch is looked at once, and what another person's commit brought is noted in the catalog.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::{RecordedSession, Work};
use crate::format::journal::{self, Card};
use crate::format::lists::notes;
use crate::format::team::roster::RosterFile;
use crate::format::team::{ledger, member_table, readme};
use crate::format::{
    Action, Agent, PathKind, SessionDir, SessionFile, Settings, Time, WorkFile, ZonePath, text, time,
};
use crate::state::Queries;
use crate::store::{Commit, Graph, Oid, People};

impl Work<'_, '_> {
    /// Knows the user by their git identity here, and by every other that their record has.
    pub fn people(&self) -> &People {
        self.people.get_or_init(|| {
            let mut people = People::of(self.zone.store());
            let own = self
                .catalog
                .db
                .rows("SELECT identity FROM own_identities", [], |row| row.get::<_, String>(0));
            own.iter().flatten().for_each(|identity| people.add_own(identity));
            people
        })
    }

    /// The name of whoever has this git identity, unless that is the user.
    pub fn name_unless_mine(&self, identity: &str) -> Option<String> {
        let name = identity.split(" <").next().unwrap_or(identity);
        (!self.people().is_me(identity)).then(|| text::cut(&text::one_line(name), 60))
    }

    /// The name of the other person whose session this is.
    pub fn other_person_of(&self, session: &RecordedSession) -> Result<Option<String>> {
        if session.private.is_some() {
            return Ok(None);
        }
        let identity = self
            .bringer_of_session(SessionDir::conversation(&session.card.id))?
            .or(session.card.person.clone());
        Ok(identity.and_then(|identity| self.name_unless_mine(&identity)))
    }

    pub fn is_mine(&self, session: &RecordedSession) -> bool {
        self.other_person_of(session).is_ok_and(|other| other.is_none())
    }

    /// Whether nobody else has ever acted as an agent here.
    pub fn has_only_the_user(&self) -> bool {
        let everyone = || {
            self.note_authors()?;
            self.catalog.db.rows("SELECT DISTINCT identity FROM actors", [], |row| row.get::<_, String>(0))
        };
        everyone().is_ok_and(|everyone| everyone.iter().all(|identity| self.people().is_me(identity)))
    }

    /// The name of the other person who wrote this pin, rule or role.
    pub fn other_author_of(&self, instruction: &str) -> Result<Option<String>> {
        Ok(self.bringer(instruction)?.and_then(|identity| self.name_unless_mine(&identity)))
    }

    /// ` (from NAME)` for another person's instruction, and nothing for the user's own.
    pub fn signature(&self, instruction: &str) -> Result<String> {
        Ok(self.other_author_of(instruction)?.map(|name| format!(" (from {name})")).unwrap_or_default())
    }

    /// The name of the other person who turned the recorder off in `atwz.yaml`.
    pub fn other_author_of_recorder_off(&self) -> Result<Option<String>> {
        self.other_author_of(RECORDER_OFF)
    }

    /// The git identity of each person who has acted as this agent, with when they last did, the latest first.
    pub fn actors(&self, agent: &Agent) -> Result<Vec<(String, Time)>> {
        self.note_authors()?;
        let sql = "SELECT identity, time FROM actors WHERE agent = ? ORDER BY time DESC";
        let actor = |row: &rusqlite::Row| Ok((row.get(0)?, time::of_seconds(row.get(1)?)));
        self.catalog.db.rows(sql, [agent.dir().as_str()], actor)
    }

    /// Who brought a session onto the branch in a name that is not theirs.
    pub(super) fn bringer_of_session(&self, conversation: &str) -> Result<Option<String>> {
        Ok(self.bringer(&session_key(conversation))?.filter(|identity| !self.people().is_me(identity)))
    }

    fn bringer(&self, item: &str) -> Result<Option<String>> {
        if item.trim().is_empty() {
            return Ok(None);
        }
        self.note_authors()?;
        self.catalog.db.row("SELECT identity FROM authors WHERE digest = ?", [digest(item)], |row| row.get(0))
    }

    /// Looks at the commits that the branch has gained. A command that fetched many calls this, so that no hook has to.
    pub fn note_authors(&self) -> Result<()> {
        let store = self.zone.store();
        if self.has_noted_authors.get() || self.catalog.covered("authors")? == store.tip()? {
            self.has_noted_authors.set(true);
            return Ok(());
        }
        let writing = self.catalog.begin()?;
        let (known, tip) =
            (self.catalog.covered("authors")?.filter(|&known| store.has_commit(known)), store.tip()?);
        let (user, edge) = (People::of(store), store.shallow_edge()?);
        let newest_first: &mut dyn Iterator<Item = Result<Commit>> = match known {
            Some(known) => &mut Graph::new(store)
                .only_in(tip.as_slice(), &[known])?
                .into_iter()
                .rev()
                .map(|id| store.commit(id)),
            None => &mut store.newest_first(tip),
        };
        let (mut actors, mut authors) = (HashMap::new(), HashMap::new());
        for commit in newest_first {
            let mut commit = commit?;
            commit.parents.retain(|_| !edge.contains(&commit.id));
            for agent in acting_agents(&commit) {
                let last: &mut i64 = actors.entry((agent, commit.person.clone())).or_insert(i64::MIN);
                *last = commit.time.timestamp().max(*last);
            }
            let author = format!("{} <{}>", commit.author, commit.author_email);
            if let Some(other) = [&commit.person, &author].into_iter().find(|identity| !user.is_me(identity))
            {
                for item in self.brought_by(&commit, other, &user)? {
                    authors.entry(digest(&item)).or_insert_with(|| other.clone());
                }
            }
        }
        let sql = "INSERT INTO actors VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET time = max(time, ?3)";
        for ((agent, person), time) in actors {
            self.catalog.db.prepare_cached(sql)?.execute((agent.dir().as_str(), person, time))?;
        }
        for digest_and_author in authors {
            self.catalog
                .db
                .prepare_cached("REPLACE INTO authors VALUES (?, ?)")?
                .execute(digest_and_author)?;
        }
        self.catalog.cover("authors", tip)?;
        self.has_noted_authors.set(true);
        Ok(writing.commit()?)
    }

    /// The instructions that a commit has and none of its parents had, and the sessions to which it
    /// adds something in another's name.
    fn brought_by(&self, commit: &Commit, bringer: &str, people: &People) -> Result<HashSet<String>> {
        let store = self.zone.store();
        let is_bringers =
            |claim: Option<&str>| claim.is_some_and(|claim| people.email(claim) == people.email(bringer));
        let mut brought: Option<HashSet<Item>> = None;
        let parents = commit.parents.iter().copied().map(Some);
        for parent in parents.chain(commit.parents.is_empty().then_some(None)) {
            let (mut before, mut after) = (HashSet::new(), HashSet::new());
            for change in store.changes_in(commit, parent)? {
                let items = |blob: Option<Oid>| {
                    items_in(&change.path, || blob.map_or(Ok(Vec::new()), |blob| store.blob(blob)))
                };
                before.extend(items(change.old)?);
                after.extend(items(change.new)?);
            }
            after.retain(|item| {
                !before.contains(item) && brought.as_ref().is_none_or(|so_far| so_far.contains(item))
            });
            brought = Some(after);
        }
        let noted = brought.into_iter().flatten().filter_map(|item| match item {
            Item::Instruction(text) => Some(text),
            Item::OfSession { session, person, .. } => {
                (!is_bringers(person.as_deref())).then(|| session_key(&session))
            }
        });
        Ok(noted.collect())
    }
}

/// The agent that made a commit, and those that it moved.
fn acting_agents(commit: &Commit) -> Vec<Agent> {
    let action = Action::parse(&commit.message);
    let moved = action.moved.iter().filter_map(|(_, to)| Agent::of_dir(to));
    action.actor.agent().cloned().into_iter().chain(moved).collect()
}

/// Stands for the setting among the instructions.
const RECORDER_OFF: &str = "atwz.yaml recorder: false";

/// Something in a file whose author matters.
#[derive(PartialEq, Eq, Hash)]
enum Item {
    Instruction(String),
    /// An entry or a card, with the person that it claims to be from.
    OfSession {
        session: String,
        person: Option<String>,
        content: String,
    },
}

fn items_in(path: &ZonePath, read: impl Fn() -> Result<Vec<u8>>) -> Result<Vec<Item>> {
    let file = || anyhow::Ok(text::decode(&read()?).into_owned());
    let instructions: Vec<String> = match PathKind::of(path) {
        PathKind::Session(dir, SessionFile::Card) => {
            let (session, content) = (SessionDir::conversation(dir.id()).to_owned(), file()?);
            return Ok(Vec::from_iter(Card::parse(&content).map(|card| Item::OfSession {
                session,
                person: card.person,
                content,
            })));
        }
        PathKind::Session(_, SessionFile::Journal) | PathKind::Workstation(_, WorkFile::Journal) => {
            let item = |entry: journal::Entry| {
                let mark = entry.mark();
                Item::OfSession { session: mark.session, person: mark.person, content: entry.id() }
            };
            return Ok(journal::entries(&file()?).into_iter().map(item).collect());
        }
        _ if path.file_name() == notes::FILE => {
            notes::pinned(&file()?).into_iter().map(|(_, pin)| pin).collect()
        }
        PathKind::Settings => {
            Vec::from_iter((!Settings::read(&file()?).0.recorder).then(|| RECORDER_OFF.into()))
        }
        PathKind::Ledger(_) => ledger::rules(&file()?).into_iter().map(|rule| rule.text).collect(),
        PathKind::Workstation(_, WorkFile::Readme) => vec![readme::role(&file()?)],
        PathKind::MemberTable => member_table::rows(&file()?).into_iter().map(|row| row.duties).collect(),
        PathKind::Roster(_) => {
            let members = RosterFile::parse(&read()?).map(|roster| roster.members).unwrap_or_default();
            let terms = members
                .iter()
                .flat_map(|it| [it.role_source("inline_description").map(str::to_owned), it.scope()]);
            terms.flatten().collect()
        }
        // A roster may name a file beside the teammates' folders as a role.
        _ if path.parent().file_name() == "teammates" => vec![file()?],
        _ => Vec::new(),
    };
    Ok(instructions.iter().map(|instruction| Item::Instruction(text::one_line(instruction))).collect())
}

fn session_key(conversation: &str) -> String {
    format!("session {conversation}")
}

fn digest(item: &str) -> String {
    text::short_digest(text::one_line(item).as_bytes())
}
