//! All that an analysis found besides branches, one line for each thing.

use std::collections::BTreeSet;

use chaski_front::Analysed;
use chaski_ir::Kind;
use chaski_model::types::{TypeId, TypeKind, Types};
use chaski_model::unit::{Function, Unit};

pub fn facts(Analysed { unit, module, .. }: &Analysed) -> BTreeSet<String> {
    let types = &unit.types;
    let is_defined = |name: &str| {
        module.function_named(name).is_some_and(|id| module.functions[id].is_defined())
    };
    let mut facts = BTreeSet::from([format!("dialect {:?}", unit.dialect)]);
    facts.extend(unit.names.iter().map(|name| format!("name {name}")));
    for function in &unit.functions {
        let Function { name, symbol, location, constants, thunk, .. } = function;
        assert!(thunk.as_deref().is_none_or(is_defined), "{name} lacks its thunk");
        assert!(
            thunk.is_none() || !function.is_defined || is_defined(symbol),
            "{name} lacks its body"
        );
        facts.insert(function_fact(unit, function));
        facts.insert(format!("place {name} {}:{}", location.line, location.column));
        let constants =
            constants.iter().map(|constant| format!("{}={}", constant.name, constant.value));
        facts.insert(format!("constants {name} {}", join(constants)));
    }
    for global in &unit.globals {
        let flags = [
            (global.is_static, "static"),
            (global.is_defined, "defined"),
            (global.is_thread_local, "thread"),
        ];
        let (name, ty) = (&global.name, spell(types, global.ty));
        facts.insert(format!("global {name} {ty}; {:?}{}", global.home, those_set(&flags)));
    }
    for (id, ty) in types.types.iter_enumerated() {
        let name = ty.name.as_deref().unwrap_or("?");
        facts.insert(format!("type {name} = {}; {}/{}", structure(types, id), ty.size, ty.align));
    }
    for (ty, adapter) in &unit.adapters {
        assert!(is_defined(adapter), "{adapter} is missing");
        facts.insert(format!("adapter {}", structure(types, *ty)));
    }
    for function in &module.functions {
        let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        let markers = instructions.filter_map(|instruction| match instruction.kind {
            Kind::View { pointee, .. } => Some(format!("view {}", spell(types, pointee))),
            Kind::ExpectVariadic(ty) => Some(format!("variadic {}", spell(types, ty))),
            _ => None,
        });
        facts.insert(format!("markers {} ({})", function.name, join(markers)));
    }
    facts
}

fn function_fact(unit: &Unit, function: &Function) -> String {
    let parameters = function.parameters.iter().map(|parameter| {
        let extent = parameter.extent.map(|extent| format!(" {extent:?}")).unwrap_or_default();
        let nonnull = those_set(&[(parameter.nonnull, "nonnull")]);
        format!("{}: {}{extent}{nonnull}", parameter.name, spell(&unit.types, parameter.ty))
    });
    let flags = those_set(&[
        (function.variadic, "variadic"),
        (function.is_static, "static"),
        (function.is_inline_only, "inline-only"),
        (function.is_defined, "defined"),
        (function.never_returns, "noreturn"),
        (function.thunk.is_some(), "thunk"),
        (function.symbol != function.name, &function.symbol),
    ]);
    let result = spell(&unit.types, function.result);
    format!(
        "function {} ({}) {result}; {:?}{flags}",
        function.name,
        join(parameters),
        function.home
    )
}

fn spell(types: &Types, id: TypeId) -> String {
    let ty = &types[id];
    let qualifiers = those_set(&[(ty.is_const, "const"), (ty.is_volatile, "volatile")]);
    ty.name.clone().unwrap_or_else(|| structure(types, id)) + &qualifiers
}

fn structure(types: &Types, id: TypeId) -> String {
    match &types[id].kind {
        TypeKind::Pointer(target) => format!("{}*", spell(types, *target)),
        TypeKind::Array { element, length } => {
            format!("{}[{}]", spell(types, *element), join(length.iter().map(u64::to_string)))
        }
        TypeKind::Vector { element, lanes } => format!("{}<{lanes}>", spell(types, *element)),
        TypeKind::Complex(part) => format!("complex {}", spell(types, *part)),
        TypeKind::Enum { signed, enumerators } => {
            let all =
                enumerators.iter().map(|constant| format!("{}={}", constant.name, constant.value));
            format!("enum{} {{{}}}", those_set(&[(*signed, "signed")]), join(all))
        }
        TypeKind::Function(signature) => {
            let parameters = join(signature.parameters.iter().map(|ty| spell(types, *ty)));
            let rest = those_set(&[(signature.variadic, "..."), (!signature.prototyped, "any")]);
            format!("fn({parameters}{rest}) {}", spell(types, signature.result))
        }
        TypeKind::Record(record) => {
            let record = &types.records[*record];
            let fields = record.fields.iter().map(|field| {
                let width = field.bit_width.map(|width| format!(":{width}")).unwrap_or_default();
                format!("{}@{}{width} {}", field.name, field.bit_offset, spell(types, field.ty))
            });
            let flags =
                those_set(&[(record.is_union, "union"), (!record.is_complete, "incomplete")]);
            format!("{}{flags} {{{}}}", record.tag.as_deref().unwrap_or("untagged"), join(fields))
        }
        scalar => format!("{scalar:?}"),
    }
}

fn those_set(flags: &[(bool, &str)]) -> String {
    flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| format!(" {name}")).collect()
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
