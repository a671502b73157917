//! Nodes that a file declares by id, perhaps with a label, and that its edges then refer to.

use eigencut_graph::BuildError;
use eigencut_graph::names::check_name;
use eigencut_runtime::Context;

use super::Loaded;
use super::declared::EdgeBuffer;
use super::error::Fault;
use super::numbering::rename;
use super::vocabulary::Vocabulary;
use crate::attributes::{Table, Type};
use crate::text::printable;

#[derive(Default)]
pub struct Roster {
    ids: Vocabulary,
    labels: Vocabulary,
    nodes: Vec<Entry>,
    /// The node that was declared last, and the attributes of all.
    last: usize,
    attributes: Table,
    /// The node of each mention that has been looked up.
    mentions: Vec<u32>,
    /// The ids of the later ones, end to end. Looking many up at once hides the wait for memory.
    waiting: Vec<u8>,
    lengths_and_lines: Vec<(usize, u64)>,
}

const BATCH: usize = 4096;

#[derive(Clone, Copy)]
struct Entry {
    /// Where an edge mentioned it, until it is declared. Edges may come first.
    undeclared_at: Option<u64>,
    label: Option<u32>,
}

impl Roster {
    /// The number of this mention of a node, which stands for the node among the edges until [`Self::finish`].
    pub fn mention(&mut self, id: &[u8], line: u64) -> Result<u32, String> {
        check_name(id)?;
        if self.lengths_and_lines.len() == BATCH {
            self.look_up().map_err(|error| error.to_string())?;
        }
        let number = u32::try_from(self.mentions.len() + self.lengths_and_lines.len());
        self.waiting.extend_from_slice(id);
        self.lengths_and_lines.push((id.len(), line));
        number.map_err(|_| "at most 2³¹ edges can be read in this format; use an edge list".into())
    }

    /// Mentions each declared node in turn, for edges that refer to them by position.
    pub fn mention_declared(&mut self) {
        self.mentions.extend(0..self.nodes.len() as u32);
    }

    fn look_up(&mut self) -> Result<(), BuildError> {
        let (mut queue, mut ids) = (self.ids.queue(BATCH), &self.waiting[..]);
        for &(len, _) in &self.lengths_and_lines {
            queue.push(ids.split_off(..len).expect("it was kept"))?;
        }
        for (index, (_, line)) in queue.finish()?.into_iter().zip(self.lengths_and_lines.drain(..)) {
            if index as usize == self.nodes.len() {
                self.nodes.push(Entry { undeclared_at: Some(line), label: None });
            }
            self.mentions.push(index);
        }
        self.waiting.clear();
        Ok(())
    }

    pub fn declare(&mut self, id: &[u8], label: Option<&[u8]>) -> Result<(), String> {
        check_name(id)?;
        let index = self.ids.insert(id).map_err(|error| error.to_string())? as usize;
        self.last = index;
        self.nodes.resize(self.ids.len(), Entry { undeclared_at: Some(0), label: None });
        self.nodes[index]
            .undeclared_at
            .take()
            .ok_or_else(|| format!("node `{}` is declared twice", printable(id)))?;
        self.nodes[index].label =
            label.filter(|label| check_name(label).is_ok()).and_then(|label| self.labels.insert(label).ok());
        Ok(())
    }

    /// Gives the node that was declared last an attribute.
    pub fn note(&mut self, name: &str, declared: Option<Type>, value: &[u8]) {
        self.attributes.set(self.last, name, declared, value);
    }

    /// The labels become the names if every node has one of its own, and otherwise the ids do.
    pub fn finish(mut self, mut edges: EdgeBuffer, format: &str, context: &Context) -> Result<Loaded, Fault> {
        self.look_up()?;
        if let Some((line, index)) =
            self.nodes.iter().zip(0..).find_map(|(node, index)| Some((node.undeclared_at?, index)))
        {
            return Err(Fault::on(
                line,
                format!(
                    "an edge ends at `{}`, which is not declared as a node",
                    printable(self.ids.get(index))
                ),
            ));
        }
        let (labelled, has_labels) = (self.labels.len() == self.nodes.len(), self.labels.len() > 0);
        let (names, positions) = Vocabulary::merge(&[if labelled { self.labels } else { self.ids }])?;
        let word = |(node, index): (&Entry, u32)| node.label.filter(|_| labelled).unwrap_or(index) as usize;
        let places = Vec::from_iter(self.nodes.iter().zip(0..).map(|node| positions[0][word(node)]));
        rename(&mut Vec::from_iter(edges.ends.as_flattened_mut().chunks_mut(1 << 16)), |mention| {
            places[self.mentions[mention as usize] as usize]
        });
        let mut loaded = edges.finish(names, format, context)?;
        loaded.attributes.nodes = self.attributes.moved(|node| Some(places[node]));
        let naming = if labelled {
            "nodes named by their labels"
        } else {
            "nodes named by their ids, as labels repeat or are missing"
        };
        loaded.reading.extend(has_labels.then(|| naming.into()));
        Ok(loaded)
    }
}
