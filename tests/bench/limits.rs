//! What large input costs: ten times as much of it below the limits, and refusing it past them.

#[path = "../limits/cases.rs"]
mod cases;

use std::cell::RefCell;
use std::process::Command;

use tempfile::TempDir;

use self::cases::{AFTERMATH, CAP, CASES, ZONE};
use crate::measure::{Bench, Row, duration, run};

/// What counts as about ten times.
pub const TENFOLD: f64 = 12.0;

const ROUNDS: usize = 3;

/// A name, the number of items, shell that writes `$n` of them, and the command that reads them.
const GROWING: [(&str, usize, &str, &str); 9] = [
    (
        "a checkpoint of 90,000 lines",
        30_000,
        r###"for part in '5. Recent Decisions' '7. Commitments to Others' 'Next Action'; do
            echo "## $part"; seq -f '- Keep the total of order %.0f in cents, since the ledger does' $n
        done >input"###,
        "atwz checkpoint --as billing <input",
    ),
    (
        "a document of 9 MB",
        180_000,
        "seq -f 'The total of order %.0f is kept in whole cents.' $n >input",
        "atwz send --to billing --subject Totals <input && atwz inbox --as billing",
    ),
    (
        "a roster of 500 members",
        500,
        r#"{ echo '{"active_teammates": ['; seq -s, -f '{"name": "shop-%.0f", "status": "active"}' $n; echo ']}'
        } >$zone/shop_team/TEAMMATE_INFO.json; atwz save"#,
        "atwz team list",
    ),
    (
        "`reactivate` and `status` of 500 teammates",
        500,
        r###"for member in $(seq -f 'shop-%.0f' $n); do
            home=$zone/shop_team/teammates/$member; mkdir -p $home
            echo "## Next Action\nCheck the orders of $member" >$home/working-context.md
        done
        { echo '{"active_teammates": ['; seq -s, -f '{"name": "shop-%.0f", "status": "active"}' $n; echo ']}'
        } >$zone/shop_team/TEAMMATE_INFO.json
        atwz save; atwz rule issue 'Keep totals in cents' --as shop"###,
        "atwz reactivate shop | grep -q 'Check the orders of shop-50$' && atwz status",
    ),
    (
        "applying a recipe of 500 members",
        500,
        r###"mkdir -p $zone/shop_team/team_recipes; for member in $(seq -f 'shop-%.0f' $n); do
            echo "## Teammate: $member\n- Role: Checks orders"
        done >$zone/shop_team/team_recipes/20270203_0900_web.md; atwz save"###,
        "atwz team recipe apply web blog 2>&1 | grep -q blog-50",
    ),
    (
        "an unread transcript of 30 MB",
        150_000,
        r#"seq -f '{"type": "assistant", "message": {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "cargo test --test orders -- total_of_order_%.0f"}}]}}' $n >transcript"#,
        "atwz hook <stop && git -C .git/atwz/record.git grep -q total_of_order HEAD",
    ),
    (
        "hook input of 30 MB",
        30_000_000,
        r#"{ printf '{"hook_event_name":"PreToolUse","session_id":"one","tool_name":"Write","tool_input":{"file_path":"/a","content":"'
            many $n a; printf '"}}'; } >input"#,
        "atwz hook <input && test ! -e .git/atwz/hook-errors.log",
    ),
    (
        "removing a teammate with 10,000 tasks",
        10_000,
        "atwz team add shop shop-api --role Builds; seq -f '- [ ] Check order %.0f' $n >$zone/shop_team/teammates/shop-api/TODO.md",
        "atwz team remove shop-api --reassign shop",
    ),
    (
        "acknowledging 10,000 rules",
        10_000,
        "atwz team add shop shop-api --role Builds; seq -f '## R-%.0f Keep totals in cents' $n >$zone/shop_team/RULES_LEDGER.md",
        "atwz brief shop-api && atwz rule ack --as shop-api",
    ),
];

pub fn rows(bench: &Bench) {
    for (name, items, input, command) in GROWING {
        // A write changes the zone, so every run has a new one.
        let dir = RefCell::new(None);
        let with = |items: usize| {
            let zone = prepared(bench, &format!("n={items}\n{input}"));
            shell(bench, dir.borrow_mut().insert(zone), command)
        };
        bench.compare(
            Row { name, against: "a tenth of it", at_most: TENFOLD },
            || with(items),
            || with(items / 10),
        );
    }
}

/// The limit is a time and no ratio, so these give the slowest of a few runs.
pub fn refusals(bench: &Bench) {
    for case in CASES.iter().filter(|case| bench.wants(&format!("turning away {}", case.name))) {
        let seconds = |_| {
            let dir = prepared(bench, case.input);
            let seconds = run(shell(bench, &dir, &format!("{CAP}; {} >output 2>&1; true", case.command)));
            let said = shell(bench, &dir, &format!("cat output; {AFTERMATH}")).output().unwrap().stdout;
            assert!(String::from_utf8_lossy(&said).contains(case.says), "{}", case.name);
            seconds
        };
        let slowest = (0..ROUNDS).map(seconds).fold(0.0, f64::max);
        println!("turning away {}: {} (at most 1 s)", case.name, duration(slowest));
    }
}

pub fn prepared(bench: &Bench, input: &str) -> TempDir {
    let dir = TempDir::new_in(&bench.cache).unwrap();
    run(shell(bench, &dir, &format!("set -e\n{ZONE}\n{input}\nsync")));
    dir
}

fn shell(bench: &Bench, dir: &TempDir, script: &str) -> Command {
    bench.beside_atwz("sh".as_ref(), dir.path(), &["-c", script])
}
