//! Finds the messages that were sent in a run and never heard, and puts them in their recipients' journals.
//!
//! The client deletes its inboxes on exit and on resume, so the journals are the main evidence: a
//! `To` line with no matching `From` line. The notes count as heard, so none is made twice.

use std::collections::HashMap;

use anyhow::Result;

use super::client::Client;
use super::draft::clean;
use super::session::{Session, Sessions};
use crate::format::journal::{Card, Ending, Entry, Line, Mark, Outcome, Owner, Sharing, UNDELIVERED, Verb};
use crate::format::{Agent, text};
use crate::record::{self, journal, sessions};
use crate::store::Transaction;
use crate::work::Work;
use crate::zone::{Directory, Zone, sharing};

/// How many characters of two messages must agree for them to be one.
const OPENING: usize = 50;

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

    let branch = zone.snapshot()?;
    record::transact(zone.store(), |tx| {
        let (work, mut journals) = (Work::open(&branch)?, Vec::new());
        for agent in Directory::read(&branch)?.agents().iter().filter(|agent| agent.team() == Some(&team)) {
            journals
                .push((agent.clone(), work.entries_since(&work.line_of_agent(agent)?, began, usize::MAX)?));
        }
        for (agent, entries) in journals.iter().filter(|(agent, _)| !listens(agent)) {
            let mut mail = Mail::default();
            for (sender, entries) in &journals {
                let of_this_run = |entry: &&Entry| run.iter().any(|it| entry.mark().is_of(&it.key));
                for line in entries.iter().filter(of_this_run).flat_map(Entry::lines) {
                    if matches!(&line.verb, Verb::To(name) if name.eq_ignore_ascii_case(&client.name_of(agent)))
                    {
                        mail.sent(&client.name_of(sender), line);
                    }
                }
            }
            let lead = run.iter().find(|session| !session.is_teammate());
            for (from, text) in lead.into_iter().flat_map(|lead| client.unread(lead, agent)) {
                mail.queued(clean(Line::new(Verb::Undelivered(from), text), zone.store().redactor()));
            }
            entries.iter().flat_map(Entry::lines).for_each(|line| mail.heard(&line));

            let lost = mail.lost();
            if !lost.is_empty() {
                keep(zone, tx, &work, session, agent, &lost)?;
            }
        }
        Ok(())
    })
}

/// The recipient may have had no session in the run, so the messages get a folder beside the run's.
fn keep(
    zone: &Zone,
    tx: &mut Transaction,
    work: &Work,
    session: &Session,
    agent: &Agent,
    lost: &[Line],
) -> Result<()> {
    let (id, now) = (format!("{}.to-{}", session.run_id(), text::short_id(&[&agent.address()])), zone.now());
    let line = work.line_of_agent(agent)?;
    let dir = sessions::find(tx, &id)?.map_or_else(|| sessions::place(tx, &id, now), Ok)?;
    let (client, person) = (session.client.clone(), Some(zone.store().person()));
    let mark = Mark {
        session: id.clone(),
        client: client.clone(),
        agent: Some(agent.dir()),
        person: person.clone(),
        ..Mark::default()
    };
    let entry = Entry::of_lines(now, UNDELIVERED, lost).marked(&mark);
    let order = journal::append(tx, &Owner::from(&dir), vec![entry], work.last_order(&line)?)?;
    let card = sessions::card(tx, &dir)?.unwrap_or(Card {
        id,
        client,
        person,
        started: now,
        line: Some(line.id().into()),
        agent: Some(agent.address()),
        end: Some(Ending::Closed),
        sharing: sharing::is_always_on(zone.store()).then_some(Sharing::Always),
        ..Card::default()
    });
    sessions::save_card(tx, &dir, &Card { last: now, order, ..card })?;
    zone.commit_to_record(tx, UNDELIVERED)
}

/// One recipient's messages, counted by sender and opening words.
#[derive(Default)]
struct Mail {
    tallies: Vec<Tally>,
    index: HashMap<(String, String), usize>,
}

struct Tally {
    message: Line,
    accepted: usize,
    heard: usize,
}

impl Mail {
    fn key(line: &Line) -> Option<(String, String)> {
        let (Verb::From(sender) | Verb::Undelivered(sender)) = &line.verb else {
            return None;
        };
        Some((sender.to_lowercase(), text::cut(&line.text, OPENING)))
    }

    fn tally(&mut self, message: Line) -> Option<&mut Tally> {
        let index = *self.index.entry(Self::key(&message)?).or_insert(self.tallies.len());
        if index == self.tallies.len() {
            self.tallies.push(Tally { message, accepted: 0, heard: 0 });
        }
        self.tallies.get_mut(index)
    }

    fn sent(&mut self, sender: &str, line: Line) {
        let accepted = line.outcome != Outcome::Failed;
        let message = Line { verb: Verb::Undelivered(sender.into()), outcome: Outcome::Done, ..line };
        if let Some(tally) = self.tally(message) {
            tally.accepted += usize::from(accepted);
        }
    }

    fn queued(&mut self, message: Line) {
        self.tally(message);
    }

    fn heard(&mut self, line: &Line) {
        if let Some(&index) = Self::key(line).and_then(|key| self.index.get(&key)) {
            self.tallies[index].heard += 1;
        }
    }

    /// A message that failed and was sent again has to be heard only once.
    fn lost(self) -> Vec<Line> {
        let missing =
            |it: Tally| std::iter::repeat_n(it.message, it.accepted.max(1).saturating_sub(it.heard));
        self.tallies.into_iter().flat_map(missing).collect()
    }
}
