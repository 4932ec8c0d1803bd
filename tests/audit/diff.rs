use super::column;
use crate::sandbox::{Sandbox, assert_says};

fn three_days() -> Sandbox {
    let sandbox = Sandbox::with_team();
    for (now, text) in [
        ("2027-02-04T09:00:00Z", "## Goal\nAn early draft.\n"),
        (
            "2027-02-04T17:00:00Z",
            "## Goal\nShip refunds.\n## State\n- The suite has 12 passing tests.\n- The schema is a sketch.\n## Scratch\nTry a queue.\n",
        ),
        ("2027-02-05T12:00:00Z", "## Goal\nShip refunds.\n## State\n- The suite has 20 passing tests.\n"),
        (
            "2027-02-06T18:00:00Z",
            "## Goal\nShip refunds.\n## State\n- The suite has 31 passing tests.\n- Review is booked.\n## Next\nMerge.\n",
        ),
    ] {
        sandbox.at(now).checkpoint("shop-api", text);
    }
    sandbox
}

#[test]
fn diff_compares_the_ends_of_two_days_by_section_and_word() {
    let expected = "\
shop-api  2027-02-04 17:00 → 2027-02-06 18:00

State
~ • The suite has [-12-]{+31+} passing tests.
- • The schema is a sketch.
+ • Review is booked.

Next (new)
+ Merge.

Scratch (removed)
- Try a queue.

Unchanged: Goal
";
    assert_eq!(three_days().ok("diff shop-api --from 2027-02-04 --to 2027-02-06"), expected);
}

#[test]
fn diff_takes_the_last_two_checkpoints_unless_told_a_period() {
    let sandbox = three_days();
    let ends = |options: &str| {
        sandbox.ok(&format!("diff shop-api {options}")).lines().next().unwrap()[10..].to_owned()
    };
    assert_eq!(ends(""), "2027-02-05 12:00 → 2027-02-06 18:00");
    assert_eq!(ends("--to 2027-02-04"), "2027-02-04 09:00 → 2027-02-04 17:00");
    assert_eq!(ends("--since 2027-02-05"), "2027-02-04 17:00 → 2027-02-06 18:00");
    assert_eq!(ends("--from 2020-01-01"), "no checkpoint → 2027-02-06 18:00");
    assert!(sandbox.fails("diff shop-api --from 2027-02-06 --to 2027-02-04").contains("after its end"));
}

#[test]
fn the_digest_tells_what_happened_since_yesterday() {
    let sandbox = Sandbox::with_team();
    let questions = "## Open Questions\n- Which currency do refunds use?\n- Who owns the fraud dashboard?\n- Is the sandbox bank reliable?\n";
    sandbox.at("2027-02-04T10:00:00Z").ok("decide 'An old choice' --why 'Long ago' --as shop");
    sandbox.checkpoint("shop-api", questions);
    sandbox.ok("task add 'Draw the cart' --as shop-ui");

    sandbox
        .at("2027-02-06T10:00:00Z")
        .ok("decide 'Refunds use the currency of the order' --why 'No conversion' --as shop");
    sandbox.checkpoint(
        "shop-api",
        "## Done\n- Wrote the schema\n## Open Questions\n- Is the sandbox bank reliable?\n",
    );
    sandbox.checkpoint(
        "shop-api",
        "## Done\n- Added the endpoint\n## Open Questions\n- Is the sandbox bank reliable?\n",
    );
    sandbox.ok("task done 'Draw the cart' --as shop-ui");
    sandbox.ok("promise add 'Send the fixtures' --to shop-api --as shop-ui");

    let digest = sandbox.at("2027-02-07T08:00:00Z").json("diff --since yesterday");
    assert_eq!(column(&digest["decided"], "text"), ["Refunds use the currency of the order"]);
    assert_eq!(
        column(&digest["finished"], "text"),
        ["Draw the cart", "Added the endpoint", "Wrote the schema"]
    );
    assert_eq!(column(&digest["promised"], "text"), ["Send the fixtures"]);
    assert_eq!(column(&digest["blocked"], "text"), ["Is the sandbox bank reliable?"]);
    assert_eq!(column(&digest["unanswered"], "text"), ["Who owns the fraud dashboard?"]);
    assert_eq!(sandbox.json("diff"), digest);

    assert!(sandbox.ok("diff -n 1").contains("  shop-ui  Draw the cart\n  and earlier ones: raise -n\n"));
    let earlier = sandbox.json("diff --since 2027-02-04 --to 2027-02-04");
    assert_eq!(column(&earlier["blocked"], "agent"), ["shop-api"; 3]);
}

#[test]
fn a_blocker_follows_its_agent_and_leaves_with_it() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("billing", "## Blockers\n- The tax table is late\n");
    sandbox.checkpoint("shop-ui", "## Blockers\n- No designs\n");
    sandbox.ok("rename billing payments");
    sandbox.ok("team remove shop-ui");
    assert_eq!(column(&sandbox.json("diff")["blocked"], "agent"), ["payments"]);
}

#[test]
fn the_digest_is_everyones_whoever_asks() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("decide 'Use cents' --why 'Floats round' --as shop-api");
    for line in ["diff --as billing", "--as billing diff"] {
        assert_says(&sandbox.ok(line), &["Decided", "shop-api", "Use cents"]);
    }
}

#[test]
fn a_period_from_a_day_to_itself_is_said_to_be_empty() {
    let notes = Sandbox::with_team().notes("diff --from 2027-02-03 --to 2027-02-03", "");
    assert_says(&notes, &["the same moment", "--since"]);
}
