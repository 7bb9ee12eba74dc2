//! Notes the functions that use `__FILE__`, `__DATE__` or their kin other than in the message of
//! `assert`. The IR does not always show that, since clang folds their lengths into constants.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use chaski_ir::{Constant, Contents, Data, Function, Kind, Linkage, Module, Origin, Symbol, Value};

use crate::tokens;

const ASSERTION_FAILURES: [&str; 3] = ["__assert_fail", "__assert_func", "__assert"];

/// `9` stands for a digit, `_` for a digit or a space, and `A` for a letter.
const STAMPS: [&[u8]; 2] = [b"AAA _9 9999", b"99:99:99"];

/// Whether preprocessed code has such a literal, or names one of these variables.
pub fn are_in<'a>(
    code: &[u8],
    files: impl Iterator<Item = &'a PathBuf> + Clone,
    variables: &[&str],
) -> bool {
    let is_among = |names: &[&str], token| names.iter().any(|name| name.as_bytes() == token);
    let (mut depth, mut assertion_depth) = (0, None);
    tokens::tokens(code).any(|token| {
        match token {
            b"(" => depth += 1,
            b")" => {
                depth -= 1;
                assertion_depth.take_if(|outside| depth <= *outside);
            }
            _ if is_among(&ASSERTION_FAILURES, token) => _ = assertion_depth.get_or_insert(depth),
            _ => {}
        }
        let literal = token.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
        assertion_depth.is_none()
            && (is_among(variables, token) || literal.is_some_and(|it| is_mark(it, files.clone())))
    })
}

/// For code of which there is only the IR.
pub fn note_literals(module: &mut Module) {
    let symbol_of = |function: &Function, value: Value| {
        function.values[value].constant.and_then(Constant::symbol)
    };
    let is_marked = |symbol| {
        let Symbol::Data(id) = symbol else { return false };
        let Contents::Defined { bytes, .. } = &module.data[id].contents else { return false };
        is_mark(bytes.strip_suffix(&[0]).unwrap_or(bytes), module.files.iter())
    };
    let uses_mark = |function: &&Function| {
        let mut found = false;
        let mut visit = |value| found |= symbol_of(function, value).is_some_and(is_marked);
        for block in &function.blocks {
            for instruction in &block.instructions {
                let is_assertion = matches!(instruction.kind, Kind::Call { callee, .. }
                    if symbol_of(function, callee)
                        .is_some_and(|it| ASSERTION_FAILURES.contains(&module.name(it))));
                if !is_assertion {
                    instruction.kind.for_each_operand(&mut visit);
                }
            }
            block.terminator.for_each_operand(&mut visit);
        }
        found
    };
    let users = Vec::from_iter(module.functions.iter().filter(uses_mark).map(|it| it.name.clone()));
    note(module, &users, Origin::Linked);
}

/// Each note is a constant that nothing refers to, so it outlasts linking and changes no run.
pub fn note(module: &mut Module, functions: &[String], origin: Origin) {
    module.data.extend(functions.iter().map(|function| Data {
        name: format!("__chaski_build_mark.{function}"),
        linkage: Linkage::Internal,
        origin,
        size: 1,
        align: 1,
        is_constant: true,
        contents: Contents::Defined { bytes: Vec::new(), relocations: Vec::new() },
    }));
}

fn is_mark<'a>(text: &[u8], mut files: impl Iterator<Item = &'a PathBuf>) -> bool {
    let name = Path::new(OsStr::from_bytes(text)).file_name();
    name.is_some() && files.any(|file| file.file_name() == name)
        || STAMPS.iter().any(|stamp| text.windows(stamp.len()).any(|it| fits(it, stamp)))
}

fn fits(text: &[u8], stamp: &[u8]) -> bool {
    text.iter().zip(stamp).all(|(byte, class)| match class {
        b'9' => byte.is_ascii_digit(),
        b'_' => byte.is_ascii_digit() || *byte == b' ',
        b'A' => byte.is_ascii_alphabetic(),
        _ => byte == class,
    })
}
