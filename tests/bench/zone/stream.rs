//! Writes one commit after another, in atwz's format.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use gix::ObjectId;
use gix::objs::Kind;

use super::pack::{Latest, Pack};

pub struct Author {
    pub name: String,
    pub team: Option<String>,
}

pub struct Stream {
    pack: Pack,
    pub now: DateTime<Utc>,
    /// The commits written so far.
    pub commits: usize,
    /// The parents of the next commit. After a commit, that is the only one.
    pub parents: Vec<ObjectId>,
    files: HashMap<String, (String, Latest)>,
    root: Folder,
}

/// Names end in a slash if they are folders', which gives git's order.
#[derive(Default)]
struct Folder {
    entries: Vec<(String, Vec<u8>)>,
    folders: BTreeMap<String, Folder>,
    is_changed: bool,
    latest: Latest,
}

impl Folder {
    fn set(&mut self, path: &str, blob: Option<ObjectId>) {
        self.is_changed = true;
        match path.find('/') {
            Some(slash) => {
                self.folders.entry(path[..=slash].into()).or_default().set(&path[slash + 1..], blob)
            }
            None => enter(&mut self.entries, path, blob),
        }
    }

    /// `None` if it is empty.
    fn write(&mut self, pack: &mut Pack) -> Option<ObjectId> {
        self.is_changed = false;
        for (name, folder) in self.folders.iter_mut().filter(|(_, folder)| folder.is_changed) {
            enter(&mut self.entries, name, folder.write(pack));
        }
        let mut data = Vec::with_capacity(self.entries.iter().map(|(_, entry)| entry.len()).sum());
        self.entries.iter().for_each(|(_, entry)| data.extend_from_slice(entry));
        (!data.is_empty()).then(|| pack.add(Kind::Tree, data, &mut self.latest))
    }
}

fn enter(entries: &mut Vec<(String, Vec<u8>)>, name: &str, id: Option<ObjectId>) {
    let (mode, bare) = name.strip_suffix('/').map_or(("100644 ", name), |bare| ("40000 ", bare));
    let entry = id.map(|id| [mode.as_bytes(), bare.as_bytes(), b"\0", id.as_bytes()].concat());
    match (entries.binary_search_by(|(other, _)| other.as_str().cmp(name)), entry) {
        (Ok(at), Some(entry)) => entries[at].1 = entry,
        (Ok(at), None) => drop(entries.remove(at)),
        (Err(at), Some(entry)) => entries.insert(at, (name.into(), entry)),
        (Err(_), None) => {}
    }
}

impl Stream {
    pub fn new(pack: Pack, now: DateTime<Utc>) -> Self {
        Self { pack, now, commits: 0, parents: Vec::new(), files: HashMap::new(), root: Folder::default() }
    }

    /// Returns the last commit.
    pub fn finish(self) -> ObjectId {
        self.pack.finish();
        self.parents[0]
    }

    pub fn stamp(&self) -> String {
        self.now.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
    }

    pub fn read(&self, path: &str) -> &str {
        self.files.get(path).map_or("", |(content, _)| content)
    }

    pub fn write(&mut self, path: &str, content: String) {
        let (stored, latest) = self.files.entry(path.into()).or_default();
        self.root.set(path, Some(self.pack.add(Kind::Blob, content.as_bytes().into(), latest)));
        *stored = content;
    }

    pub fn append(&mut self, path: &str, text: &str) {
        self.write(path, [self.read(path), text].concat());
    }

    pub fn remove(&mut self, path: &str) {
        self.root.set(path, None);
        self.files.remove(path);
    }

    /// Moves a file, whose new content is stored as a version of the old.
    pub fn rename(&mut self, from: &str, to: &str, edit: impl FnOnce(&str) -> String) {
        let (content, mut latest) = self.files.remove(from).unwrap();
        self.root.set(from, None);
        self.root.set(to, Some(self.pack.add(Kind::Blob, edit(&content).into(), &mut latest)));
    }

    /// `trailers` are whole lines.
    pub fn commit(&mut self, author: &Author, kind: &str, summary: &str, trailers: &str) {
        let Author { name, team } = author;
        let team = team.as_ref().map(|team| format!("Atwz-Team: {team}\n")).unwrap_or_default();
        let tree = self.root.write(&mut self.pack).unwrap();
        let parents: String = self.parents.iter().map(|parent| format!("parent {parent}\n")).collect();
        let signature = format!("<bench@example.com> {} +0000", self.now.timestamp());
        let commit = format!(
            "tree {tree}\n{parents}author {name} {signature}\ncommitter bench {signature}\n\n\
             {name}: {kind}: {summary:.72}\n\n[skip ci]\n\nAtwz-Agent: {name}\n{team}Atwz-Kind: {kind}\n\
             {trailers}Atwz-Machine: bench\n"
        );
        self.parents = vec![self.pack.add(Kind::Commit, commit.into(), &mut None)];
        self.commits += 1;
    }
}
