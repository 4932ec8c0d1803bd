//! The top page of the help, which groups the commands by job.

use std::fmt::Write;

use clap::Command;

/// What a person needs, each with a line about it.
const DESCRIBED: &[(&str, &[&str])] = &[
    ("Start here", &["install", "status", "reactivate", "why", "sync"]),
    ("Look back", &["sessions", "brief", "recall", "search", "log", "diff", "show", "blame", "report"]),
    ("Take back", &["undo", "restore", "rm", "forget", "off"]),
    ("Other machines", &["push", "pull", "unlock", "share", "code", "settle"]),
    ("Set up and repair", &["demo", "init", "import", "doctor", "completions", "uninstall"]),
];

/// What agents and their clients run, by name only.
const NAMED: &[(&str, &[&str])] = &[
    ("teams", &["onboard", "use", "team", "promote", "rename", "rule", "archetype"]),
    ("their work", &["checkpoint", "decide", "task", "promise", "note", "save"]),
    ("mail", &["send", "inbox", "reply", "mark", "handoff", "reassign", "archive"]),
    ("clients", &["hook", "mcp"]),
];

/// Takes a command that is built, since only then do its subcommands have their descriptions.
pub fn grouped(atwz: Command) -> Command {
    let (heading, literal) = (*atwz.get_styles().get_header(), *atwz.get_styles().get_literal());
    let mut page = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in DESCRIBED {
        let _ = writeln!(page, "\n{heading}{title}:{heading:#}");
        for command in names.iter().filter_map(|name| atwz.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(page, "  {literal}{:12}{literal:#} {about}", command.get_name());
        }
    }
    let _ = writeln!(page, "\n{heading}Mostly run by agents:{heading:#}");
    for (job, names) in NAMED {
        let names = Vec::from_iter(names.iter().map(|name| format!("{literal}{name}{literal:#}")));
        let _ = writeln!(page, "  {job:12} {}", names.join(", "));
    }
    let _ = write!(page, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    atwz.help_template(page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let mut grouped: Vec<&str> =
            DESCRIBED.iter().chain(NAMED).flat_map(|(_, names)| *names).copied().collect();
        let atwz = crate::cli::command();
        let shown = atwz.get_subcommands().filter(|command| !command.is_hide_set());
        let mut all: Vec<&str> = shown.map(Command::get_name).filter(|name| *name != "help").collect();
        grouped.sort_unstable();
        all.sort_unstable();
        assert_eq!(grouped, all);
    }
}
