//! `eigencut compare`.

use std::path::PathBuf;

use eigencut::graph::Names;
use eigencut::graph::read::{LabelFile, printable, read_labels_alone};
use eigencut::graph::write::as_text;
use eigencut::metrics::compare;
use eigencut_report::text::{self, thousands};
use rayon::prelude::*;

use crate::Session;
use crate::groups::Groups;
use crate::outputs::{self, Outputs};

/// Compare two clusterings, and show which clusters match, split or merged
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigencut compare seed0.tsv seed1.tsv\n  eigencut compare labels.tsv leiden.csv --json"
)]
pub struct Args {
    /// Rows of `node label`, with or without a header. The label -1 means unassigned
    #[arg(value_name = "LABELS")]
    first: PathBuf,

    /// The same for the other clustering
    #[arg(value_name = "OTHER")]
    second: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    Outputs::new([&args.first, &args.second])?;
    session.context.begin("reading", None);
    let (first, second) = rayon::join(|| read_labels_alone(&args.first), || read_labels_alone(&args.second));
    let files = [first?, second?];
    let shared = shared_nodes(&files);
    let counts = files.each_ref().map(|(_, file)| file.of_node.iter().flatten().count());
    if 2 * shared.len() < counts[0].min(counts[1]) {
        let ([first, second], [one, other]) =
            (counts.map(thousands), files.each_ref().map(|(names, _)| printable(&names.get(0))));
        anyhow::bail!(
            "these files seem to be for different graphs: of their {first} and {second} nodes, such as `{one}` and `{other}`, \
             only {} are in both",
            thousands(shared.len())
        );
    }
    let mut groups = files.map(|(_, file)| Groups::from(file));
    let names = groups.each_mut().map(Groups::renumber);
    let [first, second] =
        [0, 1].map(|side| Vec::from_iter(shared.iter().map(|nodes| groups[side].labels[nodes[side]])));
    let (comparison, alone) = (compare(&first, &second), counts.map(|count| count - shared.len()));
    session.progress.finish();

    if args.json {
        let mut value =
            eigencut_report::comparison(&comparison, |side, cluster| as_text(&names[side][cluster]).into());
        (value["only_first"], value["only_second"]) = (alone[0].into(), alone[1].into());
        return outputs::print(&outputs::json(&value));
    }
    let note = (alone != [0; 2]).then(|| {
        format!(
            "Note: left out are the nodes only in the first file: {}; only in the second: {}\n",
            alone[0], alone[1]
        )
    });
    outputs::print(
        &(text::comparison(&comparison, |side, cluster| printable(&names[side][cluster]))
            + &note.unwrap_or_default()),
    )
}

/// The nodes that both files label, as each numbers them.
fn shared_nodes([(names, first), (others, second)]: &[(Names, LabelFile); 2]) -> Vec<[usize; 2]> {
    let are_alike = names == others;
    let both = |node: usize| {
        let other = if are_alike { node } else { others.find(&names.get(node))? };
        first.of_node[node].and(second.of_node[other]).map(|_| [node, other])
    };
    (0..names.len()).into_par_iter().filter_map(both).collect()
}
