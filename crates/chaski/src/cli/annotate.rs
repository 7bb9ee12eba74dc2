//! `chaski annotate`: a unit with its probes, and what they stand for.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use chaski_model::objective::Objective;
use chaski_model::unit::FunctionId;
use chaski_report::printable;

use crate::compiler::Compiler;
use crate::scope::Selection;
use crate::{Error, Options, layout};

/// chaski takes old C that clang would refuse, such as calls of undeclared functions.
const LENIENCE: &str = "#pragma clang diagnostic ignored \"-Weverything\"\n";

/// Gives what is to be printed: the only source or, with a folder, the names of the files written.
pub(super) fn annotate(
    sources: &[PathBuf],
    out: Option<&Path>,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    // What is exported is the code as it is written.
    let options = &Options { stub: Vec::new(), ..options.clone() };
    let (compiler, selection) = (Compiler::new(options)?, Selection::new(options)?);
    let out = match (sources, out) {
        ([file], None) => return annotated(&compiler, &selection, file),
        (_, None) => return Err(Error::input("several sources need a folder to go to; give -o")),
        (_, Some(out)) => out,
    };
    let texts: Vec<_> =
        sources.iter().map(|it| annotated(&compiler, &selection, it)).collect::<Result<_, _>>()?;
    let subfolders = layout::subfolders(&Vec::from_iter(sources.iter().map(PathBuf::as_path)), &[]);
    let mut written = Vec::new();
    for ((source, subfolder), text) in sources.iter().zip(subfolders).zip(texts) {
        let mut name = OsString::from("annotated_");
        let extension = if compiler.project.source(source)?.is_cxx() { ".cpp" } else { ".c" };
        name.extend([source.file_stem().unwrap_or_default(), extension.as_ref()]);
        let folder = out.join(subfolder);
        let file = folder.join(name);
        fs::create_dir_all(folder).and_then(|()| fs::write(&file, text)).map_err(|error| {
            Error::input(format_args!("cannot write {}: {error}", file.display()))
        })?;
        written.extend((printable(file.display()) + "\n").bytes());
    }
    Ok(written)
}

/// Bytes, since the source need not be UTF-8.
fn annotated(compiler: &Compiler, selection: &Selection, file: &Path) -> Result<Vec<u8>, Error> {
    let (mut unit, source) = (compiler.analyse(file)?.unit, compiler.project.source(file)?);
    let is_measured = |id: FunctionId| selection.measures(&unit.functions[id].name);
    unit.objectives.retain(|objective| is_measured(objective.function));
    // A label without a key gets no probe.
    unit.labels.iter_mut().filter(|it| !is_measured(it.function)).for_each(|it| it.key.clear());
    let probed = chaski_front::instrument(&compiler.toolchain, &source, &unit, &compiler.criteria);
    let mut text = [LENIENCE.as_bytes(), &probed.map_err(Error::front)?.text].concat();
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
