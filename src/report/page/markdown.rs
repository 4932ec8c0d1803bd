//! Renders what agents wrote, so that it can format text and do nothing else.
//!
//! HTML shows as the text it is, an image becomes a link, and a link leads only to the web or to mail.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::model::text;

/// Deeper lists and quotes are flattened: browsers stop nesting at some depth, and then misplace what follows.
const DEEPEST: usize = 24;

pub fn render(source: &str) -> Markup {
    highlighted(&text::printable(source), &[])
}

/// For a line in a heading or a list of ours: emphasis and code, but no blocks and no links.
pub fn inline(source: &str) -> Markup {
    // The leading word keeps a line that begins `#`, `1.` or `<div>` from being read as a block.
    let source = format!("x {}", text::one_line(source));
    let events = Parser::new(&source).filter_map(|event| match event {
        Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Text(_) | Event::Code(_) => Some(event),
        Event::Start(Tag::Emphasis | Tag::Strong) | Event::End(TagEnd::Emphasis | TagEnd::Strong) => {
            Some(event)
        }
        _ => None,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    PreEscaped(html.strip_prefix("x ").unwrap_or_default().to_owned())
}

/// Marks the text that comes from the `changed` ranges of the source, which are in order.
pub fn highlighted(source: &str, changed: &[Range<usize>]) -> Markup {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let ours = |markup: Markup| Event::InlineHtml(markup.into_string().into());
    let mut closers = Vec::new();
    let events =
        Parser::new_ext(source, options).into_offset_iter().filter_map(|(event, range)| match event {
            Event::Start(tag) => {
                let (open, close) = if closers.len() < DEEPEST { element(tag) } else { None }.unzip();
                closers.push(close);
                open
            }
            Event::End(_) => closers.pop().flatten(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Some(ours(marked(&text, range, changed)))
            }
            Event::Code(text) => Some(ours(html! { code { (marked(&text, range, changed)) } })),
            Event::TaskListMarker(done) => Some(Event::Text(if done { "☑ " } else { "☐ " }.into())),
            Event::SoftBreak if was_wrapped(&source[..range.start]) => Some(Event::SoftBreak),
            Event::SoftBreak | Event::HardBreak => Some(Event::HardBreak),
            Event::Rule => Some(Event::Rule),
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => None,
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    PreEscaped(html)
}

/// Whether the last line ended for lack of room. A shorter or a longer one's break is meant.
fn was_wrapped(text: &str) -> bool {
    (45..=120).contains(&text.chars().rev().take_while(|&c| c != '\n').count())
}

/// The events that open and close an element, or `None` to show only its content.
fn element(tag: Tag<'_>) -> Option<(Event<'_>, Event<'_>)> {
    let ours = |open: String, close: &'static str| {
        Some((Event::InlineHtml(open.into()), Event::InlineHtml(close.into())))
    };
    let tag = match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            let url = dest_url.to_ascii_lowercase();
            ["https://", "http://", "mailto:"].iter().find(|scheme| url.starts_with(*scheme))?;
            let escaped = html! { (*dest_url) }.into_string();
            return ours(format!("<a rel=\"noreferrer\" href=\"{escaped}\">"), "</a>");
        }
        // An agent's headings are not part of the page's outline.
        Tag::Heading { .. } => return ours("<p class=\"heading\">".into(), "</p>"),
        Tag::CodeBlock(_) | Tag::HtmlBlock => Tag::CodeBlock(CodeBlockKind::Indented),
        other => other,
    };
    let end = tag.to_end();
    Some((Event::Start(tag), Event::End(end)))
}

/// Where `text` is not a verbatim copy of its `source` range, it is marked whole or not at all.
fn marked(text: &str, source: Range<usize>, changed: &[Range<usize>]) -> Markup {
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
    fn a_line_keeps_what_would_have_begun_a_block() {
        assert_eq!(inline("#42: use `Vec<T>`").into_string(), "#42: use <code>Vec&lt;T&gt;</code>");
    }
}
