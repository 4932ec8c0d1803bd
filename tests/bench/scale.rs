//! Measures whole atwz processes beside their baselines, and prints a Markdown table.
//!
//! `cargo bench -- WORD...` runs the rows whose names hold one of the words.
//! `ATWZ_BENCH_BINARY` names another binary to measure, `ATWZ_BENCH_COMMITS` sets the size of the
//! large zone (100,000), and `ATWZ_BENCH_DIR` is where generated zones are kept between runs.

mod limits;
mod measure;
mod reads;
mod writes;
mod zone;

fn main() {
    let bench = measure::Bench::from_environment();
    bench.print_header();
    writes::rows(&bench);
    reads::rows(&bench);
    limits::rows(&bench);
    println!();
    writes::sizes(&bench);
    reads::heaps(&bench);
    limits::refusals(&bench);
}
