//! Turns a sketch into the tree that is stored and shown.

use std::sync::Arc;

use chaski_exec::Program;
use chaski_model::metrics::ConditionMetrics;
use chaski_model::tree::{Ending, Node, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Phrase, Sketch, Verdict, Way};

impl Sketch {
    /// The tree, and the place in it of each node that a [`Trail`] may end in.
    pub fn finish(self, program: &Program) -> (Tree, Vec<u32>) {
        let function = &program.unit().functions[self.function];
        let mut child_count = vec![0u32; self.drafts.len()];
        self.drafts[1..].iter().for_each(|draft| child_count[draft.parent as usize] += 1);
        // The same way may be taken under another condition, by an input of another shape.
        let is_worded_twice = |(id, draft): &(u32, &Draft)| matches!(draft.way, Way::Choice(reason) if self.ways[&(draft.parent, reason)] != *id);
        let retaken = FxHashSet::from_iter(
            (0..)
                .zip(&self.drafts)
                .filter(is_worded_twice)
                .map(|(_, it)| (it.parent, it.way.clone())),
        );
        let (mut nodes, mut places) = (Vec::<Node>::with_capacity(self.drafts.len()), Vec::new());
        let (mut phrases, mut locations) = (Vec::new(), FxHashMap::default());
        for draft in self.drafts {
            let parent = places.get(draft.parent as usize).copied();
            let is_superseded =
                draft.runs == 0 && retaken.contains(&(draft.parent, draft.way.clone()));
            let ending = match (draft.way, draft.verdict) {
                (Way::End(ending), _) => Some(*ending),
                _ if draft.runs > 0 => None,
                (_, Verdict::Solved) => Some(Ending::Open),
                (_, Verdict::Infeasible) => Some(Ending::Infeasible),
                (_, Verdict::Unsolved) => Some(Ending::Unsolved),
            };
            // An ending that is all that follows a choice needs no node of its own.
            if let Some(parent) = parent
                && (is_superseded
                    || ending.is_some()
                        && draft.condition.text.is_empty()
                        && child_count[draft.parent as usize] == 1)
            {
                if !is_superseded {
                    (nodes[parent as usize].ending, nodes[parent as usize].test) =
                        (ending, draft.test);
                }
                places.push(parent);
                continue;
            }
            let location = draft
                .site
                .map(|site| &*locations.entry(site).or_insert_with(|| program.location(site)));
            let location = location.filter(|it| it.line > 0).unwrap_or(&function.location);
            places.push(nodes.len() as u32);
            nodes.push(Node {
                parent,
                file: (location.file.as_os_str() != function.location.file.as_os_str())
                    .then(|| location.file.to_string_lossy().into()),
                line: location.line,
                condition: draft.condition.text.clone(),
                runs: draft.runs,
                solver_calls: draft.solver_calls,
                metrics: ConditionMetrics::default(),
                instructions: draft.instructions.unwrap_or_default(),
                ending,
                test: draft.test,
            });
            phrases.push(draft.condition);
        }
        measure(&mut nodes, &phrases);
        let tree = Tree {
            function: function.name.clone(),
            file: function.location.file.to_string_lossy().into(),
            nodes,
            bound: u32::try_from(self.bound).unwrap_or(u32::MAX),
            is_truncated: self.is_truncated,
        };
        (tree, places)
    }
}

/// Gives each node the metrics of its whole path condition. `phrases` are the nodes' own parts.
fn measure(nodes: &mut [Node], phrases: &[Arc<Phrase>]) {
    for position in 1..nodes.len() {
        let parent = |node: &usize| nodes[*node].parent.map(|it| it as usize);
        let count_new = |items: fn(&Phrase) -> &[u64]| {
            let own = items(&phrases[position]);
            let is_new = |(place, item): &(usize, &u64)| {
                let mut ancestors = std::iter::successors(parent(&position), parent);
                !own[..*place].contains(item)
                    && !ancestors.any(|it| items(&phrases[it]).contains(item))
            };
            own.iter().enumerate().filter(is_new).count() as u32
        };
        let (above, own) =
            (nodes[parent(&position).unwrap_or(0)].metrics, phrases[position].length);
        nodes[position].metrics = ConditionMetrics {
            length: above.length + own + u32::from(above.length > 0 && own > 0),
            variables: above.variables + count_new(|it| &it.variables),
            constants: above.constants + count_new(|it| &it.constants),
        };
    }
}
