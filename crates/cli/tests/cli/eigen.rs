//! `eigen`.

use std::f64::consts::TAU;

use serde_json::Value;

use crate::{Folder, assert_near, cycle};

#[test]
fn every_operator_at_its_default_end() {
    let folder = Folder::with(&[("g", &cycle(300))]);
    let cosine = (TAU / 300.0).cos();
    let second = [
        ("adjacency", 2.0 * cosine),
        ("normalized", cosine),
        ("regularized", cosine / 2.0),
        ("laplacian", 2.0 - 2.0 * cosine),
        ("bethe", 2.0 - 2.0 * cosine),
    ];
    for (operator, expected) in second {
        let found = folder.json(&format!("eigen g -k 3 --operator {operator} --json"));
        assert!(
            found["converged"] == true
                && found["products"].as_u64().unwrap() > 0
                && found["residuals"][2].as_f64().unwrap() < 4e-8
        );
        [1, 2].iter().for_each(|&copy| assert_near(&found["values"][copy], expected, 1e-10));
    }
    assert_near(&folder.json("eigen g -k 1 --which smallest --json")["values"][0], -2.0, 1e-10);
}

#[test]
fn vectors_as_text_and_as_npy() {
    let folder = Folder::with(&[("g", "b a\nb c\n")]);
    folder.ok("eigen g -k 2 --vectors v.tsv");
    folder.ok("eigen g -k 2 --vectors v.npy");
    let text: Vec<f64> = folder
        .read("v.tsv")
        .lines()
        .skip(1)
        .flat_map(|line| line.split('\t').skip(1))
        .map(|entry| entry.parse().unwrap())
        .collect();
    let root = 0.5f64.sqrt();
    assert!(
        text.iter()
            .zip([0.5, root, root, 0.0, 0.5, -root])
            .all(|(found, expected)| (found - expected).abs() < 1e-12),
        "{text:?}"
    );
    let binary = std::fs::read(folder.path("v.npy")).unwrap();
    let file = npyz::NpyFile::new(&binary[..]).unwrap();
    assert_eq!((file.shape().to_vec(), file.into_vec::<f64>().unwrap()), (vec![3, 2], text));
}

#[test]
fn a_limit_gives_status_3_and_no_result() {
    let folder = Folder::with(&[("g", &cycle(3000))]);
    for limit in ["--max-iterations 5", "--max-seconds 0"] {
        let run = folder.run(&format!("eigen g -k 3 {limit} --vectors v.tsv"));
        assert!(
            run.status == 3
                && run.stdout.is_empty()
                && run.stderr.contains("residuals are too large")
                && run.stderr.contains("Try"),
            "{}",
            run.stderr
        );
        let run = folder.run(&format!("eigen g -k 3 {limit} --json"));
        assert!(run.status == 3 && serde_json::from_str::<Value>(&run.stdout).unwrap()["converged"] == false);
    }
    assert_eq!(folder.names(), ["g"]);
}

#[test]
fn the_time_limit_ends_a_step_that_cannot_stop() {
    let folder = Folder::with(&[]);
    let mut waiting = folder.command("eigen - -k 1 --max-seconds 0");
    let mut child =
        waiting.stdin(std::process::Stdio::piped()).stderr(std::process::Stdio::null()).spawn().unwrap();
    let _never_written = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn impossible_requests_are_refused() {
    let folder = Folder::with(&[("path", "1 2\n2 3\n3 4\n"), ("large", &cycle(400_000))]);
    folder.fails("eigen path -k 5", 1, "5 eigenvalues were asked for, but a matrix of 4 rows");
    folder.fails("eigen large -k 400000", 1, "GB of memory");
}

#[test]
#[cfg(not(feature = "arpack"))]
fn a_build_without_arpack_says_how_to_get_it() {
    Folder::with(&[]).fails("eigen g -k 2 --solver arpack", 2, "--features arpack");
}

#[test]
#[cfg(feature = "arpack")]
fn arpack_serves_both_commands() {
    let cliques: String =
        (0..400).flat_map(|u| (u / 80 * 80..u).map(move |v| format!("{u} {v}\n"))).collect();
    let folder = Folder::with(&[
        ("ring", &cycle(300)),
        ("cliques", &(cliques + "0 81\n80 161\n160 241\n240 321\n320 1\n")),
    ]);
    assert_near(
        &folder.json("eigen ring -k 5 --solver arpack --json")["values"][4],
        2.0 * (TAU / 150.0).cos(),
        1e-10,
    );
    assert_eq!(folder.ok("cluster cliques --solver arpack"), folder.ok("cluster cliques -k 5"));
}
