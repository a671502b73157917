//! Tests on data that belongs to others, in the folder that `EIGENCUT_DATA` names:
//!
//! - `faa/out.maayan-faa`, from KONECT.
//! - `labelled/NAME/edges.txt.gz` and `truth.tsv`, for the graphs in docs/accuracy.md.
//! - `large/`, with `power.graph` and the real graphs in docs/performance.md.
//! - `formats/`, with files as they are published, and `expected.tsv` with the columns `file flags nodes edges
//!   components`. The flag `refuse` marks a damaged file.

use crate::{Folder, assert_near, repository};

/// The data appears as `data` in the folder.
fn folder() -> Folder {
    let (folder, data) =
        (Folder::with(&[]), std::env::var_os("EIGENCUT_DATA").expect("EIGENCUT_DATA names the data folder"));
    std::os::unix::fs::symlink(repository().join(data), folder.path("data")).unwrap();
    folder
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn faa_matches_numpy_and_networkx() {
    let folder = folder();
    let report = folder.json("cluster data/faa/out.maayan-faa -k 2 --method sign -o labels --report -");
    let table = [
        (&report["graph"], [1226.0, 2408.0, 0.003206711722209275, 0.06750771494491796]),
        (&report["clusters"][0], [706.0, 1312.0, 0.005271934583006851, 0.06904608529697963]),
        (&report["clusters"][1], [520.0, 824.0, 0.006106417667111308, 0.0748724840239436]),
    ];
    for (group, row) in table {
        ["nodes", "edges", "density", "average_clustering"]
            .iter()
            .zip(row)
            .for_each(|(key, value)| assert_near(&group[key], value, 1e-13));
    }
    assert!(
        folder.json("cluster data/faa/out.maayan-faa -k 2 -o labels --report -")["modularity"]
            .as_f64()
            .unwrap()
            > 0.41
    );
    let values = &folder.json("eigen data/faa/out.maayan-faa -k 4 --json")["values"];
    for (index, expected) in
        [9.209273178394, 7.829713811921, 7.339090261632, 6.785090148607].into_iter().enumerate()
    {
        assert_near(&values[index], expected, 1e-11);
    }
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn faa_splits_616_to_610_at_the_bottom_of_its_spectrum() {
    let folder = folder();
    folder.ok("experiment faa data/faa/out.maayan-faa --out out");
    let table = folder.read("out/results.csv");
    for row in ["sign,0,706,1312,", "second-smallest,0,616,", "second-smallest,1,610,"] {
        assert!(table.contains(row), "{table}");
    }
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn k_and_the_groups_of_labelled_graphs() {
    for (name, k, least_ami) in
        [("challenge-5k", 19, 0.999), ("challenge-50k", 44, 0.999), ("dolphins", 2, 0.85)]
    {
        let files = format!("data/labelled/{name}/edges.txt.gz --truth data/labelled/{name}/truth.tsv");
        let report = folder().json(&format!("cluster {files} --no-metrics -o labels --report -"));
        assert!(
            report["k"] == k && report["truth"]["ami"].as_f64().unwrap() > least_ami,
            "{name}: {} {}",
            report["k"],
            report["truth"]
        );
    }
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn football_has_about_its_eleven_conferences() {
    let report = folder().json("cluster data/labelled/football/edges.txt.gz -o labels --report -");
    assert!((10..=12).contains(&report["k"].as_u64().unwrap()), "{}", report["k"]);
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn crowded_spectra_converge() {
    for name in ["power.graph", "copter2.graph"] {
        assert_eq!(
            folder().json(&format!("eigen data/large/{name} -k 20 --operator regularized --json"))["converged"],
            true
        );
    }
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn published_files_have_their_counts_also_after_conversion() {
    let folder = folder();
    let table = folder.read("data/formats/expected.tsv");
    assert!(table.lines().count() > 1);
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let (path, flags) = (format!("data/formats/{}", row[0]), row[1]);
        if !flags.is_empty() {
            folder.fails(&format!("info {path}"), 1, &format!("{path}:"));
        }
        if flags != "refuse" {
            folder.ok(&format!("convert {path} g.ecsr {flags}"));
            for info in
                [folder.json(&format!("info {path} {flags} --json")), folder.json("info g.ecsr --json")]
            {
                assert_eq!(
                    ["nodes", "edges", "components"].map(|key| info[key].to_string()),
                    row[2..5],
                    "{path}"
                );
            }
        }
    }
}

#[cfg(feature = "mpi")]
#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn mpi_on_the_graph_challenge() {
    let folder = folder();
    folder.ok("convert data/labelled/challenge-50k/edges.txt.gz g.txt");
    folder.agrees("g.txt -k 44", &[1, 2, 3, 4]);
}

#[test]
#[ignore = "needs EIGENCUT_DATA"]
fn the_tutorial_prints_what_it_shows() {
    let (folder, tutorial) =
        (folder(), std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap());
    let blocks = |language: &str| {
        String::from_iter(tutorial.split("```").filter_map(|block| block.strip_prefix(language)))
    };
    let setup = r#"set -eo pipefail; exec 2>&1; curl() { cp "data/formats/${2##*/}" .; }; eigencut() { "$BINARY" "$@"; }"#;
    let mut bash = assert_cmd::Command::new("bash");
    bash.args(["-c", &format!("{setup}{}", blocks("sh"))])
        .current_dir(folder.path(""))
        .env("BINARY", env!("CARGO_BIN_EXE_eigencut"));
    let (printed, shown) =
        (String::from_utf8(bash.assert().success().get_output().stdout.clone()).unwrap(), blocks("text"));
    assert!(shown.lines().count() > 5);
    shown.lines().for_each(|line| assert!(printed.contains(line), "{line}\nis not in\n{printed}"));
    assert_eq!(folder.json("info football.gexf --json")["edges"], 613);
    assert_eq!(folder.json("info clusters.gexf --json")["nodes"], 10);
}
