//! The documents and rules that are open for one reader.

use super::Document;
use super::requests::Inbox;
use crate::format::document::{DocumentStatus, Priority};
use crate::format::{Actor, Time, time};
use crate::page::{Page, Style};

pub fn print(page: &mut Page, open: &Inbox, now: Time) {
    let Inbox { reader, inbox, sent, others, rules } = open;
    let list = List { reader, now };
    list.show(page, &format!("For {reader}"), inbox);
    list.show(page, "Sent", sent);
    list.show(page, "Between agents", others);
    for rule in rules {
        page.styled(Style::Heading, "New rule ")
            .styled(Style::Id, rule.label())
            .line(format!(": {}", rule.text));
    }
    if !rules.is_empty() {
        page.line("Acknowledge with `atwz rule ack`.");
    }
    if inbox.len() + sent.len() + others.len() + rules.len() == 0 {
        page.line(format!("nothing is open for {reader}"));
    }
}

struct List<'a> {
    reader: &'a Actor,
    now: Time,
}

impl List<'_> {
    fn show(&self, page: &mut Page, title: &str, documents: &[Document]) {
        if documents.is_empty() {
            return;
        }
        page.styled(Style::Heading, title).end_line();
        let rows: Vec<Vec<String>> = documents.iter().map(|document| self.row(document)).collect();
        page.table(&[Style::Id, Style::Dim, Style::Plain, Style::Warning, Style::Agent], &rows);
        for document in documents {
            if let Some(problem) = document.problem() {
                page.styled(Style::Warning, format!("{} is not understood: {problem}", document.short_id()))
                    .end_line();
            }
        }
    }

    fn row(&self, document: &Document) -> Vec<String> {
        let is_incoming = document.awaits(self.reader) || document.informs(self.reader);
        let waiting: Vec<String> = document.waiting_on().map(ToString::to_string).collect();
        let to = if waiting.is_empty() { document.recipient_names() } else { waiting.join(", ") };
        let parties = match is_incoming {
            true => format!("from {}", document.sender),
            false if document.sender.is(self.reader) => format!("to {to}"),
            false => format!("{} → {to}", document.sender),
        };
        let recipients = document.named_recipients().count();
        let state = match document.status {
            _ if document.flaw.is_some() => "?".to_owned(),
            _ if document.informs(self.reader) => "FYI".to_owned(),
            DocumentStatus::Open | DocumentStatus::InProgress if document.is_finished() => {
                DocumentStatus::Resolved.to_string()
            }
            DocumentStatus::InProgress if waiting.len() < recipients => {
                format!("{}/{recipients} done", recipients - waiting.len())
            }
            status => status.to_string(),
        };
        let priority = if document.priority == Priority::Medium {
            String::new()
        } else {
            format!(" {}", document.priority)
        };
        vec![
            document.short_id().to_owned(),
            document.date.map_or("-".to_owned(), |date| time::age(date, self.now)),
            format!("{}{priority}", document.kind),
            state,
            parties,
            document.subject.clone(),
        ]
    }
}
