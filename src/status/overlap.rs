//! Teammates whose scopes or files overlap, and who may therefore undo each other's work.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::AgentStatus;
use crate::format::{Agent, ZONE_DIR, text};

const MOST_PATHS: usize = 200;
/// What follows one of these in a scope's sentence is ruled out, not claimed.
const EXCLUSIONS: [&str; 8] = ["not", "no", "never", "except", "excluding", "don't", "without", "forbidden"];

#[derive(Debug, Serialize)]
pub struct Overlap {
    /// Two or more, who all have a part in `shared`.
    pub agents: Vec<Agent>,
    /// `scope`, or `files` for those that their checkpoints name.
    pub kind: &'static str,
    pub shared: BTreeSet<String>,
}

/// Every overlap among the teammates of one team who are awake.
pub fn among(agents: &[AgentStatus]) -> Vec<Overlap> {
    let awake: Vec<&AgentStatus> =
        agents.iter().filter(|agent| agent.member.is_some() && agent.status.is_awake()).collect();
    let scope = |agent: &AgentStatus| {
        agent.member.as_ref().and_then(|member| member.scope.as_deref()).map(claims).unwrap_or_default()
    };
    let files = |agent: &AgentStatus| {
        agent
            .files
            .iter()
            .filter(|file| !file.contains(ZONE_DIR))
            .filter_map(|file| path(file))
            .take(MOST_PATHS)
            .collect()
    };

    let mut overlaps: Vec<Overlap> = Vec::new();
    for team in awake.chunk_by(|one, other| one.team == other.team) {
        let held: [Vec<Vec<String>>; 2] =
            [team.iter().map(|it| scope(it)).collect(), team.iter().map(|it| files(it)).collect()];
        for (kind, held) in ["scope", "files"].into_iter().zip(held) {
            for (agents, shared) in groups(&held) {
                overlaps.push(Overlap {
                    agents: agents.iter().map(|&agent| team[agent].name.clone()).collect(),
                    kind,
                    shared,
                });
            }
        }
    }
    overlaps
}

/// Given each agent's claims, the agents that have a part in the same ones. A claim to a folder takes in those below it.
fn groups(held: &[Vec<String>]) -> BTreeMap<BTreeSet<usize>, BTreeSet<String>> {
    let mut claimants: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (agent, claims) in held.iter().enumerate() {
        claims.iter().for_each(|claim| claimants.entry(claim).or_default().extend([agent]));
    }
    let mut groups: BTreeMap<BTreeSet<usize>, BTreeSet<String>> = BTreeMap::new();
    for &claim in claimants.keys() {
        let around = claim.match_indices('/').map(|(at, _)| &claim[..at]).chain([claim]);
        let agents = around.filter_map(|outer| claimants.get(outer)).flatten().copied().collect();
        groups.entry(agents).or_default().insert(claim.to_owned());
    }
    groups.retain(|agents, _| agents.len() > 1);
    groups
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
        let overlap =
            |one, other| groups(&[claims(one), claims(other)]).into_values().flatten().collect::<Vec<_>>();
        assert_eq!(overlap("Owns `src/api/**` and docs", "./src/api/pay.rs, tests/"), ["src/api/pay.rs"]);
        assert_eq!(overlap("Checkout, refunds", "refunds."), ["refunds"]);
        assert!(overlap("src/api", "src/api2/").is_empty());
        assert!(overlap("src/api/, but not src/ui/", "src/ui/. Do not touch src/api/").is_empty());
    }
}
