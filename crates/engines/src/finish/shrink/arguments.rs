//! Makes arguments what a careful caller would pass: real, distinct, and made in the plainest way.

use chaski_exec::input::{Copier, PointerSlot, Usage, insert_calls};
use chaski_model::case::{Call, ObjectId, Pointer};
use chaski_model::types::TypeId;
use chaski_model::unit::FunctionId;

use super::Shrinker;

const MAX_CALLS: usize = 12;

impl Shrinker<'_, '_> {
    fn arguments(&self) -> Vec<ObjectId> {
        self.case.calls.iter().flat_map(|call| call.arguments.clone()).collect()
    }

    fn parameter_name(&self, argument: ObjectId) -> &str {
        let place = self.program.shapes().as_argument(&self.case, argument);
        let functions = &self.program.unit().functions;
        let parameter = place.and_then(|(function, at)| functions[function].parameters.get(at));
        parameter.map_or("", |parameter| &parameter.name)
    }

    /// A public function that gives a pointer of type `ty` out of nothing, and whether its name
    /// ends as that of the parameter `argument` does.
    fn plain_maker(&self, ty: TypeId, argument: ObjectId) -> Option<(FunctionId, bool)> {
        let (program, types) = (self.program, &self.program.unit().types);
        let pointee = types.pointee(ty).filter(|pointee| types.record(*pointee).is_some())?;
        let wish = self.parameter_name(argument).to_lowercase();
        let makers = program.unit().functions.iter_enumerated().filter(|(id, function)| {
            function.parameters.is_empty()
                && types.pointee(function.result).is_some_and(|made| types.same(made, pointee))
                && program.shapes().is_public(*id)
                && program.can_enter(*id)
        });
        let is_apt = |name: &str| wish.len() > 2 && name.to_lowercase().ends_with(&wish);
        makers.map(|(id, function)| (id, is_apt(&function.name))).max_by_key(|(_, is_apt)| *is_apt)
    }

    /// Has `argument` made by a new call of `maker`, just before the call that takes it.
    fn make_afresh(&mut self, argument: ObjectId, maker: &Call) -> bool {
        let old = self.case.clone();
        old.calls.len() < MAX_CALLS
            && self.attempt_reaiming(|case| {
                let at = case.calls.iter().position(|call| call.arguments.contains(&argument))?;
                let mut copier = Copier::new(&old, case);
                let arguments = maker.arguments.iter().map(|id| copier.object(*id)).collect();
                insert_calls(case, at, vec![Call { function: maker.function, arguments }]);
                case.objects[argument].set_pointer(0, Some(Pointer::Result { call: at as u32 }));
                Some(())
            })
    }

    /// Gives an argument an object of its own where one call gets the same one twice.
    pub(super) fn separate_arguments(&mut self) {
        for call in self.case.calls.clone() {
            for (position, &argument) in call.arguments.iter().enumerate().skip(1) {
                let pointer = |id: &ObjectId| self.case.objects[*id].pointer_at(0);
                let own = pointer(&argument);
                match own.filter(|_| call.arguments[..position].iter().any(|id| pointer(id) == own))
                {
                    Some(Pointer::Result { call }) => {
                        self.make_afresh(argument, &self.case.calls[call as usize].clone());
                    }
                    Some(Pointer::Object { object, offset }) => {
                        let old = self.case.clone();
                        self.edit(|case| {
                            let object = Copier::new(&old, case).object(object);
                            let copy = Pointer::Object { object, offset };
                            case.objects[argument].set_pointer(0, Some(copy));
                        });
                    }
                    _ => {}
                }
            }
        }
    }

    /// Replaces a call that only makes a handle by one that needs no arguments.
    pub(super) fn simplify_makers(&mut self) {
        for position in 0..self.case.calls.len() {
            let result = Some(Pointer::Result { call: position as u32 });
            let is_result = |id: &ObjectId| self.case.objects[*id].pointer_at(0) == result;
            let Some(user) = self.arguments().into_iter().find(is_result) else { continue };
            let call = &self.case.calls[position];
            let ty = self.program.unit().functions[call.function].result;
            if let Some((function, is_apt)) = self.plain_maker(ty, user)
                && (is_apt || call.arguments.len() > 1)
            {
                self.attempt_reaiming(|case| {
                    case.calls[position] = Call { function, arguments: Vec::new() };
                    Some(())
                });
            }
        }
    }

    /// Passes real pointers, even where this path never looks at them.
    pub(super) fn supply_arguments(&mut self) {
        let (shapes, types) = (self.program.shapes(), &self.program.unit().types);
        for object in self.arguments() {
            let value = &self.case.objects[object];
            let is_data = types.pointee(value.element).is_some_and(|pointee| {
                types[pointee].size > 0 || shapes.is_paired_argument(&self.case, object)
            });
            if !is_data || value.pointer_at(0).is_some() {
                continue;
            }
            let maker = self.plain_maker(value.element, object);
            let maker = maker.map(|(function, _)| Call { function, arguments: Vec::new() });
            if !maker.is_some_and(|maker| self.make_afresh(object, &maker)) {
                self.attempt(|case| {
                    let leaf = shapes.leaf_at(case, PointerSlot { object, offset: 0 })?;
                    shapes.point(case, object, leaf, Usage::Dereferenced)?;
                    let pointer = case.objects[object].pointer_at(0);
                    matches!(pointer, Some(Pointer::Object { .. } | Pointer::Stream(_)))
                        .then_some(())
                });
            }
        }
    }
}
