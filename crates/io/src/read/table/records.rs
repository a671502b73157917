//! Splitting text into rows of fields.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use bstr::ByteSlice;
use eigencut_graph::names::check_name;

use crate::read::error::Fault;
use crate::read::input::split_line;
use crate::text::needs_formula_guard;

/// What separates the fields of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// Any run of spaces and tabs.
    Blanks,
    /// This byte. Blanks around it are ignored.
    Byte(u8),
}

impl fmt::Display for Separator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blanks => formatter.write_str("blanks"),
            Self::Byte(b'\t') => formatter.write_str("tabs"),
            Self::Byte(b',') => formatter.write_str("commas"),
            Self::Byte(b';') => formatter.write_str("semicolons"),
            Self::Byte(byte) => write!(formatter, "`{}`", byte.escape_ascii()),
        }
    }
}

impl FromStr for Separator {
    type Err = &'static str;

    /// One character, `tab`, or `space` for any run of blanks.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self::Byte(b'\t')),
            b"space" | b" " => Ok(Self::Blanks),
            &[byte] if byte == b'\t' || byte.is_ascii_punctuation() && !b"\".+-".contains(&byte) => {
                Ok(Self::Byte(byte))
            }
            _ => Err("expected a punctuation mark that cannot be part of a number, `tab` or `space`"),
        }
    }
}

/// How to split a table.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub separator: Separator,
    /// Whether `#` and `%` at the start of a line make it a comment.
    pub comments: bool,
    /// Whether fields may be in double quotes.
    pub quotes: bool,
}

/// One row, with its fields unquoted and trimmed, and without empty fields at its end.
#[derive(Clone, Default)]
pub struct Row<'a> {
    /// From 1 at the start of the text.
    pub line: u64,
    pub text: &'a [u8],
    pub comment: bool,
    /// Where the row starts in the text.
    pub offset: usize,
    fields: Vec<Field<'a>>,
    /// The quoted fields that differ from their text.
    unescaped: Vec<u8>,
    /// Whether its fields are known to hold no byte that a name may not.
    is_clean: bool,
    is_csv: bool,
}

#[derive(Clone)]
enum Field<'a> {
    Text(&'a [u8]),
    Unescaped(Range<usize>),
}

impl Row<'_> {
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Empty if the row is too short.
    #[inline(always)]
    pub fn field(&self, column: usize) -> &[u8] {
        match self.fields.get(column) {
            Some(Field::Text(text)) => text,
            Some(Field::Unescaped(range)) => trimmed(&self.unescaped[range.clone()]),
            None => &[],
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|column| self.field(column))
    }

    pub fn to_vec(&self) -> Vec<&[u8]> {
        self.fields().collect()
    }

    /// A field as the name of a node.
    #[inline(always)]
    pub fn name(&self, column: usize) -> Result<&[u8], &'static str> {
        let name = self.field(column);
        if name.is_empty() || !self.is_clean {
            check_name(name)?;
        }
        let guarded = self.is_csv && name[0] == b'\'' && needs_formula_guard(&name[1..]);
        Ok(&name[usize::from(guarded)..])
    }

    pub fn fault(&self, message: impl fmt::Display) -> Fault {
        Fault::at(self.line, self.text, message)
    }
}

/// Spreadsheets pad with no-break spaces too, so anything but ASCII gets the slower trim.
#[inline(always)]
pub fn trimmed(field: &[u8]) -> &[u8] {
    match (field.first(), field.last()) {
        (Some(33..128), Some(33..128)) => field,
        _ => field.trim(),
    }
}

/// The rows of a text. A comment is split too, without its mark, and empty rows are passed over.
pub struct Rows<'a> {
    dialect: Dialect,
    quoted: csv_core::Reader,
    len: usize,
    rest: &'a [u8],
    /// The number of lines consumed.
    pub lines: u64,
    /// Whether no field without quotes holds a zero byte or a tab.
    is_clean: bool,
    row: Row<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        let mut quoted = csv_core::ReaderBuilder::new();
        match dialect.separator {
            Separator::Blanks => quoted.delimiter(b' ').terminator(csv_core::Terminator::Any(b'\t')),
            Separator::Byte(byte) => quoted.delimiter(byte),
        };
        let splits_at_tabs = matches!(dialect.separator, Separator::Blanks | Separator::Byte(b'\t'));
        let is_clean = memchr::memchr2(0, if splits_at_tabs { 0 } else { b'\t' }, text).is_none();
        Self {
            dialect,
            is_clean,
            quoted: quoted.build(),
            len: text.len(),
            rest: text,
            lines: 0,
            row: Row { is_csv: dialect.separator == Separator::Byte(b','), ..Default::default() },
        }
    }

    /// The next row. It is lent, so that one buffer serves them all.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<&Row<'a>>, Fault> {
        while !self.rest.is_empty() {
            // Joining files leaves their byte-order marks at the starts of lines.
            let start = self.rest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.rest);
            self.lines += 1;
            (self.row.line, self.row.offset) = (self.lines, self.len - self.rest.len());
            (self.row.text, self.rest) = split_line(start);
            let unindented = self.row.text.trim_ascii_start();
            self.row.comment = self.dialect.comments && matches!(unindented, [b'#' | b'%', ..]);
            if self.row.comment {
                let marks = unindented.iter().take_while(|byte| b"#%".contains(byte)).count();
                self.split(start, self.row.text.len() - unindented.len() + marks, false)?;
                return Ok(Some(&self.row));
            }
            self.split(start, 0, self.dialect.quotes)?;
            if self.row.len() > 0 {
                return Ok(Some(&self.row));
            }
        }
        Ok(None)
    }

    /// Splits the row that begins `text`, from `position` on. A quoted field can extend it past its first line.
    fn split(&mut self, text: &'a [u8], mut position: usize, quotes: bool) -> Result<(), Fault> {
        let separator = self.dialect.separator;
        let padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && separator != Separator::Byte(**byte);
        self.row.unescaped.clear();
        self.row.fields.clear();
        self.row.is_clean = self.is_clean;
        while position < self.row.text.len() {
            position += self.row.text[position..].iter().take_while(padding).count();
            let rest = &self.row.text[position..];
            if quotes
                && rest.starts_with(b"\"")
                && let Some(consumed) = self.unquote(text, position)?
            {
                position += consumed;
                continue;
            }
            let len = match separator {
                // NetworkX ends a row with a dictionary, which is one field.
                _ if rest.starts_with(b"{'") && rest.trim_ascii_end().ends_with(b"}") => {
                    self.row.is_clean = false;
                    rest.len()
                }
                Separator::Blanks => find_either(&text[position..], rest.len(), [b' ', b'\t']),
                Separator::Byte(byte) => find_either(&text[position..], rest.len(), [byte; 2]),
            };
            self.row.fields.push(Field::Text(trimmed(&rest[..len])));
            position += len + 1;
        }
        while self.row.len() > 0 && self.row.field(self.row.len() - 1).is_empty() {
            self.row.fields.pop();
        }
        Ok(())
    }

    /// Appends the quoted field at `position`, and returns its length with the separator. A field that only
    /// begins with a quotation, such as `"Weird Al" Yankovic`, is left to be taken as it stands.
    fn unquote(&mut self, text: &'a [u8], position: usize) -> Result<Option<usize>, Fault> {
        let inner = &self.row.text[position + 1..];
        let len = find_either(&text[position + 1..], inner.len(), [b'"', b'\t']);
        let separator = if let Separator::Byte(byte) = self.dialect.separator { byte } else { b' ' };
        if inner.get(len) == Some(&b'"') && inner.get(len + 1).is_none_or(|&next| next == separator) {
            self.row.fields.push(Field::Text(trimmed(&inner[..len])));
            return Ok(Some(len + 3));
        }

        self.row.is_clean = false;
        let start = self.row.unescaped.len();
        let (mut end, mut open) = (position, false);
        self.quoted.reset();
        loop {
            let mut output = [0; 128];
            let (result, read, written) = self.quoted.read_field(&self.row.text[end..], &mut output);
            self.row.unescaped.extend_from_slice(&output[..written]);
            open ^= memchr::memchr_iter(b'"', &self.row.text[end..end + read]).count() % 2 == 1;
            end += read;
            let separated = matches!(result, csv_core::ReadFieldResult::Field { .. });
            if separated || end == self.row.text.len() && !open {
                if self.row.text[..end - usize::from(separated)].trim_ascii_end().ends_with(b"\"") && !open {
                    self.row.fields.push(Field::Unescaped(start..self.row.unescaped.len()));
                    return Ok(Some(end - position));
                }
                if self.lines > self.row.line {
                    break;
                }
                self.row.unescaped.truncate(start);
                return Ok(None);
            }
            if end == self.row.text.len() {
                if self.rest.is_empty() || self.dialect.separator == Separator::Blanks {
                    break;
                }
                let (line, rest) = split_line(self.rest);
                self.row.text = &text[..text.len() - self.rest.len() + line.len().max(1)];
                (self.rest, self.lines) = (rest, self.lines + 1);
            }
        }
        Err(Fault::at(self.row.line, split_line(text).0, "a quote is opened and not closed"))
    }
}

/// Where the first of these `bytes` is in the first `len` of `text`, or `len`. Fields are too short for a call to `memchr`, so
/// this reads eight bytes at a time, also past `len`.
#[inline(always)]
fn find_either(text: &[u8], len: usize, bytes: [u8; 2]) -> usize {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let mut at = 0;
    while let Some(&word) = text[at..].first_chunk() {
        // Subtracting 1 sets the high bit of a zero byte, and of no byte before the first of those.
        let marks = |byte: u8| {
            let differences = u64::from_le_bytes(word) ^ (u64::from(byte) * EACH);
            differences.wrapping_sub(EACH) & !differences & (0x80 * EACH)
        };
        let before = (marks(bytes[0]) | marks(bytes[1])).trailing_zeros() as usize / 8;
        at += before;
        if before < 8 || at >= len {
            return at.min(len);
        }
    }
    (at..len).find(|&at| bytes.contains(&text[at])).unwrap_or(len)
}
