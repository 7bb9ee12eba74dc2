//! The execution tree of a function: a node for each choice that depended on an input.

use serde::{Deserialize, Serialize};

use crate::fault::FaultKind;
use crate::metrics::{ConditionMetrics, GraphMetrics, Instructions};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree {
    pub function: String,
    pub file: String,
    /// In the order in which they were found. The root is first, and a parent precedes its children.
    pub nodes: Vec<Node>,
    /// How many nodes it was allowed.
    pub bound: u32,
    /// Some runs were left out for that.
    pub is_truncated: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// A place in [`Tree::nodes`]. The root has none.
    pub parent: Option<u32>,
    /// Only if it is not the tree's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Of the choice that leads here. The root has that of the function.
    pub line: u32,
    /// What it adds to its parent's path condition, as C that can stand beside `&&`. It is empty for
    /// the root and for a mere ending, and a comment for the calls that prepare the last one.
    pub condition: String,
    /// How many runs have got here.
    pub runs: u32,
    /// How often the solver was asked for an input that gets here.
    pub solver_calls: u32,
    pub metrics: ConditionMetrics,
    /// From here to the next choice, in the first run.
    pub instructions: Instructions,
    /// Exactly the nodes without children have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// The test or reproducer that ends here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Ending {
    /// `result` is C over the inputs, and empty for `void`.
    Returns {
        result: String,
    },
    Exits {
        status: i32,
    },
    Aborts,
    /// `exception` is the name of its type, or empty if that has none.
    Throws {
        exception: String,
    },
    Fault {
        kind: FaultKind,
        file: String,
        line: u32,
    },
    /// A precondition does not hold.
    Rejected,
    Unsupported {
        what: String,
    },
    /// A bound ended the path, or kept it from being followed.
    CutOff {
        bound: String,
    },
    /// The solver has shown that no input of this shape gets here.
    Infeasible,
    /// The solver gave up, or its input took another path.
    Unsolved,
    /// No run in the tree got here, and the solver has found nothing against one.
    Open,
}

impl Ending {
    /// As in "returns a + 1" or "division by zero on line 9".
    pub fn describe(&self) -> String {
        match self {
            Self::Returns { result } => format!("returns {result}").trim_end().to_owned(),
            Self::Exits { status } => format!("exits with {status}"),
            Self::Aborts => "aborts".to_owned(),
            Self::Throws { exception } => format!("throws {exception}").trim_end().to_owned(),
            Self::Fault { kind, line, .. } => format!("{} on line {line}", kind.describe()),
            Self::Rejected => "breaks a precondition".to_owned(),
            Self::Unsupported { what } => format!("unsupported: {what}"),
            Self::CutOff { bound } => format!("cut off: {bound}"),
            Self::Infeasible => "infeasible".to_owned(),
            Self::Unsolved => "the solver found no input".to_owned(),
            Self::Open => "not followed".to_owned(),
        }
    }
}

impl Tree {
    /// The nodes from the root to the one at `position`.
    pub fn way_to(&self, position: usize) -> Vec<&Node> {
        let parent = |node: &&Node| self.nodes.get(node.parent? as usize);
        let mut way = Vec::from_iter(std::iter::successors(self.nodes.get(position), parent));
        way.reverse();
        way
    }

    /// All that holds at a node, as C.
    pub fn path_condition(&self, position: usize) -> String {
        conjunction(self.way_to(position).into_iter().map(|node| node.condition.as_str()))
    }

    /// The description vector of the path to a node.
    pub fn instructions_to(&self, position: usize) -> Instructions {
        self.way_to(position).iter().fold(Instructions::default(), |sum, it| sum + it.instructions)
    }

    /// The calls in all its nodes.
    pub fn calls(&self) -> u64 {
        self.nodes.iter().map(|node| u64::from(node.instructions.calls())).sum()
    }

    pub fn graph_metrics(&self) -> GraphMetrics {
        // The longest way down from each node is known before its parent is looked at.
        let (mut heights, mut count) = (vec![0; self.nodes.len()], 0u32);
        let mut metrics = GraphMetrics::default();
        for (position, node) in self.nodes.iter().enumerate().rev().filter(|it| it.1.runs > 0) {
            count += 1;
            metrics.leaves += u32::from(heights[position] == 0);
            if let Some(parent) = node.parent.map(|it| it as usize).filter(|it| *it < position) {
                metrics.diameter = metrics.diameter.max(heights[parent] + heights[position] + 1);
                heights[parent] = heights[parent].max(heights[position] + 1);
            }
        }
        metrics.height = heights.first().copied().unwrap_or(0);
        metrics.branching_factor = f64::from(count.saturating_sub(1)) / f64::from(count.max(1));
        metrics
    }
}

/// Joins the conditions of nodes. Without any it is `1`.
pub fn conjunction<'a>(conditions: impl IntoIterator<Item = &'a str>) -> String {
    let (mut text, mut has_operand) = (String::with_capacity(256), false);
    for condition in conditions.into_iter().filter(|it| !it.is_empty()) {
        let is_comment = condition.starts_with("/*");
        text += if has_operand && !is_comment {
            " && "
        } else if text.is_empty() {
            ""
        } else {
            " "
        };
        text += condition;
        has_operand |= !is_comment;
    }
    if !has_operand {
        text += if text.is_empty() { "1" } else { " 1" };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(parents: &[(u32, u32)]) -> Tree {
        let node = |&(parent, runs)| Node { parent: Some(parent), runs, ..Node::default() };
        let root = Node { runs: 1, ..Node::default() };
        Tree {
            nodes: [root].into_iter().chain(parents.iter().map(node)).collect(),
            ..Tree::default()
        }
    }

    #[test]
    fn graph_metrics_follow_their_definitions() {
        // 0 - 1 - {2 - 3 - 4, 5 - 6}, and no run has got to 7.
        let metrics =
            tree(&[(0, 1), (1, 1), (2, 1), (3, 1), (1, 1), (5, 1), (4, 0)]).graph_metrics();
        let expected =
            GraphMetrics { branching_factor: 6.0 / 7.0, height: 4, leaves: 2, diameter: 5 };
        assert_eq!(metrics, expected);
        assert_eq!(
            tree(&[]).graph_metrics(),
            GraphMetrics { leaves: 1, ..GraphMetrics::default() }
        );
    }

    #[test]
    fn a_conjunction_is_c() {
        assert_eq!(conjunction(["", "/* after f */", "a", "", "b"]), "/* after f */ a && b");
        assert_eq!(conjunction([""]), "1");
    }
}
