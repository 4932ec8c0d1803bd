//! Commits batches of a conversation to the journal that it belongs in, and keeps a plain session's card.

use anyhow::Result;

use super::draft::{Draft, Row};
use super::entries;
use super::occasion::Occasion;
use super::seen::Seen;
use super::source::{Batch, Source};
use crate::model::journal::{Card, Cursor, Forgotten, Mark, Owner, Verb};
use crate::model::{Action, Actor, Agent, Kind, SessionDir, ZonePath, text};
use crate::session::cursor::Progress;
use crate::store::{Snapshot, Store, Transaction};
use crate::zone::journal::{self, Journal};
use crate::zone::sessions;

/// How many of a journal's newest pages are searched for a session's cursor.
const SEARCHED: usize = 2;
const LONGEST_TITLE: usize = 120;

pub struct Keeper<'a> {
    pub source: Source<'a>,
    pub agent: Option<Agent>,
    /// The folder of the plain session that it carries on from.
    pub continues: Option<ZonePath>,
    /// The branch on which it started, for a first entry that is written only after its end.
    pub branch: Option<String>,
    pub progress: Progress,
}

impl<'a> Keeper<'a> {
    pub fn read(&self, seen: &Seen, forgotten: &Forgotten) -> Result<Batch<'a>> {
        self.source.read(
            &self.progress.next.clone().unwrap_or_default(),
            &self.progress.open,
            seen,
            forgotten,
        )
    }

    /// Moves on past a batch, whether it was committed or not.
    pub fn pass(&mut self, batch: &Batch<'_>, seen: &mut Seen) {
        (self.progress.next, self.progress.open) = (Some(batch.end.clone()), batch.draft.open());
        seen.add(batch.keys.iter().copied());
    }

    /// Whether the session has been bound since it was last recorded as a plain one.
    pub fn owes_journal(&self) -> bool {
        self.agent.is_some() && self.progress.folder.is_some()
    }

    /// Finds the session's journal, and takes the cursor from there if a crash, another hook or another
    /// machine has left the session's file behind. Returns whether it had.
    pub fn catch_up(&mut self, tree: &Snapshot) -> Result<bool> {
        let cached = self.folder().filter(|dir| tree.is_dir(dir.path()).unwrap_or(false));
        let folder = match cached {
            None if self.agent.is_none() || self.progress.entry.is_none() => {
                sessions::find(tree, self.source.session)?
            }
            cached => cached,
        };
        self.progress.folder = folder.as_ref().map(|dir| dir.path().clone());
        let owners = self.agent.iter().map(Owner::from).chain(folder.iter().map(Owner::from));
        for owner in owners.collect::<Vec<_>>() {
            if let Some((order, cursor)) = self.last_cursor(&Journal::new(tree, owner))? {
                let offset = self.progress.next.as_ref().map_or(0, |next| next.offset);
                let is_news = self.progress.entry.replace(order) != Some(order) && cursor.offset >= offset;
                self.progress.next = is_news.then_some(cursor).or(self.progress.next.take());
                return Ok(is_news);
            }
        }
        Ok(false)
    }

    fn last_cursor(&self, journal: &Journal) -> Result<Option<(i64, Cursor)>> {
        for page in journal.pages().take(SEARCHED) {
            let mut marks = journal.read(&page?)?.into_iter().rev().map(|entry| entry.mark());
            if let Some(mark) = marks.find(|mark| mark.cursor.is_some() && mark.is_of(self.source.session)) {
                return Ok(mark.cursor.map(|cursor| (mark.order, cursor)));
            }
        }
        Ok(None)
    }

    fn folder(&self) -> Option<SessionDir> {
        SessionDir::of(self.progress.folder.as_ref()?)
    }

    /// Gives the agent what the session recorded before it was bound.
    pub fn hand_over(&mut self, tx: &mut Transaction<'_>) -> Result<()> {
        let (Some(agent), Some(dir)) = (&self.agent, self.folder()) else { return Ok(()) };
        if tx.is_dir(&Owner::from(&dir).journal())? {
            sessions::hand_over(tx, &dir, agent)?;
            let action = self.action(format!("take session {} along", dir.id()), "binding");
            self.source.zone.commit(tx, action)?;
        }
        self.progress.folder = None;
        Ok(())
    }

    /// Whether the batch has anything to commit. Slash commands alone do not make a session.
    pub fn has_news(&self, batch: &Batch<'_>) -> bool {
        let is_known = self.agent.is_some() || self.progress.folder.is_some();
        batch.draft.rows.iter().any(|row| is_known || !is_slash_command(row))
    }

    pub fn commit(&mut self, tx: &mut Transaction<'_>, batch: &Batch<'_>) -> Result<()> {
        let Source { zone, client, session, occasion, .. } = self.source;
        let rows = &batch.draft.rows;
        let (Some(first), Some(last)) = (rows.first().filter(|_| self.has_news(batch)), rows.last()) else {
            return Ok(());
        };
        // A session that is recovered may have worked in another worktree than the one that atwz runs in.
        let there = batch
            .draft
            .worktree()
            .filter(|top| *top != zone.store().location().worktree())
            .and_then(|top| Store::open(top).ok()?);
        let there = there.filter(|there| there.location().state_dir() == zone.store().location().state_dir());
        let (store, (subject, trigger)) = (there.as_ref().unwrap_or(zone.store()), occasion.words());
        let mark = Mark {
            session: session.into(),
            client: client.name().into(),
            branch: match occasion.is_live() {
                true => store.code_branch(),
                false => self.branch.clone().filter(|_| self.progress.entry.is_none()),
            },
            code: occasion.is_live().then(|| store.code_head()).flatten().map(|commit| commit.to_string()),
            place: (!matches!(occasion, Occasion::Import)).then(|| store.place()),
            person: Some(store.person()),
            cursor: Some(batch.end.clone()),
            ..Mark::default()
        };
        let owner = match (&self.agent, self.folder()) {
            (Some(agent), _) => Owner::from(agent),
            (None, Some(dir)) => Owner::Session(dir),
            (None, None) => Owner::Session(sessions::place(tx, session, first.at)?),
        };
        let order = journal::append(tx, &owner, entries::of(rows, subject, &mark))?;
        if let Owner::Session(dir) = &owner {
            let card = sessions::card(tx, dir)?.unwrap_or(Card { started: first.at, ..Card::default() });
            let mut card =
                Card { id: dir.id().into(), last: last.at, order, ..updated(card, &batch.draft, mark) };
            if let Some(earlier) =
                self.continues.as_ref().and_then(SessionDir::of).filter(|earlier| earlier != dir)
            {
                card.continues = Some(earlier.path().to_string());
                if card.title.is_empty() {
                    card.title = sessions::card(tx, &earlier)?.unwrap_or_default().title;
                }
            }
            sessions::save_card(tx, dir, &card)?;
            self.progress.folder = Some(dir.path().clone());
        }
        let summary = match last.line.verb {
            Verb::Answer => last.line.text.clone(),
            _ => last.line.to_string().split_off("- ".len()),
        };
        zone.commit(tx, self.action(summary, trigger))?;
        self.progress.entry = Some(order);
        Ok(())
    }

    fn action(&self, summary: String, trigger: &str) -> Action {
        let actor = self.agent.as_ref().map_or(Actor::User, Actor::from);
        let session = self.folder().map(|dir| dir.id().to_owned());
        Action { trigger: Some(trigger.into()), session, ..Action::new(actor, Kind::Journal, summary) }
    }
}

fn updated(card: Card, draft: &Draft<'_>, mark: Mark) -> Card {
    Card {
        client: mark.client,
        title: if card.title.is_empty() { title(&draft.rows) } else { card.title },
        branch: draft.rows.last().and_then(|row| row.branch.clone()).or(mark.branch).or(card.branch),
        code: mark.code.or(card.code),
        person: mark.person,
        tokens: card.tokens.saturating_add(draft.tokens()),
        mid_turn: draft.mid_turn.unwrap_or(card.mid_turn),
        agent: None,
        ..card
    }
}

/// The first request, unless that is a slash command which the agent did nothing about.
pub fn title(rows: &[Row]) -> String {
    let asks = |row: &Row| matches!(row.line.verb, Verb::User | Verb::Plan | Verb::From(_));
    let is_heeded =
        |index: usize| !is_slash_command(&rows[index]) || rows.get(index + 1).is_some_and(|it| !asks(it));
    let first =
        (0..rows.len()).find(|&index| asks(&rows[index]) && is_heeded(index)).map(|index| &rows[index].line);
    let words = first.map_or("", |line| match line.verb {
        Verb::Plan => line.text.lines().next().unwrap_or_default().trim_start_matches('#'),
        _ => &line.text,
    });
    text::cut(&text::one_line(words), LONGEST_TITLE)
}

fn is_slash_command(row: &Row) -> bool {
    row.line.verb == Verb::User && row.line.text.starts_with('/')
}
