use super::{
    team_add, team_bench, team_confirm, team_disband, team_list, team_recipe, team_remove, team_set,
};

commands! {
    /// Manage a team's members
    #[command(after_help = "Example:\n  atwz team add shop shop-api --role \"Builds the API\"")]
    Args {
        Add(team_add),
        List(team_list),
        Set(team_set),
        Bench(team_bench),
        Confirm(team_confirm),
        Remove(team_remove),
        Disband(team_disband),
        #[command(subcommand)]
        Recipe(team_recipe),
    }
}
