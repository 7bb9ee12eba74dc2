//! Holds the model of the C library against glibc. Each file in `models/` runs seeded scenarios
//! on both, natively and under the sanitizers, and fails if their transcripts differ.
#![cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]

use std::fs;
use std::path::Path;
use std::process::Command;

use chaski_exec::library;

const SANITIZERS: [&str; 2] = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{text}{errors}", output.status);
    text
}

/// The models of `names`, each renamed to `model_NAME` so that glibc's can be linked as well.
fn renamed_models(names: &[&str]) -> String {
    // gcc compiles the builtins to calls of these, which must not reach the models themselves.
    let builtins = ["memcpy", "memmove", "memset"];
    let renames =
        names.iter().chain(&builtins).map(|name| format!("#define {name} model_{name}\n"));
    renames.chain(library::source_for(names)).collect()
}

fn check(topic: &str) {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models");
    let folder = tempfile::tempdir().unwrap();
    let tool = |name: &str| {
        let mut command = Command::new(name);
        command.current_dir(&folder);
        command
    };

    let own_files = [topic, "harness", "primitives"].map(|name| sources.join(format!("{name}.c")));
    run(tool("gcc").args(["-c", "-w", "-fno-builtin", "-D_GNU_SOURCE"]).args(own_files));
    let objects = [&format!("{topic}.o"), "harness.o", "primitives.o"];
    let needed = run(tool("nm").arg("-uj").args(objects));
    let names: Vec<&str> = needed.lines().filter_map(|name| name.strip_prefix("model_")).collect();

    fs::write(folder.path().join("models.c"), renamed_models(&names)).unwrap();
    run(tool("gcc").args(SANITIZERS).args(["-c", "-ffreestanding", "models.c"]));
    let needed = run(tool("nm").args(["-uj", "models.o"]));
    let to_libm = (needed.lines().filter(|name| library::pure(name).is_some()))
        .map(|name| format!("--redefine-sym={name}={}", name.trim_start_matches("__chaski_")));
    run(tool("objcopy").args(to_libm).arg("models.o"));
    run(tool("gcc").args(SANITIZERS).args(objects).args(["models.o", "-lm"]));
    run(Command::new(folder.path().join("a.out"))
        .env("ASAN_OPTIONS", "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0"));
}

macro_rules! topics {
    ($($topic:ident)*) => {$(
        #[test]
        fn $topic() {
            check(stringify!($topic));
        }
    )*};
}

topics!(strings numbers formats streams mathematics runtime);
