//! Laying out text. Everything printed passes through here, so no escape sequence gets past.

pub mod layout;
pub mod when;
pub mod who;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::format::text;

/// The role of a piece of text, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Heading,
    Dim,
    Agent,
    Id,
    Added,
    Removed,
    /// The words that differ within a changed line.
    AddedWord,
    RemovedWord,
    Warning,
    Error,
}

impl Style {
    fn ansi(self) -> anstyle::Style {
        match self {
            Self::Plain => anstyle::Style::new(),
            Self::Heading => anstyle::Style::new().bold(),
            Self::Dim => anstyle::Style::new().dimmed(),
            Self::Agent => AnsiColor::Cyan.on_default(),
            Self::Id | Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Added => AnsiColor::Green.on_default(),
            Self::Removed => AnsiColor::Red.on_default(),
            Self::AddedWord => AnsiColor::Green.on_default().bold().underline(),
            Self::RemovedWord => AnsiColor::Red.on_default().bold().strikethrough(),
            Self::Error => AnsiColor::Red.on_default().bold(),
        }
    }
}

/// The terminal that a page is shown on.
#[derive(Clone, Copy)]
pub struct Screen {
    pub width: usize,
    pub colour: bool,
}

/// A stream of output. A failed write is kept for the end, so rendering needs no `?`.
pub struct Page<'a> {
    out: BufWriter<Box<dyn Write + 'a>>,
    screen: Option<Screen>,
    failure: Option<io::Error>,
}

impl<'a> Page<'a> {
    pub fn new(out: Box<dyn Write + 'a>, screen: Option<Screen>) -> Self {
        Self { out: BufWriter::with_capacity(32 << 10, out), screen, failure: None }
    }

    /// A reader that has gone away, as `head` does, is no failure.
    pub fn finish(mut self) -> Result<()> {
        match self.failure.take().or_else(|| self.out.flush().err()) {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(error).context("cannot write the output")
            }
            _ => Ok(()),
        }
    }

    /// Whether nobody is reading any more.
    pub fn is_closed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn has_colour(&self) -> bool {
        self.screen.is_some_and(|screen| screen.colour)
    }

    /// The terminal's columns, or `None` in a pipe or a file.
    pub fn width(&self) -> Option<usize> {
        self.screen.map(|screen| screen.width)
    }

    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.styled(Style::Plain, text)
    }

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        let style = if self.has_colour() { style } else { Style::Plain }.ansi();
        self.write(format!("{style}{}{style:#}", text::printable(&text.to_string())).as_bytes());
        self
    }

    pub fn line(&mut self, text: impl Display) {
        self.text(text).end_line();
    }

    pub fn end_line(&mut self) {
        self.write(b"\n");
    }

    /// A file's content: byte for byte into a pipe, and as printable text on a terminal.
    pub fn file(&mut self, content: &[u8]) {
        match self.screen {
            Some(_) => self.write(text::printable(&text::decode(content)).as_bytes()),
            None => self.write(content),
        }
    }

    /// Aligned columns, each in its style. On a terminal, the last is cut to fit.
    pub fn table(&mut self, styles: &[Style], rows: &[Vec<String>]) {
        let rows: Vec<Vec<String>> =
            rows.iter().map(|row| row.iter().map(|cell| text::one_line(cell)).collect()).collect();
        let width =
            |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
        let widths: Vec<usize> = (0..).map_while(width).collect();
        for row in &rows {
            let (mut start, mut printed) = (0, 0);
            for (column, cell) in row.iter().enumerate() {
                let room = self
                    .width()
                    .filter(|_| column + 1 == widths.len())
                    .map(|width| width.saturating_sub(start).max(20));
                let cell = room.map_or_else(|| cell.clone(), |room| fit(cell, room));
                if !cell.is_empty() {
                    self.text(" ".repeat(start - printed))
                        .styled(styles.get(column).copied().unwrap_or(Style::Plain), &cell);
                    printed = start + cell.width();
                }
                start += widths[column] + if widths[column] > 0 { 2 } else { 0 };
            }
            self.end_line();
        }
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        match value.serialize(&mut serde_json::Serializer::with_formatter(&mut self.out, TerminalSafe)) {
            Err(error) if error.is_io() => self.failure = Some(error.into()),
            written => written?,
        }
        self.end_line();
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(bytes).err();
        }
    }
}

/// The text within so many columns, ending in `…` if it was longer.
pub fn fit(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// JSON escapes only the first 32 control characters, and a terminal obeys more.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        let mut rest = fragment;
        while let Some((at, control)) = rest.char_indices().find(|(_, c)| c.is_control()) {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(control))?;
            rest = &rest[at + control.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}
