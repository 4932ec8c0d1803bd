//! Makes sources of journals.

use anyhow::Result;

use super::failure;
use super::passage::{Cutter, IndexedSource, Passage, PassageVoice, Provenance, SourceKind, WrittenCode};
use crate::format::journal::{self, Entry, Line, Turn, Verb};
use crate::format::{SessionDir, ZonePath};
use crate::page::who;
use crate::work::Work;

/// So many files of a turn, and lines of each, tell whether its code is still there.
const MOST_FILES: usize = 5;
const MOST_LINES: usize = 16;

/// The session in the folder with this id, if the record or the branch has its journal.
pub fn of_session(work: &Work, folder: &str) -> Result<Option<IndexedSource>> {
    let Some(session) = work.session(folder)?.filter(|session| has_journal(work, &session.card.id)) else {
        return Ok(None);
    };
    let other = work.other_person_of(&session)?;
    let own_name = || who::name(session.card.person.as_deref().unwrap_or_default()).to_owned();
    let provenance = Provenance {
        kind: SourceKind::Session { folder: folder.to_owned() },
        session: Some(SessionDir::client_id(folder).to_owned()),
        is_mine: other.is_none(),
        person: other.unwrap_or_else(own_name),
    };
    Ok(Some(IndexedSource { provenance, passages: passages(&work.entries_of(&session)?) }))
}

/// A page of an agent's journal on the branch, without what [`of_session`] reads. `person` last wrote to it.
pub fn of_page(work: &Work, page: &ZonePath, person: &str) -> Result<Option<IndexedSource>> {
    let Some(file) = work.zone().text(page)? else { return Ok(None) };
    let mut entries = journal::entries(&file);
    entries.retain(|entry| !has_journal(work, &entry.mark().session));
    let claimed = entries.iter().filter_map(|entry| entry.mark().person);
    let other = [person.to_owned()].into_iter().chain(claimed).find_map(|it| work.name_unless_mine(&it));
    let provenance = Provenance {
        kind: SourceKind::Journal { path: page.to_string() },
        session: None,
        is_mine: other.is_none(),
        person: other.unwrap_or_else(|| who::name(person).to_owned()),
    };
    Ok(Some(IndexedSource { provenance, passages: passages(&entries) }))
}

/// A session that an agent shared has only its card in its own folder.
fn has_journal(work: &Work, folder: &str) -> bool {
    let session = work.session(folder).ok().flatten();
    session.is_some_and(|it| it.private.iter().chain(&it.shared).any(|folder| folder.pages.is_some()))
}

fn passages(entries: &[Entry]) -> Vec<Passage> {
    let turns = journal::turns(entries);
    let mut passages = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        passages.extend(of_turn(turn, turns.get(index + 1), passages.len()));
    }
    let is_written_on_purpose = |entry: &&Entry| entry.trigger().is_none() && entry.lines().next().is_none();
    for entry in entries.iter().filter(is_written_on_purpose) {
        let mut cutter = Cutter::new(Passage { time: entry.at, turn: passages.len(), ..Passage::default() });
        cutter.add(&PassageVoice::Agent, &format!("{}\n{}", entry.subject, entry.text()));
        passages.extend(cutter.finish());
    }
    passages
}

/// The `next` turn may hold the fix of an error. `position` is that of the first passage.
fn of_turn(turn: &Turn, next: Option<&Turn>, position: usize) -> Vec<Passage> {
    let mut cutter = Cutter::new(Passage {
        time: turn.at,
        branch: turn.branch.clone(),
        turn: position,
        is_rewound: turn.withdrawn,
        ..Passage::default()
    });
    let next_lines = next.filter(|next| next.withdrawn == turn.withdrawn).map_or(&[][..], |next| &next.lines);
    for (index, line) in turn.lines.iter().enumerate() {
        if line.verb == Verb::Error {
            cutter.add_whole(failure::story(&turn.lines, index, next_lines));
        } else if let Some((_, subject)) = line.committed() {
            cutter.add(&PassageVoice::Commit, subject);
        } else if let Some(voice) = voice(line) {
            cutter.add(&voice, &line.text);
        }
    }
    let mut passages = cutter.finish();
    if let Some(first) = passages.first_mut() {
        first.written = written_code(turn);
    }
    passages
}

/// `None` for a step that is not talk.
fn voice(line: &Line) -> Option<PassageVoice> {
    match &line.verb {
        verb if verb.is_users() => Some(PassageVoice::User),
        Verb::Asked | Verb::Plan | Verb::Said | Verb::Answer | Verb::To(_) => Some(PassageVoice::Agent),
        Verb::From(name) | Verb::Report(name) | Verb::Undelivered(name) => {
            Some(PassageVoice::Named(name.clone()))
        }
        Verb::Summary => Some(PassageVoice::Summary),
        _ => None,
    }
}

/// The last edit of each file, since the turn itself may have replaced the earlier ones.
fn written_code(turn: &Turn) -> Vec<WrittenCode> {
    let mut written: Vec<WrittenCode> = Vec::new();
    for line in turn.lines.iter().rev().filter(|line| !line.added.is_empty()) {
        if let Some(path) = line.edited().filter(|path| written.iter().all(|known| known.path != *path)) {
            let lines = line.added.iter().copied().take(MOST_LINES).collect();
            written.push(WrittenCode { path: path.to_owned(), lines });
        }
    }
    written.truncate(MOST_FILES);
    written
}
