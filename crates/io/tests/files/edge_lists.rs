//! Edge lists as people have them.

use std::io::Read;

use eigencut_io::read::{Decimal, MAX_LINE, ReadOptions, read_graph_from};

use crate::{assert_reads, assert_refused, read_with, spell};

#[test]
fn ids_are_names() {
    for (text, expected) in [
        ("0,1000000\n1,2", "0-1000000 1-2"),
        ("0 4294967295\n4294967296 9", "0-4294967295 9-4294967296"),
        ("9007199254740993 9007199254740992\n", "9007199254740992-9007199254740993"),
        ("7 007\n10 -3\n", "-3-10 007-7"),
        ("10 9\n9 a\n", "10-9 9-a"),
        ("0,1\n1,0\n1,2\n", "0-1 1-2"),
        ("a b\nb c\nc a\na a\nb a\n", "a-b a-c b-c"),
        ("p#1 p#2\nq r#1\n", "p#1-p#2 q-r#1"),
        ("BZ,GT\nGT,MX\n", "BZ-GT GT-MX"),
        ("1 2", "1-2"),
    ] {
        assert_reads("g", text, expected);
    }
    assert_reads("g", b"caf\xe9;th\xe9\n", "caf\\xe9-th\\xe9");
}

#[test]
fn one_weighted_graph_in_many_spellings() {
    for text in [
        "1 2 0.5\n2 3 1200\n",
        "\u{feff}1\t2\t.5\r\n\r\n2 3  1.2e3 \r\n",
        "% sym posweighted\r% 2 3 3\r1 2 0.5 1247658439\r2 3 1200 1247658440\r",
        "1 2 {'weight': 0.5, 'color': 'red'}\n2 3 {'kind': 'a, b', 'weight': np.int64(1200)}\n",
        "1,2,{'weight': 0.5}\n2,3,{'a': 1, 'weight': 1200}\n",
        ",source,target,weight\n0,1,2,0.5\n1,2,3,1200\n",
        "Unnamed: 0,left,right,weight\n0,1,2,0.5\n1,2,3,1200\n",
        ",0,1,2\n0,1,2,0.5\n1,2,3,1200\n",
        "\"from\" \"to\" \"weight\"\n\"1\" 1 2 0.5\n\"2\" 2 3 1200\n",
        "Weight,Type,TARGET,Source,Label\n0.5,Undirected,2,1,\"two\nlines\"\n\"1,200\",Undirected,3,2,\n",
        "My network;;\n;;\nNode 1;Node 2;Weight\n1;2;0,5\n2;3;1.200\n;;\n",
        "protein1 protein2 combined_score\n1 2 0.5\n2 3 1200\n",
        "V1 V2 V3\n1 2 0.5\n2 3 1200\n",
        "0,1,2\n1,2,0.5\n2,3,1200.0\n",
        "sep=|\nsrc|dst|value\n1 | 2 | 0.5\n2 | 3 | 1200\n",
        "Edges exported in 2024\n1 2 0,5\n2 3 1200\n",
        "# from to time weight\n1 2 99 0.5\n2 3 98 1200\n",
        "u,v,w\n1,2,0.5\n\u{feff}u,v,w\n2,3,700\n2,3,500\n3,2,1\n",
    ] {
        assert_reads("g", text, "1-2:0.5 2-3:1200");
    }
    let utf16 = "\u{feff}source\ttarget\r\nZoë\t李\r\n".encode_utf16();
    assert_reads("g", utf16.clone().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "Zoë-李");
    assert_reads("g", utf16.flat_map(u16::to_be_bytes).collect::<Vec<_>>(), "Zoë-李");
}

#[test]
fn headers_and_names_are_told_apart() {
    for (text, expected) in [
        ("source,target\n1,2\n", "1-2"),
        ("\u{feff}1 2\n2 3\n3 1\n", "1-2 1-3 2-3"),
        ("person,friend\n1,2\n2,3\n", "1-2 2-3"),
        ("gene_a,gene_b\nx,y\n", "x-y"),
        ("from to\nto be\n", "be-to from-to"),
        ("node1 node2\nnode3 node4\n", "node1-node2 node3-node4"),
        ("source,target,year\na,b,1999\n", "a-b"),
        ("New York,Boston\n\"Doe, J \"\"Jay\"\"\", \"Boston\"\n", "Boston-Doe, J \"Jay\" Boston-New York"),
        ("\"Weird Al\" Y\tApollo 11\n", "\"Weird Al\" Y-Apollo 11"),
        ("% bip unweighted\n1 1\n1 2\n", "L1-R1 L1-R2"),
        ("1 2 0\n2 3 4\n", "1 2-3:4"),
    ] {
        assert_reads("g", text, expected);
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    for weight in ["nan", "inf", "1e999", "-5", "1e-999", "heavy"] {
        assert_refused(
            "g.txt",
            format!("1 2 1\n2 3 {weight}\n"),
            &format!("g.txt:2: column 3: the weight `{weight}`"),
        );
        assert_refused(
            "g.txt",
            format!("a b {weight}\nb c 1\n"),
            &format!("g.txt:1: column 3: the weight `{weight}`"),
        );
    }
    for (text, cause) in [
        ("1 2\n3\n4 5\n", "g:2: expected two nodes"),
        ("7\n1 2\n2 3\n", "g:1: is this a header"),
        ("1,2\n3,\n", "g:2: expected two nodes"),
        ("1 2 3\n4 5\n", "g:2: column 3: the weight is missing"),
        ("a b\nNew York c\n", "g:2: found 3 fields"),
        ("a,b\n\"c,d\ne,f\n", "g:2: a quote is opened"),
        ("a;b;1,234\n", "--decimal"),
        ("1 2 1247658439\n", "Unix times"),
        ("1,2.0\n2,3.0\n3,1.0\n", "both `3` and `3.0`"),
        ("1,2\n2,3\n3,NaN\n", "missing value"),
        ("9,1e+05\n100000,3\n", "both `100000` and `1e+05`"),
        ("0 1 1\n1 0 0\n1 0 0\n", "adjacency matrix"),
        ("a knows b\n", "--columns"),
        ("source,weight\na,1\nb,2\n", "g:1: the header names weights"),
        (",Weight,to\n0,1.5,7\n1,2.5,8\n", "g:1: the header names weights"),
        ("x,#tag\n#tag,y\n", "g:2: is this a comment"),
        ("# Nodes: 3 Edges: 3\n1 2\n2 3\n", "g:1: this comment declares 3 edges"),
        ("source,target\n", "no edges"),
        (" \n", "empty"),
        ("1\0 \x002\0", "not a text file"),
        ("a b\n\x1b[31m\n", "\\u{1b}[31m"),
    ] {
        assert_refused("g", text, cause);
    }
}

#[test]
fn options_settle_the_ambiguous() {
    let columns = |names: &[&str]| ReadOptions {
        columns: names.iter().map(ToString::to_string).collect(),
        ..Default::default()
    };
    for (text, options, expected) in [
        ("a knows b\n", columns(&["1", "3"]), "a-b"),
        ("height,weight\n170,60\n", columns(&["1", "2"]), "60-170"),
        ("km,x,y\n5,a,b\n", columns(&["X", "y", "km"]), "a-b:5"),
        ("person,friend\na,b\n", ReadOptions { header: Some(true), ..Default::default() }, "a-b"),
        ("source,target\n", ReadOptions { header: Some(false), ..Default::default() }, "source-target"),
        ("a;b;1,234\n", ReadOptions { decimal: Some(Decimal::Comma), ..Default::default() }, "a-b:1.234"),
        ("#a #b\n", ReadOptions { no_comments: true, ..Default::default() }, "#a-#b"),
        ("1 2 -5\n", ReadOptions { unweighted: true, ..Default::default() }, "1-2"),
    ] {
        assert_eq!(spell(&read_with("g", text, &options).unwrap()), expected);
    }
}

#[test]
fn konect_is_read_as_its_handbook_says() {
    for (text, expected) in [
        ("% sym positive\n1\t2\t1 120\n2\t1\t1 240\n2\t3\t1 360\n", "1-2:2 2-3:1"),
        ("% sym positive\n1 2\n1 2\n2 3\n", "1-2:2 2-3:1"),
        ("% asym positive\n1 2\n1 2\n2 1\n", "1-2:2"),
        ("% sym dynamic\n1 2 +1 7\n2 3 +1 8\n2 1 -1 9\n3 4 +1 10\n3 4 -1 11\n3 4 +1 12\n", "1 2-3 3-4"),
        ("% sym unweighted\n% 2 5 5\n1 2\n2 4\n", "1-2 2-4 3 5"),
        ("% bip unweighted\n% 1 2 3\n2 2\n", "L1 L2-R2 R1 R3"),
        ("% sym posweighted\n1 2 1999\n2 3 2000\n3 4 2001\n", "1-2:1999 2-3:2000 3-4:2001"),
    ] {
        assert_reads("out.g", text, expected);
    }
    assert_refused("g", "% sym unweighted\n% 1 4000000000 4000000000\n1 2\n", "the limit is");
}

#[test]
fn chunks_of_numbers_and_of_text_make_one_graph() {
    let mut text: String = (0..300_000).map(|i| format!("{},{}\r\n", 3 * i, 3 * i + 3)).collect();
    text += "# the end\r\n0,last\r\n";
    let loaded = read_with("g", &text, &ReadOptions::default()).unwrap();
    assert_eq!((loaded.graph.node_count(), loaded.graph.edge_count()), (300_002, 300_001));
    assert_eq!(
        loaded.graph.neighbors(0),
        ["3", "last"].map(|name| loaded.names.find(name.as_bytes()).unwrap() as u32)
    );
    assert_refused("g", text + "5\r\n", "g:300003:");

    let quoted: String = (0..60_000).map(|i| format!("{i},{},\"a\nb\nc\"\n", i + 1)).collect();
    assert_eq!(
        read_with("g", format!("from,to,note\n{quoted}"), &ReadOptions::default())
            .unwrap()
            .graph
            .edge_count(),
        60_000
    );
}

#[test]
fn an_endless_line_is_refused() {
    let endless = std::io::repeat(b'x').take(4 * MAX_LINE as u64);
    assert!(
        read_graph_from(endless, "g", &ReadOptions::default(), &Default::default())
            .unwrap_err()
            .message
            .contains("limit")
    );
}
