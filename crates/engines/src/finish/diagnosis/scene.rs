//! The program and what the search did to it, with the questions that every part of a diagnosis asks.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use chaski_exec::{EdgeId, Program};
use chaski_ir::{BlockId, DataId, FuncId, Function, Kind, Origin, Symbol, Value};
use chaski_model::IndexVec;
use chaski_model::objective::LabelId;
use chaski_model::unit::{self, FunctionId};
use rustc_hash::FxHashMap;

use super::memory::{Root, Write};
use super::progress::{Progress, Spot};
use crate::Settings;
use crate::board::Board;
use crate::catalogue::Catalogue;
use crate::flow::{Body, direct_callee};
use crate::scheduler::Search;

/// With less work than this, a function has hardly been tried.
const FAIR_EFFORT: u64 = 1_000_000;

pub struct Scene<'a> {
    pub program: &'a Program,
    pub catalogue: &'a Catalogue<'a>,
    pub settings: &'a Settings,
    pub search: &'a Search,
    pub board: &'a Board,
    pub progress: Progress,
    pub writes: IndexVec<FuncId, OnceCell<Vec<Write>>>,
    bodies: IndexVec<FuncId, OnceCell<Body<'a>>>,
    /// The functions that mention each symbol, thunks and the C library aside.
    users: FxHashMap<Symbol, Vec<FuncId>>,
    /// For each function, the searched function with most work that can get to it.
    searched_from: BTreeMap<FuncId, FunctionId>,
}

/// The search that had most to do with a function.
#[derive(Clone, Copy)]
pub struct Effort {
    pub entry: FunctionId,
    pub steps: u64,
    /// It took every path that it could see.
    pub is_exhausted: bool,
}

impl Effort {
    pub fn is_fair(self) -> bool {
        self.is_exhausted || self.steps >= FAIR_EFFORT
    }
}

impl<'a> Scene<'a> {
    pub fn new(
        program: &'a Program,
        catalogue: &'a Catalogue<'a>,
        settings: &'a Settings,
        search: &'a Search,
    ) -> Self {
        let module = program.module();
        let mut searched = Vec::from_iter(&search.effort);
        searched.sort_by_key(|(_, effort)| **effort);
        let reached = |(from, _): (&FunctionId, _)| {
            let from = *from;
            catalogue.reach(from).functions.iter().map(move |function| (*function, from))
        };
        let mut users: FxHashMap<Symbol, Vec<FuncId>> = FxHashMap::default();
        for (id, function) in module.functions.iter_enumerated() {
            if function.origin == Origin::Linked
                || function.origin == Origin::Unit && program.declaration(id).is_some()
            {
                for symbol in module.referents(Symbol::Function(id)) {
                    let known = users.entry(symbol).or_default();
                    known.extend((known.last() != Some(&id)).then_some(id));
                }
            }
        }
        Self {
            program,
            catalogue,
            settings,
            search,
            board: &search.board,
            progress: Progress::new(program, &search.board),
            writes: module.functions.iter().map(|_| OnceCell::new()).collect(),
            bodies: module.functions.iter().map(|_| OnceCell::new()).collect(),
            users,
            searched_from: searched.into_iter().flat_map(reached).collect(),
        }
    }

    pub fn function(&self, id: FuncId) -> &'a Function {
        &self.program.module().functions[id]
    }

    pub fn declared(&self, id: FuncId) -> Option<&'a unit::Function> {
        Some(&self.program.unit().functions[self.program.declaration(id)?])
    }

    pub fn name(&self, id: FuncId) -> &'a str {
        let (unit, symbol) = (self.program.unit(), &self.function(id).name);
        let template = || {
            unit.cxx
                .as_ref()?
                .instances
                .iter()
                .find(|it| it.1.contains(symbol))
                .map(|it| &unit.functions[*it.0])
        };
        self.declared(id).or_else(template).map_or(symbol, |it| &it.name)
    }

    pub fn body(&self, id: FuncId) -> &Body<'a> {
        self.bodies[id].get_or_init(|| Body::new(self.function(id)))
    }

    /// Whether tests call it directly.
    pub fn is_searched(&self, id: FuncId) -> bool {
        self.program.declaration(id).is_some_and(|it| self.search.effort.contains_key(&it))
    }

    pub fn effort(&self, id: FuncId) -> Option<Effort> {
        let effort = |entry| Effort {
            entry,
            steps: self.search.effort[&entry],
            is_exhausted: self.search.exhausted.contains(&entry),
        };
        let own = self.program.declaration(id).filter(|it| self.search.exhausted.contains(it));
        own.or(self.searched_from.get(&id).copied()).map(effort)
    }

    pub fn untaken_ways(&self, branch: Spot) -> Vec<(EdgeId, BlockId)> {
        let mut ways = self.progress.ways(self.program, branch);
        ways.retain(|(edge, _)| !self.board.is_taken[*edge]);
        ways
    }

    /// The labels that fire as soon as a way out of a branch is taken that never was.
    pub fn labels_behind(&self, branch: Spot) -> Vec<LabelId> {
        let ways = self.untaken_ways(branch).into_iter();
        ways.flat_map(|(edge, _)| &self.program.edges()[edge].labels).copied().collect()
    }

    pub fn users_of(&self, symbol: Symbol) -> &[FuncId] {
        self.users.get(&symbol).map_or(&[], Vec::as_slice)
    }

    /// The direct calls of a function that runs have got to, each with its caller and arguments.
    pub fn calls_of(&self, id: FuncId) -> impl Iterator<Item = (FuncId, &'a [Value])> {
        self.users_of(Symbol::Function(id)).iter().flat_map(move |&caller| {
            let function = self.function(caller);
            let blocks = function.blocks.iter_enumerated();
            let reached = blocks.filter(move |(at, _)| self.progress.has_reached((caller, *at)));
            reached.flat_map(|(_, block)| &block.instructions).filter_map(move |it| {
                match &it.kind {
                    Kind::Call { callee, arguments, .. }
                        if direct_callee(function, *callee) == Some(id) =>
                    {
                        Some((caller, arguments.as_slice()))
                    }
                    _ => None,
                }
            })
        })
    }

    /// The functions that store to a variable, or hand on its address.
    pub fn writers_of(&self, data: DataId) -> Vec<FuncId> {
        const MAX_USERS: usize = 24;
        let writes =
            |id: &FuncId| self.writes(*id).iter().any(|it| it.address.root == Root::Data(data));
        self.users_of(Symbol::Data(data)).iter().copied().take(MAX_USERS).filter(writes).collect()
    }
}
