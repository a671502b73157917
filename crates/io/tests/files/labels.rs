//! Label files.

use eigencut_io::read::read_labels;

use crate::read_with;

/// Each node's label or `?`, and then the number of unknown nodes.
fn labels(graph: &str, text: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    match read_labels(file.path(), &read_with("g", graph, &Default::default()).unwrap().names) {
        Err(error) => format!("{}: {}", error.line.unwrap_or(0), error.message),
        Ok(found) => {
            let label = |index: &Option<u32>| {
                index.map_or("?".into(), |index| {
                    String::from_utf8_lossy(&found.labels.get(index as usize)).into_owned()
                })
            };
            format!(
                "{} {}",
                found.of_node.iter().map(label).collect::<Vec<_>>().join(" "),
                found.unknown_nodes
            )
        }
    }
}

#[test]
fn many_spellings_give_the_same_labels() {
    for text in [
        "1 x\n2 x\n3 y\n",
        "node\tcluster\tconfidence\n3\ty\t0.9\n1\tx\t1\n2\tx\t1\n",
        "\u{feff}Groups;\r\n;\r\nCommunity;ID\r\nx;1\r\n\"x\";2\r\ny;3\r\n",
        ",who,side\n0,1,x\n1,2,x\n2,3,y\n",
        "Id,Label,modularity_class\n1,a,x\n2,b,x\n3,c,y\n",
        "# note\n1,x\n2,x\n2,x\n3,y",
    ] {
        assert_eq!(labels("1 2\n2 3\n", text), "x x y 0", "{text}");
    }
}

#[test]
fn names_that_look_like_syntax() {
    assert_eq!(labels("a,\"#b\"\n", "node\tcluster\n#b\t0\na\t1\n"), "0 1 0");
    assert_eq!(labels("=a -b\n", "node,cluster\n'=a,0\n'-b,1\n"), "1 0 0");
    assert_eq!(labels("a,\"\"\"q\"\"\"\n", "node\tcluster\n\"q\"\t0\na\t1\n"), "0 1 0");
    assert_eq!(labels("a,\"\"\"q\"\"\"\n", "node\tcluster\n\"\"\"q\"\"\"\t0\na\t1\n"), "0 1 0");
}

#[test]
fn strangers_are_counted_and_faults_named() {
    assert_eq!(labels("1 2\n2 3\n", "9,x\n1,x\n2,\n"), "x ? ? 1");
    assert!(
        labels("1 2\n", "1 x\n2 x\n1 y\n").starts_with("3: column 2: this node already has the label `x`")
    );
    assert!(labels("1 2\n", "1 New York\n2 New Jersey\n").starts_with("1: too many fields"));
    assert!(labels("1 2\n2 3\n", "Id,Label,leiden\n1,a,0\n2,b,0\n3,c,1\n").contains("no two rows share"));
    assert!(labels("1 2\n", "1 2 3 4\n").starts_with("1: too many fields"));
    assert!(labels("1 2\n", "1 x\n2\n").starts_with("2: expected a node and a label"));
    assert!(labels("1 2\n", "a x\nb x\n").contains("no row gives a label"));
}
