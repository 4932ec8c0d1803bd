//! Where something forgotten is still to be found on this machine, and what removes it.

use super::Left;
use crate::page::Page;

pub fn remains(page: &mut Page, left: &Left) {
    for file in &left.files {
        page.line(format!("Still in {}, which is not on the branch: edit or delete it.", file.display()));
    }
    for name in &left.remains.refs {
        page.line(format!("Your {name} leads to the old history: delete it, then run `git gc --prune=now`."));
    }
    if !left.remains.packs.is_empty() {
        page.line(
            "Still in packs that hold your own objects too; `git gc --prune=now` removes it from them:",
        );
        left.remains.packs.iter().for_each(|pack| page.line(format!("  {}", pack.display())));
    }
}
