//! Two-mode, directed and signed graphs.

use crate::Folder;

const CYCLE: &str = "--nodes 3000 --rates 0.002,0.02,0.002,0.002/0.002,0.002,0.02,0.002/0.002,0.002,0.002,0.02/0.02,0.002,0.002,0.002";
const RANKS: &str = "--nodes 1500 --rates 0.02,0.04,0.04/0.001,0.02,0.04/0.001,0.001,0.02";

#[test]
fn planted_groups_and_their_number_are_found() {
    let folder = Folder::with(&[]);
    for (kind, model, k, ari) in [
        ("directed", CYCLE, 4, 0.99),
        ("directed", RANKS, 3, 0.99),
        ("directed", "--nodes 5000 --blocks 20 --degree-in 10 --degree-out 4", 20, 0.99),
        ("directed", "--nodes 3000 --rates 0.002,0.005,0.002/0.002,0.002,0.005/0.005,0.002,0.002", 3, 0.5),
        ("signed", "--nodes 3000 --blocks 6 --degree-in 6 --degree-out 30 --flips 0.05", 6, 0.98),
        ("signed", "--sizes 500,2500 -p 0.006 -q 0.006 --flips 0.1", 2, 0.98),
        ("signed", "--nodes 5000 --degree-in 5 --degree-out 5 --flips 0.28", 2, 0.35),
        ("bipartite", "--nodes 2000 --blocks 5 --degree-in 12 --degree-out 4", 5, 0.98),
        ("bipartite", "--nodes 10000 --columns 500 --blocks 4 --degree-in 4.2 --degree-out 1.8", 4, 0.7),
    ] {
        folder.ok(&format!("generate sbm {model} --{kind} -o g.txt --truth t.tsv"));
        for given in [format!("-k {k}"), String::new()] {
            let report =
                folder.json(&format!("cluster g.txt --{kind} {given} --truth t.tsv -o l.tsv --report -"));
            let number = |value: &serde_json::Value| value.as_f64().unwrap();
            let right = 1.0 - number(&report["truth"]["misclassified"]) / number(&report["truth"]["nodes"]);
            assert!(
                report["k"] == k && number(&report["truth"]["ari"]) > ari,
                "{model} {given}: {} {}",
                report["k"],
                report["truth"]
            );
            assert!((number(&report["mean_confidence"]) - right).abs() < 0.04, "{model} {given}");
        }
        assert_eq!(
            folder.ok(&format!("cluster g.txt --{kind} --threads 3")),
            folder.read("l.tsv"),
            "{model}"
        );
    }
}

#[test]
fn noise_is_one_cluster() {
    let folder = Folder::with(&[]);
    for (kind, model) in [("directed", ""), ("signed", "--flips 0.5"), ("bipartite", "--columns 100")] {
        folder.ok(&format!(
            "generate sbm --nodes 3000 --blocks 1 --degree-in 9 --degree-out 0 {model} --{kind} -o g.txt"
        ));
        assert_eq!(folder.json(&format!("cluster g.txt --{kind} -o l.tsv --report -"))["k"], 1, "{kind}");
        let forced = folder.run(&format!("cluster g.txt --{kind} -k 2"));
        assert!(forced.stderr.contains("no better than a random"), "{kind}: {}", forced.stderr);
    }
}

#[test]
fn each_format_keeps_the_kind() {
    let folder = Folder::with(&[
        ("directed.txt", "1 2 2\n2 1 0.5\n3 2 1\n"),
        ("signed.txt", "1 2 1\n1 3 -1\n2 3 -1\n"),
    ]);
    for (kind, format) in ["directed", "signed"]
        .into_iter()
        .flat_map(|kind| ["ecsr", "csv", "mtx", "graphml"].map(|format| (kind, format)))
    {
        folder.ok(&format!("convert {kind}.txt g.{format} --{kind}"));
        assert_eq!(
            folder.ok(&format!("convert g.{format} - --{kind}")),
            folder.read(&format!("{kind}.txt")),
            "{format}"
        );
    }
    assert_eq!(folder.json("info g.ecsr --json")["kind"], "signed");
    folder.fails("info g.ecsr --directed", 1, "stored as signed");
    folder.fails("convert g.ecsr g.graph", 1, "METIS cannot hold a signed");
    for format in ["txt", "ecsr"] {
        folder.ok(&format!("generate sbm --nodes 12 --columns 15 -p 0.9 -q 0.4 --bipartite -o two.{format}"));
    }
    assert_eq!(folder.ok("convert two.ecsr -"), folder.ok("convert two.txt - --bipartite"));
}

#[test]
fn as_many_rows_as_columns_stay_apart_in_every_format() {
    let folder = Folder::with(&[
        ("ratings.csv", "user,movie\n1,1\n1,2\n2,1\n"),
        ("all.tsv", "L1 0\nL2 0\nR1 0\nR2 0\n"),
    ]);
    let plain = ["mtx", "ecsr", "txt", "csv", "graphml", "gexf"].map(|format| (format, ""));
    for (format, option) in plain.into_iter().chain([("mtx", "--bipartite"), ("ecsr", "--bipartite")]) {
        for command in ["convert ratings.csv", "extract ratings.csv --labels all.tsv --clusters 0 -o"] {
            folder.ok(&format!("{command} g.{format} {option}"));
            let info = folder.json(&format!("info g.{format} --json {option}"));
            assert_eq!([&info["nodes"], &info["edges"]], [4, 3], "{command} g.{format} {option}");
        }
    }
}

#[test]
fn the_options_are_named_where_they_are_needed() {
    let folder = Folder::with(&[
        ("arcs.net", "*Vertices 3\n*Arcs\n1 2\n2 3\n3 1\n"),
        ("both.net", "*Vertices 3\n*Arcs\n1 2\n2 1\n*Edges\n2 3\n"),
        ("trust.csv", "source,target,feeling\na,b,3\nb,c,-2\n"),
        ("negative.txt", "a b 1\nb c -1\n"),
    ]);
    assert!(
        folder.ok("info arcs.net").contains("--directed")
            && !folder.ok("info both.net").contains("--directed")
    );
    assert_eq!(folder.ok("convert both.net - --directed"), "1 2\n2 1\n2 3\n3 2\n");
    assert_eq!(folder.ok("convert trust.csv - --signed --unweighted"), "a b 1\nb c -1\n");
    folder.fails("info negative.txt", 1, "--signed");
    for options in
        ["--directed --signed", "--signed --bipartite", "--directed --points", "--directed --symmetrize sum"]
    {
        folder.fails(&format!("cluster arcs.net {options}"), 2, "cannot be used with");
    }
    folder.fails("cluster arcs.net --directed --method bethe", 2, "`auto`");
}

#[test]
fn small_and_odd_graphs() {
    let camps = "a b 1\nb c 1\na c 1\nx y 1\ny z 1\nx z 1\na x -1\nb y -1\nc z -1\na y -1\n";
    let folder = Folder::with(&[
        ("camps.txt", camps),
        ("enemies.txt", "a x -1\na y -1\nb x -1\nb y -1\n"),
        ("pair.txt", "a b\n"),
    ]);
    let labels = |arguments: &str| {
        String::from_iter(folder.ok(arguments).lines().skip(1).flat_map(|row| row.split('\t').nth(1)))
    };
    for options in ["", "-k 2", "--method sign", "-k 2 --method normalized", "--max-size 3", "--html r.html"]
    {
        assert_eq!(labels(&format!("cluster camps.txt --signed {options}")), "000111", "{options}");
    }
    assert!(folder.read("r.html").contains("<td>0</td><td>3</td><td>-4</td>"));
    assert_eq!(labels("cluster enemies.txt --signed -k 2"), "0011");
    let beside = folder.feed("cluster - --signed", camps.to_owned() + "p q -1\n").stdout;
    assert!(beside.contains("p\t2") && beside.contains("q\t3"), "{beside}");
    for kind in ["directed", "signed", "bipartite"] {
        assert_eq!(
            [
                labels(&format!("cluster pair.txt --{kind}")),
                labels(&format!("cluster pair.txt --{kind} -k 2"))
            ],
            ["00", "01"]
        );
    }
}

#[test]
fn the_southern_women_form_their_two_circles() {
    let text = std::fs::read_to_string(crate::repository().join("datasets/southern-women.csv")).unwrap();
    let folder =
        Folder::with(&[("women.csv", &text), ("unknown.csv", &text.replace("person,event", "woman,party"))]);
    let labels = folder.ok("cluster women.csv --bipartite");
    let label = |name: &str| labels.split_once(name).unwrap().1.split('\t').nth(1).unwrap().to_owned();
    assert_eq!([label("Evelyn"), label("Nora")], [label("RE3"), label("RE12")]);
    assert_ne!(label("Evelyn"), label("Nora"));
    folder.fails("cluster unknown.csv --bipartite", 1, "--header");
}
