//! The formats that declare their nodes, and the writers.

use eigencut_io::read::{ReadOptions, Separator};
use eigencut_io::write::Writer;

use crate::{assert_reads, assert_refused, read_with};

const MTX: &str = "%%MatrixMarket matrix coordinate real general\n% note\n4 4 3\n1 2 0.5\n2 1 0.25\n3 2 2\n";
const GML: &str = "Creator \"me\"\ngraph [ directed 1\n node [ id 7 label \"A &amp; [B]\" graphics [ id 1 ] ]\n edge [ source 7 target 8 value 2 ]\n node [ id 8 label \"c\" ]\n node [ id 9 label \"d\" ]\n]\n";
const GRAPHML: &str = "<?xml version=\"1.0\"?>\n<graphml><key id=\"d0\" for=\"edge\" attr.name=\"weight\"><default>3</default></key>\n<graph>\n<node id=\"a&lt;\"/><node id=\"b\"/><node id=\"c\"/><node id=\"d\"/>\n<edge source=\"a&lt;\" target=\"b\"><data key=\"d0\"> 0.5 </data></edge>\n<edge source=\"b\" target=\"c\"/>\n</graph></graphml>\n";
const GEXF: &str = r#"<gexf><graph><attributes class="edge"><attribute id="0" title="Weight"/></attributes>
<nodes><node id="1" label="A"/><node id="2" label="B"><nodes><node id="3" label="C"/></nodes></node><node id="4" label="D"/></nodes>
<edges><edge source="1" target="2" weight="1.5"/><edge source="2" target="1"/>
<edge source="2" target="3"><attvalues><attvalue for="0" value="3"/><attvalue for="0" value="4"/></attvalues></edge></edges></graph></gexf>"#;
const GDF: &str = "nodedef>name VARCHAR, label VARCHAR\n1,'a, b'\n2,\"it's\"\n3,z\nedgedef>node1 VARCHAR,node2 VARCHAR,weight DOUBLE\n1,2,1\n2, 1, 2\n";

#[test]
fn parallel_edges_add_up_and_opposite_arcs_do_not() {
    let gml = |kind: &str| {
        format!(
            "graph[node[id 1]node[id 2]edge[source 1 target 2 weight 2]edge[source 2 target 1 weight 3]{kind}]"
        )
    };
    let graphml = |kind: &str, own: &str| {
        let edge = |u, v, weight| {
            format!(
                r#"<edge source="{u}" target="{v}" {own}><data key="W">9</data><data key="w">{weight}</data></edge>"#
            )
        };
        let keys = r#"<key id="w" attr.name="weight"/><key id="W" attr.name="Weight"/>"#;
        format!(
            r#"<graphml>{keys}<graph edgedefault="{kind}"><node id="1"/><node id="2"/>{}{}</graph></graphml>"#,
            edge(1, 2, 2),
            edge(2, 1, 3)
        )
    };
    let pajek = |kind: &str| format!("*Vertices 2\n*{kind}\n1 2 2\n2 1 3\n");
    for text in [gml(""), graphml("undirected", ""), graphml("directed", "directed='false'"), pajek("Edges")]
    {
        assert_reads("g", text, "1-2:5");
    }
    for text in [gml("directed 1"), graphml("directed", ""), pajek("Arcs")] {
        assert_reads("g", text, "1-2:3");
    }
    assert_reads("g", pajek("Arcs") + "*Edges\n1 2 10\n2 1 20\n", "1-2:33");
}

#[test]
fn a_stored_zero_is_no_edge_without_weights_either() {
    let options = ReadOptions { unweighted: true, ..Default::default() };
    assert_eq!(crate::spell(&read_with("g", MTX.replace("3 2 2", "3 2 0"), &options).unwrap()), "1-2 3 4");
}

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
        ("g", "*Vertices 5 3\n*Matrix\n1 0\n2 3\n0 0\n", "1-4:1 2-4:2 2-5:3 3"),
        (
            "g",
            "*Partition p\n*Vertices 1\n1\n*Network n\n*Vertices 3\n*Arcs\n1 2\n*Vector v\n*Vertices 1\n0.5\n",
            "1-2 3",
        ),
        ("g", "%%MatrixMarket matrix coordinate unsigned-integer symmetric\n3 3 1\n2 1 4\n", "1-2:4 3"),
        (
            "g",
            "graph[node[id 1 label \"&Auml; & b\" Label \"x\" source 1 source 2]node[id 2 Label \"c\"]]",
            "c Ä & b",
        ),
        ("g", GEXF, "A-B:2.5 B-C:7 D"),
        ("g", "c a remark\np edge 4 2\ne 1 2\nn 1 9\ne 3 2\n", "1-2 2-3 4"),
        ("g", "p sp 3 2\na 1 2 5\na 2 1 5\n", "1-2:5 3"),
        ("g", "p tw 3 1\nc a remark\n1 3\n", "1-3 2"),
        ("g.adjlist", "# a remark\na b c\nb a\nd\n", "a-b a-c d"),
        ("g.adjlist", "1: 2, 3\n4:\n", "1-2 1-3 4"),
        ("g.adjlist", "node,first,second\n1,2,3\n2,3,\n4,,\n", "1-2 1-3 2-3 4"),
        ("g.sif", "1 pp 2 3\n4\n", "1-2 1-3 4"),
        ("g.sif", "a b\tbinds to\tc\n", "a b-c"),
        ("g", GDF, "a, b-it's:3 z"),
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
        ("g.graph", "2 1 1\n2 7\n1 9\n".into(), "another weight"),
        ("g", "p edge 3 2\ne 1 2\n".into(), "g:1: 2 edges are declared, but 1"),
        ("g", "p edge 3 1\ne 1 4\n".into(), "g:2: node 4 is outside"),
        ("g", "*Network a\n*Vertices 1\n*Arcs\n*Network b\n".into(), "more than one network"),
        ("g", GEXF.replace("</gexf>", ""), "cut off"),
        ("g", "<gexf>".to_owned() + &"<a>".repeat(300), "nested"),
        ("g", GDF.replace("1,2,1", "1,4,1"), "g:6: an edge ends at `4`"),
        ("g.sif", "a b\n".into(), "a relation"),
        ("g", GML.replace("target 8", "target 5"), "g:4: an edge ends at `5`"),
        ("g", GML.replace("id 9", "id 8"), "declared twice"),
        ("g", GML[..GML.len() - 2].into(), "cut off"),
        ("g", "graph [".to_owned() + &"a [".repeat(300), "nested"),
        ("g", GRAPHML.replace("target=\"c\"", "target=\"e\""), "g:6: an edge ends at `e`"),
        ("g", GRAPHML.replace("</graph></graphml>", ""), "cut off"),
        ("g", "<graphml>".repeat(300), "nested"),
        ("g", "<?xml version=\"1.0\"?><svg/>".into(), "not GraphML"),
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
            &ReadOptions {
                separator: text.ends_with("d\"\n").then_some(Separator::Blanks),
                ..Default::default()
            },
        )
        .unwrap();
        for name in ["g.txt", "g.tsv", "g.csv", "g.graphml", "g.ecsr", "g.mtx", "g.graph"] {
            let (writer, mut bytes) = (Writer::of_path(name.as_ref()).unwrap(), Vec::new());
            writer.write(&mut bytes, &loaded.graph, &loaded.names).unwrap();
            // Nothing in a bare list says that `from to` is no header, or that such weights are not times.
            let options = match name == "g.txt" && text == awkward {
                true => ReadOptions {
                    columns: ["1", "2", "3"].map(String::from).into(),
                    header: Some(false),
                    ..Default::default()
                },
                false => ReadOptions::default(),
            };
            let again = read_with(name, &bytes, &options).unwrap();
            assert_eq!(again.graph, loaded.graph, "{}", bytes.escape_ascii());
            assert!(
                again.names == loaded.names || matches!(writer, Writer::MatrixMarket | Writer::Metis),
                "{}",
                bytes.escape_ascii()
            );
        }
    }
}
