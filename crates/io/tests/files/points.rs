//! Tables of points in text.

use eigencut_io::read::{LoadedPoints, ReadOptions, read_points};

use crate::{assert_reads, assert_refused};

/// The points as `name:x,y`, or the message.
fn read(text: &str, options: &ReadOptions) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("points.csv"), text).unwrap();
    let spell = |LoadedPoints { points, names, .. }| {
        let point = |(point, name): (usize, eigencut_graph::names::Name)| {
            let mut row = vec![0.0; points.dimensions()];
            points.read(point, &mut row);
            format!("{}:{}", name.escape_ascii(), Vec::from_iter(row.iter().map(f64::to_string)).join(","))
        };
        Vec::from_iter(names.iter().enumerate().map(point)).join(" ")
    };
    read_points(&folder.path().join("points.csv"), options, &Default::default())
        .map_or_else(|error| error.to_string(), spell)
}

#[test]
fn tables_are_read_as_people_save_them() {
    for text in [
        "1.5,2\n-3,4.25\n5,6\n",
        "x,y\r\n1.5,2\r\n\r\n-3,4.25\r\nx,y\r\n5,6",
        "\u{feff}sep=;\nx;y\n1,5;2\n-3;4,25\n5;6\n",
        "# x y\n 1.5e0  2\n-3 4.25\n5 6\n",
        "x,room,y,notes\n1.5,3A,2,\n-3,3A,4.25,\n5,1B,6,\n",
        ",0,1\n0,1.5,2\n1,-3,4.25\n2,5,6\n",
        "0,1\n1.5,2\n-3,4.25\n5,6\n",
        "id\tx\ty\n2\t5\t6\n0\t1.5\t2\n1\t-3\t4.25\n",
        "\"x\" \"y\"\n\"0\" 1.5 2\n\"1\" -3 4.25\n\"2\" 5 6\n",
    ] {
        assert_eq!(read(text, &Default::default()), "0:1.5,2 1:-3,4.25 2:5,6", "{text}");
    }
    for text in [
        "c,5,6\na,1.5,2\n\"b, c\",-3,4.25\n",
        "x,y,city\n1.5,2,a\n-3,4.25,\"b, c\"\n5,6,c\n",
        ",city,x,y\n0,a,1.5,2\n1,\"b, c\",-3,4.25\n2,c,5,6\n",
        "city,2019,2020\na,1.5,2\n\"b, c\",-3,4.25\nc,5,6\n",
    ] {
        assert_eq!(read(text, &Default::default()), "a:1.5,2 b, c:-3,4.25 c:5,6", "{text}");
    }
    assert_eq!(read("1,2\n1.5,1.8\n", &Default::default()), "0:1,2 1:1.5,1.8");
    assert_eq!(read("file,UserID,x\n1.jpg,7,2\n2.jpg,7,3\n", &Default::default()), "1.jpg:2 2.jpg:3");
    assert_eq!(read("height\n1.5\n2\n", &Default::default()), "0:1.5 1:2");
    let chosen = ReadOptions { columns: vec!["y".into(), "1".into()], ..Default::default() };
    assert_eq!(read("x,y,kind\n1,2,a\n3,4,a\n", &chosen), "0:2,1 1:4,3");
}

#[test]
fn a_row_of_totals_is_no_point() {
    for text in [
        "name,x,y\na,1,2\nb,3,4\nTotal,4,6\n",
        "name,x,y\na,1,2\nGrand Total,4,6\nb,3,4\n",
        "name,x,y\na,1,2\nb,3,4\n,,6\n",
    ] {
        assert_eq!(read(text, &Default::default()), "a:1,2 b:3,4", "{text}");
    }
    assert_eq!(read("x,y\n1,2\n3,4\nSumme,6\n", &Default::default()), "0:1,2 1:3,4");
    assert_eq!(read("x\n1\n2\n3\n", &Default::default()), "0:1 1:2 2:3");
    let rows = String::from_iter((1..=9).map(|row| format!("{row}.5,{}\n", row * row)));
    assert_eq!(read(&format!("{rows}49.5,285\n"), &Default::default()), read(&rows, &Default::default()));
    assert!(read(&format!("{rows}49.5,280\n"), &Default::default()).ends_with(" 9:49.5,280"));
}

#[test]
fn text_beside_the_coordinates_is_an_attribute() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "x,species,id,wild\n1,setosa,9,True\n2,,8,False\n3,setosa,7,True\n").unwrap();
    let LoadedPoints { points, attributes, .. } =
        read_points(file.path(), &Default::default(), &Default::default()).unwrap();
    let [species] = &attributes.columns[..] else { panic!("{attributes:?}") };
    assert_eq!((points.dimensions(), &*species.name), (2, "species"));
    assert_eq!(Vec::from_iter(species.iter()), [(0, &b"setosa"[..]), (2, b"setosa")]);
}

#[test]
fn a_flaw_is_named_with_its_row_and_column() {
    let counted = String::from_iter((1..20).map(|row| format!("{row},0.5,1.5\n")));
    let long = "x,y\n".to_owned() + &"1.5,2.5\n".repeat(300_000) + "1.5,?\n";
    for (text, cause) in [
        ("x,y\n1,2\n3,\n5,6\n", ":3: column 2 (`y`): the value is missing"),
        (",2.5\n3,4\n5,6\n", ":1: column 1: the value is missing"),
        ("2.5,\n3,4\n5,6\n", ":1: column 2: the value is missing"),
        ("NA,NA\n3,4\n5,6\n", ":1: column 1: the value is missing"),
        ("1,5\n3,NaN\n", ":2: column 2: the value is missing"),
        ("1,5\n3,inf\n", ":2: column 2: `inf` is not finite"),
        ("1,oops\n3,4\n5,6\n", ":1: column 2: `oops` is not a number"),
        (&long, ":300002: column 2 (`y`): `?` is not"),
        ("x,y\n1,2\n3,4,5\n", ":3: found 3 fields"),
        ("name,x\na,1\nb,2\na,3\n", ":4: column 1 (`name`): the name `a` is that of an earlier row"),
        ("a,1,5\n#b,2,6\nc,3,7\n", "--no-comments"),
        ("0,1\n5,6\n7,2\n", "--header or --no-header"),
        ("1,2,3\n0.5,6,1\n7.5,2,1\n", "--header or --no-header"),
        ("#DIV/0!,2\n3,7\n", ":1: column 1: `#DIV/0!` is a spreadsheet's error"),
        ("3,7\n#N/A,2\n5,1\n", ":2: column 1: `#N/A` is a spreadsheet's error"),
        (&counted, "does column 1 number the rows"),
        ("x,y\n", "no points"),
        ("x,y\n1,2 kg\n3,4 kg\n", ":2: column 2 (`y`): `2 kg` is not a number"),
        ("x,y\n1,\"[0.5, 2]\"\n3,\"[1.5, 4]\"\n", "is not a number"),
        ("x,y\n1,n.d.\n2,n.d.\n3,n.d.\n4,n.d.\n5,1\n6,2\n7,3\n", "`n.d.` is not a number"),
        ("x,y\n1,$2\n3,$4\n", "`$2` is not a number"),
        ("kind,colour\na,red\nb,red\n", "no column holds numbers"),
        ("name,x,y\na,1,2\nb,3,4\nTotal,4,3\n", ":4: is this a row of totals"),
    ] {
        let message = read(text, &Default::default());
        assert!(message.contains(cause), "{message} does not say {cause}");
    }
}

#[test]
fn points_are_not_taken_for_edges() {
    let rows = |row: &dyn Fn(f64) -> String| String::from_iter((1..50).map(|i| row(f64::from(i)) + "\n"));
    let plane = rows(&|i| format!("{:.3},{:.3}", i.sin(), i.cos()));
    for text in [
        "x,y\n".to_owned() + &plane,
        "umap1,umap2\n".to_owned() + &plane,
        plane,
        rows(&|i| format!("p{i},{:.3},{:.3}", i.sin(), i.cos() + 2.0)),
        rows(&|i| format!("{i} {} 7 {} 3 {}", i * i % 17.0, i % 5.0, i % 3.0)),
        rows(&|i| vec![format!("{}", i % 9.0); 40].join(",")),
    ] {
        assert_refused("points.csv", text, "--points");
    }
    assert_reads("sections.txt", "1.1 1.2\n1.2 2.1\n2.1 1.1\n", "1.1-1.2 1.1-2.1 1.2-2.1");
    assert_reads("sections.csv", "source,target\n1.1,1.2\n2.1,2.2\n3.1,3.2\n", "1.1-1.2 2.1-2.2 3.1-3.2");
}
