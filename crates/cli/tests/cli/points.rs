//! `--points`.

use crate::Folder;

/// Three interleaved spirals of 100 points each, which thin out toward their ends.
fn spirals() -> String {
    let point = |index: u32| {
        let radius = 1.0 + 0.06 * f64::from(index % 100);
        let angle = radius + f64::from(index / 100) * std::f64::consts::TAU / 3.0;
        format!("{:.4},{:.4}\n", radius * angle.cos(), radius * angle.sin())
    };
    (0..300).map(point).collect()
}

fn labels(table: &str) -> Vec<usize> {
    table.lines().skip(1).map(|row| row.split('\t').nth(1).unwrap().parse().unwrap()).collect()
}

#[test]
fn spirals_are_found_and_their_graph_can_be_saved() {
    let folder = Folder::with(&[("spirals.csv", &spirals())]);
    let table = folder.ok("cluster spirals.csv --points -k 3");
    assert!(labels(&table).into_iter().eq((0..300).map(|point| point / 100)));
    folder.ok("convert spirals.csv graph.ecsr --points");
    assert_eq!(labels(&folder.ok("cluster graph.ecsr -k 3")), labels(&table));
    assert_eq!(
        folder.json("info spirals.csv --points --neighbors 299 --metric cosine --json")["edges"],
        300 * 299 / 2
    );
}

#[test]
fn copies_share_a_cluster_and_count_in_its_size() {
    let last_spiral = String::from_iter(spirals().split_inclusive('\n').skip(200));
    let folder = Folder::with(&[
        ("more.csv", &(spirals() + &last_spiral.repeat(3))),
        ("same.csv", &"1.5,2\n".repeat(30)),
    ]);
    let found = labels(
        &folder
            .ok("cluster more.csv --points -k 3 --levels levels.tsv --html page.html --report report.json"),
    );
    assert_eq!(found, [vec![1; 100], vec![2; 100], vec![0; 400]].concat());
    assert_eq!(folder.read("levels.tsv").lines().count(), 601);
    assert_eq!(labels(&folder.ok("cluster same.csv --points")), [0; 30]);
    let three = folder.feed("cluster - --points", "0.5,0\n0,5\n9,9\n".repeat(50));
    assert_eq!(labels(&three.stdout), [0, 1, 2].repeat(50));
}

#[test]
fn a_sparse_matrix_has_a_point_in_each_row() {
    // Odd and even rows have four columns each, with values around 2 and −2.
    let entry = |at: usize| {
        let (row, value) = (at / 4, [2.0, -2.0][at / 2 % 2] + (at * at % 101) as f64 / 100.0);
        format!("{} {} {value}\n", 1 + row, 1 + 1000 * (row % 2) + at % 4)
    };
    let matrix = String::from_iter((0..240).map(entry));
    let folder = Folder::with(&[(
        "rows.mtx",
        &format!("%%MatrixMarket matrix coordinate real general\n60 1000000 240\n{matrix}"),
    )]);
    let table = folder.ok("cluster rows.mtx --points -k 2");
    assert_eq!(labels(&table), [0, 1].repeat(30));
    assert!(table.contains("\n60\t"));
    folder.fails("cluster rows.mtx --points --columns 1,2", 1, "leave out --columns");
}

#[test]
fn misuse_is_named() {
    let folder = Folder::with(&[("spirals.csv", &spirals()), ("graph.gml", "graph [ node [ id 1 ] ]")]);
    folder.fails("cluster spirals.csv", 1, "--points");
    folder.fails("cluster graph.gml --points", 1, "leave out --points");
    for options in ["--neighbors 5", "--metric cosine", "--points --bipartite"] {
        folder.fails(&format!("cluster spirals.csv {options}"), 2, "--points");
    }
    folder.fails("cluster spirals.csv --points --neighbors 0", 2, "--neighbors");
}
