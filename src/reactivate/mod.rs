//! Bringing work back: which, and what stands in the way.

mod agents;
mod choice;
mod fetch;
mod launch;
mod snapshot;
pub mod text;

use std::ffi::OsString;

use anyhow::Result;
use serde::Serialize;

use self::agents::Reactivation;
pub use self::choice::Candidate;
use self::choice::Chooser;
pub use self::launch::{Launch, PreparedLaunch};
use crate::brief::{self, spawn};
use crate::caller::{Caller, binding, variable};
use crate::error::refuse;
use crate::format::journal::Card;
use crate::format::{Agent, time};
use crate::recorder::client::{Client, Limit};
use crate::recorder::session::{Session, Sessions};
use crate::recovery::{self, rivals};
use crate::sealed::Passphrases;
use crate::setup::install;
use crate::work::Work;
use crate::zone::Zone;
use crate::zone::workdir::Scope;
use crate::{clients, teams};

/// With the skill and five spawns, a lead reads under 5,000 bytes.
const LEADS_BRIEF: Limit = Limit::Bytes(2_400);
/// How many of the lines that were not taken are named, and how many tmux windows are opened.
const MOST_LISTED: usize = 5;
const MOST_WINDOWS: usize = 12;

pub struct ReactivateRequest<'a> {
    /// An agent, a team, a session or a branch.
    pub name: Option<&'a str>,
    /// Whether only agents and teams are to be chosen from.
    pub only_agents: bool,
    pub take_over: bool,
    pub launch: Option<Launch<'a>>,
    pub passphrases: Passphrases,
    pub asker: Option<&'a dyn Asker>,
}

/// A person at a terminal.
pub trait Asker {
    /// Each candidate comes with its last words. The first is the default.
    fn pick(&self, candidates: &[(&Candidate, String)]) -> Result<usize>;
    fn confirm(&self, question: &str) -> Result<bool>;
}

#[derive(Serialize)]
pub struct AgentsBack {
    #[serde(flatten)]
    pub reactivation: Reactivation,
    /// Whether a hook will add each brief to its spawn.
    pub hooks: bool,
    /// The teammates that this session has spawned already.
    pub running: Vec<SpawnedTeammate>,
    /// The lines of work that were not taken.
    pub others: Vec<Candidate>,
    /// The brief of a session that has just become the lead.
    #[serde(skip)]
    pub own_brief: Option<String>,
    #[serde(skip)]
    pub client: &'static dyn Client,
}

#[derive(Serialize)]
pub struct SpawnedTeammate {
    pub name: Agent,
    pub receipt: bool,
}

/// A line of work that is no agent's, to carry on with.
#[derive(Serialize)]
pub struct SessionBack {
    pub session: Card,
    pub brief: String,
    /// Whether nobody has named it, and no session has joined it.
    pub offered: bool,
    /// The lines of work that were not taken.
    pub others: Vec<Candidate>,
    #[serde(skip)]
    pub name: String,
}

pub enum Reactivated {
    Here(AgentsBack),
    Session(Box<SessionBack>),
    Launch(Box<PreparedLaunch>),
}

/// An interrupted line of work, and how it comes back.
#[derive(Serialize)]
pub struct Interrupted {
    #[serde(flatten)]
    pub line: Candidate,
    pub command: String,
    /// Whether that command is now running in a tmux window.
    pub launched: bool,
}

pub fn reactivate(caller: &Caller, request: &ReactivateRequest<'_>) -> Result<Reactivated> {
    let zone = fetch::fresh_zone(caller, &request.passphrases)?;
    let own = binding::own(caller, &zone);
    let client = caller.session(zone.store().location()).map(|session| clients::ALL.of(&session));
    if let Some(client) = client.filter(|_| request.launch.is_some()) {
        return Err(refuse(
            format!("--launch starts a client, and this is {}", client.title()),
            "run it without --launch",
        ));
    }
    recovery::recover(&zone, caller.clients());
    request.name.map(|name| fetch::line_from_source_clone(&zone, name)).transpose()?;
    let tree = zone.present(&Scope::Live)?;
    let work = Work::open(&tree)?;
    let (taken, others) = choose(&zone, &work, request, own.as_ref())?;
    log::debug!("chose {}", taken.as_ref().map_or("nothing", |taken| &taken.name));
    let reactivator = Reactivator {
        caller,
        zone: &zone,
        work: &work,
        request,
        own,
        client: client.unwrap_or(clients::ALL.0[0]),
        others,
    };
    match taken {
        Some(taken) if taken.line.agent.is_none() => reactivator.of_plain_line(&taken),
        taken => reactivator.of_agents(taken.as_ref()),
    }
}

/// Every interrupted line of the user's. Inside tmux, each is launched in a window of its own.
/// `flags` are passed on to each `atwz reactivate NAME --launch`.
pub fn all(caller: &Caller, passphrases: &Passphrases, flags: &[OsString]) -> Result<Vec<Interrupted>> {
    let zone = fetch::fresh_zone(caller, passphrases)?;
    recovery::recover(&zone, caller.clients());
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let mut all = Vec::new();
    for line in Chooser::new(&zone, &work, None).interrupted()? {
        let words = ["atwz", "reactivate", &line.name, "--launch"]
            .into_iter()
            .chain(flags.iter().filter_map(|flag| flag.to_str()));
        let command = shlex::try_join(words)?;
        let window = (variable("TMUX").is_some() && all.len() < MOST_WINDOWS)
            .then(|| launch::in_tmux_window(zone.store().location().worktree(), &line.name, flags));
        if let Some(Err(error)) = &window {
            zone.notice(format!("tmux opened no window: {error:#}"));
        }
        all.push(Interrupted { line, command, launched: matches!(window, Some(Ok(()))) });
    }
    Ok(all)
}

/// The line of work to bring back, and the others that were in question.
fn choose(
    zone: &Zone,
    work: &Work,
    request: &ReactivateRequest<'_>,
    own: Option<&Session>,
) -> Result<(Option<Candidate>, Vec<Candidate>)> {
    let chooser = Chooser::new(zone, work, own);
    let named = match (request.name, own.and_then(Session::agent)) {
        (Some(name), _) => {
            match zone.find(name).is_err().then(|| chooser.on_branch(name)).transpose()?.flatten() {
                Some(on_branch) => Some(on_branch),
                None => chooser.of_line(&crate::audit::sessions::line_named(zone, work, name)?)?,
            }
        }
        (None, Some(agent)) => chooser.of_line(&work.line_of_agent(&agent)?)?,
        (None, None) => None,
    };
    if named.is_some() {
        return Ok((named, Vec::new()));
    }
    let own_line = own.map(|own| own.line(work)).transpose()?.flatten();
    let ranking = chooser.rank(|it| {
        Some(&it.line) != own_line.as_ref() && (it.line.agent.is_some() || !request.only_agents)
    })?;
    let mut others = ranking.candidates;
    let free = others.iter().take_while(|it| it.whose.is_none() && !it.running).count();
    let taken = match request.asker.filter(|_| ranking.is_unclear) {
        Some(asker) => {
            let shown = others[..free.min(9)].iter().map(|it| Ok((it, chooser.last_words(it)?)));
            Some(asker.pick(&shown.collect::<Result<Vec<_>>>()?)?)
        }
        None if free > 0 => Some(0),
        // An agent that is running is refused later, unless it is to be taken over.
        None => {
            others.iter().position(|it| it.whose.is_none() && (it.line.agent.is_some() || request.take_over))
        }
    };
    let taken = taken.map(|index| others.remove(index));
    others.truncate(MOST_LISTED);
    Ok((taken, others))
}

/// One run of `reactivate`, once it has chosen.
struct Reactivator<'a> {
    caller: &'a Caller,
    zone: &'a Zone,
    work: &'a Work<'a, 'a>,
    request: &'a ReactivateRequest<'a>,
    /// The session that asks.
    own: Option<Session>,
    client: &'static dyn Client,
    others: Vec<Candidate>,
}

impl Reactivator<'_> {
    /// Carries on with it: in a new client, in the caller's session, or by printing its brief.
    fn of_plain_line(self, taken: &Candidate) -> Result<Reactivated> {
        let zone = self.zone;
        zone.save(&Scope::Live)?;
        zone.enable()?;
        let brief = brief::brief(zone, &taken.line, brief::BUDGET)?;
        self.mention_machine(taken)?;
        if taken.running {
            zone.notice(format!("session {} is still running on this machine", taken.name));
        }
        if let Some(launch) = &self.request.launch {
            if !brief.code.is_empty() {
                zone.notice(format!("its brief says: {}", brief.code.join(" ")));
            }
            return self.launch(taken, launch);
        }
        self.hook_up_if_wanted();
        match self.own.as_ref().map(|own| (own, own.agent())) {
            Some((_, Some(agent))) => {
                zone.notice(format!("this session is {agent}, and stays in that line of work"))
            }
            Some((own, None)) => drop(Sessions::of(zone.store().location()).update(&own.key, |session| {
                session.join(taken.line.id());
                session.place_in(&own.client, None);
            })?),
            None => {}
        }
        let session = self.work.outline(&taken.line)?.map(|outline| outline.card()).unwrap_or_default();
        let offered = self.request.name.is_none() && self.own.is_none();
        Ok(Reactivated::Session(
            SessionBack {
                session,
                brief: brief.text,
                offered,
                others: self.others,
                name: taken.name.clone(),
            }
            .into(),
        ))
    }

    fn of_agents(mut self, taken: Option<&Candidate>) -> Result<Reactivated> {
        let (zone, request, location) = (self.zone, self.request, self.zone.store().location());
        let target = taken.and_then(|taken| taken.line.agent.clone());
        if request.launch.is_some() && target.is_none() {
            return Err(self.nothing_to_take());
        }
        let mut heads = Vec::from_iter(target.clone());
        // With no session to become one of them, it is only a matter of reading, so all the user's agents are briefed.
        if request.name.is_none() && request.launch.is_none() && self.own.is_none() {
            let chooser = Chooser::new(zone, self.work, None);
            heads = chooser
                .rank(|it| it.whose.is_none())?
                .candidates
                .into_iter()
                .filter_map(|it| it.line.agent)
                .collect();
            heads.sort_by_key(Agent::dir);
            self.others.retain(|other| other.line.agent.as_ref().is_none_or(|agent| !heads.contains(agent)));
        }
        let ours = self.clear_the_way(&heads)?;
        // In a fresh clone no hook has acted yet, because only this command lets them.
        let about_to_start = !Zone::is_enabled(location) && self.client.has_hooks_in(location.worktree());
        let hooks = self.own.as_ref().is_some_and(|session| session.has_hooks() || about_to_start);
        let reactivation = agents::reactivate(zone, &heads, brief::BUDGET)?;
        for returning in &reactivation.agents {
            if let Some(machine) =
                self.work.running_elsewhere(&self.work.line_of_agent(&returning.agent)?, zone.now())?
            {
                zone.notice(seems_to_run(&returning.agent.to_string(), &machine));
            }
            // No teammate's brief is printed here, and nobody's before a launch.
            if !returning.code.is_empty()
                && (request.launch.is_some() || matches!(returning.agent, Agent::Member(..)))
            {
                zone.notice(format!("{}'s brief says: {}", returning.agent, returning.code.join(" ")));
            }
        }
        if let (Some(taken), Some(launch)) = (taken, &request.launch) {
            return self.launch(taken, launch);
        }
        self.hook_up_if_wanted();
        // Asking who is back does not start another reactivation.
        if ours.is_empty() {
            let mut teams: Vec<_> = reactivation.agents.iter().filter_map(|it| it.team.as_ref()).collect();
            teams.dedup();
            teams.into_iter().try_for_each(|team| teams::begin_reactivation(zone, team))?;
        }
        let mut own_brief = None;
        if let (Some(session), Some(agent)) = (&self.own, &target) {
            let head = agent.team().map_or(agent.clone(), |team| team.lead());
            binding::bind_session(self.caller, zone, session, &head)?;
            if head.is_lead() && ours.is_empty() && (hooks || head != *agent) {
                own_brief = Some(spawn::brief_within(
                    zone,
                    &self.work.line_of_agent(&head)?,
                    LEADS_BRIEF,
                    brief::Audience::Newcomer,
                )?);
            }
        }
        let running = reactivation.agents.iter().filter_map(|returning| {
            let sessions = ours.iter().filter(|session| session.agent().as_ref() == Some(&returning.agent));
            Some(SpawnedTeammate {
                name: returning.agent.clone(),
                receipt: sessions.map(|session| session.spoke).max()?,
            })
        });
        let (running, others, client) = (running.collect(), self.others, self.client);
        Ok(Reactivated::Here(AgentsBack { running, reactivation, hooks, others, own_brief, client }))
    }

    fn launch(&self, taken: &Candidate, launch: &Launch<'_>) -> Result<Reactivated> {
        self.zone.notice(format!("carrying on with {}", taken.described(self.zone.now())));
        for other in &self.others {
            self.zone.notice(format!("not taken: {}", other.described(self.zone.now())));
        }
        Ok(Reactivated::Launch(
            PreparedLaunch::prepare(self.zone, self.work, taken, launch, self.request.asker)?.into(),
        ))
    }

    fn hook_up_if_wanted(&self) {
        let is_set_up = self.own.as_ref().is_some_and(Session::has_hooks)
            && Zone::records_every_session(self.zone.store().location());
        if !is_set_up && let Err(error) = install::hook_up_if_wanted(self.zone, self.client) {
            self.zone.notice(format!("the hooks are not set up: {error:#}"));
        }
    }

    fn mention_machine(&self, taken: &Candidate) -> Result<()> {
        if let Some(machine) = self.work.running_elsewhere(&taken.line, self.zone.now())? {
            self.zone.notice(seems_to_run(&format!("session {}", taken.name), &machine));
        }
        Ok(())
    }

    /// Deals with other sessions of these agents, and returns the teammates that the caller has spawned already.
    fn clear_the_way(&self, agents: &[Agent]) -> Result<Vec<Session>> {
        let (mut ours, mut rivals) = (Vec::new(), Vec::new());
        for agent in agents {
            let (own, others) = binding::running(self.zone, agent, self.own.as_ref());
            ours.extend(own.into_iter().filter(|session| session.is_teammate()));
            rivals.extend(others);
        }
        let name = self.request.name.map(shlex::try_quote).transpose()?;
        let launch = self.request.launch.as_ref().map(|_| "--launch");
        let again: Vec<&str> = ["atwz reactivate"].into_iter().chain(name.as_deref()).chain(launch).collect();
        rivals::refuse_rivals(self.caller, self.zone, &rivals, self.request.take_over, &again.join(" "))?;
        Ok(ours)
    }

    fn nothing_to_take(&self) -> anyhow::Error {
        let Some(first) = self.others.first() else {
            return refuse(
                "nobody works here yet",
                "start your client after `atwz install`, or a team with `atwz onboard NAME --team --role TEXT`",
            );
        };
        let listed: String =
            self.others.iter().map(|other| format!("\n  {}", other.described(self.zone.now()))).collect();
        refuse(
            format!("all the work here is running, or another person's:{listed}"),
            format!("to take one all the same, name it: `atwz reactivate {} --launch`", first.name),
        )
    }
}

impl Candidate {
    /// As in `5e551011 (main, 3h ago, interrupted): Port the ledger`. Another person's title is not quoted,
    /// since this may reach a model that has not asked for their work.
    pub fn described(&self, now: crate::format::Time) -> String {
        let facts = [
            self.whose.as_ref().map(|name| format!("{name}'s")),
            self.branch.clone(),
            Some(format!("{} ago", time::age(self.last, now))),
            self.running.then(|| "running".into()).or(self.interrupted.then(|| "interrupted".into())),
        ];
        let title = if self.whose.is_none() {
            format!(": {}", crate::format::text::cut(&self.title, 60))
        } else {
            String::new()
        };
        format!("{} ({}){title}", self.name, Vec::from_iter(facts.into_iter().flatten()).join(", "))
    }
}

/// That machine may as well be dead, so this stops nothing.
fn seems_to_run(who: &str, machine: &str) -> String {
    format!("{who} seems to be running on another machine, {machine}: it was at work there minutes ago")
}
