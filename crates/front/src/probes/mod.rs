//! Names probes, and writes them in C.
//!
//! What a probe has to remember goes into an automatic variable of the function, so recursion and
//! threads are safe, and no new scope cuts short the life of a compound literal.

mod decisions;
mod definitions;
mod implicit;
mod loops;
mod operations;
mod route;

use std::collections::BTreeMap;

use chaski_model::IndexVec;
use chaski_model::objective::LabelId;
pub use route::SharedCount;
use rustc_hash::FxHashMap;

use crate::criteria::{Event, Probe};
use crate::preprocessed::Preprocessed;
use crate::rewrite::Rewrite;
use crate::syntax::{Decision, Kind, NodeId, Span, Tree};
use crate::tokens;

pub const DECLARATIONS: &str = "void __chaski_hit(unsigned); void __chaski_label(unsigned, int);\n";

/// Names the probes of a unit so that they are found again in any text that includes it. Columns
/// are lost in preprocessing and functions may be renamed, so a node goes by its line, the kind of
/// its parent, and how many such nodes came before it.
#[derive(Default)]
pub struct Keys {
    counts: FxHashMap<Slot, u32>,
    of_function: IndexVec<NodeId, (Slot, u32)>,
}

type Slot = (u32, Option<Kind>);

impl Keys {
    /// Moves on to the next function of the unit.
    pub fn enter(&mut self, tree: &Tree, text: &Preprocessed) {
        let numbered = tree.nodes.iter().map(|node| {
            let slot = (text.line_number(node.span.start), node.parent.map(|id| tree[id].kind));
            let count = self.counts.entry(slot).or_default();
            *count += 1;
            (slot, *count)
        });
        self.of_function = numbered.collect();
    }

    pub fn of(&self, probe: &Probe) -> String {
        let name = |node: NodeId| {
            let ((line, parent), ordinal) = self.of_function[node];
            format!("{line}:{:?}:{ordinal}", parent.unwrap_or(Kind::Other))
        };
        let event = match &probe.event {
            Event::Values(vector) => {
                vector.iter().map(|(node, value)| format!("{}={value};", name(*node))).collect()
            }
            Event::Unmasked(node, value) => format!("Unmasked:{}={value}", name(*node)),
            Event::OperandsDiffer(node) => format!("OperandsDiffer:{}", name(*node)),
            Event::DefinedBy(Some(node)) => format!("DefinedBy:{}", name(*node)),
            Event::Holds { tag, .. } => format!("Holds:{tag}"),
            Event::Written { ordinal, .. } => format!("Written:{ordinal}"),
            event => format!("{event:?}"),
        };
        format!("{}:{event}", name(probe.node))
    }
}

/// What is to be written into a function.
#[derive(Default)]
struct Plan {
    is_cxx: bool,
    declarations: String,
    nodes: BTreeMap<NodeId, Additions>,
}

/// What is to be written at a node, the outermost first. The lists hold C expressions.
#[derive(Default)]
struct Additions {
    /// To run before a statement.
    ahead: Vec<String>,
    /// To go around a statement, which reaches as far as this span.
    enclosure: Option<(Span, String, String)>,
    /// The variable that takes the value of an operand.
    kept_in: Option<String>,
    /// To run before an expression.
    before: Vec<String>,
    /// To run when a test is false, and when it is true.
    after: [Vec<String>; 2],
    around: Option<(String, String)>,
}

impl Plan {
    fn declare(&mut self, ty: &str, name: &str) {
        // A `constexpr` function may leave none without a value.
        let value = if self.is_cxx && !name.contains('=') { "=0" } else { "" };
        self.declarations += &format!("{ty} {name}{value};");
    }

    fn at(&mut self, node: NodeId) -> &mut Additions {
        self.nodes.entry(node).or_default()
    }

    fn after(&mut self, test: NodeId, outcome: bool) -> &mut Vec<String> {
        &mut self.at(test).after[usize::from(outcome)]
    }
}

pub fn insert(labels: &BTreeMap<Probe, LabelId>, tree: &Tree, text: &[u8], rewrite: &mut Rewrite) {
    let (mut plan, mut entry) = (Plan { is_cxx: rewrite.is_cxx, ..Plan::default() }, String::new());
    let mut remembering: BTreeMap<NodeId, Vec<_>> = BTreeMap::new();
    let (mut uses, mut written, mut arrivals) = (Vec::new(), Vec::new(), Vec::new());
    for (&Probe { node, ref event }, &label) in labels {
        let hit = hit(label);
        match event {
            Event::Entered if node != Tree::BODY => {
                rewrite.wrap(tree[node].span.clone(), format!("{{{hit};"), "}")
            }
            Event::Entered => entry += &(hit + ";"),
            Event::Holds { predicate, .. } => entry += &(label_if(label, predicate) + ";"),
            Event::Written { at, .. } => written.push((&tree.labels[*at], label)),
            Event::DefinedBy(definition) => uses.push((node, *definition, label)),
            Event::Reached => plan.at(node).ahead.push(hit),
            Event::Arrived => arrivals.push((node, label)),
            Event::Called => plan.at(node).before.push(hit),
            Event::True | Event::False => plan.after(node, *event == Event::True).push(hit),
            Event::Dispatched => wrap_switch_label(tree, node, label, text, rewrite),
            Event::Unmatched => {
                let body = tree[node].children.last().map_or(node, |body| *body);
                rewrite.wrap(tree[body].span.clone(), format!("if(0){{default:{hit};}}else "), "");
            }
            _ => remembering.entry(node).or_default().push((event, label)),
        }
    }
    for (&node, labels) in &remembering {
        if let Some(operation) = tree.operation(node) {
            operations::plan(&operation, labels, &mut plan);
        } else if tree[node].kind == Kind::Loop {
            loops::plan(node, labels, tree, &mut plan);
        }
    }
    if !remembering.is_empty() {
        for decision in Decision::all(tree) {
            if let Some(labels) = remembering.get(&decision.node) {
                decisions::plan(&decision, labels, tree, text, &mut plan);
            }
        }
    }
    let asked_of_uses = route::plan(&arrivals, tree, &mut plan);
    definitions::plan(&uses, &asked_of_uses, tree, text, &mut plan);
    implicit::plan(tree, text, &mut plan);
    implicit::declare_in_initialisers(
        remembering.keys().copied(),
        tree,
        &plan.declarations,
        rewrite,
    );
    let start = plan.declarations + &entry;
    if !start.is_empty() {
        // A block of its own, since `__label__` and some pragmas must come first in theirs.
        rewrite.wrap(tree[Tree::BODY].span.clone(), format!("{{{start}"), "}");
    }
    for (user, label) in written {
        user.place.insert(&label_if(label, &user.code), rewrite);
    }
    plan.nodes.into_iter().for_each(|(node, additions)| write(tree, node, additions, rewrite));
}

fn hit(label: LabelId) -> String {
    format!("__chaski_hit({})", label.raw())
}

fn label_if(label: LabelId, predicate: &str) -> String {
    format!("__chaski_label({},{predicate})", label.raw())
}

fn write(tree: &Tree, node: NodeId, additions: Additions, rewrite: &mut Rewrite) {
    let Additions { ahead, enclosure, kept_in, before, after, around } = additions;
    let span = &tree[node].span;
    if !ahead.is_empty() {
        let ahead = ahead.join(",");
        // Outside a block, the probes and their statement have to remain one statement.
        let text = match tree.is_in_block(node) {
            true => format!("{ahead};"),
            false => format!("if({ahead},0){{}}else "),
        };
        rewrite.prefix(span.start, text);
    }
    if let Some((span, opening, closing)) = enclosure {
        rewrite.wrap(span, opening, closing);
    }
    if let Some(variable) = kept_in {
        rewrite.wrap(span.clone(), format!("({variable}=("), "))");
    }
    if after.iter().any(|probes| !probes.is_empty()) {
        wrap_test(tree, node, after, rewrite);
    }
    if !before.is_empty() {
        rewrite.wrap(span.clone(), format!("({},", before.join(",")), ")");
    }
    if let Some((opening, closing)) = around {
        rewrite.wrap(span.clone(), opening, closing);
    }
}

fn wrap_test(tree: &Tree, test: NodeId, after: [Vec<String>; 2], rewrite: &mut Rewrite) {
    let [no, yes] = after.map(|probes| String::from_iter(probes.into_iter().map(|it| it + ",")));
    // In C++ clang would find both arms of a `?:` constant, and evaluate both.
    let (opening, choice) = match rewrite.is_cxx {
        true => ("(static_cast<bool>(", format!("&&({yes}true)||({no}false)")),
        false => ("((", format!("?({yes}1):({no}0)")),
    };
    let (span, parent) =
        (tree[test].span.clone(), tree[test].parent.filter(|_| tree.is_tested(test)));
    if let Some(Kind::OrElse { of_pointer }) = parent.map(|parent| tree[parent].kind) {
        // The plus promotes a bit-field, whose type `__auto_type` would not take.
        let (kept, plus) =
            (format!("__chaski_kept_{}", test.raw()), if of_pointer { "" } else { "+" });
        let after = format!(");{kept}{choice};{kept};}})");
        rewrite.wrap(span, format!("({{__auto_type {kept}={plus}("), after);
    } else {
        rewrite.wrap(span, opening, format!("){choice})"));
    }
}

/// Puts the label where only the jump of the `switch` can get to it.
fn wrap_switch_label(
    tree: &Tree,
    node: NodeId,
    label: LabelId,
    text: &[u8],
    rewrite: &mut Rewrite,
) {
    let start = tree[node].span.start;
    let values_end = tree.case_values(node).last().map_or(start, |value| tree[*value].span.end);
    let colon =
        tokens::spans(&text[values_end..]).find(|token| text[values_end + token.start] == b':');
    let span = start..values_end + colon.map_or(0, |colon| colon.end);

    let hit = hit(label);
    if tree.is_in_block(node) {
        rewrite.wrap(span, "if(0){", format!("{hit};}}"));
    } else {
        // Outside a block, the label and its statement have to remain one statement.
        let target = format!("__chaski_case_{}", label.raw());
        rewrite.wrap(span, "if(0){", format!("{hit};goto {target};}}else {target}:"));
    }
}
