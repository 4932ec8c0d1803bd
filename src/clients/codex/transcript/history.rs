//! Rewinds and forks, which name a place in a rollout. The recorder needs the request that is there.

use std::io;

use serde_json::Value;

use super::rollout::Rollout;
use super::words;
use crate::clients::steps::first_step;
use crate::format::{Time, time};
use crate::recorder::client::json::{BoundedValue, text};
use crate::recorder::client::{Activity, Position, Rewind};

/// How many rollouts are followed back in search of a request.
const LONGEST_CHAIN: usize = 64;
/// A legacy fork writes its copy of the origin within this time.
const COPYING_SECONDS: i64 = 5;

/// How a rollout continues another.
#[derive(Default)]
pub struct Inheritance {
    /// The rewind or the fork.
    pub activity: Option<Activity>,
    /// The count of tokens that it starts from.
    pub total_tokens: Value,
    /// Where its own records begin, if it starts with a copy of its origin's.
    pub copy_end: u64,
}

struct Request {
    step: String,
    at: Option<Time>,
    /// A checksum of a prompt. A goal has none.
    prompt: Option<u32>,
    stands: bool,
}

/// The start of a rollout, up to some offset.
#[derive(Default)]
struct Prefix {
    requests: Vec<Request>,
    total_tokens: Value,
}

impl Prefix {
    fn read(rollout: &Rollout, end: u64) -> io::Result<Self> {
        let mut records = rollout.records(Position::default())?;
        let mut prefix = Self::default();
        while records.offset() < end
            && let Some(BoundedValue(record)) = records.next()?
        {
            let at = time_of(&record);
            if let Some(prompt) = words::prompt(rollout, &record) {
                let step = first_step(&records.stand_in_id(&rollout.thread));
                let prompt = Some(crc32fast::hash(prompt.as_bytes()));
                prefix.requests.push(Request { step, at, prompt, stands: true });
            } else if let Some((id, _)) = words::goal(rollout, &record) {
                let step = first_step(&id);
                if !prefix.requests.iter().any(|known| known.step == step) {
                    prefix.requests.push(Request { step, at, prompt: None, stands: true });
                }
            } else if let Some(turns) = turns_rolled_back(&record) {
                prefix.last_prompts(turns).for_each(|request| request.stands = false);
            } else if let Some(total) = total_tokens(&record) {
                prefix.total_tokens = total.clone();
            }
        }
        Ok(prefix)
    }

    /// The last first.
    fn last_prompts(&mut self, count: usize) -> impl Iterator<Item = &mut Request> {
        self.requests
            .iter_mut()
            .rev()
            .filter(|request| request.stands && request.prompt.is_some())
            .take(count)
    }
}

pub fn time_of(record: &Value) -> Option<Time> {
    time::parse_utc(text(&record["timestamp"]))
}

pub fn total_tokens(record: &Value) -> Option<&Value> {
    record["payload"]["info"].get("total_token_usage")
}

/// A legacy rollout marks a rewind with the number of turns that it takes back.
pub fn turns_rolled_back(record: &Value) -> Option<usize> {
    if record["payload"]["type"] != "thread_rolled_back" {
        return None;
    }
    record["payload"]["num_turns"].as_u64()?.try_into().ok()
}

/// Takes back the last prompts before `offset`. Each is named, since a fork's journal lacks the first ones.
pub fn roll_back(rollout: &Rollout, offset: u64, turns: usize) -> io::Result<Vec<Activity>> {
    let mut prefix = Prefix::read(rollout, offset)?;
    let rewind = |request: &mut Request| Activity::Rewound(Rewind::Before(request.step.clone()));
    Ok(prefix.last_prompts(turns).map(rewind).collect::<Vec<_>>().into_iter().rev().collect())
}

pub fn inheritance(rollout: &Rollout) -> io::Result<Inheritance> {
    let origin = rollout.meta["forked_from_id"].as_str();
    let is_later_file =
        rollout.id() != rollout.thread && rollout.path.to_string_lossy().contains(&rollout.thread);
    let base = &rollout.meta["history_base"];
    if base.is_object() {
        return from_base(rollout, if is_later_file { None } else { origin });
    }
    if is_later_file {
        // The rewind went back to the very start.
        return Ok(Inheritance {
            activity: Some(Activity::Rewound(Rewind::After(None))),
            ..Default::default()
        });
    }
    match origin.filter(|_| !rollout.has_items()).and_then(|origin| rollout.other(origin)) {
        Some(origin) => from_copy(rollout, &origin),
        None => Ok(Inheritance::default()),
    }
}

/// `history_base` names a rollout and how much of it counts. That one may have a base in turn.
fn from_base(rollout: &Rollout, origin: Option<&str>) -> io::Result<Inheritance> {
    let mut inherited = Inheritance::default();
    let forked = |session: &str, request| Some(Activity::Forked { session: session.into(), request });
    let mut base = rollout.meta["history_base"].clone();
    for _ in 0..LONGEST_CHAIN {
        let Some(earlier) = rollout.other(text(&base["thread_id"])) else { break };
        let prefix = Prefix::read(&earlier, base["end_byte_offset"].as_u64().unwrap_or(u64::MAX))?;
        if inherited.total_tokens.is_null() {
            inherited.total_tokens = prefix.total_tokens;
        }
        let last = prefix.requests.into_iter().rfind(|request| request.stands).map(|request| request.step);
        if last.is_none() && earlier.meta["history_base"].is_object() {
            base = earlier.meta["history_base"].clone();
            continue;
        }
        inherited.activity = match origin {
            Some(_) if last.is_none() => None,
            Some(_) => forked(&earlier.thread, last),
            // A fork that is rewound to what it inherited has nothing left of its own.
            None if earlier.thread != rollout.thread => Some(Activity::Rewound(Rewind::After(None))),
            None => Some(Activity::Rewound(Rewind::After(last))),
        };
        return Ok(inherited);
    }
    inherited.activity = origin.and_then(|origin| forked(origin, None));
    Ok(inherited)
}

/// A legacy fork starts with its origin's records, and nothing marks their end. They last for as long as the
/// prompts are the origin's, and were not typed again after the fork.
fn from_copy(fork: &Rollout, origin: &Rollout) -> io::Result<Inheritance> {
    let originals = Prefix::read(origin, u64::MAX)?.requests;
    let mut originals = originals.into_iter().filter(|request| request.prompt.is_some());
    let mut records = fork.records(Position::default())?;
    let forked_at = records.next()?.and_then(|BoundedValue(first)| time_of(&first));
    let mut inherited = Inheritance::default();
    let mut is_in_copied_turn = false;
    while let Some(BoundedValue(record)) = records.next()? {
        if let Some(prompt) = words::prompt(fork, &record) {
            let at = time_of(&record);
            let is_early =
                at.zip(forked_at).is_none_or(|(at, fork)| (at - fork).num_seconds() < COPYING_SECONDS);
            let is_same = |original: &Request| original.prompt == Some(crc32fast::hash(prompt.as_bytes()));
            let original = originals.next().filter(|it| is_same(it) && (is_early || it.at == at));
            let Some(original) = original else { break };
            let (session, request) = (origin.thread.clone(), Some(original.step));
            inherited.activity = Some(Activity::Forked { session, request });
            is_in_copied_turn = true;
        }
        if is_in_copied_turn {
            inherited.copy_end = records.offset();
            if let Some(total) = total_tokens(&record) {
                inherited.total_tokens = total.clone();
            }
            is_in_copied_turn = !matches!(text(&record["payload"]["type"]), "task_complete" | "turn_aborted");
        }
    }
    Ok(inherited)
}
