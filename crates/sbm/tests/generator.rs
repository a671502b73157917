//! The generator against the distribution that it claims, and the theory against values from SciPy.

use eigencut_graph::Graph;
use eigencut_sbm::theory::{exact_recovery_by_avoidance, oracle_exact, standing};
use eigencut_sbm::{BlockModel, Blocks, PowerLaw, Rates, Ties};

fn graph(model: &BlockModel, seed: u64) -> Graph {
    model.sample(seed).unwrap().graph().unwrap()
}

fn text(model: &BlockModel) -> Vec<u8> {
    let mut text = Vec::new();
    model.sample(0).unwrap().write_edges(&mut text, b' ', &Default::default()).unwrap();
    text
}

/// A sum of independent Bernoulli draws has a variance of at most its mean.
#[track_caller]
fn assert_likely(count: usize, mean: f64) {
    assert!((count as f64 - mean).abs() <= 5.0 * mean.sqrt(), "{count} is far from {mean}");
}

/// The edges within blocks, and between them.
fn inside_and_outside(model: &BlockModel) -> [usize; 2] {
    let (graph, blocks) = (graph(model, 0), model.sample(0).unwrap().blocks());
    let inside = |u: usize| graph.edges(u).filter(|&(v, _)| blocks[u] == blocks[v]).count();
    let inside = (0..model.nodes).map(inside).sum::<usize>() / 2;
    [inside, graph.edge_count() - inside]
}

#[test]
fn pair_counts_past_32_bits_and_many_blocks() {
    // Work that followed the pairs of nodes, or of the 500,000 blocks, would not end.
    for (size, k, p, q) in [
        (46_342, 2, 1e-4, 3e-5),
        (65_537, 2, 1e-4, 3e-5),
        (500_000, 2, 1e-6, 1e-6),
        (100, 10_000, 0.01, 3e-7),
        (2, 500_000, 0.5, 1e-7),
    ] {
        let [inside, outside] = inside_and_outside(&BlockModel::planted(size * k, k, p, q));
        assert_likely(inside, p * (k * size * (size - 1) / 2) as f64);
        assert_likely(outside, q * (k * (k - 1) / 2 * size * size) as f64);
    }
}

#[test]
fn extreme_probabilities() {
    for q in [1e-17, 1e-320, 0.0] {
        assert_eq!(inside_and_outside(&BlockModel::planted(1001, 2, 1.0, q)), [501 * 250 + 250 * 499, 0]);
    }
    assert_eq!(inside_and_outside(&BlockModel::planted(1001, 2, 0.0, 1.0)), [0, 501 * 500]);
    assert_eq!(graph(&BlockModel::planted(1, 1, 1.0, 1.0), 0).edge_count(), 0);
}

#[test]
fn all_graphs_on_four_nodes_are_equally_likely() {
    let mut counts = [0; 64];
    for seed in 0..12_800 {
        let graph = graph(&BlockModel::planted(4, 2, 0.5, 0.5), seed);
        let pairs = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        counts
            [pairs.iter().fold(0, |code, (u, v)| 2 * code + usize::from(graph.neighbors(*u).contains(v)))] +=
            1;
    }
    // χ² with 63 degrees of freedom exceeds 114 once in 10,000.
    assert!(
        counts.iter().map(|&count| (f64::from(count) - 200.0).powi(2) / 200.0).sum::<f64>() < 114.0,
        "{counts:?}"
    );
}

fn corrected() -> BlockModel {
    let rates = Rates::Matrix(vec![vec![0.2, 0.01, 0.0], vec![0.01, 0.05, 0.03], vec![0.0, 0.03, 0.4]]);
    BlockModel {
        nodes: 1800,
        blocks: Blocks::Sizes(vec![900, 600, 300]),
        rates,
        power_law: Some(PowerLaw { exponent: 2.2, range: 100.0 }),
        shuffle: true,
    }
}

#[test]
fn every_node_has_its_expected_degree_toward_each_block() {
    for model in [corrected(), BlockModel { rates: Rates::Planted { p: 0.2, q: 0.05 }, ..corrected() }] {
        let sample = model.sample(1).unwrap();
        let (graph, blocks, theta) = (sample.graph().unwrap(), sample.blocks(), sample.propensities());
        assert!((theta.iter().sum::<f64>() - 1800.0).abs() < 1e-9 && theta.iter().any(|&theta| theta > 10.0));
        let (mut total, mut expected) = (0, 0.0);
        for (u, block) in (0..1800).flat_map(|u| (0..3).map(move |block| (u, block))) {
            let chance = |v: usize| {
                (theta[u] * theta[v] * model.rates.between(blocks[u] as usize, block as usize)).min(1.0)
            };
            let mean: f64 = (0..1800).filter(|&v| v != u && blocks[v] == block).map(chance).sum();
            let count = graph.edges(u).filter(|&(v, _)| blocks[v] == block).count();
            assert!(
                (count as f64 - mean).abs() <= 5.0 * mean.sqrt() + 4.0 * f64::from(mean > 0.0),
                "{count} is far from {mean}"
            );
            (total, expected) = (total + count, expected + mean);
        }
        assert_likely(total / 2, expected / 2.0);
    }
}

#[test]
fn the_text_has_no_loops_or_repeats_and_ignores_threads() {
    for model in [corrected(), BlockModel::planted(50_000, 3, 1e-3, 1e-4)] {
        let [one, seven] = [1, 7].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| text(&model))
        });
        assert!(one == seven);
        assert_eq!(one.iter().filter(|&&byte| byte == b'\n').count(), graph(&model, 0).edge_count());
    }
}

#[test]
fn blocks_are_shuffled_unless_asked_not_to_be() {
    let model = BlockModel::planted(10_000, 2, 0.0, 0.0);
    let changes = |model: &BlockModel| {
        model.sample(0).unwrap().blocks().windows(2).filter(|pair| pair[0] != pair[1]).count()
    };
    assert_likely(changes(&model), 5000.0);
    assert_eq!(changes(&BlockModel { shuffle: false, ..model.clone() }), 1);
    let size = |seed| {
        BlockModel { blocks: Blocks::Independent(2), ..model.clone() }
            .sample(seed)
            .unwrap()
            .blocks()
            .iter()
            .sum::<u32>()
    };
    assert_likely(size(0) as usize, 5000.0);
    assert_ne!(size(0), size(1));
}

#[test]
fn mean_degrees_are_met() {
    let blocks = Blocks::Sizes(vec![7000, 2000, 1000]);
    let model = BlockModel {
        rates: Rates::from_degrees(8.0, 3.0, 10_000, &blocks).unwrap(),
        blocks,
        ..BlockModel::planted(10_000, 3, 0.0, 0.0)
    };
    inside_and_outside(&model)
        .into_iter()
        .zip([40_000.0, 15_000.0])
        .for_each(|(count, mean)| assert_likely(count, mean));
}

#[test]
fn impossible_parameters_are_named() {
    let message = |model: BlockModel| model.sample(0).unwrap_err().to_string();
    assert!(message(BlockModel::planted(10, 2, 1.5, 0.1)).starts_with("p = 1.5"));
    assert!(message(BlockModel::planted(10, 2, 0.5, f64::NAN)).starts_with("q = NaN"));
    assert!(message(BlockModel::planted(3, 4, 0.5, 0.1)).contains("3 nodes cannot form 4 blocks"));
    assert!(message(BlockModel { nodes: 5, ..corrected() }).contains("add up"));
    assert!(
        message(BlockModel {
            rates: Rates::Matrix(vec![vec![0.1, 0.2], vec![0.3, 0.1]]),
            ..BlockModel::planted(9, 2, 0.0, 0.0)
        })
        .contains("symmetric")
    );
    assert!(Rates::logarithmic(50.0, 1.0, 100).unwrap_err().to_string().starts_with("a = 50"));
}

#[test]
fn thresholds_by_either_route() {
    let (n, unit) = (9000, 9000f64.ln() / 9000.0);
    let equal = BlockModel::planted(n, 3, 9.0 * unit, unit);
    for model in [BlockModel { blocks: Blocks::Sizes(vec![3000; 3]), ..equal.clone() }, equal] {
        let found = standing(&model, &model.sample(0).unwrap()).unwrap();
        assert!((found.exact_recovery.unwrap() - 4.0 / 3.0).abs() < 1e-6);
        assert!((found.signal_to_noise - 9000f64.ln() * 64.0 / 33.0).abs() < 1e-9);
    }
}

#[test]
fn blocks_that_avoid_their_own_kind_have_the_mirrored_threshold() {
    for blocks in [Blocks::Equal(4), Blocks::Sizes(vec![5; 4])] {
        assert!((exact_recovery_by_avoidance(&blocks, None, 25.0).unwrap() - 9.0).abs() < 1e-4);
        assert_eq!(exact_recovery_by_avoidance(&blocks, None, 3.9), None);
    }
}

#[test]
fn the_oracle_curve_matches_scipy() {
    let table = [
        (300, [0.116, 0.356, 0.628, 0.822, 0.935, 0.991]),
        (5000, [0.0, 0.035, 0.313, 0.690, 0.913, 0.993]),
        (1_000_000, [0.0, 0.0, 0.014, 0.490, 0.925, 0.999]),
    ];
    for (n, row) in table {
        for (gap, expected) in [1.0, 1.1, 1.2, 1.3, 2f64.sqrt(), 1.6].into_iter().zip(row) {
            let unit = (n as f64).ln() / n as f64;
            assert!(
                (oracle_exact(n, (2f64.sqrt() + gap).powi(2) * unit, 2.0 * unit) - expected).abs() < 6e-4,
                "{n} {gap}"
            );
        }
    }
}

#[test]
fn each_kind_has_its_expected_flows() {
    let rates = vec![vec![0.02, 0.05], vec![0.001, 0.01]];
    let model = BlockModel {
        blocks: Blocks::Sizes(vec![200, 600]),
        rates: Rates::Matrix(rates.clone()),
        ..BlockModel::planted(800, 2, 0.0, 0.0)
    };
    let symmetric = BlockModel { rates: Rates::Planted { p: 0.04, q: 0.04 }, ..model.clone() };
    let count = |model: &BlockModel, ties: Ties, wanted: &dyn Fn([u32; 2], f64) -> bool| {
        let sample = model.sample_with(ties, 5).unwrap();
        let (graph, blocks) = (sample.graph().unwrap(), sample.blocks());
        (0..blocks.len())
            .map(|u| graph.listed(u).filter(|&(v, sign)| wanted([blocks[u], blocks[v]], sign)).count())
            .sum()
    };
    for (r, s) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let (mean, is_pair) =
            (rates[r][s] * [200.0, 600.0][r], |pair: [u32; 2], _| pair == [r as u32, s as u32]);
        assert_likely(
            count(&model, Ties::Directed, &is_pair),
            mean * ([200.0, 600.0][s] - f64::from(r == s)),
        );
        assert_likely(count(&model, Ties::TwoMode { columns: 2000 }, &is_pair), mean * [500.0, 1500.0][s]);
    }
    let signed = Ties::Signed { flips: 0.1 };
    assert_likely(count(&symmetric, signed, &|[r, s], sign| r != s && sign < 0.0), 0.9 * 0.04 * 120_000.0);
    assert_likely(count(&symmetric, signed, &|[r, s], sign| r == s && sign < 0.0), 0.1 * 0.04 * 199_600.0);
}
