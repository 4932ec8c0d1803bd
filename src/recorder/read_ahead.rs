//! Parses transcripts on a second core, while an import redacts and commits what came before.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use super::client::{Client, Excerpt, Position};

/// How many sessions the parser may be ahead. Each holds one excerpt at most.
const MOST_SESSIONS: usize = 2;

/// The transcripts of a session that will be read from their start, in this order.
pub struct PlannedSession {
    pub client: &'static dyn Client,
    pub id: String,
    pub transcripts: Vec<PathBuf>,
}

/// An excerpt, with the file and the position that it was read from.
type ParsedExcerpt = (PathBuf, Position, Excerpt);

/// The excerpts that another thread has parsed for an import, one session after another.
///
/// The import reads for itself whatever is not here, such as a file on which that thread failed.
pub struct ReadAhead {
    sessions: Receiver<Receiver<ParsedExcerpt>>,
    current: RefCell<Option<Receiver<ParsedExcerpt>>>,
}

impl ReadAhead {
    pub fn start(plan: Vec<PlannedSession>) -> Self {
        let (queue, sessions) = mpsc::sync_channel(MOST_SESSIONS);
        // Where no thread can be started, the queue is closed at once.
        let _ = thread::Builder::new().spawn(move || {
            for session in plan {
                let (sender, receiver) = mpsc::sync_channel(1);
                if queue.send(receiver).is_err() {
                    return;
                }
                session.parse(|excerpt| sender.send(excerpt).is_ok());
            }
        });
        Self { sessions, current: RefCell::default() }
    }

    /// Turns to the next session of the plan, and drops what is left of the last.
    pub fn next_session(&self) {
        // The parser may be waiting to hand over more of the last session, and goes on only once that is dropped.
        self.current.take();
        self.current.replace(self.sessions.recv().ok());
    }

    /// The session's next excerpt, if that is the one asked for. If not, it gives no more of this session.
    pub fn take(&self, transcript: &Path, from: Position) -> Option<Excerpt> {
        let excerpts = self.current.take()?;
        let (path, position, excerpt) = excerpts.recv().ok()?;
        (path == transcript && position == from).then(|| {
            self.current.replace(Some(excerpts));
            excerpt
        })
    }
}

impl PlannedSession {
    /// Hands over one excerpt after another, for as long as they are wanted.
    fn parse(self, is_wanted: impl Fn(ParsedExcerpt) -> bool) {
        for path in self.transcripts {
            let mut next = Some(Position::default());
            while let Some(from) = next {
                let Ok(excerpt) = self.client.read(&self.id, &path, from) else { return };
                next = excerpt.more.then_some(excerpt.next);
                if !is_wanted((path.clone(), from, excerpt)) {
                    return;
                }
            }
        }
    }
}
