//! The files in which Claude Code keeps a running team. They are only read, and any may be missing.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::process::Process;
use super::transcript::Opening;
use crate::model::{Agent, text};

/// What teammates call their lead.
pub const LEAD: &str = "team-lead";

/// The name in an in-process teammate's id, `a<name>-<16 hex>`. A subagent's id has none.
pub fn teammate_in_id(id: &str) -> Option<&str> {
    let (name, serial) = id.strip_prefix('a')?.rsplit_once('-')?;
    (serial.len() == 16 && serial.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

/// The transcript of the in-process teammate `id`, given its lead's.
pub fn transcript_of(id: &str, lead: &Path) -> PathBuf {
    lead.with_extension("").join("subagents").join(format!("agent-{id}.jsonl"))
}

/// What the client notes beside an in-process agent's transcript.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    task_kind: String,
    pub model: Option<String>,
    pub custom_agent_type: Option<String>,
}

impl Meta {
    /// `None` unless the transcript is a teammate's.
    pub fn of_teammate(transcript: &Path) -> Option<Self> {
        json::<Self>(&transcript.with_extension("meta.json"))
            .filter(|meta| meta.task_kind == "in_process_teammate")
    }
}

/// The client's own team, which lasts as long as its lead's process.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClientTeam {
    pub name: String,
    pub lead_session_id: String,
    lead_process: LeadProcess,
    members: Vec<Teammate>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeadProcess {
    pid: i32,
    proc_start: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Teammate {
    pub name: String,
    pub model: Option<String>,
    pub agent_type: Option<String>,
    pub tmux_pane_id: String,
    pub cwd: PathBuf,
}

/// A message that waits for its recipient's turn to end.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Queued {
    pub from: String,
    pub text: String,
    read: bool,
}

impl ClientTeam {
    /// Every team in the profile that holds this session's transcript.
    pub fn all(transcript: &Path) -> Vec<Self> {
        let folders = teams_folder(transcript).map(|teams| children(&teams)).unwrap_or_default();
        folders.iter().filter_map(|folder| json(&folder.join("config.json"))).collect()
    }

    pub fn lead(&self) -> Process {
        Process::recorded(self.lead_process.pid, self.lead_process.proc_start.clone())
    }

    pub fn teammates(&self) -> impl Iterator<Item = &Teammate> {
        self.members.iter().filter(|member| member.name != LEAD)
    }

    /// The session id, agent id and transcript of a teammate, found from the lead's transcript.
    pub fn conversation(&self, name: &str, lead: &Path) -> Option<(String, Option<String>, PathBuf)> {
        let stem = |path: &Path| Some(path.file_stem()?.to_str()?.to_owned());
        let in_process = transcripts(&lead.with_extension("").join("subagents")).find_map(|path| {
            let id = stem(&path)?.strip_prefix("agent-")?.to_owned();
            (teammate_in_id(&id) == Some(name)).then_some((stem(lead)?, Some(id), path))
        });
        let wanted = Some((name.to_owned(), self.name.clone()));
        in_process.or_else(|| {
            let mut sessions = transcripts(lead.parent()?);
            let path =
                sessions.find(|path| Opening::read(path).is_some_and(|first| first.teammate == wanted))?;
            Some((stem(&path)?, None, path))
        })
    }
}

/// The messages that still wait for `recipient` in the client's team `team`.
pub fn queue(transcript: &Path, team: &str, recipient: &str) -> Vec<Queued> {
    let inbox =
        teams_folder(transcript).map(|teams| teams.join(team).join(format!("inboxes/{recipient}.json")));
    let messages: Vec<Queued> = inbox.and_then(|inbox| json(&inbox)).unwrap_or_default();
    messages.into_iter().filter(|message| !message.read).collect()
}

/// A session's transcript is `<profile>/projects/<project>/<session>.jsonl`.
fn teams_folder(transcript: &Path) -> Option<PathBuf> {
    Some(transcript.ancestors().nth(3)?.join("teams"))
}

/// Newest first.
fn transcripts(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut files = children(folder);
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort_by_cached_key(|file| file.metadata().and_then(|file| file.modified()).ok());
    files.into_iter().rev()
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// The name of the client's team, if this session was the first of its process.
pub fn team_of_session(id: &str) -> String {
    format!("session-{}", id.get(..8).unwrap_or(id))
}

/// The agent's name in a team of the client, which takes only ASCII letters, digits, `-` and `_`.
pub fn name_of(agent: &Agent) -> String {
    let name = agent.name().as_str();
    let plain: String = name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c)).collect();
    match agent {
        Agent::Lead(_) => LEAD.into(),
        _ if plain == name && !name.starts_with('_') => plain,
        _ => format!("member-{}", text::abbreviate(&text::short_id(&[name]))),
    }
}

/// The Agent tool takes a model's family, and a roster may hold its full id.
pub fn model_family(model: &str) -> Option<&'static str> {
    ["opus", "sonnet", "haiku", "fable"].into_iter().find(|family| model.to_lowercase().contains(family))
}
