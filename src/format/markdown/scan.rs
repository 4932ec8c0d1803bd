//! The one scanner that tells the prose of some Markdown from its fenced code and its comments.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// Each opener that is never closed costs another pass over the rest of the text.
const MOST_PASSES: usize = 16;

/// What a line is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Prose,
    /// The line that opens or closes a code block.
    Fence,
    Code,
    Comment,
    /// An opener that is never closed. It hides nothing, or all that is added to the file would vanish.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct ScannedLine<'a> {
    /// Counted from 0.
    pub index: usize,
    pub offset: usize,
    /// Without its line end.
    pub text: &'a str,
    pub part: LineKind,
}

impl ScannedLine<'_> {
    pub fn is_code(&self) -> bool {
        matches!(self.part, LineKind::Fence | LineKind::Code)
    }
}

pub fn scan(text: &str) -> impl Iterator<Item = ScannedLine<'_>> {
    let mut blocks = blocks(text).into_iter().peekable();
    let mut end = 0;
    text.split_inclusive('\n').enumerate().map(move |(index, line)| {
        let offset = end;
        end += line.len();
        while blocks.next_if(|(range, _)| range.end <= offset).is_some() {}
        let part = match blocks.peek().filter(|(range, _)| range.start < end) {
            Some((range, LineKind::Code)) if range.start >= offset || range.end <= end => LineKind::Fence,
            Some((_, part)) => *part,
            None => LineKind::Prose,
        };
        ScannedLine { index, offset, text: line.trim_end_matches(['\n', '\r']), part }
    })
}

/// The numbered lines that are neither code nor comment.
pub fn prose(text: &str) -> impl Iterator<Item = (usize, &str)> {
    scan(text).filter(|line| line.part == LineKind::Prose).map(|line| (line.index, line.text))
}

/// What is inside the fence, if one is around the whole text.
pub fn unfenced(text: &str) -> &str {
    match text.trim().split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n')) {
        Some((inside, _)) if is_closed(text.trim()) => inside,
        _ => text,
    }
}

/// Where the parts that are not prose lie, in order.
fn blocks(text: &str) -> Vec<(Range<usize>, LineKind)> {
    let (mut blocks, mut from) = (Vec::new(), 0);
    for _ in 0..MOST_PASSES {
        let rest = &text[from..];
        if !["```", "~~~", "<!--"].iter().any(|opener| rest.contains(opener)) {
            break;
        }
        let mut resume = text.len();
        for (event, range) in Parser::new(rest).into_offset_iter() {
            let Some((range, part)) = block(rest, &event, range) else { continue };
            let first_line = rest[range.clone()].find('\n').unwrap_or(range.len());
            let end = from + if part == LineKind::Stray { range.start + first_line } else { range.end };
            blocks.push((from + range.start..end, part));
            if part == LineKind::Stray && rest[range.end..].trim().is_empty() {
                resume = end;
                break;
            }
        }
        from = resume;
    }
    blocks
}

/// The code or comment that an event stands for. One that is indented too
/// far reaches the parser as indented code or as a span, and counts if it starts its line.
fn block(text: &str, event: &Event, range: Range<usize>) -> Option<(Range<usize>, LineKind)> {
    let is_span = match event {
        Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => false,
        Event::Code(_) | Event::InlineHtml(_) => true,
        _ => return None,
    };
    let source = text[range.clone()].trim();
    let start = range.end - text[range].trim_start().len();
    let starts_line =
        text[..start].trim_end_matches([' ', '\t']).bytes().last().is_none_or(|byte| byte == b'\n');
    let part = match fence(source) {
        None if !starts_line || !source.starts_with("<!--") => return None,
        None if source.contains("-->") => LineKind::Comment,
        Some(_) if (starts_line || !is_span) && is_closed(source) => LineKind::Code,
        _ if !is_span => LineKind::Stray,
        _ => return None,
    };
    Some((start..start + source.len(), part))
}

/// The run of three or more backticks or tildes that the text starts with.
pub fn fence(text: &str) -> Option<&str> {
    let mark = text.chars().next().filter(|mark| "`~".contains(*mark))?;
    Some(&text[..text.len() - text.trim_start_matches(mark).len()]).filter(|fence| fence.len() >= 3)
}

/// The parser ends a block with its container too, and does not say which it was.
fn is_closed(block: &str) -> bool {
    let last = block.rsplit_once('\n').map_or("", |(_, last)| last.trim_start_matches([' ', '\t', '>']));
    fence(last) == Some(last) && fence(block).is_some_and(|opener| last.starts_with(opener))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_closed_fences_and_comments_hide_lines() {
        for (text, shown) in [
            ("a\n```\nb\n```\n<!-- c\nd -->\n<!-- e -->\nf", "a f"),
            ("```\na\n<!-- b\n~~~\nc\n~~~\nd", "a d"),
            ("````md\n```\nb\n```\n````\na", "a"),
            ("- a\n      ```\n      b\n      ```\n- ~~~\n  c\n  ~~~\n- d", "- a - d"),
            ("```a``` b\n\n    c", "```a``` b      c"),
        ] {
            assert_eq!(prose(text).map(|(_, line)| line).collect::<Vec<_>>().join(" "), shown);
        }
    }
}
