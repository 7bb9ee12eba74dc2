//! Orders blocks so that every cycle is a loop with one head: Bourdoncle's weak topological order.

use chaski_ir::{BlockId, Dominators, Function};
use chaski_model::{IndexVec, index_types};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

index_types! {
    LoopId;
}

#[derive(Clone, Copy, Debug)]
pub enum Element {
    Block(BlockId),
    Loop(LoopId),
}

pub struct Loop {
    pub head: BlockId,
    /// All but the head. Every edge leads forwards, or to the head of a loop that it is in.
    pub body: Vec<Element>,
    /// Sorted, with the head and the blocks of inner loops.
    pub blocks: Vec<BlockId>,
    /// It can be entered at its head only.
    pub is_reducible: bool,
    /// How many levels of loops it holds.
    pub height: u32,
}

pub struct Loops {
    pub order: Vec<Element>,
    pub all: IndexVec<LoopId, Loop>,
}

struct Finder<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    loops: IndexVec<LoopId, Loop>,
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }
}

impl Loops {
    pub fn of(function: &Function, dominators: &Dominators) -> Self {
        let mut finder = Finder { function, dominators, loops: IndexVec::new() };
        Self { order: finder.elements(dominators.order()), all: finder.loops }
    }

    /// The blocks of `elements`, each loop's head before its body.
    pub fn flatten(&self, elements: &[Element], blocks: &mut Vec<BlockId>) {
        for element in elements {
            match *element {
                Element::Block(block) => blocks.push(block),
                Element::Loop(id) => {
                    blocks.push(self.all[id].head);
                    self.flatten(&self.all[id].body, blocks);
                }
            }
        }
    }
}

impl Finder<'_> {
    /// `blocks` are in reverse postorder.
    fn elements(&mut self, blocks: &[BlockId]) -> Vec<Element> {
        let places: FxHashMap<BlockId, u32> = blocks.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for (block, from) in blocks.iter().zip(0..) {
            let targets = self.function.blocks[*block].terminator.edges();
            edges.extend(targets.iter().filter_map(|it| Some((from, *places.get(&it.target)?))));
        }
        let element = |component: Vec<usize>| {
            let members = Vec::from_iter(component.iter().map(|place| blocks[*place]));
            match members[..] {
                [block] if !self.dominators.predecessors(block).contains(&block) => {
                    Element::Block(block)
                }
                _ => Element::Loop(self.add_loop(members)),
            }
        };
        let mut components = components(blocks.len(), edges);
        components.sort_unstable_by_key(|component| component[0]);
        components.into_iter().map(element).collect()
    }

    fn add_loop(&mut self, mut blocks: Vec<BlockId>) -> LoopId {
        let (head, body) = (blocks[0], self.elements(&blocks[1..]));
        blocks.sort_unstable();
        let heights = body.iter().map(|element| match element {
            Element::Block(_) => 0,
            Element::Loop(inner) => self.loops[*inner].height + 1,
        });
        let height = heights.max().unwrap_or(0);
        let is_reducible = blocks.iter().all(|block| self.dominators.dominates(head, *block));
        self.loops.push(Loop { head, body, blocks, is_reducible, height })
    }
}

/// The strongly connected components, each sorted, and each after all those that it leads to.
pub fn components(nodes: usize, edges: Vec<(u32, u32)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes, edges.len());
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges);
    let sorted = kosaraju_scc(&graph).into_iter().map(|component| {
        let mut members = Vec::from_iter(component.into_iter().map(|node| node.index()));
        members.sort_unstable();
        members
    });
    sorted.collect()
}
