//! Where a rewrite's objects go: into one pack, most of them as differences from the version before.

use std::collections::HashSet;

use anyhow::Result;
use gix::objs::Kind;

use crate::store::repository::pack_writer::PackWriter;
use crate::store::repository::packs::KeepFile;
use crate::store::{Oid, Store};

/// Reading an object applies every difference in its chain.
const LONGEST_CHAIN: usize = 24;

pub struct Output<'s> {
    store: &'s Store,
    is_writing: bool,
    pack: Option<PackWriter<'s>>,
    written: HashSet<Oid>,
}

/// The object that was last written for some path.
pub struct DeltaBase {
    kind: Kind,
    data: Vec<u8>,
    offset: u64,
    chain: usize,
}

impl<'s> Output<'s> {
    pub fn new(store: &'s Store, is_writing: bool) -> Self {
        Self { store, is_writing, pack: None, written: HashSet::new() }
    }

    pub fn add(&mut self, kind: Kind, data: Vec<u8>, base: &mut Option<DeltaBase>) -> Result<Oid> {
        let id = self.store.object_id(kind, &data)?;
        if self.is_writing && self.written.insert(id) {
            let pack = match &mut self.pack {
                Some(pack) => pack,
                none => none.insert(PackWriter::new(self.store)?),
            };
            let (offset, chain) =
                match base.take().filter(|base| base.kind == kind && base.chain < LONGEST_CHAIN) {
                    Some(base) => (pack.add_like(id, &data, &base.data, base.offset)?, base.chain + 1),
                    None => (pack.add(id, kind, &data)?, 0),
                };
            *base = Some(DeltaBase { kind, data, offset, chain });
        }
        Ok(id)
    }

    pub fn finish(self) -> Result<Option<KeepFile>> {
        self.pack.map(|pack| pack.finish(&[])).transpose()
    }
}
