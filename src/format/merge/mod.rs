//! Merging two versions of a file by what the file means. No result holds a conflict marker.

mod appended;
mod checkpoint;
mod conflict;
mod document;
mod keyed;
mod lines;
mod list;
mod roster;
mod sides;
#[cfg(test)]
mod tests;

pub use self::conflict::Conflict;
pub use self::roster::rename_members;

use self::lines::Additions;
use self::sides::{Clash, Sides};
use super::journal::{Card, Forgotten};
use super::{PathKind, SessionFile, Stamp, WorkFile, ZonePath, text};

/// The result of a merge.
pub struct Merged {
    pub content: Vec<u8>,
    /// Whether both sides changed the same thing, so that `content` lacks something of the other's.
    pub conflicted: bool,
}

/// Merges what two sides made of `base`. Where both changed the same thing, `winner` prevails.
pub fn file(path: &ZonePath, base: Option<&[u8]>, winner: &[u8], other: &[u8]) -> Merged {
    let sides = Sides { base, winner, other };
    let mut clash = Clash::default();
    let content = match (sides.undisputed(), sides.try_map(whole_lines)) {
        (None, Some(texts)) => {
            let texts = texts.as_ref().map(String::as_str);
            match texts.undisputed() {
                Some(text) => saved_like(winner, text),
                None => saved_like(winner, &by_meaning(path, texts, &mut clash)),
            }
        }
        _ => clash.decide(sides).to_vec(),
    };
    Merged { content, conflicted: clash.happened() }
}

fn by_meaning(path: &ZonePath, sides: Sides<&str>, clash: &mut Clash) -> String {
    // Two files that were made apart under one name are rivals, not two additions to one file.
    let is_prose = sides.base.is_some() && [".md", ".txt"].iter().any(|end| path.as_str().ends_with(end));
    let additions = if is_prose { Additions::KeepBoth } else { Additions::Clash };
    let merged = match PathKind::of(path) {
        PathKind::Settings => Some(fields(sides, clash)),
        PathKind::MemberTable => Some(lines::merge(sides, Additions::MatchRows(list::by_item), clash)),
        PathKind::Room { .. } => Some(document::merge(sides, additions, clash)),
        PathKind::Roster(_) => roster::merge(sides, clash),
        PathKind::Ledger(_) => Some(ledger(sides, clash)),
        PathKind::Workstation(agent, role) => match role {
            WorkFile::Checkpoint => checkpoint::merge(agent.name(), sides, clash),
            WorkFile::Stamp => Some(later_stamp(sides).to_owned()),
            WorkFile::Journal | WorkFile::Decisions | WorkFile::OlderDecisions => {
                Some(appended::entries(sides, clash))
            }
            WorkFile::Completed => Some(appended::dated_lines(sides, clash)),
            WorkFile::FormerHomes | WorkFile::Id => Some(list::by_item(Sides { base: None, ..sides }, clash)),
            WorkFile::Tasks | WorkFile::Commitments => Some(list::merge(sides, clash)),
            WorkFile::Notes => Some(lines::merge(sides, Additions::KeepBoth, clash)),
            WorkFile::Readme | WorkFile::Other => None,
        },
        PathKind::Session(_, SessionFile::Journal) => Some(appended::entries(sides, clash)),
        PathKind::Session(_, SessionFile::Card) => Some(later_card(sides).to_owned()),
        PathKind::Session(_, SessionFile::Other) => Some(lines::merge(sides, Additions::KeepBoth, clash)),
        PathKind::RecentSessions => Some(sides.winner.to_owned()),
        PathKind::Forgotten => Some(Forgotten::parse(&[sides.winner, sides.other].concat()).render()),
        PathKind::Recipe(_) | PathKind::Conflict | PathKind::Ignored | PathKind::Other => None,
    };
    merged.unwrap_or_else(|| lines::merge(sides, additions, clash))
}

/// Merges YAML by its top-level keys, leaving each value as it was typed.
fn fields(sides: Sides<&str>, clash: &mut Clash) -> String {
    let opens = |line: &str| !line.starts_with(char::is_whitespace) && !line.starts_with("- ");
    let key = |field: &str| text::fold(field.split(':').next().unwrap_or(field).trim());
    keyed::merge_blocks(sides, opens, key, |field| clash.decide(field).to_owned())
}

/// Merges rule by rule, and each rule's acknowledgements row by row.
fn ledger(sides: Sides<&str>, clash: &mut Clash) -> String {
    let heading = |rule: &str| rule.lines().next().unwrap_or(rule).to_owned();
    keyed::merge_blocks(sides, |line| line.starts_with("## "), heading, |rule| list::by_item(rule, clash))
}

fn later_stamp(sides: Sides<&str>) -> &str {
    let times = sides.map(|file| Stamp::parse(file).map(|stamp| stamp.at));
    if times.other > times.winner { sides.other } else { sides.winner }
}

fn later_card(sides: Sides<&str>) -> &str {
    let orders = sides.map(|file| Card::parse(file).map(|card| card.order));
    if orders.other > orders.winner { sides.other } else { sides.winner }
}

/// Clean text whose last line is ended like the others, unless the bytes are not text.
fn whole_lines(bytes: &[u8]) -> Option<String> {
    let mut text = (!text::is_binary(bytes)).then(|| text::verbatim(bytes).into_owned())?;
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    Some(text)
}

/// The text with the byte-order mark and the line ends of `model`.
fn saved_like(model: &[u8], text: &str) -> Vec<u8> {
    let mark = if model.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    let first_line = model.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let line_end = if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" };
    text::restored(&format!("{mark}{}", text.replace('\n', line_end)))
}
