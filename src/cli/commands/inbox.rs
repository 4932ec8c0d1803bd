use anyhow::Result;
use serde_json::json;

use crate::cli::{Context, Page, Style};
use crate::model::document::{Priority, Status};
use crate::model::{Actor, Time, time};
use crate::zone::Scope;
use crate::zone::lists::rules_for;
use crate::zone::mail::{self, Letter, Mail};

/// List an agent's open documents, the oldest first, and how those that it sent stand
///
/// With no agent, the user sees every open document. Read one with `atwz show ID`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz inbox --as shop-api")]
pub struct Args {
    /// Look at this agent's instead of your own
    #[arg(value_name = "AGENT")]
    whose: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let reader = args.whose.map_or_else(|| zone.actor(), |name| zone.find(&name).map(Actor::Agent))?;
    let mut paths = mail::rooms(&zone)?;
    paths.extend(reader.team().map(|team| team.ledger()));
    let tree = zone.present(&Scope::Paths(paths))?;
    let mail = Mail::read(&tree, *zone.now().offset())?;
    let (inbox, sent) = (mail.inbox(&reader), mail.sent(&reader));
    let is_other = |letter: &&Letter| {
        reader == Actor::User
            && !letter.awaits(&reader)
            && !letter.informs(&reader)
            && !letter.is_kept_by(&reader)
    };
    let others: Vec<&Letter> = mail.letters.iter().filter(is_other).collect();
    let rules = reader.agent().map(|agent| rules_for(&tree, agent)).transpose()?.unwrap_or_default();

    context.page(&json!({ "inbox": inbox, "sent": sent, "others": others, "rules": rules }), |page| {
        let list = List { reader: &reader, now: zone.now() };
        list.show(page, &format!("For {reader}"), &inbox);
        list.show(page, "Sent", &sent);
        list.show(page, "Between agents", &others);
        for rule in &rules {
            page.styled(Style::Heading, "New rule ")
                .styled(Style::Id, &rule.id)
                .line(format!(": {}", rule.text));
        }
        if !rules.is_empty() {
            page.line("Acknowledge with `atwz rule ack`.");
        }
        if inbox.len() + sent.len() + others.len() + rules.len() == 0 {
            page.line(format!("nothing is open for {reader}"));
        }
    })
}

struct List<'a> {
    reader: &'a Actor,
    now: Time,
}

impl List<'_> {
    fn show(&self, page: &mut Page, title: &str, letters: &[&Letter]) {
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
