//! Values given to a name that promises a secret: `DB_PASSWORD=…`, `"apiKey": "…"`, `--token …`.
//!
//! The more a line looks like configuration, the less its value must look like a secret.

use memchr::{memchr2_iter, memmem};

use super::value::{self, Value};
use super::{Secret, run_end, run_start, shape};

const LONGEST_NAME: usize = 64;

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "secret", "_pass", "_pwd", "_pw"];

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "token", "apikey", "api_key", "access_key", "account_key", "app_key", "auth_key", "client_key",
    "encryption_key", "license_key", "master_key", "private_key", "secret_key", "service_key",
    "signing_key", "subscription_key", "key_base", "key_data", "_auth", "_authorization", "credential",
    "credentials", "_sig", "_amz_signature",
];

/// Words that may follow the telling one, as in `API_KEY_PROD`.
const QUALIFIERS: &[&str] =
    &["_dev", "_live", "_new", "_old", "_prod", "_production", "_staging", "_test", "_value"];

/// Words that make a key or a token an identifier, not a credential.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "cache_", "continuation_", "foreign_", "idempotency_", "next_", "page_", "partition_", "primary_",
    "pub_", "public_", "publishable_", "sort_",
];

#[derive(Clone, Copy, PartialEq)]
enum Promise {
    /// Chosen by a person, so it may be a plain word.
    Password,
    /// Made by a machine, so it is long.
    Token,
    /// `SOMETHING_KEY`, which is a credential only when its value is plainly random.
    Key,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// `NAME=value`, `--name=value`: the value is a literal.
    Setting,
    /// `some_name: value`, `name = value`: a literal, or code.
    Field,
    /// `the token: value`, `the password is value`: perhaps only a sentence.
    Prose,
}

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
    for flag in [" -u ", " --user "] {
        scan(&mut places(flag), "password", &|at| login(text, at + flag.len()));
    }
    scan(&mut memchr2_iter(b'=', b':', text), "assignment", &|at| assignment(text, at));
    scan(&mut places(" --"), "assignment", &|at| flag(text, at + 3));
    for verb in [" is ", "：", "是"] {
        scan(&mut places(verb), "assignment", &|at| sentence(text, at, at + verb.len()));
    }
}

/// `Authorization: Bearer value`.
fn header(text: &[u8], scheme: usize, start: usize) -> Option<Value> {
    let value = value::at(text, start);
    let bytes = &text[value.span.clone()];
    let before = text[scheme.saturating_sub(20)..start].to_ascii_lowercase();
    let in_header = memmem::find(&before, b"authorization").is_some();
    let syntax = if in_header { Syntax::Field } else { Syntax::Prose };
    let is_padded_base64 = in_header && bytes.len() >= 8 && bytes.ends_with(b"=");
    (is_padded_base64 || is_secret(bytes, Promise::Token, syntax, false)).then_some(value)
}

/// curl's `-u user:password`. Docker's `-u` has the same form, with a group after the colon.
fn login(text: &[u8], start: usize) -> Option<Value> {
    let line = &text[run_start(text, start, 400, |byte| byte != b'\n')..start];
    let mut value = value::at(text, start);
    value.span.start += memchr::memchr(b':', &text[value.span.clone()])? + 1;
    let password = &text[value.span.clone()];
    let in_curl = memmem::find(line, b"curl ").is_some() || line.trim_ascii().starts_with(b"-");
    (in_curl && shape::has_letter(password) && !shape::is_placeholder(password)).then_some(value)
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
    let (name, promise) = name_before(text, name_end).or_else(|| typed_name(text, at))?;
    let start = run_end(text, operator_end, |byte| byte == b' ' || byte == b'\t');
    let value = value::at(text, start);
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
    is_secret(bytes, promise, syntax, literal).then_some(value)
}

/// `--name value`, where `start` follows the dashes.
fn flag(text: &[u8], start: usize) -> Option<Value> {
    let name_end = run_end(text, start, is_name_byte);
    let promise = promise(&text[start..name_end]).filter(|_| text.get(name_end) == Some(&b' '))?;
    let value = value::at(text, name_end + 1);
    let bytes = &text[value.span.clone()];
    (!bytes.starts_with(b"-") && is_secret(bytes, promise, Syntax::Field, value.quoted)).then_some(value)
}

/// `the password is value`, in English or Chinese.
fn sentence(text: &[u8], verb: usize, verb_end: usize) -> Option<Value> {
    let chinese = [("密码", Promise::Password), ("密钥", Promise::Token), ("令牌", Promise::Token)];
    let promise = match chinese.iter().find(|(word, _)| text[..verb].ends_with(word.as_bytes())) {
        Some(&(_, promise)) => promise,
        None => name_before(text, verb)?.1,
    };
    let value = value::at(text, run_end(text, verb_end, |byte| byte == b' '));
    is_secret(&text[value.span.clone()], promise, Syntax::Prose, false).then_some(value)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

fn name_before(text: &[u8], end: usize) -> Option<(&[u8], Promise)> {
    let mut start = run_start(text, end, LONGEST_NAME, is_name_byte);
    if start > 0 && start < end && text[start - 1] == b'\\' {
        start += 1;
    }
    if text[start..end].eq_ignore_ascii_case(b"key") && text[..start].ends_with(b" ") {
        start = run_start(text, start - 1, LONGEST_NAME, is_name_byte);
    }
    let name = &text[start..end];
    Some((name, promise(name)?))
}

/// The name in `api_key: str = '…'` or `TOKEN: &str = "…"`, where `at` is the equals sign.
fn typed_name(text: &[u8], at: usize) -> Option<(&[u8], Promise)> {
    let type_end = text[..at]
        .strip_suffix(b" ")
        .filter(|_| text[at..].starts_with(b"= \"") || text[at..].starts_with(b"= '"))?
        .len();
    let type_start = run_start(text, type_end, LONGEST_NAME, |byte| byte > b' ');
    name_before(text, text[..type_start].strip_suffix(b": ")?.len())
}

fn promise(name: &[u8]) -> Option<Promise> {
    let words = snake_case(name);
    let words = words.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let words = QUALIFIERS.iter().find_map(|last| words.strip_suffix(last)).unwrap_or(words);
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| words.ends_with(ending));
    let promise = if words == "_pass" {
        return None;
    } else if ends_with_any(PASSWORDS) {
        return Some(Promise::Password);
    } else if ends_with_any(TOKENS) {
        Promise::Token
    } else if name.ends_with(b"_KEY") {
        Promise::Key
    } else {
        return None;
    };
    (!HARMLESS.iter().any(|word| words.contains(word))).then_some(promise)
}

/// `apiKey`, `API-KEY` and `API key` all become `_api_key`.
fn snake_case(name: &[u8]) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut previous = b'a';
    if name.first().is_some_and(|byte| !byte.is_ascii_uppercase()) {
        words.push('_');
    }
    for &byte in name {
        if byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            words.push('_');
        }
        words.push(if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase().into() } else { '_' });
        previous = byte;
    }
    words
}

fn is_secret(value: &[u8], promise: Promise, syntax: Syntax, literal: bool) -> bool {
    if value.len() < 4 || shape::is_placeholder(value) || shape::is_location(value) {
        return false;
    }
    if value.contains(&b' ') {
        return promise == Promise::Password && syntax == Syntax::Setting && literal;
    }
    if shape::is_code(value) && (!literal || value.ends_with(b"(") || value.ends_with(b"[")) {
        return false;
    }
    if syntax == Syntax::Prose && (shape::is_commit(value) || shape::is_uuid(value)) {
        return false;
    }
    let is_ascii = value.is_ascii();
    let is_quantity = shape::is_quantity(value);
    let has_symbol = value[..value.len() - 1].iter().any(|byte| b"!@#$%^&".contains(byte));
    let is_mixed = shape::has_letter(value) && (shape::has_digit(value) || has_symbol) && !is_quantity;
    let is_random = shape::is_random(value) && !is_quantity;
    match (promise, syntax) {
        (Promise::Password, Syntax::Setting) => true,
        (Promise::Password, Syntax::Field) if literal && is_ascii => value.len() >= 6,
        (Promise::Password, _) => value.len() >= 6 && (is_mixed || is_random),
        (Promise::Token, Syntax::Setting) if literal => value.len() >= 16 || (value.len() >= 8 && is_mixed),
        (Promise::Token, Syntax::Prose) => value.len() >= 12 && is_random,
        (Promise::Token, _) => (value.len() >= 12 && is_mixed) || (value.len() >= 8 && is_random),
        (Promise::Key, _) => value.len() >= 20 && is_random && !shape::is_uuid(value),
    }
}
