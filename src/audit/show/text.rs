//! A session, a file, a document with its thread, a decision or a commit.

use super::{Content, Shown};
use crate::documents::Document;
use crate::format::{ZonePath, text};
use crate::page::{Page, Style};

pub fn print(page: &mut Page, shown: &Shown) {
    match shown {
        Shown::Session(conversation) => crate::audit::lines::text::conversation(page, conversation),
        Shown::Decision(decision) => {
            crate::audit::decisions::text::list(page, std::slice::from_ref(decision))
        }
        Shown::Commit(commit) => crate::audit::log::text::print(page, commit, 0),
        Shown::File(file) => match &file.content {
            Content::Entries(names) => names.iter().for_each(|name| page.line(name)),
            Content::Text(bytes) => {
                page.file(bytes);
                print_thread(page, &file.path, &file.thread);
            }
        },
    }
}

/// A line for each document of the conversation, and the text of those that came after `shown`.
fn print_thread(page: &mut Page, shown: &ZonePath, thread: &[Document]) {
    if thread.len() < 2 {
        return;
    }
    page.text("\n").styled(Style::Heading, "Thread").end_line();
    let mut is_later = false;
    for document in thread {
        page.styled(Style::Id, text::abbreviate(&document.id)).text(" ").styled(Style::Agent, &document.from);
        page.styled(Style::Dim, format!("  {} {}: ", document.kind, document.status));
        page.text(text::one_line(&document.subject)).line(if document.path == *shown {
            " (above)"
        } else {
            ""
        });
        if is_later {
            document.body.trim().lines().for_each(|line| page.line(format!("  {line}").trim_end()));
        }
        is_later |= document.path == *shown;
    }
}
