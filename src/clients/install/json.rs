//! Reads a settings file strictly, and writes changes back without reformatting the rest.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use anyhow::Result;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value, json};

use crate::error::ErrorKind;

pub type JsonObject = Map<String, Value>;

const BOM: &str = "\u{feff}";

/// A missing or blank file is an empty object.
pub fn parse(content: &[u8], file: &str, has_comments: bool) -> Result<JsonObject> {
    let content = content.strip_prefix(BOM.as_bytes()).unwrap_or(content);
    if content.trim_ascii().is_empty() {
        return Ok(Map::new());
    }
    let refuse = |line: usize, error: &dyn Display| {
        ErrorKind::Invalid.refuse(
            format!("{file}:{line}: not a valid JSON object: {error}"),
            "mend it (UTF-8, no comments, no trailing commas), then run the command again",
        )
    };
    if has_comments {
        jsonc_parser::parse_to_serde_value(&String::from_utf8_lossy(content), &Default::default())
            .map_err(|error| refuse(error.line_display(), &error))
    } else {
        serde_json::from_slice(content).map_err(|error| refuse(error.line(), &error))
    }
}

/// A client's settings that we only look at. A file that is missing or broken sets nothing.
pub fn read_leniently(path: &Path) -> Value {
    parse(&fs::read(path).unwrap_or_default(), "", true).unwrap_or_default().into()
}

/// `content`, which [`parse`] accepted, changed as little as possible so that it means `wanted`.
pub fn rewrite(content: &[u8], wanted: &JsonObject) -> Result<Vec<u8>> {
    let text = str::from_utf8(content)?;
    let (bom, text) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(text, &Default::default())?;
    rewrite_object(&root.object_value_or_set(), wanted)?;
    Ok(format!("{bom}{root}").into_bytes())
}

/// Removes an empty list or object, unless it `was` just that before installation.
pub fn remove_if_empty(parent: &mut JsonObject, key: &str, was: &Value) {
    if parent.get(key).is_some_and(|value| value != was && [json!([]), json!({})].contains(value)) {
        parent.shift_remove(key);
    }
}

fn rewrite_object(object: &CstObject, wanted: &JsonObject) -> Result<()> {
    let mut missing = wanted.clone();
    // Of two properties with one name the last counts, so that is the one to change.
    for property in object.properties().into_iter().rev() {
        let name = property.decoded_name().unwrap_or_default();
        let (Some(node), Some(value)) = (property.value(), missing.shift_remove(&name)) else {
            if !wanted.contains_key(&name) {
                property.remove();
            }
            continue;
        };
        match (node.as_object(), node.as_array(), &value) {
            _ if meaning(&node)? == value => {}
            (Some(inner), _, Value::Object(value)) => rewrite_object(&inner, value)?,
            (_, Some(inner), Value::Array(value)) => rewrite_array(&inner, value)?,
            _ => property.set_value(input(&value)),
        }
    }
    for (name, value) in &missing {
        let property = object.append(name, input(value));
        property.value().iter().for_each(unfold);
    }
    Ok(())
}

fn rewrite_array(array: &CstArray, wanted: &[Value]) -> Result<()> {
    let mut done = 0;
    for element in array.elements() {
        let value = meaning(&element)?;
        let Some(skipped) = wanted[done..].iter().position(|other| *other == value) else {
            element.remove();
            continue;
        };
        for (index, value) in wanted.iter().enumerate().skip(done).take(skipped) {
            array.insert(index, input(value));
        }
        done += skipped + 1;
    }
    for value in &wanted[done..] {
        array.append(input(value));
    }
    Ok(())
}

/// Gives each item of a new list its own line, as Claude Code writes them.
fn unfold(node: &CstNode) {
    if let Some(array) = node.as_array() {
        array.ensure_multiline();
    } else if let Some(object) = node.as_object() {
        object.properties().iter().filter_map(|property| property.value()).for_each(|value| unfold(&value));
    }
}

fn meaning(node: &CstNode) -> Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value(&node.to_string(), &Default::default())?)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
