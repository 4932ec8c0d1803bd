//! Whether a teammate is back. Spawning proves nothing: only a receipt or the lead's word does.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::members;
use crate::caller::{Caller, binding};
use crate::format::team::roster::{MemberStatus, RosterEntry};
use crate::format::{Actor, Team, Time, time};
use crate::state::LocalFile;
use crate::store::Store;
use crate::zone::Zone;
use crate::zone::directory::roster::{Member, Roster};

/// How it is known that a teammate is back. The roster keeps it as `confirmed_by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Confirmation {
    /// The hooks saw a message from the teammate.
    Receipt,
    /// Its lead ran `team confirm`.
    Lead,
    /// The user ran `team confirm`.
    User,
}

/// One occasion on which a team is started or brought back. A teammate is revived at most once in each.
#[derive(Clone, Debug, Default)]
pub struct TeamStart {
    /// The lead's session, if the caller runs in an agent client.
    session: Option<String>,
    /// The random token of the team's last `reactivate` on this machine.
    reactivation: Option<String>,
}

impl TeamStart {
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
    fn is_new_to(&self, entry: &RosterEntry, confirmation: Confirmation) -> bool {
        match (self.session.as_deref(), entry.text("session")) {
            // `--resume` keeps the session, and a reactivation then tells the occasions apart.
            (Some(current), Some(last)) => current != last || self.follows_reactivation(entry),
            // A receipt with no reactivation before it follows the first spawn.
            _ => {
                self.follows_reactivation(entry)
                    || (confirmation != Confirmation::Receipt && entry.text("confirmed_by").is_none())
            }
        }
    }

    pub fn record(&self, entry: &mut RosterEntry) {
        if self.session.is_none() && self.follows_reactivation(entry) {
            entry.unset("session");
        }
        for (key, value) in [("session", &self.session), ("reactivation", &self.reactivation)] {
            if let Some(value) = value {
                entry.set(key, value.as_str());
            }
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
/// Repeating it within one run changes nothing, except that a receipt replaces somebody's word.
pub fn record_return(entry: &mut RosterEntry, by: Confirmation, run: &TeamStart, now: Time) -> bool {
    let revived = entry.status() == MemberStatus::Benched || run.is_new_to(entry, by);
    if revived {
        entry.set("revived_count", entry.revived_count().saturating_add(1));
        entry.set("spawned_at", time::stamp(now));
    }
    let known = entry.text("confirmed_by");
    if revived || known.is_none() || (by == Confirmation::Receipt && known != Some("receipt")) {
        entry.set("confirmed_by", by.to_string());
        entry.set("confirmed_at", time::stamp(now));
    }
    entry.set_status(MemberStatus::Active);
    run.record(entry);
    revived
}

/// Records the word of the lead or the user that a teammate is back, or that it failed to come back.
pub fn confirm(caller: &Caller, name: &str, is_back: bool) -> Result<Member> {
    let zone = &*caller.zone()?;
    let (team, _) = members::teammate(zone, name)?;
    let run = TeamStart::now(zone.store(), &team, binding::id(caller, zone).as_deref());
    let by = if zone.actor()? == Actor::User { Confirmation::User } else { Confirmation::Lead };
    members::change_member(zone, name, "confirm a teammate", |tree, agent| {
        Roster::edit_entry(tree, agent, zone.now(), |entry| {
            if is_back {
                record_return(entry, by, &run, zone.now());
                format!("{agent} is back, on the {by}'s word")
            } else {
                entry.set_status(MemberStatus::FailedToReactivate);
                format!("{agent} failed to come back, on the {by}'s word")
            }
        })
    })
}

fn token_file(store: &Store, team: &Team) -> PathBuf {
    store.location().file(LocalFile::Reactivations).join(team.to_string())
}
