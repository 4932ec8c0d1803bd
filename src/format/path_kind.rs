//! What a path in the zone is for, and whose it is, told from the path alone.

use super::{Agent, Name, SessionDir, SessionFile, Team, ZonePath, text};

/// What the original's installer puts at the zone's root.
const FRAMEWORK: [&str; 7] =
    ["resources", "docs", ".upgrade", "CHANGELOG.md", "VERSION", "install.sh", "upgrade.sh"];

/// Disposable files of the original and of editors, wherever they lie.
const RUNTIME: [&str; 9] = [
    ".hook_logs",
    ".checkpoint_nudge_count",
    ".checkpoint_pending",
    ".started",
    "TEAMMATE_INFO.json.bak",
    "remote_seen",
    ".remote_seen",
    "loop_job",
    ".DS_Store",
];
const RUNTIME_PREFIXES: [&str; 6] = [".info.", ".policy.", ".rc.", ".remote_collab_", ".atwz-", ".#"];

/// The meaning of a file's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathKind {
    /// `atwz.yaml`.
    Settings,
    /// The root README, which holds the table of members.
    MemberTable,
    /// A file of the deepest workstation that holds it.
    Workstation(Agent, WorkFile),
    /// A document in a team's roundtable or, with no team, the meeting room; or in its archive.
    Room {
        team: Option<Team>,
        archived: bool,
    },
    Roster(Team),
    Ledger(Team),
    Recipe(Team),
    /// A file of a plain session.
    Session(SessionDir, SessionFile),
    /// Format 2's list of the sessions that were last at work.
    RecentSessions,
    Forgotten,
    /// The side that lost a merge.
    Conflict,
    /// Framework and runtime files, which stay out of the branch.
    Ignored,
    /// Kept, but owned by nobody and never interpreted.
    Other,
}

/// The role of a file in its workstation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkFile {
    Readme,
    Checkpoint,
    Stamp,
    Journal,
    Decisions,
    /// A part of the decisions that `decisions.md` has outgrown.
    OlderDecisions,
    /// `TODO.md` and `ACTIVE_JOBS.md`.
    Tasks,
    /// `completed.md` and `COMPLETED_JOBS.md`.
    Completed,
    Commitments,
    Notes,
    FormerHomes,
    Id,
    Other,
}

impl PathKind {
    pub const SETTINGS: &str = "atwz.yaml";
    pub const MEETING_ROOM: &str = "meeting_room";
    pub const ARCHIVE: &str = "archive";
    pub const FORGOTTEN: &str = "forgotten.txt";
    pub const REWRITES: &str = "rewrites.txt";
    pub const CONFLICTS: &str = ".conflicts";
    pub const DEPARTED: &str = ".departed";

    /// Where `atwz report` writes, unless it is told otherwise.
    pub const REPORT: &str = "atwz-report.html";

    pub fn of(path: &ZonePath) -> Self {
        let segments: Vec<&str> = path.segments().collect();
        match segments[..] {
            [Self::CONFLICTS, _, ..] => Self::Conflict,
            _ if Self::is_ignored(path) => Self::Ignored,
            [Self::SETTINGS] => Self::Settings,
            ["README.md"] => Self::MemberTable,
            [Self::FORGOTTEN] => Self::Forgotten,
            [SessionDir::ROOT, SessionDir::RECENT] => Self::RecentSessions,
            [SessionDir::ROOT, month, _, ..] if SessionDir::is_month(month) => {
                Self::in_month(path, &segments)
            }
            [] | [_] => Self::Other,
            [Self::MEETING_ROOM, .., file] => Self::in_room(None, false, file),
            [Self::ARCHIVE, .., file] => Self::in_room(None, true, file),
            [folder, ref rest @ ..] => match (Team::of_folder(folder), Name::of_folder(folder)) {
                (Some(team), _) => Self::in_team(team, rest),
                (None, Some(name)) => Self::Workstation(Agent::Solo(name), WorkFile::of(rest)),
                (None, None) => Self::of_person(folder, rest).unwrap_or(Self::Other),
            },
        }
    }

    /// The agent whose workstation holds this file. Rooms and rosters belong to nobody.
    pub fn owner(path: &ZonePath) -> Option<Agent> {
        match Self::of(path) {
            Self::Workstation(agent, _) => Some(agent),
            _ => None,
        }
    }

    /// Where the open documents of a team lie or, with no team, those of the whole zone.
    pub fn room(team: Option<&Team>) -> ZonePath {
        team.map_or_else(|| ZonePath::root().join(Self::MEETING_ROOM), Team::roundtable)
    }

    /// Where the finished documents of that room go.
    pub fn archive(team: Option<&Team>) -> ZonePath {
        team.map_or_else(|| ZonePath::root().join(Self::ARCHIVE), Team::archive)
    }

    /// The file that says that an agent of this name was deleted.
    pub fn departed(name: &Name) -> ZonePath {
        ZonePath::root().join(Self::DEPARTED).join(&text::short_id(&[&text::fold(name.as_str())]))
    }

    /// Whether this is a file that atwz keeps and never interprets.
    pub fn is_free(path: &ZonePath) -> bool {
        matches!(Self::of(path), Self::Other | Self::Workstation(_, WorkFile::Other))
    }

    /// Whether this file or folder stays out of the branch.
    pub fn is_ignored(path: &ZonePath) -> bool {
        let segments: Vec<&str> = path.segments().collect();
        match segments[..] {
            [Self::CONFLICTS, .., last] => last.starts_with(".atwz-"),
            [Self::MEETING_ROOM, "README.md"] | ["digests", ..] | [Self::REPORT] => true,
            [first, ..] if FRAMEWORK.contains(&first) => true,
            [team, "digests", ..] | [team, "teammates", _, "digests", ..] if team.ends_with("_team") => true,
            _ => segments.into_iter().any(Self::is_disposable),
        }
    }

    /// Whether a file or folder of this name is a runtime or editor's leftover.
    pub fn is_disposable(name: &str) -> bool {
        RUNTIME.contains(&name)
            || RUNTIME_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || (name.starts_with('.') && name.ends_with(".swp"))
    }

    /// Whether the original's installer has a use for this name at the root, in any letter case.
    pub fn is_framework(name: &str) -> bool {
        FRAMEWORK.iter().chain(&["digests"]).any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether this is an archive folder, or lies in one.
    pub fn is_archived(path: &ZonePath) -> bool {
        let mut segments = path.segments();
        match (segments.next(), segments.next()) {
            (Some(Self::ARCHIVE), _) => true,
            (Some(folder), Some(Self::ARCHIVE)) => Team::of_folder(folder).is_some(),
            _ => false,
        }
    }

    fn in_month(path: &ZonePath, segments: &[&str]) -> Self {
        let Some(dir) = SessionDir::around(&path.parent()) else { return Self::Other };
        let file = match &segments[dir.path().segments().count()..] {
            [SessionDir::CARD] => SessionFile::Card,
            rest if WorkFile::of(rest) == WorkFile::Journal => SessionFile::Journal,
            _ => SessionFile::Other,
        };
        Self::Session(dir, file)
    }

    fn of_person(folder: &str, rest: &[&str]) -> Option<Self> {
        let name = Name::of_folder(folder.strip_prefix(Agent::PERSON)?)?;
        let (line, file) = match rest {
            [Agent::LINES, _, line, file @ ..] if !file.is_empty() => (Some((*line).to_owned()), file),
            file => (None, file),
        };
        Some(Self::Workstation(Agent::Person(name, line), WorkFile::of(file)))
    }

    fn in_team(team: Team, rest: &[&str]) -> Self {
        match rest {
            ["TEAMMATE_INFO.json"] => Self::Roster(team),
            ["RULES_LEDGER.md"] => Self::Ledger(team),
            ["roundtable", .., file] => Self::in_room(Some(team), false, file),
            [Self::ARCHIVE, .., file] => Self::in_room(Some(team), true, file),
            ["team_recipes", .., file] if is_markdown_content(file) => Self::Recipe(team),
            ["team_recipes", _, ..] => Self::Other,
            ["teammates", folder, rest @ ..] if !rest.is_empty() => match Name::of_folder(folder) {
                Some(name) => Self::Workstation(team.member(name), WorkFile::of(rest)),
                None => Self::Other,
            },
            _ => Self::Workstation(team.lead(), WorkFile::of(rest)),
        }
    }

    /// Whether the file is a document, in a room or in an archive.
    pub fn is_document(path: &ZonePath) -> bool {
        matches!(Self::of(path), Self::Room { .. })
    }

    fn in_room(team: Option<Team>, archived: bool, file: &str) -> Self {
        if is_markdown_content(file) { Self::Room { team, archived } } else { Self::Other }
    }
}

impl Agent {
    /// The agent whose workstation is exactly this folder.
    pub fn of_dir(dir: &ZonePath) -> Option<Self> {
        PathKind::owner(&dir.join("README.md")).filter(|agent| agent.dir() == *dir)
    }
}

fn is_markdown_content(file: &str) -> bool {
    let markdown = file.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case("md"));
    markdown && !file.starts_with('.') && !file.eq_ignore_ascii_case("README.md")
}

impl WorkFile {
    pub const README: &str = "README.md";
    pub const CHECKPOINT: &str = "working-context.md";
    pub const STAMP: &str = "stamp.yaml";
    pub const JOURNAL: &str = SessionDir::JOURNAL;
    pub const DECISIONS: &str = "decisions.md";
    pub const OLDER_DECISIONS: &str = "older-decisions";
    pub const FORMER_HOMES: &str = "former-homes.txt";
    pub const ID: &str = "agent-id.txt";

    fn of(segments: &[&str]) -> Self {
        match segments {
            [Self::README] => Self::Readme,
            [Self::CHECKPOINT] => Self::Checkpoint,
            [Self::STAMP] => Self::Stamp,
            [Self::JOURNAL, _, page] | [Self::JOURNAL, _, _, page] if is_markdown_content(page) => {
                Self::Journal
            }
            [Self::DECISIONS] => Self::Decisions,
            [Self::OLDER_DECISIONS, _] => Self::OlderDecisions,
            ["TODO.md" | "ACTIVE_JOBS.md"] => Self::Tasks,
            ["completed.md" | "COMPLETED_JOBS.md"] => Self::Completed,
            ["commitments.md"] => Self::Commitments,
            ["notes.md"] => Self::Notes,
            [Self::FORMER_HOMES] => Self::FormerHomes,
            [Self::ID] => Self::Id,
            _ => Self::Other,
        }
    }

    /// Such a file merges as a union, and is never rewound.
    pub fn is_append_only(self) -> bool {
        matches!(
            self,
            Self::Journal
                | Self::Decisions
                | Self::OlderDecisions
                | Self::Completed
                | Self::FormerHomes
                | Self::Id
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owner(path: &str) -> Option<String> {
        PathKind::owner(&ZonePath::parse(path).unwrap()).map(|agent| agent.address())
    }

    #[test]
    fn a_path_belongs_to_the_deepest_workstation_that_holds_it() {
        assert_eq!(owner("billing/plans/q3.md").unwrap(), "billing");
        assert_eq!(owner("shop_team/teammates/profiler.md").unwrap(), "shop_team/lead");
        assert_eq!(owner("shop_team/teammates/shop-api/TODO.md").unwrap(), "shop_team/shop-api");
    }

    #[test]
    fn rooms_archives_and_rosters_belong_to_nobody() {
        for path in [
            "meeting_room/a.md",
            "archive/2027-02/a.md",
            "shop_team/roundtable/a.png",
            "shop_team/TEAMMATE_INFO.json",
        ] {
            assert_eq!(owner(path), None, "{path}");
        }
    }
}
