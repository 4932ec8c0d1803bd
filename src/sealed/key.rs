//! A person's key for one project, and the file in which a clone keeps it.

use std::io::{self, Read, Write};

use age::secrecy::{ExposeSecret, SecretString};
use age::{DecryptError, pq, scrypt};
use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::format::text;
use crate::state::LocalFile;
use crate::store::Store;

/// scrypt's cost as a power of two: 128 MB, and some tenths of a second.
const WORK_FACTOR: u8 = 17;
/// Anybody who can push can put a key there, and it must not be able to ask for gigabytes.
const MOST_WORK_FACTOR: u8 = 20;

/// What seals one person's record and snapshots in one project. It outlasts changes of its passphrase.
#[derive(Clone, Serialize, Deserialize)]
pub struct Key {
    /// The folder of refs that it seals, which is named after the person who made it.
    pub owner: String,
    /// As `age-keygen -pq` writes it. What a public remote holds may be attacked for decades, so it is post-quantum.
    secret: String,
    /// The secret under its passphrase, in base64.
    wrapped: String,
    /// Counts its passphrases, so that a remote which has gone back to an earlier one is noticed.
    pub revision: u64,
    /// The last commits on remotes that were found to hold it as it is now.
    pub commits: Vec<String>,
}

impl Key {
    pub fn generate(owner: String, passphrase: &str) -> Result<Self> {
        let secret = pq::Identity::generate().to_string().expose_secret().to_owned();
        Self { owner, secret, wrapped: String::new(), revision: 0, commits: Vec::new() }
            .with_passphrase(passphrase)
    }

    pub fn with_passphrase(self, passphrase: &str) -> Result<Self> {
        let mut recipient = scrypt::Recipient::new(normalised(passphrase));
        recipient.set_work_factor(WORK_FACTOR);
        let wrapped = age::encrypt(&recipient, format!("{}\n", self.secret).as_bytes())?;
        let revision = self.revision + 1;
        Ok(self.with_wrapping(&wrapped, revision))
    }

    /// The same key, under a passphrase that another machine gave it.
    pub fn with_wrapping(self, wrapped: &[u8], revision: u64) -> Self {
        Self { wrapped: BASE64_STANDARD.encode(wrapped), revision, commits: Vec::new(), ..self }
    }

    /// `None` if the passphrase is not this key's. It is an error if `wrapped` is damaged.
    pub fn unwrap(owner: &str, wrapped: &[u8], passphrase: &str) -> Result<Option<Self>> {
        let mut identity = scrypt::Identity::new(normalised(passphrase));
        identity.set_max_work_factor(MOST_WORK_FACTOR);
        let secret = match age::decrypt(&identity, wrapped) {
            Err(DecryptError::DecryptionFailed) => return Ok(None),
            secret => String::from_utf8(secret?)?.trim().to_owned(),
        };
        let key =
            Self { owner: owner.into(), secret, wrapped: String::new(), revision: 0, commits: Vec::new() };
        key.identity()?;
        Ok(Some(key.with_wrapping(wrapped, 0)))
    }

    pub fn wrapped(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.wrapped).unwrap_or_default()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.secret == other.secret
    }

    pub fn seal(&self, mut plain: impl Read, sealed: impl Write) -> Result<()> {
        let recipient = self.identity()?.to_public();
        let encryptor = age::Encryptor::with_recipients(std::iter::once(&recipient as &dyn age::Recipient))?;
        let mut writer = encryptor.wrap_output(sealed)?;
        io::copy(&mut plain, &mut writer)?;
        Ok(writer.finish()?.flush()?)
    }

    /// Returns false if this key did not seal that, or it has been changed or cut short since.
    pub fn open(&self, sealed: impl Read, mut plain: impl Write) -> Result<bool> {
        let identity = self.identity()?;
        let opened = age::Decryptor::new(sealed)
            .and_then(|file| file.decrypt(std::iter::once(&identity as &dyn age::Identity)));
        let Ok(mut reader) = opened else { return Ok(false) };
        match io::copy(&mut reader, &mut plain) {
            Err(error)
                if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof) =>
            {
                Ok(false)
            }
            copied => Ok(copied.map(|_| true)?),
        }
    }

    fn identity(&self) -> Result<pq::Identity> {
        self.secret.parse().map_err(|cause| anyhow!("the key is damaged: {cause}"))
    }

    /// The keys of this clone, the newest first. It has several only if its remotes do.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        let file = store.location().file(LocalFile::Keys);
        if !file.try_exists()? {
            return Ok(Vec::new());
        }
        serde_json::from_str(&store.location().read(LocalFile::Keys)?).map_err(|cause| {
            refuse(format!("{} is damaged: {cause}", file.display()), "delete it, and run `atwz unlock`")
        })
    }

    /// Keeps it in this clone, as the newest.
    pub fn save(&self, store: &Store) -> Result<()> {
        let mut keys = Self::all(store)?;
        keys.retain(|known| !known.is_same(self));
        keys.insert(0, self.clone());
        store.replace_file(
            &store.location().created_private_dir()?.join(LocalFile::Keys.name()),
            &serde_json::to_vec(&keys)?,
        )
    }
}

/// Six words are the same however they are spaced, and letters however a keyboard composes them.
fn normalised(passphrase: &str) -> SecretString {
    use unicode_normalization::UnicodeNormalization;
    text::one_line(passphrase).nfc().collect::<String>().into()
}
