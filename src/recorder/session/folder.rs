//! The folder of session files. Readers take no lock, since a file is always replaced whole.
//!
//! A closed session is put away in a folder below, so that listing the others costs the same for ever.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Session;
use super::guests::GuestCommands;
use crate::error::ErrorKind;
use crate::format::Agent;
use crate::os::disk::{self, Durability, Replacement};
use crate::os::{self, lock};
use crate::recorder::files;
use crate::state::LocalFile;
use crate::store::Location;

const PUT_AWAY: &str = "closed";
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Sessions(PathBuf);

impl Sessions {
    pub fn of(location: &Location) -> Self {
        Self(location.file(LocalFile::Sessions))
    }

    pub fn get(&self, key: &str) -> Option<Session> {
        self.places(key).ok()?.iter().find_map(|file| files::json(file))
    }

    /// All that have not been put away.
    pub fn all(&self) -> Vec<Session> {
        let mut files = files::children(&self.0);
        files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        files.sort();
        files.iter().filter_map(|file| files::json(file)).collect()
    }

    /// Those that have, read one by one. There may be thousands.
    pub fn closed(&self) -> impl Iterator<Item = Session> {
        let entries = fs::read_dir(self.0.join(PUT_AWAY)).into_iter().flatten().flatten();
        entries.filter_map(|entry| files::json(&entry.path()))
    }

    /// The running sessions of `agent` and, if it has a team, of all that team.
    pub fn running_with(&self, agent: &Agent) -> Vec<Session> {
        let related =
            |other: Agent| other == *agent || (agent.team().is_some() && other.team() == agent.team());
        let mut sessions = self.all();
        sessions.retain(|session| session.agent().is_some_and(related) && session.is_running());
        sessions
    }

    /// Changes a session, or starts one, and returns it. Hooks of parallel tool calls take turns here.
    pub fn update(&self, key: &str, change: impl FnOnce(&mut Session)) -> Result<Session> {
        let [file, put_away] = self.places(key)?;
        let write = || -> Result<Session> {
            let _lock = self.lock()?;
            let before = self.get(key);
            let mut session = before.clone().unwrap_or_else(|| Session::unseen(key, ""));
            change(&mut session);
            if before.as_ref() != Some(&session) {
                Replacement::exclusive(&file, 0o666)?
                    .finish(&serde_json::to_vec(&session)?, Durability::Unsynced)?;
                disk::remove(&put_away)?;
            }
            Ok(session)
        };
        write().with_context(|| format!("cannot write {}", file.display()))
    }

    /// Unless it has changed meanwhile. The next change brings it back.
    pub fn put_away(&self, session: &Session) -> Result<()> {
        let ([file, put_away], _lock) = (self.places(&session.key)?, self.lock()?);
        if files::json::<Session>(&file).as_ref() == Some(session) {
            fs::create_dir_all(self.0.join(PUT_AWAY))?;
            disk::rename(file, put_away)?;
        }
        Ok(())
    }

    /// Keeps sessions bound to an agent that was renamed or promoted.
    pub fn follow(&self, old: &Agent, new: &Agent) -> Result<()> {
        self.rebind(self.all().into_iter(), old, new)
    }

    pub fn rebind(&self, sessions: impl Iterator<Item = Session>, old: &Agent, new: &Agent) -> Result<()> {
        for session in sessions.filter(|session| session.agent().as_ref() == Some(old)) {
            self.update(&session.key, |session| session.follow_agent(new))?;
        }
        Ok(())
    }

    pub fn forget(&self, key: &str) -> Result<()> {
        self.shells(key)?.clear();
        Ok(self.places(key)?.iter().try_for_each(|file| disk::remove(file))?)
    }

    pub fn shells(&self, id: &str) -> Result<GuestCommands> {
        self.places(id)?;
        Ok(GuestCommands(self.0.join("shells").join(format!("{id}.d"))))
    }

    fn lock(&self) -> Result<File> {
        os::create_private_dir(&self.0)?;
        lock::wait_for(os::handle_of(&self.0)?, PATIENCE)?.ok_or_else(|| {
            ErrorKind::Busy.refuse(
                "another atwz holds the lock on the sessions",
                "try again, or end that process if it is stopped",
            )
        })
    }

    fn places(&self, key: &str) -> Result<[PathBuf; 2]> {
        let plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        ensure!(plain && (1..=200).contains(&key.len()), "{key:?} is not a session id");
        let name = format!("{key}.json");
        Ok([self.0.join(&name), self.0.join(PUT_AWAY).join(name)])
    }
}
