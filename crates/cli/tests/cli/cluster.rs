//! `cluster`, `metrics` and `info`.

use serde_json::json;

use crate::{Folder, TRIANGLES, assert_near};

#[test]
fn labels_go_to_standard_output_and_the_summary_does_not() {
    let run = Folder::with(&[]).feed("cluster - -k 2", format!("{TRIANGLES}p q\n"));
    let columns: Vec<_> = run.stdout.lines().map(|line| line.rsplit_once('\t').unwrap().0).collect();
    assert_eq!(columns, ["node\tcluster", "a\t0", "b\t0", "c\t0", "p\t-1", "q\t-1", "x\t1", "y\t1", "z\t1"]);
    assert!(run.stdout.starts_with("node\tcluster\tconfidence\n"));
    assert!(
        run.stderr.contains("Modularity") && run.stderr.contains("unassigned nodes: 2"),
        "{}",
        run.stderr
    );
    assert_eq!(Folder::with(&[]).feed("cluster - --quiet", TRIANGLES).stderr, "");
}

#[test]
fn the_report_and_metrics_agree_with_networkx() {
    let folder = Folder::with_samples();
    let report = folder.json("cluster karate.txt -o labels.tsv --truth karate.truth.tsv --report -");
    assert_eq!((&report["k"], &report["graph"]["edges"]), (&json!(2), &json!(78)));
    assert_near(&report["graph"]["average_clustering"], 0.5706384782076823, 1e-12);
    assert!(report["truth"]["misclassified"].as_u64().unwrap() <= 2);
    let again = folder.json("metrics karate.txt --labels labels.tsv --truth karate.truth.tsv --json");
    assert!(["graph", "modularity", "truth"].iter().all(|key| again[key] == report[key]));
    assert_near(
        &folder.json("metrics karate.txt --labels karate.truth.tsv --json")["modularity"],
        0.3582347140039448,
        1e-12,
    );
}

#[test]
fn levels_stability_and_the_trace_reach_the_outputs() {
    let ring: String = (0..48).map(|i| format!("{i} {}\n", i / 3 * 3 + (i + 1) % 3)).collect();
    let links: String = (0..16).map(|i| format!("{} {}\n", 3 * i, (3 * i + 4) % 48)).collect();
    let folder = Folder::with(&[("g", &(ring + &links))]);
    let run = folder.run("cluster g --max-size 3 -o labels.csv --levels levels.csv --report -");
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let levels = report["levels"].as_array().unwrap();
    let chosen = levels.iter().position(|level| level["chosen"] == true).unwrap();
    assert!(chosen > 0 && levels[chosen]["k"] == 16);
    assert_near(&levels[chosen]["modularity"], 0.75 - 1.0 / 16.0, 1e-12);
    let column = |name: &str, index: usize| {
        Vec::from_iter(folder.read(name).lines().map(|line| line.split(',').nth(index).unwrap().to_owned()))
    };
    assert_eq!(column("levels.csv", chosen + 1)[0], format!("level_{chosen}"));
    assert_eq!(column("levels.csv", chosen + 1)[1..], column("labels.csv", 1)[1..]);

    let confidence: f64 =
        column("labels.csv", 2)[1..4].iter().map(|entry| entry.parse::<f64>().unwrap()).sum();
    assert_near(&report["clusters"][0]["stability"], confidence / 3.0, 1e-3);
    let steps = report["trace"]["steps"].as_array().unwrap();
    assert!(
        steps.iter().any(|step| step["step"] == "coarsen")
            && steps.iter().all(|step| step["seconds"].is_f64())
    );
    assert!(
        ["← chosen", "stability", "Chose k = 16: "].iter().all(|text| run.stderr.contains(text)),
        "{}",
        run.stderr
    );
}

#[test]
fn the_summary_gives_the_number_of_all_clusters() {
    let folder =
        Folder::with(&[("g", &(TRIANGLES.to_owned() + "p q\n")), ("loops", "a a 5\na b 1\nc c 2\nb d 1\n")]);
    let summary = folder.run("cluster g").stderr;
    assert!(summary.contains("Chose k = 3, with 2 in the largest component"), "{summary}");
    folder.ok("cluster loops --method sign --keep-self-loops --html page.html");
}

#[test]
fn other_tools_labels_are_matched_by_name() {
    let signs = "z,1\ny,1\nx,1\nc,-1\nb,-1\nstranger,1\n";
    let folder =
        Folder::with(&[("g", TRIANGLES), ("signs", signs), ("noise", "a 0\nb 0\nc 0\nx -1\ny -1\nz -1\n")]);
    let metrics = folder.json("metrics g --labels signs --json");
    assert_eq!(metrics["labels"], json!({ "unlabelled_nodes": 1, "unknown_nodes": 1 }));
    assert_eq!(
        (&metrics["clusters"][1]["label"], &metrics["clusters"][1]["nodes"]),
        (&json!("-1"), &json!(2))
    );
    assert_eq!(folder.json("metrics g --labels noise --json")["unassigned"], 3);
}

#[test]
fn threads_and_the_order_of_lines_change_no_byte() {
    let edge = |i: u64| (i * 7919 % 9001, (i * i + i / 5) % 9001);
    let mut lines: Vec<String> = (0..60_000)
        .map(|i| (edge(i), i))
        .filter(|((u, v), i)| u % 3 == v % 3 || i % 4 == 0)
        .map(|((u, v), i)| format!("n{u} n{v} 1.{}\n", i % 7))
        .collect();
    let forward = lines.concat();
    lines.reverse();
    let folder = Folder::with(&[("forward", &forward), ("backward", &lines.concat())]);
    let first = folder.ok("cluster forward -k 3 --threads 1");
    assert!(
        first == folder.ok("cluster backward -k 3 --threads 2")
            && first == folder.ok("cluster forward -k 3 --threads 7")
    );
}

#[test]
fn info_counts_what_was_merged() {
    let info = Folder::with(&[("g", "a b\nb c\nc a\na a\nb a\nx y\n")]).json("info g --json");
    let counts = ["nodes", "edges", "components", "self_loops_dropped", "duplicates_merged"]
        .map(|key| info[key].as_u64().unwrap());
    assert_eq!((counts, &info["weighted"]), ([5, 4, 2, 1, 1], &json!(false)));
}

#[test]
fn the_embedding_has_a_unit_row_for_each_node() {
    let folder = Folder::with_samples();
    folder.ok("cluster lesmis.csv -k 4 --embedding rows.tsv");
    let length =
        |line: &str| line.split('\t').skip(1).map(|entry| entry.parse::<f64>().unwrap().powi(2)).sum::<f64>();
    assert_eq!(
        folder.read("rows.tsv").lines().skip(1).filter(|line| (length(line) - 1.0).abs() < 1e-5).count(),
        77
    );
}

#[test]
fn each_failure_has_its_status_and_cause() {
    let folder =
        Folder::with(&[("g", TRIANGLES), ("bad", "1 2\n2 3\n4\n"), ("empty", ""), ("loops", "1 1\n2 2\n")]);
    folder.fails(
        "cluster bad",
        1,
        "bad:3: expected two nodes separated by blanks, but found one field\n  | 4",
    );
    folder.fails("cluster missing", 1, "missing: ");
    folder.fails("cluster empty", 1, "the file is empty");
    folder.fails("cluster loops", 1, "2 nodes but no edges");
    folder.fails("cluster g -k 7", 1, "7 clusters of the 6 nodes");
    folder.fails("cluster g -k 0", 2, "whole number");
    folder.fails("cluster g -k 3 --method sign", 2, "2 clusters");
    for nonsense in ["--resolution 0", "--resolution -1", "--resolution nan", "--resolution 2 -k 2"] {
        folder.fails(&format!("cluster missing {nonsense}"), 2, "resolution");
    }
    for nonsense in ["--max-size 0", "--max-size -3", "--max-size 2.5", "--max-size 3 -k 2"] {
        folder.fails(&format!("cluster missing {nonsense}"), 2, "size");
    }
    folder.fails("cluster - --truth -", 2, "standard input");
    folder.fails("cluster g --max-seconds 0", 3, "--max-seconds");
}

#[test]
fn the_page_has_the_pictures_that_suit_the_result() {
    let cliques: String = (0..1500).map(|i| format!("{i} {}\n", i / 3 * 3 + (i + 1) % 3)).collect();
    let folder =
        Folder::with(&[("two.txt", crate::TRIANGLES), ("edge.txt", "a b\n"), ("many.txt", &cliques)]);
    for (arguments, pictures) in [
        ("two.txt -k 2", "graph adjacency embedding eigenvalues confidence"),
        ("two.txt -k 6", "graph adjacency embedding eigenvalues confidence"),
        ("two.txt --method sign --no-metrics", "graph adjacency embedding eigenvalues confidence"),
        ("two.txt", "graph adjacency embedding eigenvalues confidence"),
        ("edge.txt", "graph adjacency confidence"),
        ("many.txt -k 500", "graph adjacency confidence"),
    ] {
        let page = folder.ok(&format!("cluster {arguments} -o labels --html -"));
        let found: Vec<_> =
            page.split("<figure id=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
        assert_eq!(found.join(" "), pictures, "{arguments}");
        assert!(!page.contains("NaN") && page.contains("largest 200 of 500") == arguments.contains("many"));
    }
    folder.fails("cluster two.txt --html two.txt", 1, "two.txt");
}

#[cfg(unix)]
#[test]
fn bash_completes_options() {
    let script = Folder::with(&[]).ok("completions bash")
        + "COMP_WORDS=(eigencut cluster --ht); COMP_CWORD=2; _eigencut eigencut --ht cluster; echo $COMPREPLY";
    assert_cmd::Command::new("bash").write_stdin(script).assert().stdout("--html\n");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_it() {
    Folder::with_samples().fails("cluster karate.txt --mpi", 2, "--features mpi");
}
