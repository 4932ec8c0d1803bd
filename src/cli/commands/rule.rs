use super::{rule_ack, rule_issue, rule_list};

commands! {
    /// Issue and acknowledge a team's rules
    #[command(after_help = "Example:\n  atwz rule issue \"Never push to main\" --as shop")]
    Args {
        Issue(rule_issue),
        Ack(rule_ack),
        List(rule_list),
    }
}
