//! Small versions of the experiments, against values from NumPy and SciPy. Tolerances are four standard errors.

use std::collections::HashMap;

use crate::Folder;

type Row = HashMap<String, String>;

fn results(folder: &Folder, arguments: &str, plots: &[&str]) -> Vec<Row> {
    let printed = folder.ok(&format!("experiment {arguments} --out out"));
    assert!(plots.iter().all(|plot| folder.read(&format!("out/{plot}.svg")).trim_end().ends_with("</svg>")));
    let text = folder.read("out/results.csv");
    assert_eq!(printed.lines().count(), text.lines().count());
    let mut lines = text.lines().map(|line| line.split(',').map(String::from));
    let header = lines.next().unwrap();
    lines.map(|fields| header.clone().zip(fields).collect()).collect()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// `expected` was itself measured on `reference_trials` trials.
#[track_caller]
fn assert_share(row: &Row, expected: f64, reference_trials: f64) {
    let trials = number(row, "trials");
    let error = (expected * (1.0 - expected) * (1.0 / trials + 1.0 / reference_trials)).sqrt();
    assert!(
        (number(row, "exact") / trials - expected).abs() <= 4.0 * error,
        "{row:?} is far from {expected}"
    );
}

/// `deviation` is that of one trial.
#[track_caller]
fn assert_error(row: &Row, expected: f64, deviation: f64) {
    assert!(
        (number(row, "mean_error") - expected).abs() <= 4.0 * deviation / number(row, "trials").sqrt(),
        "{row:?} is far from {expected}"
    );
}

#[test]
fn the_threshold_follows_the_reference_and_the_oracle() {
    let rows = results(
        &Folder::with(&[]),
        "threshold --nodes 300 --gaps 1.1,1.3 --trials 120",
        &["threshold", "error", "exponent"],
    );
    assert_eq!(rows.iter().map(|row| &row["method"]).collect::<Vec<_>>(), ["sign", "auto", "sign", "auto"]);
    rows.iter()
        .zip([0.174, 0.356, 0.720, 0.822])
        .for_each(|(row, expected)| assert_share(row, expected, 1000.0));
}

#[test]
fn the_phase_diagram_has_both_phases() {
    let rows = results(&Folder::with(&[]), "phase -a 3,14 -b 2 --trials 5", &["phase"]);
    assert_eq!(rows.iter().map(|row| &row["exact"]).collect::<Vec<_>>(), ["0", "0", "5", "5"]);
}

#[test]
fn other_blocks_have_their_own_bounds() {
    for (family, bound) in [
        ("--blocks 3", 3f64.sqrt()),
        ("--sizes 1,1,2", 2.0),
        ("--sizes 1,3", 1.41186),
        ("--power-law 2", (2.0 * 100f64.ln() / 0.99).sqrt()),
        ("--power-law 3 --degree-range 9", (2.0 * 1.8f64).sqrt()),
    ] {
        let gaps = format!("{},{}", 0.5 * bound, 1.7 * bound);
        let rows = results(
            &Folder::with(&[]),
            &format!("threshold {family} --nodes 900 --gaps {gaps} --trials 4 --methods auto,oracle"),
            &["threshold"],
        );
        assert!((number(&rows[0], "threshold_gap") - bound).abs() < 1e-3, "{:?}", rows[0]);
        assert_eq!(
            rows.iter().map(|row| &row["exact"]).collect::<Vec<_>>(),
            ["0", "0", "4", "4"],
            "{family}"
        );
    }
    let folder = Folder::with(&[]);
    for (options, cause) in [
        ("--blocks 3 --methods sign", "needs 2 blocks"),
        ("--blocks 1", "at least 2"),
        ("--sizes 1,0", "positive"),
        ("--sizes 1,1000", "would be empty"),
        ("--power-law 1", "exponent"),
        ("--power-law 1.5", "more than 300 --nodes"),
    ] {
        folder.fails(&format!("experiment phase {options} --out out"), 2, cause);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn the_oracle_also_recovers_blocks_that_avoid_their_own_kind() {
    let rows = results(
        &Folder::with(&[]),
        "phase --nodes 200 -a 1 -b 3,14 --trials 10 --methods oracle",
        &["phase"],
    );
    assert_eq!([&rows[0]["exact"], &rows[1]["exact"]], ["0", "10"]);
    assert!(
        (number(&rows[0], "mean_error") / number(&rows[0], "oracle_error") - 1.0).abs() < 0.3,
        "{rows:?}"
    );
    assert!(number(&rows[1], "oracle_exact") > 0.99);
}

/// The reference's overlap is from population dynamics on the Poisson tree, in NumPy.
#[test]
fn the_default_detects_blocks_as_belief_propagation_does() {
    let rows = results(
        &Folder::with(&[]),
        "detection --nodes 2e4 --degree 3 --snr 0.4,1.8 --trials 2",
        &["detection"],
    );
    let overlaps = Vec::from_iter(rows.iter().map(|row| number(row, "overlap")));
    assert_eq!([&rows[4]["method"], &rows[5]["method"]], ["auto", "belief-propagation"]);
    assert!(overlaps[..4].iter().chain(&overlaps[7..]).all(|overlap| overlap.abs() < 0.04), "{overlaps:?}");
    assert!(overlaps[4..6].iter().all(|overlap| (overlap - 0.727).abs() < 0.03), "{overlaps:?}");
}

#[test]
fn figures_come_as_png_and_pdf_and_heat_maps_show_their_values() {
    let folder = Folder::with(&[]);
    folder.ok("experiment phase -a 3,14 -b 2 --trials 2 --figures png,pdf --out out");
    let [png, pdf] = ["png", "pdf"]
        .map(|extension| std::fs::read(folder.path(&format!("out/phase.{extension}"))).unwrap());
    assert!(png.starts_with(b"\x89PNG") && pdf.starts_with(b"%PDF"));
    assert!(pdf.len() > 20_000, "the outlines of the letters take most of it");
    assert_eq!(folder.read("out/phase.svg").lines().filter(|&line| line == "1.00").count(), 2);
}

#[test]
fn dense_graphs_with_and_without_noise() {
    assert_error(
        &results(&Folder::with(&[]), "dense -p 0.53 -q 0.47 --trials 20", &["dense"])[0],
        0.14,
        0.03,
    );
    let rows = results(
        &Folder::with(&[]),
        "noise --sigmas 0,0.6 --trials 15 --grid-p 0.6 --grid-q 0.4",
        &["noise", "grid"],
    );
    assert_error(&rows[0], 0.013, 0.006);
    assert_error(&rows[1], 0.110, 0.025);
    let rows = results(&Folder::with(&[]), "histogram --trials 10", &["histogram"]);
    assert_error(&rows[0], 0.003, 0.0023);
    assert_eq!(rows[1]["exact"], "10");
}

#[test]
fn synchronisation_fails_past_its_threshold() {
    let rows = results(&Folder::with(&[]), "z2 --ratios 0.9,1.2 --trials 40", &["z2"]);
    assert_share(&rows[0], 0.97, 200.0);
    assert_share(&rows[1], 0.22, 200.0);
}

#[test]
fn weyl_and_davis_kahan_hold() {
    let rows = results(&Folder::with(&[]), "perturbation --trials 1", &["perturbation"]);
    let bounds: Vec<_> = rows.iter().filter(|row| !row["theorem"].ends_with("order")).collect();
    assert!(bounds.len() > 40 && bounds.iter().all(|row| number(row, "worst_ratio") <= 1.0));
    let turned = |row: &&Row| row["study"] == "small gap" && row["quantity"] == "sine of the angle";
    assert_eq!(
        rows.iter()
            .filter(turned)
            .filter(|row| (number(row, "measured") - 0.5f64.sqrt()).abs() < 1e-6)
            .count(),
        4
    );
}

#[test]
fn any_small_graph_stands_in_for_the_air_routes() {
    let folder = Folder::with_samples();
    let rows = results(&folder, "faa karate.txt", &["graph", "histogram"]);
    assert_eq!((rows.len(), &*rows[2]["nodes"], &*rows[2]["edges"]), (9, "34", "78"));
    folder.fails("experiment faa lesmis.csv --out out", 1, "other parameters");
}

const SMALL: &str = "experiment threshold --nodes 100 --gaps 1,1.3 --trials 4";

#[test]
fn a_run_that_was_cut_short_ends_the_same() {
    let folder = Folder::with(&[]);
    folder.ok(&format!("{SMALL} --out out --threads 3"));
    let (whole, trials) = (folder.read("out/results.csv"), folder.read("out/trials.tsv"));
    std::fs::write(
        folder.path("out/trials.tsv"),
        &trials[..trials.match_indices('\n').nth(3).unwrap().0 - 1],
    )
    .unwrap();
    folder.ok(&format!("{SMALL} --out out --threads 1"));
    assert_eq!(
        (folder.read("out/results.csv"), folder.read("out/trials.tsv").len()),
        (whole.clone(), trials.len())
    );

    folder.fails(&format!("{SMALL} --out out --seed 1"), 1, "other parameters");
    folder.fails(&format!("{SMALL} --out out --blocks 3"), 1, "`blocks`");
    folder.fails("experiment z2 --out out", 1, "other parameters");
    folder.fails(&format!("{SMALL} --out ."), 1, "other files");
    assert_eq!((folder.read("out/results.csv"), folder.names().len()), (whole, 1));
}

#[test]
fn more_trials_points_and_methods_add_to_a_folder() {
    let (folder, more) = (
        Folder::with(&[]),
        "experiment threshold --nodes 100 --gaps 0.8,1,1.3 --trials 6 --methods bethe,sign,auto",
    );
    folder.ok(&format!("{SMALL} --out out"));
    let before = folder.read("out/trials.tsv");
    assert!(before.starts_with("nodes\ta\tb\tmethod\ttrial\terrors\tversion\n"));
    assert_eq!(folder.ok(&format!("{more} --blocks 2 --out out")), folder.ok(&format!("{more} --out fresh")));
    assert!(
        folder.run(&format!("{SMALL} --sizes 3,3 --out out")).stderr.contains("leave out 38 saved trials")
    );
    let after = folder.read("out/trials.tsv");
    assert!(after.starts_with(&before) && after.lines().count() == 1 + 3 * 6 * 3);
}

#[test]
fn trials_saved_in_format_1_are_used() {
    let folder = Folder::with(&[
        (
            "parameters.json",
            r#"{"format":1,"experiment":"threshold","seed":0,"parameters":{"nodes":[100],"b":2.0,"gaps":[1.0],"trials":[2]}}"#,
        ),
        ("trials.tsv", "0\t1\t30\t0\n \n0\t0\t10\t0\n\n"),
    ]);
    let run = |trials: usize| {
        folder.run(&format!("experiment threshold --nodes 100 --gaps 1 --trials {trials} --out .")).stderr
    };
    assert!(run(2).contains("`auto` come from eigencut version 0.1.0 (2)."));
    assert!(
        folder.read("results.csv").contains(",sign,2,0,0.2,")
            && folder.read("results.csv").contains(",auto,2,2,0,")
    );
    let mixture = format!("0.1.0 (2) and {} (6)", env!("CARGO_PKG_VERSION"));
    assert!(run(8).contains(&mixture) && folder.read("threshold.svg").contains(&mixture));
    // The missing trials get the graphs that version 0.1.0 drew, on which its sign method made these errors.
    let saved = folder.read("trials.tsv");
    for (trial, errors) in (2..).zip([0, 1, 3, 0, 2, 1]) {
        assert!(saved.contains(&format!("sign\t{trial}\t{errors}\t")), "{saved}");
    }
}

#[test]
fn the_default_points_are_those_that_format_1_saved() {
    let parameters = r#"{"format":1,"experiment":"threshold","seed":0,"parameters":{"nodes":[100],"b":2.0,"gaps":[1.0,1.1,1.2,1.3,1.4142135623730951,1.6],"trials":[1]}}"#;
    let trials = String::from_iter((0..6).map(|point| format!("{point}\t0\t7\t7\n")));
    let folder = Folder::with(&[("parameters.json", parameters), ("trials.tsv", &trials)]);
    folder.ok("experiment threshold --nodes 100 --trials 1 --out .");
    assert_eq!(folder.read("results.csv").matches(",1,0,0.07,").count(), 12);
}
