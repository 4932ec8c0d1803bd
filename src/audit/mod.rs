//! Questions about the past: log, diff, blame, search and why, answered from a disposable index.

mod answers;
mod blame;
mod contribution;
pub mod decisions;
pub mod diff;
mod entries;
mod filter;
pub mod finder;
mod index;
mod lineage;
pub mod lines;
pub mod log;
mod lookup;
mod moment;
mod requests;
pub mod restore;
pub mod search;
pub mod sessions;
pub mod show;
mod terms;
pub mod why;

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;

pub use self::blame::BlamedLine;
pub use self::filter::{Filter, Subject};
use self::index::{Existing, Index};
pub use self::index::{check_index, rebuild_index, update_index};
pub use self::log::{FilePatch, LogItem, LogRef};
pub use self::lookup::PastFile;
pub use self::moment::{check_order, snapshot_at, time_of};
pub use self::requests::RecordedRequest;
pub use self::search::{Hit, TextSearch};
pub use self::why::{
    Cause, CheckRun, CodeCommit, CodeEvidence, CodeOrigin, Confidence, Link, Review, TracedFile, TracedLine,
};
use crate::caller::{Caller, IndexProgress};
use crate::store::Store;
use crate::work::Work;
use crate::zone::Zone;

/// The branch's whole history, up to date when it was opened.
pub struct History<'s> {
    store: &'s Store,
    index: RefCell<Rc<Index>>,
    progress: Box<dyn Fn(IndexProgress) + 's>,
}

impl<'s> History<'s> {
    /// The zone's history, with word to the caller if getting it ready takes long.
    pub fn of(caller: &Caller, zone: &'s Zone) -> Result<Self> {
        let progress = caller.progress();
        Self::open(zone, move |step| progress(step))
    }

    /// Catches the index up, or builds it, which takes a while on a long history.
    pub fn open(zone: &'s Zone, progress: impl Fn(IndexProgress) + 's) -> Result<Self> {
        let store = zone.store();
        let index = match store
            .tip()?
            .and_then(|tip| Index::if_current(store, tip))
            .filter(|index| index.has_all_of_record(store))
        {
            Some(index) => index,
            None => Index::updated(store, Existing::Keep, &progress)?,
        };
        Ok(Self { store, index: RefCell::new(index.into()), progress: Box::new(progress) })
    }

    /// [`Self::ask`], for a question that also needs the lines of work.
    fn ask_with_work<T>(&self, question: impl Fn(&Index, &Work) -> Result<T>) -> Result<T> {
        self.with_work(|work| self.ask(|index| question(index, work)))
    }

    /// Damage shows only when a query meets it. The index is then built again, and asked again.
    fn ask<T>(&self, question: impl Fn(&Index) -> Result<T>) -> Result<T> {
        let index = self.index.borrow().clone();
        match index.consistently(&question) {
            Err(error) if error.is::<rusqlite::Error>() => {
                let index = Rc::new(Index::updated(self.store, Existing::Discard, &self.progress)?);
                self.index.replace(index.clone());
                index.consistently(&question)
            }
            answer => answer,
        }
    }
}
