//! Starting a client on a line of work: in which worktree, and with its own conversation or with the brief.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Asker;
use super::choice::Candidate;
use crate::clients;
use crate::error::refuse;
use crate::format::{SessionDir, worktree};
use crate::os::process;
use crate::recorder::client::Client;
use crate::recorder::launch_prompt::LaunchPrompt;
use crate::recorder::session::{Lifecycle, Sessions};
use crate::setup::install;
use crate::store::{Location, Store};
use crate::work::Work;
use crate::zone::Zone;

/// A client that cannot find a conversation says so at once.
const QUICK_FAILURE: Duration = Duration::from_secs(60);

pub struct Launch<'a> {
    pub client: Option<&'a str>,
    pub arguments: &'a [OsString],
    /// Whether to start from the brief, even where the client still has the conversation.
    pub fresh: bool,
    /// Whether to make a missing worktree without asking.
    pub makes_worktree: bool,
    /// Whether to restore another machine's snapshot of the work's code without asking.
    pub restores: bool,
}

/// A client, ready to start.
pub struct PreparedLaunch {
    client: &'static dyn Client,
    location: Location,
    /// The command that resumes the client's own conversation, and the id of that.
    resume: Option<(Command, String)>,
    fresh: Command,
}

impl PreparedLaunch {
    pub fn prepare(
        zone: &Zone,
        work: &Work,
        taken: &Candidate,
        launch: &Launch<'_>,
        asker: Option<&dyn Asker>,
    ) -> Result<Self> {
        let last_client =
            taken.session.as_ref().and_then(|session| clients::ALL.named(Some(&session.card.client)).ok());
        let client = match last_client.filter(|_| launch.client.is_none()) {
            Some(client) => client,
            None => clients::ALL.named(launch.client)?,
        };
        let card = taken.session.as_ref().map(|session| &session.card);
        let top = match super::snapshot::offer(zone, card, launch.restores, asker) {
            Some(restored) => restored,
            None => worktree_for(zone, taken, launch.makes_worktree, asker)?,
        };
        if let Err(error) = install::hook_up(zone, client, &top) {
            zone.notice(format!("the hooks are not set up, so this session is not recorded: {error:#}"));
        }
        let name = &taken.name;
        let has_team = taken.line.agent.as_ref().is_some_and(|agent| agent.team().is_some());
        let first_id = work.outline(&taken.line)?.map(|outline| outline.first.card.id).unwrap_or_default();
        let prompt = |summons: LaunchPrompt| match client.skill(&top, "reactivate-team").filter(|_| has_team)
        {
            Some(skill) => format!("{skill} {name}"),
            None if has_team && client.has_teams() => {
                format!("Run `atwz reactivate {name}` and do what it prints.")
            }
            None => summons.to_string(),
        };
        let (from_brief, resumed) = match taken.line.agent {
            Some(_) => (LaunchPrompt::Agent(name), LaunchPrompt::Resumed(name)),
            None => (LaunchPrompt::Session(&first_id), LaunchPrompt::Resumed(&first_id)),
        };
        // A client loads a project's hooks and permissions only when it starts at the top.
        let command = |summons, conversation: Option<&str>| {
            let mut command = client.launch(&prompt(summons), launch.arguments, conversation);
            command.current_dir(&top).env_remove("ATWZ_AGENT");
            command
        };
        let conversation =
            if launch.fresh { None } else { conversation_of(zone, work, taken, client, &top)? };
        let resume = conversation.map(|id| (command(resumed, Some(&id)), id));
        Ok(Self {
            client,
            location: zone.store().location().clone(),
            resume,
            fresh: command(from_brief, None),
        })
    }

    /// Hands the terminal to the client, and ends as it does. Returns only if it could not be started.
    pub fn run(mut self, note: fn(&str)) -> anyhow::Error {
        if let Some((mut resume, id)) = self.resume.take() {
            let began = Instant::now();
            if let Ok(status) = process::run_in_front(&mut resume) {
                let has_come_up = Sessions::of(&self.location)
                    .get(&id)
                    .is_some_and(|session| session.life != Lifecycle::Closed);
                if status.success()
                    || status.code().is_none()
                    || has_come_up
                    || began.elapsed() > QUICK_FAILURE
                {
                    std::process::exit(status.code().unwrap_or(1));
                }
                note(&format!(
                    "{} could not resume its conversation, so it starts from the brief",
                    self.client.title()
                ));
            }
        }
        let (error, program) = (process::exec(&mut self.fresh), self.fresh.get_program().display());
        refuse(
            format!("cannot start {program}: {error}"),
            format!("install {}, and put `{program}` on your PATH", self.client.title()),
        )
    }
}

/// The client's id of the conversation that holds the line's last steps, if it still has that here.
fn conversation_of(
    zone: &Zone,
    work: &Work,
    taken: &Candidate,
    client: &dyn Client,
    top: &Path,
) -> Result<Option<String>> {
    let Some(session) = taken.session.as_ref().filter(|it| it.card.client == client.name() && !taken.running)
    else {
        return Ok(None);
    };
    let id = SessionDir::client_id(&session.card.id);
    let folders = work.folders_of(id)?;
    let has_moved_on = folders
        .iter()
        .rfind(|folder| !folder.is_within_another())
        .is_some_and(|last| last.card.id != session.card.id);
    // A teammate's own conversation is its lead's to bring back, and a client looks for one only where it began.
    let is_there = match Sessions::of(zone.store().location()).get(id) {
        Some(local) => {
            !local.is_teammate()
                && local.worktree.as_deref().is_none_or(|began| began == top)
                && local.transcript.as_ref().is_some_and(|file| file.exists())
        }
        None if session.card.place.is_none() => crate::recorder::import::has_transcript(client, top, id),
        None => false,
    };
    Ok((is_there && !has_moved_on).then(|| id.to_owned()))
}

/// The worktree that the work was done in, or else one that has its branch, or else the caller's.
fn worktree_for(
    zone: &Zone,
    taken: &Candidate,
    makes_worktree: bool,
    asker: Option<&dyn Asker>,
) -> Result<PathBuf> {
    let (store, here) = (zone.store(), zone.store().location().worktree().to_owned());
    let Some(card) = taken.session.as_ref().map(|session| &session.card) else { return Ok(here) };
    let is_of_this_clone = card
        .place
        .as_deref()
        .is_none_or(|place| worktree::clone_of(place) == worktree::clone_of(&store.place()));
    let former = card.worktree.as_deref().filter(|_| is_of_this_clone).map(PathBuf::from);
    let worktrees = store.code_worktrees();
    let top = |worktree: &Store| worktree.location().worktree().to_owned();
    let is_same = |worktree: &&Store| Some(top(worktree)) == former || card.place == Some(worktree.place());
    let has_branch = |worktree: &&Store| card.branch.is_some() && worktree.code_branch() == card.branch;
    if let Some(found) = worktrees
        .iter()
        .filter(is_same)
        .chain(worktrees.iter().filter(has_branch))
        .max_by_key(|it| (has_branch(it), is_same(it)))
    {
        return Ok(top(found));
    }
    let was_linked = card.place.as_deref().is_some_and(|place| !place.ends_with("/main"))
        || (is_of_this_clone && former.is_some());
    let Some(branch) = card.branch.as_deref().filter(|branch| was_linked && store.can_check_out(branch))
    else {
        return Ok(here);
    };
    let root = store.location().project_root();
    let beside = root.with_file_name(format!(
        "{}-{}",
        root.file_name().unwrap_or_default().to_string_lossy(),
        branch.replace('/', "-")
    ));
    let dir = former.filter(|former| !former.exists()).unwrap_or(beside);
    let question = format!("Its worktree is missing. Make {} on the branch `{branch}`?", dir.display());
    if makes_worktree || asker.map_or(Ok(false), |asker| asker.confirm(&question))? {
        store.add_worktree_on(&dir, branch)?;
        return Ok(crate::os::real_path(&dir)?);
    }
    if asker.is_none() {
        zone.notice(format!(
            "its worktree is missing, so it starts here; --worktree would make {} on the branch `{branch}`",
            dir.display()
        ));
    }
    Ok(here)
}

/// Opens a tmux window in which `atwz reactivate NAME --launch` runs.
pub fn in_tmux_window(dir: &Path, name: &str, flags: &[OsString]) -> Result<()> {
    let mut path = OsString::from("PATH=");
    path.push(std::env::var_os("PATH").unwrap_or_default());
    let mut tmux = Command::new("tmux");
    // tmux expands formats in a window's name and folder.
    let (title, dir) = (name.replace('#', "##"), dir.to_string_lossy().replace('#', "##"));
    tmux.args(["new-window", "-d", "-n", &title, "-c", &dir, "-e"])
        .arg(path)
        .arg("--")
        .arg(std::env::current_exe()?);
    let output = tmux.args(["reactivate", name, "--launch"]).args(flags).output()?;
    anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
