//! Laying out text. Everything printed passes through here, so no escape sequence gets past.

pub mod escape;
pub mod layout;
pub mod when;
pub mod who;
mod wrap;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::Range;

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::format::{markdown, text};

/// Beyond this many, the files or commits of a list are only counted.
pub const MOST_LISTED: usize = 30;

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
///
/// A terminal gets each line wrapped to its width. A pipe gets it whole.
pub struct Page<'a> {
    out: BufWriter<Box<dyn Write + 'a>>,
    screen: Option<Screen>,
    failure: Option<io::Error>,
    line: PendingLine,
}

/// A terminal's line, which waits for its end to be wrapped.
#[derive(Default)]
struct PendingLine {
    text: String,
    /// The bytes of the text that each style covers, in order.
    styles: Vec<(Style, Range<usize>)>,
    /// The column under which it goes on, if [`Page::hang`] has said.
    indent: Option<usize>,
}

impl PendingLine {
    fn push(&mut self, style: Style, text: &str) {
        let start = self.text.len();
        self.text.push_str(&text.replace('\t', "    "));
        self.styles.push((style, start..self.text.len()));
    }

    /// By default it goes on under its first word, after any bullet or mark of quotation.
    fn indent(&self) -> usize {
        let words = self.text.trim();
        let words = markdown::after_bullet(words).or_else(|| markdown::unquote(words)).unwrap_or(words);
        self.indent.unwrap_or_else(|| self.text.trim_end().width().saturating_sub(words.width()))
    }
}

impl<'a> Page<'a> {
    pub fn new(out: Box<dyn Write + 'a>, screen: Option<Screen>) -> Self {
        Self {
            out: BufWriter::with_capacity(32 << 10, out),
            screen,
            failure: None,
            line: PendingLine::default(),
        }
    }

    /// A reader that has gone away, as `head` does, is no failure.
    pub fn finish(mut self) -> Result<()> {
        self.write_pending();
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

    /// Wraps what follows to at most so many columns, even in a pipe.
    pub fn wrap_within(&mut self, columns: usize) {
        let screen = self.screen.get_or_insert(Screen { width: columns, colour: false });
        screen.width = screen.width.min(columns);
    }

    pub fn text(&mut self, text: impl Display) -> &mut Self {
        self.styled(Style::Plain, text)
    }

    pub fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        let text = text.to_string();
        let text = text::printable(&text);
        if self.screen.is_none() {
            self.write(text.as_bytes());
            return self;
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line();
            }
            self.line.push(style, line);
        }
        self
    }

    /// If this line has to be wrapped, it goes on under what comes next.
    pub fn hang(&mut self) -> &mut Self {
        self.line.indent = Some(self.line.text.width());
        self
    }

    pub fn line(&mut self, text: impl Display) {
        self.text(text).end_line();
    }

    /// A line that is there to be copied into a shell, and so is never wrapped.
    pub fn command(&mut self, style: Style, text: impl Display) {
        self.write_pending();
        self.write_styled(style, &text::printable(&text.to_string()));
        self.end_line();
    }

    /// Ends a list that shows the first [`MOST_LISTED`] of so many items.
    pub fn count_unlisted(&mut self, items: usize) {
        if items > MOST_LISTED {
            self.line(format!("  and {} more, which --json lists", items - MOST_LISTED));
        }
    }

    pub fn end_line(&mut self) {
        self.write_pending();
        self.write(b"\n");
    }

    fn write_pending(&mut self) {
        let Some(Screen { width, .. }) = self.screen.filter(|_| !self.line.text.is_empty()) else {
            self.line = PendingLine::default();
            return;
        };
        let line = std::mem::take(&mut self.line);
        let indent = line.indent().min(width / 2);
        let fits = line.text.width() <= width;
        let rows = if fits {
            Vec::from_iter(Some(0..line.text.len()))
        } else {
            wrap::rows(&line.text, width, indent)
        };
        for (index, row) in rows.into_iter().enumerate() {
            if index > 0 {
                self.write(format!("\n{:indent$}", "").as_bytes());
            }
            for (style, covered) in &line.styles {
                let part = covered.start.max(row.start)..covered.end.min(row.end);
                if !part.is_empty() {
                    self.write_styled(*style, &line.text[part]);
                }
            }
        }
    }

    fn write_styled(&mut self, style: Style, text: &str) {
        let style = if self.has_colour() { style } else { Style::Plain }.ansi();
        self.write(format!("{style}{text}{style:#}").as_bytes());
    }

    /// A file's content: byte for byte into a pipe, and as printable text on a terminal.
    pub fn file(&mut self, content: &[u8]) {
        if self.screen.is_some() {
            self.text(text::decode(content));
        } else {
            self.write(content);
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
                        .hang()
                        .styled(styles.get(column).copied().unwrap_or(Style::Plain), &cell);
                    printed = start + cell.width();
                }
                start += widths[column] + if widths[column] > 0 { 2 } else { 0 };
            }
            self.end_line();
        }
    }

    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        self.write_pending();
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
