//! Makes an input as small and plain as it can be while it still does its job.

use chaski_exec::input::{Leaf, LeafKind, PointerSlot, Usage, compact};
use chaski_exec::{Outcome, Program, Runner, Variation};
use chaski_model::case::{Form, ObjectId, Pointer, Source, TestCase, read_bits, write_bits};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};
use chaski_model::types::TypeKind;

use super::select::Choice;
use crate::board::Grade;
use crate::catalogue::Catalogue;
use crate::fuzz::remove_call;
use crate::lab::QUICK_STEPS;

/// What copying and setting up an input costs, in steps.
const ATTEMPT_OVERHEAD: u64 = 100;

struct Shrinker<'a, 'p> {
    program: &'p Program,
    catalogue: &'a Catalogue<'a>,
    runner: &'a mut Runner<'p>,
    choice: &'a Choice,
    /// Keeps its numbering until a pass ends.
    case: TestCase,
    grade: Grade,
    steps_left: u64,
}

pub(super) fn shrink<'p>(
    program: &'p Program,
    catalogue: &Catalogue,
    runner: &mut Runner<'p>,
    choice: &Choice,
    steps: u64,
) -> TestCase {
    const ROUNDS: usize = 3;
    let case = choice.witness.case.clone();
    let grade = catalogue.rank(&case).grade;
    // However slow its run, a test gets enough attempts to lose what it plainly does not need.
    let steps_left = steps.max((40 * choice.witness.steps).min(8 * steps));
    let mut shrinker = Shrinker { program, catalogue, runner, choice, case, grade, steps_left };
    for _ in 0..ROUNDS {
        let before = shrinker.case.clone();
        for pass in [
            Shrinker::drop_calls,
            Shrinker::drop_environment,
            Shrinker::drop_pointers,
            Shrinker::shorten_buffers,
            Shrinker::simplify_values,
        ] {
            pass(&mut shrinker);
            compact(&mut shrinker.case);
        }
        if shrinker.case == before {
            break;
        }
    }
    shrinker.steps_left += 16 * (choice.witness.steps + ATTEMPT_OVERHEAD);
    shrinker.drop_environment();
    shrinker.supply_arguments();
    compact(&mut shrinker.case);
    shrinker.case
}

impl Shrinker<'_, '_> {
    /// Keeps a change if the input still ends in the same way and fires its labels.
    fn attempt(&mut self, change: impl FnOnce(&mut TestCase) -> Option<()>) -> bool {
        let witness = &self.choice.witness;
        if self.steps_left == 0 {
            return false;
        }
        let mut changed = self.case.clone();
        if change(&mut changed).is_none() {
            return false;
        }
        self.program.shapes().normalise(&mut changed);
        if changed == self.case {
            return false;
        }
        let run = self.runner.replay(&changed, 2 * witness.steps + QUICK_STEPS, Variation::Usual);
        self.steps_left = self.steps_left.saturating_sub(run.work + ATTEMPT_OVERHEAD);
        let ends_alike = match (&run.outcome, &witness.outcome) {
            (Outcome::Returned, witnessed) => witnessed.is_clean(),
            (Outcome::CutOff { .. }, Outcome::CutOff { .. }) => true,
            (outcome, witnessed) => outcome == witnessed,
        };
        let is_steady = !run.depends_on_addresses || witness.rank.grade >= Grade::Fragile;
        let is_kept = ends_alike
            && is_steady
            && self.runner.has_fired(&self.choice.required)
            && self.keeps_grade(&changed);
        if is_kept {
            self.case = changed;
        }
        is_kept
    }

    fn keeps_grade(&self, changed: &TestCase) -> bool {
        let mut compacted = changed.clone();
        compact(&mut compacted);
        let must_stay_documented = self.choice.witness.rank.grade == Grade::DocumentedFault;
        self.catalogue.rank(&compacted).grade <= self.grade
            && self.catalogue.is_allowed(&compacted)
            && (!must_stay_documented || self.program.shapes().is_documented(&compacted))
    }

    fn drop_calls(&mut self) {
        while self.case.calls.len() > 1 && self.attempt(|case| case.calls.pop().map(drop)) {}
        for position in (0..self.case.calls.len().saturating_sub(1)).rev() {
            self.attempt(|case| remove_call(case, position));
        }
        for position in 0..self.case.calls.len() {
            let named =
                self.program.unit().functions[self.case.calls[position].function].parameters.len();
            while self.case.calls[position].arguments.len() > named
                && self.attempt(|case| case.calls[position].arguments.pop().map(drop))
            {}
        }
    }

    fn drop_environment(&mut self) {
        self.attempt(|case| case.standard_input.take().map(drop));
        for position in (0..self.case.failing_allocations.len()).rev() {
            self.attempt(|case| Some(_ = case.failing_allocations.remove(position)));
        }
        for position in (0..self.case.globals.len()).rev() {
            self.attempt(|case| Some(_ = case.globals.remove(position)));
        }
        for script in self.case.scripts.indices() {
            self.least(self.case.scripts[script].answers.len() as u128, |case, count| {
                Some(case.scripts[script].answers.truncate(count as usize))
            });
            for answer in 0..self.case.scripts[script].answers.len() {
                self.attempt(|case| Some(case.scripts[script].answers[answer].outputs.clear()));
            }
        }
        self.drop_unused_stubs();
    }

    fn drop_unused_stubs(&mut self) {
        self.runner.replay(
            &self.case,
            2 * self.choice.witness.steps + QUICK_STEPS,
            Variation::Usual,
        );
        let calls = self.runner.script_calls().to_vec();
        let is_unused = |script: &chaski_model::case::Script, calls: u32| {
            calls == 0 && matches!(script.source, Source::Stub(_))
        };
        let unused: Vec<_> = self
            .case
            .scripts
            .iter_enumerated()
            .zip(calls)
            .filter(|((_, script), calls)| is_unused(script, *calls))
            .map(|((id, _), _)| id)
            .collect();
        chaski_exec::input::compact_without(&mut self.case, &unused);
    }

    fn drop_pointers(&mut self) {
        // A null in place of a pointer would reproduce another fault under the same name.
        if matches!(self.choice.witness.outcome, Outcome::Fault(FaultKind::NullDereference, _)) {
            return;
        }
        for id in self.case.objects.indices() {
            if self.program.shapes().as_argument(&self.case, id).is_none() {
                for (offset, _) in self.case.objects[id].pointers.clone() {
                    self.attempt(|case| Some(case.objects[id].set_pointer(offset, None)));
                }
            }
        }
    }

    /// Finds, by halving, a small value below `current` at which `change` is kept.
    fn least(&mut self, current: u128, change: impl Fn(&mut TestCase, u128) -> Option<()>) {
        if (0..current.min(3)).any(|small| self.attempt(|case| change(case, small))) {
            return;
        }
        let (mut too_small, mut enough) = (2, current);
        while too_small + 1 < enough && self.steps_left > 0 {
            // Halving the number of digits first gets through 64-bit values quickly.
            let (low, high) = (too_small.ilog2(), enough.ilog2());
            let middle =
                if high > low + 2 { 1 << low.midpoint(high) } else { too_small.midpoint(enough) };
            *if self.attempt(|case| change(case, middle)) { &mut enough } else { &mut too_small } =
                middle;
        }
    }

    fn shorten_buffers(&mut self) {
        let (shapes, types) = (self.program.shapes(), &self.program.unit().types);
        for id in self.case.objects.indices() {
            let object = &self.case.objects[id];
            let is_paired =
                shapes.pairs(&self.case).iter().any(|pair| pair.buffer == id && pair.start == 0);
            if object.form == Form::Value || object.form == Form::Sized && !is_paired {
                continue;
            }
            let (size, is_text, least) = (
                types[object.element].size as usize,
                object.form == Form::Text,
                u32::from(object.form == Form::Growing),
            );
            let is_flat = shapes.is_flat(object.element);
            self.least(object.count.into(), |case, count| {
                shapes.resize(
                    &mut case.objects[id],
                    (count as u32).checked_sub(least).map(|_| count as u32)?,
                );
                Some(shapes.adopt_length(case, id))
            });
            let mut chunk = if is_flat {
                (self.case.objects[id].count as usize).next_power_of_two() / 2
            } else {
                0
            };
            while chunk > 0
                && self.steps_left > 0
                && self.case.objects[id].count as usize <= 64 * chunk
            {
                let mut start = 0;
                while start + chunk + usize::from(is_text) + (least as usize)
                    <= self.case.objects[id].count as usize
                {
                    let is_removed = self.attempt(|case| {
                        let object = &mut case.objects[id];
                        object.bytes.drain(start * size..(start + chunk) * size);
                        object.count -= chunk as u32;
                        Some(shapes.adopt_length(case, id))
                    });
                    start += if is_removed { 0 } else { chunk };
                }
                chunk /= 2;
            }
        }
    }

    fn simplify_values(&mut self) {
        let shapes = self.program.shapes();
        for id in self.case.objects.indices() {
            let blank = self.blank(id);
            if blank == 0 && self.attempt(|case| Some(case.objects[id].bytes.fill(0))) {
                continue;
            }
            self.clear_padding(id);
            for row in
                shapes.leaves(&self.case.objects[id]).into_iter().filter(|leaf| !leaf.is_pointer())
            {
                let count = row.count - u32::from(self.case.objects[id].form == Form::Text);
                self.blank_out(id, row, 0..count, blank);
            }
        }
    }

    /// The byte that says least: a letter in text, and otherwise zero.
    fn blank(&self, id: ObjectId) -> u8 {
        if self.case.objects[id].form == Form::Text { b'a' } else { 0 }
    }

    /// A test cannot spell the bits between fields.
    fn clear_padding(&mut self, id: ObjectId) {
        let object = &self.case.objects[id];
        let mut bytes = vec![0; object.bytes.len()];
        for row in self.program.shapes().leaves(object) {
            for leaf in (0..row.count).map(|index| row.at(index)) {
                write_bits(
                    &mut bytes,
                    leaf.bit_offset,
                    leaf.bits,
                    read_bits(&object.bytes, leaf.bit_offset, leaf.bits),
                );
            }
        }
        self.attempt(|case| Some(case.objects[id].bytes = bytes));
    }

    /// Blanks as much of a row as it can, by halves, and simplifies what is left.
    fn blank_out(&mut self, id: ObjectId, row: Leaf, range: std::ops::Range<u32>, blank: u8) {
        let bytes = &self.case.objects[id].bytes;
        if range.is_empty()
            || self.steps_left == 0
            || bytes.len() < row.at(range.end - 1).bytes().end as usize
        {
            return;
        }
        let is_blank = range
            .clone()
            .all(|index| read_bits(bytes, row.at(index).bit_offset, row.bits) == blank.into());
        let fill = |case: &mut TestCase| {
            Some(range.clone().for_each(|index| {
                write_bits(
                    &mut case.objects[id].bytes,
                    row.at(index).bit_offset,
                    row.bits,
                    blank.into(),
                )
            }))
        };
        if is_blank || self.attempt(fill) {
            return;
        }
        if range.len() == 1 {
            return self.simplify_scalar(id, row.at(range.start));
        }
        let middle = range.start.midpoint(range.end);
        self.blank_out(id, row, range.start..middle, blank);
        self.blank_out(id, row, middle..range.end, blank);
    }

    fn simplify_scalar(&mut self, id: ObjectId, leaf: Leaf) {
        let object = &self.case.objects[id];
        let old = read_bits(&object.bytes, leaf.bit_offset, leaf.bits);
        let set = move |case: &mut TestCase, value: u128| {
            let bytes = &mut case.objects[id].bytes;
            (bytes.len() >= leaf.bytes().end as usize)
                .then(|| write_bits(bytes, leaf.bit_offset, leaf.bits, value))
        };
        let kind = &self.program.unit().types[leaf.ty].kind;
        let is_character =
            matches!(kind, TypeKind::Char { .. }) || leaf.bits == 8 && object.count > 1;
        let plainer: Vec<u128> = match (leaf.kind, kind) {
            (LeafKind::Float, _) => plain_floats(old, leaf.bits),
            (_, TypeKind::Enum { enumerators, .. }) => enumerators
                .iter()
                .take(64)
                .map(|name| name.value as u128 & mask(leaf.bits))
                .collect(),
            _ if is_character && (0x20..0x7f).contains(&old) => return,
            _ if is_character => vec![1, b'a'.into(), b'0'.into(), b' '.into(), 0x80],
            _ => Vec::new(),
        };
        if plainer.into_iter().any(|value| value == old || self.attempt(|case| set(case, value)))
            || leaf.kind == LeafKind::Float
            || is_character
        {
            return;
        }
        let value = if leaf.kind == (LeafKind::Int { signed: true }) {
            signed(old, leaf.bits)
        } else {
            old.min(i128::MAX as u128) as i128
        };
        if value < 0 && self.attempt(|case| set(case, 1)) {
            return;
        }
        self.least(value.unsigned_abs(), |case, size| {
            set(case, if value < 0 { size.wrapping_neg() } else { size })
        });
    }

    /// A careful caller passes real pointers, even where this path never looks at them.
    fn supply_arguments(&mut self) {
        let (shapes, types) = (self.program.shapes(), &self.program.unit().types);
        for object in
            self.case.calls.iter().flat_map(|call| call.arguments.clone()).collect::<Vec<_>>()
        {
            let value = &self.case.objects[object];
            let is_data = types.pointee(value.element).is_some_and(|pointee| {
                types[pointee].size > 0 || shapes.is_paired_argument(&self.case, object)
            });
            if is_data && value.pointer_at(0).is_none() {
                self.attempt(|case| {
                    let leaf = shapes.leaf_at(case, PointerSlot { object, offset: 0 })?;
                    shapes.point(case, object, leaf, Usage::Dereferenced)?;
                    matches!(
                        case.objects[object].pointer_at(0),
                        Some(Pointer::Object { .. } | Pointer::Stream(_))
                    )
                    .then_some(())
                });
            }
        }
    }
}

/// Floats to try in place of `old`, plainest first: small whole numbers, then ever more digits.
fn plain_floats(old: u128, bits: u8) -> Vec<u128> {
    let value = float_to_f64(old, bits);
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    let power_of_ten = 10f64.powf(value.abs().log10().round()).copysign(value);
    let scales = [1.0, -1.0, 2.0, 0.5, 10.0, 1e3, 1e9, -1e9]
        .into_iter()
        .filter(|plain: &f64| value.is_nan() || plain.abs() <= value.abs() || value.abs() < 1.0);
    scales
        .chain([power_of_ten].into_iter().filter(|_| value.is_normal()))
        .chain(rounded)
        .map(|plain| float_from_f64(plain, bits))
        .collect()
}
