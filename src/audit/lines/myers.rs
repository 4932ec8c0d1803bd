//! A longest common subsequence, by Myers's search from both ends in linear space.

use std::iter;

/// A search that has made this many edits settles for the furthest point reached. That keeps the
/// time linear; git cuts its own search short from here on too, though not always at the same point.
const MOST_EDITS: isize = 256;

/// How many items the two share at their start, and then how many more at their end.
pub fn common_ends(old: &[usize], new: &[usize]) -> (usize, usize) {
    let head = iter::zip(old, new).take_while(|(old, new)| old == new).count();
    let from_the_end = iter::zip(old[head..].iter().rev(), new[head..].iter().rev());
    (head, from_the_end.take_while(|(old, new)| old == new).count())
}

/// The places, in `old` and in `new`, of each item that they keep in common. In no order.
pub fn matches(old: &[usize], new: &[usize]) -> Vec<(usize, usize)> {
    let mut matches = Vec::new();
    let mut parts = vec![(0..old.len(), 0..new.len())];
    while let Some((before, after)) = parts.pop() {
        let (head, tail) = common_ends(&old[before.clone()], &new[after.clone()]);
        matches.extend(iter::zip(before.clone(), after.clone()).take(head));
        matches.extend(iter::zip(before.clone().rev(), after.clone().rev()).take(tail));
        let (before, after) = (before.start + head..before.end - tail, after.start + head..after.end - tail);
        if !before.is_empty() && !after.is_empty() {
            let (x, y) = midpoint(&old[before.clone()], &new[after.clone()]);
            let (x, y) = (before.start + x, after.start + y);
            parts.extend([(before.start..x, after.start..y), (x..before.end, y..after.end)]);
        }
    }
    matches
}

/// How far into `old` a search has come on each diagonal `x - y` around the one that it began on.
struct Frontier {
    origin: isize,
    reached: Vec<Option<isize>>,
}

impl Frontier {
    fn new(origin: isize, x: isize) -> Self {
        let mut frontier = Self { origin, reached: vec![None; 2 * MOST_EDITS as usize + 1] };
        frontier.set(origin, x);
        frontier
    }

    fn get(&self, diagonal: isize) -> Option<isize> {
        *self.reached.get(usize::try_from(diagonal - self.origin + MOST_EDITS).ok()?)?
    }

    fn set(&mut self, diagonal: isize, x: isize) {
        self.reached[(diagonal - self.origin + MOST_EDITS) as usize] = Some(x);
    }

    /// The diagonals that so many edits lead to, from the highest down.
    fn diagonals(&self, edits: isize) -> impl Iterator<Item = isize> + use<> {
        (self.origin - edits..=self.origin + edits).rev().step_by(2)
    }
}

/// A point on a shortest path of edits, other than its ends. Both sides differ at both ends.
fn midpoint(old: &[usize], new: &[usize]) -> (usize, usize) {
    let (width, height) = (old.len() as isize, new.len() as isize);
    let inside =
        |x: isize, diagonal: isize| (0..=width).contains(&x) && (0..=height).contains(&(x - diagonal));
    let same = |x: isize, diagonal: isize| {
        let (old, new) = (old.get(x as usize), new.get((x - diagonal) as usize));
        old.is_some() && old == new
    };
    let point = |x: isize, diagonal: isize| (x as usize, (x - diagonal) as usize);
    let (mut forward, mut backward) = (Frontier::new(0, 0), Frontier::new(width - height, width));
    let forward_meets = (width - height) % 2 != 0;
    let mut furthest = (0, 0);
    for edits in 1..=MOST_EDITS {
        for diagonal in forward.diagonals(edits) {
            let steps = [forward.get(diagonal - 1).map(|x| x + 1), forward.get(diagonal + 1)];
            let Some(mut x) = steps.into_iter().flatten().filter(|&x| inside(x, diagonal)).max() else {
                continue;
            };
            while same(x, diagonal) {
                x += 1;
            }
            forward.set(diagonal, x);
            if forward_meets && backward.get(diagonal).is_some_and(|met| met <= x) {
                return point(x, diagonal);
            }
            furthest = std::cmp::max_by_key(furthest, point(x, diagonal), |&(x, y)| x + y);
        }
        for diagonal in backward.diagonals(edits) {
            let steps = [backward.get(diagonal - 1), backward.get(diagonal + 1).map(|x| x - 1)];
            let Some(mut x) = steps.into_iter().flatten().filter(|&x| inside(x, diagonal)).min() else {
                continue;
            };
            while same(x - 1, diagonal) {
                x -= 1;
            }
            backward.set(diagonal, x);
            if !forward_meets && forward.get(diagonal).is_some_and(|met| x <= met) {
                return point(x, diagonal);
            }
        }
    }
    furthest
}
