//! Values that follow a telling name with no `=` or `:` right between them: in an option, a call, markup,
//! SQL or a sentence, in many languages.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::names::{SecretKind, Syntax, is_name_byte, is_secret, name_before};
use super::value::{self, Value};
use super::{Secret, run_end, run_start, shape};

/// Every telling name holds one of these.
const STEMS: &[&str] = &["pass", "secret", "token", "key", "pw", "psk", "auth", "credential"];

/// Phrases that announce a password. The first letter of one that is not ASCII is left out where it has a case.
#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "identified by", "login with password", "passwort", "kennwort", "mot de passe", "contraseña", "senha",
    "wachtwoord", "hasło", "heslo", "lösenord", "passord", "adgangskode", "salasana", "jelszó", "parola", "ifre",
    "kata sandi", "mật khẩu", "ароль", "ароля", "ωδικός", "סיסמה", "كلمة المرور", "رمز عبور", "पासवर्ड", "รหัสผ่าน",
    "密码", "密碼", "口令", "パスワード", "비밀번호", "암호", "패스워드", "비번",
];

/// The same for a token or a key.
const TOKEN_PHRASES: &[&str] = &["密钥", "令牌", "トークン", "토큰", "окен", "ключ"];

/// What stands between a name in code and its literal value. A blank may be any run of white space.
#[rustfmt::skip]
const CODE_GLUE: &[&str] = &["(", ",", "||", "??", "?:", "or", ".unwrap_or(", ".unwrap_or_else(|_|", ".orElse(", "default="];

/// The functions whose argument says which secret is meant, and is not the secret.
const LOOKUPS: &[&str] = &["get", "read", "load", "find", "fetch", "has", "is", "delete", "parse"];

/// How far a value may stand from its name, in bytes.
const REACH: usize = 48;

/// Making a finder costs more than using it on a line.
static FINDERS: LazyLock<[Vec<Finder>; 3]> =
    LazyLock::new(|| [STEMS, PHRASES, TOKEN_PHRASES].map(|words| words.iter().map(Finder::new).collect()));

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let lower = text.to_ascii_lowercase();
    let mut keep = |rule, value: Option<Value>| {
        let span = value?.whole(text);
        let end = span.end;
        secrets.push(Secret { span, rule });
        Some(end)
    };
    let [stems, passwords, tokens] = &*FINDERS;
    for stem in stems {
        let mut end = 0;
        for at in stem.find_iter(&lower) {
            if at >= end {
                end = run_end(text, at, is_name_byte);
                end = keep("assignment", after_name(text, end)).unwrap_or(end);
            }
        }
    }
    for (phrases, kind) in [(passwords, SecretKind::Password), (tokens, SecretKind::Token)] {
        for finder in phrases {
            let (phrase, mut end) = (finder.needle(), 0);
            for at in finder.find_iter(&lower).filter(|&at| starts_word(text, at, phrase)) {
                if at >= end {
                    end = keep("assignment", in_sentence(text, at + phrase.len(), kind)).unwrap_or(at);
                }
            }
        }
    }
    let mut end = 0;
    for at in memmem::find_iter(&lower, "cookie").map(|at| at + "cookie".len()) {
        if at >= end && matches!(text[at..], [b':', ..] | [b' ', b'"' | b'\'', ..] | [b'"', b':', ..]) {
            end = cookies(text, at, secrets);
        }
    }
}

fn starts_word(text: &[u8], at: usize, phrase: &[u8]) -> bool {
    at == 0 || !text[at - 1].is_ascii_alphabetic() || !phrase[0].is_ascii()
}

/// The secret that the name ending at `end` announces.
fn after_name(text: &[u8], end: usize) -> Option<Value> {
    let is_option = |name: &[u8]| name.starts_with(b"-");
    let (name, kind) = name_before(text, end).or_else(|| {
        let name = &text[run_start(text, end, 8, is_name_byte)..end];
        matches!(name, b"-pass" | b"--pass").then_some((name, SecretKind::Password))
    })?;
    let judged = |start, syntax| {
        let value = value::at(text, start);
        is_secret(&text[value.span.clone()], kind, syntax, value.quoted).then_some(value)
    };
    if is_option(name) {
        let start = text.len().min(end + 1);
        let value = judged(start, Syntax::Field).filter(|_| text[end] == b' ')?;
        let bytes = &text[value.span.clone()];
        let is_spec =
            [&b"-"[..], b"id=", b"type=", b"pass:", b"env:", b"file:"].iter().any(|it| bytes.starts_with(it));
        return (!is_spec).then_some(value);
    }
    if text.get(end) == Some(&b'>') && text[..end - name.len()].ends_with(b"<") {
        return judged(end + 1, Syntax::Field).filter(|value| text[value.span.end..].starts_with(b"</"));
    }
    if let Some(start) = value_field(text, end).or_else(|| typed_literal(text, end)) {
        return judged(start, Syntax::Field);
    }
    if let Some(start) = literal_in_code(text, end) {
        let verb = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name).to_ascii_lowercase();
        let looks_up = text[end] == b'(' && LOOKUPS.iter().any(|it| verb.starts_with(it.as_bytes()));
        let value = value::at(text, start);
        return (!looks_up && is_secret(&text[value.span.clone()], kind, Syntax::Prose, false))
            .then_some(value);
    }
    // A bare `secret` is as often followed by its name, as in `kubectl get secret db-v2`.
    let is_named = name.eq_ignore_ascii_case(b"secret") && !text[end..].starts_with(b" is ");
    let kind = if is_named { SecretKind::Token } else { kind };
    match &text[end..] {
        [b' ', b'f', b'o', b'r', b' ', ..] => in_sentence(text, end, kind),
        [b' ' | b'\t' | 0x80.., ..] => next_word(text, end, kind),
        _ => None,
    }
}

/// Where the value starts in `name: DB_PASSWORD` ⏎ `value: …`, or `key="Password" value="…"`.
fn value_field(text: &[u8], name_end: usize) -> Option<usize> {
    let field = skip(text, name_end, b" \t\r\n\"',\\");
    let word = text.get(field..field + 5).filter(|word| word.eq_ignore_ascii_case(b"value"))?;
    let operator = skip(text, field + word.len(), b" \"\\");
    matches!(text.get(operator), Some(b':' | b'=')).then(|| skip(text, operator + 1, b" "))
}

/// Where the literal starts in `TOKEN: &str = "…"` or `var token string = "…"`.
fn typed_literal(text: &[u8], name_end: usize) -> Option<usize> {
    let near = &text[..text.len().min(name_end + REACH)];
    let type_start = skip(near, name_end, b":? ");
    let type_end = run_end(near, type_start, |byte| byte > b' ' && !b",;=".contains(&byte));
    let assigns = matches!(near[type_end..], [b' ', b'=', b' ', b'"' | b'\'' | b'`', ..]);
    (assigns && name_end < type_start && type_start < type_end).then_some(type_end + 3)
}

/// Where the literal starts in `setPassword("…")`, `getenv("PASSWORD", "…")` or `env.SECRET || '…'`.
fn literal_in_code(text: &[u8], name_end: usize) -> Option<usize> {
    let glue = skip(text, name_end, b"\"'\\]) ");
    let is_quoted = matches!(text.get(name_end), Some(b'"' | b'\'' | b'\\'));
    let found =
        CODE_GLUE.iter().find(|it| text[glue..].starts_with(it.as_bytes()) && (**it != "," || is_quoted))?;
    let start = skip(text, glue + found.len(), b" ");
    let start = if text[start..].starts_with(b"default=") { start + "default=".len() } else { start };
    value::at(text, start).quoted.then_some(start)
}

/// The word right after a phrase, or else the one after a colon or a verb a few words on.
fn in_sentence(text: &[u8], phrase_end: usize, kind: SecretKind) -> Option<Value> {
    let near = &text[..text.len().min(phrase_end + REACH)];
    let clause = &near[..run_end(near, phrase_end, |byte| !b"\n.,;(".contains(&byte))];
    let link = [":", "：", "=", " is ", "是", "は"]
        .iter()
        .filter_map(|link| memmem::find(&clause[phrase_end..], link.as_bytes()));
    let later = link.min().and_then(|link| next_word(text, phrase_end + link, kind));
    later.or_else(|| next_word(text, phrase_end, kind))
}

/// The word at `at`, past punctuation, a verb such as `is`, and the particles that Asian languages attach.
fn next_word(text: &[u8], at: usize, kind: SecretKind) -> Option<Value> {
    let near = &text[..text.len().min(at + REACH)];
    let mut start = run_end(near, at, |byte| b" \t:=*".contains(&byte));
    for _ in 0..2 {
        let verbs = ["is ", "is: ", "to ", "now ", "ist ", "lautet ", "est ", "es ", "é ", "è ", "— "];
        start +=
            verbs.iter().find(|verb| near[start..].starts_with(verb.as_bytes())).map_or(0, |verb| verb.len());
    }
    let is_korean_word = start > at && value::hangul_length(&near[start..]) > 0;
    if near.get(start).is_some_and(|&byte| byte >= 0xe0) && !is_korean_word {
        let particles = run_end(near, start, |byte| !byte.is_ascii());
        if particles - start > 12 {
            return None;
        }
        start = run_end(near, particles, |byte| b" :=".contains(&byte));
    }
    let value = value::at(text, start);
    let bytes = &text[value.span.clone()];
    // SQL quotes a password, and often takes a plain word for one.
    let in_sql = text[..at].ends_with(b"PASSWORD") || text[..at].ends_with(b" BY");
    let syntax = if in_sql && value.quoted { Syntax::Field } else { Syntax::Prose };
    let is_setting = bytes.first().is_some_and(|byte| b"-+(".contains(byte))
        || (bytes.contains(&b'=') && !bytes.ends_with(b"="));
    (!is_setting && is_secret(bytes, kind, syntax, in_sql && value.quoted)).then_some(value)
}

/// Finds the values in `Cookie: a=…; b=…` that could log someone in. Returns where the header ends.
fn cookies(text: &[u8], header_end: usize, secrets: &mut Vec<Secret>) -> usize {
    let mut at = skip(text, header_end, b":\"' ");
    loop {
        let name_end = run_end(text, at, is_name_byte);
        if name_end == at || text.get(name_end) != Some(&b'=') {
            return name_end;
        }
        let span = name_end + 1..run_end(text, name_end + 1, |byte| {
            byte.is_ascii_alphanumeric() || b"%+-./:=_~!@".contains(&byte)
        });
        let value = &text[span.clone()];
        at = skip(text, span.end, b"; ");
        if value.len() >= 8
            && shape::has_digit(value)
            && shape::has_letter(value)
            && !shape::is_placeholder(value)
        {
            let is_attribute = text[..name_end].ends_with(b"omain") || value.starts_with(b"/");
            secrets.extend((!is_attribute).then_some(Secret { span, rule: "cookie" }));
        }
    }
}

fn skip(text: &[u8], at: usize, bytes: &[u8]) -> usize {
    run_end(&text[..text.len().min(at + REACH)], at, |byte| bytes.contains(&byte))
}
