//! Mends the slips that a model makes when it writes JSON by hand.

/// The text without comment lines, a code fence or trailing commas, and with stray quotes escaped.
///
/// Lines keep their numbers. It relies on one field to a line, as rosters are written.
pub fn json(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut previous: Option<usize> = None;
    let mut started = false;
    for line in text.lines().map(str::trim) {
        started |= line.starts_with('{');
        if !started || line.is_empty() || line.starts_with("//") || line.starts_with("```") {
            lines.push(String::new());
            continue;
        }
        if line.starts_with(['}', ']'])
            && let Some(before) = previous.and_then(|index| lines.get_mut(index))
            && before.ends_with(',')
        {
            before.pop();
        }
        previous = Some(lines.len());
        lines.push(with_quotes_escaped(line).unwrap_or_else(|| line.to_owned()));
    }
    lines.join("\n")
}

/// `"scope": "the "new" cart",` with its value made a valid string.
fn with_quotes_escaped(line: &str) -> Option<String> {
    let field = line.strip_suffix(',').unwrap_or(line);
    if serde_json::from_str::<serde::de::IgnoredAny>(&format!("{{{field}}}")).is_ok() {
        return None;
    }
    let (key, value) = field.strip_prefix('"')?.split_once("\":")?;
    let value = value.trim().strip_prefix('"')?.strip_suffix('"')?;
    // A value that holds another key is two fields, and escaping would swallow the second.
    if key.contains('"') || value.contains("\": ") || value.contains("\":\"") {
        return None;
    }
    let value = serde_json::Value::from(value.replace("\\\"", "\""));
    Some(format!("\"{key}\": {value}{}", &line[field.len()..]))
}
