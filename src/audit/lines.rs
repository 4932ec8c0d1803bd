//! Line differences, chosen as git chooses them.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The runs of lines that differ, each as its place in `old` and in `new`.
pub fn hunks<Line: AsRef<[u8]>>(old: &[Line], new: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(AsRef::as_ref));
    input.update_after(new.iter().map(AsRef::as_ref));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

/// A file's lines, each with its line end.
pub fn split(content: &[u8]) -> Vec<&[u8]> {
    content.split_inclusive(|&byte| byte == b'\n').collect()
}
