//! Keeps `docs/commands.md` equal to the program's own help.

use std::fmt::Write;
use std::{env, fs};

use clap::{Command, CommandFactory};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");

const INTRODUCTION: &str = "\
# Commands

This page is the program's own help. Regenerate it with `UPDATE_REFERENCE=1 cargo test --lib reference`.

These options go before or after any command:

| Option | Meaning |
|---|---|
| `-C DIR` | Run as if started in DIR. |
| `--as AGENT` | Act as this agent. The default is `$ATWZ_AGENT`, else the agent that this session is bound to, else `user`, who may do anything. |
| `--json` | Print one JSON value. An error goes to standard error as `{\"error\", \"hint\", \"kind\"}`; the kinds are `not_found`, `ambiguous`, `invalid`, `forbidden`, `busy`, `refused` and `failed`. Fields may be added in later releases, and none is removed. |

WHEN is a commit (seven characters or more), a date, a time, `yesterday`, or an age such as `3d` or `2h`. A bare day is
local. It means its start in `--since`, and its end elsewhere. An ID may be cut to any unique prefix.

One TEXT of a command may be `-`, which reads standard input. With `<<'EOF'`, the shell leaves its backticks and `$` alone.

The exit status is 0, 1 for a failure, and 2 for wrong usage. Nothing prompts, and reading never commits.

| Variable | Meaning |
|---|---|
| `ATWZ_AGENT` | The default for `--as`. |
| `ATWZ_LOG` | `debug` says on standard error why atwz does what it does. Hooks write to `~/.local/state/atwz/hooks.log`. |
| `ATWZ_NOW` | Sets the clock, in RFC 3339. |
| `ATWZ_PAGER`, `GIT_PAGER`, `PAGER` | The pager, in that order; else `less`. Empty turns paging off. |
| `NO_COLOR` | Turns colour off. It is only ever on for a terminal. |
";

/// Every command that can be run, with the words that name it.
fn leaves(name: &str, command: &Command) -> Vec<(String, Command)> {
    let visible = command.get_subcommands().filter(|sub| !sub.is_hide_set() && sub.get_name() != "help");
    let below: Vec<_> = visible.flat_map(|sub| leaves(&format!("{name} {}", sub.get_name()), sub)).collect();
    if below.is_empty() { vec![(name.to_owned(), command.clone())] } else { below }
}

fn commands() -> Vec<(String, Command)> {
    let mut atwz = super::Cli::command().term_width(80);
    atwz.build();
    leaves("atwz", &atwz)
}

#[test]
fn the_reference_is_the_help() {
    let mut page = INTRODUCTION.to_owned();
    for (name, command) in commands() {
        let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
        let hidden =
            |arg: clap::Arg| if arg.is_global_set() || arg.get_id() == "help" { arg.hide(true) } else { arg };
        let help = command
            .mut_args(hidden)
            .help_template("{usage}\n\n{all-args}{after-help}")
            .render_help()
            .to_string();
        let help: Vec<&str> = help.trim().lines().map(str::trim_end).collect();
        write!(page, "\n## {name}\n\n{about}\n\n```text\n{}\n```\n", help.join("\n").replace("\n\n\n", "\n"))
            .unwrap();
    }
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(FILE, &page).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == page, "run `UPDATE_REFERENCE=1 cargo test --lib reference`");
}

#[test]
fn every_command_has_an_example_of_itself() {
    for (name, command) in commands() {
        assert!(command.get_after_help().is_some_and(|help| help.to_string().contains(&name)), "{name}");
    }
}

#[test]
fn the_top_page_and_the_examples_fit_80_columns_without_being_wrapped() {
    let top = super::command().term_width(0).render_help().to_string();
    let commands_part = top.split("Options:").next().unwrap().to_owned();
    let examples =
        commands().into_iter().filter_map(|(_, command)| Some(command.get_after_help()?.to_string()));
    for text in examples.chain([commands_part]) {
        let long: Vec<&str> = text.lines().filter(|line| line.chars().count() > 80).collect();
        assert!(long.is_empty(), "{long:#?}");
    }
}

#[test]
fn every_command_takes_the_global_options() {
    for (name, command) in commands() {
        let globals: Vec<_> = command.get_arguments().filter(|arg| arg.is_global_set()).collect();
        assert_eq!(globals.len(), 3, "{name}");
    }
}
