//! What the recorder makes of Claude Code's transcripts, through hooks and through `import`.

mod branching;
mod commands;
mod import;
mod off;
mod words;
