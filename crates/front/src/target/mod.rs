//! The one goal of `chaski reach`, and the nodes that its lines stand for.

mod lines;

use std::path::Path;

use lines::{Function, Lines};
use rustc_hash::FxHashMap;

use crate::labels::{self, Condition, Place};
use crate::libclang::Parsed;
use crate::original::Original;
use crate::reading::{self, Reading};
use crate::syntax::{Definitions, Form, NodeId, Tree};
use crate::{Error, Source, Toolchain, tokens};

/// Lines are those of the unit's own source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    pub line: u32,
    /// A predicate that holds just before the statement on `line`.
    pub when: Option<String>,
    /// The lines that one call of an entry point passes first, in this order.
    pub via: Vec<u32>,
    /// With one, the goal is a use on `line` that this definition reaches.
    pub definition: Option<Definition>,
    /// The functions that the program itself never calls, if that is known. It changes no meaning,
    /// but lets more be proved about `via`.
    pub outermost: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub variable: String,
    pub line: u32,
}

/// What one function has of the target.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aim {
    pub arrival: Option<Arrival>,
    /// Statements, each with its position among the lines to pass.
    pub waypoints: Vec<(NodeId, usize)>,
    /// The count of lines passed outlives a call of this function.
    pub has_shared_count: bool,
    /// Each call of this function is that of an entry point.
    pub is_outermost: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Arrival {
    /// Each copy of the statement, with safe code for the predicate. Uses need them only for that.
    pub statements: Vec<(NodeId, Option<String>)>,
    /// Uses, each with a definition or else the argument. Any one of them will do.
    pub pairs: Vec<(NodeId, Option<NodeId>)>,
    /// The line of the definitions.
    pub defined_on: Option<u32>,
    pub lines_to_pass: usize,
    /// The last line to pass is the goal's own.
    pub follows_own_line: bool,
    /// The predicate and the lines to pass, in words that follow a claim.
    pub remark: String,
}

/// By the offset of each function in the preprocessed text. `unit` is a canonical path.
pub(crate) fn aims(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Path,
    target: &Target,
    Reading { text, parsed }: &Reading,
) -> Result<FxHashMap<usize, Aim>, Error> {
    let written = Parsed::file(toolchain, &file.directory, &file.arguments())
        .ok_or_else(|| reading::unparsed(toolchain, file))?;
    let original = Original::new(&written, &file.path, text.is_cxx());
    let lines = Lines::new(text, parsed, &original);
    let refuse = |line, problem| Error::Target { path: file.path.clone(), line, problem };
    let statement = |line| lines.statement(line).map_err(|problem| refuse(line, problem));

    let flow = target.definition.as_ref().map(|it| pairs(&lines, it, target.line)).transpose();
    let flow = flow.map_err(|(line, problem)| refuse(line, problem))?;
    let (home, nodes, pairs) = match flow {
        Some((home, pairs)) if target.when.is_none() => (home, Vec::new(), pairs),
        Some((home, pairs)) => match statement(target.line)? {
            (function, nodes) if function.start == home.start => (home, nodes, pairs),
            _ => return Err(refuse(target.line, "the line is in two functions".into())),
        },
        None => statement(target.line).map(|(home, nodes)| (home, nodes, Vec::new()))?,
    };
    let with_condition = |node| {
        let Some(predicate) = &target.when else { return Ok((node, None)) };
        let (tree, start) = (&home.body.tree, home.body.tree[node].span.start);
        let condition = Condition {
            predicate,
            place: if tree.is_in_block(node) { Place::InBlock(start) } else { Place::Ahead(start) },
            offset: home.source_offset(node),
        };
        let code = labels::condition_code(toolchain, file, unit, text, condition)?;
        Ok((node, Some(code.map_err(|problem| refuse(target.line, problem))?)))
    };
    let arrival = Arrival {
        statements: nodes.into_iter().map(with_condition).collect::<Result<_, Error>>()?,
        pairs,
        defined_on: target.definition.as_ref().map(|it| it.line),
        lines_to_pass: target.via.len(),
        follows_own_line: target.via.last() == Some(&target.line),
        remark: target.remark(),
    };

    let waypoints = Result::<Vec<_>, _>::from_iter(target.via.iter().map(|line| statement(*line)))?;
    let is_outermost = |function: &Function| target.outermost.contains(&function.name);
    let has_shared_count =
        waypoints.iter().any(|(function, _)| function.start != home.start || !is_outermost(home));
    let mut aims = FxHashMap::from_iter(lines.functions.iter().map(|it| {
        (it.start, Aim { has_shared_count, is_outermost: is_outermost(it), ..Aim::default() })
    }));
    aims.entry(home.start).or_default().arrival = Some(arrival);
    for (position, (function, nodes)) in waypoints.into_iter().enumerate() {
        let copies = nodes.into_iter().map(|node| (node, position));
        aims.entry(function.start).or_default().waypoints.extend(copies);
    }
    Ok(aims)
}

impl Target {
    fn remark(&self) -> String {
        let when = self.when.iter().map(|it| format!(" when {}", tokens::normalise(it.as_bytes())));
        let via = Vec::from_iter(self.via.iter().map(u32::to_string)).join(", ");
        let via = match self.via.len() {
            0 => String::new(),
            1 => format!(" by way of line {via}"),
            _ => format!(" by way of lines {via}"),
        };
        when.chain([via]).collect()
    }
}

type Pairs = Vec<(NodeId, Option<NodeId>)>;

/// A pair that no path joins is kept: it is a goal that can be proved unreachable.
fn pairs<'l, 'a>(
    lines: &'l Lines<'a>,
    Definition { variable, line }: &Definition,
    use_line: u32,
) -> Result<(&'l Function<'a>, Pairs), (u32, String)> {
    for function in &lines.functions {
        let tree = &function.body.tree;
        let is_on = |node, line| lines.of(function, node) == Some(line);
        let is_named = |node: NodeId| lines.spelling(&tree[node].span) == variable.as_bytes();
        if !tree.nodes.indices().any(|node| is_named(node) && is_on(node, use_line)) {
            continue;
        }
        let Definitions { nodes, mut uses } = Definitions::of(tree);
        uses.retain(|used| is_named(used.node) && is_on(used.node, use_line));
        if uses.is_empty() {
            let problem = format!(
                "this line reads no `{variable}` that can be followed: a scalar parameter or local \
                 variable whose address is not taken"
            );
            return Err((use_line, problem));
        }
        let mut pairs = Vec::new();
        for used in uses {
            let Form::Variable { declared_at, is_parameter } = tree[used.node].form else {
                continue;
            };
            let own = nodes.iter().filter(|it| it.1 == declared_at && is_on(it.0, *line));
            pairs.extend(own.map(|(node, _)| (used.node, Some(*node))));
            let first = function.location.line;
            let head = first..=lines.of(function, Tree::BODY).unwrap_or(first);
            pairs.extend((is_parameter && head.contains(line)).then_some((used.node, None)));
        }
        return match pairs.is_empty() {
            true => Err((
                *line,
                format!("this line does not define the `{variable}` of line {use_line}"),
            )),
            false => Ok((function, pairs)),
        };
    }
    Err((use_line, format!("this line does not use `{variable}`")))
}
