use super::API;
use crate::sandbox::Sandbox;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES};

#[test]
fn an_edit_in_the_zone_is_committed_in_the_agents_name() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        for path in [&format!("{API}/plan.md"), "shared.md"] {
            assert!(api.write(&sandbox.zone_path(path), "A plan\n").is_null());
            assert_eq!(sandbox.git(&format!("log --format=%an atwz -- {path}")), "shop-api");
        }
        let secret = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6");
        assert!(api.write(&sandbox.zone_path(API).join("plan.md"), &secret).to_string().contains("redacted"));
    }
}

#[test]
fn an_edit_in_anothers_workstation_is_denied_however_it_is_spelled() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    let link = sandbox.home().join("link");
    std::os::unix::fs::symlink(&sandbox.dir, &link).unwrap();
    for (writer, path, owner) in [
        (&api, sandbox.zone_path("shop_team/notes.md"), "shop"),
        (&api, sandbox.zone_path(API).join("../shop-ui/new/file.md"), "shop-ui"),
        (&api, link.join("_agent_team_work_zone/billing/TODO.md"), "billing"),
        (&lead, sandbox.zone_path(API).join("TODO.md"), "shop-api"),
    ] {
        let answer = &writer.write(&path, "x")["hookSpecificOutput"];
        assert_eq!(answer["permissionDecision"], "deny");
        assert!(
            answer["permissionDecisionReason"].as_str().unwrap().contains(&format!("belongs to {owner},"))
        );
    }
    assert!(api.write(&sandbox.dir.join("src/lib.rs"), "x").is_null());
    assert!(Client::start(&sandbox).write(&sandbox.zone_path("billing/TODO.md"), "The user may").is_null());
}
