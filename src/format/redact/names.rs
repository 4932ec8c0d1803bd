//! Which names promise a secret, and which values keep that promise.

use super::{run_start, shape};

const LONGEST_NAME: usize = 64;

#[rustfmt::skip]
const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "_pass", "_pwd", "_pw", "_psk", "keypass",
    "storepass", "requirepass", "sshpass", "masterauth", "bindpw", "rootpw", "rediscli_auth",
];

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

/// Settings that name where a secret is kept.
const REFERENCES: &[&str] = &["existing_", "pull_secret", "tls_secret"];

#[derive(Clone, Copy, PartialEq)]
pub enum SecretKind {
    /// Chosen by a person, so it may be a plain word.
    Password,
    /// Made by a machine, so it is long.
    Token,
    /// `SOMETHING_KEY`, which is a credential only when its value is plainly random.
    Key,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    /// `NAME=value`, `--name=value`: the value is a literal.
    Setting,
    /// `some_name: value`, `name = value`: a literal, or code.
    Field,
    /// `the token: value`, `the password is value`: perhaps only a sentence.
    Prose,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// The telling name that ends at `end`, if there is one.
pub fn name_before(text: &[u8], end: usize) -> Option<(&[u8], SecretKind)> {
    let mut start = run_start(text, end, LONGEST_NAME, is_name_byte);
    if start > 0 && start < end && text[start - 1] == b'\\' {
        start += 1;
    }
    if text[start..end].eq_ignore_ascii_case(b"key") && text[..start].ends_with(b" ") {
        start = run_start(text, start - 1, LONGEST_NAME, is_name_byte);
    }
    let name = &text[start..end];
    Some((name, kind_of(name)?))
}

pub fn kind_of(name: &[u8]) -> Option<SecretKind> {
    let words = snake_case(name);
    let words = words.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let words = QUALIFIERS.iter().find_map(|last| words.strip_suffix(last)).unwrap_or(words);
    let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| words.ends_with(ending));
    let kind = if words == "_pass" || REFERENCES.iter().any(|word| words.contains(word)) {
        return None;
    } else if ends_with_any(PASSWORDS) {
        return Some(SecretKind::Password);
    } else if ends_with_any(TOKENS) {
        SecretKind::Token
    } else if name.ends_with(b"_KEY") {
        SecretKind::Key
    } else {
        return None;
    };
    (!HARMLESS.iter().any(|word| words.contains(word))).then_some(kind)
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

/// The more a line looks like configuration, the less its value must look like a secret.
pub fn is_secret(value: &[u8], kind: SecretKind, syntax: Syntax, literal: bool) -> bool {
    if value.len() < 4 || shape::is_placeholder(value) || shape::is_location(value) {
        return false;
    }
    if value.contains(&b' ') {
        return kind == SecretKind::Password && syntax == Syntax::Setting && literal;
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
    match (kind, syntax) {
        (SecretKind::Password, Syntax::Setting) => true,
        (SecretKind::Password, Syntax::Field) if literal && is_ascii => value.len() >= 6,
        (SecretKind::Password, _) => value.len() >= 6 && (is_mixed || is_random),
        (SecretKind::Token, Syntax::Setting) if literal => {
            value.len() >= 16 || (value.len() >= 8 && is_mixed)
        }
        (SecretKind::Token, Syntax::Prose) => value.len() >= 12 && is_random,
        (SecretKind::Token, _) => (value.len() >= 12 && is_mixed) || (value.len() >= 8 && is_random),
        (SecretKind::Key, _) => value.len() >= 20 && is_random && !shape::is_uuid(value),
    }
}
