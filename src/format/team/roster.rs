//! `TEAMMATE_INFO.json`, of schema 1 or 2. Unknown fields and the order of keys survive every write.

use std::collections::HashSet;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::format::document::Flaw;
use crate::format::text;
use crate::format::time::{self, Time};

pub const ACTIVE: &str = "active_teammates";
pub const OFFBOARDED: &str = "offboarded_teammates";
const DISBANDED: &str = "disbanded_at";
const NEWEST_SCHEMA: u64 = 2;
pub const MOST_MEMBERS: usize = 500;
const MOST_BYTES: usize = 1024 * 1024;

/// Where a member stands. It says nothing about whether a process is alive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MemberStatus {
    #[default]
    Active,
    Idle,
    Benched,
    FailedToReactivate,
    Offboarded,
}

impl MemberStatus {
    fn parse(word: &str) -> Option<Self> {
        word.trim().to_lowercase().replace([' ', '-'], "_").parse().ok()
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether a reactivation of the team covers the member without naming it.
    pub fn is_awake(self) -> bool {
        matches!(self, Self::Active | Self::Idle)
    }
}

/// One member's entry.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RosterEntry(Map<String, Value>);

impl RosterEntry {
    pub fn new(name: &str, now: Time) -> Self {
        let mut entry = Self::default();
        entry.set("name", name);
        entry.set("role_source", json!({ "type": "inline" }));
        entry.set("model", Value::Null);
        entry.set("plan_mode_gating", false);
        entry.set("scope", "");
        entry.set("spawned_at", time::stamp(now));
        entry.set("revived_count", 0);
        entry.set_status(MemberStatus::Active);
        entry
    }

    pub fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }

    /// Whether this is the entry of the member whose folder has that name.
    pub fn is_named(&self, folder: &str) -> bool {
        self.key() == text::fold(folder)
    }

    /// The name of the member's folder, folded.
    pub fn key(&self) -> String {
        text::fold(&self.name().replace(' ', "_"))
    }

    /// A status that nobody defined counts as active, so that it cannot hide a member.
    pub fn status(&self) -> MemberStatus {
        self.text("status").and_then(MemberStatus::parse).unwrap_or_default()
    }

    pub fn set_status(&mut self, status: MemberStatus) {
        self.set("status", status.as_str());
        if status.is_awake() {
            self.unset("benched_at");
            self.unset("bench_reason");
        }
    }

    /// Benches the member. One that is benched already keeps its date, and its reason unless a new one is given.
    pub fn bench(&mut self, reason: Option<&str>, now: Time) {
        if self.status() != MemberStatus::Benched {
            self.set_status(MemberStatus::Benched);
            self.set("benched_at", time::stamp(now));
            self.set("bench_reason", "");
        }
        if let Some(reason) = reason {
            self.set("bench_reason", reason);
        }
    }

    pub fn revived_count(&self) -> u64 {
        let number = self.get("revived_count").and_then(Value::as_f64);
        number.or_else(|| self.text("revived_count")?.parse().ok()).map_or(0, |count| count as u64)
    }

    /// Free text, which a model may have written as a list.
    pub fn scope(&self) -> Option<String> {
        match self.get("scope")? {
            Value::Array(parts) => {
                Some(parts.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "))
            }
            _ => self.text("scope").map(str::to_owned),
        }
    }

    /// A field of `role_source`: `inline_description`, `path` or `subagent_name`.
    pub fn role_source(&self, key: &str) -> Option<&str> {
        field(self.get("role_source")?.as_object()?, key)?.as_str().filter(|text| !text.is_empty())
    }

    /// Replaces the description of a role that is given inline.
    pub fn describe(&mut self, role: &str) {
        if let Some(Value::Object(source)) = self.0.get_mut("role_source")
            && source.contains_key("inline_description")
        {
            source.insert("inline_description".to_owned(), role.into());
        }
    }

    pub fn flag(&self, key: &str) -> bool {
        let spelt =
            self.text(key).is_some_and(|word| ["true", "yes"].contains(&word.to_lowercase().as_str()));
        spelt || self.get(key) == Some(&Value::Bool(true))
    }

    pub fn time(&self, key: &str) -> Option<Time> {
        time::parse_utc(self.text(key)?)
    }

    /// A field's text, unless it is missing or empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    fn get(&self, key: &str) -> Option<&Value> {
        field(&self.0, key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        set_field(&mut self.0, key, value.into());
    }

    pub fn unset(&mut self, key: &str) {
        self.0.retain(|other, _| !same_key(other, key));
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct RosterFile {
    /// The top level. Its two lists keep their places, and are filled in when it is rendered.
    top: Map<String, Value>,
    pub members: Vec<RosterEntry>,
    pub offboarded: Vec<RosterEntry>,
}

impl RosterFile {
    pub fn new(team_name: &str, lead_name: &str) -> Self {
        let fields = [
            ("schema_version", json!(NEWEST_SCHEMA)),
            ("team_name", json!(team_name)),
            ("lead_name", json!(lead_name)),
            ("updated_at", Value::Null),
        ];
        let top = fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        Self { top, members: Vec::new(), offboarded: Vec::new() }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Flaw> {
        if bytes.len() > MOST_BYTES {
            return Err(Flaw { line: 1, what: format!("it is larger than {MOST_BYTES} bytes") });
        }
        let text = text::verbatim(bytes);
        let mut top = object(&text)?;
        let flaw = |key: &str, what: String| Flaw {
            line: text.lines().position(|line| line.contains(key)).unwrap_or(0) + 1,
            what,
        };
        if let Some(schema) =
            field(&top, "schema_version").and_then(Value::as_u64).filter(|&schema| schema > NEWEST_SCHEMA)
        {
            return Err(flaw("schema_version", format!("its schema {schema} is newer than this atwz knows")));
        }
        let mut list = |key| {
            take_entries(&mut top, key)
                .ok_or_else(|| flaw(key, format!("`{key}` is not a list of named members")))
        };
        let (members, offboarded) = (list(ACTIVE)?, list(OFFBOARDED)?);
        if members.len() > MOST_MEMBERS {
            return Err(flaw(ACTIVE, format!("it lists more than {MOST_MEMBERS} members")));
        }
        Ok(Self { top, members, offboarded })
    }

    pub fn render(&self, now: Time) -> String {
        let mut top = self.top.clone();
        set_field(&mut top, "updated_at", time::stamp(now).into());
        for (key, entries) in [(ACTIVE, &self.members), (OFFBOARDED, &self.offboarded)] {
            set_field(&mut top, key, entries.iter().map(|entry| Value::Object(entry.0.clone())).collect());
        }
        format!("{:#}\n", Value::Object(top))
    }

    pub fn lead_name(&self) -> Option<&str> {
        field(&self.top, "lead_name")?.as_str()
    }

    /// A team that has gained a member since is at work again.
    pub fn is_disbanded(&self) -> bool {
        self.members.is_empty() && field(&self.top, DISBANDED).is_some_and(|at| !at.is_null())
    }

    pub fn set_disbanded(&mut self, at: Option<Time>) {
        match at {
            Some(at) => set_field(&mut self.top, DISBANDED, time::stamp(at).into()),
            None => self.top.retain(|key, _| !same_key(key, DISBANDED)),
        }
    }

    pub fn rename(&mut self, team_name: &str, lead_name: &str) {
        set_field(&mut self.top, "team_name", team_name.into());
        set_field(&mut self.top, "lead_name", lead_name.into());
    }

    /// The member's entry, which is made if it has none.
    pub fn entry(&mut self, name: &str, now: Time) -> &mut RosterEntry {
        let index = self.members.iter().position(|entry| entry.is_named(name)).unwrap_or_else(|| {
            self.members.push(RosterEntry::new(name, now));
            self.members.len() - 1
        });
        &mut self.members[index]
    }

    /// Adds newcomers. Each replaces the entry that its name has already, if there is one.
    pub fn admit(&mut self, newcomers: Vec<RosterEntry>) {
        self.set_disbanded(None);
        let listed: Vec<String> = self.members.iter().map(RosterEntry::key).collect();
        for entry in newcomers {
            let key = entry.key();
            match listed.iter().position(|other| *other == key) {
                Some(index) => self.members[index] = entry,
                None => self.members.push(entry),
            }
        }
    }

    /// The [keys](RosterEntry::key) of the members who left, unless the name has been used again.
    pub fn keys_of_leavers(&self) -> HashSet<String> {
        let mut keys: HashSet<String> =
            self.members.iter().chain(&self.offboarded).map(RosterEntry::key).collect();
        for present in self.members.iter().filter(|entry| entry.status() != MemberStatus::Offboarded) {
            keys.remove(&present.key());
        }
        keys
    }

    pub fn rename_leaver(&mut self, old: &str, new: &str) {
        let entries = self.members.iter_mut().chain(&mut self.offboarded);
        entries.filter(|entry| entry.is_named(old)).for_each(|entry| entry.set("name", new));
    }

    pub fn offboard(&mut self, name: &str, reason: &str, now: Time) {
        self.members.retain(|entry| !entry.is_named(name));
        let mut entry = RosterEntry::default();
        entry.set("name", name);
        entry.set("offboarded_at", time::stamp(now));
        entry.set("reason", reason);
        self.offboarded.push(entry);
    }
}

/// JSON as a model types it: with comments, trailing commas, stray quotes, or words and a fence around it.
fn object(text: &str) -> Result<Map<String, Value>, Flaw> {
    let strict = match serde_json::from_str(text) {
        Ok(object) => return Ok(object),
        Err(error) => error,
    };
    let above = text.lines().position(|line| line.trim_start().starts_with('{')).unwrap_or(0);
    let braced = text[..text.rfind('}').map_or(text.len(), |at| at + 1)].lines().skip(above);
    let lines: Vec<String> =
        braced.map(|line| with_quotes_escaped(line).unwrap_or_else(|| line.into())).collect();
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    parse_to_serde_value(&lines.join("\n"), &options).map_err(|error| {
        // The lenient parser may have passed over what the strict one stopped at.
        let line = above + error.line_display();
        let cause = if line > strict.line() { error.kind().to_string() } else { strict.to_string() };
        let cause = cause.split(" at line ").next().unwrap_or_default();
        Flaw { line: line.max(strict.line()), what: format!("it is not valid JSON ({cause})") }
    })
}

/// `"scope": "the "new" cart",` with its value made a valid string, which no parser does.
fn with_quotes_escaped(line: &str) -> Option<String> {
    let (key, rest) = line.split_once("\":")?;
    let (value, end) = rest.trim().strip_prefix('"')?.rsplit_once('"')?;
    // A value that holds another key is two fields, and escaping would swallow the second.
    let is_stray = value.contains('"') && !value.contains("\":") && !value.contains("\\\"");
    (is_stray && matches!(end, "" | ",")).then(|| format!("{key}\": {}{end}", Value::from(value)))
}

/// Keys match whatever their case and separators: `Revived Count` is `revived_count`.
fn same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = char> {
        key.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).map(|c| c.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// The object's own spelling of a key: the exact one if it has that, else the first that matches.
fn spelling<'a>(object: &'a Map<String, Value>, key: &'a str) -> &'a str {
    if object.contains_key(key) {
        return key;
    }
    object.keys().find(|other| same_key(other, key)).map_or(key, String::as_str)
}

fn field<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    object.get(spelling(object, key))
}

fn set_field(object: &mut Map<String, Value>, key: &str, value: Value) {
    object.insert(spelling(object, key).to_owned(), value);
}

fn take_entries(top: &mut Map<String, Value>, key: &str) -> Option<Vec<RosterEntry>> {
    let key = spelling(top, key).to_owned();
    let list = top.get_mut(&key).map(Value::take);
    let entry = |value| match value {
        Value::Object(fields) => Some(RosterEntry(fields)).filter(|entry| !entry.name().is_empty()),
        name @ Value::String(_) => Some(RosterEntry(Map::from_iter([("name".to_owned(), name)]))),
        _ => None,
    };
    let is_blank = |value: &Value| {
        value.is_null() || *value == json!({}) || value.as_str().is_some_and(|name| name.trim().is_empty())
    };
    match list.unwrap_or_default() {
        Value::Null => Some(Vec::new()),
        Value::Array(values) => values.into_iter().filter(|value| !is_blank(value)).map(entry).collect(),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = r#"{
  "team_name": "shop_team",
  "schema_version": 1,
  "updated_at": "2027-02-03T09:15:00Z",
  "active_teammates": [
    {
      "zeal": 11,
      "name": "Mender",
      "scope": "the cart",
      "last_checkpoint_at": null,
      "status": "idle"
    }
  ],
  "offboarded_teammates": [],
  "colour": "红"
}
"#;

    fn now() -> Time {
        "2027-02-03T09:15:00Z".parse().unwrap()
    }

    #[test]
    fn a_write_keeps_the_schema_unknown_fields_and_key_order() {
        let mut roster = RosterFile::parse(OLD.as_bytes()).unwrap();
        roster.entry("mender", now()).set_status(MemberStatus::Benched);
        assert_eq!(roster.render(now()), OLD.replace("idle", "benched"));
    }

    #[test]
    fn stray_quotes_and_trailing_commas_are_mended() {
        let broken = OLD.replace("the cart", "the \"new\" cart").replace("\"idle\"", "\"idle\",");
        let roster = RosterFile::parse(broken.as_bytes()).unwrap();
        assert_eq!(roster.members[0].scope().unwrap(), "the \"new\" cart");
        assert_eq!(roster.members[0].status(), MemberStatus::Idle);
    }

    #[test]
    fn what_cannot_be_mended_is_named_with_its_line() {
        assert_eq!(RosterFile::parse(OLD.replace("11,", "11 12,").as_bytes()).unwrap_err().line, 7);
        assert_eq!(
            RosterFile::parse(OLD.replace("version\": 1", "version\": 3").as_bytes()).unwrap_err().line,
            3
        );
    }

    #[test]
    fn a_name_can_be_used_again() {
        let mut roster = RosterFile::parse(OLD.as_bytes()).unwrap();
        roster.offboard("Mender", "done", now());
        assert!(roster.keys_of_leavers().contains("mender"));
        roster.entry("Mender", now());
        assert!(!roster.keys_of_leavers().contains("mender") && roster.offboarded.len() == 1);
    }
}
