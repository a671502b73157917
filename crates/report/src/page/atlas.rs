//! The clusters that the page holds at each level, and the maps that show them. Their number is bounded, whatever the graph's size.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use rayon::prelude::*;

use super::ROWS;
use crate::faces::Face;
use crate::nodes::color;
use crate::plot::css_color;
use crate::{Faces, Report};

/// The most clusters on the map of a whole level, and on that of one cluster's parts.
const ON_A_LEVEL: usize = 60;
const PARTS: usize = 24;
/// About the most on all the latter together.
const ALL_PARTS: usize = 1500;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub level: usize,
    pub cluster: usize,
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.level, self.cluster)
    }
}

/// The largest clusters of a level, or those within a `parent` on a coarser one.
pub struct View {
    pub parent: Option<Key>,
    pub level: usize,
    pub clusters: Vec<usize>,
    /// How many there are, shown or not.
    pub count: usize,
}

pub struct Atlas<'a> {
    /// Coarsest first.
    pub levels: Vec<Cow<'a, [Face]>>,
    pub chosen: usize,
    pub views: Vec<View>,
    pub held: BTreeSet<Key>,
}

impl<'a> Atlas<'a> {
    pub fn of(report: &Report, faces: &'a Faces) -> Self {
        let (found, nodes) = (report.found, &report.nodes);
        let chosen = found.levels.iter().position(|level| level.chosen).unwrap_or(0);
        let of_level = |level: usize| match found.levels.get(level).filter(|_| level != chosen) {
            Some(own) => faces.of_level(&own.labels, own.k, &found.confidence, nodes).into(),
            None => Cow::from(&faces.clusters[..]),
        };
        let levels: Vec<Cow<[Face]>> = (0..found.levels.len().max(1)).into_par_iter().map(of_level).collect();
        let whole = |(level, own): (usize, &Cow<[Face]>)| View {
            parent: None,
            level,
            clusters: (0..own.len().min(ON_A_LEVEL)).collect(),
            count: own.len(),
        };
        let views = Vec::from_iter(levels.iter().enumerate().map(whole));
        let mut held = BTreeSet::from_iter(views.iter().flat_map(View::keys));
        held.extend((0..faces.clusters.len().min(ROWS)).map(|cluster| Key { level: chosen, cluster }));
        let mut atlas = Self { levels, chosen, views, held };
        (0..atlas.levels.len() - 1).for_each(|level| atlas.open(report, level));
        atlas
    }

    /// Adds a view for each cluster that is held on this level, from the largest down, of the first level on which it has parts.
    fn open(&mut self, report: &Report, level: usize) {
        let labels = &report.found.levels[level].labels;
        let parts = |finer: usize| {
            let mut parts = vec![Vec::new(); self.levels[level].len()];
            self.levels[finer]
                .iter()
                .enumerate()
                .for_each(|(part, face)| parts[labels[face.central[0] as usize] as usize].push(part));
            (finer, parts)
        };
        let below = Vec::from_iter((level + 1..self.levels.len()).map(parts));
        let mut room = ALL_PARTS / (self.levels.len() - 1);
        for parent in Vec::from_iter(self.held.iter().copied().filter(|key| key.level == level)) {
            let mut parts = below.iter().map(|(finer, parts)| (*finer, &parts[parent.cluster]));
            let Some((finer, parts)) = parts.find(|own| own.1.len() > 1) else { continue };
            let view = View {
                parent: Some(parent),
                level: finer,
                clusters: parts.iter().copied().take(PARTS).collect(),
                count: parts.len(),
            };
            let Some(left) = room.checked_sub(view.clusters.len()) else { break };
            room = left;
            self.held.extend(view.keys());
            self.views.push(view);
        }
    }

    pub fn face(&self, key: Key) -> &Face {
        &self.levels[key.level][key.cluster]
    }

    /// That of its most central member in the result.
    pub fn color(&self, report: &Report, key: Key) -> String {
        css_color(color(report.found.labels[self.face(key).central[0] as usize]))
    }
}

impl View {
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.clusters.iter().map(|&cluster| Key { level: self.level, cluster })
    }
}
