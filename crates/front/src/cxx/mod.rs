//! Describes a unit of C++ through a façade in C's terms; [`chaski_model::cxx`] says what that is.
//!
//! Whether a call is allowed is left to clang: a thunk that does not compile is dropped.

mod calls;
mod classes;
mod exceptions;
mod fakes;
mod functions;
mod instances;
pub mod kinds;
mod mirrors;

use chaski_model::cxx::Cxx;
use chaski_model::types::Home;
use chaski_model::unit::{FunctionId, Global};
use clang_sys::*;
pub use functions::uncalled_function;
pub use instances::with_instances;
use rustc_hash::{FxHashMap, FxHashSet};

use self::classes::{class_in, converts};
use self::instances::Instances;
use crate::libclang::{Cursor, Parsed, Type};
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::syntax::walk;
use crate::unit::{
    Inventory, Named, Names, TypeTable, add_names, is_namespace, project_declarations,
};

/// The placement `new` is chaski's own, since the unit may lack `<new>`.
pub const PRELUDE: &str = "\nusing __chaski_size = decltype(sizeof 0); \
    extern \"C\" { void __chaski_answer(void **, void *) noexcept; \
    void __chaski_reject(void) __attribute__((__nothrow__)); void __chaski_caught(int, const char *) noexcept; \
    void *__chaski_allocate(__chaski_size, __chaski_size, int) noexcept; \
    void *__chaski_place_variable(__chaski_size, __chaski_size) noexcept; }\n\
    struct __chaski_place { void *at; }; \
    inline void *operator new(__chaski_size, __chaski_place place) { return place.at; }\n";

/// Each piece of code here is one line.
#[derive(Default)]
pub struct Facade {
    pub cxx: Cxx,
    /// What the thunks need, in order.
    pub helpers: Vec<String>,
    /// Each with its name.
    pub class_thunks: Vec<(String, String)>,
    /// The statements of each.
    pub thunks: Vec<(FunctionId, String)>,
}

struct Builder<'a, 'b> {
    text: &'a Preprocessed,
    original: &'b Original<'a>,
    types: &'b mut TypeTable<'a>,
    names: Names,
    inventory: Inventory<'a>,
    facade: Facade,
    /// All that the project defines, and the instances of its templates.
    classes: Vec<Type<'a>>,
    instances: Instances<'a>,
    /// The classes that some function takes in a `std::unique_ptr`.
    owned: Vec<Type<'a>>,
    /// Those that some code deletes, or gives to a smart pointer.
    deleted: Vec<Type<'a>>,
    /// By the identity of each function.
    listed: FxHashMap<usize, FunctionId>,
    /// The identities of functions and their classes.
    described: FxHashSet<(usize, Option<usize>)>,
    mirrors: FxHashMap<String, mirrors::Value>,
}

/// What the project's code mentions.
#[derive(Default)]
struct Mentioned<'a> {
    functions: Vec<Cursor<'a>>,
    variables: Vec<Cursor<'a>>,
    thrown: Vec<Type<'a>>,
    deleted: Vec<Type<'a>>,
}

/// `measured` become the first functions, in their order.
pub fn describe<'a>(
    parsed: &'a Parsed,
    text: &'a Preprocessed,
    original: &Original<'a>,
    measured: &[Named<'a>],
    types: &mut TypeTable<'a>,
) -> (Inventory<'a>, Facade) {
    let mut declarations = project_declarations(parsed);
    let instances = Instances::read(&declarations, text);
    declarations.retain(|it| it.span().start <= text.text.len());
    let mentioned = Mentioned::read(&declarations);
    let is_concrete = |it: &&Cursor| !it.is_templated();
    let is_member = |it: &Cursor| it.scope().is_some_and(Cursor::is_class);
    let classes = declarations
        .iter()
        .filter(is_concrete)
        .filter(|it| it.is_class() && it.is_definition())
        .map(|it| it.ty().bare());
    let functions = declarations
        .iter()
        .filter(is_concrete)
        .filter(|it| it.is_function())
        .chain(&instances.functions);
    let functions = Vec::from_iter(
        functions
            .chain(instances.classes.iter().flat_map(|it| &instances.members[&it.identity()]))
            .copied(),
    );
    let taken = Vec::from_iter(functions.iter().flat_map(|it| it.ty().parameters()));
    let mut builder = Builder {
        text,
        original,
        types,
        names: Names::new(parsed),
        inventory: Inventory {
            names: text.macros.project_names().collect(),
            ..Inventory::default()
        },
        facade: Facade::default(),
        classes: classes.chain(instances.classes.iter().copied()).collect(),
        owned: taken.iter().filter_map(|it| kinds::owned_by(it.target())).collect(),
        deleted: mentioned.deleted,
        instances,
        listed: FxHashMap::default(),
        described: FxHashSet::default(),
        mirrors: FxHashMap::default(),
    };
    for declaration in declarations.iter().filter(|it| !is_member(it)) {
        add_names(*declaration, &mut builder.inventory.names);
    }
    builder.add_exceptions(&mentioned.thrown);
    measured.iter().for_each(|named| builder.add_definition(named));

    let is_own = |it: &Cursor| {
        text.home(it.definition().or_else(|| it.pattern()?.definition()).unwrap_or(*it))
            == Home::Source
    };
    let (mut own, free) =
        (functions.clone(), Vec::from_iter(functions.iter().copied().filter(|it| !is_member(it))));
    own.retain(is_own);
    own.sort_by_key(|it| it.spot().offset());
    let needed = builder.needed_classes(&own, &free);
    needed.iter().for_each(|class| builder.add_class(*class));
    let is_needed = |ty: Type| {
        class_in(ty).is_some_and(|class| needed.iter().any(|it| it.identity() == class.identity()))
    };
    let is_of_use = |it: &&Cursor| {
        is_own(it) || is_needed(it.ty().result()) || it.ty().parameters().into_iter().any(is_needed)
    };
    for &function in free.iter().filter(is_of_use).chain(&mentioned.functions) {
        builder.add_function(
            function,
            function.scope().filter(|it| it.is_class()).map(|it| it.ty().bare()),
        );
    }
    for &class in needed.iter().filter(|it| builder.is_own_object(**it)).collect::<Vec<_>>() {
        let is_taken =
            taken.iter().filter_map(|it| class_in(*it)).any(|it| it.identity() == class.identity());
        let has_heir = || {
            builder.classes.iter().any(|it| converts(*it, class) && !it.declaration().is_abstract())
        };
        if is_taken || !has_heir() {
            builder.add_fake(class);
        }
    }
    let variables =
        declarations.iter().filter(|it| it.kind() == CXCursor_VarDecl && it.is_definition());
    builder.add_globals(variables.chain(&mentioned.variables).copied());
    builder.classes.clone().into_iter().for_each(|class| builder.note_foreign_description(class));
    builder.finish_classes();

    (builder.inventory, builder.facade)
}

impl<'a> Mentioned<'a> {
    fn read(declarations: &[Cursor<'a>]) -> Self {
        let mut this = Self::default();
        for declaration in declarations.iter().filter(|it| !it.is_class() && !is_namespace(**it)) {
            walk(*declaration, |cursor| {
                this.note(cursor);
                true
            });
        }
        this
    }

    fn note(&mut self, cursor: Cursor<'a>) {
        let operand = || cursor.children().pop().map(|it| it.ty().bare());
        match cursor.kind() {
            CXCursor_CXXThrowExpr => self.thrown.extend(operand().filter(|it| it.size().is_some())),
            CXCursor_CXXDeleteExpr => self.deleted.extend(operand().and_then(class_in)),
            CXCursor_CallExpr
                if matches!(&*cursor.name(), "unique_ptr" | "shared_ptr" | "reset") =>
            {
                let is_parameter =
                    |it: &Cursor| it.referenced().is_some_and(|it| it.kind() == CXCursor_ParmDecl);
                let pointers = cursor
                    .children()
                    .into_iter()
                    .filter(|it| it.ty().canonical().kind() == CXType_Pointer && is_parameter(it));
                self.deleted.extend(pointers.filter_map(|it| class_in(it.ty())));
            }
            CXCursor_DeclRefExpr => match cursor.referenced() {
                Some(it)
                    if it.kind() == CXCursor_VarDecl && it.linkage() != CXLinkage_NoLinkage =>
                {
                    self.variables.push(it)
                }
                // Of the system's functions, only those of C can have stubs.
                Some(it)
                    if matches!(it.kind(), CXCursor_FunctionDecl | CXCursor_CXXMethod)
                        && !it.is_templated()
                        && it.pattern().is_none() =>
                {
                    let is_builtin = ["__builtin_", "__sync_", "__atomic_", "__c11_"]
                        .iter()
                        .any(|start| it.name().starts_with(start));
                    let is_of_library = it.first_declaration().is_in_system_header()
                        && it.mangled_name().starts_with("_Z");
                    self.functions.extend(
                        (!is_builtin && !is_of_library && it.is_at_file_scope()).then_some(it),
                    );
                }
                _ => {}
            },
            _ => {}
        }
    }
}

impl<'a> Builder<'a, '_> {
    /// Those that a test can name, and fill in as it would in C.
    fn add_globals(&mut self, variables: impl Iterator<Item = Cursor<'a>>) {
        let mut seen = FxHashSet::default();
        for variable in variables.filter(|it| seen.insert(it.identity())) {
            let main = variable.definition().unwrap_or(variable);
            let mut scopes = std::iter::successors(Some(main), |it| it.scope());
            let is_nameable =
                scopes.all(|it| it.is_public() && it.pattern().is_none() && !it.is_function());
            if is_nameable && !main.is_templated() && kinds::is_plain(main.ty(), self.text) {
                self.inventory.global_definitions.push(variable.definition());
                self.inventory.globals.push(Global {
                    name: self.names.of(main),
                    symbol: main.mangled_name(),
                    ty: self.types.intern(main.ty()),
                    is_static: matches!(
                        main.linkage(),
                        CXLinkage_Internal | CXLinkage_UniqueExternal
                    ),
                    is_defined: variable.definition().is_some() || main.has_initialiser(),
                    is_thread_local: main.is_thread_local(),
                    home: self.text.home(main),
                });
            }
        }
    }
}
