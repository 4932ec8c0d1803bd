//! Turns a rollout's records into steps. Each type that Codex has published is kept here, or left out by name.

use std::io;
use std::path::PathBuf;

use serde_json::Value;

use super::calls::{self, Calls, OpenCall, RecordPlace};
use super::history::{self, time_of};
use super::output::{self, CommandEnd};
use super::rollout::Rollout;
use super::subagents::{self, SubagentWork};
use super::words::{self, joined};
use crate::clients::jsonl::Records;
use crate::clients::steps::{DEEPEST_SUBAGENT, between, numbered, parsed, work_of_subagent};
use crate::format::Time;
use crate::format::journal::Verb;
use crate::recorder::client::json::{BoundedValue, items, text};
use crate::recorder::client::{Activity, Excerpt, Position, Step};

/// Settings, and the client's own bookkeeping.
const LEFT_OUT_RECORDS: &[&str] = &[
    "dynamic_tools_updated",
    "inter_agent_communication_metadata",
    "realtime_item",
    "security_risk_score",
    "state",
    "token_usage_record",
    "world_state",
];

/// Reasoning, look-ups, and what an item or an event reports too.
const LEFT_OUT_RESPONSES: &[&str] = &[
    "additional_tools",
    "compaction",
    "compaction_summary",
    "compaction_trigger",
    "configuration_update",
    "context_compaction",
    "ghost_snapshot",
    "image_generation_call",
    "reasoning",
    "tool_search_call",
    "tool_search_output",
    "web_search_call",
];

/// Reasoning, look-ups, what hooks and the client say, and what a call and its output report too.
const LEFT_OUT_EVENTS: &[&str] = &[
    "agent_reasoning",
    "agent_reasoning_raw_content",
    "collab_agent_interaction_end",
    "collab_agent_spawn_end",
    "collab_close_end",
    "collab_resume_end",
    "collab_waiting_end",
    "context_compacted",
    "dynamic_tool_call_request",
    "dynamic_tool_call_response",
    "error",
    "exited_review_mode",
    "guardian_assessment",
    "image_generation_end",
    "injected_message",
    "item_started",
    "task_started",
    "thread_goal_cleared",
    "thread_goal_updated",
    "thread_name_updated",
    "thread_settings_applied",
    "turn_started",
    "undo_completed",
    "user_message",
    "view_image_tool_call",
    "web_search_end",
];

/// The same, for items. A `UserMessage` that gets this far has no words.
const LEFT_OUT_ITEMS: &[&str] = &[
    "ContextCompaction",
    "DynamicToolCall",
    "ExitedReviewMode",
    "Extension",
    "FunctionCallOutput",
    "HookPrompt",
    "ImageGeneration",
    "ImageView",
    "Reasoning",
    "Sleep",
    "UserMessage",
    "WebSearch",
];

/// How Codex introduces a summary to the model, in a paragraph of its own.
const SUMMARY_PREFACE: &str = "Another language model started to solve this problem";

/// `depth` is 0 for a session, and one more for each level of subagents.
pub fn read(rollout: &Rollout, from: Position, depth: usize) -> io::Result<Excerpt> {
    let mut reader = Reader {
        rollout,
        depth,
        records: rollout.records(from)?,
        steps: Vec::new(),
        cwd: rollout.meta["cwd"].as_str().map(PathBuf::from),
        calls: Calls::default(),
        subagents: SubagentWork::default(),
        total_tokens: Value::Null,
    };
    reader.records.note_version(text(&rollout.meta["cli_version"]));
    let is_start = reader.records.offset() == 0;
    if is_start {
        reader.inherit()?;
    }
    let mut last_rest = reader.records.offset();
    while !reader.records.is_enough(reader.calls.is_at_rest()) {
        let offset = reader.records.offset();
        let Some(BoundedValue(record)) = reader.records.next()? else { break };
        let id = reader.records.stand_in_id(&rollout.thread);
        reader.take(&record, RecordPlace { id: &id, at: time_of(&record), offset })?;
        reader.calls.expire(reader.records.offset());
        if reader.calls.is_at_rest() {
            last_rest = reader.records.offset();
        }
    }
    // Only a reader that has seen a call gives its end the id that it has now.
    if !reader.records.is_enough(false) {
        reader.records.give_back(last_rest);
    }
    reader.catch_up(None);
    if is_start && let Some(first) = reader.steps.first_mut() {
        first.branch = rollout.meta["git"]["branch"].as_str().map(String::from);
        first.at = first.at.or(time_of(&rollout.meta));
    }
    reader.records.excerpt(reader.steps)
}

struct Reader<'a> {
    rollout: &'a Rollout,
    depth: usize,
    records: Records,
    steps: Vec<Step>,
    cwd: Option<PathBuf>,
    calls: Calls,
    subagents: SubagentWork,
    /// The running total of the last count of tokens.
    total_tokens: Value,
}

impl Reader<'_> {
    /// Says how the rollout continues another, and passes over what it has copied from that.
    fn inherit(&mut self) -> io::Result<()> {
        if self.rollout.meta["subagent_history_start_ordinal"].is_u64() {
            return Ok(());
        }
        let inherited = history::inheritance(self.rollout)?;
        let at = time_of(&self.rollout.meta);
        self.push(&format!("{} inherits", self.rollout.id()), at, inherited.activity);
        if !inherited.total_tokens.is_null() {
            self.count_tokens(&inherited.total_tokens, 0, at);
        }
        if inherited.copy_end > 0 {
            self.records = self.rollout.records(Position { offset: inherited.copy_end, check: None })?;
        }
        Ok(())
    }

    fn take(&mut self, record: &Value, place: RecordPlace<'_>) -> io::Result<()> {
        // A subagent's rollout may start with a copy of its parent's.
        let first_own = self.rollout.meta["subagent_history_start_ordinal"].as_u64();
        if record["ordinal"].as_u64().zip(first_own).is_some_and(|(ordinal, first)| ordinal < first) {
            return Ok(());
        }
        if let Some(prompt) = words::prompt(self.rollout, record) {
            self.say(place, Activity::prompt(prompt));
        } else if let Some((id, objective)) = words::goal(self.rollout, record) {
            let goal = if self.calls.sets_goal() {
                Activity::line(Verb::Said, format!("My goal: {objective}"))
            } else {
                Activity::prompt(objective)
            };
            self.push(&id, place.at, [goal]);
        } else if let Some(turns) = history::turns_rolled_back(record) {
            let rewinds = history::roll_back(self.rollout, place.offset, turns)?;
            self.push(place.id, place.at, rewinds);
        } else {
            self.take_record(record, place);
        }
        Ok(())
    }

    fn take_record(&mut self, record: &Value, place: RecordPlace<'_>) {
        let payload = &record["payload"];
        match record["type"].as_str().unwrap_or(text(&record["record_type"])) {
            "event_msg" if payload["type"] == "item_completed" => self.take_item(&payload["item"], place),
            "event_msg" => self.take_event(payload, place),
            "response_item" => self.take_response(payload, place),
            "session_meta" => {}
            "turn_context" => self.cwd = payload["cwd"].as_str().map(PathBuf::from).or(self.cwd.take()),
            "compacted" => {
                let message = text(&payload["message"]);
                let prefaced = message.strip_prefix(SUMMARY_PREFACE).and_then(|rest| rest.split_once('\n'));
                self.say(
                    place,
                    Activity::line(Verb::Summary, prefaced.map_or(message, |(_, summary)| summary)),
                );
            }
            "inter_agent_communication" => self.take_mail(payload, text(&payload["content"]), place),
            "retained_context" => self.take_answers(payload, place),
            kind if LEFT_OUT_RECORDS.contains(&kind) => {}
            _ if self.rollout.is_bare && place.offset == 0 => {}
            _ if self.rollout.is_bare && payload.is_null() => self.take_response(record, place),
            kind => self.records.not_understood(kind),
        }
    }

    fn take_item(&mut self, item: &Value, place: RecordPlace<'_>) {
        match text(&item["type"]) {
            "AgentMessage" => self.say(place, Activity::line(Verb::Said, joined(&item["content"]))),
            "Plan" => self.say(place, Activity::line(Verb::Plan, text(&item["text"]))),
            "CommandExecution" => self.take_command(item, place),
            "FileChange" => self.take_patch(item, place),
            "McpToolCall" => {
                let has_failed = item["status"] != "completed" || item["result"]["isError"] == true;
                let error = has_failed.then(|| text(&item["error"]["message"]));
                self.take_mcp_call(item, &item["id"], error, place);
            }
            "EnteredReviewMode" => self.take_review(item, place),
            "SubAgentActivity" => self.take_subagent_activity(item, place.at),
            "CollabAgentToolCall" => {
                for thread in items(&item["receiver_thread_ids"]).map(text) {
                    let task = (item["tool"] == "spawn_agent").then(|| text(&item["prompt"]));
                    self.take_subagent_news(thread, task, &item["agents_states"][thread], place.at);
                }
            }
            kind if LEFT_OUT_ITEMS.contains(&kind) => {}
            kind => self.records.not_understood(&format!("item {kind}")),
        }
    }

    fn take_event(&mut self, event: &Value, place: RecordPlace<'_>) {
        match text(&event["type"]) {
            "agent_message" => self.say(place, Activity::line(Verb::Said, text(&event["message"]))),
            "task_complete" | "turn_complete" => self.end_turn(place, Activity::TurnEnded),
            "turn_aborted" => self.end_turn(place, Activity::Interrupted),
            "token_count" => self.take_token_count(&event["info"], place),
            // The message that tells the model of it is there in every legacy rollout.
            "exec_command_end" if event["source"] == "user_shell" => {}
            "exec_command_end" => self.take_command(event, place),
            "patch_apply_end" => self.take_patch(event, place),
            "mcp_tool_call_end" => {
                let returned = &event["result"]["Ok"];
                let has_failed = returned.is_null() || returned["isError"] == true;
                let error = has_failed.then(|| text(&event["result"]["Err"]));
                self.take_mcp_call(&event["invocation"], &event["call_id"], error, place);
            }
            "entered_review_mode" => self.take_review(event, place),
            "sub_agent_activity" => self.take_subagent_activity(event, place.at),
            kind if LEFT_OUT_EVENTS.contains(&kind) => {}
            kind => self.records.not_understood(&format!("event {kind}")),
        }
    }

    /// What the model sent or was sent.
    fn take_response(&mut self, response: &Value, place: RecordPlace<'_>) {
        match text(&response["type"]) {
            "function_call" | "custom_tool_call" | "local_shell_call" => {
                let steps = self.calls.begin(&self.rollout.thread, response, place);
                self.extend(steps);
            }
            "function_call_output" | "custom_tool_call_output" => {
                if let Some((call, steps)) = self.calls.end(self.rollout, response, place.at) {
                    self.extend(steps);
                    self.take_subagent_output(&call, &response["output"], place.at);
                }
            }
            "message" if response["role"] == "user" => self.take_notice(&joined(&response["content"]), place),
            "message" if response["role"] == "assistant" && self.rollout.is_bare => {
                self.say(place, Activity::line(Verb::Said, joined(&response["content"])));
            }
            "message" => {}
            "agent_message" => self.take_mail(response, &joined(&response["content"]), place),
            kind if LEFT_OUT_RESPONSES.contains(&kind) => {}
            kind => self.records.not_understood(&format!("response {kind}")),
        }
    }

    /// What Codex tells the model in the user's name. The user's own words have an item or an event.
    fn take_notice(&mut self, notice: &str, place: RecordPlace<'_>) {
        if notice.starts_with("<user_shell_command>") && !self.rollout.has_items() {
            let Some((command, told)) = notice.split_once("</command>") else { return };
            let line = command.split_once("<command>").map_or("", |(_, line)| line.trim());
            let mut activities = vec![Activity::user_ran(place.id, line)];
            let end = between(told, "<result>", "</result>").and_then(CommandEnd::of_output);
            if let Some(CommandEnd::Ended { outcome, output }) = end {
                activities.extend(Activity::ended(place.id, outcome, &output));
            }
            self.push(place.id, place.at, activities);
        } else if let Some(news) = notice.strip_prefix("<subagent_notification>") {
            let news = news.trim_end().trim_end_matches("</subagent_notification>");
            let news = parsed(news);
            let thread = news["agent_id"].as_str().unwrap_or(text(&news["agent_path"]));
            self.take_subagent_news(thread, None, &news["status"], place.at);
        }
    }

    fn take_command(&mut self, item: &Value, place: RecordPlace<'_>) {
        // What is typed into a running command is no command of its own.
        if item["source"] != "unified_exec_interaction" {
            let steps = self.calls.end_command(item, place);
            self.extend(steps);
        }
    }

    fn take_patch(&mut self, item: &Value, place: RecordPlace<'_>) {
        let steps = self.calls.end_patch(item, place);
        self.extend(steps);
    }

    fn take_mcp_call(&mut self, call: &Value, call_id: &Value, error: Option<&str>, place: RecordPlace<'_>) {
        let id = format!("{} {}", self.rollout.thread, call_id.as_str().unwrap_or(place.id));
        let name = format!("mcp__{}__{}", text(&call["server"]), text(&call["tool"]));
        self.push(&id, place.at, calls::mcp_call(&id, &name, error));
    }

    fn take_review(&mut self, review: &Value, place: RecordPlace<'_>) {
        self.say(place, Activity::slash_command(format!("/review {}", text(&review["user_facing_hint"]))));
    }

    /// The output of a question that the model asked directly repeats these, under the same ids.
    fn take_answers(&mut self, retained: &Value, place: RecordPlace<'_>) {
        if retained["type"] != "verified_answer" {
            return;
        }
        let call_id = retained["call_id"].as_str().unwrap_or(place.id);
        if !self.calls.open(call_id).is_some_and(OpenCall::asks_for_a_secret) {
            let answers = items(&retained["questions"])
                .flat_map(|asked| Activity::answered(text(&asked["question"]), text(&asked["answer"])));
            self.push(&format!("{} {call_id}", self.rollout.thread), place.at, answers);
        }
    }

    fn take_token_count(&mut self, info: &Value, place: RecordPlace<'_>) {
        let Some(usage) = info.get("last_token_usage") else { return };
        let used = |key: &str| usage[key].as_u64().unwrap_or(0);
        let fresh_input = used("input_tokens").saturating_sub(used("cached_input_tokens"));
        let tokens = fresh_input.saturating_add(used("output_tokens"));
        match info.get("total_token_usage") {
            Some(total) => self.count_tokens(total, tokens, place.at),
            None => self.push(place.id, place.at, [Activity::Tokens(tokens)]),
        }
    }

    /// Codex repeats a count whenever its rate limits change. Only a new request changes the total.
    fn count_tokens(&mut self, total: &Value, tokens: u64, at: Option<Time>) {
        if *total != self.total_tokens {
            self.total_tokens = total.clone();
            self.push(&format!("{} tokens {total}", self.rollout.id()), at, [Activity::Tokens(tokens)]);
        }
    }

    fn take_mail(&mut self, mail: &Value, message: &str, place: RecordPlace<'_>) {
        if let Some(activity) = subagents::message(text(&mail["author"]), message) {
            self.say(place, activity);
        }
    }

    fn take_subagent_activity(&mut self, activity: &Value, at: Option<Time>) {
        let thread = text(&activity["agent_thread_id"]);
        if activity["kind"] == "started" {
            self.extend(subagents::spawn(thread, text(&activity["agent_path"]), at));
        }
        self.follow_subagent(thread, at);
    }

    /// Before subagents had paths, only the outputs of `spawn_agent` and `wait` named them.
    fn take_subagent_output(&mut self, call: &OpenCall, output: &Value, at: Option<Time>) {
        if !matches!(call.tool.as_str(), "spawn_agent" | "wait" | "wait_agent") {
            return;
        }
        let output = parsed(&output::texts(output).concat());
        if let Some(thread) = output["agent_id"].as_str() {
            self.take_subagent_news(thread, Some(text(&call.arguments["message"])), &Value::Null, at);
        }
        for (thread, status) in output["status"].as_object().into_iter().flatten() {
            self.take_subagent_news(thread, None, status, at);
        }
    }

    /// A subagent was given its first `task`, or has a `status`.
    fn take_subagent_news(&mut self, thread: &str, task: Option<&str>, status: &Value, at: Option<Time>) {
        if let Some(task) = task {
            self.extend(subagents::spawn(thread, &format!("a subagent, for {task}"), at));
        }
        self.follow_subagent(thread, at);
        self.extend(subagents::report_in(thread, status, at));
    }

    fn follow_subagent(&mut self, thread: &str, at: Option<Time>) {
        let (parent, depth) = (self.rollout, self.depth + 1);
        if depth <= DEEPEST_SUBAGENT {
            self.subagents.add(thread, || {
                let child = parent.other(thread).filter(|child| child.parent() == Some(&parent.thread));
                child.map(|child| work_of_subagent(|from| read(&child, from, depth))).unwrap_or_default()
            });
        }
        self.catch_up(at);
    }

    fn end_turn(&mut self, place: RecordPlace<'_>, end: Activity) {
        self.say(place, end);
        self.calls.end_turn();
    }

    /// Adds a step of the conversation, after all the work that came before it.
    fn say(&mut self, place: RecordPlace<'_>, activity: Activity) {
        // What was said last stays the answer, whatever a subagent did before the turn ended.
        if activity != Activity::TurnEnded {
            self.catch_up(place.at);
        }
        self.push(place.id, place.at, [activity]);
    }

    fn catch_up(&mut self, until: Option<Time>) {
        let (commands, work) = (self.calls.announce(), self.subagents.take_until(until));
        self.extend(commands);
        self.steps.extend(work);
    }

    fn push(&mut self, id: &str, at: Option<Time>, activities: impl IntoIterator<Item = Activity>) {
        self.extend(numbered(id, at, activities));
    }

    fn extend(&mut self, steps: Vec<Step>) {
        self.steps.extend(steps.into_iter().map(|step| Step { cwd: self.cwd.clone(), ..step }));
    }
}
