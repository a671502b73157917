//! Names in each kind of text, such that they stay names.

use std::fmt::Write;

use bstr::ByteSlice;
use eigencut_graph::names::is_integer;

/// Appends a field of a table with this separator, in quotes if a reader could take it for anything else. In
/// CSV, a name that a spreadsheet would run as a formula also gets an apostrophe, which our reader removes.
pub fn push_field(row: &mut Vec<u8>, name: &[u8], separator: u8) {
    let guard: &[u8] = if separator == b',' && needs_formula_guard(name) { b"'" } else { b"" };
    let special: &[u8] = if separator == b'\t' { b"" } else { b" ,;|\"" };
    if matches!(name, [b'"' | b'#' | b'%' | b'{', ..]) || name.iter().any(|byte| special.contains(byte)) {
        row.push(b'"');
        guard
            .iter()
            .chain(name)
            .for_each(|&byte| row.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"'))));
        row.push(b'"');
    } else {
        row.extend(guard.iter().chain(name));
    }
}

/// A name as Unicode for JSON and XML. Bytes that are not UTF-8, and characters that XML forbids, become `\xNN`.
pub fn as_text(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    let escape =
        |text: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                ..' ' | '\u{fffe}' | '\u{ffff}' => {
                    escape(&mut text, character.encode_utf8(&mut [0; 4]).as_bytes())
                }
                _ => text.push(character),
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text
}

/// Appends formatted text to a row, which cannot fail.
pub fn push(row: &mut Vec<u8>, text: std::fmt::Arguments) {
    std::io::Write::write_fmt(row, text).expect("a vector takes any bytes");
}

/// Whether CSV output puts an apostrophe before this name: because a spreadsheet would run it as a formula,
/// or because it would otherwise be mistaken for a name that was guarded.
pub(crate) fn needs_formula_guard(name: &[u8]) -> bool {
    let bare = &name[name.iter().take_while(|&&byte| byte == b'\'').count()..];
    matches!(bare, [b'=' | b'+' | b'-' | b'@', ..]) && !(bare.starts_with(b"-") && is_integer(bare))
}

/// Text from a file, made safe and short enough for a terminal: control characters appear as escapes.
pub fn printable(text: &[u8]) -> String {
    const LONGEST: usize = 200;
    let mut shown = String::new();
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == LONGEST => return shown + "…",
            '\t' => shown.push('\t'),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(character.escape_unicode()),
            _ if character.is_control() => shown.extend(character.escape_debug()),
            _ => shown.push(character),
        }
    }
    shown
}
