//! What a slice has met, and which of it a solver is known to find hard.

use chaski_ir::{DataId, FuncId};
use chaski_model::scalar::Operator;

use super::memory::Field;
use super::progress::Spot;

/// Each list has what is nearest to the condition first.
#[derive(Default)]
pub struct Signs {
    pub work: Vec<Work>,
    /// Each with the function that calls it.
    pub stubs: Vec<(FuncId, FuncId)>,
    pub errno_readers: Vec<FuncId>,
    pub statics: Vec<DataId>,
    /// Each of those with a function that loads it.
    pub readers: Vec<(DataId, FuncId)>,
    pub fields: Vec<Field>,
    /// Those that tests give values to, by function and position.
    pub parameters: Vec<(FuncId, usize)>,
    /// The functions of the C library.
    pub library_calls: Vec<FuncId>,
    /// The nearest block that would change a value, and that no run entered.
    pub unwritten: Option<Spot>,
    pub has_register: bool,
    /// The nearest function that calls through a pointer.
    pub callback_caller: Option<FuncId>,
}

/// What one function computes for the condition.
#[derive(Clone, Copy)]
pub struct Work {
    pub function: FuncId,
    /// It computes the value itself, and not just a choice among values.
    pub is_direct: bool,
    /// Of a loop that carries a value from round to round.
    pub loop_line: Option<u32>,
    /// Its result comes from calls of itself, which are a loop too.
    pub is_recursive: bool,
    /// A library function on floats, which the host computes.
    pub host_call: Option<FuncId>,
    /// In constant tables, at a variable index.
    pub lookups: u32,
    /// Exclusive ors, and products with a large constant.
    scrambles: u32,
    shifts: u32,
    sums: u32,
    non_linear: u32,
    floats: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hardship {
    HostCall(FuncId),
    /// Each of these has its number of operations.
    Hash(u32),
    NonLinear(u32),
    Floats(u32),
}

pub fn note<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl Signs {
    pub fn work_in(&mut self, function: FuncId, choices: u8) -> &mut Work {
        let is_direct = choices == 0;
        let known =
            self.work.iter().position(|it| (it.function, it.is_direct) == (function, is_direct));
        let position = known.unwrap_or_else(|| {
            self.work.push(Work {
                function,
                is_direct,
                loop_line: None,
                is_recursive: false,
                host_call: None,
                lookups: 0,
                scrambles: 0,
                shifts: 0,
                sums: 0,
                non_linear: 0,
                floats: 0,
            });
            self.work.len() - 1
        });
        &mut self.work[position]
    }

    /// The nearest function whose work is hard. A hash or a host call outweighs plain arithmetic,
    /// and of that, what a loop repeats outweighs what is done once.
    pub fn hardship(&self) -> Option<(Work, Hardship)> {
        let hard = self.work.iter().filter_map(|work| Some((*work, self.hardship_of(work)?)));
        hard.min_by_key(|(work, it)| {
            let is_plain = matches!(it, Hardship::NonLinear(_) | Hardship::Floats(_));
            (!work.is_direct, is_plain, is_plain && work.loop_line.is_none())
        })
    }

    fn hardship_of(&self, work: &Work) -> Option<Hardship> {
        let mixing = work.scrambles + work.shifts + work.lookups;
        let is_repeated =
            self.work.iter().any(|it| it.is_direct == work.is_direct && it.loop_line.is_some());
        let is_hash = work.scrambles > 0 && mixing >= if is_repeated { 2 } else { 6 };
        (work.host_call.map(Hardship::HostCall))
            .or(is_hash.then_some(Hardship::Hash(mixing)))
            .or((work.floats > 0).then_some(Hardship::Floats(work.floats)))
            .or((work.non_linear > 0).then_some(Hardship::NonLinear(work.non_linear)))
    }

    /// A function near the condition with a loop that counts or sums, and the loop's line.
    pub fn carrying_loop(&self) -> Option<(Work, u32)> {
        const NEAR: usize = 3;
        let mut near = self.work.iter().take(NEAR).filter(|work| work.sums > 0);
        near.find_map(|work| Some((*work, work.loop_line?)))
    }

    /// The block that would change the condition, if no input can.
    pub fn only_unwritten(&self) -> Option<Spot> {
        let has_inputs = self.has_register
            || self.callback_caller.is_some()
            || self.stubs.len()
                + self.errno_readers.len()
                + self.statics.len()
                + self.fields.len()
                + self.parameters.len()
                > 0;
        self.unwritten.filter(|_| !has_inputs)
    }
}

impl Work {
    /// `constant` is the operand that is one, if any is.
    pub fn count(&mut self, operator: Operator, constant: Option<i128>) {
        use Operator::*;
        // Smaller factors are sizes and digits.
        const LARGE_FACTOR: u128 = 31;
        match (operator, constant.map(i128::unsigned_abs)) {
            // That is how `!` and `~` are computed.
            (Xor, Some(1)) => {}
            (Xor, _) => self.scrambles += 1,
            (Mul, Some(factor @ LARGE_FACTOR..)) if factor % 2 == 1 => {
                self.scrambles += 1;
                self.shifts += 1;
            }
            (ShiftLeft | ShiftRightLogical | ShiftRightArithmetic, _) => self.shifts += 1,
            (Mul | UnsignedDiv | SignedDiv | UnsignedRem | SignedRem, None) => self.non_linear += 1,
            (Add | Sub, _) => self.sums += 1,
            (FloatAdd | FloatSub | FloatMul | FloatDiv, _) => self.floats += 1,
            _ => {}
        }
    }
}
