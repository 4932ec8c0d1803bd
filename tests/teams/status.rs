//! The morning's screen, and the lead's facts.

use serde_json::json;

use super::each;
use crate::sandbox::{Sandbox, assert_says};

fn neglected_team() -> Sandbox {
    let zone = Sandbox::with_team();
    zone.ok("team set shop-api --scope src/");
    zone.ok("team set shop-ui --scope 'src/pages/, assets/'");
    zone.checkpoint(
        "shop-api",
        "## Goal\nMake refunds safe\n## Blockers\n- No test keys\n## Files\n- src/cart.rs\n",
    );
    zone.checkpoint("shop-ui", "## Goal\nRestyle the cart\n## Files\n- `src/cart.rs:40` totals\n");
    zone.ok("promise add 'Publish the schema' --as shop-api");
    zone.edit(
        "shop_team/roundtable/ship.md",
        "---\nkind: TASK\nfrom: lead\nto: api\ndate: 2027-02-03\nsubject: Ship it\n---\n",
    );
    zone.ok("save");
    zone.at("2027-02-20T07:00:00Z").checkpoint("shop", "## Goal\nLaunch in March\n");
    zone.edit(
        "shop_team/teammates/shop-ui/journal/2027-02/20.md",
        "### 2027-02-20T08:00:00Z — turn\n- Answer: hi\n",
    );
    zone.ok("save");
    zone.at("2027-02-20T09:00:00Z");
    zone
}

#[test]
fn status_is_one_screen() {
    let zone = neglected_team();
    zone.edit("billing/notes.md", "unsaved");
    let screen = "\
billing  no checkpoint

shop_team
  shop (lead)  checkpoint 2h ago
    Launch in March
  shop-api  checkpoint 17d ago, 1 promise  stale  silent
    Make refunds safe
    blocked: No test keys
    1f2aa18 TASK from shop, 17d ago: Ship it
  shop-ui  checkpoint 17d ago  stale
    Restyle the cart

Needs attention
  overdue promise: 36ad94e of shop-api: Publish the schema
  overdue document: 1f2aa18 for shop-api: Ship it
  overlap: scope of shop-api and shop-ui: src/pages
  overlap: files of shop-api and shop-ui: src/cart.rs

Unsaved: billing/notes.md; run `atwz save`
Never pushed: the work since 2027-02-03 09:00 is only on this machine. `atwz push REMOTE` makes a copy elsewhere.
Recording: nothing is recorded, because no client has atwz's hooks here; run `atwz install`
";
    assert_eq!(zone.ok("status"), screen);
}

#[test]
fn a_teams_status_gives_the_lead_the_facts() {
    let status = neglected_team().json("status shop");
    let flags = |flag: &str| {
        status["agents"].as_array().unwrap().iter().map(|agent| agent[flag] == true).collect::<Vec<_>>()
    };
    assert_eq!(each(&status["agents"], "name"), ["shop", "shop-api", "shop-ui"]);
    assert_eq!((flags("stale"), flags("silent")), (vec![false, true, true], vec![false, true, false]));
    assert_eq!(each(&status["overlaps"], "kind"), ["scope", "files"]);
    assert_eq!(each(&status["overdue_promises"], "text"), ["Publish the schema"]);
    assert_eq!(each(&status["overdue_documents"], "subject"), ["Ship it"]);
}

#[test]
fn status_at_a_past_time_judges_by_that_time() {
    let status = neglected_team().json("status shop --at 2027-02-03");
    assert_eq!(
        [&status["agents"][0]["objective"], &status["agents"][1]["stale"]],
        [&json!(null), &json!(false)]
    );
    assert_eq!(status["overdue_promises"], json!([]));
}

#[test]
fn status_shows_what_is_unpushed_or_unsettled() {
    let zone = Sandbox::with_team();
    let (remote, other) = (zone.beside("remote"), zone.beside("other"));
    remote.git("init -q --bare");
    other.git("init -q");
    zone.checkpoint("billing", "## Goal\nBase\n");
    zone.ok(&format!("push {}", remote.dir.display()));
    other.ok(&format!("pull {}", remote.dir.display()));
    assert_says(&zone.ok("status"), &["Everything is saved", "Everything is pushed"]);
    zone.checkpoint("billing", "## Goal\nOurs\n");
    assert_says(&zone.ok("status"), &["Unpushed: 1 commit"]);
    other.checkpoint("billing", "## Goal\nTheirs\n");
    other.ok(&format!("sync {}", remote.dir.display()));
    zone.ok("pull");
    assert_says(&zone.ok("status"), &["conflict", "atwz settle billing/working-context.md"]);
}
