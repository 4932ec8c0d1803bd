//! Finding the sections in Markdown as agents really write it.

use super::{Checkpoint, Section, Topic};
use crate::format::markdown::{self, LineKind};

/// Lines of the file's frame, which every checkpoint writes afresh.
const FRAME: [&str; 9] = [
    "# working context",
    "# 工作上下文",
    "_last updated",
    "_最后更新",
    "_checkpoint trigger",
    "_checkpoint 触发",
    "_触发",
    "_initialized at spawn",
    "_初始化",
];

/// A line, and what it is outside any code block.
struct Line<'a> {
    text: &'a str,
    offset: usize,
    heading: Option<(usize, &'a str)>,
}

/// A section, and the depth at which it was written.
struct Open {
    section: Section,
    depth: usize,
}

pub(super) fn checkpoint(text: &str) -> Checkpoint {
    let mut checkpoint = Checkpoint::default();
    let mut sections: Vec<Open> = Vec::new();
    let mut titled = false;
    let lines = lines(text);
    // Where deeper headings exist, a lone `#` line is the title or a comment in a shell command.
    let has_deeper = lines.iter().any(|line| line.heading.is_some_and(|(depth, _)| depth > 1));
    for line in lines {
        if line.heading.is_some_and(|(_, heading)| is_part_b(heading)) {
            checkpoint.part_b = text[line.offset..].to_owned();
            break;
        }
        if is_frame(&line) && (sections.is_empty() || line.heading.is_some_and(|(depth, _)| depth > 1)) {
            continue;
        }
        let starts = |&(depth, heading): &(usize, &str)| match sections.last() {
            None if depth == 1 => is_familiar(heading) || (titled && !has_deeper),
            None => true,
            Some(open) if depth == 1 => open.depth == 1 || (!has_deeper && is_familiar(heading)),
            Some(open) => depth <= open.depth || Topic::standard(heading).is_some(),
        };
        if let Some((depth, heading)) = line.heading.filter(starts) {
            sections.push(Open { section: Section::new(heading, depth), depth });
            continue;
        }
        let body = match sections.last_mut() {
            Some(Open { section, depth }) => {
                // A subheading stays below its section when that is written at another depth.
                if line.heading.is_some_and(|(own, _)| own > 1) {
                    section.body.push_str(&"#".repeat(section.depth.saturating_sub(*depth)));
                    section.body.push_str(line.text.trim_start());
                    section.body.push('\n');
                    continue;
                }
                &mut section.body
            }
            None => &mut checkpoint.intro,
        };
        titled |= line.heading.is_some();
        body.push_str(line.text);
        body.push('\n');
    }
    checkpoint.intro = finished(&checkpoint.intro);
    for Open { mut section, .. } in sections {
        section.body = finished(&section.body);
        checkpoint.add(section);
    }
    checkpoint.sections.sort_by_key(Section::rank);
    checkpoint
}

/// Gives text that has no headings some: a line `Goal: ship` starts the section on that topic, and
/// what comes before any such line is the active task. A fence around the whole text is dropped.
pub(super) fn with_headings(text: &str) -> String {
    let text = markdown::unfenced(text);
    if !checkpoint(text).sections.is_empty() {
        return text.to_owned();
    }
    let mut headed = format!("### {}\n", Topic::ActiveTask.heading());
    for line in text.lines() {
        let may_have_label = line.starts_with(|c: char| c.is_alphabetic() || c == '*');
        let labelled = if may_have_label { line.split_once([':', '：']) } else { None };
        match labelled
            .and_then(|(label, rest)| Some((Topic::standard(label).or_else(|| Topic::implied(label))?, rest)))
        {
            Some((topic, rest)) => {
                headed.extend(["### ", &topic.heading(), "\n", rest.trim_start_matches(['*', ' ']), "\n"])
            }
            None => headed.extend([line, "\n"]),
        }
    }
    headed
}

/// The number of the first line that git marked as a conflict.
pub(super) fn conflict_marker(text: &str) -> Option<usize> {
    let marked =
        |marker| markdown::scan(text).position(|line| !line.is_code() && line.text.starts_with(marker));
    marked(">>>>>>> ").and(marked("<<<<<<< ")).map(|index| index + 1)
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    for markdown::ScannedLine { text, offset, part, .. } in markdown::scan(text) {
        let is_prose = part == LineKind::Prose;
        match lines.last_mut() {
            Some(above @ Line { heading: None, .. }) if is_prose && underlines(text, above.text) => {
                above.heading = Some((2, above.text.trim()));
            }
            _ => lines.push(Line { text, offset, heading: if is_prose { heading(text) } else { None } }),
        }
    }
    lines
}

/// Dashes are also a rule between paragraphs, so they make a heading only of a familiar title.
fn underlines(line: &str, above: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3
        && line.bytes().all(|byte| byte == b'-' || byte == b'=')
        && above.starts_with(char::is_alphanumeric)
        && is_familiar(above)
}

fn is_familiar(heading: &str) -> bool {
    Topic::standard(heading).or_else(|| Topic::implied(heading)).is_some()
}

/// Trims a body, and escapes a fence or a comment left open: a later section could close it, and be swallowed.
fn finished(body: &str) -> String {
    let blank = body.len() - body.trim_start().len();
    let body = body[body[..blank].rfind('\n').map_or(0, |newline| newline + 1)..].trim_end();
    let escaped = |line: markdown::ScannedLine| match line.text.find(['`', '~', '<']) {
        Some(at) if line.part == LineKind::Stray => format!("{}\\{}", &line.text[..at], &line.text[at..]),
        _ => line.text.to_owned(),
    };
    markdown::scan(body).map(escaped).collect::<Vec<_>>().join("\n")
}

/// The depth and text of a heading. A standard title counts in bold or without its space, too.
fn heading(line: &str) -> Option<(usize, &str)> {
    let unindented = line.trim_start_matches(' ');
    let rest = unindented.trim_start_matches('#');
    let (indent, depth) = (line.len() - unindented.len(), unindented.len() - rest.len());
    let text = rest.trim();
    match depth {
        _ if indent > 3 || text.is_empty() => None,
        0 => (text.starts_with("**") && Topic::standard(text).is_some()).then_some((3, text)),
        _ => (rest.starts_with(char::is_whitespace) || Topic::standard(text).is_some())
            .then_some((depth, text)),
    }
}

fn is_part_b(heading: &str) -> bool {
    is_part(heading, "part b", &["journal", "日志", "日记", "记录"])
}

/// An agent may have a "Part B: frontend" of its own, so the rest of the heading must agree.
fn is_part(heading: &str, part: &str, words: &[&str]) -> bool {
    let says = |word: &&str| heading.to_lowercase().contains(*word);
    starts_with_words(heading, part) && (heading.chars().count() == part.len() || words.iter().any(says))
}

fn is_frame(line: &Line) -> bool {
    let in_code = line.text.starts_with('#') && line.heading.is_none();
    let is_part_a =
        line.heading.is_some_and(|(_, heading)| is_part(heading, "part a", &["snapshot", "快照", "状态"]));
    is_part_a || (!in_code && FRAME.iter().any(|start| starts_with_words(line.text, start)))
}

/// In any letter case, and with any kind of space.
fn starts_with_words(line: &str, words: &str) -> bool {
    let mut line = line.chars().map(|c| if c.is_whitespace() { ' ' } else { c.to_ascii_lowercase() });
    words.chars().all(|c| line.next() == Some(c)) && !line.next().is_some_and(|c| c.is_ascii_alphanumeric())
}
