//! Telling people apart. A person is a git email, after `.mailmap`.

use std::collections::HashSet;

use super::Store;

/// Knows which git identities are the user's own.
pub struct People {
    mailmap: gix::mailmap::Snapshot,
    own: HashSet<String>,
}

impl People {
    pub fn of(store: &Store) -> Self {
        let mut people = Self { mailmap: store.repo.open_mailmap(), own: HashSet::new() };
        people.add_own(&store.person());
        people
    }

    /// Counts another identity as the user's.
    pub fn add_own(&mut self, identity: &str) {
        self.own.insert(self.email(identity));
    }

    /// `identity` is `Name <email>`.
    pub fn is_me(&self, identity: &str) -> bool {
        self.own.contains(&self.email(identity))
    }

    /// The one email that stands for all of a person's, in lower case.
    pub fn email(&self, identity: &str) -> String {
        let (name, email) = identity.rsplit_once('<').unwrap_or(("", identity));
        let signature = gix::actor::SignatureRef {
            name: name.trim().into(),
            email: email.trim_end_matches('>').into(),
            time: "0 +0000",
        };
        self.mailmap.resolve(signature).email.to_string().to_lowercase()
    }
}
