use std::ffi::OsString;

use anyhow::Result;
use serde::Serialize;

use crate::cli::launch::launch;
use crate::cli::{Context, Page, Style};
use crate::clients::claude::{self, Session, SpawnCall};
use crate::error::refuse;
use crate::model::Agent;
use crate::ops::binding;
use crate::zone::{Directory, Reactivation, Returning, Zone, brief, staff};

/// In bytes. With the skill and five spawns, a lead reads under 5,000.
const LEADS_BRIEF: usize = 2_400;

/// Bring back a team or an agent
///
/// Collects what killed sessions left behind, checks out the zone, and prints how to spawn each
/// teammate. In Claude Code it makes the session the lead; run it again to see who is back.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz reactivate shop --launch")]
pub struct Args {
    /// Whom to bring back (default: the session's own team, else everyone)
    #[arg(value_name = "TEAM|AGENT")]
    name: Option<String>,
    /// Start Claude Code in the project's root, and have it bring them back
    #[arg(long)]
    launch: bool,
    /// Go on even if they are still running; the old sessions are told to stop
    #[arg(long)]
    take_over: bool,
    /// More arguments for `claude`
    #[arg(last = true, requires = "launch", value_name = "CLAUDE_ARGS")]
    client: Vec<OsString>,
}

#[derive(Serialize)]
struct Comeback {
    #[serde(flatten)]
    reactivation: Reactivation,
    /// Whether a hook will add each brief to its spawn.
    hooks: bool,
    /// The teammates that this session has spawned already.
    running: Vec<Running>,
}

#[derive(Serialize)]
struct Running {
    name: Agent,
    receipt: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone_or_fetched()?;
    let session = binding::own(context, &zone);
    if args.launch && context.session(zone.store().location()).is_some() {
        return Err(refuse(
            "--launch starts Claude Code, and this is Claude Code",
            "run it without --launch",
        ));
    }
    claude::recover(&zone);

    let heads = heads(&zone)?;
    let target = match &args.name {
        Some(name) => Some(zone.find(name)?),
        None if session.is_some() || args.launch => {
            session.as_ref().and_then(Session::agent).or(obvious(&heads))
        }
        None => None,
    };
    if target.is_none() && (session.is_some() || args.launch) {
        return Err(which(&heads));
    }
    let (mut ours, mut rivals) = (Vec::new(), Vec::new());
    for agent in target.as_ref().map_or(&heads[..], std::slice::from_ref) {
        let (own, others) = claude::running(&zone, agent, session.as_ref());
        ours.extend(own.into_iter().filter(|session| session.teammate.is_some()));
        rivals.extend(others);
    }
    let name = args.name.as_deref().map(shlex::try_quote).transpose()?;
    let again =
        ["atwz reactivate"].into_iter().chain(name.as_deref()).chain(args.launch.then_some("--launch"));
    refuse_rivals(&zone, &rivals, args.take_over, &again.collect::<Vec<_>>().join(" "))?;

    // In a fresh clone no hook has acted yet, because only this command lets them.
    let location = zone.store().location();
    let about_to_start = !Zone::is_enabled(location) && crate::ops::caller::hooks_are_installed(location);
    let hooks = session.as_ref().is_some_and(|session| session.has_hooks() || about_to_start);
    let reactivation = zone.reactivate(target.as_ref(), brief::BUDGET)?;
    if let Some(agent) = target.as_ref().filter(|_| args.launch) {
        return launch(context, &zone, agent, &args.client);
    }
    // Asking who is back does not start another reactivation.
    if ours.is_empty() {
        let mut teams: Vec<_> = reactivation.agents.iter().filter_map(|it| it.team.as_ref()).collect();
        teams.dedup();
        teams.into_iter().try_for_each(|team| staff::begin_reactivation(&zone, team))?;
    }

    let mut own_brief = None;
    if let (Some(session), Some(agent)) = (&session, &target) {
        let head = agent.team().map_or(agent.clone(), |team| team.lead());
        binding::bind_session(&zone, session, &head)?;
        if head.is_lead() && ours.is_empty() && (hooks || head != *agent) {
            own_brief = Some(claude::brief_within(&zone, &head, LEADS_BRIEF, str::len)?);
        }
    }
    let running = reactivation.agents.iter().filter_map(|returning| {
        let sessions = ours.iter().filter(|session| session.agent().as_ref() == Some(&returning.agent));
        Some(Running { name: returning.agent.clone(), receipt: sessions.map(|session| session.spoke).max()? })
    });
    let comeback = Comeback { running: running.collect(), reactivation, hooks };
    context.print(&comeback, |page| comeback.render(page, own_brief.as_deref()))
}

/// The leads and the solo agents.
fn heads(zone: &Zone) -> Result<Vec<Agent>> {
    let mut agents = Directory::read(&zone.snapshot()?)?.agents().to_vec();
    agents.retain(|agent| !matches!(agent, Agent::Member(..)));
    Ok(agents)
}

/// The only team, or the only agent.
fn obvious(heads: &[Agent]) -> Option<Agent> {
    let leads: Vec<&Agent> = heads.iter().filter(|agent| agent.is_lead()).collect();
    match (&leads[..], heads) {
        (&[only], _) | ([], [only]) => Some(only.clone()),
        _ => None,
    }
}

fn which(heads: &[Agent]) -> anyhow::Error {
    let names: Vec<&str> = heads.iter().map(|agent| agent.name().as_str()).collect();
    match names.first() {
        Some(first) => refuse(
            format!("a session can be only one of {}", names.join(", ")),
            format!("say which, as in `atwz reactivate {first}`"),
        ),
        None => refuse("nobody works here yet", "start a team with `atwz onboard NAME --team --role TEXT`"),
    }
}

/// Refuses to duplicate running sessions, unless told to take over from them.
pub fn refuse_rivals(zone: &Zone, rivals: &[Session], take_over: bool, command: &str) -> Result<()> {
    let describe = |rival: &Session| {
        let process = rival.process.as_ref()?;
        Some(format!("{} (process {} on {})", rival.agent()?, process.pid, process.host))
    };
    let mut running: Vec<String> = rivals.iter().filter_map(describe).collect();
    running.sort();
    running.dedup();
    let running = running.join(", ");
    if rivals.is_empty() {
        Ok(())
    } else if take_over {
        zone.notice(format!("took over from {running}; end those processes yourself"));
        claude::take_over(zone, rivals)
    } else {
        Err(refuse(
            format!("still running: {running}"),
            format!("go back to that session (`tmux attach`), or replace it with `{command} --take-over`"),
        ))
    }
}

impl Comeback {
    fn render(&self, page: &mut Page, own_brief: Option<&str>) {
        let agents = &self.reactivation.agents;
        let is_running = |member: &Returning| self.running.iter().any(|running| running.name == member.agent);
        if let Some(brief) = own_brief {
            page.line(brief);
        }
        let mut introduced = false;
        for returning in agents.iter().filter(|returning| !is_running(returning)) {
            if !matches!(returning.agent, Agent::Member(..)) {
                introduced = false;
                if own_brief.is_none() && self.running.is_empty() {
                    page.line(&returning.brief);
                }
                continue;
            }
            if !std::mem::replace(&mut introduced, true) {
                page.styled(Style::Heading, "Spawn each teammate with the Agent tool and these arguments.")
                    .end_line();
                page.line(match self.hooks {
                    true => "A hook adds its role and brief. Only its own message shows that it is back.",
                    false => {
                        "No hook is active: pass the text below them as its prompt. When a teammate's own\n\
                              message arrives, record that with `atwz team confirm NAME`."
                    }
                });
            }
            self.render_spawn(page, returning);
        }

        for (label, receipt) in [("Back", true), ("Spawned, but not heard from", false)] {
            let named = self.running.iter().filter(|running| running.receipt == receipt);
            list(page, label, named.map(|running| running.name.to_string()).collect());
        }
        let damaged = agents.iter().filter(|returning| returning.damage.is_some());
        list(
            page,
            "Newest checkpoint unreadable, as the brief says",
            damaged.map(|it| it.agent.to_string()).collect(),
        );
        let asleep = self.reactivation.asleep.iter().map(|member| member.agent.to_string());
        list(page, "Benched or failed, and woken only by `atwz reactivate NAME`", asleep.collect());
        if agents.is_empty() {
            page.line("Nobody works here yet: `atwz onboard NAME --role TEXT` makes a workstation.");
        }
    }

    fn render_spawn(&self, page: &mut Page, member: &Returning) {
        let json = |call: SpawnCall| serde_json::to_string(&call).unwrap_or_default();
        if self.hooks {
            return page.line(json(SpawnCall::short(member)));
        }
        let (call, prompt) = SpawnCall::whole(member);
        page.end_line();
        page.styled(Style::Heading, json(call)).end_line();
        page.line(prompt);
    }
}

fn list(page: &mut Page, label: &str, names: Vec<String>) {
    if !names.is_empty() {
        page.line(format!("{label}: {}", names.join(", ")));
    }
}
