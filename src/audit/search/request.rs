//! Finding words in all history, and in edits that are not saved yet.

use anyhow::Result;
use serde::Serialize;

use crate::audit::finder::Finder;
use crate::audit::log::request::FilterOptions;
use crate::audit::{Filter, Hit, Subject, TextSearch};
use crate::caller::Caller;

pub struct SearchRequest {
    pub words: String,
    pub agent: Option<String>,
    pub options: FilterOptions,
    pub limit: usize,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct SearchResults {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Whether the limit left some out.
    #[serde(skip)]
    pub more: bool,
}

pub fn search(caller: &Caller, request: SearchRequest) -> Result<SearchResults> {
    let search = TextSearch::parse(&request.words)?;
    let filter = request.options.filter(caller)?;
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
    Ok(SearchResults { hits, more })
}
