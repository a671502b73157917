//! Splitting text into rows of fields.

use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;

use crate::read::error::Fault;
use crate::read::input::split_line;
use crate::write::needs_formula_guard;
use eigencut_graph::names::check_name;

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
    bytes: Vec<u8>,
    fields: Vec<Range<usize>>,
}

impl Row<'_> {
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Empty if the row is too short.
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(&[], |range| &self.bytes[range.clone()])
    }

    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|column| self.field(column))
    }

    /// A field as the name of a node.
    pub fn name(&self, column: usize, dialect: Dialect) -> Result<&[u8], Fault> {
        let name = self.field(column);
        check_name(name).map_err(|message| self.fault(format_args!("column {}: {message}", column + 1)))?;
        let guarded =
            dialect.separator == Separator::Byte(b',') && name[0] == b'\'' && needs_formula_guard(&name[1..]);
        Ok(&name[usize::from(guarded)..])
    }

    pub fn fault(&self, message: impl fmt::Display) -> Fault {
        Fault::at(self.line, self.text, message)
    }

    fn push(&mut self, start: usize) {
        let field = &self.bytes[start..];
        // Spreadsheets pad with no-break spaces too, so anything but ASCII gets the slower trim.
        let (unindented, trimmed) = match (field.first(), field.last()) {
            (Some(33..128), Some(33..128)) => (field.len(), field.len()),
            _ => (field.trim_start().len(), field.trim().len()),
        };
        let start = self.bytes.len() - unindented;
        self.fields.push(start..start + trimmed);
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
    row: Row<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        let mut quoted = csv_core::ReaderBuilder::new();
        match dialect.separator {
            Separator::Blanks => quoted.delimiter(b' ').terminator(csv_core::Terminator::Any(b'\t')),
            Separator::Byte(byte) => quoted.delimiter(byte),
        };
        Self { dialect, quoted: quoted.build(), len: text.len(), rest: text, lines: 0, row: Row::default() }
    }

    /// The next row. It is lent, so that one buffer serves them all.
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
        self.row.bytes.clear();
        self.row.fields.clear();
        while position < self.row.text.len() {
            position += self.row.text[position..].iter().take_while(padding).count();
            let start = self.row.bytes.len();
            let quoted = quotes && self.row.text.get(position) == Some(&b'"');
            position += match if quoted { self.unquote(text, position)? } else { None } {
                Some(consumed) => consumed,
                None => {
                    let rest = &self.row.text[position..];
                    let len = field_length(rest, separator);
                    self.row.bytes.extend_from_slice(&rest[..len]);
                    len + 1
                }
            };
            self.row.push(start);
        }
        while self.row.fields.last().is_some_and(Range::is_empty) {
            self.row.fields.pop();
        }
        Ok(())
    }

    /// Appends the quoted field at `position`, and returns its length with the separator. A field that only
    /// begins with a quotation, such as `"Weird Al" Yankovic`, is left to be taken as it stands.
    fn unquote(&mut self, text: &'a [u8], position: usize) -> Result<Option<usize>, Fault> {
        let start = self.row.bytes.len();
        let (mut end, mut open) = (position, false);
        self.quoted.reset();
        loop {
            let mut output = [0; 128];
            let (result, read, written) = self.quoted.read_field(&self.row.text[end..], &mut output);
            self.row.bytes.extend_from_slice(&output[..written]);
            open ^= memchr::memchr_iter(b'"', &self.row.text[end..end + read]).count() % 2 == 1;
            end += read;
            let separated = matches!(result, csv_core::ReadFieldResult::Field { .. });
            if separated || end == self.row.text.len() && !open {
                if self.row.text[..end - usize::from(separated)].trim_ascii_end().ends_with(b"\"") && !open {
                    return Ok(Some(end - position));
                }
                if self.lines > self.row.line {
                    break;
                }
                self.row.bytes.truncate(start);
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

/// The length of the unquoted field that begins `text`. NetworkX ends a row with a dictionary, which is one field.
fn field_length(text: &[u8], separator: Separator) -> usize {
    if text.starts_with(b"{'") && text.trim_ascii_end().ends_with(b"}") {
        return text.len();
    }
    let end = match separator {
        Separator::Blanks => text.iter().position(|byte| matches!(byte, b' ' | b'\t')),
        Separator::Byte(separator) => text.iter().position(|&byte| byte == separator),
    };
    end.unwrap_or(text.len())
}
