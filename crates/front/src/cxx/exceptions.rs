//! The exceptions that tests can name, and the function with which thunks tell them apart.

use std::cmp::Reverse;

use chaski_model::cxx::Exception;

use super::Builder;
use super::classes::bases;
use crate::libclang::Type;
use crate::unit::spelling;

/// Each ahead of its bases.
const STANDARD: &str = "invalid_argument domain_error length_error out_of_range logic_error range_error \
    overflow_error underflow_error runtime_error bad_array_new_length bad_alloc bad_cast bad_typeid \
    bad_optional_access bad_variant_access bad_function_call exception";

impl<'a> Builder<'a, '_> {
    pub(super) fn has_exceptions(&self) -> bool {
        self.text.macros.is_defined("__cpp_exceptions")
    }

    pub(super) fn add_exceptions(&mut self, thrown: &[Type<'a>]) {
        if !self.has_exceptions() {
            return;
        }
        let has_message = |ty: Type| {
            ty.is_record() && bases(ty).iter().any(|it| spelling(*it) == "std::exception")
        };
        let is_own = |it: &&Type| !it.is_record() || !it.declaration().is_in_system_header();
        let mut own = Vec::from_iter(
            thrown
                .iter()
                .filter(is_own)
                .chain(self.classes.iter().filter(|it| has_message(**it)))
                .copied(),
        );
        own.sort_by_cached_key(|it| {
            (Reverse(if it.is_record() { bases(*it).len() } else { 0 }), spelling(*it))
        });
        own.dedup_by_key(|it| it.identity());
        let own = own
            .into_iter()
            .map(|it| Exception { spelling: spelling(it), has_message: has_message(it) });
        let is_defined = |name: &&str| {
            let heads = [format!("class {name} :"), format!("class {name}\n")];
            heads
                .iter()
                .any(|head| memchr::memmem::find(&self.text.text, head.as_bytes()).is_some())
        };
        let standard = STANDARD
            .split_whitespace()
            .filter(is_defined)
            .map(|name| Exception { spelling: format!("std::{name}"), has_message: true });
        self.facade.cxx.exceptions = own.chain(standard).collect();

        // Each handler has a line to itself, so that one which does not compile is left out alone.
        self.facade.helpers.push("static void __chaski_classify() { try { throw; }".to_owned());
        for (id, Exception { spelling, has_message }) in
            self.facade.cxx.exceptions.iter_enumerated()
        {
            let message = if *has_message { "e.what()" } else { "nullptr" };
            self.facade.helpers.push(format!(
                "catch (__typeof__({spelling}) const &e) {{ __chaski_caught({}, {message}); }}",
                id.raw()
            ));
        }
        self.facade.helpers.push("catch (...) { __chaski_caught(-1, nullptr); } }".to_owned());
    }
}
