//! Everything together: a whole working life, and many hands at once.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{ROSTER, each};
use crate::sandbox::{Sandbox, assert_says, stdout};

#[test]
fn two_teams_and_a_solo_agent_live_a_whole_life_one_commit_at_a_time() {
    let zone = Sandbox::new();
    let act = |line: &str| {
        let before = zone.commits();
        let result = zone.json_with(line, "## Goal\nIdempotent refunds\n## Next\nBackfill\n");
        assert_eq!(zone.commits(), before + 1, "{line}");
        result["id"].as_str().unwrap_or_default().to_owned()
    };
    act("onboard shop --team --role 'Runs the storefront'");
    act("team add shop shop-api --role API --model sonnet --as shop");
    act("team add shop reviewer --role Reviews --as shop");
    act("team recipe save pair --as shop");
    act("onboard billing --role Invoices");
    act("onboard blog --role Posts");
    act("promote blog --as blog");
    act("team recipe apply pair blog --as blog");
    act("rename blog-reviewer reviewer --as blog");
    assert_says(
        &zone.fails("send --to reviewer --subject s --as billing"),
        &["blog_team/reviewer", "shop_team/reviewer"],
    );

    let rule = act("rule issue 'Test first' --as shop");
    act(&format!("rule ack {rule} --as shop-api"));
    let task = act("send --as shop --to api,reviewer --cc billing --subject Refunds --priority high");
    assert!(zone.inbox("blog_team/reviewer").is_empty());
    act(&format!("mark {task} in-progress --as shop-api"));
    act("checkpoint --as shop-api");
    act("task add Backfill --as shop-api");
    act("promise add 'Send fixtures' --to blog-api --as shop-api");
    act("note 'Keys are per order' --as shop-api");
    let report = act(&format!("reply {task} --type DONE --text Shipped --as shop-api"));
    act(&format!("mark {task} resolved --as shop_team/reviewer"));
    act(&format!("mark {report} resolved --as shop"));
    act(&format!("archive {task} --as shop"));

    let handoff = act("handoff give --to blog-api --why 'Shop is frozen' --as shop-api");
    act(&format!("handoff take {handoff} --as blog-api"));
    act("task done Backfill --as blog-api");
    act("team bench reviewer --as shop");
    act("team remove shop-api --reassign billing --as shop");
    act("promise done fixtures --as billing");

    std::fs::remove_dir_all(zone.zone_path("")).unwrap();
    zone.ok("reactivate blog");
    act("team confirm blog-api --as blog");
    act("team confirm reviewer --failed --as blog");

    let status = zone.json("status");
    assert_eq!(
        each(&status["agents"], "name"),
        ["billing", "blog", "blog-api", "reviewer", "shop", "reviewer"]
    );
    assert_eq!(each(&status["agents"], "status")[3..], ["failed_to_reactivate", "active", "benched"]);
    assert_eq!([&status["problems"], &status["unsaved"], &zone.json("inbox")["others"]], [&json!([]); 3]);
    assert_eq!(zone.git("status --porcelain"), "");
    zone.git("fsck --strict");
}

#[test]
fn sixteen_processes_changing_the_roster_and_sending_at_once_lose_nothing() {
    let zone = Sandbox::with_team();
    let all_at_once = |script: &dyn Fn(usize) -> String| {
        let start = |n| {
            zone.command("sh")
                .args(["-ec", &script(n)])
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap()
        };
        let children: Vec<_> = (0..16).map(start).collect();
        for child in children {
            stdout("a writer", child.wait_with_output().unwrap());
        }
    };
    all_at_once(&|n| {
        format!(
            "atwz team add shop m{n} --role r; atwz send --as m{n} --to lead --subject Hello
             atwz team bench m{n} --why {n}; atwz send --as m{n} --to billing --subject Hello"
        )
    });
    let names: Vec<String> = (0..16).map(|n| format!("m{n}")).collect();
    let shared = zone.id(&format!("send --as shop --to {} --subject All", names.join(",")));
    all_at_once(&|n| format!("atwz mark {shared} resolved --as m{n}"));

    let roster: Value = serde_json::from_str(&zone.working(ROSTER)).unwrap();
    assert_eq!(roster["active_teammates"].as_array().unwrap().len(), 18);
    for (n, name) in names.iter().enumerate() {
        assert_eq!(zone.entry(name)["bench_reason"], n.to_string());
    }
    assert_eq!([zone.inbox("shop").len(), zone.inbox("billing").len()], [16, 16]);
    assert_eq!(each(&zone.json("inbox shop")["sent"], "status"), ["RESOLVED"]);
}
