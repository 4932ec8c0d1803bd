//! The list of every file and folder in the state folder, but for the [locks](super::Lock).
//!
//! To keep something new there, add it here, and get its path from [`super::Location::file`].

/// Where in the state folder an entry is, and so who can read it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visibility {
    /// At the top, for everybody who can use the clone.
    Shared,
    /// A folder at the top that only its owner may enter. Where users share one clone, the first
    /// has it under the plain name, and each of the others has one with their number before that.
    Owner,
    /// Inside [`LocalFile::Private`].
    Private,
}

/// What `forget` does to an entry. `uninstall --purge` deletes them all.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnForget {
    /// It may quote anything, and is made again when needed.
    Delete,
    /// It may hold the text, which is replaced in each of its files.
    Scrub,
    /// It holds no text, or its own code cleans it.
    Keep,
}

macro_rules! local_files {
    ($($(#[$doc:meta])* $entry:ident = $name:literal, $visibility:ident, $on_forget:ident;)*) => {
        /// A file or a folder in the state folder.
        ///
        /// A name that ends in `-` or `_` starts the names of several files. A number in a name is
        /// the version of that file's layout: raise it whenever the layout changes.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum LocalFile {
            $($(#[$doc])* $entry,)*
        }

        /// In the order of the variants.
        const LIST: &[(LocalFile, &str, Visibility, OnForget)] =
            &[$((LocalFile::$entry, $name, Visibility::$visibility, OnForget::$on_forget),)*];
    };
}

local_files! {
    /// The record: a bare repository, with a state folder of its own.
    Record = "record.git", Owner, Keep;
    /// The snapshots of code: the same.
    Code = "code.git", Owner, Keep;
    /// The folder of what quotes the record or opens it.
    Private = "private", Owner, Keep;
    /// The keys that seal the record and the snapshots.
    Keys = "keys.json", Private, Keep;
    /// The hashes of the texts that were forgotten, which the redactor keeps out.
    ForgottenTexts = "forgotten-texts", Private, Keep;
    /// For each remote that has declined a hidden ref, an empty file of that age.
    BranchesOnly = "branches-only-", Private, Keep;
    /// The index behind `log`, `blame` and `search`.
    Index = "index-3.sqlite", Private, Delete;
    /// The index of passages behind `recall`.
    RecallIndex = "recall-1.sqlite", Private, Delete;
    /// For each line of work, the digests of the passages that hooks have reminded it of.
    Reminders = "reminders", Private, Keep;
    /// The catalog of sessions and lines of work.
    Catalog = "catalog-1.sqlite", Private, Delete;
    /// What briefs have made of each line of work's journal.
    Digests = "digests", Private, Delete;
    /// Which transcripts the last import dealt with, and which it could not read.
    Imports = "imports-1.json", Private, Delete;
    /// Scratch folders and drafts, which a kill can leave behind.
    Scratch = "tmp_", Private, Delete;

    /// Exists while hooks may act in this clone.
    Enabled = "enabled", Shared, Keep;
    /// Exists once `install` has said that every session is recorded, and not only those of agents.
    EverySession = "every-session", Shared, Keep;
    /// The files that `install` changed, as they were.
    BeforeInstall = "before-install", Shared, Scrub;
    /// The settings that a protected `.git/config` would not take.
    Settings = "settings.json", Shared, Scrub;
    /// The user's own patterns of secrets.
    SecretPatterns = "secret-patterns", Shared, Scrub;
    /// The values that the user has declared harmless.
    AllowedSecrets = "allowed-secrets", Shared, Scrub;
    /// This clone's name among its owner's machines.
    CloneId = "clone-id", Shared, Keep;
    /// The worktree that holds the working copy, where the repository has no obvious main one.
    Home = "home", Shared, Keep;

    /// The state of each session of an agent client.
    Sessions = "sessions", Owner, Scrub;
    /// The digests of the steps that have been recorded.
    RecordedSteps = "recorded.sqlite", Shared, Keep;
    /// An empty file for each session that must never be recorded. The user's home has a copy.
    OffRecord = "off-record", Shared, Keep;
    /// For each team, the token of the `reactivate` that is under way.
    Reactivations = "reactivations", Shared, Scrub;
    /// What went wrong in hooks.
    HookErrors = "hook-errors.log", Shared, Delete;
    /// What each working file was when it last agreed with the branch. A file's name leaves it when
    /// the file goes: any sooner, and the file would count as new.
    Bases = "base", Shared, Keep;

    /// The requests for [background jobs](super::Job).
    DueJobs = "due", Shared, Keep;
    /// The workers' locks, and the marks of their progress.
    Workers = "workers", Shared, Keep;
    /// Why each job last failed.
    JobFailures = "failures", Shared, Delete;
    /// Since when there has been work that no remote has.
    Unsent = "unsent", Shared, Keep;
    /// Exists while a command is waiting for [`super::Lock::Exchange`].
    ExchangeWanted = "sync.wanted", Shared, Keep;

    /// Grows by a byte for each object written, so that one `stat` tells when to pack.
    UnpackedTally = "unpacked", Shared, Keep;
    /// An empty file for each pack that atwz made.
    PackMarks = "packs", Shared, Keep;
    /// In the state folder of [`LocalFile::Record`]: the packs whose objects were found whole.
    VerifiedPacks = "verified", Shared, Keep;
    /// A ref's next value, on its way into place.
    NextRef = "next-ref-", Shared, Keep;
    /// Exists while objects that were given up have yet to be deleted, and lists those that are known.
    OwedPurge = "purging", Shared, Keep;
    /// Is as old as the last deletion of such objects, by which a reader knows why one has gone.
    LastPurge = "last-purge", Shared, Keep;
    /// Exists once `forget` has run in this clone.
    HasForgotten = "has-forgotten", Shared, Keep;
    /// The old tips that `push --force` may replace.
    Leases = "leases", Shared, Keep;
    /// The commits that a remote dropped when plain git rewrote it.
    DroppedCommits = "scrubbed", Shared, Keep;
    /// In the state folder of [`LocalFile::Code`]: what remotes have, and what was restored where.
    SnapshotNotes = "notes", Shared, Keep;

    /// Exists from the commit that raises the format until the clone's sessions have been moved.
    OwedUpgrade = "upgrading", Shared, Keep;
    /// What the user has yet to be told of that upgrade.
    UpgradeAdvice = "upgrade-advice", Shared, Keep;
    /// One for each remote that release 0.2 sent snapshots to, unsealed.
    PlainSnapshotsSent = "code-sent-", Shared, Keep;
}

impl LocalFile {
    /// The entry that a name in the state folder belongs to. Other users' folders, earlier versions
    /// and companions such as `recorded.sqlite-journal` all count.
    pub(super) fn of(name: &str) -> Option<Self> {
        let name = name.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        let without_version = |listed: &'static str| listed.split(|c: char| c.is_ascii_digit()).next();
        let is_it = |listed| without_version(listed).is_some_and(|start| name.starts_with(start));
        LIST.iter().find(|(_, listed, ..)| is_it(listed)).map(|(entry, ..)| *entry)
    }

    pub fn name(self) -> &'static str {
        LIST[self as usize].1
    }

    pub(super) fn visibility(self) -> Visibility {
        LIST[self as usize].2
    }

    pub(super) fn on_forget(self) -> OnForget {
        LIST[self as usize].3
    }
}

#[cfg(test)]
#[test]
fn no_name_is_taken_for_that_of_another_entry() {
    for &(entry, name, ..) in LIST {
        assert_eq!(LocalFile::of(name), Some(entry));
    }
    assert_eq!(super::Lock::ALL.map(|lock| LocalFile::of(lock.name())), [None; 6]);
}
