//! Fetching, in batches, the objects that a partial clone left on its remote.

use anyhow::Result;
use gix::objs::Exists;

use super::Repository;
use super::git::FETCH;
use crate::error::refuse;
use crate::store::oid::Oid;

impl Repository {
    /// Fetches `wanted`, and with it all that [`Repository::fetched_together`] lacks: asking for one object
    /// at a time would cost a connection each. Does nothing in a complete clone.
    pub fn fetch_missing(&self, wanted: Oid) -> Result<()> {
        if self.promisor().is_none() {
            return Ok(());
        }
        let own = ["--ignore-missing", "--exclude=refs/atwz/bases/*", "--glob=refs/atwz/*"].map(String::from);
        let missing = self.missing_objects(own.into_iter().chain(self.fetched_together.clone()))?;
        self.fetch_objects(missing.into_iter().chain([wanted]))
    }

    /// What these revisions need and this clone lacks.
    pub fn missing_objects(&self, revisions: impl Iterator<Item = String>) -> Result<Vec<Oid>> {
        let list =
            self.git(["rev-list", "--objects", "--quiet", "--missing=print"]).args(revisions).args(["--"]);
        list.run()?.lines().filter_map(|line| line.strip_prefix('?')).map(str::parse).collect()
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
        let fetch = self.git(FETCH).syncing_objects().args([
            "--quiet",
            "--filter=blob:none",
            "--stdin",
            "--",
            &remote,
        ]);
        let fetch = fetch.settings(["fetch.negotiationAlgorithm=noop"]).without_terminal(None).input(request);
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
