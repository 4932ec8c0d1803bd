//! What lies behind some code.

use super::layout::hanging;
use super::ledger::superseded;
use super::{Page, Style};
use crate::audit::{Cause, Link, Why};
use crate::model::text::{self, abbreviate};
use crate::ops::when::minute;

pub fn print(page: &mut Page, why: &Why) {
    if why.causes.is_empty() && why.omitted == 0 {
        page.line(format!(
            "No decision, task or handoff names {}, or was made while it was edited.",
            why.file
        ));
        let name = why.file.rsplit('/').next().unwrap_or_default();
        let name = shlex::try_quote(name).unwrap_or_default();
        page.line(format!("`atwz search {name}` looks in checkpoints, journals and documents too."));
    }
    for (index, group) in why.causes.chunk_by(|one, next| is_named(one) == is_named(next)).enumerate() {
        let title = if is_named(&group[0]) { "Naming" } else { "While working on" };
        page.text(if index > 0 { "\n" } else { "" })
            .styled(Style::Heading, format!("{title} {}", why.file))
            .end_line();
        group.iter().for_each(|cause| print_cause(page, cause));
    }
    if why.omitted > 0 {
        let all = why.causes.len() + why.omitted;
        page.styled(Style::Dim, format!("and {} more; -n {all} shows all", why.omitted)).end_line();
    }
    if !why.editors.is_empty() {
        let editors = why.editors.iter().take(5).map(|editor| {
            format!("{} ({}, last {})", editor.agent, text::count(editor.edits, "time"), minute(editor.last))
        });
        let others =
            why.editors.get(5..).filter(|rest| !rest.is_empty()).map(|rest| text::count(rest.len(), "other"));
        page.end_line();
        hanging(page, (Style::Heading, "Edited by "), &editors.chain(others).collect::<Vec<_>>().join(", "));
    }
}

fn is_named(cause: &Cause) -> bool {
    cause.link == Link::Named
}

fn print_cause(page: &mut Page, cause: &Cause) {
    page.styled(Style::Id, cause.id.as_deref().map_or(cause.commit.short(), |id| abbreviate(id).to_owned()));
    page.text(" ").styled(Style::Dim, minute(cause.time)).text(" ").styled(Style::Agent, &cause.agent);
    page.text("  ").text(cause.kind);
    if !cause.superseded_by.is_empty() {
        page.text(", ").styled(Style::Removed, superseded(&cause.superseded_by));
    }
    if let Some(code) = &cause.code {
        page.styled(Style::Dim, format!("  code {}", abbreviate(code)));
    }
    page.end_line();
    hanging(page, (Style::Plain, "  "), &cause.text);
    cause.reason.iter().for_each(|reason| hanging(page, (Style::Dim, "  why: "), reason));
}
