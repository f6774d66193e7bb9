//! Kills, a full disk and read-only media.

use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    process::{Command, Stdio},
};

use crate::folder::{BINARY, Folder};

const SHAPES: u32 = 60;

fn distances(folder: &Folder, index: &str) -> Vec<u8> {
    folder.run(&format!("distances {index} -o d.npy"));
    folder.read("d.npy")
}

/// Kills an update of `i` as soon as `is_time`, and says whether it was still running.
fn kill_when(folder: &Folder, method: &str, is_time: impl Fn() -> bool) -> bool {
    let mut command = folder.command(&format!("index shapes -o i --threads 1 --method {method}"));
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() && !is_time() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().unwrap();
    !child.wait().unwrap().success()
}

/// Finishes `i`, checks it against an undisturbed index, and says how many shapes that took.
fn resume(folder: &Folder, method: &str) -> u64 {
    let report = folder.json("index shapes -o i");
    folder.run(&format!("index shapes -o undisturbed --threads 3 --method {method}"));
    assert!(distances(folder, "i") == distances(folder, "undisturbed"));
    report["computed"].as_u64().unwrap()
}

#[test]
fn kills_during_the_sample_lose_no_finished_shape() {
    let folder = Folder::with_shapes(SHAPES);
    let logged = || fs::metadata(folder.path("i-work")).map_or(0, |file| file.len());
    // Each run is killed when the log has grown four times, so at least one whole record is new.
    for run in 0..3 {
        let (last, growths) = (std::cell::Cell::new(logged().max(100)), std::cell::Cell::new(0));
        let has_grown = || {
            let size = logged().max(last.get());
            growths.set(growths.get() + u32::from(last.replace(size) < size));
            growths.get() >= 4
        };
        assert!(kill_when(&folder, "nonrigid", has_grown) || run > 0);
        folder.run("list i");
    }
    assert!(resume(&folder, "nonrigid") <= u64::from(SHAPES - 3));
}

#[test]
fn a_kill_while_streaming_keeps_what_readers_saw() {
    let folder = Folder::with_shapes(3 * SHAPES);
    let listed = || folder.run("list i").lines().count() as u64;
    assert!(kill_when(&folder, "shapedna", || folder.path("i").exists() && listed() > 0));
    let kept = listed();
    assert!(kept > 0);
    assert_eq!(resume(&folder, "shapedna"), u64::from(3 * SHAPES) - kept);
}

/// The errors of a run that must fail, since its files are limited to `blocks` of 512 bytes.
fn run_cramped(folder: &Folder, blocks: u32, arguments: &str) -> String {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
    let output = Command::new("sh")
        .args(["-c", &script, BINARY])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_full_disk_leaves_an_index_that_resumes() {
    for method in ["nonrigid", "shapedna"] {
        let folder = Folder::with_shapes(SHAPES);
        let errors = run_cramped(&folder, 500, &format!("index shapes -o i --method {method}"));
        assert!(errors.contains("File too large") || errors.contains("disk"), "{errors}");
        folder.run("list i");
        assert!(resume(&folder, method) < SHAPES.into());
    }
}

#[test]
fn a_full_disk_leaves_an_output_as_it_was() {
    let folder = Folder::with_shapes(1);
    folder.write("s.npz", "earlier");
    let errors = run_cramped(&folder, 8, "spectrum shapes/ball/m0.off -k 20 -o s.npz");
    assert!(errors.contains("s.npz: File too large"), "{errors}");
    assert_eq!(folder.text("s.npz"), "earlier");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_read_only_index_can_be_searched_in_either_journal_mode() {
    let folder = Folder::indexed();
    let expected = folder.run("search i ball/m0.off");
    fs::copy(folder.path("i"), folder.path("w?#%")).unwrap();
    let database = rusqlite::Connection::open(folder.path("w?#%")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    drop(database);
    // Permissions do not bind root, so root runs a copy of the binary as another user.
    let is_root = fs::metadata(folder.path("i")).unwrap().uid() == 0;
    if is_root {
        assert!(
            Command::new("cp").arg(BINARY).arg(folder.path("copy")).status().unwrap().success()
        );
    }
    let permit = |name, mode| fs::set_permissions(folder.path(name), Permissions::from_mode(mode));
    let run = |arguments: &[&str]| {
        let mut command = Command::new(if is_root { folder.path("copy") } else { BINARY.into() });
        if is_root {
            command.uid(65_534);
        }
        command.args(arguments).current_dir(folder.path("")).output().unwrap()
    };
    permit("", 0o555).unwrap();
    for index in ["i", "w?#%"] {
        permit(index, 0o444).unwrap();
        let search = run(&["search", index, "ball/m0.off"]);
        assert_eq!(search.stdout, expected.as_bytes(), "{search:?}");
        let removal = run(&["remove", index, "ball/m0.off"]);
        assert!(String::from_utf8_lossy(&removal.stderr).contains("read-only"), "{removal:?}");
    }
    permit("", 0o755).unwrap();
}
