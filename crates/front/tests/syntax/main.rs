//! Tests of the syntax side, through the public interface. Most are the C files in `cases`.

mod annotated;
mod caveats;
mod criteria;
mod decisions;
mod definitions;
mod facts;
mod inputs;
mod labels;
mod native;
mod vectors;

use std::path::Path;

use chaski_front::{Analysed, Criteria, Error, Source, Toolchain};

fn source(directory: &Path, path: impl AsRef<Path>, flags: &str) -> Source {
    let flags = flags.split_whitespace().map(Into::into).collect();
    Source { path: path.as_ref().to_owned(), flags, directory: directory.to_owned() }
}

fn toolchain() -> Toolchain {
    Toolchain::find().unwrap()
}

fn analyse(source: &Source) -> Result<Analysed, Error> {
    chaski_front::analyse(&toolchain(), source, &Criteria::default())
}
