//! Telling which decision, document, task, promise or rule a typed id stands for.

use anyhow::Result;

use super::text;
use crate::error::ErrorKind;

/// How many candidates an error lists.
const LISTED: usize = 5;

/// How well a typed word names something. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    Part,
}

/// The word in lower case, if it is all hex digits.
pub fn digits(typed: &str) -> Option<String> {
    let typed = bare(typed);
    (!typed.is_empty() && typed.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| typed.to_lowercase())
}

/// Whether `typed` is `id` or its start, in any letter case.
pub fn fit(id: &str, typed: &str) -> Option<Fit> {
    let typed = bare(typed);
    let starts = !typed.is_empty() && id.get(..typed.len())?.eq_ignore_ascii_case(typed);
    starts.then_some(if typed.len() == id.len() { Fit::Whole } else { Fit::Part })
}

/// The item that fits best. Equally good ones are refused, unless `label` shows them to be the same.
pub fn pick<T>(
    items: impl IntoIterator<Item = T>,
    (noun, typed): (&str, &str),
    fit: impl Fn(&T) -> Option<Fit>,
    label: impl Fn(&T) -> String,
) -> Result<Option<T>> {
    let mut found: Vec<(Fit, T)> = items.into_iter().filter_map(|item| Some((fit(&item)?, item))).collect();
    let best = found.iter().map(|(fit, _)| *fit).min();
    found.retain(|(fit, _)| Some(*fit) == best);
    let labels: Vec<String> = found.iter().map(|(_, item)| label(item)).collect();
    if labels.iter().all(|label| *label == labels[0]) {
        return Ok(found.into_iter().next().map(|(_, item)| item));
    }
    Err(ErrorKind::Ambiguous.refuse(
        format!("{typed:?} fits {}", text::count(labels.len(), noun)),
        format!("give more of one id: {}", labels[..labels.len().min(LISTED)].join(", ")),
    ))
}

fn bare(typed: &str) -> &str {
    typed.trim().trim_matches('`')
}
