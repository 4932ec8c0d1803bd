//! Each kind of file, merged both ways round.

use serde_json::{Value, json};

use crate::format::{Checkpoint, ZonePath};

/// The merged text, and whether anything of `other` was left out. An empty base is none.
fn merge(path: &str, base: &str, winner: &str, other: &str) -> (String, bool) {
    let base = Some(base.as_bytes()).filter(|base| !base.is_empty());
    let path = ZonePath::parse(path).unwrap();
    let merged = super::file(&path, base, winner.as_bytes(), other.as_bytes());
    let swapped = super::file(&path, base, other.as_bytes(), winner.as_bytes());
    assert_eq!(merged.conflicted, swapped.conflicted, "a clash does not depend on who wins");
    (String::from_utf8(merged.content).unwrap(), merged.conflicted)
}

#[track_caller]
fn clean(path: &str, base: &str, winner: &str, other: &str) -> String {
    let (merged, conflicted) = merge(path, base, winner, other);
    assert!(!conflicted, "{merged}");
    merged
}

#[test]
fn edits_of_neighbouring_lines_both_apply() {
    assert_eq!(clean("a/plan.md", "1\n2\n3\n", "one\n2\n3\n", "1\ntwo\n3\n4"), "one\ntwo\n3\n4\n");
}

#[test]
fn a_clash_takes_the_winners_line_and_everything_undisputed() {
    let merged = merge("a/plan.md", "1\n2\n3\n", "one\n2\n3\n", "uno\n2\ntres\n");
    assert_eq!(merged, ("one\n2\ntres\n".into(), true));
}

#[test]
fn an_edited_line_beats_its_deletion() {
    assert_eq!(clean("a/plan.md", "1\n2\n3\n", "1\n3\n", "1\ntwo\n3\n"), "1\ntwo\n3\n");
    assert_eq!(clean("a/plan.md", "1\n2\n3\n4\n", "1\n4\n", "1\n2\n4\n"), "1\n4\n");
}

#[test]
fn notes_added_on_both_sides_are_all_kept_but_data_is_not_spliced() {
    let merged = clean("a/notes.md", "# Notes\n(none)\n", "# Notes\n- a\n", "# Notes\n- b\n");
    assert_eq!(merged, "# Notes\n- b\n- a\n");
    assert_eq!(merge("a/x.json", "[\n]\n", "[\n1\n]\n", "[\n2\n]\n"), ("[\n1\n]\n".into(), true));
}

#[test]
fn a_file_saved_on_windows_merges_with_one_that_was_not() {
    let merged = clean("a/plan.md", "1\n2\n3\n", "\u{feff}one\r\n2\r\n3\r\n", "1\n2\nthree\n");
    assert_eq!(merged, "\u{feff}one\r\n2\r\nthree\r\n");
}

#[test]
fn spaces_at_the_ends_of_lines_yield_to_an_edit_except_in_data() {
    let (plain, spaced) = ("- [ ] One\n- [ ] Two\n", "- [ ] One  \n- [ ] Two \n");
    for path in ["a/TODO.md", "a/plan.md"] {
        assert!(clean(path, plain, spaced, "- [x] One\n- [ ] Two\n").starts_with("- [x] One\n- [ ] Two"));
        assert!(clean(path, spaced, plain, "- [ ] One  \n- [x] Two \n").contains("- [x] Two"));
    }
    assert!(merge("a/x.patch", plain, spaced, "- [x] One\n- [ ] Two\n").1);
}

#[test]
fn a_task_dropped_here_and_ticked_there_stays_one_task() {
    let (merged, _) = merge("a/TODO.md", "- [ ] One\n", "- [x] One [DROPPED: moot]\n", "- [x] One\n");
    assert_eq!(merged, "- [x] One [DROPPED: moot]\n");
}

#[test]
fn binary_files_are_never_spliced() {
    assert_eq!(merge("a/x.bin", "\0\n1\n2\n", "\0\nx\n2\n", "\0\n1\ny\n"), ("\0\nx\n2\n".into(), true));
}

#[test]
fn journals_unite_in_time_order() {
    let entry = |hour: u32, body: &str| format!("### 2027-02-03T{hour:02}:00:00Z — turn\n{body}\n\n");
    let [first, a, b, c, twin] =
        [(1, "first"), (4, "a"), (3, "b"), (5, "c"), (4, "twin")].map(|(h, b)| entry(h, b));
    let merged = clean("a/journal/2027-02/03.md", &first, &format!("{first}{a}"), &format!("{b}{twin}{c}"));
    assert_eq!(merged, format!("{first}{b}{a}{twin}{c}"));
}

#[test]
fn an_entry_corrected_by_hand_does_not_come_back_as_it_was() {
    let (old, new) = ("### 2027-02-03T01:00:00Z — x\nold\n\n", "### 2027-02-03T01:00:00Z — x\nnew\n\n");
    let later = "### 2027-02-03T02:00:00Z — y\n\n";
    assert_eq!(clean("a/decisions.md", old, &format!("{old}{later}"), new), format!("{new}{later}"));
}

#[test]
fn finished_work_unites_in_date_order() {
    let merged = clean("a/completed.md", "", "- 2027-02-05 | late\n", "- 2027-02-03 | early\n");
    assert_eq!(merged, "- 2027-02-03 | early\n- 2027-02-05 | late\n");
}

#[test]
fn tasks_merge_one_by_one() {
    let (base, winner, other) = ("- [ ] a\n- [ ] b\n", "- [x] a\n- [ ] c\n", "- [ ] a\n- [ ] d\n- [ ] c\n");
    assert_eq!(clean("a/TODO.md", base, winner, other), "- [x] a\n- [ ] d\n- [ ] c\n");
}

#[test]
fn a_numbered_task_that_both_sides_ticked_is_kept_once() {
    let (winner, other) = ("1. [x] a\n2. [ ] b\n", "1. [X] a\n2. [ ] c\n");
    assert_eq!(clean("a/TODO.md", "1. [ ] a\n", winner, other), "1. [x] a\n2. [ ] c\n2. [ ] b\n");
}

#[test]
fn a_promise_closed_two_ways_clashes_but_one_kept_twice_does_not() {
    let promise = |state: &str| format!("- [{state}] 2027-02-01 → lead: publish\n");
    let (open, done) = (promise("open"), promise("done 2027-02-04"));
    assert_eq!(clean("a/commitments.md", &open, &done, &promise("done 2027-02-05")), done);
    assert_eq!(merge("a/commitments.md", &open, &done, &promise("void 2027-02-05")), (done, true));
}

#[test]
fn checkpoints_merge_by_section() {
    let file = |hour: u32, goal: &str, next: &str, decision: &str| {
        format!(
            "_Last updated: 2027-02-03T{hour:02}:00:00Z_\n### 1. Current Objective\n{goal}\n\
             ### 4. In-Flight Work\n{next}\n### 5. Decisions and Rationale\n- {decision}\n"
        )
    };
    let (base, winner, other) =
        (file(1, "g", "n", "d"), file(2, "G", "mine", "x"), file(3, "g", "theirs", "y"));
    let (merged, conflicted) = merge("a/working-context.md", &base, &winner, &other);
    let checkpoint = Checkpoint::parse(&merged);
    assert_eq!((checkpoint.objective(), checkpoint.next(), conflicted), (Some("G"), Some("mine"), true));
    assert!(merged.contains("T03:00:00Z") && merged.contains("- y\n- x\n"), "{merged}");
}

#[test]
fn settings_merge_by_key() {
    let merged =
        merge("atwz.yaml", "format: 1\n", "recorder: no\nformat: 1\n", "format: 1\nrecorder: yes\nx: 1\n");
    assert_eq!(merged, ("recorder: no\nx: 1\nformat: 1\n".into(), true));
}

fn merge_rosters(base: &Value, winner: &Value, other: &Value) -> (Value, bool) {
    let (merged, conflicted) =
        merge("a_team/TEAMMATE_INFO.json", &base.to_string(), &winner.to_string(), &other.to_string());
    (serde_json::from_str(&merged).unwrap(), conflicted)
}

#[test]
fn rosters_merge_by_member_and_field() {
    let roster = |day: u32, members| json!({"updated_at": format!("2027-02-0{day}T00:00:00Z"), "active_teammates": members});
    let base = roster(1, json!([{"name": "x", "model": "haiku", "revived_count": 1}]));
    let winner = roster(2, json!([{"name": "x", "model": "opus", "revived_count": 2}, {"name": "y"}]));
    let other =
        roster(3, json!([{"name": "x", "model": "haiku", "revived_count": 3, "mood": "ok"}, {"name": "z"}]));
    let members = json!([{"name": "x", "model": "opus", "revived_count": 3, "mood": "ok"}, {"name": "z"}, {"name": "y"}]);
    assert_eq!(merge_rosters(&base, &winner, &other), (roster(3, members), false));
}

#[test]
fn a_member_is_never_both_active_and_removed() {
    let base = json!({"active_teammates": [{"name": "x", "status": "active"}], "offboarded_teammates": []});
    let benched =
        json!({"active_teammates": [{"name": "x", "status": "benched"}], "offboarded_teammates": []});
    let removed = json!({"active_teammates": [], "offboarded_teammates": [{"name": "x"}]});
    assert_eq!(merge_rosters(&base, &removed, &benched), (removed.clone(), true));
    assert_eq!(merge_rosters(&base, &benched, &removed), (benched, true));
}

#[test]
fn acknowledgements_from_both_sides_reach_the_ledger() {
    let rule = |x: &str, y: &str| format!("## R-1 — tabs\n\n| x | {x} |\n| y | {y} |\n");
    let (early, late) = ("2027-02-03T01:00:00Z", "2027-02-03T02:00:00Z");
    let merged = clean("a_team/RULES_LEDGER.md", &rule("", ""), &rule(late, ""), &rule(early, late));
    assert_eq!(merged, rule(early, late));
}

fn document(status: &str, x: &str, y: &str, end: &str) -> String {
    format!("---\nstatus: {status}\nfrom: a\nto: [x, y]\n---\n\n## Completion Checklist\n{x}\n{y}\n{end}")
}

#[test]
fn a_document_is_resolved_when_each_side_ticked_one_of_its_two_rows() {
    let (x, y) = ("- [x] x: done", "- [x] y: done");
    let base = document("OPEN", "- [ ] x: (pending)", "- [ ] y: (pending)", "");
    let winner = document("IN_PROGRESS", x, "- [ ] y: started: today", "\nfrom x\n");
    let other = document("IN_PROGRESS", "- [ ] x: (pending)", y, "\nfrom y\n");
    assert_eq!(
        clean("meeting_room/a.md", &base, &winner, &other),
        document("RESOLVED", x, y, "\nfrom y\n\nfrom x\n")
    );
}

#[test]
fn a_status_goes_to_the_side_that_got_further_unless_both_closed_it() {
    let [open, started, resolved, withdrawn] =
        ["OPEN", "IN_PROGRESS", "RESOLVED", "WITHDRAWN"].map(|status| document(status, "", "", ""));
    assert_eq!(clean("archive/a.md", &open, &started, &resolved), resolved);
    assert_eq!(merge("archive/a.md", &open, &withdrawn, &resolved), (withdrawn, true));
}

#[test]
fn the_member_table_has_one_row_for_an_agent_that_both_sides_added() {
    let readme = |rows: &str| format!("| Name | Workstation Directory |\n|---|---|\n{rows}\nAfter\n");
    let (a, b, both) = ("| | `a/` |\n", "| | `b/` |\n", "| | `both/` |\n");
    let merged = clean("README.md", "", &readme(&[a, both].concat()), &readme(&[b, both].concat()));
    assert_eq!(merged, readme(&[b, a, both].concat()));
}

#[test]
fn whatever_either_side_added_is_in_the_result_or_is_reported() {
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let base: Vec<String> = (0..6).map(|line| format!("- {}\n", line % 4)).collect();
        let [winner, other] = ["w", "o"].map(|side| {
            let mut lines = base.clone();
            for edit in 0..random.usize(1..4) {
                let at = random.usize(..=lines.len());
                let end = lines.len().min(at + random.usize(..3));
                lines.splice(at..end, random.bool().then(|| format!("- {side}{edit}\n")));
            }
            lines
        });
        for path in ["a/notes.md", "a/TODO.md", "a/x.rs"] {
            let (merged, conflicted) = merge(path, &base.concat(), &winner.concat(), &other.concat());
            for line in winner.iter().chain(other.iter().filter(|_| !conflicted)) {
                assert!(base.contains(line) || merged.contains(line), "seed {seed}, {path}: lost {line}");
            }
        }
    }
}
