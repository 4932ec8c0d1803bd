//! The JSON that clients write, in hook payloads and in transcripts.

use std::borrow::Cow;

use serde_json::Value;

/// The text of `json` as serde_json takes it, with U+FFFD for each broken character.
///
/// The clients are JavaScript programs. One that shortens a text may cut between the halves of an emoji, and
/// then writes the half that is left as `\ud83d`. serde_json would refuse the whole record for that.
pub fn well_formed(json: &[u8]) -> Cow<'_, str> {
    let escape_at = |json: &str, at| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut json = String::from_utf8_lossy(json);
    let mut at = 0;
    while let Some(distance) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += distance;
        match (escape_at(&json, at), escape_at(&json, at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 6,
            (Some(0xd800..0xe000), _) => json.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

/// The text of a value, or none if it is absent or of another type.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list, or none if it is absent or of another type.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_does_not_spoil_a_record() {
        let json = well_formed(br#"["a\ud83d", "\ude00b", "\ud83d\ude00", "\\ud83d"]"#);
        let texts: Vec<String> = serde_json::from_str(&json).unwrap();
        assert_eq!(texts, ["a\u{fffd}", "\u{fffd}b", "😀", "\\ud83d"]);
    }
}
