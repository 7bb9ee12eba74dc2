//! Names probes, and writes them in C.

use std::collections::BTreeMap;

use chaski_model::IndexVec;
use chaski_model::objective::LabelId;
use rustc_hash::FxHashMap;

use crate::criteria::{Event, Probe};
use crate::preprocessed::Preprocessed;
use crate::rewrite::Rewrite;
use crate::syntax::{Kind, NodeId, Tree};
use crate::tokens;

pub const DECLARATIONS: &str = "void __chaski_hit(unsigned);\n";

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

    pub fn of(&self, probe: Probe) -> String {
        let ((line, parent), ordinal) = self.of_function[probe.node];
        format!("{line}:{:?}:{ordinal}:{:?}", parent.unwrap_or(Kind::Other), probe.event)
    }
}

pub fn insert(labels: &BTreeMap<Probe, LabelId>, tree: &Tree, text: &[u8], rewrite: &mut Rewrite) {
    for (&Probe { node, event }, &label) in labels {
        let label_of = |event| labels.get(&Probe { node, event }).copied();
        let hit = hit(Some(label));
        match event {
            // A block of its own, since `__label__` and some pragmas must come first in theirs.
            Event::Entered => rewrite.wrap(tree[node].span.clone(), format!("{{{hit};"), "}"),
            Event::True => wrap_test(tree, node, Some(label), label_of(Event::False), rewrite),
            Event::False if label_of(Event::True).is_some() => {}
            Event::False => wrap_test(tree, node, None, Some(label), rewrite),
            Event::Dispatched => wrap_switch_label(tree, node, label, text, rewrite),
            Event::Unmatched => {
                let body = tree[node].children.last().map_or(node, |body| *body);
                rewrite.wrap(tree[body].span.clone(), format!("if(0){{default:{hit};}}else "), "");
            }
        }
    }
}

fn hit(label: Option<LabelId>) -> String {
    label.map_or("(void)0".to_owned(), |label| format!("__chaski_hit({})", label.raw()))
}

fn wrap_test(
    tree: &Tree,
    test: NodeId,
    if_true: Option<LabelId>,
    if_false: Option<LabelId>,
    rewrite: &mut Rewrite,
) {
    let (yes, no, span) = (hit(if_true), hit(if_false), tree[test].span.clone());
    if let Some(Kind::OrElse { of_pointer }) = tree[test].parent.map(|parent| tree[parent].kind) {
        // The plus promotes a bit-field, whose type `__auto_type` would not take.
        let (kept, plus) =
            (format!("__chaski_kept_{}", test.raw()), if of_pointer { "" } else { "+" });
        let after = format!(");{kept}?{yes}:{no};{kept};}})");
        rewrite.wrap(span, format!("({{__auto_type {kept}={plus}("), after);
    } else {
        rewrite.wrap(span, "((", format!(")?({yes},1):({no},0))"));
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

    let mut outer_kinds = tree.ancestors(node).map(|ancestor| tree[ancestor].kind);
    let holder = outer_kinds.find(|kind| !matches!(kind, Kind::Case | Kind::Default | Kind::Label));
    let hit = hit(Some(label));
    if holder == Some(Kind::Block) {
        rewrite.wrap(span, "if(0){", format!("{hit};}}"));
    } else {
        // Outside a block, the label and its statement have to remain one statement.
        let target = format!("__chaski_case_{}", label.raw());
        rewrite.wrap(span, "if(0){", format!("{hit};goto {target};}}else {target}:"));
    }
}
