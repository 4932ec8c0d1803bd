//! Handing tasks over, in one document that holds all that the taker needs.

use anyhow::Result;
use serde::Serialize;

use super::envelope::{Envelope, HANDOFF, parties};
use super::report::Knowledge;
use super::{Letter, Mail, action};
use crate::error::refuse;
use crate::format::checkpoint::Topic;
use crate::format::document::handoff::{self, Packet};
use crate::format::document::{Priority, Status, edit};
use crate::format::lists::tasks;
use crate::format::{Actor, Agent, Kind, markdown, text};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::{AddressBook, Party};
use crate::zone::workdir::Scope;
use crate::zone::workstation::notes::required;
use crate::zone::workstation::promises::open_promises;
use crate::zone::workstation::tasks::{OpenTask, open_tasks};

/// What the giver says. The rest comes from its files.
pub struct Offer {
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
pub struct Handed {
    #[serde(flatten)]
    pub letter: Letter,
    pub tasks: Vec<String>,
}

pub fn give(zone: &Zone, offer: &Offer) -> Result<Handed> {
    let giver = zone.acting_agent()?;
    let (actor, now) = (Actor::from(&giver), zone.now());
    let why =
        required(&zone.store().redact_text(&offer.why), "the reason", "say why the tasks exist, with --why")?;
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
        let known = Knowledge::read(tree, &giver)?;
        let (listed, titles) = choose(zone, tree, &giver, &offer.tasks, &known)?;
        let packet = Packet {
            taker: taker.clone(),
            why: why.clone(),
            tasks: titles.clone(),
            ..packet(tree, &giver, &known)?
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
        let letter = envelope.post(tree, &book, packet.render(), now)?;
        let missing = packet.missing().join(", ");
        if !missing.is_empty() {
            zone.notice(format!(
                "the handoff lacks {missing}; add that with `atwz reply {} --text TEXT`",
                letter.short_id()
            ));
        }
        let at = now.format("%Y-%m-%d %H:%M").to_string();
        for path in tasks::FILES.map(|file| giver.file(file)) {
            let given = listed.iter().filter(|open| open.path == path).map(|open| &open.task);
            tree.edit(&path, |bytes| tasks::hand_off(bytes, given, &taker, &at, letter.path.as_str()))?;
        }
        let mut action = action(&actor, Kind::Handoff, &format!("give to {taker}"), &letter);
        action.body.clone_from(&why);
        Ok((action, Handed { letter, tasks: titles }))
    })?;
    Ok(saved.value)
}

/// Puts a handoff's tasks on the acting agent's list, which resolves the handoff.
pub fn take(zone: &Zone, word: &str) -> Result<Handed> {
    let taker = zone.acting_agent()?;
    let actor = Actor::from(&taker);
    let saved = zone.write(&super::scope(zone, true)?, |tree| {
        let mail = Mail::read(tree, *zone.now().offset())?;
        let letter = mail.get_open(tree, word)?;
        check_taker(tree, &letter, &taker)?;
        let mut handed = handoff::tasks(&letter.body);
        if handed.is_empty() {
            handed.push(handoff::Task { title: letter.subject.clone(), why: None });
        }
        let origin = format!("[from HANDOFF, from {}, date: {}]", letter.sender, zone.now().date_naive());
        let line = |task: &handoff::Task| {
            let why = task.why.as_ref().map(|why| format!(" — why: {why}")).unwrap_or_default();
            format!("- [ ] {origin} {}{why} — see {}", task.title, letter.path)
        };
        tree.edit(&taker.file(tasks::TODO), |bytes| tasks::append(bytes, handed.iter().map(line)))?;
        tree.edit(&letter.path, |bytes| edit::set_status(bytes, Status::Resolved))?;
        let action = action(&actor, Kind::Handoff, &format!("take from {}", letter.sender), &letter);
        let tasks = handed.into_iter().map(|task| task.title).collect();
        Ok((action, Handed { letter: mail.load(tree, letter.path)?, tasks }))
    })?;
    Ok(saved.value)
}

/// Keeps a handoff's tasks on somebody's list whatever becomes of the document.
pub fn before_mark(tree: &mut Snapshot, letter: &Letter, status: Status) -> Result<()> {
    let id = letter.short_id();
    let Some(giver) = letter.sender.agent() else { return Ok(()) };
    for taker in letter.recipients.iter().filter_map(Party::agent) {
        if mentions(tree, taker, letter)? {
            return Ok(());
        }
    }
    match status {
        _ if letter.status == Status::Withdrawn && status != letter.status => Err(refuse(
            format!("{id} was withdrawn, and its tasks went back to {giver}"),
            "hand them over afresh with `atwz handoff give --to AGENT --why TEXT`",
        )),
        Status::Withdrawn => {
            let take_back = |bytes: &[u8]| tasks::take_back(bytes, letter.path.file_name());
            tasks::FILES.iter().try_for_each(|file| tree.edit(&giver.file(file), take_back))
        }
        Status::Resolved if !letter.status.is_closed() && mentions(tree, giver, letter)? => Err(refuse(
            format!("{id} is a handoff that nobody has taken, so its tasks would be on no list"),
            format!("its recipient runs `atwz handoff take {id}`, or its sender `atwz mark {id} withdrawn`"),
        )),
        _ => Ok(()),
    }
}

/// The part of a handoff that comes from the giver's files.
fn packet(tree: &Snapshot, giver: &Agent, known: &Knowledge) -> Result<Packet> {
    let promises = open_promises(tree, giver)?;
    let owed = promises.iter().map(|promise| {
        format!("{giver} owes {}: {}", promise.to.as_deref().unwrap_or("someone"), promise.text)
    });
    Ok(Packet {
        giver: giver.to_string(),
        metadata: known.whereabouts(tree, giver),
        context: known.context(),
        decisions: known.decision_lines(),
        questions: known.checkpoint.blockers(),
        promises: owed.collect(),
        next: known.checkpoint.next().map(str::to_owned),
        files: known.files(),
        ..Packet::default()
    })
}

/// The open tasks to mark as handed off, and the titles of all that go.
fn choose(
    zone: &Zone,
    tree: &Snapshot,
    giver: &Agent,
    words: &[String],
    known: &Knowledge,
) -> Result<(Vec<OpenTask>, Vec<String>)> {
    let mut listed = if words.is_empty() { open_tasks(tree, giver)? } else { Vec::new() };
    let mut unlisted = Vec::new();
    for word in words {
        match crate::zone::workstation::tasks::find(tree, giver, word)? {
            Some(task) if listed.iter().any(|other| other.id == task.id) => {}
            Some(task) => listed.push(task),
            None => {
                zone.notice(format!("{word:?} is not on the list of {giver}, and goes as a new task"));
                unlisted.push(text::one_line(&zone.store().redact_text(word)));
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

fn check_taker(tree: &Snapshot, letter: &Letter, taker: &Agent) -> Result<()> {
    let id = letter.short_id();
    let (what, hint) = if letter.kind != HANDOFF {
        (
            format!("{id} is a {} document, not a handoff", letter.kind),
            format!("start on it with `atwz mark {id} in-progress`"),
        )
    } else if letter.recipients.contains(&Party::Unassigned) {
        (
            format!("{id} has no taker yet, and nobody may take such a handoff"),
            format!("its sender, {}, runs `atwz reassign {id} --to {}`", letter.sender, taker.address()),
        )
    } else if !letter.is_addressed_to(&taker.into()) {
        (
            format!("{taker} cannot take this handoff: it is addressed to {}", letter.recipient_names()),
            format!("ask for it with `atwz reply {id} --text TEXT`"),
        )
    } else if letter.sender.agent() != Some(taker) && mentions(tree, taker, letter)? {
        (format!("{taker} has taken {id} already"), "see its tasks with `atwz task list`".to_owned())
    } else if letter.status.is_closed() {
        (format!("{id} is {}", letter.status), format!("ask about it with `atwz reply {id} --text TEXT`"))
    } else {
        return Ok(());
    };
    Err(refuse(what, hint))
}

/// Whether the agent's lists refer to the handoff, as they do once it has given or taken it.
fn mentions(tree: &Snapshot, agent: &Agent, letter: &Letter) -> Result<bool> {
    for path in tasks::FILES
        .map(|file| agent.file(file))
        .into_iter()
        .chain([crate::zone::workstation::tasks::completed(agent)])
    {
        if tree.text(&path)?.is_some_and(|list| list.contains(letter.path.file_name())) {
            return Ok(true);
        }
    }
    Ok(false)
}
