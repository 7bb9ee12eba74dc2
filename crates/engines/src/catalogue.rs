//! Which functions make, change and share each type and each piece of static state.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use chaski_exec::{Program, Reach};
use chaski_ir::{DataId, Kind};
use chaski_model::IndexVec;
use chaski_model::case::{Call, Form, Object, ObjectId, Pointer, TestCase};
use chaski_model::objective::LabelId;
use chaski_model::types::{RecordId, TypeId, TypeKind, Types};
use chaski_model::unit::FunctionId;

use crate::board::{Grade, Rank};
use crate::coverage::Edges;

/// A search looks this many functions and variables ahead.
const MAX_REACH: usize = 600;

/// Words in the name of a function that readies an object that its caller provides.
const INITIALISER_WORDS: [&str; 7] = ["init", "open", "create", "new", "setup", "mount", "begin"];

pub struct Catalogue<'p> {
    program: &'p Program,
    pub edges: Edges,
    entries: BTreeSet<FunctionId>,
    /// The public functions that take or give a pointer to each record.
    handlers: IndexVec<RecordId, Vec<FunctionId>>,
    has_maker: IndexVec<RecordId, bool>,
    /// The public functions that mention each variable with static storage.
    sharers: BTreeMap<DataId, Vec<FunctionId>>,
    reaches: IndexVec<FunctionId, OnceLock<Reach>>,
    conditional: BTreeSet<LabelId>,
}

/// The record that `ty` points to.
pub fn handle_type(types: &Types, ty: TypeId) -> Option<RecordId> {
    let pointee = types.pointee(ty).filter(|pointee| !types.is_stream(*pointee))?;
    match types[pointee].kind {
        TypeKind::Record(record) => Some(record),
        _ => None,
    }
}

/// The record whose handle a parameter of type `ty` may receive: `struct thing **`.
pub fn holder_type(types: &Types, ty: TypeId) -> Option<RecordId> {
    handle_type(types, types.pointee(ty)?)
}

fn conditional_labels(program: &Program) -> BTreeSet<LabelId> {
    let blocks = program.module().functions.iter().flat_map(|function| &function.blocks);
    let labels = blocks.flat_map(|block| &block.instructions).filter_map(|it| match it.kind {
        Kind::Label { label, predicate: Some(_) } => Some(label),
        _ => None,
    });
    labels.collect()
}

impl<'p> Catalogue<'p> {
    pub fn new(program: &'p Program, entries: &[FunctionId]) -> Self {
        let (unit, types) = (program.unit(), &program.unit().types);
        let mut catalogue = Self {
            program,
            edges: Edges::of(program),
            entries: entries.iter().copied().collect(),
            handlers: types.records.iter().map(|_| Vec::new()).collect(),
            has_maker: types.records.iter().map(|_| false).collect(),
            sharers: BTreeMap::new(),
            reaches: unit.functions.iter().map(|_| OnceLock::new()).collect(),
            conditional: conditional_labels(program),
        };
        let is_usable = |id: &FunctionId| {
            let is_main = unit.functions[*id].name == "main";
            program.can_enter(*id)
                && (program.shapes().is_public(*id) && !is_main || entries.contains(id))
        };
        for id in unit.functions.indices().filter(is_usable) {
            catalogue.add(id);
        }
        catalogue
    }

    /// Whether the label fires only if a predicate holds.
    pub fn is_conditional(&self, label: LabelId) -> bool {
        self.conditional.contains(&label)
    }

    fn add(&mut self, id: FunctionId) {
        let (types, function) = (&self.program.unit().types, &self.program.unit().functions[id]);
        let parameters = || function.parameters.iter().map(|parameter| parameter.ty);
        let taken: Vec<RecordId> = parameters().filter_map(|ty| handle_type(types, ty)).collect();
        let given: Vec<RecordId> = parameters()
            .filter_map(|ty| holder_type(types, ty))
            .chain(handle_type(types, function.result))
            .collect();
        let factories = &self.program.unit().hints.factories;
        let may_make = |record: &&RecordId| {
            factories.get(record).is_none_or(|factories| factories.contains(&id))
        };
        let own = Vec::from_iter(taken.iter().chain(given.iter().filter(may_make)).copied());
        // What takes a base may be given a derived object, and what gives that gives its base.
        let kin = self.program.unit().cxx.iter().flat_map(|cxx| {
            cxx.classes.keys().filter(|class| {
                own.iter().any(|it| cxx.converts(*it, **class) || cxx.converts(**class, *it))
            })
        });
        for &record in own.iter().chain(kin) {
            if self.handlers[record].last() != Some(&id) {
                self.handlers[record].push(id);
            }
        }
        for &record in given.iter().filter(|record| !taken.contains(record)) {
            self.has_maker[record] = true;
        }
        if let (Some(&record), true) = (taken.first(), self.is_initialiser(id)) {
            self.has_maker[record] = true;
        }
        for data in self.reach(id).state.clone() {
            self.sharers.entry(data).or_default().push(id);
        }
    }

    /// Whether the name of a function says that it readies an object.
    pub fn is_initialiser(&self, function: FunctionId) -> bool {
        let unit = self.program.unit();
        let name = unit.functions[function].name.to_lowercase();
        INITIALISER_WORDS.iter().any(|word| name.contains(word))
            || unit
                .callable(function)
                .is_some_and(|it| matches!(it.syntax, chaski_model::cxx::Syntax::Constructor(_)))
            || unit.hints.factories.values().any(|factories| factories.contains(&function))
    }

    pub fn is_entry(&self, function: FunctionId) -> bool {
        self.entries.contains(&function)
    }

    pub fn reach(&self, function: FunctionId) -> &Reach {
        self.reaches[function].get_or_init(|| self.program.reach(function, MAX_REACH))
    }

    pub fn handlers(&self, record: RecordId) -> &[FunctionId] {
        &self.handlers[record]
    }

    pub fn sharers(&self, data: DataId) -> &[FunctionId] {
        self.sharers.get(&data).map_or(&[], Vec::as_slice)
    }

    /// The public functions whose calls may prepare a call of `function`.
    pub fn partners(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> + '_ {
        let unit = self.program.unit();
        let records = unit.functions[function]
            .parameters
            .iter()
            .filter_map(|parameter| handle_type(&unit.types, parameter.ty));
        let by_state = self.reach(function).state.iter().flat_map(|data| self.sharers(*data));
        records.flat_map(|record| self.handlers(record)).chain(by_state).copied()
    }

    /// Whether a compact test case is well formed, and makes objects only as the user allows.
    pub fn is_allowed(&self, case: &TestCase) -> bool {
        let unit = self.program.unit();
        let is_forged = |(id, object): (ObjectId, &Object)| match unit.types[object.element].kind {
            TypeKind::Record(record) if object.form != Form::Value => {
                unit.hints.factories.get(&record).is_some_and(|factories| {
                    first_user(case, id).is_none_or(|function| !factories.contains(&function))
                })
            }
            _ => false,
        };
        let is_plain_run = case.calls.len() == 1
            && case.failing_allocations.is_empty()
            && case.globals.iter().all(|(global, _)| self.program.can_set(*global));
        (is_plain_run || !unit.hints.is_closed)
            && self.program.shapes().is_well_formed(case)
            && !case.objects.iter_enumerated().any(is_forged)
    }

    /// Whether a compact test case sets what the unit's own functions should have set.
    pub fn is_invented(&self, case: &TestCase) -> bool {
        let unit = self.program.unit();
        let is_filled_in = |(id, object): (_, &Object)| {
            let is_made = matches!(unit.types[object.element].kind, TypeKind::Record(record) if self.has_maker[record]);
            object.form != Form::Value && is_made && !self.is_readied(case, id)
        };
        case.globals.iter().any(|(global, _)| unit.globals[*global].is_defined)
            // Which allocation is the third changes with almost any refactoring.
            || case.process.is_some() && !case.failing_allocations.is_empty()
            || case.objects.iter_enumerated().any(is_filled_in)
    }

    /// Whether the first call that is given an object is one that readies it.
    fn is_readied(&self, case: &TestCase, object: ObjectId) -> bool {
        let types = &self.program.unit().types;
        // What it points to was invented too, and is still there if the call fails early.
        let points_to_record = case.objects[object].pointers.iter().any(|(_, pointer)| {
            matches!(pointer, Pointer::Object { object, .. } if types.record(case.objects[*object].element).is_some())
        });
        let is_writable = !types[case.objects[object].element].is_const;
        is_writable
            && !points_to_record
            && first_user(case, object).is_some_and(|function| self.is_initialiser(function))
    }

    /// Whether a fault of a compact test case is the code's: it calls what is public or what the user
    /// has named, and invents no state.
    pub fn is_fair(&self, case: &TestCase) -> bool {
        !self.program.shapes().needs_more_than(case, |it| self.is_entry(it))
            && (!self.is_invented(case) || case.process.is_some() && case.globals.is_empty())
    }

    /// The rank of a compact test case that passes.
    pub fn rank(&self, case: &TestCase) -> Rank {
        let grade = if self.program.shapes().is_white_box(case) {
            Grade::WhiteBox
        } else if self.is_invented(case) || self.program.main().is_some() && case.process.is_none()
        {
            // The other functions of a program are its own affair, static or not.
            Grade::Invented
        } else {
            Grade::Public
        };
        let objects = case.objects.iter().map(|object| {
            let filled = object.bytes.iter().filter(|byte| **byte != 0).count();
            4 + filled + object.bytes.len() / 32 + 4 * object.pointers.len()
        });
        let size = 16 * (case.calls.len() + case.globals.len() + case.failing_allocations.len())
            + objects.sum::<usize>();
        Rank { grade, size: size as u32 }
    }
}

/// The function that is first given a pointer to `object`.
fn first_user(case: &TestCase, object: ObjectId) -> Option<FunctionId> {
    let pointer = Some(Pointer::Object { object, offset: 0 });
    let is_given = |call: &&Call| {
        call.arguments.iter().any(|argument| case.objects[*argument].pointer_at(0) == pointer)
    };
    case.calls.iter().find(is_given).map(|call| call.function)
}
