//! Fitting a brief into its budget, so that no long part crowds out the others.

use serde::Serialize;

use crate::format::text;

/// A shortened line that is shorter than this says nothing.
const SHORTEST_CUT: usize = 40;

/// About a sentence and a half.
const FAIR_SHARE: usize = 150;

/// In characters. It leaves room under the 10,000 that Claude Code takes from a hook.
pub const BUDGET: usize = 8_000;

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
}

/// What gives way in a part that does not fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    End,
    Start,
    /// The longest lines, each by as little as can be.
    Evenly,
    /// The same, but the first line and the last get more room, and are never dropped.
    Middle,
}

/// A part that is not in the brief in full.
#[derive(Clone, Debug, Serialize)]
pub struct Omission {
    pub part: String,
    pub command: String,
}

impl BriefPart {
    pub fn new(title: impl Into<String>, weight: usize, lines: Vec<String>) -> Self {
        Self { title: title.into(), lines, weight, cut: Cut::End, most: usize::MAX, command: None }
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
        length(&self.heading()) + self.lines.iter().map(|line| length(line) + 1).sum::<usize>()
    }

    /// As much as fits in `room` characters.
    fn render(&self, room: usize) -> String {
        let room = room.saturating_sub(length(&self.heading()));
        let kept = match self.cut {
            Cut::End => leading(self.lines.iter(), room),
            Cut::Start => leading(self.lines.iter().rev(), room).into_iter().rev().collect(),
            Cut::Evenly | Cut::Middle => self.shortened(room),
        };
        if kept.is_empty() { String::new() } else { format!("{}{}\n", self.heading(), kept.join("\n")) }
    }

    /// Gives each line an equal share. Where that would leave slivers, lines are dropped.
    fn shortened(&self, room: usize) -> Vec<String> {
        let is_anchor =
            |index: usize| self.cut == Cut::Middle && (index == 0 || index + 1 == self.lines.len());
        let allowed = |index: usize, share: usize| if is_anchor(index) { 3 * share } else { share };
        let lengths: Vec<usize> = self.lines.iter().map(|line| length(line)).collect();
        let cost = |index: usize, share: usize| lengths[index].min(allowed(index, share)) + 1;
        let mut kept: Vec<usize> = (0..lengths.len()).collect();
        let mut needed: usize = kept.iter().map(|&index| cost(index, FAIR_SHARE)).sum();
        while kept.len() > 2 && needed > room {
            let victim = if self.cut == Cut::Middle { kept.len().div_ceil(3) } else { kept.len() - 1 };
            needed -= cost(kept.remove(victim), FAIR_SHARE);
        }
        let shares: Vec<usize> = (1..=room).collect();
        let share = shares
            .partition_point(|&share| kept.iter().map(|&index| cost(index, share)).sum::<usize>() <= room);
        let shorten = |&index: &usize| match allowed(index, share) {
            limit if limit >= 3 * FAIR_SHARE && self.cut == Cut::Middle => {
                text::ends(&self.lines[index], limit)
            }
            limit => text::cut(&self.lines[index], limit),
        };
        kept.iter().filter(|_| share > 0).map(shorten).collect()
    }
}

/// The lines that fit, and the start of the next.
fn leading<'a>(lines: impl Iterator<Item = &'a String>, mut room: usize) -> Vec<String> {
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
pub fn fit(
    head: &str,
    mut parts: Vec<BriefPart>,
    budget: usize,
    whole: impl Fn(usize) -> String,
) -> (String, Vec<Omission>) {
    parts.retain(|part| !part.lines.is_empty());
    let needs: Vec<usize> = parts.iter().map(BriefPart::need).collect();
    let whole = whole((length(head) + needs.iter().sum::<usize>()).max(BUDGET + 1));
    let short_foot = format!("\nCut short; in full: `{whole}`\n");
    let wants = parts
        .iter()
        .zip(&needs)
        .map(|(part, &need)| if budget > BUDGET { need } else { need.min(part.most) });
    let wants: Vec<usize> = wants.collect();
    // The last line takes room from the parts, which may lengthen it. It can only grow, so this ends.
    let (mut foot, mut reserved) = (String::new(), 0);
    loop {
        let shares = shares(&parts, &wants, budget.saturating_sub(length(head) + reserved));
        let cut = parts.iter().zip(&needs).zip(&shares).filter(|((_, need), share)| share < need);
        let omissions: Vec<Omission> = cut
            .map(|((part, _), _)| Omission {
                part: part.title.clone(),
                command: part.command.clone().unwrap_or(whole.clone()),
            })
            .collect();
        if !omissions.is_empty() {
            foot = Some(listing(&omissions))
                .filter(|foot| length(foot) <= budget / 5 && omissions.iter().any(|it| it.command != whole))
                .unwrap_or_else(|| short_foot.clone());
        }
        if length(&foot) <= reserved {
            let body: String = parts.iter().zip(shares).map(|(part, share)| part.render(share)).collect();
            let above = text::cut(&format!("{head}{body}"), budget.saturating_sub(length(&foot)).max(1));
            return (text::cut(&format!("{above}{foot}"), budget), omissions);
        }
        reserved = length(&foot);
    }
}

fn listing(omissions: &[Omission]) -> String {
    let mut commands: Vec<(&str, Vec<&str>)> = Vec::new();
    for Omission { part, command } in omissions {
        match commands.iter_mut().find(|(known, _)| known == command) {
            Some((_, parts)) => parts.push(part),
            None => commands.push((command, vec![part])),
        }
    }
    let lines = commands.iter().map(|(command, parts)| format!("- {}: `{command}`\n", parts.join("; ")));
    format!("\n## Left out, in part\n{}", lines.collect::<String>())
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
                let cut = [Cut::End, Cut::Start, Cut::Evenly, Cut::Middle][random.usize(..4)];
                BriefPart::new(format!("P{index}"), random.usize(1..5), lines)
                    .within(random.usize(200..5_000), cut)
                    .shown_by("more")
            };
            let parts: Vec<BriefPart> = (0..6).map(&mut part).collect();
            let lines: Vec<String> = parts.iter().flat_map(|part| part.lines.clone()).collect();
            let budget = random.usize(100..9_000);
            let (brief, omissions) = fit("head\n", parts, budget, |_| "all".into());
            assert!(length(&brief) <= budget);
            let is_whole = lines.iter().all(|line| brief.contains(line));
            assert_eq!(is_whole, omissions.is_empty(), "{brief}");
            assert_eq!(is_whole, !brief.contains("`more`") && !brief.contains("`all`"), "{brief}");
        }
    }
}
