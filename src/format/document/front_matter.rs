//! Front matter as models type it, which is seldom valid YAML.
//!
//! It is read a line at a time, in linear time, and nothing in it nests or expands.

use super::Flaw;
use crate::format::markdown;

/// How far down the front matter may start, below a title or a remark.
const MOST_LINES_ABOVE: usize = 30;
const MOST_LINES: usize = 1000;
const MOST_BYTES: usize = 32 * 1024;
/// A longer quoted value is taken as it stands, and never reaches the YAML parser.
const MOST_QUOTED_BYTES: usize = 2048;

const KNOWN_KEYS: [&str; 10] =
    ["from", "to", "cc", "status", "kind", "type", "date", "priority", "subject", "reply_to"];

#[derive(Debug, Clone)]
pub struct HeaderField {
    /// Lower case, with `_` between words.
    key: String,
    /// Counted from 0.
    pub line: usize,
    /// How many lines the field takes.
    pub lines: usize,
    /// The value on the key's line, then each continuation line.
    parts: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct FrontMatter {
    fields: Vec<HeaderField>,
    /// The first line of the body.
    pub end: usize,
    pub flaw: Option<Flaw>,
}

impl FrontMatter {
    /// The first block near the top that has one of the `expected` keys, fenced by preference.
    pub fn find(text: &str, expected: &[&str]) -> Option<Self> {
        let lines: Vec<&str> = text.lines().take(MOST_LINES_ABOVE + MOST_LINES).collect();
        let top = || lines.iter().enumerate().take(MOST_LINES_ABOVE);
        let fits = |block: &Self| expected.iter().any(|key| block.field(key).is_some());
        let fences = top().filter(|(_, line)| is_fence(line));
        let fenced = fences.map(|(index, _)| Self::read(&lines, index + 1, true)).find(fits);
        let above = &lines[..fenced.as_ref().map_or(lines.len(), Self::start)];
        let keys = top().take(above.len()).filter(|(_, line)| has_known_key(line));
        // Only the first is a rival, so the same one stays in force when an edit pushes the fence out of reach.
        let unfenced = keys.map(|(index, _)| Self::read(&lines, index, false)).find(fits);
        match (unfenced, fenced) {
            (Some(header), Some(fenced)) if header.is_whole_header(above) => {
                Some(Self::choose(header, fenced, &lines))
            }
            (unfenced, fenced) => fenced.or(unfenced),
        }
    }

    /// Whether it gives `from` and `to`, outside any code block or comment.
    fn is_whole_header(&self, lines: &[&str]) -> bool {
        self.field("from").is_some()
            && self.field("to").is_some()
            && markdown::prose(&lines.join("\n")).any(|(index, _)| index == self.start())
    }

    /// Below a whole header, a fenced block belongs to the body if text leads up to it or it is to nobody.
    /// The choice rests on no value, so that changing one never puts the other block in force.
    fn choose(header: Self, mut fenced: Self, lines: &[&str]) -> Self {
        let is_text = |line: &&str| !(line.trim().is_empty() || is_fence(line) || line.starts_with('#'));
        let is_quoted = lines[header.end..fenced.start()].iter().any(is_text);
        match (header.field("to"), fenced.field("to").cloned()) {
            (Some(first), Some(second)) if !is_quoted => {
                if !first.names().join(",").eq_ignore_ascii_case(&second.names().join(",")) {
                    fenced.flag_twice(&second, first.line);
                }
                fenced
            }
            _ => header,
        }
    }

    fn read(lines: &[&str], start: usize, fenced: bool) -> Self {
        let close = if fenced { (start..lines.len()).find(|&at| is_fence(lines[at])) } else { None };
        let mut block = Self { end: start, ..Self::default() };
        let (mut margin, mut bytes) = (0, 0);
        for (index, line) in lines.iter().enumerate().take(close.unwrap_or(lines.len())).skip(start) {
            let trimmed = line.trim();
            if trimmed.is_empty() || (close.is_some() && is_remark(line)) {
                continue;
            }
            let indent = line.len() - line.trim_start().len();
            let after_gap = index > block.end;
            let continues = indent > margin || (trimmed.starts_with("- ") && !has_known_key(line));
            bytes += line.len();
            match (block.fields.last_mut(), key_and_value(line)) {
                _ if close.is_none() && (is_fence(line) || (after_gap && !has_known_key(line))) => break,
                _ if bytes > MOST_BYTES => {
                    block.flag(index, format!("the front matter is longer than {MOST_BYTES} bytes"));
                    break;
                }
                (Some(last), _) if continues && (last.is_open() || !has_known_key(line)) => {
                    last.parts.push(trimmed.to_owned());
                    last.lines = index + 1 - last.line;
                }
                (_, Some((key, value))) => {
                    margin = indent;
                    block.add(HeaderField { key, line: index, lines: 1, parts: vec![value.to_owned()] });
                }
                _ if close.is_none() => break,
                _ => block.flag(index, "this line of the front matter is not `key: value`".into()),
            }
            block.end = index + 1;
        }
        match close {
            Some(close) => block.end = close + 1,
            None if lines.get(block.end).is_some_and(|line| is_fence(line)) => block.end += 1,
            None => {}
        }
        block
    }

    fn add(&mut self, field: HeaderField) {
        if KNOWN_KEYS.contains(&field.key.as_str())
            && let Some(first) = self.field(&field.key)
            && !first.word().eq_ignore_ascii_case(&field.word())
        {
            self.flag_twice(&field, first.line);
        }
        self.fields.push(field);
    }

    fn flag_twice(&mut self, field: &HeaderField, first: usize) {
        self.flag(field.line, format!("`{}` is given twice, here and on line {}", field.key, first + 1));
    }

    fn flag(&mut self, index: usize, what: String) {
        self.flaw.get_or_insert(Flaw { line: index + 1, what });
    }

    pub fn field(&self, key: &str) -> Option<&HeaderField> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub fn fields_named<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a HeaderField> {
        self.fields.iter().filter(move |field| field.key == key)
    }

    /// The line of the first field.
    pub fn start(&self) -> usize {
        self.fields.first().map_or(0, |field| field.line)
    }
}

impl HeaderField {
    /// Whether the value is still to come, on the lines below.
    fn is_open(&self) -> bool {
        self.parts
            .first()
            .is_none_or(|first| without_comment(first).trim_matches(['|', '>', '-', '+']).is_empty())
    }

    /// Free text, in which `#` is a character like any other.
    pub fn text(&self) -> String {
        let joined = self.parts[usize::from(self.is_open())..].join(" ");
        if joined.starts_with(['"', '\''])
            && joined.len() <= MOST_QUOTED_BYTES
            && let Ok(unquoted) = serde_yaml::from_str::<String>(&joined)
        {
            return unquoted;
        }
        joined
    }

    /// A short value, without its quotes or a trailing comment.
    pub fn word(&self) -> String {
        let parts: Vec<&str> = self.parts.iter().map(|part| without_comment(part)).collect();
        let word = parts.join(" ");
        let word = markdown::bare(&word);
        if matches!(word, "~" | "null") { String::new() } else { word.to_owned() }
    }

    /// Names, in a list of any style.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for part in &self.parts {
            let part = without_comment(part);
            let part = part.strip_prefix("- ").unwrap_or(part).replace(" and ", ",").replace(" @", ",");
            let listed = part.split([',', ';', '&', '，', '、', '；', '[', ']']).map(name);
            names.extend(
                listed.filter(|name| !markdown::says_nothing(name) && *name != "null").map(str::to_owned),
            );
        }
        names
    }
}

/// A name without its `@`, its quotes or a remark in brackets.
pub fn name(text: &str) -> &str {
    let text = text.split(['(', '（']).next().unwrap_or(text);
    markdown::bare(markdown::bare(text).trim_start_matches('@').trim_end_matches(['.', '。']))
}

/// A field's line with another value. The key, the spacing and a trailing comment stay.
pub fn with_value(line: &str, value: &str) -> String {
    let Some((_, old)) = markdown::labelled(line) else { return line.to_owned() };
    let start = line.trim_end().len() - old.len();
    let (before, after) = (&line[..start], &line[start + without_comment(old).len()..]);
    let gap_before = if old.is_empty() { " " } else { "" };
    let gap_after = if after.starts_with('#') { " " } else { "" };
    format!("{before}{gap_before}{value}{gap_after}{after}")
}

/// One line of text as a value that a strict YAML reader also reads as that text.
pub fn scalar(text: &str) -> String {
    match serde_yaml::to_string(text) {
        Ok(yaml) if yaml.trim_end().lines().count() == 1 => yaml.trim_end().to_owned(),
        _ => serde_json::Value::from(text).to_string(),
    }
}

pub fn list(names: &[String]) -> String {
    let names: Vec<String> = names.iter().map(|name| scalar(name)).collect();
    match names.as_slice() {
        [one] => one.clone(),
        _ => format!("[{}]", names.join(", ")),
    }
}

fn is_fence(line: &str) -> bool {
    let line = line.trim();
    line == "..." || line == "—" || (line.len() >= 3 && line.bytes().all(|byte| byte == b'-'))
}

/// A comment, or a code fence that was put around the fields.
fn is_remark(line: &str) -> bool {
    line.trim_start().starts_with('#') || markdown::fence(line.trim_start()).is_some()
}

fn key_and_value(line: &str) -> Option<(String, &str)> {
    if is_remark(line) {
        return None;
    }
    let (label, value) = markdown::labelled(line)?;
    let key = label.replace([' ', '-'], "_");
    let key = if key == "in_reply_to" { "reply_to".to_owned() } else { key };
    key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.').then_some((key, value))
}

fn has_known_key(line: &str) -> bool {
    key_and_value(line).is_some_and(|(key, _)| KNOWN_KEYS.contains(&key.as_str()))
}

fn without_comment(value: &str) -> &str {
    let starts_comment = |&(at, _): &(usize, &str)| at == 0 || value[..at].ends_with(char::is_whitespace);
    value.match_indices('#').find(starts_comment).map_or(value, |(at, _)| &value[..at]).trim_end()
}
