//! The sealed refs of one remote.
//!
//! Each is `refs/atwz/sealed/OWNER/NAME`, or the branch `atwz-sealed/OWNER/NAME` on a host that takes
//! nothing else. It holds one commit with no parent, whose files are one `age` file cut into pieces.
//! A ref is only ever replaced or deleted on condition that it is still where it was listed.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::Key;
use crate::error::refuse;
use crate::format::{Settings, Time};
use crate::os::disk;
use crate::state::LocalFile;
use crate::store::{Connection, Oid, Remote, ScratchRepository, Store, TransferOptions};
use crate::zone::Zone;

const HIDDEN: &str = "refs/atwz/sealed/";
const BRANCHES: &str = "refs/heads/atwz-sealed/";
/// Hosts refuse a file of 100 MB.
const PIECE_BYTES: u64 = 32 << 20;
/// A remote that took only a branch is not offered a hidden ref again for this long.
const REFUSAL_STANDS: Duration = Duration::from_secs(3_600);

/// The sealed refs of one remote, for the length of one exchange.
///
/// It lists them when it is opened. Their commits pass through a [`ScratchRepository`], so the project gains
/// none. If another machine moves a ref meanwhile, the step fails with [`Overtaken`], and
/// [`retrying`](Self::retrying) starts the whole job again.
pub struct Vault<'s> {
    pub store: &'s Store,
    pub remote: &'s Remote,
    pub connection: Connection<'s>,
    now: Time,
    /// As they were last listed, with this vault's own changes since.
    pub refs: Vec<SealedRef>,
    /// Its other branches, and what release 0.2 put under `refs/atwz/`.
    pub other_refs: Vec<RemoteRef>,
    /// Whether the remote has taken a hidden ref from this vault.
    takes_hidden: bool,
    scratch: OnceCell<ScratchRepository<'s>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SealedRef {
    pub owner: String,
    pub name: String,
    pub commit: Oid,
    pub full_name: String,
}

impl SealedRef {
    fn of((commit, full_name): &RemoteRef) -> Option<Self> {
        let (owner, name) =
            full_name.strip_prefix(HIDDEN).or(full_name.strip_prefix(BRANCHES))?.split_once('/')?;
        Some(Self { owner: owner.into(), name: name.into(), commit: *commit, full_name: full_name.clone() })
    }

    /// Refuses what it holds if that says it is of a later release's `format`.
    pub fn refuse_newer(&self, format: u32) -> Result<()> {
        if format > Settings::FORMAT {
            let what =
                format!("{} is of format {format}, which is newer than this atwz reads", self.full_name);
            return Err(refuse(what, "upgrade atwz"));
        }
        Ok(())
    }
}

/// The commit and the full name of a ref on the remote.
type RemoteRef = (Oid, String);

/// Another machine changed a ref after it was listed. List the refs again, and start over.
#[derive(Debug)]
pub struct Overtaken;

impl std::fmt::Display for Overtaken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("another machine kept changing the sealed refs")
    }
}

impl std::error::Error for Overtaken {}

impl<'s> Vault<'s> {
    /// Lists the remote's refs.
    pub fn open(zone: &'s Zone, remote: &'s Remote, options: TransferOptions) -> Result<Self> {
        let mut vault = Self {
            store: zone.store(),
            remote,
            connection: Connection::new(zone.store(), remote.clone(), options),
            now: zone.now(),
            refs: Vec::new(),
            other_refs: Vec::new(),
            takes_hidden: false,
            scratch: OnceCell::new(),
        };
        vault.list_again()?;
        Ok(vault)
    }

    /// Also returns all the refs, sealed or not.
    fn list_again(&mut self) -> Result<Vec<RemoteRef>> {
        let listed = self.connection.refs(&["refs/atwz/*", "refs/heads/*"])?;
        self.refs = listed.iter().filter_map(SealedRef::of).collect();
        self.other_refs = listed.iter().filter(|it| SealedRef::of(it).is_none()).cloned().collect();
        Ok(listed)
    }

    /// Runs `job` until no other machine overtakes it.
    pub fn retrying<T>(&mut self, mut job: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        for attempt in 1..20 {
            match job(self) {
                Err(error) if error.is::<Overtaken>() => {
                    std::thread::sleep(Duration::from_millis(fastrand::u64(..50 * attempt)));
                    self.list_again()?;
                }
                done => return done,
            }
        }
        job(self)
    }

    /// The refs of one owner whose names start so.
    pub fn named(&self, owner: &str, start: &str) -> Vec<SealedRef> {
        self.refs.iter().filter(|it| it.owner == owner && it.name.starts_with(start)).cloned().collect()
    }

    /// Fetches these refs in one transfer, so that they can be read.
    pub fn fetch(&mut self, refs: &[SealedRef]) -> Result<()> {
        if refs.is_empty() {
            return Ok(());
        }
        let scratch = self.scratch()?;
        let absent = || refs.iter().filter(|it| !scratch.has(it.commit));
        let names: Vec<&str> = absent().map(|it| it.full_name.as_str()).collect();
        let fetched = if names.is_empty() { Ok(()) } else { scratch.connection.fetch_refs(&names) };
        if fetched.is_ok() && absent().next().is_none() {
            return Ok(());
        }
        self.list_again()?;
        if refs.iter().all(|it| self.refs.contains(it)) { fetched } else { Err(Overtaken.into()) }
    }

    /// A file of a fetched ref, unless that holds something else.
    pub fn file(&self, sealed: &SealedRef, name: &str) -> Option<Vec<u8>> {
        let scratch = self.scratch().ok()?;
        let (_, blob) = scratch.files(sealed.commit).ok()?.into_iter().find(|(its, _)| its == name)?;
        scratch.read(blob).ok()
    }

    /// Opens a fetched ref into a scratch file. `None` if it is damaged, or another key sealed it.
    pub fn unseal(&self, key: &Key, sealed: &SealedRef) -> Result<Option<PathBuf>> {
        let scratch = self.scratch()?;
        let mut whole = tempfile::tempfile_in(scratch.dir())?;
        for (_, piece) in scratch.files(sealed.commit).unwrap_or_default() {
            whole.write_all(&scratch.read(piece).unwrap_or_default())?;
        }
        whole.rewind()?;
        let file = self.scratch_file(&sealed.commit.to_string())?;
        let mut plain = BufWriter::new(File::create(&file)?);
        let is_whole = key.open(std::io::BufReader::new(whole), &mut plain)?;
        plain.flush()?;
        Ok(is_whole.then_some(file))
    }

    /// A path for a file that goes when the vault does.
    pub fn scratch_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.scratch()?.dir().join(name))
    }

    /// Seals a file, and puts it on the remote under `name`, in place of what was listed there.
    pub fn seal(&mut self, key: &Key, name: &str, plain: &Path) -> Result<SealedRef> {
        let scratch = self.scratch()?;
        let mut sealed = tempfile::tempfile_in(scratch.dir())?;
        key.seal(File::open(plain)?, BufWriter::new(&sealed))?;
        sealed.rewind()?;
        let mut pieces = Vec::new();
        loop {
            let mut piece = Vec::new();
            if (&sealed).take(PIECE_BYTES).read_to_end(&mut piece)? == 0 {
                break;
            }
            pieces.push((format!("{:04}.age", pieces.len()), scratch.add(&piece)?));
        }
        let commit = scratch.commit(&pieces, self.now)?;
        self.put(&key.owner, name, commit)
    }

    /// The same for files that are sealed already. They must be sorted by name.
    pub fn put_files(&mut self, owner: &str, name: &str, files: &[(&str, &[u8])]) -> Result<SealedRef> {
        let scratch = self.scratch()?;
        let blobs = files.iter().map(|(name, content)| Ok(((*name).to_owned(), scratch.add(content)?)));
        let commit = scratch.commit(&blobs.collect::<Result<Vec<_>>>()?, self.now)?;
        self.put(owner, name, commit)
    }

    /// Puts a commit that was made or fetched through this vault under `name`.
    /// A ref of that name in the other form stays, for the caller to [delete](Self::delete).
    pub fn put(&mut self, owner: &str, name: &str, commit: Oid) -> Result<SealedRef> {
        let refusal = self.store.location().file_for(LocalFile::BranchesOnly, self.remote.key());
        let prefixes: &[&str] = match disk::age(&refusal) {
            // A host may turn one push down for reasons of its own, and everybody would see a branch.
            None => &[HIDDEN, HIDDEN, BRANCHES],
            Some(age) if age < REFUSAL_STANDS && !self.connection.options.is_asked_for() => &[BRANCHES],
            Some(_) => &[HIDDEN, BRANCHES],
        };
        let mut declined = None;
        for &prefix in prefixes {
            let full_name = format!("{prefix}{owner}/{name}");
            let new =
                SealedRef { owner: owner.into(), name: name.into(), commit, full_name: full_name.clone() };
            let before = self.refs.iter().find(|it| it.full_name == full_name).map(|it| it.commit);
            match self.scratch()?.connection.push_refs(&[(full_name.clone(), before, Some(commit))])? {
                Ok(()) => {}
                // Whatever git said, a ref that has moved means a lost race or a lost answer.
                Err(failure) => match self.connection.find(&full_name) {
                    Ok(now) if now == Some(commit) => {}
                    Ok(now) if now != before => return Err(Overtaken.into()),
                    Ok(_) if failure.is_declined => {
                        declined = Some(failure.error);
                        continue;
                    }
                    _ => return Err(failure.error),
                },
            }
            if prefix == HIDDEN {
                self.takes_hidden = true;
                disk::remove(&refusal)?;
            } else if declined.is_some() {
                fs::write(&refusal, "")?;
            }
            self.refs.retain(|it| it.full_name != full_name);
            self.refs.push(new.clone());
            return Ok(new);
        }
        Err(declined.unwrap_or_else(|| Overtaken.into()))
    }

    /// Deletes refs whose content another ref now holds. One that has moved meanwhile stays.
    pub fn delete(&mut self, refs: &[SealedRef]) -> Result<()> {
        self.delete_refs(&Vec::from_iter(refs.iter().map(|it| (it.commit, it.full_name.clone()))))
    }

    /// The same for any refs, sealed or not.
    pub fn delete_refs(&mut self, refs: &[RemoteRef]) -> Result<()> {
        let moves: Vec<_> = refs.iter().map(|(commit, name)| (name.clone(), Some(*commit), None)).collect();
        if !moves.is_empty()
            && let Err(failure) = self.scratch()?.connection.push_refs(&moves)?
        {
            let listed = self.list_again()?;
            if refs.iter().any(|it| listed.contains(it)) {
                return Err(failure.error);
            }
        }
        self.refs.retain(|it| !refs.contains(&(it.commit, it.full_name.clone())));
        self.other_refs.retain(|it| !refs.contains(it));
        Ok(())
    }

    /// Turns an owner's branches into hidden refs, if the remote has just taken one. They are as good
    /// where they are, so a failure is left for the next time.
    pub fn leave_branches(&mut self, owner: &str) {
        let all = if self.takes_hidden { self.named(owner, "") } else { Vec::new() };
        let is_alone = |it: &&SealedRef| all.iter().filter(|other| other.name == it.name).count() == 1;
        for branch in all.iter().filter(|it| it.full_name.starts_with(BRANCHES)).filter(is_alone) {
            let branches = std::slice::from_ref(branch);
            let moved = self.fetch(branches).and_then(|()| self.put(owner, &branch.name, branch.commit));
            if !moved.is_ok_and(|moved| moved != *branch) || self.delete(branches).is_err() {
                return;
            }
        }
    }

    /// Copies an owner's refs to another folder, where their passphrase still opens them. Returns whether there were any.
    pub fn set_aside(&mut self, owner: &str) -> Result<bool> {
        let refs = self.named(owner, "");
        let Some(first) = refs.first() else { return Ok(false) };
        let aside = format!("{owner}-{}", first.commit.short());
        self.fetch(&refs)?;
        refs.iter()
            .try_for_each(|sealed| self.put(&aside, &sealed.name, sealed.commit).map(drop))
            .map(|()| true)
    }

    fn scratch(&self) -> Result<&ScratchRepository<'s>> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch);
        }
        let scratch = ScratchRepository::new(&self.connection)?;
        Ok(self.scratch.get_or_init(|| scratch))
    }
}
