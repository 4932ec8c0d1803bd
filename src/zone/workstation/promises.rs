//! Making, keeping and voiding promises.

use std::collections::HashMap;
use std::slice;

use anyhow::Result;
use serde::Serialize;

use super::notes::{pick, swallowed};
use crate::error::refuse;
use crate::format::lists::promises::{self, FILE, Promise, PromiseUpdate, State};
use crate::format::lists::tasks;
use crate::format::{Action, Actor, Agent, Kind, Time, text};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::AddressBook;
use crate::zone::workdir::Scope;

/// How many promises in the same words are searched for the one that a checkpoint repeats.
const MOST_NAMESAKES: usize = 1_000;

/// A promise, and who made it.
#[derive(Clone, Debug, Serialize)]
pub struct OwedPromise {
    pub agent: Agent,
    #[serde(flatten)]
    pub promise: Promise,
    pub overdue: bool,
}

pub fn open_promises(tree: &Snapshot, agent: &Agent) -> Result<Vec<Promise>> {
    let open = promises::open(&file(tree, agent)?);
    Ok(open.into_iter().map(|promise| made_by(agent, promise)).collect())
}

/// The open promises of several agents.
pub fn owed<'a>(
    tree: &Snapshot,
    agents: impl IntoIterator<Item = &'a Agent>,
    now: Time,
) -> Result<Vec<OwedPromise>> {
    let mut owed = Vec::new();
    for agent in agents {
        owed.extend(
            open_promises(tree, agent)?.into_iter().map(|promise| OwedPromise::new(agent, promise, now)),
        );
    }
    Ok(owed)
}

/// The open promises of the named agent, or else of everyone the caller answers or answered for.
pub fn list(zone: &Zone, whose: Option<&str>) -> Result<Vec<OwedPromise>> {
    let tree = zone.present(&Scope::Live)?;
    let agents = match whose {
        Some(name) => vec![zone.find(name)?],
        None => AddressBook::read(&tree)?.ever_under(&zone.actor()?),
    };
    owed(&tree, &agents, zone.now())
}

/// Records the promises in a checkpoint's section, so that they outlive it.
///
/// One that is on record is neither repeated nor reopened. The section can mark one done, but
/// cannot void it: that is the lead's to do.
pub fn record_from_checkpoint(tree: &mut Snapshot, agent: &Agent, section: &str, now: Time) -> Result<()> {
    let today = now.date_naive();
    let stated = promises::in_section(&tree.store().redact_text(section));
    if stated.is_empty() {
        return Ok(());
    }
    let mut known: HashMap<String, Vec<Promise>> = HashMap::new();
    for promise in promises::parse(&file(tree, agent)?) {
        known.entry(promise.gist()).or_default().push(promise);
    }
    let (mut done, mut added) = (Vec::new(), Vec::new());
    for promise in stated {
        let namesakes = known.entry(promise.gist()).or_default();
        let mut latest = namesakes.iter_mut().rev().take(MOST_NAMESAKES);
        match latest.find(|old| old.repeats(&promise) && !promise.renews(old)) {
            Some(old) if old.state == State::Open && promise.state == State::Done => {
                old.state = State::Done;
                done.push(old.clone());
            }
            None if promise.state == State::Open => {
                added.push(Promise { made: promise.made.or(Some(today)), ..promise.clone() }.render());
                // It has no line yet, so a later mention in this section must not edit one.
                namesakes.push(Promise { state: State::Done, changed: None, ..promise });
            }
            _ => {}
        }
    }
    tree.edit(&agent.file(FILE), |bytes| {
        tasks::append(&promises::update(bytes, &done, &PromiseUpdate::Done, &agent.into(), today), added)
    })
}

/// Records a promise of the acting agent. With nobody named, it is made to the lead or the user.
pub fn add(zone: &Zone, to: Option<&str>, promised: &str) -> Result<OwedPromise> {
    let agent = zone.acting_agent()?;
    let hint = "say what you will do, as in `atwz promise add \"Publish the schema\" --to lead`";
    let promised = zone.required_line(promised, "the promise", hint)?;
    let saved = zone.write(&Scope::Paths(vec![agent.file(FILE)]), |tree| {
        let default = if matches!(agent, Agent::Member(..)) { "lead" } else { "user" };
        let to = AddressBook::read(tree)?.recipient(to.unwrap_or(default), agent.team())?.short(agent.team());
        let new = Promise::new(Some(zone.now().date_naive()), Some(&to), &promised);
        let open = open_promises(tree, &agent)?;
        let is_same = |old: &&Promise| old.repeats(&new) && text::fold(&old.text) == text::fold(&new.text);
        let added = match open.iter().find(is_same) {
            Some(old) => old.clone(),
            None => {
                tree.edit(&agent.file(FILE), |bytes| tasks::append(bytes, [new.render()]))?;
                let last = open_promises(tree, &agent)?.into_iter().nth(open.len());
                last.ok_or_else(|| swallowed(&agent.file(FILE)))?
            }
        };
        let action = Action::new(&agent, Kind::Promise, format!("to {to}: {promised}"));
        Ok((action, OwedPromise::new(&agent, added, zone.now())))
    })?;
    Ok(saved.value)
}

/// Closes or renews the open promise that `word` names, among those that the actor answers for.
pub fn update(zone: &Zone, word: &str, update: &PromiseUpdate<'_>) -> Result<OwedPromise> {
    let actor = zone.actor()?;
    let agents = AddressBook::read(&zone.snapshot()?)?.ever_under(&actor);
    let scope = Scope::Paths(agents.iter().map(|agent| agent.file(FILE)).collect());
    let saved = zone.write(&scope, |tree| {
        let OwedPromise { agent, promise, .. } = find(tree, &actor, &agents, word, zone.now())?;
        let (verb, state) = match update {
            PromiseUpdate::Done => ("done", State::Done),
            PromiseUpdate::Keep => ("keep", State::Open),
            PromiseUpdate::Void { .. } => ("void", State::Void),
        };
        if state != State::Done {
            check_is_lead_or_user(&actor, verb, &promise)?;
        }
        let mut action = Action::new(actor.clone(), Kind::Promise, format!("{verb}: {}", promise.text));
        let mut update = *update;
        if let PromiseUpdate::Void { why } = update {
            action.body = zone.required_line(why, "the reason", "give it with --why")?;
            update = PromiseUpdate::Void { why: &action.body };
        }
        let today = zone.now().date_naive();
        tree.edit(&agent.file(FILE), |bytes| {
            promises::update(bytes, slice::from_ref(&promise), &update, &actor, today)
        })?;
        Ok((action, OwedPromise::new(&agent, Promise { state, changed: Some(today), ..promise }, zone.now())))
    })?;
    Ok(saved.value)
}

/// The promise that `word` names among those of `agents`. Another's is refused by the rule that bars it.
fn find(tree: &Snapshot, actor: &Actor, agents: &[Agent], word: &str, now: Time) -> Result<OwedPromise> {
    let among =
        |owed| pick(owed, word, "promise", |owed: &OwedPromise| (&owed.promise.id, &owed.promise.text));
    if let Some(found) = among(owed(tree, agents, now)?)? {
        return Ok(found);
    }
    Err(match among(owed(tree, AddressBook::read(tree)?.agents(), now)?)? {
        Some(OwedPromise { agent, .. }) => refuse(
            format!(
                "that promise is {agent}'s: only it fulfils it, and only its lead or the user rules on it"
            ),
            format!("tell it with `atwz send --to {} --subject TEXT`", agent.address()),
        ),
        None => refuse(
            format!("{actor} answers for no open promise like {word:?}"),
            "see them with `atwz promise list`",
        ),
    })
}

fn check_is_lead_or_user(actor: &Actor, verb: &str, promise: &Promise) -> Result<()> {
    let Some(agent) = actor.agent().filter(|agent| !agent.is_lead()) else { return Ok(()) };
    let judge = if agent.team().is_some() { "lead" } else { "user" };
    Err(refuse(
        format!("{agent} cannot {verb} a promise: only the lead or the user rules on one"),
        format!(
            "ask: `atwz send --to {judge} --subject \"Please {verb} promise {}\"`",
            text::abbreviate(&promise.id)
        ),
    ))
}

fn file(tree: &Snapshot, agent: &Agent) -> Result<String> {
    Ok(tree.text(&agent.file(FILE))?.unwrap_or_default())
}

/// Two agents may promise the same on one day, so the id that commands take includes who did.
fn made_by(agent: &Agent, promise: Promise) -> Promise {
    Promise { id: text::short_id(&[&agent.address(), &promise.id]), ..promise }
}

impl OwedPromise {
    fn new(agent: &Agent, promise: Promise, now: Time) -> Self {
        Self { agent: agent.clone(), overdue: promise.is_overdue(now.date_naive()), promise }
    }
}
