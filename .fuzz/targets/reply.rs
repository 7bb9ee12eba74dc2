//! No reply of a solver makes its reader panic, and none counts as `unsat` without starting so.
#![no_main]

#[path = "../../crates/solve/src/smt/reply.rs"]
mod reply;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let counted = [reply::verdict(text), reply::verdict_of_cvc5(text)].map(|it| Some(it?.0));
    if counted
        .into_iter()
        .chain([reply::bare_verdict(text)])
        .any(|it| it == Some(reply::Verdict::Unsat))
    {
        let start = text.trim_start_matches(|it: char| it.is_whitespace() || "()".contains(it));
        assert!(start.starts_with("unsat"));
    }
    let names = ["a", "b"].map(String::from);
    assert!(reply::values(text, &names).is_none_or(|values| values.len() == names.len()));
    drop(reply::version(text));
});
