//! Tables in several files.

use eigencut_io::read::read_graph;

use crate::spell;

fn read(files: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    read_graph(folder.path(), &Default::default(), &Default::default())
        .map_or_else(|error| error.to_string(), |loaded| spell(&loaded))
}

#[test]
fn parts_are_one_table() {
    let others = [("_SUCCESS", ""), (".part-0.csv.crc", "\0"), ("README.md", "Edges"), ("part-9.csv", "")];
    for parts in [
        [("part-0a.csv", "1,2\n2,3"), ("part-1f.csv", "3,4\n")],
        [("citations-0.csv", "1,2\n2,3"), ("citations-1.csv", "3,4\n")],
        [("meta.csv", "src,dst\n1,2\n2,3\n"), ("west.csv", "src,dst\n3,4")],
        [("east.csv", "\u{feff}src,dst\r\n1,2\r\n2,3\r\n"), ("west.csv", "\u{feff}src,dst\n3,4")],
    ] {
        assert_eq!(read(&[&parts[..], &others].concat()), "1-2 2-3 3-4");
    }
}

#[test]
fn other_folders_are_refused() {
    for (files, cause) in [
        (&[("edges.csv", "src,dst\n1,2\n"), ("nodes.csv", "id,age\n1,30\n")][..], "not parts of one table"),
        (&[("0.csv", "src,dst\n1,2\n"), ("1.csv", "x,y\n1,3\n")], "not parts of one table"),
        (&[("edges.txt", "1 2\n"), ("truth.txt", "1 0\n")], "not parts of one table"),
        (&[("0.csv", "1,2\n"), ("_delta_log/0.json", "{}")], "holds the folder `_delta_log`"),
        (&[("src=1/0.csv", "2,5\n")], "the column `src` is in the names of folders"),
        (&[("_SUCCESS", "")], "no files"),
        (
            &[("2.csv", "1,2,1\n2,3,1\n"), ("10.csv", "3,4,1\n4,5,-1\n")],
            "10.csv:2: column 3: the weight `-1`",
        ),
    ] {
        assert!(read(files).contains(cause), "{} does not say {cause}", read(files));
    }
}
