//! What the commands say of snapshots of code.

use super::CodeStatus;
use super::remove::Scrubbed;
use super::restore_request::Restored;
use super::show::Listed;
use super::transfer::Sent;
use crate::format::text::{self, count};
use crate::format::{Time, time};
use crate::page::{MOST_LISTED, Page, Style};

pub fn heading(page: &mut Page, it: &Listed, now: Time) {
    let name = text::cut(it.stash.as_deref().or(it.branch.as_deref()).unwrap_or("detached"), 60);
    let (commits, files) = (count(it.unpushed, "unpushed commit"), count(it.files.len(), "uncommitted file"));
    page.styled(Style::Id, it.id.short());
    page.text(format!("  {} ago  {} ({name})  {commits}, {files}", time::age(it.time, now), it.place));
    let warnings = [
        it.whose.as_ref().map(|name| format!("{name}'s")),
        it.gone_since.map(|since| format!("has work that went {} ago", time::age(since, now))),
        (!it.here && it.gone_since.is_none()).then(|| "not here".into()),
        it.scrubbed.then(|| "a text was forgotten".into()),
    ];
    for warning in warnings.into_iter().flatten() {
        page.text("  ").styled(Style::Warning, warning);
    }
    page.end_line();
}

pub fn files(page: &mut Page, Listed { files, left_out, needs, .. }: &Listed) {
    // Those that an agent is known to have edited come first.
    let (known, unknown): (Vec<_>, Vec<_>) = files.iter().partition(|(_, editors)| !editors.is_empty());
    for (path, editors) in known.into_iter().chain(unknown).take(MOST_LISTED) {
        let editors = if editors.is_empty() { String::new() } else { format!("  {}", editors.join(", ")) };
        page.text(format!("  {path}")).styled(Style::Agent, editors).end_line();
    }
    page.count_unlisted(files.len());
    for left in left_out.iter().take(MOST_LISTED) {
        page.styled(Style::Warning, "  left out: ").line(format!("{}, as {}", left.path, left.why));
    }
    page.count_unlisted(left_out.len());
    for base in needs {
        page.styled(Style::Warning, "  needs: ")
            .line(format!("the pushed commit {base}, which this clone troubles"));
    }
}

pub fn restored(page: &mut Page, restored: &Restored, now: Time) {
    if restored.has_files {
        let how = match &restored.checked_out {
            Some(branch) => format!("on `{branch}`"),
            None if restored.listed.needs.is_empty() => "on a detached HEAD".into(),
            None => "only the files that it had changed".into(),
        };
        page.line(format!("Restored into {}, {how}:", restored.dir.display()));
        heading(page, &restored.listed, now);
        files(page, &restored.listed);
    }
    for it in restored.refs.iter().take(MOST_LISTED) {
        page.line(match (&it.stash, &it.branch) {
            (Some(message), _) => format!("Restored to the stash: {message}"),
            (None, branch) => {
                let commits = count(it.unpushed, "unpushed commit");
                format!("Restored the branch `{}`, with {commits}", branch.as_deref().unwrap_or_default())
            }
        });
    }
    page.count_unlisted(restored.refs.len());
    if !restored.has_files && restored.refs.is_empty() {
        page.line("Nothing was restored.");
    }
    for other in &restored.others {
        let (id, place) = (other.id.short(), &other.place);
        page.line(format!("{place} has work too: `atwz code restore {id} --to ../restored-{id}`"));
    }
}

/// After a push. Returns whether there was anything to say.
pub fn sent(page: &mut Page, sent: Option<&Sent>) -> bool {
    let Some(Sent { remote, snapshots, locked }) = sent else { return false };
    if let Some((why, remedy)) = locked.map(|why| why.explained(remote)) {
        page.styled(Style::Warning, "Stayed here: ").line(format!("your code, because {why}; {remedy}"));
    } else if *snapshots > 0 {
        page.line(format!("Sent {} of code to {remote}, sealed", count(*snapshots, "snapshot")));
    }
    locked.is_some() || *snapshots > 0
}

pub fn would_send(page: &mut Page, CodeStatus { remote, unsent, .. }: &CodeStatus) {
    let (Some(remote), [_, ..]) = (remote, &unsent[..]) else { return };
    page.styled(Style::Heading, format!("Sealed snapshots of code, to {remote}")).end_line();
    unsent.iter().take(MOST_LISTED).for_each(|work| page.line(format!("  {work}")));
    page.count_unlisted(unsent.len());
}

/// After `forget --text`, which has either `done` it or only looked.
pub fn scrubbed(
    page: &mut Page,
    Scrubbed { snapshots, files, in_latest, on_a_remote }: &Scrubbed,
    done: bool,
) {
    if *snapshots == 0 {
        return;
    }
    let verb = if done { "Removed" } else { "Would remove" };
    page.line(format!("{verb} it from {} of code", count(*snapshots, "snapshot")));
    files.iter().take(MOST_LISTED).for_each(|path| page.line(format!("  {path}")));
    if *on_a_remote {
        page.line("Their remote's copy is being replaced; `atwz push` returns once it has been.");
    }
    if *in_latest {
        page.styled(Style::Warning, "Take it out of your files, unpushed commits and stash too, ");
        page.line("or the next snapshot has it again.");
    }
}
