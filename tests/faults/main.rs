//! Kills and failing system calls at every step of a write, injected from outside with strace.
//!
//! `cargo test` runs a sample. `cargo test --release --test faults -- --ignored` runs everything.
//! Where strace is missing or may not trace, the tests that need it fail under CI, and are ignored
//! elsewhere. The standard harness cannot decide that at run time.

#[path = "../sandbox/mod.rs"]
mod sandbox;

mod injection;
mod order;
mod private;
mod scenario;
mod strace;
mod stress;

use libtest_mimic::{Arguments, Trial};
use private::PrivateAction;
use scenario::Scenario;

/// Functions with their names.
macro_rules! named {
    ($($function:path),* $(,)?) => { [$((stringify!($function), $function as fn() -> _)),*] };
}

fn main() {
    let can_trace = strace::is_available();
    let required = std::env::var("CI").is_ok_and(|value| !matches!(&*value, "" | "false" | "0"));
    let trial = |name: String, needs_strace: bool, slow: bool, test: Box<dyn FnOnce() + Send>| {
        let cannot_run = needs_strace && !can_trace;
        let run = move || match cannot_run {
            true => Err("strace is missing, or may not trace here".into()),
            false => {
                test();
                Ok(())
            }
        };
        Trial::test(name, run).with_ignored_flag(slow || (cannot_run && !required))
    };
    let mut trials = Vec::new();
    let sweeps = [("a_sample_of_faults", Some(injection::SAMPLE)), ("every_fault_at_every_step", None)];
    for (name, scenario) in named![
        Scenario::checkpoint,
        Scenario::send,
        Scenario::archive,
        Scenario::promote,
        Scenario::pull,
        Scenario::install,
        Scenario::undo,
        Scenario::forget,
        Scenario::code_restore,
    ] {
        for (what, sample) in sweeps {
            let test = move || injection::put_through_faults(&scenario(), sample);
            trials.push(trial(format!("{name}::survives_{what}"), true, sample.is_none(), Box::new(test)));
        }
    }
    for (name, action) in named![
        PrivateAction::recording_a_turn,
        PrivateAction::sealed_push,
        PrivateAction::sealed_pull,
        PrivateAction::revoking,
        PrivateAction::upgrade,
    ] {
        for (what, sample) in sweeps {
            let test = move || PrivateAction::put_through_faults(&action(), sample);
            trials.push(trial(format!("{name}::survives_{what}"), true, sample.is_none(), Box::new(test)));
        }
    }
    for (name, test) in named![
        injection::a_ref_lock_left_by_a_kill_is_broken_at_once,
        injection::a_sync_that_fails_in_another_thread_fails_the_write,
        order::objects_are_synced_before_the_ref_moves_and_the_ref_before_success,
        order::so_is_a_write_that_goes_in_as_a_pack,
        order::git_syncs_what_it_fetches_before_the_ref_moves,
    ] {
        trials.push(trial(name.into(), true, false, Box::new(test)));
    }
    let stresses = named![
        stress::a_short_stress_loses_nothing_and_fails_no_reader,
        stress::ten_thousand_actions_lose_nothing_and_fail_no_reader,
    ];
    for ((name, test), slow) in stresses.into_iter().zip([false, true]) {
        trials.push(trial(name.into(), false, slow || !cfg!(target_os = "linux"), Box::new(test)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
