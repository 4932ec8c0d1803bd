//! Handing tasks over, in one document that holds all that the taker needs.

use anyhow::Result;
use serde::Serialize;

use super::Document;
use super::done_report::WorkSummary;
use super::envelope::{Envelope, HANDOFF, parties};
use super::{Rooms, action};
use crate::caller::{Caller, binding};
use crate::error::refuse;
use crate::format::checkpoint::Topic;
use crate::format::document::handoff::{self, HandoffBody};
use crate::format::document::{DocumentStatus, Priority, edit};
use crate::format::lists::tasks;
use crate::format::{Actor, Agent, Kind, markdown, text};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::{AddressBook, Party};
use crate::zone::workdir::Scope;
use crate::zone::workstation::promises::open_promises;
use crate::zone::workstation::tasks::{AgentTask, completed_file, find_task, open_tasks};

/// What the giver says. The rest comes from its files.
pub struct NewHandoff {
    pub to: String,
    pub why: String,
    /// Open tasks, by id or by their words, or new ones. With none, every open task goes.
    pub tasks: Vec<String>,
    /// `responsibility_change`, `post_refactor_migration` or `other`.
    pub reason: String,
    pub priority: Priority,
}

/// A handoff, and the titles of the tasks that it moves.
#[derive(Debug, Serialize)]
pub struct Handoff {
    #[serde(flatten)]
    pub document: Document,
    pub tasks: Vec<String>,
}

pub fn give(caller: &Caller, offer: &NewHandoff) -> Result<Handoff> {
    let zone = &*caller.zone()?;
    let giver = zone.acting_agent()?;
    let (actor, now) = (Actor::from(&giver), zone.now());
    let why = zone.required_line(&offer.why, "the reason", "say why the tasks exist, with --why")?;
    let saved = zone.write(&Scope::of(&giver), |tree| {
        let book = AddressBook::read(tree)?;
        let to = parties(&book, &actor, std::slice::from_ref(&offer.to))?;
        let taker = match &to[..] {
            [taker @ (Party::Agent(_) | Party::Unassigned)] if !taker.is(&actor) => taker.to_string(),
            _ => {
                return Err(refuse(
                    "a handoff goes to one other agent",
                    "name it with --to, or use --to TBD",
                ));
            }
        };
        let known = WorkSummary::read(tree, &giver)?;
        let (listed, titles) = choose(zone, tree, &giver, &offer.tasks, &known)?;
        let handoff_body = HandoffBody {
            taker: taker.clone(),
            why: why.clone(),
            tasks: titles.clone(),
            ..handoff_body(tree, &giver, &known)?
        };
        let subject = match &titles[..] {
            [only] => only.clone(),
            _ => format!("{} from {giver}", text::count(titles.len(), "task")),
        };
        let envelope = Envelope {
            sender: &actor,
            kind: HANDOFF,
            to,
            cc: Vec::new(),
            priority: offer.priority,
            subject: &subject,
            answers: None,
            extra: vec![("handoff_reason", offer.reason.clone()), ("task_count", titles.len().to_string())],
        };
        let document = envelope.post(tree, &book, handoff_body.render(), now)?;
        let missing = handoff_body.missing().join(", ");
        if !missing.is_empty() {
            zone.notice(format!(
                "the handoff lacks {missing}; add that with `atwz reply {} --text TEXT`",
                document.short_id()
            ));
        }
        let at = now.format("%Y-%m-%d %H:%M").to_string();
        for path in tasks::FILES.map(|file| giver.file(file)) {
            let given = listed.iter().filter(|open| open.path == path).map(|open| &open.task);
            tree.edit(&path, |bytes| tasks::hand_off(bytes, given, &taker, &at, document.path.as_str()))?;
        }
        let mut action = action(&actor, Kind::Handoff, &format!("give to {taker}"), &document);
        action.body.clone_from(&why);
        Ok((action, Handoff { document, tasks: titles }))
    })?;
    ask_to_wake_taker(caller, zone, &saved.value.document);
    Ok(saved.value)
}

/// No hook runs for a taker that is idle, so a giver that can message it is asked to.
fn ask_to_wake_taker(caller: &Caller, zone: &Zone, handoff: &Document) {
    let Some(own) = caller.session(zone.store().location()) else { return };
    for taker in handoff.recipients.iter().filter_map(Party::agent) {
        let within_reach = binding::running(zone, taker, Some(&own)).0;
        if within_reach.iter().any(|session| session.agent().as_ref() == Some(taker)) {
            let (name, id) = (caller.clients().of(&own).name_of(taker), handoff.short_id());
            zone.notice(format!("now wake {name} with a message: \"Run atwz handoff take {id}\""));
        }
    }
}

/// Puts a handoff's tasks on the acting agent's list, which resolves the handoff.
pub fn take(caller: &Caller, word: &str) -> Result<Handoff> {
    let zone = &*caller.zone()?;
    let taker = zone.acting_agent()?;
    let actor = Actor::from(&taker);
    let saved = zone.write(&super::scope(zone, true)?, |tree| {
        let rooms = Rooms::read(tree, *zone.now().offset())?;
        let document = rooms.get_open(tree, word)?;
        check_taker(tree, &document, &taker)?;
        let mut handed = handoff::tasks(&document.body);
        if handed.is_empty() {
            handed.push(handoff::HandedTask { title: document.subject.clone(), why: None });
        }
        let origin = format!("[from HANDOFF, from {}, date: {}]", document.sender, zone.now().date_naive());
        let line = |task: &handoff::HandedTask| {
            let why = task.why.as_ref().map(|why| format!(" — why: {why}")).unwrap_or_default();
            format!("- [ ] {origin} {}{why} — see {}", task.title, document.path)
        };
        tree.edit(&taker.file(tasks::TODO), |bytes| tasks::append(bytes, handed.iter().map(line)))?;
        tree.edit(&document.path, |bytes| edit::set_status(bytes, DocumentStatus::Resolved))?;
        let action = action(&actor, Kind::Handoff, &format!("take from {}", document.sender), &document);
        let tasks = handed.into_iter().map(|task| task.title).collect();
        Ok((action, Handoff { document: rooms.load(tree, document.path)?, tasks }))
    })?;
    Ok(saved.value)
}

/// Keeps a handoff's tasks on somebody's list whatever becomes of the document.
pub fn before_mark(tree: &mut Snapshot, document: &Document, status: DocumentStatus) -> Result<()> {
    let id = document.short_id();
    let Some(giver) = document.sender.agent() else { return Ok(()) };
    for taker in document.recipients.iter().filter_map(Party::agent) {
        if mentions(tree, taker, document)? {
            return Ok(());
        }
    }
    match status {
        _ if document.status == DocumentStatus::Withdrawn && status != document.status => Err(refuse(
            format!("{id} was withdrawn, and its tasks went back to {giver}"),
            "hand them over afresh with `atwz handoff give --to AGENT --why TEXT`",
        )),
        DocumentStatus::Withdrawn => {
            let take_back = |bytes: &[u8]| tasks::take_back(bytes, document.path.file_name());
            tasks::FILES.iter().try_for_each(|file| tree.edit(&giver.file(file), take_back))
        }
        DocumentStatus::Resolved if !document.status.is_closed() && mentions(tree, giver, document)? => {
            Err(refuse(
                format!("{id} is a handoff that nobody has taken, so its tasks would be on no list"),
                format!(
                    "its recipient runs `atwz handoff take {id}`, or its sender `atwz mark {id} withdrawn`"
                ),
            ))
        }
        _ => Ok(()),
    }
}

/// The part of a handoff that comes from the giver's files.
fn handoff_body(tree: &Snapshot, giver: &Agent, known: &WorkSummary) -> Result<HandoffBody> {
    let promises = open_promises(tree, giver)?;
    let owed = promises.iter().map(|promise| {
        format!("{giver} owes {}: {}", promise.to.as_deref().unwrap_or("someone"), promise.text)
    });
    Ok(HandoffBody {
        giver: giver.to_string(),
        metadata: known.whereabouts(tree, giver),
        context: known.context(),
        decisions: known.decision_lines(),
        questions: known.checkpoint.blockers(),
        promises: owed.collect(),
        next: known.checkpoint.next().map(str::to_owned),
        files: known.files(),
        ..HandoffBody::default()
    })
}

/// The open tasks to mark as handed off, and the titles of all that go.
fn choose(
    zone: &Zone,
    tree: &Snapshot,
    giver: &Agent,
    words: &[String],
    known: &WorkSummary,
) -> Result<(Vec<AgentTask>, Vec<String>)> {
    let mut listed = if words.is_empty() { open_tasks(tree, giver)? } else { Vec::new() };
    let mut unlisted = Vec::new();
    for word in words {
        match find_task(tree, giver, word)? {
            Some(task) if listed.iter().any(|other| other.id == task.id) => {}
            Some(task) => listed.push(task),
            None => {
                zone.notice(format!("{word:?} is not on the list of {giver}, and goes as a new task"));
                unlisted.push(zone.redacted_line(word));
            }
        }
    }
    if listed.is_empty() && unlisted.is_empty() {
        let current = known.checkpoint.on(Topic::ActiveTask).or(known.checkpoint.objective());
        let current = current.and_then(|current| markdown::items(current).into_iter().next());
        unlisted.push(current.ok_or_else(|| {
            refuse(
                format!("{giver} has no open task, and no checkpoint that names one"),
                "name the task with --task TEXT",
            )
        })?);
    }
    let titles = listed.iter().map(|task| task.text.clone()).chain(unlisted).collect();
    Ok((listed, titles))
}

fn check_taker(tree: &Snapshot, document: &Document, taker: &Agent) -> Result<()> {
    let id = document.short_id();
    let (what, hint) = if document.kind != HANDOFF {
        (
            format!("{id} is a {} document, not a handoff", document.kind),
            format!("start on it with `atwz mark {id} in-progress`"),
        )
    } else if document.recipients.contains(&Party::Unassigned) {
        (
            format!("{id} has no taker yet, and nobody may take such a handoff"),
            format!("its sender, {}, runs `atwz reassign {id} --to {}`", document.sender, taker.address()),
        )
    } else if !document.is_addressed_to(&taker.into()) {
        (
            format!("{taker} cannot take this handoff: it is addressed to {}", document.recipient_names()),
            format!("ask for it with `atwz reply {id} --text TEXT`"),
        )
    } else if document.sender.agent() != Some(taker) && mentions(tree, taker, document)? {
        (format!("{taker} has taken {id} already"), "see its tasks with `atwz task list`".to_owned())
    } else if document.status.is_closed() {
        (format!("{id} is {}", document.status), format!("ask about it with `atwz reply {id} --text TEXT`"))
    } else {
        return Ok(());
    };
    Err(refuse(what, hint))
}

/// Whether the agent's lists refer to the handoff, as they do once it has given or taken it.
fn mentions(tree: &Snapshot, agent: &Agent, document: &Document) -> Result<bool> {
    for path in tasks::FILES.map(|file| agent.file(file)).into_iter().chain([completed_file(agent)]) {
        if tree.text(&path)?.is_some_and(|list| list.contains(document.path.file_name())) {
            return Ok(true);
        }
    }
    Ok(false)
}
