#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(loaded) = eigencut_io::read::read_points(file.path(), &Default::default(), &Default::default())
    {
        assert_eq!(loaded.names.len(), loaded.points.count());
    }
});
