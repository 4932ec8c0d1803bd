//! The order of `src/`: which file may use which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;

/// From the bottom up. Each uses only those before it, and the last three, the doors, not each other.
const FOLDERS: &str = "error os format page state store record work zone recorder caller documents teams undo \
    recovery merge audit sealed code brief recall forget share sync worker hooks clients setup reactivate status doctor report demo \
    cli mcp api";

/// What only one folder may name.
const CONFINED: [(&str, &str); 7] = [
    ("gix", "store"),
    ("rustix", "os"),
    ("libc", "os"),
    ("std/os", "os"),
    ("clap", "cli"),
    ("rmcp", "mcp"),
    ("tokio", "mcp"),
];

/// Every path that a file spells outside its tests, with `/` between the parts.
#[derive(Default)]
struct Paths(BTreeSet<String>);

impl Paths {
    fn add_tree(&mut self, start: &str, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => self.add_tree(&format!("{start}{}/", path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(start, item)),
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.insert(format!("{start}{ident}"));
            }
            syn::UseTree::Glob(_) => {}
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree("", &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.insert(Vec::from_iter(path.segments.iter().map(|part| part.ident.to_string())).join("/"));
        syn::visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

/// Each file of `src/` by its module's path, with its text.
fn read(dir: &Path, module: &str, files: &mut BTreeMap<String, String>) {
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        let name = format!("{module}/{}", path.file_stem().unwrap().display());
        if path.is_dir() {
            read(&path, &name, files);
        } else if path.extension().is_some_and(|end| end == "rs") {
            files.insert(name.trim_end_matches("/mod")[1..].to_owned(), fs::read_to_string(path).unwrap());
        }
    }
}

struct Source(BTreeMap<String, (Paths, usize)>);

impl Source {
    fn of(files: BTreeMap<String, String>) -> Self {
        let parse = |(name, code): (String, String)| {
            let mut paths = Paths::default();
            paths.visit_file(&syn::parse_file(&code).unwrap());
            (name, (paths, code.lines().count()))
        };
        Self(files.into_iter().map(parse).collect())
    }

    fn read() -> Self {
        let mut files = BTreeMap::new();
        read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut files);
        files
            .retain(|name, _| !["lib", "main", "fuzz"].contains(&name.as_str()) && !name.ends_with("/tests"));
        Self::of(files)
    }

    /// The file that defines what `path` names in `file`, through any `use` on the way.
    fn definer(&self, file: &str, path: &str) -> Option<String> {
        let mut at = file.to_owned();
        for (index, part) in path.split('/').enumerate() {
            let child = format!("{at}/{part}").trim_start_matches('/').to_owned();
            match part {
                "crate" => at.clear(),
                "self" => {}
                "super" => at.truncate(at.rfind('/').unwrap_or(0)),
                _ if self.0.contains_key(&child) => at = child,
                _ if index == 0 => return None,
                _ => {
                    let is_import =
                        |it: &&String| it.starts_with("self/") && it.ends_with(&format!("/{part}"));
                    let import = self.0.get(&at)?.0.0.iter().find(is_import).filter(|_| at != file);
                    return import.and_then(|import| self.definer(&at, import)).or(Some(at));
                }
            }
        }
        Some(at)
    }

    fn used_by(&self, file: &str) -> BTreeSet<String> {
        self.0[file]
            .0
            .0
            .iter()
            .filter_map(|path| self.definer(file, path))
            .filter(|used| used != file && !used.is_empty())
            .collect()
    }

    /// A folder's `mod.rs` holds its core type, so the files below it may always use it.
    fn circles(&self) -> Vec<String> {
        let is_above = |used: &str, file: &str| file.starts_with(&format!("{used}/"));
        let uses = |file: &String| {
            (file.clone(), Vec::from_iter(self.used_by(file).into_iter().filter(|it| !is_above(it, file))))
        };
        let mut uses: BTreeMap<String, Vec<String>> = self.0.keys().map(uses).collect();
        // What uses nothing, or is used by nothing, is in no circle.
        while let Some(loose) = uses.iter().find_map(|(file, used)| {
            let is_used = uses.values().any(|used| used.contains(file));
            (!is_used || !used.iter().any(|it| uses.contains_key(it))).then(|| file.clone())
        }) {
            uses.remove(&loose);
        }
        let within =
            |used: &[String]| Vec::from_iter(used.iter().filter(|it| uses.contains_key(*it)).cloned());
        uses.iter().map(|(file, used)| format!("{file} uses {}", within(used).join(", "))).collect()
    }
}

fn folder(file: &str) -> &str {
    file.split('/').next().unwrap()
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let order: Vec<&str> = FOLDERS.split_whitespace().collect();
    let rank = |file: &str| order.iter().position(|it| *it == folder(file)).expect(file).min(order.len() - 3);
    let (source, mut faults) = (Source::read(), Vec::new());
    for file in source.0.keys() {
        let is_upward = |used: &String| folder(used) != folder(file) && rank(used) >= rank(file);
        faults.extend(
            source.used_by(file).into_iter().filter(is_upward).map(|used| format!("{file} uses {used}")),
        );
    }
    // The server is started by a command.
    faults.retain(|fault| fault != "cli/commands/mcp uses mcp");
    assert_none(faults);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none(Source::read().circles());
}

#[test]
fn a_circle_is_seen_through_a_re_export_and_not_in_a_comment() {
    let files = [
        ("top", "pub use self::b::B;"),
        ("top/a", "use super::{B, c::{self, C}};"),
        ("top/b", "fn f() { let _ = crate::top::a::A; }"),
        ("top/c", "// crate::top::a::A\nconst C: &str = \"crate::basics::top::a::A\";"),
    ];
    let source = Source::of(files.map(|(name, code)| (name.into(), code.into())).into());
    assert_eq!(source.circles(), ["top/a uses top/b", "top/b uses top/a"]);
}

#[test]
fn git_the_platform_and_the_parsers_of_requests_stay_in_their_folders() {
    let mut faults = Vec::new();
    for (file, (paths, _)) in Source::read().0 {
        for (confined, _) in CONFINED.iter().filter(|(_, home)| *home != folder(&file)) {
            let is_named = paths.0.iter().any(|path| path.starts_with(&format!("{confined}/")));
            faults.extend(is_named.then(|| format!("{file} names {confined}")));
        }
    }
    assert_none(faults);
}

#[test]
fn a_command_is_short_and_uses_no_other_but_its_subcommands() {
    let (source, mut faults) = (Source::read(), Vec::new());
    for (file, (_, lines)) in source.0.iter().filter(|(file, _)| file.starts_with("cli/commands/")) {
        faults.extend((*lines > 150).then(|| format!("{file} has {lines} lines")));
        let is_another =
            |used: &String| used.starts_with("cli/commands/") && !used.starts_with(&format!("{file}_"));
        faults.extend(
            source.used_by(file).into_iter().filter(is_another).map(|used| format!("{file} uses {used}")),
        );
    }
    assert_none(faults);
}
