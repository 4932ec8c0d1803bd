//! Renders what agents wrote, so that it can format text and do nothing else.
//!
//! HTML shows as the text it is, an image becomes a link, and a link leads only to the web or to mail.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::format::text;

/// Deeper lists and quotes are flattened: browsers stop nesting at some depth, and then misplace what follows.
const DEEPEST: usize = 24;

pub fn render(source: &str) -> Markup {
    blocks(&text::printable(source), None)
}

/// For a line in a heading or a list of ours. All but code, links and plain emphasis stays as it was typed.
pub fn inline(source: &str) -> Markup {
    line(source, true)
}

/// The same inside a link of ours, which can hold no other.
pub fn label(source: &str) -> Markup {
    line(source, false)
}

fn line(source: &str, with_links: bool) -> Markup {
    // The leading word keeps a line that begins `#`, `1.` or `<div>` from being read as a block.
    let source = format!("x {}", text::one_line(source));
    let (mut html, mut done, mut last_end) = (String::new(), "x ".len(), 0);
    let mut closers = Vec::new();
    for (event, range) in Parser::new(&source).into_offset_iter() {
        let replacement = match &event {
            Event::Code(code) => Some((range.clone(), html! { code { (**code) } }.into_string())),
            Event::Start(tag) => {
                let ends = match tag {
                    Tag::Strong if is_meant(&source, &range) => Some((2, "<strong>".to_owned(), "</strong>")),
                    Tag::Emphasis if is_meant(&source, &range) => Some((1, "<em>".to_owned(), "</em>")),
                    Tag::Link { .. } if source[range.clone()].starts_with("[]") => None,
                    Tag::Link { dest_url, .. } if with_links => {
                        anchor(dest_url).map(|open| (1, open, "</a>"))
                    }
                    Tag::Link { dest_url, .. } => anchor(dest_url).map(|_| (1, String::new(), "")),
                    _ => None,
                };
                closers.push(ends.as_ref().map(|(.., close)| *close));
                ends.map(|(width, open, _)| (range.start..range.start + width, open))
            }
            Event::End(_) => closers.pop().flatten().map(|close| (last_end..range.end, close.to_owned())),
            _ => None,
        };
        if let Some((replaced, markup)) = replacement {
            html.push_str(
                &html! { (source.get(done..replaced.start).unwrap_or_default()) (PreEscaped(markup)) }.0,
            );
            done = replaced.end;
        }
        last_end = range.end;
    }
    html! { (PreEscaped(html)) (source.get(done..).unwrap_or_default()) }
}

/// Whether the emphasis at `range` is one, and not a part of `__init__.py`, `2*3*4` or `src/**/*.rs`.
fn is_meant(source: &str, range: &Range<usize>) -> bool {
    let (before, whole, after) = (&source[..range.start], &source[range.clone()], &source[range.end..]);
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '/';
    let is_joined = before.ends_with(in_name)
        || before.ends_with('.')
        || after.trim_start_matches('.').starts_with(in_name);
    let is_identifier = whole.starts_with('_') && !whole.contains(' ');
    !is_joined && !is_identifier && !whole.trim_start_matches(['*', '_']).starts_with(['.', '/'])
}

/// The opening tag of a link, if it leads to the web or to mail.
fn anchor(url: &str) -> Option<String> {
    let lowercase = url.to_ascii_lowercase();
    let is_safe = ["https://", "http://", "mailto:"].iter().any(|scheme| lowercase.starts_with(scheme));
    is_safe.then(|| format!("<a rel=\"noreferrer\" href=\"{}\">", html! { (url) }.0))
}

/// Marks the text that comes from the `changed` ranges of the source, which are in order.
/// The target of every link is spelled out, since it may be all that changed.
pub fn highlighted(source: &str, changed: &[Range<usize>]) -> Markup {
    blocks(source, Some(changed))
}

fn blocks(source: &str, changed: Option<&[Range<usize>]>) -> Markup {
    let (is_compared, changed) = (changed.is_some(), changed.unwrap_or_default());
    let verbatim = |range: Range<usize>| marked(&source[range.clone()], range, changed);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let ours = |markup: Markup| Event::InlineHtml(markup.into_string().into());
    let mut closers = Vec::new();
    let parser = Parser::new_ext(source, options);
    let mut definitions: Vec<_> =
        parser.reference_definitions().iter().map(|(_, link)| link.span.clone()).collect();
    definitions.sort_by_key(|span| span.start);
    let events =
        with_backslashes(source, parser.into_offset_iter()).filter_map(|(event, range)| match event {
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong)) if !is_meant(source, &range) => {
                let width = if tag == Tag::Strong { 2 } else { 1 };
                closers.push(Some(ours(verbatim(range.end - width..range.end))));
                Some(ours(verbatim(range.start..range.start + width)))
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let open = anchor(&dest_url);
                let target = source[range.clone()].rfind("](").filter(|_| source[..range.end].ends_with(')'));
                let target = target
                    .filter(|_| is_compared || open.is_none())
                    .map(|at| range.start + at + 1..range.end);
                closers.push(Some(ours(html! {
                    @if open.is_some() { (PreEscaped("</a>")) }
                    @if let Some(target) = target { " " (verbatim(target)) }
                })));
                open.map(|open| ours(PreEscaped(open)))
            }
            Event::Start(tag) => {
                let (open, close) = (closers.len() < DEEPEST).then(|| element(tag)).unzip();
                closers.push(close);
                open
            }
            Event::End(_) => closers.pop().flatten(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Some(ours(marked(&text, range, changed)))
            }
            Event::Code(text) => Some(ours(html! { code { (marked(&text, range, changed)) } })),
            Event::TaskListMarker(done) => Some(ours(marked(if done { "☑ " } else { "☐ " }, range, changed))),
            Event::SoftBreak if was_wrapped(&source[..range.start]) => Some(Event::SoftBreak),
            Event::SoftBreak | Event::HardBreak => Some(Event::HardBreak),
            Event::Rule => Some(Event::Rule),
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => None,
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html! { (PreEscaped(html)) @if is_compared { @for definition in definitions { p { (verbatim(definition)) } } } }
}

/// Puts back each backslash that Markdown takes for an escape: agents write paths and patterns far more often.
/// Only that of a bar stays out, since a table has no other way to hold one.
fn with_backslashes<'a>(
    source: &'a str,
    events: impl Iterator<Item = (Event<'a>, Range<usize>)>,
) -> impl Iterator<Item = (Event<'a>, Range<usize>)> {
    let (mut text_end, mut is_in_table) = (0, false);
    events.flat_map(move |(event, range)| {
        let (before, rest) = source.split_at(range.start);
        let backslash = match &event {
            Event::Text(_) if is_in_table && rest.starts_with('|') => None,
            Event::Text(_) if text_end < range.start && before.ends_with('\\') => Some(range.start - 1),
            Event::HardBreak if rest.starts_with('\\') => Some(range.start),
            _ => None,
        };
        match &event {
            Event::Text(_) => text_end = range.end,
            Event::Start(Tag::Table(_)) => is_in_table = true,
            Event::End(TagEnd::Table) => is_in_table = false,
            _ => {}
        }
        let backslash = backslash.map(|at| (Event::Text("\\".into()), at..at + 1));
        backslash.into_iter().chain([(event, range)])
    })
}

/// Whether the last line ended for lack of room. A shorter or a longer one's break is meant.
fn was_wrapped(text: &str) -> bool {
    (45..=120).contains(&text.chars().rev().take_while(|&c| c != '\n').count())
}

/// The events that open and close an element.
fn element(tag: Tag<'_>) -> (Event<'_>, Event<'_>) {
    let tag = match tag {
        // An agent's headings are not part of the page's outline.
        Tag::Heading { .. } => {
            return (Event::InlineHtml("<p class=\"heading\">".into()), Event::InlineHtml("</p>".into()));
        }
        Tag::CodeBlock(_) | Tag::HtmlBlock => Tag::CodeBlock(CodeBlockKind::Indented),
        other => other,
    };
    let end = tag.to_end();
    (Event::Start(tag), Event::End(end))
}

/// Where `text` is not a verbatim copy of its `source` range, it is marked whole or not at all.
pub fn marked(text: &str, source: Range<usize>, changed: &[Range<usize>]) -> Markup {
    let first = changed.partition_point(|range| range.end <= source.start);
    let mut overlaps = changed[first..].iter().take_while(|range| range.start < source.end);
    if text.len() != source.len() {
        return html! { @if overlaps.next().is_some() { mark { (text) } } @else { (text) } };
    }
    let mut shown = 0;
    let mut pieces = Vec::new();
    for range in overlaps {
        let start = text.floor_char_boundary(range.start.saturating_sub(source.start));
        let end = text.floor_char_boundary(range.end - source.start);
        pieces.push((&text[shown..start], &text[start..end]));
        shown = end;
    }
    html! { @for (same, different) in pieces { (same) mark { (different) } } (text[shown..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_that_could_run_or_load_becomes_text() {
        for source in [
            "<script>go()</script>",
            "a <img src=x onerror=go()> b",
            "[a](javascript:go())",
            "[a](JAVA&#83;CRIPT:go()) <javascript:go()> [b](data:text/html,x) [c](//host) [d](file:///x)",
            "![a](pixel.png)",
            "```\"><script>\ngo()\n```",
        ] {
            for html in [render(source), inline(source)].map(Markup::into_string) {
                assert!(!["<script", "<img", "<a "].iter().any(|tag| html.contains(tag)), "{html}");
            }
        }
        assert_eq!(
            render("![chart](<https://example.com/\"a>)").into_string(),
            "<p><a rel=\"noreferrer\" href=\"https://example.com/&quot;a\">chart</a></p>\n"
        );
    }

    #[test]
    fn a_change_is_marked_inside_formatting() {
        let html = highlighted("- retry **five times**", std::slice::from_ref(&(10..14))).into_string();
        assert!(html.contains("<li>retry <strong><mark>five</mark> times</strong></li>"), "{html}");
    }

    #[test]
    fn names_and_patterns_are_not_taken_for_emphasis() {
        for typed in [
            "Keep __init__.py empty",
            "2*3*4",
            "src/**/*.rs and *.py or *.js",
            r"match \. and \_",
            "[plan](docs/a.md)",
        ] {
            assert_eq!(inline(typed).into_string(), typed);
        }
        assert_eq!(render("Keep __init__.py").into_string(), "<p>Keep __init__.py</p>\n");
        assert_eq!(
            inline("**Never** see [the *plan*](https://example.com/a_b)").into_string(),
            "<strong>Never</strong> see <a rel=\"noreferrer\" href=\"https://example.com/a_b\">the <em>plan</em></a>"
        );
    }

    #[test]
    fn backslashes_stay() {
        for typed in [r"C:\Users\_build\*.log", r"\\server\share\", r"\[a\] \. a\|b"] {
            assert_eq!(render(typed).into_string(), format!("<p>{typed}</p>\n"));
        }
    }

    #[test]
    fn a_line_keeps_what_would_have_begun_a_block() {
        assert_eq!(inline("#42: use `Vec<T>`").into_string(), "#42: use <code>Vec&lt;T&gt;</code>");
    }
}
