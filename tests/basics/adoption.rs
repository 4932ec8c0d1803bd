use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::API;
use crate::sandbox::{Sandbox, ZONE, assert_says};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

fn files(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(
                self::files(&entry.path())
                    .into_iter()
                    .map(|(path, content)| (format!("{name}/{path}"), content)),
            );
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

fn with_original(edition: &str) -> (Sandbox, BTreeMap<String, Vec<u8>>) {
    let sandbox = Sandbox::repository();
    let original = files(&Path::new(FIXTURES).join("original").join(edition));
    original.iter().for_each(|(path, content)| sandbox.edit(path, content));
    (sandbox, original)
}

#[test]
fn adoption_keeps_every_byte_and_leaves_the_framework_out() {
    let left_out = ["VERSION", "resources/", "meeting_room/README.md", ".bak", ".started"];
    for edition in ["en", "zh"] {
        let (sandbox, original) = with_original(edition);
        sandbox.ok("init");
        let stored = sandbox.stored_paths();
        for (path, content) in original {
            assert_eq!(fs::read(sandbox.zone_path(&path)).unwrap(), content, "{path}");
            if left_out.iter().any(|part| path.contains(part)) {
                assert!(!stored.contains(&path), "{path}");
            } else {
                assert_eq!(sandbox.stored(&path).as_bytes(), content, "{path}");
            }
        }
        let tip = sandbox.tip();
        sandbox.ok("init");
        assert_eq!((sandbox.tip(), sandbox.git("status --porcelain")), (tip, String::new()));
    }
}

#[test]
fn an_adopted_team_comes_back_with_only_its_current_snapshot() {
    let (sandbox, _) = with_original("en");
    sandbox.ok("init");
    let back = sandbox.json("reactivate Shop");
    assert_eq!(
        (&back["agents"][1]["model"], &back["asleep"][0]["name"]),
        (&"sonnet".into(), &"shop-docs".into())
    );
    let brief = back["agents"][1]["brief"].as_str().unwrap();
    assert_says(
        brief,
        &[
            "2027-01-28 09:15Z",
            "Make refunds idempotent.",
            "unique index",
            "publish the schema",
            "order id",
            "old endpoint",
        ],
    );
    assert!(!brief.contains("Survey the refund code"));
    assert_says(&sandbox.ok("brief PriceBot"), &["rival shops", "No checkpoint yet", "Cache tax rates"]);
    assert_says(&sandbox.ok("brief shop-docs"), &["No checkpoint yet"]);
}

#[test]
fn a_chinese_zone_in_the_old_form_comes_back() {
    let (sandbox, _) = with_original("zh");
    sandbox.ok("init");
    let mender = &sandbox.json("reactivate")["agents"][1];
    assert_eq!((&mender["name"], &mender["role"]), (&"Mender".into(), &"修复退款".into()));
    assert_says(
        mender["brief"].as_str().unwrap(),
        &["让退款可以安全重试。", "加唯一索引", "用订单号作键", "重试时不变"],
    );
}

#[test]
fn unknown_fields_sections_and_files_survive_later_writes() {
    let (sandbox, original) = with_original("en");
    sandbox.ok("init");
    sandbox.checkpoint("shop-api", "## Current Objective\nShip.");
    sandbox.ok("team add shop shop-qa --role Tests");
    sandbox.ok("decide Daily --why Cheap --as PriceBot");
    let path = format!("{API}/working-context.md");
    let old = String::from_utf8(original[&path].clone()).unwrap();
    assert!(sandbox.stored(&path).ends_with(&old[old.find("### 10. Lessons").unwrap()..]));
    assert_says(
        &sandbox.stored("shop_team/TEAMMATE_INFO.json"),
        &["\"house_colour\": \"teal\"", "\"desk\": \"by the window\""],
    );
    assert_says(&sandbox.stored("price_bot/decisions.md"), &["Kept by hand", "Daily"]);
    assert_eq!(sandbox.stored("settings.conf").as_bytes(), original["settings.conf"]);
}

#[test]
fn a_tracked_zone_brings_its_past_and_is_left_alone_until_untracked() {
    let (sandbox, _) = with_original("en");
    sandbox.git("add -A");
    sandbox.at("2027-01-28T12:00:00Z").git("commit -qm 'Add the zone'");
    sandbox.edit("price_bot/TODO.md", "- [ ] Round the rates\n");
    sandbox.at("2027-01-30T12:00:00Z").git("commit -qam 'Plan rounding'");
    sandbox.at("2027-02-03T09:00:00Z");

    let started = sandbox.json("init");
    assert_eq!(started["past_commits"], 2);
    let past = sandbox.git("log --format='%as %an' atwz -- price_bot/TODO.md");
    assert_eq!(past, "2027-01-30 price_bot\n2027-01-28 price_bot");

    assert_says(&sandbox.notes("checkpoint --as shop-api", "## Current Objective\nShip."), &["git rm"]);
    assert_says(&sandbox.ok("brief shop-api"), &["Ship."]);
    assert_eq!(sandbox.git("status --porcelain --ignored"), "");

    sandbox.edit("price_bot/TODO.md", "- [ ] Edited while tracked\n");
    let untrack = sandbox
        .command("sh")
        .current_dir(sandbox.dir.join("src"))
        .arg("-c")
        .arg(started["untrack"].as_str().unwrap())
        .output();
    assert!(untrack.unwrap().status.success());
    assert_eq!(sandbox.git(&format!("ls-files {ZONE}")), "");
    sandbox.ok("save");
    assert_says(&sandbox.working(&format!("{API}/working-context.md")), &["Ship."]);
    assert_says(&sandbox.stored("price_bot/TODO.md"), &["Edited while tracked"]);
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn import_takes_the_simple_form_in_any_language() {
    let sandbox = Sandbox::repository();
    let import = format!("import {FIXTURES}/simple");
    assert_eq!(sandbox.json(&import)["agents"], serde_json::json!(["search", "결제"]));
    let brief = sandbox.ok("brief 결제");
    assert_says(
        &brief,
        &[
            "결제 모듈",
            "## Objective\n환불을 멱등하게",
            "## Next\n고유 인덱스",
            "환불 테스트 작성",
            "스키마를 공유",
            "게이트웨이",
        ],
    );
    assert_says(&sandbox.ok("brief search"), &["product search", "synonym list"]);
    assert_eq!(
        sandbox.working("결제/working-context.md").as_bytes(),
        files(&Path::new(FIXTURES).join("simple"))["workstation/결제/checkpoint.md"]
    );

    assert!(sandbox.json(&import)["commit"].is_null());
    sandbox.checkpoint("search", "## Goal\nFinish.");
    assert_says(&sandbox.fails(&import), &["search/working-context.md", "another version"]);
}
