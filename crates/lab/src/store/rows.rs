//! The text of `trials.tsv`. A row is one method in one trial: its point, `method`, `trial`, its numbers and `version`.

use std::collections::HashMap;

use clap::ValueEnum;
use serde_json::Value;

use crate::methods::Method;

/// Any release may change a method, so each trial records its own.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    /// The fields of the setting, between tabs.
    pub point: String,
    pub method: Method,
    pub trial: usize,
}

pub struct Saved {
    pub version: String,
    pub numbers: Vec<f64>,
}

pub type Trials = HashMap<Key, Saved>;

/// The points, methods and columns of a run.
pub struct Layout {
    pub points: Vec<String>,
    methods: Vec<Method>,
    pub header: String,
    /// How many fields a setting has, and how many numbers a method gives.
    widths: [usize; 2],
}

impl Layout {
    /// The `settings` are objects, and there is at least one.
    pub fn new(settings: &[Value], methods: &[Method], numbers: &[String]) -> Self {
        let fields = |setting: &Value| setting.as_object().expect("a setting is a struct").clone();
        let point = |setting: &Value| {
            let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), String::from);
            Vec::from_iter(fields(setting).into_values().map(text)).join("\t")
        };
        let titles = Vec::from_iter(fields(&settings[0]).keys().cloned());
        Self {
            points: settings.iter().map(point).collect(),
            methods: methods.into(),
            header: format!("{}\tmethod\ttrial\t{}\tversion\n", titles.join("\t"), numbers.join("\t")),
            widths: [titles.len(), numbers.len()],
        }
    }

    pub fn parse(&self, line: &str) -> Option<(Key, Saved)> {
        let fields = Vec::from_iter(line.split('\t'));
        let (point, [method, trial, rest @ .., version]) = fields.split_at_checked(self.widths[0])? else {
            return None;
        };
        let key = Key {
            point: point.join("\t"),
            method: Method::from_str(method, false).ok()?,
            trial: trial.parse().ok()?,
        };
        Some((key, Saved { version: (*version).into(), numbers: numbers(rest, self.widths[1])? }))
    }

    /// The rows for a line of format 1, which has the point's position, the trial, and the numbers of every method.
    pub fn parse_format_1(&self, line: &str) -> Option<Vec<(Key, Saved)>> {
        let [point, trial, rest @ ..] = &Vec::from_iter(line.split('\t'))[..] else { return None };
        let (point, trial) = (self.points.get(point.parse::<usize>().ok()?)?, trial.parse().ok()?);
        let row = |(&method, numbers): (&Method, &[f64])| {
            (
                Key { point: point.clone(), method, trial },
                Saved { version: "0.1.0".into(), numbers: numbers.into() },
            )
        };
        Some(
            self.methods
                .iter()
                .zip(numbers(rest, self.methods.len() * self.widths[1])?.chunks(self.widths[1]))
                .map(row)
                .collect(),
        )
    }
}

fn numbers(fields: &[&str], count: usize) -> Option<Vec<f64>> {
    let number = |field: &&str| field.parse().ok().filter(|number: &f64| number.is_finite());
    fields.iter().map(number).collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() == count)
}

pub fn spell(rows: &[(Key, Saved)]) -> String {
    let line = |(Key { point, method, trial }, Saved { version, numbers }): &(Key, Saved)| {
        let numbers = String::from_iter(numbers.iter().map(|number| format!("{number}\t")));
        format!("{point}\t{method}\t{trial}\t{numbers}{version}\n")
    };
    rows.iter().map(line).collect()
}
