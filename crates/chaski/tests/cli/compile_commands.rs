//! Whole projects: `-p`, what gets linked, and the Makefile and CMakeLists.txt.

use serde_json::{Value, json};

use crate::project::{Project, SIGN, STEPS, assert_all_covered, assert_contains, column};

trials![
    a_project_is_read_linked_and_built,
    sources_pick_units_and_bad_databases_are_refused,
    text_stays_text_in_the_build_files,
    a_line_break_is_beyond_make_and_a_users_makefile_stays,
];

const CMAKE: &str = "cmake -S chaski-out -B cmake -DCHASKI_FAULTS=ON && cmake --build cmake && cmake --build cmake && cd cmake";

fn project() -> Project {
    let project = Project::new(&[
        ("include/api.h", "int scale(int), offset(void), unused(void);\n"),
        (
            "src/core.c",
            "#include \"api.h\"\nint core(int x) { return scale(x & 7) == 3 * 5 + 40 ? LIMIT : 100 / x; }\n",
        ),
        (
            "src/util.c",
            "#include <api.h>\nint scale(int x) { return (x & 7) * LIMIT + offset(); }\n",
        ),
        (
            "tool/util.c",
            "#include <api.h>\nint offset(void) { return sizeof NAME * 10; }\nint main(void) { return unused(); }\n",
        ),
        ("src/unused.c", "int unused(void) { return 0; }\n"),
        ("src/broken.c", "int broken(void) { return }\n"),
        ("build/flags.rsp", "\u{feff}-I ../include\r\n@more.rsp\r\n"),
        ("build/more.rsp", "'-DLIMIT=5' -fno-tree-loop-distribute-patterns"),
    ]);
    let entries = json!([
        {"directory": ".", "file": "../src/core.c", "command":
            "ccache gcc -I../include -DLIMIT=9 -Werror -Wlogical-op -fconserve-stack -MD -MF x.d -o core.o -c ../src/core.c"},
        {"directory": ".", "file": "../src/core.c", "command": "gcc -DLIMIT=second -c ../src/core.c"},
        {"directory": project.path("build"), "file": project.path("src/util.c"), "arguments":
            ["cc", "@flags.rsp", "-c", project.path("src/util.c")]},
        {"directory": "../tool", "file": "util.c", "command":
            format!(r#"cc -I{} "-DNAME=\"a b\"" -c util.c"#, project.path("include").display())},
        {"directory": "..", "file": "src/unused.c", "command": "cc -c src/unused.c"},
        {"directory": "..", "file": "src/broken.c", "command": "cc -c src/broken.c"},
        {"directory": "..", "file": "src/gui.m", "command": "cc -c src/gui.m"},
        {"directory": "..", "file": "src/boot.S", "command": "cc -c src/boot.S"},
    ]);
    project.write("build/compile_commands.json", entries.to_string());
    project
}

fn a_project_is_read_linked_and_built() {
    let project = project();
    let ran =
        project.run(&format!("gen -p build -j 2 --format json --steps {STEPS} --exclude unused.c"));
    assert_contains(&ran.errors, "-fconserve-stack -fno-tree-loop-distribute-patterns");
    let result = ran.json();
    assert_all_covered(&result);
    assert_eq!(column(&result, "units", "file"), ["src/core.c", "src/util.c", "tool/util.c"]);
    let linked = [r#"["src/util.c","tool/util.c"]"#, r#"["tool/util.c"]"#, r#"["src/unused.c"]"#];
    assert_eq!(column(&result, "units", "linked"), linked);
    assert_eq!(result["units"][0]["flags"], json!(["-Iinclude", "-DLIMIT=9"]));
    let reasons = column(&result, "skipped", "reason");
    for (reason, part) in reasons.iter().zip(["expected expression", "`m`", "assembly"]) {
        assert_contains(reason, part);
    }
    assert_eq!((reasons.len(), column(&result, "dropped", "reason").len()), (3, 0));
    project.assert_suites_pass(&result);

    // The build files cover earlier runs too, and work after the project has moved.
    project.generate("-p build src/unused.c");
    project.shell("mkdir moved && mv include src tool chaski-out moved").success();
    let output = project.shell("make -C moved/chaski-out test").success();
    assert_eq!(output.matches(" passed").count(), 4, "{output}");
    let faults = project.shell("make -C moved/chaski-out faults");
    assert!(faults.status != 0 && faults.output.contains("division by zero"), "{faults:?}");
    let output = project.shell(&format!("cd moved && {CMAKE} && ctest")).output;
    assert_contains(&output, "1 tests failed out of 5");
    assert_contains(&output, "faults_core (Failed)");

    project.shell("sed -i s/10/11/ moved/tool/util.c").success();
    assert_contains(&project.shell("make -C moved/chaski-out test").output, "FAIL test_scale");
}

fn sources_pick_units_and_bad_databases_are_refused() {
    let project = project();
    let ran = project.run(&format!(
        "gen -p build/compile_commands.json ./src/util.c --steps {STEPS} --format json"
    ));
    assert_contains(&ran.errors, "src/broken.c does not compile");
    assert_eq!(column(&ran.json(), "units", "file"), ["./src/util.c"]);
    project.run("gen -p build include/api.h").assert_refused(&["not in the compile commands"]);
    project.run("gen -p src").assert_refused(&["src/compile_commands.json", "CMAKE_EXPORT"]);
    project.write("self.rsp", "@self.rsp");
    for (text, message) in [
        ("[]", "lists no file"),
        ("[\n{\"file\": \"a.c\"}]", "`directory` at line 2"),
        (r#"[{"directory": ".", "file": "a.c"}]"#, "neither `arguments` nor `command`"),
        (r#"[{"directory": ".", "file": "a.c", "command": "cc 'a"}]"#, "unclosed quote"),
        (r#"[{"directory": ".", "file": "a.c", "command": "cc @self.rsp"}]"#, "includes itself"),
    ] {
        project.write("compile_commands.json", text);
        project.run("gen -p .").assert_refused(&[message]);
    }
}

/// A unit and a linked file in `folder`, whose tests pass only if `text` gets to both unchanged.
fn with_text(folder: &str, text: &str) -> (Project, Value) {
    let project = Project::new(&[]);
    let hash =
        "{ unsigned h = 0; for (const char *c = TEXT; *c; c++) h = h * 31 + *c; return h + SALT; }";
    project.write(format!("{folder}/salt.h"), "#define SALT 1\n");
    project.write(format!("{folder}/a $b.c"), format!("#include <salt.h>\nunsigned far(void);\nunsigned near(void) {hash}\nunsigned both(void) {{ return far(); }}\n"));
    project.write(
        format!("{folder}/far.c"),
        format!("#include <salt.h>\nunsigned far(void) {hash}\n"),
    );
    let mut command = project.chaski(&format!("gen --format json --steps {STEPS}"));
    command.args([format!("{folder}/a $b.c"), format!("--link={folder}/far.c"), "--".into()]);
    let result =
        crate::project::Ran::of(command.args([format!("-I{folder}"), format!("-DTEXT={text}")]))
            .json();
    assert_all_covered(&result);
    (project, result)
}

fn text_stays_text_in_the_build_files() {
    let (project, result) =
        with_text("it's $(a) #1;b:%", r#""$(HOME) $$ ${x} $<1:a> #;'`id` ]=] \\ \" %""#);
    project.assert_suites_pass(&result);
    for _ in 0..2 {
        assert_contains(&project.shell("make -C chaski-out test").success(), "2 of 2 passed");
    }
    assert_contains(
        &project.shell(&format!("{CMAKE} && ctest")).success(),
        "0 tests failed out of 1",
    );
}

fn a_line_break_is_beyond_make_and_a_users_makefile_stays() {
    let project = Project::new(&[("sign.c", SIGN), ("two\nlines/x.h", "")]);
    let generate = || project.run(&format!("gen sign.c --steps {STEPS} -- '-Itwo\nlines'")).errors;
    assert_contains(&generate(), "make cannot express a line break");
    let made = project.shell("make -C chaski-out");
    assert!(made.status != 0 && made.errors.contains("use CMake"), "{made:?}");
    project.shell(&format!("{CMAKE} && ctest")).success();

    project.write("chaski-out/Makefile", "mine:\n");
    assert_contains(&generate(), "Makefile was not written by chaski");
    assert_eq!(project.read("chaski-out/Makefile"), "mine:\n");
}
