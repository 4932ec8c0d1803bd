//! Teammates whose scopes or files overlap, and who may therefore undo each other's work.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Condition;
use crate::model::{Agent, ZONE_DIR, text};

/// Bounds the comparison of every pair of paths.
const MOST_PATHS: usize = 200;
/// What follows one of these in a scope's sentence is ruled out, not claimed.
const EXCLUSIONS: [&str; 8] = ["not", "no", "never", "except", "excluding", "don't", "without", "forbidden"];

#[derive(Debug, Serialize)]
pub struct Overlap {
    pub agents: [Agent; 2],
    /// `scope`, or `files` for those that their checkpoints name.
    pub kind: &'static str,
    pub shared: BTreeSet<String>,
}

/// Every overlap between two teammates of one team who are both awake.
pub(super) fn among(agents: &[Condition]) -> Vec<Overlap> {
    let awake: Vec<&Condition> =
        agents.iter().filter(|agent| agent.member.is_some() && agent.status.is_awake()).collect();
    let scope = |agent: &Condition| {
        agent.member.as_ref().and_then(|member| member.scope.as_deref()).map(claims).unwrap_or_default()
    };
    let files = |agent: &Condition| {
        agent
            .files
            .iter()
            .filter(|file| !file.contains(ZONE_DIR))
            .filter_map(|file| path(file))
            .take(MOST_PATHS)
            .collect()
    };
    let held: Vec<[Vec<String>; 2]> = awake.iter().map(|agent| [scope(agent), files(agent)]).collect();
    let mut overlaps = Vec::new();
    for (second, other) in awake.iter().enumerate() {
        for (first, one) in awake[..second].iter().enumerate().filter(|(_, one)| one.team == other.team) {
            for (index, kind) in ["scope", "files"].into_iter().enumerate() {
                let shared = shared(&held[first][index], &held[second][index]);
                if !shared.is_empty() {
                    overlaps.push(Overlap { agents: [one.name.clone(), other.name.clone()], kind, shared });
                }
            }
        }
    }
    overlaps
}

/// Of each pair in which one holds the other, the narrower.
fn shared(ours: &[String], theirs: &[String]) -> BTreeSet<String> {
    let holds = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let pairs = ours.iter().flat_map(|one| theirs.iter().flat_map(move |other| [(one, other), (other, one)]));
    pairs.filter(|(outer, inner)| holds(outer, inner)).map(|(_, inner)| inner.clone()).collect()
}

/// The paths that a scope names and, for a clause that names none, its words.
fn claims(scope: &str) -> Vec<String> {
    let mut claims = Vec::new();
    for sentence in scope.replace(". ", ";").split([';', '；', '。']) {
        let is_exclusion =
            |word: &&str| EXCLUSIONS.contains(&word.trim_matches(['(', ':']).to_lowercase().as_str());
        let claimed: Vec<&str> = sentence.split_whitespace().take_while(|word| !is_exclusion(word)).collect();
        for clause in
            claimed.join(" ").split([',', '，', '、']).map(str::trim).filter(|clause| !clause.is_empty())
        {
            let paths: Vec<String> = clause
                .split(' ')
                .filter(|word| word.trim_end_matches('.').contains(['/', '.']))
                .filter_map(path)
                .collect();
            claims.extend(if paths.is_empty() {
                vec![text::fold(clause.trim_end_matches('.'))]
            } else {
                paths
            });
        }
    }
    claims.retain(|claim| !["but", "do", "but do", "and"].contains(&claim.as_str()));
    claims.truncate(MOST_PATHS);
    claims
}

/// A path without its quotes, its line number or a wildcard that takes in a whole folder.
fn path(word: &str) -> Option<String> {
    let word = word.trim_start_matches(['`', '"', '\'', '(']).split([':', '`', '"', '\'', ')']).next()?;
    let path = word.trim_start_matches("./").trim_end_matches(['*', '/', '.']);
    (!path.is_empty()).then(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scopes_overlap_where_one_path_holds_another() {
        let overlap = |one, other| shared(&claims(one), &claims(other)).into_iter().collect::<Vec<_>>();
        assert_eq!(overlap("Owns `src/api/**` and docs", "./src/api/pay.rs, tests/"), ["src/api/pay.rs"]);
        assert_eq!(overlap("Checkout, refunds", "refunds."), ["refunds"]);
        assert!(overlap("src/api", "src/api2/").is_empty());
        assert!(overlap("src/api/, but not src/ui/", "src/ui/. Do not touch src/api/").is_empty());
    }
}
