//! Suites in the format of Test-Comp: each test lists what the calls of `__VERIFIER_nondet_*` give.

mod property;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use chaski_exec::input::INPUT_PREFIX;
use chaski_exec::{Program, Runner, Variation};
use chaski_model::case::{ObjectId, Pointer, Presence, Script, Source, TestCase, read_bits};
use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};
use chaski_model::test::Test;
use chaski_model::types::{TypeKind, Types};
use chaski_model::unit::FunctionId;
use chaski_report::exchange::test_comp::{Metadata, test_case};

pub(crate) use self::property::Property;
use crate::files::replace;
use crate::regeneration::digest;
use crate::{Error, Framework, Options};

const FOLDER: &str = "test-suite";

/// Several times as many as a search allows one run.
const MAX_STEPS: u64 = 40_000_000;

/// For gcc, glibc's headers give this attribute arguments that clang rejects.
const FOR_GCC_HEADERS: &str = "-D__malloc__(...)=__malloc__";

const ASSUME: &str =
    "/* Written by chaski. A run ends where an assumption fails, as it does in Test-Comp. */
void abort(void);
void __VERIFIER_assume(int holds);

__attribute__((weak)) void __VERIFIER_assume(int holds)
{
    if (!holds)
        abort();
}
";

/// The options that a property stands for, if this run is for Test-Comp.
pub(crate) fn adapt(options: &Options) -> Result<Option<Options>, Error> {
    let problem = match (options.framework, &options.property, &options.sources[..]) {
        (other, None, _) if other != Framework::TestComp => return Ok(None),
        (other, ..) if !matches!(other, Framework::TestComp | Framework::Plain) => {
            "--property goes with the framework `test-comp`"
        }
        _ if !options.criteria.is_empty() => {
            "for Test-Comp the property says what to cover, so leave out the criteria"
        }
        _ if options.functions.iter().any(|it| it != "main") => {
            "for Test-Comp the only entry point is `main`"
        }
        (.., [source]) => {
            let (property, mut link) =
                (Property::read(options.property.as_deref())?, options.link.clone());
            if fs::read(source)
                .is_ok_and(|text| String::from_utf8_lossy(&text).contains("__VERIFIER_assume"))
            {
                let file = options.tests_folder().join("verifier_assume.c");
                // One that is there may be the user's own.
                if !file.exists() {
                    replace(&file, ASSUME.as_bytes())?;
                }
                link.push(file);
            }
            let is_preprocessed = source.extension().is_some_and(|it| it == "i");
            return Ok(Some(Options {
                functions: vec!["main".into()],
                criteria: property.criteria(),
                flags: options
                    .flags
                    .iter()
                    .cloned()
                    .chain(is_preprocessed.then(|| FOR_GCC_HEADERS.into()))
                    .collect(),
                link,
                test_comp: Some(Arc::new(property)),
                ..options.clone()
            }));
        }
        _ => "a suite for Test-Comp is of exactly one source",
    };
    Err(Error::input(problem))
}

pub(crate) struct Suite<'a> {
    program: &'a Program,
    property: &'a Property,
    folder: PathBuf,
}

impl<'a> Suite<'a> {
    /// Writes the metadata. Nothing is a suite unless this run is for Test-Comp.
    pub fn begin(options: &'a Options, program: &'a Program) -> Result<Option<Self>, Error> {
        let Some(property) = options.test_comp.as_deref() else { return Ok(None) };
        let (unit, folder) = (program.unit(), options.tests_folder().join(FOLDER));
        let source = fs::read(&unit.source).map_err(|error| {
            Error::input(format_args!("cannot read {}: {error}", unit.source.display()))
        })?;
        let metadata = Metadata {
            specification: &property.text,
            file: &unit.source,
            source: &source,
            bits: 8 * unit.types.pointer_size.bytes(),
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        };
        let file = folder.join("metadata.xml");
        if fs::read(&file)
            .is_ok_and(|old| !String::from_utf8_lossy(&old).contains("<producer>chaski "))
        {
            return Err(Error::input(format_args!(
                "{} is of another tool's suite; move it, or choose another folder",
                file.display()
            )));
        }
        replace(&file, metadata.document().as_bytes())?;
        Ok(Some(Self { program, property, folder }))
    }

    /// Writes an input at once, since a competition may stop the run at any moment. Gives its file.
    pub fn add(&self, case: &TestCase) -> Result<Option<PathBuf>, Error> {
        let (unit, mut runner) = (self.program.unit(), Runner::new(self.program));
        runner.replay(case, MAX_STEPS, Variation::Usual);
        let is_error = self.property.is_of_error();
        if is_error && !unit.objectives.iter().any(|it| runner.has_fired(&it.labels())) {
            return Ok(None);
        }
        let mut counts = HashMap::new();
        let asked = runner.stubs_called().iter().filter(|it| self.is_input(**it));
        let values = Vec::from_iter(asked.map(|&function| {
            let call = *counts.entry(function).and_modify(|it| *it += 1).or_insert(0);
            answer(&unit.types, case, function, call)
        }));
        let text = test_case(&values, is_error);
        let file = self.folder.join(format!("test-{}.xml", digest(&text)));
        replace(&file, text.as_bytes()).map(|()| Some(file))
    }

    /// Leaves the confirmed tests alone in the folder, and gives a note if any needs more than its values.
    pub fn end(&self, tests: &[(String, Test)]) -> Result<Option<String>, Error> {
        let kept = tests
            .iter()
            .map(|(_, test)| self.add(&test.case))
            .collect::<Result<BTreeSet<_>, _>>()?;
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let sum = name.strip_prefix("test-").and_then(|it| it.strip_suffix(".xml"));
            let is_ours =
                sum.is_some_and(|sum| fs::read(entry.path()).is_ok_and(|it| digest(it) == sum));
            if is_ours && !kept.contains(&Some(entry.path())) {
                fs::remove_file(entry.path()).ok();
            }
        }
        let partial =
            Vec::from_iter(tests.iter().filter(|it| self.needs_more(&it.1.case)).map(|it| &*it.0));
        Ok((!partial.is_empty()).then(|| {
            format!(
                "the format of Test-Comp cannot hold all the inputs of these tests, which may cover less there: {}",
                partial.join(", ")
            )
        }))
    }

    fn is_input(&self, function: FunctionId) -> bool {
        self.program.unit().functions[function].name.starts_with(INPUT_PREFIX)
    }

    fn needs_more(&self, case: &TestCase) -> bool {
        let is_number =
            |id: &ObjectId| case.objects[*id].pointers.iter().all(|it| it.1 == Pointer::Null);
        let fits = |script: &Script| {
            let mut results = script.answers.iter().filter_map(|it| it.result.as_ref());
            match script.source {
                Source::Stub(function) if self.is_input(function) => results.all(is_number),
                _ => results.next().is_none(),
            }
        };
        let process = case.process.iter().flat_map(|it| it.files.iter().chain(&it.variables));
        !case.scripts.iter().all(fits)
            || case.words().len() > 1
            || case.standard_input.is_some_and(|it| !case.objects[it].bytes.is_empty())
            || process.into_iter().any(|it| it.presence(case) != Presence::Absent)
    }
}

/// What a stub gives in its call of this number, as `scanf` reads it. A pointer is 0.
fn answer(types: &Types, case: &TestCase, function: FunctionId, call: usize) -> String {
    let script = case.scripts.iter().find(|it| it.source == Source::Stub(function));
    let result = script.and_then(|it| it.answers.get(call).or(it.answers.last())?.result);
    let Some(object) = result.map(|it| &case.objects[it]) else { return "0".into() };
    let (ty, width) = (object.element, 8 * object.bytes.len().min(16) as u8);
    let bits = read_bits(&object.bytes, 0, width);
    match types[ty].kind {
        TypeKind::Float { bits: 32 } => format!("{:e}", f32::from_bits(bits as u32)),
        TypeKind::Float { bits: 64 } => format!("{:e}", f64::from_bits(bits as u64)),
        TypeKind::Float { bits: 80 } => long_double(bits & mask(80)),
        _ if types.signedness(ty) == Some(true) => signed(bits, width).to_string(),
        _ => bits.to_string(),
    }
}

/// In hexadecimal, unless a short decimal is exact.
fn long_double(bits: u128) -> String {
    const BIAS_OF_LAST_BIT: i32 = 16383 + 63;
    let nearest = float_to_f64(bits, 80);
    let (sign, exponent) = (if bits >> 79 == 1 { "-" } else { "" }, (bits >> 64) as i32 & 0x7fff);
    let is_plain = float_from_f64(nearest, 80) == bits
        && (nearest * 1024.0).fract() == 0.0
        && nearest.abs() < 1e4;
    match is_plain || exponent == 0x7fff {
        true => format!("{nearest:e}"),
        false => format!("{sign}{:#x}p{}", bits as u64, exponent.max(1) - BIAS_OF_LAST_BIT),
    }
}
