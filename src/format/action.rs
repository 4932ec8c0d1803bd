//! The meaning of one commit, and its message.

use std::fmt::Write;

use serde::Serialize;

use super::{Actor, Agent, Name, Team, ZonePath, text};

const SKIP_CI: &str = "[skip ci]";

/// What a commit did: its `Atwz-Kind` trailer.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    Init,
    Import,
    Onboard,
    Promote,
    Rename,
    /// A change to a roster.
    Team,
    Recipe,
    Rule,
    Checkpoint,
    Decision,
    /// An entry of the recorder.
    Journal,
    Task,
    Promise,
    Note,
    /// Files changed with an editor.
    Edit,
    Remove,
    Restore,
    Send,
    Reply,
    Mark,
    Archive,
    Handoff,
    Merge,
    Settle,
    Undo,
    Forget,
    /// Sessions were copied from a record.
    Share,
    /// What a worktree holds that is not committed.
    Code,
    /// Made with plain git, or by a later release.
    Other,
}

impl Kind {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn parse(word: &str) -> Option<Self> {
        word.parse().ok()
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// What one command did, which becomes one commit.
///
/// It is stored as the commit's message: a subject for people, and trailers from which `log`, `undo` and
/// the merge read it back. Nothing else records who did what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    pub actor: Actor,
    pub kind: Kind,
    /// Any length: the message cuts it to a line, after the store has redacted it.
    pub summary: String,
    pub body: String,
    pub trigger: Option<String>,
    pub decisions: Vec<String>,
    pub documents: Vec<String>,
    /// Files and workstations that moved, as `(from, to)`.
    pub moved: Vec<(ZonePath, ZonePath)>,
    /// The plain line of work that did it or, in format 2, the session whose journal it concerns.
    pub session: Option<String>,
    pub machine: Option<String>,
    /// The code commit that the actor was on.
    pub code: Option<String>,
}

impl Action {
    /// In characters.
    pub const SUMMARY_LENGTH: usize = 72;

    pub fn new(actor: impl Into<Actor>, kind: Kind, summary: impl Into<String>) -> Self {
        let (actor, session) = match actor.into() {
            Actor::Agent(Agent::Person(_, line)) => (Actor::User, line),
            actor => (actor, None),
        };
        Self {
            actor,
            session,
            kind,
            summary: summary.into(),
            body: String::new(),
            trigger: None,
            decisions: Vec::new(),
            documents: Vec::new(),
            moved: Vec::new(),
            machine: None,
            code: None,
        }
    }

    /// The commit message. The body is indented, so no text in it can pass for a trailer.
    pub fn message(&self) -> String {
        let summary = text::cut(&text::one_line(&self.summary), Self::SUMMARY_LENGTH);
        let who = match (&self.actor, &self.session) {
            (Actor::User, Some(id)) => format!("session {}", id.get(..8).unwrap_or(id)),
            (actor, _) => actor.to_string(),
        };
        let subject = format!("{who}: {}: {summary}", self.kind);
        let mut message = format!("{}\n\n", subject.trim_end_matches([':', ' ']));
        let body = text::printable(self.body.trim());
        for line in body.lines() {
            message.push_str(format!("  {line}").trim_end());
            message.push('\n');
        }
        if !body.is_empty() {
            message.push('\n');
        }
        message.push_str(SKIP_CI);
        message.push_str("\n\n");
        for (key, value) in self.trailers() {
            let _ = writeln!(message, "Atwz-{key}: {}", text::one_line(&value));
        }
        message
    }

    fn trailers(&self) -> Vec<(&'static str, String)> {
        let mut trailers = vec![("Agent", self.actor.to_string())];
        trailers.extend(self.actor.team().map(|team| ("Team", team.to_string())));
        trailers.push(("Kind", self.kind.to_string()));
        trailers.extend(self.trigger.clone().map(|trigger| ("Trigger", trigger)));
        trailers.extend(self.decisions.iter().map(|id| ("Decision", id.clone())));
        trailers.extend(self.documents.iter().map(|id| ("Document", id.clone())));
        // No path holds `//`, so the separator is unambiguous.
        trailers.extend(self.moved.iter().map(|(from, to)| ("Moved", format!("{from} // {to}"))));
        trailers.extend(self.session.clone().map(|session| ("Session", session)));
        trailers.extend(self.machine.clone().map(|machine| ("Machine", machine)));
        trailers.extend(self.code.clone().map(|code| ("Code", code)));
        trailers
    }

    /// Reads any commit message. One without our trailers is the user's, of kind `other`.
    pub fn parse(message: &str) -> Self {
        let (subject, rest) = message.split_once('\n').unwrap_or((message, ""));
        let (body, last_paragraph) = rest.trim_end().rsplit_once("\n\n").unwrap_or(("", rest));
        let values = |key: &'static str| {
            let trailers = last_paragraph.lines().filter_map(|line| line.strip_prefix("Atwz-"));
            trailers.filter_map(move |line| line.strip_prefix(key)?.strip_prefix(": "))
        };
        let Some(kind) = values("Kind").next() else {
            return Self { body: rest.trim().to_owned(), ..Self::new(Actor::User, Kind::Other, subject) };
        };
        let body = body.strip_suffix(SKIP_CI).unwrap_or(body).trim_matches('\n');
        let body: Vec<&str> = body.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect();
        let moved = |value: &str| {
            let (from, to) = value.split_once(" // ")?;
            Some((ZonePath::parse(from).ok()?, ZonePath::parse(to).ok()?))
        };
        Self {
            actor: actor(values("Agent").next(), values("Team").next()),
            kind: Kind::parse(kind).unwrap_or(Kind::Other),
            summary: subject.splitn(3, ": ").nth(2).unwrap_or_default().to_owned(),
            body: body.join("\n"),
            trigger: values("Trigger").next().map(str::to_owned),
            decisions: values("Decision").map(str::to_owned).collect(),
            documents: values("Document").map(str::to_owned).collect(),
            moved: values("Moved").filter_map(moved).collect(),
            session: values("Session").next().map(str::to_owned),
            machine: values("Machine").next().map(str::to_owned),
            code: values("Code").next().map(str::to_owned),
        }
    }
}

fn actor(name: Option<&str>, team: Option<&str>) -> Actor {
    match (name.and_then(Name::of_folder), team.and_then(Team::of_folder)) {
        (Some(name), Some(team)) if name == *team.slug() => team.lead().into(),
        (Some(name), Some(team)) => team.member(name).into(),
        (Some(name), None) if name.as_str() != Actor::User.name() => Agent::Solo(name).into(),
        _ => Actor::User,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_forge_a_trailer() {
        let forged = "x\n\nAtwz-Agent: someone\rAtwz-Kind: merge";
        let agent = Team::of_folder("shop_team").unwrap().member(Name::parse("shop-api").unwrap());
        let mut action = Action::new(agent, Kind::Note, forged);
        action.body = forged.into();
        action.trigger = Some(forged.into());
        let message = action.message();
        assert_eq!(message.lines().filter(|line| line.starts_with("Atwz-Agent")).count(), 1);
        let read = Action::parse(&message);
        assert_eq!((read.actor, read.kind), (action.actor, Kind::Note));
    }

    #[test]
    fn a_message_reads_back_as_its_action() {
        let mut action = Action::new(Actor::User, Kind::Archive, "fix: the #42 thing");
        action.body = "one\n\n  two".into();
        action.documents = vec!["3f2a9c1".into()];
        action.moved = vec![(ZonePath::parse("a/b c.md").unwrap(), ZonePath::parse("d/b c.md").unwrap())];
        assert_eq!(Action::parse(&action.message()), action);
    }
}
