use super::{handoff_give, handoff_take};

commands! {
    /// Hand tasks to another agent, with all that it needs to know
    #[command(after_help = "Example:\n  atwz handoff give --to shop-ui --why \"I move to search\" --as shop-api")]
    Args {
        Give(handoff_give),
        Take(handoff_take),
    }
}
