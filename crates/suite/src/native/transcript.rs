//! Reads what the frameworks and the bare runner print, as the outcomes of the plain runner.

use super::outcome::Outcomes;

/// How the plain runner says that a test's process ended badly.
const ENDINGS: [&str; 4] =
    ["ran out of time", "killed by signal", "exited with status", "cannot fork"];

/// `FILE:LINE:TEST:PASS`, or `FILE:LINE:TEST:FAIL: why`, in which line ends are escaped.
pub(super) fn of_unity(output: &str) -> Outcomes {
    let outcome = |line: &str| {
        let (head, why) = match line.split_once(":FAIL") {
            Some((head, why)) => (head, Some(why.trim_start_matches([':', ' ']))),
            None => (line.strip_suffix(":PASS")?, None),
        };
        let (place, name) = head.rsplit_once(':')?;
        let is_ending = |why: &str| ENDINGS.iter().any(|ending| why.starts_with(ending));
        let unescaped =
            |why: &str| if is_ending(why) { why.replace("\\n", "\n") } else { why.to_owned() };
        Some((name.to_owned(), why.map(|why| failure(place, &unescaped(why)))))
    };
    output.lines().filter_map(outcome).collect()
}

/// cmocka and GoogleTest print why a test fails between its start and its verdict.
pub(super) fn of_brackets(output: &str) -> Outcomes {
    let (mut outcomes, mut place, mut why) = (Outcomes::new(), "", Vec::new());
    for line in output.lines() {
        let name = |rest: &str| {
            let full = rest.split(' ').next().unwrap_or_default();
            full.rsplit('.').next().unwrap_or_default().to_owned()
        };
        if let Some(rest) = line.strip_prefix("[       OK ] ") {
            outcomes.insert(name(rest), None);
        } else if let Some(rest) = line.strip_prefix("[  FAILED  ] ") {
            // The summary names it again.
            outcomes.entry(name(rest)).or_insert_with(|| Some(failure(place, &why.join("\n"))));
            why.clear();
        } else if line.starts_with("[ RUN      ] ") {
            why.clear();
        } else if let Some(head) =
            line.strip_suffix(": Failure").or(line.strip_suffix(": error: Failure!"))
        {
            place = head.trim_start_matches("[   LINE   ] --- ");
        } else if line != "Failed" {
            why.push(line.trim_start_matches("[  ERROR   ] --- "));
        }
    }
    outcomes
}

fn failure(place: &str, why: &str) -> String {
    match ENDINGS.iter().any(|ending| why.starts_with(ending)) {
        true => why.to_owned(),
        false => format!("\n{place}: {}", reworded(why.trim_end())),
    }
}

/// A framework's comparison in the words of the plain checks, and anything else on one line.
fn reworded(why: &str) -> String {
    let lines = Vec::from_iter(why.lines().map(str::trim));
    let number = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let subject = lines.first().and_then(|line| line.strip_prefix("actual is "));
    let values = Vec::from_iter(lines.iter().filter_map(|line| line.strip_prefix("Which is: ")));
    if let (Some(subject), [actual, expected]) = (subject, &values[..]) {
        format!("{subject} is {actual}, expected {expected}")
    } else if let Some(subject) = subject.filter(|_| lines.contains(&"Actual: false")) {
        format!("{subject} is false, expected true")
    } else if let (Some(subject), [_, rest]) = (subject, &lines[..]) {
        rest.replacen("actual", subject, 1)
    } else if let Some((expected, actual)) =
        why.strip_prefix("Expected ").and_then(|it| it.split_once(" Was "))
    {
        format!("the value is {actual}, expected {expected}")
    } else if let Some((actual, expected)) = lines.last().and_then(|line| line.split_once(" != ")) {
        match number(actual).zip(number(expected)) {
            Some((actual, expected)) => format!(
                "the value is {}, expected {}",
                actual.cast_signed(),
                expected.cast_signed()
            ),
            None => format!("the value is {actual}, expected {expected}"),
        }
    } else {
        lines.join(" ")
    }
}

/// What the bare runner printed. The code under test may print too, and leave a line unended.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Bare {
    /// For each test that has ended, in order: why it failed, if it did, and its probes' bits.
    pub ended: Vec<(Option<String>, Vec<u8>)>,
    /// The next test had begun.
    pub is_within_test: bool,
    pub has_summary: bool,
}

impl Bare {
    pub fn read(output: &str, names: &[&str]) -> Self {
        let mut run = Self::default();
        for line in output.lines().map(str::trim_end) {
            let next = names.get(run.ended.len());
            let says = |verdict: &str| {
                next.and_then(|it| line.strip_suffix(it)).is_some_and(|it| it.ends_with(verdict))
            };
            if !run.is_within_test && says("run  ") {
                run.is_within_test = true;
            } else if run.is_within_test {
                let has_failed = says("FAIL ");
                if has_failed || says("ok   ") {
                    run.ended.push((has_failed.then(String::new), Vec::new()));
                    run.is_within_test = false;
                }
            } else if next.is_none() && is_summary(line, names.len()) {
                run.has_summary = true;
            } else if let Some((failure, bits)) = run.ended.last_mut() {
                match (line.strip_prefix("probes "), failure) {
                    (Some(digits), _) => *bits = bytes(digits).unwrap_or_default(),
                    (None, Some(why)) if why.is_empty() => {
                        *why = format!("\n{}", line.trim_start())
                    }
                    (None, Some(why)) => *why += &format!("\\n{line}"),
                    (None, None) => {}
                }
            }
        }
        run
    }
}

pub(super) fn is_summary(line: &str, total: usize) -> bool {
    line.trim_end().ends_with(&format!(" of {total} passed"))
}

fn bytes(digits: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_run_is_read_through_what_the_code_prints() {
        let output = "boot\r\nrun  a\r\nhellook   a\r\nprobes 01ff\r\nrun  b\nok   a\nFAIL b\n    t.c:3: no\nprobes 0\nrun  c\n";
        let ended = vec![(None, vec![1, 255]), (Some("\nt.c:3: no".to_owned()), vec![])];
        assert_eq!(
            Bare::read(output, &["a", "b", "c"]),
            Bare { ended, is_within_test: true, has_summary: false }
        );
    }
}
