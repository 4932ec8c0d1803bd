use anyhow::Result;
use serde::Serialize;

use crate::cli::{Context, Page, Style, fit};
use crate::model::team::roster::Standing;
use crate::model::time::{self, Edge};
use crate::model::{Agent, Time, When, ZonePath, text};
use crate::sync::{self, Unpushed};
use crate::zone::conflicts::{self, Unsettled};
use crate::zone::mail::Letter;
use crate::zone::staff::Occasion;
use crate::zone::status::{Condition, Overview};
use crate::zone::{Directory, Scope};

/// How many of an agent's blockers or documents, or of the unsaved files, the screen names.
const MOST_NAMED: usize = 3;
/// Lines are cut to this in a pipe, where a model pays for each character.
const PIPE_WIDTH: usize = 120;

/// Show how each agent is doing, and what needs attention
///
/// An agent is stale when its last checkpoint is over a day old, and silent when nothing at all has
/// come from it for as long. A promise is overdue after 14 days; a document after 1, 7 or 14, by
/// its priority.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz status shop")]
pub struct Args {
    /// Only this team
    team: Option<String>,
    /// As things stood then
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
}

#[derive(Serialize)]
struct Status {
    at: Time,
    #[serde(flatten)]
    overview: Overview,
    conflicts: Vec<Unsettled>,
    #[serde(flatten)]
    machine: Machine,
}

/// What holds on this machine now, and is unknown of the past.
#[derive(Default, Serialize)]
struct Machine {
    /// Teammates who were reactivated here, and have not been heard from since.
    unconfirmed: Vec<Agent>,
    unsaved: Vec<ZonePath>,
    unpushed: Option<Unpushed>,
    sync_failure: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let store = zone.store();
    let when = args.at.map(|at| context.when(&at, Edge::End)).transpose()?;
    let (tree, unsaved) = match &when {
        Some(when) => (crate::audit::snapshot_at(&zone, when)?, Vec::new()),
        None => zone.present_and_unsaved(&Scope::Live)?,
    };
    let at = match (&when, tree.commit()) {
        (Some(When::Time(time)), _) => zone.now().min(*time),
        (Some(When::Commit(_)), Some(commit)) => store.commit(commit)?.time,
        _ => zone.now(),
    };
    let team = args.team.map(|name| Directory::read(&tree)?.team(&name)).transpose()?;
    let overview = Overview::read(&tree, team.as_ref(), at)?;
    let is_awaited = |agent: &&Condition| {
        let on_roster = agent.team.as_ref().zip(agent.member.as_ref());
        on_roster.is_some_and(|(team, member)| Occasion::now(store, team, None).awaits(member))
    };
    let machine = match when {
        Some(_) => Machine::default(),
        None => Machine {
            unconfirmed: overview.agents.iter().filter(is_awaited).map(|agent| agent.name.clone()).collect(),
            unsaved,
            unpushed: sync::unpushed(store)?,
            sync_failure: sync::background_failure(store),
        },
    };
    let status = Status { at, overview, conflicts: conflicts::unsettled(&tree)?, machine };
    context.page(&status, |page| {
        status.show_agents(page);
        status.show_concerns(page);
        if when.is_none() {
            status.machine.show(page);
        }
    })
}

impl Status {
    fn show_agents(&self, page: &mut Page) {
        if self.overview.agents.is_empty() {
            page.line("no agents yet; make one with `atwz onboard NAME --role TEXT`\n");
        }
        let same_team = |one: &Condition, other: &Condition| one.team.is_some() && one.team == other.team;
        for group in self.overview.agents.chunk_by(same_team) {
            let team = group.first().and_then(|agent| agent.team.as_ref());
            if let Some(team) = team {
                page.styled(Style::Heading, team).end_line();
            }
            group
                .iter()
                .for_each(|agent| self.show_agent(page, agent, if team.is_some() { "  " } else { "" }));
            page.end_line();
        }
    }

    fn show_agent(&self, page: &mut Page, agent: &Condition, indent: &str) {
        let age = agent.checkpoint_at.map(|at| format!("checkpoint {} ago", time::age(at, self.at)));
        let counts = [
            (agent.open_tasks, "task"),
            (agent.open_promises, "promise"),
            (agent.unacknowledged_rules, "new rule"),
        ];
        let counts =
            counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| text::count(count, noun));
        let facts: Vec<String> =
            std::iter::once(age.unwrap_or("no checkpoint".into())).chain(counts).collect();
        let flags = [
            (agent.status == Standing::Benched, "benched"),
            (agent.status == Standing::FailedToReactivate, "failed to reactivate"),
            (self.machine.unconfirmed.contains(&agent.name), "not back yet"),
            (agent.stale, "stale"),
            (agent.silent, "silent"),
        ];
        page.text(indent).styled(Style::Agent, &agent.name).text(if agent.name.is_lead() {
            " (lead)  "
        } else {
            "  "
        });
        page.styled(Style::Dim, facts.join(", "));
        for (_, flag) in flags.iter().filter(|(holds, _)| *holds) {
            page.text("  ").styled(Style::Warning, flag);
        }
        page.end_line();

        let indent = format!("{indent}  ");
        agent.objective.iter().for_each(|objective| entry(page, &indent, "", objective));
        agent.blockers.iter().take(MOST_NAMED).for_each(|blocker| entry(page, &indent, "blocked: ", blocker));
        for letter in agent.documents.iter().take(MOST_NAMED) {
            entry(page, &indent, &format!("{} ", letter.short_id()), &self.describe(letter));
        }
        for (count, noun, command) in [
            (agent.blockers.len(), "more blocker", "brief"),
            (agent.documents.len(), "more document", "inbox"),
        ] {
            if count > MOST_NAMED {
                let more = text::count(count - MOST_NAMED, noun);
                page.styled(
                    Style::Dim,
                    format!("{indent}and {more}: `atwz {command} {}`", agent.name.address()),
                )
                .end_line();
            }
        }
    }

    fn describe(&self, letter: &Letter) -> String {
        let age = letter.date.map(|date| format!(", {} ago", time::age(date, self.at))).unwrap_or_default();
        format!("{} from {}{age}: {}", letter.kind, letter.sender, letter.subject)
    }

    fn show_concerns(&self, page: &mut Page) {
        let Overview { overlaps, overdue_promises, overdue_documents, for_user, problems, .. } =
            &self.overview;
        let mut concerns: Vec<(&str, String)> = Vec::new();
        for letter in for_user {
            let label = if letter.lacks_taker() { "needs a taker: " } else { "for the user: " };
            concerns.push((label, format!("{} {}", letter.short_id(), self.describe(letter))));
        }
        for owed in overdue_promises {
            let id = text::abbreviate(&owed.promise.id);
            concerns.push(("overdue promise: ", format!("{id} of {}: {}", owed.agent, owed.promise.text)));
        }
        for letter in overdue_documents {
            let waiting = letter.waiting_names();
            concerns.push((
                "overdue document: ",
                format!("{} for {waiting}: {}", letter.short_id(), letter.subject),
            ));
        }
        for overlap in overlaps {
            let ([one, other], shared) =
                (&overlap.agents, Vec::from_iter(overlap.shared.iter().cloned()).join(", "));
            concerns.push(("overlap: ", format!("{} of {one} and {other}: {shared}", overlap.kind)));
        }
        if concerns.len() + problems.len() + self.conflicts.len() == 0 {
            return;
        }
        page.styled(Style::Heading, "Needs attention").end_line();
        concerns.iter().for_each(|(label, text)| entry(page, "  ", label, text));
        // These hold a path or a command, which is of no use cut short.
        problems
            .iter()
            .for_each(|problem| page.text("  ").styled(Style::Warning, "not understood: ").line(problem));
        for conflict in &self.conflicts {
            let path = shlex::try_quote(conflict.path.as_str()).unwrap_or_default();
            page.text("  ")
                .styled(Style::Warning, "conflict: ")
                .line(format!("`atwz settle {path} --keep current` (or other)"));
        }
        page.end_line();
    }
}

impl Machine {
    fn show(&self, page: &mut Page) {
        match &self.unsaved[..] {
            [] => page.line("Everything is saved."),
            files => {
                let mut named: Vec<String> = files.iter().take(MOST_NAMED).map(ToString::to_string).collect();
                named
                    .extend((files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED)));
                page.styled(Style::Warning, "Unsaved: ")
                    .line(format!("{}; run `atwz save`", named.join(", ")));
            }
        }
        match &self.unpushed {
            None => page.line("Never pushed; `atwz push REMOTE` makes a copy elsewhere."),
            Some(Unpushed { remote, commits: 0 }) => page.line(format!("Everything is pushed to {remote}.")),
            Some(Unpushed { remote, commits }) => {
                page.styled(Style::Warning, "Unpushed: ")
                    .line(format!("{} for {remote}; run `atwz sync`", text::count(*commits, "commit")));
            }
        }
        if let Some(failure) = &self.sync_failure {
            page.styled(Style::Warning, "The last automatic sync failed: ").line(failure);
        }
    }
}

/// One line, cut to the screen.
fn entry(page: &mut Page, indent: &str, label: &str, text: &str) {
    let room = page.width().unwrap_or(PIPE_WIDTH).saturating_sub(indent.len() + label.len());
    page.text(indent).styled(Style::Warning, label).line(fit(text, room.max(20)));
}
