//! Finds the messages that were sent in a run and never heard, and puts them in their recipients' journals.
//!
//! The client deletes its inboxes on exit and on resume, so the journals are the main evidence: a
//! `To` line with no matching `From` line. The notes count as heard, so none is made twice.

use std::collections::HashMap;

use anyhow::Result;

use crate::model::journal::{Entry, UNDELIVERED};
use crate::model::{Action, Agent, Kind, text};
use crate::session::client::Client;
use crate::session::cursor::Cursor;
use crate::session::state::{Session, Sessions};
use crate::session::step::{GIST, Outcome, Step, Steps, Verb};
use crate::zone::{Directory, Scope, Workstation, Zone};

/// For each agent of `session`'s run that is among `ending`, or is not running at all.
pub fn note(zone: &Zone, client: &dyn Client, session: &Session, ending: &[Session]) -> Result<()> {
    let (Some(team), Some(began)) =
        (session.agent().and_then(|it| it.team().cloned()), session.run.as_ref().map(|run| run.since))
    else {
        return Ok(());
    };
    let mut run = Sessions::of(zone.store().location()).all();
    run.retain(|other| other.runs_with(session));
    let listens = |agent: &Agent| {
        let goes_on = |it: &&Session| it.is_running() && ending.iter().all(|ending| ending.key != it.key);
        run.iter().filter(goes_on).any(|it| it.agent().as_ref() == Some(agent))
    };

    zone.transact(&Scope::Paths(Vec::new()), |tx| {
        let mut journals = Vec::new();
        for agent in Directory::read(tx)?.agents().iter().filter(|agent| agent.team() == Some(&team)) {
            let entries = Workstation::new(tx, agent).journal_since(began)?;
            journals.push((agent.clone(), entries));
        }
        for (agent, entries) in journals.iter().filter(|(agent, _)| !listens(agent)) {
            let mut mail = Mail::default();
            for (sender, entries) in &journals {
                let of_this_run = |entry: &&Entry| run.iter().any(|it| Cursor::of(entry, &it.key).is_some());
                for step in entries.iter().filter(of_this_run).flat_map(messages) {
                    if matches!(&step.verb, Verb::To(name) if name.eq_ignore_ascii_case(&client.name_of(agent))) {
                        mail.sent(&client.name_of(sender), step);
                    }
                }
            }
            let lead = run.iter().find(|session| session.teammate.is_none());
            for (from, text) in lead.into_iter().flat_map(|lead| client.unread(lead, agent)) {
                mail.queued(Step::new(Verb::Undelivered(from), &text, zone.store().redactor()));
            }
            entries.iter().flat_map(messages).for_each(|step| mail.heard(&step));

            let lost = mail.lost();
            if !lost.is_empty() {
                let action = Action::new(agent, Kind::Journal, text::count(lost.len(), "undelivered message"));
                let mut steps = Steps::default();
                lost.into_iter().for_each(|step| steps.push(step));
                super::append(zone, tx, agent, UNDELIVERED, steps.render(), action)?;
            }
        }
        Ok(())
    })
}

fn messages(entry: &Entry) -> impl Iterator<Item = Step> {
    entry.body.lines().filter_map(Step::parse_message)
}

/// One recipient's messages, counted by sender and opening words.
#[derive(Default)]
struct Mail {
    tallies: Vec<Tally>,
    index: HashMap<(String, String), usize>,
}

struct Tally {
    message: Step,
    accepted: usize,
    heard: usize,
}

impl Mail {
    fn key(step: &Step) -> Option<(String, String)> {
        let (Verb::From(sender) | Verb::Undelivered(sender)) = &step.verb else {
            return None;
        };
        Some((sender.to_lowercase(), text::cut(&step.text, GIST / 2)))
    }

    fn tally(&mut self, message: Step) -> Option<&mut Tally> {
        let index = *self.index.entry(Self::key(&message)?).or_insert(self.tallies.len());
        if index == self.tallies.len() {
            self.tallies.push(Tally { message, accepted: 0, heard: 0 });
        }
        self.tallies.get_mut(index)
    }

    fn sent(&mut self, sender: &str, step: Step) {
        let accepted = step.outcome != Outcome::Failed;
        let message = Step { verb: Verb::Undelivered(sender.into()), outcome: Outcome::Done, ..step };
        if let Some(tally) = self.tally(message) {
            tally.accepted += usize::from(accepted);
        }
    }

    fn queued(&mut self, message: Step) {
        self.tally(message);
    }

    fn heard(&mut self, step: &Step) {
        if let Some(&index) = Self::key(step).and_then(|key| self.index.get(&key)) {
            self.tallies[index].heard += 1;
        }
    }

    /// A message that failed and was sent again has to be heard only once.
    fn lost(self) -> Vec<Step> {
        let missing =
            |it: Tally| std::iter::repeat_n(it.message, it.accepted.max(1).saturating_sub(it.heard));
        self.tallies.into_iter().flat_map(missing).collect()
    }
}
