//! Odd, edited and bad input.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use chaski_front::{Analysed, Criteria, Error, compile_linked, compile_model, instrument};
use chaski_ir::{Kind, Module, Origin};

use crate::{analyse, source, toolchain};

const CLEAN: &str = "int f(int x) { return /* é */ x > 0 ? 1 : 2; }
#include <assert.h>
#define HERE(a) ((a) > __LINE__ ? 1 : 0)
int g(int x) {
    assert(x != 3);
    if (x > 0 /* é */ && x < \\
        9) return HERE(x);
    return x > 0 ? 3 : 4;
}
";

fn analyse_text(
    name: impl AsRef<Path>,
    text: impl AsRef<[u8]>,
    flags: &str,
) -> Result<Analysed, Error> {
    let folder = tempfile::Builder::new().prefix("odd 'folder'").tempdir().unwrap();
    fs::write(folder.path().join(&name), text).unwrap();
    let source = source(folder.path(), name, flags);
    let analysed = analyse(&source)?;
    let text = instrument(&toolchain(), &source, &analysed.unit, &Criteria::default())?.text;
    let probes = String::from_utf8_lossy(&text).matches("__chaski_hit(").count();
    assert_eq!(probes, analysed.unit.labels.len() + 1, "each label and the declaration");
    Ok(analysed)
}

fn objectives(analysed: Result<Analysed, Error>) -> Vec<(String, String, u32, u32)> {
    let all = analysed.unwrap().unit.objectives.into_iter();
    all.map(|each| (each.id, each.text, each.location.line, each.location.column)).collect()
}

#[test]
fn encodings_paths_and_build_flags_change_no_objective() {
    let clean = objectives(analyse_text("a.c", CLEAN, ""));
    assert_eq!(clean.len(), 14);
    let latin_1: Vec<u8> = CLEAN.chars().map(|character| character as u8).collect();
    let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    assert_eq!(objectives(analyse_text("a.h", latin_1, "")), clean);
    assert_eq!(objectives(analyse_text("a.c", windows, "")), clean);
    assert_eq!(
        objectives(analyse_text(OsStr::from_bytes(b"-a \"b\" \\'$\xe9.c"), CLEAN, "")),
        clean
    );
    let flags = "-O2 -D_FORTIFY_SOURCE=2 -Wall -Werror -pedantic-errors -std=c89 -c -o a.o -MD -g \
                 -fsanitize=address --coverage -lm";
    assert_eq!(objectives(analyse_text("a.c", CLEAN, flags)), clean);
}

#[test]
fn ids_survive_edits_elsewhere() {
    let before = objectives(analyse_text("a.c", CLEAN, ""));
    let edited = CLEAN.replace(
        "int g(int x) {",
        "int h(int x) { return x > 0 && x; }\nint g(int x) {\nif (x == 7) x++;",
    );
    let after = objectives(analyse_text("a.c", edited.replace("x != 3", "x!=3"), ""));
    assert!(before.iter().all(|old| after.iter().any(|new| new.0 == old.0)));
    assert_eq!(after.len(), before.len() + 7);
}

#[test]
fn the_fingerprint_follows_text_and_flags() {
    let fingerprint = |text: &str, flags| analyse_text("a.c", text, flags).unwrap().fingerprint;
    let plain = fingerprint("int a = 1;", "");
    assert_eq!(fingerprint("int a = 1; /* one */", "-Wall"), plain);
    assert_ne!(fingerprint("int a = 2;", ""), plain);
    assert_ne!(fingerprint("int a = 1;", "-fwrapv"), plain);
}

#[test]
fn a_preprocessed_file_is_measured_without_its_headers() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.h"), "static int h(int x) { return x ? 1 : 2; }").unwrap();
    fs::write(folder.path().join("a.c"), "#include \"a.h\"\nint f(int x) { return h(x) || x; }")
        .unwrap();
    let output =
        Command::new(toolchain().clang()).args(["-E", "a.c"]).current_dir(&folder).output();
    let found = objectives(analyse_text("a.i", output.unwrap().stdout, ""));
    let texts: Vec<_> = found.iter().map(|objective| objective.1.as_str()).collect();
    assert_eq!(texts, ["f is called", "h(x) is true", "h(x) is false", "x is true", "x is false"]);
}

#[test]
fn deep_nesting_fits_the_stack() {
    let chain = "if (x == 1) x++; else ".repeat(300);
    let (sum, fallbacks) = (" + x".repeat(2000), " ?: x)".repeat(30));
    let text = format!(
        "int f(unsigned x) {{ {chain} x--; return x{sum} ?: {}x{fallbacks}; }}",
        "(".repeat(30)
    );
    assert_eq!(objectives(analyse_text("a.c", text, "")).len(), 1 + 2 * (300 + 1 + 30));
}

#[test]
fn bad_input_is_named() {
    let message = |result: Result<Analysed, Error>| {
        let error = result.unwrap_err();
        assert!(!error.is_internal(), "{error}");
        error.to_string()
    };
    let missing = message(analyse(&source(Path::new("/"), "no such.c", "")));
    assert!(missing.starts_with("cannot read no such.c: No such file"), "{missing}");
    assert!(message(analyse_text("a.txt", "", "")).contains("not a C source"));
    assert!(message(analyse_text("a.c", "", "-fno-such-thing")).contains("-fno-such-thing"));
    assert!(message(analyse_text("a.c", "#include \"b.h\"", "")).contains("'b.h' file not found"));
    assert!(message(analyse_text("a.c", "", "-mx32")).contains("is not supported"));
    let undeclared = message(analyse_text("a.c", "int f(void) {\n  return    y;\n}", ""));
    assert!(undeclared.contains("a.c:2:13: error: use of undeclared identifier"), "{undeclared}");
    assert!(objectives(analyse_text("a.c", "", "")).is_empty());
}

#[test]
fn linked_code_and_models_have_no_probes_or_markers() {
    let text = "int f(void *p) { return *(int *)p ? 1 : 2; }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), text).unwrap();
    let check = |module: Module, origin| {
        let function = &module.functions[module.function_named("f").unwrap()];
        assert!(function.is_defined() && function.origin == origin);
        let mut instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        assert!(
            !instructions.any(|each| matches!(each.kind, Kind::Label { .. } | Kind::View { .. }))
        );
    };
    check(
        compile_linked(&toolchain(), &source(folder.path(), "a.c", "-O2")).unwrap(),
        Origin::Linked,
    );
    check(compile_model(&toolchain(), text, Default::default()).unwrap(), Origin::Library);
}
