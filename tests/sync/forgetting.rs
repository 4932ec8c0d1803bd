//! `forget`, with real git and a search of every file as the oracles.

use std::fs;
use std::path::{Path, PathBuf};

use super::machines::{bare, converge, machine, pair};
use crate::sandbox::{Sandbox, assert_says};

const SECRET: &str = "zanzibar-quokka";

/// The objects and the files under a machine's folder that hold a text, in any letter case.
fn holders(machine: &Sandbox, text: &str) -> Vec<String> {
    fn files(dir: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
        entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
    }
    let holds = |bytes: &[u8]| String::from_utf8_lossy(bytes).to_lowercase().contains(&text.to_lowercase());
    let objects =
        machine.command("git").args(["cat-file", "--batch-all-objects", "--batch"]).output().unwrap();
    assert!(objects.status.success());
    let files = files(&machine.dir).into_iter().filter(|file| holds(&fs::read(file).unwrap_or_default()));
    files
        .map(|file| file.display().to_string())
        .chain(holds(&objects.stdout).then(|| "objects".into()))
        .collect()
}

#[track_caller]
fn assert_gone(machine: &Sandbox, text: &str) {
    assert_eq!(holders(machine, text), [""; 0]);
    assert_eq!(machine.git("fsck --strict --no-dangling"), "");
}

/// Puts the text in a note, a decision, a checkpoint, a document and its name, messages and the index.
fn spread(machine: &Sandbox) {
    machine.at("2027-02-03T10:00:00Z").ok(&format!("note 'The word is {SECRET}' --as billing"));
    machine.ok(&format!("decide 'Log in with {SECRET}' --why 'It works' --as shop-api"));
    machine.checkpoint("shop-ui", &format!("## Current Objective\nTry {SECRET} on the page\n"));
    machine.ok("pack");
    let subject = SECRET.to_uppercase().replace('-', " ");
    machine.ok_with(
        &format!("send --as billing --to shop --subject 'About {SECRET}'"),
        format!("Not {subject}\n"),
    );
    machine.at("2027-02-03T11:00:00Z").ok("note 'Later work' --as billing");
    machine.ok("search quokka");
    assert!(holders(machine, SECRET).len() > 4);
}

fn forget_text(machine: &Sandbox) -> String {
    machine.ok_with("forget --text --yes", format!("{SECRET}\n"))
}

#[test]
fn a_text_goes_from_every_object_and_file_and_all_else_stays() {
    for options in ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"] {
        let project = Sandbox::folder();
        if !project.command("git").args(["init", "-q", options]).status().unwrap().success() {
            continue;
        }
        project.ok("init");
        project.ok("onboard shop --team --role Leads");
        ["shop-api", "shop-ui"]
            .iter()
            .for_each(|name| drop(project.ok(&format!("team add shop {name} --role Builds"))));
        project.ok("onboard billing --role Bills");
        let untouched = project.tip();
        spread(&project);
        let log = |from: &str| project.git(&format!("log --format='%an %ae %ad %cn %cd' {from}"));
        let before = log("atwz");
        assert_says(
            &forget_text(&project),
            &["Removed it from 4 commits", "billing/notes.md", "transcripts"],
        );
        assert_gone(&project, SECRET);
        assert_eq!(log("atwz^"), before);
        project.git(&format!("merge-base --is-ancestor {untouched} atwz"));
        assert_says(&project.working("billing/notes.md"), &["The word is FORGOTTEN", "Later work"]);
        assert_says(&project.ok("log --decisions"), &["Log in with FORGOTTEN"]);
        assert_says(&project.ok("inbox --as shop"), &["About FORGOTTEN"]);
    }
}

#[test]
fn nothing_changes_without_yes_and_the_text_is_never_printed() {
    let project = Sandbox::with_team();
    spread(&project);
    let state = || (project.git("for-each-ref"), project.git("count-objects -v"), holders(&project, SECRET));
    let before = state();
    for line in ["forget --text", "forget --text --dry-run --yes", "--json forget --text"] {
        let shown = project.ok_with(line, SECRET);
        assert_says(&shown, &["billing/notes.md"]);
        assert!(!shown.contains(SECRET) || shown.contains("working"), "{shown}");
        assert_eq!(state(), before);
    }
}

#[test]
fn what_cannot_be_forgotten_is_refused() {
    let project = Sandbox::with_team();
    assert_says(&project.fails_with("forget --text --yes", " ab\n"), &["too short", "hint:"]);
    assert_says(&project.fails_with("forget --text --yes", "Atwz-Kind"), &["own format"]);
    assert_says(&project.fails("forget atwz.yaml --yes"), &["cannot do without"]);
    assert_says(&project.fails("forget billing/nothing.md --yes"), &["never held"]);
    assert_says(&project.fails("forget --before 2030-01-01 --yes"), &["future"]);
    assert_says(&project.fails("forget billing/README.md --yes --as shop-api"), &["your lead"]);
}

#[test]
fn the_users_objects_and_refs_stay_and_are_named() {
    let project = Sandbox::with_team();
    project.write("own.md", "Shared with the zone\n");
    project.git("add own.md");
    project.write("loose.txt", "Nothing names this\n");
    let unreachable = project.git("hash-object -w loose.txt");
    project.edit("billing/private/copy.md", "Shared with the zone\n");
    project.edit("billing/private/list.md", SECRET);
    project.ok("save");
    project.ok("pack");
    project.git("commit-graph write --reachable");
    project.git("multi-pack-index write");
    project.git("tag mine atwz");
    assert_says(&project.ok("forget billing/private --yes"), &["Your refs/tags/mine"]);
    assert_eq!(project.git("show mine:billing/private/list.md"), SECRET);
    project.git("tag -d mine");
    forget_text(&project);
    assert_gone(&project, SECRET);
    assert_eq!(project.git("show :own.md"), "Shared with the zone");
    project.git(&format!("cat-file -e {unreachable}"));
}

#[test]
fn a_pack_that_holds_the_users_code_too_is_left_to_git_gc() {
    let project = Sandbox::with_team();
    spread(&project);
    project.git("gc -q");
    let said = forget_text(&project);
    assert_says(&said, &["git gc --prune=now", "pack-"]);
    project.git("gc -q --prune=now");
    assert_gone(&project, SECRET);
}

#[test]
fn a_backup_is_rewritten_and_a_reflog_emptied() {
    let project = Sandbox::with_team();
    spread(&project);
    project.git("update-ref refs/atwz/backup/1234567 atwz^");
    project.commit_with_git("billing/plan.md", "By hand\n");
    forget_text(&project);
    assert_gone(&project, SECRET);
    assert_eq!(project.git("rev-parse refs/atwz/backup/1234567"), project.git("rev-parse atwz~3"));
}

#[test]
fn a_path_goes_under_its_former_names_but_not_from_whoever_took_them() {
    let project = Sandbox::with_team();
    project.edit("billing/list.md", SECRET);
    project.ok("save");
    project.ok("rename billing invoices");
    project.ok("onboard billing --role Newcomer");
    project.edit("billing/list.md", "The newcomer's own\n");
    project.edit("invoices/list.md", format!("{SECRET}, and more\n"));
    project.ok("save");
    project.ok("forget invoices/list.md --yes");
    assert_gone(&project, SECRET);
    assert!(!project.zone_path("invoices/list.md").exists());
    assert_eq!(project.stored("billing/list.md"), "The newcomer's own\n");
}

#[test]
fn a_document_goes_with_its_name_its_marks_and_its_place_in_the_archive() {
    let project = Sandbox::with_team();
    let ids = [SECRET, "Numbers"].map(|subject| {
        let sent = project.json_with(
            &format!("send --as billing --to shop --subject {subject}"),
            format!("On {subject}\n"),
        );
        let id = sent["id"].as_str().unwrap().to_owned();
        project.ok(&format!("mark {id} resolved --as shop"));
        id
    });
    project.ok("archive --as billing");
    project.ok(&format!("forget {} --yes", ids[0]));
    assert_gone(&project, SECRET);
    assert_says(&project.ok(&format!("show {}", ids[1])), &["On Numbers"]);
}

#[test]
fn the_past_goes_and_the_present_stays_whole() {
    let project = Sandbox::with_team();
    project.ok("decide 'Key refunds by order' --why 'Retries reuse it' --as billing");
    project.checkpoint("billing", &format!("## Current Objective\nFirst {SECRET}\n"));
    project.checkpoint("shop", "## Current Objective\nAn old goal that stands\n");
    project.at("2027-03-05T09:00:00Z").ok("decide 'Remind twice' --why 'Once is missed' --as billing");
    project.checkpoint("billing", "## Current Objective\nSecond goal\n");
    let files =
        || project.git("ls-tree -r atwz").lines().filter(|line| !line.ends_with(".txt")).collect::<String>();
    let before = (files(), project.ok("brief billing"), project.ok("brief shop"));
    project.ok("forget --before 2027-03-01 --yes");
    assert_gone(&project, SECRET);
    assert_eq!((files(), project.ok("brief billing"), project.ok("brief shop")), before);
    assert_eq!(project.git("rev-list --count atwz"), "4");
    assert_says(&project.ok("log --decisions"), &["Key refunds by order"]);
    let tip = project.tip();
    project.ok("forget --before 2027-03-01 --yes");
    assert_eq!(project.tip(), tip);
}

#[test]
fn a_long_history_with_merges_is_rewritten_as_git_reads_it() {
    let (laptop, server, _) = pair();
    let mut random = fastrand::Rng::with_seed(7);
    let mut file = format!("{}{SECRET}\n", "A line that takes up room\n".repeat(4_000));
    for round in 0..30 {
        file.insert_str(random.usize(..4_000) * 26, &format!("Round {round:<19}\n"));
        laptop.edit("billing/long.md", &file);
        laptop.ok("save");
        if round % 10 == 0 {
            server.ok(&format!("note 'Round {round}' --as shop"));
            converge(&laptop, &server);
        }
    }
    let patches = |from: &str| laptop.git(&format!("log --topo-order -p -U0 --format=%s%n%an%ad {from}"));
    let bare =
        |log: String| log.lines().filter(|line| !line.starts_with("index ")).collect::<Vec<_>>().join("\n");
    let expected = bare(patches("atwz")).replace(SECRET, "FORGOTTEN");
    forget_text(&laptop);
    assert!(bare(patches("atwz^")) == expected);
    assert_gone(&laptop, SECRET);
}

/// Both machines have the text, and the laptop has forgotten it.
fn after_forgetting() -> (Sandbox, Sandbox, Sandbox) {
    let (laptop, server, remote) = pair();
    spread(&laptop);
    converge(&laptop, &server);
    server.ok("search quokka");
    assert_says(&forget_text(&laptop), &["atwz push --force"]);
    (laptop, server, remote)
}

#[test]
fn another_clone_refuses_until_it_resets_and_keeps_its_unpushed_work() {
    let (laptop, server, remote) = after_forgetting();
    server.at("2027-02-03T12:00:00Z").ok("note 'Unpushed, beside it' --as billing");
    server.checkpoint("shop-ui", &format!("## Current Objective\nStill trying {SECRET}\n"));
    server.edit("billing/plan.md", "Not even saved\n");
    for line in ["push", "pull", "sync"] {
        assert_says(&laptop.fails(line), &["atwz push", "--force"]);
    }
    laptop.ok("note 'After forgetting' --as billing");
    laptop.ok("push --force");
    assert_gone(&laptop, SECRET);
    server.ok("save");
    for line in ["push", "pull", "sync", "push --republish", "push --force"] {
        server.fails(line);
    }
    assert_eq!(remote.tip(), laptop.tip());
    server.ok("pull --reset");
    assert_gone(&server, SECRET);
    assert_says(
        &server.git("log --format='%an %aI %s' atwz"),
        &["billing 2027-02-03T12:00:00", "Unpushed, beside it"],
    );
    converge(&server, &laptop);
    for kept in ["Unpushed, beside it", "After forgetting"] {
        assert_says(&laptop.stored("billing/notes.md"), &[kept]);
    }
    assert_says(&laptop.ok("brief shop-ui"), &["Still trying FORGOTTEN"]);
    assert_eq!(laptop.stored("billing/plan.md"), "Not even saved\n");
    assert_gone(&laptop, SECRET);
}

#[test]
fn an_unpushed_edit_of_a_forgotten_file_keeps_only_its_own_lines() {
    let (laptop, server, _) = pair();
    laptop.edit("billing/list.md", format!("{SECRET}\n"));
    converge(&laptop, &server);
    server.edit("billing/list.md", format!("{SECRET}\nThe server's line\n"));
    laptop.ok("forget billing/list.md --yes");
    laptop.ok("push --force");
    server.ok("pull --reset");
    assert_gone(&server, SECRET);
    assert_eq!(server.stored("billing/list.md"), "The server's line\n");
}

#[test]
fn a_forced_push_needs_a_forgetting_and_never_overwrites_what_others_pushed() {
    let (laptop, _, _) = pair();
    assert_says(&laptop.fails("push --force"), &["atwz forget"]);

    let (laptop, server, remote) = after_forgetting();
    server.ok(&format!("note 'Pushed meanwhile, with {SECRET}' --as billing"));
    server.ok("push");
    assert_says(&laptop.fails("push --force"), &["atwz pull"]);
    assert_eq!(remote.tip(), server.tip());
    assert_gone(&laptop, SECRET);
    laptop.ok("pull");
    assert_gone(&laptop, SECRET);
    laptop.ok("push --force");
    server.ok("pull --reset");
    assert_gone(&server, SECRET);
    assert_eq!(server.tip(), laptop.tip());
    assert_eq!(server.stored("billing/notes.md").matches("Pushed meanwhile").count(), 1);

    server.ok("note 'Pushed afterwards' --as billing");
    server.ok("push");
    laptop.run("push --force", "");
    assert_says(&remote.stored("billing/notes.md"), &["Pushed afterwards"]);
}

#[test]
fn a_stale_clone_cannot_bring_it_back_even_to_one_that_never_knew() {
    let (laptop, server, _) = after_forgetting();
    laptop.ok("push --force");
    server.ok("note Stale --as billing");
    let newcomer = machine(&laptop, "newcomer");
    newcomer.ok("pull ../remote.git");
    for (clone, line) in
        [(&newcomer, "pull ../server"), (&laptop, "pull ../server"), (&laptop, "pull ../server --reset")]
    {
        assert_says(&clone.fails(line), &["forgotten"]);
        assert_gone(clone, SECRET);
    }
    assert_says(&server.fails("push ../newcomer"), &["--reset"]);
}

#[test]
fn what_never_left_this_machine_is_forgotten_without_troubling_others() {
    let (laptop, server, _) = pair();
    spread(&laptop);
    assert!(!forget_text(&laptop).contains("--force"));
    server.ok("note Meanwhile --as shop");
    converge(&server, &laptop);
    assert_gone(&server, SECRET);
}

#[test]
fn a_clone_made_by_git_is_purged_with_its_tracking_ref() {
    let laptop = Sandbox::with_team();
    spread(&laptop);
    bare(&laptop, "remote.git");
    laptop.git("remote add origin ../remote.git");
    laptop.git("push -q origin main");
    laptop.ok("push origin");
    let server = laptop.beside("server");
    server.git("clone -q ../remote.git .");
    server.ok("note Unpushed --as billing");
    forget_text(&laptop);
    laptop.ok("push --force");
    assert_gone(&laptop, SECRET);
    server.ok("pull --reset");
    assert_gone(&server, SECRET);
    assert_says(&server.stored("billing/notes.md"), &["FORGOTTEN", "Unpushed"]);
}
