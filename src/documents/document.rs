//! A document in its place, with its addresses resolved: who sees it, and who may change it.

use chrono::{FixedOffset, TimeDelta};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::format::document::checklist::ChecklistRow;
use crate::format::document::{DocumentFile, Flaw, Priority};
use crate::format::{Actor, Agent, PathKind, Team, Time, ZonePath, text, time};
use crate::zone::directory::{AddressBook, Party};

/// What one agent, or the user, has sent to others: a task, a report, a question or a handoff.
///
/// It is one Markdown file in a room or an archive, and dereferences to that [`DocumentFile`]. To the names
/// in the file it adds whom they mean in this zone, and so who must act on it and who may change it.
#[derive(Clone, Debug)]
pub struct Document {
    pub path: ZonePath,
    /// The team whose roundtable or archive holds it.
    pub team: Option<Team>,
    pub archived: bool,
    pub sender: Party,
    /// Those of `to`, in its order.
    pub recipients: Vec<Party>,
    pub copied: Vec<Party>,
    /// Whose each row of the checklist is.
    row_owners: Vec<Party>,
    /// Whether the sender no longer works here.
    orphaned: bool,
    file: DocumentFile,
}

impl std::ops::Deref for Document {
    type Target = DocumentFile;

    fn deref(&self) -> &DocumentFile {
        &self.file
    }
}

impl Document {
    pub fn parse(path: ZonePath, bytes: &[u8], book: &AddressBook, local: FixedOffset) -> Self {
        let file = DocumentFile::parse(path.file_name(), bytes, local);
        let (team, archived) = match PathKind::of(&path) {
            PathKind::Room { team, archived } => (team, archived),
            _ => (None, false),
        };
        let sender = book.resolve(&file.from, team.as_ref());
        let near = team.as_ref().or(sender.agent().and_then(Agent::team));
        let resolve = |word: &String| match book.resolve(word, near) {
            Party::Everyone(None) => Party::Everyone(team.clone()),
            party => party,
        };
        let mut document = Self {
            recipients: file.to.iter().map(resolve).collect(),
            copied: file.cc.iter().map(resolve).collect(),
            row_owners: file.checklist.iter().map(|row| resolve(&row.name)).collect(),
            orphaned: matches!(sender, Party::Unknown(_))
                || sender.agent().is_some_and(|agent| book.has_left(agent)),
            file,
            path,
            team,
            archived,
            sender,
        };
        let stranded = document.waiting_on().find_map(|party| match party {
            Party::Unknown(word) => Some(format!("{word:?} is not the name of one agent here")),
            Party::Agent(agent) if book.has_left(agent) => Some(format!("{agent} has left")),
            _ => None,
        });
        if let Some(what) = stranded {
            document.file.flaw.get_or_insert(Flaw { line: document.file.to_line, what });
        }
        document
    }

    pub fn short_id(&self) -> &str {
        text::abbreviate(&self.id)
    }

    pub fn order(&self) -> (Option<Time>, bool, &ZonePath) {
        (self.date, self.reply_to.is_some(), &self.path)
    }

    pub fn row_of(&self, party: &Party) -> Option<&ChecklistRow> {
        self.row_owners.iter().position(|owner| owner == party).map(|index| &self.checklist[index])
    }

    /// The recipients that are named, each once. `ALL` owes no answer.
    pub fn named_recipients(&self) -> impl Iterator<Item = &Party> {
        let is_first = |&(index, party): &(usize, &Party)| !self.recipients[..index].contains(party);
        let once = self.recipients.iter().enumerate().filter(is_first).map(|(_, party)| party);
        once.filter(|party| !matches!(party, Party::Everyone(_)))
    }

    /// The recipients who have yet to finish with it.
    pub fn waiting_on(&self) -> impl Iterator<Item = &Party> {
        let is_open = !self.archived && !self.status.is_closed();
        self.named_recipients().filter(move |party| is_open && self.row_of(party).is_none_or(|row| !row.done))
    }

    /// Whether it may be archived: it is closed, or every recipient has ticked its row.
    pub fn is_finished(&self) -> bool {
        self.status.is_closed()
            || (self.named_recipients().next().is_some() && self.waiting_on().next().is_none())
    }

    /// Whether the actor has yet to act on it.
    pub fn awaits(&self, actor: &Actor) -> bool {
        self.waiting_on().any(|party| party.is(actor))
    }

    /// Whether the actor should read it without having to act. One that reaches nobody is shown to its whole room.
    pub fn informs(&self, actor: &Actor) -> bool {
        if self.is_finished() || self.is_addressed_to(actor) || self.sender.is(actor) {
            return false;
        }
        let reaches_nobody = self
            .recipients
            .iter()
            .all(|party| matches!(party, Party::Unknown(word) if !word.ends_with(Agent::RETIRED)));
        let in_room = self.team.is_none() || self.team.as_ref() == actor.team();
        self.recipients.iter().chain(&self.copied).any(|party| party.covers(actor))
            || (reaches_nobody && in_room)
    }

    pub fn is_addressed_to(&self, actor: &Actor) -> bool {
        self.recipients.iter().any(|party| party.is(actor))
    }

    /// Whether the actor is its sender, or the lead who stands in for a sender that is gone.
    pub fn is_managed_by(&self, actor: &Actor) -> bool {
        let team = self.sender.agent().and_then(Agent::team).or(self.team.as_ref());
        let stands_in = match (actor.agent(), team) {
            (Some(agent), Some(team)) => *agent == team.lead(),
            // A stranger wrote to the meeting room: whoever it concerns at the top level tidies up.
            (Some(Agent::Lead(own)), None) => {
                self.recipients.iter().any(|party| party.agent().and_then(Agent::team) == Some(own))
            }
            (Some(Agent::Solo(_)), None) => self.is_addressed_to(actor),
            _ => false,
        };
        self.sender.is(actor) || (self.orphaned && stands_in)
    }

    /// Whether a recipient has left it waiting too long for its priority.
    pub fn is_overdue(&self, now: Time) -> bool {
        let days = match self.priority {
            Priority::High => 1,
            Priority::Medium => 7,
            Priority::Low => 14,
        };
        self.waiting_on().next().is_some() && self.date.is_some_and(|date| now - date > TimeDelta::days(days))
    }

    /// Its flaw as one line, with its file.
    pub fn problem(&self) -> Option<String> {
        self.flaw.as_ref().map(|flaw| flaw.in_file(&self.path))
    }

    /// Whether it is an open handoff to `TBD`.
    pub fn lacks_taker(&self) -> bool {
        self.waiting_on().any(|party| *party == Party::Unassigned)
    }

    pub fn waiting_names(&self) -> String {
        self.waiting_on().map(Party::to_string).collect::<Vec<_>>().join(", ")
    }

    /// `shop-api, billing`.
    pub fn recipient_names(&self) -> String {
        self.recipients.iter().map(Party::to_string).collect::<Vec<_>>().join(", ")
    }
}

/// Everything but the body.
impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let names =
            |parties: &mut dyn Iterator<Item = &Party>| parties.map(Party::to_string).collect::<Vec<_>>();
        json!({
            "id": self.id,
            "path": self.path,
            "kind": self.kind,
            "status": self.status,
            "priority": self.priority,
            "subject": self.subject,
            "date": self.date.map(time::stamp),
            "from": self.sender.to_string(),
            "to": names(&mut self.recipients.iter()),
            "cc": names(&mut self.copied.iter()),
            "waiting_on": names(&mut self.waiting_on()),
            "reply_to": self.reply_to,
            "flaw": self.flaw,
        })
        .serialize(serializer)
    }
}
