//! Which columns of a table hold the nodes and the weights of its edges.

use super::banner::Meaning;
use super::header::Hints;
use crate::read::ReadOptions;
use crate::read::error::Fault;
use crate::read::table::header::{find_column, known_ends, word};
use crate::read::table::number::{Decimal, is_number};
use crate::read::table::{Column, Kind, Table};

pub const WEIGHT_WORDS: [&str; 14] = [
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

#[derive(Clone, Copy, PartialEq)]
pub struct Roles {
    pub ends: [usize; 2],
    pub weight: Option<usize>,
}

impl Roles {
    pub fn of(table: &Table, Hints { banner, .. }: Hints, options: &ReadOptions) -> Result<Self, Fault> {
        let first_two = |weight: Option<usize>| Self { ends: [0, 1], weight };
        // A comment is only a hint. It overrules the usual reading if it moves a column or calls the third one a time.
        let is_comment = table.lines().is_some_and(|lines| lines.header.is_none());
        let says_more = || {
            Self::by_titles(table).ok() != Some(first_two(None))
                || table.columns.get(2).is_some_and(names_a_time)
        };
        let Self { ends, weight } = match &options.columns[..] {
            [] if has_words(table) && (!is_comment || says_more()) => Self::by_titles(table)?,
            [] if table.columns.len() < 2 => return Err(too_narrow(table)),
            [] if banner.is_konect => {
                first_two((table.columns.len() > 2 && banner.meaning != Meaning::Unweighted).then_some(2))
            }
            [] => first_two(third_column(table, !options.unweighted)?),
            chosen => return Self::chosen(table, chosen),
        };
        Ok(Self { ends, weight: weight.or_else(|| sign_column(table, ends).filter(|_| options.signed)) })
    }

    fn chosen(table: &Table, columns: &[String]) -> Result<Self, Fault> {
        match columns.iter().map(|column| table.chosen(column)).collect::<Result<Vec<_>, _>>()?[..] {
            [source, target] if source != target => Ok(Self { ends: [source, target], weight: None }),
            [source, target, weight] if source != target && ![source, target].contains(&weight) => {
                Ok(Self { ends: [source, target], weight: Some(weight) })
            }
            _ => Err(Fault::new("name two or three different columns: source, target and perhaps weight")),
        }
    }

    fn by_titles(table: &Table) -> Result<Self, Fault> {
        let (titles, data) = (table.titles(), table.data_columns());
        let (weight, known) = (weight_column(&titles), known_ends(&titles));
        let ends = known.or_else(|| likeliest_ends(table, weight)).ok_or_else(|| too_narrow(table))?;
        if ends.iter().any(|&end| WEIGHT_WORDS[..3].contains(&&*word(titles[end]))) {
            let message = "the header names weights, and only one column of nodes; if both hold nodes, say so with --columns";
            return Err(table.header_fault(message));
        }
        // Programs number the columns that have no titles: 2, V3 or column_2, and in pandas a lone one is 0.
        let stem =
            |column: usize| word(titles[column]).replace(|character: char| character.is_ascii_digit(), "");
        let is_made_up = |&third: &usize| {
            table.columns[third].kind == Kind::Number
                && (titles[third] == b"0" || ends.iter().all(|&end| stem(end) == stem(third)))
        };
        let third = data.into_iter().find(|column| {
            !ends.contains(column) && *column > ends[1] || table.columns[ends[1]].is_bare_index()
        });
        Ok(Self { ends, weight: weight.or(third.filter(is_made_up)).filter(|column| !ends.contains(column)) })
    }
}

/// Whether it has titles, and not just pandas' numbers.
pub fn has_words(table: &Table) -> bool {
    table.has_titles && !table.columns.iter().all(|column| is_number(&column.title))
}

fn too_narrow(table: &Table) -> Fault {
    table
        .fault(0, "the table needs two columns of nodes; if a data frame's index holds nodes, give it a name")
}

pub fn weight_column(titles: &[&[u8]]) -> Option<usize> {
    let find = |test: &dyn Fn(String) -> bool| titles.iter().position(|title| test(word(title)));
    find_column(titles, &WEIGHT_WORDS[..3])
        .or_else(|| find(&|word| word.starts_with("weight")))
        .or_else(|| find_column(titles, &WEIGHT_WORDS))
        .or_else(|| find(&|word| word.ends_with("weight") || word.ends_with("score")))
}

/// The first two columns that are nothing else. If there are not two, those that seem to be something else count too, in the
/// order in which that is least certain.
fn likeliest_ends(table: &Table, weight: Option<usize>) -> Option<[usize; 2]> {
    let (order, data) = (table.in_order(), table.data_columns());
    let levels = table.columns.iter().filter(|column| column.is_index).count();
    let doubt = |position: usize| match &table.columns[position] {
        own if own.is_bare_index() && levels > 1 => 3,
        own if own.is_bare_index() && own.kind == Kind::Text => 5,
        own if own.is_bare_index() => usize::MAX,
        _ if Some(position) == weight => 4,
        own if position == data[0]
            && ["index", "id", "edgeid", "edge", "row", "no"].contains(&&*word(&own.title)) =>
        {
            2
        }
        own if own.is_index && levels == 1 && own.has_no_repeats() => 1,
        own => usize::from(names_a_time(own) || matches!(own.kind, Kind::Numbers(_) | Kind::Nested)),
    };
    (0..=5).find_map(|most| {
        order
            .iter()
            .copied()
            .filter(|&column| doubt(column) <= most)
            .collect::<Vec<_>>()
            .first_chunk()
            .copied()
    })
}

fn names_a_time(column: &Column) -> bool {
    let word = word(&column.title);
    ["time", "timestamp", "date", "year"]
        .iter()
        .any(|part| word.starts_with(part) || word.ends_with(part) && word != "candidate")
}

/// Without titles, a third column of numbers is the weights.
fn third_column(table: &Table, wanted: bool) -> Result<Option<usize>, Fault> {
    let [sources, targets, third, ..] = &table.columns[..] else { return Ok(None) };
    if !third.cells.iter().any(|cell| is_number(cell) || cell.starts_with(b"{")) {
        let message = "which columns hold the nodes? Name them, as in --columns 1,2, or quote names that hold the separator. For lists of neighbours, use --format adjlist";
        return if sources.is_number() && targets.is_number() {
            Ok(None)
        } else {
            Err(table.fault(0, message))
        };
    }
    if let Some(times) = third.times().filter(|_| wanted) {
        return Err(table.fault(0, format_args!("column 3 looks like {times}; use --unweighted to ignore it, or --columns 1,2,3 if it holds weights")));
    }
    Ok(wanted.then_some(2))
}

/// The column of a signed graph's weights, whatever its title: one with negative numbers, or else the only other.
fn sign_column(table: &Table, ends: [usize; 2]) -> Option<usize> {
    let others = Vec::from_iter(table.data_columns().into_iter().filter(|column| !ends.contains(column)));
    let has_negatives = |own: &Column| {
        !own.all(|cell| {
            Decimal::Point.parse(cell).or(Decimal::Comma.parse(cell)).is_none_or(|number| number >= 0.0)
        })
    };
    others.iter().copied().find(|&column| {
        table.columns[column].is_number() && (others.len() == 1 || has_negatives(&table.columns[column]))
    })
}
