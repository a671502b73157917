#![no_main]

// The last four bytes become a right checksum, so that the checks behind it are reached.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let content = &bytes[..bytes.len().saturating_sub(4)];
    eigencut_fuzz::read(
        eigencut_io::Format::Ecsr,
        &[content, &crc32fast::hash(content).to_le_bytes()].concat(),
    );
});
