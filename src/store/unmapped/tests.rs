use std::path::Path;
use std::process::Command;

use gix::hash::Kind;
use tempfile::TempDir;

use super::*;

/// Runs a shell line with no git configuration, and returns its output.
fn shell(dir: &Path, line: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", line]).current_dir(dir).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let output = command.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A bare repository with one pack of `texts`, which git makes deltas of, and their ids.
fn packed(hash: Kind, options: &str, texts: &[String]) -> (TempDir, Vec<Oid>) {
    let dir = TempDir::new().unwrap();
    let stream: String = texts.iter().map(|text| format!("blob\ndata {}\n{text}\n", text.len())).collect();
    fs::write(dir.path().join("stream"), stream).unwrap();
    let ids = shell(
        dir.path(),
        &format!(
            "git init -q --bare --object-format={hash} .
            git -c fastimport.unpackLimit=0 fast-import --quiet <stream
            git cat-file --batch-all-objects --batch-check='%(objectname)' >ids
            git pack-objects -q --no-reuse-delta {options} new <ids >name
            rm -f objects/pack/* && mv new-* objects/pack && cat ids"
        ),
    );
    (dir, ids.lines().map(|id| id.parse().unwrap()).collect())
}

/// Versions of one text, each a small edit of the last.
fn versions(count: usize, lines: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut text: Vec<String> = (0..lines).map(|_| format!("{}\n", random.u128(..))).collect();
    let edit = |_| {
        text.insert(random.usize(..lines / 10), format!("{}\n", random.u64(..)));
        text.concat()
    };
    (0..count).map(edit).collect()
}

fn open(dir: &TempDir, hash: Kind) -> Unmapped {
    Unmapped::new(dir.path().join("objects"), hash, 1)
}

fn is_named(object: &Object, id: Oid) -> bool {
    gix::objs::compute_hash(id.0.kind(), object.kind, &object.data).unwrap() == id.0
}

#[test]
fn every_form_of_pack_that_git_writes_is_read() {
    // The last has offsets in the table of large ones. The texts are long enough for a copy of 64 KB.
    for (hash, options) in [
        (Kind::Sha1, "--delta-base-offset"),
        (Kind::Sha256, ""),
        (Kind::Sha1, "--delta-base-offset --index-version=2,64"),
    ] {
        let (dir, ids) = packed(hash, options, &[versions(30, 4_000), vec![String::new()]].concat());
        assert!(shell(dir.path(), "git verify-pack -s objects/pack/*.idx").contains("chain length = 2"));
        let mut objects = open(&dir, hash);
        assert!(ids.iter().all(|&id| is_named(&objects.find(id).unwrap(), id)), "{options}");
    }
}

#[test]
fn an_id_is_found_however_far_it_is_from_its_likely_place() {
    let id_of = |text: &String| gix::objs::compute_hash(Kind::Sha1, gix::objs::Kind::Blob, text.as_bytes());
    let texts = (0..).map(|number: u32| number.to_string());
    // They crowd into one half of one first byte, and every other one is left out of the pack.
    let crowded = texts.filter(|text| matches!(id_of(text).unwrap().as_bytes(), [0x42, ..0x80, ..]));
    let (present, absent): (Vec<_>, Vec<_>) =
        crowded.take(800).partition(|text| text.ends_with(['1', '3', '5', '7', '9']));
    let (dir, ids) = packed(Kind::Sha1, "", &present);
    let mut objects = open(&dir, Kind::Sha1);
    assert!(ids.len() > 300 && ids.iter().all(|&id| is_named(&objects.find(id).unwrap(), id)));
    assert!(absent.iter().all(|text| objects.find(Oid(id_of(text).unwrap())).is_none()));
}

#[test]
fn a_damaged_pack_never_gives_other_content() {
    let (dir, ids) = packed(Kind::Sha1, "--delta-base-offset", &versions(4, 20));
    let path = dir.path().join(shell(dir.path(), "chmod u+w objects/pack/*; ls objects/pack/*.pack").trim());
    let whole = fs::read(&path).unwrap();
    let mut unreadable = 0;
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0xff;
        for damaged in [&flipped[..], &whole[..at]] {
            fs::write(&path, damaged).unwrap();
            let mut objects = open(&dir, Kind::Sha1);
            for &id in &ids {
                match objects.find(id) {
                    Some(object) => assert!(is_named(&object, id), "byte {at}"),
                    None => unreadable += 1,
                }
            }
        }
    }
    assert!(unreadable > whole.len());
}

#[test]
fn a_long_read_is_left_to_gix() {
    let (dir, ids) = packed(Kind::Sha1, "", &versions(1, 20));
    let mut objects = open(&dir, Kind::Sha1);
    assert!((0..BUDGET / LEAST_COST).map(|_| objects.find(ids[0])).all(|found| found.is_some()));
    assert!(objects.find(ids[0]).is_none());
}
