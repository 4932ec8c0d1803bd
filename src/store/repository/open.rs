//! Opening a repository, and refusing those that git itself would refuse.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;
use gix::odb::store::init::Slots;

use super::Repository;
use crate::error::refuse;
use crate::os::{self, disk};
use crate::state::{Location, PRIVATE_DIR, PRIVATE_MARK};

/// Commands read the same few trees again and again. Two such caches leave most of the heap's budget free.
const CACHE_BYTES: usize = 1 << 20;

/// gix makes room for packs as it opens a repository. Each write to the record adds one, so a long job meets many.
const PACK_SLOTS: Slots = Slots::AsNeededByDiskState { multiplier: 2.0, minimum: 256 };

/// Repository extensions that change nothing about how we write, or that we handle.
const KNOWN_EXTENSIONS: [&str; 9] = [
    "noop",
    "noop-v1",
    "objectformat",
    "partialclone",
    "preciousobjects",
    "refstorage",
    "relativeworktrees",
    "submodulepathconfig",
    "worktreeconfig",
];

impl Repository {
    pub fn at(location: Location) -> Result<Self> {
        let options =
            if location.is_bare() { gix::open::Options::isolated() } else { gix::open::Options::default() };
        let options =
            options.open_path_as_is(true).lossy_config(true).config_overrides(["core.useReplaceRefs=false"]);
        let repo = gix::open_opts(location.git_dir(), options.object_store_slots(PACK_SLOTS))
            .with_context(|| format!("cannot open the repository {}", location.git_dir().display()))?;
        check_owner(&repo, &location)?;
        check_format(&repo, &location)?;

        let config = repo.config_snapshot();
        let reftable = config.string("extensions.refStorage");
        let reftable = reftable.is_some_and(|format| format != "files");
        let shared = config.string("core.sharedRepository");
        let shared_mode = shared.and_then(|value| shared_mode(&value.to_string()));

        let mut repository = Self {
            location,
            repo,
            machine: host_name(),
            opened: Instant::now(),
            reftable,
            shared_mode,
            pending: Default::default(),
            fetched_together: Vec::new(),
        };
        repository.size_caches(CACHE_BYTES, CACHE_BYTES);
        Ok(repository)
    }

    /// Without delta bases at hand, each old version of a file is rebuilt through a long chain.
    pub fn size_caches(&mut self, object_bytes: usize, delta_bytes: usize) {
        self.repo.object_cache_size(object_bytes);
        self.repo.objects.set_pack_cache(move || Box::new(MemoryCappedHashmap::new(delta_bytes)));
    }

    /// Makes `.atwz/` in `dir`: a bare repository that ignores itself.
    pub fn lay_out_private(dir: &Path, branch: &str) -> Result<Location> {
        let git_dir = dir.join(PRIVATE_DIR);
        let own_files = [(".gitignore", "*\n"), (PRIVATE_MARK, "")];
        lay_out(&git_dir, branch, gix::hash::Kind::Sha1, &own_files)
            .with_context(|| format!("cannot create {}", git_dir.display()))?;
        Location::find(dir).with_context(|| format!("cannot find {}", git_dir.display()))
    }
}

/// Makes a bare repository whose HEAD is `branch`, with `own_files` beside git's.
pub fn lay_out(
    git_dir: &Path,
    branch: &str,
    hash: gix::hash::Kind,
    own_files: &[(&str, &str)],
) -> std::io::Result<()> {
    let mut dirs = vec![git_dir.join(".."), git_dir.to_owned()];
    for dir in ["info", "objects", "objects/info", "objects/pack", "refs", "refs/heads"] {
        fs::create_dir_all(git_dir.join(dir))?;
        dirs.push(git_dir.join(dir));
    }
    let config = match hash {
        gix::hash::Kind::Sha1 => "[core]\n\trepositoryformatversion = 0\n\tbare = true\n".to_owned(),
        other => format!(
            "[core]\n\trepositoryformatversion = 1\n\tbare = true\n[extensions]\n\tobjectformat = {other}\n"
        ),
    };
    // HEAD comes last: the folder is not taken for a repository until it is whole.
    let head = format!("ref: refs/heads/{branch}\n");
    for (name, content) in own_files.iter().chain(&[("config", config.as_str()), ("HEAD", &head)]) {
        if !git_dir.join(name).exists() {
            disk::replace(&git_dir.join(name), content.as_bytes())?;
        }
    }
    disk::sync_dirs(&dirs)
}

fn check_owner(repo: &gix::Repository, location: &Location) -> Result<()> {
    if repo.git_dir_trust() == gix::sec::Trust::Full {
        return Ok(());
    }
    let root = if location.is_private() { location.git_dir() } else { location.worktree() };
    let root = root.to_string_lossy();
    Err(refuse(
        format!("the repository at {root} belongs to another user"),
        format!(
            "if you trust it, run `git config --global --add safe.directory {}`",
            shlex::try_quote(&root)?
        ),
    ))
}

fn check_format(repo: &gix::Repository, location: &Location) -> Result<()> {
    let config = repo.config_snapshot();
    let unsupported = |what: String| {
        let file = location.common_dir().join("config");
        Err(refuse(
            format!("{} asks for {what}, which atwz does not know", file.display()),
            "upgrade atwz, or work in a clone that does not need it",
        ))
    };
    match config.integer("core.repositoryFormatVersion").unwrap_or(0) {
        0 => return Ok(()),
        1 => {}
        version => return unsupported(format!("repository format {version}")),
    }
    let sections = config.plumbing().sections_by_name("extensions");
    for section in sections.into_iter().flatten() {
        for name in section.value_names() {
            let name = name.to_string().to_ascii_lowercase();
            if !KNOWN_EXTENSIONS.contains(&name.as_str()) {
                return unsupported(format!("the extension `{name}`"));
            }
        }
    }
    Ok(())
}

fn shared_mode(setting: &str) -> Option<u32> {
    match setting {
        "1" | "true" | "yes" | "on" | "group" => Some(0o660),
        "2" | "all" | "world" | "everybody" => Some(0o664),
        octal => u32::from_str_radix(octal, 8).ok().filter(|&mode| mode != 0),
    }
}

/// The host's name, in characters that are safe in a file name and in a trailer.
fn host_name() -> String {
    let name: String =
        os::host_name().chars().filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.')).collect();
    if name.is_empty() { "localhost".into() } else { name }
}
