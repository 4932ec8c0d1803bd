//! What is quoted: passages of one source that stand together, with where they come from.

use anyhow::Result;
use serde::Serialize;

use super::caveats::{self, Caveat};
use super::index::{PassageId, RecallIndex};
use super::passage::{Passage, PassageVoice, Provenance, Quote, SourceKind};
use crate::format::{SessionDir, Time, text, time};
use crate::store::Store;

/// In characters, for the name of a person, an agent or a branch.
const LONGEST_NAME: usize = 40;

/// Stands for passages that are left out.
const GAP: &str = "…";

/// A passage, with all that is said of it when it is quoted.
#[derive(Clone)]
pub struct CitedPassage {
    pub id: PassageId,
    pub passage: Passage,
    pub provenance: Provenance,
    pub caveat: Option<Caveat>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecalledExcerpt {
    /// `session`, `journal`, `checkpoint`, `note`, `decision` or `document`.
    pub kind: &'static str,
    pub session: Option<String>,
    pub person: String,
    pub time: Time,
    pub branch: Option<String>,
    pub caveats: Vec<Caveat>,
    /// Each speaker's words start a line with a label, and their further lines are indented.
    pub text: String,
    /// The command that shows more.
    pub more: String,
    /// What its source is called: the short id of a session, a decision or a document, or a file's folder.
    #[serde(skip)]
    pub name: String,
}

impl CitedPassage {
    pub fn read(store: &Store, index: &RecallIndex, id: PassageId) -> Result<Option<Self>> {
        let Some(passage) = index.passage(id)? else { return Ok(None) };
        let provenance = index.provenance(id.source())?;
        let caveat = caveats::of(store, index, id, &passage, &provenance)?;
        Ok(Some(Self { id, passage, provenance, caveat }))
    }

    /// Whether one heading is true of this passage and the one that is quoted `next`.
    pub fn goes_with(&self, next: &Self) -> bool {
        let (own, other) = (&self.passage, &next.passage);
        let is_near = own.turn == other.turn || self.id.shifted(1) == next.id;
        let is_alike = own.is_rewound == other.is_rewound
            && own.branch == other.branch
            && own.time.date_naive() == other.time.date_naive();
        self.id.source() == next.id.source() && is_near && is_alike
    }
}

impl RecalledExcerpt {
    /// Takes one passage or more, in their order, each of which [goes with](CitedPassage::goes_with) the next.
    pub fn of(passages: &[&CitedPassage]) -> Self {
        let CitedPassage { passage, provenance, .. } = passages[0];
        let mut caveats: Vec<Caveat> = passages.iter().filter_map(|cited| cited.caveat.clone()).collect();
        caveats.dedup_by_key(|caveat| std::mem::discriminant(caveat));
        let (kind, name, more) = locate(&provenance.kind, passage.time);
        Self {
            kind,
            session: provenance.session.clone(),
            person: short(&provenance.person),
            time: passage.time,
            branch: passage.branch.clone(),
            caveats,
            text: quoted(passages),
            more,
            name,
        }
    }
}

/// The kind of a source, its name, and the command that shows it.
fn locate(source: &SourceKind, time: Time) -> (&'static str, String, String) {
    let folder = |path: &str| short(path.rsplit('/').nth(1).unwrap_or(path));
    let show =
        |what: &str| format!("atwz show {}", shlex::try_quote(&text::one_line(what)).unwrap_or_default());
    let by_id = |kind, id| (kind, text::abbreviate(id).to_owned(), show(text::abbreviate(id)));
    match source {
        SourceKind::Session { folder } => {
            let name = SessionDir::shorten(SessionDir::client_id(folder));
            ("session", short(name), format!("{} --at {}", show(name), time::stamp(time)))
        }
        SourceKind::Journal { path } => {
            let agent = path.split("/journal/").next().and_then(|dir| dir.rsplit('/').next());
            ("journal", short(agent.unwrap_or(path)), show(path))
        }
        SourceKind::Checkpoint { path, commit } => {
            ("checkpoint", folder(path), format!("{} --at {commit}", show(path)))
        }
        SourceKind::Note { path, commit } => ("note", folder(path), format!("{} --at {commit}", show(path))),
        SourceKind::Decision { id } => by_id("decision", id),
        SourceKind::Document { id } => by_id("document", id),
    }
}

fn quoted(passages: &[&CitedPassage]) -> String {
    let (mut lines, mut speaking) = (Vec::<String>::new(), None);
    for (place, cited) in passages.iter().enumerate() {
        if place > 0 && passages[place - 1].id.shifted(1) != cited.id {
            lines.push(GAP.to_owned());
            speaking = None;
        }
        for Quote(voice, words) in &cited.passage.quotes {
            for line in words.lines() {
                // The story of a failure quotes words that the passages after it have too.
                let is_long_talk =
                    matches!(voice, PassageVoice::Agent | PassageVoice::User) && line.len() > LONGEST_NAME;
                if is_long_talk && lines.iter().any(|earlier| earlier.ends_with(line)) {
                    continue;
                }
                let goes_on = speaking.replace(voice) == Some(voice);
                let start = if goes_on { " ".to_owned() } else { label(voice, &cited.provenance) + ":" };
                lines.push(format!("{start} {line}"));
            }
        }
    }
    lines.join("\n")
}

/// Another person's words, and their agent's, carry that person's name.
fn label(voice: &PassageVoice, provenance: &Provenance) -> String {
    let own = match voice {
        PassageVoice::User => "User".to_owned(),
        PassageVoice::Agent => "Agent".to_owned(),
        PassageVoice::Named(name) => format!("Agent {}", short(name)),
        PassageVoice::Summary => "Agent's summary".to_owned(),
        PassageVoice::Commit => return "Committed".to_owned(),
        PassageVoice::Failed => return "Failed".to_owned(),
        PassageVoice::Error => return "Error".to_owned(),
        PassageVoice::Ran => return "Ran".to_owned(),
        PassageVoice::Edited => return "Edited".to_owned(),
        PassageVoice::Passed => return "Then it worked".to_owned(),
    };
    match voice {
        _ if provenance.is_mine => own,
        PassageVoice::User => format!("{} (not your user)", short(&provenance.person)),
        _ => format!("{own} ({}'s)", short(&provenance.person)),
    }
}

pub fn short(name: &str) -> String {
    text::cut(&text::one_line(name), LONGEST_NAME)
}
