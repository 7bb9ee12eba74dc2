//! The user's labels: what is refused, and that the rest means what C says wherever that is defined.

use std::fs;

use chaski_model::unit::Unit;

use crate::{native, source, toolchain};

pub fn analysed(text: &[u8], criteria: &str) -> Result<Unit, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a b.c"), text).unwrap();
    let source = source(folder.path(), "a b.c", "");
    let analysed = chaski_front::analyse(&toolchain(), &source, &criteria.parse().unwrap());
    analysed.map(|it| it.unit).map_err(|error| error.to_string())
}

#[test]
fn each_mistake_is_told_with_its_line() {
    let mistakes = [
        ("/* chaski label: n = 1 */", "`n = 1` assigns, and a predicate must have no effect"),
        ("/* chaski label: (n += 1) > 0 */", "assigns"),
        ("/* chaski label: NEXT > 0 */", "`NEXT > 0` has `++` or `--`"),
        ("pc_label(g(n), 1);", "calls `g`"),
        ("/* chaski label: ({ n; }) */", "which a predicate cannot"),
        ("/* chaski label: port */", "reads `port`, which is volatile"),
        ("/* chaski label: p[0] */", "`p[0]`, which may be out of bounds"),
        ("/* chaski label: *(p + 1) */", "`p + 1`, which may be out of bounds"),
        ("int late; if (n) late = 1; /* chaski label: late */", "`late`, which may have no value"),
        ("/* chaski label: m > 0 */", "does not compile: use of undeclared identifier 'm'"),
        ("/* chaski label: n > (0 */", "not balanced"),
        ("/* chaski label \"a\": */", "the predicate is missing"),
        ("// chaski label n > 0", "a label is written"),
        ("n = n + /* chaski label: n */ 1;", "where no statement can stand"),
        ("if (n) n++; /* chaski label: n */ else n--;", "where no statement can stand"),
        ("for (n = 0; /* chaski label: n */;) break;", "where no statement can stand"),
        ("n = ({ n; /* chaski label: n */ });", "where no statement can stand"),
        ("struct { int a; /* chaski label: n */ } s;", "where no statement can stand"),
        ("} /* chaski label: 1 */ int h(int n) {", "outside any function"),
        ("#undef NEXT // chaski label: n", "on the line of a directive"),
    ];
    for (line, words) in mistakes {
        let text = format!(
            "#define NEXT n++\nint g(int); volatile int port;\nint f(int n, int *p) {{\n\
             /* chaski label: n */ n--;\n{line}\n/* chaski label: p */ return n; }}"
        );
        let error = analysed(text.as_bytes(), "custom").err().unwrap_or_default();
        assert!(error.starts_with("a b.c:5:") && error.contains(words), "{line}: {error}");
    }
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    let clean = "#if 0\nit's /* chaski label: no */\n#endif\nint f(int n) { // caf\u{e9}\n\
        // chaski label \"one\": n == 1\n/* chaski label: n >\n 2 */\n\
        return n + *\"/* chaski label: no */\"; }\n";
    let seen = |text: &[u8]| {
        let objectives = analysed(text, "custom").unwrap().objectives;
        Vec::from_iter(objectives.into_iter().map(|it| (it.text, it.id, it.location)))
    };
    let expected = seen(clean.as_bytes());
    let texts = Vec::from_iter(expected.iter().map(|it| (&*it.0, it.2.line)));
    assert_eq!(texts, [("n == 1 holds at label \"one\"", 5), ("n > 2 holds", 6)]);
    assert_eq!(seen(format!("\u{feff}{}", clean.replace('\n', "\r\n")).as_bytes()), expected);
    assert_eq!(seen(clean.replace('\n', "\r").as_bytes()), expected);
    assert_eq!(seen(clean.replace("chaski ", "chaski\u{a0}").as_bytes()), expected);
    assert_eq!(seen(&Vec::from_iter(clean.chars().map(|it| it as u8))), expected);
}

/// The run has the sanitizer's traps, so an operation that is not guarded would end it.
#[test]
fn arithmetic_holds_exactly_where_it_is_defined() {
    type Exact = fn(i32, i32) -> Option<i32>;
    let operations: [(&str, Exact); 10] = [
        ("a + b", i32::checked_add),
        ("a - b", i32::checked_sub),
        ("a * b", i32::checked_mul),
        ("a / b", i32::checked_div),
        ("a % b", i32::checked_rem),
        ("-a", |a, _| a.checked_neg()),
        ("a >> b", |a, b| a.checked_shr(b as u32)),
        ("a << b", |a, b| {
            i32::try_from(u64::try_from(a).ok()? << u32::try_from(b).ok().filter(|b| *b < 32)?).ok()
        }),
        ("(int)((unsigned)a / b)", |a, b| (a as u32).checked_div(b as u32).map(|it| it as i32)),
        ("(int)((double)a + b)", i32::checked_add),
    ];
    let values = [i32::MIN, -1, 0, 1, 31, 32, i32::MAX];
    let (mut program, mut calls, mut expected) = (String::new(), String::new(), Vec::new());
    for (number, (a, b)) in values.iter().flat_map(|a| values.map(|b| (*a, b))).enumerate() {
        program += &format!("void f{number}(int a, int b) {{\n");
        for (text, exact) in operations {
            program += &match exact(a, b) {
                Some(value) => format!("// chaski label: ({text}) == {value}\n"),
                None => format!("// chaski label: ({text}) | 1\n"),
            };
            expected.push(exact(a, b).is_some());
        }
        program += "}\n";
        calls += &format!("f{number}({a}, {b});");
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("a.c"),
        format!("{program}int main(void) {{ {calls} return 0; }}"),
    )
    .unwrap();
    let outcomes = native::outcomes(&source(folder.path(), "a.c", ""), "custom");
    assert_eq!(outcomes.len(), expected.len());
    for ((objective, is_met), is_defined) in outcomes.iter().zip(expected) {
        assert_eq!(*is_met, is_defined, "{}: {}", objective.id, objective.text);
    }
}
