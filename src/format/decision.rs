//! Decisions: as a checkpoint states them, and as `decisions.md` keeps them for good.

use std::collections::HashSet;

use serde::Serialize;

use super::journal::{self, Entry};
use super::markdown::{self, LineKind};
use super::{Agent, Name, Time, text};

/// Starts the last line of an entry that a plain line of work made.
const IN_LINE: &str = "- Session: ";
const RETRACTED: &str = "Retracted: ";

/// What was decided, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct DecisionContent {
    pub text: String,
    pub reason: Option<String>,
    pub alternatives: Vec<String>,
    /// The id of the decision that this one replaces.
    pub supersedes: Option<String>,
}

/// A choice on record. It reads like its [`DecisionContent`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub id: String,
    #[serde(rename = "time")]
    pub at: Time,
    #[serde(flatten)]
    pub content: DecisionContent,
    /// The id of the plain line of work in which it was made.
    #[serde(skip)]
    pub line: Option<String>,
}

impl std::ops::Deref for Decision {
    type Target = DecisionContent;

    fn deref(&self) -> &DecisionContent {
        &self.content
    }
}

impl DecisionContent {
    /// Equal for two statements of one decision, however they are wrapped or capitalised.
    pub fn key(&self) -> String {
        text::fold(text::one_line(&self.text).trim_end_matches(['.', '。']))
    }

    /// A line says what its label does. With none, the first is the decision and the others are its reason.
    pub fn of_lines(text: &str) -> Self {
        let mut content = Self::default();
        for (index, line) in text.trim().lines().map(str::trim).enumerate() {
            let (label, value) =
                labelled(line).unwrap_or((if index == 0 { Label::Decision } else { Label::Reason }, line));
            content.field(label).extend([" ", value]);
        }
        content
    }

    /// What withdraws `old`, and puts nothing in its place.
    pub fn retraction(old: &Decision, reason: String) -> Self {
        let (text, supersedes) = (format!("{RETRACTED}{}", old.text), Some(old.id.clone()));
        Self { text, reason: Some(reason), alternatives: Vec::new(), supersedes }
    }

    pub fn is_retraction(&self) -> bool {
        self.supersedes.is_some() && self.text.starts_with(RETRACTED)
    }

    /// The words of its text and its reason that could be files.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let is_in_path = |c: char| c.is_alphanumeric() && (c as u32) < 0x2e80 || "/._-@+".contains(c);
        let words = [&self.text]
            .into_iter()
            .chain(&self.reason)
            .flat_map(move |text| text.split(move |c| !is_in_path(c)));
        words
            .map(|word| word.trim_end_matches('.').trim_start_matches("./"))
            .filter(|word| word.contains(['/', '.']))
    }

    /// Whether it names this file, by its path or by the end of that.
    pub fn is_about(&self, path: &str) -> bool {
        self.files()
            .any(|file| path.strip_suffix(file).is_some_and(|rest| rest.is_empty() || rest.ends_with('/')))
    }

    /// Whether it is a decision, and not a way to say that there is none.
    fn is_one(&self) -> bool {
        !self.text.is_empty() && (self.reason.is_some() || !markdown::is_no_news(&self.text))
    }

    fn field(&mut self, label: Label) -> &mut String {
        match label {
            Label::Decision => &mut self.text,
            Label::Reason => self.reason.get_or_insert_default(),
            Label::Supersedes => self.supersedes.get_or_insert_default(),
            Label::Alternative => self.alternatives.push_mut(String::new()),
        }
    }

    /// Each field on one line, and those that say nothing left out.
    pub fn tidied(self) -> Self {
        let said =
            |field: String| Some(text::one_line(&field)).filter(|field| !markdown::says_nothing(field));
        Self {
            text: said(self.text).unwrap_or_default(),
            reason: self.reason.and_then(said),
            alternatives: self.alternatives.into_iter().filter_map(said).collect(),
            supersedes: self.supersedes.and_then(said),
        }
    }
}

impl Decision {
    pub fn new(agent: &Name, content: DecisionContent, at: Time) -> Self {
        let id = text::short_id(&[
            agent.as_str(),
            &content.key(),
            content.supersedes.as_deref().unwrap_or_default(),
        ]);
        Self { id, at, content, line: None }
    }

    pub fn by(agent: &Agent, content: DecisionContent, at: Time) -> Self {
        Self { line: agent.plain_line().map(str::to_owned), ..Self::new(agent.name(), content, at) }
    }

    /// The decisions in an agent's `decisions.md`, or in any run of its entries.
    pub fn all_in(file: &str, agent: &Name) -> Vec<Self> {
        journal::entries(file).into_iter().filter_map(|entry| Self::from_entry(entry, agent)).collect()
    }

    /// The same, each once: two machines may have recorded the same one.
    pub fn distinct_in(file: &str, agent: &Name) -> Vec<Self> {
        let (mut decisions, mut seen) = (Self::all_in(file, agent), HashSet::new());
        decisions.retain(|decision| seen.insert(decision.id.clone()));
        decisions
    }

    /// Those of a whole file that nobody has superseded.
    pub fn standing_in(file: &str, agent: &Name) -> Vec<Self> {
        let superseded = Self::superseded_in(file);
        // An id written by hand may be cut short.
        let lengths: HashSet<usize> =
            superseded.iter().map(|id| id.len()).filter(|&length| length >= 4).collect();
        let is_superseded = |id: &str| {
            lengths.iter().filter_map(|&length| id.get(..length)).any(|id| superseded.contains(id))
        };
        let mut decisions = Self::distinct_in(file, agent);
        decisions.retain(|decision| !is_superseded(&decision.id) && !decision.is_retraction());
        decisions
    }

    /// The ids that a file's entries supersede, the notes of other agents' decisions included.
    fn superseded_in(file: &str) -> HashSet<&str> {
        let fields = file.lines().map(str::trim).map(|line| markdown::after_bullet(line).unwrap_or(line));
        let likely = fields.filter(|field| field.trim_start_matches(['*', '_']).starts_with(['S', 's']));
        likely
            .filter_map(labelled)
            .filter(|(label, _)| *label == Label::Supersedes)
            .map(|(_, id)| id)
            .collect()
    }

    /// An entry written by hand may give the decision as its subject, and has an id all the same.
    fn from_entry(entry: Entry, agent: &Name) -> Option<Self> {
        let has_id = entry.subject.len() == 12 && entry.subject.bytes().all(|byte| byte.is_ascii_hexdigit());
        let (body, line) = match entry.body.rsplit_once(&format!("\n{IN_LINE}")) {
            Some((body, line)) => (body, Some(line.trim().to_owned())),
            None => (entry.body.as_str(), None),
        };
        let mut content = DecisionContent::of_lines(&format!("Decision:\n{body}"));
        if content.text.trim().is_empty() && !has_id {
            content.text.clone_from(&entry.subject);
        }
        let content = Some(content.tidied()).filter(|content| !content.text.is_empty())?;
        Some(if has_id {
            Self { id: entry.subject, at: entry.at, content, line }
        } else {
            Self::new(agent, content, entry.at)
        })
    }

    /// An entry that says only what this decision supersedes. With no text, it is not a decision.
    pub fn note(&self) -> Entry {
        let body = format!("- Supersedes: {}", self.supersedes.as_deref().unwrap_or_default());
        Entry { at: self.at, subject: self.id.clone(), body }
    }

    pub fn entry(&self) -> Entry {
        let mut fields = vec![("Decision", &self.text)];
        fields.extend(self.reason.iter().map(|reason| ("Reason", reason)));
        fields.extend(self.alternatives.iter().map(|alternative| ("Alternative", alternative)));
        fields.extend(self.supersedes.iter().map(|id| ("Supersedes", id)));
        let mut body: String = fields
            .into_iter()
            .map(|(label, value)| format!("- {label}: {}\n", text::one_line(value)))
            .collect();
        body.extend(self.line.iter().map(|line| format!("{IN_LINE}{line}\n")));
        Entry { at: self.at, subject: self.id.clone(), body }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Decision,
    Reason,
    Alternative,
    Supersedes,
}

/// Splits `**Reason**: text` into its label and its text.
fn labelled(field: &str) -> Option<(Label, &str)> {
    let (label, value) = markdown::labelled(field)?;
    let label = match label.trim_matches('_') {
        "decision" | "decided" | "决策" | "决定" | "결정" => Label::Decision,
        "reason" | "why" | "rationale" | "原因" | "理由" | "이유" => Label::Reason,
        "alternative"
        | "alternatives"
        | "alternatives considered"
        | "考虑过的替代方案"
        | "替代方案"
        | "대안" => Label::Alternative,
        "supersedes" => Label::Supersedes,
        _ => return None,
    };
    Some((label, value))
}

/// The choices in a checkpoint's section: one per list item, paragraph or `Decision:` label.
pub fn in_section(section: &str) -> Vec<DecisionContent> {
    let mut statements: Vec<Vec<(Label, String)>> = Vec::new();
    let mut after_blank = true;
    for markdown::ScannedLine { text: line, part, .. } in markdown::scan(section) {
        let bare = line.trim();
        if part != LineKind::Prose {
            // Code is part of the statement that it follows.
            let open = statements.last_mut().and_then(|statement| statement.last_mut());
            if let Some((_, open)) = open
                && part == LineKind::Code
            {
                open.extend([" ", bare]);
            }
            continue;
        }
        let item = markdown::after_bullet(bare);
        let fields = table_row(bare).unwrap_or_else(|| fields(item.unwrap_or(bare)));
        let introduces = item.is_none() && bare.ends_with([':', '：']) && fields[0].0.is_none();
        if bare.is_empty() || bare.starts_with("##") || bare.starts_with('\\') || introduces {
            after_blank = true;
            continue;
        }
        let indented = line.starts_with([' ', '\t']);
        let starts = match fields[0].0 {
            Some(label) => label == Label::Decision,
            None => !indented && (item.is_some() || after_blank),
        };
        if starts || statements.is_empty() {
            statements.push(vec![(Label::Decision, String::new())]);
        }
        after_blank = false;
        let Some(statement) = statements.last_mut() else { continue };
        for field in fields {
            match (field, statement.last_mut()) {
                ((None, value), Some((_, open))) => open.extend([" ", &value]),
                ((label, value), _) => statement.push((label.unwrap_or(Label::Decision), value)),
            }
        }
    }
    let content = |statement: Vec<(Label, String)>| {
        let mut content = DecisionContent::default();
        for (label, value) in statement {
            content.field(label).extend([" ", &value]);
        }
        content.tidied()
    };
    statements.into_iter().map(content).filter(DecisionContent::is_one).collect()
}

/// A table's columns are the decision, its reason and its alternatives. Its head says nothing.
fn table_row(line: &str) -> Option<Vec<(Option<Label>, String)>> {
    if !line.ends_with('|') {
        return None;
    }
    let cells = markdown::cells(line)?;
    let is_head = labelled(&format!("{}:", cells.first()?)).is_some() || markdown::is_rule(&cells[..1]);
    let labels = [Label::Decision, Label::Reason].into_iter().chain(std::iter::repeat(Label::Alternative));
    let values = cells.into_iter().map(|cell| if is_head { String::new() } else { cell });
    Some(labels.map(Some).zip(values).collect())
}

/// A line's fields. A `|` that no label follows is part of the text.
fn fields(line: &str) -> Vec<(Option<Label>, String)> {
    let mut fields: Vec<(Option<Label>, String)> = Vec::new();
    for part in line.split(['|', '｜']) {
        match (labelled(part), fields.last_mut()) {
            (Some((label, value)), _) => {
                let gap = &part[part.trim_end().len()..];
                fields.push((Some(label), format!("{value}{gap}")));
            }
            (None, Some((_, open))) => open.extend(["|", part]),
            (None, None) => fields.push((None, part.to_owned())),
        }
    }
    // A line may end in the bar that leads to the label on the next one.
    if let Some((_, last)) = fields.last_mut() {
        last.truncate(last.trim_end().trim_end_matches('|').len());
    }
    if fields.len() > 1 && fields[0] == (None, String::new()) {
        fields.remove(0);
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_stating_a_decision_reads_alike() {
        let expected = DecisionContent {
            text: "pipe a | b".into(),
            reason: Some("it streams".into()),
            alternatives: vec!["a temp file".into()],
            supersedes: None,
        };
        for section in [
            "- Decision: pipe a | b | Reason: it streams | Alternatives considered: a temp file",
            "1. **Decision:** pipe a | b\n   - **Why**: it\n     streams\n   - alternatives: a temp file",
            "决策：pipe a | b | 原因：it streams | 考虑过的替代方案：a temp file",
            "No new decisions.\n\n| Decision | Why |\n|---|---|\n\n- pipe a | b | Why: it streams | Alternative: a temp file",
            "| Decision | Why | Rejected |\n|---|---|---|\n| pipe a \\| b | it streams | a temp file |",
            "Made today:\n\n* pipe a | b |\n  Reason: it streams\n  | Alternative: a temp file",
        ] {
            assert_eq!(in_section(section), std::slice::from_ref(&expected), "{section}");
        }
    }

    #[test]
    fn a_decision_reads_back_from_its_entry() {
        let agent = Name::parse("billing").unwrap();
        let content = DecisionContent {
            text: "Reason: none | Why: x".into(),
            reason: Some("so".into()),
            ..DecisionContent::default()
        };
        let decision = Decision::new(&agent, content, crate::format::time::parse_utc("2027-02-03").unwrap());
        assert_eq!(Decision::all_in(&decision.entry().render(), &agent), [decision]);
    }
}
