//! Our part of Claude Code's settings: hooks, permissions and the Agent Teams switch.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Plan, Project, Scope, json, original};
use crate::clients::claude::plugin;
use crate::error::refuse;

type Settings = Map<String, Value>;

const AGENT_TEAMS: &str = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS";

/// Commands that run without a prompt. Those that reach a remote, delete, rewind, or write outside
/// the zone are absent on purpose.
#[rustfmt::skip]
const EVERYDAY_COMMANDS: &[&str] = &[
    "archetype", "archive", "blame", "brief", "checkpoint", "decide", "diff", "handoff", "inbox", "log",
    "mark", "note", "onboard", "promise", "promote", "reactivate", "reassign", "reply", "rule", "save", "search",
    "send", "show", "status", "task", "team", "use", "why",
];

/// No wildcard precedes a subcommand, since `push` could hide in it.
fn permissions() -> Vec<Value> {
    let commands = EVERYDAY_COMMANDS.iter().map(|command| format!("Bash(atwz {command} *)").into());
    commands.chain([json!("Edit(/_agent_team_work_zone/**)")]).collect()
}

pub fn read(project: &Project, scope: Scope) -> Result<Settings> {
    let file = scope.settings_file();
    json::parse(&project.read(file)?.unwrap_or_default(), file)
}

pub fn has_hooks(project: &Project, scope: Scope) -> Result<bool> {
    Ok(!events_with(&read(project, scope)?, is_ours).is_empty())
}

/// The events that have a hook whose command passes `test`.
pub fn events_with(settings: &Settings, test: fn(&str) -> bool) -> Vec<String> {
    let events = settings.get("hooks").and_then(Value::as_object).into_iter().flatten();
    events
        .filter(|(_, groups)| {
            items(groups).flat_map(|group| items(&group["hooks"])).any(|hook| test(command(hook)))
        })
        .map(|(event, _)| event.clone())
        .collect()
}

/// Also true of a command that the user adapted, say to give the program's full path.
pub fn is_ours(command: &str) -> bool {
    let words: Vec<_> = command.split([' ', ';', '"', '\'']).filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| pair[1] == "hook" && pair[0].rsplit('/').next() == Some("atwz"))
}

pub fn install(project: &Project, scope: Scope, switch: bool, plan: &mut Plan) -> Result<()> {
    let file = scope.settings_file();
    let content = project.read(file)?;
    let current = read(project, scope)?;
    if events_with(&current, is_ours).is_empty() {
        plan.back_up(project, file, content.as_deref())?;
    }

    let mut settings = current.clone();
    if switch {
        remove_hooks(&mut settings, original::is_hook, &Settings::new());
    }
    let teams = object(&mut settings, "env", file)?.entry(AGENT_TEAMS).or_insert(json!("1"));
    if ![json!("1"), json!("true"), json!(1), json!(true)].contains(teams) {
        plan.notes.push(format!("{file} sets {AGENT_TEAMS} to {teams}; teams need \"1\""));
    }
    let allowed = array(object(&mut settings, "permissions", file)?, "allow", file)?;
    let missing: Vec<_> = permissions().into_iter().filter(|rule| !allowed.contains(rule)).collect();
    allowed.extend(missing);
    add_hooks(&mut settings, file)?;

    if settings == current {
        return Ok(());
    }
    let content = json::rewrite(&content.unwrap_or_default(), &settings)?;
    plan.write(project, file, Some(content), "hooks, permissions, Agent Teams")
}

fn add_hooks(settings: &mut Settings, file: &str) -> Result<()> {
    let hooked = events_with(settings, is_ours);
    let hooks = object(settings, "hooks", file)?;
    for (event, ours) in plugin::hooks()? {
        let groups = array(hooks, &event, file)?;
        if !hooked.contains(&event) {
            groups.push(ours);
        } else if let Some(group) = groups.iter_mut().find(|group| group["hooks"] == ours["hooks"]) {
            // Only the matcher can differ, after an upgrade. A hook that the user adapted stays.
            *group = ours;
        }
    }
    Ok(())
}

/// Removes the original's hooks from a file that gets none of ours.
pub fn retire_original(project: &Project, scope: Scope, plan: &mut Plan) -> Result<()> {
    let file = scope.settings_file();
    let mut settings = read(project, scope)?;
    if events_with(&settings, original::is_hook).is_empty() {
        return Ok(());
    }
    let content = project.read(file)?.unwrap_or_default();
    if events_with(&settings, is_ours).is_empty() {
        plan.back_up(project, file, Some(&content))?;
    }
    remove_hooks(&mut settings, original::is_hook, &Settings::new());
    plan.write(project, file, Some(json::rewrite(&content, &settings)?), "without the original's hooks")
}

/// Takes out what we added. If nothing else has changed since, the file gets its former bytes.
pub fn uninstall(project: &Project, scope: Scope, plan: &mut Plan) -> Result<()> {
    let file = scope.settings_file();
    let backup = plan.take_backup(project, file)?;
    let current = read(project, scope)?;
    let hooked = !events_with(&current, is_ours).is_empty();
    let Some(content) = project.read(file)?.filter(|_| hooked || backup.is_some()) else {
        return Ok(());
    };
    let before = json::parse(backup.as_deref().unwrap_or_default(), file)?;
    let mut switched = before.clone();
    remove_hooks(&mut switched, original::is_hook, &Settings::new());

    let mut settings = current;
    remove_hooks(&mut settings, is_ours, &before);
    remove_switch_and_permissions(&mut settings, &before);
    let content = if settings == before || settings == switched {
        backup
    } else {
        Some(json::rewrite(&content, &settings)?)
    };
    plan.write(project, file, content, "")
}

fn remove_switch_and_permissions(settings: &mut Settings, before: &Settings) {
    let was = |key: &str| before.get(key).unwrap_or(&Value::Null);
    if let Some(Value::Object(env)) = settings.get_mut("env")
        && was("env").get(AGENT_TEAMS).is_none()
    {
        env.shift_remove(AGENT_TEAMS);
    }
    if let Some(Value::Object(rules)) = settings.get_mut("permissions") {
        let (ours, theirs) = (permissions(), &was("permissions")["allow"]);
        if let Some(Value::Array(allowed)) = rules.get_mut("allow") {
            allowed.retain(|rule| !ours.contains(rule) || items(theirs).any(|own| own == rule));
        }
        remove_if_empty(rules, "allow", theirs);
    }
    remove_if_empty(settings, "env", was("env"));
    remove_if_empty(settings, "permissions", was("permissions"));
}

/// Also removes the groups and events that this empties, unless they were there `before`.
fn remove_hooks(settings: &mut Settings, test: fn(&str) -> bool, before: &Settings) {
    let was = before.get("hooks").unwrap_or(&Value::Null);
    let hooked = events_with(settings, test);
    let Some(Value::Object(events)) = settings.get_mut("hooks") else { return };
    for event in &hooked {
        if let Some(Value::Array(groups)) = events.get_mut(event) {
            groups.retain_mut(|group| match group.get_mut("hooks") {
                Some(Value::Array(hooks)) if !hooks.is_empty() => {
                    hooks.retain(|hook| !test(command(hook)));
                    !hooks.is_empty()
                }
                _ => true,
            });
        }
        remove_if_empty(events, event, &was[event]);
    }
    if !hooked.is_empty() {
        remove_if_empty(settings, "hooks", was);
    }
}

/// Removes an empty list or object, unless it `was` just that before installation.
fn remove_if_empty(parent: &mut Settings, key: &str, was: &Value) {
    if parent.get(key).is_some_and(|value| value != was && [json!([]), json!({})].contains(value)) {
        parent.shift_remove(key);
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn command(hook: &Value) -> &str {
    hook["command"].as_str().unwrap_or_default()
}

fn object<'a>(parent: &'a mut Settings, key: &str, file: &str) -> Result<&'a mut Settings> {
    let value = parent.entry(key).or_insert(json!({}));
    value.as_object_mut().ok_or_else(|| wrong_type(file, key, "an object"))
}

fn array<'a>(parent: &'a mut Settings, key: &str, file: &str) -> Result<&'a mut Vec<Value>> {
    let value = parent.entry(key).or_insert(json!([]));
    value.as_array_mut().ok_or_else(|| wrong_type(file, key, "a list"))
}

fn wrong_type(file: &str, key: &str, expected: &str) -> anyhow::Error {
    refuse(format!("{file}: \"{key}\" is not {expected}"), "mend or remove it, then run the command again")
}
