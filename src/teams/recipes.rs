//! Saving a team's make-up, and starting another team from it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::add::{self, Joining};
use super::confirm::TeamStart;
use super::{member_table, members, onboard};
use crate::caller::{Caller, binding};
use crate::error::refuse;
use crate::format::document::file_name::{self, FileName};
use crate::format::team::readme;
use crate::format::team::recipe::{MemberProfile, Recipe};
use crate::format::{Action, Kind, Name, Team, ZonePath};
use crate::store::Snapshot;
use crate::zone::Directory;
use crate::zone::directory::roster::{Member, Roster};
use crate::zone::workdir::Scope;

/// A recipe, and where it is kept.
#[derive(Debug, Serialize)]
pub struct SavedRecipe {
    /// The file's name without its time.
    pub id: String,
    pub path: ZonePath,
    pub team: Team,
    #[serde(flatten)]
    pub recipe: Recipe,
}

/// Every team's recipes, the oldest first.
fn all(tree: &Snapshot) -> Result<Vec<SavedRecipe>> {
    let mut all = Vec::new();
    for team in Directory::read(tree)?.teams() {
        for path in members::recipe_files(tree, &team)? {
            let recipe = Recipe::parse(&tree.text(&path)?.unwrap_or_default());
            let id = file_name::slug(&FileName::parse(path.file_name()).description);
            all.push(SavedRecipe { id, path, team: team.clone(), recipe });
        }
    }
    all.sort_by(|a, b| a.path.file_name().cmp(b.path.file_name()));
    Ok(all)
}

pub fn list(caller: &Caller) -> Result<Vec<SavedRecipe>> {
    all(&caller.zone()?.present(&Scope::Live)?)
}

/// Saves a team's members as a recipe. With no team given, it is the one called `name`, or else the caller's.
pub fn save(
    caller: &Caller,
    name: Option<&str>,
    team: Option<&str>,
    task: Option<&str>,
) -> Result<SavedRecipe> {
    let zone = &*caller.zone()?;
    let team = &zone.team(team.or(name)).or_else(|_| zone.team(team))?;
    let actor = zone.lead_or_user(team, "save a recipe")?;
    let name = file_name::slug(&zone.store().redact_text(name.unwrap_or(team.slug().as_str())));
    let path = team.recipes().child(&format!("{}_{name}.md", zone.now().format("%Y%m%d_%H%M")))?;
    let saved = zone.write(&Scope::Paths(vec![team.roster(), team.teammates(), team.recipes()]), |tree| {
        let mut members = Vec::new();
        for Member { agent, model, scope, subagent, plan_approval, .. } in Roster::read(tree, team)?.members {
            let (name, role) = (agent.name().to_string(), super::role(tree, &agent)?);
            members.push(MemberProfile { name, role, model, scope, subagent, plan_approval });
        }
        if members.is_empty() {
            return Err(refuse(
                format!("{team} has no members to save"),
                format!("add one: `atwz team add {team} NAME --role TEXT`"),
            ));
        }
        let task = match task {
            Some(task) => zone.store().redact_text(task),
            None => readme::summary(&super::role(tree, &team.lead())?),
        };
        let recipe = Recipe { task, members };
        tree.put(&path, recipe.render(team.slug().as_str(), zone.now()))?;
        Ok((Action::new(actor, Kind::Recipe, format!("save {name}")), recipe))
    })?;
    Ok(SavedRecipe { id: name, path, team: team.clone(), recipe: saved.value })
}

/// Gives a team the recipe's members that it lacks, starting the team if it does not exist.
/// `shop-api` becomes `blog-api` in the team `blog`.
pub fn apply(caller: &Caller, word: &str, team: &str) -> Result<Roster> {
    let zone = &*caller.zone()?;
    let team = Team::named(Name::parse(team)?);
    let teams = Directory::read(&zone.snapshot()?)?.teams();
    let actor =
        if teams.contains(&team) { zone.lead_or_user(&team, "apply a recipe")? } else { zone.actor()? };
    let paths = teams.iter().map(Team::recipes).chain([team.roster(), member_table::path()]).collect();
    zone.transact(&Scope::Paths(paths), |tree| {
        let SavedRecipe { id, path, team: source, recipe } = find(tree, word)?;
        if recipe.members.is_empty() {
            return Err(refuse(
                format!("{path} names no members in a form that atwz reads"),
                "give each a section `## Teammate: NAME` with a line `- Role: TEXT`, or use `atwz team add`",
            ));
        }
        if !tree.is_dir(&team.dir())? {
            let role = if recipe.task.is_empty() { format!("Leads {team}.") } else { recipe.task };
            onboard::create(tree, &team.lead(), &role, zone.now())?;
        }
        let mut present: BTreeSet<Name> =
            Roster::read(tree, &team)?.members.iter().map(|member| member.agent.name().clone()).collect();
        let mut missing = Vec::new();
        for profile in recipe.members {
            let name = Name::parse(&profile.name.replace(' ', "-"))
                .map_err(|error| error.context(path.to_string()))?;
            let name = format!("{}-{}", team.slug(), source.role_of(&name).unwrap_or(name.as_str()));
            if present.insert(Name::parse(&name)?) {
                missing.push(MemberProfile { name, ..profile });
            }
        }
        let run = TeamStart::now(zone.store(), &team, binding::id(caller, zone).as_deref());
        Joining { team: &team, actor: &actor, run, by_spawn: false }.add_all(zone, tree, &missing)?;
        add::warn_if_crowded(zone, tree, &team)?;
        zone.commit(tree, Action::new(actor, Kind::Recipe, format!("apply {id} to {team}")))?;
        Roster::read(tree, &team)
    })
}

/// The newest recipe of that name, file name or path; else the newest of the team so named.
fn find(tree: &Snapshot, word: &str) -> Result<SavedRecipe> {
    let mut all = all(tree)?;
    let by_name = |saved: &SavedRecipe| {
        let file = saved.path.file_name();
        saved.id == file_name::slug(word)
            || word.ends_with(saved.path.as_str())
            || [file, file.trim_end_matches(".md")].contains(&word)
    };
    let by_team = |saved: &SavedRecipe| saved.team.slug().matches(word) || saved.team.to_string() == word;
    let index = all.iter().rposition(by_name).or_else(|| all.iter().rposition(by_team));
    let index = index.ok_or_else(|| {
        refuse(format!("there is no recipe {word:?}"), "see them with `atwz team recipe list`")
    })?;
    Ok(all.swap_remove(index))
}
