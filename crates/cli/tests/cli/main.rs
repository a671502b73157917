//! The real binary, tested from outside.

mod cluster;
mod eigen;
mod experiments;
mod formats;
mod generate;
mod kinds;
#[cfg(feature = "mpi")]
mod mpi;
mod onward;
mod outputs;
#[cfg(unix)]
mod outside;
mod points;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

const TRIANGLES: &str = "a b\nb c\nc a\nc x\nx y\ny z\nz x\n";

/// An empty folder to run in.
struct Folder(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn with_samples() -> Self {
        let folder = Self::with(&[]);
        for name in ["karate.txt", "karate.truth.tsv", "lesmis.csv"] {
            std::fs::copy(repository().join("datasets").join(name), folder.path(name)).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_eigencut"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    fn feed(&self, arguments: &str, input: impl Into<Vec<u8>>) -> Run {
        let output =
            assert_cmd::Command::from_std(self.command(arguments)).write_stdin(input).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, "")
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {}", run.stderr);
        run.stdout
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(arguments)).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, cause: &str) {
        let run = self.run(arguments);
        assert!(
            run.status == status && run.stderr.contains(cause),
            "{arguments}: status {}: {}",
            run.status,
            run.stderr
        );
    }
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

fn cycle(n: usize) -> String {
    (0..n).map(|i| format!("{i} {}\n", (i + 1) % n)).collect()
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}
