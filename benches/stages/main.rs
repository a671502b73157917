//! Every stage, on the FAA network, block models and lattices. Throughput is in edges.

mod cases;

use std::fs::File;
use std::path::Path;

use criterion::{Criterion, SamplingMode, Throughput};
use eigencut::clustering::{GraphOperator, Matrix};
use eigencut::eigen::{Block, Lanczos, Operator, Request, Solution, Solver, Which, solve, solve_with};
use eigencut::graph::write::Writer;
use eigencut::graph::{Components, Names};
use eigencut::metrics::{measure, misclassified, triangles};
use eigencut::points::{Points, neighbor_graph};
use eigencut::{Context, Graph, Options, cluster, read_graph};

use crate::cases::{Case, DEGREE, Known, Planted, SEED};

const ALONE: Context = Context { monitor: None, deadline: None, team: None };

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    for case in cases::all(folder.path()) {
        let mut bench = Bench { criterion: &mut criterion, case: &case };
        bench.loading(&folder.path().join("graph.ecsr"));
        bench.loading_names(&folder.path().join("named.csv"));
        bench.product();
        bench.solver("lanczos", &Lanczos);
        #[cfg(feature = "arpack")]
        bench.solver("arpack", &eigencut_arpack::Arpack);
        bench.laplacian();
        bench.generating();
        bench.metrics();
        bench.pipeline();
    }
    neighbors(&mut criterion);
    criterion.final_summary();
}

/// The neighbour graph of points on a helix, by the tree and by the cells. Throughput is in points.
fn neighbors(criterion: &mut Criterion) {
    const COUNT: u32 = 30_000;
    let mut group = criterion.benchmark_group("neighbors");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(COUNT.into()));
    for dimensions in [3, 64] {
        let coordinate = |step: u32, axis: usize| match (f64::from(step) / 100.0, axis) {
            (angle, 0) => angle,
            (angle, _) => (angle + axis as f64).sin(),
        };
        let values = (0..COUNT).flat_map(|step| (0..dimensions).map(move |axis| coordinate(step, axis)));
        let (points, mut last) = (Points::new(Vec::from_iter(values), dimensions).unwrap(), None);
        let search = || neighbor_graph(points.clone(), &Default::default(), &ALONE).unwrap().graph;
        group.bench_function(dimensions.to_string(), |bencher| bencher.iter(|| last = Some(search())));
        if let Some(graph) = last {
            let joined = (1..COUNT).filter(|&step| graph.neighbors(step as usize).contains(&(step - 1)));
            assert!(joined.count() as f64 > 0.95 * f64::from(COUNT));
        }
    }
}

struct Bench<'a> {
    criterion: &'a mut Criterion,
    case: &'a Case,
}

impl Bench<'_> {
    /// Times `work`, and passes its last result to `verify`.
    fn time<R>(&mut self, name: &str, mut work: impl FnMut() -> R, verify: impl FnOnce(R)) {
        let mut group = self.criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Elements(self.case.graph.edge_count() as u64));
        let mut last = None;
        group.bench_function(&self.case.name, |bencher| bencher.iter(|| last = Some(work())));
        last.map(verify);
    }

    fn loading(&mut self, binary: &Path) {
        let Case { graph, file, .. } = self.case;
        let names = Names::counting(0, graph.node_count());
        Writer::Ecsr.write(&mut File::create(binary).unwrap(), graph, &names).unwrap();
        for (name, path) in [("load/text", &**file), ("load/ecsr", binary)] {
            let load = || read_graph(path, &Default::default(), &ALONE).unwrap();
            self.time(name, load, |loaded| assert!(loaded.graph == *graph));
        }
    }

    fn loading_names(&mut self, path: &Path) {
        let graph = &self.case.graph;
        let weight = |u: usize, v: usize| 0.25 * (1 + (u + v) % 7) as f64;
        let edges = || {
            (0..graph.node_count())
                .flat_map(|u| graph.edges(u).map(move |(v, _)| (u, v)))
                .filter(|(u, v)| u < v)
        };
        let lines = edges().map(|(u, v)| format!("member{u},member{v},{}\n", weight(u, v)));
        std::fs::write(path, String::from_iter(["source,target,weight\n".into()].into_iter().chain(lines)))
            .unwrap();
        let load = || read_graph(path, &Default::default(), &ALONE).unwrap().graph;
        self.time("load/named", load, |loaded| {
            let total: f64 = edges().map(|(u, v)| weight(u, v)).sum();
            assert_eq!(loaded.weights().unwrap().iter().sum::<f64>(), 2.0 * total);
        });
    }

    fn product(&mut self) {
        let graph = &self.case.graph;
        let operator = GraphOperator::<f32>::new(graph, Matrix::Adjacency, &ALONE);
        for width in [1, 4, 16] {
            let x = Block::random(0..graph.node_count(), width, SEED);
            let mut y = Block::zeros(x.rows(), width);
            let multiply = || {
                operator.apply(&x, &mut y);
                sample(graph).map(|node| y.row(node)[width - 1]).collect()
            };
            self.time(&format!("product/{width}"), multiply, |sums: Vec<f32>| {
                for (node, sum) in sample(graph).zip(sums) {
                    let plain: f32 = graph.edges(node).map(|(other, _)| x.row(other)[width - 1]).sum();
                    assert!((sum - plain).abs() < 1e-4);
                }
            });
        }
    }

    /// The top k of D^−½·A·D^−½ to 10⁻⁸, which at a million nodes would take minutes.
    fn solver(&mut self, name: &str, solver: &dyn Solver<f64>) {
        let Case { graph, k, known, .. } = self.case;
        // ARPACK would take as long on a lattice.
        if graph.node_count() > 100_000 || matches!(known, Known::Connectivity(_)) {
            return;
        }
        let operator = GraphOperator::new(graph, Matrix::Normalized, &ALONE);
        let solve = || solve_with(solver, &operator, &Request::largest(*k), &ALONE).unwrap();
        self.time(&format!("solve/{name}"), solve, |Solution { values, vectors, .. }| {
            assert!((values[0] - 1.0).abs() < 1e-10);
            let entry = |node: usize| vectors.row(node)[k - 1];
            for node in 0..graph.node_count() {
                let term = |(other, _)| entry(other) / (graph.degree(node) * graph.degree(other)).sqrt();
                assert!(
                    (graph.edges(node).map(term).sum::<f64>() - values[k - 1] * entry(node)).abs() < 1e-8
                );
            }
        });
    }

    /// The bottom of D − A, where the eigenvalues of all but the block models crowd.
    fn laplacian(&mut self) {
        let Case { graph, known: known @ (Known::Modularity(_) | Known::Connectivity(_)), .. } = self.case
        else {
            return;
        };
        let operator = GraphOperator::new(graph, Matrix::Laplacian, &ALONE);
        let request = Request::<f64> { which: Which::Smallest, ..Request::largest(6) };
        let solve = || solve(&operator, &request, &ALONE).unwrap();
        self.time("solve/laplacian", solve, |Solution { values, vectors, .. }| {
            let entry = |node: usize| vectors.row(node)[1];
            let energy =
                |u: usize| graph.edges(u).map(|(v, _)| (entry(u) - entry(v)).powi(2) / 2.0).sum::<f64>();
            let expected = match known {
                Known::Connectivity(value) => *value,
                _ => (0..graph.node_count()).map(energy).sum(),
            };
            assert!(values[0].abs() < 1e-12 && (values[1] / expected - 1.0).abs() < 1e-6);
        });
    }

    fn generating(&mut self) {
        let Known::Planted(Planted { model, .. }) = &self.case.known else { return };
        let generate = || model.sample(SEED + 1).unwrap().graph().unwrap();
        self.time("generate", generate, |graph| {
            let expected = model.nodes as f64 * DEGREE / 2.0;
            assert!((graph.edge_count() as f64 - expected).abs() < 5.0 * expected.sqrt());
        });
    }

    fn metrics(&mut self) {
        let Case { graph, known, k, .. } = self.case;
        let (labels, modularity) = match known {
            Known::Planted(planted) => (planted.blocks.clone(), planted.inside - 1.0 / *k as f64),
            _ => (Components::of(graph).labels, 0.0),
        };
        self.time(
            "metrics/all",
            || measure(graph, &labels, &ALONE).unwrap(),
            |metrics| assert!((metrics.modularity - modularity).abs() < 0.01),
        );
        self.time(
            "metrics/triangles",
            || triangles(graph, &labels, &ALONE).unwrap(),
            |found| {
                for node in sample(graph) {
                    let shared = |&other: &u32| {
                        graph
                            .neighbors(other as usize)
                            .iter()
                            .filter(|v| graph.neighbors(node).contains(v))
                            .count()
                    };
                    assert_eq!(
                        2 * found.all[node] as usize,
                        graph.neighbors(node).iter().map(shared).sum::<usize>()
                    );
                }
            },
        );
    }

    fn pipeline(&mut self) {
        let Case { graph, file, k, known, .. } = self.case;
        for (name, k) in [("pipeline/k", Some(*k)), ("pipeline/auto", None)] {
            let run = || {
                let loaded = read_graph(file, &Default::default(), &ALONE).unwrap();
                cluster(&loaded.graph, &Options { k, ..Default::default() }, &ALONE).unwrap().labels
            };
            let modularity = |labels: &[u32]| measure(graph, labels, &ALONE).unwrap().modularity;
            self.time(name, run, |labels| match known {
                Known::Planted(Planted { blocks, errors, .. }) => {
                    assert!(misclassified(&labels, blocks) as f64 <= errors * labels.len() as f64);
                }
                Known::Modularity(least) => assert!(modularity(&labels) > *least),
                // Four straight pieces lose 1/4 to chance, and less than 1/20 to the cuts.
                Known::Connectivity(_) => assert!(modularity(&labels) > 0.68),
            });
        }
    }
}

/// A thousand nodes or so, for the checks by brute force.
fn sample(graph: &Graph) -> impl Iterator<Item = usize> {
    (0..graph.node_count()).step_by(graph.node_count() / 1000)
}
