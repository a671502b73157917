//! A component's probe, and the groups that are drawn from its sketches.

use eigencut_eigen::Solver;
use eigencut_graph::Kind;

use crate::component::Component;
use crate::count::FEW_GROUPS;
use crate::groups::Groups;
use crate::sketch::{
    MOST_FAINT_GROUPS, MOST_GROUPS, Outliers, Probe, Sketch, Sketcher, Wanted, leaves_only_noise,
};
use crate::spectral::generous;
use crate::{Error, Route, Step};

impl Component<'_> {
    fn sketcher(&self) -> Sketcher<'_> {
        Sketcher { graph: &self.graph, noise: self.noise, options: self.options, context: self.context }
    }

    pub fn probe(&self) -> Result<Probe, Error> {
        if self.probe.get().is_none() {
            self.sketch(Wanted::Nothing)?;
        }
        Ok(*self.probe.get().expect("every sketch leaves a probe"))
    }

    /// Sketches stand in for eigencut's own solver, so whoever names another gets none.
    fn may_sketch(&self) -> bool {
        Solver::<f32>::is_replaceable(self.options.solver)
    }

    /// The first sketch is also the probe.
    pub fn sketch(&self, wanted: Wanted) -> Result<Option<Groups>, Error> {
        let wanted = if self.may_sketch() { wanted } else { Wanted::Nothing };
        let observe = |probe: Probe| {
            if self.probe.set(probe).is_ok() {
                let Probe { noise_edge, outliers, at_least, guess, .. } = probe;
                self.recorder.record(Step::Probe { noise_edge, outliers, at_least, guess });
            }
        };
        let sketch = self.sketcher().plain(wanted, &observe)?;
        let was_tried = sketch.is_some() || !matches!(wanted, Wanted::Nothing | Wanted::Few);
        Ok(if was_tried { self.sketched(sketch) } else { None })
    }

    /// All the groups above the noise, where they can only be few. `k` is their likely number. Without it, merging comes first
    /// if the probe saw more than dangling trees.
    pub fn sketch_faint(&self, k: Option<usize>) -> Result<Option<Groups>, Error> {
        let Probe { outliers, is_localized, at_least, guess, .. } = self.probe()?;
        let is_promising = match outliers {
            Outliers::Local => false,
            Outliers::Few => is_localized || k.is_some() && guess <= MOST_FAINT_GROUPS,
            Outliers::Unclear => at_least == 0,
            Outliers::Faint => true,
        };
        if !is_promising
            || !self.may_sketch()
            || self.is_tree_like()
            || !matches!(self.graph.kind(), Kind::Undirected | Kind::Signed)
            || k.is_some_and(|k| k > MOST_FAINT_GROUPS)
        {
            return Ok(None);
        }
        Ok(self.sketched(self.sketcher().faint(self.noise_test(), k)?))
    }

    fn sketched(&self, sketch: Option<Sketch>) -> Option<Groups> {
        self.recorder.record(Step::Sketch { k: sketch.as_ref().map(|sketch| sketch.fit.model.k()) });
        sketch.map(|Sketch { fit, coordinates }| Groups { coordinates, ..Groups::fitted(fit, Route::Sketch) })
    }

    /// Whether these groups are all that stands above the noise, as in a block model.
    pub fn is_explained_by(&self, Groups { labels, k, .. }: &Groups) -> Result<bool, Error> {
        let is_noise = leaves_only_noise(&self.graph, labels, *k, self.options.seed, self.context)?;
        self.recorder.record(Step::Remainder { k: *k, is_noise });
        Ok(is_noise)
    }

    /// A sketch spends most of its time in k-means unless the groups are few or the graph is large. Merging is quicker then.
    pub fn is_worth_sketching(&self, k: usize) -> bool {
        k <= FEW_GROUPS || !self.can_afford(8)
    }

    /// In a large block model with another number of groups than `k`, a solve would spend long on ties or on noise. So there
    /// the groups that it has will do.
    pub fn by_sketch(&self, k: usize) -> Result<Option<Groups>, Error> {
        let is_large = !self.can_afford(generous(k));
        // The probe spares a sketch that would fail. That pays where the sketch's rows are wider than the graph's.
        let is_wide = Wanted::UpTo(k).width() * self.nodes.len() > self.graph.arc_count();
        let mut sketch = None;
        if k <= MOST_GROUPS && self.is_worth_sketching(k) && (!is_wide || self.probe()?.has_groups()) {
            sketch = self.sketch(Wanted::UpTo(k))?;
        }
        let probe = self.probe()?;
        if sketch.is_none() && is_large && probe.has_groups() && self.is_worth_sketching(probe.guess) {
            sketch = self.sketch(Wanted::About(probe.guess))?;
        }
        Ok(match sketch {
            Some(groups)
                if groups.k == k || is_large && (groups.k > k || self.is_explained_by(&groups)?) =>
            {
                Some(groups)
            }
            _ => self.sketch_faint(Some(k))?.filter(|groups| groups.k == k || is_large),
        })
    }
}
