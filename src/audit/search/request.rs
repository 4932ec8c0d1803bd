//! Finding words in all history, and in edits that are not saved yet.

use anyhow::Result;
use serde::Serialize;

use crate::audit::log::request::Narrowing;
use crate::audit::target::Finder;
use crate::audit::{Filter, Hit, Search, Subject};
use crate::caller::Caller;

pub struct Request {
    pub words: String,
    pub agent: Option<String>,
    pub narrowing: Narrowing,
    pub limit: usize,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Whether the limit left some out.
    #[serde(skip)]
    pub more: bool,
}

pub fn search(caller: &Caller, request: Request) -> Result<Found> {
    let search = Search::parse(&request.words)?;
    let filter = request.narrowing.filter(caller)?;
    let zone = caller.zone()?;
    let finder = Finder::open(caller, &zone)?;
    let subject = request
        .agent
        .map(|agent| finder.or_session(&agent, finder.agent(&agent).map(Subject::Agent)))
        .transpose()?;
    // One more than is shown tells whether there are more.
    let filter = Filter { subject, limit: Some(request.limit.saturating_add(1)), ..filter };
    let mut hits = search.in_unsaved(&zone, &filter)?;
    hits.extend(finder.history.search(&search, &filter)?);
    let more = hits.len() > request.limit;
    hits.truncate(request.limit);
    Ok(Found { hits, more })
}
