//! Edits that agents make in the zone with their own tools.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::Hook;
use crate::format::{Agent, PathKind, ZonePath};
use crate::os;
use crate::recorder::client::Answer;
use crate::recorder::session::Session;
use crate::zone::workdir::Scope;
use crate::zone::{Zone, remote};

impl Hook<'_> {
    pub fn guard(&self, session: &Session, path: &ZonePath) -> Answer {
        let Some(agent) = session.agent() else {
            return Answer::Nothing;
        };
        self.deny_unless(path, |owner| *owner == agent)
    }

    /// One that is no `member` may have been started by the lead, or by any teammate within its session.
    pub fn guard_subagent(&self, parent: &Session, member: Option<Agent>, path: &ZonePath) -> Answer {
        let Some(agent) = parent.agent() else {
            return Answer::Nothing;
        };
        self.deny_unless(path, |owner| match &member {
            Some(member) => owner == member,
            None => *owner == agent || (agent.is_lead() && owner.team() == agent.team()),
        })
    }

    fn deny_unless(&self, path: &ZonePath, allowed: impl Fn(&Agent) -> bool) -> Answer {
        match PathKind::owner(path) {
            Some(owner) if !allowed(&owner) => Answer::Deny(format!(
                "atwz: {path} belongs to {owner}, and only its owner edits a workstation. Ask {owner} for the \
                 change, by message or with `atwz send --to {} --subject TEXT`.",
                owner.address()
            )),
            _ => Answer::Nothing,
        }
    }

    /// Commits the edit in the agent's name, and tells it what was redacted or not saved.
    pub fn save_edit(&self, session: &Session, path: ZonePath) -> Result<Vec<String>> {
        let Some(agent) = session.active_agent() else {
            return Ok(Vec::new());
        };
        let zone = Zone::open(self.location.worktree(), self.now, Some(agent.address()))?;
        zone.transact(&Scope::Written(path), |_| Ok(()))?;
        remote::request_sync(zone.store())?;
        Ok(zone.take_notices().iter().map(|notice| format!("atwz: {notice}")).collect())
    }

    /// The file's place in the zone, if it has one.
    pub fn in_zone(&self, path: &str) -> Option<ZonePath> {
        let real = self.real_path(path);
        ZonePath::parse(&os::with_slashes(real.strip_prefix(self.location.zone_dir()).ok()?)).ok()
    }

    /// Where a tool's path leads, through links and `..` parts, and in the letter case that the disk has.
    /// The file need not exist.
    pub fn real_path(&self, path: &str) -> PathBuf {
        let mut real = PathBuf::new();
        for part in self.event.cwd.unwrap_or(Path::new("")).join(path).components() {
            match part {
                Component::ParentDir => {
                    real.pop();
                }
                Component::Normal(name) => {
                    real.push(name);
                    real = os::real_path(&real).unwrap_or(real);
                }
                start => real.push(start),
            }
        }
        real
    }
}
