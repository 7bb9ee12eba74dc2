//! Checks each file in `criteria` against its own comments:
//!
//! - `// criteria: LIST` gives the criteria.
//! - `//+ TEXT` is an objective of the last line of code that a run of `main` meets, and `//- TEXT`
//!   one that it does not. All objectives are listed, but for those of `main`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{native, source};

const EVERY_CRITERION: &str = "function,call,statement,branch,decision,condition,mcc,mcdc,\
    mcdc-unique,boundary,loop,wm,idc,def-use,custom";

fn files(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/syntax").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "c"));
    let files: Vec<_> = paths.map(|it| (it.clone(), fs::read_to_string(it).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

fn setting<'a>(text: &'a str, key: &str) -> &'a str {
    text.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default()
}

fn outcomes(path: &Path, text: &str, criteria: &str) -> Vec<(u32, String)> {
    let source = source(path.parent().unwrap(), path, setting(text, "// flags:"));
    let mut all = native::outcomes(&source, criteria);
    all.retain(|(objective, _)| !objective.id.starts_with("main:"));
    all.sort_by_key(|(objective, _)| objective.location.line);
    let shown = all.into_iter().map(|(objective, is_met)| {
        (
            objective.location.line,
            format!("//{} {}", if is_met { '+' } else { '-' }, objective.text),
        )
    });
    shown.collect()
}

#[test]
fn each_case_agrees_with_its_comments() {
    let mut problems = String::new();
    for (path, text) in files("criteria") {
        let (mut expected, mut code) = (Vec::new(), 0);
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            match line.starts_with("//+") || line.starts_with("//-") {
                true => expected.push((code, line.to_owned())),
                false => code = number,
            }
        }
        let found = outcomes(&path, &text, setting(&text, "// criteria:"));
        if found != expected {
            problems.extend(
                found.iter().map(|(line, it)| format!("{}:{line}: {it}\n", path.display())),
            );
        }
    }
    assert!(problems.is_empty(), "found instead:\n{problems}");
}

#[test]
fn all_criteria_together_change_neither_behaviour_nor_each_other() {
    for (path, text) in [files("cases"), files("criteria")].concat() {
        let together = outcomes(&path, &text, EVERY_CRITERION);
        let own = Some(setting(&text, "// criteria:")).filter(|it| !it.is_empty());
        for alone in outcomes(&path, &text, own.unwrap_or("branch")) {
            assert!(together.contains(&alone), "{}: {alone:?}", path.display());
        }
    }
}
