//! One agent's files, in any snapshot.

pub mod checkpoint;
pub mod decide;
pub mod decisions;
pub mod notes;
pub mod promises;
pub mod tasks;
pub mod text;

use anyhow::Result;

use crate::format::journal::Entry;
use crate::format::{Agent, Checkpoint, SessionDir, Stamp, WorkFile, ZonePath};
use crate::store::{Oid, Snapshot};
use crate::work::Work;

/// An agent's folder: its role, checkpoint, decisions and lists. This reads one as it is in some snapshot.
pub struct Workstation<'a, 's> {
    tree: &'a Snapshot<'s>,
    agent: &'a Agent,
}

/// The last checkpoint that can be read.
#[derive(Default)]
pub struct Recovered {
    pub checkpoint: Checkpoint,
    pub stamp: Option<Stamp>,
    /// Why the newest one cannot be read, if this is an earlier one or none.
    pub damage: Option<String>,
    /// The commit that holds it, if it is an earlier one.
    pub found_in: Option<Oid>,
}

impl<'a, 's> Workstation<'a, 's> {
    pub fn new(tree: &'a Snapshot<'s>, agent: &'a Agent) -> Self {
        Self { tree, agent }
    }

    /// A file's text, which is empty if there is no such file.
    pub fn text(&self, file: &str) -> Result<String> {
        Ok(self.tree.text(&self.agent.file(file))?.unwrap_or_default())
    }

    /// The last readable checkpoint, which is empty if the agent never saved one.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(self.recover()?.checkpoint)
    }

    pub fn stamp(&self) -> Result<Option<Stamp>> {
        Ok(Stamp::parse(&self.text(WorkFile::STAMP)?))
    }

    /// The checkpoint, or the one before it for as long as they are damaged.
    pub fn recover(&self) -> Result<Recovered> {
        let damage = match self.read_checkpoint() {
            Ok(recovered) => return Ok(recovered),
            Err(fault) => Some(format!("{fault:#}")),
        };
        let (store, mut agent) = (self.tree.store(), self.agent.clone());
        let mut damaged = self.tree.blob_id(&agent.file(WorkFile::CHECKPOINT))?;
        let mut next = self.tree.commit();
        while let Some(commit) = next {
            let earlier = store.snapshot(Some(commit))?;
            if !earlier.is_dir(&agent.dir())? {
                // It was promoted or renamed, or else did not exist yet.
                match self.tree.homes()?.predecessor(self.agent, &earlier.homes()?) {
                    Some(former) => agent = former.clone(),
                    None => break,
                }
            }
            let blob = earlier.blob_id(&agent.file(WorkFile::CHECKPOINT))?;
            if blob != damaged
                && let Ok(recovered) = Workstation::new(&earlier, &agent).read_checkpoint()
            {
                return Ok(Recovered { damage, found_in: Some(commit), ..recovered });
            }
            damaged = blob;
            next = store.commit(commit)?.parents.first().copied();
        }
        Ok(Recovered { damage, ..Recovered::default() })
    }

    fn read_checkpoint(&self) -> Result<Recovered> {
        let Some(file) = self.tree.read(&self.agent.file(WorkFile::CHECKPOINT))? else {
            return Ok(Recovered::default());
        };
        let (checkpoint, stamp) = (Checkpoint::read(&file)?, self.stamp().ok().flatten());
        if str::from_utf8(&file).is_err() {
            // Reading it as text is what tells the user.
            self.text(WorkFile::CHECKPOINT)?;
        }
        anyhow::ensure!(!checkpoint.is_empty() || stamp.is_none(), "it is empty");
        Ok(Recovered { checkpoint, stamp, ..Recovered::default() })
    }
}

/// The agent's last checkpoint, and who saved it. An agent that has saved none carries on from the one
/// that its line of work saved as a plain session.
pub fn last_checkpoint(work: &Work, agent: &Agent) -> Result<(Agent, Recovered)> {
    let own = Workstation::new(work.zone(), agent).recover()?;
    if own.checkpoint.is_empty()
        && own.damage.is_none()
        && let Some(earlier) = work.plain_folder(&work.line_of_agent(agent)?)?
    {
        return Workstation::new(work.zone(), &earlier).recover().map(|last| (earlier.clone(), last));
    }
    Ok((agent.clone(), own))
}

/// Moves a workstation, and a lead's whole team with it. Returns the move, for `Action::moved`.
pub fn relocate(tree: &mut Snapshot, from: &Agent, to: &Agent) -> Result<(ZonePath, ZonePath)> {
    tree.rename(&from.dir(), &to.dir())?;
    // A zone of format 1 may have an agent named `sessions`, whose folder the plain sessions share.
    if from.dir() == SessionDir::root() {
        for entry in tree.list(&to.dir())? {
            let name = entry.path.file_name();
            if SessionDir::is_month(name) || name == SessionDir::RECENT {
                tree.rename(&entry.path, &from.dir().join(name))?;
            }
        }
    }
    note_former_home(tree, from, to)?;
    Ok((from.dir(), to.dir()))
}

pub fn note_former_home(tree: &mut Snapshot, former: &Agent, agent: &Agent) -> Result<()> {
    let (homes, old) = (Workstation::new(tree, agent).text(WorkFile::FORMER_HOMES)?, former.dir());
    let homes: String = homes.lines().chain([old.as_str()]).map(|home| format!("{home}\n")).collect();
    tree.put(&agent.file(WorkFile::FORMER_HOMES), homes).map(drop)
}

/// Adds entries to a `decisions.md`.
pub fn append_entries(tree: &mut Snapshot, path: &ZonePath, entries: &[Entry]) -> Result<()> {
    tree.edit(path, |file| {
        let mut file = file.to_vec();
        entries.iter().for_each(|entry| entry.append_to(&mut file));
        file
    })
}
