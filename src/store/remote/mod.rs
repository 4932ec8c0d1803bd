//! Remotes: fetching and pushing with the user's own git.
