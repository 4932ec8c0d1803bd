//! A file per command, named as it is typed. Each has `Args`, whose comments are its help, and `run`.

/// Declares a choice of commands, each by its file, and the `run` that calls the chosen one.
macro_rules! commands {
    ($(#[$about:meta])* $choice:ident { $($(#[$setting:meta])* $name:ident($file:ident),)* }) => {
        #[derive(clap::Subcommand)]
        $(#[$about])*
        pub enum $choice {
            $($(#[$setting])* $name($file::Args),)*
        }

        pub fn run(choice: $choice, context: &crate::cli::Context) -> anyhow::Result<()> {
            match choice {
                $($choice::$name(args) => $file::run(args, context),)*
            }
        }
    };
}

mod archetype;
mod archive;
mod background;
mod blame;
mod brief;
mod checkpoint;
mod code;
mod code_diff;
mod code_drop;
mod code_list;
mod code_off;
mod code_on;
mod code_restore;
pub mod completions;
mod decide;
mod demo;
mod diff;
mod doctor;
mod forget;
mod handoff;
mod handoff_give;
mod handoff_take;
pub mod hook;
mod import;
mod inbox;
mod init;
mod install;
mod log;
mod mark;
mod mcp;
mod note;
mod off;
mod onboard;
mod pack;
mod promise;
mod promise_add;
mod promise_done;
mod promise_keep;
mod promise_list;
mod promise_void;
mod promote;
mod pull;
mod push;
mod reactivate;
mod reassign;
mod recall;
mod rename;
mod reply;
mod report;
mod restore;
mod rm;
mod rule;
mod rule_ack;
mod rule_issue;
mod rule_list;
mod save;
mod search;
mod send;
mod sessions;
mod settle;
mod share;
mod show;
mod status;
mod sync;
mod task;
mod task_add;
mod task_done;
mod task_list;
mod team;
mod team_add;
mod team_bench;
mod team_confirm;
mod team_disband;
mod team_list;
mod team_recipe;
mod team_recipe_apply;
mod team_recipe_list;
mod team_recipe_save;
mod team_remove;
mod team_set;
mod undo;
mod uninstall;
mod unlock;
mod r#use;
mod why;

commands! {
    #[command(defer = true)]
    Command {
        Init(init),
        Import(import),
        Demo(demo),
        Completions(completions),
        Install(install),
        Uninstall(uninstall),
        Archetype(archetype),
        Onboard(onboard),
        Promote(promote),
        Rename(rename),
        #[command(subcommand)]
        Team(team),
        Status(status),
        Checkpoint(checkpoint),
        Decide(decide),
        Save(save),
        Rm(rm),
        #[command(subcommand)]
        Task(task),
        #[command(subcommand)]
        Promise(promise),
        Note(note),
        #[command(subcommand)]
        Rule(rule),
        Send(send),
        Inbox(inbox),
        Reply(reply),
        Mark(mark),
        Reassign(reassign),
        Archive(archive),
        #[command(subcommand)]
        Handoff(handoff),
        Use(r#use),
        Reactivate(reactivate),
        Hook(hook),
        Mcp(mcp),
        Sessions(sessions),
        Brief(brief),
        Restore(restore),
        Undo(undo),
        Forget(forget),
        Off(off),
        Log(log),
        Diff(diff),
        Blame(blame),
        Show(show),
        Recall(recall),
        Search(search),
        Why(why),
        Report(report),
        Push(push),
        Pull(pull),
        Sync(sync),
        Share(share),
        Unlock(unlock),
        #[command(subcommand)]
        Code(code),
        Settle(settle),
        Doctor(doctor),
        #[command(hide = true)]
        Pack(pack),
        #[command(hide = true)]
        Background(background),
    }
}
