//! Macros that turn another processor's builtins into calls of stubs.

use std::collections::BTreeMap;

use super::ANSWER_PREFIX;
use crate::tokens;

pub const PREFIX: &str = "__builtin_arm_";

/// The lines that declare the stub and define the macro. The arguments are still evaluated.
pub fn stand_in(name: &str, arguments: usize) -> String {
    let (answer, names) = (answer(name), Vec::from_iter((0..arguments).map(|at| format!("a{at}"))));
    let uses = String::from_iter(names.iter().map(|it| format!("(void)({it}), ")));
    let names = names.join(", ");
    format!("unsigned {answer}(void);\n#define {name}({names}) ({uses}{answer}())\n")
}

pub fn answer(name: &str) -> String {
    name.replacen("__builtin_", ANSWER_PREFIX, 1)
}

/// Each with the number of its arguments.
pub fn called(text: &[u8]) -> BTreeMap<String, usize> {
    let names = tokens::spans(text).filter(|it| text[it.start..].starts_with(PREFIX.as_ref()));
    let calls = names.filter_map(|name| {
        let open = tokens::spans(&text[name.end..]).next()?;
        let inside = text[name.end + open.start..].strip_prefix(b"(")?;
        let mut depth = 0;
        let (mut commas, mut is_empty) = (0, true);
        for token in tokens::tokens(inside) {
            depth += tokens::nesting(token[0]);
            if depth < 0 {
                break;
            }
            commas += usize::from(depth == 0 && token == b",");
            is_empty = false;
        }
        Some((String::from_utf8_lossy(&text[name]).into(), commas + usize::from(!is_empty)))
    });
    calls.collect()
}
