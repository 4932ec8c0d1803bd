//! What the sieves have in common.

use crate::format::needle::STAND_IN;
use crate::format::{Action, Kind, PathKind, ZonePath};

/// The path that a file stands for: a side of a conflict is a copy of the file in dispute.
pub fn original(path: &str) -> &str {
    match path.strip_prefix(PathKind::CONFLICTS).and_then(|rest| rest.strip_prefix('/')) {
        Some(rest) => rest.splitn(3, '/').nth(2).unwrap_or_default(),
        None => path,
    }
}

/// A commit's message without its words, which may quote what it brought, or the moves of what is `gone`.
pub fn blank(message: &[u8], is_gone: impl Fn(&ZonePath) -> bool) -> Vec<u8> {
    let mut action = Action::parse(&String::from_utf8_lossy(message));
    if action.kind == Kind::Other {
        return format!("{STAND_IN}\n").into_bytes();
    }
    action.moved.retain(|(from, to)| !is_gone(from) && !is_gone(to));
    Action { summary: STAND_IN.into(), body: String::new(), ..action }.message().into_bytes()
}
