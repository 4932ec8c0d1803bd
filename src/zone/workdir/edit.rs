//! A working file that holds something the branch lacks.

use super::folder::Signature;
use crate::format::ZonePath;
use crate::store::Oid;

#[derive(Debug)]
pub struct Edit {
    /// Where it belongs on the branch: elsewhere, if it came after a promotion or archiving.
    pub target: ZonePath,
    pub moved_from: Option<ZonePath>,
    pub content: Vec<u8>,
    pub path: ZonePath,
    pub hash: Oid,
    pub seen: Option<Signature>,
    /// The blob that was edited.
    pub base: Option<Oid>,
    /// The file that was renamed over this one.
    pub draft: Option<ZonePath>,
    /// Whether its writer is known to have read the file as it last was.
    pub writer_has_read: bool,
}
