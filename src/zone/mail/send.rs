//! Sending a document, and answering one.

use anyhow::Result;
use chrono::TimeDelta;

use super::{Letter, Mail, action, mark, places, report, room};
use crate::error::refuse;
use crate::model::document::{self, Draft, MOST_ADDRESSES, Priority, Status, file_name};
use crate::model::{Action, Actor, Agent, Kind, Team, Time, text};
use crate::store::Snapshot;
use crate::zone::lists::required;
use crate::zone::directory::{AddressBook, Party};
use crate::zone::{Scope, Zone};

const TASK: &str = "TASK";
const DONE: &str = "DONE";
const STATUS: &str = "STATUS";
pub const HANDOFF: &str = "HANDOFF";
const KINDS: [&str; 6] = [TASK, DONE, "ERR", STATUS, "PROJECT_STATUS", "TRACKER_REPORT"];
const MOST_SUBJECT_CHARS: usize = 200;

/// A document to be sent, as its sender gave it.
#[derive(Clone, Debug, Default)]
pub struct Outgoing {
    pub kind: Option<String>,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub priority: Option<Priority>,
    pub subject: String,
    pub body: String,
}

/// A document to be posted, with its addresses resolved.
pub(super) struct Envelope<'a> {
    pub sender: &'a Actor,
    pub kind: &'a str,
    pub to: Vec<Party>,
    pub cc: Vec<Party>,
    pub priority: Priority,
    pub subject: &'a str,
    pub answers: Option<&'a Letter>,
    pub extra: Vec<(&'static str, String)>,
}

pub fn send(zone: &Zone, outgoing: &Outgoing) -> Result<Letter> {
    let actor = zone.actor()?;
    let kind = kind(outgoing.kind.as_deref().unwrap_or(TASK))?;
    let own_files = actor.agent().filter(|_| kind == DONE).map(Agent::dir);
    let saved = zone.write(&Scope::Paths(own_files.into_iter().collect()), |tree| {
        let book = AddressBook::read(tree)?;
        let envelope = Envelope {
            sender: &actor,
            kind,
            to: parties(&book, &actor, &outgoing.to)?,
            cc: parties(&book, &actor, &outgoing.cc)?,
            priority: outgoing.priority.unwrap_or_default(),
            subject: &outgoing.subject,
            answers: None,
            extra: Vec::new(),
        };
        envelope.check()?;
        let body = body(zone, tree, &envelope, &outgoing.body)?;
        let letter = envelope.post(tree, &book, body, zone.now())?;
        Ok((action(&actor, Kind::Send, &format!("to {}", letter.recipient_names()), &letter), letter))
    })?;
    Ok(saved.value)
}

/// Answers a document with a new one, and returns both as they then stand.
///
/// The answer goes to the sender or, from the sender, to the recipients. With `status`, or with a
/// DONE report from a recipient, the same commit marks the document that is answered.
pub fn reply(
    zone: &Zone,
    word: &str,
    outgoing: &Outgoing,
    status: Option<Status>,
) -> Result<(Letter, Letter)> {
    let actor = zone.actor()?;
    let kind = kind(outgoing.kind.as_deref().unwrap_or(STATUS))?;
    let saved = zone.write(&super::scope(zone, kind == DONE || status.is_some())?, |tree| {
        let mail = Mail::read(tree, *zone.now().offset())?;
        let parent = if status.is_some() { mail.get_open(tree, word)? } else { mail.get(tree, word)? };
        if kind != DONE {
            required(
                &outgoing.body,
                "the reply",
                &format!("give its text: `atwz reply {} --text TEXT`", parent.short_id()),
            )?;
        }
        let subject = match &outgoing.subject {
            given if !given.trim().is_empty() => given.clone(),
            _ => format!("Re: {}", parent.subject.trim_start_matches("Re: ")),
        };
        let envelope = Envelope {
            sender: &actor,
            kind,
            to: match &outgoing.to[..] {
                [] => correspondents(&mail.book, &actor, &parent),
                named => parties(&mail.book, &actor, named)?,
            },
            cc: parties(&mail.book, &actor, &outgoing.cc)?,
            priority: outgoing.priority.unwrap_or(parent.priority),
            subject: &subject,
            answers: Some(&parent),
            extra: Vec::new(),
        };
        envelope.check()?;
        let body = body(zone, tree, &envelope, &outgoing.body)?;
        let letter = envelope.post(tree, &mail.book, body, zone.now())?;

        // A plain reply asks for nothing more than an answer, so a conversation leaves no trail to tidy.
        let settles =
            parent.kind != HANDOFF && (kind == DONE || (parent.reply_to.is_some() && parent.kind == STATUS));
        if let Some(status) = status.or((settles && parent.awaits(&actor)).then_some(Status::Resolved)) {
            let summary = format!("see {}", letter.short_id());
            mark::apply(
                tree,
                &mail,
                &parent,
                &actor,
                &mark::Mark { status, note: None, summary: Some(&summary) },
                zone.now(),
            )?;
        }
        let action = action(&actor, Kind::Reply, &format!("to {}", letter.recipient_names()), &letter);
        let documents = vec![letter.id.clone(), parent.id.clone()];
        Ok((Action { documents, ..action }, (letter, mail.load(tree, parent.path.clone())?)))
    })?;
    Ok(saved.value)
}

impl Envelope<'_> {
    fn check(&self) -> Result<()> {
        required(self.subject, "the subject", "give it with --subject")?;
        if self.to.is_empty() {
            return Err(refuse("the document has no recipient", "name one with --to"));
        }
        if self.to.iter().chain(&self.cc).any(|party| *party == Party::Unassigned) {
            return Err(refuse("only a handoff can be addressed to TBD", "name the recipient, or ALL"));
        }
        Ok(())
    }

    /// Writes the document into the room that its addresses call for.
    pub(super) fn post(
        mut self,
        tree: &mut Snapshot,
        book: &AddressBook,
        body: String,
        now: Time,
    ) -> Result<Letter> {
        self.cc.retain(|party| !self.to.contains(party));
        let room = room(self.team());
        let subject = text::one_line(&tree.store().redact_text(self.subject));
        let addresses = |parties: &[Party]| parties.iter().map(Party::address).collect();
        let named = self.to.iter().filter(|party| !matches!(party, Party::Everyone(_)));
        let draft = Draft {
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
        Ok(Letter::parse(path, &stored, book, *now.offset()))
    }

    /// The clock gives whole seconds. A millisecond for each document that was sent in this
    /// minute keeps those of one second in their order.
    fn date(&self, tree: &Snapshot, book: &AddressBook, now: Time) -> Result<Time> {
        let minute = now.format("_%Y%m%d_%H%M_").to_string();
        let mut earlier = 0;
        for room in places(book).map(room) {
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
pub(super) fn parties(book: &AddressBook, actor: &Actor, words: &[String]) -> Result<Vec<Party>> {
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

fn correspondents(book: &AddressBook, actor: &Actor, parent: &Letter) -> Vec<Party> {
    let others =
        if parent.sender.is(actor) { &parent.recipients[..] } else { std::slice::from_ref(&parent.sender) };
    let mut parties = Vec::new();
    for party in others {
        let party = match party {
            Party::Agent(agent @ Agent::Member(team, _)) if book.has_left(agent) => Party::Agent(team.lead()),
            Party::Unassigned => continue,
            Party::Unknown(word) if word.is_empty() => continue,
            party => party.clone(),
        };
        if !parties.contains(&party) {
            parties.push(party);
        }
    }
    parties
}

fn body(zone: &Zone, tree: &Snapshot, envelope: &Envelope<'_>, given: &str) -> Result<String> {
    match envelope.sender.agent() {
        Some(agent) if envelope.kind == DONE => report::complete(zone, tree, agent, given, envelope.answers),
        _ => Ok(given.to_owned()),
    }
}

fn kind(word: &str) -> Result<&'static str> {
    let word = document::kind(word);
    let word = if word == "ERROR" { "ERR" } else { &word };
    KINDS.into_iter().find(|kind| *kind == word).ok_or_else(|| match word {
        HANDOFF => {
            refuse("a handoff is built from your own files", "use `atwz handoff give --to AGENT --why TEXT`")
        }
        _ => {
            refuse(format!("{word:?} is not a type of document"), format!("use one of {}", KINDS.join(", ")))
        }
    })
}
