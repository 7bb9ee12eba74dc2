//! Execution trees with their metrics, and blockers, as the JSON result has them.

use std::collections::{BTreeMap, BTreeSet};

use chaski_model::diagnosis::Blocker;
use chaski_model::metrics::{
    CodeMetrics, ConditionMetrics, GraphMetrics, Instructions, TestMetrics,
};
use chaski_model::record::UnitRecord;
use chaski_model::tree::{Ending, Node, Tree};
use serde::Serialize;

/// In bytes. The conditions of a loop's paths add up to the square of its rounds, and a reader can
/// still join a longer one from its nodes.
const LONGEST_CONDITION: usize = 4096;

#[derive(Serialize)]
pub(crate) struct Exploration<'a> {
    function: &'a str,
    file: &'a str,
    bound: u32,
    is_truncated: bool,
    metrics: ExplorationMetrics,
    nodes: Vec<NodeJson<'a>>,
    paths: Vec<PathJson<'a>>,
}

#[derive(Serialize)]
struct ExplorationMetrics {
    #[serde(flatten)]
    code: CodeMetrics,
    calls: u64,
    #[serde(flatten)]
    graph: GraphMetrics,
}

#[derive(Serialize)]
struct NodeJson<'a> {
    order: usize,
    parent: Option<u32>,
    file: &'a str,
    line: u32,
    condition: &'a str,
    runs: u32,
    solver_calls: u32,
    metrics: NodeMetrics,
    #[serde(skip_serializing_if = "Option::is_none")]
    ending: Option<&'a Ending>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<&'a str>,
}

#[derive(Serialize)]
struct NodeMetrics {
    calls: u32,
    condition_length: u32,
    condition_variables: u32,
    condition_constants: u32,
}

#[derive(Serialize)]
struct PathJson<'a> {
    leaf: usize,
    condition: Option<String>,
    #[serde(flatten)]
    ending: &'a Ending,
    test: Option<&'a str>,
    metrics: PathMetrics,
}

#[derive(Serialize)]
struct PathMetrics {
    #[serde(flatten)]
    whole: NodeMetrics,
    description_vector: BTreeMap<&'static str, u32>,
    assertions: Option<u32>,
    assertion_kinds: Option<u32>,
    test_lines: Option<u32>,
    test_constants: Option<u32>,
}

pub(crate) fn explorations(unit: &UnitRecord) -> impl Iterator<Item = Exploration<'_>> {
    unit.insight.trees.iter().map(|tree| {
        let code = unit.outline.functions.get(&tree.function).map(|it| it.metrics);
        let (code, mut graph) = (code.unwrap_or_default(), tree.graph_metrics());
        graph.branching_factor = (graph.branching_factor * 1e4).round() / 1e4;
        Exploration {
            function: &tree.function,
            file: &tree.file,
            bound: tree.bound,
            is_truncated: tree.is_truncated,
            metrics: ExplorationMetrics { code, calls: tree.calls(), graph },
            nodes: tree.nodes.iter().enumerate().map(|(at, it)| node(tree, at, it)).collect(),
            paths: (0..tree.nodes.len()).filter_map(|leaf| path(unit, tree, leaf)).collect(),
        }
    })
}

fn node<'a>(tree: &'a Tree, order: usize, node: &'a Node) -> NodeJson<'a> {
    NodeJson {
        order,
        parent: node.parent,
        file: node.file.as_ref().unwrap_or(&tree.file),
        line: node.line,
        condition: &node.condition,
        runs: node.runs,
        solver_calls: node.solver_calls,
        metrics: NodeMetrics::new(node.instructions, node.metrics),
        ending: node.ending.as_ref(),
        test: node.test.as_deref(),
    }
}

fn path<'a>(unit: &UnitRecord, tree: &'a Tree, leaf: usize) -> Option<PathJson<'a>> {
    let node = &tree.nodes[leaf];
    let ending = node.ending.as_ref().filter(|_| node.runs > 0)?;
    let instructions = tree.instructions_to(leaf);
    let listing = node.test.as_ref().and_then(|name| unit.insight.listings.get(name));
    let of_test = |metric: fn(TestMetrics) -> u32| listing.map(|it| metric(it.metrics));
    Some(PathJson {
        leaf,
        condition: Some(tree.path_condition(leaf)).filter(|it| it.len() <= LONGEST_CONDITION),
        ending,
        test: node.test.as_deref(),
        metrics: PathMetrics {
            whole: NodeMetrics::new(instructions, node.metrics),
            description_vector: Instructions::KINDS.into_iter().zip(instructions.0).collect(),
            assertions: of_test(|it| it.assertions),
            assertion_kinds: of_test(|it| it.assertion_kinds),
            test_lines: of_test(|it| it.test_lines),
            test_constants: of_test(|it| it.test_constants),
        },
    })
}

impl NodeMetrics {
    fn new(instructions: Instructions, condition: ConditionMetrics) -> Self {
        Self {
            calls: instructions.calls(),
            condition_length: condition.length,
            condition_variables: condition.variables,
            condition_constants: condition.constants,
        }
    }
}

/// Those that still block something, with only that behind them.
pub(crate) fn blockers(unit: &UnitRecord) -> Vec<Blocker> {
    let unknown = unit.objectives.iter().filter(|it| it.is_open());
    let unknown = BTreeSet::from_iter(unknown.map(|it| &it.id));
    let mut blockers = unit.insight.blockers.clone();
    blockers.iter_mut().for_each(|it| it.objectives.retain(|id| unknown.contains(id)));
    blockers.retain(|it| !it.objectives.is_empty());
    blockers
}
