//! The zone folder, against the branch.

use std::fs;

use anyhow::Result;

use super::check::{Check, FIX, Inspection, Severity};
use crate::format::{PathKind, ZONE_DIR, ZonePath, text};
use crate::zone::Zone;
use crate::zone::workdir::Scope;

pub fn check(check: &mut Check, inspection: &Inspection) -> Result<()> {
    let zone = Zone::open(inspection.dir, inspection.now, None)?;
    let store = zone.store();
    if store.code_tracks_zone() {
        check.warning(
            format!("your code branch tracks {ZONE_DIR}/, so atwz leaves those files alone"),
            format!("untrack them with `{}`", Zone::untrack_command()),
        );
        return Ok(());
    }
    let mut faults = survey(&zone)?;
    if inspection.fix && !faults.is_empty() {
        store.excludes().hide_zone()?;
        zone.transact(&Scope::All, |_| Ok(()))?;
        let before = std::mem::replace(&mut faults, survey(&zone)?);
        before.into_iter().filter(|fault| !faults.contains(fault)).for_each(|mended| check.fixed(mended));
    }
    for fault in faults {
        check.warning(fault, FIX);
    }
    // These name a file that cannot be saved or checked out, and end in their own remedy.
    for notice in zone.take_notices() {
        check.note(Severity::Warning, notice, None);
    }
    check.otherwise_ok(format!("{ZONE_DIR}/ agrees with the branch"));
    Ok(())
}

/// What saving and checking out would change.
fn survey(zone: &Zone) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    let mut name_some = |paths: &[ZonePath], what: &str| {
        let more = if paths.len() > 1 {
            format!(" and {}", text::count(paths.len() - 1, "other"))
        } else {
            String::new()
        };
        faults.extend(paths.first().map(|first| format!("{what}: {first}{more}")));
    };
    let (present, unsaved) = zone.present_and_unsaved(&Scope::All)?;
    name_some(&unsaved, "edited and not saved");

    let store = zone.store();
    let zone_dir = store.location().zone_dir();
    let mut lost = Vec::new();
    for (path, blob) in present.files(&ZonePath::root())? {
        let size = fs::symlink_metadata(zone_dir.join(path.as_str())).map(|file| file.len());
        let is_lost = match size {
            Ok(0) => store.blob_size(blob)? > 0,
            Ok(_) => false,
            Err(_) => true,
        };
        if is_lost && !PathKind::is_ignored(&path) && !unsaved.contains(&path) {
            lost.push(path);
        }
    }
    name_some(&lost, "missing or emptied");

    if !store.excludes().hides_zone()? {
        faults.push(format!("git's info/exclude does not hide {ZONE_DIR}/"));
    }
    Ok(faults)
}
