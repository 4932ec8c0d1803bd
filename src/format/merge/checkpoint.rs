//! Checkpoints: section by section.

use super::lines::{self, Additions};
use super::sides::{Clash, Sides};
use super::{keyed, list};
use crate::format::checkpoint::{Section, Topic};
use crate::format::{Checkpoint, Name, Stamp};

/// `None` if neither side says when it was made, as no checkpoint of ours fails to.
pub fn merge(agent: &Name, sides: Sides<&str>, clash: &mut Clash) -> Option<String> {
    let stamp = [sides.other, sides.winner].into_iter().filter_map(stamp).max_by_key(|stamp| stamp.at)?;
    let checkpoints = sides.map(Checkpoint::parse);
    let checkpoints = checkpoints.as_ref();

    let sections = checkpoints.map(|checkpoint| checkpoint.sections().cloned().collect::<Vec<_>>());
    let sections = keyed::merge(sections.as_ref().map(Vec::as_slice), subject, |section| {
        let mut merged = section.winner.clone();
        let bodies = section.map(|section| format!("{}\n", section.body));
        let bodies = bodies.as_ref().map(String::as_str);
        let body = match merged.topic {
            // What each machine decided or finished is no rival of the other's.
            Some(Topic::Decisions | Topic::Completed) => list::by_item(bodies, clash),
            _ => clash.decide(bodies).to_owned(),
        };
        body.trim_end().clone_into(&mut merged.body);
        merged
    });
    let intro = match checkpoints.map(|checkpoint| checkpoint.intro.as_str()) {
        Sides { base: None, winner: "", other: intro } | Sides { base: None, winner: intro, other: "" } => {
            intro
        }
        intros => clash.decide(intros),
    };
    let part_b = checkpoints.map(|checkpoint| checkpoint.part_b.as_str());
    let part_b = lines::merge(part_b, Additions::KeepBoth, clash);
    Some(Checkpoint { intro: intro.to_owned(), sections, part_b }.render(agent, &stamp))
}

/// `Goal` and `1. Current Objective` are the same section.
fn subject(section: &Section) -> Result<Topic, String> {
    section.topic.ok_or_else(|| section.heading.clone())
}

fn stamp(file: &str) -> Option<Stamp> {
    let trigger = file.lines().find_map(|line| line.strip_prefix("_Checkpoint trigger: ")?.strip_suffix('_'));
    Some(Stamp {
        at: Checkpoint::last_updated(file)?,
        trigger: trigger.unwrap_or("manual").to_owned(),
        ..Stamp::default()
    })
}
