//! `generate`.

use crate::Folder;

#[test]
fn text_and_binary_hold_the_same_recoverable_graph() {
    let (folder, model) = (Folder::with(&[]), "generate sbm --nodes 2e3 --blocks 2 -a 9 -b 1");
    let piped = folder.run(&format!("{model} --truth truth"));
    assert!(
        piped.stderr.contains("above the threshold (|√a − √b| = 2.000")
            && piped.stderr.contains("above the Kesten–Stigum"),
        "{}",
        piped.stderr
    );
    let clustered = folder.feed("cluster - -k 2 --truth truth", piped.stdout);
    assert!(clustered.stderr.contains(" 0 of 2,000 misclassified"), "{}", clustered.stderr);
    folder.ok(&format!("{model} -o g.ecsr"));
    assert_eq!(folder.ok("cluster g.ecsr -k 2"), clustered.stdout);
}

#[test]
fn a_matrix_of_rates_without_shuffling() {
    assert_eq!(Folder::with(&[]).ok("generate sbm --sizes 2,1 --rates 0,1/1,0 --no-shuffle"), "0 2\n1 2\n");
}

#[test]
fn impossible_parameters_are_bad_usage() {
    let folder = Folder::with(&[]);
    folder.fails("generate sbm --nodes 100 -a 50 -b 1", 2, "a = 50");
    folder.fails("generate sbm --nodes 100 -p -0.1 -q 0", 2, "p = -0.1");
    folder.fails("generate sbm --nodes 100 -a 5 -q 0.1", 2, "cannot be used with");
    folder.fails("generate sbm --nodes 10 --degree-in 5 --degree-out 1", 2, "the degree inside = 5");
    folder.fails("generate sbm --nodes 1e10 -p 0 -q 0", 2, "number of nodes");
    folder.fails("generate sbm --nodes 1e7 -p 1 -q 1 -o g.ecsr", 1, "GB of memory");
}
