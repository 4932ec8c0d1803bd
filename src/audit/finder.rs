//! Telling what an argument names: an agent, a path or a document, of today or of the past.

use anyhow::{Result, bail};

use super::{History, PastFile, Subject};
use crate::caller::Caller;
use crate::error::ErrorKind;
use crate::format::id::{self, Fit};
use crate::format::{Agent, When, WorkFile, ZonePath};
use crate::work::LineOfWork;
use crate::zone::Zone;
use crate::zone::workdir::Scope;

/// The shortest prefix that is taken for an id.
const SHORTEST_ID: usize = 4;

pub struct Finder<'a> {
    pub caller: &'a Caller,
    pub zone: &'a Zone,
    pub history: History<'a>,
}

/// The argument in lower case, if it could be the start of an id.
pub fn digits(typed: &str) -> Option<String> {
    id::digits(typed).filter(|digits| digits.len() >= SHORTEST_ID)
}

impl<'a> Finder<'a> {
    pub fn open(caller: &'a Caller, zone: &'a Zone) -> Result<Self> {
        Ok(Self { caller, zone, history: History::of(caller, zone)? })
    }

    /// An agent, even one whose workstation has been removed.
    pub fn agent(&self, typed: &str) -> Result<Agent> {
        self.zone.find(typed).or_else(|unknown| self.history.former_agent(typed)?.ok_or(unknown))
    }

    /// What `otherwise` makes of the argument or, failing that, the line of work of the session that it names.
    pub fn or_session(&self, typed: &str, otherwise: Result<Subject>) -> Result<Subject> {
        otherwise.or_else(|unknown| Ok(Subject::Line(self.line(typed)?.ok_or(unknown)?)))
    }

    pub fn line(&self, typed: &str) -> Result<Option<LineOfWork>> {
        if typed.len() < SHORTEST_ID {
            return Ok(None);
        }
        self.history
            .with_work(|work| work.session_named(typed)?.map(|session| work.line_of(&session)).transpose())
    }

    /// An agent if one has that name, else a path, else a document's id.
    pub fn subject(&self, typed: &str) -> Result<Subject> {
        let path = self.caller.path(self.zone, typed);
        let looks_like_path = typed.contains(['/', '.']);
        if let Some(path) = path.as_ref().ok().filter(|_| typed.contains('.') || typed.ends_with('/'))
            && let Some(path) = self.history.trace(path)?
        {
            return Ok(Subject::Path(path));
        }
        let no_agent = match self.agent(typed) {
            Ok(agent) => return Ok(Subject::Agent(agent)),
            Err(no_agent) => no_agent,
        };
        if let Ok(path) = &path
            && let Some(path) = self.history.trace(path)?
        {
            return Ok(Subject::Path(path));
        }
        let documents = digits(typed).map(|digits| self.history.documents_with_id(&digits)).transpose()?;
        let documents = documents.unwrap_or_default();
        match id::pick(documents, ("document", typed), |_| Some(Fit::Part), |(id, _)| id.clone())? {
            Some((_, path)) => Ok(Subject::Path(path)),
            None if !looks_like_path => Err(no_agent),
            None => Err(self.never_saved(&path?, typed)),
        }
    }

    fn never_saved(&self, path: &ZonePath, typed: &str) -> anyhow::Error {
        let location = self.zone.store().location();
        let hint = if location.zone_dir().join(path.as_str()).exists() {
            "save it with `atwz save`".to_owned()
        } else if self.caller.dir().join(typed).exists() {
            format!("for a file of code, run `atwz why {}`", shlex::try_quote(typed).unwrap_or_default())
        } else {
            "`atwz show _agent_team_work_zone` lists the zone, and `atwz status` its agents".to_owned()
        };
        ErrorKind::NotFound.refuse(format!("the zone has never held {path}, and has no such agent"), hint)
    }

    /// A path, or an agent's checkpoint, as it was at `when`.
    pub fn past_file(&self, subject: &Subject, when: Option<&When>) -> Result<PastFile<'a>> {
        let path = match subject {
            Subject::Agent(agent) => agent.file(WorkFile::CHECKPOINT),
            Subject::Path(path) => path.clone(),
            Subject::Line(line) => bail!("{} is no file", line.id()),
        };
        if when.is_none() {
            self.mention_unsaved(&path)?;
        }
        self.history.past_file(&path, when)?.ok_or_else(|| {
            let (missing, name) = match subject {
                Subject::Agent(agent) => (format!("{agent} has no checkpoint"), agent.address()),
                _ => (format!("there is no {path}"), path.to_string()),
            };
            ErrorKind::NotFound.refuse(
                format!(
                    "{missing} {}",
                    when.map_or("now".to_owned(), |when| format!("at {}", crate::page::when::label(when)))
                ),
                format!(
                    "`atwz log {}` shows the times to give to --at",
                    shlex::try_quote(&name).unwrap_or_default()
                ),
            )
        })
    }

    /// These commands read the branch, which may surprise someone who has just edited the file.
    pub fn mention_unsaved(&self, path: &ZonePath) -> Result<()> {
        if self.zone.unsaved(&Scope::Paths(vec![path.clone()]))?.contains(path) {
            self.zone.notice(format!("{path} has edits that are left out until `atwz save`"));
        }
        Ok(())
    }
}
