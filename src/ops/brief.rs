//! What someone needs to carry on.

use anyhow::Result;

use super::Caller;
use crate::audit;
use crate::model::When;
use crate::model::time::Edge;
use crate::session::Session;
use crate::work::Work;
pub use crate::zone::brief::BUDGET;
use crate::zone::brief::{Brief, Briefer};

/// The named agent's or session's, or the caller's; now, or as it was `at` a commit or a time.
pub fn brief(caller: &Caller, whose: Option<&str>, at: Option<&str>, budget: usize) -> Result<Brief> {
    let zone = caller.zone()?;
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let own = caller.session(zone.store().location()).filter(|_| caller.explicit_agent().is_none());
    let mut line = match (whose, own.as_ref().and_then(Session::plain_line)) {
        (Some(name), _) => super::sessions::line_named(&zone, &work, name)?,
        (None, Some(own)) => work.line(own)?,
        (None, None) => work.line_of_agent(&zone.acting_agent()?)?,
    };
    let Some(at) = at else { return zone.brief(&line, budget) };
    let when = caller.when(at, Edge::End)?;
    let past = audit::snapshot_at(&zone, &when)?;
    let then = match (when, past.commit()) {
        (When::Time(time), _) => time,
        (When::Commit(_), Some(commit)) => zone.store().commit(commit)?.time,
        (When::Commit(_), None) => zone.now(),
    };
    line.agent = line.agent.map(|agent| zone.as_it_was(&agent, &past)).transpose()?;
    Briefer::of_the_past(&past, then)?.compose(&line, budget)
}
