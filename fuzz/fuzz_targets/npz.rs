#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(eigencut_fuzz::read(eigencut_io::Format::Npz, bytes)));
