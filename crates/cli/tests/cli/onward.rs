//! Understanding a result and carrying it onward: faces, `--nodes`, `extract` and `compare`.

use serde_json::json;

use crate::{Folder, TRIANGLES, assert_near};

const LABELS: &str = "node\tcluster\na\t0\nb\t0\nc\t0\nx\t1\ny\t1\nz\t1\n";

/// Three wheels of eight spokes with the hubs 0, 10 and 20. Two edges join the first two, and one the last two.
fn wheels() -> String {
    let spoke = |hub: usize, i: usize| format!("{hub} {}\n{} {}\n", hub + i, hub + i, hub + i % 8 + 1);
    String::from_iter([0, 10, 20].into_iter().flat_map(|hub| (1..=8).map(move |i| spoke(hub, i))))
        + "1 11\n5 15\n13 23\n"
}

#[test]
fn clusters_have_central_members_neighbours_and_values() {
    let row = |id: usize| format!("\"Person, {id}\",{},{id},{}\n", ["red", "green", "blue"][id / 10], id % 2);
    let people = "name,team,id,parity\n".to_owned() + &String::from_iter((0..29).rev().map(row));
    let folder = Folder::with(&[("g", &wheels()), ("people.csv", &people), ("others.csv", "id,age\nq,1\n")]);
    let report = folder.json("cluster g -k 3 --nodes people.csv -o labels --report -");
    let middle = &report["clusters"][1];
    assert_eq!((&middle["central"][0], &middle["central_names"][0]), (&json!("10"), &json!("Person, 10")));
    // Its 16 edges count twice, and 3 leave.
    for (closest, (cluster, edges)) in middle["closest"].as_array().unwrap().iter().zip([(0, 2.0), (2, 1.0)])
    {
        assert_eq!(closest["cluster"], cluster);
        assert_near(&closest["share"], edges / 35.0, 1e-12);
    }
    let green =
        json!({ "attribute": "team", "relation": "=", "value": "green", "share": 1.0, "overall": 1.0 / 3.0 });
    assert_eq!(middle["rich_in"], json!([green]));
    let summary = folder.run("cluster g -k 3 --nodes people.csv").stderr;
    for part in ["joined on the column `id`", "only in the node file: 2", "Person, 20", "team = blue (100%"] {
        assert!(summary.contains(part), "{part}: {summary}");
    }
    folder.fails("cluster g --nodes others.csv", 1, "no column holds ids");
}

#[test]
fn measurements_count_by_quarters_despite_gaps_and_decimal_commas() {
    let row = |id: usize| if id == 12 { "12;NA\n".into() } else { format!("{id};{id},5\n") };
    let table = "id;height\n".to_owned() + &String::from_iter((0..29).filter(|id| id % 10 < 9).map(row));
    let summary =
        Folder::with(&[("g", &wheels()), ("t.csv", &table)]).run("cluster g -k 3 --nodes t.csv").stderr;
    assert!(summary.contains("height ≤ 6.5 (78%") && summary.contains("height ≥ 22.5 (78%"), "{summary}");
}

#[test]
fn extract_writes_clusters_or_their_graph() {
    let folder = Folder::with(&[("g", TRIANGLES), ("labels", LABELS), ("wheels", &wheels())]);
    assert_eq!(folder.ok("extract g --labels labels --clusters 1"), "x y\nx z\ny z\n");
    assert_eq!(folder.ok("extract g --labels labels --clusters 1,0"), folder.ok("convert g -"));
    folder.ok("cluster wheels -k 3 -o three");
    assert_eq!(folder.ok("extract wheels --labels three --quotient"), "0 1 2\n1 2 1\n");
    assert!(folder.ok("extract wheels --labels three --quotient --keep-self-loops").starts_with("0 0 16\n"));
    for format in ["ecsr", "graphml", "gexf", "csv", "tsv.gz", "mtx", "graph"] {
        folder.ok(&format!("extract wheels --labels three --clusters 1,2 -o part.{format}"));
        let info = folder.json(&format!("info part.{format} --json"));
        assert_eq!((&info["nodes"], &info["edges"]), (&json!(18), &json!(33)), "{format}");
    }
    let parts =
        folder.feed("cluster - -k 2", folder.ok("extract wheels --labels three --clusters 1,2")).stdout;
    assert!(parts.contains("\n10\t0\t") && parts.contains("\n20\t1\t"), "{parts}");
}

#[test]
fn extract_keeps_directions_and_signs() {
    let folder = Folder::with(&[("g", "a b 1\nb x 2\nc y 3\nz a -4\nx y 1\n"), ("labels", LABELS)]);
    assert_eq!(folder.ok("extract g --signed --labels labels --quotient"), "0 1 5\n0 1 -4\n");
    assert_eq!(folder.ok("extract g --directed --unweighted --labels labels --quotient"), "0 1 2\n1 0 1\n");
}

#[test]
fn a_selection_that_makes_no_sense_writes_nothing() {
    let files = [("few", "a 0\nb 0\n"), ("g", TRIANGLES), ("labels", LABELS), ("other", "p 0\nq 1\n")];
    let folder = Folder::with(&files);
    for (arguments, status, cause) in [
        ("--labels labels --clusters 7", 1, "no cluster has the label `7`"),
        ("--labels labels --clusters=", 1, "no cluster has the label ``"),
        ("--labels labels", 2, "--quotient"),
        ("--labels labels --clusters 0 --quotient", 2, "cannot be used"),
        ("--labels few --clusters 0", 1, "another graph"),
        ("--labels other --quotient", 1, "no row gives a label"),
    ] {
        folder.fails(&format!("extract g {arguments} -o out.gexf"), status, cause);
    }
    folder.fails("compare labels other", 1, "different graphs");
    assert_eq!(folder.names(), files.map(|file| file.0));
}

#[test]
fn compare_says_what_became_of_each_cluster() {
    let file = |labels: &str| {
        String::from_iter(labels.split(' ').enumerate().map(|(node, label)| format!("{node} {label}\n")))
    };
    let first = file("a a a a a a b b c c d d d -1");
    let second =
        String::from_iter(file("p p p p q q r r r r s s s -1").lines().rev().map(|line| format!("{line}\n")));
    let folder = Folder::with(&[("first", &first), ("second", &second)]);
    let found = folder.json("compare first second --json");
    let rows = found["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["first"], row["relation"], row["second"]]));
    let expected =
        json!([[["a"], "split", ["p", "q"]], [["b", "c"], "merged", ["r"]], [["d"], "match", ["s"]]]);
    assert_eq!(json!(Vec::from_iter(rows)), expected);
    assert_eq!((&found["nodes"], &found["misclassified"]), (&json!(14), &json!(4)));
    // Of 91 pairs, 20 are together in the first, 16 in the second, and 12 in both.
    let by_chance = 20.0 * 16.0 / 91.0;
    assert_near(&found["ari"], (12.0 - by_chance) / (18.0 - by_chance), 1e-12);
    assert!(folder.ok("compare first first").starts_with("0 of 14 misclassified; ARI 1.0000"));
}

#[test]
fn labels_are_their_own_truth_even_with_unassigned_nodes() {
    let folder = Folder::with(&[("g", &format!("{TRIANGLES}p q\n"))]);
    folder.ok("cluster g -k 2 -o labels");
    let metrics = folder.json("metrics g --labels labels --truth labels --json");
    assert_eq!((&metrics["unassigned"], &metrics["truth"]["misclassified"]), (&json!(2), &json!(0)));
}
