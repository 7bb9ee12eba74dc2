//! Objects of C++ classes. A test never fills one in: it calls a constructor or a factory.

use chaski_model::case::{ObjectId, Pointer, TestCase};
use chaski_model::cxx::{Passing, Syntax};
use chaski_model::types::RecordId;
use chaski_model::unit::FunctionId;
use rustc_hash::FxHashMap;

use super::{Shapes, insert_calls};
use crate::Program;

/// No call is added to a longer test case for the sake of an argument.
const MAX_CALLS: usize = 16;
/// In the name of a function, these suggest that it gives an object whatever has gone before.
const MAKER_WORDS: [&str; 6] = ["new", "create", "make", "build", "instance", "from"];

/// A function, and the position of one of its parameters.
pub type Parameter = (FunctionId, usize);

/// The public functions that give objects.
#[derive(Default)]
pub(crate) struct Makers {
    /// For each parameter that takes an object, those that suit it, the likeliest to succeed first.
    by_parameter: FxHashMap<Parameter, Vec<FunctionId>>,
    /// For each of them, the parameters that take what it gives.
    takers: FxHashMap<FunctionId, Vec<Parameter>>,
}

impl Makers {
    pub fn of(program: &Program) -> Self {
        let (unit, shapes, mut makers) = (program.unit(), &program.shapes, Self::default());
        let is_usable =
            |id: &FunctionId| unit.cxx.is_some() && program.can_enter(*id) && shapes.is_public(*id);
        let givers = unit.functions.indices().filter(|id| shapes.class_made_by(*id).is_some());
        let givers = Vec::from_iter(givers.filter(is_usable));
        for taker in unit.functions.indices().filter(|id| program.can_enter(*id)) {
            for parameter in shapes.object_parameters(taker) {
                let suited = Vec::from_iter(
                    givers.iter().copied().filter(|it| shapes.accepts(parameter, *it)),
                );
                for giver in suited.iter().filter(|_| is_usable(&taker)) {
                    makers.takers.entry(*giver).or_default().push(parameter);
                }
                makers.by_parameter.insert(parameter, suited);
            }
        }
        let costs = makers.costs(program, &givers);
        for (parameter, suited) in &mut makers.by_parameter {
            let wanted = unit.class_behind(unit.functions[parameter.0].parameters[parameter.1].ty);
            suited.retain(|giver| costs.contains_key(giver));
            suited.sort_by_key(|giver| (costs[giver], shapes.class_made_by(*giver) != wanted));
        }
        makers
    }

    /// Roughly how much a call takes, with those that make its objects. One that needs what only it
    /// can give has no cost.
    fn costs(&self, program: &Program, givers: &[FunctionId]) -> FxHashMap<FunctionId, usize> {
        let (shapes, mut costs) = (&program.shapes, FxHashMap::default());
        loop {
            let cost = |giver: &FunctionId| {
                let needed = shapes
                    .object_parameters(*giver)
                    .filter(|it| shapes.parameter_roles(it.0)[it.1].is_nonnull());
                let others = needed
                    .map(|it| self.by_parameter[&it].iter().filter_map(|it| costs.get(it)).min());
                Some((*giver, own_cost(program, *giver) + others.sum::<Option<usize>>()?))
            };
            let next = FxHashMap::from_iter(givers.iter().filter_map(cost));
            if next == costs {
                return costs;
            }
            costs = next;
        }
    }
}

fn own_cost(program: &Program, giver: FunctionId) -> usize {
    let unit = program.unit();
    let (function, callable) = (&unit.functions[giver], unit.callable(giver));
    let name = chaski_model::cxx::identifier(&function.name).to_lowercase();
    let class =
        program.shapes.class_made_by(giver).and_then(|it| unit.cxx.as_ref()?.classes.get(&it));
    let doubt = match callable.map(|it| (&it.syntax, it.result)) {
        _ if class.is_some_and(|it| it.fake.is_some()) => 20,
        Some((Syntax::Constructor(_), Passing::Value)) => 1,
        Some((Syntax::Constructor(_), _) | (_, Passing::Value)) => 4,
        _ if MAKER_WORDS.iter().any(|word| name.contains(word)) => 6,
        Some((_, Passing::Unique | Passing::Reference)) => 12,
        _ => 40,
    };
    doubt + function.parameters.len()
}

impl Shapes {
    pub fn class_made_by(&self, function: FunctionId) -> Option<RecordId> {
        self.unit.class_behind(self.unit.functions[function].result)
    }

    /// Those that take an object of a class.
    pub fn object_parameters(&self, function: FunctionId) -> impl Iterator<Item = Parameter> {
        let parameters = self.unit.functions[function].parameters.iter().enumerate();
        parameters
            .filter(|(_, it)| self.unit.class_behind(it.ty).is_some())
            .map(move |it| (function, it.0))
    }

    /// Whether C++ lets a test pass what `giver` returns.
    pub fn accepts(&self, (taker, position): Parameter, giver: FunctionId) -> bool {
        let (unit, types) = (&self.unit, self.types());
        let (wanted, given) =
            (unit.functions[taker].parameters[position].ty, unit.functions[giver].result);
        let is_const = |pointer| types.pointee(pointer).is_some_and(|it| types[it].is_const);
        let verdict = || {
            let (class, base) = (unit.class_behind(given)?, unit.class_behind(wanted)?);
            let suits =
                match (unit.callable(taker)?.passing[position], unit.callable(giver)?.result) {
                    (Passing::Unique, result) => result == Passing::Unique,
                    (Passing::Moved, result) => result.owns_result(),
                    _ => true,
                };
            Some(
                suits
                    && unit.cxx.as_ref()?.converts(class, base)
                    && (is_const(wanted) || !is_const(given)),
            )
        };
        verdict() == Some(true)
    }

    /// The functions that can give a parameter its object, the likeliest to succeed first.
    pub fn makers(&self, parameter: Parameter) -> &[FunctionId] {
        self.makers.by_parameter.get(&parameter).map_or(&[], Vec::as_slice)
    }

    /// The parameters of public functions that take what `giver` returns.
    pub fn takers(&self, giver: FunctionId) -> &[Parameter] {
        self.makers.takers.get(&giver).map_or(&[], Vec::as_slice)
    }

    /// The calls before `end` whose objects a parameter takes.
    pub fn objects_for(&self, case: &TestCase, parameter: Parameter, end: usize) -> Vec<Pointer> {
        let suited = (0..end).filter(|at| self.accepts(parameter, case.calls[*at].function));
        suited.map(|at| Pointer::Result { call: at as u32 }).collect()
    }

    /// Has an argument made by a new call, just before the one that takes it: of `maker`, or else of
    /// the likeliest. That call shares what objects there are, so that all belong together.
    pub fn make_object(
        &self,
        case: &mut TestCase,
        argument: ObjectId,
        maker: Option<FunctionId>,
    ) -> Option<()> {
        let at = case.calls.iter().position(|call| call.arguments.contains(&argument))?;
        let maker =
            maker.or_else(|| self.makers(self.as_argument(case, argument)?).first().copied())?;
        (case.calls.len() < MAX_CALLS).then_some(())?;
        let call = self.new_call(case, maker);
        for parameter in self.object_parameters(maker) {
            let is_safe = |pointer: &&Pointer| matches!(pointer, Pointer::Result { call } if self.makers(parameter).first() == Some(&case.calls[*call as usize].function));
            let shared = self.objects_for(case, parameter, at).iter().rfind(is_safe).copied();
            let is_kept = self.unit.callable(maker)?.passing[parameter.1] == Passing::Reference;
            case.objects[call.arguments[parameter.1]].set_pointer(0, shared.filter(|_| is_kept));
        }
        insert_calls(case, at, vec![call]);
        case.objects[argument].set_pointer(0, Some(Pointer::Result { call: at as u32 }));
        Some(())
    }
}
