//! Compressed files and archives.

use std::io::{Cursor, Read, Write};

use crate::{assert_reads, assert_refused};

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(text).unwrap();
    packer.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, *content).unwrap();
    }
    tar.into_inner().unwrap()
}

#[test]
fn compressed_files_join_and_cannot_be_cut() {
    let bzip = |text: &[u8]| {
        let mut packed = Vec::new();
        bzip2::read::BzEncoder::new(text, Default::default()).read_to_end(&mut packed).unwrap();
        packed
    };
    let xz = |text: &[u8]| liblzma::encode_all(text, 1).unwrap();
    for pack in [gzip, bzip, xz, |text: &[u8]| zstd::encode_all(text, 0).unwrap()] {
        let joined = [pack(b"1 2\n"), pack(b"2 3\n")].concat();
        assert_reads("g", &joined, "1-2 2-3");
        assert_refused("g", &joined[..joined.len() - 3], "cut off");
    }
}

#[test]
fn gzip_may_be_padded_and_zstd_may_look_far_back() {
    assert_reads("g", [gzip(b"1 2\n"), vec![0; 40_000], gzip(b"2 3\n"), vec![0; 9]].concat(), "1-2 2-3");
    assert_refused("g", [gzip(b"1 2\n"), b"\0\0 3 4 5 6 7 8 9\n".to_vec()].concat(), "damaged");
    let mut long = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long.window_log(28).unwrap();
    long.write_all(b"1 2\n").and_then(|()| long.flush()).unwrap();
    assert_reads("g", long.finish().unwrap(), "1-2");
}

#[test]
fn text_that_holds_a_magic_word_is_text() {
    assert_reads("g", "BZh9 PAR1\n", "BZh9-PAR1");
    assert_reads("g", "PAR1 BZh9\n", "BZh9-PAR1");
    let long = "a".repeat(255);
    assert_reads("g", format!("{long} mustard\n"), &format!("{long}-mustard"));
}

#[test]
fn an_archive_holds_one_graph() {
    let notes: [(&str, &[u8]); 3] =
        [("g/README.txt", b"x y\n"), ("g/meta.g", b"name: g\n"), ("__MACOSX/._g.graph", b"\0")];
    for pack in [zip, tar, |members: &[(&str, &[u8])]| gzip(&tar(members))] {
        let with = |members: &[(&str, &[u8])]| pack(&[&notes[..2], members, &notes[2..]].concat());
        assert_reads("g", with(&[("g/g.graph", b"3 1\n2\n1\n\n")]), "1-2 3");
        assert_reads("g", with(&[("g/out.g.gz", &gzip(b"1 2\n"))]), "1-2");
        for name in ["citations.csv", "citation_edges.txt", "licenses.csv", "copying_model.txt"] {
            let files: [(&str, &[u8]); 3] =
                [(name, b"1 2\n"), ("CITATION.txt", b"x y"), ("LICENSE-MIT", b"x y")];
            assert_reads("g", with(&files), "1-2");
        }
        assert_refused("g", with(&[]), "no file in this archive");
        assert_refused("g", with(&[("a.txt", b"1 2\n"), ("b.csv", b"2,3\n")]), "both `a.txt` and `b.csv`");
        let whole =
            pack(&[("g.txt", crate::guesses::rows(|_, u, v| format!("{u} {v}")).repeat(9).as_bytes())]);
        assert_refused("g", &whole[..whole.len() / 2], "cut off");
    }
    assert_refused("g", zip(&[("[Content_Types].xml", b""), ("xl/a", b"1 2")]), "spreadsheet");
    assert_refused("g", (0..9).fold(b"1 2".to_vec(), |inner, _| zip(&[("g.txt", &inner)])), "nested");
}
