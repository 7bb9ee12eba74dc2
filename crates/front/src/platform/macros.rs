//! The flags that give the twin the predefined macros of the real compiler, as far as they describe
//! the machine. Those that describe the compiler stay as they are.

use std::collections::BTreeMap;

type Macros = BTreeMap<String, String>;

const OF_THIS_MACHINE: &str = "__x86_64__ __x86_64 __amd64__ __amd64 __i386__ __i386 i386 \
    __linux__ __linux linux __gnu_linux__ __unix__ __unix unix __MMX__ __SSE__ __SSE2__";

/// How the names start that are about the compiler, or that follow from the twin's other flags.
const NOT_COPIED: &str = "__GNUC __GCC_ __GXX __clang __CLANG __llvm __VERSION __STDC __FLT __DBL \
    __LDBL __DEC __BFLT __FP_FAST __FPCLASS __ATOMIC __SIZEOF __PRAGMA __OPENCL __MEMORY __OBJC \
    __CONSTANT_CF __BITINT __HAVE_ __NO_ __REGISTER __USER_LABEL __USES_ __STRICT __FINITE";

/// Parts of names that are about fixed-point types, or about formats.
const NOT_COPIED_INSIDE: [&str; 6] =
    ["FRACT_", "ACCUM_", "_FBIT__", "_IBIT__", "_FMT", "_SUFFIX__"];

/// How the names end that tell of an integer type, as `__INT32_MAX__` does.
const OF_A_TYPE: [&str; 5] = ["_TYPE__", "_MAX__", "_MIN__", "_WIDTH__", "_C(c)"];

/// `twin` are those of clang for this machine. The flags suit gcc too.
pub(super) fn flags(real: &Macros, twin: &Macros) -> Vec<String> {
    let is_stray = |name: &&str| twin.contains_key(*name) && !real.contains_key(*name);
    let strays = OF_THIS_MACHINE.split_whitespace().filter(is_stray);
    let mut flags = Vec::from_iter(strays.map(|name| format!("-U{name}")));
    for (name, body) in real {
        let is_skipped = NOT_COPIED.split_whitespace().any(|start| name.starts_with(start))
            || NOT_COPIED_INSIDE.iter().any(|part| name.contains(part));
        let family = OF_A_TYPE.iter().find_map(|end| name.strip_suffix(end));
        let differs = match family {
            Some(_) if name.ends_with("_WIDTH__") => twin.get(name).is_some_and(|it| it != body),
            Some(family) => !twin.contains_key(name) || type_differs(family, real, twin),
            None => twin.get(name) != Some(body),
        };
        if differs && !is_skipped {
            if family.is_some() || twin.contains_key(name) {
                flags.push(format!("-U{}", name.trim_end_matches("(c)")));
            }
            flags.push(if body == "1" { format!("-D{name}") } else { format!("-D{name}={body}") });
        }
    }
    flags
}

fn type_differs(family: &str, real: &Macros, twin: &Macros) -> bool {
    let words = |macros: &Macros| {
        let spelling = macros.get(&format!("{family}_TYPE__")).cloned().unwrap_or_default();
        let mut words =
            Vec::from_iter(spelling.split(' ').filter(|it| *it != "int").map(String::from));
        words.sort();
        words
    };
    // About these, gcc and clang disagree even on one machine.
    ["FAST16", "FAST32", "WCHAR"].iter().any(|end| family.ends_with(end))
        || words(real) != words(twin)
}
