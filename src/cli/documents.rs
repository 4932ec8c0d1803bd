//! What the commands on documents share.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;

use super::Context;
use crate::format::document::{DocumentStatus, Priority};

// Where a document's text comes from.
#[derive(clap::Args)]
pub struct Body {
    /// The text (default: --file, else standard input)
    #[arg(long, alias = "body", short = 'm', allow_hyphen_values = true)]
    text: Option<String>,
    /// Read the text from this file
    #[arg(long, conflicts_with = "text")]
    file: Option<PathBuf>,
}

impl Body {
    /// A subject may say it all, so at a terminal no text is no error.
    pub fn read(self, context: &Context) -> Result<String> {
        match (self.text, self.file) {
            (None, None) if io::stdin().is_terminal() => Ok(String::new()),
            (text, file) => context.words_or_text(text, file.as_deref()),
        }
    }
}

pub fn parse_priority(word: &str) -> Result<Priority, &'static str> {
    Priority::parse(word).ok_or("use high, medium or low")
}

pub fn parse_status(word: &str) -> Result<DocumentStatus, &'static str> {
    DocumentStatus::parse(word).ok_or("use open, in-progress, resolved or withdrawn")
}
