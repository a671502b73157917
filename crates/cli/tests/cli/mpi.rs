//! Several ranks on the loopback interface, against one process.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Folder, TRIANGLES, assert_near};

impl Folder {
    fn mpirun(&self, ranks: usize, arguments: &str) -> Command {
        let mut command = Command::new("mpirun");
        if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
            command.arg("--allow-run-as-root");
        }
        let loopback =
            "--oversubscribe --bind-to none --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader";
        command.args(loopback.split(' ')).args([
            "--mca",
            "odls_base_sigkill_timeout",
            "0",
            "--timeout",
            "200",
        ]);
        command.args(["-np", &ranks.to_string(), env!("CARGO_BIN_EXE_eigencut")]).args(arguments.split(' '));
        command.arg("--mpi").current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub fn on_ranks(&self, ranks: usize, arguments: &str) -> Value {
        let output = self.mpirun(ranks, arguments).output().unwrap();
        assert!(output.status.success(), "{ranks}: {arguments}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    fn fails_on_ranks(&self, ranks: usize, arguments: &str, status: i32, cause: &str) {
        let (before, output) = (self.names(), self.mpirun(ranks, arguments).output().unwrap());
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {stderr}");
        assert!(stderr.contains(cause) && stderr.matches("error: ").count() == 1, "{arguments}: {stderr}");
        assert_eq!(self.names(), before);
    }

    /// Each number of ranks finds what one process does.
    #[track_caller]
    pub fn agrees(&self, arguments: &str, ranks: &[usize]) {
        let alone = self.json(&format!("cluster {arguments} -o alone.tsv --report -"));
        for &ranks in ranks {
            let shared = self
                .on_ranks(ranks, &format!("cluster {arguments} --truth alone.tsv -o shared.tsv --report -"));
            assert!(
                shared["truth"]["ari"].as_f64().unwrap() > 0.999,
                "{ranks}: {arguments}: {}",
                shared["truth"]
            );
            for key in ["input", "k", "unassigned", "notices", "choice"] {
                assert_eq!(shared[key], alone[key], "{ranks}: {arguments}");
            }
            // Where confidence comes from replicates, rounding can break their ties differently.
            assert_near(&shared["mean_confidence"], alone["mean_confidence"].as_f64().unwrap(), 5e-3);
            assert_all_near(&shared["eigenvalues"], &alone["eigenvalues"], 1e-3);

            // The metrics are those that one process gives for these labels.
            let graph = arguments.split(' ').next().unwrap();
            let exact = self.json(&format!("metrics {graph} --labels shared.tsv --json"));
            assert_near(&shared["modularity"], exact["modularity"].as_f64().unwrap(), 1e-12);
            let groups = |report: &Value| {
                [report["clusters"].as_array().unwrap(), &[report["graph"].clone()][..]].concat()
            };
            for (found, exact) in groups(&shared).iter().zip(groups(&exact)) {
                for key in ["nodes", "edges", "density", "conductance"]
                    .into_iter()
                    .filter(|key| !exact[key].is_null())
                {
                    assert_near(&found[key], exact[key].as_f64().unwrap(), 1e-12);
                }
                let error = found["average_clustering_error"].as_f64().unwrap();
                assert_near(
                    &found["average_clustering"],
                    exact["average_clustering"].as_f64().unwrap(),
                    5.0 * error,
                );
                assert!(error < 0.01);
            }
        }
    }
}

#[track_caller]
fn assert_all_near(found: &Value, expected: &Value, tolerance: f64) {
    let (found, expected) = (found.as_array().unwrap(), expected.as_array().unwrap());
    assert_eq!(found.len(), expected.len());
    found
        .iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_near(found, expected.as_f64().unwrap(), tolerance));
}

fn planted(model: &str) -> Vec<[u64; 2]> {
    let edges = Folder::with(&[]).ok(&format!("generate sbm {model}"));
    let ends: Vec<u64> = edges.split_whitespace().map(|id| id.parse().unwrap()).collect();
    ends.as_chunks().0.to_vec()
}

#[test]
fn mpi_large_graphs_are_sketched_alike_from_text_and_binary() {
    // Its parts take several rounds of each collective.
    let folder = Folder::with(&[]);
    folder.ok("generate sbm --nodes 1e5 --blocks 16 --degree-in 14 --degree-out 6 -o g.txt");
    folder.ok("convert g.txt g.ecsr");
    folder.agrees("g.txt -k 16", &[1, 2, 3]);
    folder.agrees("g.ecsr -k 16", &[4]);
}

#[test]
fn mpi_merging_gives_the_same_levels() {
    let mesh = (0..10_000).flat_map(|i| [1, 100].map(|step| format!("{i} {}\n", i + step)));
    let folder = Folder::with(&[("g.txt", &mesh.collect::<String>())]);
    for (options, ranks) in [("--levels levels.tsv", 3), ("-k 400", 2), ("--resolution 3 --max-size 90", 4)] {
        folder.agrees(&format!("g.txt {options}"), &[ranks]);
    }
}

#[test]
fn mpi_weights_repeats_and_loops() {
    // Repeats and reversals lie far from their originals, in another rank's bytes.
    let edges =
        planted("--nodes 1500 --blocks 3 --degree-in 12 --degree-out 4 --power-law 2.5 --degree-range 8");
    let again = edges.iter().step_by(3).flat_map(|&[u, v]| [[u, v], [v, u], [u, u]]);
    let rows = edges.iter().copied().chain(again).zip(1u32..).map(|([u, v], row)| {
        format!("{u},{v},{}\r\n", if row % 997 == 0 { 500.0 } else { f64::from(1 + row % 4) / 4.0 })
    });
    let folder = Folder::with(&[(
        "g.csv",
        &("\u{feff}\"from\",\"to\",\"weight\"\r\n".to_owned() + &rows.collect::<String>()),
    )]);
    folder.agrees("g.csv -k 3", &[2, 3]);
    folder.ok("convert g.csv g.ecsr --keep-self-loops");
    folder.agrees("g.ecsr --method bethe", &[4]);
    folder.agrees("g.ecsr -k 3 --method normalized --keep-self-loops", &[3]);

    for operator in ["laplacian", "regularized"] {
        let eigen = format!("eigen g.csv -k 5 --operator {operator} --json --vectors");
        let (alone, shared) =
            (folder.json(&format!("{eigen} a.tsv")), folder.on_ranks(3, &format!("{eigen} b.tsv")));
        assert_all_near(&shared["values"], &alone["values"], 1e-9);
        let entries = |name| {
            folder.read(name).split_whitespace().filter_map(|entry| entry.parse::<f64>().ok()).collect()
        };
        assert_all_near(&entries("b.tsv"), &entries("a.tsv"), 1e-4);
    }
}

#[test]
fn mpi_components_and_every_kind_of_id() {
    let blocks = planted("--nodes 400 --blocks 2 -p 0.1 -q 0.005").into_iter();
    let path = (0..90).map(|i| [1000 + i * 37 % 91, 1000 + (i + 1) * 37 % 91]);
    let edges: Vec<_> = blocks.chain(path).chain([[2000, 2001]]).collect();
    let text = |id: fn(u64) -> String| {
        edges.iter().map(|&[u, v]| format!("{} {}\n", id(u), id(v))).collect::<String>()
    };
    let folder = Folder::with(&[
        ("gaps.txt", &text(|id| id.to_string())),
        ("sparse.txt", &text(|id| (id * 2_000_003).to_string())),
        ("long.txt", &(text(|id| (id << if id > 1000 { 40 } else { 0 }).to_string()) + "# the end\n")),
        ("words.txt", &text(|id| format!("n{id}"))),
    ]);
    for (name, ranks) in [("gaps", 2), ("sparse", 3), ("long", 4), ("words", 3)] {
        folder.agrees(&format!("{name}.txt -k 3"), &[ranks]);
    }
    folder.on_ranks(3, "cluster gaps.txt -k 3 -o labels --embedding shared.npy --report -");
    folder.ok("cluster gaps.txt -k 3 --embedding alone.npy");
    assert_eq!(
        folder.path("shared.npy").metadata().unwrap().len(),
        folder.path("alone.npy").metadata().unwrap().len()
    );
}

#[test]
fn mpi_hubs_with_neighbouring_ids_are_spread_over_the_ranks() {
    // Users 100 and up follow three of the hubs below 100. The bytes that rank 0 receives show what it owns.
    let edges =
        (100..60_000).flat_map(|user| [7, 31, 77].map(|step| format!("{user} {}\n", user / step % 100)));
    let folder = Folder::with(&[("g.txt", &edges.collect::<String>())]);
    let received = |graph| {
        let report = folder.on_ranks(4, &format!("cluster {graph} -k 1 --no-metrics -o labels --report -"));
        report["bytes_received"].as_f64().unwrap()
    };
    folder.ok("convert g.txt g.ecsr");
    // A quarter of the arcs at 6 bytes each, at most, and the counts that place the cuts.
    assert!(received("g.txt") - received("g.ecsr") < 360_000.0 / 4.0 * 6.0 + 3.0 * 8.0 * 32_768.0);
    folder.agrees("g.txt -k 1", &[4]);
}

#[test]
fn mpi_more_ranks_than_nodes() {
    let folder = Folder::with(&[("edge.txt", "1 2"), ("g.txt", TRIANGLES)]);
    folder.ok("convert edge.txt edge.ecsr");
    folder.agrees("g.txt -k 2", &[7]);
    folder.agrees("edge.ecsr -k 2", &[3]);
    assert_all_near(&folder.on_ranks(4, "eigen edge.txt -k 2 --json")["values"], &[1.0, -1.0].into(), 1e-12);
}

#[test]
fn mpi_failures_give_one_message() {
    let good = crate::cycle(3000);
    let folder = Folder::with(&[
        ("g.txt", &good),
        ("bad.txt", &format!("{good}7\n{good}8\n")),
        ("g.mtx", "%%MatrixMarket"),
    ]);
    folder.ok("convert g.txt g.txt.gz");
    folder.ok("convert g.txt g.ecsr");
    let mut bytes = std::fs::read(folder.path("g.ecsr")).unwrap();
    *bytes.iter_mut().nth_back(20).unwrap() ^= 1;
    std::fs::write(folder.path("g.ecsr"), bytes).unwrap();
    for (arguments, status, cause) in [
        ("bad.txt -o out", 1, "bad.txt:3001: "),
        ("g.ecsr -o out", 1, "checksum"),
        ("g.txt -o absent/out", 1, "absent/out"),
        ("g.txt --truth absent -o out", 1, "absent"),
        ("g.txt.gz", 1, "a file in gz"),
        ("g.mtx", 1, "MatrixMarket"),
        ("-", 1, "pipe"),
        ("g.txt --method sign", 2, "--method sign"),
        ("g.txt --html out", 2, "--html"),
        ("g.txt -o out.graphml", 2, "GraphML"),
        ("g.txt --solver arpack", 2, "--solver arpack"),
        ("g.txt --max-iterations 3 -o out", 3, "iteration limit"),
    ] {
        folder.fails_on_ranks(3, &format!("cluster {arguments} -k 2"), status, cause);
    }
}

#[test]
fn mpi_a_killed_rank_ends_the_job() {
    // So long a cycle would take hours.
    let folder = Folder::with(&[("g.txt", &crate::cycle(300_000))]);
    let mut job =
        folder.mpirun(3, "eigen g.txt -k 2 --vectors out.tsv").stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(job.stderr.take().unwrap()).lines().map(Result::unwrap);
    let stages: Vec<String> = lines.by_ref().take_while(|line| line != "solving").collect();
    assert_eq!(stages, ["reading", "building the graph"], "one rank shows the progress");
    assert!(
        Command::new("pkill").args(["-KILL", "-n", "-P", &job.id().to_string()]).status().unwrap().success()
    );
    lines.for_each(drop);
    assert_eq!((job.wait().unwrap().code(), folder.names()), (Some(128 + 9), vec!["g.txt".into()]));
}

#[test]
fn mpi_takes_two_modes_and_refuses_layers() {
    let folder = Folder::with(&[]);
    folder.ok("generate sbm --nodes 6000 --columns 900 --blocks 4 --degree-in 9 --degree-out 2 --bipartite -o g.ecsr");
    folder.agrees("g.ecsr", &[3]);
    folder.agrees("g.ecsr -k 4 --method normalized", &[2]);
    folder.fails_on_ranks(2, "cluster g.ecsr --directed", 2, "--directed does not work with --mpi");
}
