//! Probes for the goal of `chaski reach`, and the count of the lines that a run has passed on its way.
//!
//! The count is a local variable where that is exact, since the prover follows those best. Otherwise
//! it is a static one, which each call of an entry point resets: in the IR its thunk does, and in a
//! native test the outermost function of the unit.

use chaski_model::objective::LabelId;

use super::{Plan, hit, label_if};
use crate::preprocessed::Preprocessed;
use crate::rewrite::Rewrite;
use crate::syntax::{NodeId, Tree};
use crate::target::Arrival;

const COUNT: &str = "__chaski_passed";

/// Whether the predicate held when the statement on the line of a use started.
const HELD: &str = "__chaski_held";

/// Whether all the lines had been passed before the current pass of the line of a use.
const HAD_PASSED: &str = "__chaski_had_passed";

/// What a text with a shared count needs.
pub struct SharedCount;

impl SharedCount {
    pub const DECLARATION: &str = "static int __chaski_passed;\n";
    pub const RESET: &str = "__chaski_passed = 0;";
    pub const NATIVE_DECLARATIONS: &str = "static int __chaski_passed, __chaski_inside; \
        static void __chaski_leave(int *__chaski_was) { __chaski_inside = *__chaski_was; }\n";

    pub fn is_in(text: &Preprocessed) -> bool {
        text.aims.values().any(|aim| aim.has_shared_count)
    }

    /// Each frame restores what it found, so a `longjmp` over some of them does no harm.
    pub fn reset_if_outermost(tree: &Tree, rewrite: &mut Rewrite) {
        if let Some(body) = tree.nodes.first().filter(|_| tree.aim.has_shared_count) {
            let start = format!(
                "{{int __chaski_was __attribute__((__cleanup__(__chaski_leave)))=__chaski_inside;\
                 if(!__chaski_was){}__chaski_inside=1;",
                Self::RESET
            );
            rewrite.wrap(body.span.clone(), start, "}");
        }
    }
}

/// `labels` are those of the goal's statements. Gives what the probe of a use has to ask for besides.
pub(super) fn plan(labels: &[(NodeId, LabelId)], tree: &Tree, plan: &mut Plan) -> Vec<String> {
    let (aim, mut needs) = (&tree.aim, Vec::new());
    if !aim.waypoints.is_empty() && !aim.has_shared_count {
        plan.declare("int", &format!("{COUNT}=0"));
    } else if aim.has_shared_count && aim.is_outermost {
        // A proof need not start at the thunk.
        plan.declare("int", &format!("__chaski_reset=({COUNT}=0)"));
    }
    if let Some(Arrival { statements, pairs, lines_to_pass, follows_own_line, .. }) = &aim.arrival {
        let has_passed = format!("{COUNT}=={lines_to_pass}");
        // The step of such a statement comes before the probe of the use, which must not count it.
        let own_starts = Vec::from_iter(aim.waypoints.iter().filter(|(statement, position)| {
            let precedes = |used: NodeId| tree[*statement].span.start <= tree[used].span.start;
            *follows_own_line
                && position + 1 == *lines_to_pass
                && pairs.iter().any(|(used, _)| precedes(*used))
        }));
        if own_starts.is_empty() {
            needs.extend((*lines_to_pass > 0).then_some(has_passed));
        } else {
            plan.declare("int", &format!("{HAD_PASSED}=0"));
            for (statement, _) in own_starts {
                plan.at(*statement).ahead.push(format!("{HAD_PASSED}={has_passed}"));
            }
            needs.push(HAD_PASSED.to_owned());
        }
        for (statement, condition) in statements {
            let condition = condition.as_ref().map(|code| format!("({code})"));
            let probe = match labels.iter().find(|(node, _)| node == statement) {
                Some((_, label)) if needs.is_empty() && condition.is_none() => Some(hit(*label)),
                Some((_, label)) => {
                    let all = Vec::from_iter(needs.iter().cloned().chain(condition));
                    Some(label_if(*label, &all.join("&&")))
                }
                None => condition.filter(|_| !pairs.is_empty()).map(|it| format!("{HELD}={it}")),
            };
            plan.at(*statement).ahead.extend(probe);
        }
        if !pairs.is_empty() && !statements.is_empty() {
            plan.declare("int", &format!("{HELD}=0"));
            needs.push(HELD.to_owned());
        }
    }
    // After the goal, and the later ones first, so that one pass of a line counts once.
    for &(statement, position) in aim.waypoints.iter().rev() {
        let step = format!("({COUNT}=={position}?{COUNT}={}:0)", position + 1);
        plan.at(statement).ahead.push(step);
    }
    needs
}
