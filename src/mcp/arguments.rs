//! A tool's parameters: the schema that a model is shown, and the check of what it sends.

use std::collections::HashMap;

use anyhow::Result;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::error::ErrorKind;
use crate::format::text;

/// A name, its kind, and what a model needs to be told of it, if anything.
pub struct Parameter(pub &'static str, pub ParameterKind, pub &'static str);

#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
    Required,
    Optional,
    List,
}

const AGENT: Parameter = Parameter("agent", ParameterKind::Optional, "");

/// The JSON Schema of these parameters and of `agent`, which every tool takes.
pub fn schema(parameters: &[Parameter]) -> JsonObject {
    let property = |Parameter(name, kind, about): &Parameter| {
        let mut property = match kind {
            ParameterKind::List => json!({ "type": "array", "items": { "type": "string" } }),
            _ => json!({ "type": "string" }),
        };
        if !about.is_empty() {
            property["description"] = json!(about);
        }
        ((*name).to_owned(), property)
    };
    let properties = parameters.iter().chain([&AGENT]).map(property).collect();
    let required: Vec<&str> = required(parameters).collect();
    let fields = [("type", json!("object")), ("properties", Value::Object(properties))];
    let required = (!required.is_empty()).then(|| ("required", json!(required)));
    fields.into_iter().chain(required).map(|(key, value)| (key.to_owned(), value)).collect()
}

fn required(parameters: &[Parameter]) -> impl Iterator<Item = &'static str> {
    parameters.iter().filter(|parameter| parameter.1 == ParameterKind::Required).map(|parameter| parameter.0)
}

/// What a call gave, without the blanks and nulls that models put for "nothing".
pub struct Arguments {
    texts: HashMap<&'static str, Vec<String>>,
    /// The names of texts that the tool does not take.
    pub ignored: Vec<String>,
}

impl Arguments {
    /// Clients add arguments of their own, so one that the tool does not take is ignored. A text that
    /// may have been meant for a parameter is refused instead, since it would be lost.
    pub fn check(tool: &str, parameters: &[Parameter], given: JsonObject) -> Result<Self> {
        let known = || parameters.iter().chain([&AGENT]);
        let refuse = |what: String| {
            let names = Vec::from_iter(known().map(|parameter| parameter.0)).join(", ");
            ErrorKind::Invalid.refuse(what, format!("{tool} takes: {names}"))
        };
        let (mut arguments, mut ignored) = (HashMap::new(), Vec::new());
        for (key, value) in given {
            let Some(&Parameter(name, kind, _)) = known().find(|parameter| parameter.0 == key) else {
                if value.as_str().is_some_and(|text| !text.trim().is_empty()) || value.is_array() {
                    ignored.push(key);
                }
                continue;
            };
            let values = match value {
                Value::Array(items) if kind == ParameterKind::List => items,
                one => vec![one],
            };
            for value in values {
                let typed = match value {
                    Value::Null => continue,
                    Value::String(typed) => typed,
                    // An id may be all digits.
                    Value::Number(number) => number.to_string(),
                    _ => return Err(refuse(format!("`{name}` must be text"))),
                };
                if let Some(fault) = text::illegible(typed.as_bytes()) {
                    return Err(refuse(format!("cannot read `{name}`: {fault}")));
                }
                if !typed.trim().is_empty() {
                    let texts: &mut Vec<String> = arguments.entry(name).or_default();
                    texts.push(text::decode(typed.as_bytes()).into_owned());
                }
            }
        }
        let is_missing = |name: &&str| !arguments.contains_key(name);
        let may_be_meant = |key: &str, Parameter(name, kind, _): &Parameter| {
            is_missing(name)
                && (*kind == ParameterKind::Required
                    || *name == "text"
                    || strsim::jaro(&key.to_lowercase(), name) > 0.8)
        };
        if let Some(key) = ignored.iter().find(|key| known().any(|parameter| may_be_meant(key, parameter))) {
            return Err(refuse(format!("{tool} has no argument {key:?}")));
        }
        match required(parameters).find(is_missing) {
            Some(name) => Err(refuse(format!("{tool} needs `{name}`"))),
            None => Ok(Self { texts: arguments, ignored }),
        }
    }

    /// `limit` is in bytes.
    pub fn refuse_longer_than(&self, limit: u64) -> Result<()> {
        match self.texts.iter().find(|(_, texts)| texts.iter().any(|text| text.len() as u64 > limit)) {
            Some((name, _)) => Err(ErrorKind::Invalid
                .refuse(format!("`{name}` is longer than {} MB", limit / 1_000_000), "send a shorter text")),
            None => Ok(()),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        Some(self.texts.get(name)?.first()?)
    }

    /// Empty if it was not given.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.get(name).map(str::to_owned)
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        self.texts.get(name).cloned().unwrap_or_default()
    }

    /// One of a few words, which `choices` lists.
    pub fn word<T>(&self, name: &str, parse: fn(&str) -> Option<T>, choices: &str) -> Result<Option<T>> {
        let unknown =
            |word| ErrorKind::Invalid.refuse(format!("{word:?} is no {name}"), format!("use {choices}"));
        self.get(name).map(|word| parse(word).ok_or_else(|| unknown(word))).transpose()
    }
}
