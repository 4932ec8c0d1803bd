//! A team's rules: the lead issues them, and each member acknowledges them.

use anyhow::Result;
use serde::Serialize;

use crate::caller::Caller;
use crate::error::refuse;
use crate::format::id::{self, Fit};
use crate::format::team::ledger::{self, NewRule, Rule};
use crate::format::{Action, Agent, Kind, Team, text};
use crate::store::Snapshot;
use crate::work::Work;
use crate::zone::directory::Roster;
use crate::zone::workdir::Scope;
use crate::zone::workstation::notes::swallowed;

const MOST_TITLE_CHARS: usize = 60;

/// A rule, and the members who have yet to acknowledge it.
#[derive(Clone, Debug, Serialize)]
pub struct IssuedRule {
    #[serde(flatten)]
    pub rule: Rule,
    pub awaiting: Vec<Agent>,
}

impl Rule {
    /// The rule, with the name of the other person who wrote it.
    pub fn signed(mut self, work: &Work) -> Result<Self> {
        self.from = work.other_author_of(&self.text)?;
        Ok(self)
    }

    /// Its id, and whom it is from.
    pub fn label(&self) -> String {
        self.from.as_ref().map_or(self.id.clone(), |name| format!("{} (from {name})", self.id))
    }

    /// Whether this is a teammate who has not acknowledged it, even one who joined since.
    pub fn awaits(&self, agent: &Agent) -> bool {
        matches!(agent, Agent::Member(_, name) if !self.is_acknowledged_by(name.as_str()))
    }
}

/// The rules that await an agent.
pub fn rules_for(tree: &Snapshot, agent: &Agent) -> Result<Vec<Rule>> {
    let Agent::Member(team, _) = agent else { return Ok(Vec::new()) };
    let mut rules = standing(tree, team)?;
    rules.retain(|rule| rule.awaits(agent));
    Ok(rules)
}

/// The rules that no later one amends, the oldest first.
pub fn standing(tree: &Snapshot, team: &Team) -> Result<Vec<Rule>> {
    let mut rules = all(tree, team)?;
    let amended = rules.iter().filter_map(|rule| rule.amends.as_deref());
    let words = amended.flat_map(|ids| ids.split(|c: char| !c.is_ascii_alphanumeric() && c != '-'));
    let amended: std::collections::HashSet<String> = words.map(str::to_uppercase).collect();
    rules.retain(|rule| !amended.contains(&rule.id.to_uppercase()));
    Ok(rules)
}

/// Every rule of a team, the oldest first.
pub fn all(tree: &Snapshot, team: &Team) -> Result<Vec<Rule>> {
    Ok(ledger::rules(&tree.text(&team.ledger())?.unwrap_or_default()))
}

fn issued(tree: &Snapshot, team: &Team) -> Result<Vec<IssuedRule>> {
    let members = Roster::read(tree, team)?.members;
    let with_awaiting = |rule: Rule| {
        let awaiting = members.iter().filter(|member| rule.awaits(&member.agent));
        IssuedRule { awaiting: awaiting.map(|member| member.agent.clone()).collect(), rule }
    };
    Ok(all(tree, team)?.into_iter().map(with_awaiting).collect())
}

/// The named team, or else the caller's, and its rules.
pub fn list(caller: &Caller, team: Option<&str>) -> Result<(Team, Vec<IssuedRule>)> {
    let zone = caller.zone()?;
    let team = zone.team(team)?;
    let tree = zone.present(&Scope::Paths(vec![team.ledger()]))?;
    let work = Work::open(&tree)?;
    let signed = |issued: IssuedRule| Ok(IssuedRule { rule: issued.rule.signed(&work)?, ..issued });
    let rules = issued(&tree, &team)?.into_iter().map(signed).collect::<Result<_>>()?;
    Ok((team, rules))
}

pub fn issue(
    caller: &Caller,
    team: Option<&str>,
    rule: &str,
    title: Option<&str>,
    amends: Option<&str>,
) -> Result<IssuedRule> {
    let zone = &*caller.zone()?;
    let team = &zone.team(team)?;
    let actor = zone.lead_or_user(team, "issue a rule")?;
    let rule = zone.store().redact_text(rule);
    let summary =
        text::required(&rule, "the rule", "state it, as in `atwz rule issue \"Never push to main\"`")?;
    let title = title.map(|title| zone.redacted_line(title));
    let title =
        title.filter(|title| !title.is_empty()).unwrap_or_else(|| text::cut(&summary, MOST_TITLE_CHARS));
    let saved = zone.write(&Scope::Paths(vec![team.ledger(), team.roster()]), |tree| {
        let amends = amends.map(|word| find(all(tree, team)?, word)).transpose()?;
        let members = Roster::read(tree, team)?.members;
        let new = NewRule {
            title: &title,
            text: &rule,
            amends: amends.as_ref().map(|amended| amended.id.as_str()),
            members: members
                .iter()
                .map(|member| (member.agent.name().as_str(), member.status.as_str()))
                .collect(),
        };
        let (content, id) = ledger::issue(&tree.read(&team.ledger())?.unwrap_or_default(), &new, zone.now());
        tree.put(&team.ledger(), content)?;
        let issued = issued(tree, team)?.into_iter().find(|issued| issued.rule.id == id);
        let issued = issued.ok_or_else(|| swallowed(&team.ledger()))?;
        Ok((
            Action {
                body: rule.to_string(),
                ..Action::new(actor, Kind::Rule, format!("issue {id}: {title}"))
            },
            issued,
        ))
    })?;
    Ok(saved.value)
}

/// Acknowledges the named rules for the acting teammate or, with none named, all that it has not.
pub fn acknowledge(caller: &Caller, words: &[String]) -> Result<Vec<Rule>> {
    let zone = &*caller.zone()?;
    let agent = zone.acting_agent()?;
    let Agent::Member(team, name) = &agent else {
        return Err(refuse(
            format!("{agent} is not a teammate, and only teammates acknowledge rules"),
            "see who has with `atwz rule list`",
        ));
    };
    let saved = zone.write(&Scope::Paths(vec![team.ledger()]), |tree| {
        let rules = match words {
            [] => rules_for(tree, &agent)?,
            _ => words.iter().map(|word| find(all(tree, team)?, word)).collect::<Result<_>>()?,
        };
        let due: Vec<&Rule> = rules.iter().filter(|rule| rule.awaits(&agent)).collect();
        tree.edit(&team.ledger(), |bytes| ledger::acknowledge(bytes, due, name.as_str(), zone.now()))?;
        let ids: Vec<&str> = rules.iter().map(|rule| rule.id.as_str()).collect();
        Ok((Action::new(&agent, Kind::Rule, format!("ack {}", ids.join(", "))), rules))
    })?;
    Ok(saved.value)
}

/// The rule with this id, this prefix of an id, or this last part of one.
fn find(rules: Vec<Rule>, word: &str) -> Result<Rule> {
    let last_part =
        |rule: &Rule| rule.id.to_uppercase().ends_with(&format!("-{}", word.trim().to_uppercase()));
    let fit = |rule: &Rule| id::fit(&rule.id, word).or(last_part(rule).then_some(Fit::Part));
    id::pick(rules, ("rule", word), fit, |rule| rule.id.clone())?
        .ok_or_else(|| refuse(format!("there is no rule {word:?}"), "see them with `atwz rule list`"))
}
