//! The progress bars, which are drawn only if standard error is a terminal.

use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use chaski_model::case::TestCase;
use chaski_model::findings::{Observer, Phase};
use chaski_report::printable;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::Options;

const WITHOUT_COUNT: &str = "{elapsed:>4} {prefix}: {msg}";
const WITH_COUNT: &str = "{elapsed:>4} {prefix}: {msg:10} [{bar:24}] {pos}/{len} reached";

/// Has a line for each thing that is being worked on.
pub(crate) struct Progress {
    bars: MultiProgress,
}

/// Shows how a unit's search goes, and times it.
pub(crate) struct UnitProgress {
    bar: ProgressBar,
    search_start: OnceLock<Instant>,
    search_end: OnceLock<Instant>,
}

impl Progress {
    pub fn new(options: &Options) -> Self {
        let target = if options.show_progress {
            ProgressDrawTarget::stderr()
        } else {
            ProgressDrawTarget::hidden()
        };
        Self { bars: MultiProgress::with_draw_target(target) }
    }

    /// The line leaves the screen when the result is dropped.
    pub fn compiling(&self, what: impl Display) -> ProgressBar {
        let bar = self.bars.add(ProgressBar::hidden().with_finish(ProgressFinish::AndClear));
        bar.set_style(style(WITHOUT_COUNT));
        bar.set_prefix(printable(what));
        bar.set_message("compiling");
        if !self.bars.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        bar
    }

    pub fn unit(&self, source: &Path) -> UnitProgress {
        let bar = self.compiling(source.display());
        UnitProgress { bar, search_start: OnceLock::new(), search_end: OnceLock::new() }
    }
}

impl UnitProgress {
    pub fn searching(&self, objectives: usize) {
        self.search_start.get_or_init(Instant::now);
        self.progress(Phase::Searching, 0, objectives);
        self.bar.set_style(style(WITH_COUNT));
    }

    /// From the start of the search until its tests were first confirmed.
    pub fn search_time(&self) -> Duration {
        let span = self.search_start.get().zip(self.search_end.get());
        span.map(|(start, end)| end.duration_since(*start)).unwrap_or_default()
    }
}

/// Shows a search, and hands on what it finds.
pub(crate) struct Watcher<'a> {
    pub progress: &'a UnitProgress,
    pub on_find: &'a (dyn Fn(&[&TestCase]) + Sync),
}

impl Observer for Watcher<'_> {
    fn progress(&self, phase: Phase, reached: usize, total: usize) {
        self.progress.progress(phase, reached, total);
    }

    fn found(&self, cases: &[&TestCase]) {
        (self.on_find)(cases);
    }
}

impl UnitProgress {
    fn progress(&self, phase: Phase, reached: usize, total: usize) {
        if phase == Phase::Confirming {
            self.search_end.get_or_init(Instant::now);
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(reached as u64);
        self.bar.set_message(match phase {
            Phase::Searching => "searching",
            Phase::Minimising => "minimising",
            Phase::Confirming => "confirming",
        });
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ")
}
