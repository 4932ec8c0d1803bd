use super::{code_diff, code_drop, code_list, code_off, code_on, code_restore};

commands! {
    /// Keep snapshots of unpushed code, and bring one back
    #[command(after_help = "Example:\n  atwz code on origin")]
    Args {
        On(code_on),
        Off(code_off),
        List(code_list),
        Diff(code_diff),
        Restore(code_restore),
        Drop(code_drop),
    }
}
