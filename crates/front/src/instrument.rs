//! Puts the probes of a unit into a text that is to be built and run natively.

use std::ffi::OsString;
use std::path::Path;

use chaski_model::unit::Unit;
use rustc_hash::FxHashMap;

use crate::probes::{self, Keys, SharedCount};
use crate::reading::{self, Reading};
use crate::rewrite::Rewrite;
use crate::syntax::Body;
use crate::unit::measured_functions;
use crate::{Criteria, Error, Source, Toolchain, seams};

/// Preprocessed C that calls `void __chaski_hit(unsigned label)` and
/// `void __chaski_label(unsigned label, int predicate)`, and does not define them.
#[derive(Clone, Debug)]
pub struct Instrumented {
    pub text: Vec<u8>,
    /// What clang needs to compile `text`, saved as a `.i` file, in the source's directory.
    pub flags: Vec<OsString>,
}

/// `file` is the unit's source or includes it, and has the directory that the unit was analysed in.
/// The probes get the ids of the labels of `unit`.
pub fn instrument(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Unit,
    criteria: &Criteria,
) -> Result<Instrumented, Error> {
    instrument_as(toolchain, file, unit, &unit.source, criteria)
}

/// As [`instrument`], where `file` includes a marked `copy` of the unit's source.
pub fn instrument_copy(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Unit,
    copy: &Path,
    criteria: &Criteria,
) -> Result<Instrumented, Error> {
    let text = std::fs::read(file.directory.join(copy))
        .map_err(|cause| Error::Unreadable { path: copy.into(), cause })?;
    instrument_as(toolchain, file, unit, copy, &criteria.shifted(seams::heading_lines(&text)))
}

fn instrument_as(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Unit,
    source: &Path,
    criteria: &Criteria,
) -> Result<Instrumented, Error> {
    file.locate()?;
    let unit_path = Source { path: source.into(), ..file.clone() }.locate()?;
    let known: FxHashMap<_, _> =
        unit.labels.iter_enumerated().map(|(id, label)| (&label.key, id)).collect();
    reading::on_deep_stack(|| {
        let Reading { text, parsed } = Reading::new(toolchain, file, &unit_path)?
            .labelled(toolchain, file, &unit_path, criteria)?;
        if !text.includes_unit() {
            let problem = format!("it does not include {}", source.display());
            return Err(Error::Internal { path: file.path.clone(), problem });
        }
        let mut keys = Keys::default();
        let mut rewrite = Rewrite::new(&text);
        for definition in measured_functions(&parsed, &text) {
            let tree = Body::read(&text, definition.cursor, None).tree;
            keys.enter(&tree, &text);
            let goals = criteria.iter().flat_map(|criterion| criterion.goals(&tree));
            let wanted = goals.flat_map(|goal| goal.met_by).flatten();
            let labels =
                wanted.filter_map(|probe| known.get(&keys.of(&probe)).map(|id| (probe, *id)));
            SharedCount::reset_if_outermost(&tree, &mut rewrite);
            probes::insert(&labels.collect(), &tree, &text.text, &mut rewrite);
        }
        let count = if SharedCount::is_in(&text) { SharedCount::NATIVE_DECLARATIONS } else { "" };
        let text = rewrite.apply(&text.text, &[probes::DECLARATIONS, count].concat());
        Ok(Instrumented { text, flags: file.preprocessed_flags() })
    })
}
