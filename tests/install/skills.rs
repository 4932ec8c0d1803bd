//! Skills, subagents and archetypes.

use super::{lived_in, read};
use crate::sandbox::{Sandbox, assert_says};

const CHECKPOINT: &str = ".claude/skills/checkpoint/SKILL.md";

#[test]
fn a_skill_of_the_same_name_survives_and_ours_takes_another() {
    let project = lived_in();
    project.write(".claude/commands/sync.md", "Sync the translations.\n");
    assert_says(&project.notes("install", ""), &["checkpoint, sync", "atwz-checkpoint"]);
    assert!(read(&project, CHECKPOINT).contains("weights"));
    assert!(
        read(&project, ".claude/skills/atwz-checkpoint/SKILL.md").starts_with("---\nname: atwz-checkpoint\n")
    );
    assert!(!project.dir.join(".claude/skills/sync").exists());
}

#[test]
fn an_edited_skill_is_neither_overwritten_nor_removed() {
    let project = Sandbox::repository();
    project.ok("install");
    let edited = read(&project, CHECKPOINT) + "Always mention the ticket.\n";
    project.write(CHECKPOINT, &edited);
    assert_says(&project.notes("install", ""), &["kept your edits to checkpoint"]);
    assert_says(&project.notes("uninstall", ""), &[CHECKPOINT]);
    assert_eq!(read(&project, CHECKPOINT), edited);
}

#[test]
fn an_earlier_release_s_skills_are_upgraded_or_retired() {
    let project = Sandbox::repository();
    project.ok("install");
    let current = read(&project, CHECKPOINT);
    let checksum = crc32fast::hash(b"---\nname: old\n---\nOld words.\n");
    let old = format!(
        "---\nname: old\n# Installed by atwz, which leaves an edited copy alone: {checksum:08x}\n---\nOld words.\n"
    );
    project.write(CHECKPOINT, &old);
    project.write(".claude/skills/old/SKILL.md", old.replace('\n', "\r\n"));
    assert_says(&project.ok("install"), &["updated", CHECKPOINT, "removed", "skills/old"]);
    assert_eq!(read(&project, CHECKPOINT), current);
    assert!(!project.dir.join(".claude/skills/old").exists());
}

#[test]
fn a_checkpoint_costs_at_most_1500_bytes_of_reading() {
    let project = Sandbox::with_team();
    project.ok("install");
    let skill = read(&project, CHECKPOINT);
    let example = skill.split("```").nth(1).unwrap().strip_prefix("sh\n").unwrap();
    let output = project.command("sh").args(["-c", example]).env("ATWZ_AGENT", "shop-api").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let bytes =
        skill.len() + read(&project, crate::install::RULE).len() + output.stdout.len() + output.stderr.len();
    assert!(bytes <= 1500, "{bytes}");
    assert!(project.stored("shop_team/teammates/shop-api/decisions.md").contains("what else"));
}

#[test]
fn archetypes_are_listed_and_printed_without_a_zone() {
    let folder = Sandbox::folder();
    assert_says(&folder.ok("archetype"), &["bash-scripter", "SLURM", "test-engineer"]);
    assert_says(&folder.ok("archetype Test_Engineer"), &["Owns:", "Fill in:"]);
    assert_says(&folder.fails("archetype wizard"), &["wizard", "atwz archetype"]);
}
