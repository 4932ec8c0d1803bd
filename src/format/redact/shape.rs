//! What a value looks like: random, a placeholder, a path, a piece of code.

use memchr::memmem;

use super::MARKER;

/// Words that follow `password:` in a schema, a type annotation or a design note.
#[rustfmt::skip]
const VOCABULARY: &[&str] = &[
    "aes256", "argon2", "argon2d", "argon2i", "argon2id", "base32", "base64", "bcrypt", "bool", "boolean",
    "bytes", "disabled", "ed25519", "empty", "enabled", "false", "hidden", "masked", "missing", "none",
    "null", "oauth2", "optional", "pass", "passwd", "password", "pbkdf2", "required", "scrypt", "secret",
    "sha-256", "sha-512", "sha256", "sha512", "string", "text", "todo", "token", "true", "undefined",
    "unset", "utf-16", "value",
];

/// Whether the kind of character changes too often for words: between letter and digit, or from a
/// small letter to a capital. Separators do not count, so `sha256_of_v2` reads as words.
pub fn is_random(value: &[u8]) -> bool {
    let changes = |pair: &&[u8]| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_digit() && b.is_ascii_alphabetic())
    };
    let count = value.windows(2).filter(changes).count();
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let least = if has_digit(value) || capitals * 3 > value.len() { 4 } else { 6 };
    count >= least && count * 7 >= value.len()
}

/// Whether it is an identifier of three words or more, in any case style, with at most two numbers among them.
pub fn reads_as_words(value: &[u8]) -> bool {
    let goes_on = |a: &u8, b: &u8| {
        (a.is_ascii_alphabetic() && b.is_ascii_lowercase()) || (a.is_ascii_digit() && b.is_ascii_digit())
    };
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let is_word = |part: &&[u8]| {
        let vowels = part.iter().filter(|byte| is_vowel(byte)).count();
        (3..=15).contains(&part.len()) && vowels > 0 && vowels * 6 >= part.len()
    };
    let parts = || value.chunk_by(goes_on).filter(|part| part[0].is_ascii_alphanumeric());
    let in_words: usize = parts().filter(is_word).map(<[u8]>::len).sum();
    let words = parts().filter(is_word).count();
    words >= 3
        && in_words >= words * 5
        && parts().filter(|part| part[0].is_ascii_digit()).count() <= 2
        && in_words * 100 >= parts().map(<[u8]>::len).sum::<usize>() * 80
        && value.iter().filter(|byte| is_vowel(byte)).count() * 100 >= in_words * 30
}

pub fn has_digit(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit)
}

/// Of any alphabet.
pub fn has_letter(value: &[u8]) -> bool {
    value.utf8_chunks().any(|chunk| chunk.valid().contains(char::is_alphabetic))
}

pub fn is_uuid(value: &[u8]) -> bool {
    value.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
        && value.iter().all(|&byte| byte == b'-' || byte.is_ascii_hexdigit())
}

/// A number with a unit, or a date: `12-character`, `2027-02-03T09:15Z`.
pub fn is_quantity(value: &[u8]) -> bool {
    let digits = super::run_end(value, 0, |byte| byte.is_ascii_digit());
    let is_date = || value.iter().all(|byte| b"0123456789-:.+TZ".contains(byte));
    digits > 0 && value.get(digits) == Some(&b'-') && (!is_random(value) || is_date())
}

/// A commit's id, whole or abbreviated.
pub fn is_commit(value: &[u8]) -> bool {
    matches!(value.len(), 7..=12 | 40 | 64) && value.iter().all(u8::is_ascii_hexdigit)
}

/// Something that stands for a secret: a variable, a template's blank, a mask, a type's name.
pub fn is_placeholder(value: &[u8]) -> bool {
    let lower = String::from_utf8_lossy(value).to_ascii_lowercase();
    let holds = |part: &str| lower.contains(part);
    let is_variable = |name: &[u8]| {
        name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (!has_digit(name) || !name.iter().any(u8::is_ascii_lowercase))
    };
    let is_template = ["${", "{{", "#{", "...", "…", "***", "$env:"].into_iter().any(holds);
    match value {
        _ if is_template || value == MARKER => true,
        // A generated password may hold any punctuation.
        _ if value.len() >= 16 && is_random(value) => false,
        [] | [b'<' | b'{' | b'[' | b'(', ..] | [b'%', .., b'%'] | [b'%', b'(', ..] | [b'%', _] => true,
        [b'$', name @ ..] if is_variable(name) => true,
        _ => {
            VOCABULARY.contains(&lower.as_str())
                || lower.chars().all(|c| "x0*.-_#?".contains(c))
                || ["$(", "your", "xxxx", "00000000", "example", "placeholder", "redacted"]
                    .into_iter()
                    .any(holds)
        }
    }
}

/// A file's path or a URL. Base64 has slashes too, but never dots, and its parts are not words.
pub fn is_location(value: &[u8]) -> bool {
    let anchored =
        matches!(value, [b'~' | b'.', b'/', ..] | [b'.', b'.', b'/', ..] | [_, b':', b'\\' | b'/', ..]);
    let plain = value.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"/._-:@$#".contains(&byte));
    let extension = value.rsplit(|&byte| byte == b'.').next().filter(|last| last.len() < value.len());
    let names_file = extension.is_some_and(|last| {
        let name = last.split(|&byte| byte == b':').next().unwrap_or(last);
        (1..=5).contains(&name.len()) && name.iter().all(u8::is_ascii_lowercase)
    });
    let in_folder = value.contains(&b'/') && (!is_random(value) || !value.iter().any(u8::is_ascii_uppercase));
    anchored || memmem::find(value, b"://").is_some() || (plain && (names_file || in_folder))
}

/// An expression that yields the secret: `args.token`, `read_key()`, `Option<String>`, `DB_PASSWORD`.
pub fn is_code(value: &[u8]) -> bool {
    let value = &value[super::run_end(value, 0, |byte| b"&*!@:".contains(&byte))..];
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:$".contains(&byte);
    let name = &value[..super::run_end(value, 0, is_name)];
    if value.starts_with(b"/^") || memmem::find(name, b"::").is_some() {
        return true;
    }
    if name.first().is_none_or(u8::is_ascii_digit) || is_random(name) {
        return false;
    }
    match &value[name.len()..] {
        [b'(' | b'[' | b'<' | b'{', ..] | [b'!', b'(' | b'[', ..] | [b'-', b'>', ..] | [b'?', b'.', ..] => {
            true
        }
        [] | [b'?' | b'!'] => {
            let mut parts = name.split(|byte| b"_.:".contains(byte));
            parts.clone().count() > 1
                && parts.all(|part| {
                    part.iter().filter(|byte| byte.is_ascii_digit()).count() < 2 || is_placeholder(part)
                })
        }
        _ => false,
    }
}
