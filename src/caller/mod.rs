//! Who asks, from where, and when.

pub mod binding;

use std::cell::RefCell;
use std::env;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result};
use chrono::{Local, SubsecRound};
use log::debug;

use crate::error::refuse;
use crate::format::time::Edge;
use crate::format::{Settings, Time, When, ZONE_DIR, ZonePath};
use crate::os::{self, machine};
use crate::recorder;
use crate::recorder::client::{Client, Clients, Shell};
use crate::recorder::session::{Process, Session, Sessions};
use crate::store::{Location, Store};
use crate::zone::{Started, Zone, adopt};

/// What every op takes. It serves one request: it holds one reading of the clock, and the zone.
pub struct Caller {
    dir: PathBuf,
    now: Time,
    agent: Option<String>,
    clients: Clients,
    /// The client's session that the request comes from.
    session: Option<(&'static dyn Client, Shell)>,
    /// Whether the client or its hook says so. A shell's environment is the same for the session's guests.
    vouched: bool,
    progress: Rc<dyn Fn(IndexProgress)>,
    zone: RefCell<Option<Rc<Zone>>>,
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether an environment variable turns something on or off, if it is set.
pub fn switch(name: &str) -> Option<bool> {
    variable(name).map(|value| !["0", "false", "off", "no"].contains(&value.to_lowercase().as_str()))
}

/// The time, to the second: `ATWZ_NOW`, or the system's.
pub fn clock() -> Result<Time> {
    let now = match env::var("ATWZ_NOW") {
        Ok(now) if !now.is_empty() => Time::parse_from_rfc3339(&now).map_err(|_| {
            refuse(
                format!("ATWZ_NOW is {now:?}, which is not an RFC 3339 time"),
                "write it as 2027-02-03T09:15:00Z",
            )
        })?,
        _ => Local::now().fixed_offset(),
    };
    Ok(now.trunc_subsecs(0))
}

impl Caller {
    /// The named agent, or else the user, in `dir`.
    pub fn new(dir: &Path, agent: Option<String>, clients: Clients) -> Result<Self> {
        let dir = os::real_path(dir).with_context(|| format!("cannot go to {}", dir.display()))?;
        let (progress, zone) = (Rc::new(|_| ()), RefCell::default());
        Ok(Self { dir, now: clock()?, agent, clients, session: None, vouched: false, progress, zone })
    }

    /// Takes the session from the environment, and the agent too if none was named.
    pub fn in_environment(self) -> Self {
        let agent = self.agent.or_else(|| variable("ATWZ_AGENT"));
        // A client that another has started inherits its variables, and it is the first that starts workers.
        let session = self.clients.0.iter().rev().find_map(|client| Some((*client, client.shell()?)));
        Self { agent, session, ..self }.signed()
    }

    /// Takes the session from an MCP call's `_meta`. A server's environment names none: it serves several.
    pub fn in_tool_call(self, meta: &serde_json::Map<String, serde_json::Value>) -> Self {
        match self.clients.0.iter().find_map(|client| Some((*client, client.mcp_session(meta)?))) {
            Some((client, key)) => self.in_session(client, &key).signed(),
            None => self.signed(),
        }
    }

    /// A hook may put a session's signature where an agent's name would stand.
    fn signed(self) -> Self {
        match self.agent.clone().as_deref().and_then(|agent| agent.strip_prefix(Session::SIGNATURE)) {
            Some(id) => {
                let client = self.clients.0[0];
                Self { agent: None, ..self }.in_session(client, id)
            }
            None => self,
        }
    }

    /// For a request that the client says is this session's.
    pub fn in_session(self, client: &'static dyn Client, id: &str) -> Self {
        Self { session: Some((client, Shell { session: id.into(), pid: None })), vouched: true, ..self }
    }

    pub fn with_progress(self, progress: impl Fn(IndexProgress) + 'static) -> Self {
        Self { progress: Rc::new(progress), ..self }
    }

    /// Lets go of the zone, and gives what it noticed on the way.
    pub fn take_notices(&self) -> Vec<String> {
        self.zone.take().map(|zone| zone.take_notices()).unwrap_or_default()
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn clients(&self) -> Clients {
        self.clients
    }

    /// Where to report on long work.
    pub fn progress(&self) -> Rc<dyn Fn(IndexProgress)> {
        self.progress.clone()
    }

    /// The zone, if this request has opened it.
    pub fn opened_zone(&self) -> Option<Rc<Zone>> {
        self.zone.borrow().clone()
    }

    /// The session that asks, whether or not anything is known of it yet.
    pub fn session(&self, location: &Location) -> Option<Session> {
        let (client, shell) = self.session.as_ref()?;
        let unknown = || Session::unseen(&shell.session, client.name());
        Some(Sessions::of(location).get(&shell.session).unwrap_or_else(unknown))
    }

    /// The process of the session's client, if it can be seen from here.
    pub fn process(&self) -> Option<Process> {
        self.session.as_ref()?.1.pid.filter(|_| !machine::is_sandboxed()).map(Process::here)
    }

    /// The guests of the session that this request may come from: they are running a command in its shell.
    pub fn suspects(&self, location: &Location) -> Vec<String> {
        let Some((_, shell)) = self.session.as_ref().filter(|_| !self.vouched) else { return Vec::new() };
        let names = Sessions::of(location).shells(&shell.session).map(|it| it.running()).unwrap_or_default();
        names.into_iter().map(|name| if name.is_empty() { "a subagent".into() } else { name }).collect()
    }

    /// The agent named by `--as` or `ATWZ_AGENT`.
    pub fn explicit_agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    /// The zone here. In a fresh clone, that is the one that came with it.
    pub fn zone(&self) -> Result<Rc<Zone>> {
        self.existing_zone(false)
    }

    /// The same, even if the clone left the branch out and it must be fetched.
    pub fn zone_or_fetched(&self) -> Result<Rc<Zone>> {
        self.existing_zone(true)
    }

    /// The same, or else an empty one if this is a repository. The record and snapshots are of use without a zone.
    pub fn zone_or_empty(&self) -> Result<Rc<Zone>> {
        self.zone_or_fetched()
            .or_else(|absent| Store::open(&self.dir)?.map_or(Err(absent), |store| self.keep(store)))
    }

    /// The zone, opened anew after a fetch, which may have brought its branch or other settings.
    pub fn reopened(&self) -> Result<Rc<Zone>> {
        let notices = self.take_notices();
        let zone = self.zone_or_fetched()?;
        notices.into_iter().for_each(|notice| zone.notice(notice));
        Ok(zone)
    }

    fn existing_zone(&self, may_fetch: bool) -> Result<Rc<Zone>> {
        if let Some(zone) = self.zone.borrow().clone() {
            return Ok(zone);
        }
        match Store::open(&self.dir)? {
            Some(store) if store.tip()?.is_some() || adopt::adopt_from_clone(&store, may_fetch)? => {
                self.keep(store)
            }
            _ => Err(Zone::absent(&self.dir)),
        }
    }

    /// A zone whose branch may not exist yet. Outside git, this makes the private repository.
    pub fn zone_or_new(&self) -> Result<Rc<Zone>> {
        self.keep(Store::open_or_create(&self.dir)?)
    }

    /// The zone here or in the repository that this was cloned from, or else a new one.
    pub fn started_zone(&self) -> Result<(Rc<Zone>, Started)> {
        let store = Store::open_or_create(&self.dir)?;
        adopt::adopt_from_clone(&store, true)?;
        let zone = self.keep(store)?;
        let started = zone.init()?;
        Ok((zone, started))
    }

    fn keep(&self, store: Store) -> Result<Rc<Zone>> {
        let session = self.agent.is_none().then(|| self.session(store.location())).flatten();
        let own = session.as_ref().and_then(Session::author);
        let suspects = if own.is_some() { self.suspects(store.location()) } else { Vec::new() };
        // A session that is not recorded has no line of work to write under.
        let plain = session.as_ref().filter(|it| own.is_none() && recorder::follows(store.location(), it));
        let plain = plain.map(|it| it.plain_line().unwrap_or(&it.key).to_owned());
        match (&self.agent, &session, &own) {
            (Some(agent), ..) => debug!("acting as {agent}, whom --as or ATWZ_AGENT names"),
            (_, Some(session), Some(agent)) => {
                debug!("acting as {agent}, the agent of session {}", session.key)
            }
            (_, Some(session), None) => debug!("acting as the user: session {} has no agent", session.key),
            (_, None, _) => debug!("acting as the user: no agent is named, and no client's session asks"),
        }
        let zone = Zone::new(store, self.now, self.agent.clone().or(own))?;
        let zone = Rc::new(zone.suspecting(suspects).in_plain_session(plain));
        self.take_notices().into_iter().for_each(|notice| zone.notice(notice));
        let location = zone.store().location();
        if let Some(client) = session.filter(|session| !session.has_hooks()).map(|it| self.clients.of(&it))
            && Zone::is_enabled(location)
            && let Some(remedy) = client.why_unhooked(location.worktree())
        {
            zone.notice(format!(
                "the hooks are not active in this session, so nothing is recorded; {remedy}"
            ));
        }
        self.zone.replace(Some(zone.clone()));
        Ok(zone)
    }

    /// The largest file that the zone takes, in bytes.
    pub fn size_limit(&self) -> u64 {
        self.zone().map_or(Settings::default().max_file_size, |zone| zone.settings().max_file_size)
    }

    /// Reads a WHEN. `edge` says which end of a bare day is meant.
    pub fn when(&self, text: &str, edge: Edge) -> Result<When> {
        When::parse(text, edge, &self.now.with_timezone(&Local))
    }

    /// Reads a path as a shell completes it from here, or as written from the zone's root.
    pub fn path(&self, zone: &Zone, typed: &str) -> Result<ZonePath> {
        let zone_dir = zone.store().location().zone_dir();
        let absolute = joined(&self.dir, typed);
        let from_root = ZonePath::parse(
            typed.strip_prefix(&format!("{ZONE_DIR}/")).unwrap_or(typed).trim_end_matches('/'),
        );
        match absolute.strip_prefix(&zone_dir).ok().map(crate::os::with_slashes).as_deref() {
            Some("") => Ok(ZonePath::root()),
            Some(inside) if from_root.is_err() || absolute.symlink_metadata().is_ok() => {
                ZonePath::parse(inside)
            }
            _ => from_root,
        }
    }
}

/// Where `typed` leads from `dir`, with no `.` or `..` part left and no link followed.
pub fn joined(dir: &Path, typed: &str) -> PathBuf {
    let mut path = dir.to_owned();
    for part in Path::new(typed).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
    }
    path
}

/// What is keeping a reader waiting.
#[derive(Clone, Copy, Debug)]
pub enum IndexProgress {
    /// Another process is updating the index.
    Waiting,
    Indexing {
        done: usize,
        total: usize,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_path_keeps_no_dots() {
        // Compared as text, since paths that differ by a `.` are equal.
        let expected = Path::new("src").join("b.rs").into_os_string();
        assert_eq!(joined(Path::new("src"), "./a/../b.rs").into_os_string(), expected);
    }
}
