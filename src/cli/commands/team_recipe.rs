use super::{team_recipe_apply, team_recipe_list, team_recipe_save};

commands! {
    /// Save a team's make-up, or start another team from it
    #[command(after_help = "Example:\n  atwz team recipe save web --team shop")]
    Args {
        Save(team_recipe_save),
        Apply(team_recipe_apply),
        List(team_recipe_list),
    }
}
