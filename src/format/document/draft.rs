//! A new document, and its text.

use chrono::SecondsFormat;

use super::checklist::{self, ChecklistRow};
use super::front_matter::{list, scalar};
use super::{DocumentStatus, Priority};
use crate::format::time::Time;

pub struct DocumentDraft {
    pub kind: String,
    pub from: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub date: Time,
    pub priority: Priority,
    pub subject: String,
    pub reply_to: Option<String>,
    /// Those who each have to finish with it. One alone needs no checklist.
    pub checklist: Vec<String>,
    /// Further fields, with values that are already valid YAML.
    pub extra: Vec<(&'static str, String)>,
    pub body: String,
}

impl DocumentDraft {
    pub fn render(&self) -> String {
        // Milliseconds keep documents that were sent within one second in their order.
        let precision = if self.date.timestamp_subsec_millis() == 0 {
            SecondsFormat::Secs
        } else {
            SecondsFormat::Millis
        };
        let mut fields = vec![
            ("kind", self.kind.clone()),
            ("status", DocumentStatus::Open.to_string()),
            ("from", scalar(&self.from)),
            ("to", list(&self.to)),
        ];
        if !self.cc.is_empty() {
            fields.push(("cc", list(&self.cc)));
        }
        fields.push(("date", self.date.to_rfc3339_opts(precision, true).replace('T', " ")));
        fields.push(("priority", self.priority.to_string()));
        fields.push(("subject", scalar(&self.subject)));
        fields.extend(self.reply_to.iter().map(|id| ("reply_to", scalar(id))));
        fields.extend(self.extra.iter().cloned());

        let front: String = fields.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
        let mut text = format!("---\n{front}---\n");
        if !self.body.trim().is_empty() {
            text += &format!("\n{}\n", self.body.trim_start_matches('\n').trim_end());
        }
        // A checklist that the body quotes must not pass for this document's.
        if self.checklist.len() > 1 || (!self.checklist.is_empty() && !checklist::rows(&self.body).is_empty())
        {
            text += &format!("\n{}\n\n", checklist::HEADING);
            text.extend(self.checklist.iter().map(|name| ChecklistRow::pending(name).render() + "\n"));
        }
        text
    }
}
