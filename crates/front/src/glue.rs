//! Thunks and adapters: C functions that let clang do the calling convention, so that the
//! interpreter can pass every argument and result through memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use chaski_model::types::{Home, Signature, TypeId, TypeKind, Types};
use chaski_model::unit::{Function, FunctionId, Unit};

use rustc_hash::FxHashSet;

use crate::cxx::{self, Facade};
use crate::directions::{Effect, Guard};

/// The file that the glue claims to be in.
pub const FILE: &str = "<chaski>";

/// The pragma is for the user's conditions, in which a misspelt function must not pass.
const PRELUDE: &str = "\nvoid __chaski_answer(void **, void *); void __chaski_reject(void);\n\
    #pragma clang diagnostic error \"-Wimplicit-function-declaration\"\n";

/// No two pieces share a line, so that a complaint of clang's tells which one to leave out.
pub struct Glue {
    pieces: Vec<Piece>,
    is_cxx: bool,
    /// Why clang has rejected the thunks of these functions.
    rejected: BTreeMap<FunctionId, String>,
}

struct Piece {
    purpose: Purpose,
    name: String,
    /// One line. Of a thunk, the statements after its guards.
    code: String,
    guards: Vec<Guard>,
}

impl Piece {
    fn new(purpose: Purpose, name: String, code: String) -> Self {
        Self { purpose, name, code, guards: Vec::new() }
    }

    fn text(&self, is_cxx: bool) -> String {
        let Self { name, code, .. } = self;
        let linkage =
            if is_cxx && !matches!(self.purpose, Purpose::Emit) { "extern \"C\" " } else { "" };
        let guards: String = self.guards.iter().flat_map(|guard| [&guard.code, "\n"]).collect();
        match self.purpose {
            Purpose::Thunk(_) => format!(
                "{linkage}void {name}(void **__chaski_arguments, void *__chaski_result) {{\n{guards}{code}; }}\n"
            ),
            _ => format!("\n{linkage}{code}\n"),
        }
    }
}

enum Purpose {
    Thunk(FunctionId),
    /// For all function types that are called alike.
    Adapter(Vec<TypeId>),
    /// One of the thunks of a class.
    OfClass,
    /// What others need, or what makes clang emit a body that is only `inline`.
    Emit,
}

impl Glue {
    /// `nameable` are the functions that are declared at file scope.
    pub fn new(unit: &Unit, nameable: impl Iterator<Item = FunctionId>) -> Self {
        let mut pieces = Vec::new();
        for id in nameable {
            let function = &unit.functions[id];
            let name = &function.name;
            if function.is_inline_only && function.is_defined {
                // The first does it in C99, the second in GNU C.
                let code = format!(
                    "extern __typeof__({name}) {name}; __inline__ __typeof__({name}) {name};"
                );
                pieces.push(Piece::new(Purpose::Emit, name.clone(), code));
            }
            let is_wanted = match function.home {
                Home::Source => function.is_defined,
                Home::Header => function.is_defined || !function.is_static,
                Home::SystemHeader => false,
            };
            if is_wanted && let Some(code) = thunk(&unit.types, function) {
                let name = format!("__chaski_thunk_{name}");
                pieces.push(Piece::new(Purpose::Thunk(id), name, code));
            }
        }
        pieces.extend(adapters(&unit.types, unit.types.types.indices()));
        Self { pieces, is_cxx: false, rejected: BTreeMap::new() }
    }

    pub fn of_cxx(unit: &mut Unit, Facade { cxx, helpers, class_thunks, thunks }: Facade) -> Self {
        let helpers =
            helpers.into_iter().map(|code| Piece::new(Purpose::Emit, String::new(), code));
        let class_thunks =
            class_thunks.into_iter().map(|(name, code)| Piece::new(Purpose::OfClass, name, code));
        let thunks = thunks.into_iter().map(|(id, code)| {
            Piece::new(Purpose::Thunk(id), format!("__chaski_thunk_{}", id.raw()), code)
        });
        let types = &unit.types;
        let callbacks = types.types.indices().filter_map(|ty| types.pointee(ty));
        let stubbed = BTreeSet::from_iter(
            cxx.stubbable.iter().map(|id| unit.functions[*id].ty).chain(callbacks),
        );
        let pieces = helpers
            .chain(class_thunks)
            .chain(thunks)
            .chain(adapters(types, stubbed.into_iter()))
            .collect();
        unit.cxx = Some(cxx);
        Self { pieces, is_cxx: true, rejected: BTreeMap::new() }
    }

    /// Puts a condition ahead of the call in its function's thunk, if there is one.
    pub fn add_guard(&mut self, guard: Guard) {
        let is_its = |piece: &&mut Piece| matches!(piece.purpose, Purpose::Thunk(id) if id == guard.function);
        if let Some(piece) = self.pieces.iter_mut().find(is_its) {
            piece.guards.push(guard);
        }
    }

    /// Has every thunk run `statement`, which is on one line, after its guards.
    pub fn before_each_call(&mut self, statement: &str) {
        let thunks = self.pieces.iter_mut().filter(|it| matches!(it.purpose, Purpose::Thunk(_)));
        thunks.for_each(|thunk| thunk.code.insert_str(0, statement));
    }

    pub fn guards(&self) -> impl Iterator<Item = &Guard> {
        self.pieces.iter().flat_map(|piece| &piece.guards)
    }

    pub fn text(&self) -> String {
        let prelude = if self.is_cxx { cxx::PRELUDE } else { PRELUDE };
        let pieces = String::from_iter(self.pieces.iter().map(|it| it.text(self.is_cxx)));
        format!("{prelude}# 1 \"{FILE}\"\n{pieces}")
    }

    /// Leaves out what clang's `message` finds errors in, and tells if there was anything.
    pub fn drop_rejected(&mut self, message: &str, unit: &Unit, effects: &mut [Effect]) -> bool {
        let errors = errors_by_line(message);
        let (mut lines, mut has_changed) = (0.., false);
        let mut next_error = || errors.get(&lines.next()?).inspect(|_| has_changed = true);
        self.pieces.retain_mut(|piece| {
            let mut is_kept = next_error().is_none();
            piece.guards.retain(|guard| {
                let error = next_error();
                is_kept &= error.is_none_or(|problem| guard.fail(unit, problem, effects));
                error.is_none()
            });
            let error = next_error();
            if let (Some(problem), Purpose::Thunk(function)) = (error, &piece.purpose) {
                self.rejected
                    .insert(*function, format!("a call of it does not compile: {problem}"));
            }
            error.is_none() && is_kept
        });
        has_changed
    }

    pub fn record_in(self, unit: &mut Unit) {
        if let Some(cxx) = &mut unit.cxx {
            let kept = FxHashSet::from_iter(self.pieces.iter().map(|it| &it.name));
            for class in cxx.classes.values_mut() {
                class.destroy.take_if(|it| !kept.contains(&*it));
                class.delete.take_if(|it| !kept.contains(&*it));
                class.upcasts.retain(|_, it| kept.contains(&*it));
            }
            cxx.uncallable.extend(self.rejected);
        }
        for Piece { purpose, name, .. } in self.pieces {
            match purpose {
                Purpose::Thunk(function) => unit.functions[function].thunk = Some(name),
                Purpose::Adapter(types) => {
                    unit.adapters.extend(types.iter().map(|ty| (*ty, name.clone())))
                }
                Purpose::Emit | Purpose::OfClass => {}
            }
        }
    }
}

/// The first error in clang's `message` on each line of [`FILE`], counting from 0.
pub fn errors_by_line(message: &str) -> BTreeMap<usize, String> {
    let (mut errors, mut problem) = (BTreeMap::new(), "");
    for line in message.lines() {
        let own = line.split_once(" error: ").map(|it| it.1);
        problem = own.unwrap_or(problem);
        // An error in a template is the fault of the line that has asked for the instance.
        let is_cause = line.contains(" note: in ") && line.ends_with(" here");
        let number = line
            .strip_prefix(FILE)
            .and_then(|it| it.split(':').nth(1)?.parse::<usize>().ok()?.checked_sub(1));
        if let Some(number) = number.filter(|_| own.is_some() || is_cause) {
            errors.entry(number).or_insert_with(|| problem.to_owned());
        }
    }
    errors
}

/// The call, and the storing of its result.
fn thunk(types: &Types, function: &Function) -> Option<String> {
    let arguments = function.parameters.iter().enumerate().map(|(position, parameter)| {
        Some(format!("*({} *)__chaski_arguments[{position}]", stand_in(types, parameter.ty)?))
    });
    // The comma keeps clang from putting its own idea of a function like `abs` in place of the call.
    let call =
        format!("(0, {})({})", function.name, arguments.collect::<Option<Vec<_>>>()?.join(", "));
    let result = &types[function.result];
    Some(match (&result.kind, stand_in(types, function.result)) {
        (TypeKind::Void, _) => call,
        (kind, Some(name)) if !result.is_const && !matches!(kind, TypeKind::Record(_)) => {
            format!("*({name} *)__chaski_result = ({name}){call}")
        }
        _ => format!(
            "__auto_type __chaski_value = {call}; \
             __builtin_memcpy(__chaski_result, &__chaski_value, sizeof __chaski_value)"
        ),
    })
}

fn adapters(types: &Types, wanted: impl Iterator<Item = TypeId>) -> impl Iterator<Item = Piece> {
    let mut served: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ty in wanted {
        if let Some(code) = types.signature(ty).and_then(|signature| adapter(types, signature)) {
            served.entry(code).or_default().push(ty);
        }
    }
    served.into_iter().enumerate().map(|(number, ((result, rest), types))| {
        let name = format!("__chaski_adapter_{number}");
        Piece::new(Purpose::Adapter(types), name.clone(), format!("{result} {name}{rest}"))
    })
}

/// What goes before the name, and what goes after it.
fn adapter(types: &Types, signature: &Signature) -> Option<(String, String)> {
    let mut parameters = Vec::new();
    let mut addresses = String::new();
    for (position, ty) in signature.parameters.iter().enumerate() {
        parameters.push(format!("{} __chaski_{position}", stand_in(types, *ty)?));
        write!(addresses, "(void *)&__chaski_{position}, ").ok()?;
    }
    if signature.variadic || parameters.is_empty() {
        parameters.push(if signature.variadic { "..." } else { "void" }.to_owned());
    }
    let result = stand_in(types, signature.result)?;
    let answer = match types[signature.result].kind {
        TypeKind::Void => "__chaski_answer(__chaski_arguments, 0);".to_owned(),
        _ => format!(
            "{result} __chaski_value; \
             __builtin_memset((void *)&__chaski_value, 0, sizeof __chaski_value); \
             __chaski_answer(__chaski_arguments, (void *)&__chaski_value); return __chaski_value;"
        ),
    };
    let parameters = parameters.join(", ");
    Some((
        result,
        format!("({parameters}) {{ void *__chaski_arguments[] = {{{addresses}0}}; {answer} }}"),
    ))
}

/// The name of a type that is laid out and passed as `ty` is, and converts to it.
fn stand_in(types: &Types, ty: TypeId) -> Option<String> {
    let ty = &types[ty];
    let name = match (&ty.kind, ty.size) {
        (TypeKind::Void, _) => "void",
        (TypeKind::Record(record), _) if !types.records[*record].is_complete => return None,
        (TypeKind::Pointer(_), _) => "void *",
        (TypeKind::Int { signed } | TypeKind::Enum { signed, .. }, size) => {
            let sizes = [(1, "char"), (2, "short"), (4, "int"), (8, "long long"), (16, "__int128")];
            let (_, base) = sizes.iter().find(|(known, _)| *known == size)?;
            return Some(format!("{} {base}", if *signed { "signed" } else { "unsigned" }));
        }
        _ => ty.name.as_ref()?,
    };
    Some(name.to_owned())
}
