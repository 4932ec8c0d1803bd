//! Whether a snapshot has the code that a brief misses. Only one that is in this clone, and has been looked into, counts.

use std::collections::HashSet;

use crate::format::journal::digest::EditedFile;
use crate::format::journal::fingerprint;
use crate::format::text;
use crate::format::worktree::Worktree;
use crate::store::{CodeSnapshot, CodeStore, Oid, Store};

/// How many of a worktree's newest snapshots are looked into.
const MOST_CHECKED: usize = 5;

/// The work that this checkout lacks.
pub struct MissingWork<'a> {
    /// Where it was done.
    pub place: &'a str,
    pub commit: Option<Oid>,
    pub paths: &'a [&'a str],
    /// What the journal knows of the files, and what their worktree last said of them.
    pub edited: &'a [&'a EditedFile],
    pub state: Option<&'a Worktree>,
}

impl MissingWork<'_> {
    /// The sentence for the brief, if a snapshot has any of it.
    pub fn in_a_snapshot(&self, project: &Store) -> Option<String> {
        let code = CodeStore::open(project).ok()??;
        let is_usable =
            |it: &&CodeSnapshot| it.place == self.place && it.is_mine() && code.missing_bases(it).is_empty();
        let judged = code
            .snapshots
            .iter()
            .filter(is_usable)
            .take(MOST_CHECKED)
            .map(|it| (it, self.lacking(&code, it)));
        let (snapshot, lacking) = judged.min_by_key(|(_, lacking)| lacking.len())?;
        let is_default =
            snapshot.is_latest() && project.place().ends_with(&format!("/{}", snapshot.worktree_name()));
        let id = if is_default { String::new() } else { format!(" {}", snapshot.id.short()) };
        if lacking.is_empty() {
            return Some(format!("A snapshot has that work: `atwz code restore{id}` brings it back."));
        }
        let wanted =
            self.paths.len() + usize::from(self.commit.is_some_and(|commit| !project.has_commit(commit)));
        (lacking.len() < wanted).then(|| {
            let lacking = text::one_line(&text::some_of(&lacking, 8));
            format!("`atwz code restore{id}` brings back a part of that work; no snapshot has your last {lacking}.")
        })
    }

    fn lacking(&self, code: &CodeStore, snapshot: &CodeSnapshot) -> Vec<&str> {
        let has_commit =
            |commit: Oid| snapshot.head.is_some_and(|head| code.objects().code_contains(head, commit));
        let commit = self.commit.filter(|&commit| !has_commit(commit)).map(|_| "commit");
        commit
            .into_iter()
            .chain(self.paths.iter().copied().filter(|path| !self.has_file(code, snapshot, path)))
            .collect()
    }

    fn has_file(&self, code: &CodeStore, snapshot: &CodeSnapshot, path: &str) -> bool {
        let blob = code.objects().code_file(snapshot.id, path).map(|file| file.blob);
        let noted = self.state.and_then(|state| state.uncommitted.get(path));
        let is_as_noted = noted.is_some_and(|start| {
            blob.map_or(start.is_empty(), |blob| !start.is_empty() && blob.to_string().starts_with(start))
        });
        let added = self.edited.iter().find(|file| file.path == path).map_or(&[][..], |file| &file.added);
        let content = blob.and_then(|blob| code.objects().blob(blob).ok()).unwrap_or_default();
        let lines: HashSet<u16> = text::decode(&content).lines().filter_map(fingerprint).collect();
        // The worktree's note is as new as the journal, where there is one.
        match noted {
            Some(_) => is_as_noted,
            None => !added.is_empty() && added.iter().all(|line| lines.contains(line)),
        }
    }
}
