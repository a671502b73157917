//! Points in a table.

use eigencut_graph::names::check_name;
use eigencut_points::Coordinates;
use eigencut_runtime::Context;

use super::roles::{Roles, is_called_name};
use crate::attributes;
use crate::read::error::Fault;
use crate::read::table::Table;
use crate::read::table::block::{Block, Number, Wanted};
use crate::read::table::number::decimal_mark;
use crate::read::vocabulary::Vocabulary;
use crate::read::{Decimal, ReadOptions};
use crate::text::printable;

/// A table's points, in the order of its rows.
pub struct Listed {
    pub coordinates: Coordinates,
    pub dimensions: usize,
    /// The columns that those came from.
    #[cfg_attr(not(feature = "arrow"), expect(dead_code))]
    pub columns: Vec<usize>,
    /// The column of names, with them.
    pub names: Option<(usize, Vocabulary)>,
    /// What is wrong with a column that is called `name` or the like, if none names the rows.
    pub bad_name: Option<Fault>,
    pub attributes: attributes::Table,
    pub reading: Vec<String>,
}

pub fn read(table: &Table, options: &ReadOptions, context: &Context) -> Result<Listed, Fault> {
    let roles = Roles::of(table, options)?;
    match roles.coordinates.iter().all(|&column| table.columns[column].is_single) {
        true => read_as::<f32>(table, roles, options, context),
        false => read_as::<f64>(table, roles, options, context),
    }
}

fn read_as<T: Number>(
    table: &Table,
    roles: Roles,
    options: &ReadOptions,
    context: &Context,
) -> Result<Listed, Fault>
where
    Coordinates: From<Vec<T>>,
{
    let Roles { coordinates, others, candidates } = roles;
    let decimal = decimal_mark(table, &coordinates, options.decimal)?;
    let wanted = Wanted { numbers: &coordinates, texts: &others, decimal, missing_is_zero: false };
    let (mut block, passed) = Block::<T>::read(table, &wanted, context)?;
    // Where the rows start with text, they may start with a comment's mark.
    passed.suspects.into_iter().flatten().find(|_| others.contains(&0)).map_or(Ok(()), Err)?;
    // The last of 1, 2 and 3 is their sum too.
    let has_totals =
        block.without_totals(table, block.len() <= 8 && (others.is_empty() || block.values.len() < 8))?;

    let (mut names, mut bad_name) = (None, None);
    for (&column, cells) in others.iter().zip(&block.texts).take(candidates) {
        match distinct(cells) {
            Ok(words) => names = Some((column, words)),
            Err((row, message)) if is_called_name(&table.columns[column]) => {
                bad_name.get_or_insert_with(|| {
                    block.fault(table, row, format!("{}: {message}", table.label(column)))
                });
            }
            Err(_) => {}
        }
        if names.is_some() {
            break;
        }
    }
    let named = names.as_ref().map(|names| names.0);
    let bad_name = bad_name.filter(|_| named.is_none_or(|column| table.columns[column].is_bare_index()));
    let kept = others
        .iter()
        .zip(block.texts)
        .filter(|&(&column, _)| Some(column) != named && !table.columns[column].is_bare_index());
    let attributes = attributes::Table::from_iter(kept.map(|(&column, cells)| {
        let mut attribute = table.attribute(column);
        cells.into_iter().enumerate().for_each(|(row, cell)| attribute.push(row, cell));
        attribute
    }));
    let titles = bstr::join(", ", attributes.columns.iter().map(|column| &column.name));
    let phrases = [
        named.map(|column| format!("names in column {}", column + 1)),
        (decimal == Decimal::Comma).then(|| "decimal commas".into()),
        (!titles.is_empty()).then(|| format!("attributes `{}`", printable(&titles))),
        has_totals.then(|| "a row of totals left out".into()),
    ];
    let reading = table.describe("points").into_iter().chain(phrases.into_iter().flatten()).collect();
    Ok(Listed {
        coordinates: block.values.into(),
        dimensions: block.width,
        columns: coordinates,
        names,
        bad_name,
        attributes,
        reading,
    })
}

/// The cells as names, or the first row that has none of its own, and why.
fn distinct(cells: &[Box<[u8]>]) -> Result<Vocabulary, (usize, String)> {
    let mut names = Vocabulary::default();
    for (row, name) in cells.iter().enumerate() {
        check_name(name).map_err(|message| (row, message.into()))?;
        if names.insert(name).map_err(|error| (row, error.to_string()))? as usize != row {
            return Err((
                row,
                format!(
                    "the name `{}` is that of an earlier row too; make the names differ, or give their column another title",
                    printable(name)
                ),
            ));
        }
    }
    Ok(names)
}
