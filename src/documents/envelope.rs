//! Addressing a document, and posting it in the right room.

use anyhow::Result;
use chrono::TimeDelta;

use super::Document;
use super::room_teams;
use crate::error::refuse;
use crate::format::document::{DocumentDraft, MOST_ADDRESSES, Priority, file_name};
use crate::format::{Actor, Agent, PathKind, Team, Time, text};
use crate::store::Snapshot;
use crate::zone::directory::{AddressBook, Party};

pub const HANDOFF: &str = "HANDOFF";
const MOST_SUBJECT_CHARS: usize = 200;

/// A document to be posted, with its addresses resolved.
pub struct Envelope<'a> {
    pub sender: &'a Actor,
    pub kind: &'a str,
    pub to: Vec<Party>,
    pub cc: Vec<Party>,
    pub priority: Priority,
    pub subject: &'a str,
    pub answers: Option<&'a Document>,
    pub extra: Vec<(&'static str, String)>,
}

impl Envelope<'_> {
    pub fn check(&self) -> Result<()> {
        text::required(self.subject, "the subject", "give it with --subject")?;
        if self.to.is_empty() {
            return Err(refuse("the document has no recipient", "name one with --to"));
        }
        if self.to.iter().chain(&self.cc).any(|party| *party == Party::Unassigned) {
            return Err(refuse("only a handoff can be addressed to TBD", "name the recipient, or ALL"));
        }
        Ok(())
    }

    /// Writes the document into the room that its addresses call for.
    pub fn post(
        mut self,
        tree: &mut Snapshot,
        book: &AddressBook,
        body: String,
        now: Time,
    ) -> Result<Document> {
        self.cc.retain(|party| !self.to.contains(party));
        let room = PathKind::room(self.team());
        let subject = text::one_line(&tree.store().redact_text(self.subject));
        let addresses = |parties: &[Party]| parties.iter().map(Party::address).collect();
        let named = self.to.iter().filter(|party| !matches!(party, Party::Everyone(_)));
        let draft = DocumentDraft {
            kind: self.kind.to_owned(),
            from: Party::from(self.sender).address(),
            to: addresses(&self.to),
            cc: addresses(&self.cc),
            date: self.date(tree, book, now)?,
            priority: self.priority,
            subject: text::cut(&subject, MOST_SUBJECT_CHARS),
            reply_to: self.answers.map(|parent| parent.id.clone()),
            checklist: named.map(Party::address).collect(),
            extra: self.extra,
            body,
        };
        let description =
            self.answers.map_or(subject, |parent| format!("re-{}", file_name::root(parent.path.file_name())));
        let path = room.child(&file_name::compose(self.sender.name(), self.kind, now, &description))?;
        tree.put(&path, draft.render())?;
        let stored = tree.read(&path)?.unwrap_or_default();
        Ok(Document::parse(path, &stored, book, *now.offset()))
    }

    /// The clock gives whole seconds. A millisecond for each document that was sent in this
    /// minute keeps those of one second in their order.
    fn date(&self, tree: &Snapshot, book: &AddressBook, now: Time) -> Result<Time> {
        let minute = now.format("_%Y%m%d_%H%M_").to_string();
        let mut earlier = 0;
        for room in room_teams(book).map(PathKind::room) {
            earlier +=
                tree.list(&room)?.iter().filter(|entry| entry.path.file_name().contains(&minute)).count();
        }
        let date = now + TimeDelta::milliseconds(earlier.min(999) as i64);
        // A reply never sorts before what it answers, whatever the two clocks say.
        Ok(self.answers.and_then(|parent| parent.date).map_or(date, |asked| asked.max(date)))
    }

    /// The team that holds everyone concerned. The user belongs to any; `None` is the meeting room.
    fn team(&self) -> Option<&Team> {
        let addressed = self.to.iter().chain(&self.cc).filter_map(|party| match party {
            Party::Agent(agent) => Some(agent.team()),
            Party::Everyone(team) => Some(team.as_ref()),
            Party::Unknown(_) | Party::Unassigned => Some(None),
            Party::User => None,
        });
        let mut teams = self.sender.agent().map(Agent::team).into_iter().chain(addressed);
        let first = teams.next()??;
        teams.all(|team| team == Some(first)).then_some(first)
    }
}

/// Who the words mean to the actor. `ALL` from a teammate means its team.
pub fn parties(book: &AddressBook, actor: &Actor, words: &[String]) -> Result<Vec<Party>> {
    if words.len() > MOST_ADDRESSES {
        return Err(refuse(format!("a document takes at most {MOST_ADDRESSES} addresses"), "send it to ALL"));
    }
    let mut parties = Vec::new();
    for word in words.iter().filter(|word| !word.trim().is_empty()) {
        let party = match (book.recipient(word.trim(), actor.team())?, actor.agent()) {
            (Party::Everyone(None), Some(Agent::Member(team, _))) => Party::Everyone(Some(team.clone())),
            (party, _) => party,
        };
        if !parties.contains(&party) {
            parties.push(party);
        }
    }
    Ok(parties)
}
