//! Installs skills and subagents as files, without ever overwriting somebody's own.
//!
//! Each file of ours carries a checksum in a front matter comment. That tells, in any clone and
//! after any upgrade, whether it is ours and whether someone has edited it.

use anyhow::Result;

use super::original;
use crate::clients::install::{Plan, Project};
use crate::clients::plugin::{self, Template};

const STAMP: &str = "# Installed by atwz, which leaves an edited copy alone: ";

#[derive(Clone, Copy)]
pub enum FileKind {
    Skill,
    Subagent,
}

#[derive(PartialEq)]
pub enum FileOwner {
    Nobody,
    Us,
    /// Ours, but edited since.
    Editor,
    Original,
    Other,
}

impl FileKind {
    pub const ALL: [Self; 2] = [Self::Skill, Self::Subagent];

    pub fn texts(self) -> &'static [Template] {
        match self {
            Self::Skill => plugin::SKILLS,
            Self::Subagent => plugin::SUBAGENTS,
        }
    }

    pub fn file(self, name: &str) -> String {
        match self {
            Self::Skill => format!(".claude/skills/{name}/SKILL.md"),
            Self::Subagent => format!(".claude/agents/{name}.md"),
        }
    }

    fn installed_names(self, project: &Project) -> Vec<String> {
        let names = match self {
            Self::Skill => project.list(".claude/skills"),
            Self::Subagent => project.list(".claude/agents"),
        };
        let stem = |name: &String| name.strip_suffix(".md").unwrap_or(name).to_owned();
        names.iter().map(stem).collect()
    }

    pub fn owner(self, project: &Project, name: &str) -> FileOwner {
        let file = self.file(name);
        let content = match project.read(&file) {
            Ok(Some(content)) => content,
            // A skill would shadow a command of the same name.
            Ok(None)
                if matches!(self, Self::Skill) && project.has(&format!(".claude/commands/{name}.md")) =>
            {
                return FileOwner::Other;
            }
            Ok(None) => return FileOwner::Nobody,
            Err(_) => return FileOwner::Other,
        };
        let text = String::from_utf8_lossy(&content).replace("\r\n", "\n");
        match text.lines().find(|line| line.starts_with(STAMP)) {
            Some(stamp) if stamped(&text.replacen(&format!("{stamp}\n"), "", 1)) == text => FileOwner::Us,
            Some(_) => FileOwner::Editor,
            None if original::wrote(project, &file, &text) => FileOwner::Original,
            None => FileOwner::Other,
        }
    }
}

/// The name that one of ours takes when its own is in use.
fn second_name(name: &str) -> String {
    format!("atwz-{name}")
}

/// The name under which our skill `name` is installed: its own, or another if that was taken.
pub fn installed_name(project: &Project, name: &str) -> Option<String> {
    let is_ours =
        |name: &String| matches!(FileKind::Skill.owner(project, name), FileOwner::Us | FileOwner::Editor);
    [name.to_owned(), second_name(name)].into_iter().find(is_ours)
}

/// Whether any of our skills or subagents is installed.
pub fn are_installed(project: &Project) -> bool {
    let has_ours = |kind: FileKind| {
        let names = kind.installed_names(project);
        names.iter().any(|name| matches!(kind.owner(project, name), FileOwner::Us | FileOwner::Editor))
    };
    FileKind::ALL.into_iter().any(has_ours)
}

/// Every file that one of ours may be installed as.
pub fn possible_files() -> Vec<String> {
    let mut files = Vec::new();
    for kind in FileKind::ALL {
        for text in kind.texts() {
            files.extend([kind.file(text.name), kind.file(&second_name(text.name))]);
        }
    }
    files
}

/// Returns the files that are ours afterwards.
pub fn install(project: &Project, switch: bool, plan: &mut Plan) -> Result<Vec<String>> {
    let mut files = Vec::new();
    let (mut taken, mut edited) = (Vec::new(), Vec::new());
    for kind in FileKind::ALL {
        for text in kind.texts() {
            let (mut name, mut owner) = (text.name.to_owned(), kind.owner(project, text.name));
            if owner == FileOwner::Other || (owner == FileOwner::Original && !switch) {
                taken.push(text.name);
                name = second_name(text.name);
                owner = kind.owner(project, &name);
            }
            let file = kind.file(&name);
            match owner {
                FileOwner::Other => continue,
                FileOwner::Editor => edited.push(name),
                FileOwner::Nobody | FileOwner::Us | FileOwner::Original => {
                    put(project, &file, text, &name, &owner, plan)?
                }
            }
            files.push(file);
        }
        for name in kind.installed_names(project) {
            let file = kind.file(&name);
            if !files.contains(&file) && kind.owner(project, &name) == FileOwner::Us {
                plan.write(project, &file, None, "")?;
            }
        }
    }
    if let [first, ..] = taken[..] {
        let (names, example) = (taken.join(", "), second_name(first));
        plan.notes.push(format!("kept the project's own {names}; ours begin with atwz-, as in {example}"));
    }
    if !edited.is_empty() {
        plan.notes.push(format!("kept your edits to {}; delete a file to get ours back", edited.join(", ")));
    }
    Ok(files)
}

fn put(
    project: &Project,
    file: &str,
    text: &Template,
    name: &str,
    owner: &FileOwner,
    plan: &mut Plan,
) -> Result<()> {
    let current = project.read(file)?;
    if *owner != FileOwner::Us {
        plan.back_up(project, file, current.as_deref())?;
    }
    let content =
        stamped(&text.content.replacen(&format!("name: {}\n", text.name), &format!("name: {name}\n"), 1));
    // Git may have checked our file out with other line endings.
    if current.is_some_and(|current| String::from_utf8_lossy(&current).replace("\r\n", "\n") == content) {
        return Ok(());
    }
    plan.write(project, file, Some(content.into_bytes()), "")
}

pub fn uninstall(project: &Project, plan: &mut Plan) -> Result<()> {
    for kind in FileKind::ALL {
        for name in kind.installed_names(project) {
            let file = kind.file(&name);
            match kind.owner(project, &name) {
                FileOwner::Us => {
                    let before = plan.take_backup(project, &file)?;
                    plan.write(project, &file, before, "")?;
                }
                FileOwner::Editor => plan.notes.push(format!("kept {file}, which has been edited")),
                FileOwner::Nobody | FileOwner::Original | FileOwner::Other => {}
            }
        }
    }
    Ok(())
}

fn stamped(text: &str) -> String {
    let checksum = crc32fast::hash(text.as_bytes());
    text.replacen("\n---\n", &format!("\n{STAMP}{checksum:08x}\n---\n"), 1)
}
