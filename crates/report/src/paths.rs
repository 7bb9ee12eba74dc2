//! What `chaski paths` prints, in each of its formats.

use std::fmt::Write;

use chaski_model::fault::FaultKind;
use chaski_model::findings::Stats;
use chaski_model::tree::{Ending, Node, Tree};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::json::{self, FORMAT, Totals};
use crate::printable::printable;

pub struct Paths {
    pub tree: Tree,
    pub paths: Vec<Path>,
    /// Why there may be more paths.
    pub gaps: Vec<String>,
    pub stats: Stats,
}

pub struct Path {
    /// Its leaf's place in the tree.
    pub node: usize,
    pub inputs: Vec<(String, Value)>,
    /// Declarations and an assertion.
    pub smt_lib: String,
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    file: &'a str,
    function: &'a str,
    paths: Vec<PathJson<'a>>,
    complete: bool,
    gaps: &'a [String],
    stats: Totals,
}

#[derive(Serialize)]
struct PathJson<'a> {
    condition: String,
    result: String,
    #[serde(serialize_with = "as_object")]
    inputs: &'a [(String, Value)],
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<FaultKind>,
}

fn as_object<S: Serializer>(pairs: &[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

fn outcome(ending: &Ending) -> &'static str {
    match ending {
        Ending::Returns { .. } => "returns",
        Ending::Exits { .. } => "exits",
        Ending::Aborts => "aborts",
        Ending::Throws { .. } => "throws",
        Ending::Fault { .. } => "fault",
        Ending::Unsupported { .. } => "unsupported",
        _ => "cut-off",
    }
}

impl Paths {
    /// The nodes depth first, each with its depth and whether it is its parent's last child.
    fn outline(&self) -> Vec<(usize, usize, bool)> {
        let mut children = vec![Vec::new(); self.tree.nodes.len()];
        for (position, node) in self.tree.nodes.iter().enumerate() {
            node.parent.into_iter().for_each(|parent| children[parent as usize].push(position));
        }
        let (mut outline, mut pending) = (Vec::new(), Vec::new());
        pending.extend((!children.is_empty()).then_some((0, 0, true)));
        while let Some(entry @ (node, depth, _)) = pending.pop() {
            outline.push(entry);
            let last_first = children[node].iter().rev().enumerate();
            pending.extend(last_first.map(|(place, child)| (*child, depth + 1, place == 0)));
        }
        outline
    }

    /// For each node, the path that ends there.
    fn by_node(&self) -> Vec<Option<&Path>> {
        let mut by_node = vec![None; self.tree.nodes.len()];
        self.paths.iter().for_each(|path| by_node[path.node] = Some(path));
        by_node
    }

    /// In the order of the tree.
    fn listed(&self) -> impl Iterator<Item = (&Path, &Ending)> {
        let by_node = self.by_node();
        let with_ending = move |(node, ..): (usize, _, _)| {
            Some((by_node[node]?, self.tree.nodes[node].ending.as_ref()?))
        };
        self.outline().into_iter().filter_map(with_ending)
    }

    fn conclusion(&self) -> String {
        let (count, function) = (self.paths.len(), printable(&self.tree.function));
        let paths = if count == 1 { "path" } else { "paths" };
        match self.gaps.is_empty() {
            true => format!("{function} has {count} {paths}.\n"),
            false => {
                let gaps = self.gaps.iter().map(|gap| format!("  {}\n", printable(gap)));
                format!(
                    "{function} has {count} {paths}, and may have more:\n{}",
                    String::from_iter(gaps)
                )
            }
        }
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for ((path, ending), number) in self.listed().zip(1..) {
            let (ending, condition) =
                (printable(ending.describe()), printable(self.tree.path_condition(path.node)));
            _ = write!(text, "Path {number}: {ending}\n  if    {condition}\n");
            if !path.inputs.is_empty() {
                _ = writeln!(text, "  input {}", printable(inputs(path)));
            }
        }
        text + "\n" + &self.conclusion()
    }

    pub fn to_tree(&self) -> String {
        let (by_node, mut text, mut stems) = (self.by_node(), String::new(), Vec::new());
        for (position, depth, is_last) in self.outline() {
            let node = &self.tree.nodes[position];
            stems.truncate(depth.saturating_sub(1));
            if depth > 0 {
                text.extend(stems.iter().copied().chain([if is_last {
                    "└─ "
                } else {
                    "├─ "
                }]));
                stems.push(if is_last { "   " } else { "│  " });
            }
            let ending = node.ending.as_ref().map(|it| format!(" → {}", it.describe()));
            let input = by_node[position]
                .filter(|it| !it.inputs.is_empty())
                .map(|it| format!("  [{}]", inputs(it)));
            text += &printable(
                self.heading(node) + &ending.unwrap_or_default() + &input.unwrap_or_default(),
            );
            text += "\n";
        }
        text + "\n" + &self.conclusion()
    }

    fn heading(&self, node: &Node) -> String {
        let file = node.file.as_ref().map_or("line ".to_owned(), |file| format!("{file}:"));
        match (node.parent, node.condition.as_str()) {
            (None, _) => format!("{} ({}:{})", self.tree.function, self.tree.file, node.line),
            (_, "") => "otherwise".to_owned(),
            (_, condition) => format!("{condition} ({file}{})", node.line),
        }
    }

    pub fn to_dot(&self) -> String {
        // Graphviz reads entities as well as escapes in a label.
        let quote = |text: &str| {
            printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
        };
        let (by_node, mut text) = (self.by_node(), String::from("digraph paths {\n"));
        text += "  node [shape=box, style=rounded, fontname=monospace];\n";
        for (position, node) in self.tree.nodes.iter().enumerate() {
            let lines = [
                Some(self.heading(node)),
                node.ending.as_ref().map(Ending::describe),
                by_node[position].map(inputs),
            ];
            let label = Vec::from_iter(lines.iter().flatten().map(|line| quote(line))).join("\\n");
            let style = match &node.ending {
                None => "",
                Some(Ending::Returns { .. } | Ending::Exits { .. } | Ending::Throws { .. }) => {
                    r#", style="rounded,filled", fillcolor=palegreen"#
                }
                Some(Ending::Fault { .. } | Ending::Aborts) => {
                    ", shape=octagon, style=filled, fillcolor=lightpink"
                }
                Some(_) => r#", style="rounded,dashed""#,
            };
            _ = writeln!(text, "  n{position} [label=\"{label}\"{style}];");
            node.parent
                .into_iter()
                .for_each(|parent| _ = writeln!(text, "  n{parent} -> n{position};"));
        }
        text + "}\n"
    }

    pub fn to_smt_lib(&self) -> String {
        let mut text = String::from("(set-logic ALL)\n");
        for ((path, ending), number) in self.listed().zip(1..) {
            let (ending, condition) =
                (printable(ending.describe()), printable(self.tree.path_condition(path.node)));
            _ = writeln!(text, "\n; Path {number}: {ending}\n; if {condition}");
            _ = writeln!(text, "(push 1)\n{}(check-sat)\n(pop 1)", path.smt_lib);
        }
        text + "\n"
            + &String::from_iter(self.conclusion().lines().map(|line| format!("; {line}\n")))
    }

    pub fn to_json(&self) -> String {
        let paths = self.listed().map(|(path, ending)| PathJson {
            condition: self.tree.path_condition(path.node),
            result: if let Ending::Returns { result } = ending {
                result.clone()
            } else {
                ending.describe()
            },
            inputs: &path.inputs,
            outcome: outcome(ending),
            fault: if let Ending::Fault { kind, .. } = ending { Some(*kind) } else { None },
        });
        json::safe_to_print(&Document {
            format: FORMAT,
            file: &self.tree.file,
            function: &self.tree.function,
            paths: paths.collect(),
            complete: self.gaps.is_empty(),
            gaps: &self.gaps,
            stats: Totals::from_iter([self.stats]),
        })
    }
}

fn inputs(path: &Path) -> String {
    Vec::from_iter(path.inputs.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
}
