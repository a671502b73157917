//! GDF: a table of nodes under `nodedef>`, then one of edges under `edgedef>`.

use std::borrow::Cow;

use bstr::ByteSlice;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, for_each_line, tokens};
use super::error::Fault;
use super::input::Input;
use super::roster::Roster;
use super::table::records::trimmed;
use super::{Loaded, ReadOptions};
use crate::attributes::Type;

/// The table that is being read, and its columns that matter.
enum Table {
    Nodes { label: Option<usize> },
    Edges { weight: Option<usize>, directed: Option<usize> },
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (mut table, mut declared, mut roster, mut edges) =
        (None, Vec::new(), Roster::default(), EdgeBuffer::new(options));
    for_each_line(input, context, |text, line| {
        let text = text.trim_ascii();
        let title =
            text.first_chunk::<8>().map_or([0; 8], |title| title.map(|byte| byte.to_ascii_lowercase()));
        if matches!(&title, b"nodedef>" | b"edgedef>") {
            // A column is declared as its name and its type.
            let columns = fields(&text[8..])?;
            let column = |name: &str| {
                columns.iter().position(|column| {
                    tokens(column).next().is_some_and(|own| own.eq_ignore_ascii_case(name.as_bytes()))
                })
            };
            let word = |column: &[u8], at: usize| {
                tokens(column).nth(at).unwrap_or_default().to_str_lossy().into_owned()
            };
            declared =
                columns.iter().map(|column| (word(column, 0), Some(Type::named(&word(column, 1))))).collect();
            table = Some(match title[0] {
                b'n' => Table::Nodes { label: column("label") },
                _ => Table::Edges { weight: column("weight"), directed: column("directed") },
            });
            return Ok(());
        }
        if text.is_empty() {
            return Ok(());
        }
        let (row, width) = (fields(text)?, declared.len());
        let attributes =
            |first: usize| declared.iter().zip(&row).skip(first).filter(|(_, value)| !value.is_empty());
        let cell =
            |column: Option<usize>| row.get(column?).map(|cell| &cell[..]).filter(|cell| !cell.is_empty());
        match table {
            None => Err("a GDF file starts with `nodedef>`; for an edge list, use --format edges".into()),
            _ if row.iter().skip(width).any(|cell| !cell.is_empty()) => {
                Err(format!("there are more than {width} fields; quote those that hold commas"))
            }
            Some(Table::Nodes { label }) => {
                roster.declare(&row[0], cell(label))?;
                let kept = attributes(1).filter(|_| options.node_attributes);
                kept.for_each(|((name, value_type), value)| roster.note(name, *value_type, value));
                Ok(())
            }
            Some(Table::Edges { weight, directed }) => {
                let mut end = |column: usize| roster.mention(cell(Some(column)).unwrap_or_default(), line);
                let ends = [end(0)?, end(1)?];
                edges.expect(if cell(directed).is_some_and(|cell| cell.eq_ignore_ascii_case(b"true")) {
                    Entry::Arc
                } else {
                    Entry::Edge
                });
                edges.push(ends, cell(weight))?;
                attributes(2).for_each(|((name, value_type), value)| edges.note(name, *value_type, value));
                Ok(())
            }
        }
    })?;
    if !matches!(table, Some(Table::Edges { .. })) {
        return Err(Fault::new("the file has no `edgedef>` table, so it may be cut off"));
    }
    roster.finish(edges, "GDF", context)
}

/// The fields of a row. Each may be in single or in double quotes, which is more than a CSV parser allows.
fn fields(mut text: &[u8]) -> Result<Vec<Cow<'_, [u8]>>, String> {
    let mut fields = Vec::with_capacity(4);
    loop {
        text = text.trim_ascii_start();
        let len = if let [quote @ (b'"' | b'\''), rest @ ..] = text {
            let closes = |&at: &usize| matches!(rest[at + 1..].trim_ascii_start(), [] | [b',', ..]);
            let end =
                memchr::memchr_iter(*quote, rest).find(closes).ok_or("a quote is opened and not closed")?;
            fields.push(rest[..end].trim().replace([*quote; 2], [*quote]).into());
            end + 2
        } else {
            let len = text.iter().take_while(|&&byte| byte != b',').count();
            fields.push(trimmed(&text[..len]).into());
            len
        };
        match text[len..].trim_ascii_start() {
            [] => return Ok(fields),
            rest => text = &rest[1..],
        }
    }
}
