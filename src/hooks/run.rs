//! Answers a client's hook. It never fails: what goes wrong is logged, for `atwz doctor` to show.

use std::io::Read;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use anyhow::{Result, anyhow};
use chrono::Utc;
use log::debug;

use super::Hook;
use crate::caller::clock;
use crate::format::Time;
use crate::hooks;
use crate::os::lock;
use crate::recorder::client::{Answer, Client, Clients, EventKind, HookOutput, Payload};
use crate::state::{Job, hook_errors};
use crate::store::Location;
use crate::worker;
use crate::zone::Zone;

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

pub fn answer(request: &HookRequest<'_>, clients: Clients, input: &mut dyn Read) -> HookOutput {
    let log = |client, error: &anyhow::Error| {
        if let Some(location) = locate(request, client, None) {
            hook_errors::log(&location, now(), "hook", error);
        }
    };
    if let Some(argument) = request.unknown {
        log(None, &anyhow!("unknown argument {argument:?}"));
    }
    let Ok(client) = clients.named(request.client).inspect_err(|error| log(None, error)) else {
        return HookOutput::default();
    };
    try_answer(request, clients, client, input)
        .inspect_err(|error| log(Some(client), error))
        .unwrap_or_default()
}

fn try_answer(
    request: &HookRequest<'_>,
    clients: Clients,
    client: &dyn Client,
    input: &mut dyn Read,
) -> Result<HookOutput> {
    let payload = Payload::parse(input)?;
    let Some(event) = client.parse_event(&payload)?.filter(|event| !hooks::is_irrelevant(event)) else {
        debug!("an event of {} needs nothing", client.title());
        return Ok(HookOutput::default());
    };
    debug!("{} from {} session {}", event.name, client.title(), event.session);
    let Some(location) = locate(request, Some(client), event.cwd) else {
        debug!("ignored: neither `atwz init` nor `atwz install` has been run in this project");
        return Ok(HookOutput::default());
    };
    let now = now();
    lock::limit_waiting(PATIENCE);
    let hook = Hook::new(clients, client, &event, &location, now);
    hook.heed_record_variable()?;
    let answer = panic::catch_unwind(AssertUnwindSafe(|| hook.answer()))
        .unwrap_or_else(|_| Err(anyhow!("atwz crashed, which is a bug")))
        .inspect_err(|error| hook_errors::log(&location, now, event.name, error));
    if matches!(event.kind, EventKind::Started(_) | EventKind::TurnEnded { .. }) {
        // The session may have made a worktree, in which the next one starts.
        for error in clients.0.iter().filter_map(|client| client.reach_worktrees(&location).err()) {
            debug!("a linked worktree stays without hooks: {error}");
        }
    }
    hook.opened_zone().map_or_else(|| Job::start_workers(&location), worker::start_due_jobs);
    let mut output = client.render_answer(&payload, answer.unwrap_or(Answer::Nothing));
    let remarks = hook.remarks.take();
    if !remarks.is_empty() {
        output.json["systemMessage"] = remarks.join("\n").into();
    }
    Ok(output)
}

/// The session's project comes before its current folder, which may be in a submodule or outside.
fn locate(request: &HookRequest<'_>, client: Option<&dyn Client>, cwd: Option<&Path>) -> Option<Location> {
    let project = client.and_then(|client| client.project());
    let dir = request.dir.or(project.as_deref()).or_else(|| cwd.filter(|cwd| cwd.is_dir()));
    let location = Location::find(dir.unwrap_or(Path::new("."))).filter(Zone::is_enabled)?;
    // The session may have moved into another worktree of that project.
    let moved = cwd.filter(|cwd| *cwd != location.worktree() && Some(*cwd) != dir).and_then(Location::find);
    Some(moved.filter(|moved| moved.state_dir() == location.state_dir()).unwrap_or(location))
}

fn now() -> Time {
    clock().unwrap_or_else(|_| Utc::now().fixed_offset())
}
