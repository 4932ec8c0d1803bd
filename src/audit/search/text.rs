//! What a search found.

use super::request::SearchResults;
use crate::audit::Hit;
use crate::format::{PathKind, document, text};
use crate::page::when::minute;
use crate::page::{Page, Style, who};

pub fn print(page: &mut Page, found: &SearchResults) {
    found.hits.iter().for_each(|hit| print_hit(page, hit));
    if found.more {
        page.styled(Style::Dim, "There are more: raise -n, or narrow the search.").end_line();
    } else if found.hits.is_empty() {
        page.line("Nothing found. `atwz recall` takes a question, and needs only some of its words.");
    }
}

fn print_hit(page: &mut Page, hit: &Hit) {
    page.styled(Style::Id, hit.commit.map_or("unsaved".to_owned(), |commit| commit.short()));
    let person = hit.person.as_deref().filter(|_| hit.agent.agent().is_none()).map(who::name);
    page.text(" ").styled(Style::Dim, minute(hit.time)).text(" ");
    page.styled(Style::Agent, person.unwrap_or(hit.agent.name()));
    // An agent's own file needs no folder, and a document is quicker to open by its id.
    let place = hit.path.as_ref().map(|path| match PathKind::of(path) {
        PathKind::Session(dir, _) => who::session(dir.id()),
        PathKind::Room { .. } => format!("document {}", text::abbreviate(&document::id(path.file_name()))),
        _ => hit.agent.agent().and_then(|agent| path.below(&agent.dir())).unwrap_or(path.as_str()).to_owned(),
    });
    page.styled(Style::Dim, format!("  {}: ", hit.kind)).line(place.as_deref().unwrap_or("commit message"));
    page.text("  ").hang();
    let mut done = 0;
    for place in &hit.matches {
        page.text(&hit.snippet[done..place.start]).styled(Style::Heading, &hit.snippet[place.clone()]);
        done = place.end;
    }
    page.line(&hit.snippet[done..]);
    hit.show.iter().for_each(|show| page.command(Style::Dim, format!("  {show}")));
}
