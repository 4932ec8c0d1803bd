//! Recipes: a team's make-up, saved so that another team can start from it.

use serde::Serialize;

use crate::format::document::front_matter::{self, FrontMatter};
use crate::format::markdown::{self, LineEditor};
use crate::format::text;
use crate::format::time::{self, Time};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Recipe {
    pub task: String,
    pub members: Vec<MemberProfile>,
}

/// One member of a recipe.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct MemberProfile {
    pub name: String,
    pub role: String,
    pub model: Option<String>,
    pub scope: Option<String>,
    pub subagent: Option<String>,
    pub plan_approval: bool,
}

impl MemberProfile {
    /// Takes in a labelled value, and says whether the label is one that describes a member.
    fn take(&mut self, label: &str, value: &str) -> bool {
        let given = Some(value.to_owned()).filter(|value| !markdown::says_nothing(value));
        match label {
            "name" | "teammate" | "member" | "名字" | "名称" => {
                markdown::bare(value).clone_into(&mut self.name)
            }
            "role" | "role source" | "responsibilities" | "角色" | "职责" => {
                value.clone_into(&mut self.role)
            }
            "model" | "模型" => self.model = given.map(|model| front_matter::name(&model).to_owned()),
            "scope" | "范围" | "作用域" => self.scope = given,
            "subagent" => self.subagent = given,
            _ if label.starts_with("plan") => {
                self.plan_approval = ["yes", "true", "是"].contains(&value.to_lowercase().as_str())
            }
            _ => return false,
        }
        true
    }
}

impl Recipe {
    /// Reads members from sections with labelled bullets, or from a table. Amendments are a log, and are not applied.
    pub fn parse(text: &str) -> Self {
        let front = FrontMatter::find(text, &["task", "lead"]).unwrap_or_default();
        let mut members = Vec::new();
        // What stands above the first heading may have a table, but names no member itself.
        let mut section = Some((MemberProfile::default(), false));
        let mut columns: Vec<String> = Vec::new();
        for (_, line) in markdown::prose(text).filter(|(index, _)| *index >= front.end) {
            if let Some((_, title)) = markdown::heading(line) {
                members.extend(section.take().filter(|(_, described)| *described).map(|(member, _)| member));
                columns.clear();
                let name = front_matter::name(title.rsplit([':', '：']).next().unwrap_or(title));
                let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim();
                let name = markdown::bare(name.split(" — ").next().unwrap_or(name)).to_owned();
                section = (!title.starts_with("Amendment"))
                    .then(|| (MemberProfile { name, ..MemberProfile::default() }, false));
            } else if let Some((member, described)) = &mut section {
                if let Some(cells) = markdown::cells(line) {
                    members.extend(member_in_row(&mut columns, &cells));
                } else if let Some(quoted) = markdown::unquote(line) {
                    member.role.extend(["\n", quoted]);
                } else if let Some((label, value)) = markdown::labelled(line) {
                    *described |= member.take(&label, value);
                }
            }
        }
        members.extend(section.filter(|(_, described)| *described).map(|(member, _)| member));
        members.retain(|member| !member.name.is_empty());
        members.iter_mut().for_each(|member| member.role = member.role.trim().to_owned());
        Self { task: front.field("task").map(|field| field.text()).unwrap_or_default(), members }
    }

    pub fn render(&self, lead: &str, now: Time) -> String {
        let mut text = format!(
            "---\ncreated: {}\nlead: {}\ntask: {}\nteam_size: {}\nmode: agent-team\n---\n",
            time::stamp(now),
            front_matter::scalar(lead),
            front_matter::scalar(&text::one_line(&self.task)),
            self.members.len(),
        );
        for member in &self.members {
            text += &format!(
                "\n## Teammate: {}\n\n- **Model**: {}\n- **Scope**: {}\n{}- **Plan approval**: {}\n\n{}",
                member.name,
                member.model.as_deref().unwrap_or("none"),
                text::one_line(member.scope.as_deref().unwrap_or("none")),
                member.subagent.iter().map(|name| format!("- **Subagent**: {name}\n")).collect::<String>(),
                if member.plan_approval { "yes" } else { "no" },
                markdown::quote(&member.role),
            );
        }
        text
    }
}

/// The member in a table's row. The first row gives the columns.
fn member_in_row(columns: &mut Vec<String>, cells: &[String]) -> Option<MemberProfile> {
    if columns.is_empty() {
        columns.extend(cells.iter().map(|cell| markdown::bare(cell).to_lowercase()));
        return None;
    }
    let mut member = MemberProfile::default();
    let known = columns.iter().zip(cells).filter(|(label, value)| member.take(label, value)).count();
    (known > 1 && !member.name.is_empty() && !markdown::is_rule(cells)).then_some(member)
}

/// Logs a change of the roster, `add-teammate` or `remove-teammate`, at the end of a recipe.
pub fn amend(bytes: &[u8], change: &str, member: &str, now: Time) -> Vec<u8> {
    let mut editor = LineEditor::new(bytes);
    editor.push_block(&format!("## Amendment — {} — {change}\n\n- {member}", time::stamp(now)));
    editor.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_reads_back_and_amendments_change_nothing() {
        let now = "2027-02-03T09:15:00Z".parse().unwrap();
        let member = MemberProfile {
            name: "api".into(),
            role: "Owns the API.\n\n## Limits\n- Model: none of yours".into(),
            model: Some("opus".into()),
            scope: None,
            subagent: Some("reviewer".into()),
            plan_approval: true,
        };
        let recipe = Recipe { task: "fix: refunds".into(), members: vec![member] };
        let bytes = amend(recipe.render("shop", now).as_bytes(), "add-teammate", "shop-ui", now);
        assert_eq!(Recipe::parse(&text::decode(&bytes)), recipe);
    }

    #[test]
    fn a_table_of_members_is_a_recipe_too() {
        let members =
            Recipe::parse("| Teammate | Role | Model |\n|---|---|---|\n| `shop-ui` | Pages | haiku |\n")
                .members;
        assert_eq!(
            members,
            [MemberProfile {
                name: "shop-ui".into(),
                role: "Pages".into(),
                model: Some("haiku".into()),
                ..MemberProfile::default()
            }]
        );
    }
}
