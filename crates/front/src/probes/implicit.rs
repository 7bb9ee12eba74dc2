//! Probes where C++ leaves no expression to wrap, or no block to declare a variable in.

use super::Plan;
use crate::rewrite::Rewrite;
use crate::syntax::{Form, Kind, NodeId, Span, Tree};
use crate::tokens;

/// Moves what is to follow each implicit test to the places that its outcomes lead to.
pub(super) fn plan(tree: &Tree, text: &[u8], plan: &mut Plan) {
    let tests = Vec::from_iter(plan.nodes.keys().copied().filter(|it| tree[*it].is_implicit));
    for test in tests {
        let [no, yes] = std::mem::take(&mut plan.at(test).after);
        let Some(statement) = tree[test].parent else { continue };
        let (entered, other) = match (tree[statement].kind, &tree[statement].children[..]) {
            (Kind::If, [_, entered, other @ ..]) => (*entered, other.first().copied()),
            (_, [.., body]) => (*body, None),
            _ => continue,
        };
        plan.at(entered).ahead.splice(..0, yes);
        match other {
            _ if no.is_empty() => {}
            Some(other) => _ = plan.at(other).ahead.splice(..0, no),
            None if tree[statement].kind == Kind::If => {
                let closing = format!("}}else{{{};}}", no.join(","));
                enclose(entered, "{", &closing, (tree, text), plan);
            }
            None => {
                let has_broken = format!("__chaski_broken_{}", statement.raw());
                plan.declare("int", &has_broken);
                for exit in tree.loop_exits(statement).filter(|it| tree[*it].form == Form::Break) {
                    plan.at(exit).ahead.push(format!("{has_broken}=1"));
                }
                let closing = format!("if(!{has_broken}){{{};}}}}", no.join(","));
                enclose(statement, &format!("{{{has_broken}=0;"), &closing, (tree, text), plan);
            }
        }
    }
}

/// What already encloses the statement is of one further out, and stays outside.
fn enclose(
    statement: NodeId,
    opening: &str,
    closing: &str,
    (tree, text): (&Tree, &[u8]),
    plan: &mut Plan,
) {
    let Span { start, end } = tree[statement].span;
    let semicolon = tokens::spans(&text[end..]).next().filter(|it| text[end + it.start] == b';');
    let span = start..end + semicolon.map_or(0, |it| it.end);
    let (_, inner_opening, inner_closing) = plan.at(statement).enclosure.take().unwrap_or_default();
    plan.at(statement).enclosure =
        Some((span, inner_opening + opening, closing.to_owned() + &inner_closing));
}

/// The variables of a constructor's body are not there yet for those of `nodes` that are in its
/// initialisers, so each of the outermost gets its own.
pub(super) fn declare_in_initialisers(
    nodes: impl Iterator<Item = NodeId>,
    tree: &Tree,
    declarations: &str,
    rewrite: &mut Rewrite,
) {
    let mut covered_until = 0;
    for node in
        nodes.filter(|it| tree.ancestors(*it).any(|outer| tree[outer].kind == Kind::Initialisers))
    {
        if node.index() >= covered_until {
            covered_until = node.index() + tree.subtree(node).len();
            rewrite.wrap(tree[node].span.clone(), format!("({{{declarations}"), ";})");
        }
    }
}
