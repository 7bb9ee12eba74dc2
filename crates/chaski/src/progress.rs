//! The progress bar, which is drawn only if standard error is a terminal.

use std::path::Path;
use std::time::Duration;

use chaski_model::findings::{Observer, Phase};
use chaski_report::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Options;

const WITHOUT_COUNT: &str = "{elapsed:>4} {prefix}: {msg}";
const WITH_COUNT: &str = "{elapsed:>4} {prefix}: {msg:10} [{bar:24}] {pos}/{len} reached";

/// It leaves nothing on the screen when dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn new(options: &Options) -> Self {
        let bar = if options.show_progress { ProgressBar::new(0) } else { ProgressBar::hidden() };
        if !bar.is_hidden() {
            bar.set_style(style(WITHOUT_COUNT));
        }
        Self { bar: bar.with_finish(ProgressFinish::AndClear) }
    }

    pub fn compiling(&self, source: &Path) {
        self.bar.set_style(style(WITHOUT_COUNT));
        self.bar.set_prefix(printable(source.display()));
        self.bar.set_message("compiling");
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(200));
        }
    }

    pub fn searching(&self, objectives: usize) {
        self.progress(Phase::Searching, 0, objectives);
        self.bar.set_style(style(WITH_COUNT));
    }
}

impl Observer for Progress {
    fn progress(&self, phase: Phase, reached: usize, total: usize) {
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
