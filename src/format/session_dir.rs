//! Where a session's files are, in the record and on the branch.

use super::{Time, ZonePath, text};

/// `sessions/YYYY-MM/ID` or, in a crowded month, `sessions/YYYY-MM/more/XX/ID`.
///
/// ID is the client's id of the session. That of a teammate within the session goes on with a dot and
/// the teammate's. A session that moves to another line of work starts a folder whose ID ends in `+2`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionDir(ZonePath);

/// The role of a file in a session's folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionFile {
    Card,
    Journal,
    Other,
}

impl SessionDir {
    pub const ROOT: &str = "sessions";
    pub const RECENT: &str = "recent.txt";
    pub const CARD: &str = "session.yaml";
    pub const JOURNAL: &str = "journal";
    pub const MORE: &str = "more";

    pub fn root() -> ZonePath {
        ZonePath::root().join(Self::ROOT)
    }

    pub fn month(at: Time) -> ZonePath {
        Self::root().join(&at.to_utc().format("%Y-%m").to_string())
    }

    /// The two places that a session may have in a month's folder. The second is spread by a digest,
    /// since some clients' ids begin with the time.
    pub fn places(month: &ZonePath, id: &str) -> Option<[Self; 2]> {
        let spread = month.join(Self::MORE).join(&text::short_id(&[Self::conversation(id)])[..2]);
        Some([Self::of(&month.child(id).ok()?)?, Self::of(&spread.child(id).ok()?)?])
    }

    /// The session whose folder is exactly this.
    pub fn of(dir: &ZonePath) -> Option<Self> {
        Self::around(dir).filter(|session| session.0 == *dir)
    }

    /// The session whose folder is this path, or holds it.
    pub fn around(path: &ZonePath) -> Option<Self> {
        let mut segments = path.segments();
        (segments.next()? == Self::ROOT && Self::is_month(segments.next()?)).then_some(())?;
        let depth = if segments.next()? == Self::MORE { 5 } else { 3 };
        path.ancestors().find(|dir| dir.segments().count() == depth).map(Self)
    }

    pub fn id(&self) -> &str {
        self.0.file_name()
    }

    /// The id without the number of its folder: the key of the conversation.
    pub fn conversation(id: &str) -> &str {
        id.split('+').next().unwrap_or(id)
    }

    /// The part of an id that the client gave to the session.
    pub fn client_id(id: &str) -> &str {
        id.split(['.', '+']).next().unwrap_or(id)
    }

    /// The folder beside this one in which the same conversation goes on, in another line of work.
    pub fn next(&self) -> Option<Self> {
        let number = self.id().split_once('+').map_or(Some(1), |(_, number)| number.parse::<u32>().ok())?;
        self.0
            .parent()
            .child(&format!("{}+{}", Self::conversation(self.id()), number.checked_add(1)?))
            .ok()
            .map(Self)
    }

    /// As much of the id as tells it from others. Only a random UUID can do with its start.
    pub fn short_id(&self) -> &str {
        Self::shorten(self.id())
    }

    pub fn shorten(id: &str) -> &str {
        let is_random_uuid = id.len() == 36 && id.as_bytes()[14] == b'4';
        if is_random_uuid { id.get(..8).unwrap_or(id) } else { id }
    }

    pub fn journal(&self) -> ZonePath {
        self.0.join(Self::JOURNAL)
    }

    pub fn path(&self) -> &ZonePath {
        &self.0
    }

    pub fn card(&self) -> ZonePath {
        self.0.join(Self::CARD)
    }

    pub fn is_month(name: &str) -> bool {
        let fits = |(at, byte): (usize, u8)| if at == 4 { byte == b'-' } else { byte.is_ascii_digit() };
        name.len() == 7 && name.bytes().enumerate().all(fits)
    }
}
