//! What lies behind some code.

use super::request::Explanation;
use super::{markdown, wording};
use crate::audit::decisions::text::superseded;
use crate::audit::{Cause, CodeCommit, CodeOrigin, Link, Review, TracedFile, TracedLine};
use crate::format::text::{self, abbreviate};
use crate::page::layout::hanging;
use crate::page::when::minute;
use crate::page::{Page, Style, who};

const MOST_EDITORS: usize = 5;
/// In characters.
const LONGEST_LINE: usize = 160;

pub fn print(page: &mut Page, answer: &Explanation) {
    match answer {
        Explanation::File(why) => match &why.line {
            Some(line) => print_line(page, why, line),
            None => print_file(page, why),
        },
        Explanation::Commit(commit) => print_commit(page, commit),
        Explanation::Range(range) => markdown::markdown(page, range),
    }
}

fn print_file(page: &mut Page, why: &TracedFile) {
    let mut is_first = true;
    let mut title = |page: &mut Page, words: &str| {
        page.text(if std::mem::take(&mut is_first) { "" } else { "\n" });
        page.styled(Style::Heading, format!("{words} {}", why.file)).end_line();
    };
    if why.causes.is_empty() && why.omitted == 0 && why.origins.is_empty() && !why.more_origins {
        page.line(format!(
            "No decision, task or handoff names {}, or was made while it was edited.",
            why.file
        ));
        let name = why.file.rsplit('/').next().unwrap_or_default();
        let name = shlex::try_quote(name).unwrap_or_default();
        page.line(format!("`atwz search {name}` looks in checkpoints, journals and documents too."));
    }
    for group in why.causes.chunk_by(|one, next| is_named(one) == is_named(next)) {
        title(page, if is_named(&group[0]) { "Naming" } else { "While working on" });
        group.iter().for_each(|cause| print_cause(page, cause));
    }
    if why.omitted > 0 {
        let all = why.causes.len() + why.omitted;
        page.styled(Style::Dim, format!("and {} more; -n {all} shows all", why.omitted)).end_line();
    }
    if !why.origins.is_empty() {
        title(page, "Requests that led to edits of");
        why.origins.iter().for_each(|one| wording::print(page, one));
    }
    if why.more_origins {
        page.styled(Style::Dim, "and earlier requests: raise -n").end_line();
    }
    if !why.editors.is_empty() {
        let editors = why.editors.iter().take(MOST_EDITORS).map(|editor| {
            format!("{} ({}, last {})", editor.agent, text::count(editor.edits, "time"), minute(editor.last))
        });
        let others = why.editors.get(MOST_EDITORS..).filter(|rest| !rest.is_empty());
        let others = others.map(|rest| text::count(rest.len(), "other"));
        page.end_line();
        hanging(page, (Style::Heading, "Edited by "), &editors.chain(others).collect::<Vec<_>>().join(", "));
    }
}

fn print_line(page: &mut Page, why: &TracedFile, line: &TracedLine) {
    page.styled(Style::Heading, format!("{}:{}", why.file, line.number));
    page.line(format!("  {}", text::cut(&line.text, LONGEST_LINE)).trim_end());
    match &line.commit {
        Some(commit) => print_code_commit(page, commit),
        None => page.styled(Style::Dim, "Not committed yet").end_line(),
    }
    print_origins(page, &line.origins, "line");
    print_causes(page, "Decided meanwhile", &line.decisions);
    let is_shown = |cause: &Cause| line.decisions.iter().any(|shown| shown.id == cause.id);
    let named = why.causes.iter().filter(|cause| is_named(cause) && !is_shown(cause));
    print_causes(page, &format!("Naming {}", why.file), named);
}

fn print_commit(page: &mut Page, review: &Review) {
    review.commits.iter().for_each(|commit| print_code_commit(page, commit));
    print_origins(page, &review.origins, "commit");
    print_causes(page, "Decided", &review.decisions);
    if !review.checks.is_empty() {
        heading(page, "Tests run");
    }
    for check in &review.checks {
        page.text(&check.command).styled(Style::Dim, format!("  {}", wording::outcome(check))).end_line();
    }
}

fn print_code_commit(page: &mut Page, commit: &CodeCommit) {
    page.styled(Style::Id, commit.id.short()).text(" ").styled(Style::Dim, minute(commit.time)).text(" ");
    page.styled(Style::Agent, &commit.author).line(format!("  {}", commit.subject));
}

fn print_origins(page: &mut Page, origins: &[CodeOrigin], what: &str) {
    if origins.is_empty() {
        return page.line(format!("\nNo recorded session accounts for this {what}."));
    }
    heading(page, "Asked");
    origins.iter().for_each(|one| wording::print(page, one));
}

fn print_causes<'a>(page: &mut Page, title: &str, causes: impl IntoIterator<Item = &'a Cause>) {
    for (index, cause) in causes.into_iter().enumerate() {
        if index == 0 {
            heading(page, title);
        }
        print_cause(page, cause);
    }
}

fn heading(page: &mut Page, title: &str) {
    page.text("\n").styled(Style::Heading, title).end_line();
}

fn is_named(cause: &Cause) -> bool {
    cause.link == Link::Named
}

fn print_cause(page: &mut Page, cause: &Cause) {
    page.styled(Style::Id, cause.id.as_deref().map_or(cause.commit.short(), |id| abbreviate(id).to_owned()));
    page.text(" ").styled(Style::Dim, minute(cause.time)).text(" ").styled(Style::Agent, &cause.agent);
    page.text("  ").text(if cause.stands || !cause.superseded_by.is_empty() {
        cause.kind
    } else {
        "retraction"
    });
    if !cause.superseded_by.is_empty() {
        page.text(", ").styled(Style::Removed, superseded(&cause.superseded_by));
    }
    if let Some(code) = &cause.code {
        page.styled(Style::Dim, format!("  code {}", abbreviate(code)));
    }
    if let Some(person) = &cause.person {
        page.styled(Style::Dim, format!("  by {}", who::name(person)));
    }
    page.end_line();
    hanging(page, (Style::Plain, "  "), &cause.text);
    cause.reason.iter().for_each(|reason| hanging(page, (Style::Dim, "  why: "), reason));
    cause.alternatives.iter().for_each(|other| hanging(page, (Style::Dim, "  rejected: "), other));
}
