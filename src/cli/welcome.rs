//! A bare `atwz`: where things stand, and what to do next.

use anyhow::Result;

use super::Context;
use crate::page::Style;
use crate::status::request::{self, SetupStage};
use crate::status::text;

pub fn run(context: &Context) -> Result<()> {
    let standing = request::standing(context)?;
    context.print(&standing, |page| {
        match &standing.status {
            Some(status) => {
                text::own_work(page, &standing, status.at);
                text::sessions(
                    page,
                    status.sessions.iter().filter(|session| session.whose.is_some()),
                    status.at,
                );
                text::agents(page, status);
                text::concerns(page, status);
                text::machine(page, &status.machine);
            }
            None => {
                page.line("atwz keeps what your coding agents know on a git branch. It is not set up here.")
            }
        }
        page.end_line();
        let carry_on = standing.interrupted.first().map_or_else(
            || "`atwz reactivate` carries on with the latest work.".to_owned(),
            |line| format!("`atwz reactivate {} --launch` carries on where that stopped.", line.name),
        );
        page.styled(Style::Heading, "Next: ").hang().line(match standing.stage {
            SetupStage::NotInstalled => {
                "`atwz install` has every session here recorded; `atwz demo` shows what that gives."
            }
            SetupStage::Empty => "start your agent client here, and work as usual. Each turn is recorded.",
            SetupStage::Recorded => &carry_on,
        });
        page.styled(Style::Dim, "`atwz --help` lists the commands.").end_line();
    })
}
