//! Finding a client's process, for the clients that do not tell their hooks which it is.

use std::path::Path;

use crate::os::process;

/// The process that has run this hook, itself or through a shell.
pub struct HookRunner {
    pub pid: i32,
    arguments: Vec<String>,
}

impl HookRunner {
    pub fn find(program: &str) -> Option<Self> {
        let is_program = |word: &String| {
            Path::new(word).file_stem().is_some_and(|name| name == program) && !word.contains(' ')
        };
        // The second word counts too, since the first may be `node`.
        let (pid, arguments) = process::ancestors()
            .take(3)
            .find(|(_, words)| words.iter().filter(|word| !word.starts_with('-')).take(2).any(is_program))?;
        Some(Self { pid, arguments })
    }

    pub fn has_argument(&self, argument: &str) -> bool {
        self.arguments.iter().any(|word| word == argument)
    }
}
