//! The nine standard sections, and the other headings that mean the same.

use serde::Serialize;

use crate::format::text;

/// What a section is about. The order is that of the standard sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Objective,
    ActiveTask,
    Completed,
    /// Work in flight, and the next action.
    Next,
    Decisions,
    Blockers,
    Commitments,
    Files,
    Notes,
}

impl Topic {
    pub const ALL: [Self; 9] = [
        Self::Objective,
        Self::ActiveTask,
        Self::Completed,
        Self::Next,
        Self::Decisions,
        Self::Blockers,
        Self::Commitments,
        Self::Files,
        Self::Notes,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Objective => "Current Objective",
            Self::ActiveTask => "Active Task",
            Self::Completed => "Completed Since Last Checkpoint",
            Self::Next => "In-Flight Work",
            Self::Decisions => "Decisions and Rationale",
            Self::Blockers => "Open Questions and Blockers",
            Self::Commitments => "Commitments to Others",
            Self::Files => "Critical File References",
            Self::Notes => "Cross-Session Notes",
        }
    }

    /// Headings of agents' own, as [`key`] spells them.
    fn synonyms(self) -> &'static str {
        match self {
            Self::Objective => {
                "goal goals currentgoal objective objectives mission purpose 目标 当前目标 目的 目標 목표 현재목표 \
                 objetivo objectif obiettivo ziel цель"
            }
            Self::ActiveTask => "task currenttask inprogress workingon 当前任务 현재작업 진행중 진행중인작업",
            Self::Completed => "done completed finished 已完成 완료 완료한작업 완료된작업",
            Self::Next => {
                "next nextstep nextsteps nextaction nextactions nextup upnext inflight 下一步 다음 다음단계 다음작업 다음할일"
            }
            Self::Decisions => {
                "decision decisions keydecisions decisionsmade 决策 决定 결정 결정사항 주요결정"
            }
            Self::Blockers => {
                "blocker blockers blocked questions openquestions 阻塞 未决问题 미해결질문 막힌점"
            }
            Self::Commitments => "commitments promises 承诺 약속",
            Self::Files => "files keyfiles criticalfiles readfirst 关键文件 相关文件 파일 주요파일 관련파일",
            Self::Notes => "",
        }
    }

    /// The digit that its standard heading starts with.
    pub fn digit(self) -> char {
        char::from(b'1' + self as u8)
    }

    /// `5. Decisions and Rationale`.
    pub fn heading(self) -> String {
        format!("{}. {}", self as usize + 1, self.title())
    }

    /// The standard section with this heading: its title, or its number and a synonym.
    pub(super) fn standard(heading: &str) -> Option<Self> {
        let (number, key) = key(heading)?;
        let titled = |topic: &Self| {
            topic
                .title()
                .bytes()
                .filter(u8::is_ascii_alphabetic)
                .map(|b| b.to_ascii_lowercase())
                .eq(key.bytes())
        };
        let numbered = |topic: &Self| number == Some(*topic as usize + 1);
        Self::ALL.into_iter().find(titled).or_else(|| Self::implied(heading).filter(numbered))
    }

    /// What a heading of the agent's own is about, if it is a common one.
    pub(super) fn implied(heading: &str) -> Option<Self> {
        let (_, key) = key(heading)?;
        Self::ALL.into_iter().find(|topic| topic.synonyms().split_whitespace().any(|word| word == key))
    }
}

/// A heading's number, and its letters in lower case up to any remark in brackets.
fn key(heading: &str) -> Option<(Option<usize>, String)> {
    let heading = heading.split(['(', '（']).next().filter(|heading| heading.len() < 80)?;
    let heading = heading.trim_start_matches(|c: char| !c.is_alphanumeric());
    let title = heading.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = heading[..heading.len() - title.len()].parse().ok();
    let letters = text::fold(title).replace('&', "and");
    Some((number, letters.chars().filter(|c| c.is_alphanumeric()).collect()))
}
