//! Getting the key for a remote: from this clone, from the remote by its passphrase, or by making one.
//!
//! The ref `key` holds `key.age`, which is the key under its passphrase, and `proof.age`, which the key
//! itself seals. The proof tells a clone that has the key, with no passphrase, that `key.age` is genuine.

use std::io;

use anyhow::{Context, Result};
use serde::Serialize;

use super::vault::SealedRef;
use super::{Key, Vault};
use crate::error::{ErrorKind, refuse};
use crate::format::text;
use crate::store::{People, Store};

const KEY: &str = "key";
/// Anybody who can read the remote can guess at a passphrase for as long as they like.
const SHORTEST_PASSPHRASE: usize = 12;
const TRIES: usize = 3;

/// Where a passphrase can come from. By default there is none, so nothing is asked and no key is derived.
#[derive(Clone, Default)]
pub struct Passphrases {
    /// From `ATWZ_PASSPHRASE`.
    pub given: Option<String>,
    /// Shows a question to a person at a terminal, and reads their answer unseen.
    pub ask: Option<fn(&str) -> io::Result<String>>,
    /// Whether the user has asked to unlock, and so may have a record under any email.
    pub is_sought: bool,
}

/// Why there is no key for a remote.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Locked {
    /// The remote has no record of this person's, and none was to be started.
    NoRecord,
    /// None has been set yet.
    NoPassphrase,
    /// The remote has this person's record, and its passphrase was not given.
    PassphraseNeeded,
    WrongPassphrase,
    DamagedKey,
}

impl Locked {
    /// What is the matter, and what mends it.
    pub fn explained(self, remote: &str) -> (String, &'static str) {
        const GIVE_IT: &str = "run `atwz unlock` at a terminal, or with ATWZ_PASSPHRASE set";
        match self {
            Self::NoRecord => (
                format!("{remote} has no record that this passphrase opens"),
                "the first `atwz push` starts one",
            ),
            Self::NoPassphrase => (
                "no passphrase is set, and sessions leave only sealed".into(),
                "run `atwz push` at a terminal, or with ATWZ_PASSPHRASE set",
            ),
            Self::PassphraseNeeded => {
                (format!("your record on {remote} is sealed, and this clone lacks its passphrase"), GIVE_IT)
            }
            Self::WrongPassphrase => (
                format!("the passphrase is wrong for your record on {remote}"),
                "give the right one with `atwz unlock`; if it is lost, `atwz unlock --reset` starts again from this clone",
            ),
            Self::DamagedKey => (
                format!("the key of your record on {remote} is damaged, so no passphrase opens it"),
                "run `atwz push` in a clone that has it, or start again from this one with `atwz unlock --reset`",
            ),
        }
    }

    /// Whether a passphrase was given in vain, which is an error where a missing one is only a notice.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::WrongPassphrase | Self::DamagedKey)
    }

    pub fn refusal(self, remote: &str) -> anyhow::Error {
        let (what, hint) = self.explained(remote);
        refuse(what, hint)
    }
}

/// The two files of a `key` ref.
struct StoredKey {
    at: SealedRef,
    wrapped: Vec<u8>,
    proof: Vec<u8>,
}

impl Vault<'_> {
    /// The key of this person's record on the remote. With `may_write`, the remote has that key afterwards,
    /// and one is made if there is none.
    pub fn unlock(&mut self, passphrases: &Passphrases, may_write: bool) -> Result<Result<Key, Locked>> {
        let (keys, owner) = (Key::all(self.store)?, owner(self.store));
        for key in &keys {
            if let Some(key) = self.confirm(key.clone(), may_write)? {
                return Ok(Ok(key));
            }
        }
        let is_own = |it: &SealedRef| it.owner == owner || keys.iter().any(|key| key.owner == it.owner);
        let (own, others): (Vec<_>, Vec<_>) =
            self.refs.iter().filter(|it| it.name == KEY).cloned().partition(is_own);
        let key = match keys.into_iter().next() {
            _ if !own.is_empty() => self.open_own(&own, &others, passphrases)?,
            // The remote is new to this clone, or has lost the key.
            Some(key) if !may_write => return Ok(Ok(key)),
            Some(key) => self.publish(key).map(Ok)?,
            None => self.find_or_start(&others, passphrases, may_write)?,
        };
        let Ok(key) = key else { return Ok(key) };
        key.save(self.store)?;
        Ok(Ok(self.confirm(key.clone(), may_write)?.unwrap_or(key)))
    }

    /// Asks for the passphrase of the person's `own` keys. One that opens a key under another email counts too.
    fn open_own(
        &mut self,
        own: &[SealedRef],
        others: &[SealedRef],
        passphrases: &Passphrases,
    ) -> Result<Result<Key, Locked>> {
        let question = format!("The passphrase of your record on {}: ", self.remote.label());
        let mut why = Locked::PassphraseNeeded;
        for _ in 0..if passphrases.given.is_some() { 1 } else { TRIES } {
            let again = if why == Locked::WrongPassphrase { "That is not it. " } else { "" };
            let Some(passphrase) = passphrases.existing(&format!("{again}{question}"))? else { break };
            match self.open_any(own, &passphrase)? {
                Err(Locked::WrongPassphrase) => why = Locked::WrongPassphrase,
                opened_or_damaged => return Ok(opened_or_damaged),
            }
            if let Ok(key) = self.open_any(others, &passphrase)? {
                return Ok(Ok(key));
            }
        }
        Ok(Err(why))
    }

    /// For a person under whose email the remote has no record. They may have one under another.
    fn find_or_start(
        &mut self,
        others: &[SealedRef],
        passphrases: &Passphrases,
        may_write: bool,
    ) -> Result<Result<Key, Locked>> {
        let (remote, records) = (self.remote.label(), text::count(others.len(), "sealed record"));
        let question = format!(
            "{remote} has {records} under other emails. If one is yours, type its passphrase; else press Enter: "
        );
        // A colleague who only pulls is not asked.
        let typed = if (may_write || passphrases.is_sought) && !others.is_empty() {
            passphrases.existing(&question)?
        } else {
            passphrases.given.clone()
        };
        if let Some(passphrase) = &typed
            && let Ok(key) = self.open_any(others, passphrase)?
        {
            return Ok(Ok(key));
        }
        if !may_write {
            return Ok(Err(Locked::NoRecord));
        }
        if typed.is_some() && passphrases.given.is_none() {
            return Ok(Err(Locked::WrongPassphrase));
        }
        let Some(passphrase) = passphrases.new_one()? else { return Ok(Err(Locked::NoPassphrase)) };
        let key = self.publish(Key::generate(owner(self.store), &passphrase)?)?;
        self.store.notice(if others.is_empty() {
            format!("your record on {remote} is sealed with this passphrase; a new clone needs it")
        } else {
            let person = self.store.person();
            format!("this passphrase opens none of the {records} on {remote}, so it starts a new one, for {person}")
        });
        Ok(Ok(key))
    }

    /// The key, if it is the one that the remote has. Its passphrase may have been changed elsewhere.
    fn confirm(&mut self, mut key: Key, may_write: bool) -> Result<Option<Key>> {
        let refs = self.named(&key.owner, KEY);
        if refs.iter().any(|it| key.commits.contains(&it.commit.to_string())) {
            return Ok(Some(key));
        }
        for stored in self.read_keys(&refs)? {
            let mut proof = Vec::new();
            let is_proven = key.open(&stored.proof[..], &mut proof)?;
            let revision = String::from_utf8_lossy(&proof)
                .strip_suffix(&fingerprint(&stored.wrapped))
                .and_then(|it| it.parse().ok());
            match revision.filter(|revision| is_proven && *revision >= key.revision) {
                Some(revision) => {
                    if stored.wrapped != key.wrapped() || revision != key.revision {
                        key = key.with_wrapping(&stored.wrapped, revision);
                    }
                    key.commits.push(stored.at.commit.to_string());
                    return key.save(self.store).map(|()| Some(key));
                }
                None if is_proven || stored.wrapped == key.wrapped() || stored.wrapped.is_empty() => {
                    let mend = if may_write { "this push mends it" } else { "the next push mends it" };
                    self.store.notice(format!(
                        "{} on {} was damaged or rolled back; {mend}",
                        stored.at.full_name,
                        self.remote.label()
                    ));
                    return if may_write { self.publish(key).map(Some) } else { Ok(Some(key)) };
                }
                None => {}
            }
        }
        Ok(None)
    }

    fn open_any(&mut self, refs: &[SealedRef], passphrase: &str) -> Result<Result<Key, Locked>> {
        let mut why = Locked::DamagedKey;
        for stored in self.read_keys(refs)? {
            match Key::unwrap(&stored.at.owner, &stored.wrapped, passphrase) {
                Ok(Some(key)) => return Ok(Ok(key)),
                Ok(None) => why = Locked::WrongPassphrase,
                Err(_) => {}
            }
        }
        Ok(Err(why))
    }

    fn read_keys(&mut self, refs: &[SealedRef]) -> Result<Vec<StoredKey>> {
        self.fetch(refs)?;
        let read = |at: &SealedRef| {
            let file = |name| self.file(at, name).unwrap_or_default();
            StoredKey { at: at.clone(), wrapped: file("key.age"), proof: file("proof.age") }
        };
        Ok(refs.iter().map(read).collect())
    }

    /// Puts the key that a reset on another remote has made in place of the one here.
    pub fn take_newest_key(&mut self) -> Result<()> {
        let mut keys = Key::all(self.store)?.into_iter();
        let new = keys.next().context("this clone has no key")?;
        let mut can_open = false;
        for old in keys {
            can_open |= self.confirm(old, false)?.is_some();
        }
        if !can_open {
            self.set_aside(&new.owner)?;
        }
        self.publish(new).map(drop)
    }

    /// Puts the key on the remote, and then keeps it in this clone.
    pub fn publish(&mut self, mut key: Key) -> Result<Key> {
        let (wrapped, mut proof) = (key.wrapped(), Vec::new());
        key.seal(format!("{}{}", key.revision, fingerprint(&wrapped)).as_bytes(), &mut proof)?;
        let new = self.put_files(&key.owner, KEY, &[("key.age", &wrapped), ("proof.age", &proof)])?;
        key.commits.push(new.commit.to_string());
        key.save(self.store)?;
        self.delete(&Vec::from_iter(self.named(&key.owner, KEY).into_iter().filter(|it| *it != new)))?;
        Ok(key)
    }
}

/// Wraps the key under a new passphrase. The clone must have the key already, or be told the old one at a terminal.
pub fn change_passphrase(vault: &mut Vault, passphrases: &Passphrases) -> Result<()> {
    let asking_only = Passphrases { given: None, ..passphrases.clone() };
    let key = vault.unlock(&asking_only, false)?.map_err(|why| why.refusal(&vault.remote.label()))?;
    let key = key.with_passphrase(&passphrases.required_new_one()?)?;
    vault.retrying(|vault| vault.publish(key.clone())).map(drop)
}

impl Passphrases {
    fn existing(&self, question: &str) -> Result<Option<String>> {
        let passphrase = match (&self.given, self.ask) {
            (Some(given), _) => given.clone(),
            (None, Some(ask)) => ask(question).context("cannot read the passphrase")?,
            (None, None) => return Ok(None),
        };
        Ok((!passphrase.trim().is_empty()).then_some(passphrase))
    }

    /// The one that was given or, at a terminal, six random words that have been typed back.
    fn new_one(&self) -> Result<Option<String>> {
        if let Some(given) = &self.given {
            if text::one_line(given).chars().count() < SHORTEST_PASSPHRASE {
                return Err(ErrorKind::Invalid.refuse(
                    "ATWZ_PASSPHRASE is too short to seal anything that strangers can fetch",
                    format!("use at least {SHORTEST_PASSPHRASE} characters; six random words are best"),
                ));
            }
            return Ok(Some(given.clone()));
        }
        let words = random_words()?;
        let mut question = format!(
            "Your sessions leave this machine sealed, and only this passphrase opens them in another clone:\n\n    {words}\n\n\
             Write it down, then type it back (or press Enter to keep them here): "
        );
        for _ in 0..TRIES {
            match self.existing(&question)? {
                Some(typed) if text::one_line(&typed).eq_ignore_ascii_case(&words) => return Ok(Some(words)),
                Some(_) => question = "That is not it. Type the six words again: ".into(),
                None => break,
            }
        }
        Ok(None)
    }

    pub fn required_new_one(&self) -> Result<String> {
        self.new_one()?.ok_or_else(|| {
            refuse("no new passphrase was given", "run this at a terminal, or with it in ATWZ_PASSPHRASE")
        })
    }
}

/// Six of 2,048 words, which is 66 bits.
fn random_words() -> Result<String> {
    let list = bip39::Language::English.word_list();
    let words = (0..6).map(|_| {
        Ok(list[getrandom::u32().map_err(|cause| anyhow::anyhow!("{cause}"))? as usize % list.len()])
    });
    Ok(words.collect::<Result<Vec<_>>>()?.join(" "))
}

/// The folder of refs for the user's own email.
pub fn owner(store: &Store) -> String {
    text::short_id(&["sealed", &People::of(store).email(&store.person())])
}

fn fingerprint(wrapped: &[u8]) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(wrapped).iter().fold(" ".to_owned(), |hex, byte| format!("{hex}{byte:02x}"))
}
