//! Writes commits in atwz's format as a `git fast-import` stream.

use std::collections::HashMap;
use std::io::Write;

use chrono::{DateTime, Utc};

pub struct Author {
    pub name: String,
    pub team: Option<String>,
}

pub struct Stream<W> {
    out: W,
    pub now: DateTime<Utc>,
    /// The commits written so far. The count is also the newest one's mark.
    pub commits: usize,
    /// The parents of the next commit, if not just the newest.
    pub parents: Vec<usize>,
    /// The files that may change again.
    files: HashMap<String, String>,
    staged: String,
}

impl<W: Write> Stream<W> {
    pub fn new(out: W, now: DateTime<Utc>) -> Self {
        Self { out, now, commits: 0, parents: Vec::new(), files: HashMap::new(), staged: String::new() }
    }

    pub fn stamp(&self) -> String {
        self.now.format("%Y-%m-%dT%H:%M:%SZ").to_string()
    }

    pub fn read(&self, path: &str) -> &str {
        self.files.get(path).map_or("", String::as_str)
    }

    pub fn write(&mut self, path: &str, content: String) {
        self.staged += &format!("M 100644 inline {path}\ndata {}\n{content}\n", content.len());
        self.files.insert(path.to_owned(), content);
    }

    pub fn append(&mut self, path: &str, text: &str) {
        self.write(path, format!("{}{text}", self.read(path)));
    }

    pub fn remove(&mut self, path: &str) -> String {
        self.staged += &format!("D {path}\n");
        self.files.remove(path).unwrap_or_default()
    }

    /// `trailers` are whole lines.
    pub fn commit(&mut self, author: &Author, kind: &str, summary: &str, trailers: &str) {
        let Author { name, team } = author;
        let team = team.as_ref().map(|team| format!("Atwz-Team: {team}\n")).unwrap_or_default();
        let message = format!(
            "{name}: {kind}: {summary:.72}\n\n[skip ci]\n\nAtwz-Agent: {name}\n{team}Atwz-Kind: {kind}\n\
             {trailers}Atwz-Machine: bench\n"
        );
        let signature = format!("<bench@example.com> {} +0000", self.now.timestamp());
        let parents = ["from", "merge"].iter().zip(self.parents.drain(..));
        let parents: String = parents.map(|(role, mark)| format!("{role} :{mark}\n")).collect();
        self.commits += 1;
        write!(
            self.out,
            "commit refs/heads/atwz\nmark :{}\nauthor {name} {signature}\ncommitter bench {signature}\n\
             data {}\n{message}\n{parents}{}\n",
            self.commits,
            message.len(),
            std::mem::take(&mut self.staged),
        )
        .unwrap();
    }
}
