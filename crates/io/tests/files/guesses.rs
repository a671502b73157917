//! Tables whose columns or first row could be taken for something else.

use eigencut_io::Format;
use eigencut_io::read::ReadOptions;

use crate::{assert_reads, read_with, spell};

/// A line for each edge of a graph on `nodes` nodes, from the row's number and the edge's ends. It is sorted.
fn rows_of(nodes: usize, row: impl Fn(usize, usize, usize) -> String) -> String {
    let edges = (0..nodes).flat_map(|u| [1, 7, 11, 5].map(|step| [u, (u * step + step * step) % nodes]));
    edges.filter(|[u, v]| u != v).enumerate().map(|(index, [u, v])| row(index, u, v) + "\n").collect()
}

pub fn rows(row: impl Fn(usize, usize, usize) -> String) -> String {
    rows_of(41, row)
}

/// The options in a message's words.
fn pasted(advice: &str) -> ReadOptions {
    let (none, (flag, value)) = (ReadOptions::default(), advice.split_once(' ').unwrap_or((advice, "")));
    match flag {
        "--columns" => ReadOptions { columns: value.split(',').map(String::from).collect(), ..none },
        "--header" => ReadOptions { header: Some(true), ..none },
        "--unweighted" => ReadOptions { unweighted: true, ..none },
        "--no-comments" => ReadOptions { no_comments: true, ..none },
        "--bipartite" => ReadOptions { bipartite: Some(true), ..none },
        "--format" => ReadOptions { format: Some(Format::AdjacencyList), ..none },
        _ => panic!("{advice}"),
    }
}

/// The text is refused with its rows and with this advice, which gives the same graph as `clean`.
#[track_caller]
fn assert_asks(text: &str, advice: &str, clean: &str) {
    let message =
        read_with("g", text, &ReadOptions::default()).map(|loaded| loaded.reading).unwrap_err().message;
    assert!(message.contains(advice) && message.contains('│'), "{message}");
    let expected = read_with("g", clean, &ReadOptions::default()).unwrap();
    assert!(spell(&read_with("g", text, &pasted(advice)).unwrap()) == spell(&expected), "{advice}");
}

#[test]
fn row_numbers_and_times_are_no_nodes() {
    for nodes in [41, 20_011] {
        let rows = |row: fn(usize, usize, usize) -> String| rows_of(nodes, row);
        let clean = rows(|_, u, v| format!("{u} {v}"));
        assert_asks(&rows(|row, u, v| format!("{row},{u},{v}")), "--columns 2,3", &clean);
        assert_asks(
            &rows(|row, u, v| format!("{} {u} {v}", 1_700_000_000 + row / 3 * 20)),
            "--columns 2,3",
            &clean,
        );
        assert_asks(
            &rows(|row, u, v| format!("{} {u} {v}", 1_000_000 + row / 2 * 20)),
            "--columns 2,3",
            &clean,
        );
        let named = rows(|_, u, v| format!("p{u} p{v}"));
        let payments = rows(|row, u, v| format!("2024-01-{:02},p{u},p{v},3", 1 + row % 28));
        assert_asks(&format!("wann,wer,wem,summe\n{payments}"), "--columns 2,3", &named);
    }
    assert_asks("20 501 502\n20 503 504\n40 501 503\n", "--columns 2,3", "501 502\n503 504\n501 503");
    assert_asks("1 pp 2\n2 pp 3\n3 pp 4\n", "--columns 1,3", "1 2\n2 3\n3 4");
    let pixels = "chrom1,start1,chrom2,start2\nc1,0,c1,100\nc1,100,c1,200\nc1,0,c2,0\n";
    assert!(read_with("g", pixels, &ReadOptions::default()).unwrap_err().message.contains("several columns"));
}

#[test]
fn years_and_dates_are_no_weights() {
    let clean = rows(|_, u, v| format!("{u} {v}"));
    for first in [1990, 202_401, 20_240_101, 1_700_000_000_000_usize] {
        assert_asks(&rows(|row, u, v| format!("{u} {v} {}", first + row % 12)), "--unweighted", &clean);
    }
}

#[test]
fn a_first_row_unlike_the_rest_is_not_guessed_at() {
    let (numbers, words) = (rows(|_, u, v| format!("{u} {v}")), rows(|_, u, v| format!("p{u},p{v}")));
    let letters = words
        .replace(|digit: char| digit.is_ascii_digit() && digit < '5', "x")
        .replace(char::is_numeric, "y")
        + "pxx,px\n";
    for (first, rest) in [
        (format!("41 {}", numbers.lines().count()), &numbers),
        ("0,1".into(), &words),
        ("wer,wen".into(), &words),
        ("wer,wen".into(), &letters),
    ] {
        assert_asks(&format!("{first}\n{rest}"), "--header", rest);
    }
    assert_asks("3 2\n1 2 5\n2 3 6\n", "--header", "1 2 5\n2 3 6");
    assert_asks("3,3,2\n1,2\n2,3\n", "--header", "1 2\n2 3");
    assert_eq!(spell(&read_with("g", "3\n1 2\n2 3\n", &pasted("--header")).unwrap()), "1-2 2-3");
}

#[test]
fn rows_are_not_lost_as_comments() {
    assert_asks("source,target\n#a,b\nb,c\n", "--no-comments", "\"#a\",b\nb,c");
    assert_asks("#a b\n#c b\nb d\n", "--no-comments", "\"#a\" b\n\"#c\" b\nb d");
    assert_reads("g", "1 2\n#2 3\n#3 4\n", "1-2");
    assert_reads("g", "source,target\n# a remark\na,b\n", "a-b");
}

#[test]
fn lists_of_neighbours_are_no_weights() {
    assert_asks("0 1 2 3\n1 2 3\n2 3\n3\n", "--format adjlist", "0 1\n0 2\n0 3\n1 2\n1 3\n2 3");
    for (nodes, steps) in [(20, &[1, 2][..]), (20, &[1, 2, 3, 4]), (9001, &[1, 70, 500])] {
        let neighbors = |u: usize| steps.iter().map(move |step| (u + step) % nodes);
        let table: String = (0..nodes)
            .map(|u| format!("{u}{}\n", String::from_iter(neighbors(u).map(|v| format!(" {v}")))))
            .collect();
        let clean: String =
            (0..nodes).flat_map(|u| neighbors(u).map(move |v| format!("{u} {v}\n"))).collect();
        assert_asks(&table, "--format adjlist", &clean);
    }
}

#[test]
fn two_kinds_of_node_stay_apart() {
    assert_reads(
        "g",
        "userId,movieId,rating,timestamp\n1,1,4.0,960000001\n2,1,5,960000002\n",
        "L1-R1:4 L2-R1:5",
    );
    assert_reads("g", "author_id\tpaper_id\n1\t2\n2\t3\n", "L1-R2 L2-R3");
    assert_reads("g", "timestamp,rating,movieId,userId\n960000001,4,1,1\n", "L1-R1:4");
    assert_reads("g", "date,payer,payee,amount\n2024-01-01,a,b,3\n", "a-b:3");
    assert_reads("g", "author,keyword\nann,rust\nrust,graphs\n", "Lann-Rrust Lrust-Rgraphs");
    assert_reads("g", "user,item\n1,7\n2,7\n", "1-7 2-7");
    for header in
        ["user_id,friend_id", "employee,manager", "citing_paper,cited_paper", "paper,reference", "wer,wen"]
    {
        assert_reads("g", format!("{header}\n1,2\n2,3\n"), "1-2 2-3");
    }
    assert_asks("kunde,ware\n1,1\n1,2\n", "--bipartite", "L1 R1\nL1 R2");
    let one_mode = ReadOptions { bipartite: Some(false), ..Default::default() };
    assert_eq!(spell(&read_with("g", "user,movie\n1,2\n2,3\n", &one_mode).unwrap()), "1-2 2-3");
    let matrix = "%%MatrixMarket matrix coordinate real general\n2 3 1\n2 2 0.5\n";
    assert_eq!(spell(&read_with("g", matrix, &pasted("--bipartite")).unwrap()), "L1 L2-R2:0.5 R1 R3");
}

#[test]
fn ordinary_files_need_no_option() {
    type Shape = fn(usize) -> [usize; 2];
    let shapes: [Shape; 6] = [
        |i| [0, i],
        |i| [i, 0],
        |i| [i, i / 2],
        |i| [i, i + 1],
        |i| [2 * i, 2 * i + 1],
        |i| [i, 1_000_000 + i % 7],
    ];
    let weights: [fn(usize) -> String; 4] = [
        |_| String::new(),
        |i| format!(" {}", 1 + i * i % 5),
        |i| format!(" {}", 1 + i * 37 % 97),
        |i| format!(" {i}.5"),
    ];
    for (shape, weight) in shapes.iter().flat_map(|shape| weights.iter().map(move |weight| (shape, weight))) {
        for (edges, prefix, separator) in
            [(3, "", " "), (5, "n", ","), (12, "", ","), (30, "", "\t"), (30, "n", " "), (3000, "", " ")]
        {
            let line = |i: usize| format!("{prefix}{} {prefix}{}{}\n", shape(i)[0], shape(i)[1], weight(i));
            let text = String::from_iter((1..=edges).map(line)).replace(' ', separator);
            let found =
                read_with("g", &text, &ReadOptions::default()).map(|loaded| loaded.graph.edge_count());
            assert_eq!(found.map_err(|error| error.message), Ok(edges));
        }
    }
    // In the first rows of a sorted file, the weights share more with the sources than the targets do.
    for most in [9, 300, 20_000] {
        let text = rows_of(20_011, |row, u, v| format!("{u} {v} {}", 1 + row * 7919 % most));
        assert!(read_with("g", text, &ReadOptions::default()).unwrap().graph.weights().is_some());
    }
}
