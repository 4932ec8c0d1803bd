//! Whether the code is safe. It is, only as far as a remote has confirmed what is on disk at this moment.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::ledger::CodeLedger;
use super::take::Survey;
use super::{plain, remove, setting};
use crate::error;
use crate::store::{CodeSnapshot, CodeStore, Label, Remote, Store, WorkKind};

#[derive(Default, Serialize)]
pub struct CodeStatus {
    /// Whether snapshots are taken.
    pub on: bool,
    /// Where they go.
    pub remote: Option<String>,
    /// The work that this remote has not confirmed.
    pub unsent: Vec<String>,
    /// What snapshots lack, and what a remote has that it should not.
    pub troubles: Vec<String>,
}

/// It writes nothing, and uses no network.
pub fn status(project: &Store) -> Result<CodeStatus> {
    let remote = setting::remote(project)?;
    let mut status = CodeStatus {
        on: setting::is_on(project),
        remote: remote.as_ref().map(Remote::label),
        ..CodeStatus::default()
    };
    let looked = remote.map_or(Ok(()), |remote| status.compare(project, &remote));
    match looked.and_then(|()| remove::remotes_behind(project)) {
        Ok(behind) => status.troubles.extend(behind.iter().map(|remote| {
            format!("{} still has snapshots that were removed here; run `atwz push`", remote.label())
        })),
        Err(failure) => status.troubles.push(error::described(&failure)),
    }
    status.troubles.extend(plain::removal_advice(project));
    Ok(status)
}

impl CodeStatus {
    fn compare(&mut self, project: &Store, remote: &Remote) -> Result<()> {
        let Some(code) = CodeStore::open(project)? else {
            self.unsent.push("every worktree".into());
            return Ok(());
        };
        let (survey, ledger, mut unsent) =
            (Survey::of(&code)?, CodeLedger::read(project, remote), BTreeSet::new());
        for draft in &survey.changed {
            if survey.has_work(&code, draft.head, draft.trees)? {
                unsent.insert(described(&draft.label));
            }
        }
        let is_unsent = |it: &&CodeSnapshot| it.clone_name() == survey.clone_name && !ledger.has(it.id);
        for snapshot in code.snapshots.iter().filter(is_unsent) {
            if snapshot.loss().is_some() {
                unsent.insert(format!("what has gone from {}", described(snapshot)));
            } else if snapshot.is_latest() && survey.has_work(&code, snapshot.head, code.trees(snapshot)?)? {
                unsent.insert(described(snapshot));
            }
        }
        (self.unsent, self.troubles) = (unsent.into_iter().collect(), survey.troubles);
        Ok(())
    }
}

fn described(label: &Label) -> String {
    match (label.kind(), &label.branch) {
        (WorkKind::Stash, _) => "the stash".into(),
        (WorkKind::Branch, Some(branch)) => format!("the branch `{branch}`"),
        (_, Some(branch)) => format!("the worktree on `{branch}`"),
        (_, None) => "a detached worktree".into(),
    }
}
