//! Keeps the inputs of a search in a form that outlives edits.
//!
//! Ids change with every edit, so each is stored with a key: a hash of all that an input relies on
//! in that function, global or type. An input is taken up again if all its keys are still there.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use chaski_model::IndexVec;
use chaski_model::case::{Pointer, Source, TestCase};
use chaski_model::findings::Progress;
use chaski_model::hints::Member;
use chaski_model::types::{TypeId, TypeKind};
use chaski_model::unit::{FunctionId, GlobalId, Unit};
use rusqlite::{Connection, OptionalExtension, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::document;

#[derive(Serialize, Deserialize)]
struct Saved {
    keys: Keys,
    tests: Vec<TestCase>,
    leads: Vec<TestCase>,
    effort: Vec<(FunctionId, u64)>,
    searches: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Keys {
    pub functions: IndexVec<FunctionId, u64>,
    pub globals: IndexVec<GlobalId, u64>,
    pub types: IndexVec<TypeId, u64>,
}

/// For each old id, the new one.
pub(crate) struct Renaming {
    pub functions: IndexVec<FunctionId, Option<FunctionId>>,
    pub globals: IndexVec<GlobalId, Option<GlobalId>>,
    pub types: IndexVec<TypeId, Option<TypeId>>,
}

pub(crate) fn write(
    database: &Connection,
    key: &Path,
    unit: &Unit,
    progress: &Progress,
) -> Result<()> {
    let Progress { tests, leads, effort, searches } = progress.clone();
    let saved =
        Saved { keys: Keys::of(unit), tests, leads, effort: Vec::from_iter(effort), searches };
    let row = (key.as_os_str().as_bytes(), document::pack(&saved)?);
    database.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", row).map(drop)
}

pub(crate) fn read(database: &Connection, key: &Path, unit: &Unit) -> Result<Progress> {
    let query = "SELECT document FROM progress WHERE key = ?";
    let saved = database.query_row(query, [key.as_os_str().as_bytes()], document::unpack);
    let Some(Saved { keys: old, tests, leads, effort, searches }) = saved.optional()? else {
        return Ok(Progress::default());
    };
    let new = Keys::of(unit);
    let renaming = Renaming {
        functions: matching(&old.functions, &new.functions),
        globals: matching(&old.globals, &new.globals),
        types: matching(&old.types, &new.types),
    };
    let renamed = |cases: Vec<_>| cases.into_iter().filter_map(|it| (&renaming).case(it)).collect();
    let effort =
        effort.into_iter().filter_map(|(id, work)| Some(((*renaming.functions.get(id)?)?, work)));
    Ok(Progress {
        tests: renamed(tests),
        leads: renamed(leads),
        effort: BTreeMap::from_iter(effort),
        searches,
    })
}

/// Of several with one key, such as two unnamed structs alike, the nth is taken for the nth.
fn matching<Id: chaski_model::Idx>(
    old: &IndexVec<Id, u64>,
    new: &IndexVec<Id, u64>,
) -> IndexVec<Id, Option<Id>> {
    let mut ids: HashMap<u64, Vec<Id>> = HashMap::new();
    new.iter_enumerated().rev().for_each(|(id, key)| ids.entry(*key).or_default().push(id));
    old.iter().map(|key| ids.get_mut(key)?.pop()).collect()
}

/// A change of the ids in a test case. Each gives nothing for one that has no counterpart.
pub(crate) trait Rename {
    fn function(&mut self, id: FunctionId) -> Option<FunctionId>;
    fn global(&mut self, id: GlobalId) -> Option<GlobalId>;
    fn ty(&mut self, id: TypeId) -> Option<TypeId>;

    fn case(&mut self, mut case: TestCase) -> Option<TestCase> {
        for object in &mut case.objects {
            object.element = self.ty(object.element)?;
            for (_, pointer) in &mut object.pointers {
                if let Pointer::Function(id) = pointer {
                    *id = self.function(*id)?;
                }
            }
        }
        for (global, _) in &mut case.globals {
            *global = self.global(*global)?;
        }
        for call in &mut case.calls {
            call.function = self.function(call.function)?;
        }
        for script in &mut case.scripts {
            match &mut script.source {
                Source::Stub(id) => *id = self.function(*id)?,
                Source::Callback { ty, .. } => *ty = self.ty(*ty)?,
                Source::Register { .. } => {}
            }
        }
        Some(case)
    }
}

impl Rename for &Renaming {
    fn function(&mut self, id: FunctionId) -> Option<FunctionId> {
        *self.functions.get(id)?
    }

    fn global(&mut self, id: GlobalId) -> Option<GlobalId> {
        *self.globals.get(id)?
    }

    fn ty(&mut self, id: TypeId) -> Option<TypeId> {
        *self.types.get(id)?
    }
}

impl Keys {
    pub fn of(unit: &Unit) -> Self {
        let mut keys = TypeKeys { unit, known: HashMap::new() };
        let types: IndexVec<TypeId, _> =
            unit.types.types.indices().map(|ty| keys.of(ty, true)).collect();
        let functions = unit.functions.iter_enumerated().map(|(id, function)| {
            let mut text = format!(
                "{} {} {}",
                function.name,
                function.is_defined,
                keys.of(function.ty, false)
            );
            for (position, parameter) in function.parameters.iter().enumerate() {
                let hint = keys.hint(Member::Parameter(id, position));
                text += &format!(" {} {:?} {hint}", parameter.name, parameter.extent);
            }
            xxh3_64(text.as_bytes())
        });
        let globals = unit
            .globals
            .iter()
            .map(|it| xxh3_64(format!("{} {}", it.name, types[it.ty]).as_bytes()));
        Self { functions: functions.collect(), globals: globals.collect(), types }
    }
}

struct TypeKeys<'a> {
    unit: &'a Unit,
    known: HashMap<(TypeId, bool), u64>,
}

impl TypeKeys<'_> {
    /// Behind a pointer a struct goes by its name alone, since an object of it has its own key.
    fn of(&mut self, id: TypeId, with_fields: bool) -> u64 {
        if let Some(key) = self.known.get(&(id, with_fields)) {
            return *key;
        }
        let (types, ty) = (&self.unit.types, &self.unit.types[id]);
        let shape = match &ty.kind {
            TypeKind::Pointer(target) => format!("*{}", self.of(*target, false)),
            TypeKind::Array { element, .. }
            | TypeKind::Vector { element, .. }
            | TypeKind::Complex(element) => {
                format!("[{}]{}", self.of(*element, with_fields), ty.size)
            }
            TypeKind::Record(record) if with_fields => {
                let fields =
                    types.records[*record].fields.iter().enumerate().map(|(position, it)| {
                        let (key, hint) =
                            (self.of(it.ty, true), self.hint(Member::Field(*record, position)));
                        format!("{} {} {:?} {key} {hint};", it.name, it.bit_offset, it.bit_width)
                    });
                format!("{}{}", String::from_iter(fields), ty.size)
            }
            TypeKind::Record(record) => types.records[*record].tag.clone().unwrap_or_default(),
            TypeKind::Function(signature) => {
                let all = signature.parameters.iter().chain([&signature.result]);
                format!(
                    "{:?}{}",
                    Vec::from_iter(all.map(|it| self.of(*it, false))),
                    signature.variadic
                )
            }
            _ => format!("{} {:?}", ty.size, types.signedness(id)),
        };
        let key =
            xxh3_64(format!("{:?} {} {} {shape}", ty.name, ty.is_const, ty.is_volatile).as_bytes());
        self.known.insert((id, with_fields), key);
        key
    }

    fn hint(&mut self, member: Member) -> String {
        self.unit.hints.pointers.get(&member).map_or_else(String::new, |hint| {
            let pointee = hint.pointee.map(|ty| self.of(ty, false));
            format!("{:?} {:?} {pointee:?}", hint.reach, hint.nullable)
        })
    }
}
