//! What the unit leaves in scope, and names that keep clear of it.

use std::collections::{HashMap, HashSet};

use chaski_model::types::{RecordId, TypeKind, Types};
use chaski_model::unit::{Dialect, Unit};

use super::constants::Vocabulary;
use super::{spelling, text};
use crate::macros::{Macro, Macros};
use crate::{Framework, Plan};

pub(crate) struct Scope<'a> {
    pub(super) plan: &'a Plan<'a>,
    /// The plan's, except where only the plain runner will do.
    pub(super) framework: Framework,
    pub(super) unit: &'a Unit,
    pub(super) types: &'a Types,
    pub(super) macros: &'a Macros,
    /// How to name the structs and unions that some type refers to without a name.
    pub(super) record_names: HashMap<RecordId, String>,
    /// The identifiers that a test may use, so that its variables must not hide them.
    mentionable: HashSet<&'a str>,
    /// Whether `<limits.h>` and `<float.h>` would leave the unit's names alone.
    pub(super) has_limits: bool,
    pub(super) vocabulary: Vocabulary<'a>,
}

impl<'a> Scope<'a> {
    pub fn new(plan: &'a Plan<'a>, macros: &'a Macros) -> Self {
        let unit = plan.unit;
        let mut mentionable = HashSet::from(["NULL", "main"]);
        for function in &unit.functions {
            mentionable.insert(&function.name);
            mentionable.extend(function.constants.iter().map(|constant| constant.name.as_str()));
        }
        mentionable.extend(unit.globals.iter().map(|global| global.name.as_str()));
        for ty in &unit.types.types {
            mentionable.extend(ty.name.as_deref());
            if let TypeKind::Enum { enumerators, .. } = &ty.kind {
                mentionable.extend(enumerators.iter().map(|enumerator| enumerator.name.as_str()));
            }
        }
        if unit.cxx.is_some() {
            mentionable = mentionable
                .into_iter()
                .flat_map(|name| text::identifiers(name).take(1).map(|at| &name[at]))
                .collect();
        }
        let has_limits = !unit.names.iter().any(|name| may_be_in_limits(name));
        let record_names = spelling::record_names(unit);
        let (types, vocabulary) = (&unit.types, Vocabulary::of(unit));
        let framework = plan.framework;
        Self {
            plan,
            framework,
            unit,
            types,
            macros,
            record_names,
            mentionable,
            has_limits,
            vocabulary,
        }
    }

    pub fn plain(plan: &'a Plan<'a>, macros: &'a Macros) -> Self {
        Self { framework: Framework::Plain, ..Self::new(plan, macros) }
    }

    pub(super) fn is_c89(&self) -> bool {
        self.unit.dialect == Dialect::C89
    }

    pub(super) fn is_cxx(&self) -> bool {
        self.unit.dialect == Dialect::Cxx
    }

    pub(super) fn lacks_designators(&self) -> bool {
        self.is_c89() || self.is_cxx()
    }

    /// The initialiser that sets all of an array or a struct to zero.
    pub(super) fn zeros(&self) -> &'static str {
        if self.is_cxx() { "{}" } else { "{0}" }
    }

    /// C++ converts no `void *` by itself.
    pub(super) fn typed(&self, pointer_type: &str, untyped: String) -> String {
        if self.is_cxx() { format!("({pointer_type}){untyped}") } else { untyped }
    }

    fn is_reserved(&self, name: &str) -> bool {
        self.mentionable.contains(name)
            || self.macros.is_defined(name)
            || text::is_keyword(name)
            || self.is_cxx() && text::is_keyword_of_cxx(name)
    }

    /// `name`, changed if need be so that it can be declared at file scope.
    pub(crate) fn own(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.is_reserved(&name) || self.unit.names.contains(&name) {
            name.push('_');
        }
        name
    }

    /// A use of one of the runtime's macros or functions.
    pub(super) fn helper<S: AsRef<str>>(&self, name: &str, arguments: &[S]) -> String {
        let guarded = |it: &S| {
            if self.is_cxx() { text::as_one_argument(it.as_ref()) } else { it.as_ref().to_owned() }
        };
        text::call(&self.own(name), &Vec::from_iter(arguments.iter().map(guarded)))
    }

    /// Whether a macro is there with the meaning that the C library gives it.
    pub(super) fn has_standard(&self, name: &str) -> bool {
        self.macros.is_defined(name) && !self.unit.names.contains(name)
    }

    pub(super) fn null(&self) -> &'static str {
        let stddef = ["NULL", "size_t", "ptrdiff_t", "wchar_t", "max_align_t", "offsetof"];
        let may_include = || !stddef.iter().any(|name| self.unit.names.contains(*name));
        if self.is_cxx() {
            "nullptr"
        } else if self.macros.is_defined("NULL") || may_include() {
            "NULL"
        } else {
            "0"
        }
    }

    /// Whether a constant that a function names still means the same after the unit.
    pub(super) fn has_constant(&self, name: &str) -> bool {
        match self.macros.get(name) {
            Some(state) => state == Macro::Object,
            None => self.unit.names.contains(name),
        }
    }

    /// A function's name, guarded against a macro of the same name.
    pub(super) fn callee(&self, name: &str) -> String {
        match self.macros.get(name) {
            Some(Macro::Function) => format!("({name})"),
            _ => name.to_owned(),
        }
    }
}

/// The standard limits, and those that POSIX adds to the same header.
fn may_be_in_limits(name: &str) -> bool {
    let Some((first, last)) = name.split_once('_') else { return false };
    let firsts = "CHAR SCHAR UCHAR SHRT USHRT INT UINT LONG ULONG LLONG ULLONG SSIZE FLT DBL LDBL \
                  PATH NAME LINE PIPE IOV TTY";
    matches!(last, "MIN" | "MAX" | "BIT" | "BUF" | "EPSILON")
        && firsts.split_whitespace().any(|known| known == first)
        || matches!(name, "MAX_INPUT" | "MAX_CANON" | "WORD_BIT")
}

/// Hands out the names of one block, or of the file.
#[derive(Clone, Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// `wish`, or else `wish2`, `wish3` and so on.
    pub fn local(&mut self, scope: &Scope, wish: &str) -> String {
        let wish = &wish.replace("::", "_").replace(
            |it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && !"_$".contains(it),
            "",
        );
        let stem = wish.trim_start_matches(|first: char| first == '_' || first.is_ascii_digit());
        let stem = if stem.is_empty() { "value" } else { stem };
        let joint = if stem.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" };
        let mut name = stem.to_owned();
        for number in 2.. {
            if !scope.is_reserved(&name) && self.0.insert(name.clone()) {
                break;
            }
            name = format!("{stem}{joint}{number}");
        }
        name
    }

    pub fn global(&mut self, scope: &Scope, wish: &str) -> String {
        loop {
            let name = self.local(scope, wish);
            if !scope.unit.names.contains(&name) {
                return name;
            }
        }
    }
}
