//! Input past a limit is refused, or skipped, in little memory.

#![cfg(target_os = "linux")]

mod cases;
use self::cases::{AFTERMATH, CAP, CASES, Case, ZONE};
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn input_past_each_limit_is_turned_away_under_a_cap_of_256_mb() {
    for Case { name, input, command, says } in CASES {
        println!("{name}");
        let script = format!("{{ {ZONE}\n{input}\n}} >/dev/null\n({CAP}; {command}) 2>&1\n{AFTERMATH}");
        let output = Sandbox::folder().command("sh").args(["-c", &script]).output().unwrap();
        assert_says(&String::from_utf8_lossy(&output.stdout), &[says]);
    }
}
