//! Line differences, chosen as git chooses them.
//!
//! Many diffs are equally short, and which one is taken decides who is blamed for a repeated line.
//! The diff crates break those ties otherwise than git does, so they cannot agree with `git blame`.

mod myers;
mod slide;

use std::collections::HashMap;
use std::ops::Range;

/// How far around a frequent line to look for lines that the other side lacks.
const NEIGHBOURHOOD: usize = 100;
pub const MOST_LINES: usize = 100_000;

/// The runs of lines that differ, each as its place in `old` and in `new`.
pub fn hunks<Line: AsRef<[u8]>>(old: &[Line], new: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut numbers = HashMap::new();
    let [old_ids, new_ids] = [old, new].map(|lines| -> Vec<usize> {
        let number = |line| {
            let next = numbers.len();
            *numbers.entry(line).or_insert(next)
        };
        lines.iter().map(AsRef::as_ref).map(number).collect()
    });
    let (mut removed, mut added) = changed(&old_ids, &new_ids, numbers.len());
    slide::settle(old, &mut removed, &added);
    slide::settle(new, &mut added, &removed);

    let mut hunks = Vec::new();
    let (mut before, mut after) = (0, 0);
    while before < old.len() || after < new.len() {
        let hunk = (before..run_end(&removed, before), after..run_end(&added, after));
        (before, after) = (hunk.0.end + 1, hunk.1.end + 1);
        if !(hunk.0.is_empty() && hunk.1.is_empty()) {
            hunks.push(hunk);
        }
    }
    hunks
}

/// Whether a file has more lines than can be compared within a query's memory.
pub fn is_too_long(content: &[u8]) -> bool {
    content.iter().filter(|&&byte| byte == b'\n').nth(MOST_LINES).is_some()
}

/// A file's lines, each with its line end.
pub fn split(content: &[u8]) -> Vec<&[u8]> {
    content.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Where the run of changed lines that starts at `start` ends.
fn run_end(changed: &[bool], start: usize) -> usize {
    start + changed[start..].iter().take_while(|&&changed| changed).count()
}

/// Which lines of each side are not in the other. Lines are numbers below `distinct`.
fn changed(old: &[usize], new: &[usize], distinct: usize) -> (Vec<bool>, Vec<bool>) {
    let (head, tail) = myers::common_ends(old, new);
    let (old_places, new_places) =
        (candidates(old, new, (head, tail), distinct), candidates(new, old, (head, tail), distinct));
    let middle = |lines: &[usize]| {
        (0..lines.len()).map(|at| (head..lines.len() - tail).contains(&at)).collect::<Vec<_>>()
    };
    let (mut removed, mut added) = (middle(old), middle(new));
    let pick = |lines: &[usize], places: &[usize]| places.iter().map(|&at| lines[at]).collect::<Vec<_>>();
    for (before, after) in myers::matches(&pick(old, &old_places), &pick(new, &new_places)) {
        (removed[old_places[before]], added[new_places[after]]) = (false, false);
    }
    (removed, added)
}

/// The places, between the common ends, of the lines worth matching: those that the other side has,
/// but not a frequent one, such as a blank line, in the midst of rewritten text.
fn candidates(lines: &[usize], other: &[usize], (head, tail): (usize, usize), distinct: usize) -> Vec<usize> {
    let mut tally = vec![0_usize; distinct];
    other.iter().for_each(|&line| tally[line] += 1);
    let counts: Vec<usize> = lines[head..lines.len() - tail].iter().map(|&line| tally[line]).collect();
    // A power of two near the square root of the length.
    let frequent = 1 << (usize::BITS - lines.len().leading_zeros()).div_ceil(2).min(10);
    let survey = |neighbours: &mut dyn Iterator<Item = &usize>| {
        let stretch = neighbours.take(NEIGHBOURHOOD).take_while(|&&count| count == 0 || count >= frequent);
        stretch.fold((0, 1), |(absent, common), &count| {
            (absent + usize::from(count == 0), common + usize::from(count > 0))
        })
    };
    let is_stranded = |at: usize| {
        let (above, below) = (survey(&mut counts[..at].iter().rev()), survey(&mut counts[at + 1..].iter()));
        above.0 > 0 && below.0 > 0 && above.0 + below.0 > 3 * (above.1 + below.1)
    };
    let worthwhile = |&at: &usize| counts[at] > 0 && !(counts[at] >= frequent && is_stranded(at));
    (0..counts.len()).filter(worthwhile).map(|at| head + at).collect()
}

#[cfg(test)]
mod tests {
    use super::hunks;

    #[test]
    fn applying_the_hunks_gives_the_new_file_even_when_thousands_of_lines_moved() {
        let mut rng = fastrand::Rng::with_seed(7);
        for (length, variety) in [(0, 1), (3, 2), (9, 3), (40, 6), (3_000, 500)].repeat(12) {
            let mut file =
                || (0..rng.usize(..=length)).map(|_| rng.u32(..variety).to_string()).collect::<Vec<_>>();
            let (old, new) = (file(), file());
            let mut patched = old.clone();
            for (before, after) in hunks(&old, &new).into_iter().rev() {
                patched.splice(before, new[after].iter().cloned());
            }
            assert_eq!(patched, new);
        }
    }
}
