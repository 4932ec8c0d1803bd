//! Finding commits: by the start of an id, and where a shallow clone ends.

use std::collections::HashSet;

use anyhow::Result;
use gix::objs::Kind;

use super::Repository;
use super::objects::Commit;
use crate::error::refuse;
use crate::store::oid::Oid;

impl Repository {
    /// The commit, of the zone or of the code, whose id starts with these hex digits.
    pub fn find_commit(&self, digits: &str) -> Result<Option<Commit>> {
        if digits.len() > self.repo.object_hash().len_in_hex() {
            return Ok(None);
        }
        let Ok(prefix) = gix::hash::Prefix::from_hex(digits) else { return Ok(None) };
        let mut candidates = HashSet::new();
        self.repo.objects.lookup_prefix(prefix, Some(&mut candidates))?;
        candidates.retain(|id| self.kind_of(Oid(*id)) == Some(Kind::Commit));
        if candidates.len() > 1 {
            return Err(refuse(format!("several commits start with {digits}"), "give more of the id"));
        }
        candidates.into_iter().next().map(|id| self.commit(Oid(id))).transpose()
    }

    /// The commits whose parents a shallow clone left out, sorted.
    pub fn shallow_edge(&self) -> Result<Vec<Oid>> {
        let edge = self.repo.shallow_commits()?;
        let mut edge: Vec<Oid> = edge.iter().flat_map(|edge| edge.iter().copied().map(Oid)).collect();
        edge.sort();
        Ok(edge)
    }
}
