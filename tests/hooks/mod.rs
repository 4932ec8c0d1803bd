//! `atwz hook`, `use` and `reactivate`, driven by the payloads that Claude Code really sends.

mod context;
mod digest;
mod edits;
mod forgetting;
mod gate;
mod harmless;
mod identity;
mod lines;
mod lines_at_random;
mod logging;
mod plain;
mod reactivate;
mod recorder;
mod sessions;
mod spawns;

const API: &str = "shop_team/teammates/shop-api";
