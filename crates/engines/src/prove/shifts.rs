//! Signed left shifts that lose bits. ISO C leaves them undefined and the sanitizers stop at them, but
//! gcc and clang give the wrapped result. So what lies behind one runs in every real build: no test can
//! cover it, and yet to call it uncoverable would hide live code that is untested.

use chaski_ir::{FuncId, Instruction, Kind, Position};
use chaski_model::fault::{Fault, FaultKind};
use chaski_model::objective::{Cause, Status};
use chaski_model::proof::Proof;

use super::Prover;
use crate::flow::World;
use crate::ranges::{Analysis, Event, FaultSite, Mode};

/// A proof that assumes this still spares the search, but the user never gets it.
const NO_SHIFT_WRAPS: &str = "no signed shift wraps";

impl Prover<'_> {
    pub(super) fn with_wrapping_shifts(&self) -> &Analysis {
        self.with_wrapping_shifts.get_or_init(|| {
            let mode = Mode { wraps_shifts: true, ..self.boldest().mode };
            Analysis::of(&self.world, mode, &|| false).expect("nothing stops it")
        })
    }

    /// Marks a proof about `function` that rests on some fault, unless it `holds_if_shifts_wrap`. It may
    /// need a shift whichever fault it names.
    pub(super) fn weigh_shifts(
        &self,
        mut proof: Proof,
        function: FuncId,
        holds_if_shifts_wrap: impl FnOnce() -> bool,
    ) -> Proof {
        let Some(named) = &proof.behind_fault else { return proof };
        let shifts = self.shifts_that_may_wrap.iter();
        let nearest = shifts.min_by_key(|(id, at)| {
            (*id != function, at.map_or(0, |it| it.line).abs_diff(named.location.line))
        });
        if let Some((_, position)) = nearest.filter(|_| !holds_if_shifts_wrap()) {
            proof.behind_fault =
                Some(Fault { kind: FaultKind::InvalidShift, location: self.location(*position) });
            proof.assumptions.push(NO_SHIFT_WRAPS.to_owned());
        }
        proof
    }
}

pub(super) fn that_may_wrap(world: &World, analysis: &Analysis) -> Vec<(FuncId, Option<Position>)> {
    let shifts = world.known().flat_map(|(id, body)| {
        body.instructions().filter_map(move |(_, &Instruction { ref kind, position, .. })| {
            let Kind::Check { holds, fault: kind @ FaultKind::InvalidShift } = *kind else {
                return None;
            };
            let may_fail = analysis.functions[id]
                .as_ref()?
                .events
                .contains(&Event::Fault(FaultSite { kind, position }));
            (may_fail && body.count_check(holds) != Some(holds)).then_some((id, position))
        })
    });
    shifts.collect()
}

/// What the user is told of an objective with this proof.
pub(super) fn status_of(proof: Proof) -> Status {
    let is_marked = proof.assumptions.iter().any(|it| it == NO_SHIFT_WRAPS);
    let Some(fault) = proof.behind_fault.as_ref().filter(|_| is_marked) else {
        return Status::Uncoverable(proof);
    };
    let reason = format!(
        "it lies behind a signed shift that overflows, as on line {}, at which tests must stop; gcc and clang \
         go on, so it may be live code: make the shift unsigned, or compile with -fwrapv",
        fault.location.line
    );
    Status::Unknown { cause: Cause::Unsupported, reason }
}
