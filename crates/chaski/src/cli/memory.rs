//! `--max-memory`: watches what chaski and the programs that it has started use together.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{BAD_INPUT, complain};
use crate::Error;

const PAUSE: Duration = Duration::from_millis(50);

/// The search stops at this share, since minimising and confirming need the rest.
const PERCENT_FOR_SEARCH: u64 = 70;

static HAS_STOPPED_SEARCH: AtomicBool = AtomicBool::new(false);

/// Whether a run that was cancelled was so for want of memory.
pub(super) fn has_stopped_search() -> bool {
    HAS_STOPPED_SEARCH.load(Ordering::Relaxed)
}

/// In bytes, from a number of MiB or one with a unit, such as `1.5G`.
pub(super) fn size(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().trim_end_matches("IB").trim_end_matches('B') {
        "K" => Some(10),
        "M" => Some(20),
        "G" => Some(30),
        "T" => Some(40),
        _ => unit.is_empty().then_some(20),
    };
    let bytes =
        number.trim().parse::<f64>().ok().zip(shift).map(|(it, shift)| it * 2f64.powi(shift));
    bytes.filter(|it| *it >= 1.0).map(|it| it as u64).ok_or("expected a size such as 800M or 4G")
}

pub(super) fn watch(limit: u64, cancel: Arc<AtomicBool>) -> Result<(), Error> {
    let work = move || {
        let mut last = 0;
        loop {
            // A child shows all its parent's pages until it has loaded its own program.
            let now = used_by(std::process::id());
            let (used, mebibytes) = (now.min(std::mem::replace(&mut last, now)), limit >> 20);
            if used > limit {
                complain(format_args!(
                    "error: this needs more than the {mebibytes} MiB of --max-memory; allow more, or use fewer --jobs. What was stored is kept"
                ));
                signal_hook::low_level::exit(BAD_INPUT.into());
            } else if used > limit / 100 * PERCENT_FOR_SEARCH
                && !cancel.swap(true, Ordering::Relaxed)
            {
                HAS_STOPPED_SEARCH.store(true, Ordering::Relaxed);
                complain(format_args!(
                    "note: the search stops here, to stay within the {mebibytes} MiB of --max-memory"
                ));
            }
            std::thread::sleep(PAUSE);
        }
    };
    let thread = std::thread::Builder::new().spawn(work);
    thread.map(drop).map_err(|error| Error::input(format_args!("cannot start a thread: {error}")))
}

/// The resident bytes that no file backs, of a process and its descendants.
fn used_by(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let own = status.lines().find_map(|line| {
        line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    });
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists = Vec::from_iter(
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()),
    );
    let children =
        lists.iter().flat_map(|it| it.split_whitespace()).filter_map(|it| it.parse().ok());
    1024 * own.unwrap_or(0) + children.map(used_by).sum::<u64>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_have_binary_units() {
        let sizes =
            ["512", "800M", "1.5G", "4 GiB", "2gb"].map(|it| super::size(it).unwrap() >> 20);
        assert_eq!(sizes, [512, 800, 1536, 4096, 2048]);
        assert!(["", "0", "-1G", "4X", "G", "nan", "9B"].iter().all(|it| super::size(it).is_err()));
    }
}
