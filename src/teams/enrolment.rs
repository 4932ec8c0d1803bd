//! Puts the teammates that a client spawns on a roster, and keeps their standing there true.

use anyhow::Result;

use super::add::Joining;
use super::confirm::{self, Confirmation, TeamStart};
use super::{onboard, rename};
use crate::error::ErrorKind;
use crate::format::team::recipe::MemberProfile;
use crate::format::team::roster::MemberStatus;
use crate::format::{Action, Agent, Kind, Name, Team, Time, text};
use crate::recorder::client::Client;
use crate::recorder::session::{Displaced, RosterUpdate, Session, Sessions};
use crate::store::{Snapshot, Transaction};
use crate::zone::directory::roster::{Member, Roster};
use crate::zone::workdir::Scope;
use crate::zone::{Directory, Zone};

/// How many of the numbered names that no team has a project's new team tries.
const NAMESAKES: usize = 100;

/// What a teammate was spawned as.
pub struct Role {
    pub prompt: String,
    pub model: Option<String>,
    pub subagent_type: Option<String>,
}

/// The member that `lead` means by spawning `name`.
///
/// An unbound session means the only member of that name whose team is not running elsewhere. Names such
/// as `reviewer` recur by chance, so a session with work of its own means no member that a spawn enrolled.
pub fn member_meant(
    zone: &Zone,
    client: &dyn Client,
    tree: &Snapshot,
    lead: &Session,
    name: &str,
) -> Result<Option<Member>> {
    let name = lead.asked_for(name);
    let teams = match lead.agent() {
        Some(_) => {
            lead.active_agent().filter(Agent::is_lead).and_then(|it| it.team().cloned()).into_iter().collect()
        }
        None => Directory::read(tree)?.teams(),
    };
    let mut found = Vec::new();
    for team in teams {
        let members = Roster::read(tree, &team)?.members;
        let exact = members.iter().find(|member| client.name_of(&member.agent).eq_ignore_ascii_case(name));
        let prefixed = || {
            members
                .iter()
                .find(|it| it.enrolled_by_spawn && it.agent.name().matches(&with_prefix(&team, name)))
        };
        let Some(member) = exact.or_else(prefixed) else { continue };
        let is_by_chance = member.enrolled_by_spawn && lead.plain_line().is_some();
        if lead.home.is_some() || !(is_by_chance || is_running(zone, &team)) {
            found.push(member.clone());
        }
    }
    Ok(if found.len() == 1 { found.pop() } else { None })
}

/// Finds or enrols the teammate `name` of `lead`, and binds the lead to its team.
///
/// A stranger is enrolled only if its role is known.
pub fn admit(
    zone: &Zone,
    client: &dyn Client,
    lead: &Session,
    name: &str,
    role: Option<Role>,
) -> Result<Option<Agent>> {
    let agent = match (member_meant(zone, client, &zone.snapshot()?, lead, name)?, role) {
        (Some(member), _) => member.agent,
        (None, Some(role)) if lead.displaced == Displaced::No => enrol(zone, client, &lead.key, name, role)?,
        _ => return Ok(None),
    };
    if let Some(team) = agent.team() {
        Sessions::of(zone.store().location())
            .update(&lead.key, |lead| lead.bind(&team.lead(), zone.now(), client))?;
    }
    Ok(Some(agent))
}

/// Binds a teammate's session to its workstation, as part of its lead's run.
pub fn bind(
    zone: &Zone,
    client: &dyn Client,
    lead: &str,
    teammate: &Session,
    agent: &Agent,
) -> Result<Session> {
    let sessions = Sessions::of(zone.store().location());
    let run = sessions.get(lead).and_then(|lead| lead.run.clone());
    sessions.update(&teammate.key, |session| {
        session.bind(agent, zone.now(), client);
        session.join_run(run);
    })
}

/// Parallel spawns meet under the store's lock, so they agree on one team and one entry each.
fn enrol(zone: &Zone, client: &dyn Client, lead: &str, name: &str, role: Role) -> Result<Agent> {
    let sessions = Sessions::of(zone.store().location());
    zone.transact(&Scope::Live, |tx| {
        let lead = sessions.get(lead).unwrap_or_default();
        if let Some(member) = member_meant(zone, client, tx, &lead, name)? {
            return Ok(member.agent);
        }
        let team = team_of(zone, client, tx, &lead)?;
        let run = TeamStart::now(zone.store(), &team, Some(lead.run_id()));
        let joining = Joining { team: &team, actor: &team.lead().into(), run, by_spawn: true };
        let profile = MemberProfile {
            name: Name::parse(name)?.to_string(),
            role: role.prompt,
            model: role.model,
            subagent: role.subagent_type.filter(|kind| kind != "general-purpose"),
            ..MemberProfile::default()
        };
        // The client allows names that the zone has given to someone else, so the team's prefix may be needed.
        let prefixed = MemberProfile { name: with_prefix(&team, name), ..profile.clone() };
        let agent = joining
            .add_all(zone, tx, &[profile])
            .or_else(|_| joining.add_all(zone, tx, &[prefixed]))?
            .remove(0);
        zone.commit(tx, Action::new(team.lead(), Kind::Team, format!("add {agent}, as spawned")))?;
        tx.publish()?;
        if let Some(solo) = lead.agent().filter(|agent| !agent.is_lead()) {
            sessions.follow(&solo, &team.lead())?;
        }
        sessions.update(&lead.key, |lead| lead.bind(&team.lead(), zone.now(), client))?;
        Ok(agent)
    })
}

/// The team that a session leads. A solo agent is promoted, and an unbound session gets a new one,
/// named after the project: an earlier team is another line of work.
fn team_of(zone: &Zone, client: &dyn Client, tx: &mut Transaction, lead: &Session) -> Result<Team> {
    match lead.agent() {
        Some(Agent::Lead(team) | Agent::Member(team, _)) => return Ok(team),
        Some(solo @ Agent::Solo(_)) => {
            let action = rename::promote_in(tx, &solo, zone.now())?;
            zone.commit(tx, action)?;
            return Ok(Team::new(solo.name().clone()));
        }
        Some(Agent::Person(..)) | None => {}
    }
    let project = zone.store().location().project_root().file_name().unwrap_or_default().to_string_lossy();
    let words: Vec<&str> =
        project.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = text::fold(&words.join("_")).chars().take(40).collect();
    let slug = Some(slug.trim_end_matches("_team")).filter(|slug| !slug.is_empty()).unwrap_or("project");
    let existing = Directory::read(tx)?.teams();
    for number in 1..=existing.len() + NAMESAKES {
        let team =
            Team::new(Name::parse(&if number == 1 { slug.into() } else { format!("{slug}{number}") })?);
        if !existing.contains(&team)
            && onboard::create(tx, &team.lead(), &format!("Leads the work on {project}"), zone.now()).is_ok()
        {
            zone.commit(
                tx,
                Action::new(team.lead(), Kind::Onboard, format!("a team formed in {}", client.title())),
            )?;
            return Ok(team);
        }
    }
    anyhow::bail!("cannot make a team named after {project}")
}

fn is_running(zone: &Zone, team: &Team) -> bool {
    !Sessions::of(zone.store().location()).running_with(&team.lead()).is_empty()
}

fn with_prefix(team: &Team, name: &str) -> String {
    format!("{}-{name}", team.slug())
}

/// Tells the roster of `errand`. If the store is busy, the session keeps it for later.
pub fn report(zone: &Zone, teammate: &Session, errand: RosterUpdate) -> Result<()> {
    run_errands(
        zone,
        &Sessions::of(zone.store().location()).update(&teammate.key, |it| it.add_errand(errand))?,
    )
}

pub fn run_errands(zone: &Zone, session: &Session) -> Result<()> {
    let Some(agent) = session.active_agent().filter(|_| !session.errands.is_empty()) else {
        return Ok(());
    };
    let done = session.errands.iter().try_for_each(|errand| match errand {
        RosterUpdate::Receipt => receipt(zone, &agent, session.run_id()),
        RosterUpdate::Bench => bench(zone, &agent),
        RosterUpdate::Wake => wake(zone, &agent),
    });
    if done.as_ref().err().map(ErrorKind::of) != Some(ErrorKind::Busy) {
        Sessions::of(zone.store().location())
            .update(&session.key, |it| it.finish_errands(&session.errands))?;
    }
    done
}

/// Records the teammate's own message as the proof that it is up.
fn receipt(zone: &Zone, teammate: &Agent, run: &str) -> Result<()> {
    change(zone, teammate, |tree, member, team| {
        let run = TeamStart::now(zone.store(), team, Some(run));
        let revived = Roster::edit_entry(tree, teammate, zone.now(), |entry| {
            confirm::record_return(entry, Confirmation::Receipt, &run, zone.now())
        })?;
        let summary = format!("receipt: {} is {}", member.agent, if revived { "back" } else { "up" });
        Ok(Action::new(&member.agent, Kind::Team, summary))
    })
}

/// Benches a teammate that has shut down, if a spawn was all that put it on the roster.
fn bench(zone: &Zone, teammate: &Agent) -> Result<()> {
    change(zone, teammate, |tree, member, team| {
        if member.enrolled_by_spawn && member.status.is_awake() {
            Roster::edit_entry(tree, teammate, zone.now(), |entry| {
                entry.bench(Some("shut down by the lead"), zone.now())
            })?;
        }
        Ok(Action::new(team.lead(), Kind::Team, format!("bench {}: shut down", member.agent)))
    })
}

/// Takes a teammate that runs again off the bench.
pub fn wake(zone: &Zone, teammate: &Agent) -> Result<()> {
    change(zone, teammate, |tree, member, team| {
        if member.status == MemberStatus::Benched {
            Roster::edit_entry(tree, teammate, zone.now(), |entry| entry.set_status(MemberStatus::Active))?;
        }
        Ok(Action::new(team.lead(), Kind::Team, format!("wake {}", member.agent)))
    })
}

/// Commits nothing if the roster stays as it is, or if the teammate has been removed from it.
fn change(
    zone: &Zone,
    teammate: &Agent,
    edit: impl FnOnce(&mut Snapshot, &Member, &Team) -> Result<Action>,
) -> Result<()> {
    let Some(team) = teammate.team() else {
        return Ok(());
    };
    zone.transact(&Scope::Paths(vec![team.roster()]), |tx| {
        if let Some(member) = Roster::read(tx, team)?.member(teammate) {
            let action = edit(tx, member, team)?;
            zone.commit(tx, action)?;
        }
        Ok(())
    })
}

/// When a teammate joined, or last came back.
pub fn joined(tree: &Snapshot, agent: &Agent) -> Result<Option<Time>> {
    Ok(super::member(tree, agent)?.and_then(|member| member.spawned_at))
}
