//! Putting people's words into Markdown that is pasted elsewhere, so that they stay the words they were.

use pulldown_cmark::{Event, Parser};

use crate::format::text;

/// One line of text that can become no block, tag, link, emphasis, mention or reference to an issue.
/// What was typed as `code` stays that.
pub fn escaped(line: &str) -> String {
    // The leading word keeps the line from being read as a block.
    let line = format!("x {line}");
    let spans = Parser::new(&line).into_offset_iter().filter(|(event, _)| matches!(event, Event::Code(_)));
    let (mut escaped, mut done) = (String::new(), "x ".len());
    for (_, span) in spans {
        push(&mut escaped, &without_markup(&line[done..span.start]));
        push(&mut escaped, &line[span.clone()]);
        done = span.end;
    }
    push(&mut escaped, &without_markup(&line[done..]));
    let digits = escaped.len() - escaped.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let starts_a_list = digits > 0 && [". ", ") "].iter().any(|mark| escaped[digits..].starts_with(mark));
    if starts_a_list || escaped.starts_with(['#', '>', '=', '+', '-']) {
        escaped.insert(digits, '\\');
    }
    escaped
}

/// A code span, whatever backticks it holds.
pub fn code(words: &str) -> String {
    let longest = words.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", text::one_line(words))
}

/// Backticks that touch would read as one fence.
fn push(markdown: &mut String, piece: &str) {
    let gap = if markdown.ends_with('`') && piece.starts_with('`') { " " } else { "" };
    markdown.extend([gap, piece]);
}

fn without_markup(text: &str) -> String {
    let (mut escaped, mut rest) = (String::new(), text);
    let mut previous = ' ';
    while let Some(character) = rest.chars().next() {
        if let Some(mention) = mention(rest).filter(|_| !previous.is_alphanumeric()) {
            push(&mut escaped, &code(mention));
            (previous, rest) = ('x', &rest[mention.len()..]);
            continue;
        }
        rest = &rest[character.len_utf8()..];
        let is_markup = match character {
            '_' => !(previous.is_alphanumeric() && rest.starts_with(char::is_alphanumeric)),
            '&' => rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '#'),
            _ => "\\`*[]<~|$".contains(character),
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([character]));
        previous = character;
    }
    escaped
}

/// The `@name` or `#12` that the text starts with. No backslash keeps a code host from acting on those.
fn mention(text: &str) -> Option<&str> {
    let rest = match text.split_at_checked(1)? {
        ("@", name) => name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_/".contains(c)),
        ("#", number) => number.trim_start_matches(|c: char| c.is_ascii_digit()),
        _ => return None,
    };
    Some(&text[..text.len() - rest.len()]).filter(|mention| mention.len() > 1)
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::escaped;

    #[test]
    fn a_reader_of_markdown_sees_the_text_that_was_typed() {
        for typed in [
            r"Move __init__.py and C:\Users\_build\*.log",
            "1. **bold** ~~gone~~ <b>tag</b> [link](x) ![image](y) &amp; $a$ | b",
            "# no heading, no `code",
            "> ask @ada about #12",
            "- [ ] snake_case",
        ] {
            let mut seen = String::new();
            for event in Parser::new_ext(&escaped(typed), Options::all() - Options::ENABLE_SMART_PUNCTUATION)
            {
                match event {
                    Event::Text(text) | Event::Code(text) => seen.push_str(&text),
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{typed} has {other:?}"),
                }
            }
            assert_eq!(seen, typed);
        }
        assert_eq!(escaped("tell @ada of `a_*b` in #12"), "tell `@ada` of `a_*b` in `#12`");
    }
}
