//! The metrics of a function and its tree that bear on a cause, as SEViz assigns them.

use chaski_model::diagnosis::Blocker;
use chaski_model::metrics::ConditionMetrics;
use chaski_model::objective::Cause;
use chaski_model::record::UnitRecord;
use chaski_model::tree::Tree;

pub(super) fn bearing_on(blocker: &Blocker, unit: &UnitRecord) -> Vec<String> {
    let name = &blocker.function;
    let Some(tree) = unit.insight.trees.iter().find(|it| it.function == *name) else {
        return Vec::new();
    };
    let code = unit.outline.functions.get(name).map(|it| it.metrics).filter(|it| it.lines > 0);
    let code = code.map(|it| {
        let (lines, complexity, difficulty) = (it.lines, it.cyclomatic_complexity, it.halstead_difficulty);
        format!("`{name}`: lines {lines}, cyclomatic complexity {complexity}, Halstead difficulty {difficulty:.1}")
    });
    let graph = tree.graph_metrics();
    let title = if tree.is_truncated {
        format!("its tree, cut at {} nodes", tree.bound)
    } else {
        "its tree".to_owned()
    };
    let branching = format!("{title}: branching factor {:.2}", graph.branching_factor);
    let sentences = match blocker.cause {
        Cause::Solver => [code, Some(branching), longest_condition(tree, blocker.line)],
        Cause::Explosion => {
            let (height, leaves, diameter, calls) =
                (graph.height, graph.leaves, graph.diameter, tree.calls());
            [
                code,
                Some(format!(
                    "{branching}, height {height}, leaves {leaves}, diameter {diameter}, calls {calls}"
                )),
                None,
            ]
        }
        Cause::ObjectCreation => [None, Some(branching), longest_condition(tree, blocker.line)],
        Cause::Environment => [None, Some(format!("{title}: calls {}", tree.calls())), None],
        Cause::Unsupported | Cause::Budget => return Vec::new(),
    };
    sentences.into_iter().flatten().collect()
}

/// At the blocker's line if a choice was made there, and else anywhere.
fn longest_condition(tree: &Tree, line: u32) -> Option<String> {
    let is_here = |file: &Option<String>, at: u32| file.is_none() && at == line;
    let node =
        tree.nodes.iter().max_by_key(|it| (is_here(&it.file, it.line), it.metrics.length))?;
    let place = if is_here(&node.file, node.line) { " at this line" } else { "" };
    let ConditionMetrics { length, variables, constants } = node.metrics;
    Some(format!(
        "its longest path condition{place}: length {length}, variables {variables}, constants {constants}"
    ))
}
