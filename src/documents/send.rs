//! Sending a document, and answering one.

use anyhow::Result;

use super::Document;
use super::envelope::{Envelope, HANDOFF, parties};
use super::{Rooms, action, done_report, mark};
use crate::caller::Caller;
use crate::error::refuse;
use crate::format::document::{self, DocumentStatus, Priority};
use crate::format::{Action, Actor, Agent, Kind, text};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::{AddressBook, Party};
use crate::zone::workdir::Scope;

const TASK: &str = "TASK";
const DONE: &str = "DONE";
const STATUS: &str = "STATUS";
const KINDS: [&str; 6] = [TASK, DONE, "ERR", STATUS, "PROJECT_STATUS", "TRACKER_REPORT"];

/// A document to be sent, as its sender gave it.
#[derive(Clone, Debug, Default)]
pub struct NewDocument {
    pub kind: Option<String>,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub priority: Option<Priority>,
    pub subject: String,
    pub body: String,
}

pub fn send(caller: &Caller, outgoing: &NewDocument) -> Result<Document> {
    let zone = &*caller.zone()?;
    let actor = zone.actor()?;
    let kind = kind(outgoing.kind.as_deref().unwrap_or(TASK))?;
    let own_files = if kind == DONE { actor.agent().map(Agent::dir) } else { None };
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
        let document = envelope.post(tree, &book, body, zone.now())?;
        Ok((action(&actor, Kind::Send, &format!("to {}", document.recipient_names()), &document), document))
    })?;
    Ok(saved.value)
}

/// Answers a document with a new one, and returns both as they then stand.
///
/// The answer goes to the sender or, from the sender, to the recipients. With `status`, or with a
/// DONE report from a recipient, the same commit marks the document that is answered.
pub fn reply(
    caller: &Caller,
    word: &str,
    outgoing: &NewDocument,
    status: Option<DocumentStatus>,
) -> Result<(Document, Document)> {
    let zone = &*caller.zone()?;
    let actor = zone.actor()?;
    let kind = kind(outgoing.kind.as_deref().unwrap_or(STATUS))?;
    let saved = zone.write(&super::scope(zone, kind == DONE || status.is_some())?, |tree| {
        let rooms = Rooms::read(tree, *zone.now().offset())?;
        let parent = if status.is_some() { rooms.get_open(tree, word)? } else { rooms.get(tree, word)? };
        if kind != DONE {
            text::required(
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
                [] => correspondents(&rooms.book, &actor, &parent),
                named => parties(&rooms.book, &actor, named)?,
            },
            cc: parties(&rooms.book, &actor, &outgoing.cc)?,
            priority: outgoing.priority.unwrap_or(parent.priority),
            subject: &subject,
            answers: Some(&parent),
            extra: Vec::new(),
        };
        envelope.check()?;
        let body = body(zone, tree, &envelope, &outgoing.body)?;
        let document = envelope.post(tree, &rooms.book, body, zone.now())?;

        // A plain reply asks for nothing more than an answer, so a conversation leaves no trail to tidy.
        let settles =
            parent.kind != HANDOFF && (kind == DONE || (parent.reply_to.is_some() && parent.kind == STATUS));
        if let Some(status) =
            status.or((settles && parent.awaits(&actor)).then_some(DocumentStatus::Resolved))
        {
            let summary = format!("see {}", document.short_id());
            mark::apply(
                tree,
                &rooms,
                &parent,
                &actor,
                &mark::StatusChange { status, note: None, summary: Some(&summary) },
                zone.now(),
            )?;
        }
        let action = action(&actor, Kind::Reply, &format!("to {}", document.recipient_names()), &document);
        let documents = vec![document.id.clone(), parent.id.clone()];
        Ok((Action { documents, ..action }, (document, rooms.load(tree, parent.path.clone())?)))
    })?;
    Ok(saved.value)
}

fn correspondents(book: &AddressBook, actor: &Actor, parent: &Document) -> Vec<Party> {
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
        Some(agent) if envelope.kind == DONE => {
            done_report::complete(zone, tree, agent, given, envelope.answers)
        }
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
