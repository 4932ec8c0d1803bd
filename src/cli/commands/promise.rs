use super::{promise_add, promise_done, promise_keep, promise_list, promise_void};

commands! {
    /// Keep your promises to others
    #[command(after_help = "Example:\n  atwz promise add \"Publish the schema\" --to shop-ui --as shop-api")]
    Args {
        Add(promise_add),
        Done(promise_done),
        Keep(promise_keep),
        Void(promise_void),
        List(promise_list),
    }
}
