//! A test case as compact JSON that stands alone, for a file under version control.
//!
//! It has ids of its own, and lists the key of each. So its text stays the same whatever happens to
//! the rest of the unit.

use std::collections::HashMap;

use chaski_model::case::TestCase;
use chaski_model::types::TypeId;
use chaski_model::unit::{FunctionId, GlobalId, Unit};
use chaski_model::{Idx, IndexVec};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use crate::progress::{Keys, Rename, Renaming};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PortableCase {
    functions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    globals: Vec<String>,
    types: Vec<String>,
    case: Value,
    /// The interpreter trusts a case, so one that was edited is not taken.
    sum: String,
}

/// Writes and reads the cases of one unit.
pub struct Porter {
    functions: Table<FunctionId>,
    globals: Table<GlobalId>,
    types: Table<TypeId>,
}

struct Table<Id: Idx> {
    keys: IndexVec<Id, String>,
    ids: HashMap<String, Id>,
}

impl<Id: Idx> Table<Id> {
    /// Those with one hash, such as two unnamed structs alike, are told apart by their order.
    fn new<'a>(hashes: &IndexVec<Id, u64>, name: impl Fn(Id) -> &'a str) -> Self {
        let mut ids = HashMap::new();
        let keys = hashes.iter_enumerated().map(|(id, hash)| {
            let mut key = format!("{}#{:010x}", name(id), hash >> 24);
            while ids.contains_key(&key) {
                key.push('+');
            }
            ids.insert(key.clone(), id);
            key
        });
        Self { keys: keys.collect(), ids }
    }

    fn own_id(&self, id: Id, listed: &mut Vec<String>) -> Option<Id> {
        let key = self.keys.get(id)?;
        let position = listed.iter().position(|it| it == key).unwrap_or_else(|| {
            listed.push(key.clone());
            listed.len() - 1
        });
        Some(Id::from_usize(position))
    }

    fn find(&self, listed: &[String]) -> IndexVec<Id, Option<Id>> {
        listed.iter().map(|key| self.ids.get(key).copied()).collect()
    }
}

impl Porter {
    pub fn new(unit: &Unit) -> Self {
        let keys = Keys::of(unit);
        Self {
            functions: Table::new(&keys.functions, |id| &unit.functions[id].name),
            globals: Table::new(&keys.globals, |id| &unit.globals[id].name),
            types: Table::new(&keys.types, |_| ""),
        }
    }

    pub fn write(&self, case: &TestCase) -> PortableCase {
        let mut portable = PortableCase::default();
        let case = (self, &mut portable).case(case.clone()).expect("the case is of this unit");
        portable.case = serde_json::to_value(case).expect("a case has only strings for keys");
        each_image(&mut portable.case, &|bytes| {
            Some(spell(&Vec::<u8>::deserialize(bytes).ok()?).into())
        });
        each_usual(&mut portable.case, &|fields, key, usual| {
            fields.retain(|name, value| name != key || *value != usual);
        });
        portable.sum = portable.actual_sum();
        portable
    }

    /// Gives nothing if a function, global or type in it has changed or gone.
    pub fn read(&self, portable: &PortableCase) -> Option<TestCase> {
        let mut case = portable.is_intact().then(|| portable.case.clone())?;
        each_usual(&mut case, &|fields, key, usual| _ = fields.entry(key).or_insert(usual));
        each_image(&mut case, &|text| Some(unspell(text.as_str()?)?.into()));
        let renaming = Renaming {
            functions: self.functions.find(&portable.functions),
            globals: self.globals.find(&portable.globals),
            types: self.types.find(&portable.types),
        };
        (&renaming).case(serde_json::from_value(case).ok()?)
    }
}

impl Rename for (&Porter, &mut PortableCase) {
    fn function(&mut self, id: FunctionId) -> Option<FunctionId> {
        self.0.functions.own_id(id, &mut self.1.functions)
    }

    fn global(&mut self, id: GlobalId) -> Option<GlobalId> {
        self.0.globals.own_id(id, &mut self.1.globals)
    }

    fn ty(&mut self, id: TypeId) -> Option<TypeId> {
        self.0.types.own_id(id, &mut self.1.types)
    }
}

impl PortableCase {
    pub fn is_intact(&self) -> bool {
        self.sum == self.actual_sum()
    }

    fn actual_sum(&self) -> String {
        let lists = [&self.functions, &self.globals, &self.types].map(|it| it.join(" "));
        format!("{:08x}", xxh3_64(format!("{}{}", lists.join(";"), self.case).as_bytes()) >> 32)
    }
}

/// Visits the fields that are left out when they have their usual value.
fn each_usual(case: &mut Value, visit: &impl Fn(&mut Map<String, Value>, &str, Value)) {
    let Some(case) = case.as_object_mut() else { return };
    let objects = case.get_mut("objects").and_then(Value::as_array_mut).into_iter().flatten();
    for object in objects.filter_map(Value::as_object_mut) {
        visit(object, "count", 1.into());
        visit(object, "form", "Value".into());
        visit(object, "on_heap", false.into());
        visit(object, "pointers", Value::Array(Vec::new()));
    }
    for key in ["objects", "globals", "scripts", "failing_allocations"] {
        visit(case, key, Value::Array(Vec::new()));
    }
    visit(case, "standard_input", Value::Null);
}

fn each_image(case: &mut Value, change: &dyn Fn(&Value) -> Option<Value>) {
    let objects = case.get_mut("objects").and_then(Value::as_array_mut).into_iter().flatten();
    for bytes in objects.filter_map(|object| object.get_mut("bytes")) {
        *bytes = change(bytes).unwrap_or_default();
    }
}

/// Hexadecimal, with a run of one byte as in `00*40,`.
fn spell(bytes: &[u8]) -> String {
    let runs = bytes.chunk_by(|a, b| a == b).map(|run| match run.len() {
        length @ ..=3 => format!("{:02x}", run[0]).repeat(length),
        length => format!("{:02x}*{length},", run[0]),
    });
    runs.collect()
}

fn unspell(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !text.is_empty() {
        let (digits, rest) = text.split_at_checked(2)?;
        let (length, rest) =
            rest.strip_prefix('*').map_or(Some(("1", rest)), |it| it.split_once(','))?;
        bytes.extend(std::iter::repeat_n(
            u8::from_str_radix(digits, 16).ok()?,
            length.parse().ok()?,
        ));
        text = rest;
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_spelled_short_and_read_back() {
        let bytes = [&[1, 1, 0xab][..], &[0; 40], &[7]].concat();
        assert_eq!(spell(&bytes), "0101ab00*40,07");
        assert_eq!(unspell("0101ab00*40,07"), Some(bytes));
        assert_eq!(["0", "zz", "00*4", "é0"].map(unspell), [None, None, None, None]);
    }
}
