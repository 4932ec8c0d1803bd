//! What is indexed: sources, and the passages that they are cut into.

use serde::{Deserialize, Serialize};

use crate::format::{Time, prose};

/// In characters. An answer fits in one or two, and a dozen fit in what `recall` prints.
pub const PASSAGE_LENGTH: usize = 500;

/// A session, a decision, a document, or what one commit added to a checkpoint or to notes.
pub struct IndexedSource {
    pub provenance: Provenance,
    pub passages: Vec<Passage>,
}

/// Where a source's words come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub kind: SourceKind,
    /// The client's id of the session.
    pub session: Option<String>,
    /// The name of the person who spoke, or whose agent did.
    pub person: String,
    /// Whether that person is the user.
    pub is_mine: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SourceKind {
    /// The journal in the session's folder with this id.
    Session {
        folder: String,
    },
    /// A page of the journal in an agent's workstation.
    Journal {
        path: String,
    },
    Checkpoint {
        path: String,
        commit: String,
    },
    Note {
        path: String,
        commit: String,
    },
    Decision {
        id: String,
    },
    Document {
        id: String,
    },
}

/// A few sentences of one turn, or of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Passage {
    pub quotes: Vec<Quote>,
    pub time: Time,
    pub branch: Option<String>,
    /// The position in its source of the passage that its turn starts with.
    pub turn: usize,
    /// Whether the user rewound the conversation to before its turn.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_rewound: bool,
    /// The code that its turn wrote. Only a turn's first passage has this.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<WrittenCode>,
}

/// Some words, and whose they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote(pub PassageVoice, pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PassageVoice {
    User,
    Agent,
    /// An agent with a name: a teammate, a subagent, or the author of a file on the branch.
    Named(String),
    /// The client's summary at a compaction.
    Summary,
    Commit,
    /// A command that failed.
    Failed,
    Error,
    /// What was done about an error.
    Ran,
    Edited,
    /// The command that had failed, once it worked.
    Passed,
}

/// A file, and the [fingerprints](crate::format::journal::fingerprint) of some lines that were added to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrittenCode {
    pub path: String,
    pub lines: Vec<u16>,
}

impl Passage {
    pub fn said_by(&self, voice: &PassageVoice) -> Option<&str> {
        self.quotes.iter().find(|Quote(its, _)| its == voice).map(|Quote(_, text)| text.as_str())
    }

    /// All its words, whoever said them.
    pub fn text(&self) -> String {
        Vec::from_iter(self.quotes.iter().map(|Quote(_, text)| text.as_str())).join("\n")
    }
}

/// Cuts what is said into passages, between messages where it can, and else between sentences.
pub struct Cutter {
    /// Has all but the quotes of each passage.
    template: Passage,
    passages: Vec<Passage>,
    open: Vec<Quote>,
    length: usize,
}

impl Cutter {
    pub fn new(template: Passage) -> Self {
        Self { template, passages: Vec::new(), open: Vec::new(), length: 0 }
    }

    pub fn add(&mut self, voice: &PassageVoice, message: &str) {
        if self.length > PASSAGE_LENGTH / 2 && self.length + message.chars().count() > PASSAGE_LENGTH {
            self.close();
        }
        for line in plain_lines(message) {
            let mut separator = '\n';
            for piece in prose::sentences(&line).into_iter().flat_map(pieces) {
                let length = piece.chars().count();
                if self.length > PASSAGE_LENGTH / 4 && self.length + length > PASSAGE_LENGTH {
                    self.close();
                }
                match self.open.last_mut().filter(|Quote(last, _)| last == voice) {
                    Some(Quote(_, text)) => {
                        text.push(separator);
                        text.push_str(piece);
                    }
                    None => self.open.push(Quote(voice.clone(), piece.to_owned())),
                }
                self.length += length + 1;
                separator = ' ';
            }
        }
    }

    /// Adds a passage that must stay in one piece.
    pub fn add_whole(&mut self, quotes: Vec<Quote>) {
        self.close();
        self.open = quotes;
        self.close();
    }

    pub fn finish(mut self) -> Vec<Passage> {
        self.close();
        self.passages
    }

    fn close(&mut self) {
        if !self.open.is_empty() {
            self.passages.push(Passage { quotes: std::mem::take(&mut self.open), ..self.template.clone() });
            self.length = 0;
        }
    }
}

/// The lines of Markdown that say something, without the marks of bold type.
pub fn plain_lines(markdown: &str) -> impl Iterator<Item = String> {
    let says_something = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with("```");
    let is_bold = |line: &str| line.matches("**").count().is_multiple_of(2) && !line.contains("**/");
    let unbolded = move |line: &str| if is_bold(line) { line.replace("**", "") } else { line.to_owned() };
    markdown.lines().map(str::trim).filter(says_something).map(unbolded)
}

/// A sentence in pieces that each fit a passage, split at a space if there is one.
fn pieces(mut sentence: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while sentence.len() > PASSAGE_LENGTH
        && let Some((limit, _)) = sentence.char_indices().nth(PASSAGE_LENGTH)
    {
        let end = sentence[..limit].rfind(' ').filter(|&space| space > limit / 2).unwrap_or(limit);
        pieces.push(&sentence[..end]);
        sentence = sentence[end..].trim_start();
    }
    pieces.push(sentence);
    pieces
}
