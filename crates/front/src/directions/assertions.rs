//! Ends a run where the condition of an assertion macro is false, whatever the macro does then.
//!
//! Preprocessing leaves no trace of a macro, least of all of one that another macro uses. So the
//! file is preprocessed once more, with marks around the condition in the macro's definition. Apart
//! from the marks both texts have the same tokens, which tells where the conditions are.

use std::collections::{BTreeMap, BTreeSet};

use chaski_ir::{Module, Origin};
use chaski_model::objective::LabelId;
use chaski_model::proof::Precondition;

use rustc_hash::FxHashMap;

use super::failing::implied_truth;
use super::{Assertion, Direction, Effect, NameKind, lines, macro_lines, preprocess_again};
use crate::criteria::Probe;
use crate::preprocessed::Preprocessed;
use crate::reading::{self, Reading};
use crate::rewrite::Rewrite;
use crate::syntax::{Body, Kind, NodeId, Span};
use crate::unit::project_declarations;
use crate::{Error, Source, Toolchain, clang, tokens};

const FAULT: &str = "__chaski_assertion_failed";
const REJECT: &str = "__chaski_reject";
/// Keeps the name of a macro, which follows the opening mark, from being expanded.
const NAME_PREFIX: &str = "__chaski_of_";
const END: &str = "__chaski_end";

/// The conditions of a text's assertions.
#[derive(Default)]
pub struct Marks {
    /// The macros that the file defines, and what is wrong with those that cannot be marked.
    macros: FxHashMap<String, Result<(), String>>,
    /// The function to call if the condition in that place is false.
    conditions: FxHashMap<Span, &'static str>,
    /// The conditions that are preconditions, each with the name of its macro.
    rejecting: FxHashMap<Span, String>,
    /// The labels that fire only when one of those is false, each with that precondition.
    pub ruled_out: BTreeMap<LabelId, String>,
    /// The names in the bodies seen so far: those used on the way to a fault, and the others.
    after_failure: BTreeSet<Vec<u8>>,
    elsewhere: BTreeSet<Vec<u8>>,
}

impl Marks {
    pub const DECLARATIONS: &str =
        "void __chaski_reject(void); void __chaski_assertion_failed(void);\n";

    pub fn find(
        toolchain: &Toolchain,
        source: &Source,
        text: &Preprocessed,
        directions: &[Direction],
    ) -> Result<Self, Error> {
        let assertions: Vec<_> =
            assertions(directions).filter(|it| text.macros.is_defined(&it.name)).collect();
        let mut marks = Self::default();
        if assertions.is_empty() {
            return Ok(marks);
        }
        let mut unexpanded = source.clone();
        unexpanded.flags.push("-fdirectives-only".into());
        let (whole, unexpanded) =
            (clang::preprocess(toolchain, source)?, clang::preprocess(toolchain, &unexpanded)?);
        // That flag also leaves out the macros of the compiler and of the command line.
        let is_early = |line: &&[u8]| !line.ends_with(b"\"<built-in>\" 2\n");
        let predefined = lines(&whole).take_while(is_early);
        // It does repeat each `-U`, which must not undo a later `-D`.
        let heading =
            lines(&unexpanded).take_while(is_early).filter(|it| !it.starts_with(b"#undef "));
        let own = heading.chain(lines(&unexpanded).skip_while(is_early));
        let mut marked = Vec::new();
        for line in macro_lines(predefined).chain(own) {
            let name = line.strip_prefix(b"#define ").and_then(|it| tokens::tokens(it).next());
            match assertions.iter().find(|it| name == Some(it.name.as_bytes())) {
                None => marked.extend(line),
                Some(assertion) => {
                    let definition = mark(line, assertion);
                    marked.extend(definition.as_deref().unwrap_or(line));
                    marks.macros.insert(assertion.name.clone(), definition.map(drop));
                }
            }
        }
        let marked = preprocess_again(toolchain, source, &marked)?;
        marks.locate(&marked, &text.text).ok_or_else(|| Error::Unsupported {
            path: source.path.clone(),
            problem: "the conditions of its assertion macros cannot be traced".to_owned(),
        })?;
        Ok(marks)
    }

    /// Notes the spans of `plain` that `marked` has marks around. None if the texts differ in more.
    fn locate(&mut self, marked: &[u8], plain: &[u8]) -> Option<()> {
        let (mut spans, mut marked) = (tokens::spans(plain).peekable(), tokens::tokens(marked));
        let (mut open, mut end) = (Vec::new(), 0);
        while let Some(token) = marked.next() {
            if let Some(ending) = [FAULT, REJECT].into_iter().find(|it| it.as_bytes() == token) {
                let name = marked.next()?.strip_prefix(NAME_PREFIX.as_bytes())?;
                open.push((spans.peek()?.start, ending, name));
            } else if token == END.as_bytes() {
                // Where one assertion macro is made of another, the one that the code names decides.
                let (start, ending, name) = open.pop()?;
                self.conditions.entry(start..end).or_insert_with(|| {
                    let name = String::from_utf8_lossy(name).into_owned();
                    self.rejecting.extend((ending == REJECT).then_some((start..end, name)));
                    ending
                });
            } else {
                end = spans.next()?.end;
            }
        }
        spans.next().is_none().then_some(())
    }

    /// Whether the file defines the macro, with the argument that is said to be its condition.
    pub fn fit(&self, Assertion { name, .. }: &Assertion) -> Result<(), Effect> {
        let fit = self.macros.get(name).ok_or_else(|| Effect::absent(NameKind::Macro, name))?;
        fit.clone().map_err(Effect::Misfit)
    }

    pub fn preconditions(&self) -> impl Iterator<Item = Precondition> {
        let texts = BTreeSet::from_iter(self.rejecting.values().map(|name| holds(name)));
        texts.into_iter().map(|text| Precondition { function: None, text })
    }

    /// Adds to [`Self::ruled_out`].
    pub fn rule_out(&mut self, body: &Body, text: &[u8], labels: &BTreeMap<Probe, LabelId>) {
        for (id, node) in body.tree.nodes.iter_enumerated() {
            let Some(name) = self.rejecting.get(&node.span) else { continue };
            let (test, is_negated) = outermost_test(body, text, id);
            let fails = |probe| implied_truth(body, text, probe, test) == Some(is_negated);
            let failing = labels.iter().filter(|(probe, _)| fails(probe));
            self.ruled_out.extend(failing.map(|(_, label)| (*label, holds(name))));
        }
    }

    /// In the order of the text, each with the function that is called if it is false.
    pub fn conditions(&self) -> Vec<(&Span, &&'static str)> {
        let mut conditions = Vec::from_iter(&self.conditions);
        conditions.sort_by_key(|(span, _)| (span.start, span.end));
        conditions
    }

    /// This has to come before the probes, so that those of the condition fire first.
    pub fn insert(&mut self, body: &Body, text: &[u8], rewrite: &mut Rewrite) {
        if self.conditions.is_empty() {
            return;
        }
        let tree = &body.tree;
        let mut failure_paths = Vec::new();
        for (id, node) in tree.nodes.iter_enumerated() {
            let Some(&ending) = self.conditions.get(&node.span) else { continue };
            let (test, is_negated) = outermost_test(body, text, id);
            let sign = if is_negated { "" } else { "!" };
            let after = format!(");if({sign}__chaski_held){ending}();__chaski_held;}})");
            rewrite.wrap(tree[test].span.clone(), "({__auto_type __chaski_held=(0,", after);
            let choice = tree[test].parent.filter(|_| ending == FAULT && tree.is_tested(test));
            failure_paths.extend(choice.map(|it| tree[test].span.end..tree[it].span.end));
        }
        for node in
            tree.nodes.iter().filter(|it| it.kind == Kind::Operand && it.children.is_empty())
        {
            let is_after = failure_paths.iter().any(|path| path.contains(&node.span.start));
            let names = if is_after { &mut self.after_failure } else { &mut self.elsewhere };
            names.insert(text[node.span.clone()].to_vec());
        }
    }

    /// Whether the code uses this name only once an assertion that is a fault has failed.
    pub fn is_handler(&self, name: &str) -> bool {
        self.after_failure.contains(name.as_bytes()) && !self.elsewhere.contains(name.as_bytes())
    }
}

fn holds(name: &str) -> String {
    format!("the condition of each `{name}` holds")
}

fn assertions(directions: &[Direction]) -> impl Iterator<Item = &Assertion> {
    directions.iter().filter_map(|direction| match direction {
        Direction::Assertion(assertion) => Some(assertion),
        _ => None,
    })
}

/// As [`crate::compile_linked`], but a failed assertion ends the run as it does in a unit.
pub fn compile_linked_directed(
    toolchain: &Toolchain,
    source: &Source,
    directions: &[Direction],
) -> Result<Module, Error> {
    clang::lower(&linked_ir(toolchain, source, directions)?, Origin::Linked, &source.path)
}

/// The same as LLVM IR.
pub fn linked_ir(
    toolchain: &Toolchain,
    source: &Source,
    directions: &[Direction],
) -> Result<Vec<u8>, Error> {
    let path = source.locate()?;
    if assertions(directions).next().is_none() {
        return clang::compile_file(toolchain, source);
    }
    reading::on_deep_stack(|| {
        let Reading { text, parsed } = Reading::new(toolchain, source, &path)?;
        let (mut marks, mut rewrite) =
            (Marks::find(toolchain, source, &text, directions)?, Rewrite::new(&text));
        for cursor in if text.is_cxx() { project_declarations(&parsed) } else { parsed.top_level() }
        {
            if cursor.is_function() && cursor.is_definition() {
                marks.insert(&Body::read(&text, cursor, None), &text.text, &mut rewrite);
            }
        }
        let text = rewrite.apply(&text.text, Marks::DECLARATIONS);
        let ir = clang::compile_text(toolchain, source, &text)?;
        ir.map_err(|problem| clang::blame(toolchain, source, problem))
    })
}

/// For running a whole program, in which the caller that breaks a precondition is code too.
pub fn make_preconditions_faults(module: &mut Module) {
    if let Some(reject) = module.function_named(REJECT) {
        module.functions[reject].name = FAULT.to_owned();
    }
}

/// The `#define` line with marks around each plain use of the parameter that is the condition.
fn mark(line: &[u8], assertion: &Assertion) -> Result<Vec<u8>, String> {
    let Assertion { name, argument, is_fault } = assertion;
    let lacking = || format!("the macro `{name}` has no argument number {}", argument + 1);
    let start = "#define ".len() + name.len();
    let list = line[start..].strip_prefix(b"(").and_then(|it| it.split(|it| *it == b')').next());
    let list = list.ok_or_else(lacking)?;
    let parameter = match list.split(|byte| *byte == b',').nth(*argument).map(<[u8]>::trim_ascii) {
        None | Some([]) => return Err(lacking()),
        Some(b"...") => b"__VA_ARGS__",
        Some(parameter) => parameter.strip_suffix(b"...").unwrap_or(parameter),
    };
    let (mut marked, mut copied) = (Vec::new(), 0);
    for span in tokens::spans(line).filter(|span| span.start > start + list.len()) {
        let is_pasted = line[..span.start].trim_ascii_end().ends_with(b"#")
            || line[span.end..].trim_ascii_start().starts_with(b"##");
        if line[span.clone()] == *parameter && !is_pasted {
            let opening = if *is_fault { FAULT } else { REJECT };
            let opening = format!("{opening} {NAME_PREFIX}{name}");
            let parts = [&line[copied..span.start], opening.as_bytes(), parameter, END.as_bytes()];
            marked.extend(parts.join(&b' '));
            copied = span.end;
        }
    }
    marked.extend(&line[copied..]);
    Ok(marked)
}

/// Climbs from a condition through what only restates it. Tells whether that has negated it.
fn outermost_test(body: &Body, text: &[u8], condition: NodeId) -> (NodeId, bool) {
    let (mut test, mut is_negated) = (condition, false);
    while let Some((parent, negates)) = restatement(body, text, test) {
        (test, is_negated) = (parent, is_negated != negates);
    }
    (test, is_negated)
}

/// The parent of `node` if it has the same truth or the opposite, and whether it is the opposite.
pub(super) fn restatement(body: &Body, text: &[u8], node: NodeId) -> Option<(NodeId, bool)> {
    let tree = &body.tree;
    let parent = tree[node].parent?;
    let words = |span: Span| tokens::tokens(&text[span]);
    let is_zero = |node: NodeId| {
        let core = words(tree[node].span.clone()).filter(|word| *word != b")");
        let is_literal = tree.subtree(node).iter().filter(|it| it.children.is_empty()).count() == 1;
        is_literal && core.last().is_some_and(|word| matches!(word, b"0" | b"0u" | b"0U"))
    };
    let negates = match (tree[parent].kind, &tree[parent].children[..]) {
        (Kind::Parentheses, _) => false,
        (Kind::Not, _) => true,
        (Kind::Operand, &[callee, first, _]) if first == node => {
            words(tree[callee].span.clone()).eq([b"__builtin_expect"]).then_some(false)?
        }
        (Kind::Other, &[left, right]) if is_zero(if left == node { right } else { left }) => {
            match text[tree[left].span.end..tree[right].span.start].trim_ascii() {
                b"==" => true,
                b"!=" => false,
                _ => return None,
            }
        }
        _ => return None,
    };
    Some((parent, negates))
}
