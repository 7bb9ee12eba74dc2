//! What a framework changes in a test file besides the runner: assertions, headers and seams.

use std::collections::BTreeSet;

use chaski_model::test::{Check, Expected};
use chaski_model::types::TypeKind;

use super::seams::Seams;
use super::{Scope, text};
use crate::{Framework, system};

/// Those of cmocka's functions that a program may well have too, and that its library calls.
const CMOCKA_FUNCTIONS: &str = "print_error print_message vprint_error vprint_message";

/// More names that a framework's headers declare, besides the C library's functions.
const DECLARED: &str = "fail fail_msg skip stop mock run_test run_tests unit_test function_called \
    test_malloc test_calloc test_realloc test_free will_return expect_value expect_string \
    assert_true assert_false isnan isinf isfinite signbit signgam EOF BUFSIZ M_PI M_E";

const EXITS: [&str; 4] = ["exit", "_exit", "_Exit", "quick_exit"];

fn is_among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

impl Scope<'_> {
    /// A check as the framework's own assertion, where one is as strict as the macro `helper`.
    pub(super) fn assertion(&self, helper: &str, check: &Check, arguments: &[String]) -> String {
        let own = match self.framework {
            Framework::Unity => self.in_unity(helper, check, arguments),
            Framework::Cmocka => in_cmocka(helper, check, arguments),
            Framework::Gtest => self.in_gtest(helper, check, arguments),
            Framework::Plain | Framework::Bare => None,
        };
        own.unwrap_or_else(|| self.helper(helper, arguments))
    }

    fn in_unity(&self, helper: &str, check: &Check, arguments: &[String]) -> Option<String> {
        let is_wide = self.types[check.ty].size > 4;
        // Elsewhere Unity compares 32 bits, unless it is configured otherwise.
        let mut types = self.types.types.iter();
        let mut has_64_bits =
            || types.any(|it| matches!(it.kind, TypeKind::Pointer(_)) && it.size == 8);
        let name = match helper {
            "CHECK_INT" if !is_wide => "TEST_ASSERT_EQUAL_INT",
            "CHECK_UINT" if !is_wide => "TEST_ASSERT_EQUAL_UINT",
            "CHECK_INT" if has_64_bits() => "TEST_ASSERT_EQUAL_INT64",
            "CHECK_UINT" if has_64_bits() => "TEST_ASSERT_EQUAL_UINT64",
            "CHECK_NULL" => "TEST_ASSERT_NULL",
            "CHECK_NOT_NULL" => "TEST_ASSERT_NOT_NULL",
            "CHECK_POINTER" => "TEST_ASSERT_EQUAL_PTR",
            "CHECK_TEXT" => "TEST_ASSERT_EQUAL_STRING",
            "CHECK_BYTES" if size(check).is_some() => "TEST_ASSERT_EQUAL_MEMORY",
            _ => return None,
        };
        let expected_first = arguments.iter().rev().cloned();
        Some(text::call(name, &Vec::from_iter(expected_first.chain(size(check)))))
    }

    fn in_gtest(&self, helper: &str, check: &Check, arguments: &[String]) -> Option<String> {
        let compared = |operator| [format!("{} {operator} {}", arguments[0], self.null())];
        Some(match helper {
            "CHECK_INT" => self.helper("ASSERT_EQ", arguments),
            "CHECK_UINT" if self.types[check.ty].size < 8 => self.helper("ASSERT_EQ", arguments),
            "CHECK_NULL" => self.helper("ASSERT_TRUE", &compared("==")),
            "CHECK_NOT_NULL" => self.helper("ASSERT_TRUE", &compared("!=")),
            "CHECK_TEXT" => self.helper("ASSERT_STREQ", arguments),
            _ => return None,
        })
    }

    /// The framework's headers. They follow the unit, whose names they must leave alone.
    pub(super) fn framework_includes(&self) -> String {
        let headers: &[_] = match self.framework {
            Framework::Unity => &["unity.h"],
            Framework::Cmocka => &["setjmp.h", "stdarg.h", "stddef.h", "stdint.h", "cmocka.h"],
            Framework::Plain | Framework::Bare | Framework::Gtest => return String::new(),
        };
        let clashes = |name: &&String| {
            is_among(DECLARED, name)
                || is_among(CMOCKA_FUNCTIONS, name)
                || system::is_library_function(name)
        };
        let hidden = Vec::from_iter(self.unit.names.iter().filter(clashes));
        let mut lines = Vec::new();
        let lacks_inline = self.framework == Framework::Cmocka && self.is_c89();
        lines.extend(lacks_inline.then(|| {
            "#pragma push_macro(\"inline\")\n#undef inline\n#define inline __inline__\n".to_owned()
        }));
        for name in &hidden {
            lines.push(format!("#pragma push_macro(\"{name}\")\n#undef {name}\n"));
            lines.push(format!("#define {name} {}\n", self.own(&format!("other_{name}"))));
        }
        lines.extend(headers.iter().map(|header| format!("#include <{header}>\n")));
        lines.extend(hidden.iter().map(|name| format!("#pragma pop_macro(\"{name}\")\n")));
        lines.extend(lacks_inline.then(|| "#pragma pop_macro(\"inline\")\n".to_owned()));
        let exported = self.unit.functions.iter().filter(|function| {
            self.framework == Framework::Cmocka
                && !function.is_static
                && is_among(CMOCKA_FUNCTIONS, &function.symbol)
        });
        lines.extend(exported.map(|it| format!("__asm__(\".hidden {}\");\n", it.symbol)));
        lines.concat() + "\n"
    }
}

fn in_cmocka(helper: &str, check: &Check, arguments: &[String]) -> Option<String> {
    let name = match helper {
        "CHECK_INT" | "CHECK_UINT" => "assert_int_equal",
        "CHECK_NULL" => "assert_null",
        "CHECK_NOT_NULL" => "assert_non_null",
        "CHECK_POINTER" => "assert_ptr_equal",
        "CHECK_TEXT" => "assert_string_equal",
        "CHECK_BYTES" if size(check).is_some() => "assert_memory_equal",
        _ => return None,
    };
    Some(text::call(name, &Vec::from_iter(arguments.iter().cloned().chain(size(check)))))
}

/// How many bytes a check compares, if it is of bytes and there are any.
fn size(check: &Check) -> Option<String> {
    match &check.expected {
        Expected::Bytes(bytes) if !bytes.is_empty() => Some(bytes.len().to_string()),
        _ => None,
    }
}

impl Seams {
    /// With no dynamic linker to lead past a symbol that the file defines, only macros divert calls.
    pub(super) fn make_bare(&mut self, scope: &Scope) {
        self.interposed.clear();
        self.taken = BTreeSet::new();
        self.roots.retain(|root| !root.starts_with("chaski_linked_"));
        for (id, function) in scope.unit.functions.iter_enumerated() {
            let ending = match function.name.as_str() {
                _ if function.is_defined || scope.plan.stubbed.contains(&id) => continue,
                "abort" => "abort",
                name if EXITS.contains(&name) => "exit",
                _ => continue,
            };
            self.before_unit += &format!("#define {} chaski_unit_{ending}\n", function.name);
            self.roots.push(format!("chaski_caught_{ending}"));
        }
    }
}
