//! Probes for the goal of `chaski reach`, and the count of the lines that a run has passed on its way.
//!
//! The count is a local variable where that is exact, since the prover follows those best. Otherwise
//! it is a static one, which each call of an entry point resets: in the IR its thunk does, and in a
//! native test the outermost function of the unit.

use chaski_model::objective::LabelId;

use super::{Plan, hit, label_if};
use crate::preprocessed::Preprocessed;
use crate::rewrite::Rewrite;
use crate::syntax::Tree;

const COUNT: &str = "__chaski_passed";

/// Whether all that a use needs besides its definition held when its statement started.
const READY: &str = "__chaski_ready";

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

/// `label` is that of a statement. Gives what the probe of a use has to ask for, if anything.
pub(super) fn plan(label: Option<LabelId>, tree: &Tree, plan: &mut Plan) -> Option<&'static str> {
    let (aim, mut asked_of_uses) = (&tree.aim, None);
    if !aim.waypoints.is_empty() && !aim.has_shared_count {
        plan.declare("int", &format!("{COUNT}=0"));
    }
    if let Some(arrival) = &aim.arrival
        && let Some(statement) = arrival.statement
    {
        let passed = Some(arrival.lines_to_pass).filter(|count| *count > 0);
        let needs = passed.map(|count| format!("({COUNT}=={count})")).into_iter();
        let needs = needs.chain(arrival.condition.iter().map(|code| format!("({code})")));
        let needs = Vec::from_iter(needs).join("&&");
        let probe = match label {
            Some(label) if needs.is_empty() => Some(hit(label)),
            Some(label) => Some(label_if(label, &needs)),
            None if arrival.pairs.is_empty() => None,
            None => {
                plan.declare("int", &format!("{READY}=0"));
                asked_of_uses = Some(READY);
                Some(format!("{READY}={needs}"))
            }
        };
        plan.at(statement).ahead.extend(probe);
    }
    // After the goal, and the later ones first, so that one pass of a line counts once.
    for &(statement, position) in aim.waypoints.iter().rev() {
        let step = format!("({COUNT}=={position}?{COUNT}={}:0)", position + 1);
        plan.at(statement).ahead.push(step);
    }
    asked_of_uses
}
