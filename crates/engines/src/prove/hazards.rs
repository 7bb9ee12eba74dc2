//! Lists the places at which a run may fail an assertion or have a run-time error.

use std::collections::BTreeSet;

use chaski_ir::{FuncId, Instruction, Kind, Origin, Symbol};
use chaski_model::fault::FaultKind;
use chaski_model::unit::FunctionId;

use super::Prover;
use crate::ranges::{Event, FaultSite};

impl Prover<'_> {
    /// In the unit's functions that the entries can get to, by line.
    pub(super) fn hazards(&self, entries: &[FunctionId]) -> Vec<(FuncId, FaultSite)> {
        let world = &self.world;
        let roots = world
            .declarations
            .iter()
            .filter(|it| entries.contains(it.1))
            .map(|it| Symbol::Function(*it.0));
        let mut hazards = BTreeSet::new();
        for symbol in world.module.reachable(roots) {
            let Symbol::Function(id) = symbol else { continue };
            let function = &world.module.functions[id];
            for block in function.blocks.iter().filter(|_| function.origin == Origin::Unit) {
                let sites = block
                    .instructions
                    .iter()
                    .filter_map(|it| Some((self.hazard(id, it)?, it.position)));
                let sites = sites.chain(
                    world
                        .is_fault(function, block)
                        .then_some((FaultKind::UnreachableReached, block.position)),
                );
                hazards.extend(
                    sites.map(|(kind, position)| (id, position.map(|it| (it.line, it.file)), kind)),
                );
            }
        }
        let site = |(id, place, kind): (_, Option<_>, _)| {
            (
                id,
                FaultSite {
                    kind,
                    position: place.map(|(line, file)| chaski_ir::Position { file, line }),
                },
            )
        };
        hazards.into_iter().map(site).collect()
    }

    fn hazard(
        &self,
        id: FuncId,
        Instruction { kind, position, .. }: &Instruction,
    ) -> Option<FaultKind> {
        match *kind {
            Kind::Checked { .. } => Some(FaultKind::SignedOverflow),
            Kind::Check { fault, .. } => Some(fault),
            Kind::Call { callee, ref arguments, .. } => {
                self.world.hazard_of_call(&self.world.module.functions[id], callee, arguments)
            }
            // The use of a variable by its name is not worth listing, unless it can go wrong.
            Kind::Load { address, .. }
            | Kind::Store { address, .. }
            | Kind::Copy { to: address, .. }
            | Kind::Fill { to: address, .. } => {
                let event =
                    Event::Fault(FaultSite { kind: FaultKind::OutOfBounds, position: *position });
                let is_plain = self.labels.contains_key(&id) && {
                    let body = self.world.body(id);
                    matches!(
                        body.kind(body.split_constant(address).0),
                        None | Some(Kind::Allocate { .. })
                    ) && self.boldest().functions[id]
                        .as_ref()
                        .is_none_or(|it| !it.events.contains(&event))
                };
                (!is_plain).then_some(FaultKind::OutOfBounds)
            }
            _ => None,
        }
    }
}
