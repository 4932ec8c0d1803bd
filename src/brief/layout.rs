//! Fitting a brief into its budget, so that no long part crowds out the others.

use serde::Serialize;

use crate::format::text;

/// A shortened line that is shorter than this says nothing.
const SHORTEST_CUT: usize = 40;

/// About a sentence and a half.
const FAIR_SHARE: usize = 150;

/// In characters. It leaves room under the 10,000 that Claude Code takes from a hook.
pub const BUDGET: usize = 9_500;

/// One titled part of a brief.
pub struct BriefPart {
    pub title: String,
    pub lines: Vec<String>,
    /// Its share of the budget, relative to the others', when not all fit.
    pub weight: usize,
    pub cut: Cut,
    /// The most characters that it takes, unless more than the usual budget was asked for.
    pub most: usize,
    /// What prints it in full, unless only a larger budget does.
    pub command: Option<String>,
    /// Whether its lines already leave something out, so that it could fill `most` characters.
    pub is_partial: bool,
    /// Whether it is printed at the end, though it gets its room before the parts that follow it.
    pub comes_last: bool,
}

/// What gives way in a part that does not fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    End,
    /// The longest lines, each by as little as can be.
    Evenly,
    /// It is the story, and is told again in the room that the other parts leave.
    Retold,
}

/// A part that is not in the brief in full.
#[derive(Clone, Debug, Serialize)]
pub struct Omission {
    pub part: String,
    pub command: String,
}

impl BriefPart {
    pub fn new(title: impl Into<String>, weight: usize, lines: Vec<String>) -> Self {
        Self {
            title: title.into(),
            lines,
            weight,
            cut: Cut::End,
            most: usize::MAX,
            command: None,
            is_partial: false,
            comes_last: false,
        }
    }

    pub fn shown_by(self, command: &str) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    pub fn within(self, most: usize, cut: Cut) -> Self {
        Self { most, cut, ..self }
    }

    fn heading(&self) -> String {
        format!("\n## {}\n", self.title)
    }

    fn need(&self) -> usize {
        if self.is_partial {
            return self.most;
        }
        length(&self.heading()) + self.lines.iter().map(|line| length(line) + 1).sum::<usize>()
    }

    /// As much as fits in `room` characters.
    fn render(&self, room: usize, retell: impl Fn(usize) -> Vec<String>) -> String {
        let (fits, room) = (self.need() <= room, room.saturating_sub(length(&self.heading())));
        let kept = match self.cut {
            _ if fits => self.lines.clone(),
            Cut::End => leading(&self.lines, room),
            Cut::Evenly => self.shortened(room),
            Cut::Retold => leading(&retell(room), room),
        };
        if kept.is_empty() { String::new() } else { format!("{}{}\n", self.heading(), kept.join("\n")) }
    }

    /// Gives each line an equal share. Where that would leave slivers, lines are dropped.
    fn shortened(&self, room: usize) -> Vec<String> {
        let lengths: Vec<usize> = self.lines.iter().map(|line| length(line)).collect();
        let cost =
            |lines: usize, share: usize| lengths[..lines].iter().map(|it| share.min(*it) + 1).sum::<usize>();
        let counts: Vec<usize> = (1..=lengths.len()).collect();
        let kept = counts.partition_point(|&lines| lines <= 2 || cost(lines, FAIR_SHARE) <= room);
        let shares: Vec<usize> = (1..=room).collect();
        match shares.partition_point(|&share| cost(kept, share) <= room) {
            0 => Vec::new(),
            share => self.lines[..kept].iter().map(|line| text::cut(line, share)).collect(),
        }
    }
}

/// The lines that fit, and the start of the next.
fn leading(lines: &[String], mut room: usize) -> Vec<String> {
    let mut kept = Vec::new();
    for line in lines {
        if length(line) >= room {
            kept.extend((room > SHORTEST_CUT).then(|| text::cut(line, room - 1)));
            break;
        }
        room -= length(line) + 1;
        kept.push(line.clone());
    }
    kept
}

/// The head, the parts and a line on what was left out, in at most `budget` characters.
/// `whole` is the command that prints everything, for when there is no room to list each one.
/// `retell` gives the lines of the story for a number of characters.
pub fn fit(
    head: &str,
    mut parts: Vec<BriefPart>,
    budget: usize,
    whole: impl Fn(usize) -> String,
    retell: impl Fn(usize) -> Vec<String>,
) -> (String, Vec<Omission>) {
    parts.retain(|part| !part.lines.is_empty());
    let needs: Vec<usize> = parts.iter().map(BriefPart::need).collect();
    let whole = whole((length(head) + needs.iter().sum::<usize>()).max(BUDGET + 1));
    let short_foot = format!("\nCut short: see `{whole}` or `atwz recall`.\n");
    let wants = parts
        .iter()
        .zip(&needs)
        .map(|(part, &need)| if budget > BUDGET { need } else { need.min(part.most) });
    let wants: Vec<usize> = wants.collect();
    // The last line takes room from the parts, which may lengthen it. It can only grow, so this ends.
    let (mut foot, mut reserved) = (String::new(), 0);
    loop {
        let shares = shares(&parts, &wants, budget.saturating_sub(length(head) + reserved));
        let cut = parts
            .iter()
            .zip(&needs)
            .zip(&shares)
            .filter(|((part, need), share)| part.is_partial || share < need);
        let omissions: Vec<Omission> = cut
            .map(|((part, _), _)| Omission {
                part: part.title.clone(),
                command: part.command.clone().unwrap_or(whole.clone()),
            })
            .collect();
        if !omissions.is_empty() {
            foot = Some(listing(&omissions))
                .filter(|foot| length(foot) <= budget / 5)
                .unwrap_or_else(|| short_foot.clone());
        }
        if length(&foot) <= reserved {
            let body = body(&parts, &shares, budget.saturating_sub(length(head) + length(&foot)), &retell);
            let above = text::cut(&format!("{head}{body}"), budget.saturating_sub(length(&foot)).max(1));
            return (text::cut(&format!("{above}{foot}"), budget), omissions);
        }
        reserved = length(&foot);
    }
}

/// Each part within its share of `room`. The story also gets what the others leave of theirs.
fn body(parts: &[BriefPart], shares: &[usize], room: usize, retell: impl Fn(usize) -> Vec<String>) -> String {
    let story = parts.iter().position(|part| part.cut == Cut::Retold);
    let mut texts = vec![String::new(); parts.len()];
    for index in (0..parts.len()).filter(|&index| Some(index) != story) {
        texts[index] = parts[index].render(shares[index], &retell);
    }
    if let Some(story) = story {
        let taken: usize = texts.iter().map(|text| length(text)).sum();
        texts[story] = parts[story].render(room.saturating_sub(taken), &retell);
    }
    let mut in_order: Vec<(&BriefPart, String)> = parts.iter().zip(texts).collect();
    in_order.sort_by_key(|(part, _)| part.comes_last);
    in_order.into_iter().map(|(_, text)| text).collect()
}

fn listing(omissions: &[Omission]) -> String {
    let mut commands: Vec<String> = Vec::new();
    for command in omissions.iter().map(|omission| format!("`{}`", omission.command)) {
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    format!("\nFor what is left out: `atwz recall QUESTION`, or {}\n", commands.join(", "))
}

/// Divides `room` by weight. What a short part does not need goes to the longer ones.
/// When room is very tight, it goes to the first parts, since slivers of all would say nothing.
fn shares(parts: &[BriefPart], needs: &[usize], room: usize) -> Vec<usize> {
    const USEFUL: usize = 150;
    let mut left = room;
    let affordable = |&index: &usize| {
        let before = left;
        left = left.saturating_sub(needs[index].min(USEFUL));
        index == 0 || before >= needs[index].min(USEFUL)
    };
    let mut order: Vec<usize> = (0..parts.len()).take_while(affordable).collect();
    let mut shares: Vec<usize> = vec![0; parts.len()];
    for &index in &order {
        shares[index] = needs[index].min(USEFUL).min(room);
    }
    let mut room = room - shares.iter().sum::<usize>();
    let mut weights: usize = order.iter().map(|&index| parts[index].weight).sum();
    order.sort_by_key(|&index| (needs[index] - shares[index]) / parts[index].weight);
    for index in order {
        let extra = (needs[index] - shares[index]).min(room / weights * parts[index].weight + room % weights);
        shares[index] += extra;
        room -= extra;
        weights -= parts[index].weight;
    }
    shares
}

fn length(text: &str) -> usize {
    text.chars().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_keeps_to_its_budget_and_says_when_it_is_not_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut part = |index| {
                let lines = (0..random.usize(..12))
                    .map(|line| format!("{index}.{line}:{}", "é".repeat(random.usize(..300))))
                    .collect();
                let cut = [Cut::End, Cut::Evenly][random.usize(..2)];
                BriefPart::new(format!("P{index}"), random.usize(1..5), lines)
                    .within(random.usize(200..5_000), cut)
                    .shown_by("more")
            };
            let parts: Vec<BriefPart> = (0..6).map(&mut part).collect();
            let lines: Vec<String> = parts.iter().flat_map(|part| part.lines.clone()).collect();
            let budget = random.usize(100..9_000);
            let (brief, omissions) = fit("head\n", parts, budget, |_| "all".into(), |_| Vec::new());
            assert!(length(&brief) <= budget);
            let is_whole = lines.iter().all(|line| brief.contains(line));
            assert_eq!(is_whole, omissions.is_empty(), "{brief}");
            assert_eq!(is_whole, !brief.contains("`more`") && !brief.contains("`all`"), "{brief}");
        }
    }
}
