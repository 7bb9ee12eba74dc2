//! The CMakeLists.txt. A program gets ordinary targets if CMake and its generators keep all its
//! paths and flags as they are, and else a shell script that builds it.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::{Graph, Object, Program, Role, is_plain, quoted};
use crate::project::flags::{self, Flag};

const HEAD: &str = "#
#   cmake -S . -B .cmake && cmake --build .cmake && (cd .cmake && ctest)
#
# A project's own CMakeLists.txt can take it in with add_subdirectory.

cmake_minimum_required(VERSION 3.13)
project(chaski_tests C)
enable_testing()

option(CHASKI_FAULTS \"Add the reproducers, which fail while their faults are still there\" OFF)
";

const UNITY: &str = "
set(UNITY_DIR \"$ENV{UNITY_DIR}\" CACHE PATH \"The folder of unity.c\")
if(NOT EXISTS \"${UNITY_DIR}/unity.c\")
    message(FATAL_ERROR \"Set UNITY_DIR to the folder of unity.c\")
endif()
";

pub(super) fn text(graph: &Graph) -> Vec<u8> {
    let mut text = Vec::from(HEAD);
    text.extend(if graph.has(Role::Unity) { UNITY } else { "" }.bytes());
    text.extend(if graph.has_cxx() { "\nenable_language(CXX)\n" } else { "" }.bytes());
    let mut written = BTreeSet::new();
    for is_faults in [false, true] {
        text.extend(if is_faults { "\nif(CHASKI_FAULTS)\n" } else { "" }.bytes());
        for program in graph.programs.iter().filter(|program| program.is_faults == is_faults) {
            let objects: Vec<_> = program.objects.iter().map(|at| &graph.objects[*at]).collect();
            if objects.iter().all(|it| it.has_plain_paths && are_tame(&it.flags))
                && are_tame(&program.link_flags)
            {
                let new = objects.iter().filter(|object| written.insert(&object.name));
                text.extend(new.map(|object| library(object)).collect::<String>().bytes());
                text.extend(executable(program, &objects).bytes());
            } else {
                text.extend(scripted(program, &objects));
            }
            text.extend(check(program).unwrap_or_default());
        }
    }
    text.extend(b"\nendif()\n");
    text
}

/// A single word may also hold a string, as in `-DNAME="a b"`.
fn are_tame(words: &[OsString]) -> bool {
    flags::group(words).iter().all(|flag| {
        // Such a file may be in this folder or on the include path, which only the compiler knows.
        let is_sought =
            flag.path().is_some_and(|(_, path)| path.is_relative() && !path.starts_with(".."));
        if is_sought && flag.is_forced_include() {
            return false;
        }
        let others: &[u8] = if flag.words().len() == 1 { b"=,\" " } else { b"=," };
        let mut parts =
            flag.words().iter().flat_map(|word| word.as_bytes().split(|it| others.contains(it)));
        parts.all(|part| part.is_empty() || is_plain(OsStr::from_bytes(part)))
    })
}

/// A flag as one argument, since CMake drops a word that it has seen before.
fn argument(flag: &Flag) -> String {
    let words = flag.words().join(" ".as_ref()).to_string_lossy().replace('"', "\\\"");
    match flag.path().filter(|(_, path)| path.is_relative()) {
        Some((name, path)) => {
            let name = if name == "--sysroot" { "--sysroot=" } else { name };
            format!(" \"{name}${{CMAKE_CURRENT_SOURCE_DIR}}/{}\"", path.display())
        }
        _ if flag.words().len() > 1 => format!(" \"SHELL:{words}\""),
        _ => format!(" \"{words}\""),
    }
}

fn library(Object { name, file, flags, role, .. }: &Object) -> String {
    let file = if *role == Role::Unity {
        "\"${UNITY_DIR}/unity.c\"".into()
    } else {
        file.to_string_lossy()
    };
    let mut text = format!(
        "
add_library(chaski_{name}.o OBJECT {file})
"
    );
    if *role == Role::UnityTests {
        text += &format!(
            "target_include_directories(chaski_{name}.o SYSTEM PRIVATE \"${{UNITY_DIR}}\")
"
        );
    }
    if !flags.is_empty() {
        let arguments: String = flags::group(flags).iter().map(argument).collect();
        text += &format!("target_compile_options(chaski_{name}.o PRIVATE{arguments})\n");
    }
    text
}

fn executable(Program { name, link_flags, .. }: &Program, objects: &[&Object]) -> String {
    let objects: String =
        objects.iter().map(|it| format!("\n    $<TARGET_OBJECTS:chaski_{}.o>", it.name)).collect();
    let arguments =
        String::from_iter(flags::group(link_flags).iter().map(argument)).replace("SHELL:", "");
    format!(
        "\nadd_executable(chaski_{name}{objects})\ntarget_link_libraries(chaski_{name} PRIVATE{arguments})\n\
         add_test(NAME {name} COMMAND chaski_{name})\n"
    )
}

/// A test that fails if a marked copy is stale.
fn check(Program { name, check, .. }: &Program) -> Option<Vec<u8>> {
    let script = check.as_ref()?.as_os_str().as_bytes();
    let fence = fence(script);
    let before = format!("add_test(NAME {name}.seams COMMAND sh [{fence}[");
    let after = format!("]{fence}]\n    WORKING_DIRECTORY \"${{CMAKE_CURRENT_SOURCE_DIR}}\")\n");
    Some([before.as_bytes(), script, after.as_bytes()].concat())
}

/// Between brackets with this in them nothing is special, and `text` has too few `=` to close them.
fn fence(text: &[u8]) -> String {
    "=".repeat(1 + text.split(|byte| *byte != b'=').map(<[u8]>::len).max().unwrap_or(0))
}

/// The script takes the compiler, the program to write and what its framework needs, which is Unity's
/// folder or the C++ compiler. That comes fourth for code under test that is C++. It runs on every build.
fn scripted(Program { name, link_flags, .. }: &Program, objects: &[&Object]) -> Vec<u8> {
    let (mut script, mut link) = (
        Vec::from("set -e\n"),
        format!(
            "\"${}\" -o \"$2\"",
            if objects.iter().any(|it| it.is_cxx() && it.role != Role::Gtest) { 4 } else { 1 }
        ),
    );
    for object in objects {
        let output = format!("\"$2.{}.o\"", object.name);
        let options = format!(" -c -o {output}");
        let (compiler, file) = match object.role {
            Role::Gtest => ("\"$3\"", quoted([&object.file])),
            _ if object.is_cxx() => ("\"$4\"", quoted([&object.file])),
            Role::Unity => ("\"$1\"", Vec::from(" \"$3/unity.c\"")),
            Role::UnityTests => ("\"$1\" -isystem \"$3\"", quoted([&object.file])),
            Role::Ordinary | Role::Sanitized => ("\"$1\"", quoted([&object.file])),
        };
        script.extend(
            [
                compiler.as_bytes(),
                &quoted(&object.flags),
                options.as_bytes(),
                &file,
                b"
",
            ]
            .concat(),
        );
        link += &format!(" {output}");
    }
    script.extend([link.as_bytes(), &quoted(link_flags), b"\n"].concat());
    let needed = match objects.last().map(|object| object.role) {
        Some(Role::Unity) => " \"${UNITY_DIR}\"",
        Some(Role::Gtest) => " \"${CMAKE_CXX_COMPILER}\"",
        _ => "",
    };
    let needed = match objects.iter().any(|it| it.is_cxx() && it.role != Role::Gtest) {
        true => {
            format!("{} \"${{CMAKE_CXX_COMPILER}}\"", if needed.is_empty() { " -" } else { needed })
        }
        false => needed.to_owned(),
    };
    let fence = fence(&script);
    let program = format!("${{CMAKE_CURRENT_BINARY_DIR}}/chaski_{name}");
    let before = format!("\nfile(WRITE \"{program}.sh\" [{fence}[\n");
    let after = format!(
        "]{fence}])\nadd_custom_target(chaski_{name}.build ALL\n    \
         COMMAND sh \"{program}.sh\" \"${{CMAKE_C_COMPILER}}\" \"{program}\"{needed}\n    \
         WORKING_DIRECTORY \"${{CMAKE_CURRENT_SOURCE_DIR}}\" VERBATIM)\n\
         add_test(NAME {name} COMMAND \"{program}\")\n"
    );
    [before.as_bytes(), &script, after.as_bytes()].concat()
}
