//! Values given to a name that promises a secret: `DB_PASSWORD=…`, `"apiKey": "…"`, and headers.

use memchr::{memchr2_iter, memmem};

use super::names::{SecretKind, Syntax, is_secret, name_before};
use super::value::{self, Value};
use super::{Secret, run_end, run_start};

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let mut scan = |places: &mut dyn Iterator<Item = usize>, rule, judge: &dyn Fn(usize) -> Option<Value>| {
        let mut end = 0;
        for at in places {
            if let Some(value) = (at >= end).then(|| judge(at)).flatten() {
                let span = value.whole(text);
                end = span.end;
                secrets.push(Secret { span, rule });
            }
        }
    };
    let places = |word: &'static str| memmem::find_iter(text, word);
    for scheme in ["Bearer ", "bearer ", "Basic ", "ion: token ", "ion: Token "] {
        scan(&mut places(scheme), "authorization", &|at| header(text, at, at + scheme.len()));
    }
    scan(&mut memchr2_iter(b'=', b':', text), "assignment", &|at| assignment(text, at));
}

/// `Authorization: Bearer value`.
fn header(text: &[u8], scheme: usize, start: usize) -> Option<Value> {
    let value = value::at(text, start);
    let bytes = &text[value.span.clone()];
    let before = text[scheme.saturating_sub(20)..start].to_ascii_lowercase();
    let in_header = memmem::find(&before, b"authorization").is_some();
    let syntax = if in_header { Syntax::Field } else { Syntax::Prose };
    let is_padded_base64 = in_header && bytes.len() >= 8 && bytes.ends_with(b"=");
    (is_padded_base64 || is_secret(bytes, SecretKind::Token, syntax, false)).then_some(value)
}

/// `name = value` or `name: value`, where `at` is the operator.
fn assignment(text: &[u8], at: usize) -> Option<Value> {
    let operator_end = match text[at..] {
        [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => at + 2,
        [b':', b'*', b'*', b' ', ..] => at + 3,
        _ => at + 1,
    };
    let name_end = run_start(text, at, 8, |byte| b" \t\"'`\\]*".contains(&byte));
    let (name, kind) = name_before(text, name_end)?;
    let start = run_end(text, operator_end, |byte| byte == b' ' || byte == b'\t');
    let value = value::at(text, block_start(text, start).filter(|_| text[at] == b':').unwrap_or(start));
    let bytes = &text[value.span.clone()];

    let name_is_quoted = text[name_end..at].contains(&b'"');
    let is_json_number =
        name_is_quoted && !value.quoted && bytes.iter().all(|b| b"0123456789.eE+-".contains(b));
    let is_yaml_anchor = text[at] == b':' && matches!(text.get(start), Some(b'&' | b'*'));
    let is_type = text[at] == b':' && !value.quoted && text[value.span.end..].starts_with(b" = ");
    if is_json_number || is_yaml_anchor || is_type {
        return None;
    }
    let is_compound = name.iter().skip(1).any(|byte| b"_-.".contains(byte) || byte.is_ascii_uppercase());
    let is_capitals = !name.iter().any(u8::is_ascii_lowercase);
    let ends_line = matches!(text.get(value.span.end), None | Some(b'\r' | b'\n'));
    let syntax = match text[at] {
        b'=' if name_end == at && start == at + 1 => Syntax::Setting,
        b':' if is_capitals && name.contains(&b'_') && ends_line => Syntax::Setting,
        b':' if !is_compound && !name_is_quoted && !value.quoted => Syntax::Prose,
        _ => Syntax::Field,
    };
    // In an environment file `my_pass` and `a.b` are literals, though they would be code elsewhere.
    let literal = value.quoted || (syntax == Syntax::Setting && is_capitals && text[at] == b'=');
    is_secret(bytes, kind, syntax, literal).then_some(value)
}

/// Where the text of a YAML block begins, if its `|` or `>` is at `mark`.
fn block_start(text: &[u8], mark: usize) -> Option<usize> {
    let [b'|' | b'>', rest @ ..] = &text[mark..] else { return None };
    let line_end = run_end(rest, 0, |byte| b"+-\r".contains(&byte));
    rest[line_end..].starts_with(b"\n ").then(|| run_end(text, mark + line_end + 2, |byte| byte == b' '))
}
