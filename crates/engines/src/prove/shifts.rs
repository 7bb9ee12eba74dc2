//! Signed left shifts that lose bits. ISO C leaves them undefined and the sanitizers stop at them, but
//! gcc and clang give the wrapped result. So what lies behind one runs in every real build: no test can
//! cover it, and yet to call it uncoverable would hide live code that is untested.

use chaski_model::fault::FaultKind;
use chaski_model::objective::{Cause, Status};
use chaski_model::proof::Proof;

use super::Prover;
use crate::ranges::{Analysis, Mode};

/// A proof that assumes this still spares the search, but the user never gets it.
const NO_SHIFT_WRAPS: &str = "no signed shift wraps";

impl Prover<'_> {
    pub(super) fn with_wrapping_shifts(&self) -> &Analysis {
        self.with_wrapping_shifts.get_or_init(|| {
            let mode = Mode { wraps_shifts: true, ..self.boldest().mode };
            Analysis::of(&self.world, mode, &|| false).expect("nothing stops it")
        })
    }
}

/// Marks a proof that lies behind a shift, unless it `holds_if_shifts_wrap`.
pub(super) fn weigh(mut proof: Proof, holds_if_shifts_wrap: impl FnOnce() -> bool) -> Proof {
    let is_behind_shift =
        proof.behind_fault.as_ref().is_some_and(|it| it.kind == FaultKind::InvalidShift);
    if is_behind_shift && !holds_if_shifts_wrap() {
        proof.assumptions.push(NO_SHIFT_WRAPS.to_owned());
    }
    proof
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
