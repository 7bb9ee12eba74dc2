//! Has the real compiler check the twin's layout of a unit's structs. Processors differ in rules that
//! no flag reaches, such as whether an unnamed bit-field aligns its struct.

use std::collections::BTreeSet;
use std::ffi::OsString;

use chaski_model::types::{Home, Type};
use chaski_model::unit::Unit;

use super::Platform;
use super::real::Witness;
use crate::{Error, Source};

const MARK: &str = "chaski layout <";

impl Platform {
    /// Fails if a named struct or union of the project is not laid out as on the target.
    pub fn check_layouts(&self, source: &Source, unit: &Unit) -> Result<(), Error> {
        let types = &unit.types;
        let claims = types.types.iter_enumerated().filter_map(|(id, Type { name, size, .. })| {
            let record =
                types.record(id).filter(|it| it.is_complete && it.home != Home::SystemHeader)?;
            let name = name.as_ref()?;
            let fields =
                record.fields.iter().filter(|it| it.bit_width.is_none() && !it.name.is_empty());
            let offsets = fields.map(|it| {
                format!(" && __builtin_offsetof({name}, {}) == {}", it.name, it.bit_offset / 8)
            });
            let offsets = String::from_iter(offsets);
            Some(format!("_Static_assert(sizeof({name}) == {size}{offsets}, \"{MARK}{name}>\");\n"))
        });
        let claims = String::from_iter(BTreeSet::from_iter(claims));
        if claims.is_empty() || self.real_flags == self.twin_flags {
            return Ok(());
        }
        let mut flags = self.real(source).meaningful_flags();
        flags.extend([OsString::from("-include"), source.locate()?.into()]);
        let unsupported = |problem| Error::Unsupported { path: source.path.clone(), problem };
        let compiler = Witness { program: &self.compiler, flags: &flags };
        let output =
            compiler.run(&["-fsyntax-only".as_ref()], claims.as_bytes()).map_err(unsupported)?;
        let message = String::from_utf8_lossy(&output.stderr);
        let failures = message.lines().filter(|line| line.contains("static assertion failed"));
        match failures.filter_map(|line| line.split_once(MARK)?.1.split_once('>')).next() {
            Some((name, _)) => Err(unsupported(format!(
                "{} lays out `{name}` in a way that no build on this machine matches, so nothing is claimed",
                self.triple
            ))),
            None => Ok(()),
        }
    }
}
