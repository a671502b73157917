//! Nodes that a file declares by id, perhaps with a label, and that its edges then refer to.

use eigencut_runtime::Context;

use super::Loaded;
use super::declared::EdgeBuffer;
use super::error::{Fault, printable};
use super::vocabulary::Vocabulary;
use eigencut_graph::names::check_name;

#[derive(Default)]
pub struct Roster {
    ids: Vocabulary,
    labels: Vocabulary,
    nodes: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Where an edge mentioned it, until it is declared. Edges may come first.
    undeclared_at: Option<u64>,
    label: Option<u32>,
}

impl Roster {
    /// The index of a node that is mentioned on this line.
    pub fn mention(&mut self, id: &[u8], line: u64) -> Result<u32, String> {
        check_name(id)?;
        let index = self.ids.insert(id).map_err(|error| error.to_string())?;
        self.nodes.resize(self.ids.len(), Entry { undeclared_at: Some(line), label: None });
        Ok(index)
    }

    pub fn declare(&mut self, id: &[u8], label: Option<&[u8]>) -> Result<(), String> {
        let index = self.mention(id, 0)? as usize;
        self.nodes[index]
            .undeclared_at
            .take()
            .ok_or_else(|| format!("node `{}` is declared twice", printable(id)))?;
        self.nodes[index].label =
            label.filter(|label| check_name(label).is_ok()).and_then(|label| self.labels.insert(label).ok());
        Ok(())
    }

    /// The labels become the names if every node has one of its own, and otherwise the ids do.
    pub fn finish(self, mut edges: EdgeBuffer, format: &str, context: &Context) -> Result<Loaded, Fault> {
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
        for end in edges.ends.as_flattened_mut() {
            *end =
                positions[0][self.nodes[*end as usize].label.filter(|_| labelled).unwrap_or(*end) as usize];
        }
        let mut loaded = edges.finish(names, format, context)?;
        let naming = if labelled {
            "nodes named by their labels"
        } else {
            "nodes named by their ids, as labels repeat or are missing"
        };
        loaded.reading.extend(has_labels.then(|| naming.into()));
        Ok(loaded)
    }
}
