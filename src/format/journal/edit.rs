//! What a journal keeps of an edit: no code, but the definitions touched and a way to know its lines again.

use std::cmp::Reverse;
use std::collections::HashSet;

pub const MOST_NAMES: usize = 12;
const LONGEST_NAME: usize = 80;
pub const MOST_ADDITIONS: usize = 32;

/// Shorter lines are in every file.
const TELLING: usize = 8;

/// The words that open a definition in widely used languages, and those that may come before them.
const DEFINERS: [&str; 18] = [
    "class",
    "def",
    "defmodule",
    "defp",
    "enum",
    "fn",
    "fun",
    "func",
    "function",
    "impl",
    "interface",
    "module",
    "object",
    "record",
    "struct",
    "sub",
    "trait",
    "type",
];
const MODIFIERS: [&str; 20] = [
    "abstract",
    "async",
    "const",
    "data",
    "declare",
    "default",
    "export",
    "final",
    "inline",
    "internal",
    "open",
    "override",
    "private",
    "protected",
    "pub",
    "public",
    "sealed",
    "static",
    "suspend",
    "unsafe",
];

/// Two bytes that stand for a line of code, however it is indented. `None` if the line says too little.
pub fn fingerprint(line: &str) -> Option<u16> {
    let line = line.trim();
    (line.len() >= TELLING).then(|| crc32fast::hash(line.as_bytes()) as u16)
}

/// The fingerprints of the longest lines that only `after` has.
pub fn additions(before: &str, after: &str) -> Vec<u16> {
    let mut known: HashSet<&str> = before.lines().map(str::trim).collect();
    let mut added: Vec<&str> = after.lines().map(str::trim).filter(|line| known.insert(line)).collect();
    added.sort_by_key(|line| Reverse(line.len()));
    added.into_iter().filter_map(fingerprint).take(MOST_ADDITIONS).collect()
}

/// The definitions that hold a line which only one side has, those of `after` first.
pub fn definitions(before: &str, after: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (side, other) in [(after, before), (before, after)] {
        let unchanged: HashSet<&str> = other.lines().collect();
        let mut around = None;
        for line in side.lines().filter(|line| !line.trim().is_empty()) {
            let depth = indent(line);
            let outer = around.filter(|&(_, its_depth)| depth > its_depth);
            around = defined(line).map(|name| (name, depth)).or(outer);
            if let Some((name, _)) = around.filter(|_| !unchanged.contains(line))
                && names.len() < MOST_NAMES
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
    }
    names.into_iter().map(str::to_owned).collect()
}

/// The innermost definition of `file` that holds the start of `part`.
pub fn around<'a>(file: &'a str, part: &str) -> Option<&'a str> {
    let part = part.trim_start();
    let start = file.find(part).filter(|_| !part.is_empty())?;
    let mut above =
        file[..start + part.lines().next()?.len()].lines().rev().filter(|line| !line.trim().is_empty());
    let mut depth = indent(above.next()?);
    for line in above {
        match defined(line) {
            _ if depth == 0 => break,
            Some(name) if indent(line) < depth => return Some(name),
            // A signature of several lines ends as far out as it began.
            _ if line.trim_start().starts_with([')', '{']) => {}
            _ => depth = depth.min(indent(line)),
        }
    }
    None
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The name that a line of code defines.
fn defined(line: &str) -> Option<&str> {
    let (mut rest, mut modified, at_top) = (line.trim(), false, !line.starts_with([' ', '\t']));
    let name = loop {
        let (first, after) = word(rest);
        // `pub(crate)`, a method's receiver and type parameters stand between a keyword and its name.
        let group = |open, close| Some(after.trim_start().strip_prefix(open)?.split_once(close)?.1);
        let next = group('(', ')').or(group('<', '>')).unwrap_or(after).trim_start();
        let (second, tail) = word(next);
        if DEFINERS.contains(&first) && (first == "func" || !after.trim_start().starts_with('(')) {
            // In a sentence, such a word is followed by more words and no bracket.
            break Some(second).filter(|_| tail.len() <= 3 || tail.contains(['(', '{', ':', '=', '<']))?;
        }
        if at_top
            && matches!(first, "const" | "static" | "var" | "let")
            && tail.trim_start().starts_with(['=', ':'])
        {
            break second;
        }
        if !MODIFIERS.contains(&first) {
            // A method of the C family has no keyword: `public static int parse(String text) {`.
            let head = rest.split_once('(').filter(|(head, _)| !head.contains('=') && rest.ends_with('{'))?.0;
            let last = head.rsplit([' ', '*', '&', ':']).next()?;
            break Some(last).filter(|last| (modified || at_top) && word(last).1.is_empty())?;
        }
        (rest, modified) = (next, true);
    };
    (name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.len() <= LONGEST_NAME).then_some(name)
}

fn word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_found_in_many_languages_and_not_in_prose() {
        let code = [
            "pub(crate) const fn total(a: u8) {",
            "func (s *Shop) total() error {",
            "    async def total(self):",
            "export const total = () => {",
            "  public static int total(String a) {",
            "static char *total(void) {",
            "type total struct {",
        ];
        code.iter().for_each(|line| assert_eq!(defined(line), Some("total"), "{line}"));
        let other =
            ["type the name of a file", "    if (ready) {", "\tfunc(a int) {", "    const x = 1", "total(1)"];
        other.iter().for_each(|line| assert_eq!(defined(line), None, "{line}"));
    }

    #[test]
    fn only_the_definitions_around_a_change_are_named() {
        let before = "fn kept() {\n    a\n}\nfn changed() {\n    b\n}\nfn gone() {}\n";
        let after = "fn kept() {\n    a\n}\nfn changed() {\n    another line\n}\n";
        assert_eq!(definitions(before, after), ["changed", "gone"]);
        assert_eq!((around(before, "b\n}"), around(before, "fn gone")), (Some("changed"), None));
        assert_eq!(additions(before, after), [fingerprint("another line").unwrap()]);
    }
}
