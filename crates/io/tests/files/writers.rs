//! Files as the programs that define their formats write them.

use eigencut_io::read::ReadOptions;
use eigencut_io::write::Writer;

use crate::{assert_reads, assert_refused, read_with};

fn converted(name: &str, text: &str, writer: Writer) -> String {
    let options = ReadOptions { node_attributes: true, edge_attributes: true, ..Default::default() };
    let (loaded, mut out) = (read_with(name, text, &options).unwrap(), Vec::new());
    writer.write_with(&mut out, &loaded.graph, &loaded.names, &loaded.attributes).unwrap();
    String::from_utf8(out).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{text} lacks {part}"));
}

#[test]
fn adjacency_lists_are_split_as_networkx_splits_them() {
    for (text, expected) in [
        ("1,2-diol b c\nb c\nc\n", "1,2-diol-b 1,2-diol-c b-c"),
        ("a;x b,y\nb,y c\nc\n", "a;x-b,y b,y-c"),
        ("a b c # friends, too\nb c#old\n", "a-b a-c b-c"),
        ("C# F#\nF# go\ngo\n", "C#-F# F#-go"),
        ("a b C# c\nb c\nc\nC#\n", "C#-a a-b a-c b-c"),
        ("1\t2,3\n2\t3\n", "1-2 1-3 2-3"),
        ("hub x\n1 2\n2 3\n", "1-2 2-3 hub-x"),
        ("Ann Lee,Bo Roe,Cy Poe\nBo Roe,Cy Poe\nCy Poe\n", "Ann Lee-Bo Roe Ann Lee-Cy Poe Bo Roe-Cy Poe"),
        ("Ann Lee\tBo Roe\nBo Roe\n", "Ann Lee-Bo Roe"),
        ("node,friends\n1,2\n2,3\n", "1-2 2-3"),
    ] {
        assert_reads("g.adjlist", text, expected);
    }
    assert_refused("g.adjlist", "a #ml b\nb #ml\n", "--no-comments");
    assert_refused("g.adjlist", "a b\n%rate a\n", "--no-comments");
}

#[test]
fn infomap_has_sections_of_its_own() {
    for title in ["*Bipartite 3", "*Links"] {
        assert_reads("g.net", format!("*Vertices 3\n{title}\n1 3 1\n2 3 0.5\n"), "1-3:1 2-3:0.5");
    }
}

#[test]
fn declared_defaults_fill_in() {
    let gdf = "nodedef>name VARCHAR,home town VARCHAR(32) default 'New York',age INT\na,,3\nb,Rome,NaN\nc\n\
               edgedef>node1,node2,weight DOUBLE default 2.5\na,b,\nb,c,4\n";
    assert_reads("g.gdf", gdf, "a-b:2.5 b-c:4");
    let written = converted("g.gdf", gdf, Writer::GraphMl);
    assert_has(
        &written,
        &[r#""home town" attr.type="string""#, r#""age" attr.type="long""#, "New York", "Rome</data></node>"],
    );
    let gexf = r#"<gexf><graph><attributes class="edge"><attribute id="0" title="weight" type="double"><default>2.5</default></attribute></attributes>
        <node id="a"/><node id="b"/><node id="c"/><edge source="a" target="b"/><edge source="b" target="c" weight="4"/></graph></gexf>"#;
    assert_reads("g.gexf", gexf, "a-b:2.5 b-c:4");
}

#[test]
fn a_missing_value_leaves_a_column_numeric() {
    let written =
        converted("g.csv", "source,target,km,land\na,b,1.5,NA\nb,c,NaN,DE\nc,d,NA,FR\n", Writer::GraphMl);
    assert_has(&written, &[r#""km" attr.type="double""#, ">NaN<", r#""land" attr.type="string""#]);
    assert_eq!(written.matches(">NA<").count(), 1);
}

#[test]
fn gexf_keeps_its_looks_apart_from_attributes() {
    let looks = [
        r#"<viz:color r="1" g="2" b="3" a="0.5"/>"#,
        r#"<viz:position x="4" y="5" z="6"/>"#,
        r#"<viz:size value="7"/>"#,
    ];
    let edge = r#"<viz:color r="9" g="9" b="9"/><viz:thickness value="2"/>"#;
    let gexf = format!(
        r#"<gexf><graph><node id="a">{}</node><node id="b"/><edge source="a" target="b">{edge}</edge></graph></gexf>"#,
        looks.concat()
    );
    let written = converted("g.gexf", &gexf, Writer::Gexf);
    assert_has(&written, &[&looks.concat(), edge]);
    assert!(!written.contains("<attribute"));
    assert_has(
        &converted("g.gexf", &gexf, Writer::GraphMl),
        &[r#"<data key="r">1<"#, r#"<data key="size">7<"#],
    );

    let written = converted(
        "g.gdf",
        "nodedef>name,r DOUBLE,g DOUBLE,b DOUBLE\na,0.3,9.8,-1\nb\nedgedef>node1,node2\na,b\n",
        Writer::Gexf,
    );
    assert!(written.contains(r#"title="g" type="double""#) && !written.contains("<viz:color"));
}

#[test]
fn nodes_and_edges_may_share_a_key_in_graphml() {
    let keys = r#"<key id="t" for="node" attr.name="type"/><key id="t" for="edge" attr.name="role"/>"#;
    let body = r#"<node id="a"><data key="t">firm</data></node><node id="b"/><edge source="a" target="b"><data key="t">owns</data></edge>"#;
    let written =
        converted("g.graphml", &format!("<graphml>{keys}<graph>{body}</graph></graphml>"), Writer::GraphMl);
    assert_has(&written, &[r#"<data key="type">firm<"#, r#"for="edge" attr.name="role""#, ">owns<"]);
}
