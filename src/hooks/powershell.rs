//! Reading a PowerShell line with the parser for POSIX shells.

/// A POSIX line in which every simple command stands at the same bytes as in `line`.
///
/// Text is blanked out, and what may come before a command, such as `&`, `=` or `{`, becomes a line break.
pub fn as_posix(line: &str) -> String {
    let mut posix = String::with_capacity(line.len());
    while posix.len() < line.len() {
        let (before, rest) = line.split_at(posix.len());
        let starts_word =
            before.is_empty() || before.ends_with(|c: char| c.is_whitespace() || "(;|&={".contains(c));
        let through =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let piece = match rest.as_bytes() {
            [b'@', b'\'', b'\r' | b'\n', ..] => blank_word(through(2, "\n'@")),
            [b'@', b'"', b'\r' | b'\n', ..] => blank_word(through(2, "\n\"@")),
            [b'\'', ..] => quoted(&rest[..through(1, "'")]),
            [b'"', ..] => quoted(&rest[..double_quoted_length(rest)]),
            [b'<', b'#', ..] => " ".repeat(through(2, "#>")),
            [b'#', ..] if starts_word => " ".repeat(rest.find('\n').unwrap_or(rest.len())),
            [b'`', b'\r', b'\n', ..] => " ".repeat(3),
            [b'`', b'\n', ..] => " ".repeat(2),
            [b'`', next, ..] if next.is_ascii() => blank_word(2),
            [b'>', b'&', ..] => "  ".into(),
            [b'&' | b'|' | b';' | b'{' | b'}' | b'(' | b')', ..] => "\n".into(),
            [b'=', ..] if starts_word || last_word(before).starts_with('$') => "\n".into(),
            [b'\\', ..] => "/".into(),
            [b'\r', ..] => " ".into(),
            [b'$' | b'<' | b'>' | b'`' | b'[' | b']' | b'!', ..] => blank_word(1),
            _ if starts_word && let Some(length) = keyword_length(rest) => " ".repeat(length),
            _ => rest.chars().take(1).collect(),
        };
        posix.push_str(&piece);
    }
    posix
}

fn blank_word(length: usize) -> String {
    "_".repeat(length)
}

/// A quoted string may be the program's path, so its letters and separators stay.
fn quoted(text: &str) -> String {
    let plain = |byte: u8| match byte {
        b'\\' | b'/' => '/',
        b'.' | b'-' => char::from(byte),
        _ if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '_',
    };
    match text.as_bytes() {
        [_, inside @ .., _] => format!("'{}'", String::from_iter(inside.iter().copied().map(plain))),
        _ => blank_word(text.len()),
    }
}

fn double_quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return at + 1;
        }
        is_escaped = byte == b'`' && !is_escaped;
    }
    text.len()
}

fn last_word(text: &str) -> &str {
    text.rsplit(|c: char| c.is_whitespace() || "(;|&={".contains(c)).next().unwrap_or_default()
}

/// The words that would open a compound command in a POSIX shell.
fn keyword_length(text: &str) -> Option<usize> {
    let keywords = ["if", "else", "for", "while", "until", "do", "function", "select"];
    let is_whole = |keyword: &&str| {
        text.strip_prefix(keyword)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\r', '\n', '(', '{']))
    };
    keywords.into_iter().find(is_whole).map(str::len)
}
