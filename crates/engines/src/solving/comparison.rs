//! For `bench/solving`: puts each query to the SMT solver as well, and logs who said what how fast.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chaski_solve::{Answer, Chain, Query, Terms};

use crate::Settings;

/// Names the file that gets a line for each query.
const LOG: &str = "CHASKI_SOLVING_LOG";

type Answerer = dyn FnMut(&mut Terms, &Query) -> Answer + Send;

pub struct Comparison {
    log: File,
    alone: Box<Answerer>,
    behind_cache: Chain,
}

impl Comparison {
    pub fn if_wanted(settings: &Settings) -> Option<Self> {
        let (path, backend) = (std::env::var_os(LOG)?, settings.solver.as_ref()?);
        Some(Self {
            log: File::options().append(true).open(path).ok()?,
            alone: Box::new(backend.alone(Arc::clone(&settings.cancel))),
            behind_cache: backend.behind_cache(Arc::clone(&settings.cancel)),
        })
    }

    /// Logs the chain's calls of the SMT solver, then a verdict and nanoseconds for the chain, for
    /// the solver alone, and for the solver behind the cache.
    pub fn add(&mut self, terms: &mut Terms, query: &Query, own: (&Answer, Duration), calls: u64) {
        let mut line = format!("{calls}{}", entry(own.0, own.1));
        let start = Instant::now();
        line += &entry(&(self.alone)(terms, query), start.elapsed());
        let start = Instant::now();
        line += &entry(&self.behind_cache.solve(terms, query), start.elapsed());
        // The benchmark counts the lines, so it notices a failure.
        let _ = self.log.write_all((line + "\n").as_bytes());
    }

    pub fn forget(&mut self) {
        self.behind_cache.forget();
    }
}

fn entry(answer: &Answer, time: Duration) -> String {
    let verdict = match answer {
        Answer::Sat(_) => "sat",
        Answer::Unsat => "unsat",
        Answer::Unknown => "unknown",
    };
    format!(" {verdict} {}", time.as_nanos())
}
