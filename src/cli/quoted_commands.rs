//! Runs every command line that a skill, a hint or a help text quotes through the real parser.
//!
//! A model runs such a line as written, so a renamed flag must fail here and not there.

use std::fs;
use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};

use crate::cli;
use crate::clients::plugin;

/// Stands for a value that the reader or `format!` fills in.
const BLANK: &str = "BLANK";

#[test]
fn skills_subagents_and_docs_of_the_plugin_quote_only_whole_commands() {
    let lines: Vec<_> = files("src/clients/plugin", "md")
        .into_iter()
        .flat_map(|(file, text)| located(&file, &text))
        .collect();
    assert!(lines.len() > 100, "only {} command lines were found", lines.len());
    assert_all_parse(&lines, false);
}

#[test]
fn hints_and_help_quote_only_real_commands() {
    let mut lines = Vec::new();
    for (file, source) in files("src", "rs") {
        let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        if !file.ends_with("tests.rs") && !file.ends_with(file!()) {
            lines.extend(texts(product).iter().flat_map(|text| located(&file, text)));
        }
    }
    assert!(lines.len() > 50, "only {} command lines were found", lines.len());
    assert_all_parse(&lines, true);
}

#[test]
fn a_wrong_command_line_is_caught() {
    for wrong in ["atwz chekpoint", "atwz install --locally", "atwz archetype a b", "atwz onboard"] {
        assert!(fault(wrong, false).is_some(), "{wrong}");
    }
    assert_eq!(quoted("Run `atwz a` now.\n  atwz b --c\natwz is a program"), ["atwz a", "atwz b --c"]);
    assert_eq!(texts("// \"no\"\nf('\"', \"a {id} \\\n  \\\"b\\\"\\n\") /// c"), ["a BLANK \"b\"\n", " c"]);
}

#[test]
fn every_file_of_the_plugin_is_built_in_and_within_its_budget() {
    let folders =
        [("skills", plugin::SKILLS), ("agents", plugin::SUBAGENTS), ("archetypes", plugin::ARCHETYPES)];
    for (folder, texts) in folders {
        assert_eq!(files(&format!("src/clients/plugin/{folder}"), "md").len(), texts.len(), "{folder}");
        for text in texts {
            assert!(text.content.len() <= 2000, "{} has {} bytes", text.name, text.content.len());
        }
    }
    for text in plugin::SKILLS.iter().chain(plugin::SUBAGENTS) {
        let front_matter: serde_yaml::Value =
            serde_yaml::from_str(text.content.split("---\n").nth(1).unwrap()).unwrap();
        assert_eq!(front_matter["name"], text.name);
        assert!(front_matter["description"].is_string(), "{}", text.name);
    }
    let manifest: serde_json::Value =
        serde_json::from_str(include_str!("../clients/plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

fn assert_all_parse(lines: &[(PathBuf, String)], mentions: bool) {
    let describe = |(file, line): &(PathBuf, String)| {
        Some(format!("{}: {line}: {}", file.display(), fault(line, mentions)?))
    };
    let faults: Vec<_> = lines.iter().filter_map(describe).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// With `mentions`, a command may be named without its arguments, as in "see `atwz reply`".
fn fault(line: &str, mentions: bool) -> Option<String> {
    let Some(words) = shlex::split(&line.replace("$ARGUMENTS", BLANK)) else {
        return Some("unbalanced quotes".into());
    };
    let is_shell_syntax = |word: &String| {
        word.starts_with(['<', '>', '|', '&', ';']) && (word.len() == 1 || !word.ends_with('>'))
    };
    let words: Vec<_> = words.into_iter().take_while(|word| !is_shell_syntax(word)).collect();
    let error = cli::command().try_get_matches_from(&words).err()?;
    let is_blank = |kind| {
        let value = error.get(kind).map(ToString::to_string).unwrap_or_default();
        value.contains(['|', '<']) || value.contains(BLANK) || value.chars().all(|c| c.is_ascii_uppercase())
    };
    let is_open_ended =
        mentions && words.iter().any(|word| word.contains(BLANK) || word == "..." || word == "…");
    let acceptable = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => true,
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => is_blank(ContextKind::InvalidValue),
        ErrorKind::InvalidSubcommand => is_blank(ContextKind::InvalidSubcommand),
        ErrorKind::UnknownArgument => is_open_ended && is_blank(ContextKind::InvalidArg),
        ErrorKind::MissingRequiredArgument
        | ErrorKind::MissingSubcommand
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            mentions && !words.iter().any(|word| word.starts_with('-')) && words.len() <= 3
        }
        _ => false,
    };
    (!acceptable).then(|| error.to_string().lines().take(2).collect())
}

fn located(file: &Path, text: &str) -> Vec<(PathBuf, String)> {
    quoted(text).into_iter().map(|line| (file.to_owned(), line.to_owned())).collect()
}

/// What stands in backticks, on a line of an example, or after a pipe or a colon in one.
fn quoted(text: &str) -> Vec<&str> {
    let parser = cli::command();
    let mut commands = Vec::new();
    for line in text.lines() {
        for (at, _) in line.match_indices("atwz ") {
            let (before, rest) = line.split_at(at);
            let is_command =
                rest.split([' ', '\'']).nth(1).is_some_and(|word| parser.find_subcommand(word).is_some());
            let is_example = !before.is_empty() && before.trim().is_empty() && before != " ";
            if before.ends_with('`') {
                commands.extend(rest.split('`').next());
            } else if is_example
                || (is_command && (before.is_empty() || before.ends_with("| ") || before.ends_with(": ")))
            {
                commands.extend(rest.split("   ").next());
            }
        }
    }
    commands
}

/// The string literals of Rust source, with `format!`'s holes blanked, and its doc comments.
fn texts(mut source: &str) -> Vec<String> {
    let mut texts = Vec::new();
    while let Some(first) = source.chars().next() {
        let until =
            |start: usize, end: &str| source[start..].split_once(end).unwrap_or((&source[start..], ""));
        source = if source.starts_with("//") {
            let (comment, rest) = until(2, "\n");
            texts.extend(comment.strip_prefix('/').map(str::to_owned));
            rest
        } else if source.starts_with("r#\"") {
            let (text, rest) = until(3, "\"#");
            texts.push(text.to_owned());
            rest
        } else if let Some(rest) = source.strip_prefix("'\"'").or(source.strip_prefix("'\\\"'")) {
            rest
        } else if first == '"' {
            let (text, rest) = literal(&source[1..]);
            texts.push(text);
            rest
        } else {
            &source[first.len_utf8()..]
        };
    }
    texts
}

fn literal(source: &str) -> (String, &str) {
    let (mut text, mut chars) = (String::new(), source.chars());
    while let Some(c) = chars.next().filter(|&c| c != '"') {
        let rest = chars.as_str();
        let hole = rest
            .find(|c: char| !c.is_alphanumeric() && !"_:?".contains(c))
            .filter(|&end| rest[end..].starts_with('}'));
        match (c, hole) {
            ('{', Some(end)) => {
                text.push_str(BLANK);
                chars = rest[end + 1..].chars();
            }
            ('\\', _) => match chars.next() {
                Some('n') => text.push('\n'),
                Some('\n') => chars = chars.as_str().trim_start().chars(),
                escaped => text.extend(escaped),
            },
            _ => text.push(c),
        }
    }
    (text, chars.as_str())
}

fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut found, mut pending) = (Vec::new(), vec![root.join(folder)]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|other| other == extension) {
            found.push((path.strip_prefix(root).unwrap().to_owned(), fs::read_to_string(&path).unwrap()));
        }
    }
    found
}
