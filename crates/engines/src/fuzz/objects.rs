//! Mutation of the objects of C++: how each is made, and what is done to it before the last call.

use chaski_exec::input::{insert_calls, remove_call};
use chaski_model::case::{Call, Pointer, TestCase};
use chaski_model::unit::FunctionId;

use super::sequences::{MAX_CALLS, prepend};
use super::{Mutator, pick};

impl Mutator<'_, '_> {
    pub(super) fn has_objects(&self, case: &TestCase) -> bool {
        case.calls.last().is_some_and(|call| {
            self.lab.program.shapes().object_parameters(call.function).next().is_some()
        })
    }

    pub(super) fn change_objects(&mut self, case: &mut TestCase) -> Option<()> {
        match self.rng.u8(..16) {
            0 | 1 => {
                let position =
                    self.rng.usize(..case.calls.len().checked_sub(1).filter(|it| *it > 0)?);
                remove_call(case, position)
            }
            2 | 3 => self.share_object(case),
            4..8 => self.adopt_objects(case),
            _ if case.calls.len() >= MAX_CALLS => None,
            8..11 => self.remake_object(case),
            _ => self.use_object(case),
        }
    }

    /// A call, mostly the last, and the position of an object among its arguments.
    fn pick_argument(&mut self, case: &TestCase) -> Option<(usize, usize)> {
        let call = if self.rng.u8(..3) == 0 {
            self.rng.usize(..case.calls.len())
        } else {
            case.calls.len() - 1
        };
        let parameters =
            Vec::from_iter(self.lab.program.shapes().object_parameters(case.calls[call].function));
        Some((call, pick(self.rng, &parameters)?.1))
    }

    /// Gives an argument another of the objects that are there.
    fn share_object(&mut self, case: &mut TestCase) -> Option<()> {
        let (call, position) = self.pick_argument(case)?;
        let objects = self.lab.program.shapes().objects_for(
            case,
            (case.calls[call].function, position),
            call,
        );
        let (argument, object) = (case.calls[call].arguments[position], *pick(self.rng, &objects)?);
        (case.objects[argument].pointer_at(0) != Some(object))
            .then(|| case.objects[argument].set_pointer(0, Some(object)))
    }

    /// Has an argument come from a new call, which may well take the object that it replaces.
    fn remake_object(&mut self, case: &mut TestCase) -> Option<()> {
        let (call, position) = self.pick_argument(case)?;
        let (argument, makers) = (
            case.calls[call].arguments[position],
            self.lab.program.shapes().makers((case.calls[call].function, position)),
        );
        let likely = if self.rng.bool() { makers } else { &makers[..makers.len().min(6)] };
        let maker = *pick(self.rng, likely)?;
        let made = self.call_among_objects(case, maker, call);
        insert_calls(case, call, vec![made]);
        case.objects[argument].set_pointer(0, Some(Pointer::Result { call: call as u32 }));
        Some(())
    }

    /// Does something to an object at some time before the last call.
    fn use_object(&mut self, case: &mut TestCase) -> Option<()> {
        let (shapes, last) = (self.lab.program.shapes(), case.calls.len() - 1);
        let givers = Vec::from_iter(
            (0..last).filter(|at| shapes.class_made_by(case.calls[*at].function).is_some()),
        );
        let giver = *pick(self.rng, &givers)?;
        let takers = shapes.takers(case.calls[giver].function);
        let unit = self.lab.program.unit();
        let changes = |&(function, position): &(FunctionId, usize)| {
            unit.types
                .pointee(unit.functions[function].parameters[position].ty)
                .is_some_and(|it| !unit.types[it].is_const)
        };
        let drawn = Option::<Vec<_>>::from_iter((0..4).map(|_| pick(self.rng, takers).copied()))?;
        let (function, position) = drawn.iter().copied().find(changes).unwrap_or(drawn[0]);
        let at = if self.rng.bool() { last } else { self.rng.usize(giver + 1..=last) };
        let call = self.call_among_objects(case, function, at);
        case.objects[call.arguments[position]]
            .set_pointer(0, Some(Pointer::Result { call: giver as u32 }));
        insert_calls(case, at, vec![call]);
        Some(())
    }

    /// A call to go at `end`, mostly on the objects that are there by then. The others are made on demand.
    fn call_among_objects(
        &mut self,
        case: &mut TestCase,
        function: FunctionId,
        end: usize,
    ) -> Call {
        let (shapes, call) = (self.lab.program.shapes(), self.call_of(case, function));
        for parameter in shapes.object_parameters(function) {
            let is_shared = self.rng.u8(..8) < if parameter.1 == 0 { 7 } else { 4 };
            let object = pick(self.rng, &shapes.objects_for(case, parameter, end)).copied();
            case.objects[call.arguments[parameter.1]].set_pointer(0, object.filter(|_| is_shared));
        }
        call
    }

    /// Makes the last call after those of an input that was good for another function, on their objects.
    fn adopt_objects(&mut self, case: &mut TestCase) -> Option<()> {
        let (shapes, function) = (self.lab.program.shapes(), case.calls.last()?.function);
        let parameters = Vec::from_iter(shapes.object_parameters(function));
        let makers = shapes.makers(*pick(self.rng, &parameters)?);
        let likely = if self.rng.bool() { makers } else { &makers[..makers.len().min(1)] };
        let maker = *pick(self.rng, likely)?;
        // What changes the object that a maker takes, as parsing does a document, changes what it gives.
        let source = shapes
            .object_parameters(maker)
            .next()
            .and_then(|it| shapes.makers(it).first())
            .copied();
        let users = shapes.takers(if self.rng.bool() { maker } else { source.unwrap_or(maker) });
        let examples = &self.lab.standings.examples;
        let drawn = (0..3)
            .filter_map(|_| Some(pick(self.rng, users)?.0))
            .max_by_key(|it| examples[*it].len());
        let other = drawn.filter(|_| self.rng.u8(..4) != 0).unwrap_or(maker);
        let example = self.example(other).filter(|it| it.calls.len() < MAX_CALLS - 1)?;
        case.calls.drain(..case.calls.len() - 1);
        for &argument in &case.calls[0].arguments {
            case.objects[argument]
                .pointers
                .retain(|it| !matches!(it.1, Pointer::Result { .. } | Pointer::Stored(_)));
        }
        prepend(case, example);
        for parameter in parameters {
            let end = case.calls.len() - 1;
            let (argument, objects) =
                (case.calls[end].arguments[parameter.1], shapes.objects_for(case, parameter, end));
            match pick(self.rng, &objects) {
                _ if case.objects[argument].pointer_at(0).is_some() => {}
                Some(object) => case.objects[argument].set_pointer(0, Some(*object)),
                None => {
                    let Some(&maker) = pick(self.rng, shapes.makers(parameter)) else { continue };
                    let made = self.call_among_objects(case, maker, end);
                    insert_calls(case, end, vec![made]);
                    case.objects[argument]
                        .set_pointer(0, Some(Pointer::Result { call: end as u32 }));
                }
            }
        }
        Some(())
    }
}
