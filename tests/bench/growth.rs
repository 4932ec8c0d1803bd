//! What once grew faster than its input: a long day, a commit with an old date, and a crowded file.

use std::cell::{LazyCell, RefCell};
use std::path::Path;

use tempfile::TempDir;

use crate::flat::Project;
use crate::limits::{TENFOLD, prepared};
use crate::measure::{Bench, Row, git, output, run, settle, shell};
use crate::writes::SMALL_ZONE;
use crate::writes::session::Session;
use crate::zone::{self, NOW};

const OLD_COMMIT: &str = "export GIT_AUTHOR_DATE='2019-01-01T00:00:00Z' GIT_COMMITTER_DATE='2019-01-01T00:00:00Z'
    git update-ref refs/heads/atwz $(git commit-tree -p atwz -m 'From a machine with no clock' 'atwz^{tree}')";

/// `$n` teammates, whose checkpoints all name one file.
const CROWD: &str = r###"for member in $(seq -f 'shop-%.0f' $n); do
        home=$zone/shop_team/teammates/$member; mkdir -p $home
        echo "## Critical File References\n- src/orders.rs" >$home/working-context.md
    done
    { echo '{"active_teammates": ['; seq -s, -f '{"name": "shop-%.0f", "status": "active"}' $n; echo ']}'
    } >$zone/shop_team/TEAMMATE_INFO.json; atwz save"###;

pub fn rows(bench: &Bench) {
    long_day(bench);
    old_date(bench);
    crowded_file(bench);
}

fn long_day(bench: &Bench) {
    let turns = bench.scaled(100);
    let (name, against) = (format!("`push` of a day of {} turns", 10 * turns), format!("of {turns}"));
    if !bench.wants(&name) {
        return;
    }
    let [long, short] = [10 * turns, turns].map(|turns| {
        let dir = zone::installed(bench);
        let mut session = Session::plain(bench, dir.path(), 1, NOW);
        (0..turns).for_each(|_| session.first_turn());
        settle(bench, dir.path());
        dir
    });
    // A clone remembers what it has pushed, so each run has a copy, with a remote that holds only the code.
    let pushed = RefCell::new(None);
    let push = |original: &TempDir| {
        let dir = TempDir::new_in(&bench.cache).unwrap();
        let script = format!(
            "cp -a '{}/.' . && git init -q --bare .git/remote.git
            git remote add origin \"$PWD/.git/remote.git\" && git push -q origin main",
            original.path().display()
        );
        run(shell(dir.path(), &script));
        bench.atwz(pushed.borrow_mut().insert(dir).path(), &["push", "origin"])
    };
    bench.compare(Row { name: &name, against: &against, at_most: TENFOLD }, || push(&long), || push(&short));
    let (last, tip) = (pushed.take().unwrap(), |dir: &Path| output(git(dir, &["rev-parse", "atwz"])));
    assert_eq!(tip(&last.path().join(".git/remote.git")), tip(last.path()), "nothing was pushed");
}

fn old_date(bench: &Bench) {
    let projects = LazyCell::new(|| [bench.commits, SMALL_ZONE].map(|commits| Project::new(bench, commits)));
    for command in ["sync", "status"] {
        let name = &format!("`{command}` after a commit dated years back, at {} commits", bench.commits);
        let work = |project: &Project| {
            run(shell(project.dir.path(), OLD_COMMIT));
            bench.atwz(project.dir.path(), &[command])
        };
        bench.compare(
            Row { name, against: "at 100", at_most: 1.3 },
            || work(&projects[0]),
            || work(&projects[1]),
        );
    }
}

fn crowded_file(bench: &Bench) {
    let members = bench.scaled(50);
    let (name, against) =
        (format!("`status` of {} teammates that share a file", 10 * members), format!("of {members}"));
    if bench.wants(&name) {
        let [many, few] = [10 * members, members].map(|n| prepared(bench, &format!("n={n}\n{CROWD}")));
        let status = |dir: &TempDir| bench.atwz(dir.path(), &["status"]);
        assert!(output(status(&many)).contains("src/orders.rs"), "the file is not shared");
        bench.compare(
            Row { name: &name, against: &against, at_most: TENFOLD },
            || status(&many),
            || status(&few),
        );
    }
}
