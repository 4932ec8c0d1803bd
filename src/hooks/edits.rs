//! Edits that agents make in the zone with their own tools.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::Hook;
use crate::format::{Agent, PathKind, ZONE_DIR, ZonePath};
use crate::os;
use crate::recorder::client::Answer;
use crate::recorder::session::Session;
use crate::zone::workdir::Scope;
use crate::zone::{Zone, remote};

impl Hook<'_> {
    pub fn guard(&self, session: &Session, path: &str) -> Answer {
        let Some(agent) = session.agent() else {
            return Answer::Nothing;
        };
        self.deny_unless(path, |owner| *owner == agent)
    }

    /// One that is no `member` may have been started by the lead, or by any teammate within its session.
    pub fn guard_subagent(&self, parent: &Session, member: Option<Agent>, path: &str) -> Answer {
        let Some(agent) = parent.agent() else {
            return Answer::Nothing;
        };
        self.deny_unless(path, |owner| match &member {
            Some(member) => owner == member,
            None => *owner == agent || (agent.is_lead() && owner.team() == agent.team()),
        })
    }

    fn deny_unless(&self, path: &str, allowed: impl Fn(&Agent) -> bool) -> Answer {
        let owned = self.in_zone(path).and_then(|path| Some((PathKind::owner(&path)?, path)));
        match owned {
            Some((owner, path)) if !allowed(&owner) => Answer::Deny(format!(
                "atwz: {path} belongs to {owner}, and only its owner edits a workstation. Ask {owner} for the \
                 change, by message or with `atwz send --to {} --subject TEXT`.",
                owner.address()
            )),
            _ => Answer::Nothing,
        }
    }

    /// Commits the edit in the agent's name, and tells it what was redacted or not saved.
    pub fn save_edit(&self, session: &Session, path: &str) -> Result<Vec<String>> {
        let (Some(agent), Some(path)) = (session.active_agent(), self.in_zone(path)) else {
            return Ok(Vec::new());
        };
        let zone = Zone::open(self.location.worktree(), self.now, Some(agent.address()))?;
        zone.transact(&Scope::Written(path), |_| Ok(()))?;
        remote::request_sync(zone.store())?;
        Ok(zone.take_notices().iter().map(|notice| format!("atwz: {notice}")).collect())
    }

    /// The file's place in the zone, whichever links and `..` parts lead to it.
    fn in_zone(&self, path: &str) -> Option<ZonePath> {
        if !path.contains(ZONE_DIR) {
            return None;
        }
        let mut real = PathBuf::new();
        for part in self.event.cwd.unwrap_or(Path::new("")).join(path).components() {
            if part == Component::ParentDir {
                real.pop();
            } else {
                real.push(part);
                real = os::real_path(&real).unwrap_or(real);
            }
        }
        ZonePath::parse(real.strip_prefix(self.location.zone_dir()).ok()?.to_str()?).ok()
    }
}
