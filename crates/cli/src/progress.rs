//! A progress bar on the terminal, and the time that each stage took.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use eigencut::runtime::Monitor;
use indicatif::{ProgressBar, ProgressStyle};

const WRITING: &str = "writing";

pub struct Progress {
    visible: bool,
    logs: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    current: Option<(&'static str, Instant, ProgressBar)>,
    seconds: Vec<(&'static str, f64)>,
}

impl Progress {
    /// Bars need a terminal. A job of several ranks has none, so there each stage gets a line when it first begins.
    pub fn new(wanted: bool, is_job: bool) -> Self {
        let visible = wanted && std::io::stderr().is_terminal();
        Self { visible, logs: wanted && is_job && !visible, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the current stage.
    pub fn finish(&self) {
        let mut state = self.state();
        let Some((stage, began, bar)) = state.current.take() else { return };
        bar.finish_and_clear();
        match state.seconds.iter_mut().find(|known| known.0 == stage) {
            Some(known) => known.1 += began.elapsed().as_secs_f64(),
            None => state.seconds.push((stage, began.elapsed().as_secs_f64())),
        }
    }

    /// Begins the last stage, which is timed but not shown, because it may print to the same terminal.
    pub fn begin_writing(&self) {
        self.begin_unseen(WRITING);
    }

    pub fn is_writing(&self) -> bool {
        self.state().current.as_ref().is_some_and(|current| current.0 == WRITING)
    }

    fn begin_unseen(&self, stage: &'static str) {
        self.finish();
        self.state().current = Some((stage, Instant::now(), ProgressBar::hidden()));
    }

    /// Ends the current stage, and returns the seconds spent in each.
    pub fn seconds(&self) -> Vec<(&'static str, f64)> {
        self.finish();
        self.state().seconds.clone()
    }
}

impl Monitor for Progress {
    fn begin(&self, stage: &'static str, total: Option<u64>) {
        self.begin_unseen(stage);
        if self.logs && self.state().seconds.iter().all(|known| known.0 != stage) {
            let _ = writeln!(std::io::stderr(), "{stage}");
        }
        if let Some((.., bar)) = self.state().current.as_mut().filter(|_| self.visible) {
            let template = if total.is_some() {
                "{msg} {wide_bar} {percent}%, {eta} left"
            } else {
                "{spinner} {msg}, {elapsed}"
            };
            *bar = total.map_or_else(ProgressBar::new_spinner, ProgressBar::new).with_message(stage);
            bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
            bar.enable_steady_tick(Duration::from_millis(150));
        }
    }

    fn advance(&self, amount: u64) {
        if let Some((.., bar)) = &self.state().current {
            bar.inc(amount);
        }
    }
}
