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
