//! Tests of the `chaski` command, in one binary so that it is linked once.
//!
//! Each file under `cases/` and `programs/` is a test too, which is why the list is made at run time.

use libtest_mimic::{Arguments, Trial};

/// Defines `trials`, which lists these functions as tests. One that is left out is dead code.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        pub fn trials() -> Vec<libtest_mimic::Trial> {
            let topic = module_path!().trim_start_matches("cli::");
            vec![$(crate::trial(format!("{topic}::{}", stringify!($test)), $test)),*]
        }
    };
}

mod annotations;
mod bad_input;
mod cases;
mod checking;
mod compile_commands;
mod configuration;
mod csmith;
mod cxx;
mod encodings;
mod exchange;
mod explaining;
mod frameworks;
mod hard_goals;
mod isolation;
mod justifying;
mod labels;
mod legacy;
mod long_runs;
mod metrics;
mod page;
mod paths;
mod process;
mod programs;
mod project;
mod proving;
mod reaching;
mod regenerating;
mod replay;
mod resuming;
mod robustness;
mod run;
mod seams;
mod selection;
mod shards;
mod solvers;
mod targets;
mod test_comp;
mod units;

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() -> std::process::ExitCode {
    let topics = [
        bad_input::trials(),
        cases::trials(),
        checking::trials(),
        compile_commands::trials(),
        configuration::trials(),
        csmith::trials(),
        cxx::trials(),
        encodings::trials(),
        hard_goals::trials(),
        isolation::trials(),
        labels::trials(),
        long_runs::trials(),
        exchange::trials(),
        explaining::trials(),
        metrics::trials(),
        page::trials(),
        paths::trials(),
        seams::trials(),
        regenerating::trials(),
        frameworks::trials(),
        targets::trials(),
        legacy::trials(),
        justifying::trials(),
        process::trials(),
        programs::trials(),
        proving::trials(),
        reaching::trials(),
        replay::trials(),
        resuming::trials(),
        run::trials(),
        selection::trials(),
        solvers::trials(),
        shards::trials(),
        test_comp::trials(),
        robustness::trials(),
        units::trials(),
    ];
    libtest_mimic::run(&Arguments::from_args(), topics.into_iter().flatten().collect()).exit_code()
}
