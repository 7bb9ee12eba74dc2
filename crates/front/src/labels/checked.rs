//! Has clang check each predicate in its place.

use clang_sys::CXCursor_CallExpr;

use super::{Place, Site, safe};
use crate::libclang::Parsed;
use crate::preprocessed::Preprocessed;
use crate::rewrite::Rewrite;
use crate::syntax::{Body, Definitions, Origin, walk};
use crate::unit::{Named, measured_functions};
use crate::{Source, Toolchain, tokens};

/// Is called with the number of each site, and its predicate.
const HOLDER: &str = "__chaski_predicate";

/// The number of a site, and what is wrong with its predicate.
type Refusal = (usize, String);

pub(super) fn one_line(predicate: &str) -> Result<String, String> {
    match tokens::one_line(predicate) {
        Ok(line) if line.is_empty() => Err("the predicate is missing".to_owned()),
        Ok(line) => Ok(line),
        Err(problem) => Err(format!("the predicate cannot be read: {problem}")),
    }
}

/// The safe form of each predicate.
pub(super) fn codes(
    toolchain: &Toolchain,
    file: &Source,
    text: &Preprocessed,
    sites: &[(Site, Place)],
) -> Result<Vec<String>, Refusal> {
    if sites.is_empty() {
        return Ok(Vec::new());
    }
    let macros = &text.macros;
    let mut rewrite = Rewrite::new(text);
    for (number, (site, place)) in sites.iter().enumerate() {
        place.insert(&format!("{HOLDER}({number},!!({}))", site.expanded), &mut rewrite);
    }
    let text = rewrite.apply(&text.text, &format!("void {HOLDER}(int, int);\n"));
    let parsed = Parsed::checked(toolchain, &file.directory, &file.preprocessed_flags(), &text)
        .map_err(|(offset, message)| {
            (site_before(&text, offset), format!("does not compile: {message}"))
        })?;
    let mut marked = Preprocessed::new(&text, |_| true);
    marked.macros.clone_from(macros);
    let text = marked;
    let mut codes = vec![Err("is never evaluated".to_owned()); sites.len()];
    for Named { cursor: function, .. } in measured_functions(&parsed, &text) {
        let mut calls = Vec::new();
        walk(function, |cursor| {
            let is_holder = cursor.kind() == CXCursor_CallExpr && cursor.name() == HOLDER;
            calls.extend(is_holder.then(|| cursor.children()));
            !is_holder
        });
        if calls.is_empty() {
            continue;
        }
        let tree = Body::read(&text, function, None).tree;
        let mut uses = Definitions::of(&tree).uses;
        uses.retain(|it| it.origins.contains(&Origin::Nothing));
        for call in calls {
            let [_, number, predicate] = call[..] else { continue };
            let mut names = uses.iter().map(|it| tree[it.node].span.clone());
            let code = match names.find(|name| predicate.span().contains(&name.start)) {
                Some(name) => Err(format!(
                    "reads `{}`, which may have no value yet; initialise it, or move the label",
                    tokens::normalise(&text.text[name])
                )),
                None => safe::code(predicate, &text.text),
            };
            if let Some(slot) = number.integer_value().and_then(|it| codes.get_mut(it as usize)) {
                *slot = code;
            }
        }
    }
    codes.into_iter().enumerate().map(|(at, code)| code.map_err(|problem| (at, problem))).collect()
}

/// The last site that starts before `offset`.
fn site_before(text: &[u8], offset: usize) -> usize {
    let before = String::from_utf8_lossy(text.get(..offset).unwrap_or(text));
    let number = before.rsplit_once(&format!("{HOLDER}(")).and_then(|it| it.1.split(',').next());
    number.and_then(|number| number.parse().ok()).unwrap_or(0)
}
