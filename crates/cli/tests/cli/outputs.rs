//! Nothing that exists is lost, and nothing half-written appears.

use std::process::Stdio;

use crate::{Folder, TRIANGLES, cycle};

#[test]
fn a_failure_leaves_the_old_file() {
    let folder = Folder::with(&[("bad", "1 2\n3\n"), ("labels", "old")]);
    folder.fails("cluster bad -o labels --report new", 1, "bad:2");
    assert_eq!((folder.read("labels"), folder.names()), ("old".into(), vec!["bad".into(), "labels".into()]));
}

#[test]
fn bad_destinations_are_refused_before_reading() {
    let folder = Folder::with(&[("g", TRIANGLES)]);
    std::fs::hard_link(folder.path("g"), folder.path("alias")).unwrap();
    folder.fails("cluster missing -o nowhere/labels", 1, "cannot write nowhere/labels");
    folder.fails("cluster missing -o .", 1, "directory");
    folder.fails("cluster g -o ./g", 1, "also an input");
    folder.fails("cluster g --report alias", 1, "also an input");
    folder.fails("cluster g -o same --report ./same", 2, "two results");
    assert_eq!(folder.read("g"), TRIANGLES);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[("g", &cycle(50_000))]);
    let mut child = folder
        .command("cluster g -k 1 --quiet --report report")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty() && folder.path("report").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn devices_links_and_a_full_disk() {
    let folder = Folder::with(&[("g", TRIANGLES), ("labels", "old"), ("log", "first\n")]);
    folder.fails("cluster g -o labels --report /dev/full", 1, "No space");
    assert_eq!(folder.read("labels"), "old");

    let labels = folder.ok("cluster g -o /dev/stdout");
    let log = std::fs::OpenOptions::new().append(true).open(folder.path("log")).unwrap();
    assert!(folder.command("cluster g --quiet -o /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(folder.read("log"), format!("first\n{labels}"));

    std::os::unix::fs::symlink("labels", folder.path("link")).unwrap();
    folder.ok("cluster g -o link");
    assert!(folder.path("link").is_symlink() && folder.read("labels") == labels);
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_mode_and_the_given_name_sets_the_compression() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("g", TRIANGLES), ("plain", ""), ("packed.gz", "")]);
    std::fs::set_permissions(folder.path("plain"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("plain", folder.path("a.tsv.gz"))
        .and_then(|()| symlink("packed.gz", folder.path("b.tsv")))
        .unwrap();
    folder.ok("cluster g -o a.tsv.gz --levels b.tsv");
    assert!(
        std::fs::read(folder.path("plain")).unwrap().starts_with(&[0x1f, 0x8b])
            && folder.read("packed.gz").starts_with("node")
    );
    assert_eq!(folder.path("plain").metadata().unwrap().permissions().mode() & 0o7777, 0o640);
}

/// OpenBLAS retries a failed allocation for ever.
#[test]
#[cfg(all(target_os = "linux", not(feature = "arpack")))]
fn limits_of_the_process_end_in_a_message() {
    let folder = Folder::with(&[("labels", "old")]);
    folder.ok("generate sbm --nodes 1e6 --degree-in 5 --degree-out 1 -o g.txt");
    for (limit, cause) in
        [("-f 1", "too large"), ("-v 110000", "memory"), ("-v 150000", "memory"), ("-d 50000", "memory")]
    {
        let script =
            format!("ulimit {limit}; exec \"$0\" cluster g.txt --resolution 1 --threads 2 --quiet -o labels");
        let mut shell = std::process::Command::new("bash");
        let output = shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_eigencut")])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && stderr.contains(cause) && stderr.lines().count() == 1,
            "{limit}: {stderr}"
        );
    }
    assert_eq!((folder.read("labels"), folder.names().len()), ("old".into(), 2));
}
