//! What a command knows of the outside: its folder, its caller, the clock and its input.

use std::cell::RefCell;
use std::env;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result};
use chrono::{Local, SubsecRound};
use serde::Serialize;

use super::output::{self, Paging};
use super::{Globals, Page, care, session};
use crate::error::{self, refuse};
use crate::model::time::Edge;
use crate::model::{Settings, Time, When, ZONE_DIR, ZonePath, text};
use crate::store::Store;
use crate::sync;
use crate::zone::{Started, Zone};

pub struct Context {
    dir: PathBuf,
    now: Time,
    agent: Option<String>,
    json: bool,
    /// Kept so that its notices are printed when the command ends.
    zone: RefCell<Option<Rc<Zone>>>,
}

/// The time, to the second: `ATWZ_NOW`, or the system's.
pub fn clock() -> Result<Time> {
    let now = match env::var("ATWZ_NOW") {
        Ok(now) if !now.is_empty() => Time::parse_from_rfc3339(&now).map_err(|_| {
            refuse(
                format!("ATWZ_NOW is {now:?}, which is not an RFC 3339 time"),
                "write it as 2027-02-03T09:15:00Z",
            )
        })?,
        _ => Local::now().fixed_offset(),
    };
    Ok(now.trunc_subsecs(0))
}

impl Context {
    pub(super) fn new(globals: Globals) -> Result<Self> {
        let dir = globals.dir.unwrap_or_else(|| ".".into());
        let dir = dir.canonicalize().with_context(|| format!("cannot go to {}", dir.display()))?;
        let agent = globals.agent.or_else(|| env::var("ATWZ_AGENT").ok().filter(|name| !name.is_empty()));
        Ok(Self { dir, now: clock()?, agent, json: globals.json, zone: RefCell::default() })
    }

    /// Prints what the zone noticed on the way, and leaves the store to pack itself.
    pub(super) fn finish(&self) {
        if let Some(zone) = self.zone.take() {
            zone.take_notices().iter().for_each(|notice| output::note(notice));
            care::pack_if_due(zone.store().location());
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// The agent named by `--as` or `ATWZ_AGENT`.
    pub fn explicit_agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    /// The zone here. In a fresh clone, that is the one that came with it.
    pub fn zone(&self) -> Result<Rc<Zone>> {
        self.existing_zone(false)
    }

    /// The same, even if the clone left the branch out and it must be fetched.
    pub fn zone_or_fetched(&self) -> Result<Rc<Zone>> {
        self.existing_zone(true)
    }

    fn existing_zone(&self, may_fetch: bool) -> Result<Rc<Zone>> {
        if let Some(zone) = self.zone.borrow().clone() {
            return Ok(zone);
        }
        match Store::open(&self.dir)? {
            Some(store) if store.tip()?.is_some() || sync::adopt_from_clone(&store, may_fetch)? => {
                self.keep(store)
            }
            _ => Err(Zone::absent(&self.dir)),
        }
    }

    /// A zone whose branch may not exist yet. Outside git, this makes the private repository.
    pub fn zone_or_new(&self) -> Result<Rc<Zone>> {
        self.keep(Store::open_or_create(&self.dir)?)
    }

    /// The zone here or in the repository that this was cloned from, or else a new one.
    pub fn started_zone(&self) -> Result<(Rc<Zone>, Started)> {
        let store = Store::open_or_create(&self.dir)?;
        sync::adopt_from_clone(&store, true)?;
        let zone = self.keep(store)?;
        let started = zone.init()?;
        Ok((zone, started))
    }

    fn keep(&self, store: Store) -> Result<Rc<Zone>> {
        let caller = self.agent.clone().or_else(|| session::bound_agent(store.location()));
        let zone = Rc::new(Zone::new(store, self.now, caller)?);
        self.finish();
        self.zone.replace(Some(zone.clone()));
        Ok(zone)
    }

    /// The largest file that the zone takes, in bytes.
    pub fn size_limit(&self) -> u64 {
        self.zone().map_or(Settings::default().max_file_size, |zone| zone.settings().max_file_size)
    }

    /// The text of `--file`, or of standard input.
    pub fn text(&self, file: Option<&Path>) -> Result<String> {
        let limit = self.size_limit();
        let (name, input): (String, io::Result<Box<dyn Read>>) = match file
            .filter(|file| *file != Path::new("-"))
        {
            Some(file) => {
                (file.display().to_string(), File::open(self.dir.join(file)).map(|file| Box::new(file) as _))
            }
            None if io::stdin().is_terminal() => {
                return Err(refuse("no text given", "pipe it to standard input, or name a file with --file"));
            }
            None => ("standard input".into(), Ok(Box::new(io::stdin()))),
        };
        let mut bytes = Vec::new();
        input
            .and_then(|input| input.take(limit + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        if bytes.len() as u64 > limit {
            return Err(error::too_large(name, limit));
        }
        match text::illegible(&bytes) {
            Some(fault) => Err(refuse(format!("cannot read {name}: {fault}"), "save it as UTF-8 text")),
            None => Ok(text::decode(&bytes).into_owned()),
        }
    }

    /// Reads a WHEN. `edge` says which end of a bare day is meant.
    pub fn when(&self, text: &str, edge: Edge) -> Result<When> {
        When::parse(text, edge, &self.now.with_timezone(&Local))
    }

    /// Reads a path as a shell completes it from here, or as written from the zone's root.
    pub fn path(&self, zone: &Zone, typed: &str) -> Result<ZonePath> {
        let zone_dir = zone.store().location().zone_dir();
        let mut absolute = self.dir.clone();
        for part in Path::new(typed).components() {
            match part {
                std::path::Component::ParentDir => drop(absolute.pop()),
                part => absolute.push(part),
            }
        }
        let from_root = ZonePath::parse(
            typed.strip_prefix(&format!("{ZONE_DIR}/")).unwrap_or(typed).trim_end_matches('/'),
        );
        match absolute.strip_prefix(&zone_dir).ok().and_then(Path::to_str) {
            Some("") => Ok(ZonePath::root()),
            Some(inside) if from_root.is_err() || absolute.symlink_metadata().is_ok() => {
                ZonePath::parse(inside)
            }
            _ => from_root,
        }
    }

    /// Prints `value` as JSON, or as `render` lays it out.
    pub fn print(&self, value: &impl Serialize, render: impl FnOnce(&mut Page)) -> Result<()> {
        self.show(Paging::No, value, |page| {
            render(page);
            Ok(())
        })
    }

    /// [`Context::print`], through the pager on a terminal.
    pub fn page(&self, value: &impl Serialize, render: impl FnOnce(&mut Page)) -> Result<()> {
        self.try_page(value, |page| {
            render(page);
            Ok(())
        })
    }

    /// [`Context::page`], for output that is read as it is printed.
    pub fn try_page(
        &self,
        value: &impl Serialize,
        render: impl FnOnce(&mut Page) -> Result<()>,
    ) -> Result<()> {
        self.show(Paging::Yes, value, render)
    }

    fn show(
        &self,
        paging: Paging,
        value: &impl Serialize,
        render: impl FnOnce(&mut Page) -> Result<()>,
    ) -> Result<()> {
        if self.json {
            output::to_stdout(Paging::No, |page| page.json(value))
        } else {
            output::to_stdout(paging, render)
        }
    }
}
