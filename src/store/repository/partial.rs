//! Fetching, in batches, the objects that a partial clone left on its remote.

use anyhow::Result;
use gix::objs::Exists;

use super::Repository;
use crate::error::refuse;
use crate::store::oid::Oid;

impl Repository {
    /// Fetches `wanted`, and with it all that [`Repository::fetched_together`] lacks: asking for one object
    /// at a time would cost a connection each. Does nothing in a complete clone.
    pub fn fetch_missing(&self, wanted: Oid) -> Result<()> {
        if self.promisor().is_none() {
            return Ok(());
        }
        let list = ["rev-list", "--objects", "--quiet", "--missing=print", "--ignore-missing"];
        let list = list.into_iter().chain(["--exclude=refs/atwz/bases/*", "--glob=refs/atwz/*"]);
        let revisions = self.fetched_together.iter().map(String::as_str);
        let listing = self.git(list.chain(revisions).chain(["--"]));
        let listing = listing.run()?;
        let missing = listing.lines().filter_map(|line| line.strip_prefix('?')?.parse().ok());
        self.fetch_objects(missing.chain([wanted]))
    }

    /// Fetches those of `ids` that are absent, in one batch. Does nothing in a complete clone.
    pub fn fetch_objects(&self, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let Some(remote) = self.promisor() else {
            return Ok(());
        };
        // Without this, each miss would list the pack folder again.
        let mut objects = self.repo.objects.clone().into_inner().into_inner();
        objects.refresh_never();
        let absent = ids.into_iter().filter(|id| !objects.exists(&id.0));
        let request: String = absent.map(|id| format!("{id}\n")).collect();
        if request.is_empty() {
            return Ok(());
        }
        let fetch = self.git([
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--recurse-submodules=no",
            "--filter=blob:none",
            "--stdin",
            "--",
            &remote,
        ]);
        let fetch = fetch.without_terminal(None).input(request);
        fetch.run().map(drop).map_err(|error| {
            refuse(
                format!("this partial clone lacks some of the zone's files: {error}"),
                format!("run the command again when `{remote}` can be reached"),
            )
        })
    }

    /// The remote that has promised the objects that this clone lacks.
    pub fn promisor(&self) -> Option<String> {
        let config = self.repo.config_snapshot();
        let remotes = self.repo.remote_names();
        let mut remotes = remotes.iter().map(ToString::to_string);
        remotes
            .find(|name| config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true))
            .or_else(|| self.config("extensions.partialClone"))
    }
}
