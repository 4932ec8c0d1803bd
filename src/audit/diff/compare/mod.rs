//! Compares two checkpoints: section by section, then bullet by bullet, then word by word.
//!
//! Only a bullet that is recognisably a rewording is compared by word. Doing so with unrelated
//! text would leave a confetti of shared articles that nobody can read.

mod blocks;
pub mod text;
mod words;

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use self::blocks::TextBlock;
use crate::audit::contribution::head;
use crate::format::checkpoint::Topic;
use crate::format::markdown::LineKind;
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
    #[serde(skip)]
    pub part: LineKind,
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
    fn whole(change: DiffKind, block: &TextBlock) -> Self {
        Self { change, spans: vec![Span::new(change, &block.text)], part: block.part }
    }
}

/// What makes a section the same one in both checkpoints.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Intro,
    Topic(Topic),
    Heading(String),
}

/// A checkpoint that is cut into blocks, to be compared with any number of others.
pub struct CheckpointVersion {
    /// Each with its heading.
    sections: Vec<(Identity, String, Vec<TextBlock>)>,
    /// Whether it was too long to be read whole.
    is_cut: bool,
}

pub fn checkpoints(old: &str, new: &str) -> Vec<SectionDiff> {
    CheckpointVersion::read(old).compare(&CheckpointVersion::read(new))
}

impl CheckpointVersion {
    pub fn read(file: &str) -> Self {
        let checkpoint = Checkpoint::parse(head(file));
        let mut sections = Vec::new();
        if !checkpoint.intro.is_empty() {
            sections.push((Identity::Intro, INTRO.to_owned(), blocks::split(&checkpoint.intro)));
        }
        for section in checkpoint.sections() {
            // A heading such as "Goal: ship refunds" says more than its topic.
            let identity = match section.topic {
                Some(topic) if section.standard || !section.heading.contains(": ") => Identity::Topic(topic),
                _ => Identity::Heading(section.heading.to_lowercase()),
            };
            sections.push((identity, section.title().to_owned(), blocks::split(&section.body)));
        }
        // An adopted journal may be long, but it follows the snapshot and is never compared.
        Self { sections, is_cut: head(file).len() < file.len() && checkpoint.part_b.is_empty() }
    }

    /// Every section of either checkpoint, in the new one's order, and then those that it dropped.
    pub fn compare(&self, new: &Self) -> Vec<SectionDiff> {
        let mut earlier: Vec<Option<(&str, &[TextBlock])>> = Vec::new();
        let mut places: HashMap<&Identity, VecDeque<usize>> = HashMap::new();
        for (identity, heading, blocks) in &self.sections {
            places.entry(identity).or_default().push_back(earlier.len());
            earlier.push(Some((heading, blocks)));
        }
        let mut sections = Vec::new();
        for (identity, heading, blocks) in &new.sections {
            let before = places.get_mut(identity).and_then(|places| earlier[places.pop_front()?].take());
            sections.push(section(heading, before.map_or(&[], |(_, blocks)| blocks), blocks));
        }
        sections.extend(earlier.into_iter().flatten().map(|(heading, blocks)| section(heading, blocks, &[])));
        if self.is_cut || new.is_cut {
            sections.push(SectionDiff {
                heading: CUT.to_owned(),
                change: DiffKind::Edited,
                blocks: Vec::new(),
            });
        }
        sections
    }
}

fn section(heading: &str, old: &[TextBlock], new: &[TextBlock]) -> SectionDiff {
    let [old_wordings, new_wordings] =
        [old, new].map(|blocks| Vec::from_iter(blocks.iter().map(|it| &it.wording)));
    let mut blocks = Vec::new();
    let mut done = 0;
    for (before, after) in diff::hunks(&old_wordings, &new_wordings) {
        blocks.extend(new[done..after.start].iter().map(|block| BlockDiff::whole(DiffKind::Same, block)));
        done = after.end;
        blocks.extend(replacement(&old[before], &new[after]));
    }
    blocks.extend(new[done..].iter().map(|block| BlockDiff::whole(DiffKind::Same, block)));
    let change = match () {
        () if old.is_empty() => DiffKind::Added,
        () if new.is_empty() => DiffKind::Removed,
        () if blocks.iter().all(|block| block.change == DiffKind::Same) => DiffKind::Same,
        () => DiffKind::Edited,
    };
    SectionDiff { heading: heading.to_owned(), change, blocks }
}

fn replacement(old: &[TextBlock], new: &[TextBlock]) -> Vec<BlockDiff> {
    let mut blocks = Vec::new();
    let (mut old_done, mut new_done) = (0, 0);
    let end = (old.len(), new.len());
    for (before, after) in rewordings(old, new).into_iter().chain([end]) {
        blocks.extend(old[old_done..before].iter().map(|block| BlockDiff::whole(DiffKind::Removed, block)));
        blocks.extend(new[new_done..after].iter().map(|block| BlockDiff::whole(DiffKind::Added, block)));
        if (before, after) != end {
            let spans = words::spans(&old[before].text, &new[after].text);
            blocks.push(BlockDiff { change: DiffKind::Edited, spans, part: new[after].part });
        }
        (old_done, new_done) = (before + 1, after + 1);
    }
    blocks
}

/// The pairs of old and new blocks, in order, whose likeness adds up to the most.
fn rewordings(old: &[TextBlock], new: &[TextBlock]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MOST_PAIRS {
        return Vec::new();
    }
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
    fn a_sign_in_code_is_no_bullet() {
        let [old, new] = ["-", "+"].map(|sign| format!("## Next\n```diff\n{sign} retry()\n```\n"));
        assert_eq!(outline(&old, &new), ["```diff", "<--><++> retry()", "```"]);
    }

    #[test]
    fn chinese_is_compared_by_character() {
        assert_eq!(
            outline("## 目标\n让退款接口支持幂等重试\n", "## 目标\n让支付接口支持幂等重试\n"),
            ["让<-退款><+支付>接口支持幂等重试"]
        );
    }
}
