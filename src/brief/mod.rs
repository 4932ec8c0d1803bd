//! The brief: what a fresh agent needs to carry on, within a budget.

mod code;
mod journal;
mod layout;
mod missing;
mod parts;
pub mod request;
pub mod spawn;
mod standing;
mod story;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use self::code::CodeState;
use self::journal::JournalParts;
pub use self::layout::BUDGET;
use self::layout::{BriefPart, Cut, Omission};
use self::parts::WorkstationParts;
pub use self::parts::decision_line;
use crate::documents::{Rooms, rules};
use crate::format::journal::digest::Background;
use crate::format::team::ledger::Rule;
use crate::format::team::roster::MemberStatus;
use crate::format::{Agent, Decision, PathKind, Team, Time, WorkFile, ZONE_DIR, ZonePath, text, time};
use crate::merge::conflicts::{self, Unsettled};
use crate::store::Snapshot;
use crate::teams;
use crate::work::{self, LineOfWork, Outline, Work};
use crate::zone::Zone;
use crate::zone::directory::roster::Roster;
use crate::zone::workdir::Scope;
use crate::zone::workstation::{self, Recovered, decisions, notes};

/// A longer role gets a part of its own, so that the objective stays near the top.
const SHORT_ROLE: usize = 300;

/// How many of others' decisions about its files a brief considers.
const MOST_OF_OTHERS: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub struct Brief {
    pub agent: Option<Agent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(rename = "brief")]
    pub text: String,
    pub left_out: Vec<Omission>,
    /// Why the newest checkpoint cannot be read, if the brief draws on an earlier one.
    pub damage: Option<String>,
    /// Its lines on the code that is not here.
    #[serde(skip)]
    pub code: Vec<String>,
    /// Its lines on what others have changed since.
    #[serde(skip)]
    pub changed: Vec<String>,
}

/// Who a brief is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// A model or a person with nothing else to go on.
    Newcomer,
    /// The model that did the work, which has the client's summary of it.
    AfterCompaction,
}

/// A brief as of now, with unsaved edits to the files that it draws on.
pub fn brief(zone: &Zone, line: &LineOfWork, budget: usize) -> Result<Brief> {
    let mut paths = vec![ZonePath::root().join(PathKind::MEETING_ROOM)];
    if let Some(agent) = &line.agent {
        paths.push(agent.dir());
        paths.extend(
            agent.team().into_iter().flat_map(|team| [team.roster(), team.ledger(), team.roundtable()]),
        );
    }
    Briefer::new(&zone.present(&Scope::Paths(paths))?, zone.now())?.compose(line, budget)
}

/// Composes briefs of one moment. What they share is read once, however many agents there are.
pub struct Briefer<'a, 's> {
    tree: &'a Snapshot<'s>,
    now: Time,
    audience: Audience,
    pub work: Work<'a, 's>,
    mail: Rooms<'s>,
    conflicts: Vec<Unsettled>,
    /// Of the teams briefed so far.
    rules: BTreeMap<Team, Vec<Rule>>,
}

impl<'a, 's> Briefer<'a, 's> {
    pub fn new(tree: &'a Snapshot<'s>, now: Time) -> Result<Self> {
        let (mail, conflicts) = (Rooms::read(tree, *now.offset())?, conflicts::unsettled(tree)?);
        Ok(Self {
            tree,
            now,
            audience: Audience::Newcomer,
            work: Work::open(tree)?,
            mail,
            conflicts,
            rules: BTreeMap::new(),
        })
    }

    pub fn of_the_past(tree: &'a Snapshot<'s>, then: Time) -> Result<Self> {
        let present = Self::new(tree, then)?;
        Ok(Self { work: present.work.until(Some(then)), ..present })
    }

    pub fn compose(&mut self, line: &LineOfWork, budget: usize) -> Result<Brief> {
        let (tree, agent) = (self.tree, line.agent.as_ref());
        if let Some(team) = agent.and_then(Agent::team).filter(|team| !self.rules.contains_key(team)) {
            let rules = rules::standing(tree, team)?.into_iter().map(|rule| rule.signed(&self.work));
            self.rules.insert(team.clone(), rules.collect::<Result<_>>()?);
        }
        let outline = if agent.is_some() { None } else { self.work.outline(line)? };
        let name = match (agent, &outline) {
            (Some(agent), _) => self.mail.book.spelling(agent),
            (None, outline) => outline.as_ref().map_or_else(|| line.id().to_owned(), Outline::name),
        };
        let writer = match agent {
            Some(agent) => Some(agent.clone()),
            None => self.work.plain_folder(line)?,
        };
        let (saver, last) =
            writer.as_ref().map(|it| workstation::last_checkpoint(&self.work, it)).transpose()?.unzip();
        let last = last.unwrap_or_default();
        let saved_as = match saver.filter(Agent::is_person) {
            Some(folder) => folder.file(WorkFile::CHECKPOINT).to_string(),
            None => name.clone(),
        };
        let show_checkpoint = last.show_command(&saved_as);
        let digest = self.work.digest(line)?;
        let others_at_it: BTreeSet<String> =
            digest.people.iter().filter_map(|it| self.work.name_unless_mine(it)).collect();
        let background = Background {
            checkpoint: last.stamp.as_ref().map(|stamp| stamp.after.unwrap_or(stamp.at.timestamp() - 1)),
            has_summary: self.audience == Audience::AfterCompaction,
        };
        let show_journal = match agent {
            Some(_) => format!("atwz log {name} --kind journal -p -n 5"),
            None => format!("atwz show {name}"),
        };
        let recorded = JournalParts::new(&digest, background, &self.work, budget, show_journal);
        let own = self.own_decisions(line)?;
        let saved = writer.as_ref().map(|agent| WorkstationParts {
            shared: self,
            agent,
            name: &name,
            last: &last,
            show_checkpoint,
        });
        let code_state = CodeState::new(&self.work, &digest, last.stamp.as_ref());
        let critical = last.checkpoint.files();
        let mut paths = code_state.paths();
        paths.extend(critical.iter().map(String::as_str).filter(|path| !code_state.paths().contains(path)));
        let others = self.others_decisions(line, &paths)?;
        let (changed, code) = match self.work.is_present() {
            true => (self.changed_under(line, &code_state, &paths, &own, &others)?, code_state.code()?),
            false => Default::default(),
        };
        let (mut head, role) = match agent {
            Some(agent) => self.head(agent)?,
            None => (self.session_head(outline.as_ref(), &code)?, String::new()),
        };
        if agent.is_some() || !last.checkpoint.is_empty() {
            head += &self.about_checkpoint(&last, &last.show_command(&saved_as));
        }
        if !others_at_it.is_empty() {
            let names = Vec::from_iter(others_at_it).join(" and ");
            head += &format!(
                "Steps below come from sessions that {names} ran and shared, and not from your user.\n"
            );
        }
        let pinned = notes::pinned(&self.work, agent)?.into_iter().map(|note| format!("- {note}"));
        let tasks = saved.iter().map(WorkstationParts::tasks).collect::<Result<Vec<_>>>()?.concat();

        let mut parts = vec![BriefPart::new("Pinned", 20, pinned.collect()).within(usize::MAX, Cut::Evenly)];
        parts.extend(saved.iter().flat_map(|saved| saved.state(&role)));
        parts.extend([
            recorded.story(),
            recorded.standing(),
            BriefPart::new("Tasks", 3, [recorded.tasks(), tasks].concat()),
            recorded.undelivered(),
            recorded.files(),
            recorded.commands(),
            BriefPart::new("Changed under you", 3, changed.clone()).within(1_000, Cut::End),
        ]);
        parts.extend(match &saved {
            Some(saved) => saved.duties(&own)?,
            None => vec![parts::standing_decisions(&own, &name)],
        });
        let others = others.iter().map(|(agent, decision)| format!("- {agent}: {}", decision_line(decision)));
        parts.push(
            BriefPart::new("Others' decisions that bind you", 2, others.collect()).within(1_500, Cut::End),
        );

        // What is not here comes before all else, and is never cut.
        let head = code.iter().fold(head, |head, line| head + line + "\n");
        let whole = |length: usize| format!("atwz brief {name} --budget {}", length.next_multiple_of(1_000));
        let (text, left_out) = layout::fit(&head, parts, budget, whole, |room| recorded.retell(room));
        let (text, session) =
            (text::untagged(&text::printable(&text)), outline.map(|outline| outline.first.card.id));
        Ok(Brief { agent: agent.cloned(), session, text, left_out, damage: last.damage, code, changed })
    }

    /// Those that stand, of the line's agent and of its plain sessions, oldest first.
    fn own_decisions(&self, line: &LineOfWork) -> Result<Vec<Decision>> {
        let mut own = Vec::new();
        for person in self.tree.people()? {
            own.extend(
                decisions::recent(self.tree, &person)?
                    .into_iter()
                    .filter(|it| self.work.is_decision_of(it, line)),
            );
        }
        if let Some(agent) = &line.agent {
            own.extend(decisions::recent(self.tree, agent)?);
        }
        Ok(own)
    }

    /// The standing decisions of the agent's lead, and anybody's about `paths`. Those about the files come first.
    fn others_decisions(&self, line: &LineOfWork, paths: &[&str]) -> Result<Vec<(Agent, Decision)>> {
        let people = self.tree.people()?;
        let others =
            self.mail.book.agents().chain(&people).filter(|other| Some(*other) != line.agent.as_ref());
        let memo = work::cache_file(self.tree.store().location(), line).with_extension("decisions");
        let mut found = decisions::about(self.tree, others, paths, Some(&memo))?;
        found.retain(|(_, decision)| !self.work.is_decision_of(decision, line));
        found.truncate(MOST_OF_OTHERS);
        if let Some(Agent::Member(team, _)) = &line.agent {
            let mut leads = decisions::recent(self.tree, &team.lead())?;
            leads.retain(|decision| !found.iter().any(|(_, known)| known.id == decision.id));
            found.extend(leads.into_iter().rev().map(|decision| (team.lead(), decision)));
        }
        Ok(found)
    }

    fn changed_under(
        &self,
        line: &LineOfWork,
        code_state: &CodeState,
        paths: &[&str],
        own: &[Decision],
        others: &[(Agent, Decision)],
    ) -> Result<Vec<String>> {
        let others: Vec<Decision> = others.iter().rev().map(|(_, decision)| decision.clone()).collect();
        let edits = code_state.edits(paths, line, self.mail.book.agents())?;
        Ok([code_state.outdated(own), code_state.outdated(&others), edits, code_state.commits(paths)]
            .concat())
    }

    /// Who the agent is, and where its files are. Then its role, if that is long.
    fn head(&self, agent: &Agent) -> Result<(String, String)> {
        let member = self.roster(agent).and_then(|roster| roster.place_of(agent));
        let role = teams::role_as(self.tree, agent, member.as_ref())?;
        let signature = self.work.signature(&role)?;
        let (short_role, long_role) = match role.chars().count() {
            1..=SHORT_ROLE => (format!(" Role{signature}: {}", text::one_line(&role)), String::new()),
            _ if signature.is_empty() => (String::new(), role),
            _ => (format!(" Your role{signature} is below."), role),
        };
        let place = match agent {
            Agent::Solo(_) | Agent::Person(..) => String::new(),
            Agent::Lead(team) => format!(", the lead of {team}"),
            Agent::Member(team, _) => format!(", a teammate in {team}"),
        };
        let mut lines = vec![format!("You are {agent}{place}.{short_role}")];
        let scope = member.as_ref().and_then(|member| member.scope.as_deref());
        if let Some(scope) = scope {
            lines.push(format!(
                "Your scope{}: {}",
                self.work.signature(scope)?,
                text::cut(&text::one_line(scope), 600)
            ));
        }
        lines.push(format!("Your files: {ZONE_DIR}/{}/", agent.dir()));
        if member.is_some_and(|member| member.status == MemberStatus::Offboarded) {
            lines.push("Warning: you were removed from this team.".into());
        }
        Ok((lines.join("\n") + "\n", long_role))
    }

    /// When the checkpoint was saved, where all of it is, and whether it can be trusted.
    fn about_checkpoint(&self, last: &Recovered, show_command: &str) -> String {
        let date =
            last.stamp.as_ref().map(|stamp| format!(" of {}", dated(stamp.at, self.now))).unwrap_or_default();
        let (mut lines, instead) = if last.checkpoint.is_empty() {
            ("No checkpoint yet.\n".to_owned(), "there is no earlier one")
        } else {
            (format!("Checkpoint{date}; in full: `{show_command}`\n"), "this is your last readable one")
        };
        if let Some(damage) = &last.damage {
            lines += &format!(
                "Warning: your newest checkpoint is unreadable ({damage}), and {instead}. Check it, then save a new one.\n"
            );
        }
        lines
    }

    /// The branch is left to the lines on the `code`, where they name it.
    fn session_head(&self, outline: Option<&Outline>, code: &[String]) -> Result<String> {
        let Some(outline) = outline else {
            return Ok("Nothing of this work had been recorded yet.\n".into());
        };
        let card = &outline.last.card;
        let whose =
            self.work.other_person_of(&outline.last)?.map_or("Your".to_owned(), |name| format!("{name}'s"));
        let branch = card.branch.as_ref().map(|branch| format!(" on the branch `{branch}`"));
        let branch =
            branch.filter(|branch| !code.iter().any(|line| line.contains(branch))).unwrap_or_default();
        let end = if card.mid_turn { ", in the middle of a turn" } else { "" };
        let (name, last) = (outline.name(), dated(card.last, self.now));
        Ok(text::one_line(&format!(
            "{whose} work so far, in session {name}{branch}. The record ends at {last}{end}."
        )) + "\n")
    }

    fn roster(&self, agent: &Agent) -> Option<&Roster> {
        self.mail.book.rosters.iter().find(|roster| Some(&roster.team) == agent.team())
    }
}

fn dated(at: Time, now: Time) -> String {
    match (now - at).num_days() {
        ..1 => time::minute(at),
        days => format!("{}, {days}d ago", time::minute(at)),
    }
}

impl Recovered {
    fn show_command(&self, name: &str) -> String {
        match self.found_in {
            Some(commit) => format!("atwz show {name} --at {}", commit.short()),
            None => format!("atwz show {name}"),
        }
    }
}
