//! Commits batches of a conversation to its folder in the record, and keeps its card.

use std::path::PathBuf;

use anyhow::Result;

use super::draft::DatedLine;
use super::entries;
use super::membership::{Membership, Placement};
use super::reader::{Batch, TranscriptReader};
use super::seen::SeenSteps;
use super::session::RecordingProgress;
use super::trigger::Trigger;
use crate::format::journal::{
    Card, Cursor, Ending, Entry, Forgotten, Fork, Mark, Owner, Sharing, UnknownRecords, Verb,
};
use crate::format::{Agent, SessionDir, text};
use crate::record::journal::{self, Journal};
use crate::record::sessions;
use crate::store::{Snapshot, Store, Transaction};
use crate::work::{LineOfWork, Work};
use crate::zone::sharing;

/// How many of a journal's newest pages are searched for a session's cursor.
const SEARCHED: usize = 2;
const LONGEST_VERSION: usize = 40;

/// Raise it when a reader learns to keep more, or other things. `import` then reads its sessions again.
pub const EDITION: u32 = 1;

pub struct SessionWriter<'a> {
    pub reader: TranscriptReader<'a>,
    /// The zone's files, which have the start of a session that format 2 recorded.
    pub branch: &'a Snapshot<'a>,
    pub membership: Membership,
    /// The branch of the code on which it started, for a first entry that is written only after its end.
    pub code_branch: Option<String>,
    /// The top of the worktree in which its hooks last ran.
    pub worktree: Option<PathBuf>,
    /// How it ended, if it has.
    pub end: Option<Ending>,
    pub progress: RecordingProgress,
}

impl<'a> SessionWriter<'a> {
    pub fn read(&self, seen: &SeenSteps, forgotten: &Forgotten) -> Result<Batch<'a>> {
        self.reader.read(
            &self.progress.next.clone().unwrap_or_default(),
            &self.progress.open,
            seen,
            forgotten,
        )
    }

    /// Goes on with the session's next transcript, from its start.
    pub fn turn_to(&mut self, reader: TranscriptReader<'a>) {
        self.reader = reader;
        if let Some(next) = &mut self.progress.next {
            (next.offset, next.check) = (0, None);
        }
    }

    /// Moves on past a batch, whether it was committed or not.
    pub fn pass(&mut self, batch: &Batch<'_>, seen: &mut SeenSteps) {
        (self.progress.next, self.progress.open) = (Some(batch.end.clone()), batch.draft.open());
        seen.add(batch.keys.iter().copied(), self.reader.session);
        seen.withhold(&batch.withheld, self.reader.session);
        seen.link(batch.requests.new.clone());
        self.progress.unknown.add_all(&batch.unknown);
        if let Some(origin) = &batch.requests.named_origin {
            self.progress.origin = Some(origin.clone());
        }
    }

    /// Whether its card has something to learn, even if there are no new steps.
    pub fn owes_card(&self) -> bool {
        let Membership { agent, joins, .. } = &self.membership;
        match self.progress.folder {
            Some(_) => self.is_changing_line() || (self.end.is_some() && self.progress.end.is_none()),
            None => joins.is_some() && agent.is_some(),
        }
    }

    fn is_changing_line(&self) -> bool {
        let agents_line = self.membership.agent.as_ref().map(LineOfWork::id);
        self.membership.joins.is_some()
            || (agents_line.is_some() && agents_line != self.progress.agents_line.as_deref())
    }

    /// Finds the session's folder, and takes the cursor from there if a crash, another hook or another
    /// machine has left the session's file behind. Returns whether it had.
    pub fn catch_up(&mut self, record: &Snapshot) -> Result<bool> {
        let key = self.reader.session;
        let mut folder = match self.folder().filter(|dir| record.is_dir(dir.path()).unwrap_or(false)) {
            Some(known) => Some(known),
            None => sessions::find(record, key)?,
        };
        while let Some(next) = folder
            .as_ref()
            .and_then(SessionDir::next)
            .filter(|next| record.is_dir(next.path()).unwrap_or(false))
        {
            folder = Some(next);
        }
        let mut journals = Vec::new();
        match &folder {
            Some(dir) => journals.push(Journal::new(record, dir)?),
            None => {
                let agent =
                    self.membership.agent.as_ref().and_then(|line| line.agent.as_ref()).map(Owner::from);
                for owner in agent.into_iter().chain(sessions::find(self.branch, key)?.map(Owner::Session)) {
                    journals.push(Journal::new(self.branch, owner)?);
                }
            }
        }
        self.progress.folder = folder.map(|dir| dir.path().clone());
        for journal in journals {
            if let Some((order, cursor)) = self.last_cursor(&journal)? {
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
            if let Some(mark) = marks.find(|mark| mark.cursor.is_some() && mark.is_of(self.reader.session)) {
                return Ok(mark.cursor.map(|cursor| (mark.order, cursor)));
            }
        }
        Ok(None)
    }

    fn folder(&self) -> Option<SessionDir> {
        SessionDir::of(self.progress.folder.as_ref()?)
    }

    /// Whether the batch has anything to commit. Slash commands alone do not make a session.
    pub fn has_news(&self, batch: &Batch<'_>) -> bool {
        let is_known = self.membership.agent.is_some() || self.progress.entry.is_some();
        batch.draft.rows.iter().any(|row| is_known || !row.line.is_slash_command())
    }

    pub fn commit(
        &mut self,
        tx: &mut Transaction<'_>,
        batch: &mut Batch<'_>,
        seen: &SeenSteps,
    ) -> Result<()> {
        let TranscriptReader { zone, trigger, .. } = self.reader;
        let rows = if self.has_news(batch) { &batch.draft.rows[..] } else { &[] };
        if rows.is_empty() && !self.owes_card() {
            return Ok(());
        }
        let Some((dir, mut card, floor)) = self.place(tx, rows)? else { return Ok(()) };
        let (mark, worktree) = self.mark(batch);
        if let Some(last) = rows.last() {
            if self.progress.entry.is_none() || batch.requests.has_disowned {
                card.fork = self.fork(tx, batch, seen)?;
            }
            let stands_alone = card.fork.is_none() && card.joined().is_none();
            note_gaps(&mut card, batch, self.progress.entry.is_none() && stands_alone);
            let floor = card.fork.as_ref().map_or(floor, |fork| fork.order.max(floor));
            let floor = Journal::new(tx, &dir)?.last_order()?.max(floor);
            let entries = entries::of(rows, trigger.subject(), &mark, floor);
            journal::append_ordered(tx, &Owner::from(&dir), entries.iter().map(|it| (it.order, &it.entry)))?;
            for (request, order) in entries.iter().filter_map(|it| Some((it.request?, it.order))) {
                batch.requests.place(request, dir.id(), order);
            }
            let order = entries.last().map_or(floor, |it| it.order);
            card = Card { last: last.at, order, end: None, ..updated(card, batch, &mark) };
            card.worktree = worktree.or(card.worktree);
            if sharing::is_always_on(zone.store()) {
                card.sharing = card.sharing.or(Some(Sharing::Always));
            }
            self.progress.entry = Some(order);
        }
        if let Some(agent) = self.membership.agent.as_ref().and_then(|line| line.agent.as_ref()) {
            card.agent = Some(agent.address());
        }
        card.end = card.end.or(self.end.filter(|_| !batch.more));
        (card.client, card.person) = (mark.client, mark.person);
        card.place = mark.place.filter(|_| card.place.is_none() || !rows.is_empty()).or(card.place);
        card.unknown_records.add_all(&std::mem::take(&mut self.progress.unknown));
        card.unknown_records.add_all(&std::mem::take(&mut batch.unknown));
        sessions::save_card(tx, &dir, &card)?;
        zone.commit_to_record(tx, &format!("{} in {}", trigger.subject(), dir.id()))?;
        log::debug!("recorded {} in {}", text::count(rows.len(), "step"), dir.path());
        self.membership.joins = None;
        self.progress.agents_line = self.membership.agent.as_ref().map(|line| line.id().to_owned());
        (self.progress.folder, self.progress.end) = (Some(dir.path().clone()), card.end);
        Ok(())
    }

    /// Drops the journal that has the card `outdated`, to write it anew from the batch on.
    ///
    /// Its copies on the branch and on other machines remain, so the card says which entries no longer count.
    pub fn start_again(&mut self, record: &mut Snapshot, outdated: &Card, batch: &Batch<'_>) -> Result<()> {
        let id = self.reader.session;
        let dir =
            sessions::find(record, id)?.map_or_else(|| sessions::place(record, id, outdated.started), Ok)?;
        let mut order = outdated.order.max(Journal::new(record, &dir)?.last_order()?);
        if let Some(shared) = sessions::find(self.branch, id)? {
            order = order.max(Journal::new(self.branch, &shared)?.last_order()?);
        }
        record.remove(&dir.journal())?;
        let card = Card {
            title: String::new(),
            started: batch.draft.rows.first().map_or(outdated.started, |row| row.at),
            tokens: 0,
            edition: Some(EDITION),
            replaced: Some(order),
            order,
            unprompted: false,
            unknown_records: UnknownRecords::default(),
            ..outdated.clone()
        };
        self.progress.folder = Some(dir.path().clone());
        sessions::save_card(record, &dir, &card)
    }

    /// The card of a fork that has taken no step of its own, and so has no journal.
    pub fn card_of_copy(
        &self,
        record: &Snapshot,
        batch: &Batch<'_>,
        seen: &SeenSteps,
    ) -> Result<Option<Card>> {
        let Some(fork) = self.fork(record, batch, seen)? else { return Ok(None) };
        let Some(dir) = sessions::find(record, &fork.of)? else { return Ok(None) };
        Ok(sessions::card(record, &dir)?.map(|origin| Card {
            id: self.reader.session.into(),
            client: origin.client,
            started: origin.started,
            last: origin.last,
            branch: origin.branch,
            person: origin.person,
            worktree: origin.worktree,
            edition: Some(EDITION),
            order: fork.order,
            fork: Some(fork),
            ..Card::default()
        }))
    }

    pub fn commit_card(&self, tx: &mut Transaction<'_>, card: &Card) -> Result<()> {
        let dir = sessions::place(tx, &card.id, card.started)?;
        sessions::save_card(tx, &dir, card)?;
        self.reader.zone.commit_to_record(tx, &format!("{} in {}", self.reader.trigger.subject(), dir.id()))
    }

    /// What the session inherits: its origin's entries, to the end of the last turn that the two share.
    fn fork(&self, record: &Snapshot, batch: &Batch<'_>, seen: &SeenSteps) -> Result<Option<Fork>> {
        if let Some((of, request)) = batch.requests.last_inherited(seen) {
            let Some(dir) = sessions::find(record, &of)? else { return Ok(None) };
            let later = Journal::new(record, &dir)?.after(request, usize::MAX)?;
            let begins_turn =
                |entry: &Entry| entry.lines().any(|line| matches!(line.verb, Verb::User | Verb::Rewound));
            let rest_of_turn = later.iter().take_while(|entry| !begins_turn(entry));
            return Ok(Some(Fork { of, order: rest_of_turn.last().map_or(request, Entry::order) }));
        }
        let Some(of) = batch.requests.named_origin.as_ref().or(self.progress.origin.as_ref()) else {
            return Ok(None);
        };
        for tree in [record, self.branch] {
            if let Some(dir) = sessions::find(tree, of)? {
                return Ok(Some(Fork { of: of.clone(), order: Journal::new(tree, &dir)?.last_order()? }));
            }
        }
        Ok(None)
    }

    /// The folder for these rows, its card, and the order that they must come after.
    /// `None` if the session is to move to a new folder, and has nothing to put there yet.
    fn place(&mut self, record: &Snapshot, rows: &[DatedLine]) -> Result<Option<(SessionDir, Card, i64)>> {
        let (key, now) = (self.reader.session, rows.first().map_or(self.reader.at, |row| row.at));
        let known = match self.folder() {
            Some(dir) => sessions::card(record, &dir)?,
            None => sessions::find(self.branch, key)?
                .map(|dir| sessions::card(self.branch, &dir))
                .transpose()?
                .flatten(),
        };
        let is_new = known.is_none();
        if is_new && rows.first().is_some_and(|row| row.line.verb == Verb::Plan) {
            self.membership.joins = self.membership.joins.take().or(self.membership.cleared.take());
        }
        let card = known.unwrap_or_else(|| Card {
            id: key.into(),
            started: now,
            last: now,
            edition: Some(EDITION),
            ..Card::default()
        });
        let dir = self.folder().map_or_else(|| sessions::place(record, key, card.started), Ok)?;
        if !self.is_changing_line() {
            let floor = card.order;
            return Ok(Some((dir, card, floor)));
        }
        let work = Work::open(self.branch)?;
        let floor = self.membership.floor(&work)?.max(card.order);
        Ok(match (self.membership.place(&work, card, is_new)?, dir.next()) {
            (Placement::Stays(card), _) => Some((dir, card, floor)),
            (Placement::Moves(card), Some(next)) if !rows.is_empty() => {
                let card = Card { id: next.id().into(), started: now, ..card };
                Some((next, card, floor))
            }
            (Placement::Moves(_), _) => None,
        })
    }

    /// What the batch's entries say of where they came from, and the top of that worktree.
    fn mark(&self, batch: &Batch<'_>) -> (Mark, Option<String>) {
        let TranscriptReader { zone, client, session, trigger, .. } = self.reader;
        // A session that is recovered may have worked in another worktree than the one that atwz runs in.
        let top = batch.draft.worktree().or(self.worktree.as_deref());
        let there = top
            .filter(|top| *top != zone.store().location().worktree())
            .and_then(|top| Store::open(top).ok()?);
        let there = there.filter(|there| there.location().state_dir() == zone.store().location().state_dir());
        let store = there.as_ref().unwrap_or(zone.store());
        let is_placed = !matches!(trigger, Trigger::Import);
        let branch = match trigger.is_live() {
            true => store.code_branch(),
            false => self.code_branch.clone().filter(|_| self.progress.entry.is_none()),
        };
        let mark = Mark {
            session: session.into(),
            client: client.name().into(),
            agent: self.membership.agent.as_ref().and_then(|line| line.agent.as_ref()).map(Agent::dir),
            branch: branch.map(|branch| store.redactor().text(&branch).into_owned()),
            code: trigger.is_live().then(|| store.code_head()).flatten().map(|commit| commit.to_string()),
            place: is_placed.then(|| store.place()),
            person: Some(store.person()),
            cursor: Some(batch.end.clone()),
            ..Mark::default()
        };
        (
            mark,
            top.or(is_placed.then(|| store.location().worktree()))
                .map(|top| top.to_string_lossy().into_owned()),
        )
    }
}

/// `is_start` says that nothing came before the batch, in the session or in its line.
pub fn note_gaps(card: &mut Card, batch: &Batch<'_>, is_start: bool) {
    let has_work = batch.draft.rows.iter().any(|row| row.line.verb != Verb::UserRan);
    card.unprompted = (card.unprompted || (is_start && has_work)) && !batch.draft.has_prompt;
    if let Some(version) = &batch.version {
        card.version = Some(text::cut(version, LONGEST_VERSION));
    }
}

fn updated(card: Card, batch: &Batch<'_>, mark: &Mark) -> Card {
    let draft = &batch.draft;
    Card {
        title: title(&card.title, batch),
        branch: draft.rows.last().and_then(|row| row.branch.clone()).or(mark.branch.clone()).or(card.branch),
        code: mark.code.clone().or(card.code),
        tokens: card.tokens.saturating_add(draft.tokens()),
        mid_turn: draft.mid_turn.unwrap_or(card.mid_turn),
        ..card
    }
}

/// The title after the batch, of a session that was called `so_far`. A rewind to the start takes that back too.
pub fn title(so_far: &str, batch: &Batch<'_>) -> String {
    let rows = &batch.draft.rows[batch.restart.unwrap_or(0)..];
    crate::format::journal::title(
        if batch.restart.is_some() { "" } else { so_far },
        rows.iter().map(|row| &row.line),
    )
}
