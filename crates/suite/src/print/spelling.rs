//! Types as C declarations, and when a pointer needs a cast.

use std::collections::{HashMap, VecDeque};

use chaski_model::types::{RecordId, Signature, TypeId, TypeKind};
use chaski_model::unit::Unit;

use super::Scope;

impl Scope<'_> {
    /// Declares `declarator` with this type; with an empty one, it is the type's name.
    pub(super) fn declare(&self, ty: TypeId, declarator: &str) -> String {
        self.spell(ty, declarator, true, 0)
    }

    /// The same, without a `const` that would forbid assigning to it.
    pub(super) fn declare_mutable(&self, ty: TypeId, declarator: &str) -> String {
        self.spell(ty, declarator, false, 0)
    }

    /// Declares `name` as a pointer through which `element` can be assigned to.
    pub(super) fn declare_pointer(&self, element: TypeId, name: &str) -> String {
        self.declare_mutable(element, &self.pointing_to(element, format!("*{name}")))
    }

    pub(super) fn cast(&self, ty: TypeId, operand: &str) -> String {
        format!("({}){operand}", self.declare_mutable(ty, ""))
    }

    /// The head of a function, with these declarations of its parameters.
    pub(super) fn head(
        &self,
        signature: &Signature,
        name: &str,
        parameters: Vec<String>,
    ) -> String {
        let list = parameter_list(signature, parameters);
        self.declare_mutable(signature.result, &format!("{name}({list})"))
    }

    /// `depth` counts the nameless structs that are being written out around this type.
    fn spell(&self, id: TypeId, declarator: &str, keep_const: bool, depth: u8) -> String {
        let ty = &self.types[id];
        let qualifiers = [(ty.is_const && keep_const, "const "), (ty.is_volatile, "volatile ")];
        let qualifiers: String = qualifiers.iter().filter(|q| q.0).map(|q| q.1).collect();
        let base = match (&ty.name, &ty.kind) {
            (Some(name), _) => portable(name).to_owned(),
            (None, &TypeKind::Pointer(target)) if self.is_va_list(target) => {
                "__builtin_va_list".to_owned()
            }
            (None, &TypeKind::Pointer(target)) => {
                let inner = format!("*{qualifiers}{declarator}").trim_end().to_owned();
                return match depth > 0 && self.is_nameless_record(target) {
                    true => format!("void {inner}"),
                    false => self.spell(target, &self.pointing_to(target, inner), true, depth),
                };
            }
            (None, TypeKind::Array { element, length }) => {
                let length = length.map(|length| length.to_string()).unwrap_or_default();
                return self.spell(*element, &format!("{declarator}[{length}]"), keep_const, depth);
            }
            (None, TypeKind::Function(signature)) => {
                let parameters =
                    signature.parameters.iter().map(|ty| self.spell(*ty, "", true, depth));
                let list =
                    signature.prototyped.then(|| parameter_list(signature, parameters.collect()));
                let inner = format!("{declarator}({})", list.unwrap_or_default());
                return self.spell(signature.result, &inner, true, depth);
            }
            (None, TypeKind::Record(record)) => self.record_name(*record, depth),
            (None, TypeKind::Complex(part)) => {
                format!("_Complex {}", self.declare_mutable(*part, ""))
            }
            (None, TypeKind::Vector { element, .. }) => {
                let element = self.declare_mutable(*element, "");
                format!("{element} __attribute__((__vector_size__({})))", ty.size)
            }
            (None, _) => self.builtin(id),
        };
        format!("{qualifiers}{base} {declarator}").trim_end().to_owned()
    }

    /// Puts a pointer's declarator in parentheses where C needs them.
    fn pointing_to(&self, target: TypeId, declarator: String) -> String {
        let target = &self.types[target];
        let binds_tighter = matches!(target.kind, TypeKind::Array { .. } | TypeKind::Function(_));
        if binds_tighter && target.name.is_none() { format!("({declarator})") } else { declarator }
    }

    /// A scalar type in keywords alone, which can be written before the unit's typedefs.
    pub(super) fn builtin(&self, id: TypeId) -> String {
        let ty = &self.types[id];
        match ty.kind {
            TypeKind::Pointer(target) => {
                let constant = if self.types[target].is_const { " const" } else { "" };
                format!("{}{constant} *", self.builtin(target)).replace("* *", "**")
            }
            TypeKind::Char { .. } => "char".to_owned(),
            TypeKind::Bool => "_Bool".to_owned(),
            TypeKind::Int { signed } | TypeKind::Enum { signed, .. } => {
                let base = match ty.size {
                    1 if signed => "signed char",
                    1 => "char",
                    2 => "short",
                    4 => "int",
                    _ if self.types.pointer_size.bytes() == 8 => "long",
                    _ => "long long",
                };
                format!("{}{base}", if signed { "" } else { "unsigned " })
            }
            _ => "void".to_owned(),
        }
    }

    /// A struct that has no name at file scope is written out again, which gives the same layout.
    fn record_name(&self, id: RecordId, depth: u8) -> String {
        if let Some(name) = self.record_names.get(&id) {
            return name.clone();
        }
        let record = &self.types.records[id];
        let fields = record.fields.iter().map(|field| {
            let width = field.bit_width.map(|width| format!(" : {width}")).unwrap_or_default();
            format!("{}{width}; ", self.spell(field.ty, &field.name, false, depth + 1))
        });
        let keyword = if record.is_union { "union" } else { "struct" };
        format!("{keyword} {{ {}}}", fields.collect::<String>())
    }

    pub(super) fn is_nameless_record(&self, ty: TypeId) -> bool {
        matches!(self.types[ty].kind, TypeKind::Record(id) if !self.record_names.contains_key(&id))
    }

    /// The struct behind `va_list`, which only clang can name.
    pub(super) fn is_va_list(&self, ty: TypeId) -> bool {
        self.types.record(ty).is_some_and(|record| record.tag.as_deref() == Some("__va_list_tag"))
    }

    /// Whether a pointer to `from` becomes a pointer to `to` without a cast or a warning.
    pub(super) fn converts(&self, from: TypeId, to: TypeId) -> bool {
        let (source, target) = (&self.types[from], &self.types[to]);
        let keeps_qualifiers =
            (target.is_const || !source.is_const) && (target.is_volatile || !source.is_volatile);
        let is_function = |kind: &TypeKind| matches!(kind, TypeKind::Function(_));
        let through_void = (source.kind == TypeKind::Void && !self.is_cxx()
            || target.kind == TypeKind::Void)
            && !is_function(&source.kind)
            && !is_function(&target.kind);
        keeps_qualifiers && (through_void || self.is_compatible(from, to))
    }

    /// C's compatibility of types, outer qualifiers aside. When in doubt, no.
    pub(super) fn is_compatible(&self, a: TypeId, b: TypeId) -> bool {
        let (first, second) = (&self.types[a], &self.types[b]);
        let qualifiers = |ty: TypeId| (self.types[ty].is_const, self.types[ty].is_volatile);
        let exact = |a, b| qualifiers(a) == qualifiers(b) && self.is_compatible(a, b);
        match (&first.kind, &second.kind) {
            _ if self.is_nameless_record(a) => false,
            _ if first.name.is_some() && first.name == second.name => true,
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => exact(*a, *b),
            (
                TypeKind::Array { element: a, length: a_length },
                TypeKind::Array { element: b, length: b_length },
            ) => a_length.zip(*b_length).is_none_or(|(a, b)| a == b) && exact(*a, *b),
            (TypeKind::Function(a), TypeKind::Function(b)) => {
                let mut parameters = a.parameters.iter().zip(&b.parameters);
                exact(a.result, b.result)
                    && (a.variadic, a.parameters.len()) == (b.variadic, b.parameters.len())
                    && parameters.all(|(a, b)| self.is_compatible(*a, *b))
            }
            // A typedef does not show whether it stands for `long` or for another type of that size.
            (TypeKind::Int { .. }, _) if first.size == self.types.pointer_size.bytes() => false,
            (TypeKind::Enum { .. }, _) if first.name.is_none() => false,
            (a, b) => a == b && first.size == second.size,
        }
    }
}

fn parameter_list(signature: &Signature, mut parameters: Vec<String>) -> String {
    match parameters.is_empty() {
        true => parameters.push("void".to_owned()),
        false if signature.variadic => parameters.push("...".to_owned()),
        false => {}
    }
    parameters.join(", ")
}

/// The spelling that `-pedantic` lets pass.
fn portable(name: &str) -> &str {
    match name {
        "__int128" => "__int128_t",
        "unsigned __int128" => "__uint128_t",
        _ => name,
    }
}

/// Names each record by a tag or typedef, or else through an expression that has its type.
pub(super) fn record_names(unit: &Unit) -> HashMap<RecordId, String> {
    let types = &unit.types;
    let mut names = HashMap::new();
    let mut expressions: VecDeque<_> =
        unit.globals.iter().map(|global| (global.name.clone(), global.ty)).collect();
    let (plain, qualified): (Vec<_>, Vec<_>) =
        types.types.iter_enumerated().partition(|(_, ty)| !ty.is_const && !ty.is_volatile);
    for (id, ty) in plain.into_iter().chain(qualified) {
        let Some(name) = &ty.name else { continue };
        expressions.push_back((format!("(*({name} *)0)"), id));
        if let TypeKind::Record(record) = ty.kind {
            names.entry(record).or_insert_with(|| name.clone());
        }
    }
    let mut opened = std::collections::HashSet::new();
    while let Some((expression, ty)) = expressions.pop_front() {
        match types[ty].kind {
            TypeKind::Pointer(inner) | TypeKind::Array { element: inner, .. } => {
                expressions.push_back((format!("{expression}[0]"), inner));
            }
            TypeKind::Record(record) if opened.insert(record) => {
                names.entry(record).or_insert_with(|| format!("__typeof__({expression})"));
                let mut members: Vec<_> = types.records[record].fields.iter().collect();
                while let Some(field) = members.pop() {
                    match types.record(field.ty).filter(|_| field.name.is_empty()) {
                        Some(anonymous) => members.extend(&anonymous.fields),
                        None => expressions
                            .push_back((format!("{expression}.{}", field.name), field.ty)),
                    }
                }
            }
            _ => {}
        }
    }
    names
}
