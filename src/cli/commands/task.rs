use super::{task_add, task_done, task_list};

commands! {
    /// Keep your list of tasks
    #[command(after_help = "Example:\n  atwz task add \"Cache tax rates\" --as billing")]
    Args {
        Add(task_add),
        Done(task_done),
        List(task_list),
    }
}
