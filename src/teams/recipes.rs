//! Saving a team's make-up, and starting another team from it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::hire::{self, Hire};
use super::recipe_log::files;
use super::{TeamRun, members_table, namesakes};
use crate::error::refuse;
use crate::format::document::file_name;
use crate::format::team::readme;
use crate::format::team::recipe::{Recipe, Seat};
use crate::format::{Action, Agent, Kind, Name, Team, ZonePath};
use crate::store::Snapshot;
use crate::zone::directory::lead_or_user;
use crate::zone::directory::roster::{Member, Roster};
use crate::zone::workdir::Scope;
use crate::zone::{Directory, Zone};

/// A recipe, and where it is kept.
#[derive(Debug, Serialize)]
pub struct Kept {
    /// The file's name without its time.
    pub id: String,
    pub path: ZonePath,
    pub team: Team,
    #[serde(flatten)]
    pub recipe: Recipe,
}

/// Every team's recipes, the oldest first.
pub fn all(tree: &Snapshot) -> Result<Vec<Kept>> {
    let mut all = Vec::new();
    for team in Directory::read(tree)?.teams() {
        for path in files(tree, &team)? {
            let recipe = Recipe::parse(&tree.text(&path)?.unwrap_or_default());
            all.push(Kept { id: id(&path), path, team: team.clone(), recipe });
        }
    }
    all.sort_by(|a, b| a.path.file_name().cmp(b.path.file_name()));
    Ok(all)
}

pub fn save(zone: &Zone, team: &Team, name: Option<&str>, task: Option<&str>) -> Result<Kept> {
    let actor = lead_or_user(zone, team, "save a recipe")?;
    let name = file_name::slug(&zone.store().redact_text(name.unwrap_or(team.slug().as_str())));
    let path = team.recipes().child(&format!("{}_{name}.md", zone.now().format("%Y%m%d_%H%M")))?;
    let saved = zone.write(&Scope::Paths(vec![team.roster(), team.teammates(), team.recipes()]), |tree| {
        let mut seats = Vec::new();
        for Member { agent, model, scope, subagent, plan_approval, .. } in Roster::read(tree, team)?.members {
            let (name, role) = (agent.name().to_string(), super::role(tree, &agent)?);
            seats.push(Seat { name, role, model, scope, subagent, plan_approval });
        }
        if seats.is_empty() {
            return Err(refuse(
                format!("{team} has no members to save"),
                format!("add one: `atwz team add {team} NAME --role TEXT`"),
            ));
        }
        let task = match task {
            Some(task) => zone.store().redact_text(task),
            None => readme::summary(&super::role(tree, &team.lead())?),
        };
        let recipe = Recipe { task, seats };
        tree.put(&path, recipe.render(team.slug().as_str(), zone.now()))?;
        Ok((Action::new(actor, Kind::Recipe, format!("save {name}")), recipe))
    })?;
    Ok(Kept { id: name, path, team: team.clone(), recipe: saved.value })
}

/// Gives a team the recipe's members that it lacks, starting the team if it does not exist.
/// `shop-api` becomes `blog-api` in the team `blog`.
pub fn apply(zone: &Zone, word: &str, team: &str, session: Option<&str>) -> Result<Roster> {
    let name = Name::parse(team)?;
    let team = Team::of_folder(name.as_str()).unwrap_or_else(|| Team::new(name));
    let teams = Directory::read(&zone.snapshot()?)?.teams();
    let actor =
        if teams.contains(&team) { lead_or_user(zone, &team, "apply a recipe")? } else { zone.actor()? };
    let paths = teams.iter().map(Team::recipes).chain([team.roster(), members_table::path()]).collect();
    zone.transact(&Scope::Paths(paths), |tree| {
        let Kept { id, path, team: source, recipe } = find(tree, word)?;
        if recipe.seats.is_empty() {
            return Err(refuse(
                format!("{path} names no members in a form that atwz reads"),
                "give each a section `## Teammate: NAME` with a line `- Role: TEXT`, or use `atwz team add`",
            ));
        }
        if !tree.is_dir(&team.dir())? {
            let role = if recipe.task.is_empty() { format!("Leads {team}.") } else { recipe.task };
            hire::create(tree, &team.lead(), &role, zone.now())?;
        }
        let occasion = TeamRun::now(zone.store(), &team, session);
        let mut seated: BTreeSet<Agent> =
            Roster::read(tree, &team)?.members.into_iter().map(|member| member.agent).collect();
        let mut hires = Vec::new();
        for Seat { name, role, model, scope, subagent, plan_approval } in recipe.seats {
            let name =
                Name::parse(&name.replace(' ', "-")).map_err(|error| error.context(path.to_string()))?;
            let name =
                Name::parse(&format!("{}-{}", team.slug(), source.role_of(&name).unwrap_or(name.as_str())))?;
            let (agent, occasion) = (team.member(name), occasion.clone());
            if seated.insert(agent.clone()) {
                let hire = Hire { role, model, scope, subagent, plan_approval, by_spawn: false, occasion };
                hires.push((agent, hire));
            }
        }
        let newcomers: Vec<Agent> = hires.iter().map(|(agent, _)| agent.clone()).collect();
        namesakes::make_way(zone, tree, &actor, &newcomers)?;
        hire::enrol_all(tree, &team, &hires, zone.now())?;
        hire::warn_if_crowded(zone, tree, &team)?;
        zone.commit(tree, Action::new(actor, Kind::Recipe, format!("apply {id} to {team}")))?;
        Roster::read(tree, &team)
    })
}

/// The newest recipe of that name, file name or path; else the newest of the team so named.
fn find(tree: &Snapshot, word: &str) -> Result<Kept> {
    let mut all = all(tree)?;
    let by_name = |kept: &Kept| {
        let file = kept.path.file_name();
        kept.id == file_name::slug(word)
            || word.ends_with(kept.path.as_str())
            || [file, file.trim_end_matches(".md")].contains(&word)
    };
    let by_team = |kept: &Kept| kept.team.slug().matches(word) || kept.team.to_string() == word;
    let index = all.iter().rposition(by_name).or_else(|| all.iter().rposition(by_team));
    let index = index.ok_or_else(|| {
        refuse(format!("there is no recipe {word:?}"), "see them with `atwz team recipe list`")
    })?;
    Ok(all.swap_remove(index))
}

fn id(path: &ZonePath) -> String {
    file_name::slug(&file_name::FileName::parse(path.file_name()).description)
}
