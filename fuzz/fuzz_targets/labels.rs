#![no_main]

// The bytes up to the first `~` are a graph, and the rest its labels or its table of nodes.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'~');
    if let Some(loaded) = eigencut_fuzz::read(eigencut_io::Format::EdgeList, parts.next().unwrap_or_default())
    {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, parts.next().unwrap_or_default()).unwrap();
        _ = eigencut_io::read::read_labels(file.path(), &loaded.names);
        _ = eigencut_io::read::read_nodes(file.path(), &loaded.names);
    }
});
