//! The instances of templates that tests call: those that the code names, or else those for `int`.
//!
//! libclang shows the members of an instance only where something names them, so the text is parsed
//! again, followed by code that does.

use std::collections::{BTreeMap, BTreeSet};

use chaski_model::types::Home;
use clang_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::class_in;
use super::kinds;
use crate::libclang::{Cursor, Parsed, Type};
use crate::preprocessed::Preprocessed;
use crate::reading::Reading;
use crate::syntax::walk;
use crate::unit::{project_declarations, qualified_name, spelling};
use crate::{Error, Source, Toolchain};

const PREFIX: &str = "__chaski_instance";
/// Of each template.
const MAX_INSTANCES: usize = 4;

#[derive(Default)]
pub(super) struct Instances<'a> {
    pub classes: Vec<Type<'a>>,
    /// By the identity of each class.
    pub members: FxHashMap<usize, Vec<Cursor<'a>>>,
    pub functions: Vec<Cursor<'a>>,
}

/// Leaves a unit of C as it is.
pub fn with_instances(
    toolchain: &Toolchain,
    source: &Source,
    reading: Reading,
) -> Result<Reading, Error> {
    let Reading { text, parsed } = reading;
    if text.macros.number("__cplusplus").is_some_and(|version| version < 201103) {
        let problem = "tests need C++11 or later; give -std=c++11".to_owned();
        return Err(Error::Unsupported { path: source.path.clone(), problem });
    }
    let code = if text.is_cxx() { naming_code(&parsed, &text) } else { String::new() };
    let flags = [source.preprocessed_flags(), vec!["-fno-access-control".into()]].concat();
    let again = (!code.is_empty()).then(|| {
        Parsed::lenient(
            toolchain,
            &source.directory,
            &flags,
            &[&text.text, &b"\n"[..], code.as_bytes()].concat(),
        )
    });
    Ok(Reading { parsed: again.flatten().unwrap_or(parsed), text })
}

fn naming_code(parsed: &Parsed, text: &Preprocessed) -> String {
    let declarations = project_declarations(parsed);
    let (classes, functions) = named_in(&declarations);
    let instantiated = FxHashSet::from_iter(
        classes
            .iter()
            .map(|it| it.declaration())
            .chain(functions)
            .filter_map(|it| Some(it.pattern()?.identity())),
    );
    let mut named =
        BTreeMap::from_iter(classes.iter().map(|it| (spelling(*it), kinds::written_members(*it))));
    let mut code = String::new();
    for template in
        declarations.iter().filter(|it| it.is_definition() && text.home(**it) == Home::Source)
    {
        let is_outermost = template.scope().is_none_or(|it| !it.is_templated());
        let name = || format!("{}<{}>", qualified_name(*template), guessed_arguments(*template));
        match template.kind() {
            _ if !is_outermost || instantiated.contains(&template.identity()) => {}
            CXCursor_ClassTemplate => _ = named.insert(name(), template.children()),
            CXCursor_FunctionTemplate => {
                code += &format!("auto {PREFIX}_{} = &{};\n", code.len(), name())
            }
            _ => {}
        }
    }
    for (class, members) in named {
        let is_named =
            |it: &&Cursor| matches!(it.kind(), CXCursor_CXXMethod | CXCursor_ConversionFunction);
        let names = BTreeSet::from_iter(
            members.iter().filter(is_named).map(|it| it.name()).chain(["Base".to_owned()]),
        );
        let uses = String::from_iter(names.iter().map(|name| format!("using Base::{name};\n")));
        code += &format!(
            "namespace {PREFIX}_{} {{ using Base = {class}; struct Heir : Base {{\n{uses}}}; }}\n",
            code.len()
        );
    }
    code
}

/// `int` for each type and 4 for each number, up to the first that has a default.
fn guessed_arguments(template: Cursor) -> String {
    let arguments = template.children().into_iter().filter_map(|parameter| {
        let has_default =
            parameter.children().iter().any(|it| it.span().start > parameter.spot().offset());
        match parameter.kind() {
            CXCursor_TemplateTypeParameter => Some((!has_default).then_some("int")),
            CXCursor_NonTypeTemplateParameter
                if parameter.ty().canonical().kind() == CXType_Bool =>
            {
                Some((!has_default).then_some("true"))
            }
            CXCursor_NonTypeTemplateParameter => Some((!has_default).then_some("4")),
            _ => None,
        }
    });
    Vec::from_iter(arguments.map_while(|it| it)).join(", ")
}

/// The instances of the project's templates that these declarations mention, and that a test can name.
fn named_in<'a>(declarations: &[Cursor<'a>]) -> (Vec<Type<'a>>, Vec<Cursor<'a>>) {
    let (mut classes, mut functions, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
    let mut is_new = |instance: Cursor, kinds: &[CXCursorKind], name: &dyn Fn() -> String| {
        let Some(pattern) =
            instance.pattern().filter(|it| kinds.contains(&it.kind()) && !it.is_in_system_header())
        else {
            return false;
        };
        if instance.is_templated()
            || !seen.insert(instance.identity())
            || ["(lambda", "(unnamed", "…"].iter().any(|it| name().contains(it))
        {
            return false;
        }
        *counts.entry(pattern.identity()).and_modify(|it| *it += 1).or_insert(1) <= MAX_INSTANCES
    };
    for declaration in declarations.iter().filter(|it| !crate::unit::is_namespace(**it)) {
        walk(*declaration, |cursor| {
            let ty = match cursor.kind() {
                _ if cursor.is_function() => cursor.ty().result(),
                _ => cursor.ty(),
            };
            if let Some(class) = class_in(ty) {
                let kinds = [CXCursor_ClassTemplate, CXCursor_ClassTemplatePartialSpecialization];
                classes.extend(
                    is_new(class.declaration(), &kinds, &|| spelling(class)).then_some(class),
                );
            }
            if let Some(callee) = cursor.referenced().filter(|it| {
                cursor.is_expression() && it.is_function() && it.kind() != CXCursor_FunctionTemplate
            }) {
                functions.extend(
                    is_new(callee, &[CXCursor_FunctionTemplate], &|| {
                        qualified_name(callee) + &spelling(callee.ty())
                    })
                    .then_some(callee),
                );
            }
            !declaration.is_class()
                || cursor.kind() == CXCursor_CXXBaseSpecifier
                || cursor.address() == declaration.address()
        });
    }
    (classes, functions)
}

impl<'a> Instances<'a> {
    /// `declarations` are those of a text that [`with_instances`] has parsed.
    pub fn read(declarations: &[Cursor<'a>], text: &Preprocessed) -> Self {
        let mut this = Self { functions: named_in(declarations).1, ..Self::default() };
        for heir in
            declarations.iter().filter(|it| it.is_class() && it.span().start > text.text.len())
        {
            let children = heir.children();
            let Some(base) = children
                .iter()
                .find(|it| it.kind() == CXCursor_CXXBaseSpecifier)
                .map(|it| it.ty().bare())
            else {
                continue;
            };
            let is_its = |it: &Cursor| {
                it.is_function() && it.kind() != CXCursor_FunctionTemplate && it.pattern().is_some()
            };
            this.classes.push(base);
            this.members.insert(
                base.identity(),
                children.iter().flat_map(|it| it.used()).filter(is_its).collect(),
            );
        }
        this
    }
}
