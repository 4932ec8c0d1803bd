//! A team's roster: member by member and field by field, unknown fields included.

use serde_json::{Map, Value};

use super::keyed;
use super::sides::{Clash, Sides};
use crate::format::team::roster::{ACTIVE, OFFBOARDED};
use crate::format::time;

/// `None` if either side is not a JSON object.
pub fn merge(sides: Sides<&str>, clash: &mut Clash) -> Option<String> {
    let mut rosters = sides.try_map(|text| serde_json::from_str(text).ok().filter(Value::is_object))?;
    decide_removals(&mut rosters, clash);
    render(&value("", rosters.as_ref(), clash))
}

/// The roster with its members under their `(old, new)` names, so that their entries meet the other
/// side's. Members who end up with one name share one entry. `None` if that changes nothing.
pub fn rename_members(file: &str, names: &[(&str, &str)]) -> Option<String> {
    let before: Value = serde_json::from_str(file).ok()?;
    let renamed = |entry: &Value| {
        let mut renamed = entry.clone();
        let new = names.iter().find(|(old, _)| old.to_lowercase() == name(entry));
        if let (Some(field), Some(&(_, new))) = (renamed.get_mut("name"), new) {
            *field = new.into();
        }
        renamed
    };
    let mut active: Vec<Value> = Vec::new();
    for entry in list(&before, ACTIVE).iter().map(renamed) {
        match active.iter_mut().find(|twin| name(twin) == name(&entry)) {
            Some(twin) => {
                *twin = value("", Sides { base: None, winner: twin, other: &entry }, &mut Clash::default())
            }
            None => active.push(entry),
        }
    }
    let mut roster = before.clone();
    *roster.get_mut(ACTIVE)? = active.into();
    // A name that is in use again stays with the member who left.
    let has_left = |entry: &Value| !list(&before, ACTIVE).iter().any(|member| name(member) == name(entry));
    for entry in roster.get_mut(OFFBOARDED).and_then(Value::as_array_mut).into_iter().flatten() {
        if has_left(entry) {
            *entry = renamed(entry);
        }
    }
    if roster == before { None } else { render(&roster) }
}

fn render(roster: &Value) -> Option<String> {
    Some(serde_json::to_string_pretty(roster).ok()? + "\n")
}

/// Removing a member changes its status, so it clashes with any other change to that member.
fn decide_removals(rosters: &mut Sides<Value>, clash: &mut Clash) {
    let Some(base) = &rosters.base else { return };
    for before in list(base, ACTIVE) {
        let member = name(before);
        let now = |roster| list(roster, ACTIVE).iter().find(|entry| name(entry) == member);
        let departed = |entry: &Value| name(entry) == member && !list(base, OFFBOARDED).contains(entry);
        let removed = |roster| list(roster, OFFBOARDED).iter().any(departed);
        match (now(&rosters.winner), now(&rosters.other)) {
            (None, Some(edited)) if edited != before && removed(&rosters.winner) => {
                clash.record();
                drop_entries(&mut rosters.other, ACTIVE, |entry| name(entry) == member);
            }
            (Some(edited), None) if edited != before && removed(&rosters.other) => {
                clash.record();
                drop_entries(&mut rosters.other, OFFBOARDED, departed);
            }
            _ => {}
        }
    }
}

fn value(field: &str, sides: Sides<&Value>, clash: &mut Clash) -> Value {
    if let Some(objects) = sides.try_map(Value::as_object) {
        return object(objects, clash).into();
    }
    if let Some(lists) = sides.try_map(Value::as_array)
        && [ACTIVE, OFFBOARDED].contains(&field)
    {
        let members = lists.map(Vec::as_slice);
        return keyed::merge(members, name, |member| value("", member, clash)).into();
    }
    if let Some(numbers) = sides.try_map(Value::as_u64)
        && ["schema_version", "revived_count"].contains(&field)
    {
        return numbers.winner.max(numbers.other).into();
    }
    if field.ends_with("_at")
        && let Some(times) = sides.try_map(|value| time::parse_utc(value.as_str()?))
    {
        return if times.other > times.winner { sides.other } else { sides.winner }.clone();
    }
    clash.decide(sides).clone()
}

fn object(sides: Sides<&Map<String, Value>>, clash: &mut Clash) -> Map<String, Value> {
    let fields = sides.map(|object| object.clone().into_iter().collect::<Vec<_>>());
    let merged = keyed::merge(
        fields.as_ref().map(Vec::as_slice),
        |(key, _)| key.clone(),
        |field| {
            let key = &field.winner.0;
            (key.clone(), value(key, field.map(|(_, value)| value), clash))
        },
    );
    let mut merged: Map<_, _> = merged.into_iter().collect();
    if merged.get("status").is_some_and(|status| status == "active") {
        merged.shift_remove("benched_at");
        merged.shift_remove("bench_reason");
    }
    merged
}

fn name(member: &Value) -> String {
    member["name"].as_str().map_or_else(|| member.to_string(), str::to_lowercase)
}

fn list<'a>(roster: &'a Value, field: &str) -> &'a [Value] {
    roster[field].as_array().map_or(&[], Vec::as_slice)
}

fn drop_entries(roster: &mut Value, field: &str, unwanted: impl Fn(&Value) -> bool) {
    if let Some(entries) = roster.get_mut(field).and_then(Value::as_array_mut) {
        entries.retain(|entry| !unwanted(entry));
    }
}
