//! How to read a table of edges, judged from its first rows.

use super::banner::{Banner, Meaning};
use super::doubts::{FirstRow, Rival, refuse_counts, refuse_matrix, refuse_neighbor_table, refuse_points};
use super::header::Hints;
use super::modes::Modes;
use super::roles::{Roles, has_words};
use crate::read::error::Fault;
use crate::read::table::header::known_ends;
use crate::read::table::number::decimal_mark;
use crate::read::table::{Kind, Table};
use crate::read::{Decimal, ReadOptions};

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    None,
    Column(usize, Decimal),
    /// In NetworkX's dictionary in the third column.
    Attributes,
    /// 1, or −1 where the third column of KONECT's dynamic file removes the edge.
    Konect,
}

pub struct Layout<'a> {
    pub table: &'a Table,
    /// The columns of the two ids.
    pub ends: [usize; 2],
    pub weights: Weights,
    pub ignores_extra_fields: bool,
    pub modes: Modes,
    pub banner: Banner,
    /// Whether the user named the columns.
    pub is_chosen: bool,
    /// Whether weights may be negative.
    pub signed: bool,
    /// The columns that are kept as attributes.
    pub attributes: Vec<usize>,
    pub rival: Option<Rival>,
    pub first_row: Option<FirstRow>,
}

impl<'a> Layout<'a> {
    pub fn of(table: &'a Table, hints: Hints, options: &ReadOptions) -> Result<Self, Fault> {
        let (banner, titles, is_chosen) = (hints.banner, table.titles(), !options.columns.is_empty());
        let (known, is_settled) = (known_ends(&titles), is_chosen || banner.is_konect);
        let is_guessed = !is_settled && known.is_none();
        if is_guessed {
            refuse_matrix(table)?;
        }
        let Roles { ends, weight } = Roles::of(table, hints, options)?;
        if let Some(&end) =
            ends.iter().find(|&&end| matches!(table.columns[end].kind, Kind::Numbers(_) | Kind::Nested))
        {
            return Err(Fault::new(format!(
                "{} holds lists or records, and not nodes; use --points if they are coordinates, or --columns",
                table.label(end)
            )));
        }
        match known {
            _ if is_settled => {}
            Some(_) if !titles[ends[0]].ends_with(b"1") => refuse_counts(table, ends)?,
            _ => refuse_points(table, ends, is_guessed)?,
        }
        let weights = match weight.filter(|_| !options.unweighted) {
            _ if banner.meaning == Meaning::Changes && !is_chosen => Weights::Konect,
            None if banner.meaning == Meaning::Counts && !is_chosen && !options.unweighted => Weights::Konect,
            None => Weights::None,
            Some(2) if !table.columns[2].all(|cell| !cell.starts_with(b"{")) => Weights::Attributes,
            Some(column) => Weights::Column(column, decimal_mark(table, &[column], options.decimal)?),
        };
        let modes = match options.bipartite.or(banner.bipartite.then_some(true)) {
            Some(true) => Modes::Two,
            None if known != Some(ends) => Modes::of(ends.map(|end| titles[end])),
            _ => Modes::One,
        };
        let is_guessed = is_guessed && !matches!(modes, Modes::Two | Modes::Named);
        let (data, is_spare) =
            (table.data_columns(), |column: usize| !has_words(table) || Some(column) != weight);
        if is_guessed && data.starts_with(&ends) && data.iter().all(|&column| is_spare(column)) {
            refuse_neighbor_table(table)?;
        }
        let is_attribute = |column: &usize| {
            options.edge_attributes
                && !titles[*column].is_empty()
                && !ends.contains(column)
                && !matches!(weights, Weights::Column(own, _) if own == *column)
        };
        Ok(Self {
            table,
            ends,
            weights,
            ignores_extra_fields: options.unweighted || is_settled,
            modes,
            banner,
            is_chosen,
            signed: options.signed,
            attributes: data.into_iter().filter(is_attribute).collect(),
            rival: is_guessed.then(|| Rival::of(table, ends, is_spare)).flatten(),
            first_row: hints.is_unsure.then(|| FirstRow::of(table, ends)).flatten(),
        })
    }

    pub fn weight_column(&self) -> Option<usize> {
        match self.weights {
            Weights::None => None,
            Weights::Column(column, _) => Some(column),
            Weights::Attributes | Weights::Konect => Some(2),
        }
    }

    pub fn check_declared(&self, rows: usize) -> Result<(), Fault> {
        match self.banner.rows {
            Some((declared, line)) if rows < declared => Err(Fault::on(
                line,
                format!(
                    "this comment declares {declared} edges, but the file has {rows}; it is cut off, or else delete the comment"
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn describe(&self) -> Vec<String> {
        let mut phrases = self.table.describe("edge list");
        phrases.extend(
            (self.ends != [0, 1])
                .then(|| format!("nodes in columns {} and {}", self.ends[0] + 1, self.ends[1] + 1)),
        );
        phrases.extend(match self.weights {
            Weights::Column(column, Decimal::Point) => Some(format!("weights in column {}", column + 1)),
            Weights::Column(column, Decimal::Comma) => {
                Some(format!("weights with decimal commas in column {}", column + 1))
            }
            Weights::Attributes => Some("NetworkX attributes".into()),
            Weights::Konect if self.banner.meaning == Meaning::Changes => {
                Some("the edges that remain after all changes".into())
            }
            Weights::Konect => Some("repeats are counted".into()),
            Weights::None => None,
        });
        let is_ignored =
            |column: &&usize| !self.ends.contains(column) && Some(**column) != self.weight_column();
        let ignored = self.table.data_columns().iter().filter(is_ignored).count();
        phrases.extend((ignored > 0).then(|| format!("columns ignored: {ignored}")));
        phrases
    }
}
