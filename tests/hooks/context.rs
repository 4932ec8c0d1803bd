use serde_json::json;

use crate::sandbox::Sandbox;
use crate::sandbox::claude::{Client, Mode, TEAMMATE_MODES};

#[test]
fn compaction_gives_each_agent_its_own_brief() {
    for mode in TEAMMATE_MODES {
        let sandbox = Sandbox::with_team();
        sandbox.ok("decide ui-choice --why r --as shop-ui");
        let lead = Client::bound(&sandbox, "shop");
        let api = lead.spawn(mode, "shop-api");
        api.bash("atwz decide api-choice --why r && atwz promise add api-promise");
        api.ran("make last-step");
        let context = api.compact();
        assert!(
            ["api-choice", "api-promise", "make last-step"].iter().all(|text| context.contains(text)),
            "{context}"
        );
        assert!(!context.contains("ui-choice") && !context.contains("<!--"));

        let context = lead.compact();
        assert!(
            context.contains("Builds the API")
                && context.contains("shop-api (running), shop-ui (not running)"),
            "{context}"
        );
        assert!(!context.contains("api-choice"));
    }
}

#[test]
fn an_unknown_teammate_is_told_something_neutral() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let context = lead.teammate(Mode::InProcess, "stranger").compact();
    assert!(context.contains("atwz brief YOUR-NAME") && !context.contains("shop"), "{context}");
}

#[test]
fn context_stays_within_what_the_client_takes() {
    let sandbox = Sandbox::with_team();
    for number in 0..20 {
        sandbox.ok(&format!("team add shop shop-{number} --role {}", "🦀".repeat(200)));
    }
    sandbox.checkpoint(
        "shop",
        &format!("## Next action\nShip\n## State\n{}", "- 🦀🦀🦀🦀🦀🦀🦀🦀🦀🦀🦀🦀\n".repeat(2_000)),
    );
    let context = Client::bound(&sandbox, "shop").compact();
    assert!(
        context.encode_utf16().count() < 10_000 && context.contains("Ship") && context.contains("shop-19 (")
    );
}

#[test]
fn new_mail_is_mentioned_once_and_only_to_its_recipient() {
    let sandbox = Sandbox::with_team();
    let lead = Client::bound(&sandbox, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    assert!(api.bash("true").is_null());
    sandbox.ok_with("send --as shop-ui --to shop-api --subject 'Which port'", "Tell me");
    assert!(api.bash("true").to_string().contains("Which port"));
    assert!(lead.bash("true").is_null());
    sandbox.ok_with("send --as billing --to shop --subject 'An invoice'", "Pay");
    assert!(api.bash("true").is_null());
    assert!(lead.context("UserPromptSubmit.lead", json!({})).contains("An invoice"));
    assert!(lead.bash("true").is_null());
}
