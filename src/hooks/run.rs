//! Answers a client's hook. It never fails: what goes wrong is logged, for `atwz doctor` to show.

use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use anyhow::{Result, anyhow};
use chrono::Utc;
use log::debug;

use super::Hook;
use crate::caller::{clock, switch, variable};
use crate::format::Time;
use crate::os::lock;
use crate::recorder::client::{Client, Clients, Reply};
use crate::state::{Job, hook_errors};
use crate::store::Location;
use crate::worker;
use crate::zone::Zone;
use crate::{hooks, recorder};

/// The longest that a hook waits for locks, in all. What it cannot write, a later one does.
const PATIENCE: std::time::Duration = std::time::Duration::from_millis(1_800);

/// It takes no `Caller`, so that an event that needs nothing costs nothing.
#[derive(Default)]
pub struct HookRequest<'a> {
    pub client: Option<&'a str>,
    pub dir: Option<&'a Path>,
    /// An argument that a later version's installer may have written.
    pub unknown: Option<&'a str>,
}

pub fn answer(request: &HookRequest<'_>, clients: Clients, input: &mut dyn Read) -> Reply {
    let client = clients.named(request.client);
    let log = |error| {
        if let Some(location) = locate(request, client.as_ref().ok().copied(), None) {
            hook_errors::log(&location, now(), "hook", error);
        }
    };
    let unknown = request.unknown.map(|argument| anyhow!("unknown argument {argument:?}"));
    unknown.iter().chain(client.as_ref().err()).for_each(log);
    let reply =
        client.as_ref().map_or(Ok(Reply::default()), |client| reply(request, clients, *client, input));
    reply.as_ref().err().into_iter().for_each(log);
    reply.unwrap_or_default()
}

fn reply(
    request: &HookRequest<'_>,
    clients: Clients,
    client: &dyn Client,
    input: &mut dyn Read,
) -> Result<Reply> {
    let payload = client.hear(input, variable)?;
    let Some(event) = payload.event()?.filter(|event| !hooks::is_irrelevant(event)) else {
        debug!("an event of {} needs nothing", client.title());
        return Ok(Reply::default());
    };
    debug!("{} from {} session {}", event.name, client.title(), event.session);
    let Some(location) = locate(request, Some(client), event.cwd) else {
        debug!("ignored: neither `atwz init` nor `atwz install` has been run in this project");
        return Ok(Reply::default());
    };
    let now = now();
    lock::limit_waiting(PATIENCE);
    if switch("ATWZ_RECORD") == Some(false) && !recorder::is_off(&location, event.session) {
        recorder::keep_off(&location, event.session)?;
    }
    let hook = Hook::new(clients, client, &event, &location, now);
    let reply = panic::catch_unwind(AssertUnwindSafe(|| payload.word(hook.answer()?)))
        .unwrap_or_else(|_| Err(anyhow!("atwz crashed, which is a bug")))
        .inspect_err(|error| hook_errors::log(&location, now, event.name, error));
    hook.opened_zone().map_or_else(|| Job::start_workers(&location), worker::start_due_jobs);
    let (reply, remarks) = (reply.unwrap_or_default(), hook.remarks.take().join("\n"));
    Ok(if remarks.is_empty() { reply } else { payload.remark(reply, &remarks) })
}

/// The session's project comes before its current folder, which may be in a submodule or outside.
fn locate(request: &HookRequest<'_>, client: Option<&dyn Client>, cwd: Option<&Path>) -> Option<Location> {
    let project = client.and_then(|client| client.project(variable));
    let dir = request.dir.or(project.as_deref()).or_else(|| cwd.filter(|cwd| cwd.is_dir()));
    let location = Location::find(dir.unwrap_or(Path::new("."))).filter(Zone::is_enabled)?;
    // The session may have moved into another worktree of that project.
    let moved = cwd.filter(|cwd| *cwd != location.worktree() && Some(*cwd) != dir).and_then(Location::find);
    Some(moved.filter(|moved| moved.state_dir() == location.state_dir()).unwrap_or(location))
}

fn now() -> Time {
    clock().unwrap_or_else(|_| Utc::now().fixed_offset())
}
