//! Holds `def-use` against seeded random programs that print where each value came from.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::{native, source, toolchain};

const LABELS: usize = 3;

const HEAD: &str = "int printf(const char *, ...);
static unsigned seed = 1, fuel;
static int flip(void) { seed = seed * 1103515245 + 12345; return fuel && fuel-- && seed >> 16 & 1; }
static int see(int at, char name, int value)
{
    return printf(\"%c = %d reaches its use in see(%d,\\n\", name, value, at);
}
";

struct Writer {
    random: fastrand::Rng,
    count: usize,
    labels: usize,
}

impl Writer {
    /// Each definition gives a value of its own.
    fn definition(&mut self) -> String {
        self.count += 1;
        format!("{} = {}", self.random.char('x'..='y'), self.count)
    }

    fn test(&mut self) -> String {
        match self.random.u8(..5) {
            0 => format!("flip() && ({})", self.definition()),
            1 => format!("!(!flip() || !({}))", self.definition()),
            2 => format!("flip() ? ({}) : 0", self.definition()),
            _ => "flip()".to_owned(),
        }
    }

    fn statement(&mut self, depth: u8, in_loop: bool) -> String {
        let kind = self.random.u8(..if depth == 0 { 6 } else { 14 });
        let mut inner = |in_loop| self.statement(depth.saturating_sub(1), in_loop);
        let [a, b] =
            [(); 2].map(|()| if kind < 6 { String::new() } else { inner(in_loop || kind > 10) });
        let test = self.test();
        match kind {
            0 | 1 => self.definition() + ";",
            4 if in_loop => {
                format!("if ({test}) {};", ["break", "continue"][self.random.usize(..2)])
            }
            5 => format!("if ({test}) goto to{};", self.random.usize(..LABELS)),
            2..=4 => {
                self.count += 1;
                format!(
                    "see({}, '{name}', {name});",
                    self.count,
                    name = self.random.char('x'..='y')
                )
            }
            6 if self.labels < LABELS => {
                self.labels += 1;
                format!("{{ {a} to{}: {b} }}", self.labels - 1)
            }
            6..=8 => format!("{{ {a} {b} }}"),
            9 => format!("if ({test}) {{ {a} }} else {b}"),
            10 => {
                let last = ["default", "case 2"][self.random.usize(..2)];
                format!("switch (flip() + flip()) {{ case 1: {a} if ({test}) break; {last}: {b} }}")
            }
            11 => format!("while ({test}) {{ {a} {b} }}"),
            12 => format!("do {{ {a} {b} }} while ({test});"),
            _ => format!("for (;; {}) {{ {a} if (!flip()) break; {b} }}", self.definition()),
        }
    }
}

#[test]
fn the_pairs_that_are_met_are_those_that_a_run_shows() {
    let mut writer = Writer { random: fastrand::Rng::with_seed(5), count: 2, labels: 0 };
    let (mut program, mut calls) = (HEAD.to_owned(), String::new());
    for number in 0..40 {
        writer.labels = 0;
        let mut body = String::from_iter((0..4).map(|_| writer.statement(3, false) + "\n"));
        body.extend((writer.labels..LABELS).map(|label| format!("to{label}:;")));
        program += &format!("void f{number}(void) {{ int x, y; x = 1; y = 2;\n{body} }}\n");
        calls += &format!("fuel = 60; f{number}();");
    }
    program +=
        &format!("int main(void) {{ for (int i = 0; i < 12; i++) {{ {calls} }} return 0; }}");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), program).unwrap();
    let built = Command::new(toolchain().clang()).args(["-w", "a.c"]).current_dir(&folder).status();
    assert!(built.unwrap().success());
    let printed = Command::new(folder.path().join("a.out")).output().unwrap().stdout;
    let shown = BTreeSet::from_iter(str::from_utf8(&printed).unwrap().lines());

    let outcomes = native::outcomes(&source(folder.path(), "a.c", ""), "def-use");
    let met =
        outcomes.iter().filter(|(objective, is_met)| *is_met && objective.id.starts_with('f'));
    let met = met.filter_map(|(objective, _)| objective.text.split_inclusive(',').next());
    assert_eq!(BTreeSet::from_iter(met), shown);
    assert!(shown.len() > 300, "{}", shown.len());
}
