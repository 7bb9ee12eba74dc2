//! Reads what a compiler or linker says about a test file, and finds the tests that it is about.

use std::ops::Range;

/// Warnings about what a test must do to reach the code, and not about a mistake in it.
const EXPECTED: &str = "format deprecated unused-result nonnull stringop-over sentinel \
    overlength-strings long-long array-bounds attribute-warning user-defined-warnings main";

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Diagnostic {
    pub is_error: bool,
    pub is_in_file: bool,
    /// The position of the test that it, or one of its notes, points into.
    pub test: Option<usize>,
    /// Such as `-Wformat`.
    pub option: Option<String>,
    pub message: String,
}

impl Diagnostic {
    pub fn is_expected(&self) -> bool {
        let name = self.option.as_ref().and_then(|option| option.strip_prefix("-W"));
        name.is_some_and(|name| EXPECTED.split_whitespace().any(|start| name.starts_with(start)))
    }
}

/// `lines` and `names` are those of the tests in the file at `path`.
pub(super) fn read(
    output: &str,
    path: &str,
    lines: &[Range<usize>],
    names: &[&str],
) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    let mut linking = None;
    for line in output.lines() {
        let number =
            line.strip_prefix(path).and_then(|rest| rest.split(':').nth(1)?.parse::<usize>().ok());
        let test = number.and_then(|number| lines.iter().position(|span| span.contains(&number)));
        let severities = [(": error: ", true), (": fatal error: ", true), (": warning: ", false)];
        let found = severities
            .iter()
            .filter_map(|(mark, is_error)| Some((line.find(mark)? + mark.len(), *is_error)))
            .min();
        if let Some((_, function)) = line.split_once(": in function `") {
            linking = names.iter().position(|name| Some(*name) == function.strip_suffix("':"));
        } else if let Some(at) = line.find("undefined reference to") {
            let message = line[at..].to_owned();
            diagnostics.push(Diagnostic {
                is_error: true,
                is_in_file: false,
                test: linking,
                option: None,
                message,
            });
        } else if let Some((at, is_error)) = found {
            let message = line[at..].to_owned();
            diagnostics.push(Diagnostic {
                is_error,
                is_in_file: number.is_some(),
                test,
                option: option(line),
                message,
            });
        } else if let Some(last) =
            diagnostics.last_mut().filter(|last| last.is_in_file && line.contains(": note: "))
        {
            last.test = last.test.or(test);
        }
    }
    diagnostics
}

/// From `[-Wformat=]`, `[-Werror=format]` or `[-Werror,-Wformat]`.
fn option(line: &str) -> Option<String> {
    let (_, tag) = line.strip_suffix(']')?.rsplit_once(" [-W")?;
    let name = tag.trim_start_matches("error=").trim_start_matches("error,-W");
    Some(format!("-W{}", name.split(['=', ',']).next()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagnostics_lead_to_their_tests() {
        let output = "\
/s/t.c:3:9: warning: bad format [-Wformat=]
/s/t.c:21:5: note: in expansion of macro 'CHECK_INT'
/s/../u.c:12:1: warning: unused [-Werror,-Wunused]
/s/t.c:12:1: note: called from here
/usr/bin/ld: /tmp/x.o: in function `test_a':
t.c:(.text+0x5): undefined reference to `g'";
        let read = read(output, "/s/t.c", &[10..20, 20..30], &["test_a", "test_b"]);
        let gist: Vec<_> = read.iter().map(|d| (d.is_error, d.test, d.option.as_deref())).collect();
        assert_eq!(
            gist,
            [
                (false, Some(1), Some("-Wformat")),
                (false, None, Some("-Wunused")),
                (true, Some(0), None)
            ]
        );
    }
}
