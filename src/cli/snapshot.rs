//! How the `code` commands show a snapshot.

use super::{Page, Style};
use crate::model::{Time, text, time};
use crate::ops::code::Listed;

const MOST_FILES: usize = 30;

pub fn heading(page: &mut Page, Listed { snapshot, unpushed, files, here }: &Listed, now: Time) {
    let branch = snapshot.label.branch.as_deref().unwrap_or("detached");
    page.styled(Style::Id, snapshot.id.short()).text(format!(
        "  {} ago  {} ({branch})  ",
        time::age(snapshot.time, now),
        snapshot.label.place
    ));
    page.text(format!(
        "{}, {}",
        text::count(*unpushed, "unpushed commit"),
        text::count(files.len(), "uncommitted file")
    ));
    page.styled(Style::Warning, if *here { "" } else { "  not here" }).end_line();
}

pub fn files(page: &mut Page, Listed { snapshot, files, .. }: &Listed) {
    // Those that an agent is known to have edited come first.
    let (known, unknown): (Vec<_>, Vec<_>) = files.iter().partition(|(_, editors)| !editors.is_empty());
    for (path, editors) in known.into_iter().chain(unknown).take(MOST_FILES) {
        let editors = if editors.is_empty() { String::new() } else { format!("  {}", editors.join(", ")) };
        page.text(format!("  {path}")).styled(Style::Agent, editors).end_line();
    }
    if files.len() > MOST_FILES {
        page.line(format!("  and {} more, which --json lists", files.len() - MOST_FILES));
    }
    for left in &snapshot.label.left_out {
        page.styled(Style::Warning, "  left out: ").line(format!("{}, as {}", left.path, left.why));
    }
}
