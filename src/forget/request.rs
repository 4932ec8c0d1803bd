//! Removing a text, a path, a document, a session or a period from all history.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::Serialize;

use super::rewrites::Rewrites;
use super::{ForgetTarget, Left, Loss, Progress};
use crate::audit::finder::Finder;
use crate::audit::{self, Subject};
use crate::caller::Caller;
use crate::code::remove::Scrubbed;
use crate::error::ErrorKind;
use crate::format::needle::Needle;
use crate::format::time::Edge;
use crate::format::{Action, Actor, Agent, Kind, SessionDir, Settings, When, id};
use crate::record::journal::Journal;
use crate::recorder::session::{Lifecycle, Sessions};
use crate::recorder::{self, Trigger};
use crate::work::Work;
use crate::zone::Zone;
use crate::zone::workdir::Scope;
use crate::{forget, recovery};

/// The copies that no command of atwz can remove.
pub const OUT_OF_REACH: [&str; 4] = [
    "your agent client's own transcripts",
    "other clones until they run `atwz pull --reset`, and forks",
    "a host's caches and backups",
    "your code and its history, and reports that you saved",
];

pub enum What {
    Text(String),
    /// A path, an agent, a document's id or a session's.
    Named(String),
    Before {
        when: String,
        journals: bool,
    },
}

#[derive(Serialize)]
pub struct ForgetReport {
    /// Whether it was done, and not only shown.
    pub done: bool,
    #[serde(flatten)]
    pub loss: Loss,
    pub left: Left,
    /// Where snapshots of code held the text.
    pub code: Scrubbed,
    pub out_of_reach: &'static [&'static str],
}

/// Shows what would go, and removes it if `confirmed`.
pub fn forget(caller: &Caller, what: What, confirmed: bool, progress: Progress) -> Result<ForgetReport> {
    let zone = caller.zone()?;
    if let Actor::Agent(agent @ Agent::Member(..)) = zone.actor()? {
        return Err(ErrorKind::Forbidden.refuse(
            format!("{agent} cannot rewrite the zone's history"),
            "tell your lead or the user what has to go",
        ));
    }
    let outcome = |done, (loss, left)| ForgetReport {
        done,
        loss,
        left,
        code: Scrubbed::default(),
        out_of_reach: &OUT_OF_REACH,
    };
    if confirmed {
        record_pending(caller, &zone)?;
    }
    let target = match target(caller, &zone, what) {
        // A run that was cut short may have removed it already.
        Err(error) if confirmed && ErrorKind::of(&error) == ErrorKind::NotFound => {
            return Ok(outcome(true, (Loss::default(), forget::finish(&zone)?.ok_or(error)?)));
        }
        target => target?,
    };
    let code = match &target {
        ForgetTarget::Text(needle) => crate::code::drop::forget_text(&zone, needle, confirmed)?,
        _ => Scrubbed::default(),
    };
    if !confirmed {
        return Ok(ForgetReport { code, ..outcome(false, forget::preview(&zone, &target, progress)?) });
    }
    recorder::drop_cached_text(zone.store().location())?;
    if let ForgetTarget::Session(id) = &target {
        recorder::keep_off_in_every_clone(id);
    }
    Ok(ForgetReport { code, ..outcome(true, forget::forget(&zone, &target, progress)?) })
}

/// The steps that only transcripts hold are taken first, so that they are cleaned with the rest.
fn record_pending(caller: &Caller, zone: &Zone) -> Result<()> {
    recovery::recover(zone, caller.clients());
    for session in
        Sessions::of(zone.store().location()).all().iter().filter(|session| session.life == Lifecycle::Open)
    {
        if let Err(error) = recorder::record(zone, caller.clients().of(session), session, Trigger::Meanwhile)
        {
            zone.notice(format!(
                "the last steps of session {} are not recorded yet: {error:#}",
                session.id()
            ));
        }
    }
    zone.transact(&Scope::All, |_| Ok(()))
}

fn target(caller: &Caller, zone: &Zone, what: What) -> Result<ForgetTarget> {
    match what {
        What::Text(text) => text_target(&text),
        What::Named(name) => named_target(caller, zone, &name),
        What::Before { when, journals } => {
            let time = match caller.when(&when, Edge::Start)? {
                When::Time(time) => time,
                commit => audit::snapshot_at(zone, &commit)?
                    .commit()
                    .map_or(Ok(zone.now()), |id| zone.store().commit(id).map(|it| it.time))?,
            };
            if time > zone.now() {
                return Err(ErrorKind::Invalid.refuse(
                    format!("{when} is in the future, and nothing would be recorded until then"),
                    "give a time in the past, or `now`",
                ));
            }
            Ok(ForgetTarget::Before { time, journals })
        }
    }
}

fn text_target(text: &str) -> Result<ForgetTarget> {
    let needle = Needle::new(text)?;
    let message = Action::new(Actor::User, Kind::Forget, "").message();
    let own_words = format!("{} format: {} {message}", Settings::path(), Settings::FORMAT);
    if needle.scrub(own_words.as_bytes()).is_some() {
        return Err(ErrorKind::Invalid
            .refuse("that text is part of the zone's own format", "give it with some of what surrounds it"));
    }
    Ok(ForgetTarget::Text(needle.into()))
}

fn named_target(caller: &Caller, zone: &Zone, name: &str) -> Result<ForgetTarget> {
    let session =
        id::pick(session_ids(zone)?, ("session", name), |session| id::fit(session, name), Clone::clone)?;
    let path = match (Finder::open(caller, zone)?.subject(name), session) {
        (Ok(_), Some(session)) if session != name => {
            return Err(ErrorKind::Ambiguous.refuse(
                format!("{name:?} fits the session {session} and something else in the zone"),
                "give the session's whole id, or the path with the zone's folder before it",
            ));
        }
        (_, Some(session)) => return Ok(ForgetTarget::Session(session)),
        (subject, None) => match subject? {
            Subject::Agent(agent) => agent.dir(),
            Subject::Path(path) => path,
            Subject::Line(line) => bail!("{} is no path", line.id()),
        },
    };
    if path.is_root()
        || [Settings::path(), crate::format::journal::Forgotten::path(), Rewrites::path()].contains(&path)
    {
        return Err(ErrorKind::Invalid.refuse(
            format!("the zone cannot do without {name}"),
            "to remove a text from it, use `atwz forget --text`; to remove the zone, `atwz uninstall --purge --yes`",
        ));
    }
    Ok(ForgetTarget::Path(path))
}

/// The clients' ids of the sessions that are recorded anywhere, or that this machine follows.
fn session_ids(zone: &Zone) -> Result<BTreeSet<String>> {
    let tree = zone.snapshot()?;
    let mut ids: Vec<String> =
        Work::open(&tree)?.all_sessions()?.into_iter().map(|session| session.card.id).collect();
    for agent in tree.workstations()? {
        ids.extend(Journal::new(&tree, &agent)?.all()?.iter().map(|entry| entry.mark().session));
    }
    ids.extend(Sessions::of(zone.store().location()).all().into_iter().map(|session| session.key.clone()));
    Ok(ids.iter().map(|id| SessionDir::client_id(id).to_owned()).filter(|id| !id.is_empty()).collect())
}
