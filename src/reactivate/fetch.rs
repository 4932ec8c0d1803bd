//! Taking in what other machines have done, if their remote answers soon.

use std::rc::Rc;

use anyhow::Result;

use crate::caller::Caller;
use crate::code::requests;
use crate::code::transfer::Transfer;
use crate::error::ErrorKind;
use crate::format::{SessionDir, text, time};
use crate::record;
use crate::sealed::Passphrases;
use crate::store::{People, Remote, Store, TransferOptions};
use crate::sync::Exchange;
use crate::work::{Among, Work};
use crate::zone::{Zone, remote};

pub fn fresh_zone(caller: &Caller, passphrases: &Passphrases) -> Result<Rc<Zone>> {
    let zone = match caller.zone() {
        // This clone may be older than the zone.
        Err(absent) => Store::open(caller.dir())?.map_or(Err(absent), |_| caller.zone_or_new())?,
        zone => zone?,
    };
    let store = zone.store();
    let remote = remote::remembered(store)?.or(store.named_remotes()?.into_iter().next());
    let fetched = remote.map(|remote| (remote.label(), fetch(&zone, remote, passphrases)));
    let Some(tip) = store.tip()? else {
        let failure = fetched
            .and_then(|(_, outcome)| outcome.err())
            .filter(|error| ErrorKind::of(error) != ErrorKind::NotFound);
        return failure.map_or_else(|| caller.reopened(), Err);
    };
    let last_session = Work::open(&zone.snapshot()?)?
        .recent(Among::All, 1, |_| true)?
        .pop()
        .map(|outline| outline.last.card.last);
    let newest = last_session.into_iter().fold(store.commit(tip)?.time, Ord::max);
    let age = format!("the state is that of {}, {} ago", time::minute(newest), time::age(newest, zone.now()));
    match fetched {
        Some((remote, Ok(what))) => {
            zone.notice(format!("fetched {what} from {remote}; {age}"));
            // Whoever had a passphrase to type has been asked for it.
            let passphrases = &Passphrases { ask: None, ..passphrases.clone() };
            let has_some = store.location().of_code().common_dir().is_dir();
            let options = TransferOptions::unattended(if has_some { 5 } else { 600 });
            let transfer = Transfer { zone: &zone, options, passphrases };
            if let Err(error) = requests::fetch(transfer, None) {
                zone.notice(format!("no snapshots were fetched: {}", text::one_line(&format!("{error:#}"))));
            }
        }
        Some((_, Err(error))) if ErrorKind::of(&error) == ErrorKind::NotFound => {}
        Some((_, Err(error))) => zone
            .notice(format!("{age}, as not all could be fetched: {}", text::one_line(&format!("{error:#}")))),
        None => {}
    }
    caller.reopened()
}

/// Says in words what came. The record is first, so that a remote which is silent is waited for only once.
fn fetch(zone: &Zone, remote: Remote, passphrases: &Passphrases) -> Result<String> {
    let store = zone.store();
    let patience = |has_some: bool| TransferOptions::unattended(if has_some { 5 } else { 600 });
    let has_record = record::snapshot(store)?.commit().is_some();
    let sessions =
        crate::sync::requests::receive_record(zone, &remote, patience(has_record), passphrases)?.received;
    let commits = Exchange::new(zone, remote, patience(store.tip()?.is_some())).pull()?.pulled;
    let sessions =
        if sessions > 0 { format!(" and {}", text::count(sessions, "session")) } else { String::new() };
    Ok(text::count(commits, "new commit") + &sessions)
}

/// A clone of one of the user's own clones is asked for a session that only that one has. Nothing was
/// ever pushed there, so the session's line of work is copied straight from its record.
pub fn line_from_source_clone(zone: &Zone, typed: &str) -> Result<()> {
    let store = zone.store();
    if zone.find(typed).is_ok() || Work::open(&zone.snapshot()?)?.session_named(typed)?.is_some() {
        return Ok(());
    }
    for remote in store.named_remotes()? {
        let Some(dir) = store.folder_of(&remote) else { continue };
        let Ok(Some(source)) = Store::open(&dir) else { continue };
        let (Ok(branch), Ok(theirs)) = (source.snapshot(source.tip()?), record::snapshot(&source)) else {
            continue;
        };
        if theirs.commit().is_none() || !People::of(store).is_me(&source.person()) {
            continue;
        }
        let work = Work::open(&branch)?;
        let Some(named) = work.session_named(typed)? else { continue };
        let forgotten = record::forgotten(&record::snapshot(store)?)?;
        let mut sessions = work.sessions(&work.line_of(&named)?)?;
        sessions.retain(|session| !forgotten.has_session(SessionDir::client_id(&session.card.id)));
        zone.write_record("take in a line of work", |record| {
            for folder in sessions.iter().filter_map(|session| session.private.as_ref()) {
                for (path, blob) in theirs.files(folder.dir.path())? {
                    let content = store.redact_text(&text::decode(&theirs.store().blob(blob)?));
                    record::merge::take_in(record, &path, content.into_bytes())?;
                }
            }
            Ok(())
        })?;
        zone.notice(format!("copied that line of work from your clone in {}", dir.display()));
        break;
    }
    Ok(())
}
