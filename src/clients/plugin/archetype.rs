//! The templates for a teammate's role.

use anyhow::Result;
use serde::Serialize;

use super::ARCHETYPES;
use crate::error::ErrorKind;

/// A starting point for a teammate's role.
#[derive(Serialize)]
pub struct Archetype {
    pub name: &'static str,
    pub summary: &'static str,
    pub text: &'static str,
}

pub fn archetypes() -> Vec<Archetype> {
    let summary = |text: &'static str| text.lines().next().unwrap_or_default();
    let all = ARCHETYPES.iter();
    all.map(|it| Archetype { name: it.name, summary: summary(it.content), text: it.content }).collect()
}

pub fn archetype(name: &str) -> Result<Archetype> {
    let found = archetypes().into_iter().find(|one| one.name.eq_ignore_ascii_case(&name.replace('_', "-")));
    found.ok_or_else(|| {
        ErrorKind::NotFound.refuse(format!("there is no archetype {name:?}"), "`atwz archetype` lists them")
    })
}
