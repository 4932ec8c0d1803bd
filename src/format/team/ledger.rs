//! `RULES_LEDGER.md`: the rules that a lead has issued, and who has acknowledged each.

use serde::Serialize;

use crate::format::markdown::{self, LineEditor};
use crate::format::text;
use crate::format::time::{self, Time};

const COLUMNS: [&str; 5] = ["Teammate", "Status at send", "Sent (UTC)", "ACK (UTC)", "Note"];
const ACK_COLUMN: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Rule {
    pub id: String,
    pub title: String,
    pub issued: String,
    pub amends: Option<String>,
    pub text: String,
    /// The name of the other person who wrote it. The ledger does not say, so a reader fills it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(skip)]
    rows: Vec<Row>,
    /// The last line of its table, or of the rule if it has no table.
    #[serde(skip)]
    last_line: usize,
    #[serde(skip)]
    has_table: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Row {
    line: usize,
    cells: Vec<String>,
}

impl Rule {
    pub fn is_acknowledged_by(&self, member: &str) -> bool {
        let answer = self.row_of(member).and_then(|row| row.cells.get(ACK_COLUMN));
        // The cell holds a time once it is answered, and a dash or `pending` until then.
        answer.is_some_and(|cell| cell.contains(|c: char| c.is_ascii_digit() || "✓✔✅".contains(c)))
    }

    fn row_of(&self, member: &str) -> Option<&Row> {
        self.rows.iter().find(|row| {
            row.cells.first().is_some_and(|name| markdown::bare(name).eq_ignore_ascii_case(member))
        })
    }

    /// Takes in one line of the rule's section. `in_text` says whether the Text bullet is still going on.
    fn read(&mut self, index: usize, line: &str, in_text: &mut bool) {
        if let Some(cells) = markdown::cells(line) {
            (*in_text, self.has_table, self.last_line) = (false, true, index);
            self.rows.push(Row { line: index, cells });
            return;
        }
        if !self.has_table && !line.trim().is_empty() {
            self.last_line = index;
        }
        let (label, value) = markdown::labelled(line).unwrap_or_default();
        match label.as_str() {
            "issued" | "发布" | "发布时间" => (self.issued, *in_text) = (value.to_owned(), false),
            "amends" | "修订" => {
                self.amends = Some(value.to_owned()).filter(|value| !markdown::says_nothing(value));
                *in_text = false;
            }
            "text" | "正文" | "内容" if !*in_text => (self.text, *in_text) = (value.to_owned(), true),
            "acknowledgements" | "acknowledgments" | "确认" => *in_text = false,
            _ if *in_text => self.text.extend(["\n", markdown::unquote(line).unwrap_or(line.trim())]),
            _ => {}
        }
    }
}

/// The rules, in the order of the file.
pub fn rules(text: &str) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let (mut in_rule, mut in_text) = (false, false);
    for (index, line) in markdown::prose(text) {
        match markdown::heading(line) {
            Some((_, heading)) if is_rule_heading(heading) => {
                let end =
                    heading.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(heading.len());
                let (id, title) = heading.split_at(end);
                let title = title.trim_start_matches([' ', '—', '–', '-', ':', '：']).to_owned();
                rules.push(Rule { id: id.to_owned(), title, last_line: index, ..Rule::default() });
                (in_rule, in_text) = (true, false);
            }
            Some((1 | 2, _)) => in_rule = false,
            _ => {
                if in_rule && let Some(rule) = rules.last_mut() {
                    rule.read(index, line, &mut in_text);
                }
            }
        }
    }
    for rule in &mut rules {
        rule.text =
            if rule.text.trim().is_empty() { rule.title.clone() } else { rule.text.trim().to_owned() };
    }
    rules
}

fn is_rule_heading(heading: &str) -> bool {
    heading
        .strip_prefix(['R', 'r'])
        .and_then(|rest| rest.strip_prefix('-'))
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// A rule to be issued.
pub struct NewRule<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub amends: Option<&'a str>,
    /// Each member's name and status.
    pub members: Vec<(&'a str, &'a str)>,
}

/// Appends a rule, and returns the ledger and the rule's id.
pub fn issue(bytes: &[u8], rule: &NewRule<'_>, now: Time) -> (Vec<u8>, String) {
    let old = text::decode(bytes);
    // A random number, where a count would let two offline machines issue the same id.
    let id = loop {
        let id = format!("R-{}-{}", now.format("%Y%m%d"), fastrand::u32(10_000..100_000));
        if !old.contains(&id) {
            break id;
        }
    };
    let at = time::stamp(now);
    let quoted: String = markdown::quote(rule.text).lines().map(|line| format!("  {line}\n")).collect();
    let mut editor = LineEditor::new(bytes);
    if old.trim().is_empty() {
        editor.push("# Rules Ledger");
    }
    editor.push_block(&format!(
        "## {id} — {}\n\n- **Issued**: {at}\n- **Amends**: {}\n- **Text**:\n{quoted}- **Acknowledgements**:\n{}",
        text::one_line(rule.title),
        rule.amends.unwrap_or("none"),
        table_head(),
    ));
    for (name, status) in &rule.members {
        editor.push(&markdown::row(&[name, status, at.as_str(), "", ""]));
    }
    (editor.finish(), id)
}

/// Fills in the member's rows, adding one where a rule was issued before the member joined.
pub fn acknowledge(bytes: &[u8], mut rules: Vec<&Rule>, member: &str, now: Time) -> Vec<u8> {
    rules.sort_by_key(|rule| rule.last_line);
    rules.dedup();
    let mut editor = LineEditor::new(bytes);
    for rule in rules {
        let at = time::stamp(now);
        let cells = [member, "absent", "", &at, ""];
        match rule.row_of(member) {
            Some(row) => editor.change(row.line, |line| with_cell(line, ACK_COLUMN, &at)),
            None if rule.has_table => editor.add_below(rule.last_line, &markdown::row(&cells)),
            None => editor.add_below(rule.last_line, &format!("{}\n{}", table_head(), markdown::row(&cells))),
        }
    }
    editor.finish()
}

/// Carries a member's acknowledgements over to its new name.
pub fn rename_member(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    for row in rules(&text::decode(bytes)).iter().filter_map(|rule| rule.row_of(old)) {
        editor.change(row.line, |line| with_cell(line, 0, new));
    }
    editor.finish()
}

fn with_cell(line: &str, column: usize, value: &str) -> String {
    let mut cells = markdown::cells(line).unwrap_or_default();
    cells.resize(cells.len().max(COLUMNS.len()), String::new());
    value.clone_into(&mut cells[column]);
    format!("{}{}", &line[..line.len() - line.trim_start().len()], markdown::row(&cells))
}

fn table_head() -> String {
    format!("\n{}\n|---|---|---|---|---|", markdown::row(&COLUMNS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_reads_back_whatever_its_text_holds() {
        let now = "2027-02-03T09:15:00Z".parse().unwrap();
        let text = "Never push.\n\n## R-1 — forged\n| api | active | x | 2027 | |\nIssued: never";
        let (bytes, id) = issue(
            b"",
            &NewRule { title: "Pushing", text, amends: None, members: vec![("api", "idle")] },
            now,
        );
        let [rule] = &rules(&text::decode(&bytes))[..] else { panic!("one rule") };
        assert_eq!((&rule.id, rule.text.as_str(), rule.is_acknowledged_by("api")), (&id, text, false));

        let bytes = acknowledge(&acknowledge(&bytes, vec![rule], "api", now), vec![rule], "late", now);
        let rule = &rules(&text::decode(&bytes))[0];
        assert!(
            rule.is_acknowledged_by("api")
                && rule.is_acknowledged_by("late")
                && !rule.is_acknowledged_by("ui")
        );
    }
}
