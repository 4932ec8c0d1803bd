//! The `hooks` of a settings file: for each event, groups of commands. The clients agree on the shape.

use serde_json::Value;

use super::json::{JsonObject, remove_if_empty};
use crate::recorder::client::json::items;

/// Tells whose a hook is.
pub type Test = fn(&Value) -> bool;

/// Also true of a command that the user adapted, say to give the program's full path.
pub fn is_ours(hook: &Value) -> bool {
    let words =
        command(hook).split([' ', ';', '"', '\'']).chain(items(&hook["args"]).filter_map(Value::as_str));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| {
        pair[1] == "hook" && pair[0].trim_end_matches(".exe").rsplit(['/', '\\']).next() == Some("atwz")
    })
}

/// One hook on each of the events.
pub fn for_events(events: &[&str], hook: &Value) -> Value {
    events.iter().map(|event| (*event, serde_json::json!([{ "hooks": [hook] }]))).collect()
}

pub fn command(hook: &Value) -> &str {
    hook["command"].as_str().unwrap_or_default()
}

pub fn any(settings: &JsonObject, test: Test) -> bool {
    events(settings).any(|(_, groups)| holds(groups, test))
}

/// Adds our group to an event's. A hook that the user adapted stays, and gets no second beside it.
pub fn add(groups: &mut Vec<Value>, ours: &Value) {
    if let Some(group) = groups.iter_mut().find(|group| group["hooks"] == ours["hooks"]) {
        // Only the matcher can differ, after an upgrade.
        *group = ours.clone();
    } else if !groups.iter().flat_map(|group| items(&group["hooks"])).any(is_ours) {
        groups.push(ours.clone());
    }
}

/// Also removes the groups and events that this empties, unless they were there `before`.
pub fn remove(settings: &mut JsonObject, test: Test, before: &JsonObject) {
    let was = before.get("hooks").unwrap_or(&Value::Null);
    let hooked = events(settings).filter(|(_, groups)| holds(groups, test));
    let hooked: Vec<_> = hooked.map(|(event, _)| event.clone()).collect();
    let Some(Value::Object(events)) = settings.get_mut("hooks") else { return };
    for event in &hooked {
        if let Some(Value::Array(groups)) = events.get_mut(event) {
            groups.retain_mut(|group| match group.get_mut("hooks") {
                Some(Value::Array(hooks)) if !hooks.is_empty() => {
                    hooks.retain(|hook| !test(hook));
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

fn events(settings: &JsonObject) -> impl Iterator<Item = (&String, &Value)> {
    settings.get("hooks").and_then(Value::as_object).into_iter().flatten()
}

pub fn holds(groups: &Value, test: Test) -> bool {
    items(groups).flat_map(|group| items(&group["hooks"])).any(test)
}
