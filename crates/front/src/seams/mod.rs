//! Seams: stubs for functions that have a body, and stand-ins for another processor's assembly.
//!
//! The two are apart. Foreign assembly is cut first, and only because this clang rejects it; the
//! analysis then reads the edited texts under their own names. A stubbed function is analysed as
//! it is written, so that the prover learns what it can get at, and loses its body afterwards.
//! Tests include a marked copy that has both.

mod builtins;
mod copy;
mod foreign;
mod functions;
mod overlay;
mod statement;
mod trial;

use std::collections::{BTreeMap, BTreeSet};

use chaski_ir::{Module, Origin, Symbol};
use chaski_model::findings::Guess as Cut;
use chaski_model::types::Home;
pub(crate) use copy::heading_lines;
pub use copy::{CopiedFile, MarkedCopy};
use foreign::Foreign;
pub(crate) use functions::is_stubbed;
use xxhash_rust::xxh3::xxh3_128;

use crate::analyse::analyse_except;
use crate::directions::linked_ir;
use crate::libclang::Parsed;
use crate::reading::{self, Reading};
use crate::{Analysed, Criteria, Direction, Error, Source, Toolchain, clang};

/// The stubs that stand in for assembly and builtins are named so.
pub(crate) const ANSWER_PREFIX: &str = "chaski_asm_";

/// Tells by its name, and by where it is defined, whether to stub a function.
pub type Stubs<'a> = &'a (dyn Fn(&str, Home) -> bool + Sync);

/// What is cut into one source and its headers.
#[derive(Debug)]
pub struct Seams {
    /// The names of the functions that lost their bodies, each with its symbol.
    pub stubbed: BTreeMap<String, String>,
    /// What became of each piece of foreign assembly.
    pub assembly: Vec<Cut>,
    pub copy: MarkedCopy,
}

/// As [`crate::analyse_directed`], with seams if any are needed.
pub fn analyse_with_seams(
    toolchain: &Toolchain,
    source: &Source,
    criteria: &Criteria,
    directions: &[Direction],
    stubs: Option<Stubs>,
) -> Result<(Analysed, Option<Seams>), Error> {
    let analyse = |source: &Source| analyse_except(toolchain, source, criteria, directions, stubs);
    let (mut analysed, foreign) = on_host(toolchain, source, analyse, |it| it.has_assembly)?;
    let mut defined = analysed.unit.functions.iter().filter(|it| it.is_defined);
    let stubs = stubs.filter(|stubs| defined.any(|it| stubs(&it.name, it.home)));
    let Some(seams) = Seams::cut(toolchain, source, &foreign, stubs)? else {
        return Ok((analysed, None));
    };
    seams.apply(&mut analysed, &foreign.mentioned);
    Ok((analysed, Some(seams)))
}

/// As [`crate::compile_linked_directed`], with seams if any are needed.
pub fn compile_linked_with_seams(
    toolchain: &Toolchain,
    source: &Source,
    directions: &[Direction],
    stubs: Option<Stubs>,
) -> Result<(Module, Option<Seams>), Error> {
    let compile = |source: &Source| linked_ir(toolchain, source, directions);
    let (ir, foreign) = on_host(toolchain, source, compile, |ir| has_assembly(ir))?;
    let mut module = clang::lower(&ir, Origin::Linked, &source.path)?;
    let mut defined = module.functions.iter().filter(|it| it.is_defined());
    let stubs = stubs.filter(|stubs| defined.any(|it| stubs(&it.name, Home::Source)));
    let seams = Seams::cut(toolchain, source, &foreign, stubs)?;
    seams.iter().for_each(|seams| drop(seams.drop_bodies(&mut module)));
    Ok((module, seams))
}

/// Whether LLVM IR may hold something of another processor. Few units do, and only they pay.
pub(crate) fn has_assembly(ir: &[u8]) -> bool {
    [" asm ", builtins::PREFIX].iter().any(|it| memchr::memmem::find(ir, it.as_ref()).is_some())
}

/// Does `job` with the source, without what is foreign in it.
fn on_host<T>(
    toolchain: &Toolchain,
    source: &Source,
    job: impl Fn(&Source) -> Result<T, Error>,
    is_suspect: impl Fn(&T) -> bool,
) -> Result<(T, Foreign), Error> {
    let outcome = job(source);
    let foreign = match &outcome {
        _ if source.is_cxx() => Foreign::default(),
        Ok(done) if is_suspect(done) => Foreign::find(toolchain, source)?,
        Err(Error::Compile { .. } | Error::Internal { .. }) => Foreign::find(toolchain, source)?,
        _ => Foreign::default(),
    };
    match foreign.cuts.is_empty() {
        true => Ok((outcome?, foreign)),
        false => Ok((job(&foreign.overlay.over(source)?.source)?, foreign)),
    }
}

impl Seams {
    fn cut(
        toolchain: &Toolchain,
        source: &Source,
        foreign: &Foreign,
        stubs: Option<Stubs>,
    ) -> Result<Option<Self>, Error> {
        if foreign.cuts.is_empty() && stubs.is_none() {
            return Ok(None);
        }
        reading::on_deep_stack(|| {
            let (overlay, overlaid) = (&foreign.overlay, foreign.overlay.over(source)?);
            let host = &overlaid.source;
            let reading = Reading::new(toolchain, host, &source.locate()?)?;
            let stubbed = functions::choose(&reading, foreign, stubs);
            if stubbed.is_empty() && foreign.cuts.is_empty() {
                return Ok(None);
            }
            let written = Parsed::file(toolchain, &host.directory, &host.arguments());
            let written = written.ok_or_else(|| reading::unparsed(toolchain, host))?;
            let names = BTreeSet::from_iter(stubbed.keys().map(String::as_str));
            let cuts = match names.is_empty() {
                true => BTreeMap::new(),
                false => functions::cut(toolchain, source, overlay, &written, &names)?,
            };
            let copy = MarkedCopy::new(source, overlay, (&reading.text, &written), cuts)?;
            Ok(Some(Self { stubbed, assembly: foreign.cuts.clone(), copy }))
        })
    }

    /// Gives the names of all that those bodies referred to.
    fn drop_bodies(&self, module: &mut Module) -> BTreeSet<String> {
        let mut referents = BTreeSet::new();
        for id in module.functions.indices() {
            if self.stubbed.values().any(|symbol| *symbol == module.functions[id].name) {
                let symbols = module.referents(Symbol::Function(id));
                referents.extend(symbols.into_iter().map(|it| module.name(it).to_owned()));
                module.cut_seam(id);
            }
        }
        referents
    }

    /// Proofs are about the real code, so whatever the missing parts could get at stays exposed.
    fn apply(&self, analysed: &mut Analysed, mentioned: &BTreeSet<String>) {
        let Analysed { unit, module, fingerprint, .. } = analysed;
        unit.caveats.exposed.extend(self.drop_bodies(module));
        let functions = unit.functions.iter().map(|it| (&it.name, &it.symbol));
        let symbols = functions.chain(unit.globals.iter().map(|it| (&it.name, &it.symbol)));
        let symbols = symbols.filter(|(name, _)| mentioned.contains(*name)).map(|it| it.1);
        unit.caveats.exposed.extend(symbols.chain(mentioned).cloned());

        let is_stubbed = |name: &String| self.stubbed.contains_key(name);
        for function in unit.functions.iter_mut().filter(|it| is_stubbed(&it.name)) {
            (function.is_defined, function.is_static, function.is_inline_only) = Default::default();
            unit.caveats.opaque.remove(&function.symbol);
        }
        let all = format!("{fingerprint}{:?}{mentioned:?}", self.stubbed);
        *fingerprint = format!("{:032x}", xxh3_128(all.as_bytes()));
    }
}
