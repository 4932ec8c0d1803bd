//! The files in which Claude Code keeps a running team. They are only read, and any may be missing.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::transcript::Opening;
use super::{Claude, names};
use crate::format::Agent;
use crate::recorder::client::{ClientTeam, Event, FirstMessage, ListedTeammate, TeamPlace, Teams};
use crate::recorder::files::{children, json};
use crate::recorder::session::{Process, Session};

/// What the client notes beside an in-process agent's transcript.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    name: String,
    task_kind: String,
    model: Option<String>,
    custom_agent_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    name: String,
    lead_session_id: String,
    lead_process: LeadProcess,
    members: Vec<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeadProcess {
    pid: i32,
    proc_start: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    name: String,
    model: Option<String>,
    agent_type: Option<String>,
    tmux_pane_id: String,
    cwd: PathBuf,
}

/// A message that waits for its recipient's turn to end.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Queued {
    from: String,
    text: String,
    read: bool,
}

/// The arguments of the Agent tool.
#[derive(Serialize)]
struct SpawnCall<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subagent_type: Option<&'a str>,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<String>,
}

impl Config {
    fn all(transcript: &Path) -> impl Iterator<Item = Self> {
        let folders = teams_folder(transcript).map(|teams| children(&teams)).unwrap_or_default();
        folders.into_iter().filter_map(|folder| json(&folder.join("config.json")))
    }

    fn lead(&self) -> Process {
        Process::recorded(self.lead_process.pid, self.lead_process.proc_start.clone())
    }

    fn teammates(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.name != names::LEAD)
    }
}

impl Teams for Claude {
    fn has_teams(&self) -> bool {
        true
    }

    fn name_of(&self, agent: &Agent) -> String {
        names::name_of(agent)
    }

    fn first_message(&self, transcript: &Path) -> Option<FirstMessage> {
        let opening = Opening::read(transcript)?;
        let meta = json::<Meta>(&transcript.with_extension("meta.json"));
        let meta = meta.filter(|meta| meta.task_kind == "in_process_teammate");
        Some(FirstMessage {
            place: opening.teammate.map(|(name, team)| TeamPlace { name, team }),
            prompt: opening.prompt,
            teammate: meta.map(|meta| ListedTeammate {
                name: meta.name,
                model: meta.model,
                kind: meta.custom_agent_type,
            }),
        })
    }

    /// A tmux teammate starts before its transcript exists. Until then its pane is the only sign.
    fn presume(&self, event: &Event<'_>) -> Option<TeamPlace> {
        let pane = event.pane.as_ref()?;
        let mut found = Config::all(event.transcript.as_deref()?)
            .filter(|team| team.lead().is_running())
            .filter_map(|team| {
                let here = |cwd: &Path| event.cwd.is_none_or(|own| own.starts_with(cwd));
                let member = team.teammates().find(|it| it.tmux_pane_id == *pane && here(&it.cwd))?;
                Some(TeamPlace { name: member.name.clone(), team: team.name.clone() })
            });
        found.next().filter(|_| found.next().is_none())
    }

    fn teams(&self, transcript: &Path) -> Vec<ClientTeam> {
        let teammate = |it: &Member| ListedTeammate {
            name: it.name.clone(),
            model: it.model.clone(),
            kind: it.agent_type.clone(),
        };
        let team = |team: Config| ClientTeam {
            teammates: team.teammates().map(teammate).collect(),
            lead_process: team.lead(),
            lead_transcript: transcript.with_file_name(format!("{}.jsonl", team.lead_session_id)),
            lead: team.lead_session_id,
            name: team.name,
        };
        Config::all(transcript).map(team).collect()
    }

    /// A team is named after the first session of its lead's process.
    fn team_of(&self, lead: &Session) -> Option<String> {
        lead.client_team
            .clone()
            .or_else(|| Some(format!("session-{}", lead.id().get(..8).unwrap_or(lead.id()))))
    }

    fn conversation(&self, place: &TeamPlace, lead: &Path) -> Option<(String, PathBuf)> {
        let stem = |path: &Path| Some(path.file_stem()?.to_str()?.to_owned());
        let in_process = transcripts(&lead.with_extension("").join("subagents")).find_map(|path| {
            let id = stem(&path)?.strip_prefix("agent-")?.to_owned();
            (names::teammate_in_id(&id) == Some(&place.name))
                .then_some((Session::key_of_teammate(&stem(lead)?, &id), path))
        });
        in_process.or_else(|| {
            let mut sessions = transcripts(lead.parent()?);
            let path = sessions
                .find(|path| self.first_message(path).is_some_and(|it| it.place.as_ref() == Some(place)))?;
            Some((stem(&path)?, path))
        })
    }

    fn transcript_within(&self, id: &str, lead: &Path) -> Option<PathBuf> {
        Some(lead.with_extension("").join("subagents").join(format!("agent-{id}.jsonl")))
    }

    fn subagent_name(&self, id: &str, lead: &Path) -> Option<String> {
        let meta: Meta = json(&self.transcript_within(id, lead)?.with_extension("meta.json"))?;
        Some(meta.name).filter(|name| !name.is_empty())
    }

    fn second_name(&self, name: &str, team: &ClientTeam) -> Option<String> {
        let is_free =
            |name: &String| team.teammates.iter().all(|teammate| !teammate.name.eq_ignore_ascii_case(name));
        (2..).map(|number| format!("{name}-{number}")).find(is_free)
    }

    fn unread(&self, lead: &Session, recipient: &Agent) -> Vec<(String, String)> {
        let inbox = || {
            let team = teams_folder(lead.transcript.as_ref()?)?.join(self.team_of(lead)?);
            json::<Vec<Queued>>(&team.join(format!("inboxes/{}.json", self.name_of(recipient))))
        };
        let is_notice = |message: &Queued| message.text.starts_with("{\"type\":");
        inbox()
            .into_iter()
            .flatten()
            .filter(|it| !it.read && !is_notice(it))
            .map(|it| (it.from, it.text))
            .collect()
    }

    fn spawn_call(
        &self,
        agent: &Agent,
        model: Option<&str>,
        subagent_type: Option<&str>,
        prompt: Option<String>,
    ) -> String {
        let name = &self.name_of(agent);
        let (model, description) = (model.and_then(names::model_family), format!("Resume {name}"));
        serde_json::to_string(&SpawnCall { name, model, subagent_type, description, prompt })
            .unwrap_or_default()
    }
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
