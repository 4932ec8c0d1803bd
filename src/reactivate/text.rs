//! What `reactivate` prints: the briefs, how to spawn each teammate, and the work that was not taken.

use super::agents::ReturningAgent;
use super::{AgentsBack, Candidate};
use crate::brief::spawn;
use crate::format::{Agent, Time};
use crate::page::{Page, Style};

pub fn others(page: &mut Page, others: &[Candidate], now: Time) {
    if !others.is_empty() {
        page.end_line();
        page.styled(Style::Heading, "Not taken; `atwz reactivate NAME` takes one:").end_line();
        others.iter().for_each(|other| page.line(format!("  {}", other.described(now))));
    }
}

pub fn render(page: &mut Page, comeback: &AgentsBack) {
    let (agents, own_brief) = (&comeback.reactivation.agents, comeback.own_brief.as_deref());
    let is_running =
        |member: &ReturningAgent| comeback.running.iter().any(|running| running.name == member.agent);
    if let Some(brief) = own_brief {
        page.line(brief);
    }
    let mut introduced = false;
    for returning in agents.iter().filter(|returning| !is_running(returning)) {
        if !matches!(returning.agent, Agent::Member(..)) {
            introduced = false;
            if own_brief.is_none() && comeback.running.is_empty() {
                page.line(&returning.brief);
            }
            continue;
        }
        if !std::mem::replace(&mut introduced, true) {
            page.styled(Style::Heading, "Spawn each teammate with the Agent tool and these arguments.")
                .end_line();
            page.line(match comeback.hooks {
                true => "A hook adds its role and brief. Only its own message shows that it is back.",
                false => {
                    "No hook is active: pass the text below them as its prompt. When a teammate's own\n\
                     message arrives, record that with `atwz team confirm NAME`."
                }
            });
        }
        render_spawn(page, comeback, returning);
    }

    for (label, receipt) in [("Back", true), ("Spawned, but not heard from", false)] {
        let named = comeback.running.iter().filter(|running| running.receipt == receipt);
        list(page, label, named.map(|running| running.name.to_string()).collect());
    }
    let damaged = agents.iter().filter(|returning| returning.damage.is_some());
    list(
        page,
        "Newest checkpoint unreadable, as the brief says",
        damaged.map(|it| it.agent.to_string()).collect(),
    );
    let asleep = comeback.reactivation.asleep.iter().map(|member| member.agent.to_string());
    list(page, "Benched or failed, and woken only by `atwz reactivate NAME`", asleep.collect());
    if agents.is_empty() && comeback.others.is_empty() {
        page.line("Nobody works here yet. After `atwz install`, every session is recorded.");
        page.line("For an agent with a name: `atwz onboard NAME --role TEXT`.");
    }
}

fn render_spawn(page: &mut Page, comeback: &AgentsBack, member: &ReturningAgent) {
    let (model, subagent) = (member.model.as_deref(), member.subagent.as_deref());
    let call = |prompt| comeback.client.spawn_call(&member.agent, model, subagent, prompt);
    if comeback.hooks {
        return page.line(call(Some(short_prompt(member))));
    }
    page.end_line();
    page.styled(Style::Heading, call(None)).end_line();
    page.line(whole_prompt(member));
}

fn list(page: &mut Page, label: &str, names: Vec<String>) {
    if !names.is_empty() {
        page.line(format!("{label}: {}", names.join(", ")));
    }
}

const RECEIPT: &str = "Message team-lead that you are back, with your next action. Then wait.";

/// The prompt of a spawn that a hook will complete. Should none run, the teammate can still find its brief.
pub fn short_prompt(member: &ReturningAgent) -> String {
    format!("{RECEIPT} No brief below? Run `atwz brief {}`.", member.agent.address())
}

/// The prompt of a spawn that no hook will add to.
pub fn whole_prompt(member: &ReturningAgent) -> String {
    let briefing =
        spawn::complete(member.brief.clone(), &member.role, &member.role_signature, member.plan_approval);
    format!("{briefing}Add `--as {}` to your atwz commands.\n{RECEIPT}", member.agent.address())
}
