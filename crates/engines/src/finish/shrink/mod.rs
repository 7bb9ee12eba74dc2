//! Makes an input as small and plain as it can be while it still does its job.

mod arguments;
mod process;
mod split;
mod values;

use chaski_exec::input::{compact, remove_call};
use chaski_exec::{Outcome, Program, Runner, Variation};
use chaski_model::case::{Form, ObjectId, Pointer, Source, TestCase};
use chaski_model::fault::FaultKind;

pub(super) use self::split::split;
use super::select::Choice;
use crate::board::Grade;
use crate::catalogue::Catalogue;

use crate::lab::QUICK_STEPS;

/// What copying and setting up an input costs, in steps.
const ATTEMPT_OVERHEAD: u64 = 100;

const MAX_REAIMS: u32 = 10;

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
    if choice.required.is_empty() && !choice.is_reproducer {
        return case;
    }
    let grade = catalogue.rank(&case).grade;
    // However slow its run, a test gets enough attempts to lose what it plainly does not need.
    let steps_left = steps.max((40 * choice.witness.steps).min(8 * steps));
    let mut shrinker = Shrinker { program, catalogue, runner, choice, case, grade, steps_left };
    // These make a run of a program readable at once, where bytes one by one may take too long.
    shrinker.drop_words();
    shrinker.split_words();
    shrinker.drop_words();
    shrinker.drop_surroundings();
    shrinker.spell_words();
    shrinker.spell_contents();
    for _ in 0..ROUNDS {
        let before = shrinker.case.clone();
        for pass in [
            Shrinker::drop_calls,
            Shrinker::drop_words,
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
    for pass in [
        Shrinker::drop_environment,
        Shrinker::separate_arguments,
        Shrinker::simplify_makers,
        Shrinker::supply_arguments,
        Shrinker::drop_calls,
        Shrinker::spell_text,
        Shrinker::spell_words,
        Shrinker::spell_contents,
    ] {
        shrinker.steps_left += 12 * (choice.witness.steps + ATTEMPT_OVERHEAD);
        pass(&mut shrinker);
        compact(&mut shrinker.case);
    }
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
        let run = self.runner.replay_renaming(&mut changed, 2 * witness.steps + QUICK_STEPS);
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

    /// As [`Self::attempt`], for a change that can always be made.
    fn edit(&mut self, change: impl FnOnce(&mut TestCase)) -> bool {
        self.attempt(|case| {
            change(case);
            Some(())
        })
    }

    /// As [`Self::attempt`], for a change after which the allocation that must fail may have another
    /// number.
    fn attempt_reaiming(&mut self, change: impl Fn(&mut TestCase) -> Option<()>) -> bool {
        let Some(&first) = self.case.failing_allocations.first() else {
            return self.attempt(change);
        };
        let others = (0..first.saturating_add(3).min(MAX_REAIMS)).filter(|other| *other != first);
        [first].into_iter().chain(others).any(|aim| {
            let before = self.case.clone();
            self.attempt(|case| {
                change(case).filter(|()| *case != before)?;
                case.failing_allocations.iter_mut().for_each(|nth| *nth = *nth - first + aim);
                Some(())
            })
        })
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
            // A call that can only read a struct does not make filling it in any less invented.
            let grade = self.grade;
            if self.only_reads(position) {
                self.grade = grade.max(Grade::Invented);
            }
            if !self.attempt_reaiming(|case| remove_call(case, position)) {
                self.grade = grade;
            }
        }
        for position in 0..self.case.calls.len() {
            let named =
                self.program.unit().functions[self.case.calls[position].function].parameters.len();
            while self.case.calls[position].arguments.len() > named
                && self.attempt(|case| case.calls[position].arguments.pop().map(drop))
            {}
        }
    }

    fn only_reads(&self, position: usize) -> bool {
        let unit = self.program.unit();
        let parameters = &unit.functions[self.case.calls[position].function].parameters;
        let mut targets = parameters.iter().filter_map(|it| unit.types.pointee(it.ty)).peekable();
        targets.peek().is_some() && targets.all(|target| unit.types[target].is_const)
    }

    fn drop_environment(&mut self) {
        // A program that reads it is given some text in the end.
        self.attempt(|case| case.standard_input.take_if(|_| case.process.is_none()).map(drop));
        for position in (0..self.case.failing_allocations.len()).rev() {
            self.edit(|case| _ = case.failing_allocations.remove(position));
        }
        for position in (0..self.case.globals.len()).rev() {
            self.edit(|case| _ = case.globals.remove(position));
        }
        for script in self.case.scripts.indices() {
            self.least(self.case.scripts[script].answers.len() as u128, |this, count| {
                this.edit(|case| case.scripts[script].answers.truncate(count as usize))
            });
            for answer in 0..self.case.scripts[script].answers.len() {
                self.edit(|case| case.scripts[script].answers[answer].outputs.clear());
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
                    self.edit(|case| case.objects[id].set_pointer(offset, None));
                }
            }
        }
    }

    /// Finds, by halving, a small value below `current` at which a change is kept.
    fn least(&mut self, current: u128, is_kept: impl Fn(&mut Self, u128) -> bool) {
        if (0..current.min(3)).any(|small| is_kept(self, small)) {
            return;
        }
        let (mut too_small, mut enough) = (2, current);
        while too_small + 1 < enough && self.steps_left > 0 {
            // Halving the number of digits first gets through 64-bit values quickly.
            let (low, high) = (too_small.ilog2(), enough.ilog2());
            let middle =
                if high > low + 2 { 1 << low.midpoint(high) } else { too_small.midpoint(enough) };
            *if is_kept(self, middle) { &mut enough } else { &mut too_small } = middle;
        }
    }

    fn shorten_buffers(&mut self) {
        let shapes = self.program.shapes();
        for id in self.case.objects.indices() {
            let object = &self.case.objects[id];
            let is_paired =
                shapes.pairs(&self.case).iter().any(|pair| pair.buffer == id && pair.start == 0);
            if object.form == Form::Value || object.form == Form::Sized && !is_paired {
                continue;
            }
            let (least, is_flat) = (object.form == Form::Growing, shapes.is_flat(object.element));
            if is_flat {
                self.drop_lead(id);
            }
            self.least(self.case.objects[id].count.into(), |this, count| {
                count >= least.into()
                    && this.attempt_reaiming(|case| {
                        shapes.resize(&mut case.objects[id], count as u32);
                        shapes.adopt_length(case, id);
                        Some(())
                    })
            });
            if is_flat {
                self.drop_chunks(id);
            }
        }
    }

    /// Removes what comes before the first pointer into a buffer.
    fn drop_lead(&mut self, id: ObjectId) {
        let size = self.program.unit().types[self.case.objects[id].element].size.max(1) as u32;
        self.attempt(|case| {
            let pointers = case.objects.iter_mut().flat_map(|object| &mut object.pointers);
            let offsets = pointers.filter_map(|(_, pointer)| match pointer {
                Pointer::Object { object, offset } if *object == id => Some(offset),
                _ => None,
            });
            let offsets: Vec<_> = offsets.collect();
            let lead = offsets.iter().map(|offset| **offset / size).min()?;
            offsets.into_iter().for_each(|offset| *offset -= lead * size);
            let object = &mut case.objects[id];
            object.count = object.count.checked_sub(lead).filter(|rest| *rest > 0)?;
            object.bytes.drain(..(lead * size) as usize);
            Some(())
        });
    }

    /// Removes ever shorter runs of elements from a buffer with no pointers in it.
    fn drop_chunks(&mut self, id: ObjectId) {
        let (shapes, object) = (self.program.shapes(), &self.case.objects[id]);
        let size = self.program.unit().types[object.element].size as usize;
        let kept = usize::from(matches!(object.form, Form::Text | Form::Growing));
        let count = |this: &Self| this.case.objects[id].count as usize;
        let mut chunk = count(self).next_power_of_two() / 2;
        while chunk > 0 && self.steps_left > 0 && count(self) <= 64 * chunk {
            let mut start = 0;
            while start + chunk + kept <= count(self) {
                let is_removed = self.edit(|case| {
                    let object = &mut case.objects[id];
                    object.bytes.drain(start * size..(start + chunk) * size);
                    object.count -= chunk as u32;
                    shapes.adopt_length(case, id);
                });
                start += if is_removed { 0 } else { chunk };
            }
            chunk /= 2;
        }
    }
}
