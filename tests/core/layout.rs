//! The order of `src/`: which file may use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// From the bottom up. Those of one rank do not use each other.
const LAYERS: &[&[&str]] = &[
    &["error"],
    &["os"],
    &["model"],
    &["store"],
    &["workdir"],
    &["record"],
    &["work"],
    &["zone"],
    &["sync"],
    &["code"],
    &["audit"],
    &["report"],
    &["session"],
    &["clients"],
    &["doctor"],
    &["ops"],
    &["view"],
    &["cli", "mcp", "api"],
];

/// What only one folder may name.
const CONFINED: &[(&str, &str)] = &[
    ("gix", "store"),
    ("rustix", "os"),
    ("libc", "os"),
    ("std::os", "os"),
    ("clap", "cli"),
    ("rmcp", "mcp"),
    ("tokio", "mcp"),
];

/// A path as its segments. A file goes by its module's, without `crate`.
type Name = Vec<String>;

#[derive(Default)]
struct File {
    lines: usize,
    /// Every path that the code spells.
    paths: Vec<Name>,
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Name>,
}

struct Crate(BTreeMap<Name, File>);

/// Identifiers and punctuation, with `::` as one token, and without comments and literals.
fn tokens(mut code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let past =
            |from: usize, end: &str| code[from..].find(end).map_or(code.len(), |at| from + at + end.len());
        let closing = |quote| {
            let mut escaped = false;
            let ends = |c| {
                let was = escaped;
                escaped = !was && c == '\\';
                !was && c == quote
            };
            code[1..].find(ends).unwrap() + 2
        };
        let (length, is_code) = match first {
            '/' if code.starts_with("//") => (past(2, "\n"), false),
            'r' if code.starts_with("r#\"") => (past(3, "\"#"), false),
            'r' if code.starts_with("r\"") => (past(2, "\""), false),
            'r' if code.starts_with("r#") => (2, false),
            '"' => (closing('"'), false),
            '\'' if code[1..].starts_with('\\') || code.chars().nth(2) == Some('\'') => {
                (closing('\''), false)
            }
            ':' if code.starts_with("::") => (2, true),
            _ if is_word(code) => {
                (code.find(|c: char| c != '_' && !c.is_alphanumeric()).unwrap_or(code.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_code.then_some(&code[..length]));
        code = &code[length..];
    }
    tokens
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c == '_' || c.is_alphabetic())
}

/// Takes one path off the front, and gives each that its braces spell out.
fn take_paths(tokens: &mut &[&str], mut path: Name) -> Vec<Name> {
    let mut paths = Vec::new();
    match tokens.split_off_first().copied() {
        Some("{") => {
            while tokens[0] != "}" {
                paths.extend(take_paths(tokens, path.clone()));
                *tokens = &tokens[tokens.iter().position(|token| [",", "}"].contains(token)).unwrap()..];
                *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
            }
            *tokens = &tokens[1..];
        }
        Some(word) if is_word(word) && (word != "self" || path.is_empty()) => {
            path.push(word.to_owned());
            match tokens.strip_prefix(&["::"]) {
                Some(rest) => {
                    *tokens = rest;
                    paths = take_paths(tokens, path);
                }
                None => paths.push(path),
            }
        }
        _ => paths.push(path),
    }
    paths
}

impl File {
    fn parse(text: &str) -> Self {
        let mut file = Self { lines: text.lines().count(), ..Self::default() };
        let all = tokens(text.split("#[cfg(test)]\nmod tests {").next().unwrap());
        let (mut rest, mut is_import) = (&all[..], false);
        while let [first, next, ..] = rest {
            if is_word(first) && *next == "::" {
                let paths = take_paths(&mut rest, Name::new());
                let imported = paths.iter().filter(|_| is_import);
                file.imports.extend(imported.map(|path| (path.last().unwrap().clone(), path.clone())));
                file.paths.extend(paths);
            } else {
                (is_import, rest) = (*first == "use", &rest[1..]);
            }
        }
        file
    }
}

impl Crate {
    fn read() -> Self {
        let mut files = Self(BTreeMap::new());
        files.add(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Name::new());
        files
    }

    fn add(&mut self, dir: &Path, module: &Name) {
        for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let name = [module, &[stem.to_owned()][..]].concat();
            if path.is_dir() {
                self.add(&path, &name);
            } else if path.extension().is_some_and(|extension| extension == "rs")
                && !["main", "tests", "fuzz"].contains(&stem)
            {
                let name = if ["mod", "lib"].contains(&stem) { module.clone() } else { name };
                self.0.insert(name, File::parse(&fs::read_to_string(&path).unwrap()));
            }
        }
    }

    /// The file that defines what `path` names in `from`, through any re-exports.
    fn home(&self, from: &Name, path: &[String]) -> Name {
        let Some((first, rest)) = path.split_first() else { return from.clone() };
        let child = [from, &path[..1]].concat();
        match (first.as_str(), self.0[from].imports.get(first)) {
            ("crate", _) => self.home(&Name::new(), rest),
            ("self", _) => self.home(from, rest),
            ("super", _) => self.home(&from[..from.len() - 1].to_vec(), rest),
            _ if self.0.contains_key(&child) => self.home(&child, rest),
            (_, Some(import)) if import[0] != *first => self.home(from, &[import, rest].concat()),
            _ => from.clone(),
        }
    }

    /// The files that `file` uses. A child may name what its parent module defines.
    fn needs(&self, file: &Name) -> BTreeSet<Name> {
        let homes = self.0[file].paths.iter().map(|path| self.home(file, path));
        homes.filter(|home| !file.starts_with(home)).collect()
    }

    /// The shortest circle through each file that is on one, once each.
    fn circles(&self) -> Vec<String> {
        let needs: BTreeMap<_, _> = self.0.keys().map(|file| (file, self.needs(file))).collect();
        let mut circles = BTreeMap::new();
        for &start in needs.keys() {
            let (mut ways, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
            while let Some(way) = ways.pop_front() {
                let next = &needs[way[way.len() - 1]];
                if next.contains(start) {
                    let names: Vec<_> = way.iter().map(|file| file.join("/")).collect();
                    circles.entry(BTreeSet::from_iter(way)).or_insert(names.join(" > "));
                    break;
                }
                ways.extend(
                    next.iter().filter(|file| seen.insert(*file)).map(|file| [&way[..], &[file]].concat()),
                );
            }
        }
        circles.into_values().collect()
    }
}

#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(BTreeSet::from_iter(faults));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let rank = |file: &Name| LAYERS.iter().position(|rank| rank.contains(&&*file[0])).expect(&file[0]);
    let (source, mut faults) = (Crate::read(), Vec::new());
    for file in source.0.keys().filter(|file| !file.is_empty()) {
        for used in source.needs(file).iter().filter(|used| used[0] != file[0] && rank(used) >= rank(file)) {
            faults.push(format!("{} uses {}", file.join("/"), used.join("/")));
        }
    }
    // The server is started by a command.
    assert_none(faults.into_iter().filter(|fault| fault != "cli/commands/mcp uses mcp"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none(Crate::read().circles());
}

#[test]
fn a_circle_is_seen_through_a_re_export_and_not_in_a_comment() {
    let files = [
        ("", "pub use self::b::B;"),
        ("a", "use super::{B, c::{self, C}};"),
        ("b", "fn f() { let _ = ('\"', crate::a::A); }"),
        ("c", "// crate::a::A\nconst C: &str = \"crate::a::A\";"),
    ];
    let parsed =
        files.map(|(name, code)| (name.split_whitespace().map(str::to_owned).collect(), File::parse(code)));
    assert_eq!(Crate(parsed.into()).circles(), ["a > b"]);
}

#[test]
fn git_the_platform_and_the_parsers_of_requests_stay_in_their_folders() {
    let mut faults = Vec::new();
    for (name, file) in Crate::read().0.iter().filter(|(name, _)| !name.is_empty()) {
        for (confined, _) in CONFINED.iter().filter(|(_, folder)| name[0] != *folder) {
            if file.paths.iter().any(|path| (path.join("::") + "::").starts_with(&format!("{confined}::"))) {
                faults.push(format!("{} names {confined}", name.join("/")));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn a_command_is_short_and_uses_no_other_but_its_subcommands() {
    let (source, mut faults) = (Crate::read(), Vec::new());
    let is_command = |name: &&Name| name.len() > 2 && name[..2] == ["cli", "commands"];
    for name in source.0.keys().filter(is_command) {
        let (command, lines) = (name[2..].join("/"), source.0[name].lines);
        faults.extend((lines > 150 || name.len() > 3).then(|| format!("{command} has {lines} lines")));
        for other in source.needs(name).iter().filter(is_command) {
            faults.extend(
                (!other[2].starts_with(&format!("{command}_")))
                    .then(|| format!("{command} uses {}", other[2])),
            );
        }
    }
    assert_none(faults);
}
