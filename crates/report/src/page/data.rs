//! What the page's script knows of clusters and nodes.

use std::collections::HashMap;

use eigencut::UNASSIGNED;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::atlas::{Atlas, Key};
use crate::nodes::shortened;
use crate::text::{self, thousands};
use crate::{Faces, Report};

/// The bytes that the nodes may take, and the characters of a name.
const ROOM: usize = 1_100_000;
const LONGEST: usize = 80;

/// JSON that can stand in a script element.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

/// The data, and a sentence on which nodes it holds.
pub fn of(report: &Report, faces: &Faces, atlas: &Atlas) -> (String, String) {
    let Report { found, nodes, .. } = *report;
    let mut keys = Vec::from_iter(atlas.held.iter().copied());
    keys.sort_by_key(|key| (key.level != atlas.chosen, key.cluster));
    let named = keys
        .iter()
        .flat_map(|&key| atlas.face(key).central.iter().chain(&atlas.face(key).uncertain))
        .copied();
    let mut others = Vec::from_iter(0..found.labels.len() as u32);
    others.par_sort_by(|&a, &b| faces.centrality[b as usize].total_cmp(&faces.centrality[a as usize]));

    let (mut rows, mut places, mut used) = (Vec::new(), HashMap::new(), 0);
    for node in named.chain(others).map(|node| node as usize) {
        if used > ROOM {
            break;
        }
        places.entry(node).or_insert_with(|| {
            let (name, id) = (nodes.short_name(node, LONGEST), shortened(&(nodes.id)(node), LONGEST));
            let cluster = if found.labels[node] == UNASSIGNED { -1 } else { i64::from(found.labels[node]) };
            let row = [json!(name), json!(cluster), json!((100.0 * found.confidence[node]).round() as u8)];
            let row = Value::from_iter(row.into_iter().chain((id != name).then(|| json!(id))));
            used += embedded(&row).len() + 1;
            rows.push(row);
            rows.len() - 1
        });
    }
    let held = match (rows.len(), found.labels.len()) {
        (held, all) if held == all => format!("This page holds all {} nodes.", thousands(all)),
        (held, all) => format!(
            "This page holds {} of the {} nodes: the most central, and the least certain of each cluster that it shows.",
            thousands(held),
            thousands(all)
        ),
    };

    let cluster = |&key: &Key| {
        let face = atlas.face(key);
        let list =
            |members: &[u32]| Vec::from_iter(members.iter().filter_map(|&node| places.get(&(node as usize))));
        let mut figures = match key.level == atlas.chosen {
            true => Vec::from_iter(text::COLUMNS.into_iter().zip(report.measures(Some(key.cluster)))),
            false => vec![
                ("nodes", thousands(face.size)),
                ("weight within", format!("{:.0}%", 100.0 * face.inside / face.volume)),
            ],
        };
        figures.push(("stability", format!("{:.3}", face.stability)));
        let value = json!({
            "figures": figures,
            "central": list(&face.central),
            "uncertain": list(&face.uncertain),
            "closest": Vec::from_iter(face.closest().map(|(cluster, share)| (cluster, text::percent(share)))),
            "rich": Vec::from_iter(face.rich.iter().map(ToString::to_string)),
        });
        (key.to_string(), value)
    };
    let (levels, clusters) = (
        Vec::from_iter(atlas.levels.iter().map(|level| level.len())),
        Map::from_iter(keys.iter().map(cluster)),
    );
    (
        embedded(&json!({ "levels": levels, "chosen": atlas.chosen, "clusters": clusters, "nodes": rows })),
        held,
    )
}
