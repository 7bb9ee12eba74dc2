//! From a source file to its description and its IR, with probes, markers and glue in it.

use std::collections::BTreeMap;
use std::thread;

use chaski_ir::{Linkage, Module, Origin};

use chaski_model::types::Home;
use chaski_model::unit::{FunctionId, Unit};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::caveats::Survey;
use crate::directions::{self, BuiltinTypes, Direction, Effect, Marks, NamedTypes};
use crate::glue::Glue;
use crate::libclang::Parsed;
use crate::llvm::Notes;
use crate::objectives::Objectives;
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::probes::SharedCount;
use crate::reading::{self, Reading};
use crate::rewrite::Rewrite;
use crate::seams::{self, Stubs};
use crate::syntax::Body;
use crate::unit::{self, Inventory, Named, TypeTable};
use crate::wording::Describer;
use crate::{Criteria, Error, Source, Toolchain, build_marks, clang, cxx, markers, probes};

#[derive(Debug)]
pub struct Analysed {
    pub unit: Unit,
    pub module: Module,
    /// Changes when the preprocessed text, the flags, the preconditions or the labels do.
    pub fingerprint: String,
    /// What came of each direction.
    pub effects: Vec<Effect>,
    /// The functions that the unit calls only once an assertion that is a fault has failed.
    pub assertion_handlers: Vec<FunctionId>,
    /// Whether it has inline assembly, or builtins of another processor.
    pub has_assembly: bool,
}

/// A unit that is yet to be compiled.
struct Described {
    unit: Unit,
    /// With probes and markers.
    text: Vec<u8>,
    /// What is to follow the text.
    glue: Glue,
    effects: Vec<Effect>,
    marks: Marks,
    survey: Survey,
    /// The symbols of the functions that use `__FILE__` or its kin.
    varying_by_build: Vec<String>,
}

pub fn analyse(
    toolchain: &Toolchain,
    source: &Source,
    criteria: &Criteria,
) -> Result<Analysed, Error> {
    analyse_directed(toolchain, source, criteria, &[])
}

/// A direction that does not fit is no error: it has its effect, and is left out.
pub fn analyse_directed(
    toolchain: &Toolchain,
    source: &Source,
    criteria: &Criteria,
    directions: &[Direction],
) -> Result<Analysed, Error> {
    analyse_except(toolchain, source, criteria, directions, None)
}

/// The functions that are to be stubbed keep their bodies, but get no objectives.
pub(crate) fn analyse_except(
    toolchain: &Toolchain,
    source: &Source,
    criteria: &Criteria,
    directions: &[Direction],
    stubs: Option<Stubs>,
) -> Result<Analysed, Error> {
    let path = source.locate()?;
    reading::on_deep_stack(|| {
        let output = Reading::preprocess(toolchain, source)?;
        let (reading, original) = thread::scope(|scope| {
            let original =
                scope.spawn(|| Parsed::file(toolchain, &source.directory, &source.arguments()));
            let reading = Reading::parse(toolchain, source, &path, &output);
            (
                reading.and_then(|it| it.labelled(toolchain, source, &path, criteria)),
                reading::join(original),
            )
        });
        let reading = cxx::with_instances(toolchain, source, reading?)?;
        let original = original.ok_or_else(|| reading::unparsed(toolchain, source))?;
        let mut described =
            describe(toolchain, source, &reading, &original, criteria, directions, stubs)?;
        let fingerprint = fingerprint(source, &reading.text, &described);
        // Large syntax trees make way for the IR.
        drop((reading, original, output));
        let (module, notes, has_assembly) = compile(toolchain, source, &mut described)?;
        let Described { mut unit, glue, effects, marks, survey, .. } = described;
        let required = glue.guards().filter_map(|guard| guard.precondition(&unit));
        unit.caveats.preconditions = required.chain(marks.preconditions()).collect();
        survey.conclude(&mut unit, &module, &notes);
        unit.caveats.ruled_out.clone_from(&marks.ruled_out);
        glue.record_in(&mut unit);
        let mut assertion_handlers = Vec::from_iter(unit.functions.indices());
        assertion_handlers.retain(|id| marks.is_handler(&unit.functions[*id].name));
        Ok(Analysed { unit, module, fingerprint, effects, assertion_handlers, has_assembly })
    })
}

fn describe(
    toolchain: &Toolchain,
    source: &Source,
    Reading { text, parsed }: &Reading,
    original: &Parsed,
    criteria: &Criteria,
    directions: &[Direction],
    stubs: Option<Stubs>,
) -> Result<Described, Error> {
    let mut marks = Marks::find(toolchain, source, text, directions)?;
    let builtin_types = BuiltinTypes::parse(toolchain, source, directions);
    let original = Original::new(original, &source.path, text.is_cxx());
    let mut types = TypeTable::new(text);
    let (byte, character) = (types.byte(), types.character());
    let measured = unit::measured_functions(parsed, text);
    let (mut inventory, facade) = match text.is_cxx() {
        true => {
            let (inventory, facade) = cxx::describe(parsed, text, &original, &measured, &mut types);
            (inventory, Some(facade))
        }
        false => (Inventory::of_c(parsed, text, &original, &mut types), None),
    };
    let ids: FxHashMap<_, _> =
        inventory.functions.iter_enumerated().rev().map(|(id, it)| (it.name.clone(), id)).collect();

    let mut objectives = Objectives::new(text, &original);
    let mut rewrite = Rewrite::new(text);
    let mut survey = Survey::new(parsed, text, inventory.functions.iter());
    let describer = Describer { text, original: &original };
    for &Named { ref name, cursor: definition, .. } in &measured {
        let (id, written) = (ids[name], original.function(name));
        let function = &mut inventory.functions[id];
        let body = Body::read(text, definition, written);
        let labels = match seams::is_stubbed(text, definition, stubs) {
            true => BTreeMap::new(),
            false => objectives.add(id, function, &body, criteria),
        };
        survey.examine(describer, function, &body, &labels);
        marks.rule_out(&body, &text.text, &labels);
        marks.insert(&body, &text.text, &mut rewrite);
        probes::insert(&labels, &body.tree, &text.text, &mut rewrite);
        markers::insert(&body, &mut types, &mut rewrite);
        if let Some(written) = written {
            function.constants =
                unit::constants(written, definition.span().start, &original, &text.macros);
        }
    }
    for (definition, function) in inventory.definitions.iter().zip(&inventory.functions) {
        let in_header = definition.filter(|_| function.home != Home::Source);
        let Some(body) = in_header.map(|it| Body::read(text, it, None)) else { continue };
        survey.examine(describer, function, &body, &BTreeMap::new());
        if function.home == Home::Header {
            marks.insert(&body, &text.text, &mut rewrite);
            markers::insert(&body, &mut types, &mut rewrite);
        }
    }
    let varying_by_build = varying_by_build(&inventory, text);
    let Inventory { functions, readable, nameable, globals, names, .. } = inventory;

    let named_types = NamedTypes::intern(directions, parsed, &builtin_types, &mut types);

    if !source.wraps_overflow() {
        // An overflow is then undefined, so the predicate's guard takes nothing from its meaning.
        let guarded =
            objectives.all.iter_mut().filter(|it| matches!(&*it.criterion, "custom" | "reach"));
        guarded.for_each(|objective| objective.is_cut_short = false);
    }
    let outline = crate::outline::outline(source, text, parsed, &original);
    let mut unit = Unit {
        source: source.path.clone(),
        dialect: unit::dialect(&text.macros),
        types: types.finish(),
        byte,
        character,
        functions,
        globals,
        labels: objectives.labels,
        objectives: objectives.all,
        constant_conditions: objectives.constant_conditions,
        outline,
        caveats: Default::default(),
        adapters: Default::default(),
        hints: Default::default(),
        names,
        cxx: None,
    };
    let mut glue = match facade {
        Some(facade) => Glue::of_cxx(&mut unit, facade),
        None => Glue::new(&unit, nameable.into_iter()),
    };
    let effects = directions::add_hints(&mut unit, &named_types, &marks, directions);
    let guards = directions::guards(toolchain, source, &unit, &readable, directions, &effects)?;
    directions::guard_main(&mut unit).into_iter().chain(guards).for_each(|it| glue.add_guard(it));
    let mut declarations =
        [probes::DECLARATIONS, markers::DECLARATIONS, Marks::DECLARATIONS].concat();
    if SharedCount::is_in(text) {
        declarations += SharedCount::DECLARATION;
        glue.before_each_call(SharedCount::RESET);
    }
    let text = rewrite.apply(&text.text, &declarations);
    Ok(Described { unit, text, glue, effects, marks, survey, varying_by_build })
}

fn varying_by_build(inventory: &Inventory, text: &Preprocessed) -> Vec<String> {
    let has_build_mark = |definition: &Option<_>, variables: &[&str]| {
        let files = text.project_files.iter();
        definition.is_some_and(|it| build_marks::are_in(text.text_of(it), files, variables))
    };
    let globals = inventory.global_definitions.iter().zip(&inventory.globals);
    let marked =
        Vec::from_iter(globals.filter(|it| has_build_mark(it.0, &[])).map(|it| it.1.name.as_str()));
    let functions = inventory.definitions.iter().zip(&inventory.functions);
    functions.filter(|it| has_build_mark(it.0, &marked)).map(|it| it.1.symbol.clone()).collect()
}

/// Also tells whether there is assembly in it.
fn compile(
    toolchain: &Toolchain,
    source: &Source,
    Described { unit, text, glue, effects, varying_by_build, .. }: &mut Described,
) -> Result<(Module, Notes, bool), Error> {
    let ir = loop {
        match clang::compile_text(toolchain, source, &[text, glue.text().as_bytes()].concat())? {
            Ok(ir) => break ir,
            Err(message) if glue.drop_rejected(&message, unit, effects) => {}
            Err(message) => {
                let problem = format!("it does not compile with probes:\n{message}");
                return Err(clang::blame(toolchain, source, problem));
            }
        }
    };
    let (mut module, notes) = clang::lower_with_notes(&ir, Origin::Unit, &source.path)?;
    build_marks::note(&mut module, varying_by_build, Origin::Unit);
    // The glue made these external, but a linked file may hold the real external definition.
    for function in unit.functions.iter().filter(|function| function.is_inline_only) {
        let emitted = module.functions.iter_mut().find(|emitted| emitted.name == function.symbol);
        if let Some(emitted) = emitted.filter(|emitted| emitted.is_defined()) {
            emitted.linkage = Linkage::Internal;
        }
    }
    Ok((module, notes, seams::has_assembly(&ir)))
}

fn fingerprint(source: &Source, text: &Preprocessed, described: &Described) -> String {
    let mut hasher = Xxh3::new();
    for flag in source.preprocessed_flags() {
        hasher.update(flag.as_encoded_bytes());
        hasher.update(&[0]);
    }
    hasher.update(&text.text);
    for label in &text.labels {
        hasher.update(format!("{:?}{:?}{}", label.role, label.place, label.code).as_bytes());
    }
    for guard in described.glue.guards() {
        hasher.update(described.unit.functions[guard.function].name.as_bytes());
        hasher.update(guard.code.as_bytes());
    }
    for (span, ending) in described.marks.conditions() {
        hasher.update(format!("{span:?}{ending}").as_bytes());
    }
    for handler in &described.unit.caveats.interrupt_handlers {
        hasher.update(format!("interrupt {handler};").as_bytes());
    }
    format!("{:032x}", hasher.digest128())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    const UNIT: &str = "struct wide { long a, b, c; }; struct mixed { double d; char c; };
        static struct wide spread(struct mixed m, _Bool b, const char *p) {
            struct wide w = {m.d, m.c + b, *p}; return w;
        }
        int abs(int x) { return x + 1; }
        struct mixed outside(struct wide, short);";

    /// Exits with 0 if every value arrives.
    const DRIVER: &str = "
        void __chaski_hit(unsigned label) {}
        void __chaski_answer(void **arguments, void *result) {
            ((struct mixed *)result)->d = ((struct wide *)arguments[0])->c + *(short *)arguments[1];
        }
        int main(void) {
            struct mixed m = {2.5, 3}; _Bool b = 1; const char *p = \"\\7\"; int x = -5;
            struct wide w; void *arguments[] = {&m, &b, &p}, *number = &x;
            __chaski_thunk_spread(arguments, &w);
            __chaski_thunk_abs(&number, &x);
            m = ADAPTER(w, -1);
            return !(w.a == 2 && w.b == 4 && w.c == 7 && x == -4 && m.d == 6 && m.c == 0);
        }";

    #[test]
    fn thunks_and_adapters_carry_values_natively() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.h"), UNIT).unwrap();
        fs::write(folder.path().join("a.c"), "#include \"a.h\"").unwrap();
        let source =
            Source { path: "a.c".into(), flags: Vec::new(), directory: folder.path().into() };
        let toolchain = Toolchain::find().unwrap();
        let reading = Reading::new(&toolchain, &source, &source.locate().unwrap()).unwrap();
        let original = Parsed::file(&toolchain, folder.path(), &source.arguments()).unwrap();
        let Described { mut unit, text, glue, .. } =
            describe(&toolchain, &source, &reading, &original, &Criteria::default(), &[], None)
                .unwrap();
        let text = [text, glue.text().into_bytes()].concat();
        glue.record_in(&mut unit);

        let outside = &unit.functions[unit.function_named("outside").unwrap()];
        let driver = DRIVER.replace("ADAPTER", &unit.adapters[&outside.ty]);
        let definition = b"struct mixed outside(struct wide w, short s) { __builtin_trap(); }";
        fs::write(folder.path().join("b.i"), [&text, driver.as_bytes(), definition].concat())
            .unwrap();
        let built =
            Command::new(toolchain.clang()).args(["-w", "b.i"]).current_dir(&folder).status();
        assert!(built.unwrap().success());
        assert!(Command::new(folder.path().join("a.out")).status().unwrap().success());
    }
}
