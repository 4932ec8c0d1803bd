//! Passwords on a command line, which only the tool or the words around them give away.

use std::ops::Range;

use super::tools::{self, Takes};
use super::{Secret, run_end, shape, value};

/// A command is judged by this many words after a tool's name, which keeps the scan linear.
const REACH: usize = 40;

/// Options of `find` that look like `-p` with a password attached.
const NOT_PASSWORDS: &[&[u8]] = &[b"-print", b"-print0", b"-printf", b"-path", b"-perm", b"-prune"];

/// The words of one command, as places in the text.
struct Command<'t> {
    text: &'t [u8],
    words: Vec<Range<usize>>,
    /// What `echo` pipes into it.
    input: Option<Range<usize>>,
}

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let mut command = Command { text, words: Vec::new(), input: None };
    let mut at = 0;
    while at <= text.len() {
        let word = at..run_end(text, at, |byte| byte > b' ');
        at = word.end + 1;
        let bytes = &text[word.clone()];
        let is_operator = matches!(bytes, b"|" | b"||" | b"&&" | b";" | b"&") || bytes == "⏎".as_bytes();
        let continues = bytes == b"\\" || (bytes == "⏎".as_bytes() && text[..word.start].ends_with(b"\\ "));
        if !bytes.is_empty() && !is_operator && !continues {
            command.words.push(word.clone());
        }
        let ends_line = matches!(text.get(word.end), None | Some(b'\n'));
        if !continues && (is_operator || ends_line || bytes.ends_with(b";")) {
            secrets.extend(command.passwords().into_iter().map(|span| Secret { span, rule: "password" }));
            command.input = if bytes == b"|" { command.echoed() } else { None };
            command.words.clear();
        }
    }
}

impl Command<'_> {
    fn word(&self, index: usize) -> &[u8] {
        self.words.get(index).map_or(&[], |word| &self.text[word.clone()])
    }

    /// The program that a word names, without its folder or the quote before it.
    fn program(&self, index: usize) -> &[u8] {
        let word = self.word(index);
        let start = word.iter().rposition(|byte| b"/\"'`(".contains(byte) && word.last() != Some(byte));
        let (before, name) = word.split_at(start.map_or(0, |at| at + 1));
        let is_data = before.ends_with(b"/") && !before.ends_with(b"bin/") && !before.ends_with(b"./");
        if is_data { &[] } else { name.strip_suffix(b".exe").unwrap_or(name).trim_ascii_end() }
    }

    fn passwords(&self) -> Vec<Range<usize>> {
        let has_option = (0..self.words.len()).any(|index| matches!(self.word(index), [b'-' | b'/', _, ..]));
        let mut found = Vec::new();
        let mut is_known = false;
        for index in 0..self.words.len() {
            let could_apply = |takes: &&Takes| {
                has_option || matches!(takes, Takes::Account(_) | Takes::Position(_) | Takes::Input(_))
            };
            for takes in tools::ways_of(self.program(index)).iter().filter(could_apply) {
                is_known = true;
                found.extend(self.taken(index, *takes));
            }
            found.extend(self.of_any_tool(index, is_known));
        }
        found.retain(|span| is_password(&self.text[span.clone()]));
        found
    }

    /// The passwords that the tool named by the word at `tool` takes in this way.
    fn taken(&self, tool: usize, takes: Takes) -> Vec<Range<usize>> {
        let rest = tool + 1..self.words.len().min(tool + 1 + REACH);
        let is_option = |index: &usize| self.word(*index).starts_with(b"-");
        let mut operands = rest.clone().filter(|index| !is_option(index));
        match takes {
            Takes::Option(options) => rest.filter_map(|index| self.value_of(index, options)).collect(),
            Takes::Leading(options) => {
                rest.take_while(is_option).filter_map(|index| self.value_of(index, options)).collect()
            }
            Takes::Attached(option) => rest
                .filter(|&index| {
                    self.word(index).len() > option.len() && !NOT_PASSWORDS.contains(&self.word(index))
                })
                .filter_map(|index| self.value_of(index, &[option]))
                .collect(),
            Takes::Login(options, mark) => {
                rest.filter_map(|index| self.after(mark, self.value_of(index, options)?)).collect()
            }
            Takes::Account(mark) => {
                let password = operands.next().and_then(|index| self.after(mark, self.value(index, 0)));
                let up_to_host = |span: Range<usize>| {
                    span.start..run_end(&self.text[..span.end], span.start, |byte| byte != b'@')
                };
                password.map(up_to_host).into_iter().collect()
            }
            Takes::Position(nth) => {
                let value = operands.nth(nth - 1).map(|index| self.value(index, 0));
                value.filter(|span| looks_chosen(&self.text[span.clone()])).into_iter().collect()
            }
            Takes::Input(sign) => {
                if !(tool..rest.end).any(|index| self.word(index).starts_with(sign.as_bytes())) {
                    return Vec::new();
                }
                let here = rest.filter(|&index| self.word(index) == b"<<<" && index + 1 < self.words.len());
                let input = here.map(|index| self.value(index + 1, 0)).chain(self.input.clone());
                input
                    .map(|span| self.after(b':', span.clone()).filter(|_| sign == "chpasswd").unwrap_or(span))
                    .collect()
            }
        }
    }

    /// What is a password whatever the tool: OpenSSL's `pass:…`, and `-p …` right beside `-u USER`.
    fn of_any_tool(&self, index: usize, is_known: bool) -> Option<Range<usize>> {
        let previous = self.word(index.checked_sub(1)?);
        if !previous.starts_with(b"-") {
            return None;
        }
        let value = self.value(index, 0);
        if self.text[value.clone()].starts_with(b"pass:") {
            return Some(self.value(index, value.start - self.words[index].start + "pass:".len()));
        }
        // A line that goes on from the one before may hold just curl's option.
        if index == 1 && matches!(previous, b"-u" | b"--user") {
            return self.after(b':', value).filter(|span| shape::has_letter(&self.text[span.clone()]));
        }
        let names_user = |at: Option<usize>| {
            at.is_some_and(|at| matches!(self.word(at), b"-u" | b"-U" | b"--user" | b"--username"))
        };
        let beside_user = names_user(index.checked_sub(3)) || names_user(Some(index + 1));
        let asks = matches!(previous, b"-p" | b"-P" | b"-w" | b"-W");
        (!is_known && asks && beside_user && looks_chosen(&self.text[value.clone()])).then_some(value)
    }

    /// The value of the word at `index`, if that is one of `options`.
    fn value_of(&self, index: usize, options: &[&str]) -> Option<Range<usize>> {
        let word = self.word(index);
        options.iter().find_map(|option| match word.strip_prefix(option.as_bytes())? {
            [] if self.word(index + 1).first().is_none_or(|byte| b"-<>#".contains(byte)) => None,
            [] => Some(self.value(index + 1, 0)),
            [b'=', ..] => Some(self.value(index, option.len() + 1)),
            _ if option.starts_with("--") => None,
            _ => Some(self.value(index, option.len())),
        })
    }

    /// The value that starts `offset` bytes into a word, without its quotes.
    fn value(&self, index: usize, offset: usize) -> Range<usize> {
        value::at(self.text, self.words[index].start + offset).whole(self.text)
    }

    fn after(&self, mark: u8, span: Range<usize>) -> Option<Range<usize>> {
        Some(span.start + memchr::memchr(mark, &self.text[span.clone()])? + 1..span.end)
    }

    /// What the command prints, if it is `echo` or `printf`.
    fn echoed(&self) -> Option<Range<usize>> {
        let echo =
            (0..self.words.len()).rfind(|&index| matches!(self.program(index), b"echo" | b"printf"))?;
        let is_text = |&index: &usize| {
            !self.word(index).starts_with(b"-") && !self.word(index).windows(2).any(|it| it == b"%s")
        };
        (echo + 1..self.words.len()).find(is_text).map(|index| self.value(index, 0))
    }
}

/// Whether a word in a password's place is one, and not a variable, a path or Docker's `8080:80`.
fn is_password(value: &[u8]) -> bool {
    let is_ports = value.contains(&b':') && value.iter().all(|byte| b"0123456789:.".contains(byte));
    let is_path = matches!(value, [b'/', ..] | [b'~' | b'.', b'/', ..]);
    value.len() >= 3 && !is_ports && !is_path && !shape::is_placeholder(value)
}

/// Whether a word that may be many things looks like a password that someone made up.
fn looks_chosen(value: &[u8]) -> bool {
    let has_symbol = value.iter().any(|byte| b"!@#$%^&".contains(byte));
    let is_plain = !value.iter().any(|byte| b"/= ".contains(byte));
    value.len() >= 6 && is_plain && shape::has_letter(value) && (shape::has_digit(value) || has_symbol)
}
