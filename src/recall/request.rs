//! Answering a question that somebody asked.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use log::debug;
use serde::Serialize;

use super::excerpt::{CitedPassage, RecalledExcerpt};
use super::index::{PassageId, RecallIndex, update};
use super::question::{Closeness, Question};
use super::rank::{self, Effort, RankedPassage};
use crate::caller::Caller;
use crate::error::ErrorKind;
use crate::format::time::Edge;
use crate::format::{Time, When, text};
use crate::os::disk;
use crate::page::Page;
use crate::state::{LocalFile, Lock};
use crate::store::Store;
use crate::zone::Zone;

/// In characters.
pub const BUDGET: usize = 6_000;
const LEAST_BUDGET: usize = 500;

const EFFORT: Effort = Effort { lookups: 50_000, candidates: 40 };

/// What a passage passes on to those around it, by their distance. An answer follows its question.
const SPREAD: [(i64, f64); 5] = [(-1, 0.15), (0, 1.0), (1, 0.5), (2, 0.3), (3, 0.18)];
/// A passage with less than this share of the best score is not quoted for its own sake.
const LEAST_SHARE: f64 = 0.45;
/// After so many passages that were too long for the room that is left, no more are tried.
const MOST_MISFITS: usize = 6;

pub struct RecallRequest {
    pub question: String,
    /// The most characters to print.
    pub budget: usize,
    pub since: Option<String>,
}

impl RecallRequest {
    pub fn new(question: &str) -> Self {
        Self { question: question.to_owned(), budget: BUDGET, since: None }
    }
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Recollection {
    /// The best first.
    pub excerpts: Vec<RecalledExcerpt>,
    /// Says that nothing fits, or that nothing fits well.
    #[serde(skip)]
    remark: Option<String>,
}

impl Recollection {
    pub fn print(&self, page: &mut Page) {
        super::text::print(page, self.remark.as_deref(), &self.excerpts);
    }
}

/// `progress` is told how many things have been indexed, and of how many, if that takes long.
pub fn recall(
    caller: &Caller,
    request: &RecallRequest,
    progress: &dyn Fn(usize, usize),
) -> Result<Recollection> {
    if request.question.trim().is_empty() {
        return Err(
            ErrorKind::Invalid.refuse("the question is empty", "ask in plain words, or paste an error")
        );
    }
    if request.budget < LEAST_BUDGET {
        let what = format!("a budget of {} characters holds no passage", request.budget);
        return Err(ErrorKind::Invalid.refuse(what, format!("give at least {LEAST_BUDGET}")));
    }
    let since = match request.since.as_deref().map(|since| caller.when(since, Edge::Start)).transpose()? {
        Some(When::Time(time)) => Some(time),
        Some(When::Commit(_)) => {
            let hint = "give a date, or an age such as 7d";
            return Err(ErrorKind::Invalid.refuse("--since needs a time, and not a commit", hint));
        }
        None => None,
    };
    let zone = caller.zone()?;
    let attempt = || with_index(&zone, progress, |index| answer(zone.store(), index, request, since));
    match attempt() {
        Err(error) if update::is_damage(&error) => update::discard(zone.store()).and_then(|()| attempt()),
        answered => answered,
    }
}

/// Brings the index up to date for `ask`. A client's sandbox may forbid that, and then the index serves as it is
/// or, if there is none, a temporary one does.
fn with_index<T>(
    zone: &Zone,
    progress: &dyn Fn(usize, usize),
    ask: impl FnOnce(&RecallIndex) -> Result<T>,
) -> Result<T> {
    let store = zone.store();
    let file = store.location().file(LocalFile::RecallIndex);
    let open = || RecallIndex::at(&file, update::PATIENCE);
    if let Some(index) = open().ok().filter(|index| index.is_current(store).unwrap_or(false)) {
        return ask(&index);
    }
    let error = loop {
        if let Err(error) = take_all_steps(progress, || update::update_some(store)) {
            break error;
        }
        // `forget` may have deleted the index since the last step, and a worker may have begun it anew.
        let lock = store.lock_within(Lock::Index, Duration::MAX)?;
        if file.exists()
            && let index = open()?
            && !index.has_pending()?
        {
            drop(lock);
            return ask(&index);
        }
    };
    let is_unwritable =
        error.chain().any(|cause| cause.is::<std::io::Error>() || cause.is::<rusqlite::Error>());
    if !is_unwritable || update::is_damage(&error) {
        return Err(error);
    }
    if let Some(index) = open().ok().filter(|index| index.is_sound(store).unwrap_or(false)) {
        zone.notice(format!("the newest work is left out, since the index cannot be updated: {error:#}"));
        return ask(&index);
    }
    let scratch = disk::scratch_dir(&std::env::temp_dir())?;
    let temporary = scratch.path().join(LocalFile::RecallIndex.name());
    take_all_steps(progress, || update::step(store, &temporary))?;
    ask(&RecallIndex::at(&temporary, update::PATIENCE)?)
}

fn take_all_steps(progress: &dyn Fn(usize, usize), step: impl Fn() -> Result<usize>) -> Result<()> {
    let mut left = step()?;
    let total = left;
    while left > 0 {
        progress(total.saturating_sub(left), total);
        left = step()?;
    }
    progress(total, total);
    Ok(())
}

fn answer(
    store: &Store,
    index: &RecallIndex,
    request: &RecallRequest,
    since: Option<Time>,
) -> Result<Recollection> {
    let question = Question::new(index, &request.question)?;
    let recent = since.map(|since| index.sources_since(since)).transpose()?;
    let is_wanted = |source| recent.as_ref().is_none_or(|recent| recent.contains(&source));
    let mut ranked = Vec::new();
    for found in rank::rank(index, &question, EFFORT, is_wanted)? {
        if since.is_none() || index.passage(found.id)?.map(|passage| passage.time) >= since {
            ranked.push(found);
        }
    }
    let best = ranked.iter().take(3).map(|found| found.closeness);
    let closeness = best.max_by(|one, other| one.coverage.total_cmp(&other.coverage)).unwrap_or_default();
    debug!("the best passage has {closeness:.2?}");

    let unknown = match question.unknown_words(&request.question) {
        words if words.is_empty() => String::new(),
        words => format!(" It never mentions {}.", text::cut(&text::some_of(&words, 4), 80)),
    };
    if is_no_fit(closeness) {
        return Ok(Recollection {
            excerpts: Vec::new(),
            remark: Some(format!("Nothing in the record fits.{unknown}")),
        });
    }
    let remark =
        is_weak_fit(closeness).then(|| format!("Nothing in the record fits well.{unknown} The closest:"));
    let room = request.budget - remark.as_ref().map_or(0, |remark| remark.chars().count() + 1);
    Ok(Recollection { excerpts: choose(store, index, &ranked, since, room)?, remark })
}

fn is_no_fit(Closeness { coverage, evidence, words }: Closeness) -> bool {
    (coverage < 0.2 && evidence < 3.0) || (coverage < 0.3 && words <= 1.0)
}

fn is_weak_fit(Closeness { coverage, evidence, .. }: Closeness) -> bool {
    coverage < 0.45 && evidence < 8.0
}

/// Fills the room with the best passages and those around them.
fn choose(
    store: &Store,
    index: &RecallIndex,
    ranked: &[RankedPassage],
    since: Option<Time>,
    room: usize,
) -> Result<Vec<RecalledExcerpt>> {
    let (mut chosen, mut quoted, mut misfits) = (BTreeMap::new(), HashSet::new(), 0);
    for id in by_worth(ranked) {
        let cited = CitedPassage::read(store, index, id)?;
        let is_news =
            |cited: &CitedPassage| Some(cited.passage.time) >= since && quoted.insert(cited.passage.text());
        let Some(cited) = cited.filter(is_news) else { continue };
        chosen.insert(id, cited);
        let mut all = excerpts(&chosen, ranked);
        let excess = all.iter().map(super::text::length).sum::<usize>().saturating_sub(room);
        if excess > 0 && chosen.len() == 1 {
            let best = &mut all[0].text;
            *best = text::cut(best, best.chars().count().saturating_sub(excess));
            return Ok(all);
        }
        if excess > 0 {
            chosen.remove(&id);
            misfits += 1;
        }
        if misfits == MOST_MISFITS {
            break;
        }
    }
    Ok(excerpts(&chosen, ranked))
}

/// The passages that are worth quoting, the best one first, and then by what they and those around them scored.
fn by_worth(ranked: &[RankedPassage]) -> Vec<PassageId> {
    let Some(best) = ranked.first() else { return Vec::new() };
    let mut worth = HashMap::from([(best.id, f64::INFINITY)]);
    for found in ranked.iter().take_while(|found| found.score >= LEAST_SHARE * best.score) {
        for (distance, share) in SPREAD {
            // The power lets what follows a good passage outrank a middling one.
            *worth.entry(found.id.shifted(distance)).or_default() +=
                share * (found.score / best.score).powi(3);
        }
    }
    let mut ids: Vec<PassageId> = worth.keys().copied().collect();
    ids.sort_by(|one, other| worth[other].total_cmp(&worth[one]).then(other.cmp(one)));
    ids
}

/// Joins the passages that stand together. An excerpt ranks as the best passage in it does.
fn excerpts(chosen: &BTreeMap<PassageId, CitedPassage>, ranked: &[RankedPassage]) -> Vec<RecalledExcerpt> {
    let passages: Vec<&CitedPassage> = chosen.values().collect();
    let mut groups: Vec<&[&CitedPassage]> = passages.chunk_by(|one, next| one.goes_with(next)).collect();
    groups.sort_by_cached_key(|group| {
        let best = ranked.iter().position(|found| group.iter().any(|cited| cited.id == found.id));
        best.unwrap_or(usize::MAX)
    });
    groups.into_iter().map(RecalledExcerpt::of).collect()
}
