//! `atwz show`: a checkpoint, a file, a document, a decision or a commit, now or as it was.

use anyhow::Result;
use serde::Serialize;

use crate::audit::{Sighting, Subject};
use crate::cli::ledger;
use crate::cli::told::Told;
use crate::cli::{Context, Page, Style};
use crate::error::refuse;
use crate::model::time::Edge;
use crate::model::{When, ZonePath, text};
use crate::ops::target::{self, Finder};
use crate::store::{Entry, Oid, Snapshot};
use crate::zone::Scope;
use crate::zone::mail::{self, Letter, Mail};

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
    #[serde(flatten)]
    subject: About<'a>,
    commit: Option<Oid>,
    #[serde(flatten)]
    content: Content,
    /// For a document asked for by id: its conversation, itself included, the oldest first.
    #[serde(skip_serializing_if = "<[Letter]>::is_empty")]
    thread: &'a [Letter],
}

/// Either way there is a `path`: the name at the time.
#[derive(Serialize)]
#[serde(untagged)]
enum About<'a> {
    Document(&'a Letter),
    Other { path: &'a ZonePath },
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
    let history = context.history(&zone)?;
    let finder = Finder { context, zone: &zone, history: &history };
    let typed = args.subject.as_str();
    let unknown = match target::digits(typed).filter(|_| finder.agent(typed).is_err()) {
        Some(digits) if by_id(context, &finder, &digits, when.as_ref())? => return Ok(()),
        Some(digits) => refuse(
            format!("no document, decision or commit of the zone has the id {typed}"),
            format!("look for it with `atwz search {digits}`"),
        ),
        None => match finder.subject(typed) {
            Ok(subject) => {
                let Sighting { snapshot, path, .. } = finder.sighting(&subject, when.as_ref())?;
                return print(context, &snapshot, &path, &[]);
            }
            Err(unknown) => unknown,
        },
    };
    // `inbox` lists documents that are not saved yet, and people know others by their file's name.
    let tree = match &when {
        Some(when) => history.at(when)?,
        None => zone.present(&Scope::Paths(mail::rooms(&zone)?))?,
    };
    let letter = mail::find(&tree, typed, *context.now().offset())?.ok_or(unknown)?;
    print_document(context, &tree, &letter.path)
}

/// Prints what has this id, if anything has.
fn by_id(context: &Context, finder: &Finder, digits: &str, when: Option<&When>) -> Result<bool> {
    let Finder { zone, history, .. } = finder;
    let mut decisions = history.decisions_with_id(digits)?;
    decisions.dedup_by(|one, other| one.id == other.id);
    let documents = history.documents_with_id(digits)?;
    let commit = zone.store().find_commit(digits)?.map(|commit| commit.id);
    let commit = commit.filter(|&commit| zone.store().is_zone(commit).unwrap_or(false));
    match (&decisions[..], &documents[..], commit) {
        ([], [], None) => return Ok(false),
        ([decision], [], None) => context.page(decision, |page| ledger::list(page, &decisions))?,
        ([], [(_, path)], None) => {
            let Sighting { snapshot, path, .. } = finder.sighting(&Subject::Path(path.clone()), when)?;
            print_document(context, &snapshot, &path)?;
        }
        ([], [], Some(commit)) => {
            let told = Told::read(zone.store(), commit, true)?;
            context.page(&told, |page| told.print(page, 0))?;
        }
        _ => {
            let ids = decisions.iter().map(|decision| decision.id.clone());
            let ids =
                ids.chain(documents.into_iter().map(|(id, _)| id)).chain(commit.iter().map(Oid::to_string));
            return Err(target::ambiguous(digits, ids));
        }
    }
    Ok(true)
}

fn print_document(context: &Context, tree: &Snapshot, path: &ZonePath) -> Result<()> {
    let local = *context.now().offset();
    let letter = Mail::read(tree, local)?.load(tree, path.clone())?;
    print(context, tree, path, &mail::thread(tree, &letter, local)?)
}

fn print(context: &Context, tree: &Snapshot, path: &ZonePath, thread: &[Letter]) -> Result<()> {
    let shown = |content| {
        let subject =
            thread.iter().find(|letter| letter.path == *path).map_or(About::Other { path }, About::Document);
        Shown { subject, commit: tree.commit(), content, thread }
    };
    if let Some(file) = tree.read(path)? {
        return context.page(&shown(Content::Text(text::decode(&file).into_owned())), |page| {
            page.file(&file);
            print_thread(page, path, thread);
        });
    }
    let name = |entry: Entry| format!("{}{}", entry.path.file_name(), if entry.is_dir { "/" } else { "" });
    let names: Vec<String> = tree.list(path)?.into_iter().map(name).collect();
    context
        .page(&shown(Content::Entries(names.clone())), |page| names.iter().for_each(|name| page.line(name)))
}

/// A line for each document of the conversation, and the text of those that came after `shown`.
fn print_thread(page: &mut Page, shown: &ZonePath, thread: &[Letter]) {
    if thread.len() < 2 {
        return;
    }
    page.text("\n").styled(Style::Heading, "Thread").end_line();
    let mut is_later = false;
    for letter in thread {
        page.styled(Style::Id, text::abbreviate(&letter.id)).text(" ").styled(Style::Agent, &letter.from);
        page.styled(Style::Dim, format!("  {} {}: ", letter.kind, letter.status));
        page.text(text::one_line(&letter.subject)).line(if letter.path == *shown { " (above)" } else { "" });
        if is_later {
            letter.body.trim().lines().for_each(|line| page.line(format!("  {line}").trim_end()));
        }
        is_later |= letter.path == *shown;
    }
}
