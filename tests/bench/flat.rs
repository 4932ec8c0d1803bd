//! What must cost the same whatever the length of the history.

use std::cell::LazyCell;
use std::path::Path;

use tempfile::TempDir;

use crate::measure::{Bench, Row, Run, git, run};
use crate::writes::session::Session;
use crate::writes::text::Writer;
use crate::writes::{SMALL_ZONE, checkpoint, send};
use crate::zone::{self, BUSY_AGENT};

/// A zone with a remote that has all of it, and a teammate at work.
pub struct Project {
    pub dir: TempDir,
    session: Session,
    writer: Writer,
}

type Work = fn(&Bench, &mut Project) -> Run;

const ROWS: [(&str, Work); 8] = [
    ("`checkpoint`", |bench, it| checkpoint(bench, it.dir.path(), &mut it.writer)),
    ("recording a turn", |_, it| it.session.turn()),
    ("a session's start", |_, it| it.session.after_compaction()),
    ("a hook after a tool", |_, it| it.session.after_tool()),
    ("`brief`", |bench, it| bench.atwz(it.dir.path(), &["brief", BUSY_AGENT]).into()),
    ("`status`", |bench, it| bench.atwz(it.dir.path(), &["status"]).into()),
    ("`sync` of a checkpoint", |bench, it| {
        checkpoint(bench, it.dir.path(), &mut it.writer).seconds();
        bench.atwz(it.dir.path(), &["sync"]).into()
    }),
    ("`send`", |bench, it| send(bench, it.dir.path(), &mut it.writer)),
];

/// As a clone leaves the large zone, and then with the file that spares gix a check of its pack's index.
pub fn rows(bench: &Bench) {
    let large = || Project::new(bench, bench.most_commits);
    beside_small(bench, "", large);
    beside_small(bench, ", with a multi-pack-index", || {
        let project = large();
        run(git(project.dir.path(), &["multi-pack-index", "write", "--no-progress"]));
        project
    });
}

/// The small zone is new for each row: what an earlier row wrote would weigh on it, and hide the
/// difference. `send` comes last, as the large zone would keep its documents.
fn beside_small(bench: &Bench, condition: &str, large: impl FnOnce() -> Project) {
    let mut large = LazyCell::new(large);
    for (name, work) in ROWS {
        let name = &format!("{name} at {} commits{condition}", bench.most_commits);
        if bench.wants(name) {
            let (row, mut small) =
                (Row { name, against: "at 100", at_most: 1.3 }, Project::new(bench, SMALL_ZONE));
            bench.compare(row, || work(bench, &mut large), || work(bench, &mut small));
        }
    }
}

impl Project {
    pub fn new(bench: &Bench, commits: usize) -> Self {
        let dir = zone::copy(bench, commits);
        let session = Session::start(bench, dir.path(), BUSY_AGENT, 0);
        add_remote(bench, dir.path());
        Self { dir, session, writer: Writer::new() }
    }
}

fn add_remote(bench: &Bench, dir: &Path) {
    run(git(dir, &["clone", "--quiet", "--bare", ".", ".git/remote.git"]));
    run(git(dir, &["remote", "add", "origin", dir.join(".git/remote.git").to_str().unwrap()]));
    run(bench.atwz(dir, &["sync", "origin"]));
}
