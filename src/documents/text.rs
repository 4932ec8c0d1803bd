//! What the commands about documents and rules print.

use super::Document;
use super::handoff::Handoff;
use super::inbox::Inbox;
use super::rules::IssuedRule;
use crate::format::document::{DocumentStatus, Priority};
use crate::format::{Actor, Time, text, time};
use crate::page::{Page, Style};

/// `3f2a9c1 is IN_PROGRESS, waiting on shop-ui`.
pub fn status(document: &Document) -> String {
    let waiting = document.waiting_names();
    let waiting = if waiting.is_empty() { waiting } else { format!(", waiting on {waiting}") };
    format!("{} is {}{waiting}", document.short_id(), document.status)
}

/// `sent 3f2a9c1 to shop-api`.
pub fn sent(document: &Document) -> String {
    format!("sent {} to {}", document.short_id(), document.recipient_names())
}

pub fn replied(reply: &Document, answered: &Document) -> String {
    format!("{}; {}", sent(reply), status(answered))
}

pub fn given(Handoff { document, tasks }: &Handoff) -> String {
    format!("{}, with {}", sent(document), text::count(tasks.len(), "task"))
}

/// Ends with the handoff's text, which the taker reads next.
pub fn taken(Handoff { document, tasks }: &Handoff) -> String {
    format!("took {} from {}\n\n{}", text::count(tasks.len(), "task"), document.sender, document.body)
}

pub fn awaiting(issued: &IssuedRule) -> String {
    let names: Vec<String> = issued.awaiting.iter().map(ToString::to_string).collect();
    if names.is_empty() { String::new() } else { format!("; not yet acknowledged by {}", names.join(", ")) }
}

pub fn inbox(page: &mut Page, Inbox { reader, inbox, sent, others, rules }: &Inbox, now: Time) {
    let lists = [(&*format!("For {reader}"), inbox), ("Sent", sent), ("Between agents", others)];
    for (title, documents) in lists.into_iter().filter(|(_, documents)| !documents.is_empty()) {
        page.styled(Style::Heading, title).end_line();
        let rows: Vec<_> = documents.iter().map(|document| inbox_row(document, reader, now)).collect();
        page.table(&[Style::Id, Style::Dim, Style::Plain, Style::Warning, Style::Agent], &rows);
        for document in documents {
            if let Some(problem) = document.problem() {
                let warning = format!("{} is not understood: {problem}", document.short_id());
                page.styled(Style::Warning, warning).end_line();
            }
        }
    }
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

fn inbox_row(document: &Document, reader: &Actor, now: Time) -> Vec<String> {
    let waiting = document.waiting_on().count();
    let to = if waiting == 0 { document.recipient_names() } else { document.waiting_names() };
    let parties = if document.awaits(reader) || document.informs(reader) {
        format!("from {}", document.sender)
    } else if document.sender.is(reader) {
        format!("to {to}")
    } else {
        format!("{} → {to}", document.sender)
    };
    let recipients = document.named_recipients().count();
    let state = match document.status {
        _ if document.flaw.is_some() => "?".to_owned(),
        _ if document.informs(reader) => "FYI".to_owned(),
        status if !status.is_closed() && document.is_finished() => DocumentStatus::Resolved.to_string(),
        DocumentStatus::InProgress if waiting < recipients => {
            format!("{}/{recipients} done", recipients - waiting)
        }
        status => status.to_string(),
    };
    let kind = match document.priority {
        Priority::Medium => document.kind.clone(),
        priority => format!("{} {priority}", document.kind),
    };
    let age = document.date.map_or("-".to_owned(), |date| time::age(date, now));
    vec![document.short_id().to_owned(), age, kind, state, parties, document.subject.clone()]
}
