//! Whether each push shares this clone's sessions.

use anyhow::Result;

use super::upgrade;
use crate::store::Store;

const ALWAYS: &str = "atwz.shareAlways";

pub fn is_always_on(store: &Store) -> bool {
    // Until the upgrade has set it, a clone that pushed under format 2 counts as sharing.
    store.flag(ALWAYS).unwrap_or_else(|| upgrade::had_pushed(store.location()).unwrap_or(false))
}

pub fn is_always_chosen(store: &Store) -> bool {
    store.flag(ALWAYS).is_some()
}

pub fn set_always(store: &Store, on: bool) -> Result<()> {
    store.set_config(ALWAYS, &on.to_string())
}
