//! From a source file to its description and its IR, with probes, markers and glue in it.

use std::thread;

use chaski_ir::{Linkage, Module, Origin};
use chaski_model::IndexVec;
use chaski_model::types::Home;
use chaski_model::unit::{FunctionId, Unit};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::glue::Glue;
use crate::libclang::Parsed;
use crate::objectives::Objectives;
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::reading::{self, Reading};
use crate::rewrite::Rewrite;
use crate::syntax::Body;
use crate::unit::{self, Declarations, TypeTable};
use crate::{Criteria, Error, Source, Toolchain, clang, markers, probes};

#[derive(Debug)]
pub struct Analysed {
    pub unit: Unit,
    pub module: Module,
    /// Changes when the preprocessed text or the flags do.
    pub fingerprint: String,
}

pub fn analyse(
    toolchain: &Toolchain,
    source: &Source,
    criteria: &Criteria,
) -> Result<Analysed, Error> {
    let path = source.locate()?;
    reading::on_deep_stack(|| {
        let (reading, original) = thread::scope(|scope| {
            let original =
                scope.spawn(|| Parsed::file(toolchain, &source.directory, &source.arguments()));
            (Reading::new(toolchain, source, &path), reading::join(original))
        });
        let reading = reading?;
        let original = original.ok_or_else(|| reading::unparsed(toolchain, source))?;
        let (mut unit, text, glue) = describe(source, &reading, &original, criteria);
        let fingerprint = fingerprint(source, &reading.text);
        // Large syntax trees make way for the IR.
        drop((reading, original));
        let module = compile(toolchain, source, &mut unit, &text, glue)?;
        Ok(Analysed { unit, module, fingerprint })
    })
}

/// Gives the unit, its text with probes and markers, and the glue that is to follow that.
fn describe(
    source: &Source,
    Reading { text, parsed }: &Reading,
    original: &Parsed,
    criteria: &Criteria,
) -> (Unit, Vec<u8>, Glue) {
    let original = Original::new(original, &source.path);
    let Declarations { functions: entities, variables, names } = Declarations::read(parsed, text);
    let mut types = TypeTable::new(text);
    let (byte, character) = (types.byte(), types.character());
    let mut functions: IndexVec<FunctionId, _> =
        entities.iter().map(|entity| unit::function(entity, text, &original, &mut types)).collect();
    let globals = variables.iter().map(|entity| unit::global(entity, text, &mut types)).collect();
    let ids: FxHashMap<_, _> =
        entities.iter().map(|entity| &entity.name).zip(functions.indices()).collect();

    let mut objectives = Objectives::new(text, &original);
    let mut rewrite = Rewrite::default();
    for definition in unit::measured_functions(parsed, text) {
        let id = ids[&definition.name()];
        let function = &mut functions[id];
        let written = original.function(&function.name);
        let body = Body::read(text, definition, written);
        let labels = objectives.add(id, function, &body, criteria);
        probes::insert(&labels, &body.tree, &text.text, &mut rewrite);
        markers::insert(&body, &mut types, &mut rewrite);
        if let Some(written) = written {
            function.constants =
                unit::constants(written, definition.span().start, &original, &text.macros);
        }
    }
    let in_headers = entities.iter().filter(|entity| entity.home(text) == Home::Header);
    for definition in in_headers.filter_map(unit::Entity::definition) {
        markers::insert(&Body::read(text, definition, None), &mut types, &mut rewrite);
    }

    let unit = Unit {
        source: source.path.clone(),
        dialect: unit::dialect(&text.macros),
        types: types.finish(),
        byte,
        character,
        functions,
        globals,
        labels: objectives.labels,
        objectives: objectives.all,
        adapters: Default::default(),
        hints: Default::default(),
        names,
    };
    let nameable = unit.functions.indices().filter(|id| entities[id.index()].is_at_file_scope);
    let glue = Glue::new(&unit, nameable);
    let declarations = [probes::DECLARATIONS, markers::DECLARATIONS].concat();
    (unit, rewrite.apply(&text.text, &declarations), glue)
}

fn compile(
    toolchain: &Toolchain,
    source: &Source,
    unit: &mut Unit,
    text: &[u8],
    mut glue: Glue,
) -> Result<Module, Error> {
    let ir = loop {
        match clang::compile_text(toolchain, source, &[text, glue.text().as_bytes()].concat())? {
            Ok(ir) => break ir,
            Err(message) if glue.drop_rejected(&message) => {}
            Err(message) => {
                let problem = format!("it does not compile with probes:\n{message}");
                return Err(clang::blame(toolchain, source, problem));
            }
        }
    };
    glue.record_in(unit);
    let mut module = clang::lower(&ir, Origin::Unit, &source.path)?;
    // The glue made these external, but a linked file may hold the real external definition.
    for function in unit.functions.iter().filter(|function| function.is_inline_only) {
        let emitted = module.functions.iter_mut().find(|emitted| emitted.name == function.symbol);
        if let Some(emitted) = emitted.filter(|emitted| emitted.is_defined()) {
            emitted.linkage = Linkage::Internal;
        }
    }
    Ok(module)
}

fn fingerprint(source: &Source, text: &Preprocessed) -> String {
    let mut hasher = Xxh3::new();
    for flag in source.preprocessed_flags() {
        hasher.update(flag.as_encoded_bytes());
        hasher.update(&[0]);
    }
    hasher.update(&text.text);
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
        let (mut unit, text, glue) = describe(&source, &reading, &original, &Criteria::default());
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
