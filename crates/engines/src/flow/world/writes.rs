//! What each call may write, and where that may happen at a time that the IR does not show.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use chaski_ir::{FuncId, Function, Instruction, Kind, Value};
use rustc_hash::FxHashMap;

use super::{Callee, Storage, Unordered, World};
use crate::flow::loops::components;
use crate::flow::{Effects, Loop, Object, Place};

impl World<'_> {
    /// A volatile or atomic read may be waiting for an interrupt or another thread, so it counts as
    /// unknown code.
    pub fn effects(&self, function: FuncId, instruction: &Instruction) -> Arc<Effects> {
        let body = self.body(function);
        let written = |address: Value| {
            Effects::of_write(&body.points_to[address], |it| self.is_escaped(function, it))
        };
        Arc::new(match instruction.kind {
            Kind::Load { volatile: true, .. } => Effects::UNKNOWN,
            Kind::Store { address: to, .. }
            | Kind::Copy { to, .. }
            | Kind::Fill { to, .. }
            | Kind::BeginLifetime(to) => written(to),
            Kind::Call { callee, .. } => match self.callee(body.function, callee) {
                Callee::Known(callee) => return Arc::clone(&self.effects[callee]),
                Callee::Library(library) if !library.is_pure => Effects::SHARED,
                Callee::Unknown => Effects::UNKNOWN,
                _ => Effects::default(),
            },
            _ => Effects::default(),
        })
    }

    pub fn effects_of_loop(&self, function: FuncId, looping: &Loop) -> Effects {
        let mut effects = Effects::default();
        for block in looping.blocks.iter().map(|id| &self.module.functions[function].blocks[*id]) {
            block.instructions.iter().for_each(|it| effects.add(&self.effects(function, it)));
        }
        effects
    }

    pub(super) fn find_effects(&mut self) {
        let mut calls = Vec::new();
        for (id, body) in self.known() {
            for (_, instruction) in body.instructions() {
                if let Kind::Call { callee, .. } = instruction.kind
                    && let Callee::Known(callee) = self.callee(body.function, callee)
                {
                    calls.push((id.raw(), callee.raw()));
                }
            }
        }
        calls.iter().for_each(|call| {
            _ = self.callers[FuncId::from_raw(call.1)].insert(FuncId::from_raw(call.0))
        });
        let groups = components(self.bodies.len(), calls).into_iter();
        self.groups = groups.map(|group| group.into_iter().map(FuncId::new).collect()).collect();
        self.groups.retain(|group| self.bodies[group[0]].is_some());
        for group in self.groups.clone() {
            let mut effects = Effects::default();
            for &id in &group {
                let body = self.body(id);
                // A caller cannot see what happens to the locals of this call.
                let is_local =
                    |to: Value| matches!(body.points_to[to].only(), Some(Object::Local(_)));
                for (_, instruction) in body.instructions() {
                    if !matches!(instruction.kind, Kind::Store { address: to, .. } | Kind::Copy { to, .. } | Kind::Fill { to, .. } | Kind::BeginLifetime(to) if is_local(to))
                    {
                        effects.add(&self.effects(id, instruction));
                    }
                }
            }
            effects.private.retain(|object| matches!(object, Object::Data(_)));
            let effects = Arc::new(effects);
            group.iter().for_each(|id| self.effects[*id] = Arc::clone(&effects));
        }
    }

    pub(super) fn heed_interrupts(&mut self) {
        let mut effects = Effects::default();
        for (id, function) in self.module.functions.iter_enumerated() {
            if self.unit.caveats.interrupt_handlers.contains(&function.name) {
                effects.add(
                    &self.bodies[id]
                        .as_ref()
                        .map_or(Effects::UNKNOWN, |_| (*self.effects[id]).clone()),
                );
            }
        }
        if effects.reenters {
            self.effects.iter().for_each(|it| effects.add(it));
        }
        self.is_interrupted = effects.shared;
        for object in effects.private {
            if let Object::Data(data) = object {
                self.storage[data] = Storage::Arbitrary;
            }
        }
    }

    pub(super) fn find_unordered(&mut self) {
        let mut unordered = FxHashMap::default();
        for (id, body) in self.known() {
            let Some(ranges) = self.unit.caveats.unordered.get(&body.function.name) else {
                continue;
            };
            let lines =
                body.instructions().filter_map(|(place, it)| Some((it.position?.line, place)));
            let lines = BTreeSet::from_iter(lines);
            for range in merged(ranges) {
                let within = lines
                    .range((*range.start(), (Function::ENTRY, 0))..)
                    .take_while(|it| it.0 <= *range.end());
                let places = Vec::from_iter(within.map(|it| it.1));
                let rank = |place: &Place| (body.ranks[place.0], place.1);
                let calls = places
                    .iter()
                    .filter(|it| matches!(body.instruction(**it).kind, Kind::Call { .. }));
                let mut effects = Effects::default();
                calls
                    .clone()
                    .for_each(|call| effects.add(&self.effects(id, body.instruction(*call))));
                let (effects, last_call) = (Arc::new(effects), calls.map(rank).max());
                for place in places {
                    let precedes_call = Some(rank(&place)) < last_call;
                    unordered.insert(
                        (id, place),
                        Unordered { effects: Arc::clone(&effects), precedes_call },
                    );
                }
            }
        }
        self.unordered = unordered;
    }
}

/// Ranges that share a line become one.
fn merged(ranges: &[RangeInclusive<u32>]) -> Vec<RangeInclusive<u32>> {
    let mut merged: Vec<RangeInclusive<u32>> = Vec::new();
    for (start, end) in BTreeSet::from_iter(ranges.iter().map(|it| (*it.start(), *it.end()))) {
        match merged.last_mut() {
            Some(last) if start <= *last.end() => *last = *last.start()..=end.max(*last.end()),
            _ => merged.push(start..=end),
        }
    }
    merged
}
