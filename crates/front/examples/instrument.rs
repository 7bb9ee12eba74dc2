//! Prints a C file with its probes, or with `--objectives` what they stand for.
//!
//!     cargo run -p chaski-front --example instrument -- [--objectives] FILE [-- FLAGS]

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use chaski_front::{Criteria, Source, Toolchain, analyse, instrument};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut words = std::env::args_os().skip(1).peekable();
    let lists_objectives = words.next_if(|word| word == "--objectives").is_some();
    let path = words.next().ok_or("usage: instrument [--objectives] FILE [-- FLAGS]")?;
    words.next_if(|word| word == "--");
    let source = Source { path: path.into(), flags: words.collect(), directory: ".".into() };

    let (toolchain, criteria) = (Toolchain::find()?, Criteria::default());
    let unit = analyse(&toolchain, &source, &criteria)?.unit;
    let mut output = io::BufWriter::new(io::stdout().lock());
    if lists_objectives {
        for objective in &unit.objectives {
            let place = &objective.location;
            let file = place.file.display();
            writeln!(output, "{file}:{}:{}: {}", place.line, place.column, objective.text)?;
        }
    } else {
        output.write_all(&instrument(&toolchain, &source, &unit, &criteria)?.text)?;
    }
    Ok(output.flush()?)
}
