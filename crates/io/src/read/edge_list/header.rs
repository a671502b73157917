//! Where the edges begin in a text, and what its first lines say of them.

use std::collections::BTreeSet;

use eigencut_graph::names::is_integer;

use super::banner::Banner;
use super::modes::{Modes, names_a_kind};
use super::roles::WEIGHT_WORDS;
use crate::read::error::Fault;
use crate::read::table::header::{END_WORDS, Top, column_titles, find_column, known_ends, word};
use crate::read::table::lines::Heading;
use crate::read::table::number::is_number;
use crate::read::table::records::{Dialect, Row};
use crate::read::table::sample::Sample;
use crate::read::{ReadOptions, Separator, matrix};

/// What only a text has to tell.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub banner: Banner,
    /// Whether the first row is taken for an edge, though nothing says that it is one.
    pub is_unsure: bool,
}

pub fn judge(head: &[u8], options: &ReadOptions, hints: &mut Hints) -> Result<Heading, Fault> {
    let dialect = Dialect { separator: Separator::Blanks, comments: !options.no_comments, quotes: true };
    let is_header = |row: &Row| names_columns(row, &options.columns) || known_ends(&row.to_vec()).is_some();
    let mut sample = Sample::new(head, options.separator, dialect, is_header);
    hints.banner = Banner::of(&sample.comments);
    // KONECT splits at any white space, but files with its banner may have commas.
    if hints.banner.is_konect
        && options.separator.is_none()
        && sample.dialect.separator == Separator::Byte(b'\t')
    {
        sample = Sample::split(head, dialect);
    }
    if let Some(heading) = matrix::heading(&sample, options) {
        return Ok(heading);
    }
    let mut heading = heading(&sample, options, hints).map_err(|fault| fault.and(&sample.shown()))?;
    heading.lines.quoted &= head.contains(&b'"');
    heading.lines.allows_more = true;
    Ok(heading)
}

fn heading(sample: &Sample, options: &ReadOptions, hints: &mut Hints) -> Result<Heading, Fault> {
    let (is_konect, is_chosen) = (hints.banner.is_konect, !options.columns.is_empty());
    let named = |row: &Row| names_columns(row, &options.columns);
    let certain = |row: &Row, below: &[Row]| named(row) || has_known_words(row, below);
    // SNAP and NumPy put the header in a comment.
    let commented = sample.comments.last().filter(|row| {
        let has_two_modes = row.len() >= 2 && Modes::of([row.field(0), row.field(1)]) == Modes::Named;
        sample.rows.first().is_some_and(|first| first.len() == row.len())
            && (named(row) || known_ends(&row.to_vec()).is_some() || has_two_modes)
    });
    let is_plain = commented
        .is_some_and(|row| row.text.starts_with(b"# source target") && sample.rows[0].field(0) != b"source");
    let said = options.header.or(is_plain.then_some(false));
    let top @ Top { header, data, .. } = Top::of(sample, said, certain, differs_from_data)?;
    let is_unsure = header.is_none() && said.is_none() && !is_konect;
    if let Some((first, below)) = data.split_first().filter(|_| is_unsure) {
        refuse_unlike_first_row(first, below)?;
    }
    hints.is_unsure = is_unsure && commented.is_none();

    // Counts or pandas' numbers above the edges name nothing.
    let naming = header.filter(|row| is_chosen || !row.fields().all(is_number));
    let titles = naming.or(commented).map(|row| column_titles(row, data));
    let width = match (&titles, sample.dialect.separator) {
        (Some(titles), Separator::Blanks) if header.is_some() => data.first().map_or(titles.len(), Row::len),
        (Some(titles), _) => titles.len(),
        (None, _) if is_konect => data.iter().map(Row::len).max().unwrap_or(0).max(2),
        (None, _) => data.first().map_or(2, Row::len).max(2),
    };
    let titles = titles.filter(|titles| titles.len() == width || known_ends(titles).is_some());
    if !is_chosen && !is_konect && titles.as_deref().and_then(known_ends).is_none() {
        refuse_ragged(data)?;
    }
    Ok(Heading::new(sample, &top, titles.as_deref(), width))
}

/// Whether the row holds a name that the user gave to a column.
fn names_columns(row: &Row, columns: &[String]) -> bool {
    let is_there = |column: &String| row.fields().any(|field| field.eq_ignore_ascii_case(column.as_bytes()));
    columns.iter().any(|column| column.parse::<usize>().is_err() && is_there(column))
}

/// Known words make a header, unless the rows below use them, or names like them, for nodes.
fn has_known_words(row: &Row, below: &[Row]) -> bool {
    let Some(ends) = known_ends(&row.to_vec()) else { return false };
    let words = ends.map(|end| word(row.field(end)));
    let stem = words[0].strip_suffix(['1', 'a']).filter(|stem| words[1].starts_with(stem));
    let is_kin = |name: &[u8]| {
        let name = word(name);
        words.contains(&name)
            || stem
                .and_then(|stem| name.strip_prefix(stem))
                .is_some_and(|end| end.len() == 1 || is_number(end.as_bytes()))
    };
    let others = || below.iter().filter(|other| !other.fields().eq(row.fields()));
    let names_weights =
        find_column(&row.to_vec(), &WEIGHT_WORDS).is_some_and(|column| !ends.contains(&column));
    let canonical = words == END_WORDS[0]
        && ends
            .iter()
            .all(|&end| others().all(|other| other.field(end) != row.field(ends[0] + ends[1] - end)));
    names_weights || canonical || !others().any(|other| ends.iter().any(|&end| is_kin(other.field(end))))
}

/// Whether a row has words where all the rows below have numbers, or pandas' nameless index column.
fn differs_from_data(row: &Row, below: &[Row]) -> bool {
    let heads_numbers = |column: usize| {
        !is_number(row.field(column))
            && !below.is_empty()
            && below.iter().all(|other| is_number(other.field(column)) || other.text == row.text)
    };
    let recurs = |column: usize| {
        below.iter().any(|other| {
            other.text != row.text && other.fields().take(2).any(|name| name == row.field(column))
        })
    };
    let textual = |column: usize| !is_number(row.field(column)) && !recurs(column);
    // pandas' default header, told from an edge by the decimal point in all the weights below.
    let is_numbering = row.text == b"0,1,2"
        && below.len() > 1
        && below.iter().all(|other| other.field(2).contains(&b'.'))
        && below.iter().any(|other| other.field(2).ends_with(b".0") || below.len() >= 20);
    is_numbering
        || row.field(0).is_empty() && row.len() > 2
        || textual(0)
            && textual(1)
            && ((0..row.len()).any(heads_numbers) || row.fields().take(2).all(names_a_kind))
        || is_number(row.field(0))
            && row
                .fields()
                .enumerate()
                .skip(2)
                .any(|(column, name)| WEIGHT_WORDS.contains(&&*word(name)) && heads_numbers(column))
}

/// A first row of words above numbers, such as `Table 1`, or of numbers above words, such as pandas' `0,1`, could be anything. So could
/// numbers in a row of another length.
fn refuse_unlike_first_row(first: &Row, below: &[Row]) -> Result<(), Fault> {
    let numbers = |row: &Row| row.fields().take(2).filter(|field| is_number(field)).count();
    let is_numbering = first.fields().zip(b'0'..=b'9').all(|(field, digit)| field == [digit]);
    let is_unlike = match numbers(first) {
        2 => below.len() >= if is_numbering { 2 } else { 8 } && below.iter().all(|row| numbers(row) == 0),
        _ => below.len() >= 8 && below.iter().all(|row| numbers(row) == 2),
    };
    let is_count = first.fields().all(is_integer)
        && below.len() >= 2
        && below.iter().all(|row| row.len() == below[0].len() && row.len() != first.len());
    if first.len() >= 2 && is_unlike || is_count {
        return Err(first.fault("is this a header or an edge? The rows below are unlike it. Say which with --header or --no-header"));
    }
    Ok(())
}

/// Rows of many lengths are no table.
fn refuse_ragged(data: &[Row]) -> Result<(), Fault> {
    let lengths: BTreeSet<usize> = data.iter().map(Row::len).collect();
    let are_ids = data.iter().all(|row| row.fields().all(is_integer))
        || data.iter().all(|row| !row.fields().any(is_number));
    match data.iter().find(|row| row.len() != data[0].len()) {
        Some(row) if lengths.len() >= 3 && are_ids => Err(row.fault(
            "the rows have many lengths; if each is a node and its neighbours, use --format adjlist, and otherwise quote names that hold the separator",
        )),
        _ => Ok(()),
    }
}
