//! Tables that are matrices with names.

use eigencut_io::read::ReadOptions;

use crate::{assert_reads, assert_refused, read_with, spell};

#[test]
fn names_on_both_sides_make_a_matrix() {
    for text in [
        ",a,b,c,d\na,0,2,0,0\nb,2,0,1.5,0\nc,0,1.5,0,0\nd,0,0,0,0\n",
        "name;a;b;c;d\na;1;2;;\nb;2;1;1,5;\nc;;1,5;1;\nd;;;;1\n",
        "\"a\" \"b\" \"c\" \"d\"\n\"a\" 0 2 0 0\n\"b\" 2 0 1.5 0\n\"c\" 0 1.5 0 0\n\"d\" NA 0 0 0\n",
        "\td\tc\tb\ta\nb\t0\t1.5\t0\t2\na\t0\t0\t2\t0\nd\t0\t0\t0\t0\nc\t0\t0\t1.5\t0\n",
        ",a,b,c,d,All\na,,2,,,2\nb,2,,1.5,,1.75\nc,,1.5,,,1.5\nd,,,,,\nAll,2,1.75,1.5,,1.75\n",
        "from,b,c,d\na,2,0,0\nb,0,1.5,0\nc,0,0,0\n",
        "Ties\n,a,b,c,d,All\na,0,2,0,0,2\nb,2,0,1.5,0,3.5\nc,0,1.5,0,0,1.5\nd,0,0,0,0,0\nAll,2,3.5,1.5,0,7\n",
    ] {
        assert_reads("m.csv", text, "a-b:2 b-c:1.5 d");
    }
    assert_reads("m.csv", ",0,1,2,3\n0,0,1,0,0\n1,1,0,1,0\n2,0,1,0,1\n3,0,0,1,0\n", "0-1 1-2 2-3");
    assert_reads(
        "m.csv",
        ",New.York,Rome,X1st\nNew York,1,2,0\nRome,2,1,3\n1st,0,3,1\n",
        "1st-Rome:3 New York-Rome:2",
    );
    assert_reads(
        "m.csv",
        ",a,b,Total\na,1,0,0.5\nb,0,1,0.25\nTotal,0.5,0.25,1\n",
        "Total-a:0.5 Total-b:0.25",
    );
    assert_reads("sizes.csv", "source,target,0\na,b,2\nb,c,3\n", "a-b:2 b-c:3");
    assert_reads("edges.csv", ",0,1,2\n0,7,8,2\n1,8,9,3\n2,9,7,4\n", "7-8:2 7-9:4 8-9:3");
}

#[test]
fn options_say_what_kind_of_graph_it_is() {
    let read = |text: &str, options: ReadOptions| read_with("m.csv", text, &options).unwrap();
    let (signs, counts) =
        (",a,b,c\na,1,−0.5,0\nb,-0.5,1,0.25\nc,0,0.25,1\n", "user,x,y,z\nann,2,0,1\nbo,0,3,0\n");
    assert_refused("m.csv", signs, "between `a` and `b` is negative; --signed");
    let graph = read(signs, ReadOptions { signed: true, ..Default::default() }).graph;
    let layers = graph.layers();
    assert_eq!([layers[0].degree(1), layers[1].degree(1)], [0.25, 0.5]);
    let years = read(
        "user,2019,2020,2021\n7,2,0,1\n8,0,3,0\n",
        ReadOptions { bipartite: Some(true), ..Default::default() },
    );
    assert_eq!(spell(&years), "L7-R2019:2 L7-R2021:1 L8-R2020:3");
    assert_refused("m.csv", counts, "--points for a table of points, --bipartite");
    assert_eq!(
        spell(&read(counts, ReadOptions { bipartite: Some(true), ..Default::default() })),
        "Lann-Rx:2 Lann-Rz:1 Lbo-Ry:3"
    );
}

#[test]
fn flaws_and_distances_are_refused() {
    assert_refused("m.csv", ",a,b,c\na,0,1,0\nb,1,0,x\nc,0,1,0\n", ":3: column 4 (`c`): `x` is not a number");
    assert_refused("m.csv", ",a,b,c\na,0,1,0\nb,1,0,1\na,0,1,0\n", ":4: the name `a` is given twice");
    let matrix = |entry: fn(f64) -> f64| {
        let cells = |u: i32| {
            String::from_iter(
                (0..20).map(|v| format!(",{}", if u == v { 0.0 } else { entry(f64::from(u - v).abs()) })),
            )
        };
        String::from_iter(
            (0..20).map(|v| format!(",n{v}")).chain((0..20).map(|u| format!("\nn{u}{}", cells(u)))),
        )
    };
    assert_refused("m.csv", matrix(|distance| distance), "look like distances");
    for similarity in [|distance: f64| (-distance / 50.0).exp(), |distance| 1.0 / distance, |_| 1.0] {
        assert_eq!(
            read_with("m.csv", matrix(similarity), &Default::default()).unwrap().graph.edge_count(),
            190
        );
    }
}
