//! Line ends, encodings and odd paths give the same result as a clean file.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use crate::project::{Project, Ran, STEPS, assert_all_covered, assert_contains, column};

trials![
    crlf,
    a_byte_order_mark,
    latin_1,
    spaces_and_quotes_in_paths,
    marks_of_the_shell_and_of_c_in_paths,
    a_path_that_is_not_utf_8,
];

const SOURCE: &str = "int share(int total, int parts) /* caf@ */
{
#define IS_SMALL(x) \\
    ((x) < 10)
    if (total < 0 || IS_SMALL(total))
        return 0;
    return total / parts; /* caf@ */
}
";

static CLEAN: LazyLock<Vec<Vec<String>>> =
    LazyLock::new(|| outcome(Path::new("share.c"), "out", SOURCE.as_bytes()));

/// All of the result that does not name the file.
fn outcome(path: &Path, out: &str, source: &[u8]) -> Vec<Vec<String>> {
    let project = Project::new(&[]);
    project.write(path, source);
    let mut command = project.chaski(&format!("gen --format json --steps {STEPS}"));
    let result = Ran::of(command.arg(path).args(["-o", out])).json();
    assert_all_covered(&result);
    if path.to_str().is_some() {
        project.assert_suites_pass(&result);
    }
    let report = Ran::of(project.chaski("report -o").arg(out)).success();
    assert_contains(&report, "7 |     return total / parts;");
    let objectives = ["function", "line", "column", "text", "tests"].map(|it| ("objectives", it));
    let faults = ["kind", "line", "certain", "test"].map(|it| ("faults", it));
    objectives.iter().chain(&faults).map(|(list, field)| column(&result, list, field)).collect()
}

fn assert_same_source(source: &[u8]) {
    assert_eq!(outcome(Path::new("share.c"), "out", source), *CLEAN);
}

fn assert_same_at(path: impl AsRef<Path>, out: &str) {
    assert_eq!(outcome(path.as_ref(), out, SOURCE.as_bytes()), *CLEAN);
}

fn crlf() {
    assert_same_source(SOURCE.replace('\n', "\r\n").as_bytes());
}

fn a_byte_order_mark() {
    assert_same_source(format!("\u{feff}{SOURCE}").as_bytes());
}

fn latin_1() {
    let bytes: Vec<_> = SOURCE.bytes().map(|byte| if byte == b'@' { 0xe9 } else { byte }).collect();
    assert_same_source(&bytes);
}

fn spaces_and_quotes_in_paths() {
    assert_same_at("my code/it's here.c", "the \"out\" folder");
    assert_same_at("a \"b\"/share.c", "it's out");
}

fn marks_of_the_shell_and_of_c_in_paths() {
    assert_same_at("$HOME;%s*/caf\u{e9}.c", "file:out?#");
}

fn a_path_that_is_not_utf_8() {
    assert_same_at(OsStr::from_bytes(b"caf\xe9/share.c"), "out");
}
