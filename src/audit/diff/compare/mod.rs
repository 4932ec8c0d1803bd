//! Compares two checkpoints: section by section, then bullet by bullet, then word by word.
//!
//! Only a bullet that is recognisably a rewording is compared by word. Doing so with unrelated
//! text would leave a confetti of shared articles that nobody can read.

mod blocks;
pub mod text;
mod words;

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use self::blocks::Vocabulary;
use crate::audit::contribution::head;
use crate::format::checkpoint::Topic;
use crate::format::{Checkpoint, diff};

/// Blocks less alike than this are one removal and one addition.
const REWORDING: f32 = 0.5;
/// Finding rewordings compares every removed block with every added one, up to this many pairs.
const MOST_PAIRS: usize = 40_000;
/// What the text above the first section is called.
const INTRO: &str = "Title";
const CUT: &str = "The rest is too long to compare";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DiffKind {
    Same,
    Added,
    Removed,
    /// Of a section or a block, never of a span.
    Edited,
}

#[derive(Clone, Debug, Serialize)]
pub struct SectionDiff {
    pub heading: String,
    pub change: DiffKind,
    pub blocks: Vec<BlockDiff>,
}

/// A bullet, a paragraph or a line of code.
#[derive(Clone, Debug, Serialize)]
pub struct BlockDiff {
    pub change: DiffKind,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Span {
    pub change: DiffKind,
    pub text: String,
}

impl Span {
    /// Indentation that was added or removed, in signs that a reader can count.
    pub fn as_indentation(&self) -> Option<String> {
        let is_indentation = self.change != DiffKind::Same && self.text.trim().is_empty();
        is_indentation.then(|| self.text.replace('\t', "⇥").replace(char::is_whitespace, "␣"))
    }

    fn new(change: DiffKind, text: &str) -> Self {
        Self { change, text: text.to_owned() }
    }
}

impl BlockDiff {
    /// Equal for two blocks that a comparison takes to be unchanged.
    pub fn wording(&self) -> String {
        let kept = self.spans.iter().filter(|span| span.change != DiffKind::Removed);
        blocks::wording(&kept.map(|span| span.text.as_str()).collect::<String>())
    }

    fn whole(change: DiffKind, text: &str) -> Self {
        Self { change, spans: vec![Span::new(change, text)] }
    }
}

/// What makes a section the same one in both checkpoints.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Intro,
    Topic(Topic),
    Heading(String),
}

/// Every section of either checkpoint, in the new one's order, and then those that it dropped.
pub fn checkpoints(old: &str, new: &str) -> Vec<SectionDiff> {
    // An adopted journal may be long, but it follows the snapshot and is never compared.
    let read = |file: &str| {
        let checkpoint = Checkpoint::parse(head(file));
        (head(file).len() < file.len() && checkpoint.part_b.is_empty(), checkpoint)
    };
    let ((old_is_cut, old), (new_is_cut, new)) = (read(old), read(new));
    let mut earlier: Vec<Option<(&str, &str)>> = Vec::new();
    let mut places: HashMap<Identity, VecDeque<usize>> = HashMap::new();
    for (identity, heading, body) in parts(&old) {
        places.entry(identity).or_default().push_back(earlier.len());
        earlier.push(Some((heading, body)));
    }
    let mut sections = Vec::new();
    for (identity, heading, body) in parts(&new) {
        let before = places.get_mut(&identity).and_then(|places| earlier[places.pop_front()?].take());
        sections.push(section(heading, before.map_or("", |(_, body)| body), body));
    }
    sections.extend(earlier.into_iter().flatten().map(|(heading, body)| section(heading, body, "")));
    if old_is_cut || new_is_cut {
        sections.push(SectionDiff { heading: CUT.to_owned(), change: DiffKind::Edited, blocks: Vec::new() });
    }
    sections
}

fn parts(checkpoint: &Checkpoint) -> impl Iterator<Item = (Identity, &str, &str)> {
    let intro = (!checkpoint.intro.is_empty()).then_some((Identity::Intro, INTRO, checkpoint.intro.as_str()));
    intro.into_iter().chain(checkpoint.sections().map(|section| {
        let identity =
            section.topic.map_or_else(|| Identity::Heading(section.heading.to_lowercase()), Identity::Topic);
        (identity, section.title(), section.body.as_str())
    }))
}

fn section(heading: &str, old: &str, new: &str) -> SectionDiff {
    let (old, new) = (blocks::split(old), blocks::split(new));
    let wordings = |blocks: &[String]| blocks.iter().map(|block| blocks::wording(block)).collect::<Vec<_>>();
    let mut blocks = Vec::new();
    let mut done = 0;
    for (before, after) in diff::hunks(&wordings(&old), &wordings(&new)) {
        blocks.extend(new[done..after.start].iter().map(|text| BlockDiff::whole(DiffKind::Same, text)));
        done = after.end;
        blocks.extend(replacement(&old[before], &new[after]));
    }
    blocks.extend(new[done..].iter().map(|text| BlockDiff::whole(DiffKind::Same, text)));
    let change = match () {
        () if old.is_empty() => DiffKind::Added,
        () if new.is_empty() => DiffKind::Removed,
        () if blocks.iter().all(|block| block.change == DiffKind::Same) => DiffKind::Same,
        () => DiffKind::Edited,
    };
    SectionDiff { heading: heading.to_owned(), change, blocks }
}

fn replacement(old: &[String], new: &[String]) -> Vec<BlockDiff> {
    let mut blocks = Vec::new();
    let (mut old_done, mut new_done) = (0, 0);
    let end = (old.len(), new.len());
    for (before, after) in rewordings(old, new).into_iter().chain([end]) {
        blocks.extend(old[old_done..before].iter().map(|text| BlockDiff::whole(DiffKind::Removed, text)));
        blocks.extend(new[new_done..after].iter().map(|text| BlockDiff::whole(DiffKind::Added, text)));
        if (before, after) != end {
            blocks
                .push(BlockDiff { change: DiffKind::Edited, spans: words::spans(&old[before], &new[after]) });
        }
        (old_done, new_done) = (before + 1, after + 1);
    }
    blocks
}

/// The pairs of old and new blocks, in order, whose likeness adds up to the most.
fn rewordings(old: &[String], new: &[String]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MOST_PAIRS {
        return Vec::new();
    }
    let vocabularies =
        |blocks: &[String]| blocks.iter().map(|block| Vocabulary::of(block)).collect::<Vec<_>>();
    let (old, new) = (vocabularies(old), vocabularies(new));
    let mut best = vec![vec![0.0_f32; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            let likeness = old[i].likeness(&new[j]);
            let paired = if likeness >= REWORDING { likeness + best[i + 1][j + 1] } else { 0.0 };
            best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < old.len() && j < new.len() {
        if best[i][j] == best[i + 1][j] {
            i += 1;
        } else if best[i][j] == best[i][j + 1] {
            j += 1;
        } else {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(old: &str, new: &str) -> Vec<String> {
        let mark = |span: &Span| match span.change {
            DiffKind::Added => format!("<+{}>", span.text),
            DiffKind::Removed => format!("<-{}>", span.text),
            _ => span.text.clone(),
        };
        let blocks = checkpoints(old, new).into_iter().flat_map(|section| section.blocks);
        blocks.map(|block| block.spans.iter().map(mark).collect()).collect()
    }

    #[test]
    fn a_rewording_is_compared_by_word_and_a_new_thought_is_not() {
        let old = "## State\n- The suite has 596 passing tests.\n- The branch is stacked on another.\n";
        let new = "## State\n- The suite has 643 passing tests.\n- The icon is drawn.\n";
        let expected = [
            "- The suite has <-596><+643> passing tests.",
            "<-- The branch is stacked on another.>",
            "<+- The icon is drawn.>",
        ];
        assert_eq!(outline(old, new), expected);
    }

    #[test]
    fn wrapping_numbering_and_a_synonym_for_the_heading_are_no_change() {
        let old = "## Next\n1. Ship the refund\n   endpoint\n";
        let new = "### 4. In-Flight Work\n- Ship the refund endpoint\n";
        let sections = checkpoints(old, new);
        assert_eq!((sections.len(), sections[0].change), (1, DiffKind::Same));
    }

    #[test]
    fn indentation_and_a_link_s_target_are_changes() {
        let old = "## Next\n- See [the plan](docs/old.md)\n- Ship it\n```\nif late:\n    retry()\n```\n";
        let new = "## Next\n- See [the plan](docs/new.md)\n  - Ship it\n```\nif late:\nretry()\n```\n";
        let expected = [
            "- See [the plan](docs/<-old><+new>.md)",
            "<+  >- Ship it",
            "```",
            "if late:",
            "<-    >retry()",
            "```",
        ];
        assert_eq!(outline(old, new), expected);
    }

    #[test]
    fn chinese_is_compared_by_character() {
        assert_eq!(
            outline("## 目标\n让退款接口支持幂等重试\n", "## 目标\n让支付接口支持幂等重试\n"),
            ["让<-退款><+支付>接口支持幂等重试"]
        );
    }
}
