//! Whether a teammate is back. Spawning proves nothing: only a receipt or the lead's word does.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::changes;
use crate::format::team::roster::{MemberStatus, RosterEntry};
use crate::format::{Actor, Agent, Team, Time, time};
use crate::store::{Snapshot, Store};
use crate::zone::Zone;
use crate::zone::directory::roster::{Member, update};

/// How it is known that a teammate is back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    /// A message from it, seen in this session.
    Receipt,
    LeadsWord,
    UsersWord,
}

/// One coming back of a team. A teammate is revived at most once in each.
#[derive(Clone, Debug, Default)]
pub struct TeamRun {
    /// The lead's session, if the caller runs in an agent client.
    session: Option<String>,
    /// The random token of the team's last `reactivate` on this machine.
    reactivation: Option<String>,
}

impl TeamRun {
    pub fn now(store: &Store, team: &Team, session: Option<&str>) -> Self {
        Self {
            session: session.map(str::to_owned),
            reactivation: fs::read_to_string(token_file(store, team)).ok(),
        }
    }

    /// Whether the team was reactivated here, and nothing has shown this member to be back since.
    pub fn awaits(&self, member: &Member) -> bool {
        member.status.is_awake() && self.follows_reactivation(&member.entry)
    }

    fn follows_reactivation(&self, entry: &RosterEntry) -> bool {
        self.reactivation.as_deref().is_some_and(|token| entry.text("reactivation") != Some(token))
    }

    /// Whether the member was last known to be up on some other occasion.
    fn is_new_to(&self, entry: &RosterEntry, evidence: Confirmation) -> bool {
        match (self.session.as_deref(), entry.text("session")) {
            // `--resume` keeps the session, and a reactivation then tells the occasions apart.
            (Some(current), Some(last)) => current != last || self.follows_reactivation(entry),
            // A receipt with no reactivation before it follows the first spawn.
            _ => {
                self.follows_reactivation(entry)
                    || (evidence != Confirmation::Receipt && entry.text("confirmed_by").is_none())
            }
        }
    }

    pub fn record(&self, entry: &mut RosterEntry) {
        if self.session.is_none() && self.follows_reactivation(entry) {
            entry.unset("session");
        }
        for (key, value) in [("session", &self.session), ("reactivation", &self.reactivation)] {
            value.iter().for_each(|value| entry.set(key, value.as_str()));
        }
    }
}

/// Opens a new occasion. It is noted on this machine alone, so reactivating commits nothing.
pub fn begin_reactivation(zone: &Zone, team: &Team) -> Result<()> {
    let file = token_file(zone.store(), team);
    let token = format!("{:012x}", fastrand::u64(..1 << 48));
    let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, token));
    written.with_context(|| format!("cannot write {}", file.display()))
}

/// Records that a teammate is back, and returns whether that counted as a revival.
/// Repeating it on one occasion changes nothing, except that a receipt replaces a word.
pub fn confirm(
    tree: &mut Snapshot,
    agent: &Agent,
    evidence: Confirmation,
    occasion: &TeamRun,
    now: Time,
) -> Result<bool> {
    update(tree, agent, now, |entry| {
        let revived = entry.status() == MemberStatus::Benched || occasion.is_new_to(entry, evidence);
        if revived {
            entry.set("revived_count", entry.revived_count().saturating_add(1));
            entry.set("spawned_at", time::stamp(now));
        }
        let known = entry.text("confirmed_by");
        if revived || known.is_none() || (evidence == Confirmation::Receipt && known != Some("receipt")) {
            let by = match evidence {
                Confirmation::Receipt => "receipt",
                Confirmation::LeadsWord => "lead",
                Confirmation::UsersWord => "user",
            };
            entry.set("confirmed_by", by);
            entry.set("confirmed_at", time::stamp(now));
        }
        entry.set_status(MemberStatus::Active);
        occasion.record(entry);
        revived
    })
}

/// Records the word of the lead or the user that a teammate is back, or that it failed to come back.
pub fn take_word(zone: &Zone, name: &str, is_back: bool, session: Option<&str>) -> Result<Member> {
    let (team, _) = changes::teammate(zone, name)?;
    let occasion = TeamRun::now(zone.store(), &team, session);
    let (evidence, whose) = match zone.actor()? {
        Actor::User => (Confirmation::UsersWord, "user"),
        Actor::Agent(_) => (Confirmation::LeadsWord, "lead"),
    };
    changes::manage(zone, name, "confirm a teammate", |tree, agent| {
        if is_back {
            confirm(tree, agent, evidence, &occasion, zone.now())?;
            return Ok(format!("{agent} is back, on the {whose}'s word"));
        }
        update(tree, agent, zone.now(), |entry| entry.set_status(MemberStatus::FailedToReactivate))?;
        Ok(format!("{agent} failed to come back, on the {whose}'s word"))
    })
}

fn token_file(store: &Store, team: &Team) -> PathBuf {
    store.location().state_dir().join("reactivations").join(team.to_string())
}
