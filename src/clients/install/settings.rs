//! Our part of a settings file that belongs to the user: put in, and taken out again.

use anyhow::Result;
use serde_json::{Value, json};

use super::hooks;
use super::json::{self, JsonObject, remove_if_empty};
use super::plan::Plan;
use super::project::Project;
use crate::error::ErrorKind;
use crate::recorder::client::json::items;

/// A client's JSON settings in a project. Adding our part changes nothing else in it, not even its layout.
#[derive(Clone, Copy)]
pub struct SettingsFile<'a> {
    pub project: &'a Project,
    pub path: &'a str,
    /// Hooks that ours replace on request, and that come back with the file's former bytes.
    pub rivals: hooks::Test,
    /// Whether the client allows comments in it.
    pub has_comments: bool,
    /// Whether it is known to have our part, though that holds no hook.
    pub is_marked: bool,
}

impl<'a> SettingsFile<'a> {
    pub fn strict(project: &'a Project, path: &'a str) -> Self {
        Self { project, path, rivals: |_| false, has_comments: false, is_marked: false }
    }

    /// Fails, with the file and the line, if it is not valid JSON.
    pub fn read(self) -> Result<JsonObject> {
        json::parse(&self.project.read(self.path)?.unwrap_or_default(), self.path, self.has_comments)
    }

    pub fn is_installed(self) -> Result<bool> {
        Ok(hooks::any(&self.read()?, hooks::is_ours) || self.is_marked)
    }

    /// Adds what the file lacks of `ours`, a part of such a file. No value of the user's is replaced.
    pub fn add(self, ours: &Value, retire_rivals: bool, summary: &str, plan: &mut Plan) -> Result<()> {
        let (content, current) = (self.project.read(self.path)?, self.read()?);
        let mut settings = current.clone();
        if retire_rivals {
            hooks::remove(&mut settings, self.rivals, &JsonObject::new());
        }

        self.graft(&mut settings, ours)?;
        if settings == current {
            return Ok(());
        }
        if !self.is_installed()? && !self.project.has_backup(self.path) {
            plan.back_up(self.project, self.path, content.as_deref())?;
        }
        let content = json::rewrite(&content.unwrap_or_default(), &settings)?;
        plan.write(self.project, self.path, Some(content), summary)
    }

    /// Takes out what we added. If nothing else has changed since, the file gets its former bytes.
    pub fn take_out(self, ours: &Value, plan: &mut Plan) -> Result<()> {
        let backup = plan.take_backup(self.project, self.path)?;
        if !self.is_installed()? && backup.is_none() {
            return Ok(());
        }
        let Some(content) = self.project.read(self.path)? else { return Ok(()) };
        let before = json::parse(backup.as_deref().unwrap_or_default(), self.path, self.has_comments)?;
        let mut without_rivals = before.clone();
        hooks::remove(&mut without_rivals, self.rivals, &JsonObject::new());

        let mut settings = self.read()?;
        hooks::remove(&mut settings, hooks::is_ours, &before);
        prune(&mut settings, ours, &before.clone().into());
        let content = if settings == before || settings == without_rivals {
            backup
        } else {
            Some(json::rewrite(&content, &settings)?)
        };
        plan.write(self.project, self.path, content, "")
    }

    fn graft(self, settings: &mut JsonObject, ours: &Value) -> Result<()> {
        for (key, ours) in ours.as_object().into_iter().flatten() {
            let wrong = |expected| {
                let what = format!("{}: \"{key}\" is not {expected}", self.path);
                ErrorKind::Invalid.refuse(what, "mend or remove it, then run the command again")
            };
            match (settings.entry(key).or_insert(ours.clone()), ours) {
                (Value::Object(theirs), Value::Object(_)) => self.graft(theirs, ours)?,
                (Value::Array(theirs), Value::Array(ours)) => {
                    for item in ours {
                        if item.get("hooks").is_some() {
                            hooks::add(theirs, item);
                        } else if !theirs.contains(item) {
                            theirs.push(item.clone());
                        }
                    }
                }
                (_, Value::Object(_)) => return Err(wrong("an object")),
                (_, Value::Array(_)) => return Err(wrong("a list")),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Removes what is in `ours` and was not there `before`, and the containers that this empties.
fn prune(settings: &mut JsonObject, ours: &Value, before: &Value) {
    for (key, ours) in ours.as_object().into_iter().flatten() {
        let was = &before[key];
        match settings.get_mut(key) {
            Some(Value::Object(theirs)) => prune(theirs, ours, was),
            Some(Value::Array(theirs)) => {
                theirs.retain(|item| !items(ours).any(|it| it == item) || items(was).any(|it| it == item));
            }
            Some(value) if was.is_null() && value == ours => *value = json!({}),
            _ => {}
        }
        remove_if_empty(settings, key, was);
    }
}
