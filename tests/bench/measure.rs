//! Times whole processes in turn with their baseline, and prints each comparison as a Markdown row.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const USUAL_COMMITS: usize = 100_000;
/// In seconds. Beside a baseline that takes longer, sampling hardly matters, and one run will do.
const LONG_RUN: f64 = 3.0;
const FEWEST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 200;

/// One run of the benchmark: which binary it measures, and which rows were asked for.
pub struct Bench {
    binary: PathBuf,
    /// Holds the generated zones between runs.
    pub cache: PathBuf,
    /// The size of the large zone.
    pub commits: usize,
    /// The size of the largest.
    pub most_commits: usize,
    /// The group of rows that is running.
    pub group: &'static str,
    /// How long the rounds of one row may take, once it has its fewest rounds.
    patience: Duration,
    groups: Vec<String>,
    filters: Vec<String>,
}

/// What a row compares, and the ratio that it must not exceed.
pub struct Row<'a> {
    pub name: &'a str,
    pub against: &'a str,
    pub at_most: f64,
}

impl Bench {
    pub fn from_environment(known_groups: impl Iterator<Item = &'static str> + Clone) -> Self {
        let path = |name: &str| std::env::var_os(name).map(PathBuf::from);
        let number =
            |name: &str, usual| std::env::var(name).map_or(usual, |value| value.parse().expect(name));
        let commits = number("ATWZ_BENCH_COMMITS", USUAL_COMMITS);
        let cache =
            path("ATWZ_BENCH_DIR").unwrap_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench"));
        std::fs::create_dir_all(&cache).unwrap();
        let words = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
        let (groups, filters) = words.partition(|word| known_groups.clone().any(|group| group == word));
        Self {
            binary: path("ATWZ_BENCH_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_atwz").into()),
            cache,
            commits,
            most_commits: 10 * commits,
            group: "",
            patience: Duration::from_secs(number("ATWZ_BENCH_SECONDS", 5) as u64),
            groups,
            filters,
        }
    }

    /// Whether the command line names this row, by its group or any part of its name, or names none.
    pub fn wants(&self, name: &str) -> bool {
        (self.groups.is_empty() && self.filters.is_empty())
            || self.groups.iter().any(|group| group == self.group)
            || self.filters.iter().any(|part| name.contains(part))
    }

    /// A size that is `usual` in a full run, and smaller in one with fewer commits.
    pub fn scaled(&self, usual: usize) -> usize {
        (usual * self.commits / USUAL_COMMITS).max(2)
    }

    pub fn atwz(&self, dir: &Path, arguments: &[&str]) -> Command {
        self.beside_atwz(&self.binary, dir, arguments)
    }

    /// Any program, with the benchmark's clock and the measured binary on its PATH.
    pub fn beside_atwz(&self, program: &Path, dir: &Path, arguments: &[&str]) -> Command {
        let mut command = sealed(program, dir, arguments);
        command.env("ATWZ_NOW", crate::zone::NOW).env("PATH", self.search_path());
        command.env("ATWZ_PASSPHRASE", "six words that nobody would guess");
        command
    }

    /// A PATH on which `atwz` is the measured binary.
    pub fn search_path(&self) -> OsString {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own = self.binary.parent().map(Path::to_owned);
        std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited))).unwrap()
    }

    pub fn print_header(&self) {
        println!("| atwz | median | against | median | ratio (quartiles) | at most | heap |");
        println!("|---|---|---|---|---|---|---|");
    }

    /// Times `ours` and `baseline` in turn, so that both meet the same load, and prints the row.
    ///
    /// Each closure does its untimed preparation and returns the process to time, with its input.
    pub fn compare<A: Into<Run>, B: Into<Run>>(
        &self,
        row: Row,
        mut ours: impl FnMut() -> A,
        mut baseline: impl FnMut() -> B,
    ) {
        if !self.wants(row.name) {
            return;
        }
        // The first runs warm the caches. Sampling disturbs timing, so memory has a run of its own.
        ours().into().seconds();
        let base = baseline().into().seconds();
        let (watched, heap) = ours().into().watch();
        if base > LONG_RUN {
            return row.print(&mut [watched], &mut [base], &mut [watched / base], heap);
        }

        let (mut our_times, mut base_times, mut ratios) = (vec![], vec![], vec![]);
        let (started, mut order) = (Instant::now(), fastrand::Rng::with_seed(0));
        while ratios.len() < FEWEST_ROUNDS
            || (ratios.len() < MOST_ROUNDS && started.elapsed() < self.patience)
        {
            // The order is drawn by lot: a fixed one can keep each side on a core of its own.
            let (our, base) = if order.bool() {
                (ours().into().seconds(), baseline().into().seconds())
            } else {
                let base = baseline().into().seconds();
                (ours().into().seconds(), base)
            };
            our_times.push(our);
            base_times.push(base);
            ratios.push(our / base);
        }
        row.print(&mut our_times, &mut base_times, &mut ratios, heap);
    }

    /// Prints a row whose sides were each timed once, in seconds.
    pub fn print_once(&self, row: Row, ours: f64, baseline: f64) {
        row.print(&mut [ours], &mut [baseline], &mut [ours / baseline], None);
    }
}

impl Row<'_> {
    fn print(&self, ours: &mut [f64], baseline: &mut [f64], ratios: &mut [f64], heap: Option<u64>) {
        let ratio = quantile(ratios, 0.5);
        let spread = match ratios.len() {
            1 => "one run".into(),
            _ => [0.25, 0.75].map(|share| fine_figure(quantile(ratios, share))).join("–"),
        };
        println!(
            "| {} | {} | {} | {} | {}× ({spread}) | {}×{} | {} |",
            self.name,
            duration(quantile(ours, 0.5)),
            self.against,
            duration(quantile(baseline, 0.5)),
            fine_figure(ratio),
            self.at_most,
            if ratio > self.at_most { " **missed**" } else { "" },
            heap.map_or("n/a".into(), |bytes| format!("{} MB", figure(bytes as f64 / 1e6))),
        );
    }
}

/// A process to measure.
pub struct Run {
    pub command: Command,
    /// Standard input, small enough for a pipe to hold.
    pub input: Vec<u8>,
}

impl From<Command> for Run {
    fn from(command: Command) -> Self {
        Self { command, input: Vec::new() }
    }
}

impl Run {
    fn start(&mut self) -> Child {
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::null());
        let mut child = command.stderr(Stdio::inherit()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&self.input).unwrap();
        child
    }

    /// Runs the process, which must succeed, and returns its wall time.
    pub fn seconds(mut self) -> f64 {
        let started = Instant::now();
        let status = self.start().wait().unwrap();
        let seconds = started.elapsed().as_secs_f64();
        assert!(status.success(), "{:?} failed", self.command);
        seconds
    }

    /// The most anonymous memory seen resident, which leaves out mapped packs. Linux only.
    pub fn peak_heap(self) -> Option<u64> {
        self.watch().1
    }

    /// The wall time, to within half a percent, and the peak of the heap.
    pub fn watch(mut self) -> (f64, Option<u64>) {
        let started = Instant::now();
        let mut child = self.start();
        let mut peak = None;
        loop {
            peak = peak.max(anonymous_bytes(child.id()));
            if let Some(status) = child.try_wait().unwrap() {
                assert!(status.success(), "{:?} failed", self.command);
                return (started.elapsed().as_secs_f64(), peak);
            }
            std::thread::sleep(started.elapsed().min(Duration::from_secs(1)) / 200);
        }
    }
}

/// Of the process or, if it is a shell, of the largest that it runs.
fn anonymous_bytes(process: u32) -> Option<u64> {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/task/{process}/{file}")).ok();
    let status = read("status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    let own = line.split_whitespace().next()?.parse::<u64>().ok()? * 1024;
    let children = read("children").unwrap_or_default();
    children.split_whitespace().filter_map(|child| anonymous_bytes(child.parse().ok()?)).chain([own]).max()
}

pub fn git(dir: &Path, arguments: &[&str]) -> Command {
    sealed(Path::new("git"), dir, arguments)
}

/// A command that sees none of the user's configuration.
pub fn sealed(program: &Path, dir: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(dir)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default())
        .env("HOME", home(dir))
        .env("TZ", "UTC")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

pub fn home(dir: &Path) -> PathBuf {
    dir.join(".git/home")
}

/// By its full path, like the measured binary: a search of a changed PATH would make it slower to start.
pub fn shell(dir: &Path, line: &str) -> Command {
    sealed(Path::new("/bin/sh"), dir, &["-c", line])
}

/// What a command prints, which must succeed.
pub fn output(mut command: Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

/// Waits until the worker has indexed what hooks and imports have asked it to.
pub fn settle_recall(dir: &Path) {
    while ["recall", "recall.taken"].iter().any(|request| dir.join(".git/atwz/due").join(request).exists()) {
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Waits for the packing and indexing that writes may have started, which would weigh on what is timed next.
pub fn settle(bench: &Bench, dir: &Path) {
    settle_recall(dir);
    run(bench.atwz(dir, &["pack"]));
    run(Command::new("sync"));
}

/// Runs a command, which must succeed, and returns its wall time.
pub fn run(command: Command) -> f64 {
    Run::from(command).seconds()
}

/// The median ratio of a few rounds, and the baseline's median time. It is for tables of many cells.
pub fn median_ratio(mut ours: impl FnMut() -> Run, mut baseline: impl FnMut() -> Run) -> (f64, f64) {
    const ROUNDS: usize = 7;
    let mut round = || (ours().seconds(), baseline().seconds());
    // The first round warms the caches.
    round();
    let (mut ratios, mut times): (Vec<f64>, Vec<f64>) =
        (0..ROUNDS).map(|_| round()).map(|(our, base)| (our / base, base)).unzip();
    (quantile(&mut ratios, 0.5), quantile(&mut times, 0.5))
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{} ms", figure(seconds * 1e3)) } else { format!("{} s", figure(seconds)) }
}

/// At least two significant digits.
fn figure(value: f64) -> String {
    let decimals = (1.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

/// With hundredths, so that rounding cannot hide which side of its limit a ratio is on.
fn fine_figure(value: f64) -> String {
    if (0.1..10.0).contains(&value) { format!("{value:.2}") } else { figure(value) }
}
