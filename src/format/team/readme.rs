//! A workstation's README, which holds the agent's role.

use crate::format::{Name, markdown, text};

const IDENTITY: [&str; 2] = ["Identity", "身份"];
/// Sections in which the original tells a model how to do what atwz now does.
const PROCEDURES: [&str; 3] = ["Work Rules", "工作守则", "Checkpoint Instructions"];
const MOST_SUMMARY_CHARS: usize = 160;

pub fn render(name: &Name, role: &str) -> String {
    format!("# {name}\n\n## Identity\n\n{}\n", role.trim())
}

/// The README without its title and without the original's boilerplate.
pub fn role(readme: &str) -> String {
    let mut kept = Vec::new();
    let (mut in_block, mut in_procedure) = (false, false);
    for markdown::ScannedLine { index, text: line, part, .. } in markdown::scan(readme.trim_start()) {
        let marker =
            line.trim().strip_prefix("<!--").and_then(|rest| rest.strip_suffix("-->")).map(str::trim);
        let heading = if part == markdown::LineKind::Prose { markdown::heading(line) } else { None };
        match (marker, heading) {
            (Some("RULES:START" | "TEAMMATE_RULES:START"), _) => in_block = true,
            (Some("RULES:END" | "TEAMMATE_RULES:END"), _) => (in_block, in_procedure) = (false, false),
            _ if in_block => {}
            (_, Some((1, _))) if index == 0 => {}
            (_, Some((_, title))) if IDENTITY.contains(&title) => in_procedure = false,
            (_, heading) => {
                if let Some((1 | 2, title)) = heading {
                    in_procedure = PROCEDURES.iter().any(|procedure| title.starts_with(procedure));
                }
                if !in_procedure {
                    kept.push(line);
                }
            }
        }
    }
    kept.join("\n").trim().to_owned()
}

/// The role's first line, for a table.
pub fn summary(role: &str) -> String {
    let mut lines = role.lines().filter(|line| markdown::heading(line).is_none() && !line.trim().is_empty());
    let first = lines.next().unwrap_or_default();
    let first = markdown::item(first).map_or(first, |item| item.text);
    text::cut(&text::one_line(first), MOST_SUMMARY_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_role_leaves_out_the_originals_procedures() {
        let readme = "# Api\n## Identity\nOwns the API.\n## Checkpoint Instructions\nRun it.\n### How\nSo.\n## Limits\nNo UI.\n\
            <!-- TEAMMATE_RULES:START -->\n## Rules\n1. x\n<!-- TEAMMATE_RULES:END -->\n";
        assert_eq!(role(readme), "Owns the API.\n## Limits\nNo UI.");
    }
}
