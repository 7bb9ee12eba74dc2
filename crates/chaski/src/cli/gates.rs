//! The conditions under which a run fails a build.

use clap::Args;

use crate::Report;

#[derive(Args, Clone, Copy, Default)]
pub(super) struct Gates {
    /// Exit with 1 if less than this is covered of what is neither uncoverable nor justified
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    fail_under: Option<f64>,
    /// Exit with 1 if there is a certain fault
    #[arg(long)]
    fail_on_fault: bool,
}

impl Gates {
    /// A sentence for each one that fails.
    pub fn failures(self, report: &Report) -> Vec<String> {
        let counts = report.counts();
        let (covered, wanted) = (counts.covered, counts.covered + counts.unknown);
        let coverage = self.fail_under.and_then(|least| match counts.skipped {
            _ if 100.0 * (covered as f64) < least * wanted as f64 => {
                let share = (1000 * covered / wanted) as f64 / 10.0;
                Some(format!("{covered} of {wanted} objectives are covered ({share}%), which is under {least}%"))
            }
            0 => None,
            _ => Some("a source was skipped, so its coverage is not known".to_owned()),
        });
        let faults = match counts.certain_faults {
            count if count == 0 || !self.fail_on_fault => None,
            1 => Some("there is a certain fault".to_owned()),
            count => Some(format!("there are {count} certain faults")),
        };
        coverage.into_iter().chain(faults).collect()
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().trim_end_matches('%').parse().ok();
    number.filter(|it| (0.0..=100.0).contains(it)).ok_or("expected a number from 0 to 100")
}
