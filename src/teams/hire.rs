//! New agents: solo ones, leads with their teams, and teammates.

use anyhow::Result;
use serde_json::{Value, json};

use super::names::{Taken, check_free};
use super::revival::TeamRun;
use super::{members_table, namesakes, recipe_log};
use crate::error::refuse;
use crate::format::lists::{notes, promises, tasks};
use crate::format::team::readme;
use crate::format::team::roster::{MOST_MEMBERS, MemberStatus, RosterEntry};
use crate::format::{Action, Agent, Kind, Name, PathKind, Team, Time, WorkFile, ZonePath, text};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::directory::lead_or_user;
use crate::zone::directory::roster::{self, Member, Roster};
use crate::zone::workdir::Scope;
use crate::zone::workstation::notes::required;

/// Above this many members that are awake, a lead spends more on coordination than it gains.
const ADVISED_MEMBERS: u64 = 5;
const POLICY: &str = "model_policy.json";

/// A teammate to be.
#[derive(Clone, Debug, Default)]
pub struct Hire {
    pub role: String,
    pub model: Option<String>,
    pub scope: Option<String>,
    /// The subagent definition that it is spawned from.
    pub subagent: Option<String>,
    pub plan_approval: bool,
    /// Whether it joins because the lead spawned it.
    pub by_spawn: bool,
    /// The session and reactivation in which it joins, whose first receipt is no revival.
    pub occasion: TeamRun,
}

/// Makes a workstation for a solo agent, or for a lead and its team.
pub fn onboard(zone: &Zone, name: &str, as_team: bool, role: &str) -> Result<Agent> {
    let name = Name::parse(name)?;
    let agent = match (as_team, Team::of_folder(name.as_str())) {
        (true, named) => named.unwrap_or_else(|| Team::new(name)).lead(),
        (false, _) => Agent::Solo(name),
    };
    let summary = required_role(zone, role)?;
    let scope = Scope::Paths(vec![members_table::path(), agent.dir()]);
    zone.write(&scope, |tree| {
        create(tree, &agent, role, zone.now())?;
        Ok((Action::new(&agent, Kind::Onboard, summary), ()))
    })?;
    Ok(agent)
}

/// Writes the files of a new solo agent or lead, and its row in the member table.
pub fn create(tree: &mut Snapshot, agent: &Agent, role: &str, now: Time) -> Result<()> {
    check_free(tree, agent, None)?;
    namesakes::leave_mail_behind(tree, std::slice::from_ref(agent), None)?;
    namesakes::identify(tree, agent, now)?;
    tree.put(&agent.file(WorkFile::README), readme::render(agent.name(), role))?;
    let lists = [
        (notes::FILE, "Notes"),
        (tasks::TODO, "TODO"),
        (tasks::ACTIVE, "Active jobs"),
        (tasks::COMPLETED_JOBS, "Completed jobs"),
    ];
    for (file, title) in lists {
        tree.put(&agent.file(file), format!("# {title} — {agent}\n"))?;
    }
    if let Some(team) = agent.team() {
        furnish(tree, team, now)?;
    }
    // Git keeps no empty folder, and a document written by hand needs one to go in.
    tree.put(&ZonePath::root().join(PathKind::MEETING_ROOM).join(".gitkeep"), "")?;
    members_table::set_row(tree, agent, agent)
}

/// Gives a lead's folder what makes it a team's.
pub fn furnish(tree: &mut Snapshot, team: &Team, now: Time) -> Result<()> {
    let about = format!("# Roundtable\n\nThe open documents of {team}. `atwz inbox` lists them.\n");
    tree.put(&team.roundtable().join(WorkFile::README), about)?;
    roster::rewrite(tree, team, now, |_| ())
}

/// Adds a teammate on the word of the lead or the user.
pub fn add(zone: &Zone, team: &Team, name: &str, hire: &Hire) -> Result<Member> {
    let actor = lead_or_user(zone, team, "add a teammate")?;
    let name = Name::parse(name)?;
    let summary = required_role(zone, &hire.role)?;
    let paths = vec![team.roster(), team.recipes(), team.dir().join(POLICY), team.member(name.clone()).dir()];
    zone.transact(&Scope::Paths(paths), |tx| {
        namesakes::make_way(zone, tx, &actor, &[team.member(name.clone())])?;
        let member = enrol(tx, team, name, hire, zone.now())?;
        recipe_log::amend(tx, "add-teammate", &member.agent, zone.now())?;
        warn_if_crowded(zone, tx, team)?;
        zone.commit(tx, Action::new(actor, Kind::Team, format!("add {}: {summary}", member.agent)))?;
        Ok(member)
    })
}

/// Writes a new teammate's files and its roster entry. The name of one who left needs [`super::make_way`] first.
pub fn enrol(tree: &mut Snapshot, team: &Team, name: Name, hire: &Hire, now: Time) -> Result<Member> {
    Ok(enrol_all(tree, team, &[(team.member(name), hire.clone())], now)?.remove(0))
}

/// [`enrol`] for any number, with one reading and one writing of the roster.
pub fn enrol_all(
    tree: &mut Snapshot,
    team: &Team,
    hires: &[(Agent, Hire)],
    now: Time,
) -> Result<Vec<Member>> {
    let roster = Roster::read(tree, team)?;
    let mut taken = Taken::read(tree, &team.teammates(), None)?;
    let newcomers: Vec<Agent> = hires.iter().map(|(agent, _)| agent.clone()).collect();
    newcomers.iter().try_for_each(|agent| taken.claim(agent))?;
    namesakes::leave_mail_behind(tree, &newcomers, None)?;
    let mut members = Vec::new();
    for (agent, hire) in hires {
        if roster.members.len() + members.len() >= MOST_MEMBERS {
            return Err(refuse(format!("{team} is full, at {MOST_MEMBERS} members"), "start another team"));
        }
        members.push(Member::new(agent.clone(), settle(tree, team, agent, hire, now)?));
    }
    roster::rewrite(tree, team, now, |roster| roster.admit(members.iter().map(|member| &member.entry)))?;
    Ok(members)
}

/// Writes a new teammate's files, and returns what the roster is to say of it.
fn settle(tree: &mut Snapshot, team: &Team, agent: &Agent, hire: &Hire, now: Time) -> Result<RosterEntry> {
    let name = agent.name();
    let role = tree.store().redact_text(&hire.role);
    tree.put(&agent.file(WorkFile::README), readme::render(name, &role))?;
    tree.put(
        &agent.file(WorkFile::CHECKPOINT),
        format!("# Working Context — {name}\n_Initialized at spawn._\n"),
    )?;
    for file in [tasks::TODO, tasks::COMPLETED, promises::FILE] {
        tree.put(&agent.file(file), "")?;
    }
    namesakes::identify(tree, agent, now)?;

    let mut entry = RosterEntry::new(name.as_str(), now);
    let source = match &hire.subagent {
        Some(subagent) => json!({ "type": "subagent", "subagent_name": subagent }),
        None => json!({ "type": "inline", "inline_description": readme::summary(&role) }),
    };
    entry.set("role_source", source);
    // A spawn's model is a fact, and the policy only a wish.
    let wished = policy(tree, team, "member_model")?.filter(|_| !hire.by_spawn);
    let model = hire.model.as_deref().or(wished.as_ref().and_then(Value::as_str));
    entry.set("model", model.map(|model| text::one_line(&tree.store().redact_text(model))));
    entry.set("plan_mode_gating", hire.plan_approval);
    entry.set("scope", text::one_line(&tree.store().redact_text(hire.scope.as_deref().unwrap_or_default())));
    if hire.by_spawn {
        entry.set("enrolled", "spawn");
    }
    hire.occasion.record(&mut entry);
    Ok(entry)
}

pub fn warn_if_crowded(zone: &Zone, tree: &Snapshot, team: &Team) -> Result<()> {
    let advised =
        policy(tree, team, "max_members")?.and_then(|limit| limit.as_u64()).unwrap_or(ADVISED_MEMBERS);
    let members = Roster::read(tree, team)?.members;
    let count = members.iter().filter(|member| member.status != MemberStatus::Benched).count();
    if count as u64 > advised {
        zone.notice(format!(
            "{team} has {count} members, and more than {advised} are hard to lead; `atwz team bench NAME` frees a seat"
        ));
    }
    Ok(())
}

fn required_role(zone: &Zone, role: &str) -> Result<String> {
    required(
        &zone.store().redact_text(role),
        "the role",
        "say what the agent is for, as in --role \"Owns the payment API\"",
    )
}

/// A setting of the original's `model_policy.json`, which is only ever read.
fn policy(tree: &Snapshot, team: &Team, key: &str) -> Result<Option<Value>> {
    let file = tree.text(&team.dir().join(POLICY))?.unwrap_or_default();
    Ok(serde_json::from_str::<Value>(&file).ok().and_then(|policy| policy.get(key).cloned()))
}
