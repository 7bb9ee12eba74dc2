//! `chaski annotate`: a unit with its probes, and what they stand for.

use std::path::Path;

use chaski_model::objective::Objective;

use crate::compiler::Compiler;
use crate::{Error, Options};

/// Bytes, since the source need not be UTF-8.
pub(super) fn annotate(file: &Path, options: &Options) -> Result<Vec<u8>, Error> {
    let compiler = Compiler::new(options)?;
    let (unit, source) = (compiler.analyse(file)?.unit, compiler.project.source(file)?);
    let probed = chaski_front::instrument(&compiler.toolchain, &source, &unit, &compiler.criteria);
    let mut text = probed.map_err(Error::front)?.text;
    text.extend(unit.objectives.iter().flat_map(|objective| comment(objective).into_bytes()));
    Ok(text)
}

fn comment(Objective { location, criterion, text, met_by, .. }: &Objective) -> String {
    let sets = met_by
        .iter()
        .map(|set| Vec::from_iter(set.iter().map(|label| label.raw().to_string())).join(" and "));
    let labels = if met_by.is_empty() { "none".into() } else { Vec::from_iter(sets).join(", or ") };
    let text = text.replace("*/", "* /").replace("/*", "/ *");
    format!("/* {}:{} {criterion}: {text}; labels: {labels} */\n", location.line, location.column)
}
