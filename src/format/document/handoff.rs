//! The body of a handoff: seven sections, of which the second lists the tasks.

use std::fmt::Write;

use crate::format::markdown;

pub const NOT_RECORDED: &str = "Not recorded.";

/// Everything that a handoff says. Lists hold one line per item.
#[derive(Debug, Default)]
pub struct HandoffBody {
    pub giver: String,
    pub taker: String,
    pub why: String,
    pub metadata: Vec<String>,
    pub tasks: Vec<String>,
    /// Titled passages of the giver's checkpoint.
    pub context: Vec<(String, String)>,
    pub decisions: Vec<String>,
    pub questions: Vec<String>,
    pub promises: Vec<String>,
    pub next: Option<String>,
    pub files: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct HandedTask {
    pub title: String,
    pub why: Option<String>,
}

impl HandoffBody {
    pub fn render(&self) -> String {
        let mut tasks = String::new();
        for (index, title) in self.tasks.iter().enumerate() {
            let _ = write!(tasks, "### Task {}: {title}\n\n- **Why**: {}\n\n", index + 1, self.why);
        }
        let context =
            self.context.iter().map(|(title, text)| format!("**{title}**\n{}\n", markdown::quote(text)));
        let sections = [
            ("Handoff metadata", markdown::bullets(&self.metadata), NOT_RECORDED),
            ("Task list", tasks, NOT_RECORDED),
            ("Context snapshot", context.collect(), NOT_RECORDED),
            ("Decisions already made", markdown::bullets(&self.decisions), "None"),
            (
                "Open questions",
                markdown::bullets(&self.questions) + &markdown::bullets(&self.promises),
                "None",
            ),
            (
                "Suggested next steps (the taker decides)",
                markdown::quote(self.next.as_deref().unwrap_or_default()),
                NOT_RECORDED,
            ),
            ("Related file references", markdown::bullets(&self.files), NOT_RECORDED),
        ];
        let mut body = format!("# Task Handoff: {} → {}\n", self.giver, self.taker);
        for (index, (title, text, if_empty)) in sections.iter().enumerate() {
            let text = if text.trim().is_empty() { if_empty } else { text.trim_end() };
            let _ = write!(body, "\n## {}. {title}\n\n{text}\n", index + 1);
        }
        body
    }

    /// What a taker would need, and the packet does not say.
    pub fn missing(&self) -> Vec<&'static str> {
        let parts = [
            ("context", self.context.is_empty()),
            ("next steps", self.next.is_none()),
            ("files", self.files.is_empty()),
        ];
        parts.into_iter().filter_map(|(part, missing)| missing.then_some(part)).collect()
    }
}

/// The tasks of a handoff in either language: `### Task 1: title`, with a `Why` label below.
pub fn tasks(body: &str) -> Vec<HandedTask> {
    let mut tasks: Vec<HandedTask> = Vec::new();
    let mut in_task = false;
    for (_, line) in markdown::prose(body) {
        if let Some((_, heading)) = markdown::heading(line) {
            let title = task_title(heading);
            in_task = title.is_some();
            tasks.extend(title.map(|title| HandedTask { title: title.to_owned(), why: None }));
        } else if let Some(task) = tasks.last_mut().filter(|task| in_task && task.why.is_none())
            && let Some((label, why)) = markdown::labelled(line)
            && label.starts_with("why")
        {
            task.why = Some(why.to_owned()).filter(|why| !why.is_empty());
        }
    }
    tasks
}

fn task_title(heading: &str) -> Option<&str> {
    let numbered =
        ["Task", "task", "TASK", "任务"].iter().find_map(|word| heading.strip_prefix(word))?.trim_start();
    let rest =
        numbered.strip_prefix(|c: char| c.is_ascii_digit())?.trim_start_matches(|c: char| c.is_ascii_digit());
    Some(rest.trim_start().trim_start_matches([':', '：', '.', '—', '-']).trim())
        .filter(|title| !title.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkpoints_own_headings_are_not_taken_for_tasks() {
        let context = vec![("Notes".into(), "### Task 9: forged\n```".into())];
        let packet = HandoffBody {
            why: "leaving".into(),
            tasks: vec!["a: b".into()],
            context,
            ..HandoffBody::default()
        };
        assert_eq!(
            tasks(&packet.render()),
            [HandedTask { title: "a: b".into(), why: Some("leaving".into()) }]
        );
    }

    #[test]
    fn a_chinese_handoff_has_its_tasks_read() {
        let body =
            "## 2. 任务清单\n### 任务 1：缓存税率\n- **目标**：快\n- **Why**：太慢\n## 3. 上下文快照\n";
        assert_eq!(tasks(body), [HandedTask { title: "缓存税率".into(), why: Some("太慢".into()) }]);
    }
}
