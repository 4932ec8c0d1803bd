//! Tasks, promises and notes.
