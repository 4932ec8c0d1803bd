//! Long random strings with no prefix and no name to tell them by. Hashes, ids, paths and encoded data are spared.

use memchr::memmem;

use super::{Secret, run_end, run_start};

/// Ids of requests and tool calls are shorter. Whatever is longer is data.
const LENGTHS: std::ops::RangeInclusive<usize> = 32..=256;

/// Base64 has slashes too, but seldom this many characters without a capital beside one.
const SHORTEST_FOLDER: usize = 6;

/// A string that is given one of these names is no secret.
const IDS: [&[u8]; 7] = [b"_id", b"-id", b" id", b"\"id", b"Id", b"ID", b"branch"];

/// The widths at which certificates and mail wrap base64.
const WRAPS: [usize; 2] = [64, 76];

/// Words that, shortly before a string or at its start, say that it is public.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "sha1", "sha256", "sha384", "sha512", "sha-", "md5", "blake", "h1:", "hash", "checksum", "digest", "integrity",
    "fingerprint", "etag", "nonce", "signature", "cursor", "base64", "public", "pubkey", "publishable", "pk_", "ssh-",
    "ecdsa-", "address", "page", "next", "idempotency",
];

pub fn find(text: &[u8], secrets: &mut Vec<Secret>) {
    let mut at = 0;
    while at < text.len() {
        // The letter of an escape, as in JSON's `\n`, is no part of what follows it.
        let start = at + usize::from(text[..at].ends_with(b"\\") && b"nrt".contains(&text[at]));
        let end = run_end(text, start, belongs);
        if LENGTHS.contains(&(end - start)) && is_random(&text[start..end]) && !is_public(text, start, end) {
            let padded = run_end(&text[..text.len().min(end + 2)], end, |byte| byte == b'=');
            secrets.push(Secret { span: start..padded, rule: "random-string" });
        }
        at = end + 1;
    }
}

fn belongs(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte)
}

/// In random letters and digits the kind of character changes about six times in ten, and few
/// lie in a run of small letters. Hexadecimal has too few letters, and names have too many runs.
fn is_random(word: &[u8]) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let runs = || word.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_ascii_alphanumeric());
    let in_words: usize =
        runs().filter(|run| run.len() >= 3 && run[0].is_ascii_lowercase()).map(<[u8]>::len).sum();
    let beyond_hex =
        |letters: std::ops::RangeInclusive<u8>| word.iter().filter(|byte| letters.contains(byte)).count();
    let separators = word.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    runs().count() * 100 >= word.len() * 43
        && in_words * 100 < word.len() * 42
        && separators * 8 <= word.len()
        && beyond_hex(b'g'..=b'z').min(beyond_hex(b'G'..=b'Z')) * 10 >= word.len()
}

fn is_public(text: &[u8], start: usize, end: usize) -> bool {
    let word = &text[start..end];
    let line = run_start(text, start, 28, |byte| byte != b'\n');
    let label = text[line..start + 8].to_ascii_lowercase();
    let in_url =
        memmem::find(&text[run_start(text, start, 400, |byte| byte > b' ')..start], b"://").is_some();
    let is_file = text.get(end) == Some(&b'.') && text.get(end + 1).is_some_and(u8::is_ascii_lowercase);
    let name = &text[line..run_start(text, start, 6, |byte| b" \t\"'`:=\\".contains(&byte)).max(line)];
    let is_id = IDS.iter().any(|it| name.ends_with(it)) || name == b"id";
    let is_content_id = word.len() == 46 && word.starts_with(b"Qm");
    PUBLIC.iter().any(|public| memmem::find(&label, public.as_bytes()).is_some())
        || in_url
        || is_file
        || is_id
        || is_content_id
        || is_path_of_id(word)
        || is_wrapped(text, start, end)
}

/// Whether only the folders around it make an id long enough for a secret.
fn is_path_of_id(word: &[u8]) -> bool {
    let names = || word.split(|&byte| byte == b'/');
    let plain = |name: &[u8]| (!name.iter().any(u8::is_ascii_uppercase)).then_some(name.len() + 1);
    let ends: [usize; 2] = [names().map_while(plain).sum(), names().rev().map_while(plain).sum()];
    let folders: usize = ends.into_iter().filter(|&length| length > SHORTEST_FOLDER).sum();
    word.len() < folders + LENGTHS.start()
}

/// Whether this is one line of a block of base64.
fn is_wrapped(text: &[u8], start: usize, end: usize) -> bool {
    let is_break = |byte: u8| b"\r\n \t".contains(&byte);
    let (above, below) = (run_start(text, start, 16, is_break), run_end(text, end, is_break));
    let follows =
        text[above..start].contains(&b'\n') && WRAPS.contains(&(above - run_start(text, above, 80, belongs)));
    let goes_on = text[end..below].contains(&b'\n') && run_end(text, below, belongs) - below >= 4;
    follows
        || (WRAPS.contains(&(end - start)) && goes_on && (start == 0 || text[above..start].contains(&b'\n')))
}
