//! `convert`, and the formats of the labels.

use serde_json::json;

use crate::Folder;

const AWKWARD: &str = "source,target\n=cmd(),\"a,\"\"b\"\"\"\n\"a,\"\"b\"\"\",<script>&\n<script>&,=cmd()\n";

#[test]
fn a_chain_of_conversions_keeps_the_clusters() {
    let folder = Folder::with_samples();
    let expected = folder.ok("cluster lesmis.csv");
    for pair in ["lesmis.csv", "a.ecsr", "b.tsv.gz", "c.graphml.bz2", "d.ecsr.zst", "e.txt.xz"].windows(2) {
        folder.ok(&format!("convert {} {}", pair[0], pair[1]));
        assert_eq!(folder.ok(&format!("cluster {}", pair[1])), expected);
    }
    assert_eq!(folder.feed("cluster -", std::fs::read(folder.path("a.ecsr")).unwrap()).stdout, expected);
}

#[test]
fn what_a_format_cannot_hold_is_said() {
    let folder = Folder::with(&[("g", "a b 0.5\nc c 1\n")]);
    assert!(folder.run("convert g g.txt").stderr.contains("Left out: 1"));
    assert!(folder.run("convert g g.mtx").stderr.contains("no names"));
    folder.fails("convert g g.graph", 1, "whole weights");
    assert_eq!(folder.feed("convert - g.graph", "a b 3000000000\n").status, 1);
    for option in ["-o l.xlsx", "-o l.gml.gz", "--levels l.json", "--embedding l.parquet", "--report l.xlsx"]
    {
        folder.fails(&format!("cluster g {option}"), 2, "cannot be written as");
    }
    folder.fails("convert g g.xlsx", 2, "no format");
    assert_eq!(folder.names(), ["g", "g.mtx", "g.txt"]);
}

#[test]
fn names_stay_text_in_every_output() {
    let folder = Folder::with(&[("g.csv", AWKWARD)]);
    ["l.csv", "l.tsv", "l.json", "l.graphml"]
        .iter()
        .for_each(|name| _ = folder.ok(&format!("cluster g.csv -o {name}")));
    assert_eq!(
        folder.read("l.csv"),
        "node,cluster,confidence\n<script>&,0,1.000\n'=cmd(),0,1.000\n\"a,\"\"b\"\"\",0,1.000\n"
    );
    assert_eq!(
        folder.read("l.tsv"),
        "node\tcluster\tconfidence\n<script>&\t0\t1.000\n=cmd()\t0\t1.000\na,\"b\"\t0\t1.000\n"
    );
    let rows: serde_json::Value = serde_json::from_str(&folder.read("l.json")).unwrap();
    assert_eq!(rows[2], json!({ "node": "a,\"b\"", "cluster": 0, "confidence": 1.0 }));
    assert!(
        folder.read("l.graphml").contains("<node id=\"&lt;script&gt;&amp;\"><data key=\"cluster\">0</data>")
    );
    assert_eq!(folder.json("metrics l.graphml --labels l.csv --truth l.tsv --json")["truth"]["nodes"], 3);
    assert_eq!(folder.json("metrics g.csv --labels l.csv --json")["clusters"][0]["nodes"], 3);
}

#[test]
fn labels_in_columns_read_back() {
    let folder = Folder::with(&[("g", crate::TRIANGLES)]);
    folder.ok("cluster g -k 2 -o l.tsv");
    for name in ["l.parquet", "l.arrow"] {
        folder.ok(&format!("cluster g -k 2 -o {name}"));
        let report = folder.json(&format!("metrics g --labels {name} --truth l.tsv --json"));
        assert_eq!((&report["truth"]["ari"], &report["clusters"][1]["nodes"]), (&json!(1.0), &json!(3)));
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_read_and_an_interrupt_leaves_nothing() {
    let folder = Folder::with(&[("labels", "old")]);
    assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    let mut child = folder.command("cluster pipe --quiet -o labels --report new").spawn().unwrap();
    // Opening blocks until the child reads, by when it has checked its outputs.
    let held = std::fs::OpenOptions::new().write(true).open(folder.path("pipe")).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    drop(held);
    assert_eq!((folder.read("labels"), folder.names().len()), ("old".into(), 2));

    let mut child = folder.command("cluster pipe --quiet -o labels").spawn().unwrap();
    std::fs::write(folder.path("pipe"), crate::TRIANGLES).unwrap();
    assert!(child.wait().unwrap().success() && folder.read("labels").lines().count() == 7);
}
