//! From C, through clang and the lowering, to printed IR.
//!
//! Each file in `lower/` states what it expects in comments. In them a value is `v`, whatever its
//! number, and `module` stands for the whole text.
//!
//! - `// f has: A | B` wants `A` and then `B` in the function `f`.
//! - `// f lacks: A | B` wants neither.
//! - `// flags: …` goes to clang.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use chaski_front::Toolchain;
use chaski_front::llvm::{CHECK_FLAGS, IR_FLAGS, ReadError, lower};
use chaski_ir::{LinkError, Module, Origin, verify};

static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| Toolchain::find().unwrap());

fn compile(source: &str) -> Vec<u8> {
    let flags = source.lines().filter_map(|line| line.strip_prefix("// flags:"));
    let mut clang = Command::new(TOOLCHAIN.clang())
        .args(flags.flat_map(str::split_whitespace))
        .args([IR_FLAGS, CHECK_FLAGS, &["-w", "-x", "c", "-", "-o", "-"]].concat())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = clang.wait_with_output().unwrap();
    assert!(output.status.success(), "clang rejects:\n{source}");
    output.stdout
}

fn module(source: &str, origin: Origin) -> Module {
    let module = lower(&compile(source), origin).unwrap();
    verify(&module).unwrap();
    module
}

fn cases() -> Vec<(String, String)> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lower")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> =
        paths.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect();
    cases.sort();
    cases
}

/// The printed function, or the whole module, without the numbers of its values.
fn printed(module: &Module, name: &str) -> String {
    let whole = module.to_string();
    let text = match whole.split_once(&format!("function @{name} {{")) {
        Some((_, rest)) => rest.split_once("\n}").unwrap().0,
        None if name == "module" => &whole,
        None => panic!("no function `{name}` in:\n{whole}"),
    };
    text.chars().fold(String::new(), |mut kept, letter| {
        if !(letter.is_ascii_digit() && (kept.ends_with(" v") || kept.ends_with("(v"))) {
            kept.push(letter);
        }
        kept
    })
}

/// What is wrong, if the comment is an expectation that the module does not meet.
fn complaint(module: &Module, comment: &str) -> Option<String> {
    let (name, expectation) = comment.strip_prefix("// ")?.split_once(' ')?;
    let (verb, pieces) =
        expectation.split_once(": ").filter(|(verb, _)| ["has", "lacks"].contains(verb))?;
    let (text, mut pieces) = (printed(module, name), pieces.split(" | "));
    let is_met = match verb {
        "has" => {
            pieces.try_fold(&text[..], |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
        }
        _ => !pieces.any(|piece| text.contains(piece)),
    };
    (!is_met).then(|| format!("{comment}\n{text}\n"))
}

fn expect(module: &Module, comments: &str) {
    let complaints: String = comments.lines().filter_map(|line| complaint(module, line)).collect();
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn annotated_files_lower_as_they_say() {
    let mut complaints = String::new();
    for (path, source) in cases() {
        let module = module(&source, Origin::Unit);
        let unmet = source.lines().filter_map(|line| complaint(&module, line));
        complaints.extend(unmet.map(|complaint| format!("{path}: {complaint}")));
    }
    assert!(complaints.is_empty(), "{complaints}");
}

#[test]
fn mangled_text_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for (_, source) in cases() {
        let text = String::from_utf8(compile(&source)).unwrap();
        // Metadata is most of the text, and the least of the grammar.
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(['!', ';']));
        let words: Vec<&str> =
            lines.flat_map(|line| line.split_inclusive([' ', '(', ','])).collect();
        for _ in 0..40 {
            let mut mangled = words.clone();
            for _ in 0..random.usize(1..12) {
                let extremes =
                    ["", "\n", "0 ", "-1 ", "i1 ", "i200 ", "18446744073709551615 ", "é"];
                let from: &[&str] = if random.u8(..4) == 0 { &extremes } else { &words };
                mangled[random.usize(..words.len())] = from[random.usize(..from.len())];
            }
            if let Ok(module) = lower(mangled.concat().as_bytes(), Origin::Unit) {
                verify(&module).unwrap();
                accepted += 1;
            }
        }
    }
    assert!(accepted > 0);
}

#[test]
fn an_unknown_instruction_loses_only_its_place() {
    let source = "void __chaski_hit(unsigned);
        unsigned f(unsigned x) { __chaski_hit(1); x ^= 5; __chaski_hit(2); return x; }";
    let text = String::from_utf8(compile(source)).unwrap().replace("xor i32", "frobnicate i32");
    let module = lower(text.as_bytes(), Origin::Unit).unwrap();
    expect(
        &module,
        "// f has: label 1 | unsupported \"the LLVM instruction `frobnicate` | label 2",
    );
}

#[test]
fn endless_nesting_is_unsupported() {
    let text = format!(
        "target triple = \"x86_64-linux\"\n%a = type {{ %a }}\n@cycle = global %a zeroinitializer\n\
         @deep = global i8 {}",
        "[i8 ".repeat(100_000)
    );
    let module = lower(text.as_bytes(), Origin::Unit).unwrap();
    expect(&module, "// module has: @cycle | nested too deeply | @deep | nested too deeply");
}

#[test]
fn other_targets_are_refused() {
    for target in ["armv7-unknown-linux-gnueabi", "x86_64-unknown-linux-gnux32"] {
        let text = compile(&format!("// flags: --target={target}\nint x;"));
        assert_eq!(lower(&text, Origin::Unit).unwrap_err(), ReadError::Target(target.into()));
    }
}

fn linked(unit: &str, other: &str, origin: Origin) -> Result<Module, LinkError> {
    let mut whole = module(unit, Origin::Unit);
    whole.link(module(other, origin))?;
    verify(&whole).unwrap();
    Ok(whole)
}

#[test]
fn linking_resolves_each_name_to_its_strongest_definition() {
    let unit = "// flags: -fcommon
        int tentative[2], declared(void), aliased(void), missing(void), unused(void);
        __attribute__((weak)) int weak(void) { return 1; }
        static int clash(void) { return 2; }
        int main(void) { declared(); aliased(); missing(); return clash(); }";
    let other = "// flags: -fcommon
        int tentative[5];
        int weak(void) { return 3; }
        int clash(void) { return 4; }
        int declared(void) { return 5; }
        int aliased(void) __attribute__((alias(\"declared\")));
        int main(void) { return 6; }";
    let whole = linked(unit, other, Origin::Linked).unwrap();
    expect(
        &whole,
        "// weak has: return 3\n// main has: @declared() | @declared() | @missing()\n\
         // module has: @tentative, size 20\n// module has: return 2 | return 4",
    );
    assert_eq!(whole.undefined_symbols(), ["missing"]);
    assert_eq!(whole.function_named("aliased"), whole.function_named("declared"));
    assert_eq!(whole.functions[whole.function_named("clash").unwrap()].origin, Origin::Unit);
    assert!(whole.data_named("tentative").is_some());
}

#[test]
fn only_a_library_may_define_a_name_again() {
    let (first, second) = ("int f(void) { return 1; }", "int f(void) { return 2; }");
    assert_eq!(
        linked(first, second, Origin::Linked).unwrap_err(),
        LinkError::Duplicate("f".into())
    );
    expect(&linked(first, second, Origin::Library).unwrap(), "// module lacks: return 2");
    let mismatch = linked("int f(void), (*p)(void) = f;", "int f;", Origin::Linked);
    assert_eq!(mismatch.unwrap_err(), LinkError::Mismatch("f".into()));
}

#[test]
fn an_unprototyped_call_reaches_a_variadic_function() {
    let unit = "// flags: -std=gnu89\nvoid f(void) { say(\"\", 1, 2.0L); }";
    let whole = linked(unit, "int say(const char *format, ...) { return 0; }", Origin::Library);
    expect(
        &whole.unwrap(),
        "// f has: allocate 32 | store v, 1 | 16 * 1 | @say(@.str), variadic v",
    );
}
