//! The files: `tmp/<project>/chats/session-<time>-<id>.jsonl` in the profile, and beside them a folder for
//! each session, with the chats of its subagents.
//!
//! Older versions wrote a chat as one JSON document, and named a project's folder by a digest of its path.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::clients::gemini::profile;
use crate::clients::jsonl::Records;
use crate::os;
use crate::recorder::client::json::BoundedValue;
use crate::recorder::client::{Header, Position, Search, json};
use crate::recorder::files;

/// In bytes. A document must be held in memory whole.
const LONGEST_DOCUMENT: u64 = 100 << 20;

pub fn records(path: &Path, from: Position) -> io::Result<Records> {
    if is_document(path) {
        Records::of(io::Cursor::new(as_log(path)?), from)
    } else {
        Records::open(path, from)
    }
}

fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// A document as today's client would have written it: a header, and a line for each message.
fn as_log(path: &Path) -> io::Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Document<'a> {
        #[serde(rename = "sessionId")]
        session: String,
        kind: Option<String>,
        #[serde(borrow)]
        messages: Vec<&'a RawValue>,
    }

    let mut bytes = Vec::new();
    if File::open(path)?.take(LONGEST_DOCUMENT + 1).read_to_end(&mut bytes)? as u64 > LONGEST_DOCUMENT {
        return Err(io::Error::other("it is one JSON document of more than 100 MiB"));
    }
    let text = json::well_formed(&bytes);
    let document: Document<'_> = serde_json::from_str(&text)?;
    let mut log = serde_json::json!({ "sessionId": document.session, "kind": document.kind }).to_string();
    for message in document.messages {
        log.push('\n');
        // JSON has line breaks only between its values.
        log.extend(message.get().lines().map(str::trim));
    }
    log.push('\n');
    Ok(log.into_bytes())
}

/// The project that a chat belongs to, if its folder says.
pub fn project_of(chat: &Path) -> Option<PathBuf> {
    chat.ancestors().skip(2).take(2).find_map(named_project)
}

fn named_project(folder: &Path) -> Option<PathBuf> {
    let root = PathBuf::from(fs::read_to_string(folder.join(".project_root")).ok()?.trim_end());
    // There the client writes it in lower case.
    if cfg!(any(target_os = "macos", windows)) {
        return Some(os::real_path(&root).unwrap_or(root));
    }
    Some(root)
}

/// The chats of the subagents of the session that `chat` is, or is a part of.
pub fn subagents(session: &str, chat: &Path) -> Vec<PathBuf> {
    let chats = chat.ancestors().find(|folder| folder.ends_with("chats")).or(chat.parent());
    let mut found = chats.map(|chats| files::children(&chats.join(session))).unwrap_or_default();
    found.sort();
    found
}

pub fn find(search: &mut Search) {
    let Some(profile) = profile() else { return };
    let digests: Vec<(String, PathBuf)> =
        search.worktrees().iter().map(|top| (digest(top), top.clone())).collect();
    for folder in files::children(&profile.join("tmp")) {
        let by_digest =
            || digests.iter().find(|(name, _)| folder.ends_with(name)).map(|(_, top)| top.clone());
        let Some(project) = named_project(&folder).or_else(by_digest) else { continue };
        if !search.may_own(&project) {
            continue;
        }
        for path in files::children(&folder.join("chats")) {
            // Resuming a document copies it to a log.
            let is_current = is_document(&path) && !path.with_extension("jsonl").exists();
            if is_current || path.extension().is_some_and(|extension| extension == "jsonl") {
                search.file(&path, || header(&path, &project));
            }
        }
    }
}

fn digest(project: &Path) -> String {
    let digest = Sha256::digest(project.to_string_lossy().as_bytes());
    digest
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 0xf])
        .filter_map(|it| char::from_digit(it.into(), 16))
        .collect()
}

fn header(path: &Path, project: &Path) -> io::Result<Option<Header>> {
    let BoundedValue(first) = records(path, Position::default())?.next()?.unwrap_or_default();
    if first["kind"] == "subagent" || path.metadata()?.len() == 0 {
        return Ok(None);
    }
    let session =
        first["sessionId"].as_str().ok_or_else(|| io::Error::other("its first record names no session"))?;
    Ok(Some(Header { session: session.into(), folder: project.into(), ..Header::default() }))
}
