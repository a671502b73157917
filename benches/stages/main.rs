//! Every stage, on the FAA network and on block models of three sizes. Throughput is in edges.

mod cases;

use std::fs::File;

use criterion::{Criterion, SamplingMode, Throughput};
use eigencut::clustering::{GraphOperator, Matrix};
use eigencut::eigen::{Block, Lanczos, Operator, Request, Solution, Solver, solve_with};
use eigencut::graph::write::Writer;
use eigencut::graph::{Components, Names};
use eigencut::metrics::{measure, misclassified, triangles};
use eigencut::{Context, Graph, Options, cluster, read_graph};

use crate::cases::{Case, DEGREE, INSIDE, SEED};

const ALONE: Context = Context { monitor: None, deadline: None, team: None };

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let folder = tempfile::tempdir().unwrap();
    for case in cases::all(folder.path()) {
        let mut bench = Bench { criterion: &mut criterion, case: &case };
        bench.loading(&folder.path().join("graph.ecsr"));
        bench.product();
        bench.solver("lanczos", &Lanczos);
        #[cfg(feature = "arpack")]
        bench.solver("arpack", &eigencut_arpack::Arpack);
        bench.generating();
        bench.metrics();
        bench.pipeline();
    }
    criterion.final_summary();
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

    fn loading(&mut self, binary: &std::path::Path) {
        let Case { graph, file, .. } = self.case;
        let names = Names::counting(0, graph.node_count());
        Writer::Ecsr.write(&mut File::create(binary).unwrap(), graph, &names).unwrap();
        for (name, path) in [("load/text", &**file), ("load/ecsr", binary)] {
            let load = || read_graph(path, &Default::default(), &ALONE).unwrap();
            self.time(name, load, |loaded| assert!(loaded.graph == *graph));
        }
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
        let Case { graph, k, .. } = self.case;
        if graph.node_count() > 100_000 {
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

    fn generating(&mut self) {
        let Some((model, _)) = &self.case.planted else { return };
        let generate = || model.sample(SEED + 1).unwrap().graph().unwrap();
        self.time("generate", generate, |graph| {
            let expected = model.nodes as f64 * DEGREE / 2.0;
            assert!((graph.edge_count() as f64 - expected).abs() < 5.0 * expected.sqrt());
        });
    }

    fn metrics(&mut self) {
        let Case { graph, planted, k, .. } = self.case;
        let labels =
            planted.as_ref().map_or_else(|| Components::of(graph).labels, |planted| planted.1.clone());
        let modularity = planted.as_ref().map_or(0.0, |_| INSIDE - 1.0 / *k as f64);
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
        let Case { graph, file, k, planted, .. } = self.case;
        let run = || {
            let loaded = read_graph(file, &Default::default(), &ALONE).unwrap();
            cluster(&loaded.graph, &Options { k: Some(*k), ..Default::default() }, &ALONE).unwrap().labels
        };
        self.time("pipeline", run, |labels| match planted {
            Some((_, blocks)) => assert!(misclassified(&labels, blocks) <= labels.len() / 1000),
            // The signs of FAA's second eigenvector reach 0.41.
            None => assert!(measure(graph, &labels, &ALONE).unwrap().modularity > 0.41),
        });
    }
}

/// A thousand nodes or so, for the checks by brute force.
fn sample(graph: &Graph) -> impl Iterator<Item = usize> {
    (0..graph.node_count()).step_by(graph.node_count() / 1000)
}
