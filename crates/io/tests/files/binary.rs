//! The binary format.

use crate::{assert_reads, assert_refused, read_with};

/// Written by version 1. They must open in every later release, so they never change.
const NAMED: &[u8] = include_bytes!("../fixtures/v1-named-weighted.ecsr");
const NUMBERED: &[u8] = include_bytes!("../fixtures/v1-numbered.ecsr");

#[test]
fn version_1_opens() {
    assert_reads("g", NAMED, "ann-bob:0.5 bob-zoë:2 cy");
    assert_reads("g", NUMBERED, "1-2 1-3 2-3");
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
        (8, 2, "version 2"),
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
