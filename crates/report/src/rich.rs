//! The values of the nodes' attributes that each cluster is rich in.

use std::collections::HashMap;
use std::fmt;

use eigencut::graph::attributes::Attribute;
use eigencut::graph::write::as_text;
use rayon::prelude::*;

use crate::Nodes;
use crate::nodes::shortened;

const MOST: usize = 3;
/// Numbers count by their lowest and highest quarter, unless they are whole and take at most so many values, as codes do.
const CODES: usize = 100;
/// A value must be this many times as common in the cluster as in all.
const LIFT: f64 = 1.2;

#[derive(Clone)]
pub struct Rich {
    pub attribute: String,
    /// `=`, `≤` or `≥`.
    pub relation: &'static str,
    pub value: String,
    /// Among the nodes that have the attribute, in the cluster and in all clusters.
    pub share: f64,
    pub overall: f64,
    /// The log-likelihood ratio of that share to the overall one.
    surprise: f64,
}

impl fmt::Display for Rich {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { attribute, relation, value, share, overall, .. } = self;
        let (attribute, value) = (shortened(attribute, 30), shortened(value, 40));
        write!(
            formatter,
            "{attribute} {relation} {value} ({:.0}%, overall {:.0}%)",
            100.0 * share,
            100.0 * overall
        )
    }
}

/// For each cluster below `k`, the most surprising values. Each is more so than the best of all would be by chance.
pub fn rich(nodes: &Nodes, labels: &[u32], k: usize) -> Vec<Vec<Rich>> {
    let columns = nodes.table.columns.par_iter().filter(|column| {
        column.look().is_none() && nodes.names.is_none_or(|names| names.name != column.name)
    });
    let (found, mut all) =
        (columns.map(|column| of_column(column, labels, k)).collect::<Vec<_>>(), vec![Vec::new(); k]);
    found.into_iter().flatten().for_each(|(cluster, rich)| all[cluster].push(rich));
    for own in &mut all {
        own.sort_by(|a: &Rich, b| b.surprise.total_cmp(&a.surprise));
        own.truncate(MOST);
    }
    all
}

fn of_column(column: &Attribute, labels: &[u32], k: usize) -> Vec<(usize, Rich)> {
    let (names, classes) = classes(column);
    let cells = column.iter().zip(classes).map(|((node, _), class)| (labels[node] as usize, class));
    let (mut cells, mut sizes, mut totals) =
        (Vec::from_iter(cells.filter(|cell| cell.0 < k)), vec![0.0; k], vec![0.0; names.len() + 1]);
    for &(cluster, class) in &cells {
        (sizes[cluster], totals[class]) = (sizes[cluster] + 1.0, totals[class] + 1.0);
    }
    cells.par_sort_unstable();
    let by_chance = (k as f64 * totals.iter().filter(|&&total| total > 1.0).count() as f64).ln();
    let judge = |run: &[(usize, usize)]| {
        let ((cluster, class), count) = (run[0], run.len() as f64);
        let (share, overall) = (count / sizes[cluster], totals[class] / cells.len() as f64);
        let term = |share: f64, overall: f64| if share > 0.0 { share * (share / overall).ln() } else { 0.0 };
        let surprise = sizes[cluster] * (term(share, overall) + term(1.0 - share, 1.0 - overall));
        let &(relation, value) =
            names.get(class).filter(|_| count > 1.0 && share > LIFT * overall && surprise > by_chance)?;
        Some((
            cluster,
            Rich {
                attribute: column.name.clone(),
                relation,
                value: as_text(value),
                share,
                overall,
                surprise,
            },
        ))
    };
    cells.chunk_by(PartialEq::eq).filter_map(judge).collect()
}

/// A relation and a value.
type Class<'a> = (&'static str, &'a [u8]);

/// The classes of values, and that of each node which has one. The middle half of numbers is the class after the last.
fn classes(column: &Attribute) -> (Vec<Class<'_>>, Vec<usize>) {
    let (mut known, mut names) = (HashMap::new(), Vec::new());
    let class = |(_, value)| *known.entry(value).or_insert_with(|| (names.len(), names.push(("=", value))).0);
    let classes = Vec::from_iter(column.iter().map(class));
    let number =
        |value: &[u8]| str::from_utf8(value).ok()?.parse::<f64>().ok().filter(|number| number.is_finite());
    let distinct = Vec::from_iter(names.iter().filter_map(|name| number(name.1)));
    let least = if distinct.iter().all(|number| number.fract() == 0.0) { CODES } else { 4 };
    // Among measurements, a few words such as `NA` stand for missing ones.
    if distinct.len() <= least || 2 * distinct.len() < names.len() {
        return (names, classes);
    }
    let numbers = Vec::from_iter(column.iter().map(|(_, value)| (number(value).unwrap_or(f64::NAN), value)));
    let mut sorted = Vec::from_iter(numbers.iter().copied().filter(|own| !own.0.is_nan()));
    let last = sorted.len() - 1;
    let [low, high] = [last / 4, last - last / 4]
        .map(|rank| *sorted.select_nth_unstable_by(rank, |a, b| a.0.total_cmp(&b.0)).1);
    let class = |&(number, _): &(f64, _)| {
        [number <= low.0, number >= high.0, true].iter().take_while(|&&is| !is).count()
    };
    (vec![("≤", low.1), ("≥", high.1)], numbers.iter().map(class).collect())
}
