//! Measures whole atwz processes beside their baselines, and prints a Markdown table.
//!
//! `cargo bench -- WORD...` runs the groups that the words name, and the rows whose names hold one.
//! `cargo bench -- zones` only generates the zones, which are kept between runs in `ATWZ_BENCH_DIR`.
//! `ATWZ_BENCH_BINARY` names another binary to measure. `ATWZ_BENCH_COMMITS` sets the size of the
//! large zone (100,000); the largest has ten times as many commits, and the other sizes scale with it.
//! `ATWZ_BENCH_SECONDS` is how long the rounds of one row may take (5).

mod axes;
mod brief;
mod code;
mod flat;
mod growth;
mod history;
mod limits;
mod measure;
mod reading;
mod reads;
mod recall;
mod record;
mod sessions;
mod turns;
mod upkeep;
mod writes;
mod zone;

use measure::Bench;

type Group = (&'static str, fn(&Bench));

/// Each prints rows of the table.
const GROUPS: &[Group] = &[
    ("writes", writes::rows),
    ("flat", flat::rows),
    ("reads", reads::rows),
    ("growth", growth::rows),
    ("sessions", sessions::rows),
    ("turns", turns::rows),
    ("story", brief::rows),
    ("record", record::rows),
    ("reading", reading::rows),
    ("recall", recall::rows),
    ("code", code::rows),
    ("history", history::rows),
    ("million", reads::at_the_largest),
    ("upkeep", upkeep::rows),
    ("limits", limits::rows),
];

/// Each prints lines below the table.
const FIGURES: &[Group] = &[
    ("axes", axes::table),
    ("zones", zone::sizes),
    ("sizes", writes::sizes),
    ("year", writes::year::sizes),
    ("heaps", reads::heaps),
    ("refusals", limits::refusals),
];

fn main() {
    let mut bench = Bench::from_environment(GROUPS.iter().chain(FIGURES).map(|(name, _)| *name));
    bench.print_header();
    for part in [GROUPS, FIGURES] {
        for (name, print) in part {
            bench.group = name;
            print(&bench);
        }
        println!();
    }
}
