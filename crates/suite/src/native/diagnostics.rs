//! Reads what a compiler or linker says about a test file, and finds the tests that it is about.

use crate::print::Listing;

/// Warnings about what a test must do to reach the code, and not about a mistake in it.
const EXPECTED: &str = "format deprecated unused-result nonnull stringop-over sentinel \
    overlength-strings long-long array-bounds attribute-warning user-defined-warnings main \
    address-of-packed-member self-assign self-move";

/// Flags that turn on warnings of other names, each with parts of those names.
const GROUPS: [(&str, &str); 5] = [
    ("-pedantic", "pedantic extension gnu- compat"),
    ("-Wpedantic", "pedantic extension gnu- compat"),
    ("-Wconversion", "conversion shorten"),
    ("-Wwrite-strings", "discard"),
    ("-Weverything", "-W"),
];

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
    /// Whether neither dropping a test nor turning a warning off would help.
    pub fn is_hopeless(&self) -> bool {
        self.is_error && self.test.is_none() && self.option.is_none()
    }

    /// Whether it is a warning that this flag of the user's turns on.
    pub fn is_asked_for(&self, flag: &str) -> bool {
        let flag = flag.trim_end_matches("-errors").replace("error=", "");
        let group = GROUPS.iter().filter(|(name, _)| *name == flag);
        let mut parts = group.flat_map(|(_, parts)| parts.split(' '));
        self.option.as_ref().is_some_and(|option| {
            flag.split('=').next() == Some(option) || parts.any(|part| option.contains(part))
        })
    }

    pub fn is_expected(&self) -> bool {
        let name = self.option.as_ref().and_then(|option| option.strip_prefix("-W"));
        name.is_some_and(|name| EXPECTED.split_whitespace().any(|start| name.starts_with(start)))
    }
}

/// `path` is where the compiler found `listing`.
pub(super) fn read(output: &str, path: &str, listing: &Listing) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for line in output.lines().filter(|line| !line.starts_with("collect2: ")) {
        let number = line.strip_prefix(path).and_then(|rest| rest.split(':').nth(1)?.parse().ok());
        let test = number.and_then(|number| listing.test_at(number));
        let severities = [(": error: ", true), (": fatal error: ", true), (": warning: ", false)];
        let marks = severities
            .iter()
            .filter_map(|(mark, is_error)| Some((line.find(mark)? + mark.len(), *is_error)));
        if let Some(at) = line.find("undefined reference to ") {
            diagnostics.extend(undefined(&line[at..], listing));
        } else if let Some((at, is_error)) = marks.min() {
            let (is_in_file, message) = (number.is_some(), line[at..].to_owned());
            diagnostics.push(Diagnostic {
                is_error,
                is_in_file,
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

/// A linker knows no lines, so a missing symbol is laid at the door of each test that names it.
fn undefined(message: &str, listing: &Listing) -> Vec<Diagnostic> {
    let symbol = message.split(['`', '\'']).nth(1).unwrap_or_default();
    let mut tests: Vec<_> = listing.tests_naming(symbol).map(Some).collect();
    tests.extend(tests.is_empty().then_some(None));
    let blame = |test| Diagnostic {
        is_error: true,
        is_in_file: false,
        test,
        option: None,
        message: message.to_owned(),
    };
    tests.into_iter().map(blame).collect()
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
t.c:(.text+0x5): undefined reference to `g'
collect2: error: ld returned 1 exit status";
        let tests = vec![(10..20, "f(g);".to_owned()), (20..30, "f(g2);".to_owned())];
        let listing = Listing { text: Vec::new(), tests, silenced: Default::default() };
        let read = read(output, "/s/t.c", &listing);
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
