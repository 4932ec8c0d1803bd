//! Merging two versions of a file by what they mean.
