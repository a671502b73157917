//! The binary format.

use eigencut_graph::Kind;

use crate::{assert_reads, assert_refused, read_with};

/// Written by version 1. They must open in every later release, so they never change.
const NAMED: &[u8] = include_bytes!("../fixtures/v1-named-weighted.ecsr");
const NUMBERED: &[u8] = include_bytes!("../fixtures/v1-numbered.ecsr");

#[test]
fn version_1_opens() {
    assert_reads("g", NAMED, "ann-bob:0.5 bob-zoë:2 cy");
    assert_reads("g", NUMBERED, "1-2 1-3 2-3");
}

const TWO_MODE: &[u8] = include_bytes!("../fixtures/v2-two-mode.ecsr");
const DIRECTED: &[u8] = include_bytes!("../fixtures/v2-directed.ecsr");
const SIGNED: &[u8] = include_bytes!("../fixtures/v2-signed.ecsr");

#[test]
fn version_2_opens() {
    for (file, kind, edges) in [
        (TWO_MODE, Kind::TwoMode { rows: 2 }, [(0, 2, 2.0), (1, 2, 0.5), (1, 3, 1.0)]),
        (DIRECTED, Kind::Directed, [(0, 1, 2.0), (1, 0, 0.5), (2, 1, 1.0)]),
        (SIGNED, Kind::Signed, [(0, 1, 2.0), (0, 2, -0.5), (1, 2, -1.0)]),
    ] {
        let graph = &read_with("g", file, &Default::default()).unwrap().graph;
        let listed =
            (0..graph.node_count()).flat_map(|u| graph.listed(u).map(move |(v, weight)| (u, v, weight)));
        assert_eq!((graph.kind(), Vec::from_iter(listed)), (kind, edges.to_vec()));
        // The same rows are no graph of another kind.
        let mut content = file[..file.len() - 4].to_vec();
        content[48] = content[48] % 3 + 1;
        content.extend(crc32fast::hash(&content).to_le_bytes());
        assert_refused("g", content, "damaged");
    }
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    for at in 0..NAMED.len() {
        let mut changed = NAMED.to_vec();
        changed[at] ^= 0x10;
        assert!(read_with("g.ecsr", &NAMED[..at], &Default::default()).is_err());
        assert!(read_with("g.ecsr", changed, &Default::default()).is_err());
    }
}

#[test]
fn a_right_checksum_does_not_vouch_for_the_content() {
    // The offsets start at 48, the weights at 88, the names' offsets at 120, the targets at 160, the names at 176.
    for (at, byte, cause) in [
        (8, 2, "kind"),
        (8, 3, "version 3"),
        (56, 9, "rows"),
        (95, 0xff, "rows"),
        (88, 1, "rows"),
        (160, 2, "rows"),
        (163, 0x7f, "rows"),
        (128, 99, "names"),
        (176, b'z', "names"),
    ] {
        let mut content = NAMED[..NAMED.len() - 4].to_vec();
        content[at] = byte;
        content.extend(crc32fast::hash(&content).to_le_bytes());
        assert_refused("g", content, cause);
    }
}
