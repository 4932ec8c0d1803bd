//! Puts sources into the index, writing only the passages that differ from what it has.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::Connection;

use super::PassageId;
use crate::format::Decision;
use crate::recall::failure;
use crate::recall::passage::{IndexedSource, Passage, PassageVoice};
use crate::recall::terms::Vocabulary;
use crate::state::Queries;

pub struct IndexWriter<'a> {
    db: &'a Connection,
    vocabulary: Vocabulary,
    /// What the totals gain or lose when it finishes.
    frequencies: HashMap<String, i64>,
    sources: i64,
    passages: i64,
}

impl<'a> IndexWriter<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db, vocabulary: Vocabulary::new(), frequencies: HashMap::new(), sources: 0, passages: 0 }
    }

    /// Makes `source` what the index has under `key`.
    pub fn put(&mut self, key: &str, source: Option<IndexedSource>) -> Result<()> {
        let known: Option<i64> =
            self.db.row("SELECT number FROM sources WHERE key = ?", [key], |row| row.get(0))?;
        let Some(IndexedSource { provenance, passages }) =
            source.filter(|source| !source.passages.is_empty())
        else {
            if let Some(number) = known {
                self.replace_passages(number, &[])?;
                self.db.execute("DELETE FROM sources WHERE number = ?", [number])?;
                self.sources -= 1;
            }
            return Ok(());
        };
        let passages = &passages[..passages.len().min(PassageId::LAST_POSITION)];
        let last = passages.iter().map(|passage| passage.time.timestamp()).max();
        let row = (
            known,
            key,
            &provenance.session,
            last,
            passages.len() as i64,
            serde_json::to_string(&provenance)?,
        );
        self.db.prepare_cached("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
        self.sources += i64::from(known.is_none());
        self.replace_passages(self.db.last_insert_rowid(), passages)
    }

    pub fn add_decision(&self, decision: &Decision) -> Result<()> {
        let mut add = self.db.prepare_cached("REPLACE INTO decisions VALUES (?, ?, false)")?;
        add.execute((&decision.id, &decision.supersedes))?;
        Ok(())
    }

    pub fn remove_decision(&self, id: &str) -> Result<()> {
        self.db.prepare_cached("UPDATE decisions SET is_removed = true WHERE id = ?")?.execute([id])?;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let sql =
            "INSERT INTO frequencies VALUES (?1, ?2) ON CONFLICT DO UPDATE SET passages = passages + ?2";
        let mut count = self.db.prepare(sql)?;
        let mut frequencies = Vec::from_iter(self.frequencies.iter().filter(|(_, change)| **change != 0));
        frequencies.sort_unstable();
        for term_and_change in frequencies {
            count.execute(term_and_change)?;
        }
        let sql = "UPDATE coverage SET sources = sources + ?, passages = passages + ?";
        self.db.execute(sql, [self.sources, self.passages])?;
        Ok(())
    }

    fn replace_passages(&mut self, source: i64, passages: &[Passage]) -> Result<()> {
        let (first, last) = PassageId::all_of(source).into_inner();
        let sql = "SELECT passage FROM passages WHERE id BETWEEN ? AND ? ORDER BY id";
        let known: Vec<String> = self.db.rows(sql, [first.0, last.0], |row| row.get(0))?;
        for (position, passage) in passages.iter().enumerate() {
            let (id, json) = (PassageId::new(source, position), serde_json::to_string(passage)?);
            match known.get(position) {
                Some(known) if *known == json => continue,
                Some(_) => self.delete(id)?,
                None => {}
            }
            self.insert(id, passage, &json)?;
        }
        (passages.len()..known.len()).try_for_each(|position| self.delete(PassageId::new(source, position)))
    }

    fn insert(&mut self, id: PassageId, passage: &Passage, json: &str) -> Result<()> {
        let mut terms = self.vocabulary.spaced(&passage.text());
        for key in
            failure::keys(passage.said_by(&PassageVoice::Error).unwrap_or_default(), &mut self.vocabulary)
        {
            terms.extend([&key, " "]);
        }
        self.db.prepare_cached("INSERT INTO passages VALUES (?, ?, ?)")?.execute((id.0, &terms, json))?;
        self.db
            .prepare_cached("INSERT INTO postings (rowid, terms) VALUES (?, ?)")?
            .execute((id.0, &terms))?;
        self.count(&terms, 1);
        Ok(())
    }

    fn delete(&mut self, id: PassageId) -> Result<()> {
        let mut find = self.db.prepare_cached("SELECT terms FROM passages WHERE id = ?")?;
        let terms: String = find.query_row([id.0], |row| row.get(0))?;
        self.db.prepare_cached("DELETE FROM passages WHERE id = ?")?.execute([id.0])?;
        let sql = "INSERT INTO postings (postings, rowid, terms) VALUES ('delete', ?, ?)";
        self.db.prepare_cached(sql)?.execute((id.0, &terms))?;
        self.count(&terms, -1);
        Ok(())
    }

    fn count(&mut self, terms: &str, change: i64) {
        let mut terms: Vec<&str> = terms.split_terminator(' ').collect();
        terms.sort_unstable();
        terms.dedup();
        for term in terms {
            match self.frequencies.get_mut(term) {
                Some(total) => *total += change,
                None => drop(self.frequencies.insert(term.to_owned(), change)),
            }
        }
        self.passages += change;
    }
}
