//! A session, a checkpoint, a file, a document, a decision or a commit, now or as it was, and who wrote it.

pub mod text;

use anyhow::Result;
use chrono::FixedOffset;
use serde::{Serialize, Serializer};

use super::decisions::IndexedDecision;
use super::finder::{self, Finder};
use super::lines::Lines;
use super::lines::conversation::{self, Conversation};
use super::log::request::Told;
use super::{BlamedLine, LogRef, PastFile, Subject, moment};
use crate::caller::Caller;
use crate::documents::{self, Document, Rooms};
use crate::error::ErrorKind;
use crate::format::id::{self, Fit};
use crate::format::time::Edge;
use crate::format::{When, ZonePath};
use crate::recovery;
use crate::store::{Oid, Snapshot, TreeEntry};
use crate::work::Work;
use crate::zone::workdir::Scope;

/// How much of a session goes to a model, which pays for each character.
pub const TURNS_OF_A_PASSAGE: usize = 5;

/// So many characters of a session's id are taken for that before anything else is looked for.
const SESSION_ID: usize = 8;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Shown {
    Session(Box<Conversation>),
    Decision(Box<IndexedDecision>),
    Commit(Box<Told>),
    File(Box<ShownFile>),
}

#[derive(Serialize)]
pub struct ShownFile {
    /// Its name at the time.
    pub path: ZonePath,
    /// For a document asked for by id, the other fields of its header.
    #[serde(flatten)]
    header: serde_json::Map<String, serde_json::Value>,
    commit: Option<Oid>,
    #[serde(flatten)]
    pub content: Content,
    /// For such a document: its conversation, itself included, the oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thread: Vec<Document>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    Text(#[serde(serialize_with = "decoded")] Vec<u8>),
    /// Names; a folder's ends in a slash.
    Entries(Vec<String>),
}

/// What an id may belong to.
enum Identified {
    Decision(Box<IndexedDecision>),
    Document(ZonePath),
    Commit(LogRef),
}

/// `typed` is a session, an agent, a path or an id, and `at` a WHEN. A session has at most `turns`.
pub fn show(caller: &Caller, typed: &str, at: Option<&str>, turns: Option<usize>) -> Result<Shown> {
    // A session needs no index, which may have thousands of others to catch up with.
    let could_be_session =
        typed.len() >= SESSION_ID && !typed.contains('/') && caller.zone()?.find(typed).is_err();
    if could_be_session && let Some(shown) = session(caller, typed, at, turns)? {
        return Ok(shown);
    }
    in_zone(caller, typed, at).or_else(|unknown| match ErrorKind::of(&unknown) {
        ErrorKind::Ambiguous => Err(unknown),
        _ if typed.len() >= SESSION_ID => Err(unknown),
        _ => session(caller, typed, at, turns)?.ok_or(unknown),
    })
}

fn session(caller: &Caller, typed: &str, at: Option<&str>, turns: Option<usize>) -> Result<Option<Shown>> {
    let zone = caller.zone()?;
    recovery::recover(&zone, caller.clients());
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let at = at.map(|at| moment::time_of(zone.store(), &caller.when(at, Edge::Start)?)).transpose()?;
    let conversation = conversation::read(&Lines::new(&zone, &work)?, typed, at, turns)?;
    Ok(conversation.map(|conversation| Shown::Session(conversation.into())))
}

fn in_zone(caller: &Caller, typed: &str, at: Option<&str>) -> Result<Shown> {
    let when = at.map(|at| caller.when(at, Edge::End)).transpose()?;
    let (zone, local) = (caller.zone()?, *caller.now().offset());
    let finder = Finder::open(caller, &zone)?;
    let unknown = match finder::digits(typed).filter(|_| finder.agent(typed).is_err()) {
        Some(digits) => match by_id(&finder, &digits, when.as_ref())? {
            Some(shown) => return Ok(shown),
            None => ErrorKind::NotFound.refuse(
                format!("no session, document, decision or commit of the zone has the id {typed}"),
                format!("look for it with `atwz search {digits}`"),
            ),
        },
        None => match finder.subject(typed) {
            Ok(subject) => {
                if let Subject::Path(path) = &subject
                    && let Some(tree) = finder.history.with_journal(path, when.as_ref())?
                {
                    return file(&tree, path.clone(), Vec::new());
                }
                let PastFile { snapshot, path, .. } = finder.past_file(&subject, when.as_ref())?;
                return file(&snapshot, path, Vec::new());
            }
            Err(unknown) => unknown,
        },
    };
    // `inbox` lists documents that are not saved yet, and people know others by their file's name.
    let tree = match &when {
        Some(when) => finder.history.at(when)?,
        None => zone.present(&Scope::Paths(documents::room_paths(&zone)?))?,
    };
    document(&tree, documents::find(&tree, typed, local)?.ok_or(unknown)?.path, local)
}

/// Who wrote each line of a file, or of an agent's checkpoint.
pub fn blame(caller: &Caller, typed: &str, at: Option<&str>) -> Result<Vec<BlamedLine>> {
    let when = at.map(|at| caller.when(at, Edge::End)).transpose()?;
    let zone = caller.zone()?;
    let finder = Finder::open(caller, &zone)?;
    let past_file = finder.past_file(&finder.subject(typed)?, when.as_ref())?;
    if past_file.snapshot.is_dir(&past_file.path)? {
        return Err(ErrorKind::Invalid.refuse(format!("{typed} is a folder"), "name an agent or a file"));
    }
    finder.history.blame(&past_file)
}

fn by_id(finder: &Finder, digits: &str, when: Option<&When>) -> Result<Option<Shown>> {
    let (store, history) = (finder.zone.store(), &finder.history);
    let decisions = history.decisions_with_id(digits)?.into_iter();
    let documents = history.documents_with_id(digits)?.into_iter();
    let commit = store.find_commit(digits)?.filter(|commit| store.is_zone(commit.id).unwrap_or(false));
    let bearers = (decisions.map(|decision| (decision.id.clone(), Identified::Decision(decision.into()))))
        .chain(documents.map(|(id, path)| (id, Identified::Document(path))))
        .chain(commit.map(|commit| (commit.id.to_string(), Identified::Commit(LogRef::Commit(commit.id)))))
        .chain(
            history
                .entries_with_id(digits)?
                .into_iter()
                .map(|entry| (entry.id.to_string(), Identified::Commit(LogRef::Entry(entry.into())))),
        );
    let found = id::pick(bearers, ("id", digits), |_| Some(Fit::Part), |(id, _)| id.clone())?;
    let shown = found.map(|(_, bearer)| match bearer {
        Identified::Decision(decision) => Ok(Shown::Decision(decision)),
        Identified::Commit(commit) => Ok(Shown::Commit(Told::read(store, &commit, true)?.into())),
        Identified::Document(path) => {
            let PastFile { snapshot, path, .. } = finder.past_file(&Subject::Path(path), when)?;
            document(&snapshot, path, *finder.caller.now().offset())
        }
    });
    shown.transpose()
}

fn document(tree: &Snapshot, path: ZonePath, local: FixedOffset) -> Result<Shown> {
    let document = Rooms::read(tree, local)?.load(tree, path.clone())?;
    file(tree, path, documents::thread(tree, &document, local)?)
}

fn file(tree: &Snapshot, path: ZonePath, thread: Vec<Document>) -> Result<Shown> {
    let name =
        |entry: TreeEntry| format!("{}{}", entry.path.file_name(), if entry.is_dir { "/" } else { "" });
    let content = match tree.read(&path)? {
        Some(bytes) => Content::Text(bytes),
        None => Content::Entries(tree.list(&path)?.into_iter().map(name).collect()),
    };
    let document = serde_json::to_value(thread.iter().find(|document| document.path == path))?;
    let mut header = document.as_object().cloned().unwrap_or_default();
    header.shift_remove("path");
    Ok(Shown::File(ShownFile { path, header, commit: tree.commit(), content, thread }.into()))
}

fn decoded<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&crate::format::text::decode(bytes))
}
