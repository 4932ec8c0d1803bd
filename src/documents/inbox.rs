//! The documents and rules that are open for one reader.

use super::Letter;
use super::requests::Inbox;
use crate::format::document::{Priority, Status};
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
    fn show(&self, page: &mut Page, title: &str, letters: &[Letter]) {
        if letters.is_empty() {
            return;
        }
        page.styled(Style::Heading, title).end_line();
        let rows: Vec<Vec<String>> = letters.iter().map(|letter| self.row(letter)).collect();
        page.table(&[Style::Id, Style::Dim, Style::Plain, Style::Warning, Style::Agent], &rows);
        for letter in letters {
            if let Some(problem) = letter.problem() {
                page.styled(Style::Warning, format!("{} is not understood: {problem}", letter.short_id()))
                    .end_line();
            }
        }
    }

    fn row(&self, letter: &Letter) -> Vec<String> {
        let is_incoming = letter.awaits(self.reader) || letter.informs(self.reader);
        let waiting: Vec<String> = letter.waiting_on().map(ToString::to_string).collect();
        let to = if waiting.is_empty() { letter.recipient_names() } else { waiting.join(", ") };
        let parties = match is_incoming {
            true => format!("from {}", letter.sender),
            false if letter.sender.is(self.reader) => format!("to {to}"),
            false => format!("{} → {to}", letter.sender),
        };
        let recipients = letter.named_recipients().count();
        let state = match letter.status {
            _ if letter.flaw.is_some() => "?".to_owned(),
            _ if letter.informs(self.reader) => "FYI".to_owned(),
            Status::Open | Status::InProgress if letter.is_finished() => Status::Resolved.to_string(),
            Status::InProgress if waiting.len() < recipients => {
                format!("{}/{recipients} done", recipients - waiting.len())
            }
            status => status.to_string(),
        };
        let priority =
            if letter.priority == Priority::Medium { String::new() } else { format!(" {}", letter.priority) };
        vec![
            letter.short_id().to_owned(),
            letter.date.map_or("-".to_owned(), |date| time::age(date, self.now)),
            format!("{}{priority}", letter.kind),
            state,
            parties,
            letter.subject.clone(),
        ]
    }
}
