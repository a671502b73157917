//! Finding the header of an edge list, and the columns of its nodes and weights.

use std::collections::BTreeSet;

use eigencut_graph::names::is_integer;

use super::modes::names_a_kind;
use super::times::times;
use crate::read::Decimal;
use crate::read::error::Fault;
use crate::read::table::header::{chosen_column, find_column, index_columns, word};
use crate::read::table::number::is_number;
use crate::read::table::records::Row;

/// Names of the two id columns. They may also end in "id", "node" or "name".
const END_WORDS: [[&str; 2]; 20] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["src", "trg"],
    ["source", "destination"],
    ["source", "dest"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["start", "end"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["citing", "cited"],
    ["follower", "followee"],
    ["parent", "child"],
    ["head", "tail"],
    ["ego", "alter"],
    ["id1", "id2"],
    ["v1", "v2"],
];
const WEIGHT_WORDS: [&str; 14] = [
    "weight",
    "weights",
    "edgeweight",
    "wt",
    "w",
    "value",
    "strength",
    "count",
    "frequency",
    "freq",
    "similarity",
    "score",
    "rating",
    "amount",
];

pub fn owned(row: &Row) -> Vec<Vec<u8>> {
    row.fields().map(<[u8]>::to_vec).collect()
}

/// Whether the row holds a name that the user gave to a column.
pub fn names_columns(row: &Row, columns: &[String]) -> bool {
    let is_there = |column: &String| row.fields().any(|field| field.eq_ignore_ascii_case(column.as_bytes()));
    columns.iter().any(|column| column.parse::<usize>().is_err() && is_there(column))
}

/// The id columns, if their names are a known pair or a numbered one such as `node_1` and `node_2`.
pub fn known_ends(names: &[Vec<u8>]) -> Option<[usize; 2]> {
    let words: Vec<String> = names.iter().take(64).map(|name| word(name)).collect();
    let position = |wanted: &str| words.iter().position(|word| word == wanted);
    let known = ["", "id", "node", "nodeid", "name"].iter().find_map(|suffix| {
        END_WORDS.iter().find_map(|[from, to]| {
            Some([position(&format!("{from}{suffix}"))?, position(&format!("{to}{suffix}"))?])
        })
    });
    known.or_else(|| {
        words.iter().enumerate().find_map(|(first, word)| {
            let (stem, second) = numbered_stem(&names[first], word)?;
            Some([first, position(&format!("{stem}{second}"))?])
        })
    })
}

/// The stem of a name such as `protein1` or `gene_a`, and what its partner would end in.
fn numbered_stem<'a>(name: &[u8], word: &'a str) -> Option<(&'a str, char)> {
    let lettered = matches!(name, [.., b'_' | b' ' | b'.', b'a' | b'A'] | [.., b'a'..=b'z', b'A']);
    let split = word
        .strip_suffix('1')
        .map(|stem| (stem, '2'))
        .or_else(|| word.strip_suffix('a').filter(|_| lettered).map(|stem| (stem, 'b')));
    split.filter(|(stem, _)| stem.len() >= 4 && stem.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Known words make a header, unless the rows below use them, or names like them, for nodes.
pub fn has_known_words(row: &Row, below: &[Row]) -> bool {
    let Some(ends) = known_ends(&owned(row)) else { return false };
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
    let names_weights = find_column(&owned(row), &WEIGHT_WORDS).is_some_and(|column| !ends.contains(&column));
    let canonical = words == END_WORDS[0]
        && ends
            .iter()
            .all(|&end| others().all(|other| other.field(end) != row.field(ends[0] + ends[1] - end)));
    names_weights || canonical || !others().any(|other| ends.iter().any(|&end| is_kin(other.field(end))))
}

/// Whether a row has words where all the rows below have numbers, or pandas' nameless index column.
pub fn differs_from_data(row: &Row, below: &[Row]) -> bool {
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
pub fn refuse_unlike_first_row(first: &Row, below: &[Row]) -> Result<(), Fault> {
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
pub fn refuse_ragged(data: &[Row]) -> Result<(), Fault> {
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

/// Under a header such as `source,weight`, a column of nodes is missing.
pub fn refuse_weights_as_nodes(header: &Row) -> Result<(), Fault> {
    let names = owned(header);
    let is_weight =
        |&end: &usize| names.get(end).is_some_and(|name| WEIGHT_WORDS[..3].contains(&&*word(name)));
    if named_columns(&names).0.iter().any(is_weight) {
        return Err(header.fault("the header names weights, and only one column of nodes; if both hold nodes, say so with --columns"));
    }
    Ok(())
}

/// A table of numbers that is very wide, or square with zeros down its diagonal, is an adjacency matrix.
pub fn refuse_matrix(data: &[Row]) -> Result<(), Fault> {
    let Some(first) = data.first().filter(|_| data.iter().all(|row| row.fields().skip(1).all(is_number)))
    else {
        return Ok(());
    };
    let names = first.len().wrapping_sub(data.len());
    let is_zero = |field: &[u8]| Decimal::Point.parse(field) == Some(0.0);
    let square = data.len() >= 3
        && names <= 1
        && data.iter().enumerate().all(|(index, row)| is_zero(row.field(index + names)));
    if square || first.len() > 16 {
        return Err(first.fault("this looks like an adjacency matrix; save it as Matrix Market or as one edge a line. If it is none, use --points for a table of points, --columns for edges, or --format adjlist for lists of neighbours"));
    }
    Ok(())
}

pub fn named_columns(names: &[Vec<u8>]) -> ([usize; 2], Option<usize>) {
    let weight = find_column(names, &WEIGHT_WORDS[..3])
        .or_else(|| names.iter().position(|name| word(name).starts_with("weight")))
        .or_else(|| find_column(names, &WEIGHT_WORDS))
        .or_else(|| {
            names.iter().position(|name| word(name).ends_with("weight") || word(name).ends_with("score"))
        });
    let is_serial = |name: &Vec<u8>| ["id", "edgeid", "edge", "row", "no"].contains(&&*word(name));
    let first = index_columns(names)
        .max(usize::from(names.len() > 2 + usize::from(weight.is_some()) && is_serial(&names[0])));
    let is_taken =
        |column: usize| Some(column) == weight || names.get(column).is_some_and(|name| names_a_time(name));
    let has_enough = (first..names.len()).filter(|&column| !is_taken(column)).count() >= 2;
    let mut free = (first..).filter(|&column| {
        if has_enough { !is_taken(column) } else { names.len() - first == 2 || Some(column) != weight }
    });
    let ends =
        known_ends(names).unwrap_or_else(|| [(); 2].map(|()| free.next().expect("the range is endless")));
    // pandas and R number columns that have no names.
    let nameless =
        names.get(first + 2).is_some_and(|name| name == b"2" || name == b"V3").then_some(first + 2);
    (ends, weight.or(nameless).filter(|column| !ends.contains(column)))
}

fn names_a_time(name: &[u8]) -> bool {
    let word = word(name);
    ["time", "timestamp", "date", "year"]
        .iter()
        .any(|part| word.starts_with(part) || word.ends_with(part) && word != "candidate")
}

/// A comment is only a hint. It overrules the usual reading if it moves a column or calls the third one a time.
pub fn says_more(names: &[Vec<u8>]) -> bool {
    named_columns(names) != ([0, 1], None) || names.get(2).is_some_and(|name| names_a_time(name))
}

/// Without names, a third column of numbers is the weights.
pub fn unnamed_weight(data: &[Row], wanted: bool) -> Result<Option<usize>, Fault> {
    let Some(first) = data.first().filter(|row| row.len() > 2) else { return Ok(None) };
    let is_weight = |row: &Row| is_number(row.field(2)) || row.field(2).starts_with(b"{");
    let numeric_ids = data.iter().all(|row| row.fields().take(2).all(is_number));
    if !data.iter().any(is_weight) {
        let message = "which columns hold the nodes? Name them, as in --columns 1,2, or quote names that hold the separator. For lists of neighbours, use --format adjlist";
        return if numeric_ids { Ok(None) } else { Err(first.fault(message)) };
    }
    if let Some(times) = times(data, 2).filter(|_| wanted) {
        return Err(first.fault(format_args!("column 3 looks like {times}; use --unweighted to ignore it, or --columns 1,2,3 if it holds weights")));
    }
    Ok(wanted.then_some(2))
}

/// The column of a signed graph's weights, whatever its name: one with negative numbers, or else the only other.
pub fn sign_column(data: &[Row], ends: [usize; 2], width: usize) -> Option<usize> {
    let is_numeric =
        |&column: &usize| !ends.contains(&column) && data.iter().all(|row| is_number(row.field(column)));
    let has_negatives = |&column: &usize| data.iter().any(|row| row.field(column).starts_with(b"-"));
    (0..width).filter(is_numeric).find(|column| width == 3 || has_negatives(column))
}

pub fn chosen_columns(
    columns: &[String],
    names: &[Vec<u8>],
    width: usize,
) -> Result<([usize; 2], Option<usize>), Fault> {
    let find = |column: &String| chosen_column(column, names, width);
    match columns.iter().map(find).collect::<Result<Vec<_>, _>>()?[..] {
        [source, target] if source != target => Ok(([source, target], None)),
        [source, target, weight] if source != target && ![source, target].contains(&weight) => {
            Ok(([source, target], Some(weight)))
        }
        _ => Err(Fault::new("name two or three different columns: source, target and perhaps weight")),
    }
}
