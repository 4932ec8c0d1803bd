//! Which part of history a question is about, and the SQL that selects it.

use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Row, params_from_iter};

use super::index::facts::FactKind;
use super::index::{Ancestry, Index, walk};
use super::lineage::Home;
use super::moment::Point;
use crate::format::time::When;
use crate::format::{Agent, Kind, ZonePath};
use crate::state::Queries;
use crate::store::Store;
use crate::work::{LineOfWork, Work};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub subject: Option<Subject>,
    /// Any kind, if empty.
    pub kinds: Vec<Kind>,
    /// From this time on, or after this commit.
    pub since: Option<When>,
    /// Up to and including this time or commit.
    pub until: Option<When>,
    pub limit: Option<usize>,
    /// Whether a log lists the recorder's entries, when `kinds` does not say.
    pub routine: bool,
}

/// Something that has a history, under its present name or its last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// What the agent did, and what was done in its workstation.
    Agent(Agent),
    /// A file or a folder.
    Path(ZonePath),
    /// A line of work: its sessions, and what they did on the branch.
    Line(LineOfWork),
}

/// A query in the making, over `commits` and whatever is joined to it.
#[derive(Clone)]
pub struct Selection<'a> {
    store: &'a Store,
    index: &'a Index,
    conditions: Vec<String>,
    values: Vec<Value>,
    /// The lowest and the highest position that the commits selected can have.
    pub positions: (i64, i64),
}

impl<'a> Selection<'a> {
    pub fn new(store: &'a Store, index: &'a Index) -> Self {
        Self {
            store,
            index,
            conditions: vec!["true".to_owned()],
            values: Vec::new(),
            positions: (0, i64::MAX),
        }
    }

    /// The placeholder that stands for `value`.
    pub fn bind(&mut self, value: impl Into<Value>) -> String {
        self.values.push(value.into());
        format!("?{}", self.values.len())
    }

    pub fn require(&mut self, condition: impl Into<String>) {
        self.conditions.push(condition.into());
    }

    pub fn of_kinds(&mut self, kinds: &[Kind]) {
        if !kinds.is_empty() {
            let kinds: Vec<String> = kinds.iter().map(|kind| self.bind(kind.to_string())).collect();
            self.require(format!("commits.kind IN ({})", kinds.join(", ")));
        }
    }

    pub fn of_fact(&mut self, kind: FactKind) {
        self.require(format!("facts.kind = '{}'", kind.as_str()));
    }

    /// Keeps the rows whose `column` starts with these hex digits.
    pub fn starting_with(&mut self, column: &str, digits: &str) {
        let digits = self.bind(digits.to_owned());
        self.require(format!("{column} >= {digits} AND {column} < {digits} || 'g'"));
    }

    /// Keeps the filter's period and subject, in a table whose rows have a `time` and an `agent`.
    pub fn about_agents(&mut self, filter: &Filter, table: &str) -> Result<()> {
        self.during(filter, &format!("{table}.time"))?;
        if let Some(subject) = &filter.subject {
            let own = self.at_home(subject, |home| home.agent("agent"))?;
            self.require(own);
        }
        Ok(())
    }

    /// Keeps the filter's period. `time` is the column that dates a row.
    pub fn during(&mut self, filter: &Filter, time: &str) -> Result<()> {
        for (bound, is_end) in [(&filter.since, false), (&filter.until, true)] {
            let Some(when) = bound else { continue };
            let condition = match Point::of(self.store, when)? {
                Point::Time(end) if is_end => format!("{time} <= {}", self.bind(end)),
                Point::Time(start) if time == "commits.time" => {
                    self.not_before(walk::earliest_position(start));
                    format!("{time} >= {start}")
                }
                Point::Time(start) => format!("{time} >= {start}"),
                Point::Commit(commit) => {
                    let (seq, position) = self.index.locate(commit.id)?;
                    let Ancestry { covered, rest } = self.index.ancestry(seq)?;
                    if is_end {
                        self.positions.1 = position;
                        self.require(format!("position <= {position}"));
                    } else {
                        // The `+` makes SQLite read the commits that follow, and not seek among all for the first.
                        let sql = "SELECT min(+position) FROM commits WHERE seq > ?";
                        let first: Option<i64> = self.index.row(sql, [covered], |row| row.get(0))?.flatten();
                        self.not_before(first.unwrap_or(i64::MAX));
                    }
                    let rest = self.bind(rest);
                    format!(
                        "(commits.seq <= {covered} OR substr({rest}, commits.seq - {covered}, 1) IS x'01') = {is_end}"
                    )
                }
            };
            self.require(condition);
        }
        Ok(())
    }

    /// The same for rows that belong to no commit. A commit in the filter stands for its date.
    pub fn by_the_clock(&mut self, filter: &Filter, time: &str) -> Result<()> {
        if let Some(since) = &filter.since {
            let start = Point::of(self.store, since)?;
            self.require(format!(
                "{time} {} {}",
                if matches!(start, Point::Time(_)) { ">=" } else { ">" },
                start.time()
            ));
        }
        if let Some(until) = &filter.until {
            self.require(format!("{time} <= {}", Point::of(self.store, until)?.time()));
        }
        Ok(())
    }

    pub fn not_before(&mut self, position: i64) {
        self.positions.0 = self.positions.0.max(position);
        self.require(format!("position >= {position}"));
    }

    /// A condition that holds where `condition` does for one of the subject's homes, while it was one.
    pub fn at_home(&mut self, subject: &Subject, condition: impl Fn(&Match) -> String) -> Result<String> {
        let (path, is_agent) = match subject {
            Subject::Agent(agent) => (agent.dir(), true),
            Subject::Path(path) if path.is_root() => return Ok("true".to_owned()),
            Subject::Path(path) => (path.clone(), false),
            Subject::Line(LineOfWork { agent: Some(agent), .. }) => (agent.dir(), true),
            Subject::Line(line) => {
                let tip = self.store.snapshot(self.store.tip()?)?;
                let ids = Work::open(&tip)?.sessions(line)?.into_iter().map(|session| session.card.id);
                let ids =
                    self.bind(serde_json::to_string(&Vec::from_iter(ids.chain([line.id().to_owned()])))?);
                return Ok(format!("commits.session IN (SELECT value FROM json_each({ids}))"));
            }
        };
        let homes = self.index.homes(&path)?;
        let alternatives: Vec<String> =
            homes.iter().map(|home| self.at(home, is_agent, &condition)).collect();
        Ok(format!("({})", alternatives.join(" OR ")))
    }

    /// The same for one home, of an agent or of a path.
    pub fn at(&mut self, home: &Home, is_agent: bool, condition: impl Fn(&Match) -> String) -> String {
        let condition = condition(&Match { path: self.bind(home.path.as_str().to_owned()), is_agent });
        // The `+` keeps SQLite from searching by position, which would hardly narrow anything.
        format!(
            "(({condition}) AND +position > {} AND +position < {})",
            self.bind(home.after),
            self.bind(home.before)
        )
    }

    /// Runs `select`, which ends before its `WHERE`, followed by `rest`.
    pub fn rows<T>(
        &self,
        select: &str,
        rest: &str,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let sql = format!("{select} WHERE {} {rest}", self.conditions.join(" AND "));
        self.index.rows(&sql, params_from_iter(&self.values), read)
    }
}

/// Writes the tests for one home of a subject.
pub struct Match {
    path: String,
    is_agent: bool,
}

impl Match {
    /// Whether the workstation in `column` is the subject, or lies in it.
    pub fn agent(&self, column: &str) -> String {
        if self.is_agent { format!("{column} = {}", self.path) } else { self.within(column) }
    }

    /// Whether the row of `files` belongs to the subject.
    pub fn file(&self) -> String {
        if self.is_agent { self.agent("owner") } else { self.within("path") }
    }

    /// `0` follows `/`, so the range holds exactly what lies below the path.
    fn within(&self, column: &str) -> String {
        let path = &self.path;
        format!("({column} = {path} OR ({column} > {path} || '/' AND {column} < {path} || '0'))")
    }
}

impl Filter {
    pub(super) fn limit_clause(&self) -> String {
        format!("LIMIT {}", self.limit.and_then(|limit| i64::try_from(limit).ok()).unwrap_or(-1))
    }
}
