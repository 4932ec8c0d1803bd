//! What a command has of the terminal: its input and its output.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::output::{self, Paging};
use crate::caller::Caller;
use crate::error;
use crate::error::ErrorKind::Invalid;
use crate::format::text;
use crate::page::Page;
use crate::worker;

/// A [`Caller`] at a command line.
pub struct Context {
    caller: Caller,
    json: bool,
    input_is_spent: Cell<bool>,
}

impl Deref for Context {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Context {
    pub(super) fn new(caller: Caller, json: bool) -> Self {
        worker::begin_request(&caller);
        Self { caller, json, input_is_spent: Cell::new(false) }
    }

    /// Prints what the zone noticed on the way, and leaves the store to pack itself.
    pub(super) fn finish(&self) {
        worker::finish_request(&self.caller).iter().for_each(|notice| output::note(notice));
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Free text as it was typed or, for `-`, from standard input, where no shell expands it.
    pub fn words(&self, typed: String) -> Result<String> {
        if typed == "-" { Ok(self.text(None)?.trim().to_owned()) } else { Ok(typed) }
    }

    pub fn optional_words(&self, typed: Option<String>) -> Result<Option<String>> {
        typed.map(|typed| self.words(typed)).transpose()
    }

    /// The argument if there is one, else the text of `--file` or of standard input.
    pub fn words_or_text(&self, typed: Option<String>, file: Option<&Path>) -> Result<String> {
        typed.map_or_else(|| self.text(file), |typed| self.words(typed))
    }

    /// The text of `--file`, or of standard input.
    pub fn text(&self, file: Option<&Path>) -> Result<String> {
        let limit = self.size_limit();
        let (name, input): (String, io::Result<Box<dyn Read>>) =
            match file.filter(|file| *file != Path::new("-")) {
                Some(file) => (
                    file.display().to_string(),
                    File::open(self.dir().join(file)).map(|file| Box::new(file) as _),
                ),
                None if io::stdin().is_terminal() => {
                    return Err(Invalid.refuse("no text given", "pipe it to standard input, as with <<'EOF'"));
                }
                None if self.input_is_spent.replace(true) => {
                    let hint = "give one as `-`, and the others in single quotes";
                    return Err(Invalid.refuse("only one text can come from standard input", hint));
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
            Some(fault) => {
                Err(Invalid.refuse(format!("cannot read {name}: {fault}"), "save it as UTF-8 text"))
            }
            None => Ok(text::decode(&bytes).into_owned()),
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
