//! `atwz show`: a checkpoint, a file, a document, a decision or a commit, now or as it was.

use anyhow::Result;
use serde::Serialize;

use super::ledger;
use super::log::Told;
use super::target::{self, Finder};
use crate::audit::{Sighting, Subject};
use crate::cli::Context;
use crate::error::refuse;
use crate::model::time::Edge;
use crate::model::{When, ZonePath, text};
use crate::store::Oid;

/// Print a checkpoint, a file, a document, a decision or a commit, now or as it was
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz show shop-api --at 2027-02-03
  atwz show 3f2a9c1")]
pub struct Args {
    /// An agent, for its checkpoint; a path in the zone; or the id of a document, decision or commit
    #[arg(value_name = "AGENT|PATH|ID")]
    subject: String,
    /// As it was at this date, time or commit
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
}

#[derive(Serialize)]
struct Shown<'a> {
    /// Its name at the time.
    path: &'a ZonePath,
    commit: Option<Oid>,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(String),
    /// Names; a folder's ends in a slash.
    Entries(Vec<String>),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let when = args.at.map(|at| context.when(&at, Edge::End)).transpose()?;
    let zone = context.zone()?;
    let history = super::history(&zone)?;
    let finder = Finder { context, zone: &zone, history: &history };
    let subject = match target::digits(&args.subject) {
        Some(digits) if finder.agent(&args.subject).is_err() => {
            return by_id(&finder, &args.subject, &digits, when);
        }
        _ => finder.subject(&args.subject)?,
    };
    print(context, &finder.sighting(&subject, when.as_ref())?)
}

fn by_id(finder: &Finder, typed: &str, digits: &str, when: Option<When>) -> Result<()> {
    let Finder { context, zone, history } = finder;
    let mut decisions = history.decisions_with_id(digits)?;
    decisions.dedup_by(|one, other| one.id == other.id);
    let documents = history.documents_with_id(digits)?;
    let commit = zone.store().find_commit(digits)?.map(|commit| commit.id);
    let commit = commit.filter(|&commit| zone.store().is_zone(commit).unwrap_or(false));
    match (&decisions[..], &documents[..], commit) {
        ([decision], [], None) => context.page(decision, |page| ledger::list(page, &decisions)),
        ([], [(_, path)], None) => {
            print(context, &finder.sighting(&Subject::Path(path.clone()), when.as_ref())?)
        }
        ([], [], Some(commit)) => {
            let told = Told::read(zone.store(), commit, true)?;
            context.page(&told, |page| told.print(page, 0))
        }
        ([], [], None) => Err(refuse(
            format!("no document, decision or commit of the zone has the id {typed}"),
            format!("look for it with `atwz search {digits}`"),
        )),
        _ => {
            let ids = decisions
                .iter()
                .map(|decision| decision.id.clone())
                .chain(documents.into_iter().map(|(id, _)| id));
            Err(target::ambiguous(typed, ids.chain(commit.map(|commit| commit.to_string()))))
        }
    }
}

fn print(context: &Context, Sighting { snapshot, path, .. }: &Sighting) -> Result<()> {
    let shown = |content| Shown { path, commit: snapshot.commit(), content };
    if let Some(file) = snapshot.read(path)? {
        return context
            .page(&shown(Content::Text(text::decode(&file).into_owned())), |page| page.file(&file));
    }
    let name = |entry: crate::store::Entry| {
        format!("{}{}", entry.path.file_name(), if entry.is_dir { "/" } else { "" })
    };
    let names: Vec<String> = snapshot.list(path)?.into_iter().map(name).collect();
    context
        .page(&shown(Content::Entries(names.clone())), |page| names.iter().for_each(|name| page.line(name)))
}
