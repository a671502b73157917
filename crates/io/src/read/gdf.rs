//! GDF: a table of nodes under `nodedef>`, then one of edges under `edgedef>`.

use std::borrow::Cow;

use bstr::ByteSlice;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, for_each_line};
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

/// A column, which is declared as `title TYPE default value`. The title may have spaces, and the rest may be missing.
struct Declared {
    title: String,
    value_type: Option<Type>,
    default: Option<Vec<u8>>,
}

impl Declared {
    fn of(text: &[u8]) -> Self {
        let unquoted = |text: &[u8]| text.trim().trim_with(|mark| mark == '"' || mark == '\'').to_vec();
        let mark = text.to_ascii_lowercase().find(" default ");
        let (text, default) =
            mark.map_or((text, None), |at| (text[..at].trim(), Some(unquoted(&text[at + 9..]))));
        let typed = text.rsplit_once_str(" ").and_then(|(title, name)| {
            let name = name.split_str("(").next()?.to_str().ok()?;
            let is_text =
                ["varchar", "string", "text", "char"].iter().any(|own| name.eq_ignore_ascii_case(own));
            Some((title, Type::named(name))).filter(|own| is_text || own.1 != Type::Text)
        });
        let title = unquoted(typed.map_or(text, |own| own.0)).to_str_lossy().into_owned();
        Self { title, value_type: typed.map(|own| own.1), default: default.filter(|value| !value.is_empty()) }
    }
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (mut table, mut declared, mut roster, mut edges) =
        (None, Vec::<Declared>::new(), Roster::default(), EdgeBuffer::new(options));
    for_each_line(input, context, |text, line| {
        let text = text.trim_ascii();
        let title =
            text.first_chunk::<8>().map_or([0; 8], |title| title.map(|byte| byte.to_ascii_lowercase()));
        if matches!(&title, b"nodedef>" | b"edgedef>") {
            declared = fields(&text[8..])?.iter().map(|column| Declared::of(column)).collect();
            let column = |name: &str| declared.iter().position(|own| own.title.eq_ignore_ascii_case(name));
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
        let cell = |column: Option<usize>| {
            let given = row.get(column?).map(|cell| &cell[..]).filter(|cell| !cell.is_empty());
            given.or(declared.get(column?)?.default.as_deref())
        };
        let attributes = |first: usize| {
            declared
                .iter()
                .enumerate()
                .skip(first)
                .filter_map(|(column, own)| Some((own, cell(Some(column))?)))
        };
        match table {
            None => Err("a GDF file starts with `nodedef>`; for an edge list, use --format edges".into()),
            _ if row.iter().skip(width).any(|cell| !cell.is_empty()) => {
                Err(format!("there are more than {width} fields; quote those that hold commas"))
            }
            Some(Table::Nodes { label }) => {
                roster.declare(&row[0], cell(label))?;
                let kept = attributes(1).filter(|_| options.node_attributes);
                kept.for_each(|(own, value)| roster.note(&own.title, own.value_type, value));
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
                attributes(2).for_each(|(own, value)| edges.note(&own.title, own.value_type, value));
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
