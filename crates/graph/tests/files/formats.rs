//! The formats that declare their nodes, and the writers.

use eigencut_graph::write::Writer;

use crate::{assert_reads, assert_refused, read_with};

const MTX: &str = "%%MatrixMarket matrix coordinate real general\n% note\n4 4 3\n1 2 0.5\n2 1 0.25\n3 2 2\n";
const GML: &str = "Creator \"me\"\ngraph [ directed 1\n node [ id 7 label \"A &amp; [B]\" graphics [ id 1 ] ]\n edge [ source 7 target 8 value 2 ]\n node [ id 8 label \"c\" ]\n node [ id 9 label \"d\" ]\n]\n";
const GRAPHML: &str = "<?xml version=\"1.0\"?>\n<graphml><key id=\"d0\" for=\"edge\" attr.name=\"weight\"><default>3</default></key>\n<graph>\n<node id=\"a&lt;\"/><node id=\"b\"/><node id=\"c\"/><node id=\"d\"/>\n<edge source=\"a&lt;\" target=\"b\"><data key=\"d0\"> 0.5 </data></edge>\n<edge source=\"b\" target=\"c\"/>\n</graph></graphml>\n";

#[test]
fn each_format_keeps_isolated_nodes() {
    for (name, text, expected) in [
        ("g", MTX, "1-2:0.5 2-3:2 4"),
        ("g", "%MatrixMarket matrix coordinate pattern symmetric\n% 3 3 1\n2 1\n", "1-2 3"),
        ("g", "%%MatrixMarket matrix array real symmetric\n3 3\n0\n5\n0\n0\n7\n0\n", "1-2:5 2-3:7"),
        ("g.graph", "% note\n4 2\n2\n1 4\n\n2\n", "1-2 2-4 3"),
        ("g.graph", "2 1 011 2\n9 9 2 5\n8 8 1 5\n", "1-2:5"),
        ("g", GML, "A & [B]-c:2 d"),
        ("g", "graph[node[id 1 label \"x\"]node[id 2 label \"x\"]edge[source 1 target 2]]", "1-2"),
        ("g", GRAPHML, "a<-b:0.5 b-c:3 d"),
        ("g", "*Vertices 3\n2 \"b b\" 0.1 0.2\n1 a\n3 \"c\"\n*Arcs\n*Edges\n1 2 4 c Blue\n", "a-b b:4 c"),
        ("g", "*vertices 4\n*edgeslist\n1 2 3\n", "1-2 1-3 4"),
        ("g", "*Vertices 2\n*Matrix\n0 3\n0 0\n", "1-2:3"),
    ] {
        assert_reads(name, text, expected);
        assert_reads(name, text.replace('\n', "\r\n"), expected);
    }
}

#[test]
fn declarations_are_checked() {
    for (name, text, cause) in [
        ("g", MTX.replace("4 4 3", "4 4 4"), "g:3: 4 entries are declared, but only 3"),
        ("g", MTX.replace("4 4 3", "4 4 2"), "g:6: there are more"),
        ("g", MTX.replace("4 4 3", "2 2 3"), "g:6: node 3 is outside"),
        ("g", MTX.replace("4 4 3", "4 5 3"), "square"),
        ("g", MTX.replace("4 4 3", "4000000000 4000000000 3"), "the limit is"),
        ("g", MTX.replace("4 4 3", "4 4 99999999999999"), "only 3 follow"),
        ("g", MTX.replace("0.25", "-1"), "g:5: the weight `-1`"),
        ("g.graph", "3 1\n2\n1\n".into(), "3 nodes are declared, but only 2"),
        ("g.graph", "2 2\n2\n1\n".into(), "2 edges are declared"),
        ("g.graph", "3 1\n2\n\n1\n".into(), "only one of their ends"),
        ("g", GML.replace("target 8", "target 5"), "g:4: an edge ends at `5`"),
        ("g", GML.replace("id 9", "id 8"), "declared twice"),
        ("g", GML[..GML.len() - 2].into(), "cut off"),
        ("g", "graph [".to_owned() + &"a [".repeat(300), "nested"),
        ("g", GRAPHML.replace("target=\"c\"", "target=\"e\""), "g:6: an edge ends at `e`"),
        ("g", GRAPHML.replace("</graph></graphml>", ""), "cut off"),
        ("g", "<graphml>".repeat(300), "nested"),
        ("g", "<?xml version=\"1.0\"?><gexf/>".into(), "not GraphML"),
        ("g", "*Vertices 2\n*Edges\n1 3\n".into(), "g:3: node 3 is outside"),
        ("g", "*Vertices 2\n1 a\n".into(), "cut off"),
    ] {
        assert_refused(name, text, cause);
    }
}

#[test]
fn what_is_written_reads_back() {
    let awkward = "source,target,weight\nfrom,to,1247658439\n=1+1,\"#tag\",1247658440\n\"a,b\",\"say \"\"hi\"\"\",1247658441\n<x>&,''-y,1247658442\n\"\"\"q\"\"\",a;b c,1247658443\n";
    for text in [awkward, "1 2 3\n2 3 4\n", "1 2\n3 4\n", "\"a,b\" \"c,d\"\n"] {
        let loaded = read_with(
            "g",
            text,
            &eigencut_graph::read::ReadOptions {
                separator: text.ends_with("d\"\n").then_some(eigencut_graph::read::Separator::Blanks),
                ..Default::default()
            },
        )
        .unwrap();
        for name in ["g.txt", "g.tsv", "g.csv", "g.graphml", "g.ecsr", "g.mtx", "g.graph"] {
            let (writer, mut bytes) = (Writer::of_path(name.as_ref()).unwrap(), Vec::new());
            writer.write(&mut bytes, &loaded.graph, &loaded.names).unwrap();
            let again = read_with(name, &bytes, &Default::default()).unwrap();
            assert_eq!(again.graph, loaded.graph, "{}", bytes.escape_ascii());
            assert!(
                again.names == loaded.names || matches!(writer, Writer::MatrixMarket | Writer::Metis),
                "{}",
                bytes.escape_ascii()
            );
        }
    }
}
