//! The binary format, which is used in place. docs/formats.md gives the layout.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use eigencut_runtime::{Buffer, Context, Frozen, Team, first_where};
use rayon::prelude::*;

use crate::names::{Order, Table, check_name};
use crate::rows::{checked, divides};
use crate::share::Share;
use crate::{Graph, Kind, MAX_NODES, Names};

/// How every such file starts.
pub const MAGIC: [u8; 8] = *b"\x89ECSR\r\n\x1a";
/// An undirected graph has version 1, and any other version 2.
const VERSION: u32 = 2;
const WEIGHTED: u32 = 1;
const TEXT_NAMES: u32 = 2;

const _: () =
    assert!(cfg!(target_endian = "little"), "the arrays are used in place, and they are little-endian");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    flags: u32,
    nodes: u64,
    arcs: u64,
    name_bytes: u64,
    first_name: u64,
}

/// What follows the header in version 2.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredKind {
    code: u32,
    rows: u32,
}

impl StoredKind {
    fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Undirected => None,
            Kind::TwoMode { rows } => Some(Self { code: 1, rows: rows as u32 }),
            Kind::Directed => Some(Self { code: 2, rows: 0 }),
            Kind::Signed => Some(Self { code: 3, rows: 0 }),
        }
    }

    fn get(self) -> Option<Kind> {
        match (self.code, self.rows) {
            (1, rows) => Some(Kind::TwoMode { rows: rows as usize }),
            (2, 0) => Some(Kind::Directed),
            (3, 0) => Some(Kind::Signed),
            _ => None,
        }
    }
}

/// The CRC of the sections, one after another. Each member of a team gives its own stretch of each.
fn checksum(sections: &[&[u8]], team: &Context) -> [u8; 4] {
    let join = |pieces: &[[u64; 2]]| {
        let mut whole = crc32fast::Hasher::new();
        pieces
            .iter()
            .for_each(|&[sum, len]| whole.combine(&crc32fast::Hasher::new_with_initial_len(sum as u32, len)));
        whole.finalize()
    };
    let of_piece = |piece: &[u8]| [crc32fast::hash(piece).into(), piece.len() as u64];
    let of_section = |section: &&[u8]| team.gather_vec(section.par_chunks(1 << 22).map(of_piece).collect());
    join(&Vec::from_iter(sections.iter().flat_map(of_section))).to_le_bytes()
}

/// Writes the arrays as they are in memory.
pub fn write(out: &mut dyn Write, graph: &Graph, names: &Names) -> io::Result<()> {
    let (first_name, name_offsets, name_bytes): (u32, &[u64], &[u8]) = match &names.0 {
        Table::Counting { first, .. } => (*first, &[], &[]),
        Table::Text { offsets, bytes, .. } => (0, offsets, bytes),
    };
    let (kind, nodes, graph) = (StoredKind::of(graph.kind), graph.node_count(), &graph.cover());
    let header = Header {
        magic: MAGIC,
        version: 1 + u32::from(kind.is_some()),
        flags: u32::from(graph.weights.is_some()) * WEIGHTED
            + u32::from(!name_offsets.is_empty()) * TEXT_NAMES,
        nodes: nodes as u64,
        arcs: graph.targets.len() as u64,
        name_bytes: name_bytes.len() as u64,
        first_name: first_name.into(),
    };
    let sections = [
        bytemuck::bytes_of(&header),
        bytemuck::cast_slice(kind.as_slice()),
        bytemuck::cast_slice(&graph.offsets),
        bytemuck::cast_slice(graph.weights().unwrap_or_default()),
        bytemuck::cast_slice(name_offsets),
        bytemuck::cast_slice(&graph.targets),
        name_bytes,
    ];
    sections.iter().try_for_each(|section| out.write_all(section))?;
    out.write_all(&checksum(&sections, &Context::default()))
}

/// Checks every byte of `file`, which starts on an 8-byte boundary, and makes a graph that borrows it. A
/// member of a team touches no arcs but those of its own rows.
pub fn read(file: Frozen<u8>, team: Option<&'static dyn Team>) -> Result<(Graph, Names), String> {
    let damaged = |what: &str| format!("this .ecsr file is damaged: {what}");
    let header: Header = bytemuck::pod_read_unaligned(
        file.get(..size_of::<Header>()).ok_or_else(|| damaged("it is cut off"))?,
    );
    if header.magic != MAGIC {
        return Err("this is not an .ecsr file".into());
    }
    if !(1..=VERSION).contains(&header.version) {
        return Err(format!(
            "this .ecsr file has version {}, and this release reads up to version {VERSION}; upgrade eigencut",
            header.version
        ));
    }
    let start = size_of::<Header>() + usize::from(header.version > 1) * size_of::<StoredKind>();
    let kind = match file.get(size_of::<Header>()..start).ok_or_else(|| damaged("it is cut off"))? {
        [] => Kind::Undirected,
        bytes => bytemuck::pod_read_unaligned::<StoredKind>(bytes)
            .get()
            .ok_or_else(|| damaged("its kind is unknown"))?,
    };
    if team.is_some() && kind.has_layers() {
        return Err(format!("a {} graph cannot be divided among ranks", kind.name()));
    }
    let [weighted, text_names] = [WEIGHTED, TEXT_NAMES].map(|flag| header.flags & flag != 0);
    let [rows, arcs] = [u128::from(header.nodes) + 1, header.arcs.into()];
    let sizes = [
        8 * (rows + u128::from(header.nodes) * u128::from(kind.has_layers())),
        8 * arcs * u128::from(weighted),
        8 * rows * u128::from(text_names),
        4 * arcs,
        header.name_bytes.into(),
    ];
    let expected = start as u128 + sizes.iter().sum::<u128>() + 4;
    if expected != file.len() as u128 {
        return Err(damaged(&format!(
            "it has {} bytes where its header promises {expected}, so it may be cut off",
            file.len()
        )));
    }
    let mut sections = Sections { file: Arc::new(file.clone()), position: start };
    let (offsets, weights, name_offsets) =
        (sections.next(sizes[0]), sections.next(sizes[1]), sections.next(sizes[2]));
    let (targets, name_bytes): (Frozen<u32>, _) = (sections.next(sizes[3]), sections.next(sizes[4]));
    let not_a_graph = || damaged(&format!("its rows are not those of any {} graph", kind.name()));
    let is_divided = divides(&offsets, targets.len());
    if team.is_some() && !is_divided {
        return Err(not_a_graph());
    }
    let (share, own_offsets, arcs) = own_rows(&offsets, targets.len(), team);
    let (targets, weights) = (targets.slice(arcs.clone()), weighted.then(|| weights.slice(arcs)));

    let common = |bytes| if team.is_none_or(|team| team.rank() == 0) { bytes } else { &[][..] };
    let own = [
        common(&file[..start + sizes[0] as usize]),
        bytemuck::cast_slice(weights.as_deref().unwrap_or_default()),
        common(bytemuck::cast_slice(&name_offsets)),
        bytemuck::cast_slice(&targets),
        common(&name_bytes),
    ];
    if !file.ends_with(&checksum(&own, &share.context())) {
        return Err(damaged("its checksum does not match"));
    }

    // A checksum vouches for the transfer, and not for the program that wrote the file.
    let nodes = header.nodes as usize;
    if header.flags > WEIGHTED + TEXT_NAMES
        || offsets.len() - 1 > MAX_NODES
        || header.first_name.saturating_add(header.nodes) > 1 << 32
    {
        return Err(damaged("its header is impossible"));
    }
    let graph = is_divided
        .then(|| Graph::assemble(share, own_offsets, targets, weights, 0))
        .and_then(checked)
        .and_then(|cover| cover.uncover(kind));
    let names = if text_names {
        checked_names(name_offsets, name_bytes)
    } else {
        Some(Names::counting(header.first_name as u32, nodes))
    };
    Ok((
        graph.ok_or_else(not_a_graph)?,
        names.ok_or_else(|| damaged("its names are not valid and in order"))?,
    ))
}

/// This process's share of the rows, their offsets from its first arc, and where its arcs lie among all of them.
fn own_rows(
    offsets: &Frozen<u64>,
    arcs: usize,
    team: Option<&'static dyn Team>,
) -> (Share, Frozen<u64>, Range<usize>) {
    let nodes = offsets.len() - 1;
    let Some(members) = team else { return (Share::whole(nodes), offsets.clone(), 0..arcs) };
    let cut = |rank: usize| {
        let goal = (arcs as u128 * rank as u128 / members.size() as u128) as u64;
        if rank == members.size() { nodes } else { first_where(0..nodes, |node| offsets[node] >= goal) }
    };
    let rows = cut(members.rank())..cut(members.rank() + 1);
    let (first, end, mut own) = (offsets[rows.start], offsets[rows.end], Buffer::zeroed(nodes + 1));
    (&mut own[..], &offsets[..])
        .into_par_iter()
        .for_each(|(own, &offset)| *own = offset.clamp(first, end) - first);
    (Share { team, rows }, own.into(), first as usize..end as usize)
}

struct Sections {
    file: Arc<Frozen<u8>>,
    position: usize,
}

impl Sections {
    fn next<T: Pod>(&mut self, bytes: u128) -> Frozen<T> {
        let range = self.position..self.position + bytes as usize;
        self.position = range.end;
        Frozen::within(Arc::clone(&self.file), |file| bytemuck::cast_slice(&file[range]))
    }
}

fn checked_names(offsets: Frozen<u64>, bytes: Frozen<u8>) -> Option<Names> {
    if !divides(&offsets, bytes.len()) {
        return None;
    }
    let names = || offsets.windows(2).map(|ends| &bytes[ends[0] as usize..ends[1] as usize]);
    let order = Order::of(names());
    let valid = names().all(|name| check_name(name).is_ok())
        && names().is_sorted_by(|a, b| order.compare(a, b).is_lt());
    valid.then_some(Names(Table::Text { offsets, bytes, order }))
}
