//! How people and sessions are named.

/// The name in a git identity.
pub fn name(person: &str) -> &str {
    person.rsplit_once(" <").map_or(person, |(name, _)| name)
}

/// `session 3f2a9c1b`. Only a random UUID can do with the start of its id.
pub fn session(id: &str) -> String {
    format!("session {}", crate::format::SessionDir::shorten(id))
}
