//! lcov, Cobertura, SARIF and JUnit, read by programs that are not ours.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Project, Ran, SIGN, assert_contains, rows};

trials![
    genhtml_reads_the_tracefile,
    the_sarif_file_fits_its_schema,
    the_xml_formats_parse_and_add_up,
    files_of_a_compile_database_are_named_from_the_current_folder,
    an_included_file_is_listed_once,
    criteria_that_say_nothing_of_lines_earn_a_note,
    another_folder_earns_a_note,
    lines_agree_with_gcov,
];

const NAME: &str = "src/a b&<c>,é.c";

/// It has dead code, a certain fault, and a condition that no run gets to.
const MIXED: &str = "\
int share(int x, int y)
{
    if (x > 5 && x < 3)
        return 9;
    return y < 0 ? 0 : 10 / y;
}
int behind(int x)
{
    __asm__ volatile(\".byte 0, 0, 0, 0\");
    if (x)
        return 1;
    return 0;
}
";

fn mixed() -> Project {
    let project = Project::new(&[(NAME, MIXED), ("bad.c", "int f( {\n")]);
    project.generate(&format!("'{NAME}' bad.c -c function,branch,statement"));
    project
}

fn export(project: &Project, format: &str) -> String {
    let text = project.run(&format!("report --format {format}")).success();
    project.write(format, &text);
    text
}

fn python(project: &Project, program: &str) -> String {
    // The system's packages are hidden from a Python of the user's own.
    let has_validator = |python: &&str| {
        Ran::of(project.command(python).args(["-c", "import jsonschema"])).status == 0
    };
    let python = ["python3", "/usr/bin/python3"].into_iter().find(has_validator);
    Ran::of(
        project
            .command(python.expect("Python's jsonschema is installed"))
            .args(["-X", "utf8", "-c", program]),
    )
    .success()
}

fn genhtml_reads_the_tracefile() {
    let project = mixed();
    let trace = export(&project, "lcov");
    let lines = Vec::from_iter(trace.lines().filter_map(|it| it.strip_prefix("DA:")));
    assert_eq!(lines, ["1,1", "3,1", "5,1", "7,0", "9,0", "10,0", "11,0", "12,0"]);
    let ran = project.shell("genhtml --branch-coverage -o html lcov");
    assert_eq!((ran.status, ran.errors.as_str()), (0, ""), "{}", ran.output);
    for figure in ["(3 of 8 lines)", "(1 of 2 functions)", "(5 of 7 branches)"] {
        assert_contains(&ran.output, figure);
    }
}

/// The published schema, as the crate serde-sarif ships it.
fn sarif_schema() -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata = Ran::of(&mut cargo).json();
    let package = rows(&metadata, "packages").iter().find(|it| it["name"] == "serde-sarif");
    let manifest = std::path::Path::new(package.unwrap()["manifest_path"].as_str().unwrap());
    std::fs::read_to_string(manifest.with_file_name("src/schema.json")).unwrap()
}

fn the_sarif_file_fits_its_schema() {
    let project = mixed();
    let text = export(&project, "sarif");
    project.write("schema", sarif_schema());
    let errors = || {
        python(
            &project,
            "import json, jsonschema
validator = jsonschema.Draft7Validator(json.load(open('schema')), format_checker=jsonschema.FormatChecker())
for error in validator.iter_errors(json.load(open('sarif'))): print(error.message)",
        )
    };
    assert_eq!(errors(), "");
    project.write("sarif", text.replace("\"note\"", "\"remark\""));
    assert_contains(&errors(), "'remark' is not one of");

    let run = &serde_json::from_str::<Value>(&text).unwrap()["runs"][0];
    let mut rules = Vec::new();
    for result in rows(run, "results") {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        rules.push(json!([rule["id"], result["level"]]));
    }
    rules.dedup();
    let expected =
        [["division-by-zero", "error"], ["dead-code", "note"], ["unknown-objective", "note"]];
    assert_eq!(json!(rules), json!(expected));
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "src/a%20b%26%3Cc%3E%2C%C3%A9.c");
    assert_eq!(place["region"]["startLine"], 5);
    assert_contains(&run["invocations"].to_string(), "bad.c was skipped");
}

fn the_xml_formats_parse_and_add_up() {
    let project = mixed();
    export(&project, "cobertura");
    export(&project, "junit");
    let read = python(
        &project,
        "from xml.etree.ElementTree import parse
coverage, suites = parse('cobertura').getroot(), parse('junit').getroot()
print(*(coverage.get(it) for it in ['line-rate', 'branches-covered', 'branches-valid', 'complexity']))
print(coverage.find('.//class').get('filename'))
print(*(it.get('condition-coverage') for it in coverage.findall('.//class/lines/line[@branch=\"true\"]')))
print(suites.get('tests') == str(len(suites.findall('*/testcase'))), suites.get('failures'), suites.get('errors'))
for case in suites.iter('testcase'):
    for outcome in case: print(case.get('file'), outcome.tag, case.get('name'))",
    );
    let expected = format!(
        "0.375 5 7 6\n{NAME}\n100% (3/3) 100% (2/2) 0% (0/2)\nTrue 1 1\n\
         {NAME} failure fault_share_division_by_zero\n{NAME} skipped objectives of behind\n\
         bad.c error analysis\n"
    );
    assert_eq!(read, expected);
}

fn sources(project: &Project) -> Vec<String> {
    let trace = export(project, "lcov");
    trace.lines().filter_map(|it| it.strip_prefix("SF:")).map(str::to_owned).collect()
}

fn files_of_a_compile_database_are_named_from_the_current_folder() {
    let project = Project::new(&[("src/sign.c", SIGN)]);
    let file = "../src/sign.c";
    let entry =
        json!({"directory": project.path("build"), "file": file, "arguments": ["cc", "-c", file]});
    project.write("build/compile_commands.json", json!([entry]).to_string());
    project.generate("-p build");
    assert_eq!(sources(&project), ["src/sign.c"]);
}

fn an_included_file_is_listed_once() {
    let unit =
        |guard| format!("int f(int x)\n{{\n    x = x {guard};\n#include \"../body.h\"\n}}\n");
    let body = "if (x > 1)\n    return 1;\nreturn 0;\n";
    let project =
        Project::new(&[("a/a.c", &unit("& 1")), ("b/b.c", &unit("| 2")), ("body.h", body)]);
    project.generate("a/a.c b/b.c");
    assert_eq!(sources(&project), ["a/a.c", "b/b.c", "body.h"]);
    assert_contains(&project.read("lcov"), "BRDA:1,0,0,1\nBRDA:1,0,1,1\nBRF:2\nBRH:2\n");
    assert!(!export(&project, "sarif").contains("dead-code"));
}

fn criteria_that_say_nothing_of_lines_earn_a_note() {
    let project = Project::new(&[("sign.c", SIGN)]);
    project.generate("sign.c -c boundary");
    let ran = project.run("report --format lcov");
    assert_contains(&ran.errors, "note: no objective says which lines ran");
    assert_eq!(ran.success(), "");
}

fn another_folder_earns_a_note() {
    let project = Project::new(&[("sign.c", SIGN), ("docs/empty", "")]);
    project.generate("sign.c");
    assert_eq!(project.run("report --format sarif").errors, "");
    let mut command = project.chaski("report -o ../chaski-out --format sarif");
    let ran = Ran::of(command.current_dir(project.path("docs")));
    assert_contains(&ran.errors, "note: there is no sign.c here");
}

fn lines_agree_with_gcov() {
    let source = "int f(unsigned char n, int k)\n{\n    int sum = 0;\n    while (n--)\n        \
                  sum += 2;\n    switch (k) {\n    case 1:\n        sum++;\n    case 2:\n        \
                  return sum;\n    case 3:\n        __asm__ volatile(\".byte 0, 0, 0, 0\");\n        \
                  sum--;\n    }\n    return -sum;\n}\n";
    let project = Project::new(&[("f.c", source)]);
    project.generate("f.c -c function,branch,statement");
    let gcov = "gcc --coverage -c chaski-out/test_f.c && gcc --coverage test_f.o -lm && ./a.out && gcov test_f.o";
    project.shell(gcov).success();
    let (counts, trace) = (project.read("f.c.gcov"), export(&project, "lcov"));
    let mut compared = [0, 0];
    for (number, hits) in trace.lines().filter_map(|it| it.strip_prefix("DA:")?.split_once(',')) {
        let line =
            counts.lines().find(|it| it.split(':').nth(1).unwrap_or_default().trim() == number);
        let is_hit = !line.unwrap().contains("#####");
        assert_eq!(hits == "1", is_hit, "line {number} of\n{counts}");
        compared[usize::from(is_hit)] += 1;
    }
    assert_eq!(compared, [3, 10]);
}
